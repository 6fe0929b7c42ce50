"""Puts numbers into formulas, so that a student who retypes a line gets the printed result."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, lru_cache
from typing import Any

from derive.model.isolating import leaves
from derive.notation.plain import plain
from derive.steps.verifier import VerificationError
from numeric.arithmetic import balls
from numeric.errors import InputError
from numeric.expression import tree
from numeric.expression.indices import free_indices
from numeric.expression.numerals import grid, number
from numeric.expression.shapes import shape
from numeric.expression.tree import Expr
from numeric.two_routes import Disagreement, Routes
from numeric.witness import Evaluator, World

_MOST_EXTRA_DIGITS = 14
_NO_SYMBOLS = World()


def printed(values: Any, digits: int) -> Expr:
    return number(values.item(), digits) if values.size == 1 else grid(values, digits)


@lru_cache(maxsize=20_000)
def _is_whole(expr: Expr) -> bool:
    """A product over the cases, such as X′Y, is put in as one value."""
    is_over_cases = isinstance(expr, tree.Mul) and any("n" in shape(factor) for factor in expr.factors)
    return is_over_cases or leaves(expr) == [expr]


def closed_leaves(formula: Expr) -> list[Expr]:
    return list(_closed_leaves(formula))


@lru_cache(maxsize=4_000)
def _closed_leaves(formula: Expr) -> list[Expr]:
    if not _is_whole(formula):
        return list(dict.fromkeys(leaf for child in formula.children for leaf in _closed_leaves(child)))
    return [] if free_indices(formula) or formula == tree.Sym("pi") else [formula]


def with_leaves(formula: Expr, change: Callable[[Expr], Expr]) -> Expr:
    if not _closed_leaves(formula):
        return formula
    if _is_whole(formula):
        return change(formula)
    if isinstance(formula, tree.Group) and _is_whole(formula.inner) and shape(formula) != tree.SCALAR:
        return with_leaves(formula.inner, change)
    return formula.map(lambda child: with_leaves(child, change))


_used: ContextVar[list["Calculator"]] = ContextVar("calculators used")


@contextmanager
def calculators_used() -> Iterator[list["Calculator"]]:
    """Gathers those made within the block, for an exam to see how a solution found its numbers."""
    token = _used.set([])
    try:
        yield _used.get()
    finally:
        _used.reset(token)


class Calculator:
    """Values of expressions, each confirmed by two routes."""

    def __init__(self, routes: Routes) -> None:
        self.routes = routes
        self.found: dict[Expr, Any] = {}
        """Every expression that has been confirmed, in order, with its array of fractions."""
        _used.get([]).append(self)

    def confirmed(self, expr: Expr, second: Expr | None = None) -> Any:
        """An array of fractions, once floats agree by way of `second`, or else of the same expression."""
        try:
            self.found[expr] = values = self.routes.confirmed(expr, second or expr)
        except ZeroDivisionError:
            raise InputError(f"{plain(expr)} is undefined for these numbers: it divides by zero.") from None
        except OverflowError:
            raise InputError(f"{plain(expr)} is out of range for these numbers.") from None
        except Disagreement as error:
            raise VerificationError(f"{plain(expr)}: {error}") from error
        return values

    def upper_tail(self, law: str, value: float, *freedom: float) -> float:
        try:
            return self.routes.upper_tail(law, value, *freedom)
        except Disagreement as error:
            raise VerificationError(f"the P-value of {value}: {error}") from error

    def value(self, expr: Expr) -> Fraction:
        result: Fraction = self.confirmed(expr).item()
        return result

    def substitution(
        self, formula: Expr, result: Expr, digits: int, shown: Expr | None = None
    ) -> "Substitution":
        values = {leaf: self.confirmed(leaf) for leaf in closed_leaves(formula)}
        return Substitution(formula, values, result, digits, shown)


@dataclass
class Substitution:
    """A formula's figures. The search for their digits waits until the line is to be printed."""

    formula: Expr
    values: dict[Expr, Any]
    result: Expr
    digits: int
    shown: Expr | None
    """Another way to write the same formula."""

    @cached_property
    def line(self) -> Expr | None:
        """With as few digits as still give the result. None if none do, or if it would say nothing new."""
        for extra in range(_MOST_EXTRA_DIGITS):
            numbers = {leaf: printed(value, self.digits + extra) for leaf, value in self.values.items()}
            if _is_retyped_as(self.formula, numbers, self.result):
                line = with_leaves(self.formula, numbers.__getitem__)
                if line in (self.result, self.formula):
                    return None
                return with_leaves(self.shown, numbers.__getitem__) if self.shown else line
        return None


def _is_retyped_as(formula: Expr, numbers: dict[Expr, Expr], result: Expr) -> bool:
    """Whether, with these figures, each value is within half a unit of the last digit that it has."""
    entries = result.children if isinstance(result, tree.Grid) else (result,)
    with balls.precise():
        known: dict[Expr, Any] = {}
        evaluator = Evaluator(_NO_SYMBOLS, known=known)
        known |= {leaf: evaluator.of(figure) for leaf, figure in numbers.items()}
        values = evaluator.evaluate(formula).data.flat
        return all(
            value.is_finite() and _rounds_to(value, x) for value, x in zip(values, entries, strict=True)
        )


def _rounds_to(value: balls.Ball, entry: Expr) -> bool:
    shown, value = (entry.operand, -value) if isinstance(entry, tree.Neg) else (entry, value)
    assert isinstance(shown, tree.Num)
    printed = balls.ball(shown.value)
    gap = abs(value - printed)
    # A short result, such as 3, must come out to at least four digits.
    return not (2 * gap > balls.ball(shown.last_place) or 2000 * gap > printed)
