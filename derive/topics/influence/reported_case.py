"""One case's measures of influence, from its residual and its leverage as a printout gives them."""

from dataclasses import replace
from math import isnan
from typing import Any

from derive.model import symbols as s
from derive.model.assignments import figure, pairs
from derive.model.problem import Problem
from derive.steps.graph import OPENING
from derive.topics.common.decision import require_error
from derive.topics.common.opening import Worked, begin, finish
from derive.topics.influence.measures import cut_offs, verdict_on_case
from derive.topics.influence.one_case import Formulas
from numeric.errors import InputError


def solve(problem: Problem, case: int | None, alpha: float) -> Worked:
    others, formulas = pairs(problem.given, "given"), Formulas(str(case or "i"))
    names = {"residual": formulas.e, "leverage": formulas.h}
    own = {
        names[x.casefold()]: figure(x, others.pop(x), "given") for x in list(others) if x.casefold() in names
    }
    if formulas.h not in own or not 0 < own[formulas.h].value < 1:
        raise InputError(
            "Measuring a case's influence needs the data, or its leverage, between 0 and 1, in --given."
        )
    work = begin(replace(problem, given=others))
    require_error(work)
    with work.answering(OPENING):
        work.let(own, "given")
    e, h = formulas.e, formulas.h
    if work.knows(s.SSE, e) and work.value(s.SSE - e**2 / (1 - h)) <= 0:
        raise InputError("The given residual and leverage account for all of SSE or more, which cannot be.")
    work.section("The measures for the case")
    answers: dict[str, Any] = {"leverage": float(own[h].value)}
    for name, (symbol, formula, reason) in formulas.lines.items():
        chain = work.chain(symbol).stated(formula, reason)
        answers[name] = chain.evaluate()
        chain.mark(name)
        if name != "deleted_mse":
            chain.box()
    del answers["deleted_mse"]
    work.section("Whether it stands out")
    for name, formula, reason in cut_offs(alpha):
        if name in answers and not isnan(answers[name]) and work.knows(s.N):
            with work.answering(name):
                limit = work.chain(formula).evaluate(reason) if reason else float(work.value(formula))
                subject = f"case {case}" if case else "the case"
                work.say("{}", verdict_on_case(name, abs(answers[name]), limit, subject))
    return finish(work, "Leverage and influence", answers)
