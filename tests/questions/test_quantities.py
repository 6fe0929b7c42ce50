"""`derive.find` against NumPy, and that its text reads back."""

import numpy as np
import pytest

import derive

X, Z = np.array([1.0, 3, 4, 6, 9, 10]), np.array([2.0, 1, 5, 3, 8, 4])
Y, W = np.array([2.5, 3, 7, 8.5, 15, 13]), np.array([1.0, 2, 1, 4, 2, 0.5])
DATA = {"x": X, "z": Z, "y": Y, "w": W}
LINE, PLANE = np.column_stack([X**0, X]), np.column_stack([X**0, X, Z])
SOLVER = np.linalg.pinv(LINE)


@pytest.mark.parametrize(
    ("quantity", "options", "value"),
    [
        ("b1", {}, SOLVER[1] @ Y),
        ("Var(b0)", {"truth": "sigma=2"}, 4 * SOLVER[0] @ SOLVER[0]),
        ("Var(b1)", {"assume": "Var(eps_i) = sigma^2/w_i", "truth": "sigma=3"}, 9 * SOLVER[1] ** 2 @ (1 / W)),
        (
            "Var(b1)",
            {"assume": "Cov(eps_i, eps_j) = rho*sigma^2", "truth": "sigma=1, rho=0.25"},
            SOLVER[1] @ (0.75 * np.eye(6) + 0.25) @ SOLVER[1],
        ),
        (
            "E(b0)",
            {"assume": "y_i = beta0 + beta1*x_i + gamma*z_i + eps_i", "truth": "beta0=1, beta1=2, gamma=3"},
            SOLVER[0] @ (1 + 2 * X + 3 * Z),
        ),
        (
            "a0, a1",
            {"minimizing": "sum(w_i*(y_i - a0 - a1*x_i)^2)"},
            np.linalg.solve(LINE.T * W @ LINE, LINE.T * W @ Y),
        ),
        (
            "theta",
            {
                "model": "y ~ x + z",
                "minimizing": "(y - X*theta)'(y - X*theta) + k*theta'theta",
                "truth": "k=2",
            },
            np.linalg.solve(PLANE.T @ PLANE + 2 * np.eye(3), PLANE.T @ Y),
        ),
    ],
)
def test_a_value_agrees_with_numpy(quantity, options, value):
    assert derive.find(quantity, data=DATA, **options).answers["value"] == pytest.approx(value)


@pytest.mark.parametrize(
    ("quantity", "options", "text"),
    [
        ("Var(b1)", {"model": "y ~ 0 + x"}, "sigma^2/sum(X_i^2)"),
        ("Var(b0 + b1*x_h)", {}, "sigma^2*(1/n + (x_h - xbar)^2/Sxx)"),
        ("Var(b)", {"model": "y ~ x1 + x2"}, "sigma^2*(X'*X)^(-1)"),
        ("Var(a*U + c)", {}, "a^2*Var(U)"),
        ("E(b)", {"assume": "eps ~ N(0, sigma^2*I)"}, "beta"),
        ("Var(U - W)", {"assume": "U, W ~ N(0, 2) iid"}, "4"),
        ("Var(X_1 + X_2)", {"assume": "X ~ N((1, 2)', [[2, 1], [1, 3]])"}, "7"),
        ("E(d/dbeta1 (sum(x_i*(y_i - beta1*x_i))))", {}, "-sum(x_i^2)"),
    ],
)
def test_the_text_is_a_textbooks_form_and_reads_back(quantity, options, text):
    answers = derive.find(quantity, **options).answers
    assert (answers["text"], answers["value"]) == (text, None)
    assert derive.prove(f"{quantity} = {text}", **options).answers["holds"]


def test_summary_figures_give_a_number():
    answers = derive.find("Var(b0)", given="n=10, xbar=2, sxx=8", truth="sigma=2").answers
    assert answers["value"] == pytest.approx(4 * (1 / 10 + 4 / 8))


def test_data_that_break_a_premise_are_refused():
    with pytest.raises(derive.InputError, match="do not satisfy"):
        derive.find("b0", data=DATA, assume="xbar = 0")


def test_a_restricted_minimum_agrees_with_numpy():
    shares = derive.find("a, c", data=DATA, minimizing="sum((y_i - a*x_i - c*z_i)^2)", assume="a + c = 1")
    (first,) = np.linalg.lstsq((X - Z)[:, None], Y - Z)[0]
    assert shares.answers["value"] == pytest.approx([first, 1 - first])

    criterion, row = "(y - X*theta)'(y - X*theta)", np.array([[0.0, 1, 1]])
    found = derive.find(
        "theta", data=DATA, model="y ~ x + z", minimizing=criterion, assume="[[0, 1, 1]]*theta = 2"
    )
    bordered = np.block([[PLANE.T @ PLANE, row.T], [row, 0]])
    assert found.answers["value"] == pytest.approx(np.linalg.solve(bordered, [*PLANE.T @ Y, 2])[:3])


def test_a_moment_under_a_wrong_model_is_found_in_parts():
    truth = {"assume": "y_i = beta0 + beta1*x_i + gamma*z_i + eps_i", "truth": "sigma=2, gamma=3"}
    left = Z - LINE @ SOLVER @ Z
    assert derive.find("E(SSE)", data=DATA, **truth).answers["value"] == pytest.approx(
        4 * 4 + 9 * left @ left
    )


def test_a_premise_that_does_not_shorten_the_result_is_left_out():
    assert derive.find("Var(b1)", assume="xbar = 0").answers["text"] == "sigma^2/Sxx"
    assert derive.find("Var(b0)", assume="xbar = 0").answers["text"] == "sigma^2/n"


@pytest.mark.parametrize(
    ("quantity", "premise"),
    [("Var(ybar)", "Cov(eps_i, eps_j) = rho*sigma^2"), ("Var(b)", "Var(eps_i) = sigma^2/w_i")],
)
def test_a_sum_that_skips_a_case_and_a_diagonal_matrix_reach_every_format(tmp_path, quantity, premise):
    solution = derive.find(quantity, assume=premise)
    for suffix in ("md", "tex", "html", "docx", "json"):
        solution.save(path := tmp_path / f"page.{suffix}")
        assert path.stat().st_size > 500
    assert all(step.sympy is not None for step in solution.steps)


@pytest.mark.parametrize("truth", ["y = X*beta + u", "y = X*beta + Z*gamma + u"])
def test_the_errors_of_a_true_model_in_matrices_are_random(truth):
    assert derive.find("Cov(u, uhat)", assume=truth).answers["text"] == "sigma^2*(I - H)"


def test_the_errors_of_a_wrong_model_are_not_those_of_the_fitted_one():
    wrong = "y_i = beta0 + beta1*x_i + gamma*z_i + eps_i"
    assert derive.prove("e = (I - H)*eps", assume=wrong).answers["holds"] is False


@pytest.mark.parametrize(
    ("quantity", "options", "expected"),
    [
        ("Sxx", {"assume": "x_i = i"}, "n*(n^2 - 1)/12"),
        ("b0", {"assume": "xbar = 0"}, "ybar"),
        ("E(N/n)", {"assume": "E(N) = n*p"}, "p"),
    ],
)
def test_an_answer_is_worked_out_under_the_premises(quantity, options, expected):
    assert derive.find(quantity, **options).answers["text"] == expected


def test_a_matrix_that_is_written_out_is_inverted():
    found = derive.find("A^(-1), det(A)", let="A = c*[[2, 1, 0], [1, 2, 1], [0, 1, 2]]", truth="c=3")
    matrix = 3 * np.array([[2, 1, 0], [1, 2, 1], [0, 1, 2]])
    *inverse, determinant = found.answers["value"]
    assert np.array(inverse) == pytest.approx(np.linalg.inv(matrix))
    assert determinant == pytest.approx(np.linalg.det(matrix))


def test_a_derivative_by_an_estimate_is_not_taken_at_the_solution():
    assert "sum" in derive.find(r"\partial/\partial b_0 \sum (y_i - b_0 - b_1 x_i)^2").answers["text"]


def test_an_omitted_regressor_of_a_population_model_is_random():
    found = derive.find("Cov(x, y)/Var(x)", let="y = a + b*x + c*z + u", assume="Cov(x, u) = 0")
    assert found.answers["text"] == "b + c*Cov(x, z)/Var(x)"
