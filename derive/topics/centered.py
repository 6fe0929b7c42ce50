"""The model in centered predictors, and whether it is the same model."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import sympy

from derive.document import listed, text
from derive.model import symbols as s
from derive.model.model import Model
from derive.model.problem import Problem
from derive.model.regression import Regression
from derive.rules.moves import collect, multiplied_through, subtract
from derive.steps.work import Work
from derive.symbolic.polynomials import combination, terms
from derive.symbolic.sympy_bridge import Bridge
from derive.topics.common import fit_plot, fitted_equation
from derive.topics.common.opening import Worked, begin, finish
from derive.topics.common.recurring import bracketed, times
from numeric.errors import InputError
from numeric.expression import tree
from numeric.expression.indices import free_indices
from numeric.expression.tree import Expr, Group, Sym

_MOST_EQUATIONS_SHOWN = 4


class Centering(NamedTuple):
    means: list[Sym]
    """The means that were taken from the predictors."""
    regressors: list[Expr]
    """The centered model's regressors."""
    restored: Callable[[Expr], Expr]
    """Writes one of the model's own terms in the centered variables."""
    variables: dict[Expr, Expr]
    """Each centered variable, as a predictor less its mean."""


def solve(problem: Problem) -> Worked:
    model, work = problem.require_linear(), begin(problem)
    work.section("Centering")
    centering = _center(work, model)
    starred = [beta.but(mark="*") for beta in model.betas]
    chain = work.resume(model.response, combination(model.betas, model.regressors) + s.ERROR)
    chain.to(tree.add(map(centering.restored, tree.terms_of(chain.current))), "add each mean back")
    chain.mark("centered_model", "equivalent", "parameter_map")
    forward = _coefficients(model, centering, chain.current, centering.regressors)
    estimates = tuple(b.but(mark="*") for b in model.estimates)
    fit = Regression(model.response, tuple(centering.regressors), estimates, s.SSE.but(mark="*"))
    if forward is None:
        chain.by(partial(collect, wanted=_varies, wanted_first=False), "multiply out and collect")
        answers = _changed(work, model, centering, _without_error(chain.current), fit)
    else:
        reason = "multiply out and collect" + ", since the indicators add to 1" * bool(model.dependencies)
        chain.to(combination(map(bracketed, forward), centering.regressors) + s.ERROR, reason)
        _parameter_maps(work, model, centering, chain.current, dict(zip(starred, forward, strict=True)))
        answers = _same_fit(work, model, centering, forward, fit)
    return finish(work, "The centered model", answers)


def _center(work: Work, model: Model) -> Centering:
    """Indicators, and pieces that an indicator switches on, keep their values."""
    indicators = {variable.symbol for variable in model.variables if not variable.is_numeric}
    switches = {variable.symbol for variable in model.variables if variable.formula}
    plain = [x for x in model.regressors if switches.isdisjoint(x.walk())]
    found = dict.fromkeys(_base(factor) for x in plain for factor in tree.factors_of(x))
    bases = [base for base in found if _varies(base) and indicators.isdisjoint(base.walk())]
    if not bases:
        raise InputError(f'The model "{model.text}" has no numeric predictor to center.')
    work.say("Take from each numeric predictor its mean. Powers and products are formed after centering.")
    unnamed = [base for base in bases if not isinstance(base, Sym)]
    centered: dict[Expr, Expr] = {}
    restored: dict[Expr, Expr] = {}
    means, variables = [], dict[Expr, Expr]()
    for base in bases:
        if isinstance(base, Sym):
            name = base
        else:
            name = Sym("W", str(unnamed.index(base) + 1) if len(unnamed) > 1 else "", ("i",))
            if name.family not in work.scope.definitions:
                work.define(name, base, "a name for this predictor")
        small, mean = name.but(name=name.name.lower()), s.mean_of(name)
        centered[base], restored[base] = small, Group(small + mean)
        means.append(mean)
        variables[small] = work.define(small, name - mean, "the centered predictor").current
    work.new_display()

    def rewritten(changes: dict[Expr, Expr], term: Expr) -> Expr:
        return _with_bases(term, changes) if switches.isdisjoint(term.walk()) else term

    regressors = [rewritten(centered, x) for x in model.regressors]
    return Centering(means, regressors, partial(rewritten, restored), variables)


def _without_error(line: Expr) -> Expr:
    return tree.add(term for term in tree.terms_of(line) if term != s.ERROR)


def _varies(expr: Expr) -> bool:
    return bool(free_indices(expr))


def _base(factor: Expr) -> Expr:
    match factor:
        case tree.Pow(base, tree.Num(digits)) if digits.isdigit():
            return base
    return factor


def _with_bases(regressor: Expr, changes: dict[Expr, Expr]) -> Expr:
    return tree.multiply(
        changes.get(x, x) if _base(x) is x else changes.get(_base(x), _base(x)) ** x.children[1]
        for x in tree.factors_of(regressor)
    )


def _coefficients(model: Model, centering: Centering, line: Expr, target: list[Expr]) -> list[Expr] | None:
    """Those on the target regressors that give the right side of a model, or None if there are none."""
    bridge = Bridge([*model.betas, *(beta.but(mark="*") for beta in model.betas), *centering.means])
    dependent = {d.symbol: d.body for d in model.dependencies}
    columns: list[dict[Expr, Any]] = []
    for expr in (*target, _without_error(line)):
        columns.append({})
        for term in terms(tree.substitute(expr, dependent), expand=True):
            constant, monomial = term.split(_varies)
            columns[-1][monomial] = columns[-1].get(monomial, 0) + bridge.to_sympy(constant.expr)
    monomials = dict.fromkeys(monomial for column in columns for monomial in column)
    system = sympy.Matrix([[column.get(monomial, 0) for column in columns] for monomial in monomials])
    reduced, pivots = system.to_DM().to_field().rref()
    if len(target) in pivots:
        return None
    return [bridge.from_sympy(sympy.expand(entry)) for entry in reduced.to_Matrix()[: len(target), -1]]


def _parameter_maps(
    work: Work, model: Model, centering: Centering, line: Expr, starred: dict[Sym, Expr]
) -> None:
    """`line` is the model with its terms collected, and `starred` names each coefficient in it."""
    work.section("The new parameters")
    work.say("Name each coefficient.")
    for new, formula in starred.items():
        work.define(new, formula, "the new parameter").mark("parameter_map")
    work.new_display()
    names = {bracketed(formula): new for new, formula in starred.items()}
    chain = work.resume(model.response, line).put_in(names, "the centered model").box()
    work.mark("centered_model", "equivalent")
    work.say("Solving for the old parameters gives the way back, so the two forms are one model.")
    work.mark("equivalent", "parameter_map")
    backward = _coefficients(model, centering, chain.current, list(map(centering.restored, model.regressors)))
    assert backward is not None
    for old, formula in zip(model.betas, backward, strict=True):
        work.chain(old).to(formula, "solve").mark("parameter_map", "equivalent")


def _same_fit(
    work: Work, model: Model, centering: Centering, forward: list[Expr], fit: Regression
) -> dict[str, Any]:
    work.section("The fitted values are equal", answers="equal_fits")
    work.say("Apply the same map to the estimates.")
    formulas = dict(zip(fit.estimates, map(model.at_estimates, forward), strict=True))
    for estimate, formula in formulas.items():
        work.define(estimate, formula, "the new estimate")
    work.new_display()
    _same_residuals(work, model, centering, fit, formulas)
    if not work.has_numbers:
        return {"equivalent": True}
    work.section("The fit")
    fitted_equation.fitted_equation(work, model, "coefficients")
    work.new_display()
    refit = Regression(fit.response, fit.regressors, tuple(b.but(of="refit") for b in fit.estimates), fit.sse)
    work.fit(refit)
    centered = [
        work.formula(estimate, formula, "from above").evaluate(second=refitted)
        for (estimate, formula), refitted in zip(formulas.items(), refit.estimates, strict=True)
    ]
    work.new_display()
    work.with_numbers(model.fitted, fit.fit, "the centered fit")
    work.mark("centered_coefficients")
    fit_plot.draw_on_request(work, model)
    return _answers(work, model, True, centered)


def _same_residuals(
    work: Work, model: Model, centering: Centering, fit: Regression, formulas: dict[Sym, Expr]
) -> None:
    names = [
        x for body in centering.variables.values() for x in body.children[:1] if x not in model.regressors
    ]
    chain = work.chain(fit.fit).put_in(formulas | centering.variables, "put in the definitions")
    chain.derive(model.fitted, using=[model.fitted, *names, *(x.symbol for x in model.dependencies)])
    work.say("The residuals are therefore the same, and they satisfy the centered model's normal equations.")
    totals = [s.over_cases(times(x, s.RESIDUAL)) for x in fit.regressors[:_MOST_EQUATIONS_SHOWN]]
    is_plain = model.intercept and set(fit.regressors) == {tree.ONE, *centering.variables}
    for regressor, total in zip(fit.regressors, totals, strict=False):
        if model.intercept and regressor == next(iter(centering.variables)):
            uncentered = s.over_cases(centering.variables[regressor].children[0] * s.RESIDUAL)
            work.recall(uncentered, 0, "the original normal equations")
            work.derive(total, 0, using=[regressor, uncentered, s.over_cases(s.RESIDUAL)])
        else:
            work.recall(total, 0, "the original normal equations")
    if is_plain and model.intercept:
        b0, mean = model.intercept.estimate, s.mean_of(model.response)
        at_means = subtract(mean, combination([p.estimate for p in model.slopes], centering.means))
        chain = work.resume(b0.but(mark="*"), formulas[b0.but(mark="*")])
        chain.put_in({b0: at_means}, "the least squares intercept").by(multiplied_through, "cancel")


def _answers(work: Work, model: Model, is_same: bool, centered: list[float]) -> dict[str, Any]:
    own = fitted_equation.coefficients(work, model)
    return {"equivalent": is_same, "coefficients": own, "centered_coefficients": centered}


def _changed(work: Work, model: Model, centering: Centering, spread: Expr, fit: Regression) -> dict[str, Any]:
    def monomials(expr: Expr) -> list[Expr]:
        return [term.split(_varies)[1] for term in terms(expr, expand=True)]

    present = {monomial for regressor in centering.regressors for monomial in monomials(regressor)}
    lacking = [x for x in dict.fromkeys(monomials(spread)) if x not in present]
    work.section("Centering changes this model", answers="equivalent")
    work.say(
        "The centered model has only {}. The original also needs {}, so the two are "
        "different models unless the means involved are zero.",
        listed([text("a term in {}", x) if x != tree.ONE else "a constant" for x in centering.regressors]),
        listed([text("a term in {}", x) if x != tree.ONE else "a constant" for x in lacking]),
    )
    if not work.has_data:
        return {"equivalent": False}
    work.fit(fit)
    other = model.fitted.but(mark="*")
    work.declare(tree.Definition(other, fit.fit))
    fitted_equation.fitted_equation(work, model, "coefficients")
    work.with_numbers(other, fit.fit, "the centered model's fit")
    work.mark("centered_coefficients")
    work.show(s.SSE, fit.sse, reason="one from each fit")
    is_same = work.value(s.over_cases(subtract(model.fitted, other) ** 2)) == 0
    work.say(
        "In these data the fitted values happen to be equal." if is_same else "The fitted values differ."
    )
    return _answers(work, model, is_same, [float(work.value(estimate)) for estimate in fit.estimates])
