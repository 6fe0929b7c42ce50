"""Intervals at several new cases that hold together, by Working–Hotelling, Bonferroni and Scheffé."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from derive.steps.page import Cell
from derive.steps.work import Work
from derive.topics.common import variances
from derive.topics.common.decision import percent, upper_quantile
from numeric.expression import tree
from numeric.expression.numerals import number
from numeric.expression.tree import Expr, Sym, call

BAND, _BONFERRONI, _SCHEFFE = Sym("W"), Sym("B"), Sym("S")
_METHODS = {BAND: "Working–Hotelling", _BONFERRONI: "Bonferroni", _SCHEFFE: "Scheffé"}
_OF_MEANS = {"band": BAND, "bonferroni_intervals": _BONFERRONI}
_OF_CASES = {"scheffe_prediction_intervals": _SCHEFFE, "bonferroni_prediction_intervals": _BONFERRONI}


class Point(NamedTuple):
    """A new case in words, and the symbols that keep its numbers."""

    words: str
    fit: Sym
    se_mean: Sym
    se_prediction: Sym


def kept(work: Work, words: str, at: int, quantities: Sequence[Expr]) -> Point:
    """Keep a case's numbers under symbols of its own, before the next case takes their place."""
    symbols = [Sym(name, str(at)) for name in Point._fields[1:]]
    for symbol, quantity in zip(symbols, quantities, strict=True):
        if work.knows(quantity):
            work.calculator.routes.settle(symbol, quantity, quantity)
            work.mark_shown(symbol)
            work.also_supplies(quantity, symbol)
    return Point(words, *symbols)


def together(work: Work, points: Sequence[Point], freedom: Expr, alpha: float) -> dict[str, Any]:
    count = len(points)
    work.section("All the points together")
    work.say(
        "For intervals at the {} points to hold together with {} confidence, a larger multiplier takes the "
        "place of {}.",
        count, percent(alpha), Sym("t"),
    )  # fmt: skip
    work.mark("joint", *_OF_MEANS, *_OF_CASES)
    scheffe = call("sqrt", count * upper_quantile("F", alpha, count, freedom))
    work.define(_BONFERRONI, upper_quantile("t", alpha, freedom, shares=2 * count), "Bonferroni's").evaluate()
    work.define(_SCHEFFE, scheffe, "Scheffé's, for new cases").evaluate()
    of_means = _table(work, points, _OF_MEANS, "se_mean", "mean responses")
    return of_means | _table(work, points, _OF_CASES, "se_prediction", "new cases")


def _table(
    work: Work, points: Sequence[Point], methods: dict[str, Sym], error: str, what: str
) -> dict[str, Any]:
    """It has the methods that were asked for by name, or else both."""

    def limits(multiplier: Sym) -> list[Any]:
        return [variances.limits(work, x.fit, multiplier, getattr(x, error)) for x in points]

    shown = {name: x for name, x in methods.items() if work.asks(name) and not work.asks("joint")} or methods
    found = {name: limits(multiplier) for name, multiplier in shown.items()}
    sizes = {multiplier: work.value(multiplier) for multiplier in shown.values()}
    rows: list[tuple[Cell, ...]] = [
        (
            x.words,
            work.number(x.fit),
            work.number(getattr(x, error)),
            *(tree.Listing(tuple(map(number, own[at])), "[]") for own in found.values()),
        )
        for at, x in enumerate(points)
    ]
    note = f"Joint intervals for the {what}: the fit, plus or minus the multiplier times the standard error."
    if len(sizes) > 1:
        note += f" Here the {_METHODS[min(sizes, key=sizes.__getitem__)]} intervals are the narrower."
    header = ("Point", "Fit", "Std. error", *(_METHODS[x] for x in sizes))
    work.table(header, rows, "l" + "r" * (len(header) - 1), (note,))
    work.mark("joint", *methods)
    return {name: found.get(name) or limits(multiplier) for name, multiplier in methods.items()}
