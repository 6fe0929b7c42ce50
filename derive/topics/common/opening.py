"""How every solution begins and ends: the model, what its symbols stand for, and the answers."""

from collections.abc import Mapping, Sequence
from typing import Any

from derive.document import Bullets, Code, Document, Text, listed, text
from derive.model import symbols as s
from derive.model.given import Given
from derive.model.model import Model, Parameter, Variable
from derive.model.one_way import totals_legend
from derive.model.problem import Problem
from derive.model.summary_figures import predictors
from derive.steps.graph import ASSUMPTIONS, OPENING
from derive.steps.work import Work
from derive.syntax.wilkinson import columns_in
from derive.topics.common.answer_keys import Positions
from numeric.expression import tree
from numeric.expression.tree import Expr, Sym, equal
from numeric.frozen_records import record

SPARE_NAME = "a name for this term"
"""The reason of a line that the given figures do not need, and so that no question states."""
USUAL_ERRORS = (
    "The predictors are fixed. The errors have mean zero and a common variance, and are uncorrelated:"
)


@record
class Worked:
    document: Document
    answers: Mapping[str, Any]
    work: Work
    parameters: Sequence[Parameter] = ()
    """Those that its lists of answers follow, where they are not the model's own."""
    positions: Positions | None = None

    def differ(self, left: Expr, right: Expr) -> bool:
        """Whether the data show two expressions in the solution's symbols to be unequal."""
        return self.work.verifier.refutes(self.work.scope, left, right)


def finish(
    work: Work,
    title: str,
    answers: Mapping[str, Any],
    parameters: Sequence[Parameter] = (),
    positions: Positions | None = None,
) -> Worked:
    return Worked(work.document(text(title)), answers, work, parameters, positions)


def introduce(work: Work, problem: Problem, heading: str = "Model") -> None:
    """The model as typed, and what its symbols stand for."""
    model = problem.model
    work.section(heading, answers=OPENING)
    legend = _legend(model) or (", with every other column as a predictor",) * model.text.endswith(".")
    work.say("The model is {}{}.{}", Code(model.text), legend, source(problem))
    if codes := [v for v in _unexplained(model) if not v.is_numeric]:
        work.add(Bullets(tuple(text("{} is {}.", v.symbol.at(), _meaning(model, v)) for v in codes)))
    if model.is_large:
        rows = [(p.symbol, p.regressor, p.label) for p in model.parameters]
        work.table(("Parameter", "Multiplies", "Term"), rows, "lll")


def begin(problem: Problem, heading: str = "Model", *, in_matrices: bool = False) -> Work:
    work, model = Work(problem.setting()), problem.model
    introduce(work, problem, heading)
    define_response(work, model)
    if model.is_large or in_matrices:
        work.restate(s.RESPONSES, s.DESIGN * s.BETAS + s.ERRORS, "the model, in matrix form")
    else:
        work.restate(model.response, model.mean + s.ERROR, "the model")
    if given := work.setting.given:
        if work.setting.asked and (given.cells or not _are_about_predictors(work, model, given)):
            work.end_answers()
            name_predictors(work, model, SPARE_NAME)
        else:
            name_predictors(work, model)
        with work.answering(OPENING):
            if given.groups:
                work.declare(*given.groups.definitions())
                work.say("{}", given.groups.legend())
            if given.cells:
                work.say("{}", given.cells.legend(list(given.figures), "jk"))
            state_figures(work, given)
    work.end_answers()
    return work


def _are_about_predictors(work: Work, model: Model, given: Given) -> bool:
    """As a mean or a sum of products is. An estimate or a sum of squares needs no predictor's name."""
    names = {x.family for x in (*predictors(model), *(v.symbol for v in model.variables))}
    reaches = (work.scope.reach(x) for x in given.figures if x not in (s.N, s.P))
    return any(
        own.isdisjoint(model.estimates) and any(x.but(accent="", indices=("i",)).family in names for x in own)
        for own in reaches
    )


def state_figures(work: Work, given: Given, group: str = "j") -> None:
    """`group` is the index that the page counts groups by."""
    if given.has_totals:
        work.say("{}", totals_legend(group, given.figures))
    work.suppose(tree.Listing(tuple(equal(x, figure.typed) for x, figure in given.figures.items())), "given")


def name_predictors(work: Work, model: Model, reason: str = "a name for this predictor") -> list[Sym]:
    """One symbol for each slope's regressor, so that it has a mean to write."""
    names = predictors(model)
    for name, parameter in zip(names, model.slopes, strict=True):
        if name != parameter.regressor and name.family not in work.scope.definitions:
            work.define(name, parameter.regressor, reason)
    return names


def _unexplained(model: Model) -> list[Variable]:
    """The variables that need a legend. A large model's table names those that are regressors."""
    return [v for v in model.variables if not (model.is_large and v.symbol in model.regressors)]


def response_column(model: Model) -> str:
    """What Y stands for, before any transformation."""
    return columns_in(model.response_source)[0] if model.response_formula else model.response_name


def response_in_full(model: Model) -> str:
    """To follow "where Y is"."""
    words = model.descriptions.get(name := model.response_name)
    return words.in_full if words else "the response" if name.lower() == "y" else name


def define_response(work: Work, model: Model) -> None:
    if model.response_formula:
        work.define(model.response, model.response_formula, "the response that is fitted")


def _meaning(model: Model, variable: Variable) -> str:
    condition = variable.name if variable.level is None else model.at_level(variable.name, variable.level)
    if variable.contrast:
        opposite = model.at_level(variable.name, variable.contrast)
        return f"1 where {condition}, −1 where {opposite} and 0 elsewhere"
    return f"1 where {condition}, and 0 elsewhere"


def _legend(model: Model) -> Text:
    meanings = [(s.Y, response_column(model))]
    meanings += [(v.symbol, v.name) for v in _unexplained(model) if v.is_numeric]
    needed = [
        (symbol.at(), words.in_full if (words := model.descriptions.get(name)) else name)
        for symbol, name in meanings
        if name in model.descriptions or name.upper() != symbol.name + symbol.label
    ]
    return text(", where {}", listed([text("{} is {}", *pair) for pair in needed])) if needed else ()


def source(problem: Problem) -> Text:
    if problem.table is None:
        counts = [f"{len(levels)} levels of {name}" for name, levels in problem.model.levels.items()]
        if not counts or problem.model.has_named_levels:
            return ()
        return text(" The derivation is written for {}, numbered in sorted order.", listed(list(counts)))
    rows, dropped = len(problem.sample.table), problem.left_out
    subject = "1 row with a missing value is" if dropped == 1 else f"{dropped} rows with a missing value are"
    gaps = f" {subject} left out of every fit." * bool(dropped)
    return text(
        " The data are the {} cases of {}.{}",
        equal(s.N, rows),
        problem.table.name,
        gaps + leaving_out(problem),
    )


def leaving_out(problem: Problem) -> str:
    """A sentence, after a space, on the cases that the user has taken out."""
    cases = "".join(map(str, listed(list(map(str, problem.without)))))
    return f" Leave out case{'s' * (len(problem.without) > 1)} {cases}." * bool(cases)


def state_assumptions(work: Work) -> None:
    apart = tree.Covariance(s.ERROR, s.ERROR.at("j"))
    with work.answering(ASSUMPTIONS):
        work.say(USUAL_ERRORS)
        work.restate(tree.Expectation(s.ERROR), tree.ZERO, "assumption")
        work.restate(tree.Variance(s.ERROR), s.SIGMA2, "assumption")
        work.restate(apart, tree.ZERO, "assumption, for two different cases")


def state_matrices(work: Work, model: Model) -> None:
    work.say(
        "Stack the cases: {} holds the responses, {} the {} parameter{}, and {} one row of predictors "
        "for each case.",
        s.RESPONSES, s.BETAS, equal(s.P, model.p), "s" * (model.p > 1), s.DESIGN,
    )  # fmt: skip
