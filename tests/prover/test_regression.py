"""What a regression model's own theory proves. The numeric witness audits the tables."""

from functools import cache

import pytest

from derive.model.problem import Problem
from derive.model.symbols import ALL_ONES as J
from derive.model.symbols import (
    BETAS,
    CORRELATION,
    ERROR,
    ESTIMATES,
    FITS,
    IDENTITY,
    MSE,
    MSR,
    ONES,
    R2,
    RESIDUALS,
    RESPONSES,
    S_XX,
    S_XY,
    SSE,
    SSR,
    SSTO,
    P,
    Y,
)
from derive.model.symbols import DESIGN as X
from derive.model.symbols import HAT as H
from derive.model.symbols import LEVERAGE as h
from derive.model.symbols import RESIDUAL as e
from derive.model.symbols import SIGMA2 as s2
from derive.prover.prover import Prover
from numeric.expression.tree import ONE, ZERO, call
from numeric.witness import Evaluator, compare
from tests.prover.language import Cov, D, E, Inv, S, Var, grid, n, statements, sym, tr

SIMPLE, MULTIPLE = "y ~ x", "y ~ x1 + x2 + x3"
model = Problem(SIMPLE).model
(b0, b1), (beta0, beta1), x = model.estimates, model.betas, model.slopes[0].regressor
xbar, ybar, fit = x.but(accent="bar", indices=()), sym("Y", accent="bar"), model.fitted
criterion = (RESPONSES - X * BETAS).T * (RESPONSES - X * BETAS)


@cache
def witnesses(text):
    setting, prover = Problem(text).setting(), Prover()
    return lambda *sides: bool(prover.prove(setting.scope, *sides)), Evaluator(setting.world(setting.scope))


def verdicts(text, left, right):
    proves, evaluator = witnesses(text)
    return proves(left, right), compare(evaluator, left, right).outcome


@statements(
    {
        "slope": (b1, S_XY / S_XX),
        "intercept": (b0, ybar - b1 * xbar),
        "SSR": (SSR, b1**2 * S_XX),
        "r²": (CORRELATION**2, R2),
        "unbiased": (E(b1), beta1),
        "Var b1": (Var(b1), s2 / S_XX),
        "Var b0": (Var(b0), s2 * (1 / n + xbar**2 / S_XX)),
        "Cov b0 b1": (Cov(b0, b1), -xbar * s2 / S_XX),
        "Cov mean b1": (Cov(ybar, b1), 0),
        "estimated variance": (call("s2", b1), MSE / S_XX),
        "E MSR": (E(MSR), s2 + beta1**2 * S_XX),
        "leverage": (h, 1 / n + (x - xbar) ** 2 / S_XX),
        "X′X": (X.T * X, grid([n, S(x)], [S(x), S(x**2)])),
        "inverse": (Inv(X.T * X), grid([S(x**2) / n, -xbar], [-xbar, 1]) / S_XX),
        "outer products": (S(grid([1], [x]) * grid([1, x])), X.T * X),
    }
)
def test_simple_regression(left, right):
    assert verdicts(SIMPLE, left, right) == (True, "agree")


@pytest.mark.parametrize("text", [SIMPLE, MULTIPLE])
@statements(
    {
        "residuals": (S(e), 0),
        "fits and residuals": (S(fit * e), 0),
        "partition": (SSTO, SSR + SSE),
        "SSE": (SSE, RESPONSES.T * (IDENTITY - H) * RESPONSES),
        "SSR": (SSR, RESPONSES.T * (H - J / n) * RESPONSES),
        "idempotent": (H * H, H),
        "ones": (H * ONES, ONES),
        "trace": (tr(IDENTITY - H), n - P),
        "sum of leverages": (S(h), P),
        "a row of H": (S(h.at("i", "j") ** 2, "j"), h),
        "fit from H": (S(h.at("i", "j") * Y.at("j"), "j"), fit),
        "E MSE": (E(MSE), s2),
        "Var b": (Var(ESTIMATES), s2 * Inv(X.T * X)),
        "Var e": (Var(e), s2 * (1 - h)),
        "Cov of residuals": (Cov(e, e.at("j")), -s2 * h.at("i", "j")),
        "Cov fits residuals": (Cov(FITS, RESIDUALS), 0),
        "gradient": (D(criterion, BETAS), -2 * X.T * (RESPONSES - X * BETAS)),
        "Hessian": (D(criterion, BETAS, BETAS), 2 * X.T * X),
    }
)
def test_any_regression(text, left, right):
    assert verdicts(text, left, right) == (True, "agree")


@statements(
    {
        "an estimate is not its mean": (E(b1), b1),
        "nor its parameter": (b1, beta1),
        "an estimate varies": (Var(b1), 0),
        "errors are not residuals": (S(ERROR), 0),
        "E SSE": (E(SSE), (n - 1) * s2),
        "mean of a square": (E(b1**2), beta1**2),
        "residuals are correlated": (Cov(e, e.at("j")), 0),
        "Var e": (Var(e), s2),
        "H is not I": (H, IDENTITY),
        "not at the minimum": (D(S(ERROR**2), beta1), 0),
        "nor flat there": (D(S(e**2), b1, b1), 0),
    }
)
def test_a_near_miss_has_no_proof(left, right):
    assert verdicts(SIMPLE, left, right) == (False, "differ")


@statements(
    {
        "0/0 by the normal equations": (S(e) / S(e), ONE),
        "0/0 is not 0 either": (S(e * x) / S(e), ZERO),
        "the inverse of X": (Inv(X) * RESPONSES, ESTIMATES),
        "an estimate follows a case that moves": (D(b1, model.response), ZERO),
        "third moment": (E(ERROR**3), 0),
        "fourth moment": (E(ERROR**4), 3 * s2**2),
        "variance of SSE": (Var(SSE), 2 * (n - 2) * s2**2),
        "mean of a ratio": (E(MSR / MSE), E(MSR) / E(MSE)),
        "mean of a root": (E(call("sqrt", MSE)), call("sqrt", s2)),
    }
)
def test_what_the_model_does_not_settle_has_no_proof(left, right):
    assert not witnesses(SIMPLE)[0](left, right)


def test_residuals_need_an_intercept_to_sum_to_zero():
    assert verdicts("y ~ 0 + x", S(e), ZERO) == (False, "differ")
