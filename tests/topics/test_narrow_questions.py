"""Questions that take one case, one source, some parameters or one criterion out of a topic."""

import re
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from pytest import approx
from scipy import stats

import derive
from derive.document import Figure

_random = np.random.default_rng(5)
FRAME = pd.DataFrame({name: _random.uniform(1, 9, 18).round(2) for name in "xzw"})
FRAME["y"] = (2 + FRAME.x * (1 + _random.normal(0, 0.4, 18)) + 0.3 * FRAME.z).round(2)
FRAME["g"] = list("abc" * 6)
FIT = smf.ols("y ~ x + z + w", FRAME).fit()


def said(solution):
    return " ".join(solution.render().split())


def test_influence_from_a_residual_and_a_leverage():
    truth = FIT.get_influence()
    given = {"n": 18, "mse": FIT.mse_resid, "residual": FIT.resid[4], "leverage": truth.hat_matrix_diag[4]}
    found = derive.solve("influence", "y ~ x + z + w", given=given).answers
    assert found["studentized_deleted"] == approx(truth.resid_studentized_external[4])
    assert [found["dffits"], found["cooks_distance"]] == approx(
        [truth.dffits[0][4], truth.cooks_distance[0][4]]
    )
    alone = derive.solve("influence", "y ~ x", given="n=20, leverage=0.3", ask="leverage", case=7)
    assert "exceeds 0.2, so case 7 stands out" in said(alone) and alone.answers["dffits"] is None


@pytest.mark.parametrize(
    ("given", "cause"),
    [("n=9, leverage=1", "between 0 and 1"), ("n=9, sse=4, residual=2, leverage=0.2", "all of SSE")],
)
def test_a_case_that_cannot_be_is_refused(given, cause):
    with pytest.raises(derive.InputError, match=cause):
        derive.solve("influence", "y ~ x", given=given)


def test_a_bonferroni_family_of_some_parameters():
    found = derive.solve("joint", "y ~ x + z + w", data=FRAME, family="b1, w").answers["intervals"]
    truth = FIT.conf_int(0.05 / 2)
    assert found == [None, approx(list(truth.loc["x"])), None, approx(list(truth.loc["w"]))]


def test_each_criterion_chooses_among_all_the_subsets():
    subsets = [x for size in range(4) for x in combinations("xzw", size)]
    fits = {x: smf.ols("y ~ " + "+".join(["1", *x]), FRAME).fit() for x in subsets}
    scores = {"aic": lambda x: x.aic, "sbc": lambda x: x.bic}
    scores["press"] = lambda x: (x.get_influence().resid_press ** 2).sum()
    for name, score in scores.items():
        found = derive.solve("best-subsets", "y ~ x + z + w", data=FRAME, ask=f"best_{name}")
        assert tuple(found.answers[f"best_{name}"]) == min(fits, key=lambda x: score(fits[x]))
        assert said(found).count("•") == 1 and "left out" not in said(found)


@pytest.mark.parametrize("spread", ["fitted", "x + z"])
def test_estimated_weights(spread):
    sizes = smf.ols(f"size ~ {spread}", FRAME.assign(size=FIT.resid.abs(), fitted=FIT.fittedvalues)).fit()
    truth = smf.wls("y ~ x + z + w", FRAME, weights=sizes.fittedvalues**-2).fit()
    found = derive.solve("weighted", "y ~ x + z + w", data=FRAME, spread=spread).answers
    assert [*found["coefficients"], *found["standard_errors"]] == approx([*truth.params, *truth.bse])


def test_adjusted_p_values():
    groups = [own.y for _, own in FRAME.groupby("g")]
    tukey = stats.tukey_hsd(*groups).pvalue
    found = derive.solve("contrasts", "y ~ g", data=FRAME, ask="p_value").answers
    assert found["p_value"] == approx([tukey[0, 1], tukey[0, 2], tukey[1, 2]], rel=1e-6)
    t = np.abs(found["t"])
    truths = {"scheffe": stats.f.sf(t**2 / 2, 2, 15), "bonferroni": np.minimum(1, 6 * stats.t.sf(t, 15))}
    for method, truth in truths.items():
        assert derive.solve("contrasts", "y ~ g", data=FRAME, ask="p_value", method=method).answers[
            "p_value"
        ] == approx(truth)


def test_levels_without_data_are_named_and_the_first_is_the_reference():
    options = {"levels": "soil=sand|clay|loam", "given": "b0=4, b1=-1, b2=2.5, b3=3"}
    found = derive.solve("predict", "y ~ soil + x", at="soil=loam, x=2", ask="fit", **options)
    assert found.answers["fit"] == 12.5 and "X₁ is 1 where soil is clay" in said(found)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"levels": "soil=sand"}, "two or more"),
        ({"levels": "sol=a|b"}, "no predictor"),
        ({"levels": "g=a|b", "data": FRAME}, "with no data"),
    ],
)
def test_bad_levels_are_refused(options, cause):
    with pytest.raises(derive.InputError, match=cause):
        derive.solve("normal-equations", "y ~ soil + x", **options)


def test_one_source_of_a_design_is_tested_alone():
    given = "a=2, b=3, n=4, msa=30, msb=20, msab=9, mse=3"
    page = said(derive.solve("ems", "y ~ C(A) * C(B)", given=given, ask="f.A:B"))
    assert page.count("Since") == 1 and f"Since 3 < {stats.f.ppf(0.95, 2, 18):.3f}" in page


@pytest.mark.parametrize(
    ("second", "words"), [([3, 5, 8], "are parallel"), ([3, 5, 8.5], "nearly parallel"), ([7, 4, 1], "cross")]
)
def test_an_interaction_plot_is_put_into_words(second, words):
    cells = {
        "a": list("pqr" * 4),
        "b": list("uuuvvv" * 2),
        "y": np.tile([1, 3, 6, *second], 2) + np.repeat([0, 1], 6),
    }
    assert words in said(derive.solve("anova", "y ~ a * b", data=cells, ask="interaction_plot"))


def test_plots_of_several_predictors_are_put_into_words():
    page = said(derive.solve("plots", "y ~ x + z + w", data=FRAME, ask="correlations, added_variable_plots"))
    assert f"{abs(FRAME.z.corr(FRAME.w)):.3f}" in page and "For x the line rises" in page
    assert f"For w the line has no clear slope (P = {FIT.pvalues['w']:.2f})" in page


@pytest.mark.parametrize("source", ["data", "given"])
def test_any_summary_figure_may_be_asked_for(source):
    line = smf.ols("y ~ x", FRAME).fit()
    given = {"n": 18, "b1": line.params.x, "t_b1": line.tvalues.x, "sse": line.ssr, "xbar": FRAME.x.mean()}
    truth = {"var_y": FRAME.y.var(), "sxx": 17 * FRAME.x.var(), "se_b1": line.bse.x}
    truth |= {"cov_b0_b1": line.cov_params().x.Intercept, "var_b1": line.bse.x**2}
    numbers = {"data": FRAME} if source == "data" else {"given": given}
    found = derive.solve("anova", "y ~ x", ask=list(truth), **numbers).answers
    assert {name: found[name] for name in truth} == approx(truth)


@pytest.mark.parametrize("topic", ["normal-equations", "anova"])
def test_estimates_asked_by_name_are_each_worked_out_once(topic):
    data = {"x": [1, 2, 3, 4], "y": [2, 3, 7, 8]}
    page = derive.solve(topic, "y ~ x", data=data, ask=["b0", "b1"]).render("text")
    assert page.count("b₁ = S_xy/S_xx") == 1
    assert "The estimate b₀ is −0.5." in page and "The estimate b₁ is 2.2." in page


def test_a_sum_of_the_responses_brings_no_table_of_residuals():
    data = {"x": [1, 2, 3, 4], "y": [2, 3, 7, 8]}
    page = derive.solve("normal-equations", "y ~ x", data=data, ask="syy").render("text")
    assert "is 26." in page and "Ŷ" not in page


def test_a_figure_of_the_ordinary_fit_is_not_offered_beside_robust_errors():
    with pytest.raises(derive.InputError, match="no answer 'se_b1'"):
        derive.solve("coefficients", "y ~ x", data=FRAME, robust=True, ask="se_b1")


def test_the_test_of_a_correlation():
    found = derive.solve("coefficients", "y ~ z", data=FRAME, hypothesis="rho > 0", ask="t")
    assert found.answers["p_value"] == approx(stats.pearsonr(FRAME.z, FRAME.y, alternative="greater").pvalue)
    assert "the correlation of y with z is greater than 0" in said(found)


def test_no_figure_is_worked_out_from_what_it_gave():
    given = "n=10, b1=0.5, sse=176, inverse_b1_b1=0.0005"
    assert "S_xx" not in said(derive.solve("coefficients", "y ~ x", given=given, ask="intervals.b1"))
    assert "√(s" not in said(
        derive.solve("t-test", "y ~ g", given="n1=9, n2=9, ybar1=1, ybar2=3, var1=2, var2=3", ask="t")
    )


def test_an_interval_for_a_logged_response_becomes_a_factor():
    low, high = 2 ** smf.ols("np.log(y) ~ np.log(x)", FRAME).fit().conf_int().iloc[1]
    found = derive.solve("coefficients", "log(y) ~ log(x)", data=FRAME, ask="intervals.b1")
    assert f"doubling x multiplies the geometric mean of y by between {low:.3f} and {high:.3f}" in said(found)


def test_where_two_lines_cross():
    found = derive.solve("indicators", "y ~ x * g", levels="g=a|b", given="b2=-6, b3=1.5", ask="crossing")
    assert found.answers["crossing"] == 4 and "higher where g is b" in said(found)


def test_one_added_variable_plot_and_an_extra_sum_of_squares():
    found = derive.solve("plots", "y ~ x + z + w", data=FRAME, ask="added_variable_plots.z")
    assert "For z the line" in said(found) and "For x" not in said(found)
    found = derive.solve("test", "y ~ x + z + w", data=FRAME, hypothesis="z = w = 0", ask="ssr_extra")
    assert found.answers["ssr_extra"] == approx(smf.ols("y ~ x", FRAME).fit().ssr - FIT.ssr)


def test_a_small_hat_matrix_in_numbers():
    leverage = smf.ols("y ~ x", FRAME[:5]).fit().get_influence().hat_matrix_diag
    found = said(derive.solve("matrix", "y ~ x", data=FRAME[:5], ask="hat_matrix"))
    assert all(f"{x:.4f}" in found for x in leverage)


def test_a_fit_on_the_original_scale():
    found = derive.solve("normal-equations", "log(y) ~ x", given="b0=1.5, b1=-0.4", ask="original_scale")
    assert "exp(1.5 − 0.4Xᵢ)" in said(found)


def test_two_stated_values_are_concluded_one_by_one():
    found = derive.solve("test", "y ~ x + z + w", data=FRAME, hypothesis="b1 = -1, b2 = 0.4")
    assert "the slope of x differs from −1, or the slope of z differs from 0.4" in said(found)
    assert "regress Yᵢ + Xᵢ₁ − 0.4Xᵢ₂ on" in said(found)


def test_a_zero_has_no_relative_discrepancy():
    page = said(derive.solve("normal-equations", "sqrt(y) ~ x", data=FRAME[:9], ask="fitted_equation"))
    assert re.search("at most [1-9] × 10⁻¹[⁰¹²³⁴⁵⁶]", page)


def test_a_page_with_nothing_to_check_claims_no_check():
    assert "Checked" not in said(derive.solve("test", "y ~ x", hypothesis="b0 = 4", ask="df_reduced"))


def test_joint_intervals_by_one_method_work_out_every_point():
    points = [2, 5, 8]
    at = [{"x": x} for x in points]
    page = said(derive.solve("predict", "y ~ x", data=FRAME, at=at, ask="bonferroni_intervals"))
    errors = smf.ols("y ~ x", FRAME).fit().get_prediction(pd.DataFrame({"x": points})).se_mean
    assert all(
        f"x is {x}." in page and f"= {error:.3f}"[:-1] in page
        for x, error in zip(points, errors, strict=True)
    )
    assert "Hotelling" not in page and "Scheffé" not in page and "95% confidence" in page


def test_the_estimated_covariance_matrix_in_matrix_form():
    truth = smf.ols("y ~ x", FRAME).fit().cov_params()
    page = said(derive.solve("matrix", "y ~ x", data=FRAME, ask="covariance_matrix, xtx, sse"))
    assert f"{truth.x.x:.4g}" in page and f"{-truth.x.Intercept:.4g}" in page
    assert page.count("SSE = ") - page.count("MSE = SSE") <= 1 and "The entry of" not in page


def test_the_design_matrix_is_set_up():
    page = said(
        derive.solve("matrix", "y ~ 0 + x + x^2", data={"x": [2, 3, 7], "y": [1, 4, 4]}, ask="design")
    )
    assert all(row in page for row in ("2 4", "3 9", "7 49", "β₂"))


@pytest.mark.parametrize("topic", ["normal-equations", "centered"])
def test_the_fit_is_drawn_over_the_data(topic):
    solution = derive.solve(topic, "y ~ x + x^2", data=FRAME, ask="plot")
    (figure,) = (x for x in solution.document.blocks if isinstance(x, Figure))
    curve = figure.plots[0].layers[1]
    assert curve.y == approx(np.polyval(np.polyfit(FRAME.x, FRAME.y, 2), curve.x))


def test_chosen_box_cox_powers():
    positive = FRAME.assign(y=FRAME.y.abs() + 1)
    page = said(derive.solve("box-cox", "y ~ x", data=positive, powers="0.3, -1/2", ask="table"))
    for power in (0.3, -0.5):
        scaled = stats.boxcox(positive.y, power) / stats.gmean(positive.y) ** (power - 1)
        assert f"{smf.ols('w ~ x', positive.assign(w=scaled)).fit().ssr:.2f}" in page


@pytest.mark.parametrize("powers", ["0.5, half", "400", "1,,2"])
def test_bad_box_cox_powers_are_refused(powers):
    with pytest.raises(derive.InputError, match="--powers"):
        derive.solve("box-cox", "y ~ x", data=FRAME.assign(y=FRAME.y.abs() + 1), powers=powers)


def test_tables_end_with_their_totals():
    page = said(derive.solve("extra-ss", "y ~ x + z + w", data=FRAME, ask="sequential_table"))
    assert f"Error 14 {FIT.ssr:.2f}" in page and f"Total 17 {FIT.centered_tss:.2f}" in page
    page = said(derive.solve("residuals", "y ~ x", data=FRAME, ask="residuals"))
    assert f"Sum {FRAME.y.sum():.2f} {FRAME.y.sum():.2f} 0" in page


def test_a_table_of_powers_says_what_the_power_zero_is():
    positive = FRAME.assign(y=FRAME.y.abs() + 1)
    assert "K log(Yᵢ)" in said(derive.solve("box-cox", "y ~ x", data=positive, powers="0, 1", ask="table"))


@pytest.mark.parametrize(
    ("topic", "model", "options", "words"),
    [
        ("test", "y ~ x", {"hypothesis": "b0 = 7.5", "ask": "df_reduced"}, "the one in which β₀ = 7.5."),
        ("normality", "distance ~ speed", {"data": "cars", "ask": "test"}, "is expected near σzᵢ."),
        ("coefficients", "distance ~ speed", {"data": "cars", "ask": "se_b1"}, "standard error of b₁ is"),
        ("anova", "loss ~ .", {"data": "stackloss", "ask": "r2"}, "loss ~ ., where"),
    ],
)
def test_an_excerpt_says_all_that_its_lines_need(topic, model, options, words):
    assert words in " ".join(derive.solve(topic, model, **options).render("text").split())


def test_a_sheet_gives_the_power_zero_its_formula_and_estimates_no_unknown_variance(tmp_path):
    (source := tmp_path / "sheet.toml").write_text(
        'title = "Sheet"\n[[question]]\nname = "a"\nmodel = "distance ~ speed"\ndata = "cars"\n'
        '[[question.part]]\ntopic = "box-cox"\npowers = "0, 0.5"\nask = "table"\n'
        '[[question]]\nname = "b"\nmodel = "y ~ x"\ngiven = "n=16, xbar=28, sxx=1280"\n'
        '[[question.part]]\ntopic = "matrix"\nask = "covariance_matrix"\n'
    )
    derive.sheet(source, output=tmp_path / "out", format="text")
    sheet = " ".join((tmp_path / "out" / "sheet.txt").read_text(encoding="utf-8").split())
    assert "At λ = 0, use Wᵢ = K log(Yᵢ)." in sheet
    assert "Find the covariance matrix" in sheet


def test_a_long_list_of_figures_breaks_between_them():
    subsets = (x for size in (1, 2, 3, 4) for x in combinations("12345", size))
    given = {"sse_" + "_".join(f"x{at}" for at in x): 9000.25 - 700 * len(x) for x in subsets}
    page = derive.solve("stepwise", "y ~ x1+x2+x3+x4+x5", given=given | {"n": 52, "ssto": 12313, "sse": 5600})
    assert not re.search(r"\)\n *= [0-9.]+,", page.render())


def test_groups_that_are_called_by_number_keep_their_numbers():
    given = {"n[1]": 35, "sse[1]": 25, "n[2]": 30, "sse[2]": 23}
    found = derive.solve("coefficients", "y ~ x * site", given=given, levels="site=2|1", ask="mse")
    assert "n₁ = 35" in said(found)
