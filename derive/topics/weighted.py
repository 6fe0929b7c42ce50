"""Weighted least squares: the criterion, its normal equations, the estimates and their variances."""

import re
from collections.abc import Mapping
from dataclasses import replace
from math import sqrt
from typing import Any

import numpy as np

from derive.document import Text, listed, text
from derive.model import symbols as s
from derive.model.model import Model
from derive.model.problem import Problem
from derive.model.regression import Regression
from derive.model.sample import evaluated
from derive.rules import moves
from derive.scope.facts import Equation, Moment, Solved, Statistic
from derive.steps.equations import solve_for, stated
from derive.steps.graph import OPENING
from derive.steps.page import Cell
from derive.steps.work import Work
from derive.symbolic.polynomials import combination
from derive.syntax.constants import require_moderate
from derive.syntax.model_formula import parse, written
from derive.syntax.wilkinson import columns_in
from derive.topics.common import criterion, decision, variances
from derive.topics.common.opening import Worked, begin, finish, state_matrices
from derive.topics.common.recurring import ZEROS
from numeric.arithmetic.exact import Exact
from numeric.errors import InputError, suggestion
from numeric.expression import tree
from numeric.expression.numerals import number, words
from numeric.expression.tree import Definition, Derivative, Entry, Expr, Inverse, Sym, Variance, call, equal
from numeric.fits.least_squares import ExactFit, QRFit, cross_products
from numeric.tables import Table

_WEIGHT, _WEIGHTS = Sym("w", indices=("i",)), Sym("W", shape=("n", "n"))
_Q, _SSE, _MSE, _ESTIMATES = (x.but(label="w") for x in (s.Q, s.SSE, s.MSE, s.ESTIMATES))
_XWX, _XWY = (s.DESIGN.T * _WEIGHTS * x for x in (s.DESIGN, s.RESPONSES))
_SOLUTION = Inverse(_XWX) * _XWY
_FITTED, _DEVIATION = "fitted", Sym("s", indices=("i",), accent="hat")
_MOST_BY_SUMS = 2
_WIDEST_RATIO = 1e20
"""Of two weights. Beyond it the lighter cases are lost in floating point."""


def solve(
    problem: Problem, *, weights: str | None = None, spread: str | None = None, alpha: float = 0.05
) -> Worked:
    if problem.given is not None or spread is not None:
        problem.require_data("Weighted least squares" if spread is None else "Estimating the weights")
    rule = None if weights is None else _read(weights, problem.table)
    if problem.table is not None and (rule is None) == (spread is None):
        raise InputError(
            'With data, the topic weighted needs --weights, a column or a rule such as "1/x^2", or else '
            "--spread, to estimate them."
        )
    if problem.table is not None and rule is not None:
        problem = replace(problem, other_columns=[problem.table.resolve(x) for x in columns_in(rule)])
    model, work = problem.require_linear(), begin(problem)
    estimates = [b.but(label="w" + b.label) for b in model.estimates]
    _state_weights(work, rule, is_known=spread is None)
    work.section("The weighted normal equations", answers="equations")
    formulas = _by_sums(work, model, estimates) if model.p <= _MOST_BY_SUMS else []
    _in_matrices(work, model, is_solved=bool(formulas))
    _moments(work)
    answers = {}
    if work.has_data:
        values = _values(rule, problem.sample.table) if rule else _estimated(work, problem, str(spread))
        _fit(work, problem, values, estimates)
        answers = _estimates(work, model, estimates, formulas) | _errors(work, model, estimates, alpha)
    return finish(work, "Weighted least squares", answers)


def phrases(problem: Problem, options: Mapping[str, Any]) -> dict[str, Text]:
    if "spread" in options:
        names = ["the fitted values" if x == _FITTED else x for x in _spread_names(options["spread"])]
        return {"spread": listed(list(names))}
    return {"weights": (_as_maths(_read(options["weights"], problem.table)),)} if "weights" in options else {}


def _read(weights: str, table: Table | None) -> Expr:
    items = parse(weights, "rule for the weights", table.names if table is not None else ())
    if len(items) > 1 or isinstance(items[0], tree.Relation):
        raise InputError(
            f'--weights must be a column or one expression, such as "1/x^2", and "{weights}" is not.'
        )
    require_moderate(items[0], "--weights")
    return items[0]


def _as_maths(rule: Expr) -> Expr:
    """Without the calls that only a formula's syntax has."""
    is_syntax = isinstance(rule, tree.Call) and rule.name in ("string", "I")
    return _as_maths(rule.children[0]) if is_syntax else rule.map(_as_maths)


def _values(rule: Expr, table: Table) -> Exact:
    weights = evaluated(rule, table)
    values = weights.floats()
    if values[row := int(values.argmin())] <= 0:
        raise InputError(
            f"Every weight must be above 0, and {written(rule)} is {words(weights[row])} in "
            f"{table.place(row)}."
        )
    if values.max() / _WIDEST_RATIO > values.min() or not 1e-50 < values.max() < 1e50:
        raise InputError(
            f"The weights run from {values.min():.3g} to {values.max():.3g}. They must lie between 1e-50 and "
            f"1e50, and the largest may be at most {_WIDEST_RATIO:.0e} times the smallest."
        )
    return weights


def _spread_names(spread: str) -> list[str]:
    return list(dict.fromkeys(name.strip(" `") for name in re.split("[,+]", spread)))


def _estimated(work: Work, problem: Problem, spread: str) -> Exact:
    """Weights from a fit to the sizes of the ordinary residuals, which estimates each standard deviation."""
    model, table = problem.model, problem.sample.table
    known = {_FITTED: model.fitted} | {x.name: x.symbol for x in model.variables if x.is_numeric}
    for name in (x for x in _spread_names(spread) if x not in known):
        raise InputError(
            f"--spread takes '{_FITTED}' or numeric predictors, not '{name}'. {suggestion(name, known)}"
        )
    regressors = (tree.ONE, *map(known.__getitem__, _spread_names(spread)))
    estimates = tuple(Sym("g", str(at)) for at in range(len(regressors)))
    sizes, deviation = (
        Regression(call("abs", s.RESIDUAL), regressors, estimates, s.SSE.but(of="s")),
        _DEVIATION,
    )
    decision.require_error(work)
    work.section("The estimated weights", answers="weights coefficients standard_errors intervals")
    work.say("Fit by ordinary least squares, and then regress the sizes {} of its residuals.", sizes.response)
    with work.aside():
        work.with_numbers(model.fitted, model.at_estimates(model.mean), "the ordinary fit")
        work.fit(sizes)
        work.declare(Definition(deviation, sizes.fit))
        work.with_numbers(deviation, sizes.fit, "the estimated standard deviation")
        work.say("Each case then gets the weight {}.", equal(_WEIGHT, 1 / deviation**2))
        fitted = work.calculator.routes.column(deviation, len(table)).floats()
        if fitted.min() <= fitted.max() / sqrt(_WIDEST_RATIO):
            place = table.place(int(fitted.argmin()))
            raise InputError(
                f"The estimated standard deviation is {words(fitted.min())} in {place}, which gives no "
                "weight. Try other predictors in --spread, or give --weights."
            )
        return work.calculator.routes.column(1 / deviation**2, len(table))


def _state_weights(work: Work, rule: Expr | None, is_known: bool) -> None:
    work.assume(Moment(equal(Variance(s.ERROR), s.SIGMA2 / _WEIGHT)))
    work.section("The weights", answers=OPENING)
    which = text(", here {}", _as_maths(rule)) if rule is not None else ()
    which += text(", which is estimated and then treated as known") * (not is_known)
    work.say(
        "The errors are uncorrelated, and each has a {}weight {}{}.", "known " * is_known, _WEIGHT, which
    )
    work.restate(Variance(s.ERROR), s.SIGMA2 / _WEIGHT, "the larger the weight, the smaller the variance")
    work.declare(Definition(_WEIGHTS, tree.Diagonal(_WEIGHT, "i", s.N)), Definition(_ESTIMATES, _SOLUTION))


def _by_sums(work: Work, model: Model, estimates: list[Sym]) -> list[Expr]:
    """Returns each estimate's formula."""
    residual = moves.subtract(model.response, combination(estimates, model.regressors))
    work.assume(
        *(Equation(equal(s.over_cases(_WEIGHT * x * residual), 0), form="sums") for x in model.regressors),
        *(Solved(Definition(b, Entry(_SOLUTION, str(at))), form="sums") for at, b in enumerate(estimates, 1)),
        *map(Statistic, estimates),
    )
    squares = s.over_cases(_WEIGHT * criterion.deviation(model) ** 2)
    work.define(_Q, squares, "the weighted criterion")
    equations = []
    for beta in model.betas:
        chain = work.chain(Derivative(_Q, (beta,))).put_in({_Q: squares}, "chain rule", moves.chain_rule)
        slope = chain.by(moves.constants_out, "take out the constant factor").current
        at_estimates = tree.substitute(slope, dict(zip(model.betas, estimates, strict=True)))
        flat = stated(work, at_estimates, tree.ZERO, "set it to zero")
        summed = flat.divided(
            -tree.TWO, text("divide by {} and sum term by term", -tree.TWO), moves.distribute_sums
        )
        equations.append(summed.separated(estimates, "rearrange"))
        work.new_display()
    reason = "by Cramer's rule" if estimates[1:] else "divide"
    sums = dict.fromkeys(x for one in equations for x in one.statement.walk() if isinstance(x, tree.Sum))
    order = sorted(sums, key=lambda x: model.response in x.walk())
    return [chain.box().current for chain in solve_for(equations, estimates, order, reason)]


def _in_matrices(work: Work, model: Model, is_solved: bool) -> None:
    x, y, beta, w = s.DESIGN, s.RESPONSES, s.BETAS, _WEIGHTS
    state_matrices(work, model)
    work.define(w, tree.Diagonal(_WEIGHT, "i", s.N), "the weights")
    work.remember(w.T, w, text("{} is symmetric", w))
    if is_solved:
        stated(work, _XWX * _ESTIMATES, _XWY, "the same equations, one a row").inverted()
    else:
        gap = y - x * beta
        chain = work.define(_Q, gap.T * w * gap, "the weighted criterion")
        chain.derive(y.T * w * y - 2 * beta.T * _XWY + beta.T * _XWX * beta, using=[w.T])
        reason = "the gradients of a linear and a quadratic form"
        slope = work.chain(Derivative(_Q, (beta,))).put_in({_Q: chain.current}, reason, moves.differentiated)
        slope.derive(2 * _XWX * beta - 2 * _XWY, using=[w.T])
        flat = stated(work, tree.substitute(slope.current, {beta: _ESTIMATES}), ZEROS, "set it to zero")
        flat.divided(tree.TWO, "divide by 2").separated([_ESTIMATES], "rearrange").inverted()
    work.box()


def _moments(work: Work) -> None:
    work.section("The estimates' means and variances", answers="variances")
    spread = s.SIGMA2 * Inverse(_WEIGHTS)
    work.assume(Moment(equal(Variance(s.ERRORS), spread)))
    work.derive(tree.Expectation(_ESTIMATES), s.BETAS, using=[_ESTIMATES]).box()
    work.restate(Variance(s.RESPONSES), spread, "the assumption, in matrix form").remember()
    known = [_ESTIMATES, Variance(s.RESPONSES), _WEIGHTS.T]
    work.derive(Variance(_ESTIMATES), s.SIGMA2 * Inverse(_XWX), using=known).box()


def _fit(work: Work, problem: Problem, weights: Exact, estimates: list[Sym]) -> None:
    """Exactly from the weighted cross products, and by QR on rows that are scaled by the weights' roots."""
    routes, sample, model = work.calculator.routes, problem.sample, problem.model
    assert sample.response
    routes.assign(_WEIGHT.family, weights)
    columns = [*sample.regressors, sample.response]
    both = cross_products([*columns, *(column * weights for column in columns)])
    exact = ExactFit([row[len(columns) :] for row in both[: len(columns)]])
    if not exact.sse:
        raise InputError("The model fits every case exactly, so there is no error variance to estimate.")
    tables = routes.float_tables(model.regression.design, model.response)
    scaled = [
        table * np.sqrt(w.reshape(-1, 1)) for table, w in zip(tables, routes.floats(_WEIGHT), strict=True)
    ]
    runs = [QRFit(table[:, :-1], table[:, -1]) for table in scaled]
    found = [run.refined() for run in runs]
    for at, estimate in enumerate(estimates):
        routes.record(estimate, exact.coefficients[at], [values[at] for values in found])
    routes.record(_ESTIMATES, [[b] for b in exact.coefficients], [values[:, None] for values in found])
    routes.record(_SSE, exact.sse, [run.sse for run in runs])
    routes.record(_XWX, exact.xtx, [x[:, :-1].T @ x[:, :-1] for x in scaled])
    routes.record(_XWY, [[entry] for entry in exact.xty], [x[:, :-1].T @ x[:, -1:] for x in scaled])
    routes.record(Inverse(_XWX), exact.inverse_in_balls, [run.inverse for run in runs])


def _estimates(work: Work, model: Model, estimates: list[Sym], formulas: list[Expr]) -> dict[str, Any]:
    work.section("The fit", answers="coefficients")
    for estimate, formula in zip(estimates, formulas, strict=False):
        work.formula(estimate, formula, "from above").evaluate()
    if not formulas and model.p <= variances.MOST_COLUMNS_SHOWN:
        work.show(_XWX)
        work.show(_XWY)
        work.chain(_ESTIMATES).evaluate_matrix("solve the equations")
    if not model.is_large:
        work.declare(Definition(fitted := model.fitted.but(of="w"), combination(estimates, model.regressors)))
        work.with_numbers(fitted, combination(estimates, model.regressors), "the weighted fit")
    return {"coefficients": [float(work.value(b)) for b in estimates]}


def _errors(work: Work, model: Model, estimates: list[Sym], alpha: float) -> dict[str, Any]:
    work.section("The standard errors")
    residual = moves.subtract(model.response, combination(estimates, model.regressors))
    if model.is_large:
        residual = s.RESIDUAL.but(of="w")
    work.define(_SSE, s.over_cases(_WEIGHT * residual**2), "the weighted squared residuals").result(
        "from the data"
    )
    mse = work.define(_MSE, _SSE / (s.N - model.p), text("it estimates {}", s.SIGMA2)).evaluate()
    matrix = call("s2", _ESTIMATES)
    work.rest_on(Variance(_ESTIMATES))
    chain = work.chain(matrix)
    chain.append(_MSE * Inverse(_XWX), text("estimate {} by {}", s.SIGMA2, _MSE), "definition")
    if model.p <= variances.MOST_COLUMNS_SHOWN:
        chain.evaluate_matrix(second=chain.current)
    work.mark("standard_errors", "intervals")
    multiplier = decision.t_multiplier(alpha, decision.error_freedom(work, model))
    rows: list[tuple[Cell, ...]] = []
    answers: dict[str, Any] = {"standard_errors": [], "intervals": [], "mse": mse}
    for at, (parameter, b) in enumerate(zip(model.parameters, estimates, strict=True), 1):
        error = call("sqrt", _MSE * Entry(Inverse(_XWX), str(at), str(at)))
        answers["standard_errors"].append(float(work.value(error)))
        answers["intervals"].append(ends := variances.limits(work, b, multiplier, error))
        unweighted = work.number(parameter.estimate)
        rows.append((b, parameter.label, work.number(b), work.number(error), *map(number, ends), unweighted))
    note = text(
        "A standard error is the root of a diagonal element. The {} limits are {} standard errors from the "
        "estimate, with normal errors.",
        decision.percent(alpha), equal(multiplier, work.number(multiplier)),
    )  # fmt: skip
    work.table(("", "Term", "Estimate", "Std. error", "Lower", "Upper", "Unweighted"), rows, "llrrrrr", note)
    work.mark("standard_errors", "intervals")
    return answers
