"""One concrete setting in which a step can be evaluated."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from numeric.indices import Definitions
from numeric.tree import Expr, Sym


@dataclass(frozen=True)
class Noise:
    variance: Expr
    lengths: tuple[int, ...]


@dataclass(frozen=True)
class World:
    values: Mapping[Any, Any] = field(default_factory=dict)
    """Numbers, arrays or exact columns, by a symbol's family or by a whole expression.

    An array has an axis for each running index, then two more if it is a matrix. Ragged groups are padded.
    """
    definitions: Definitions = field(default_factory=dict)
    solutions: Definitions = field(default_factory=dict)
    """Values that equations settle. Unlike a definition, one stays put while a derivative moves another."""
    under_model: Definitions = field(default_factory=dict)
    """Definitions that take over inside E, Var and Cov."""
    noises: Mapping[Sym, Noise] = field(default_factory=dict)
    observed: frozenset[Sym] = frozenset()
    arbitrary: Callable[[Sym], Any] | None = None
    """Supplies a value for any other symbol."""
