"""The wrong values that a calculation comes to when one thing in it goes wrong."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from derive.exams.workings import Calculation, Line, Workings, evaluate, evaluate_each, figures_in
from derive.model import symbols as s
from derive.model.isolating import is_nonnegative
from derive.rules.slips import SLIPS, edited
from numeric.expression import tree
from numeric.expression.numerals import exactly, words
from numeric.expression.tree import Expr, Sym

MISCOPIES = _MISREAD, _SWAPPED = ("a misread digit", "two digits swapped")
_DIGITS_MISCOPIED = 4


class Miscalculation(NamedTuple):
    value: float
    slip: str
    quantity: Expr = tree.ZERO
    mistaken: Expr | float = 0.0
    """The formula that was used for the quantity, or the number that was."""


def by_slips(calculation: Calculation, within: float = math.inf) -> Iterator[Miscalculation]:
    """With a known slip in one line, and the later lines worked on from it.

    For speed, it leaves out those that, to first order, move the answer by many times `within`.
    """
    for at, line in reversed(list(enumerate(calculation.lines))):
        right = calculation.values[line.quantity]
        step = 1e-6 * (right or 1)
        slope = (calculation.carried_on(at, right + step) - calculation.value) / step
        if line not in (known := calculation.workings.slips):
            known[line] = _in_line(calculation.workings, line)
        for mistaken, slip, own in known[line]:
            is_far = abs(slope * (own - right)) > 5 * within
            if not is_far and math.isfinite(value := calculation.carried_on(at, own)):
                yield Miscalculation(value, slip, line.quantity, mistaken)


def _in_line(workings: Workings, line: Line) -> list[tuple[Expr, str, float]]:
    """Each mistaken formula, with its slip and its value."""
    mistakes, figures = _mistakes(line)
    values = {figure: workings.value(figure) for figure in figures}
    # Anyone would notice a negative sum of squares, and start again.
    least = 0 if is_nonnegative(line.quantity) else -math.inf
    found = zip(mistakes, mistakes.values(), evaluate_each(tuple(mistakes), values), strict=True)
    return [(x, slip, own) for x, slip, own in found if least < own < math.inf]


@lru_cache(maxsize=1_000)
def _mistakes(line: Line) -> tuple[dict[Expr, str], set[Expr]]:
    """Each mistaken formula with its slip's name, and the figures in any of them."""
    quantity, formula = line
    found: dict[Expr, str] = {}
    candidates = [(name, x) for name, edit in _MIX_UPS.items() for x in edited(formula, edit)]
    # Only a mix-up brings in a figure. Another slip would have edited one's inside, as in s{−b₁}.
    own = set(figures_in(formula))
    for slip in SLIPS:
        candidates += [(slip.name, x) for x in slip.mistakes(formula, quantity) if own >= {*figures_in(x)}]
    for name, mistaken in candidates:
        if not _is_senseless(quantity, mistaken):
            found.setdefault(mistaken, name)
    return found, {figure for mistaken in found for figure in figures_in(mistaken)}


def _is_senseless(quantity: Expr, formula: Expr) -> bool:
    """What nobody would write: a formula that holds its own result, n + 2, n − (−2), n/1 or n/n."""
    for node in formula.walk():
        match node:
            case tree.Add((Sym("n") | tree.Neg(Sym("n")), tree.Num() | Sym("p"))) | tree.Neg(tree.Neg()):
                return True
            case tree.Div(numerator, denominator) if denominator in (numerator, tree.ONE):
                return True
    return quantity in figures_in(formula)


def by_miscopying(calculation: Calculation) -> Iterator[Miscalculation]:
    """With one figure copied wrongly, in the last line or, if that only adds, in the line before."""
    for at, (_, formula) in reversed(list(enumerate(calculation.lines))):
        for figure in figures_in(formula):
            values, exact = dict(calculation.values), calculation.values[figure]
            is_count = isinstance(figure, Sym) and figure.name in ("n", "p", "df")
            # The answer's own digits, in another order, would point to it.
            if is_count or math.isclose(exact, calculation.value):
                continue
            for slip, copied in _miscopies(Decimal(words(abs(exact)))):
                values[figure] = math.copysign(copied, exact)
                if math.isfinite(value := calculation.carried_on(at, evaluate(formula, values))):
                    yield Miscalculation(value, slip, figure, values[figure])
        if any(isinstance(node, tree.Mul | tree.Div | tree.Call) for node in formula.walk()):
            return


def _miscopies(printed: Decimal) -> Iterator[tuple[str, float]]:
    digits, exponent = "".join(map(str, printed.as_tuple().digits)), printed.as_tuple().exponent
    for at in range(min(len(digits), _DIGITS_MISCOPIED)):
        before, own, after = digits[:at], digits[at], digits[at + 1 :]
        copies = [(_MISREAD, before + other + after) for other in "0123456789"]
        copies.append((_SWAPPED, before + after[:1] + own + after[1:]))
        yield from ((slip, float(f"{x}e{exponent}")) for slip, x in copies if x != digits and x[0] != "0")


def _taking(wrong: Mapping[Expr, Sequence[Expr]]) -> Callable[[Expr], Sequence[Expr]]:
    return lambda node: wrong.get(node, ())


def _for_each_other(*groups: Sequence[Expr]) -> dict[Expr, list[Expr]]:
    return {one: [other for other in group if other != one] for group in groups for one in group}


def _change_quantile(node: Expr) -> Iterator[Expr]:
    match node:
        case tree.Call("t" | "z" | "F" | "chi2" as law, (tree.Num() as level, *freedom)):
            tail = 1 - level.value
            for other in (2 * tail, 4 * tail, tail / 2, tail / 5):
                yield tree.call(law, exactly(1 - other), *freedom)
            if law == "t":
                yield tree.call("z", level)
            if len(freedom) == 2:
                yield tree.call(law, level, *reversed(freedom))


def _ignore_estimates(node: Expr) -> Iterator[Expr]:
    match node:
        case tree.Add((Sym("n") as n, tree.Neg(tree.Num() | Sym("p")))):
            yield n


def _drop_term(node: Expr) -> Iterator[Expr]:
    if isinstance(node, tree.Add) and not any(_ignore_estimates(node)):
        yield from (tree.add(node.terms[:at] + node.terms[at + 1 :]) for at in range(len(node.terms)))


_X_BAR, _Y_BAR, _SLOPE, _SHARE = s.mean_of(s.X), s.mean_of(s.Y), s.S_XY / s.S_XX, s.SSR / s.SSTO
_RAW_XY, _RAW_XX = s.S_XY + s.N * _X_BAR * _Y_BAR, s.S_XX + s.N * _X_BAR**2
_SUMS = (s.SSE, s.SSR, s.SSTO), (s.S_XX, s.S_XY, s.S_YY), (s.SSE_FULL, s.SSE_REDUCED)
_WRONG_SHARES = [1 - s.SSE / s.SSR, s.SSR / (s.SSTO + s.SSE), s.SSTO / (s.SSTO + s.SSE)]
_RELATED: dict[Expr, list[Expr]] = {
    _SHARE: [tree.call("sqrt", _SHARE), _SHARE**2, 1 - (s.N - 1) * s.MSE / s.SSTO],
    _SLOPE: [s.S_XY / tree.call("sqrt", s.S_XX * s.S_YY), tree.call("sqrt", s.S_YY / s.S_XX)],
}
_STANDARD_ERRORS = [tree.call("s", x) for x in (s.at_h(s.fitted(s.Y)), s.PREDICTION_ERROR)]

_MIX_UPS: dict[str, Callable[[Expr], Iterable[Expr]]] = {
    "the wrong sum of squares": _taking(_for_each_other(*_SUMS) | {_SHARE: _WRONG_SHARES}),
    "a mean square confused with its sum of squares": _taking(
        _for_each_other((s.MSE, s.SSE), (s.MSR, s.SSR)) | {_SHARE: [s.MSR / (s.MSR + s.MSE)]}
    ),
    "a related measure in its place": _taking(_RELATED),
    "the predictor taken for the response": _taking(
        _for_each_other((_X_BAR, _Y_BAR)) | {_SLOPE: [s.S_XY / s.S_YY, s.S_YY / s.S_XY]}
    ),
    "a line forced through the origin": _taking({_SLOPE: [_RAW_XY / _RAW_XX, _Y_BAR / _X_BAR]}),
    "the wrong standard error": _taking(_for_each_other(_STANDARD_ERRORS)),
    "the wrong critical value": _change_quantile,
    "the wrong degrees of freedom": _ignore_estimates,
    "a lost term": _drop_term,
}
"""Slips of a student who puts numbers into a formula. Each gives what may be taken for one node."""
