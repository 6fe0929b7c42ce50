"""All that a proof may take as given."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from numeric.indices import Definitions
from numeric.tree import Expr, Relation, Sym


@dataclass(frozen=True)
class Assumptions:
    """Symbols are named by their families. One that is not mentioned here is an arbitrary constant."""

    definitions: Definitions = field(default_factory=dict)
    equations: tuple[Relation, ...] = ()
    under_model: Definitions = field(default_factory=dict)
    """Definitions that take over inside E, Var and Cov, and write what is observed in terms of noise."""
    noises: Mapping[Sym, Expr] = field(default_factory=dict)
    """Each family's variance. All members have mean zero and are uncorrelated with all others."""
    observed: frozenset[Sym] = frozenset()
    """Random symbols other than noise. A moment in which one survives is not evaluated."""
    positive: tuple[Expr, ...] = ()
    indicators: Mapping[Sym, str] = field(default_factory=dict)
    """The factor of each 0/1 variable. No case is at two levels of one factor."""
    counts: frozenset[Sym] = frozenset({Sym("n")})
    """The limits that a sum may run to: the whole range of an index."""
    axes: Mapping[str, Sym] = field(default_factory=dict)
    """In a balanced design, the count that belongs to each index."""
    whole_matrices: bool = False
    """Treat matrices as noncommuting letters, for any size, rather than entry by entry."""
