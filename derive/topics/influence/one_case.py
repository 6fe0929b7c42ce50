"""One case's measure of influence, worked from its residual and its leverage."""

from collections.abc import Mapping
from fractions import Fraction
from typing import Any, NamedTuple

from derive.document import text
from derive.model import symbols as s
from derive.model.model import Model
from derive.steps.work import Work
from derive.topics.common.variances import diagonal
from numeric.arithmetic.exact import Floats
from numeric.expression.tree import Expr, Sym, call


class Case(NamedTuple):
    number: int
    residual: float
    changes: Floats
    """Each estimate, less its value without the case."""
    measures: Mapping[str, Any]


class Formulas:
    """For the case with this label."""

    def __init__(self, own: str) -> None:
        self.e, self.h = e, h = Sym("e", own), Sym("h", f"{own},{own}" if own.isdigit() else own + own)
        self.mse = mse = Sym("MSE", f"({own})")
        t = Sym("t", own)
        self.lines: dict[str, tuple[Sym, Expr, str]] = {
            "studentized": (Sym("r", own), e / call("sqrt", s.MSE * (1 - h)), "the studentized residual"),
            "deleted_mse": (
                mse,
                (s.SSE - e**2 / (1 - h)) / (s.N - s.P - 1),
                "the mean square without the case",
            ),
            "studentized_deleted": (t, e / call("sqrt", mse * (1 - h)), "the studentized deleted residual"),
            "dffits": (Sym("DFFITS", own), t * call("sqrt", h / (1 - h)), "the change in its fit"),
            "cooks_distance": (Sym("D", own), (e**2 / (s.P * s.MSE)) * (h / (1 - h) ** 2), "Cook's distance"),
        }


_RESTS_ON = {
    "studentized_deleted": ("deleted_mse",),
    "dffits": ("deleted_mse", "studentized_deleted"),
    "dfbetas": ("deleted_mse",),
}


def work_out(work: Work, model: Model, case: Case, name: str) -> None:
    """The result must agree with the measure that refitting has confirmed."""
    formulas = Formulas(own := str(case.number))
    e, h, mse = formulas.e, formulas.h, formulas.mse

    def record(symbol: Sym, value: float) -> None:
        work.calculator.routes.assign(symbol, Fraction(value))

    def line(symbol: Sym, formula: Expr, reason: Any, expected: float | None = None) -> None:
        if expected is not None:
            record(symbol, expected)
        work.chain(symbol).stated(formula, reason).evaluate(second=formula if expected is None else symbol)

    record(e, case.residual)
    record(h, case.measures["leverage"])
    work.show(*([h] if name == "leverage" else [e, h]), reason=f"of case {own}, from the fit")
    for needed in filter(formulas.lines.__contains__, (*_RESTS_ON.get(name, ()), name)):
        line(*formulas.lines[needed], case.measures.get(needed))
    for at, parameter in enumerate(model.parameters if name == "dfbetas" else ()):
        b, label = parameter.estimate, f"{parameter.estimate.label}({own})"
        record(without := b.but(label=label), float(work.value(b)) - case.changes[at])
        work.show(b, without, reason="with and without the case", digits=5)
        formula = (b - without) / call("sqrt", mse * diagonal(model, parameter))
        line(Sym("DFBETAS", label), formula, text("for {}", parameter.label), case.measures[name][at])
