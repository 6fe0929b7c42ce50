"""A normal equation or a score equation comes from one derivative, with nothing solved."""

import pytest

import derive

WEIGHTED = "sum(w_i*(y_i - a - c*x_i)^2)"
LOGISTIC = {
    "let": "q_i = exp(a + c*x_i)/(1 + exp(a + c*x_i))",
    "maximizing": "sum(y_i*(a + c*x_i) - log(1 + exp(a + c*x_i)))",
}


@pytest.mark.parametrize(
    ("claim", "options"),
    [
        ("sum(w_i*y_i) = a*sum(w_i) + c*sum(w_i*x_i)", {"minimizing": WEIGHTED}),
        ("sum(x_i*(y_i - q_i)) = 0", LOGISTIC),
        ("sum(y_i) = sum(q_i)", LOGISTIC),
        ("(X'X + k*I)*beta = X'y", {"minimizing": "||y - X beta||^2 + k ||beta||^2"}),
    ],
)
def test_nothing_is_solved(claim, options):
    solution = derive.prove(claim, **options)
    assert solution.answers["holds"] is True
    assert "solve for" not in solution.render("text")


def test_a_near_miss_is_false():
    assert derive.prove("sum(y_i - a - c*x_i) = 0", minimizing=WEIGHTED).answers["holds"] is False


def test_under_a_constraint_a_derivative_need_not_vanish():
    claim = "sum(w_i*(y_i - a - c*x_i)) = 0"
    assert derive.prove(claim, minimizing=WEIGHTED, assume="a + c = 1").answers["holds"] is False


def test_a_penalty_is_not_chosen():
    page = derive.prove("sum(x_i*(y_i - c*x_i)) = k*c", minimizing="sum((y_i - c*x_i)^2) + k*c^2").render(
        "text"
    )
    assert "Here c is chosen" in page


def test_a_matrix_of_data_is_not_chosen():
    page = derive.prove("W'r = 0", let="r = y - W gamma", minimizing="||y - W gamma||^2").render("text")
    assert "Here γ is chosen" in page
