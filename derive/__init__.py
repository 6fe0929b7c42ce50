"""A regression course's algebra, derived, proved and checked."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from numeric.errors import InputError

if TYPE_CHECKING:
    from derive.solving import Solution, SolvedStep, solve
    from derive.steps.verifier import VerificationError

__all__ = ["InputError", "Solution", "SolvedStep", "VerificationError", "solve"]

# Imported on first use, so that `derive --help` does not wait for SymPy.
_HOMES = {
    "solve": "derive.solving",
    "Solution": "derive.solving",
    "SolvedStep": "derive.solving",
    "VerificationError": "derive.steps.verifier",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'derive' has no attribute '{name}'")
    return getattr(import_module(_HOMES[name]), name)
