"""How a solution reached each of its numbers: formulas that can be worked again with a figure changed."""

import math
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, lru_cache, reduce
from typing import Any, NamedTuple

import numpy as np

from derive.document import Display, Document
from derive.exams.chains import chains_of
from derive.model import symbols as s
from derive.model.meanings import XTX_INVERSE, slope_labels
from derive.model.model import Model
from derive.model.summary_figures import predictors
from derive.steps.calculator import Calculator, closed_leaves
from numeric.arithmetic.operation_table import Operation, is_quantile, operation_of
from numeric.expression import tree
from numeric.expression.indices import free_indices, rename
from numeric.expression.shapes import shape
from numeric.expression.tree import SCALAR, Expr, Sym
from numeric.frozen_records import record
from numeric.probability import distributions
from numeric.witness import FLOATS, Unsupported

Values = Mapping[Expr, float]
_PYTHONS_FLOATS = replace(
    FLOATS,
    constant=float,
    power=math.pow,
    apply=lambda name, x: getattr(math, {"abs": "fabs", "arctan": "atan"}.get(name, name))(x),
    laws=distributions,
    approximate=float,
)
"""They raise an error where NumPy's would go on with an infinity."""


class Line(NamedTuple):
    """One line of a calculation: quantity = formula."""

    quantity: Expr
    formula: Expr


@record
class Calculation:
    """The lines that lead to one answer. Each follows those that it uses, so the answer's is last."""

    lines: tuple[Line, ...]
    values: Values
    """Of each line's quantity and of each figure in the formulas."""
    workings: "Workings"

    @property
    def subject(self) -> Expr:
        return self.lines[-1].quantity

    @property
    def value(self) -> float:
        return self.values[self.subject]

    def carried_on(self, at: int, value: float) -> float:
        """The answer, had line `at` come to `value`."""
        if at == len(self.lines) - 1:
            return value
        values = {**self.values, self.lines[at].quantity: value}
        for quantity, formula in self.lines[at + 1 :]:
            values[quantity] = evaluate(formula, values)
        return values[self.subject]


class Workings:
    """One solution's numbers. A formula is used only where it gives the value that the solution found."""

    def __init__(self, solution: Document, calculator: Calculator, model: Model | None) -> None:
        self._calculator, self._model = calculator, model if model and model.is_linear else None
        displays = (x.steps for x in solution.blocks if isinstance(x, Display))
        numeric = [step for own in displays if any(x.status == "computed" for x in own) for step in own]
        worked = [(x, formula) for x in chains_of(numeric) if (formula := x.formula)]
        self._lines = [Line(x.members[0], formula) for x, formula in worked]
        self._boxed = {formula for x, formula in worked if x.steps[-1].boxed}
        self._values: dict[Expr, float] = {}
        self._known_sources: dict[Expr, list[Line]] = {}
        self.slips: dict[Line, Any] = {}
        """What each slip makes of a line, which several answers may share."""

    def value(self, figure: Expr) -> float:
        """NaN for what the data or the given figures do not determine."""
        if (value := self._values.get(figure)) is None:
            found = self._calculator.found.get(figure)
            if found is None and isinstance(figure, Sym | tree.Entry):
                with suppress(Unsupported, ZeroDivisionError):
                    found = self._calculator.routes.exact(figure)
            value = float(found.item()) if found is not None and found.size == 1 else _quantile(figure)
            self._values[figure] = value
        return value

    def values_in(self, formula: Expr) -> dict[Expr, float]:
        return {figure: self.value(figure) for figure in figures_in(formula)}

    def calculation(self, answer: float, *, needs_formula: bool = False) -> Calculation | None:
        """None for an answer that no formula gives.

        With `needs_formula`, one that the key takes straight from the data gets textbook formulas.
        """
        sources = [self._entry(*place) for place in self._places(answer)]
        named = [Line(self._names.get(x, x), x) for x in sources if figures_in(x) != (x,)]
        for line in [*named, *(line for line in self._formulas if line.quantity in sources)]:
            if self._gives(line.formula, answer):
                return self.calculation_of(line)
        if not needs_formula:
            return None
        self._formulas += self._textbook_formulas()
        self._known_sources.clear()
        return self.calculation(answer)

    def calculation_of(self, last: Line) -> Calculation:
        lines: list[Line] = []
        values: dict[Expr, float] = {}
        self._add(last, {last.quantity}, lines, values)
        values[last.quantity] = evaluate(last.formula, values)
        return Calculation(tuple(lines), values, self)

    def _add(self, line: Line, waiting: set[Expr], lines: list[Line], values: dict[Expr, float]) -> None:
        """The line, after those that give its figures."""
        for figure in figures_in(line.formula):
            if figure not in values:
                values[figure] = self.value(figure)
                for earlier in self._sources(figure):
                    if waiting.isdisjoint(figures_in(earlier.formula)):
                        self._add(earlier, waiting | {figure}, lines, values)
                        break
        lines.append(line)

    def _gives(self, formula: Expr, value: float) -> bool:
        values = self.values_in(formula)
        noise = 0 if value else 1e-9 * max(map(abs, values.values()), default=0)
        return math.isclose(evaluate(formula, values), value, rel_tol=1e-6, abs_tol=noise)

    def _places(self, answer: float) -> list[tuple[Expr, tuple[int, ...]]]:
        """The expressions by which the solution found a value, and where in each. Boxed ones come first."""
        places = [
            (expr, tuple(map(int, np.unravel_index(at, shape))))
            for expr, shape, at, value in self._found
            if math.isclose(value, answer, rel_tol=1e-12)
        ]
        return sorted(places, key=lambda place: place[0] not in self._boxed)

    @cached_property
    def _found(self) -> list[tuple[Expr, tuple[int, ...], int, float]]:
        found = self._calculator.found.items()
        return [(expr, x.shape, at, float(value)) for expr, x in found for at, value in enumerate(x.flat)]

    @cached_property
    def _names(self) -> dict[Expr, Expr]:
        return {formula: quantity for quantity, formula in reversed(self._formulas)}

    @cached_property
    def _formulas(self) -> list[Line]:
        """The key's, then those by which any student gets a line's coefficients."""
        lines = list(self._lines)
        if (model := self._model) and model.intercept:
            pairs = zip(model.slopes, predictors(model), strict=False)
            terms = (-(slope.estimate * s.mean_of(x)) for slope, x in pairs)
            lines.append(Line(model.intercept.estimate, tree.add([s.mean_of(model.response), *terms])))
            lines += [Line(model.slopes[0].estimate, s.S_XY / s.S_XX)] if model.is_simple else []
        return [line for line in lines if line.quantity not in figures_in(line.formula)]

    def _textbook_formulas(self) -> list[Line]:
        if not (model := self._model):
            return []
        labels = ["x"] if model.is_simple else slope_labels(model)
        pairs = zip(model.slopes, labels, strict=True)
        explained = tree.add(slope.estimate * s.corrected(label, "y") for slope, label in pairs)
        lines = [Line(s.SSE, s.SSTO - s.SSR), Line(s.SSR, explained)]
        with suppress(Unsupported):
            entries = self._entries(XTX_INVERSE * tree.Group(s.DESIGN.T * s.RESPONSES)).flat
            lines += map(Line, model.estimates, entries)
        return lines

    def _sources(self, figure: Expr) -> list[Line]:
        """The lines that give a figure its value."""
        if figure in self._known_sources:
            return self._known_sources[figure]
        lines = [line for line in self._formulas if line.quantity == figure]
        if (model := self._model) and isinstance(figure, Sym) and figure.indices:
            case = {"i": figure.indices[0]}
            if figure.family == model.fitted.family:
                lines.append(Line(figure, rename(model.at_estimates(model.mean), case)))
            elif figure.family == s.RESIDUAL.family:
                lines.append(Line(figure, rename(model.response - model.fitted, case)))
        self._known_sources[figure] = lines = [x for x in lines if self._gives(x.formula, self.value(figure))]
        return lines

    def _entry(self, expr: Expr, place: tuple[int, ...]) -> Expr:
        """The formula for one case, row and column of an expression."""
        cases = {index: str(at + 1) for index, at in zip(sorted(free_indices(expr)), place, strict=False)}
        entry: Expr = self._entries(rename(expr, cases))[place[-2:]]
        return entry

    def _entries(self, expr: Expr) -> Any:
        """An array of scalar formulas, one for each entry."""
        if isinstance(expr, tree.Grid):
            return np.array(expr.rows, dtype=object)
        if shape(expr) == SCALAR:
            return np.array([[expr]], dtype=object)
        if isinstance(expr, tree.Group):
            return self._entries(expr.inner)
        if isinstance(expr, tree.Mul) and closed_leaves(expr) not in ([], [expr]):
            factors = map(self._entries, expr.factors)
            return reduce(lambda a, b: a * b if 1 in (a.size, b.size) else a @ b, factors)
        rows, columns = (range(1, size + 1) for size in self._calculator.routes.exact(expr).shape[-2:])
        return np.array([[tree.Entry(expr, str(row), str(column)) for column in columns] for row in rows])


@lru_cache(maxsize=1_000)
def _quantile(expr: Expr) -> float:
    """NaN for all but a quantile whose arguments are numbers."""
    if is_quantile(expr) and not any(map(figures_in, expr.arguments)):
        return distributions.quantile(expr.name, *(evaluate(x, {}) for x in expr.arguments))
    return math.nan


@lru_cache(maxsize=20_000)
def figures_in(formula: Expr) -> tuple[Expr, ...]:
    """The quantities whose numbers a student puts into a formula."""
    operation = None if is_quantile(formula) else operation_of(formula)
    if not operation or any(shape(x) != SCALAR or free_indices(x) for x in operation.operands):
        return (formula,)
    return tuple(dict.fromkeys(figure for x in operation.operands for figure in figures_in(x)))


def evaluate(formula: Expr, values: Values) -> float:
    """NaN where any part of it is undefined."""
    return evaluate_each((formula,), values)[0]


def evaluate_each(formulas: tuple[Expr, ...], figures: Values) -> list[float]:
    """What they have in common is worked out once."""
    known = dict(figures)
    for node, function, operands in _in_order(formulas):
        try:
            known[node] = function(_PYTHONS_FLOATS, *map(known.__getitem__, operands))
        except (ArithmeticError, ValueError):
            known[node] = math.nan
    return [float(known[formula]) for formula in formulas]


@lru_cache(maxsize=4_000)
def _in_order(formulas: tuple[Expr, ...]) -> list[tuple[Expr, Callable[..., float], Sequence[Expr]]]:
    """Each operation after those that it needs. Every version works the same formulas many times."""
    found: dict[Expr, Operation] = {}

    def add(node: Expr) -> None:
        if node not in found and figures_in(node) != (node,) and (operation := operation_of(node)):
            for operand in operation.operands:
                add(operand)
            found[node] = operation

    for formula in formulas:
        add(formula)
    return [(node, x.function, x.operands) for node, x in found.items()]
