"""The summary figures that a question shows in place of its data."""

from collections.abc import Callable, Mapping

from derive.model import groups
from derive.model import symbols as s
from derive.model.figures import predictors, quantities
from derive.model.hypothesis import read_hypothesis
from derive.model.meanings import XTX_INVERSE
from derive.model.model import Model
from derive.model.problem import Problem, fit
from derive.model.theory import with_mean
from derive.notation.numbers import words
from numeric.errors import InputError
from numeric.tree import Definition, Entry, Expr, call

_DIGITS = 5


def _basis(model: Model, by_group: bool) -> list[str]:
    """Figures from which all that can be done by hand follows. None is implied by the others."""
    named = quantities(model)
    if by_group and groups.has_two_groups(model):
        return list(groups.quantities(model))
    if not model.slopes:
        return ["n", "ybar", "s_y"]
    if len(model.slopes) == 1:
        return (
            ["n", "xbar", "ybar", "sxx", "sxy", "syy"]
            if model.intercept
            else ["n", "sum_x2", "sum_xy", "sum_y2"]
        )
    if len(model.slopes) == 2 and model.intercept:
        return [
            "n",
            *(name for name in named if name.startswith("xbar")),
            "ybar",
            *(name for name in named if name[1:2].isdigit() and name[0] == "s"),
            "syy",
        ]
    return [
        "n",
        *(p.name for p in model.parameters),
        *(f"se_{p.name}" for p in model.parameters),
        "sse",
        "ssto",
    ]


def summary(problem: Problem, by_group: bool, hypothesis: str | None = None) -> dict[str, str]:
    """Rounded as they are printed. With a hypothesis, the reduced model's SSE alone."""
    model, setting = problem.require_linear(), problem.setting()
    assert setting.routes
    named: dict[str, Expr] = quantities(model)
    for name, parameter in zip(predictors(model), model.slopes, strict=True):
        setting.theory.define(
            *([] if name == parameter.regressor else with_mean(Definition(name, parameter.regressor)))
        )
    for at, parameter in enumerate(model.parameters, 1):
        named[f"se_{parameter.name}"] = call("sqrt", s.MSE * Entry(XTX_INVERSE, str(at), str(at)))
    if groups.has_two_groups(model):
        setting.theory.define(*groups.definitions(model))
        named |= groups.quantities(model)
    if hypothesis:
        fit(setting.routes, read_hypothesis(model, hypothesis).reduced())
    names = ["sse_reduced"] if hypothesis else _basis(model, by_group)
    try:
        values = {name: setting.routes.confirmed(named[name], named[name]).item() for name in names}
    except ZeroDivisionError:
        raise InputError("A summary figure is undefined for these data.") from None
    return {name: words(value, _DIGITS).replace("−", "-") for name, value in values.items()}


def needed(figures: Mapping[str, str], answers_from: Callable[[Mapping[str, str]], object]) -> list[str]:
    """The figures without which some answer would change or be lost."""
    wanted, kept = answers_from(figures), dict(figures)
    for name in figures:
        fewer = {other: value for other, value in kept.items() if other != name}
        try:
            kept = fewer if fewer and answers_from(fewer) == wanted else kept
        except InputError:
            continue
    return list(kept)
