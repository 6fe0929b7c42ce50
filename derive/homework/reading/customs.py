"""What a symbol means by custom, where the student does not say."""

import re
from collections.abc import Iterator
from functools import lru_cache

from derive.homework.reading.stated_models import Frame
from derive.model import standard_spellings as standard
from derive.model import symbols as s
from derive.model.design import MEAN, Design, scope_of_design
from derive.model.meanings import XTX_INVERSE, at_new_case, cross_sum, scope_of
from derive.model.model import Model
from derive.model.subset_fits import column_name, subset_fit
from derive.scope.scope import Scope
from numeric.expression import tree
from numeric.expression.tree import SCALAR, Definition, Expr, Sym, call


def scope_for(frame: Frame) -> Scope:
    return scope_of_design(frame.design) if frame.design else scope_of(frame.model)


@lru_cache(maxsize=64)
def parameters(frame: Frame) -> frozenset[Sym]:
    """Symbols with a standard meaning that the data do not determine."""
    if design := frame.design:
        per_source = (design.raw_effect, design.variance)
        return frozenset(
            {MEAN, s.SIGMA2, *(symbol(x).family for x in design.sources for symbol in per_source)}
        )
    new = [at_new_case(x) for x in (s.X, *(variable.symbol for variable in frame.model.variables))]
    fixed = {s.SIGMA2, s.NEW_ERROR, s.BETAS, *frame.model.betas}
    return frozenset({*fixed, *(x for x in new if isinstance(x, Sym))})


@lru_cache(maxsize=64)
def _meaningful(frame: Frame) -> frozenset[Sym]:
    if design := frame.design:
        data = {design.observation().family, *(count.family for count in design.counts)}
    else:
        columns = (s.X, s.Y, *(variable.symbol for variable in frame.model.variables))
        data = {s.N, s.P, *frame.model.estimates, *(x.family for x in columns)}
    return frozenset({*data, *parameters(frame), *scope_for(frame).definitions, Sym("pi")})


def has_meaning(frame: Frame, expr: Expr) -> bool:
    return all(x.family in _meaningful(frame) for x in expr.walk() if isinstance(x, Sym))


@lru_cache(maxsize=20_000)
def firm(frame: Frame, symbol: Sym, index: str) -> Expr | None:
    """A meaning that every course shares. `index` is for data that are written with none."""
    if design := frame.design:
        if symbol.mark == "2" and symbol.name not in ("sigma", "s", "S", "R"):
            return None
        found = standard.in_design(design, symbol) or _numbered_level(design, symbol)
    elif symbol.name in ("x", "X", "e", "epsilon", "u") and symbol.mark not in ("", "*"):
        return None
    else:
        found = standard.in_regression(frame.model, symbol, index)
    found = found or standard.summary(symbol) or standard.respelled(symbol)
    if found is None or not has_meaning(frame, found):
        return None
    is_logged = frame.response_is_log and found in (s.Y.at(*symbol.indices or (index,)), s.at_h(s.Y))
    return call("exp", found) if is_logged else found


@lru_cache(maxsize=20_000)
def likely(frame: Frame, symbol: Sym, index: str) -> tuple[Expr, ...]:
    """Meanings that many courses give a letter, though a student may as well use it for something else."""
    if design := frame.design:
        counts_groups = symbol in map(Sym, "kgrtaI") and design.sources == ((0,),)
        return (design.counts[0],) * counts_groups
    model = frame.model
    found = [*_letters(model, symbol, index), *_named_columns(model, symbol), *_without_case(model, symbol)]
    return tuple(x for x in found if has_meaning(frame, x))


def _letters(model: Model, symbol: Sym, index: str) -> Iterator[Expr]:
    if symbol in (s.Q, Sym("S")):
        yield s.over_cases((model.response - model.mean) ** 2)
    if symbol == Sym("R"):
        yield call("sqrt", s.R2)
        yield from [s.CORRELATION] * model.is_simple
    if symbol == Sym("r", mark="2") and len(model.slopes) > 1:
        yield s.R2
    if model.is_simple and symbol.family == Sym("k").at("_"):
        yield (s.X.at(*symbol.indices) - s.mean_of(s.X)) / s.S_XX
    if not model.is_linear or symbol.mark or symbol.indices:
        return
    named = (
        dict(zip(("beta", "alpha"), reversed(model.parameters), strict=False))
        if len(model.slopes) == 1
        else {}
    )
    named |= {"mu": model.parameters[0]} if not model.slopes else {}
    for name, parameter in named.items():
        if symbol == Sym(name):
            yield parameter.symbol
        if (
            symbol in (Sym(name, accent="hat"), Sym(name[0]), Sym(name[0], accent="hat"))
            and symbol.name != "m"
        ):
            yield parameter.estimate
    for parameter in model.parameters:
        if (
            symbol.name in ("B", "theta", "w")
            and symbol.label == parameter.symbol.label
            and symbol.accent != "bar"
        ):
            yield parameter.estimate if symbol.accent else parameter.symbol
    yield from _between_columns(model, symbol)


def _between_columns(model: Model, symbol: Sym) -> Iterator[Expr]:
    """S₁₂ and r₁₂ where the predictors are numbered, and the correlation of y with its fitted value."""
    columns = {v.symbol.label: v.symbol for v in model.variables if v.is_numeric} | {"y": model.response}
    columns = {v.name: v.symbol for v in model.variables if v.is_numeric} | columns
    label = symbol.label.lower().replace(",", "").replace("x", "")
    if symbol.name == "r" and label == "yy":
        yield call("sqrt", s.R2)
    elif symbol.name in ("S", "r") and not symbol.accent and len(label) == 2 and set(label) <= columns.keys():
        one, other = (columns[x] for x in label)
        spreads = call("sqrt", cross_sum(one, one) * cross_sum(other, other))
        yield cross_sum(one, other) / spreads if symbol.name == "r" else cross_sum(one, other)


def _without_case(model: Model, symbol: Sym) -> Iterator[Expr]:
    """Quantities of the fit without case i, by the deletion identities."""
    if not model.is_linear or not re.fullmatch(r"i?,?(\(-?i\)|-i)", symbol.label) or symbol.mark:
        return
    residual = s.RESIDUAL / (1 - s.LEVERAGE.at("i", "i"))
    sse = s.SSE - s.RESIDUAL * residual
    mse = sse / (s.N - model.p - 1)
    meanings = {
        "y hat|Y hat": model.response - residual,
        "e ": residual,
        "SSE |RSS ": sse,
        "MSE ": mse,
        "s |sigma hat": call("sqrt", mse),
        "b |beta hat": s.ESTIMATES - XTX_INVERSE * s.CASE_ROW.at("i") * residual,
    }
    yield from (x for names, x in meanings.items() if f"{symbol.name} {symbol.accent}" in names.split("|"))


def _named_columns(model: Model, symbol: Sym) -> Iterator[Expr]:
    """A variable under its name in the model's formula."""
    columns = {v.name.casefold(): v.symbol for v in model.variables if v.is_numeric}
    column = (columns | {model.response_name.casefold(): model.response}).get(symbol.name.casefold())
    # A short name is a column only where it is written as one, and x and y have their usual readings.
    is_column = (symbol.indices or symbol.accent == "bar") and symbol.name.casefold() not in ("x", "y", "e")
    if column and (len(symbol.name) > 2 or is_column) and not (symbol.label or symbol.mark):
        own = column.but(accent=symbol.accent)
        yield s.mean_of(column) if symbol.accent == "bar" else own.at(*(symbol.indices or "i"))


def _numbered_level(design: Design, symbol: Sym) -> Expr | None:
    """Ȳ₁., μ₂ and n₁ in a one-way design."""
    if not re.fullmatch("[1-9]", symbol.label) or symbol.mark or len(design.slots) != 2:
        return None
    if symbol == Sym("n", symbol.label):
        return design.counts[1] if design.is_balanced else design.counts[1].at(symbol.label)
    if symbol.name in (("y", "Y", "epsilon") if symbol.indices or symbol.accent else ("mu", "tau", "alpha")):
        at_level = symbol.but(label="", indices=(symbol.label, *symbol.indices))
        return standard.in_design(design, at_level) or at_level
    return None


@lru_cache(maxsize=20_000)
def among_matrices(frame: Frame, symbol: Sym) -> tuple[Expr, ...]:
    """The matrices and vectors that a symbol may be, the likeliest first."""
    model, plain = frame.model, symbol.but(shape=SCALAR)
    if frame.design or not model.is_linear:
        return tuple(x for x in [standard.matrix(plain)] if isinstance(x, tree.Filled))
    if plain.name in ("theta", "w", "B") and plain == Sym(plain.name, accent=plain.accent) != Sym("B"):
        plain = plain.but(name="beta")
    found = standard.matrix(plain)
    if found and plain.name in ("x", "X") and (plain.label or plain.indices):
        return found, found.T
    columns = {variable.symbol.label: variable.symbol for variable in model.variables}
    if plain.name in ("x", "X") and plain == Sym(plain.name, plain.label):
        column = columns.get(plain.label) or columns.get(plain.label.replace("1", ""))
        stacked = [tree.Rows((column,), "i", s.N)] if column else []
        return (*stacked, *[s.DESIGN] * (not plain.label))[:: -1 if plain.name == "X" else 1]
    others: dict[Sym, Expr] = {Sym("M"): s.IDENTITY - s.HAT, Sym("P"): s.HAT, Sym("P", "X"): s.HAT}
    others |= {Sym("M", "X"): s.IDENTITY - s.HAT, Sym("iota"): s.ONES}
    found = found or others.get(plain)
    return (found,) if found else ()


@lru_cache(maxsize=1_000)
def of_subset(model: Model, symbol: Sym) -> tuple[Expr, tuple[Definition, ...]] | None:
    """SSE(X₁), SSR(X₂ | X₁) and their mean squares, with the definitions that they need."""
    by_name = {column_name(model, parameter): parameter for parameter in model.slopes}
    added, _, given = (part.split(",") if part else [] for part in symbol.of.partition("|"))
    chosen = added + given
    if not model.is_linear or not chosen or len(set(chosen) & by_name.keys()) != len(chosen):
        return None
    small, large = (subset_fit(model, [by_name[name] for name in names]) for names in (given, chosen))
    extra = tree.Group(small.sse - large.sse)
    meanings = {
        s.SSE: large.sse,
        s.SSR: extra,
        s.MSE: large.sse / (s.N - len(large.regressors)),
        s.MSR: extra / len(added),
        Sym("R", mark="2"): extra / small.sse,
    }
    found = meanings.get(standard.summary(symbol.but(of="")) or symbol.but(of=""))  # type: ignore[call-overload]
    return found and (found, (*small.definitions, *large.definitions))


@lru_cache(maxsize=20_000)
def usual_spelling(frame: Frame, typed: Sym) -> Sym:
    """To call an estimate least squares adds nothing."""
    symbol = frame.respelled(typed).but(shape=SCALAR)
    return symbol.but(**{x: "" for x in ("mark", "label") if getattr(symbol, x).upper() in ("OLS", "LS")})
