"""Each date of a series is a variable of its own. The answers are a textbook's for each series."""

import pytest

import derive

MOVING_AVERAGE = "y_t = mu + eps_t + theta*eps_{t-1}"


@pytest.mark.parametrize(
    ("quantity", "options", "text"),
    [
        ("Var(e_t + theta*e_{t-1})", {"assume": "e_t ~ (0, tau^2) iid"}, "tau^2*(1 + theta^2)"),
        ("Corr(y_t, y_{t-1})", {"assume": MOVING_AVERAGE}, "theta/(1 + theta^2)"),
        ("Cov(y_t, y_{t+2})", {"let": MOVING_AVERAGE}, "0"),
        ("Var(u_t - u_{t-1})", {"assume": ["Var(u_t) = 3", "Cov(u_t, u_s) = 1"]}, "4"),
    ],
)
def test_moments_of_a_moving_average(quantity, options, text):
    assert derive.find(quantity, **options).answers["text"] == text


def test_moments_of_a_stationary_autoregression():
    found = derive.find("E(y_t), Var(y_t), Corr(y_t, y_{t-2})", assume="y_t = c + rho*y_{t-1} + u_t")
    assert found.answers["text"] == "c/(1 - rho), sigma^2/(1 - rho^2), rho^2"


def test_first_differences_of_errors_are_correlated():
    assert derive.prove("Cov(v_i, v_{i-1}) = 0", let="v_i = u_i - u_{i-1}").answers["holds"] is False


@pytest.mark.parametrize(
    ("quantity", "options", "message"),
    [
        ("Var(u_t)", {"assume": "u_t = rho*u_{t-2} + e_t"}, "first order"),
        ("sum((e_t - e_{t-1})^2)", {}, "no sum"),
        ("Cov(u_t, u_{t-s})", {}, "as a number"),
        ("Var(y_t)", {"let": "y_t = rho*y_{t-1} + u_t", "assume": "y_0 = 0"}, "each of its dates as t"),
        *(
            (quantity, {"let": MOVING_AVERAGE}, "each of its dates as t")
            for quantity in ("Var(y_T)", "Var(y_3)", "Var(y_j)", "Var(y)", "Cov(y_t, y_s)", "Cov(y_t, eps_1)")
        ),
    ],
)
def test_other_uses_of_a_lag_are_refused(quantity, options, message):
    with pytest.raises(derive.InputError, match=message):
        derive.find(quantity, **options)


def test_an_autoregression_states_no_premise_of_the_regression():
    assert "β" not in derive.find("Var(y_t)", assume="y_t = rho*y_{t-1} + u_t").render("text")
