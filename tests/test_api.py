import pandas as pd
import polars as pl
import pytest
import sympy

import derive
from derive.topics import TOPICS

POINTS = {"x": [1, 2, 3], "y": [2, 3, 7]}


@pytest.mark.parametrize("kind", [dict, pd.DataFrame, pl.DataFrame], ids=["dict", "pandas", "polars"])
def test_data_in_memory(kind):
    assert derive.solve("normal-equations", "y ~ x", data=kind(POINTS)).answers["coefficients"] == [-1, 2.5]


def test_a_notebook_shows_maths():
    solution = derive.solve("test", "y ~ x1 + x2", hypothesis="b1 = b2")
    assert solution.answers == {}
    assert "<math" in solution._repr_html_() and r"\beta" in solution._repr_markdown_()
    assert solution.steps[0]._repr_latex_().startswith("$$")


def test_sympy_agrees_with_an_exported_derivative():
    steps = [step.sympy for step in derive.solve("derivatives", "y ~ x").steps]
    criterion = next(step for step in steps if step.lhs == sympy.Symbol("Q"))
    slope = sympy.Symbol("beta_1")
    derived = next(step for step in steps if step.lhs == sympy.Derivative(criterion.lhs, slope))
    gap = (derived.rhs - criterion.rhs.diff(slope)).subs(sympy.Symbol("n"), 3)
    assert gap.doit().expand() == 0


@pytest.mark.parametrize("model", ["loss ~ air", "loss ~ air + temperature + acid"])
@pytest.mark.parametrize("topic", ["derivatives", "normal-equations", "centered", "test", "anova", "ems"])
def test_every_step_exports_to_sympy(topic, model):
    options = {"hypothesis": "b1 = 1"} if TOPICS[topic].required else {}
    steps = derive.solve(topic, model, data="stackloss", **options).steps
    assert steps and all(isinstance(step.sympy, sympy.Basic) for step in steps)


def test_an_unknown_option_is_refused():
    with pytest.raises(derive.InputError, match="hypothesis"):
        derive.solve("test", "y ~ x", hypotesis="b1 = 0")
