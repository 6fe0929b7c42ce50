"""Several new cases, single residuals, and what the plots are said to show."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy import stats

import derive
from derive.document import Figure, Table
from derive.plot_layers import Line

_random = np.random.default_rng(6)
X, NOISE = _random.uniform(1, 9, 60).round(2), _random.normal(0, 1, 60)
FRAME = pd.DataFrame({"x": X, "y": (2 * X + NOISE).round(2)})
FIT = smf.ols("y ~ x", FRAME).fit()


@pytest.mark.parametrize("at", ["x=2; x=mean; x=8", [{"x": 2}, "x=mean", "x=8"]])
def test_several_points_alone_and_together(at):
    found = derive.solve("predict", "y ~ x", data=FRAME, at=at).answers
    new = FIT.get_prediction(pd.DataFrame({"x": [2, X.mean(), 8]}))
    scheffe = np.sqrt(3 * stats.f.ppf(0.95, 3, 58)) * np.outer(new.se_obs, [-1, 1])
    expected = {
        "prediction_interval": new.conf_int(obs=True),
        "bonferroni_intervals": new.conf_int(alpha=0.05 / 3),
        "bonferroni_prediction_intervals": new.conf_int(obs=True, alpha=0.05 / 3),
        "scheffe_prediction_intervals": new.predicted_mean[:, None] + scheffe,
    }
    for name, values in expected.items():
        assert np.array(found[name]) == pytest.approx(values)


def test_the_mean_needs_data():
    with pytest.raises(derive.InputError, match="needs the data"):
        derive.solve("predict", "y ~ x", given="b0=1, b1=2", at="x=mean")


def test_every_residual_is_listed_on_request():
    blocks = derive.solve("residuals", "y ~ x", data=FRAME, ask="residuals").document.blocks
    assert [len(x.rows) for x in blocks if isinstance(x, Table)] == [60 + 1]  # and their sums


def test_one_residual_is_worked_out():
    last = derive.solve("residuals", "y ~ x", data=FRAME, ask="residuals.41").steps[-1]
    assert float(last.sympy.rhs) == pytest.approx(FIT.resid[40], rel=1e-3)


def test_the_scatter_plot_has_the_fitted_line():
    blocks = derive.solve("plots", "y ~ x", data=FRAME, ask="scatter_plot").document.blocks
    (line,) = (x for b in blocks if isinstance(b, Figure) for x in b.plots[0].layers if isinstance(x, Line))
    assert line.y == pytest.approx(FIT.predict(pd.DataFrame({"x": line.x})).to_numpy())


PATTERNS = {
    "above zero at both ends": 2 * X + (X - 5) ** 2 / 3 + NOISE,
    "below zero at both ends": 2 * X - (X - 5) ** 2 / 3 + NOISE,
    "spread widens": 9 * X + X**2 * NOISE / 9,
    "Case 8 stands apart": 2 * X + NOISE + 7 * (np.arange(60) == 7),
    "come in runs": 2 * X + NOISE + 3 * np.sin(np.arange(60) / 4),
    "skewed to the left": 2 * X - np.exp(NOISE),
    "tends to fall": NOISE - X,
}


def said(y):
    return " ".join(derive.solve("plots", "y ~ x", data={"x": X, "y": np.round(y, 2)}).render().split())


@pytest.mark.parametrize("pattern", PATTERNS)
def test_a_planted_pattern_is_reported(pattern):
    assert pattern in said(PATTERNS[pattern])


def test_no_pattern_is_reported_where_the_model_holds():
    words = said(FRAME.y)
    assert [pattern for pattern in PATTERNS if pattern in words] == []
    assert f"P = {smf.ols('y ~ x + I(x**2)', FRAME).fit().pvalues.iloc[2]:.2f} for a squared term" in words
    deleted = FIT.get_influence().resid_studentized_external
    assert f"Case {np.abs(deleted).argmax() + 1} is the furthest" in words
    assert f"{np.abs(deleted).max():.2f}" in words


def test_each_point_of_a_curve_has_its_own_leverage():
    found = derive.solve("predict", "y ~ x + I(x^2)", data=FRAME, at="x=2; x=8").answers["se_mean"]
    truth = smf.ols("y ~ x + I(x**2)", FRAME).fit().get_prediction(pd.DataFrame({"x": [2, 8]}))
    assert found == pytest.approx(truth.se_mean)


def test_the_mean_of_several_new_cases():
    found = derive.solve("predict", "y ~ x", data=FRAME, at="x=2", average=3).answers
    se_mean = FIT.get_prediction(pd.DataFrame({"x": [2]})).se_mean[0]
    assert found["se_prediction"] == pytest.approx(np.sqrt(FIT.mse_resid / 3 + se_mean**2))
