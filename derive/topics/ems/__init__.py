"""Expected mean squares: of a design where the predictors are factors, and otherwise of a regression."""

from collections.abc import Sequence

from derive.model.assignments import Assignments
from derive.model.experiment import has_only_factors, read_experiment
from derive.model.problem import Problem
from derive.topics.common.opening import Worked
from derive.topics.ems import for_designs, for_regression
from numeric.errors import InputError


def solve(
    problem: Problem,
    *,
    truth: Assignments | None = None,
    random: str | Sequence[str] | None = None,
    unrestricted: bool = False,
    alpha: float = 0.05,
) -> Worked:
    if random is not None and truth is not None:
        raise InputError("--truth gives a regression's parameters, so it does not go with --random.")
    if random is not None or (truth is None and has_only_factors(problem)):
        return for_designs.solve(read_experiment(problem, random, not unrestricted), alpha, problem)
    if unrestricted:
        raise InputError("--unrestricted is for a mixed design: name its random factors with --random.")
    return for_regression.solve(problem, truth=truth)
