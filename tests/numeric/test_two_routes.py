"""Both routes against statsmodels and hand values, and that `confirm` fails on a wrong number."""

from fractions import Fraction

import numpy as np
import pytest
import statsmodels.api as sm

from numeric.arithmetic.exact import Exact
from numeric.expression.tree import ONE, Definition, Rows, Sym
from numeric.fits.least_squares import QRFit, spanning_rows
from numeric.two_routes import Disagreement, Routes, confirm
from tests.prover.language import S, log, n, sym

x, y = sym("x", "i"), sym("y", "i")
XS, YS = [1, 2, 4, 7, 8, 11, 12, 15], [3, -1, 5, 2, 9, 14, 8, 21]


def routes_for(xs, ys):
    return Routes({x.family: Exact.of(xs), y.family: Exact.of(ys), n: Fraction(len(xs))}, {})


def test_both_fits_agree_with_statsmodels():
    routes, design = routes_for(XS, YS), Rows((ONE, x, log(x)), "i", n)
    truth = sm.OLS(YS, np.column_stack([np.ones(8), XS, np.log(XS)])).fit()
    exact, floats = routes.exact_fit(design, y), routes.float_fits(design, y)[0]
    for fit in (exact, floats):
        assert np.array(fit.coefficients, float) == pytest.approx(truth.params, rel=1e-10)
        assert np.array(fit.inverse, float) == pytest.approx(truth.normalized_cov_params, rel=1e-10)
        assert float(fit.sse) == pytest.approx(truth.ssr, rel=1e-10)
    assert floats.leverages == pytest.approx(truth.get_influence().hat_matrix_diag, rel=1e-10)


def test_a_dependency_names_the_columns_that_it_takes():
    design = Rows((ONE, x**2, x, 3 * x + 1), "i", n)
    assert routes_for(XS, YS).exact_fit(design, y).first_dependency() == (3, [0, 2])


def test_columns_are_exact():
    routes = routes_for([1, 2, 4], [0, 0, 0])
    assert routes.column(x - S(x) / n, 3).fractions() == [Fraction(k, 3) for k in (-4, -1, 5)]
    assert routes.column(x * S(2), 3).fractions() == [6, 12, 24]


def test_a_second_formula_must_agree():
    routes, squares = routes_for(XS, YS), S((x - S(x) / n) ** 2)
    assert routes.confirmed(squares, S(x**2) - S(x) ** 2 / n).item() == 174
    with pytest.raises(Disagreement):
        routes.confirmed(squares, S(x**2) - S(x) ** 2 / (n - 1))
    with pytest.raises(ZeroDivisionError):
        routes.exact(1 / (S(x) - 60))


@pytest.mark.parametrize(
    ("shift", "degree", "error"),
    [(0, 1, 1e-8), (10**6, 1, 1e-6), (1950, 2, 1e-6), (1950, 3, 1e-3), (30, 6, 1e-3)],
)
def test_ill_conditioning_raises_no_false_alarm_and_hides_no_mistake(shift, degree, error):
    routes = routes_for([value + shift for value in XS], YS)
    design = Rows(tuple(x**power for power in range(degree + 1)), "i", n)
    exact, runs = routes.exact_fit(design, y), routes.float_fits(design, y)
    found = [(b, [run.coefficients[at] for run in runs]) for at, b in enumerate(exact.coefficients)]
    for value, floats in [*found, (exact.sse, [run.sse for run in runs])]:
        assert confirm(value, floats) < error
        with pytest.raises(Disagreement):
            confirm(value * (1 + error), floats)


@pytest.mark.parametrize("runs", [[np.nan] * 3, [np.inf, 1, 1], [2, np.inf, 2], [2, np.nan, 2]])
def test_a_failed_float_run_confirms_nothing(runs):
    with pytest.raises(Disagreement):
        confirm(1, runs)


def test_chosen_rows_keep_a_rare_level():
    design = np.column_stack([np.ones(500), np.arange(500), np.arange(500) == 137])
    rows = spanning_rows(design, 10)
    assert (len(rows), np.linalg.matrix_rank(design[rows])) == (10, 3)


def test_results_that_differ_only_in_the_last_bit_have_a_difference_of_zero():
    routes, a, b = Routes({}, {}), Sym("a"), Sym("b")
    routes.record(a, Fraction(3, 10), [0.1 + 0.2] * 4)
    routes.record(b, Fraction(3, 10), [0.3] * 4)
    assert routes.confirmed(a - b, a - b).item() == 0


def test_refining_removes_the_rounding_of_long_sums():
    x = np.arange(200_000) % 1000 / 8
    fit = QRFit(np.column_stack([np.ones(len(x)), x]), 2000 + 3 * x)
    assert fit.refined() == pytest.approx([2000, 3], rel=1e-15, abs=0)


def test_a_dropped_result_is_gone_from_every_run():
    total, twice = Sym("T"), Sym("T") + Sym("T")
    routes = Routes({n: Fraction(8)}, {total: Definition(total, n + 1)})
    routes.settle(total, n, n)
    routes.drop(total)
    assert [run.item() for run in routes.floats(twice)] == [18] * 4
