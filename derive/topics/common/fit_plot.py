"""The fitted line or curve of one numeric predictor, drawn over the data."""

import numpy as np

from derive.document import Figure, text
from derive.model import symbols as s
from derive.model.model import Model
from derive.plot_layers import Line, Plot
from derive.steps.work import Work
from derive.topics.common.cases import points, thinning
from derive.topics.common.iterating import in_floats
from numeric.expression.tree import Words


def fitted_curve(work: Work, model: Model) -> list[Line]:
    """Where the model has one numeric predictor."""
    if (
        len(model.variables) != 1
        or not (variable := model.variables[0]).is_numeric
        or not isinstance(variable.source, Words)
    ):
        return []
    routes = work.calculator.routes
    seen = routes.floats(variable.symbol)[0]
    grid = np.linspace(seen.min(), seen.max(), 120)
    design = in_floats(model.regressors, {variable.symbol.family: grid}, len(grid))
    return [Line(grid, design @ routes.floats(s.ESTIMATES)[0].ravel(), group=1)]


def draw_on_request(work: Work, model: Model) -> None:
    if not (work.has_data and work.asks("plot") and (curve := fitted_curve(work, model))):
        return
    (variable,), routes = model.variables, work.calculator.routes
    across, up = (routes.floats(x)[0].ravel() for x in (variable.symbol, model.response))
    plot = Plot(model.on_axis(variable.name), response_label(model), [points(across, up), *curve])
    work.add(Figure((plot,), text("The data, with the fit.") + thinning(len(up))))
    work.mark("plot")


def response_label(model: Model, is_brief: bool = False) -> str:
    return "adjusted " * model.has_offset + (model.response_name if is_brief else model.on_axis())
