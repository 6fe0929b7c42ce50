"""Scatter plots, residual plots, and added-variable plots with the proof of their slope."""

from typing import Any, NamedTuple

import numpy as np

from derive.document import Bullets, Figure, Text, text
from derive.model import symbols as s
from derive.model.model import Model, Parameter
from derive.model.problem import Problem
from derive.plot_layers import Bars, Line, Plot, Rule
from derive.rules.summands import zero
from derive.steps.work import Work
from derive.syntax.wilkinson import columns_in
from derive.topics.common import partition
from derive.topics.common.cases import points, thinning
from derive.topics.common.fit_plot import fitted_curve, response_label
from derive.topics.common.fitted_equation import fitted_equation
from derive.topics.common.opening import Worked, begin, finish, state_matrices
from derive.topics.common.partition import KEPT, LEFT_ESTIMATES, UNEXPLAINED
from derive.topics.common.recurring import define_residual
from derive.topics.plots.patterns import Patterns
from numeric.arithmetic.exact import Floats
from numeric.expression.shapes import shape
from numeric.expression.tree import Sym
from numeric.fits.least_squares import QRFit

_MOST_IN_MATRIX = 4
_MOST_PANELS = 12
_MOST_LEVELS_NAMED = 8
_MOST_BARS = 40


class Axis(NamedTuple):
    label: str
    values: Floats


def solve(problem: Problem) -> Worked:
    model = problem.require_linear()
    if problem.given is not None or model.p == 1:
        problem.require_data("Drawing the plots")
    work, answers = begin(problem), {}
    if work.has_data:
        answers = _draw(work, problem)
    if model.p > 1:
        _prove_slope(work, model)
        if work.has_data:
            keys = {f"added_variable_plots.{x}": p for p in model.slopes for x in (p.name, p.label)}
            asked = {key: keys[key] for key in work.setting.asked if key in keys}
            slopes = list(dict.fromkeys(asked.values())) or model.slopes
            work.section("Added-variable plots")
            with work.answering("added_variable_plots", *asked):
                _added_variable_plots(work, model, slopes)
                if found := Patterns(work, problem).of_added_variables(slopes):
                    work.add(Bullets(tuple(found)))
    return finish(work, "Diagnostic plots", answers)


def _draw(work: Work, problem: Problem) -> dict[str, Any]:
    model, routes, cases = problem.model, work.calculator.routes, problem.sample.table.cases
    symbols = model.response, model.fitted, s.RESIDUAL
    response, fits, residuals = (routes.column(symbol, len(cases)).floats() for symbol in symbols)
    runs = routes.float_fits(model.regression.design, model.response)
    routes.confirm(residuals, [run.residuals for run in runs])
    predictors = _predictors(problem)
    patterns, fit = Patterns(work, problem), fitted_curve(work, model)
    if predictors:
        _scatter_plots(work, Axis(response_label(model), response), predictors, fit)
        if found := tuple(patterns.of_scatter()):
            work.add(Bullets(found))
        if work.asks("scatter_plot", "correlations"):
            with work.answering("scatter_plot", "correlations"):
                patterns.tabulate_correlations()
    work.section("Residual plots", answers="residual_plots")
    with work.answering("fitted"):
        fitted_equation(work, model, *["scatter_plot"] * len(fit))
        define_residual(work, model)
    _residual_plots(work, residuals, [Axis(f"fitted {response_label(model)}", fits), *predictors], cases)
    signs = (
        "A curve says that the mean has the wrong form, a funnel that the variance is not constant, and long "
        "runs that the errors are correlated."
    )
    found = tuple(patterns.of_residuals())
    work.say(
        "If the model holds, the residuals lie in a level band about zero. {}", "Here:" if found else signs
    )
    if found:
        work.add(Bullets(found))
    return {"fitted": fits.tolist(), "residuals": residuals.tolist()}


def _predictors(problem: Problem) -> list[Axis]:
    """Each column that the model uses. A factor is drawn by the number of its level."""
    table, axes = problem.sample.table, []
    for name in dict.fromkeys(x for variable in problem.model.variables for x in columns_in(variable.source)):
        if table.is_numeric(name):
            axes.append(Axis(problem.model.on_axis(name), table.numbers(name).floats()))
            continue
        levels, codes = table.levels(name)
        key = ", ".join(f"{at} {level}" for at, level in enumerate(levels, 1))
        label = f"{problem.model.on_axis(name)} ({key if len(levels) <= _MOST_LEVELS_NAMED else 'level'})"
        axes.append(Axis(label, codes.astype(float) + 1))
    return axes


def _panels(work: Work, plots: list[Plot], total: int, caption: Text) -> None:
    rest = text(" The other {} plots are left out.", total - len(plots)) if total > len(plots) else ()
    work.add(Figure(tuple(plots), caption + rest, 2 if len(plots) in (2, 4) else min(len(plots), 3)))


def _histogram(axis: Axis) -> Plot:
    bars = min(_MOST_BARS, max(5, round(len(axis.values) ** 0.5)))
    heights, edges = np.histogram(axis.values, bars)
    return Plot(axis.label, "cases", [Bars(edges, heights)])


def _scatter_plots(work: Work, response: Axis, predictors: list[Axis], fit: list[Line]) -> None:
    def plot(across: Axis, up: Axis) -> Plot:
        return Plot(across.label, up.label, [points(across.values, up.values), *fit])

    work.section("Scatter plots", answers="scatter_plot")
    if len(predictors) > 1:
        work.say("Each plot ignores the other predictors, so its slope need not be the model's.")
    thinned = thinning(len(response.values))
    if 1 < len(predictors) <= _MOST_IN_MATRIX:
        axes = [response, *predictors]
        plots = [_histogram(up) if up is across else plot(across, up) for up in axes for across in axes]
        caption = text("The scatter plot matrix, with each variable's histogram on the diagonal.")
        work.add(Figure(tuple(plots), caption + thinned, len(axes)))
    else:
        against = predictors[0].label if len(predictors) == 1 else "each predictor"
        caption = (
            text(
                "The scatter plot of {} against {}{}.", response.label, against, ", with the fit" * bool(fit)
            )
            + thinned
        )
        _panels(work, [plot(x, response) for x in predictors[:_MOST_PANELS]], len(predictors), caption)


def _residual_plots(work: Work, residuals: Floats, axes: list[Axis], cases: Any) -> None:
    def plot(across: Axis) -> Plot:
        return Plot(across.label, "residual", [Rule(0), points(across.values, residuals)])

    thinned = thinning(len(residuals))
    caption = text("The residuals against the fitted values{}.", " and each predictor" * (len(axes) > 1))
    _panels(work, list(map(plot, axes[:_MOST_PANELS])), len(axes), caption + thinned)
    others = [plot(Axis("case", cases)), _histogram(Axis("residual", residuals))]
    _panels(work, others, 2, text("The residuals in the order of the cases, and their histogram.") + thinned)


def _prove_slope(work: Work, model: Model) -> None:
    added, rest, d = model.slopes[-1], Sym("v", shape=("n", "1")), UNEXPLAINED
    work.section("The slope of an added-variable plot", answers="added_variable_slope")
    work.say(
        "An added-variable plot sets what the other columns leave of the response against what they leave "
        "of one column. The proof is written for {}, and is the same for any other.",
        added.label,
    )
    state_matrices(work, model)
    partition.split(work, model, [added], text("{}", added.label))
    partition.define_unexplained(work)
    chain = work.define(rest, partition.KEPT_RESIDUALS, text("the residuals of {} on {}", s.RESPONSES, KEPT))
    related = d * LEFT_ESTIMATES + s.RESIDUALS
    chain.derive(related, using=[s.RESPONSES, KEPT.T * s.RESIDUALS, d]).remember("from above")
    crossed = d.T * s.RESIDUALS
    work.derive(
        crossed, zero(shape(crossed)), using=[d, KEPT.T * s.RESIDUALS, partition.LEFT.T * s.RESIDUALS]
    )
    work.say(
        "The plot is of {} against {}. The normal equation for a line through the origin sets its slope, "
        "times {}, equal to",
        rest, d, d.T * d,
    )  # fmt: skip
    work.derive(d.T * rest, d.T * d * LEFT_ESTIMATES, using=[rest, crossed]).box()
    work.say(
        "So the slope is {}, the column's coefficient in the full model, and the points miss the line by the "
        "full model's residuals {}.",
        LEFT_ESTIMATES,
        s.RESIDUALS,
    )


def _added_variable_plots(work: Work, model: Model, shown: list[Parameter]) -> None:
    routes = work.calculator.routes
    tables = routes.float_tables(model.regression.design, model.response)
    # The triangle of a QR factorization has the same lengths and angles as the columns themselves.
    triangles = [np.asarray(np.linalg.qr(table, mode="r")) for table in tables]
    plots, rows = [], []
    for parameter in shown[:_MOST_PANELS]:
        own = model.parameters.index(parameter)
        others = [at for at in range(model.p) if at != own]
        runs = [[QRFit(t[:, others], t[:, column]) for column in (own, -1)] for t in triangles]
        slopes = [x.residuals @ y.residuals / x.sse for x, y in runs]
        routes.confirm(work.value(parameter.estimate), slopes)
        x, y = (
            tables[0][:, column] - tables[0][:, others] @ fit.coefficients
            for column, fit in zip((own, -1), runs[0], strict=True)
        )
        ends = np.array([x.min(), x.max()])
        layers = (Rule(0), points(x, y), Line(ends, slopes[0] * ends, group=1))
        across, up = (
            f"e({name} | others)" for name in (parameter.label, response_label(model, is_brief=True))
        )
        plots.append(Plot(across, up, layers, (s.RESIDUALS,)))
        rows.append((parameter.label, parameter.estimate, work.number(parameter.estimate, 5)))
    caption = text("Added-variable plots, each with its least squares line.") + thinning(len(tables[0]))
    _panels(work, plots, len(shown), caption)
    work.say(
        "A tight band about a sloping line says that the column adds to the others, and a curve that it "
        "needs another form. Each line was fitted to the two sets of residuals, and its slope agrees with "
        "the coefficient."
    )
    work.table(("Column", "Coefficient", "Slope"), rows, "llr")
