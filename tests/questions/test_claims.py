"""`derive.prove`: textbook results are derived, and false claims get counterexamples that check by hand."""

import json

import numpy as np
import pytest

import derive
from derive.cli import main

MULTIPLE = {"model": "y ~ x1 + x2"}
WEIGHTS = {"let": "w_i = (x_i - xbar)/Sxx"}


def rules(solution):
    return [step.rule for step in solution.steps if step.status == "proved"]


@pytest.mark.parametrize(
    ("claim", "options", "idea"),
    [
        ("Sxx = sum(x_i^2) - sum(x_i)^2/n", {}, "split a sum"),
        ("sum(x_i*e_i) = 0", {}, "stationary point"),
        ("b0 = ybar - b1*xbar", {}, "solve"),
        ("b1 = sum(w_i*y_i)", WEIGHTS, "add and subtract"),
        ("SSR + SSE = SSTO", {}, "add and subtract"),
        ("Var(b1) = sigma^2/Sxx", {}, "uncorrelated terms"),
        (r"\operatorname{E}(\hat\beta_1) = \beta_1", {}, "E is linear"),
        ("Var(aX + b) = a^2 Var(X)", {}, "definition of Var"),
        ("Var(Xbar) = sigma^2/n", {"assume": "X_i ~ N(mu, sigma^2) iid"}, "uncorrelated terms"),
        ("H*H = H", MULTIPLE, "cancel an inverse"),
        ("sum(h_ii) = p", MULTIPLE, "rotate a trace"),
        ("b = (X'X)^(-1)X'y", MULTIPLE, "gradient"),
        ("E(e'e) = (n - p)*sigma^2", MULTIPLE, "quadratic form"),
        ("h_ii <= 1", {}, "sign"),
        (r"\frac{\partial \hat y_i}{\partial y_i} = h_{ii}", {}, "one case"),
        ("s_xy = d*s_x^2", {"let": "y_i = c + d*x_i"}, "constant factor"),
        ("c = Cov(X, Y)/Var(X)", {"minimizing": "E((Y - a - c*X)^2)"}, "solve"),
        ("sum(i) = n*(n + 1)/2", {}, "split a sum"),
        ("det(Q)^2 = 1", {"assume": "Q is orthogonal"}, "determinant of a product"),
        ("Var(P*eps) = I", {"assume": ["Var(eps) = V", "V^(-1) = P'P"]}, "inverse of a product"),
        (
            "b_2 = (X_2'M X_2)^(-1) X_2'M y",
            {"let": "M = I - X_1(X_1'X_1)^(-1)X_1'", "minimizing": "||y - X_1 b_1 - X_2 b_2||^2"},
            "gradient",
        ),
        ("h_ij = 1/n + (x_i - xbar)*(x_j - xbar)/Sxx", {}, "rows by columns"),
        ("Var(A*v + b) = A*Var(v)*A'", {}, "definition of Var"),
        ("(A'A + k*I)^(-1)*A' = A'*(A*A' + k*I)^(-1)", {}, "match an inverse"),
        ("a = c + d*xbar", {"assume": "a + k*(x_i - xbar) = c + d*x_i"}, "use a premise"),
        ("Cov(y_{ij}, y_{ij'}) = sigma_alpha^2", {}, "Cov is bilinear"),
        ("Var(b2) = sigma^2/Sxx", {"assume": "y_i = beta1 + beta2*x_i + e_i"}, "uncorrelated terms"),
        (r"\hat\alpha = \bar y - \hat\beta \bar x", {}, "solve"),
        (r"E(\bar X) = \mu", {"assume": r"X_i ~ (\mu, \sigma^2) iid"}, "E is linear"),
        ("x'A'Ax >= 0", {}, "transpose"),
        ("x'(A + B)x > 0", {"assume": ["x'Ax > 0", "x'Bx > 0"]}, "expand"),
        ("E(Xbar) - r = 0", {"assume": "X_i ~ (r, sigma^2) iid"}, "E is linear"),
        ("sum_{i=1}^{4}(x_i + 1) = 4*(xbar + 1)", {}, "split a sum"),
        (
            "m = 1'V^(-1)y/(1'V^(-1)1)",
            {"minimizing": "(y - m*1)'V^(-1)(y - m*1)", "assume": "V' = V"},
            "solve",
        ),
        ("|A|^2 = |A|", {"assume": "A is idempotent"}, "determinant of a product"),
        ("e_{(i)} = e_i/(1 - h_ii)", MULTIPLE, "cancel an inverse"),
        (r"E(\hat\theta) = \theta", {"assume": r"y = X\theta + \epsilon", **MULTIPLE}, "cancel an inverse"),
        (r"E(\hat B_1) = b_1", {"assume": "Y_i = b_0 + b_1 x_i + eps_i"}, "E is linear"),
        ("E(MSTR) = sigma^2 + sum_i(n_i*alpha_i^2)/(a - 1)", {"model": "y ~ C(A)"}, "mean square"),
    ],
)
def test_a_derivation_shows_its_idea(claim, options, idea):
    solution = derive.prove(claim, **options)
    assert solution.answers == {"holds": True}
    assert idea in rules(solution)


@pytest.mark.parametrize(
    ("claim", "options"),
    [
        ("A*B = B*A", {}),
        ("E(U^2) = E(U)^2", {}),
        ("A' = A", {"assume": "A*A = A"}),
        ("Var(b) = sigma^2*(X'X)^(-1)", {**MULTIPLE, "assume": "Var(eps) = sigma^2*V"}),
        ("E(b0) = beta0", {"assume": "E(eps_i) = delta"}),
        ("R^2 >= 0.5", {}),
        (r"\frac{\partial b_1}{\partial y_i} = 0", {}),
        ("E(d/dbeta1 (sum(x_i*(y_i - beta1*x_i)))) = 0", {}),
        ("Var(X_1 + X_2) = Var(X_1) + Var(X_2)", {}),
        ("Var(Xbar) = Var(X_i)", {}),
        ("E(MSTR) = sigma^2", {"model": "y ~ C(A)"}),
    ],
)
def test_a_false_claim_is_refuted(claim, options):
    answers = derive.prove(claim, **options).answers
    assert answers["holds"] is False
    assert answers["counterexample"]["left"] != answers["counterexample"]["right"]


def numbers(written):
    return np.array([float(x) for x in written.strip("()").replace("−", "-").split(",")])


def test_a_counterexample_obeys_the_premises_and_checks_by_hand():
    example = derive.prove("sum(c_i*x_i) = 0", assume="sum(c_i) = 0").answers["counterexample"]
    c, x = numbers(example["values"]["c_i"]), numbers(example["values"]["x_i"])
    assert c.sum() == 0
    assert numbers(example["left"]) == pytest.approx(c @ x)


def test_a_false_claim_comes_with_the_true_right_side():
    assert "σ²{b₀, b₁}" not in (page := derive.prove("Var(ybar) = sigma^2").render())
    assert "σ²/n" in page.split("really")[1]


def test_only_the_premises_that_are_used_are_stated():
    steps = derive.prove("E(b1) = beta1", assume=["xbar = 2", "Var(eps_i) = sigma^2*x_i^2"]).steps
    premises = " ".join(step.latex for step in steps if step.rule == "premise")
    assert r"\varepsilon_{i}" in premises.replace(r"\varepsilon_i", r"\varepsilon_{i}")
    assert r"\sigma" not in premises
    assert "bar" not in premises


def test_the_solution_keeps_the_letters_of_the_question():
    page = derive.prove(r"\hat\beta_0 = \bar y - \hat\beta_1 \bar x").render()
    assert "β̂₁x̄" in page
    assert "b₁" not in page


def test_full_detail_derives_what_working_detail_quotes():
    quoted, full = (derive.prove("R^2 = r^2", detail=x) for x in ("working", "full"))
    assert "stationary point" in rules(full)
    assert "stationary point" not in rules(quoted)


def test_a_result_may_be_quoted_only_if_it_is_true():
    assert len(rules(derive.prove("SSE = SSTO - b1*Sxy", using="SSR = b1*Sxy"))) <= 3
    with pytest.raises(derive.InputError, match="is false"):
        derive.prove("SSE = SSTO - b1*Sxy", using="SSR = b1*Sxx")


@pytest.mark.parametrize(
    ("claim", "options", "message"),
    [
        ("b2 = 0", {}, "b_2"),
        ("b1 = sum(k_i*y_i)", {}, "kᵢ"),
        ("SSE = q*SSTO", {}, "what q is"),
        ("Var(b1)", {}, "derive find"),
        ("g = 1", {"let": "g = 2*g"}, "itself"),
        ("X*X = X", MULTIPLE, "cannot multiply"),
        ("xbar = 1", {"assume": ["xbar = 0", "sum(x_i) = 1"]}, "contradict"),
        ("b1 = (", {}, "Cannot read"),
        ("Var(v) = 1", {"assume": "Var(v) = [[1, 2], [2, 1]]"}, "negative eigenvalue"),
    ],
)
def test_an_unclear_question_is_refused(claim, options, message):
    with pytest.raises(derive.InputError, match=message):
        derive.prove(claim, **options)


@pytest.mark.parametrize(("claim", "status", "holds"), [("R^2 = r^2", 0, True), ("R^2 = r", 1, False)])
def test_the_exit_status_follows_the_verdict(capsys, claim, status, holds):
    assert main(["prove", claim, "--format", "json"]) == status
    assert json.loads(capsys.readouterr().out)["answers"]["holds"] is holds


@pytest.mark.parametrize(
    "claim",
    [
        r"H\mathbf{1} = \mathbf{1}",
        r"E(M S_{\text{Res}}) = \sigma^2",
        r"\langle Hy, y \rangle = \langle y, Hy \rangle",
        "(A'BCDA)' = A'D'C'B'A",
        "sum_i(sum_j((x_i - x_j)^2)) = 2*n*Sxx",
    ],
)
def test_a_claim_is_read_as_its_book_means_it(claim):
    assert derive.prove(claim).answers["holds"]


def test_a_rearranged_result_is_not_quoted_as_its_own_proof():
    assert len(derive.prove("yhat_i - ybar = b1*(x_i - xbar)").steps) > 1
