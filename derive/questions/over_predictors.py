"""The indices of machine learning: x⁽ⁱ⁾ is case i, and a sum over the predictors is an inner product."""

import re
from functools import partial
from itertools import pairwise

from derive.notation.plain import plain
from derive.questions.typed_question import Parts, defined_by
from derive.questions.typed_symbols import is_transpose
from numeric.errors import InputError
from numeric.expression import tree
from numeric.expression.tree import Expr, Sym, call

_COUNTS = tuple(map(Sym, "pdD"))


def with_cases_below(parts: Parts) -> Parts:
    """Where the data have their case in a superscript."""
    has_raised = any(isinstance(x, Sym) and x.name in "xy" and x.mark == "(i)" for x in parts.nodes())
    return parts.mapped(_lowered) if has_raised else parts


def with_rows_as_x(parts: Parts) -> Parts:
    """Beside (X′X)⁻¹ or βᵀ, the X_i or x̃_i of a question that has no x_i is the row of case i."""
    nodes = list(parts.nodes())
    products = (x for x in nodes if isinstance(x, tree.Mul))
    beside = (y for x in products for pair in pairwise(x.factors) if _is_operator(pair[0]) for y in pair[1:])
    rows = {x for x in beside if isinstance(x, Sym) and x.name in "xX" and x.label in ("i", "n")}
    rows = {x for x in rows if x.accent == "tilde" or x.name == "X"} - set(map(defined_by, parts.lets))
    if len(rows) != 1 or any(x in nodes for x in (Sym("x", "i"), Sym("x", "n"), Sym("X", accent="bar"))):
        return parts
    return parts.mapped(lambda side: tree.substitute(side, {x: x.but(name="x", accent="") for x in rows}))


def _is_operator(factor: Expr) -> bool:
    """A row of coefficients, or the inverse of a product that has a transpose."""
    if is_transpose(factor):
        return getattr(factor.children[0], "name", "") in ("beta", "theta", "w", "b")
    return isinstance(factor, tree.Pow) and any(map(is_transpose, factor.base.walk()))


def _lowered(expr: Expr) -> Expr:
    if isinstance(expr, Sym) and expr.mark == "(i)":
        return expr.but(label="i" + expr.label, mark="")
    return expr.map(_lowered)


def with_vectors(parts: Parts) -> Parts:
    """Σ_j x_ij β_j is x_i′β. What is then said of entry j is said of the whole vector."""
    nodes = list(parts.nodes())
    summed = {x.index for x in nodes if isinstance(x, tree.Sum) and x.limit in _COUNTS} - {"i", ""}
    by_entry = {y.label for x in nodes if isinstance(x, tree.Derivative) for y in x.variables} & {*"jkl"}
    rows = [x for x in nodes if isinstance(x, Sym) and x.name in "xX" and x.label.startswith("i")]
    of_rows = {x for x in by_entry if any(_has(y, x) for y in rows)}
    is_design = any(isinstance(x, Sym) and x.name in "yY" and re.match("i,?j", x.label) for x in nodes)
    letters = frozenset(() if is_design else summed | (by_entry if summed else of_rows))
    _require_one_range(nodes, letters)
    return parts.mapped(partial(_whole, letters)) if letters else parts


def _require_one_range(nodes: list[Expr], letters: frozenset[str]) -> None:
    """A sum that leaves entries out is not the inner product of the same vector."""
    ranges: dict[str, object] = {}
    for total in (x for x in nodes if isinstance(x, tree.Sum | tree.SumExcept) and x.index in letters):
        span = total.start if isinstance(total, tree.Sum) else None, total.limit
        for entry in (x for x in total.body.walk() if isinstance(x, Sym) and _has(x, total.index)):
            if ranges.setdefault(entry.name, span) != span:
                raise InputError(
                    f"The sums of {plain(entry)} run over different predictors. Write the terms that only "
                    "one of them has outside it, or use matrices."
                )


def _has(expr: Expr, letter: str) -> bool:
    return any(isinstance(x, Sym) and x.label in (letter, f"i{letter}", f"i,{letter}") for x in expr.walk())


def _whole(letters: frozenset[str], expr: Expr) -> Expr:
    match expr:
        case Sym() if any(_has(expr, x) for x in letters):
            return expr.but(label=expr.label[:-1].rstrip(","))
        case tree.Sum(body, index) if index in letters:
            body = body.inner if isinstance(body, tree.Group) else body
            is_square = isinstance(body, tree.Pow) and body.exponent == tree.TWO
            factors = body.children[:1] * 2 if is_square else tree.factors_of(body)
            entries = [x for x in factors if _has(x, index)]
            if len(entries) != 2:
                return expr
            row, column = sorted((_whole(letters, x) for x in entries), key=lambda x: not _has(x, "i"))
            others = (x for x in factors if x not in entries)
            return tree.multiply([*others, call("transpose", row), column])
    return expr.map(partial(_whole, letters))
