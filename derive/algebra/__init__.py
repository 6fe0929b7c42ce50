"""The prover: the only code that can say "proved". It never says "wrong"."""

from derive.algebra.assumptions import Assumptions
from derive.algebra.prover import Prover

__all__ = ["Assumptions", "Prover"]
