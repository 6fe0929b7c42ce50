"""Summaries that the model does not define: those of the user's own columns, and of a reduced fit."""

import re
from dataclasses import replace

from derive.model import symbols as s
from derive.model.standard_spellings import summary
from derive.questions.as_typed import Item, items
from derive.questions.typed_question import Parts, defined_by
from derive.questions.typed_symbols import stem, symbols_in
from derive.syntax.unsaid import UNSTATED
from numeric.expression import tree
from numeric.expression.tree import Expr, Sym, call

_CORRECTED = re.compile("SS?([a-zA-Z]{2})")
_FREEDOM = Sym("n") - 1
_OF_BOTH_FITS: dict[Expr | None, str] = {
    s.SSE.but(of="R"): "SSTO",
    s.SSE.but(of="F"): "SSE",
    s.DF_REDUCED: "n - 1",
    s.DF_FULL: "n - 2",
}


def with_summaries_defined(parts: Parts, predictors: set[str]) -> Parts:
    """s_z, s_xz and r_xz. A capital S_Z is a standard deviation only where it is squared."""
    sources = _sources(parts, predictors)
    words = (x for x in symbols_in(*parts.nodes()) if not x.label and not sources.isdisjoint(x.name))
    names: dict[Expr, Expr] = {x: Sym("S", x.name[-2:]) for x in words if _CORRECTED.fullmatch(x.name)}
    parts = parts.mapped(lambda side: tree.substitute(side, names)) if names else parts
    nodes = list(dict.fromkeys(parts.nodes()))
    columns = {x.name for x in symbols_in(*nodes) if stem(x).indices or x.accent == "bar"}
    explained = {defined_by(x).but(mark="") for x in parts.lets}
    explained |= set(symbols_in(*(side for x in parts.premises for side in x.sides if _has_moment(x))))
    truths = (x.sides[-1] for x in parts.premises if x.sides[0] in (Sym("y", "i"), Sym("Y", "i")))
    predictors = predictors | {x.name for x in symbols_in(*truths)}
    has_capitals = any(Sym("S", x) ** 2 in nodes for x in columns)
    lets = []
    columns |= sources
    for symbol in (x for x in nodes if isinstance(x, Sym) and x == Sym(x.name, x.label) and x.name):
        letters = symbol.label.replace(",", "")
        is_of_model = summary(symbol.but(label=letters)) or (symbol.name == "r" and {*letters} <= predictors)
        name = "s" if symbol.name == "S" and has_capitals and not letters[1:] else symbol.name
        if (found := _CORRECTED.fullmatch(symbol.name + letters)) and not sources.isdisjoint(found[1]):
            lets += [Item("a sample's summary", (symbol, _corrected(*found[1])), ("=",))] * (
                symbol not in explained
            )
        is_of_model = is_of_model and sources.isdisjoint(letters)
        is_open = {*letters} <= columns | {"x", "y"} and not columns.isdisjoint(letters)
        if is_open and not (is_of_model or symbol in explained) and (body := _formula(name, letters)):
            lets.append(Item("a sample's summary", (symbol, body), ("=",), is_guess=name != symbol.name))
    return replace(parts, lets=[*parts.lets, *lets])


def _sources(parts: Parts, variables: set[str]) -> set[str]:
    """The x or y from which the model's own variables are made. Its summaries are then not the model's."""
    columns = {Sym(x, "i") for x in variables - set("xXyY")}
    formulas = (x.sides[-1] for x in (*parts.lets, *parts.premises) if x.sides[0] in columns)
    return {x.name for x in symbols_in(*formulas) if x.name in tuple("xXyY")} - variables


def with_reduced_line(parts: Parts) -> Parts:
    """With no other hypothesis in sight, a line's reduced model is the one without its slope."""
    defined = set(map(defined_by, parts.lets))
    meant = {x: summary(x) for x in dict.fromkeys(symbols_in(*parts.nodes())) if x.name and x not in defined}
    formulas = {x: _OF_BOTH_FITS[usual] for x, usual in meant.items() if usual in _OF_BOTH_FITS}
    if not {s.SSE.but(of="R"), s.SSE.but(of="F")} <= set(meant.values()) or parts.criteria:
        return parts
    lets = [
        Item("the two fits", (x, items("--let", y)[0].sides[0]), ("=",), is_guess=True)
        for x, y in formulas.items()
    ]
    return replace(parts, lets=[*lets, *parts.lets])


def _has_moment(item: Item) -> bool:
    return "~" in item.relations or any(isinstance(x, tree.MOMENTS) for x in item.nodes())


def _formula(name: str, letters: str) -> Expr | None:
    match name, [*letters]:
        case "s", [one]:
            return call("sqrt", _corrected(one, one) / _FREEDOM)
        case "s", [one, other]:
            return _corrected(one, other) / _FREEDOM
        case "r", [one, other]:
            return _corrected(one, other) / call("sqrt", _corrected(one, one) * _corrected(other, other))
    return None


def _corrected(one: str, other: str) -> Expr:
    u, v = (tree.Group(Sym(x, "i") - Sym(x, accent="bar")) for x in (one, other))
    return tree.Sum(u**2 if u == v else u * v, "i", UNSTATED)
