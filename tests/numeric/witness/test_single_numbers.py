"""Arithmetic on single numbers agrees with the same arithmetic on arrays."""

from fractions import Fraction

import numpy as np
import pytest

from numeric.expression import tree as t
from numeric.witness import BALLS, FLOATS, Evaluator, World
from numeric.witness.single_numbers import SingleNumbers

A, B, C, X = t.Sym("a"), t.Sym("b"), t.Sym("c"), t.Sym("x", indices=("i",))
WORLD = World(
    {A: Fraction(5, 2), B: Fraction(-3), X.family: np.array([1, 2, 4]), A * B: Fraction(7)},
    {C: t.Definition(C, A - B / 4)},
)


@pytest.mark.parametrize("arithmetic", [BALLS, FLOATS])
@pytest.mark.parametrize(
    "expr",
    [
        t.call("sqrt", C**2 + t.call("abs", B)) / t.call("log", A) - B**3,
        1 + A * B,
        t.Sum((X - A) ** 2, "i", t.Num("3")) / C,
        X * A,
        t.column([A, C]) * B,
        t.call("F", t.Num("0.95"), 2, 9) * t.call("P", t.Relation(t.call("t_law", 7), "<", B)),
        t.call("sqrt", B),
        A / (B + 3),
    ],
)
def test_values_are_those_of_the_evaluator(expr, arithmetic):
    quick, usual = (kind(WORLD, arithmetic).evaluate(expr) for kind in (SingleNumbers, Evaluator))
    np.testing.assert_allclose(quick.data.astype(float), usual.data.astype(float), rtol=1e-14, strict=True)
