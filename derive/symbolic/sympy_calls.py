"""What the rules ask of SymPy. It is slow to load, so that waits for the first call, or is done aside."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any

from derive import workers
from numeric.expression.tree import Expr, Relation


@lru_cache(maxsize=1_000)
def _call(function: str, *arguments: object) -> Any:
    return workers.call("derive.symbolic.sympy_bridge", function, *arguments)


def differentiate(expr: Expr, variable: Expr) -> Expr:
    """Of an expression with no sum in it."""
    found: Expr = _call("differentiate", expr, variable)
    return found


def solve(equations: Sequence[Relation], unknowns: Sequence[Expr], order: Iterable[Expr] = ()) -> list[Expr]:
    """Solve as many linear equations as there are unknowns, by Cramer's rule."""
    return list(_call("solutions", tuple(equations), tuple(unknowns), tuple(order)))
