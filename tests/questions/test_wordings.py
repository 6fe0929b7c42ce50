"""A question may be put as its book puts it. Each claim here is a textbook's, or a near miss of one."""

import contextlib

import numpy as np
import pytest

import derive

BLOCK = {"let": "H_1 = X_1(X_1'X_1)^(-1)X_1'", "assume": "X = [X_1, X_2]"}
LOGISTIC = {"let": "g(z) = 1/(1 + exp(-z))"}
ODDS = {"let": "p_i = exp(x_i'beta)/(1 + exp(x_i'beta))"}
MARKET = {"assume": ["Q = a + c*P + u", "Q = d + k*P + v", "Cov(u, v) = 0"]}
EXOGENOUS = {"let": "y = beta0 + beta1*x + u", "assume": "E(u|x) = 0"}


@pytest.mark.parametrize(
    ("claim", "options", "holds"),
    [
        ("I - H is symmetric and idempotent", {}, True),
        ("X'X is positive definite", {}, True),
        ("Var(g) ⪰ Var(b)", {"let": "g = C*y", "assume": "C*X = I"}, True),
        ("e'e = y'(I - H_1)y - y'(H - H_1)y", BLOCK, True),
        ("X'X is idempotent", {}, False),
        ("A + B is positive definite", {"assume": "A and B are positive definite"}, True),
        ("A - B ⪰ 0", {"assume": "A and B are positive definite"}, False),
        ("g is unbiased for beta1", {"let": "g = ybar/xbar"}, False),
        ("betahat_S is unbiased", {"let": "betahat_S = ybar/xbar", "model": "y ~ 0 + x"}, True),
        ("sum_{i: d_i = 1}(y_i) + sum_{i: d_i = 0}(y_i) = n*ybar", {}, True),
        ("g(-z) = 1 - g(z)", LOGISTIC, True),
        ("gamma(-z) = -gamma(z)", {"let": "gamma(z) = (exp(2*z) - 1)/(exp(2*z) + 1)"}, True),
        ("Var(W) = beta^2*Var(U)", {"let": "W = alpha + beta*U", "assume": "U is random"}, True),
        ("E(X_0*betahat) = X_0*beta", {}, True),
        ("E(g') = beta1", {"let": "g' = Sxy/Sxx"}, True),
        ("(X'X + r*D)' = X'X + r*D", {"assume": "D is diagonal"}, True),
        ("det(A + I) = 8", {"let": "A = [[2, 1], [1, 2]]"}, True),
        ("Cov(x, u) = Var(u)", {"let": "x = x^e + u", "assume": "Cov(x^e, u) = 0"}, True),
        ("Var(x_new'b) = sigma^2*x_new'(X'X)^(-1)x_new", {}, True),
        ("Var(lambda'b) = sigma^2*lambda'(X'X)^(-1)lambda", {}, True),
        ("Var(t'b) = 0", {"assume": "t is arbitrary"}, False),
        ("E(Rb - r) = R beta - r", {}, True),
        ("y'Hy/(y'y) <= 1", {}, True),
        ("g(-z) = g(z)", LOGISTIC, False),
        ("Cov(x, y) = beta1*Var(x)", EXOGENOUS, True),
        ("X (X'X)^- X'X = X", {}, True),
        ("Cov(v) is positive semidefinite", {}, True),
        ("H H_1 = H_1", BLOCK, True),
        ("d/dbeta (sum(log(1 + exp(x_i'beta)))) = sum(p_i*x_i)", ODDS, True),
        ("d/dbeta (sum(log(1 + exp(x_i'beta)))) = sum((1 - p_i)*x_i)", ODDS, False),
        ("Cov(P, u) = Var(u)/(k - c)", MARKET, True),
        ("Cov(P, u) = 0", MARKET, False),
        ("Var(W) = a^2*Var(U)", {"assume": "W = a*U + c"}, True),
        ("E((fhat(x) - f(x))^2) = Var(fhat(x)) + (E(fhat(x)) - f(x))^2", {}, True),
        ("E(betahat_OLS) = beta", {"model": "y ~ 0 + x"}, True),
        ("beta = E(xx')^(-1) E(xy)", {"minimizing": "E((y - x'beta)^2)"}, True),
    ],
)
def test_a_verdict(claim, options, holds):
    assert derive.prove(claim, **options).answers["holds"] is holds


@pytest.mark.parametrize(
    ("quantity", "options", "text"),
    [
        ("p", {"maximizing": "prod(p^(y_i)*(1 - p)^(1 - y_i))"}, "ybar"),
        ("d/db ((y - Xb)'(y - Xb))", {}, "2*(X'*X*b - X'*y)"),
        ("E(X'AX)", {"assume": "X ~ (mu, Sigma)"}, "tr(A*Sigma) + mu'*A*mu"),
        ("d/db1 (SSE)", {}, "-2*sum(X_i*(Y_i - b0 - b1*X_i))"),
        ("Syy", {"assume": "n = 20, sum(y_i) = 60, sum(y_i^2) = 220"}, "40"),
        ("tr(pi)", {"let": r"\pi = \mathbf{1}(\mathbf{1}'\mathbf{1})^{-1}\mathbf{1}'"}, "1"),
        ("argmin_a sum((y_i - a)^2)", {}, "ybar"),
        (
            "beta",
            {"minimizing": "sum_{i=1}^n (w_i*(y_i - sum_{j=1}^p (x_ij*beta_j))^2)"},
            "sum(w_i*x_i*x_i')^(-1)*sum(w_i*y_i*x_i)",
        ),
    ],
)
def test_a_solution(quantity, options, text):
    assert derive.find(quantity, **options).answers["text"] == text


def test_the_best_linear_weights_are_those_of_least_squares():
    x = np.array([1.0, 3, 4, 8])
    unbiased = ["sum(c_i) = 0", "sum(c_i*x_i) = 1"]
    found = derive.find("c_i", minimizing="sum(c_i^2)", assume=unbiased, data={"x": x, "y": x**2})
    assert found.answers["value"] == pytest.approx(np.linalg.pinv(np.column_stack([x**0, x]))[1])


@pytest.mark.parametrize(
    ("claim", "options", "message"),
    [
        ("H H_1 = 2 H_1", BLOCK, "only part"),
        ("a = 1", {"minimizing": "a^2", "maximizing": "-a^2"}, "not both"),
    ],
)
def test_what_cannot_be_decided_is_refused(claim, options, message):
    with pytest.raises(derive.InputError, match=message):
        derive.prove(claim, **options)


def test_an_equation_between_random_variables_is_not_left_out_of_a_counterexample():
    with pytest.raises(derive.InputError, match="implies for moments"):
        derive.prove("E(U) = 2", assume=["W = U + V", "E(W) = 3, E(V) = 1"])


def test_a_partition_counts_where_only_the_residuals_are_of_the_whole():
    assert derive.prove("H_1 e = 0", **BLOCK).answers["holds"] is not False


def test_a_variance_is_not_found_to_be_zero_for_want_of_anything_random():
    with pytest.raises(derive.InputError, match="read as random"):
        derive.find("Var(c*beta1)")


@pytest.mark.parametrize(
    ("claim", "premises"),
    [
        ("E(MSR) > E(MSE)", [r"\beta_1 \ne 0"]),
        ("Var(b0) > sigma^2/n", ["xbar != 0"]),
        ("R^2 < 1", ["SSE > 0"]),
        ("Var(b1) > 0", []),
        ("Var(X + Y) > Var(X) + Var(Y)", ["Corr(X, Y) > 0"]),
        ("b1 = r", ["x and y are standardized"]),
        ("b1 = r", ["s_x = s_y"]),
        ("b1 = r", ["s_x = s_y = 1"]),
        ("b0 = 0", ["x_i and y_i are centred"]),
        ("b0 + b2 xbar_2 = ybar", ["x_i1 is centered"]),
        ("sum(x_i^2) = n", [r"x_i \in \{-1, 1\}"]),
        ("sum(x_i^2) = n", [r"x_i = \pm 1"]),
        ("w(1 - w) > 0", [r"w \in (0, 1)"]),
        ("b = X'y", ["X has orthonormal columns"]),
        ("AB is orthogonal", ["A and B are orthogonal"]),
        ("PQ is symmetric", ["P and Q are symmetric", "PQ = QP"]),
        ("I - 2uu' is orthogonal", ["u'u = 1"]),
        ("J/n is idempotent", []),
        ("E(MSE/Sxx) = Var(b1)", []),
        ("SST = SSB + SSW", []),
        ("SS_T = SS_{Tr} + SS_E", []),
        ("E(MSTR) = sigma^2 + n sigma_tau^2", []),
        ("E(MSTR) = sigma^2", ["sigma_tau^2 = 0"]),
        ("Var(ybar_i.) > sigma^2/n", ["tau_i is random", "sigma_tau^2 > 0"]),
        ("sum_i (ybar_i. - ybar_..) = 0", ["n_i = n"]),
        ("E(MSTR) = sigma^2", ["Y_ij = mu + eps_ij"]),
        (r"Var(\bar y_{i.}) = sigma_alpha^2 + sigma^2/n", []),
    ],
)
def test_a_claim_is_proved_with_its_premises_and_not_without(claim, premises):
    assert derive.prove(claim, assume=premises).answers["holds"]
    with contextlib.suppress(derive.InputError):
        assert not premises or not derive.prove(claim).answers["holds"]


def test_a_line_through_the_origin_may_have_no_spread():
    assert not derive.prove("Var(b1) Sxx > 0", model="y ~ 0 + x").answers["holds"]


def test_an_answer_is_not_the_quantity_again():
    assert "◀" not in derive.find("sum(e_i eps_i)").render("text").replace("SSE ◀", "")


def test_a_design_is_stated_in_the_letter_of_its_variance():
    page = derive.prove(r"E(MSAB) = \sigma^2 + n \sigma_{\tau\beta}^2").render("text")
    assert "Yᵢⱼₖ = μ + τᵢ + βⱼ + (τβ)ᵢⱼ + εᵢⱼₖ" in page
    assert "α" not in page


def test_a_result_in_another_order_is_not_derived_twice():
    page = derive.prove("b1 = sum(y_i*x_i)/sum(x_i^2)", model="y ~ 0 + x").render("text")
    assert "Step 2" in page
    assert "Step 3" not in page
