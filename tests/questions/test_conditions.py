"""Conditional moments of single random variables."""

import pytest

import derive


@pytest.mark.parametrize(
    ("claim", "options", "holds"),
    [
        ("Var(Y) = E(Var(Y|X)) + Var(E(Y|X))", {}, True),
        ("E(g(x) u) = 0", {"let": "u = y - E(y|x)"}, True),
        ("E(U|X) = 0", {"assume": "E(U|X, Z) = 0"}, True),
        ("E((Y - g(X))^2) >= E((Y - E(Y|X))^2)", {}, True),
        ("Var(tY|X) = t^2 Var(Y|X)", {}, True),
        ("E(U|X, Z) = 0", {"assume": "E(U|X) = 0"}, False),
        ("E(U|X) = 0", {"assume": "E(U) = 0, Cov(X, U) = 0"}, False),
        ("Var(Y) = 4", {"assume": "Var(Y|X) = 4"}, False),
    ],
)
def test_claim(claim, options, holds):
    assert derive.prove(claim, **options).answers["holds"] is holds


@pytest.mark.parametrize(
    ("quantity", "premises", "answer"),
    [
        ("Var(Y)", "E(Y|X) = 2 + 3X, Var(Y|X) = 4, Var(X) = 1", "13"),
        ("E(XY|X)", [], "X*E(Y | X)"),
        ("Var(u/x | x)", "Var(u|x) = 5 x^2", "5"),
    ],
)
def test_quantity(quantity, premises, answer):
    assert derive.find(quantity, assume=premises).answers["text"] == answer


def test_a_law_is_not_shown_by_quoting_itself():
    steps = derive.prove("Var(Y) = E(Var(Y|X)) + Var(E(Y|X))").steps
    assert "total variance" not in {step.rule for step in steps}


@pytest.mark.parametrize("quantity", ["E(Y|X = 2)", "E(E(Y|X)|Z)", "E(E(b1|x))"])
def test_a_condition_that_cannot_be_read_is_never_dropped(quantity):
    with pytest.raises(derive.InputError, match="such a condition"):
        derive.find(quantity)


def test_a_table_that_is_not_normal_refutes_nothing_about_normal_variables():
    with pytest.raises(derive.InputError, match="only part"):
        derive.prove("E(Z^3|X) = 0", assume="X, Z ~ N(0, 1) independent")


@pytest.mark.parametrize("claim", ["E(eps|x) = 0", "Cov(eps, h(x)) = 0"])
def test_the_error_of_a_conditional_mean_may_be_called_epsilon(claim):
    assert derive.prove(claim, let="eps = y - E(y|x)").answers["holds"]
