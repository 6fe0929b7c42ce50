"""The bundled data sets match their catalogue and their published analyses."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from statsmodels.formula.api import ols

from numeric.datasets import catalogue, dataset_files
from numeric.tables import load_table


def frame(name):
    return pd.read_csv(dataset_files()[name])


def test_every_file_is_catalogued():
    assert sorted(dataset.name for dataset in catalogue()) == list(dataset_files())


@pytest.mark.parametrize("dataset", catalogue(), ids=lambda dataset: dataset.name)
def test_the_catalogue_describes_the_file(dataset):
    table, expected = load_table(dataset.name), frame(dataset.name)
    assert (table.name, table.names, len(table)) == (dataset.name, tuple(dataset.columns), dataset.rows)
    for name in table.names:
        if table.is_numeric(name):
            assert table.numbers(name).floats() == pytest.approx(expected[name].to_numpy())
        else:
            levels, codes = table.levels(name)
            assert [levels[code] for code in codes] == expected[name].tolist()


@pytest.mark.parametrize(
    ("name", "model", "coefficients"),
    [
        ("cars", "distance ~ speed", [-17.5791, 3.9324]),
        ("trees", "volume ~ diameter + height", [-57.9877, 4.7082, 0.33925]),
        ("stackloss", "loss ~ air + temperature + acid", [-39.9197, 0.71564, 1.29529, -0.15212]),
        ("cement", "heat ~ x1 + x2", [52.577, 1.4683, 0.66225]),
        ("mtcars", "mpg ~ weight + power", [37.227, -3.8778, -0.031773]),
        ("plantgrowth", "weight ~ group", [5.032, -0.371, 0.494]),
    ],
)
def test_published_coefficients(name, model, coefficients):
    assert ols(model, frame(name)).fit().params.tolist() == pytest.approx(coefficients, rel=1e-4)


def test_longley_gives_nists_certified_intercept():
    fit = ols("employed ~ deflator + gnp + unemployed + armed + population + year", frame("longley")).fit()
    assert fit.params["Intercept"] == pytest.approx(-3482258.63459582)


def test_sleep_gives_students_mean_difference():
    sleep = frame("sleep")
    assert np.mean(sleep.drug2 - sleep.drug1) == pytest.approx(1.58)


def test_the_catalogue_loads_without_numpy():
    code = "import sys, numeric.datasets as d; d.catalogue(); sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
