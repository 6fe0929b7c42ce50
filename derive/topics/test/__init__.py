"""The general linear test: substitute the hypothesis, fit the reduced model, and compare the two fits."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from math import isnan
from typing import Any

from derive.document import Text, listed, text
from derive.model import symbols as s
from derive.model.hypothesis import Hypothesis, by_parameter, read_hypothesis
from derive.model.model import Model
from derive.model.one_way import Groups
from derive.model.problem import Problem
from derive.rules.moves import subtract
from derive.steps.equations import Equation
from derive.steps.work import Work, once
from derive.symbolic.polynomials import combination
from derive.syntax.wilkinson import Term
from derive.topics.common import decision, fitted_equation, main_effects
from derive.topics.common.findings import Phrases
from derive.topics.common.opening import Worked, begin, finish
from derive.topics.common.recurring import plus
from derive.topics.test import by_group_means, reported_fits
from derive.topics.test.one_restriction import GENERAL_F, as_t_test
from numeric.errors import InputError
from numeric.expression import tree
from numeric.expression.tree import Definition, Expr, Sym, equal

_MOST_PREDICTORS_NAMED = 7


def solve(problem: Problem, *, hypothesis: str, alpha: float = 0.05) -> Worked:
    null = read_hypothesis(problem.require_linear(), hypothesis)
    recoded = _main_effects(null) if not problem.is_effect_coded else []
    if recoded:
        problem = replace(problem, is_effect_coded=True)
        null = read_hypothesis(problem.model, hypothesis)
    work = begin(problem, "Full model")
    main_effects.explain(work, problem.model, recoded)
    work.section("Hypotheses")
    decision.state_restrictions(work, null)
    if (count := len(null.rows)) < len(null.stated):
        verb = "are" if count > 1 else "is"
        work.say("Only {} of these restrictions {} independent; the rest follow.", count, verb)
    is_tested = work.asks("test", "f", "p_value", "critical_value")
    if work.asks("df_reduced", "sse_reduced") and not (is_tested or work.asks("reduced_model")):
        work.say("The reduced model is the one in which {}.", listed(list(null.stated)))
        work.mark("df_reduced", "sse_reduced")
    _reduced_model(work, null, work.asks("reduced_model") and not is_tested)
    answers = _statistic(work, null, Phrases(problem.sample), alpha)
    if len(null.rows) == 1 and (problem.has_asides or work.asks("t_squared")):
        as_t_test(work, null)
    return finish(work, "The general linear test", answers)


def _main_effects(null: Hypothesis) -> list[Term]:
    """The tested terms that sit inside an interaction with a further factor."""
    model = null.model
    found = main_effects.among(model, null.whole_terms)
    whole = {p.symbol for term in null.whole_terms for p in model.of_term(term)}
    named = {node for stated in null.stated for node in stated.walk() if isinstance(node, Sym)}
    if found and not named <= whole:
        raise InputError(
            f"{found[0].name} is tested as an ANOVA main effect, in sum-to-zero coding, which changes "
            "what the other "
            "coefficients in the hypothesis mean. Add --coding effect if that is what you intend."
        )
    return found


def _collected(parameters: Sequence[Expr], line: Expr) -> Expr:
    """A model's right side as each parameter times its regressor, then what is known, and the error."""
    known, regressors = by_parameter(tree.add(x for x in tree.terms_of(line) if x != s.ERROR), parameters)
    return plus(combination(regressors, regressors.values()), known, s.ERROR)


@once
def _reduced_model(work: Work, null: Hypothesis, states_null: bool) -> None:
    model, reduced = null.model, null.reduced
    work.section("Reduced model", answers="reduced_model")
    if states_null:
        work.suppose(tree.Listing(null.stated), "the null hypothesis", s.NULL)
    known, regressors = null.reduction
    solved: dict[Expr, Expr] = {d.symbol: d.body for d in null.solutions}
    with work.supposing(null):
        for definition in null.solutions:
            as_stated = {equal(definition.symbol, definition.body), equal(definition.body, definition.symbol)}
            if as_stated.isdisjoint(null.stated):
                work.chain(definition.symbol).to(definition.body, text("solve {}", s.NULL))
        names = _common_value(work, model, solved)
        free = [tree.substitute(beta, names) for beta in regressors]
        values = {beta: tree.substitute(solved.get(beta, beta), names) for beta in model.betas}
        changes = {beta: value for beta, value in values.items() if value != beta}
        chain, collected = work.resume(model.response, model.mean + s.ERROR), partial(_collected, free)
        are_zero = set(solved.values()) == {tree.ZERO}
        reason = "drop the zero terms" if are_zero else "collect each parameter's terms"
        if model.is_large:
            chain.put_in(changes, reason, collected)
        else:
            chain.put_in(changes, text("substitute {}", s.NULL)).by(collected, reason)
        if known != tree.ZERO:
            Equation(work, equal(model.response, chain.current)).less(known, "move what is known to the left")
        work.box()
    work.say("{}", _instruction(reduced.response, list(regressors.values())))


def _common_value(work: Work, model: Model, solved: dict[Expr, Expr]) -> dict[Expr, Expr]:
    """Slopes that are set equal share a new name."""
    shared = {value for value in solved.values() if isinstance(value, Sym)}
    if len(shared) != 1 or (model.intercept and model.intercept.symbol in shared):
        return {}
    (beta,) = shared
    common = beta.but(label="c")
    work.define(common, beta, "the common value")
    return {beta: common}


def _instruction(response: Expr, regressors: list[Expr]) -> Text:
    predictors = [x for x in regressors if x != tree.ONE]
    if not regressors:
        return text("No parameter is left to estimate: the residuals are {}.", response)
    if not predictors:
        return text("So fit a constant alone to {}.", response)
    origin = "" if tree.ONE in regressors else ", with no intercept"
    if len(predictors) > _MOST_PREDICTORS_NAMED:
        return text("So regress {} on these {} predictors{}.", response, len(predictors), origin)
    single = "the single predictor " * (len(predictors) == 1)
    return text("So regress {} on {}{}{}.", response, single, listed(list(predictors)), origin)


def _statistic(work: Work, null: Hypothesis, phrases: Phrases, alpha: float) -> dict[str, Any]:
    model, restrictions = null.model, len(null.rows)
    work.fit(null.reduced)
    freedom = subtract(s.N, tree.as_expr(model.p - restrictions))
    work.declare(Definition(s.DF_REDUCED, freedom))
    work.section("The two fits")
    if work.has_data:
        _fitted_equations(work, null)
    elif given := work.setting.given:
        given.relate(equal(s.DF_REDUCED, freedom), equal(s.DF_REDUCED, s.DF_FULL + restrictions))
        reported_fits.relate(work, given, null)
    shortcut = reported_fits.shortcut(work, null)
    answers = _two_fits(work, (s.N - model.p, freedom), has_sums=shortcut is None)
    if work.has_numbers and work.asks("ssr_extra"):
        gain = work.chain(s.SSE_REDUCED - s.SSE_FULL).evaluate("the extra sum of squares")
        answers["ssr_extra"] = gain
    work.section("Test statistic")
    chain = work.define(s.F_STAR, GENERAL_F, "the general linear test").mark("f")
    if not work.has_numbers:
        decision.f_rule(work, (restrictions, s.N - model.p), alpha)
        return {}
    if shortcut:
        shortcut(chain)
    answers["f"] = chain.evaluate(second=reported_fits.rise(null) / (restrictions * s.MSE))
    work.box()
    if answers["f"] < 0:
        raise InputError(
            "The given figures make the reduced model fit better than the full model, which cannot be."
        )
    work.section("Decision")
    decided = decision.decide_f(work, (restrictions, work.number(s.DF_FULL)), alpha)
    groups = Groups.of(model) if null.in_means else None
    finding = by_group_means.finding(groups, null) if groups else phrases.finding(null)
    decision.conclude(work, decided, finding)
    return answers | decided.answers


def _two_fits(work: Work, freedoms: tuple[Expr, Expr], has_sums: bool) -> dict[str, Any]:
    answers: dict[str, Any] = {}
    if has_sums:
        work.say(
            "Each fit leaves a sum of squared residuals, with one degree of freedom lost for each parameter."
        )
    symbols = ("full", s.SSE_FULL, s.DF_FULL), ("reduced", s.SSE_REDUCED, s.DF_REDUCED)
    for (name, sse, df), body in zip(symbols, freedoms, strict=True):
        if work.has_data:
            answers[f"sse_{name}"] = work.chain(sse).evaluate(f"the {name} model")
        elif work.has_numbers:
            answers[f"sse_{name}"] = float(work.value(sse)) if has_sums or work.knows(sse) else None
        reason = text("with {}", equal(s.N, work.number(s.N))) if work.knows(s.N) else "given"
        chain = work.define(df, body, f"the {name} model").mark(f"df_{name}")
        if work.has_numbers:
            count = chain.evaluate(reason)
            answers[f"df_{name}"] = count if isnan(count) else round(count)
    decision.require_error(work)
    if work.has_numbers and has_sums and answers["sse_reduced"] < answers["sse_full"]:
        raise InputError(
            "The given figures make the reduced model's SSE smaller than the full model's, which cannot be."
        )
    return answers


def _fitted_equations(work: Work, null: Hypothesis) -> None:
    model, reduced = null.model, null.reduced
    fitted_equation.fitted_equation(work, model)
    fitted, mean = model.fitted.but(of="R"), plus(reduced.fit, null.reduction[0])
    work.declare(Definition(fitted, mean))
    work.with_numbers(fitted, mean, "the reduced model's fit")
