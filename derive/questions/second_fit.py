"""Beside changed data such as x*ᵢ or ỹᵢ, the estimates b₁* or β̃₁ are those of the fit to them."""

from dataclasses import replace

from derive.model.model import Model
from derive.questions.as_typed import Item, items
from derive.questions.typed_question import Parts, defined_by
from derive.questions.typed_symbols import stem, symbols_in
from derive.syntax.unsaid import UNSTATED
from numeric.expression import tree
from numeric.expression.tree import Sym


def with_second_fit(parts: Parts, model: Model) -> Parts:
    """Its criterion, if the question uses such an estimate and does not define it."""
    parts = _with_statistics(parts, model)
    defined = [defined_by(x) for x in parts.lets]
    defined += (x.sides[0] for x in parts.premises if isinstance(x.sides[0], Sym) and x.relations == ("=",))
    used = (x for item in (*parts.subjects, *parts.lets) for x in symbols_in(*item.sides))
    asked = (x for x in used if x not in defined)
    estimate = next(
        (x for x in asked if _is_estimate(x) and any(_style(x) == _style(y) for y in defined)), None
    )
    if estimate is None or parts.criteria or not all(isinstance(x.regressor, Sym) for x in model.slopes):
        return parts
    changed = {
        (x.name.upper(), stem(x).label): x
        for x in defined
        if _style(x) == _style(estimate) and stem(x).indices and x.accent != "hat"
    }
    usual = {
        (x.name.upper(), stem(x).label): x
        for x in symbols_in(*parts.nodes())
        if stem(x).indices and not (x.accent or x.mark)
    }
    columns = [("Y", ""), *(("X", symbols_in(x.regressor)[0].label) for x in model.slopes)]
    if changed.keys().isdisjoint(columns):
        return parts
    data = ((usual | changed).get(x, Sym(x[0].lower(), "i" + x[1])) for x in columns)
    formulas = {x.sides[0]: tree.Group(x.sides[1]) for x in parts.lets if x.sides[0] in changed.values()}
    y, *xs = (formulas.get(x, x) for x in data)
    terms = zip(model.parameters, [tree.ONE] * bool(model.intercept) + xs, strict=True)
    fit = (tree.multiply([estimate.but(label=p.symbol.label), *[x] * (x != tree.ONE)]) for p, x in terms)
    criterion = tree.Sum(tree.Group(tree.add([y, *map(tree.Neg, fit)])) ** 2, "i", UNSTATED)
    unknowns = tuple(estimate.but(label=x.symbol.label) for x in model.parameters)
    return replace(parts, criteria=[Item("the second fit", (criterion,), unknowns=unknowns)])


def _with_statistics(parts: Parts, model: Model) -> Parts:
    """With a definition of each, such as e*ᵢ or SSE*, that is used and is not defined."""
    own = [x.sides[0] for x in (*parts.lets, *parts.premises) if x.relations == ("=",)]
    starred = {x.name.upper() + stem(x).label: x for x in own if isinstance(x, Sym) and x.mark == "*"}
    if not any(name[0] in "XY" and stem(x).indices for name, x in starred.items()):
        return parts
    y = "Y" if any(x.name == "Y" for x in symbols_in(*parts.nodes())) else "y"
    b = r"\hat\beta" if any(x.name == "beta" for x in symbols_in(*parts.nodes())) else "b"
    response = f"{y}_i" + "^*" * ("Y" in starred)
    terms = [f"{b}_0^*"] * bool(model.intercept)
    for slope in model.slopes:
        label = symbols_in(slope.regressor)[0].label
        column = starred.get("X" + label)
        terms.append(
            f"{b}_{slope.symbol.label}^* {column.name if column else 'x'}_{{i{label}}}" + "^*" * bool(column)
        )
    formulas = {
        "MSE^*": f"SSE^*/(n - {model.p})",
        "R^{*2}": "1 - SSE^*/SST^*",
        "SSR^*": "SST^* - SSE^*",
        "SST^*": rf"\sum ({response} - \bar {response.replace('_i', '')})^2",
        "SSE^*": r"\sum (e_i^*)^2",
        "e_i^*": rf"{response} - \hat {y}_i^*",
        rf"\hat {y}_i^*": " + ".join(terms),
    }
    count = len(parts.lets)
    for name, formula in formulas.items():
        (item,) = items("--let", f"{name} = {formula}")
        used = {x.but(mark="*") for x in symbols_in(*parts.nodes()) if x.mark[:1] == "*"}
        if defined_by(item).but(mark="*") in used and item.sides[0] not in own:
            parts = replace(parts, lets=[*parts.lets[:count], item, *parts.lets[count:]])
    return parts


def _style(symbol: Sym) -> tuple[str, bool]:
    return symbol.mark, symbol.accent == "tilde"


def _is_estimate(symbol: Sym) -> bool:
    is_named = symbol.name == "b" or (symbol.name == "beta" and symbol.accent in ("hat", "tilde"))
    return is_named and symbol.label.isdigit() and any(_style(symbol))
