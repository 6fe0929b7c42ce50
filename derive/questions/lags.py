"""A question with lags, such as ε_t + θε_{t−1}, is about a few dates, and each date is a variable of its own.

What is defined or assumed for date t is repeated for every date that the question reaches.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import combinations

from derive.questions.as_typed import Item, items
from derive.questions.typed_question import Parts
from derive.questions.typed_symbols import is_statistic
from numeric.expression import tree
from numeric.expression.tree import Expr, Sym

_DATE = re.compile(r"[ti]([-+][0-9]{1,2})?")
_LAGGED = re.compile(r"[ti][-+].+")
_ERRORS = ("epsilon", "u", "e")
_MOST_DATED = 24


def has_lags(parts: Parts) -> bool:
    return any(isinstance(x, Sym) and _LAGGED.fullmatch(x.label) for x in parts.nodes())


def with_lags(parts: Parts) -> Parts:
    dated = {_series(x) for item in parts.everything for x in _dated(item)}
    for item in parts.everything:
        _require_single_dates(item)
        _require_dates_from_t(item, dated, is_premise=item in parts.premises)
    parts = parts.mapped(partial(_shifted, by=0))
    series = {_series(x.sides[0]): x for x in (*parts.premises, *parts.lets) if _defines_series(x)}
    others = [x for x in parts.lets if x not in series.values()]
    asked = [x for item in (*parts.subjects, *parts.criteria, *others) for x in _dated(item)]
    defined, drawn = _followed(asked, series, parts.subjects[0])
    stated = [x for x in parts.premises if x not in series.values()]
    shocks = [x for x in drawn if _series(x) not in series]
    premises = [x for item in (*stated, *_usual_errors(shocks, stated)) for x in _at_each_date(item, drawn)]
    if any(isinstance(x, tree.MOMENTS) or getattr(x, "name", "") == "Corr" for x in parts.nodes()):
        for start in (x for x in drawn if _series(x) in series):
            later = sorted((x.sides[0] for x in defined if _series(x.sides[0]) == _series(start)), key=_date)
            premises += _of_start(start, later, series[_series(start)], drawn)
    return replace(parts, lets=[*defined, *others], premises=premises)


def _followed(asked: list[Sym], series: dict[Expr, Item], subject: Item) -> tuple[list[Item], list[Sym]]:
    """The definition of each date that is reached, and the dates that have none.

    A series that rests on its own past is followed back until all that was asked is known in terms of
    one date, its start, and later shocks.
    """
    pending, defined, drawn = list(asked), dict[Sym, Item](), dict[Sym, None]()
    while pending:
        symbol = pending.pop(0)
        if (definition := series.get(_series(symbol))) is None or _is_start(symbol, definition, asked):
            drawn[symbol] = None
        elif symbol not in defined:
            by = _date(symbol) - _date(definition.sides[0])
            defined[symbol] = definition.mapped(partial(_shifted, by=by))
            pending += _dated(defined[symbol])[1:]
        if len(defined) + len(drawn) > _MOST_DATED:
            raise subject.error("derive takes moving averages, and autoregressions only of the first order.")
    return list(defined.values()), list(drawn)


def _is_start(symbol: Sym, definition: Item, asked: list[Sym]) -> bool:
    now, *before = _dated(definition)
    if [x for x in before if x.label != now.label] != [_shifted(now, -1)]:
        return False
    shocks = {_series(x) for x in before} - {_series(now)}
    first = min(_date(x) - (_series(x) in shocks) for x in asked)
    return _date(symbol) <= min(first, max(map(_date, asked)) - 1)


def _of_start(start: Sym, later: list[Expr], definition: Item, drawn: list[Sym]) -> Iterator[Item]:
    """It is uncorrelated with the shocks that come after it, and the series is stationary."""
    shocks = {_series(x) for x in _dated(definition)} - {_series(start)}
    for shock in (x for x in drawn if _series(x) in shocks):
        yield Item(definition.place, (tree.Covariance(start, shock), tree.ZERO), ("=",))
    yield from [Item(definition.place, (start, *later), kind="stationary")] * bool(later)


def _require_single_dates(item: Item) -> None:
    for node in item.nodes():
        if isinstance(node, tree.Sum | tree.Product) or (isinstance(node, Sym) and is_statistic(node)):
            raise item.error("derive takes lags only in a question that has no sum, mean or estimate.")
        if isinstance(node, Sym) and _LAGGED.fullmatch(node.label) and not _DATE.fullmatch(node.label):
            raise item.error(f"write the lag in {node.label} as a number, such as t-2.")


def _require_dates_from_t(item: Item, dated: set[Expr], *, is_premise: bool) -> None:
    """What is said of date t would not reach y_T or y_3, which would be read as the regression's cases."""
    for node in (x for x in item.nodes() if isinstance(x, Sym) and not _DATE.fullmatch(x.label)):
        if _series(node.at()) in dated and not (is_premise and node.label == "s"):
            raise item.error(
                f"{node.name} has lags, so write each of its dates as t, t-1 and so on. "
                "In a premise, s is any other date."
            )


def _dated(item: Item) -> list[Sym]:
    return [x for x in item.nodes() if isinstance(x, Sym) and _DATE.fullmatch(x.label)]


def _date(symbol: Expr) -> int:
    assert isinstance(symbol, Sym)
    return int(symbol.label[1:] or 0)


def _series(symbol: Expr) -> Expr:
    return symbol.but(label="") if isinstance(symbol, Sym) else symbol


def _shifted(expr: Expr, by: int) -> Expr:
    if isinstance(expr, Sym) and _DATE.fullmatch(expr.label):
        return expr.but(label=f"t{_date(expr) + by:+}".removesuffix("+0"))
    return expr.map(partial(_shifted, by=by))


def _defines_series(item: Item) -> bool:
    return item.relations == ("=",) and item.sides[0] in _dated(item)


def _usual_errors(drawn: list[Sym], stated: list[Item]) -> Iterator[Item]:
    """Errors of which nothing is said have the usual moments."""
    described = {x.name for item in stated if item.relations for x in _dated(item)}
    for name in (x for x in _ERRORS if x not in described and any(y.name == x for y in drawn)):
        yield from items("--assume", f"{name}_t ~ (0, sigma^2) iid")


def _at_each_date(premise: Item, drawn: list[Sym]) -> Iterator[Item]:
    """In Cov(ε_t, ε_s), s is any other date."""
    dated = _dated(premise)
    if not dated:
        yield premise
        return
    own = [x for x in drawn if _series(x) == _series(dated[0])]
    if (other := dated[0].but(label="s")) in premise.nodes():
        for one, two in combinations(own, 2):
            yield premise.mapped(partial(_dates_put_in, {dated[0]: one, other: two}))
        return
    for symbol in own:
        shifted = premise.mapped(partial(_shifted, by=_date(symbol) - _date(dated[0])))
        if set(_dated(shifted)) <= set(drawn):
            yield shifted


def _dates_put_in(dates: dict[Expr, Expr], side: Expr) -> Expr:
    return tree.substitute(side, dates)
