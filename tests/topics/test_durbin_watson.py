"""The Durbin–Watson test, against statsmodels, a closed form and a simulation."""

import numpy as np
import pytest
import statsmodels.api as sm
from scipy import stats
from statsmodels.stats.stattools import durbin_watson

import derive
from numeric.fits.serial_correlation import chance_negative

_random = np.random.default_rng(3)
X = np.arange(14.0)
DATA = {"x": X, "y": (X + np.cumsum(_random.normal(size=14))).round(2)}


def test_the_statistic_and_its_exact_p_value():
    fit = sm.OLS(DATA["y"], design := sm.add_constant(X)).fit()
    found = derive.solve("durbin-watson", "y ~ x", data=DATA).answers
    assert found["d"] == pytest.approx(durbin_watson(fit.resid))
    assert found["r"] == pytest.approx(sm.OLS(fit.resid[1:], fit.resid[:-1]).fit().params[0])
    errors = np.random.default_rng(0).normal(size=(14, 100_000))
    simulated = durbin_watson(errors - design @ np.linalg.lstsq(design, errors)[0]) < found["d"]
    assert found["p_value"] == pytest.approx(simulated.mean(), abs=4 * stats.sem(simulated))
    other = derive.solve("durbin-watson", "y ~ x", data=DATA, hypothesis="rho < 0").answers
    assert other["p_value"] == pytest.approx(1 - found["p_value"])


@pytest.mark.parametrize(
    ("above", "below", "bound"), [(1, 1, 0.3), (5, 40, 2), (300, 200, 0.2), (2, 3, 1e-9)]
)
def test_two_kinds_of_weight_give_the_f_distribution(above, below, bound):
    weights = np.array([1 / above] * above + [-bound / below] * below)
    assert chance_negative(weights) == pytest.approx(stats.f.cdf(bound, above, below), rel=1e-8, abs=0)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"data": DATA, "hypothesis": "b1 > 0"}, "rho > 0"),
        ({"given": "n=20"}, "needs the data"),
        ({"data": {"x": [1, 2, 4], "y": [1, 3, 2]}}, "from 4 to"),
    ],
)
def test_refusals(options, cause):
    with pytest.raises(derive.InputError, match=cause):
        derive.solve("durbin-watson", "y ~ x", **options)
