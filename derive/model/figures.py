"""Summary figures that a question gives, and the relations that lead from them to others."""

import re
from collections.abc import Iterable, Iterator
from fractions import Fraction
from functools import lru_cache
from itertools import combinations

from derive.model import groups
from derive.model import symbols as s
from derive.model.meanings import slope_labels, sums_of_squares
from derive.model.model import Model
from derive.model.parameters import spelling
from derive.model.subsets import error_sum, extra_sum, named_subsets, subset_name
from derive.model.values import Assignments, Figure, figure, pairs
from derive.notation.numbers import words
from numeric import balls, tree
from numeric.errors import InputError, suggestion
from numeric.tree import Expr, Relation, Sym, call, equal
from numeric.witness import Evaluator, World

_SPELLINGS = {
    "ssto": "sst tss", "sse": "rss", "ssr": "ssm", "r2": "rsquared", "s": "rmse",
    "xbar": "xmean meanx", "ybar": "ymean meany mean", "sumx2": "sumxx", "sumy2": "sumyy",
    "ssefull": "ssef", "ssereduced": "sser", "dffull": "df dfe dff", "dfreduced": "dfr",
    "ybar1": "mean1", "ybar2": "mean2", "s1": "sd1", "s2": "sd2",
    "sx": "sdx", "sy": "sdy sd", "sxx": "ssxx", "sxy": "ssxy", "syy": "ssyy",
}  # fmt: skip
_SYNONYMS = {other: name for name, others in _SPELLINGS.items() for other in others.split()}
_COUNTS = (s.N, s.DF_FULL, s.DF_REDUCED, *groups.SIZES)
_USUAL = (
    "n xbar ybar sxx sxy syy sse mse ssr ssto xbar1 xbar2 s11 s12 s22 s1y s2y sum_x2 sum_xy sum_y2 "
    "sse_reduced n1 n2"
)
"""The figures to ask for first when something is missing."""


def _key(name: str) -> str:
    key = re.sub(r"[\s_^(){}]", "", name.casefold().replace("²", "2"))
    key = re.sub(r"^se?(?:b|beta|β)(?=\d)", "sebeta", spelling(key))
    return _SYNONYMS.get(key, key)


def quantities(model: Model) -> dict[str, Expr]:
    """What may be given, by name."""
    y = model.response
    total, regression, _ = sums_of_squares(model)
    found: dict[str, Expr] = {"n": s.N, "p": s.P, "ybar": s.mean_of(y), "sum_y": s.over_cases(y)}
    found |= {"sum_y2": s.over_cases(y**2), "syy": s.S_YY, "s_y": s.SD_Y}
    found |= {"ssto": total, "ssr": regression, "sse": s.SSE, "mse": s.MSE, "msr": s.MSR, "s": s.ROOT_MSE}
    found |= {"r2": s.R2, "adjusted_r2": s.R2_ADJUSTED}
    found |= {
        "sse_full": s.SSE_FULL,
        "sse_reduced": s.SSE_REDUCED,
        "df_full": s.DF_FULL,
        "df_reduced": s.DF_REDUCED,
    }
    for parameter in model.parameters:
        found |= {parameter.name: parameter.estimate, f"se_{parameter.name}": call("s", parameter.estimate)}
    columns = predictors(model)
    if len(columns) == 1:
        (x,) = columns
        found |= {"xbar": s.mean_of(x), "sum_x": s.over_cases(x), "sum_x2": s.over_cases(x**2)}
        found |= {
            "sum_xy": s.over_cases(x * y),
            "sxx": s.S_XX,
            "sxy": s.S_XY,
            "s_x": s.SD_X,
            "r": s.CORRELATION,
        }
    elif len(columns) == 2:
        first, second = slope_labels(model)
        found |= {f"xbar{label}": s.mean_of(x) for label, x in zip((first, second), columns, strict=True)}
        found |= {f"sum_x{at}y": s.over_cases(x * y) for at, x in zip((first, second), columns, strict=True)}
        for labels in ((first, first), (first, second), (second, second), (first, "y"), (second, "y")):
            found["s" + "".join(labels)] = s.corrected(*labels)
        found[f"r{first}{second}"] = s.corrected(first, second).but(name="r")
    for slopes in named_subsets(model):
        name = subset_name(model, slopes).replace("X_", "x").replace(",", "_")
        found |= {f"sse_{name}": error_sum(model, slopes), f"ssr_{name}": extra_sum(model, slopes, ())}
    return found


def predictors(model: Model) -> list[Sym]:
    """The slopes' regressors, each under one symbol: its own, or a W where it is an expression."""
    labels = slope_labels(model) if len(model.slopes) > 1 else [""]
    return [
        p.regressor if isinstance(p.regressor, Sym) else Sym("W", label, ("i",))
        for p, label in zip(model.slopes, labels, strict=False)
    ]


def relations(model: Model) -> Iterator[Relation]:
    """Identities among the figures. Each that a solution uses is proved there."""
    y, n = model.response, s.N
    ybar, sum_y, sum_y2 = s.mean_of(y), s.over_cases(y), s.over_cases(y**2)
    total, regression, freedom = sums_of_squares(model)
    yield equal(s.SSE_FULL, s.SSE)
    yield equal(s.DF_FULL, n - s.P)
    yield equal(ybar, sum_y / n)
    yield equal(s.S_YY, sum_y2 - sum_y**2 / n)
    yield equal(s.SD_Y, call("sqrt", s.S_YY / (n - 1)))
    yield equal(total, s.S_YY if model.spans_constant else sum_y2)
    yield equal(total, regression + s.SSE)
    yield equal(s.MSE, s.SSE / (n - s.P))
    yield equal(s.ROOT_MSE, call("sqrt", s.MSE))
    if model.p > model.spans_constant:
        yield equal(s.MSR, regression / freedom)
        yield equal(s.R2, regression / total)
        yield equal(s.R2, 1 - s.SSE / total)
        yield equal(s.R2_ADJUSTED, 1 - (1 - s.R2) * ((n - 1 if model.spans_constant else n) / (n - s.P)))
    columns = predictors(model)
    if len(columns) == 1:
        yield from _one_predictor(model, columns[0])
    elif len(columns) == 2 and model.intercept:
        yield from _two_predictors(model, columns)
    elif not columns:
        yield equal(model.estimates[0], ybar)
        yield equal(s.SSE, s.S_YY)
        yield equal(call("s", model.estimates[0]), call("sqrt", s.MSE / n))


def _one_predictor(model: Model, x: Sym) -> Iterator[Relation]:
    y, n, slope = model.response, s.N, model.slopes[0].estimate
    xbar, sum_x, sum_x2, sum_xy = s.mean_of(x), s.over_cases(x), s.over_cases(x**2), s.over_cases(x * y)
    yield equal(xbar, sum_x / n)
    yield equal(s.S_XX, sum_x2 - sum_x**2 / n)
    yield equal(s.S_XY, sum_xy - sum_x * s.over_cases(y) / n)
    yield equal(s.SD_X, call("sqrt", s.S_XX / (n - 1)))
    yield equal(s.CORRELATION, s.S_XY / call("sqrt", s.S_XX * s.S_YY))
    squares, products = (s.S_XX, s.S_XY) if model.intercept else (sum_x2, sum_xy)
    regression = sums_of_squares(model)[1]
    yield equal(slope, products / squares)
    yield equal(regression, slope**2 * squares)
    yield equal(regression, slope * products)
    yield equal(call("s", slope), call("sqrt", s.MSE / squares))
    if model.intercept:
        intercept = model.intercept.estimate
        yield equal(intercept, s.mean_of(y) - slope * xbar)
        yield equal(slope, s.CORRELATION * (s.SD_Y / s.SD_X))
        yield equal(s.R2, s.CORRELATION**2)
        yield equal(call("s", intercept), call("sqrt", s.MSE * (1 / n + xbar**2 / s.S_XX)))


def _two_predictors(model: Model, columns: list[Sym]) -> Iterator[Relation]:
    assert model.intercept
    one, two = slope_labels(model)
    first, second = (parameter.estimate for parameter in model.slopes)
    s11, s12, s22 = s.corrected(one, one), s.corrected(one, two), s.corrected(two, two)
    s1y, s2y = s.corrected(one, "y"), s.corrected(two, "y")
    determinant = s11 * s22 - s12**2
    means = first * s.mean_of(columns[0]) + second * s.mean_of(columns[1])
    yield equal(first, (s22 * s1y - s12 * s2y) / determinant)
    yield equal(second, (s11 * s2y - s12 * s1y) / determinant)
    yield equal(model.intercept.estimate, s.mean_of(model.response) - means)
    yield equal(s.SSR, first * s1y + second * s2y)
    for x, product in zip(columns, (s1y, s2y), strict=True):
        yield equal(
            s.over_cases(x * model.response), product + s.N * s.mean_of(x) * s.mean_of(model.response)
        )
    yield equal(call("s", first), call("sqrt", s.MSE * s22 / determinant))
    yield equal(call("s", second), call("sqrt", s.MSE * s11 / determinant))


class Given:
    """The figures, and a formula for each other quantity that they determine."""

    def __init__(self, model: Model, source: Assignments, by_group: bool = False) -> None:
        by_group &= groups.has_two_groups(model)
        named = quantities(model) | (groups.quantities(model) if by_group else {})
        self.names = {quantity: name for name, quantity in reversed(named.items())}
        by_key = {_key(name): quantity for name, quantity in named.items()}
        self.figures: dict[Expr, Figure] = {}
        for name, text in pairs(source, "given").items():
            if _key(name) not in by_key:
                raise InputError(
                    f"'{name}' is not a figure that can be given for this model. {suggestion(name, named)}"
                )
            found = figure(name, text, "given")
            if self.figures.setdefault(by_key[_key(name)], found).value != found.value:
                raise InputError(f"--given has two different values for {name}.")
        if self.figures.setdefault(s.P, Figure(Fraction(model.p), tree.as_expr(model.p))).value != model.p:
            raise InputError(
                f"--given has p = {self.figures[s.P].value}, but the model has {model.p} parameters."
            )
        self._relations = [*(groups.relations(model) if by_group else ()), *relations(model)]
        self.formulas: dict[Expr, Expr] = {}
        self._balls = {
            quantity: balls.ball(f.value, _rounding(quantity, f)) for quantity, f in self.figures.items()
        }
        self._evaluator = Evaluator(World(self._balls))
        self._sources: dict[Expr, set[Expr]] = {quantity: {quantity} for quantity in self.figures}
        for quantity in self.figures:
            self._check_range(quantity)
        self.relate()

    def __contains__(self, quantity: Expr) -> bool:
        return quantity in self._balls

    def is_zero(self, quantity: Expr) -> bool:
        return quantity in self and abs(float(self._balls[quantity].mid())) < 1e-100

    def relate(self, *more: Relation) -> None:
        """Follow the relations as far as they lead, and refuse figures that break one."""
        self._relations += more
        parts = [(relation, leaves(relation)) for relation in self._relations]
        while True:
            for relation, own in parts:
                unknown = [leaf for leaf in own if leaf not in self._balls]
                if len(unknown) == 1 and self._solve(relation, unknown[0]):
                    break
            else:
                break
        for relation in self._relations:
            if all(leaf in self for leaf in leaves(relation)):
                left, right = self._value(relation.left), self._value(relation.right)
                if right.is_finite() and not left.overlaps(right):
                    raise InputError(
                        f"The given figures {self._listed(leaves(relation))} contradict one "
                        "another: they make "
                        f"{self.names[relation.left]} both {words(float(left))} and {words(float(right))}."
                    )

    def _value(self, expr: Expr) -> balls.Ball:
        return self._evaluator.evaluate(expr).data.item()

    def _solve(self, relation: Relation, unknown: Expr) -> bool:
        formula = isolated(relation, unknown)
        if formula is None or not (value := self._value(formula)).is_finite():
            return False
        self.formulas[unknown], self._balls[unknown] = formula, value
        self._sources[unknown] = {source for leaf in leaves(formula) for source in self._sources[leaf]}
        self._check_range(unknown)
        return True

    def _listed(self, found: list[Expr]) -> str:
        sources = {source for leaf in found for source in self._sources[leaf]} - {s.P}
        return ", ".join(self.names[quantity] for quantity in self.figures if quantity in sources)

    def _check_range(self, quantity: Expr) -> None:
        value, name = self._balls[quantity], self.names.get(quantity, "")
        if quantity in _COUNTS:
            least = self.figures[s.P].value + 1 if quantity == s.N else 2 if quantity in groups.SIZES else 1
            fault = (
                ""
                if value.contains_integer() and not value < int(least)
                else f"a whole number of at least {least}"
            )
        elif quantity in (s.CORRELATION, s.R2):
            fault = (
                "between −1 and 1"
                if abs(value) > 1
                else "at least 0"
                if quantity == s.R2 and value < 0
                else ""
            )
        elif re.fullmatch(r"sxx|s_x|s(\d)\1", name):
            fault = "above 0" if value <= 0 else ""
        else:
            fault = "at least 0" if is_nonnegative(quantity) and value < 0 else ""
        if fault:
            cause = (
                "--given has"
                if quantity in self.figures
                else f"The given figures {self._listed([quantity])} contradict one another: they give"
            )
            raise InputError(f"{cause} {name} = {words(float(value))}, and it must be {fault}.")

    def missing(self, quantity: Expr, description: str) -> InputError:
        name = self.names.get(quantity)
        if name is None:
            return InputError(f"Summary figures do not determine {description}. Give the data with --data.")
        usual = [
            x for wanted in _USUAL.split() for x, own in self.names.items() if own == wanted and x not in self
        ]
        options = [name]
        for size in (1, 2, 3):
            enough = [
                chosen for chosen in combinations(usual, size) if quantity in self._determined_with(chosen)
            ]
            if enough:
                options = [" and ".join(self.names[x] for x in chosen) for chosen in enough[:4]]
                break
        missing = ", or ".join(dict.fromkeys([*options, name]))
        return InputError(
            f"The given figures do not determine {name}. What is missing from --given is {missing}."
        )

    def _determined_with(self, more: Iterable[Expr]) -> set[Expr]:
        known, size = {*self._balls, *more}, 0
        while size < len(known):
            size = len(known)
            for relation, parts in ((relation, leaves(relation)) for relation in self._relations):
                unknown = [leaf for leaf in parts if leaf not in known]
                if len(unknown) == 1 and isolated(relation, unknown[0]) is not None:
                    known.add(unknown[0])
        return known


def _rounding(quantity: Expr, found: Figure) -> Fraction:
    """Half a unit of the last typed digit. A count or a small whole number is taken as exact."""
    typed = found.typed.operand if isinstance(found.typed, tree.Neg) else found.typed
    is_count = quantity in (s.P, *_COUNTS)
    if is_count or not isinstance(typed, tree.Num) or (typed.text.isdigit() and typed.value < 100):
        return Fraction(0)
    return typed.last_place / 2


def is_nonnegative(quantity: Expr) -> bool:
    match quantity:
        case Sym("S", label):
            return label[0] == label[-1]
        case Sym(name, label):
            return name.startswith(("SS", "MS")) or name in ("n", "F") or (name == "s" and label != "xy")
    return isinstance(quantity, tree.Call) or (
        isinstance(quantity, tree.Sum) and isinstance(quantity.body, tree.Pow)
    )


def leaves(expr: Expr) -> list[Expr]:
    """The quantities that a formula does arithmetic on, once for each time that they occur."""
    return list(_leaves(expr))


@lru_cache(maxsize=4_000)
def _leaves(expr: Expr) -> list[Expr]:
    arithmetic = (
        tree.Add | tree.Neg | tree.Mul | tree.Div | tree.Pow | tree.Group | tree.Num | Relation | tree.Grid
    )
    is_function = isinstance(expr, tree.Call) and expr.name in balls.FUNCTIONS
    if isinstance(expr, arithmetic | tree.Transpose | tree.PlusMinus | tree.Listing) or is_function:
        return [leaf for child in expr.children for leaf in _leaves(child)]
    return [expr]


@lru_cache(maxsize=2_000)
def isolated(relation: Relation, unknown: Expr) -> Expr | None:
    """Undo the operations around an unknown that occurs once. None where a sign would be lost."""
    side, other = (
        (relation.left, relation.right)
        if unknown in leaves(relation.left)
        else (relation.right, relation.left)
    )
    if leaves(relation).count(unknown) != 1:
        return None
    while side != unknown:
        inner = next(child for child in side.children if unknown in leaves(child))
        rest = [child for child in side.children if child is not inner]
        match side:
            case tree.Add() if isinstance(inner, tree.Neg):
                other, inner = tree.add(rest) - other, inner.operand
            case tree.Add():
                other = tree.add([other, *(t.operand if isinstance(t, tree.Neg) else -t for t in rest)])
            case tree.Mul():
                other = other / tree.multiply(rest)
            case tree.Div(numerator, denominator):
                other = other * denominator if inner is numerator else numerator / other
            case tree.Call("sqrt"):
                if not all(map(is_nonnegative, leaves(other))) and unknown not in (s.S_XX, s.S_YY):
                    return None
                other = other**2
            case _:
                return None
        side = inner
    return other
