"""What the residuals sum to, the residuals as combinations of the responses, and their variance."""

from typing import Any

from derive.document import text
from derive.model import symbols as s
from derive.model.meanings import XTX, cross_sum, deviation
from derive.model.model import Model
from derive.model.problem import Problem
from derive.rules.moves import distribute_sums, multiplied_through
from derive.rules.summands import simplified
from derive.steps.work import Work
from derive.symbolic.polynomials import combination
from derive.topics.common.cases import case_table, largest_first
from derive.topics.common.fitted_equation import fitted_equation
from derive.topics.common.opening import Worked, begin, finish, name_predictors, state_matrices
from derive.topics.common.recurring import ZEROS, define_hat, define_residual, times
from numeric.expression import tree
from numeric.expression.indices import rename
from numeric.expression.numerals import number
from numeric.expression.tree import Covariance, Entry, Sym, Variance

_MOST_PARAMETERS_BY_SUMS, _MOST_LISTED = 4, 2_000
_WEIGHT = s.LEVERAGE.at("i", "j")


def solve(problem: Problem) -> Worked:
    model, work = problem.require_linear(), begin(problem)
    if problem.given is not None:
        problem.require_data("Listing the residuals")
    _orthogonality(work, model)
    (_with_constant if model.spans_constant else _without_constant)(work, model)
    _variance(work, model)
    answers = _table(work, problem) if work.has_data else {}
    cases = [(str(at), f"case {case}") for at, case in enumerate(problem.sample.table.cases, 1)]
    return finish(work, "Properties of the residuals", answers, positions=dict.fromkeys(answers, cases))


def _orthogonality(work: Work, model: Model) -> None:
    e, crossed = s.RESIDUAL, s.over_cases(model.fitted * s.RESIDUAL)
    work.section("What the normal equations say", answers="sums")
    define_residual(work, model)
    if model.p > _MOST_PARAMETERS_BY_SUMS:
        state_matrices(work, model)
        known = [s.RESIDUALS, s.FITS, XTX * s.ESTIMATES]
        work.derive(s.DESIGN.T * s.RESIDUALS, ZEROS, using=known)
        work.derive(crossed, 0, using=[crossed, s.FITS, s.DESIGN.T * s.RESIDUALS]).box()
        return
    weighted = [s.over_cases(times(x, e)) for x in model.regressors]
    for total, x in zip(weighted, model.regressors, strict=True):
        normal = s.over_cases(times(x, model.regression.residual))
        work.derive(total, 0, using=[e, model.fitted, normal]).box()
    chain = work.chain(crossed).derive(combination(model.estimates, weighted), using=[model.fitted])
    chain.put_in(dict.fromkeys(weighted, tree.ZERO), "from above", simplified).box()


def _with_constant(work: Work, model: Model) -> None:
    y, fit, e = model.response, model.fitted, s.RESIDUAL
    work.section("The fit passes through the means", answers="through_means")
    if not model.intercept or model.p > _MOST_PARAMETERS_BY_SUMS:
        work.formula(s.over_cases(e), 0, "the columns span a constant").remember().box()
    work.remember(y, fit + e)
    work.derive(s.over_cases(y), s.over_cases(fit), using=[y, s.over_cases(e)]).box()
    if model.slopes and not model.is_large:
        totals = {s.over_cases(x): s.N * s.mean_of(x) for x in model.regressors if isinstance(x, Sym)}
        chain = work.resume(s.mean_of(y), s.over_cases(y) / s.N)
        chain.put_in({s.over_cases(y): s.over_cases(fit)}, "from above")
        chain.put_in({fit: model.regression.fit}, "sum the fitted values term by term", distribute_sums)
        chain.put_in(totals, text("divide by {}", s.N), multiplied_through).box()
        work.say(
            "That is the fit at the means of the terms. All of this section rests on the residuals summing "
            "to zero, so it can fail in a model without an intercept."
        )


def _without_constant(work: Work, model: Model) -> None:
    work.section("What fails without an intercept", answers="through_means")
    total = s.over_cases(s.RESIDUAL)
    work.say("The columns span no constant, so no normal equation makes the residuals sum to zero.")
    work.derive(total, s.over_cases(model.response) - s.over_cases(model.fitted), using=[s.RESIDUAL])
    if work.has_data:
        work.chain(total).evaluate("in these data")
    work.say(
        "Unless this happens to be zero, the fitted values do not sum to the responses, and the fit "
        "misses the point of means."
    )


def _variance(work: Work, model: Model) -> None:
    work.section("A residual is a linear combination of the responses", answers="linear_combination")
    (_by_sums if model.is_simple else _by_matrices)(work, model)
    work.say(
        "So the residuals, unlike the errors, are correlated, and a case with high leverage {} has a "
        "small residual variance.",
        s.LEVERAGE,
    )


def _by_sums(work: Work, model: Model) -> None:
    (x,), y, fit = name_predictors(work, model), model.response, model.fitted
    e, h = s.RESIDUAL, _WEIGHT
    other, slope, ybar = deviation(x.at("j")), model.slopes[0].estimate, s.mean_of(y)
    work.define(s.S_XX, cross_sum(x, x), "definition")
    work.define(h, 1 / s.N + deviation(x) * other / s.S_XX, "the weight of case j in fit i")
    work.recall(slope, s.over_cases(other * y.at("j"), "j") / s.S_XX, "the least squares slope")
    weighted = s.over_cases(h * y.at("j"), "j")
    chain = work.recall(fit, ybar + slope * deviation(x), "the fitted line")
    chain.derive(weighted, using=[ybar, slope, h]).remember()
    work.resume(e, y - fit).put_in({fit: weighted}, "subtract").box()
    work.section("The variance of a residual", answers="variance")
    squares, moments = s.over_cases(h**2, "j"), [Variance(fit), Covariance(y, fit)]
    work.derive(squares, s.LEVERAGE, using=[h, s.S_XX, s.over_cases(deviation(x))])
    for moment in moments:
        work.derive(moment, s.SIGMA2 * s.LEVERAGE, using=[fit, squares])
    work.derive(Variance(e), s.SIGMA2 * (1 - s.LEVERAGE), using=[e, *moments]).box()
    work.say("In the same way, for two different cases,")
    work.remember(h.at("j", "i"), h)
    known = [e, Covariance(y, fit.at("j")), Covariance(fit, fit.at("j")), h.at("j", "i")]
    work.derive(Covariance(e, e.at("j")), -(s.SIGMA2 * h), using=known)


def _by_matrices(work: Work, model: Model) -> None:
    e, rest = s.RESIDUALS, s.IDENTITY - s.HAT
    if model.p <= _MOST_PARAMETERS_BY_SUMS:
        state_matrices(work, model)
    define_hat(work)
    work.derive(e, rest * s.RESPONSES, using=[e, s.FITS, s.ESTIMATES, s.HAT])
    work.define(_WEIGHT, Entry(s.HAT, "i", "j"), "its elements")
    y = model.response
    work.recall(s.RESIDUAL, y - s.over_cases(_WEIGHT * y.at("j"), "j"), "one row of that product").box()
    work.section("The variance of a residual", answers="variance")
    work.derive(Variance(e), s.SIGMA2 * rest, using=[e, s.HAT.T, rest * rest])
    work.formula(Variance(s.RESIDUAL), s.SIGMA2 * (1 - s.LEVERAGE), "on the diagonal").box()
    work.formula(Covariance(s.RESIDUAL, s.RESIDUAL.at("j")), -(s.SIGMA2 * _WEIGHT), "off the diagonal")


def _table(work: Work, problem: Problem) -> dict[str, Any]:
    model, cases = problem.model, problem.sample.table.cases
    work.section("The residuals of these data")
    whole = [name for name in ("fitted", "residuals") if name in work.setting.asked]
    fitted_equation(work, model, *whole)
    if "residuals" in whole:
        work.say("Each residual is {}.", tree.equal(s.RESIDUAL, model.response - model.fitted))
        work.mark("residuals")
    columns = {x: work.values(x + 0 * s.Y) for x in (model.response, model.fitted, s.RESIDUAL)}
    fits, residuals = (list(map(float, columns[x])) for x in (model.fitted, s.RESIDUAL))
    if work.setting.asked:
        _single_cases(work, problem)
    if not whole or len(cases) > _MOST_LISTED:
        case_table(work, {"Case": cases, **columns}, largest_first(residuals), "with the largest residuals")
    else:
        rows = [*zip(map(str, cases), *(map(number, own) for own in columns.values()), strict=True)]
        if "residuals" in whole:
            rows.append(("Sum", *(work.shown_value(s.over_cases(x)) for x in columns)))
        work.table(("Case", *columns), rows, "rrrr")
    work.mark(*whole)
    return {"fitted": fits, "residuals": residuals}


def _single_cases(work: Work, problem: Problem) -> None:
    """Work out each fitted value or residual that is asked for by its number."""
    model, places = problem.model, (x.partition(".") for x in work.setting.asked)
    numbers = {at for name, _, at in places if name in ("fitted", "residuals") and at.isdecimal()}
    for at in sorted((x for x in numbers if 1 <= int(x) <= len(problem.sample.table)), key=int):
        fit, residual = (x.but(label=at, indices=()) for x in (model.fitted, s.RESIDUAL))
        y, mean = (rename(x, {"i": at}) for x in (model.response, model.regression.fit))
        with work.answering(f"fitted.{at}"):
            work.define(fit, mean, "the fitted equation").evaluate(second=rename(model.fitted, {"i": at}))
        with work.answering(f"residuals.{at}"):
            work.define(residual, y - fit, "observed minus fitted").evaluate()
