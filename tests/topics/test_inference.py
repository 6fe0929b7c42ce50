"""The inference topics against statsmodels and SciPy."""

from itertools import combinations_with_replacement

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from pytest import approx
from scipy import stats

import derive
from numeric.datasets import dataset_files


def frame(name):
    return pd.read_csv(dataset_files()[name])


MODELS = [
    ("cars", "distance ~ speed", "distance ~ speed", {"speed": 18}),
    ("cars", "distance ~ 0 + speed", "distance ~ 0 + speed", {"speed": 30}),
    ("cars", "distance ~ 1", "distance ~ 1", {}),
    ("trees", "log(volume) ~ log(diameter)", "np.log(volume) ~ np.log(diameter)", {"diameter": 12.5}),
    ("stackloss", "loss ~ air + acid + air:acid", "loss ~ air + acid + air:acid", {"air": 60, "acid": 85}),
    (
        "plantgrowth",
        "weight ~ group",
        "weight ~ group",
        {"group": sorted(set(frame("plantgrowth").group))[1]},
    ),
]


@pytest.mark.parametrize(("name", "model", "formula", "at"), MODELS)
def test_topics_agree_with_statsmodels(name, model, formula, at):
    fit = smf.ols(formula, frame(name)).fit()
    p, design = len(fit.params), fit.model.exog

    def answers(topic, **options):
        return derive.solve(topic, model, data=name, **options).answers

    assert answers("residuals")["residuals"] == approx(list(fit.resid), abs=1e-9)
    assert np.array(answers("sampling")["covariance"]) == approx(fit.cov_params().values)
    assert answers("likelihood")["variance"] == approx(fit.ssr / fit.nobs)
    assert np.array(answers("matrix")["xtx_inverse"]) == approx(np.linalg.inv(design.T @ design))
    assert np.array(answers("joint")["intervals"]) == approx(fit.conf_int(0.05 / p).values)

    found = answers("coefficients", alpha=0.1)
    assert found["standard_errors"] == approx(list(fit.bse))
    assert found["p_value"] == approx(list(fit.pvalues), rel=1e-6, abs=0)
    assert np.array(found["intervals"]) == approx(fit.conf_int(0.1).values)

    found = answers("predict", at=at or None)
    row = fit.get_prediction(pd.DataFrame([at or {"unused": 0}])).summary_frame().iloc[0]
    width = np.sqrt(p * stats.f.ppf(0.95, p, fit.df_resid)) * row.mean_se
    assert found["confidence_interval"] == approx([row.mean_ci_lower, row.mean_ci_upper])
    assert found["prediction_interval"] == approx([row.obs_ci_lower, row.obs_ci_upper])
    assert found["band"] == approx([row["mean"] - width, row["mean"] + width])


@pytest.mark.parametrize(
    ("hypothesis", "tail"), [("b1 > b2", stats.t.sf), ("b2 < b1", None), ("b1 < b2", stats.t.cdf)]
)
def test_a_one_sided_test_of_a_difference(hypothesis, tail):
    fit = smf.ols("loss ~ air + temperature", frame("stackloss")).fit()
    t = fit.t_test("air = temperature").tvalue.item()
    found = derive.solve("coefficients", "loss ~ air + temperature", data="stackloss", hypothesis=hypothesis)
    assert found.answers["p_value"] == approx((tail or stats.t.sf)(t, fit.df_resid))


@pytest.mark.parametrize("welch", [False, True])
def test_two_sample_t_test_from_data_and_from_figures(welch):
    first, second = (group.gas for _, group in frame("whiteside").groupby("insulation"))
    truth = stats.ttest_ind(second, first, equal_var=not welch)
    wanted = approx({"t": truth.statistic, "df": truth.df, "p_value": truth.pvalue})
    assert derive.solve("t-test", "gas ~ insulation", data="whiteside", welch=welch).answers == wanted
    given = {
        f"{name}{number}": value
        for number, group in enumerate((first, second), 1)
        for name, value in (("n", len(group)), ("ybar", group.mean()), ("s", group.std()))
    }
    assert derive.solve("t-test", "gas ~ insulation", given=given, welch=welch).answers == wanted


def test_paired_t_test_gives_students_result():
    truth = stats.ttest_rel(frame("sleep").drug2, frame("sleep").drug1)
    found = derive.solve("t-test", "I(drug2 - drug1) ~ 1", data="sleep").answers
    assert found == approx({"t": truth.statistic, "df": 9, "p_value": truth.pvalue})


def summary_figures(data):
    centered = data - data.mean()
    names = dict(zip(data, "y12", strict=True))
    figures = {"n": len(data), "ybar": data.loss.mean(), "xbar1": data.air.mean(), "xbar2": data.acid.mean()}
    for a, b in combinations_with_replacement(["air", "acid", "loss"], 2):
        figures[f"s{names[a]}{names[b]}"] = centered[a] @ centered[b]
    return figures


@pytest.mark.parametrize(
    ("topic", "options"),
    [
        ("sampling", {}),
        ("coefficients", {}),
        ("matrix", {}),
        ("predict", {"at": "air=60, acid=85"}),
        ("test", {"hypothesis": "b1 = 1, b0 = b2"}),
    ],
)
def test_summary_figures_give_the_answers_of_the_data(topic, options):
    given = summary_figures(frame("stackloss")[["loss", "air", "acid"]])
    from_figures = derive.solve(topic, "loss ~ air + acid", given=given, **options).answers
    for name, value in derive.solve(topic, "loss ~ air + acid", data="stackloss", **options).answers.items():
        assert np.array(from_figures[name]) == approx(np.array(value), rel=1e-7)


def test_a_log_response_is_taken_back_to_its_own_scale():
    fit = smf.ols("np.log(distance) ~ speed", frame("cars")).fit()
    row = np.exp(fit.get_prediction({"speed": [18]}).summary_frame().iloc[0])
    words = " ".join(
        derive.solve("predict", "log(distance) ~ speed", data="cars", at="speed=18").render().split()
    )
    assert f"from {row.obs_ci_lower:.2f} to {row.obs_ci_upper:.2f}" in words


@pytest.mark.parametrize(
    ("topic", "model", "options", "cause"),
    [
        ("predict", "y ~ x", {"given": "n=9, sxx=4, sxy=7, mse=2", "at": "x=1"}, "xbar and ybar"),
        ("predict", "volume ~ height + diameter", {"data": "trees", "at": "height=70"}, "diameter"),
        ("predict", "volume ~ log(height)", {"data": "trees", "at": "height=-1"}, r"log\(height\)"),
        ("coefficients", "y ~ x", {"given": "n=9, sxx=4, sxy=7, b1=3"}, "contradict"),
        ("coefficients", "volume ~ height", {"data": "trees", "hypothesis": "b1 <= 3"}, "alternative"),
        ("t-test", "weight ~ group", {"data": "plantgrowth"}, "group has 3"),
        ("t-test", "distance ~ 1", {"data": "cars", "welch": True}, "two groups"),
    ],
)
def test_refusals_name_the_cause(topic, model, options, cause):
    with pytest.raises(derive.InputError, match=cause):
        derive.solve(topic, model, **options)


@pytest.mark.parametrize(("topic", "hypothesis"), [("test", "b1 = 3*b2"), ("coefficients", "b1 > 3*b2")])
def test_a_weight_in_a_conclusion_is_said_with_times(topic, hypothesis):
    solution = derive.solve(topic, "loss ~ air + temperature", data="stackloss", hypothesis=hypothesis)
    assert "the slope of air − 3 times the slope of temperature" in " ".join(solution.render().split())
