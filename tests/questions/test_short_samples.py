"""Samples that are written out. The answers were worked by hand."""

import pytest

import derive

_BOTH = "x = (1, 2, 6), y = (2, 1, 9)"


@pytest.mark.parametrize(
    ("quantity", "premises", "answer"),
    [
        ("b1", ["x = (1, 2, 3)"], "(y_3 - y_1)/2"),
        ("Var(b1)", ["x = (-1, 0, 0, 1)"], "sigma^2/2"),
        ("Var(e_2)", ["x = (1, 2, 3)"], "2*sigma^2/3"),
        ("Var(b0)", ["x = (1, 2, 3)", "Var(eps_i) = x_i*sigma^2"], "10*sigma^2/3"),
        ("h_22", ["x = (1, 2, 6)"], "17/42"),
        ("b0", [_BOTH], "-5/7"),
        ("e_2", [_BOTH], "-10/7"),
        ("SSE", [_BOTH], "24/7"),
        ("R^2", [_BOTH], "121/133"),
    ],
)
def test_quantity(quantity, premises, answer):
    assert derive.find(quantity, assume=premises).answers["text"] == answer


@pytest.mark.parametrize(("claim", "holds"), [("xbar = 2", True), ("xbar = 3", False), ("Sxx = n", False)])
def test_the_sample_size_is_known_to_the_prover(claim, holds):
    assert derive.prove(claim, assume="x = (1, 2, 3)").answers["holds"] is holds


def test_a_mean_is_quoted_with_its_arithmetic():
    assert "x̄ = (1 + 2 + 6)/3 = 3" in derive.find("b0", assume=_BOTH).render("text")


def test_predictors_that_are_not_given_stay_in_their_sums():
    answer = derive.find("b1", model="y ~ x1 + x2", assume="y = (1, 4, 2, 8)").answers["text"]
    assert answer == "(S_22*S_1y - S_12*S_2y)/(S_11*S_22 - S_12^2)"


@pytest.mark.parametrize(("quantity", "value"), [("SSE", "1/6"), ("R^2", "27/28"), ("MSE", "1/6")])
def test_totals_are_worked_through_to_a_number(quantity, value):
    # Of x = (1, 2, 3) and y = (1, 2, 4), where Sxx = 2, Sxy = 3 and Syy = 14/3.
    totals = "n = 3, sum(x_i) = 6, sum(y_i) = 7, sum(x_i^2) = 14, sum(x_i*y_i) = 17, sum(y_i^2) = 21"
    assert f"= {value} ◀" in derive.find(quantity, assume=totals).render("text")
