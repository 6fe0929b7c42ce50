"""What symbols mean by custom, where the student does not say."""

from derive.homework.course import Course
from derive.model import symbols as s
from derive.model.model import Model
from derive.model.subsets import column_name, subset_fit
from numeric import tree
from numeric.tree import Definition, Expr, Sym, call


def usual_definition(model: Model, symbol: Sym) -> Definition | None:
    if symbol in (Sym("F"), s.F_STAR):
        return Definition(s.F_STAR, s.MSR / s.MSE)
    if symbol in (Sym("t"), s.T_STAR) and model.is_simple:
        slope = model.slopes[0].estimate
        return Definition(s.T_STAR, slope / call("s", slope))
    if symbol == s.Q:
        return Definition(s.Q, s.over_cases((model.response - model.mean) ** 2))
    return None


def usual_meaning(model: Model, symbol: Sym, among_matrices: bool) -> Expr | None:
    if among_matrices and symbol in (Sym("M"), Sym("P")):
        return tree.Group(s.IDENTITY - s.HAT) if symbol.name == "M" else s.HAT
    meanings: dict[Sym, Expr] = {
        Sym("R", "2"): s.R2,
        s.SIGMA2.but(accent="hat"): s.MSE,
        s.SIGMA.but(accent="hat"): s.ROOT_MSE,
    }
    if model.is_simple and model.intercept:
        for name, parameter in (("alpha", model.intercept), ("beta", model.slopes[0])):
            meanings |= {Sym(name): parameter.symbol, Sym(name, accent="hat"): parameter.estimate}
    return meanings.get(symbol) or _column(model, symbol)


def _column(model: Model, symbol: Sym) -> Expr | None:
    """A variable under its name in the model's formula."""
    columns = {v.name.casefold(): v.symbol for v in model.variables if v.is_numeric}
    column = (columns | {model.response_name.casefold(): model.response}).get(symbol.name.casefold())
    if column is None or len(symbol.name) < 3 or symbol.label:
        return None
    if symbol.accent == "bar":
        return s.mean_of(column)
    return column.but(accent=symbol.accent).at(*(symbol.indices or "i"))


def subset_definitions(course: Course, symbol: Sym) -> list[Definition]:
    """For SSE(X_1), SSR(X_2 | X_1) and their mean squares."""
    model = course.model
    by_name = {column_name(model, parameter): parameter for parameter in model.slopes}
    added, _, given = (part.split(",") if part else [] for part in symbol.of.partition("|"))
    chosen = added + given
    if course.design or not model.is_linear or len(set(chosen) & by_name.keys()) != len(chosen):
        return []
    small, large = (subset_fit(model, [by_name[name] for name in names]) for names in (given, chosen))
    bodies = {
        "SSE": large.sse,
        "SSR": small.sse - large.sse,
        "MSE": large.sse / (s.N - len(large.regressors)),
        "MSR": (small.sse - large.sse) / len(added),
    }
    own = [Definition(symbol, bodies[symbol.name])] if symbol != large.sse and symbol.name in bodies else []
    return [*small.definitions, *large.definitions, *own]
