"""Random models, with design matrices built here so that statsmodels can fit them without the product."""

from dataclasses import dataclass

import numpy as np
import statsmodels.api as sm
from hypothesis import strategies as st

ROWS = 30
LEVELS = ["high", "low", "mid"]
SHAPES = [
    ["x"],
    ["x", "z"],
    ["z", "w", "x"],
    ["x", "I(x^2)"],
    ["x", "z", "x:z"],
    ["log(x)", "z"],
    ["x", "g"],
    ["g", "z", "w"],
    ["x", "g", "x:g"],
    ["x", "z", "w", "g"],
]


@dataclass
class Case:
    model: str
    terms: list[str]
    has_intercept: bool
    data: dict
    options: dict
    complete: dict
    """The columns, without the rows that have a missing value."""
    codes: np.ndarray
    response: np.ndarray

    def design(self, centered=False):
        x, z, w = (self.complete[name] for name in "xzw")
        log = np.log(x)
        if centered:
            x, z, w, log = (column - column.mean() for column in (x, z, w, log))
        columns = {"x": x, "z": z, "w": w, "I(x^2)": x**2, "x:z": x * z, "log(x)": log}
        columns |= {"g": self.codes, "x:g": x[:, None] * self.codes}
        ones = [np.ones(len(x))] * self.has_intercept
        return np.column_stack([*ones, *(columns[term] for term in self.terms)])

    def fit(self, centered=False):
        return sm.OLS(self.response, self.design(centered)).fit()


@st.composite
def cases(draw):
    terms = draw(st.sampled_from(SHAPES))
    random = np.random.default_rng(draw(st.integers(0, 10_000)))
    data = {name: random.uniform(1, 9, ROWS).round(2).tolist() for name in "yxzw"}
    data["g"] = random.permutation(LEVELS * (ROWS // 3)).tolist()
    kept = np.ones(ROWS, bool)
    if draw(st.booleans()):
        data["y"][4] = data["y"][11] = None
        kept[[4, 11]] = False
    complete = {name: np.array(data[name], float)[kept] for name in "yxzw"}
    groups = np.array(data["g"])[kept]

    is_effect, reference = draw(st.booleans()), draw(st.sampled_from([None, *LEVELS]))
    omitted = reference or LEVELS[-1 if is_effect else 0]
    codes = np.column_stack(
        [1.0 * (groups == level) - is_effect * (groups == omitted) for level in LEVELS if level != omitted]
    )
    options = {"coding": "effect" if is_effect else None, "reference": reference and f"g={reference}"}
    has_intercept = "g" in terms or draw(st.integers(0, 3)) < 3
    is_logged = draw(st.booleans())
    left = "log(y)" if is_logged else "y"
    if set(terms) <= set("xzw") and draw(st.booleans()):
        model = f"{left} = " + " + ".join(
            ["b0"] * has_intercept + [f"b{at}*{term}" for at, term in enumerate(terms, 1)]
        )
    else:
        model = f"{left} ~ " + " + ".join(["0"] * (not has_intercept) + terms)
    response = np.log(complete["y"]) if is_logged else complete["y"]
    return Case(model, terms, has_intercept, data, options if "g" in terms else {}, complete, codes, response)
