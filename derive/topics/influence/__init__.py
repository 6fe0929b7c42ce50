"""Leverage, deleted residuals, DFFITS, Cook's distance and DFBETAS, all from the one full fit."""

from dataclasses import replace

from derive.model.problem import Problem
from derive.topics.common.opening import Worked, begin, finish
from derive.topics.influence import identities, measures, reported_case
from numeric.errors import InputError


def solve(problem: Problem, *, case: int | None = None, alpha: float = 0.05) -> Worked:
    if problem.given is not None:
        return reported_case.solve(problem, case, alpha)
    problem = replace(problem, deletes_cases=True)
    model = problem.require_linear()
    if case is not None:
        problem.require_data("Measuring a case's influence")
    if problem.table is not None and (count := len(problem.sample.table)) < model.p + 2:
        raise InputError(
            f"A fit without one case needs a degree of freedom for its variance, so {model.p} parameters "
            f"need at least {model.p + 2} rows, and {problem.table.name} has {count} complete rows."
        )
    work = begin(problem)
    # The numbers come first, since they refuse the data on which an identity would divide by zero.
    measured = measures.Measures(work, problem, case) if work.has_data else None
    identities.derive(work, model)
    answers = measured.report(alpha) if measured else {}
    cases = [(str(at), f"case {case}") for at, case in enumerate(answers.get("cases", ()), 1)]
    return finish(work, "Leverage and influence", answers, positions=dict.fromkeys(answers, cases))
