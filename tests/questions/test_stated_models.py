"""Models and cases that a question states in its premises. The answers were worked by hand, or with NumPy."""

import numpy as np
import pytest

import derive
from numeric.errors import InputError

_TREND = "y_t = beta1 + beta2*t + eps_t"
_THROUGH_ORIGIN = "y_i = beta*x_i + eps_i"
_SMALL = ["X = [[1, 1], [1, 2], [1, 3]]", "y = (2, 1, 5)'"]
_TOTALS = ["X'X = [[5, 3, 1], [3, 3, 1], [1, 1, 1]]", "X'y = (15, 12, 5)'", "y'y = 55"]


@pytest.mark.parametrize(
    ("quantity", "premises", "answer"),
    [
        ("E(y_n - y_1)", "y_i = beta*i + eps_i", "beta*(n - 1)"),
        ("E((y_T - y_1)/(T - 1))", _TREND, "beta2"),
        ("Var((y_T - y_1)/(T - 1))", _TREND, "2*sigma^2/(T - 1)^2"),
        ("E((y_n - y_{n-1})/(x_n - x_{n-1}))", _THROUGH_ORIGIN, "beta"),
        ("Var(betahat_2)", _TREND, "12*sigma^2/(n^3 - n)"),
        ("betahat", "y_t = beta*t + eps_t", "6*sum_t(t*y_t)/(n*(n + 1)*(2*n + 1))"),
        ("Var(betahat)", "y_i = beta*x_i^2 + eps_i", "sigma^2/sum(x_i^4)"),
        ("E(b2)", "y_i = beta0 + beta1*x_i + beta2*z_i + eps_i", "beta2"),
        ("Var(SSE)", ["n = 22", "eps_i ~ N(0, sigma^2)"], "40*sigma^4"),
        ("Var(b1 - b2)", "Var(b) = [[1, 0, 0], [0, 4, -1], [0, -1, 2]]", "8"),
        ("Var(b1 - b3)", "Var(b) = [[1, 0, 0], [0, 4, -1], [0, -1, 2]]", "3"),
        ("Var((Y_1 + Y_2, Y_1 - Y_2)')", [], "[[2*sigma^2, 0], [0, 2*sigma^2]]"),
        ("E([[1, 1], [1, -1]] Y)", [], "[[1, 1], [1, -1]]*E(Y)"),
        ("r", "y_i = x_i - 5", "1"),
        ("b1", _SMALL, "3/2"),
        ("MSE", _SMALL, "25/6"),
        ("Var(b1)", _SMALL, "sigma^2/2"),
        ("Corr(b0, b1)", _SMALL, "-sqrt(6/7)"),
        ("SSE", _TOTALS, "1"),
        ("R^2", _TOTALS, "0.9"),
        ("se(b1)", _TOTALS, "sqrt(1/2)"),
        ("b1", ["X = [[1, 0], [0, 1], [1, 1]]", "y = (y_1, y_2, y_3)'"], "(2*y_1 + y_3 - y_2)/3"),
        ("Var(b1)", ["X = [[1], [2]]", "Var(eps) = [[1, 0], [0, 6]]"], "1"),
        ("b2", _TOTALS, "3/2"),
        ("Var(b0)", "X'X = [[100, 30], [30, 59]]", "0.0118*sigma^2"),
        ("b1", ["(X'X)^(-1) = [[4, 1], [1, 2]]", "X'y = (1, 2)'"], "5"),
        ("Var(b1)", ["X = [[1, 1], [1, 2], [1, 3]]", "Var(eps_i) = sigma^2*x_i^2"], "5*sigma^2/2"),
    ],
)
def test_quantity(quantity, premises, answer):
    assert derive.find(quantity, assume=premises).answers["text"] == answer


def test_the_default_line_is_fitted_where_it_has_the_estimate():
    assert derive.find("E(b1)", assume="y_i = beta0 + beta1*x_i^2 + eps_i").model == "y ~ x"


def test_a_response_with_an_unknown_subscript_is_no_constant():
    assert "Var(y_a)" in derive.find("Var(g)", let="g = y_a + y_1").answers["text"]


def test_a_transformed_predictor_has_the_usual_results():
    x, y = np.array([1.0, 2, 4, 7]), np.array([3.0, 1, 6, 8])
    found = derive.find("b1", model="y ~ log(x)", data={"x": x, "y": y})
    assert found.answers["value"] == pytest.approx(np.polyfit(np.log(x), y, 1)[0])
    assert derive.find("Var(b1)", model="y ~ I(1/x)").answers["text"] == "sigma^2/Sxx"


def test_cross_products_that_no_data_have_are_refused():
    with pytest.raises(InputError, match="No data"):
        derive.find("b", assume=["X'X = [[4, 9], [9, 2]]", "X'y = (1, 2)'"])


def test_two_parts_do_not_rest_on_each_other():
    assert "from above" not in derive.find("E(SSTO), E(SSR)").render("text")


@pytest.mark.parametrize(
    ("claim", "options", "holds"),
    [
        ("sum(c_i) = 0, sum(c_i*x_i) = 1", {"assume": "g is unbiased for beta1"}, True),
        ("sum(c_i) = 1", {"assume": "E(g) = beta1"}, False),
        ("sum(c_i) = 1", {"assume": "E(g) = beta0"}, True),
        ("AX = 0", {"let": "g = ((X'X)^(-1)X' + A)y", "assume": "E(g) = beta"}, True),
        ("Var(c'y) >= Var(a'b)", {"let": [], "assume": "E(c'y) = a'beta"}, True),
        ("Var(u'b) = sigma^2 u'(X'X)^(-1)u", {"let": []}, True),
        ("E(u'u) = n*sigma^2", {"let": []}, True),
    ],
)
def test_unbiased_weights(claim, options, holds):
    assert derive.prove(claim, **({"let": "g = sum(c_i*y_i)"} | options)).answers["holds"] is holds


def test_unbiasedness_constrains_the_best_weights():
    premises = ["y_i = mu + eps_i", "E(sum(c_i*y_i)) = mu"]
    assert derive.find("c_i", minimizing="Var(sum(c_i*y_i))", assume=premises).answers["text"] == "1/n"


def test_a_correlation_is_named_by_its_columns():
    assert derive.prove("b1 = r_{X,Y} s_Y/s_X").answers["holds"]
    totals = "sum((x_i - xbar)^2) = 10, sum((z_i - zbar)^2) = 20, r_xz = 0.9, Var(eps_i) = 76"
    assert derive.find("Var(b1)", model="y ~ x + z", assume=totals).answers["text"] == "40"


def test_a_weighted_mean_has_its_lemma():
    page = derive.find("c", minimizing="sum(w_i*(y_i - c*(x_i - m) - 1)^2)", let="m = sum(w_i*x_i)/sum(w_i)")
    assert "the weighted deviations from m sum to zero" in " ".join(page.render("text").split())


@pytest.mark.parametrize(
    ("quantity", "options", "answer"),
    [
        ("MSE", {"assume": ["n = 12"]}, "1/2"),
        ("b1", {"model": "y ~ 0 + x1 + x2", "assume": []}, "2"),
        ("b1", {"assume": ["y_i = beta1 + beta2*x_i + eps_i"]}, "2"),
    ],
)
def test_what_is_said_of_the_model_decides_what_its_matrices_mean(quantity, options, answer):
    totals = ["X'X = [[4, 0], [0, 2]]", "X'y = (8, 6)'", "y'y = 39"]
    found = derive.find(quantity, **(options | {"assume": [*totals, *options["assume"]]}))
    assert found.answers["text"] == answer


@pytest.mark.parametrize("notation", ["kutner", "hat"])
def test_the_last_case_is_printed_as_n_in_any_notation(notation):
    page = derive.find("Var(y_n - y_1)", notation=notation).render("text")
    assert "Yₙ − Y₁" in page and "Y₄" not in page


@pytest.mark.parametrize(
    ("claim", "premise", "holds"),
    [
        ("Var(u_i) = (beta0 + beta1 x_i)(1 - beta0 - beta1 x_i)", "y_i is binary", True),
        ("Var(y_i) = E(y_i)(1 - E(y_i))", "y_i is binary", True),
        ("E(b1) = beta1", "y_i is binary", True),
        ("Var(eps_i) = beta0 + beta1 x_i", "Var(y_i) = E(y_i)", True),
        ("Var(eps_i) = beta1 x_i", "Var(y_i) = E(y_i)", False),
        ("sum(e_i) = 0", "y_i = beta x_i + eps_i", False),
        ("sum(x_i e_i) = 0", "y_i = beta x_i + eps_i", True),
    ],
)
def test_a_premise_about_the_response_replaces_the_default(claim, premise, holds):
    assert derive.prove(claim, assume=premise).answers["holds"] is holds


def test_the_variance_of_a_binary_variable_is_worked_out_from_its_square():
    page = derive.find("Var(Dbar)", assume=["D_i is binary", "E(D_i) = p", "D_i are iid"]).render("text")
    assert "= E(Dᵢ²) − [E(Dᵢ)]²" in page
    assert "(p − p²)/n" in page


POPULATION = "Y = beta_0 + beta_1 X + eps"


@pytest.mark.parametrize(
    ("claim", "premises", "holds"),
    [
        ("E(Y) = beta_0 + beta_1 E(X)", [], True),
        ("Var(Y) = beta_1^2 Var(X) + sigma^2", [], True),
        ("Var(Y) = beta_1^2 Var(X) + Var(eps)", [], True),
        ("Var(Y) = beta_1^2 Var(X) + 4", ["Var(eps) = 4"], True),
        (r"\partial E(Y)/\partial X = beta_1", [], True),
        ("Var(Y) = beta_1^2 Var(X)", [], False),
        ("Cov(X, Y) = beta_1 Var(X)", ["Cov(X, eps) = c"], False),
        ("Cov(X, Y) = beta_1 Var(X) + 2 Cov(X, eps)", [], False),
    ],
)
def test_the_error_of_a_regression_on_single_variables_is_random(claim, premises, holds):
    assert derive.prove(claim, assume=[POPULATION, *premises]).answers["holds"] is holds


@pytest.mark.parametrize(
    ("claim", "fitted", "holds"),
    [
        ("Corr(b1, b2) = -r_12", "y ~ x1 + x2", True),
        ("Corr(b1, b2) = r_12", "y ~ x1 + x2", False),
        ("SSR(X2|X1) = SSE(X1) - SSE(X1, X2)", "y ~ x1 + x2", True),
        ("sum(x_i3 e_i) = 0 = sum(x_i1 e_i)", "y ~ x1 + x2 + x3", True),
    ],
)
def test_predictors_with_numbers_are_fitted(claim, fitted, holds):
    solution = derive.prove(claim)
    assert solution.answers["holds"] is holds
    assert f"The model {fitted} is fitted" in solution.render("text")


@pytest.mark.parametrize(
    "claim",
    [
        "E(MSA) = sigma^2 + b n sum_i alpha_i^2/(a - 1)",
        r"E(MSAB) = \sigma^2 + n \sigma_{\alpha\beta}^2",
        "sum_i sum_j (ybar_i. - ybar_..)(ybar_.j - ybar_..) = 0",
    ],
)
def test_a_second_factor_is_read_from_its_letters(claim):
    assert derive.prove(claim).answers["holds"]
