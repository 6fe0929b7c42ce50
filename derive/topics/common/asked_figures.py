"""Summary figures that are asked for by name, such as sxx or se_b1, where a topic has no such answer."""

from typing import Any

from derive.model import symbols as s
from derive.model.given import key_of, named_figures
from derive.model.model import Model
from derive.model.reported_figures import Reported
from derive.model.summary_figures import relations
from derive.steps.graph import overlap
from derive.steps.work import Work
from derive.topics import Topic
from derive.topics.common.opening import Worked, name_predictors
from derive.topics.common.variances import diagonal, error_by_matrices
from numeric.expression.tree import Call, Definition, Expr, Sym, call

TOPICS = ("normal-equations", "anova", "coefficients", "predict", "collinearity", "matrix", "residuals")
"""In these, every symbol is that of the ordinary least squares fit."""


def worked_out(worked: Worked) -> dict[str, Any]:
    """Adds their lines to the page, and returns their values."""
    work, model = worked.work, worked.work.setting.course
    if not (isinstance(model, Model) and model.is_linear and work.has_numbers):
        return {}
    others = [x for x in work.setting.asked if x.split(".")[0] not in worked.answers]
    others = [x for x in others if not any(overlap(x, name) for name in work.graph.names)]
    figures = named_figures(model) if others else {}
    asked = {x: figures[key_of(x)] for x in others if key_of(x) in figures}
    formulas = filter(None, (_formula(model, x) for x in asked.values()))
    used = {x for formula in formulas for x in formula.walk()}
    found = {}
    # One that another needs comes first, or it would be quoted from the data and never worked out.
    for name in sorted(asked, key=lambda x: asked[x].quantity not in used):
        work.section("Further figures")
        found[name] = _one(work, model, asked[name], name)
    return found


def in_symbols(topic: Topic, model: object, name: str) -> Expr | None:
    """What to call a figure that has no name in words, such as ΣXY for sum_xy."""
    if topic.name not in TOPICS or topic.label(name) != name.replace("_", " "):
        return None
    figure = named_figures(model).get(key_of(name)) if isinstance(model, Model) else None
    return figure.quantity if figure else None


def _formula(model: Model, figure: Reported) -> Expr | None:
    return next((x.right for x in (*figure.relations, *relations(model)) if x.left == figure.quantity), None)


def _one(work: Work, model: Model, figure: Reported, name: str) -> float:
    quantity = figure.quantity
    if given := work.setting.given:
        quantity = given.spelling.get(quantity, quantity)
        work.require(quantity)
        work.show(quantity)
        with work.answering(name):
            return work.chain(quantity).evaluate("as found")
    if any(x.is_numeric and quantity in x.subjects for x in work.graph.nodes):
        return float(work.value(quantity))
    name_predictors(work, model)
    formula = _formula(model, figure)
    if isinstance(quantity, Call):
        (own,) = (p for p in model.parameters if p.estimate == quantity.arguments[0])
        formula = (
            s.MSE * diagonal(model, own)
            if quantity.name == "s2"
            else formula or error_by_matrices(model, own)
        )
    for p in (
        p for p in model.parameters if formula and call("s", p.estimate) in (*formula.walk(), quantity)
    ):
        work.settle(call("s", p.estimate), error_by_matrices(model, p))
    if formula and isinstance(quantity, Sym) and quantity not in work.scope.definitions:
        work.declare(Definition(quantity, formula))
    with work.answering(name):
        chain = work.formula(quantity, formula, "its formula") if formula else work.chain(quantity)
        return chain.evaluate(
            "evaluate" if formula else "from the data", second=formula if isinstance(quantity, Call) else None
        )
