"""Certified values from NIST's Statistical Reference Datasets for linear regression."""

from decimal import Decimal

import pytest

import derive

QUINTIC = "y ~ x + x^2 + x^3 + x^4 + x^5"


@pytest.mark.parametrize("ratio", ["1", "0.1"], ids=["Wampler1", "Wampler2"])
def test_wampler_polynomials_are_recovered_exactly(ratio):
    coefficients = [Decimal(ratio) ** power for power in range(6)]
    y = [str(sum(b * x**power for power, b in enumerate(coefficients))) for x in range(21)]
    found = derive.solve("normal-equations", QUINTIC, data={"x": list(range(21)), "y": y}).answers
    assert found["coefficients"] == [float(b) for b in coefficients]
    assert found["sse"] == 0


def test_longley_to_fourteen_digits():
    certified = [
        *(-3482258.63459582, 15.0618722713733, -0.358191792925910e-1, -2.02022980381683),
        *(-1.03322686717359, -0.511041056535807e-1, 1829.15146461355),
    ]
    found = derive.solve("normal-equations", "employed ~ .", data="longley").answers
    assert found["coefficients"] == pytest.approx(certified, rel=1e-14, abs=0)
    table = derive.solve("anova", "employed ~ .", data="longley").answers
    assert [table["rmse"], table["r2"], table["f"]] == pytest.approx(
        [304.854073561965, 0.995479004577296, 330.285339234588], rel=1e-14, abs=0
    )


def test_noint1():
    data = {"x": list(range(60, 71)), "y": list(range(130, 141))}
    found = derive.solve("normal-equations", "y ~ 0 + x", data=data).answers
    assert found["coefficients"] == pytest.approx([2.07438016528926], rel=1e-14, abs=0)
