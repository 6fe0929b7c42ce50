"""The normal equations and their solution: in S_xy/S_xx form for one or two predictors, else by matrices."""

from functools import partial
from typing import Any

from derive.document import text
from derive.model import symbols as s
from derive.model.meanings import XTX, XTX_INVERSE, cross_sum, slope_labels
from derive.model.model import Model
from derive.model.problem import Problem
from derive.rules.moves import collect, distribute_sums, multiplied_through
from derive.steps.equations import Equation, solve_for, stated
from derive.steps.work import Work, once
from derive.symbolic.polynomials import tidy
from derive.topics.common import by_hand, criterion, fit_plot, fitted_equation
from derive.topics.common.opening import Worked, begin, finish, name_predictors, state_matrices
from numeric.expression import tree
from numeric.expression.tree import Expr, Relation, Sym


def solve(problem: Problem) -> Worked:
    model, work = problem.require_linear(), begin(problem)
    formulas = _solve_by_sums(work, model) if len(model.slopes) <= 2 else _solve_by_matrices(work, model)
    answers = _numbers(work, problem, formulas) if work.has_numbers else {}
    return finish(work, "The normal equations", answers)


def _scalar_equations(work: Work, model: Model, regressors: list[Expr]) -> list[Equation]:
    work.section("Derivatives")
    squares = criterion.define_criterion(work, model, regressors)
    slopes = [criterion.partial_derivative(work, squares, beta, in_full=False) for beta in model.betas]
    work.section("Normal equations")
    work.say("The estimates are the values at which every derivative is zero.")
    equations = []
    for beta, slope in zip(model.betas, map(model.at_estimates, slopes), strict=True):
        work.rest_on(tree.Derivative(s.Q, (beta,)))
        flat = stated(work, slope, tree.ZERO, text("set the derivative by {} to zero", beta))
        summed = flat.divided(
            -tree.TWO, text("divide by {} and sum term by term", -tree.TWO), distribute_sums
        )
        equations.append(summed.separated(model.estimates, "rearrange"))
        work.mark("normal_equations", *criterion.estimator_names(work))
        work.new_display()
    return equations


@once
def _solve_by_sums(work: Work, model: Model) -> dict[Sym, Expr]:
    """Returns each estimate's formula, in an order in which they can be evaluated."""
    is_named = model.intercept or model.has_long_regressor
    columns = name_predictors(work, model) if is_named else [p.regressor for p in model.slopes]
    named = dict(zip(model.slopes, columns, strict=True))
    equations = _scalar_equations(work, model, [named.get(p, tree.ONE) for p in model.parameters])
    work.section("Solution")
    if not model.intercept:
        return _solved(work, equations, model.estimates, [])
    y, slopes = model.response, [parameter.estimate for parameter in model.slopes]
    symbols = [column for column in columns if isinstance(column, Sym)]
    totals = {s.over_cases(x): s.N * s.mean_of(x) for x in (y, *symbols)}
    b0, own = model.intercept.estimate, equations.pop(model.parameters.index(model.intercept))
    reason = text("solve the equation for {}", model.intercept.symbol)
    (chain,) = solve_for([own], [b0], [s.over_cases(y), *slopes], reason)
    intercept = {
        b0: chain.put_in(totals, text("a sum over {} is a mean", s.N), multiplied_through).box().current
    }
    _name_estimator(work, b0)
    if not slopes:
        return intercept
    corrected = _corrected_sums(work, model, symbols)
    work.say("Put {} into the other equation{}.", b0, "s" * (len(slopes) > 1))
    gather = partial(collect, wanted=slopes.__contains__)
    reason = text("collect {}", "the slopes" if len(slopes) > 1 else slopes[0])
    reduced = []
    for equation in equations:
        collected = equation.put_in(intercept | totals, "substitute").separated(slopes, reason, gather)
        work.rest_on(*(total.children[0] for total in corrected.values()))
        reduced.append(collected.put_in(corrected, "the corrected sums", multiplied_through))
        work.new_display()
    names = (x for total in corrected.values() for x in total.walk() if isinstance(x, Sym) and x.name == "S")
    return _solved(work, reduced, slopes, sorted(names, key=lambda x: x.label.endswith("y"))) | intercept


def _corrected_sums(work: Work, model: Model, columns: list[Sym]) -> dict[Expr, Expr]:
    """Define each, with its shortcut formula. Returns each raw sum of products in terms of them."""
    work.say("Write the corrected sums of squares and products as")
    labels = ["x"] if len(columns) == 1 else slope_labels(model)
    labelled = [*zip(labels, columns, strict=True), ("y", model.response)]
    raw_sums: dict[Expr, Expr] = {}
    for at, (first, u) in enumerate(labelled[:-1]):
        for second, w in labelled[at:]:
            raw, correction = s.over_cases(tidy(u * w)), tidy(s.N * s.mean_of(u) * s.mean_of(w))
            chain = work.define(s.corrected(first, second), cross_sum(u, w), "definition")
            if len(raw_sums) < 2:
                chain.derive(raw - correction, using=[s.over_cases(u), s.over_cases(w)])
            else:
                chain.to(raw - correction, "in the same way")
            raw_sums[raw] = chain.left + correction
    return raw_sums


def _solved(work: Work, equations: list[Equation], unknowns: list[Sym], order: list[Sym]) -> dict[Sym, Expr]:
    reason = "divide" if len(unknowns) == 1 else "solve the two equations by Cramer's rule"
    formulas = []
    for unknown, chain in zip(unknowns, solve_for(equations, unknowns, order, reason), strict=True):
        formulas.append(chain.box().current)
        _name_estimator(work, unknown)
    if isinstance(formulas[0], tree.Div):
        cause = "the predictor varies" if order else "the predictor is not always zero"
        cause = cause if len(unknowns) == 1 else "the predictors are not collinear"
        work.say("This needs {}: {}.", Relation(formulas[0].denominator, "!=", tree.ZERO), cause)
    return dict(zip(unknowns, formulas, strict=True))


def _name_estimator(work: Work, estimate: Sym) -> None:
    work.mark(*(f"{name}.{estimate.name}{estimate.label}" for name in criterion.estimator_names(work)))


@once
def _solve_by_matrices(work: Work, model: Model) -> dict[Sym, Expr]:
    """No estimate gets a formula of its own."""
    if model.p <= criterion.MOST_SCALAR_EQUATIONS and not model.has_long_regressor:
        _scalar_equations(work, model, model.regressors)
        work.section("Solution")
        state_matrices(work, model)
        normal = stated(work, XTX * s.ESTIMATES, s.DESIGN.T * s.RESPONSES, "the same equations, one a row")
    else:
        work.section("Normal equations")
        state_matrices(work, model)
        normal = criterion.matrix_normal_equations(work)
    normal.inverted()
    work.box()
    work.mark(*criterion.estimator_names(work))
    work.say("The inverse exists because the predictors are not collinear.")
    return {}


def _numbers(work: Work, problem: Problem, formulas: dict[Sym, Expr]) -> dict[str, Any]:
    model = problem.model
    work.section("The fit")
    by_hand.deviations(work, problem)
    reason = "the least squares estimate" if work.setting.asked else "from above"
    for estimate, formula in formulas.items():
        work.formula(estimate, formula, reason).evaluate()
    if not formulas and work.has_data and model.p <= criterion.MOST_SCALAR_EQUATIONS:
        work.show(XTX)
        work.show(s.DESIGN.T * s.RESPONSES)
        if work.setting.asked:
            work.formula(
                s.ESTIMATES, XTX_INVERSE * tree.Group(s.DESIGN.T * s.RESPONSES), "from above"
            ).evaluate_matrix()
        else:
            work.chain(s.ESTIMATES).evaluate_matrix("solve the equations")
        work.mark("coefficients", "fitted_equation")
    fitted_equation.fitted_equation(work, model, "coefficients")
    if model.response_formula and work.asks("original_scale"):
        work.mark("original_scale")
        fitted_equation.on_the_data_scale(work, model)
    fit_plot.draw_on_request(work, model)
    answers: dict[str, Any] = {"coefficients": fitted_equation.coefficients(work, model)}
    if work.has_data:
        work.new_display()
        by_hand.residuals(work, problem)
        squares = s.over_cases((model.response - model.fitted) ** 2)
        answers["sse"] = work.define(s.SSE, squares, "the error sum of squares").evaluate()
    elif work.knows(s.SSE):
        answers["sse"] = float(work.value(s.SSE))
    if work.knows(s.MSE):
        chain = work.define(s.MSE, s.SSE / (s.N - model.p), text("it estimates {}", s.SIGMA2))
        answers["mse"] = chain.evaluate()
    if not model.is_large:
        work.section("What the coefficients mean")
    fitted_equation.interpret(work, problem.sample)
    return answers
