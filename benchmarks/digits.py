"""Digits kept on NIST's Statistical Reference Datasets, beside statsmodels: python benchmarks/digits.py"""

from collections.abc import Iterator, Sequence
from decimal import Decimal
from importlib import resources
from math import log10

import pandas
import statsmodels.formula.api as statsmodels

import derive

CERTIFIED_DIGITS = 15
QUINTIC = "y ~ x + I(x**2) + I(x**3) + I(x**4) + I(x**5)"
LONGLEY = [
    *(-3482258.63459582, 15.0618722713733, -0.358191792925910e-1, -2.02022980381683),
    *(-1.03322686717359, -0.511041056535807e-1, 1829.15146461355),
]


def cases() -> Iterator[tuple[str, str, pandas.DataFrame, list[float]]]:
    """Each set's name, model, data and certified coefficients."""
    rows = pandas.DataFrame({"x": range(60, 71), "y": range(130, 141)})
    yield "NoInt1", "y ~ 0 + x", rows, [2.07438016528926]
    with resources.files("numeric.datasets").joinpath("longley.csv").open() as file:
        rows = pandas.read_csv(file)
    yield "Longley", "employed ~ " + " + ".join(rows.columns.drop("employed")), rows, LONGLEY
    for name, ratio in (("Wampler1", "1"), ("Wampler2", "0.1")):
        truth = [Decimal(ratio) ** power for power in range(6)]
        y = [float(sum(b * x**power for power, b in enumerate(truth))) for x in range(21)]
        yield name, QUINTIC, pandas.DataFrame({"x": range(21), "y": y}), list(map(float, truth))


def digits(found: Sequence[float], certified: Sequence[float]) -> float:
    """The log relative error of the worst coefficient."""
    error = max(abs(value / truth - 1) for value, truth in zip(found, certified, strict=True))
    return -log10(max(error, 10**-CERTIFIED_DIGITS))


if __name__ == "__main__":
    print("| Set | derive | statsmodels |\n| --- | --- | --- |")
    for name, model, rows, certified in cases():
        ours = derive.solve("normal-equations", model, data=rows).answers["coefficients"]
        theirs = list(statsmodels.ols(model, rows).fit().params)
        print(f"| {name} | {digits(ours, certified):.1f} | {digits(theirs, certified):.1f} |")
