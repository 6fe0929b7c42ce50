"""Two groups as a regression on one indicator: each group's size, mean and standard deviation."""

from collections.abc import Iterator

from derive.model import symbols as s
from derive.model.model import Model
from numeric.tree import Definition, Expr, Relation, Sym, call, equal

SIZES = (Sym("n", "1"), Sym("n", "2"))
DEVIATIONS = (Sym("s", "1"), Sym("s", "2"))


def has_two_groups(model: Model) -> bool:
    return (
        model.is_simple and len(model.levels) == len(model.variables) == 1 and not model.variables[0].contrast
    )


def means(model: Model) -> list[Sym]:
    return [s.mean_of(model.response).but(label=label) for label in "12"]


def definitions(model: Model) -> Iterator[Definition]:
    x, y = model.slopes[0].regressor, model.response
    for member, size, mean, deviation in zip((1 - x, x), SIZES, means(model), DEVIATIONS, strict=True):
        yield Definition(size, s.over_cases(member))
        yield Definition(mean, s.over_cases(member * y) / size)
        yield Definition(deviation, call("sqrt", s.over_cases(member * (y - mean) ** 2) / (size - 1)))


def quantities(model: Model) -> dict[str, Expr]:
    named = {"n": SIZES, "ybar": means(model), "s": DEVIATIONS}
    return {f"{name}{symbol.label}": symbol for name, symbols in named.items() for symbol in symbols}


def relations(model: Model) -> Iterator[Relation]:
    (n1, n2), (s1, s2), (first, second) = SIZES, DEVIATIONS, means(model)
    yield equal(s.N, n1 + n2)
    yield equal(model.slopes[0].estimate, second - first)
    yield equal(s.SSE, (n1 - 1) * s1**2 + (n2 - 1) * s2**2)
