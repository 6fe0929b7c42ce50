"""A claim that is true in some book's letters is never called false."""

import re

import pytest

import derive
from derive.questions.worded_statements import declared

MULTIPLE = {"model": "y ~ x1 + x2"}


@pytest.mark.parametrize(
    ("claim", "options", "advice"),
    [
        ("R^2 = 1 - SSR/SST", {}, "SSR is the residual sum of squares"),
        ("tr(H) = k + 1", MULTIPLE, "k is the number of predictors"),
        ("a = ybar - b*xbar", {}, "a and b are estimates"),
        ("beta1 = Sxy/Sxx", {}, "each β is its estimate"),
        (r"\hat\beta = \sum x_i y_i/\sum x_i^2", {}, "no intercept"),
        ("b = beta + (X'X)^(-1)X'e", MULTIPLE, "e is the error"),
        ("Z(Z'Z)^(-1)Z' = H", {**MULTIPLE, "let": "Z = XD"}, "D is invertible"),
        ("(X'WX)' = X'WX", MULTIPLE, "W is symmetric"),
        ("Var(Xbar) = tau^2/n", {"assume": "Var(X_i) = tau^2"}, "are uncorrelated"),
        ("Sxx + lambda >= Sxx", {}, "λ is positive"),
        ("tr(H) = d + 1", MULTIPLE, "d is the number of predictors"),
        ("SST = sum_i n_i (ybar_i. - ybar_..)^2", {}, "for the treatments"),
        ("t = (b1 - beta1)/se(b1)", {}, "centred at β₁"),
        ("Cov(X, Y) = beta_1 Var(X)", {}, "Y has a regression on X"),
    ],
)
def test_the_options_that_an_error_advises_make_the_claim_hold(claim, options, advice):
    with pytest.raises(derive.InputError, match=advice) as error:
        derive.prove(claim, **options)
    more = {name: [value] for name, value in options.items()}
    for name, value in re.findall(r'--(\w+) "([^"]+)"', str(error.value).split("If not")[0]):
        more.setdefault(name, []).append(value)
    more |= {"model": more["model"][0]} if "model" in more else {}
    assert derive.prove(claim, **more).answers["holds"]


@pytest.mark.parametrize(
    ("claim", "letter"),
    [("E(ybar) = mu", "mu"), ("sum(w_i^2) = 1/Sxx", "w_i"), ("MX = 0", "M"), ("PP = P", "P")],
)
def test_a_letter_that_nothing_explains_is_refuted_only_once_it_is_declared_arbitrary(claim, letter):
    with pytest.raises(derive.InputError, match=f"{letter} is arbitrary"):
        derive.prove(claim)
    assert derive.prove(claim, assume=f"{letter} is arbitrary").answers["holds"] is False


def test_two_spellings_of_one_symbol_refute_nothing():
    with pytest.raises(derive.InputError, match="read as one symbol"):
        derive.prove("sum(X_i*x_i) = Sxx")


def test_a_symbol_that_is_made_from_a_redefined_one_refutes_nothing():
    with pytest.raises(derive.InputError, match="made from the usual SSE"):
        derive.prove("MSE = Syy/(n - 2)", let="SSE = Syy")


def test_a_counterexample_says_how_it_read_the_claim_and_what_would_save_it():
    page = " ".join(derive.prove("tr(H) = p + 1", **MULTIPLE).render().split())
    assert "H is the hat matrix; p is the number of coefficients" in page
    assert "It does hold if p is the number of predictors" in page


def test_a_design_is_refuted_by_effects_that_sum_to_zero():
    values = derive.prove("E(MSA) = sigma^2", model="y ~ C(A)*C(B)").answers["counterexample"]["values"]
    effects = [name for name in values if "alpha" in name or "beta" in name]
    assert effects == ["alpha_i"]
    assert sum(map(float, values["alpha_i"].strip("()").replace("−", "-").split(","))) == 0


def test_a_premise_in_words_stands_for_equations():
    assert declared("A and B_{1,2} are symmetric matrices") == [("A' = A", ""), ("B_{1,2}' = B_{1,2}", "")]
    assert declared("c is a constant") == [("c", "constant")]
    assert declared("A = B") == []


def test_any_letter_that_ends_a_regression_is_its_error():
    solution = derive.prove("E(ybar) = beta0 + beta1*xbar", assume="y_i = beta0 + beta1*x_i + mu_i")
    assert solution.answers["holds"] and "E(μᵢ) = 0" in solution.render()


@pytest.mark.parametrize(
    ("claim", "premise"),
    [("Cov(U, W) = 0", "E(U*W) = E(U)*E(W)"), ("Cov(U + W, U - W) = 0", "Var(U) = Var(W)")],
)
def test_a_premise_may_give_one_moment_by_way_of_others(claim, premise):
    assert derive.prove(claim, assume=premise).answers["holds"]


def test_moments_that_are_given_in_a_circle_are_refused():
    with pytest.raises(derive.InputError, match="in terms of itself"):
        derive.prove("Var(U) = 1", assume=["Var(U) = Var(W)", "Var(W) = Var(U)"])


def test_a_design_is_stated_with_its_side_conditions():
    assert "nᵢαᵢ = 0" in derive.find("E(MSTR)", model="y ~ C(A)").render()


@pytest.mark.parametrize(
    ("quantity", "options", "message"),
    [
        ("d/dx g(2x)", {}, "what the function g is"),
        ("Var(h(X))", {"assume": "Var(X) = 2"}, "what the function h is"),
        ("dy/dx", {"assume": "log(y) = a + c log(x)"}, "depending on x"),
        ("d/dw_1 (w'w + w_1)", {}, "as an entry of w"),
        ("Var(b1)", {"assume": ["eps_i = x_i v_i", "Var(v_i) = 1"]}, "implies for moments"),
        ("E(S^2)", {"assume": "X_i ~ N(mu, 1) iid"}, "Nothing links the premise"),
        ("Cov(Ubar, Wbar)", {"assume": "Cov(U_i, W_i) = c"}, "pairs two variables"),
        ("E(Ybar_..)", {"assume": "alpha_1 = 0"}, "implies for moments"),
        ("E(MSE)", {"let": "SSE = sum((y_i - ybar)^2)"}, "a new meaning"),
        ("E[b1 - beta1]^2", {}, "books differ"),
        ("a", {"maximizing": "sum((y_i - a)^2)"}, "no maximum"),
        ("a", {"minimizing": "(a + 1)^2", "assume": "a > 0"}, "breaks an inequality"),
    ],
)
def test_no_answer_is_given_that_would_ignore_part_of_the_question(quantity, options, message):
    with pytest.raises(derive.InputError, match=message):
        derive.find(quantity, **options)


def test_a_random_predictor_is_not_taken_for_fixed():
    premises = ["Var(X_i) = 1", "X_i is arbitrary"]
    assert derive.prove("Cov(X_i, eps_j) = 0", assume=premises).answers["holds"] is False


@pytest.mark.parametrize("claim", ["E(Y | X = a) = E(Y | X = c)", "E(y_i | x_i = a) - E(y_i | x_i = c) = 0"])
def test_conditions_at_two_places_are_not_taken_for_one(claim):
    with pytest.raises(derive.InputError, match="condition"):
        derive.prove(claim)


@pytest.mark.parametrize(
    ("claim", "cause"),
    [
        (r"\frac{\partial Q}{\partial \beta_0} = 0", "Nothing in Q"),
        (r"\frac{\partial \log L}{\partial \beta_0} = 0", "as depending on β₀"),
        (r"\frac{\partial Y_i}{\partial X_i} = 0", "as depending on Xᵢ"),
        (r"\frac{\partial Var(b_1)}{\partial \sigma} = 0", "with respect to σ²"),
        (r"\sum_{j=1}^p \beta_j^2 = \sum_{j=0}^p \beta_j^2", "different predictors"),
        (r"\sum_{j=1}^p \beta_j^2 = \sum_{k=1}^d \beta_k^2", "different predictors"),
    ],
)
def test_a_claim_is_not_proved_by_dropping_what_was_not_understood(claim, cause):
    with pytest.raises(derive.InputError, match=cause):
        derive.prove(claim)


@pytest.mark.parametrize(
    "claim",
    [
        r"\frac{\partial (y'y)}{\partial \beta} = 0",
        r"\frac{\partial E(b_1)}{\partial \beta_1} = 1",
        r"\frac{\partial Var(b_1)}{\partial \sigma^2} = 1/S_{xx}",
    ],
)
def test_a_derivative_of_what_the_model_explains_is_proved(claim):
    assert derive.prove(claim).answers["holds"]


@pytest.mark.parametrize(
    ("claim", "premise", "cause"),
    [
        ("E(b1) = beta1", r"Cov(x, u) \ne 0", "contradicts"),
        ("E(b0) = beta0", r"E(eps_i) \ne 0", "contradicts"),
        ("E(b) = beta", r"E(X'eps) \ne 0", "contradicts"),
        ("Var(b1) = sigma^2/Sxx", r"Cov(eps_i, eps_j) \ne 0", "contradicts"),
        ("E(b1) = beta1", "x_i = z_i + eps_i", "implies for moments"),
        ("E(b1) = beta1", "eps_i = gamma x_i + v_i", "implies for moments"),
        ("Var(b1) = sigma^2/Sxx", "x_i is random", "given X"),
        ("Var(b1) = sigma^2/Sxx", "beta_1 is random", "as fixed"),
        ("Var(b1) = sigma^2/Sxx", "y_i is binary", "only part"),
        ("Cov(e_i, e_j) = -sigma^2 h_ij", "i = j", "two different cases"),
    ],
)
def test_a_default_that_a_premise_denies_proves_nothing(claim, premise, cause):
    with pytest.raises(derive.InputError, match=cause):
        derive.prove(claim, assume=premise)


@pytest.mark.parametrize(
    ("claim", "premise"),
    [
        ("Var(b1 | X) = sigma^2/Sxx", "x_i is random"),
        ("E(b | X) = beta", "X is random"),
        ("b1 = beta1 + sum((x_i - xbar) u_i)/Sxx", r"Cov(x, u) \ne 0"),
    ],
)
def test_what_does_not_need_the_denied_default_is_proved(claim, premise):
    assert derive.prove(claim, assume=premise).answers["holds"]


@pytest.mark.parametrize(
    ("claim", "premises"),
    [
        ("A = I", ["A is idempotent", "A is invertible"]),
        ("H = I", ["n = p"]),
        ("Var(X + Y) > Var(X) + Var(Y)", ["Corr(X, Y) > 0"]),
    ],
)
def test_a_counterexample_obeys_every_premise(claim, premises):
    assert derive.prove(claim, assume=premises).answers["holds"] is not False


@pytest.mark.parametrize(
    ("claim", "premise"),
    [("E(X) >= E(Y)", "X >= Y"), ("E(Z) = 0", "Z is centered"), ("b1 = beta1", "sigma^2 = 0")],
)
def test_a_premise_that_is_not_used_in_full_refutes_nothing(claim, premise):
    with pytest.raises(derive.InputError, match=r"implies for moments|only part"):
        derive.prove(claim, assume=premise)
