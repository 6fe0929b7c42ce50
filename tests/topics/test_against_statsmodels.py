import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from scipy import stats
from statsmodels.stats.anova import anova_lm

import derive
from tests.topics.random_models import cases

few = settings(max_examples=12)


def close(expected):
    return pytest.approx(expected, rel=1e-7, abs=1e-9)


def answers(topic, case, **options):
    return derive.solve(topic, case.model, data=case.data, **case.options, **options).answers


def parameters(case):
    first = 0 if case.has_intercept else 1
    return [f"b{first + at}" for at in range(case.design().shape[1])]


def small_numbers(draw, count):
    return np.array(draw(st.lists(st.integers(-3, 3), min_size=count, max_size=count)))


@few
@given(cases(), st.data())
def test_derivatives(case, data):
    names = parameters(case)
    guess = small_numbers(data.draw, len(names)) / 2
    found = answers("derivatives", case, guess=dict(zip(names, guess, strict=True)))
    residuals = case.response - case.design() @ guess
    assert found["q"] == close(residuals @ residuals)
    assert found["gradient"] == close(-2 * case.design().T @ residuals)


@few
@given(cases())
def test_normal_equations(case):
    found, fit = answers("normal-equations", case), case.fit()
    assert found["coefficients"] == close(fit.params)
    assert [found["sse"], found["mse"]] == close([fit.ssr, fit.mse_resid])


@few
@given(cases())
def test_centered(case):
    found, fit, centered = answers("centered", case), case.fit(), case.fit(centered=True)
    assert found["equivalent"] == np.allclose(fit.fittedvalues, centered.fittedvalues)
    assert found["coefficients"] == close(fit.params)
    assert found["centered_coefficients"] == close(centered.params)


@settings(max_examples=25)
@given(cases(), st.data())
def test_general_linear_test(case, data):
    names = parameters(case)
    count = data.draw(st.integers(1, min(3, len(names))))
    weights = np.array([small_numbers(data.draw, len(names)) for _ in range(count)])
    assume(np.linalg.matrix_rank(weights) == count)
    values = small_numbers(data.draw, count) / 2
    stated = list(zip(weights, values, strict=True))
    if data.draw(st.booleans()):
        stated.append((2 * weights[0], 2 * values[0]))  # Redundant.
    hypothesis = ", ".join(
        " ".join(f"{weight:+}*{name}" for weight, name in zip(row, names, strict=True) if weight)
        + f" = {value}"
        for row, value in stated
    )
    found, fit = answers("test", case, hypothesis=hypothesis, alpha=0.1), case.fit()
    truth = fit.f_test((weights, values))
    assert [found["f"], found["p_value"]] == close([float(truth.fvalue), float(truth.pvalue)])
    assert [found["df_full"], found["df_reduced"]] == [fit.df_resid, fit.df_resid + count]
    assert found["sse_reduced"] == close(fit.ssr + count * float(truth.fvalue) * fit.mse_resid)
    assert found["critical_value"] == close(stats.f.ppf(0.9, count, fit.df_resid))


@few
@given(cases())
def test_anova(case):
    found, fit = answers("anova", case), case.fit()
    truth = {
        "ssr": fit.ess,
        "sse": fit.ssr,
        "ssto": fit.ess + fit.ssr,
        "f": fit.fvalue,
        "p_value": fit.f_pvalue,
    }
    truth |= {"r2": fit.rsquared, "adjusted_r2": fit.rsquared_adj, "rmse": fit.mse_resid**0.5}
    assert {name: found[name] for name in truth} == close(truth)


@few
@given(cases(), st.data())
def test_expected_mean_squares(case, data):
    """A quadratic in the errors has as its expectation its average over the 2n points ±σ√n eᵢ."""
    names, sigma = parameters(case), 1.5
    betas = small_numbers(data.draw, len(names))
    found = answers("ems", case, truth={**dict(zip(names, betas, strict=True)), "sigma": sigma})
    mean = case.design() @ betas
    spikes = sigma * len(mean) ** 0.5 * np.eye(len(mean))
    fits = []
    for errors in (*spikes, *-spikes):
        case.response = mean + errors
        fits.append(case.fit())
    assert found["expected_mse"] == close(np.mean([fit.mse_resid for fit in fits]))
    assert found["expected_msr"] == close(np.mean([fit.mse_model for fit in fits]))


@pytest.mark.parametrize("coding", ["treatment", "effect"])
@pytest.mark.parametrize(
    ("term", "row"), [("a", "C(a, Sum)"), ("b", "C(b, Sum)"), ("a:b", "C(a, Sum):C(b, Sum)")]
)
def test_a_factor_beside_its_interaction_is_its_main_effect(coding, term, row):
    random = np.random.default_rng(1)
    frame = pd.DataFrame({"a": list("pq") * 15, "b": list("uvw") * 10, "y": random.normal(size=30).round(2)})
    frame = frame.drop([0, 1, 6, 14])
    table = anova_lm(smf.ols("y ~ C(a, Sum) * C(b, Sum)", frame).fit(), typ=3)
    found = derive.solve("test", "y ~ a * b", data=frame, hypothesis=f"{term} = 0", coding=coding).answers
    assert found["f"] == close(table.loc[row, "F"])


def test_gradient_of_a_nonlinear_model():
    x, y = np.array([1, 2, 4, 7.0]), np.array([9, 7, 4, 2.0])
    found = derive.solve(
        "derivatives", "y = g0*exp(g1*x)", data={"x": x, "y": y}, guess="g0=10, g1=-0.2"
    ).answers
    curve = np.exp(-0.2 * x)
    residuals = y - 10 * curve
    assert found["gradient"] == close([-2 * residuals @ curve, -2 * residuals @ (10 * x * curve)])
