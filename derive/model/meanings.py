"""What the standard symbols stand for under a regression model."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import combinations_with_replacement

from derive.model import symbols as s
from derive.model.model import Model
from derive.model.named_regressors import named_regressors
from derive.scope.facts import (
    Equation,
    Fact,
    Form,
    Indicator,
    Meaning,
    NonNegative,
    Random,
    Solved,
    Statistic,
    TrueModel,
    usual_errors,
)
from derive.scope.scope import Scope
from numeric.expression import tree
from numeric.expression.indices import rename
from numeric.expression.tree import Definition, Entry, Expr, Inverse, Rows, Sym, call, equal

XTX = s.DESIGN.T * s.DESIGN
XTX_INVERSE = Inverse(XTX)
_MOST_NAMED_SLOPES = 9
_STATISTICS = (s.F_STAR, s.T_STAR, s.SSE_REDUCED)
"""Random, though only a topic or a hypothesis says what they are."""


def deviation(expr: Expr) -> Expr:
    """From its mean, which has a symbol if the expression is one."""
    if isinstance(expr, Sym):
        return expr - s.mean_of(expr)
    return expr - s.over_cases(rename(expr, {"i": "j"}), "j") / s.N


def cross_sum(left: Expr, right: Expr) -> Expr:
    return s.over_cases(deviation(left) ** 2 if left == right else deviation(left) * deviation(right))


def sums_of_squares(model: Model) -> tuple[Sym, Sym, Expr]:
    """The total and regression sums of squares that partition, and the regression's degrees of freedom."""
    return (s.SSTO, s.SSR, s.P - 1) if model.spans_constant else (s.SSTOU, s.SSRU, s.P)


def _summaries(model: Model) -> Iterator[tuple[Sym, Expr]]:
    y, fit = model.response, model.fitted
    total, regression, freedom = sums_of_squares(model)
    total_freedom = s.N - 1 if model.spans_constant else s.N
    yield s.SIGMA, call("sqrt", s.SIGMA2)
    yield s.RESIDUAL, y - fit
    yield s.SSE, s.over_cases(s.RESIDUAL**2)
    yield s.SSR, s.over_cases((fit - s.mean_of(y)) ** 2)
    yield s.SSTO, cross_sum(y, y)
    yield s.SSRU, s.over_cases(fit**2)
    yield s.SSTOU, s.over_cases(y**2)
    yield s.MSE, s.SSE / (s.N - s.P)
    yield s.MSR, regression / freedom
    yield s.ROOT_MSE, call("sqrt", s.MSE)
    yield s.R2, 1 - s.SSE / total
    yield s.R2_ADJUSTED, 1 - s.MSE / (total / total_freedom)
    yield s.SSE_FULL, s.SSE
    yield s.DF_FULL, s.N - s.P
    yield tree.VARIANCE_RATIO, s.MSE / s.SIGMA2
    yield s.S_YY, s.SSTO
    yield s.SD_Y, call("sqrt", s.S_YY / (s.N - 1))
    columns = [p.regressor for p in model.slopes] if model.is_linear else [v.symbol for v in model.variables]
    columns = columns or [s.X]
    yield s.S_XX, cross_sum(columns[0], columns[0])
    yield s.S_XY, cross_sum(columns[0], y)
    yield s.SD_X, call("sqrt", s.S_XX / (s.N - 1))
    yield s.COVARIANCE_XY, s.S_XY / (s.N - 1)
    yield s.CORRELATION, s.S_XY / call("sqrt", s.S_XX * s.S_YY)
    if 1 < len(columns) <= _MOST_NAMED_SLOPES:
        labelled = [*zip(slope_labels(model), columns, strict=False), ("y", y)]
        for (first, left), (second, right) in combinations_with_replacement(labelled, 2):
            if first != "y":
                yield s.corrected(first, second), cross_sum(left, right)
                yield s.corrected(second, first), cross_sum(left, right)


def slope_labels(model: Model) -> list[str]:
    """The subscripts of S_12 and the like: the X's own where each slope has one X."""
    own = [p.regressor.label for p in model.slopes if isinstance(p.regressor, Sym)]
    return own if len(own) == len(model.slopes) else [str(at + 1) for at in range(len(model.slopes))]


def _shared(model: Model) -> list[Definition]:
    averaged = [s.X, s.Y, model.response, s.ERROR, s.RESIDUAL, *(v.symbol for v in model.variables)]
    return [*(Definition(*pair) for pair in _summaries(model)), *map(s.average, averaged)]


def at_new_case(expr: Expr) -> Expr:
    """With each X_i as X_h."""
    if isinstance(expr, Sym) and expr.name == "X" and expr.indices:
        return expr.but(label="h" + expr.label, indices=())
    return expr.map(at_new_case)


def _new_case(model: Model, mean: Expr, fit: Expr) -> list[Definition]:
    new, fitted = s.new_response(model.response), s.at_h(model.fitted)
    return [
        Definition(fitted, fit),
        Definition(s.at_h(model.response), mean + s.NEW_ERROR),
        Definition(new, mean + s.NEW_ERROR),
        Definition(s.PREDICTION_ERROR, new - fitted),
    ]


def _in_sums(model: Model) -> list[Fact]:
    """The estimates stay symbols, which the normal equations tie to the data."""
    y = model.response
    form: Form | None = "sums" if model.is_linear else None
    definitions = [
        *model.dependencies,
        *(Definition(v.symbol, v.formula) for v in model.variables if v.formula),
        *(
            Definition(x.but(label="h" + x.label).at(), at_new_case(own))
            for x, own in named_regressors(model).items()
        ),
        Definition(s.ERROR, y - model.mean),
        Definition(model.fitted, model.at_estimates(model.mean)),
        *_new_case(model, at_new_case(model.mean), model.at_estimates(at_new_case(model.mean))),
    ]
    if model.response_formula:
        definitions.append(Definition(y, model.response_formula))
    facts: list[Fact] = [TrueModel(Definition(y, model.mean + s.ERROR), source="instructor", form=form)]
    if model.is_linear:
        definitions += _written_out(model)
        facts += [Equation(equal(s.over_cases(x * s.RESIDUAL), 0), form=form) for x in model.regressors]
        facts += [Solved(solution, form=form) for solution in model.regression.solutions]
    return [*facts, *(Meaning(definition, form=form) for definition in definitions)]


def _matrices() -> list[Definition]:
    row, other = (tree.Unit(index, "n") for index in "ij")
    return [
        Definition(s.CASE_ROW, s.DESIGN.T * row),
        Definition(s.HAT, s.DESIGN * XTX_INVERSE * s.DESIGN.T),
        Definition(s.LEVERAGE.at("i", "j"), row.T * s.DESIGN * XTX_INVERSE * tree.Group(s.DESIGN.T * other)),
    ]


def _written_out(model: Model) -> list[Definition]:
    columns = {s.RESPONSES: model.response, s.FITS: model.fitted, s.RESIDUALS: s.RESIDUAL, s.ERRORS: s.ERROR}
    return [
        *_matrices(),
        *(Definition(vector, Rows((entry,), "i", s.N)) for vector, entry in columns.items()),
        Definition(s.DESIGN, model.regression.design),
        Definition(s.BETAS, tree.column(model.betas)),
        Definition(s.NEW_ROW, tree.column(map(at_new_case, model.regressors))),
        Definition(s.ESTIMATES, tree.column(model.estimates)),
    ]


def _in_matrices(model: Model) -> list[Fact]:
    """Nothing here depends on the number of predictors, but for the value of p."""
    definitions = [
        *_matrices(),
        Definition(s.ESTIMATES, XTX_INVERSE * s.DESIGN.T * s.RESPONSES),
        Definition(s.FITS, s.DESIGN * s.ESTIMATES),
        Definition(s.RESIDUALS, s.RESPONSES - s.FITS),
        Definition(s.ERRORS, s.RESPONSES - s.DESIGN * s.BETAS),
        Definition(model.response, Entry(s.RESPONSES, "i")),
        Definition(model.fitted, Entry(s.FITS, "i")),
        Definition(s.ERROR, Entry(s.ERRORS, "i")),
        *_new_case(model, s.NEW_ROW.T * s.BETAS, s.NEW_ROW.T * s.ESTIMATES),
    ]
    equations = []
    for position, parameter in enumerate(model.parameters, 1):
        at = str(position)
        definitions.append(Definition(parameter.symbol, Entry(s.BETAS, at)))
        definitions.append(Definition(parameter.estimate, Entry(s.ESTIMATES, at)))
        if isinstance(parameter.regressor, Sym):
            definitions.append(Definition(parameter.regressor, Entry(s.DESIGN, "i", at)))
        if parameter is model.intercept:
            unit = tree.Unit(at, "p")
            equations += [equal(s.DESIGN * unit, s.ONES), equal(XTX_INVERSE * s.DESIGN.T * s.ONES, unit)]
    if model.spans_constant and not model.intercept:
        equations.append(equal(s.HAT * s.ONES, s.ONES))
    return [
        *(Meaning(definition, form="matrices") for definition in definitions),
        *(Equation(equation, form="matrices") for equation in equations),
        *(NonNegative(x, form="matrices") for x in (s.LEVERAGE, 1 - s.LEVERAGE)),
        TrueModel(
            Definition(s.RESPONSES, s.DESIGN * s.BETAS + s.ERRORS), source="instructor", form="matrices"
        ),
        Statistic(s.RESPONSES, form="matrices"),
        Random(s.ERRORS, stacks=s.ERROR),
    ]


@lru_cache(maxsize=64)
def scope_of(model: Model) -> Scope:
    sizes = (s.SIGMA2, Sym("pi"), s.N - 1, s.N - s.P, *([s.S_XX] if model.slopes else []), s.SSTO, s.SSE)
    return Scope().adding(
        *map(Meaning, _shared(model)),
        *map(Statistic, (s.Y, *model.estimates, *_STATISTICS)),
        Equation(equal(s.P, model.p), source="instructor"),
        *map(NonNegative, sizes),
        *(Indicator(v.symbol, v.name) for v in model.variables if v.level is not None and v.contrast is None),
        *usual_errors({s.ERROR: s.SIGMA2, s.NEW_ERROR: s.SIGMA2}),
        *_in_sums(model),
        *(_in_matrices(model) if model.is_linear else ()),
    )
