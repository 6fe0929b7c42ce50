"""An evaluator that does arithmetic on single numbers as they stand, since arrays cost ten times as much."""

import math
import operator
from collections.abc import Callable, Mapping
from functools import lru_cache, partial, reduce
from types import ModuleType
from typing import Any

import numpy as np

from numeric.arithmetic import balls
from numeric.expression import tree
from numeric.expression.indices import free_indices
from numeric.expression.shapes import shape
from numeric.expression.tree import SCALAR, Expr, Sym
from numeric.witness.evaluator import LAWS, Evaluator
from numeric.witness.indexed_arrays import Value
from numeric.witness.number_systems import BALLS, FLOATS, Arithmetic
from numeric.witness.world import World

Operations = Mapping[object, Callable[..., Any]]
"""By a node's class, a function's name or a law's."""
_FUNCTIONS: Operations = {"sqrt": math.sqrt, "abs": abs, "exp": math.exp, "log": math.log}
_ARITHMETIC: Operations = {
    tree.Add: lambda *terms: reduce(operator.add, terms),
    tree.Mul: lambda *factors: reduce(operator.mul, factors),
    tree.Div: lambda above, below: above * (1 / below),
    tree.Neg: operator.neg,
    tree.Group: operator.pos,
}


def _of_laws(laws: ModuleType, taken_in: Callable[[Any], Any]) -> Operations:
    def quantile(law: str, *arguments: Any) -> Any:
        return taken_in(laws.quantile(law, *map(float, arguments)))

    def tail(law: str, *arguments: Any) -> Any:
        return taken_in(laws.upper_tail(law, *map(float, arguments)))

    quantiles: Operations = {law: partial(quantile, law) for law in LAWS}
    return {**quantiles, **{f"{law}_law": partial(tail, law) for law in LAWS}}


IN_FLOATS: Operations = {**_ARITHMETIC, **_FUNCTIONS, **_of_laws(FLOATS.laws, float), tree.Pow: math.pow}
IN_BALLS: Operations = {
    **_ARITHMETIC,
    **{name: partial(balls.apply, str(name)) for name in _FUNCTIONS},
    **_of_laws(BALLS.laws, BALLS.approximate),
    tree.Pow: lambda base, exponent: base * base if exponent == 2 else balls.power(base, exponent),
}


@lru_cache(maxsize=20_000)
def _is_single(expr: Expr) -> bool:
    return shape(expr) == SCALAR and not free_indices(expr)


@lru_cache(maxsize=20_000)
def operation_of(expr: Expr) -> tuple[object, tuple[Expr, ...]] | None:
    """Its key in `Operations` and its operands, if it is such an operation on single numbers."""
    kind: object = type(expr)
    operands = expr.children
    match expr:
        case tree.Call("P", (tree.Relation(tree.Call(law, freedom), ">", point),)):
            kind, operands = law, (point, *freedom)
        case tree.Call("P", (tree.Relation(tree.Call("t_law", freedom), "<", point),)):
            kind, operands = "t_law", (-point, *freedom)
        case tree.Call(name) if len(operands) == 1 + LAWS.get(name, 0) and not name.endswith("_law"):
            kind = name
    return (kind, operands) if kind in IN_FLOATS and all(map(_is_single, operands)) else None


class SingleNumbers(Evaluator):
    """Its values are those of any other `Evaluator`."""

    def __init__(self, world: World, arithmetic: Arithmetic = BALLS) -> None:
        super().__init__(world, arithmetic)
        self._operations = IN_FLOATS if arithmetic is FLOATS else IN_BALLS
        self._converted: Callable[[Any], Any] = float if arithmetic is FLOATS else balls.ball
        self._numbers: dict[Expr, Any] = {}

    def evaluate(self, expr: Expr) -> Value:
        number = self.number(expr)
        return super().evaluate(expr) if number is None else Value(np.array(number, ndmin=2))

    def number(self, expr: Expr) -> Any:
        """None for an array, and where floats need an infinity or a NaN."""
        if (number := self._numbers.get(expr)) is not None or not _is_single(expr):
            return number
        try:
            if self.arithmetic is FLOATS:
                return self._number(expr)
            with balls.precise():
                return self._number(expr)
        except (ArithmeticError, ValueError):
            return None

    def _number(self, expr: Expr) -> Any:
        if (number := self._numbers.get(expr)) is not None:
            return number
        if (stored := self.world.values.get(expr)) is not None:
            number = self._converted(stored.item() if type(stored) is np.ndarray else stored)
        elif operation := operation_of(expr):
            number = self._operations[operation[0]](*map(self._number, operation[1]))
        elif type(expr) is tree.Num:
            number = self._converted(expr.value)
        elif type(expr) is Sym and not expr.indices and (definition := self.world.definitions.get(expr)):
            number = self._number(definition.body)
        else:
            number = super().evaluate(expr).data.item()
        self._numbers[expr] = number
        return number
