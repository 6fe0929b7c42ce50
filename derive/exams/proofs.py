"""A `prove` or `find` part: derived once, stated in a teacher's words, and evaluated in each version."""

from collections.abc import Iterator, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from derive.document import Block, Display, Document, Step, Text, is_small_print, listed, text
from derive.exams.part_letters import operators_of, with_letters
from derive.exams.spec import TYPED, ProofPart
from derive.model import symbols as s
from derive.model.assignments import Figure
from derive.model.model import Model
from derive.model.problem import Problem
from derive.notation.plain import plain
from derive.notation.style import HAT, KUTNER, Notation
from derive.questions.answer_page import AnswerPage
from derive.questions.answer_values import claim_answers, quantity_answers
from derive.questions.answering import Answerer, Finding
from derive.questions.premises_used import premises_used
from derive.questions.printed_letters import own_notation
from derive.questions.question import Question
from derive.questions.reading import read
from derive.questions.typed_question import Typed
from derive.questions.with_numbers import numbers_of
from derive.rules.lemmas.syllabus import quotable
from derive.solving import printed_nodes
from derive.steps.calculator import Calculator, calculators_used
from numeric.errors import InputError
from numeric.expression import tree
from numeric.expression.indices import free_indices
from numeric.expression.shapes import has_matrix
from numeric.expression.tree import Expr, Relation, Sym, equal

Earlier = Mapping[Relation, str]
"""The results that a part may quote, each with the letter of the part that showed it."""


class Proved(NamedTuple):
    """A part in one version."""

    premises: list[Text]
    """Sentences."""
    task: Text
    solution: tuple[Block, ...]
    answers: Mapping[str, Any]
    results: list[Relation]
    values: dict[Expr, Any]
    """The number, or the list of them, of each quantity that has one."""
    calculator: Calculator | None
    notation: Notation


class _KeyPage(AnswerPage):
    def _ask(self, findings: Sequence[Finding], is_claim: bool) -> None:
        """The paper has asked already."""

    def _state_premises(self, findings: Sequence[Finding]) -> None:
        """The paper states them."""


@dataclass(eq=False)
class Proof:
    """What all the versions share."""

    part: ProofPart
    typed: Typed
    answerer: Answerer
    findings: list[Finding]
    earlier: Earlier
    states_model: bool
    """The question's introduction does not."""

    @classmethod
    def of(
        cls,
        part: ProofPart,
        problem: Problem,
        options: Mapping[str, Any],
        earlier: Earlier,
        states_model: bool,
    ) -> "Proof":
        typed = Typed.of(part.topic == "prove", options[part.topic], options)
        question = read(typed, problem)
        earlier = {x: letter for x, letter in earlier.items() if {x, x.left}.isdisjoint(question.subjects)}
        question = replace(question, quotable=(*question.quotable, *earlier))
        answerer = Answerer(question, None, is_full=options.get("detail") == "full")
        findings = answerer.findings()
        for finding in findings:
            _require_derived(finding)
        return cls(part, typed, answerer, findings, earlier, states_model)

    def __post_init__(self) -> None:
        self._premises = list(self._stated())
        self._quoting = dict(self._steps_that_quote())
        self._notation: Notation | None = None

    @property
    def problem(self) -> Problem:
        """With no numbers."""
        return self.answerer.question.problem

    @property
    def results(self) -> list[Relation]:
        found = (x for finding in self.findings if finding.derivation for x in finding.derivation.equations)
        return [x for x in found if x.operator == "="]

    def version(self, problem: Problem, options: Mapping[str, Any]) -> Proved:
        """`problem` has the version's numbers."""
        answerer = copy(self.answerer)
        answerer.question = question = replace(answerer.question, problem=problem)
        numbers, chosen = numbers_of(question, options.get("truth"), options.get("at"))
        with calculators_used() as calculators:
            page = _KeyPage(answerer, numbers, chosen, is_brief=options.get("detail") == "answer")
            document, values = page.written(self.findings, self.typed.is_claim)
        notation = self._notation = self._notation or self._letters(document)
        if self.typed.is_claim:
            answers, results = (
                claim_answers(self.findings, notation),
                [x for x in question.subjects if isinstance(x, Relation)],
            )
        else:
            answers = quantity_answers(question, self.findings, values, notation)
            results = [x for x in self.results if x.left in question.subjects]
        has_value = answers.get("value") is not None
        solution = tuple(self._solution(document.blocks))
        shown = self._premises, self._task(chosen, has_value), solution, results
        premises, task, solution, stated = with_letters(
            shown, notation, keeps_all=self.part.notation in TYPED
        )
        found = {new.left: values[old] for old, new in zip(results, stated, strict=True) if has_value}
        return Proved(
            premises,
            task,
            solution,
            answers,
            stated,
            found,
            next(iter(calculators), None),
            operators_of(notation),
        )

    def _letters(self, page: Document) -> Notation:
        """A part in which no x or y was typed takes the case that the rest of the paper has."""
        letters, style = (
            self.answerer.question.letters,
            {"kutner": KUTNER, "hat": HAT}.get(self.part.notation),
        )
        if self.part.notation == "lower case" and not any(x.name in ("X", "Y") for x in letters.spellings):
            letters = copy(letters)
            letters.spellings = {**letters.spellings, s.Y: s.Y.but(name="y")}
        return own_notation(letters, self.typed, printed_nodes(page), style)

    def _solution(self, blocks: Sequence[Block]) -> Iterator[Block]:
        """Without the figures, which the paper states, or the line on what was checked."""
        for at, block in enumerate(blocks):
            if not isinstance(block, Display):
                yield from [] if is_small_print(block) else [block]
            elif at or any(step.status != "definition" for step in block.steps):
                yield Display(tuple(map(self._with_source, block.steps)))

    def _with_source(self, step: Step) -> Step:
        if not (letters := self._quoting.get(step.statement)):
            return step
        parts = listed([f"({letter})" for letter in letters])
        return replace(step, reason=text("{}, from part{} {}", step.reason, "s" * (len(letters) > 1), parts))

    def _steps_that_quote(self) -> Iterator[tuple[Expr, list[str]]]:
        letters = {
            frozenset((known.left, known.right)): letter
            for result, letter in self.earlier.items()
            for known in quotable(result, ())
        }
        parts = (x for finding in self.findings if finding.derivation for x in finding.derivation.in_order())
        for step in (step for part in parts for stage in part.stages for step in stage.inferences):
            quoted = letters.keys() & {frozenset((x.left, x.right)) for x in step.facts}
            yield step.statement, sorted({letters[sides] for sides in quoted})

    def _stated(self) -> Iterator[Text]:
        """The model, the author's definitions and premises, and the usual assumptions that are used."""
        question = self.answerer.question
        own = [x.statement for x in question.premises if x.is_own]
        usual = [x for x in premises_used(question, self.findings) if x not in own]
        if isinstance(model := question.course, Model):
            fitted = _equation(model, in_matrices=any(map(has_matrix, [question.mentioned, *usual])))
            reach = question.scope.reach(question.mentioned)
            is_fitted = not reach.isdisjoint([*model.estimates, s.ESTIMATES, s.HAT, s.LEVERAGE.family])
            if is_fitted and self.states_model:
                yield text("The model {} is fitted by least squares.", fitted)
            if is_fitted or not self.states_model:
                usual = [x for x in usual if x.left != fitted.left]
            if self.states_model and (legend := _legend(question, model)):
                yield text("Here {}.", legend)
        if question.lets:
            yield text("Let {}.", listed([equal(x.symbol, x.body) for x in question.lets]))
        if own:
            is_truth = isinstance(model, Model) and own[0].left in (s.Y, s.RESPONSES)
            yield text("Suppose that {}{}.", "in truth " * is_truth, listed(list(map(_premise, own))))
        if usual:
            yield text("Assume {}that {}.", "also " * bool(own), listed(list(map(_premise, usual))))
        if allowed := [x for x in question.quotable if x not in self.earlier]:
            yield text("You may use {} without proof.", listed(list(allowed)))

    def _task(self, chosen: Mapping[Sym, Figure], has_value: bool) -> Text:
        question = self.answerer.question
        asked, unknowns = listed(list(question.subjects)), listed(list(question.unknowns))
        task = text("Show that {}." if self.typed.is_claim else "Find {}.", asked)
        if question.criterion:
            aim = text("{}", equal(question.criterion.symbol, question.criterion.body))
            if question.constraints:
                aim = text("{} subject to {}", aim, listed(list(question.constraints)))
            verb = "maximize" if self.typed.is_maximum else "minimize"
            if set(question.subjects) <= set(question.unknowns):
                task = text(
                    "Find the {} that {} {}.", unknowns, verb + "s" * (len(question.unknowns) == 1), aim
                )
            else:
                task = text("Let {} {} {}. {}", unknowns, verb, aim, task)
        if not has_value:
            return task
        where = listed([equal(symbol, figure.typed) for symbol, figure in chosen.items()])
        values = "their values" if question.subjects[1:] else "its value"
        return text("{} Give {}{}.", task, values, text(" when {}", where) if where else ())


def _require_derived(finding: Finding) -> None:
    if example := finding.counterexample:
        values = ", ".join([*map(plain, example.values), *(f"{x} = {at}" for x, at in example.where.items())])
        truth = f" In fact {plain(finding.derivation.result)}." if finding.derivation else ""
        raise InputError(
            f"The claim {plain(finding.subject)} is false. {f'With {values}, the' if values else 'The'} left "
            f"side is {plain(example.left)} and the right side is {plain(example.right)}.{truth}"
        )
    if finding.derivation is None:
        raise InputError(
            f"No derivation of {plain(finding.subject)} was found, so the part would have no key. "
            "Add a premise or a result under 'using', or give your own 'answer'."
        )


def _equation(model: Model, in_matrices: bool) -> Relation:
    if in_matrices or model.is_large:
        return equal(s.RESPONSES, s.DESIGN * s.BETAS + s.ERRORS)
    return equal(model.response, model.mean + s.ERROR)


def _legend(question: Question, model: Model) -> Text:
    """What the letters stand for, if the question is about cases and the columns have names."""
    reach = question.scope.reach(question.mentioned)
    if reach.isdisjoint(model.estimates) and not any(x.indices or x.shape != tree.SCALAR for x in reach):
        return ()
    names = [(s.Y, model.response_name), *((v.symbol, v.name) for v in model.variables if v.is_numeric)]
    said = [
        (x, model.descriptions[name].in_full if name in model.descriptions else name) for x, name in names
    ]
    return listed([text("{} is {}", x.at(), name) for x, name in said if len(name.rstrip("0123456789")) > 1])


def _premise(statement: Relation) -> Text:
    left, indices = statement.left, sorted(free_indices(statement.left))
    is_pair = isinstance(left, tree.Covariance) and len({getattr(x, "name", x) for x in left.children}) == 1
    if is_pair and len(indices) == 2:
        return text("{} for {}", statement, Relation(Sym(indices[0]), "!=", Sym(indices[1])))
    return text("{} for two different cases", statement) if is_pair and indices[1:] else (statement,)
