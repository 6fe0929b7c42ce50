"""Predictors that are dummies, are made from other columns, are numbered from 2, or come in factors."""

import numpy as np
import pytest

import derive

_THIN = ["X = U D V'", "U'U = I", "V'V = I"]
_FROM_TWO = {"model": "Y ~ X2 + X3"}
_OVERFITTED = {**_FROM_TWO, "assume": "Y_i = beta_1 + beta_2 X_{2i} + u_i"}


@pytest.mark.parametrize(
    ("claim", "options", "holds"),
    [
        ("b1 = ybar_1 - ybar_0", {"assume": "x is binary"}, True),
        ("b1 = ybar_0 - ybar_1", {"assume": "x is binary"}, False),
        ("b0 = ybar_0", {"model": "y ~ d", "assume": "d is a dummy"}, True),
        ("Sxx = n_0 n_1/n", {"assume": "X is binary"}, True),
        ("sum(w_i x_i^2) >= 0", {"assume": "w is positive"}, True),
        ("xbar > 0", {"assume": "x > 0"}, True),
        ("E(betahat_2) = beta_2", _OVERFITTED, True),
        ("E(betahat_3) = 0", _OVERFITTED, True),
        ("Var(betahat_2) >= sigma^2/S_22", _OVERFITTED, True),
        ("Var(betahat_3) = sigma^2 S_22/(S_22 S_33 - S_23^2)", _FROM_TWO, True),
        ("R^2 >= S_{2y}^2/(S_22 S_yy)", _FROM_TWO, True),
        ("Var(b1) = sigma^2/(4 sum((x_i - xbar)^2))", {"model": "y ~ z", "let": "z_i = 2 x_i + 3"}, True),
        ("Var(b1) = sigma^2/sum((x_i - xbar)^2)", {"model": "y ~ z", "let": "z_i = 2 x_i + 3"}, False),
        ("H = U U'", {"assume": _THIN}, True),
        ("H = U U'", {"let": _THIN[0], "assume": _THIN[1:]}, True),
        ("b = V D^(-1) U'y", {"assume": _THIN}, True),
        ("b = R Q'y", {"assume": ["X = Q R", "Q'Q = I"]}, False),
        ("b = R^(-1) Q'y", {"assume": ["X = Q R", "Q'Q = I"]}, True),
        ("V^(-1) = V'", {"assume": ["V'V = I", "V V' = I"]}, True),
        ("0 <= h_ii <= 1", {}, True),
        (r"\sum (\tilde y_i - \bar{\tilde y})^2 = 9 Syy", {"let": r"\tilde y_i = 3 y_i + 1"}, True),
    ],
)
def test_a_claim_about_such_predictors(claim, options, holds):
    assert derive.prove(claim, **options).answers["holds"] is holds


@pytest.mark.parametrize(
    ("quantity", "options", "answer"),
    [
        ("b1", {"assume": "x is binary"}, "ȳ₁ − ȳ₀"),
        ("Var(b1)", {"assume": "x_i^2 = x_i"}, "σ²(1/n₀ + 1/n₁)"),
        ("b1", {"assume": ["n = 3", "x_i = i"]}, "(y₃ − y₁)/2"),
        ("b", {"assume": _THIN}, "VD⁻¹U′y"),
        ("Cov(b)", {"model": "y ~ x + z", "assume": "sum(x_i) = 0"}, "σ²(X′X)⁻¹"),
        ("X_h", {"minimizing": "1/n + (X_h - Xbar)^2/Sxx"}, "X̄"),
    ],
)
def test_an_answer_is_in_the_terms_of_the_premises(quantity, options, answer):
    page = derive.find(quantity, **options).render("text")
    assert f"= {answer} ◀".lower() in page.lower()


def test_groups_are_not_named_for_an_answer_that_has_none():
    page = derive.find("Var(b1)", assume=["x is binary", "Var(eps_i) = sigma^2 (1 + x_i)"]).render("text")
    assert "n₁" not in page


def test_a_slope_of_a_dummy_is_the_difference_of_two_means(tmp_path):
    groups, responses = [0, 0, 1, 1, 1], [2, 4, 7, 9, 14]
    data = tmp_path / "groups.csv"
    data.write_text("x,y\n" + "\n".join(f"{x},{y}" for x, y in zip(groups, responses, strict=True)))
    found = derive.find("b1", data=data, model="y ~ x", assume="x is binary")
    assert found.answers["value"] == pytest.approx(np.polyfit(groups, responses, 1)[0])


def test_a_number_that_may_be_either_coefficient_is_not_refuted():
    with pytest.raises(derive.InputError, match="β₁ is the intercept"):
        derive.prove("Var(betahat_2) >= sigma^2/S_22", **_FROM_TWO)


_RESCALED = {"model": "W ~ Z", "let": ["W_i = (Y_i - a)/c", "Z_i = X_i/d"]}


@pytest.mark.parametrize(
    ("claim", "options", "holds"),
    [
        ("b1 = sum((x_i - xbar) w_i)/Sxx", {"model": "w ~ x"}, True),
        ("b1 = sum((x_i - xbar) u_i)/Sxx", {"model": "u ~ x"}, True),
        ("b1 = 3 sum((x_i - xbar) y_i)/Sxx", {"model": "w ~ x", "let": "w_i = 3 y_i + 1"}, True),
        ("b1 = sum((x_i - xbar) y_i)/Sxx", {"model": "w ~ x", "let": "w_i = 3 y_i + 1"}, False),
        ("b1 = d/c sum((X_i - Xbar) Y_i)/sum((X_i - Xbar)^2)", _RESCALED, True),
        ("b1 = c/d sum((X_i - Xbar) Y_i)/sum((X_i - Xbar)^2)", _RESCALED, False),
    ],
)
def test_a_response_has_its_own_letter_and_may_be_made_from_y(claim, options, holds):
    assert derive.prove(claim, **options).answers["holds"] is holds


def test_a_model_in_capitals_is_printed_in_them():
    page = derive.find("b1", **_RESCALED).render("text")
    assert "Zᵢ = Xᵢ/d" in page
    assert "Q = Σ(Wᵢ − β₀ − β₁Zᵢ)²" in page


def test_a_difference_of_two_fitted_values_is_left_as_the_slope():
    page = derive.find("f(1, z) - f(0, z)", let="f(x, z) = b0 + b1*x + b2*z", model="y ~ x + z")
    assert "= b₁ ◀" in page.render("text")


@pytest.mark.parametrize(
    ("claim", "holds"), [("b1 = Sxy/Syy", True), ("b1 = r s_x/s_y", True), ("b1 = Sxy/Sxx", False)]
)
def test_the_reverse_regression_keeps_the_letters_of_its_sums(claim, holds):
    assert derive.prove(claim, model="x ~ y").answers["holds"] is holds


def test_the_reverse_regression_is_printed_in_its_own_letters():
    page = derive.find("b1", model="x ~ y").render("text")
    assert "Q = Σ(xᵢ − β₀ − β₁yᵢ)²" in page
    assert "b₁ = S_yx/S_yy" in page


_STANDARDIZED = {"model": "z ~ w", "let": ["w_i = (x_i - xbar)/s_x", "z_i = (y_i - ybar)/s_y"]}


@pytest.mark.parametrize(
    ("claim", "options", "holds"),
    [
        ("b1 = Sxy/(2 Sxx)", {"model": "y ~ z", "let": "z_i = 2 x_i + 3"}, True),
        ("b1 = S_xy/S_xx", {"model": "y ~ z", "let": "z_i = 2 x_i + 3"}, False),
        ("b0 = 0", _STANDARDIZED, True),
        ("b1 = r_xy", _STANDARDIZED, True),
    ],
)
def test_the_summaries_of_a_source_are_not_those_of_the_model(claim, options, holds):
    assert derive.prove(claim, **options).answers["holds"] is holds
