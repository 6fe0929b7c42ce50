"""With no --model, the true model is also what is fitted, where the default line cannot be what is meant.

That line stays if it has every estimate that the question uses, since the true model may differ from it.
"""

from dataclasses import replace

from derive.model import symbols as s
from derive.notation.typed_back import typed_back
from derive.questions.as_typed import Item
from derive.questions.typed_question import Parts, defined_by
from derive.questions.typed_symbols import is_constant_letter, stem, symbols_in
from numeric.expression import tree
from numeric.expression.tree import Expr, Sym

LATIN = {"alpha": "a", "beta": "b"}
_TREND = Sym("i")
_OF_A_FIT = ("e", "h", "R", "SSE", "RSS", "SSR", "MSE", "MSR")
_PREDICTORS = (Sym("x", "i"), Sym("X", "i"))


def parameter_and_regressor(term: Expr) -> tuple[Sym, Expr] | None:
    """Of a term such as β₀, βxᵢ, xᵢ²θ or β₂/xᵢ."""
    top, bottom = term.children if isinstance(term, tree.Div) else (term, None)
    name, *rest = sorted(tree.factors_of(top), key=lambda x: any(stem(y).indices for y in symbols_in(x)))
    if not isinstance(name, Sym) or stem(name).indices or name == _TREND:
        return None
    return stem(name), tree.multiply(rest) / bottom if bottom else tree.multiply(rest)


def with_stated_fit(parts: Parts) -> tuple[Parts, str]:
    """With the model's formula, or else "". A trend becomes a predictor whose values are 1 to n."""
    for item in (x for x in parts.premises if x.sides[0] in (Sym("y", "i"), Sym("Y", "i"))):
        *mean, error = tree.terms_of(item.sides[-1])
        regressors = dict(filter(None, map(parameter_and_regressor, mean)))
        if not isinstance(error, Sym) or len(regressors) < len(mean) or not _is_fitted(regressors, parts):
            continue
        return _with_trend_named(parts, item) if _TREND in item.nodes() else (parts, _formula(item))
    return parts, ""


def _is_fitted(regressors: dict[Sym, Expr], parts: Parts) -> bool:
    letters = [x for x in symbols_in(*regressors.values()) if x != _TREND]
    if parts.criteria or not all(map(is_constant_letter, regressors)):
        return False
    if not all(stem(x).indices and not x.accent and x.name in tuple("dwxzDWXZ") for x in letters):
        return False
    used = set(parts.nodes()) - set(map(defined_by, parts.lets))
    estimated = [x for x in regressors if not used.isdisjoint(_estimates(x) - regressors.keys())]
    constant, lines = tree.ONE in regressors.values(), (tree.ONE, *_PREDICTORS)
    is_line = constant and any(x in _PREDICTORS for x in regressors.values())

    def is_of_line(parameter: Sym) -> bool:
        is_usual = parameter == Sym("beta", "0" if regressors[parameter] == tree.ONE else "1")
        is_only_trend = not letters and _TREND in symbols_in(*regressors.values())
        return (is_usual and not is_only_trend) or (is_line and regressors[parameter] in lines)

    is_of_fit = any(x.accent == "hat" or x.name in _OF_A_FIT for x in used if isinstance(x, Sym))
    if regressors and is_of_fit and not (estimated or constant):
        # Residuals and sums of squares are then those of the line through the origin.
        return used.isdisjoint(x for at in "01" for x in _estimates(Sym("beta", at)))
    return not all(map(is_of_line, estimated))


def _estimates(parameter: Sym) -> set[Sym]:
    is_numbered = parameter.name in LATIN and parameter.label
    return {s.fitted(parameter), *([parameter.but(name=LATIN[parameter.name])] if is_numbered else ())}


def _with_trend_named(parts: Parts, truth: Item) -> tuple[Parts, str]:
    taken = {x.name.lower() for x in symbols_in(*parts.nodes())}
    if not (letter := next((x for x in "xzw" if x not in taken), "")):
        return parts, ""
    column = Sym(letter, "i")
    named = truth.mapped(lambda side: tree.substitute(side, {_TREND: column}))
    premises = [named if x is truth else x for x in parts.premises]
    parts = replace(parts, premises=[*premises, Item(truth.place, (column, _TREND), ("=",))])
    return parts, _formula(named)


def _formula(truth: Item) -> str:
    regressors = [x[1] for x in map(parameter_and_regressor, tree.terms_of(truth.sides[-1])[:-1]) if x]
    terms = [_as_term(x) for x in regressors if x != tree.ONE]
    return "y ~ " + " + ".join(["0"] * (tree.ONE not in regressors) + terms or ["1"])


def _as_term(regressor: Expr) -> str:
    names = {x: Sym(x.name.lower() + stem(x).label) for x in symbols_in(regressor)}
    written = typed_back(tree.substitute(regressor, names))
    return written if isinstance(regressor, Sym | tree.Call) else f"I({written})"
