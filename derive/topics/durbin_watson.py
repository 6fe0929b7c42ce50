"""The Durbin–Watson test for correlation between neighbouring errors, with its exact P-value."""

import re
from collections.abc import Mapping
from math import isclose
from typing import Any

import numpy as np

from derive.document import Text, text
from derive.model import symbols as s
from derive.model.problem import Problem
from derive.steps.verifier import VerificationError
from derive.steps.work import Work
from derive.topics.common import decision
from derive.topics.common.fitted_equation import fitted_equation
from derive.topics.common.opening import Worked, begin, finish
from derive.topics.common.recurring import define_residual
from numeric.errors import InputError
from numeric.expression import tree
from numeric.expression.numerals import number
from numeric.expression.tree import Expr, Relation, Sym, equal
from numeric.fits import serial_correlation
from numeric.two_routes import Run

MOST_CASES = 1_500
_RHO, _D, _R, _P = Sym("rho"), Sym("D"), Sym("r"), tree.Words("P-value")
_BEFORE = Sym("e", "i-1")
_STEPS, _PRODUCTS, _EARLIER = (
    tree.Sum(body, "i", s.N, 2) for body in ((s.RESIDUAL - _BEFORE) ** 2, _BEFORE * s.RESIDUAL, _BEFORE**2)
)
_FINDINGS = {">": "positively correlated", "<": "negatively correlated", "!=": "correlated"}


def solve(problem: Problem, *, hypothesis: str = "rho > 0", alpha: float = 0.05) -> Worked:
    model, side = problem.require_linear(), _side(hypothesis)
    count = len(problem.require_data("The Durbin–Watson test"))
    if not model.p + 2 <= count <= MOST_CASES:
        raise InputError(
            f"For this model the Durbin–Watson test takes from {model.p + 2} to {MOST_CASES:,} cases, and "
            f"{problem.sample.table.name} has {count:,} complete rows."
        )
    work = begin(problem)
    decision.require_error(work)
    work.section("The residuals")
    fitted_equation(work, model)
    define_residual(work, model)
    _record_sums(work, problem)
    work.section("The test")
    with work.testing():
        work.say(
            "Take the cases in order. Let {} be the correlation of each error with the one before.", _RHO
        )
        decision.state_hypotheses(work, equal(_RHO, 0), Relation(_RHO, side, tree.ZERO))
        work.new_display()
        d = _ratio(work, _D, _STEPS / s.SSE, "near 2 if neighbours are uncorrelated", "d")
        work.box()
        p_value = _p_value(work, problem, d, side)
        tail = {">": "so small", "<": "so large", "!=": "so far into either tail"}[side]
        work.say(
            "With normal errors and these predictors, the exact chance under {} of a {} {} is",
            s.NULL,
            _D,
            tail,
        )
        work.line(equal(_P, number(p_value)), "by numerical integration", "computed")
        work.mark("p_value")
    no = "do not " * (p_value >= alpha)
    with work.testing(concludes=True):
        comparison = decision.compared(p_value, decision.decimal(alpha))
        template = "Since {}, {}reject {}: the data {}show that neighbouring errors are {}."
        work.say(template, comparison, no, s.NULL, no, _FINDINGS[side])
    work.section("The estimated correlation")
    r = _ratio(work, _R, _PRODUCTS / _EARLIER, "the slope of each residual on the one before", "r")
    return finish(work, "The Durbin–Watson test", {"d": d, "p_value": p_value, "r": r})


def phrases(problem: Problem, options: Mapping[str, Any]) -> dict[str, Text]:
    return {"finding": text(_FINDINGS[_side(options.get("hypothesis", "rho > 0"))])}


def _side(hypothesis: str) -> str:
    if not (found := re.fullmatch(r"\s*(?:rho|ρ)\s*(>|<|!=|≠)\s*0\s*", hypothesis)):
        raise InputError('--hypothesis gives the alternative here: "rho > 0", "rho < 0" or "rho != 0".')
    return found[1].replace("≠", "!=")


def _record_sums(work: Work, problem: Problem) -> None:
    routes, fit, rows = work.calculator.routes, problem.model.regression, np.arange(len(problem.sample.table))
    residuals = routes.column(s.RESIDUAL, len(rows))
    later, earlier = residuals.take(rows[1:]), residuals.take(rows[:-1])
    exact = {_STEPS: (later - earlier) ** 2, _PRODUCTS: later * earlier, _EARLIER: earlier**2}

    def in_floats(run: Run) -> list[Any]:
        e = run.fit(fit.design, fit.response).residuals
        return [np.diff(e) @ np.diff(e), e[1:] @ e[:-1], e[:-1] @ e[:-1]]

    routes.record_all({total: column.total() for total, column in exact.items()}, in_floats)


def _ratio(work: Work, symbol: Sym, formula: Expr, reason: str, name: str) -> float:
    chain = work.chain(symbol).stated(formula, reason)
    value = chain.evaluate(second=formula)
    chain.mark(name)
    return value


def _p_value(work: Work, problem: Problem, d: float, side: str) -> float:
    """Twice, with eigenvalues that are found in two ways and integrals on two grids."""
    design = np.column_stack([column.floats() for column in problem.sample.regressors])
    found = []
    for eigenvalues, step in (
        (serial_correlation.eigenvalues_by_projection, 0.05),
        (serial_correlation.eigenvalues_by_basis, 0.04),
    ):
        weights = eigenvalues(design) - d
        below, above = (serial_correlation.chance_negative(x, step) for x in (weights, -weights))
        found.append({">": below, "<": above, "!=": min(1.0, 2 * below, 2 * above)}[side])
    if not isclose(found[0], found[1], rel_tol=1e-6, abs_tol=1e-250):
        raise VerificationError(f"the two routes give the P-values {found[0]} and {found[1]}")
    routes = work.calculator.routes
    routes.largest_gap = max(routes.largest_gap, abs(found[0] - found[1]) / max(*found, 1e-240))
    return found[0]
