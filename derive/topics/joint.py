"""Bonferroni intervals for all the parameters, and the exact confidence ellipse."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from derive.document import Figure, Text, listed, text
from derive.model import symbols as s
from derive.model.assignments import parameter_values
from derive.model.meanings import XTX, XTX_INVERSE
from derive.model.model import Model, Parameter
from derive.model.problem import Problem
from derive.plot_layers import Layer, Line, Plot, Points
from derive.rules.lemmas.of_matrices import written_out_products
from derive.rules.moves import multiplied_through, quadratic_form_opened
from derive.steps.page import Cell
from derive.steps.work import Work
from derive.topics.common import decision, variances
from derive.topics.common.decision import decimal, level, percent, upper_quantile
from derive.topics.common.opening import Worked, begin, finish, state_matrices
from derive.topics.options import names_in
from numeric.errors import InputError
from numeric.expression import tree
from numeric.expression.numerals import exactly, number
from numeric.expression.tree import Expr, Relation, Sym, call, equal

_MULTIPLIER, _DISTANCE = Sym("B"), Sym("D")
_MOST_INTERVALS_WRITTEN_OUT = 3


def solve(problem: Problem, *, family: str | Sequence[str] | None = None, alpha: float = 0.05) -> Worked:
    model, work = problem.require_linear(), begin(problem)
    members = _members(model, family)
    decision.require_error(work)
    freedom = decision.error_freedom(work, model)
    _inequality(work, len(members), alpha)
    answers = _intervals(work, model, members, freedom, alpha)
    if len(members) < model.p:
        return finish(work, "Joint confidence statements", answers)
    bound = _region(work, model, freedom, alpha)
    is_known = work.has_data or (work.has_numbers and work.knows(variances.cross_products(work, model)))
    if model.p > 1 and is_known:
        variances.invert_from_figures(work, model)
        _plot(work, model, answers["intervals"], float(work.value(bound)), alpha)
    return finish(work, "Joint confidence statements", answers)


def phrases(problem: Problem, options: Mapping[str, Any]) -> dict[str, Text]:
    members = _members(problem.model, options.get("family"))
    return {"family": listed([p.symbol for p in members])} if "family" in options else {}


def _members(model: Model, family: str | Sequence[str] | None) -> list[Parameter]:
    if family is None:
        return list(model.parameters)
    chosen = parameter_values(model, dict.fromkeys(names_in(family), 0), "family")
    if not chosen:
        raise InputError('--family names no parameter. Give some, as in "b1, b2".')
    return [p for p in model.parameters if p.symbol in chosen]


def _inequality(work: Work, count: int, alpha: float) -> None:
    first, second = Sym("m", "1"), Sym("m", "2")
    work.section("The Bonferroni inequality", answers="inequality")
    work.say(
        "Let {} be 1 if one interval misses its parameter and 0 if it covers it, and {} likewise for "
        "another. Both cover when this product is 1:",
        first,
        second,
    )
    work.chain((1 - first) * (1 - second)).by(multiplied_through, "multiply out")
    consequence = text("With only one parameter, the interval is the usual one.")
    if count > 1:
        template = "So if each of {} intervals misses with chance {}, all cover with chance at least {}."
        consequence = text(template, count, level(alpha) / count, exactly(1 - decimal(alpha)))
    work.say(
        "The last term is never negative. Taking expectations, the chance that both cover is at least 1 less "
        "the two chances of a miss. Adding one interval at a time extends this to any number. {}",
        consequence,
    )


def _intervals(
    work: Work, model: Model, members: list[Parameter], freedom: Expr, alpha: float
) -> dict[str, Any]:
    work.section("The intervals")
    if not work.setting.given or work.knows(s.MSE) or len(members) == model.p:
        variances.define_mse(work, model)
    for parameter in members if len(members) < model.p else ():
        variances.standard_error(work, model, parameter)
    if len(members) == model.p:
        variances.standard_errors(work, model)
    work.new_display()
    variances.state_t_law(work, s.N - model.p, members[-1].estimate, members[-1].symbol)
    quantile = upper_quantile("t", alpha, freedom, shares=2 * len(members))
    chain = work.define(_MULTIPLIER, quantile, "the Bonferroni multiplier").mark("multiplier")
    parts = {p: (p.estimate, _MULTIPLIER * call("s", p.estimate)) for p in members}
    if not work.has_numbers:
        reason = "and likewise for each parameter" if members[1:] else "the interval"
        work.suppose(tree.PlusMinus(*parts[members[-1]]), reason)
        work.mark("intervals")
        return {}
    multiplier = chain.evaluate()
    work.new_display()
    if len(members) <= _MOST_INTERVALS_WRITTEN_OUT:
        intervals = {p: work.interval(*parts[p], text("for {}", p.symbol)) for p in members}
    else:
        intervals = {
            p: [float(work.value(x)) for x in (b - margin, b + margin)] for p, (b, margin) in parts.items()
        }
        rows: list[tuple[Cell, ...]] = [
            (
                p.symbol,
                p.label,
                work.number(p.estimate),
                work.number(call("s", p.estimate)),
                *map(number, ends),
            )
            for p, ends in intervals.items()
        ]
        note = text(
            "The limits are {} standard errors from the estimate.",
            equal(_MULTIPLIER, work.number(_MULTIPLIER)),
        )
        work.table(("", "Term", "Estimate", "Std. error", "Lower", "Upper"), rows, "llrrrr", note)
    if members[1:]:
        work.say("With at least {} confidence, all of these intervals hold together.", percent(alpha))
        work.mark("intervals")
    return {"multiplier": multiplier, "intervals": list(map(intervals.get, model.parameters))}


def _region(work: Work, model: Model, freedom: Expr, alpha: float) -> Expr:
    """Returns the bound on the quadratic form."""
    work.section("The exact region", answers="region")
    state_matrices(work, model)
    gap = s.ESTIMATES - s.BETAS
    chain = work.define(_DISTANCE, gap.T * XTX * gap, "how far the parameters are from the estimates")
    if model.p == 2:
        gaps = tree.column(b - beta for b, beta in zip(model.estimates, model.betas, strict=True))
        chain.to(gaps.T * written_out_products(model) * gaps, "write out the matrices")
        chain.by(quadratic_form_opened, "rows by columns")
    scale, cochran = model.p * s.MSE if model.p > 1 else s.MSE, "with normal errors (Cochran's theorem)"
    decision.cite_law(work, _DISTANCE / scale, "F", model.p, s.N - model.p, reason=cochran)
    bound = scale * upper_quantile("F", alpha, model.p, freedom)
    shape = ("an interval", "an ellipse", "an ellipsoid")[min(model.p, 3) - 1]
    region = text("an exact {} confidence region: {} centered on the estimates", percent(alpha), shape)
    work.say("So the parameters with {} form {}.", Relation(_DISTANCE, "<=", bound), region)
    if work.knows(s.MSE):
        work.chain(bound).evaluate(text("the bound on {}", _DISTANCE))
    if model.is_simple:
        work.say(
            "The cross term tilts the ellipse. If the predictor has mean zero, the ellipse lies along the "
            "axes; it is a circle only if the predictor's sum of squares is also {}.",
            s.N,
        )
    return bound


def _plot(work: Work, model: Model, intervals: list[list[float]], bound: float, alpha: float) -> None:
    pair = [model.parameters.index(p) for p in (model.slopes[:2] if model.p > 2 else model.parameters)]
    block = np.array(work.matrix(XTX_INVERSE))[np.ix_(pair, pair)]
    center = np.array([float(work.value(model.estimates[at])) for at in pair])
    spreads = np.sqrt(np.diag(block))
    turn, lag = np.linspace(0, 2 * np.pi, 240), np.arccos(np.clip(block[0, 1] / spreads.prod(), -1, 1))
    x, y = center[:, None] + np.sqrt(bound) * spreads[:, None] * np.cos([turn, turn - lag])
    (left, right), (low, high) = (intervals[at] for at in pair)
    layers: list[Layer] = [
        Line(x, y, "exact region"),
        Line([left, right, right, left, left], [low, low, high, high, low], "Bonferroni box", 1),
        Points(center[:1], center[1:], "estimates"),
    ]
    what = "exact region" if model.p == 2 else "shadow of the exact region on two of the parameters"
    caption = text("The {} {}, with the Bonferroni box.", percent(alpha), what)
    across, up = (model.parameters[at].label for at in pair)
    work.add(Figure((Plot(across, up, layers),), caption))
    work.mark("plot")
