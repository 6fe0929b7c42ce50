"""Least squares in matrix form, for any n and p, and with the data's own X′X."""

from typing import Any

from derive.document import text
from derive.model import symbols as s
from derive.model.meanings import XTX, XTX_INVERSE, sums_of_squares
from derive.model.model import Model
from derive.model.problem import Problem
from derive.steps.work import Work
from derive.symbolic.polynomials import tidy
from derive.topics.common import criterion, fitted_equation, variances
from derive.topics.common.opening import Worked, begin, finish, name_predictors, state_matrices
from derive.topics.common.recurring import by_mse, define_hat, prove_hat_trace, work_out
from numeric.expression import tree
from numeric.expression.tree import Variance, call

_XTY = s.DESIGN.T * s.RESPONSES
_REST = s.IDENTITY - s.HAT
_MOST_COLUMNS_IN_SUMS = 4
_MOST_CASES_IN_HAT, _MOST_CASES_IN_DESIGN = 8, 16


def solve(problem: Problem) -> Worked:
    model, work = problem.require_linear(), begin(problem, in_matrices=True)
    state_matrices(work, model)
    if work.asks("design"):
        _design(work, model)
    work.section("The estimates")
    criterion.matrix_normal_equations(work).inverted()
    work.box()
    work.mark(*criterion.estimator_names(work))
    answers = _written_out(work, model)
    _hat_matrix(work)
    _quadratic_forms(work, model)
    _variances(work)
    if work.asks("covariance_matrix"):
        _covariance_matrix(work, model)
    return finish(work, "Regression in matrix form", answers)


def _design(work: Work, model: Model) -> None:
    with work.answering("design"):
        chain = work.formula(s.DESIGN, model.regression.design, "one row for each case")
        if work.has_data and work.calculator.value(s.N) <= _MOST_CASES_IN_DESIGN:
            chain.result("from the data")
        work.formula(s.BETAS, tree.column(model.betas), "the parameters, in the order of its columns")


def _written_out(work: Work, model: Model) -> dict[str, Any]:
    is_small, given = model.p <= _MOST_COLUMNS_IN_SUMS, work.setting.given
    if not (is_small or work.has_numbers):
        return {}
    work.section("The matrices written out")
    if model.p > variances.MOST_COLUMNS_SHOWN and work.has_data:
        work.say("{} has {} rows and columns, too many to print. Solving the equations gives", XTX, model.p)
        fitted_equation.fitted_equation(work, model, "coefficients", "xtx", "xty", "xtx_inverse")
    else:
        # Summary figures are about named predictors.
        named = dict(zip(model.slopes, name_predictors(work, model), strict=True)) if given else {}
        products = [tidy(named.get(p, p.regressor) * model.response) for p in model.parameters]
        for name, left, written in (
            ("xtx", XTX, variances.cross_products(work, model)),
            ("xty", _XTY, tree.column(map(s.over_cases, products))),
        ):
            chain = work.formula(left, written, "row by column") if is_small or given else work.chain(left)
            if work.has_data:
                chain.result("from the data")
            elif given:
                chain.evaluate_matrix()
            chain.mark(name)
        work.new_display()
        _inverse(work, model)
        if work.has_numbers:
            work.formula(s.ESTIMATES, XTX_INVERSE * tree.Group(_XTY), "from above").evaluate_matrix()
            work.box()
    if not work.has_numbers:
        return {}
    xty, b = ([entry for (entry,) in work.matrix(x)] for x in (_XTY, s.ESTIMATES))
    return {"xtx": work.matrix(XTX), "xtx_inverse": work.matrix(XTX_INVERSE), "xty": xty, "coefficients": b}


def _inverse(work: Work, model: Model) -> None:
    determinant = call("det", XTX)
    if model.p != 2:
        if work.has_numbers:
            work.invert(XTX)
            work.mark("xtx_inverse")
        return
    (a, b), (_, d) = variances.cross_products(work, model).rows
    chain = work.formula(determinant, a * d - b**2, "for a 2 × 2 matrix")
    if model.is_simple:
        chain.put_in({chain.current: s.N * s.S_XX}, text("the shortcut formula for {}", s.S_XX))
    work_out(work, chain.mark("determinant"))
    adjugate = tree.Grid(((d, -b), (-b, a)))
    chain = work.formula(XTX_INVERSE, (1 / determinant) * adjugate, "swap the diagonal, and negate the rest")
    chain.mark("xtx_inverse")
    if work.has_numbers:
        chain.evaluate_matrix()


def _hat_matrix(work: Work) -> None:
    h = s.HAT
    work.section("The hat matrix")
    define_hat(work, "definition")
    work.mark("hat_matrix")
    work.derive(s.FITS, h * s.RESPONSES, using=[s.FITS, s.ESTIMATES, h]).mark("hat_matrix")
    if work.has_data and work.asks("hat_matrix") and work.calculator.value(s.N) <= _MOST_CASES_IN_HAT:
        work.show(h)
        work.mark("hat_matrix")
    work.derive(s.RESIDUALS, _REST * s.RESPONSES, using=[s.RESIDUALS, s.FITS]).mark("residual_vector")
    work.new_display()
    work.derive(h.T, h, using=[h]).mark("hat_symmetric")
    with work.answering("hat_idempotent"):
        work.derive(h * h, h, using=[h])
        work.derive(_REST * _REST, _REST, using=[h * h], name=text("{} is idempotent", _REST))
    prove_hat_trace(work)
    work.say("So {} and {} are symmetric and idempotent.", h, _REST)
    work.mark("hat_idempotent")


def _quadratic_forms(work: Work, model: Model) -> None:
    y, average = s.RESPONSES, (1 / s.N) * s.ALL_ONES
    total, regression, _ = sums_of_squares(model)
    work.section("The sums of squares as quadratic forms", answers="quadratic_forms")
    chain = work.define(s.SSE, s.RESIDUALS.T * s.RESIDUALS, "the sum of squared residuals")
    chain.derive(y.T * _REST * y, using=[s.RESIDUALS, s.HAT.T, _REST * _REST]).remember("from above").box()
    if model.spans_constant:
        work.say("With {} a square matrix of ones:", s.ALL_ONES)
        parts = s.over_cases(model.response**2), s.N * s.mean_of(model.response) ** 2
        chain = work.recall(total, parts[0] - parts[1], "the shortcut formula")
        chain.put_in(
            dict(zip(parts, (y.T * y, y.T * s.ALL_ONES * y / s.N), strict=True)), "the sums as products"
        )
        chain.derive(y.T * (s.IDENTITY - average) * y, using=[]).remember("from above").box()
    else:
        work.recall(total, y.T * y, "uncorrected, since the columns span no constant").remember(
            "from above"
        ).box()
    form = s.HAT - average if model.spans_constant else s.HAT
    work.recall(regression, total - s.SSE, "the partition").derive(y.T * form * y, using=[total, s.SSE]).box()


def _variances(work: Work) -> None:
    work.section("Variances")
    variances.state_covariance(work)
    work.derive(Variance(s.ESTIMATES), s.SIGMA2 * XTX_INVERSE, using=[s.ESTIMATES]).box().mark("variances.b")
    for name, vector, projection in (("fitted", s.FITS, s.HAT), ("residuals", s.RESIDUALS, _REST)):
        known = [vector, s.HAT.T, projection * projection]
        work.derive(Variance(vector), s.SIGMA2 * projection, using=known).box().mark(f"variances.{name}")


def _covariance_matrix(work: Work, model: Model) -> None:
    """Its estimate where there are numbers. Else, for two parameters, its entries in sums."""
    if work.has_numbers and model.p <= variances.MOST_COLUMNS_SHOWN and work.knows(s.MSE):
        variances.define_mse(work, model)
        chain = by_mse(work, call("s2", s.ESTIMATES), s.SIGMA2 * XTX_INVERSE)
        chain.evaluate_matrix(second=chain.current)
        chain.box().mark("covariance_matrix")
        return
    chain = work.formula(Variance(s.ESTIMATES), s.SIGMA2 * XTX_INVERSE, "the variance of the estimates")
    if model.p == 2:
        (a, b), (_, d) = variances.cross_products(work, model).rows
        determinant, adjugate = call("det", XTX), tree.Grid(((d, -b), (-b, a)))
        work.rest_on(XTX)
        chain.put_in({XTX_INVERSE: (1 / determinant) * adjugate}, "invert the 2 × 2 matrix")
        chain.put_in({determinant: s.N * s.S_XX if model.is_simple else a * d - b**2}, "its determinant")
    chain.box().mark("covariance_matrix")
