"""Sets one part of a version: its prompt, what it asks for, its choices, its marks and its room to write."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

from derive.document import (
    Block,
    Bullets,
    Display,
    Document,
    Figure,
    Heading,
    Paragraph,
    Strong,
    Table,
    Text,
    is_small_print,
    listed,
    text,
)
from derive.exams import choices, keys, marking, model_statement, prompts
from derive.exams.asking import MOST_ASKED, asked_of
from derive.exams.chains import chains_of
from derive.exams.exhibits import MOST_ROWS_PRINTED, data_table, figure_blocks
from derive.exams.paper import LETTERS, Asked, Choice, Marks, SetPart, led_by
from derive.exams.quantile_tables import quantiles_in
from derive.exams.redrawing import has_enough_slips
from derive.exams.spec import AuthorsPart, Part, ProofPart, TopicPart
from derive.exams.tolerances import with_tolerance
from derive.exams.workings import Calculation, Workings
from derive.model.binary import coded
from derive.model.model import Model
from derive.notation.plain import plain
from derive.solving import Derivation
from derive.steps.calculator import Calculator
from derive.steps.graph import ASSUMPTIONS, is_within
from derive.topics import find_topic
from derive.topics.common.asked_answers import Asking
from derive.topics.common.opening import leaving_out
from numeric.errors import InputError
from numeric.expression.tree import Expr, Relation, equal
from numeric.probability.randomness import Stream

if TYPE_CHECKING:
    from derive.exams.proofs import Proved

Earlier = dict[Relation | Table, Text]
"""What the parts before have worked out, each with the reason by which to quote it."""


_NUMERIC = ("test", "table", "anova", "plot", "outliers", "without_case")
"""Results that need no algebra where there are numbers."""


class TooFewSlips(Exception):
    """The draw breaks the rule of `redrawing`."""


@dataclass
class Solved:
    derivation: Derivation
    calculator: Calculator | None
    """What found its numbers."""
    ask: Sequence[str] = ()

    @property
    def answers(self) -> Mapping[str, Any]:
        return self.derivation.solution.answers

    @cached_property
    def statement(self) -> list[Block]:
        """Assumptions are spelled out only for algebra, and never where they are the answer."""
        blocks = list(model_statement.stated(self.derivation.solution.document))
        names = {key.split(".")[0] for key in self.ask}
        if not (ASSUMPTIONS in names or (names and names <= {*self.answers, *_NUMERIC} and self.answers)):
            return blocks
        return list(model_statement.without_assumptions(blocks, ASSUMPTIONS in names))

    @cached_property
    def figures(self) -> list[Expr]:
        return model_statement.figures_shown(self.derivation.solution.document)


class TopicSetting:
    """A part with a topic, in one version."""

    def __init__(self, part: TopicPart, options: Mapping[str, Any], solved: Solved, earlier: Earlier) -> None:
        self._part, self._found, self._answers = part, solved.derivation, solved.answers
        self._solved, self._whole = solved, self._found.solution.document
        topic, model = find_topic(part.topic), _model_of(self._found)
        self._words = prompts.Wording(topic, options, self._found, model)
        self._asked = (
            asked_of(topic, self._answers, part.ask, model, self._found.worked.positions)
            if self._found.problem.has_numbers
            else ()
        )
        wanted = part.ask
        if part.choices and self._asked and not wanted:
            wanted = (self._asked[0].name,)
            self._asked = tuple(x for x in self._asked if x.name in wanted)
        self._detail = part.detail or ("working" if wanted else "full")
        self._asking: Asking | None = None
        if wanted or self._detail != "full":
            self._asking = Asking(topic, self._found.worked, wanted, self._detail, earlier)
        self._solution = tuple(self._asking.body if self._asking else _without_asides(self._whole.blocks))
        if self._asking:
            self._solution = tuple(_without_repeated_tables(self._solution, earlier))
        calculator = solved.calculator if self._asked else None
        self._workings = Workings(self._whole, calculator, model) if calculator else None

    def results(self) -> list[Relation | Table]:
        """What a later part may quote."""
        if self._asking:
            return [*self._asking.excerpt.results, *(x for x in self._solution if isinstance(x, Table))]
        return [
            equal(*x.ends) for x in chains_of(Document((), self._solution).steps) if x.members and x.steps[1:]
        ]

    def set(
        self, introduction: model_statement.Introduction, file_stem: str, stream: Stream, by_rule: bool
    ) -> SetPart:
        part, asked, words = self._part, self._asked, self._words
        solution = self._solution
        steps = Document((), solution).steps
        looked_up = [x.statement for x in steps if self._found.problem.has_numbers and not x.is_arithmetic]
        offered: tuple[Choice, ...] = ()
        if part.choices and asked:
            calculation = self._calculation(by_rule)
            asked, offered = choices.numeric_choices(asked, calculation, part.choices, stream)
            task = (*words.conditions(asked), *text("What is {}?", words.sought(asked)))
            looked_up = list(calculation.values) if calculation else []
        elif part.choices:
            differ = self._found.worked.differ
            subject, offered = choices.symbolic_choices(
                Document((), solution) if self._asking else self._whole, differ, part.choices, stream
            )
            task = (*words.setup(), *text("Which of these equals {}?", subject))
        else:
            names = self._asking.keys if self._asking else ()
            task = words.request(names, asked, solution, self._detail) if self._asking else words.task(asked)
            asked = _with_points(part, [with_tolerance(x, self._workings) for x in asked])

        before = model_statement.own_model(self._solved.statement, introduction, bool(part.model))
        before += [Paragraph((x.strip(),)) for x in [leaving_out(self._found.problem)] if x]
        after: list[Block] = []
        files: dict[str, str] = {}
        if further := words.further_cases(asked, has_task=not (offered or self._asking)):
            name = f"{file_stem}-further-{part.letter}.csv"
            after = [Paragraph(("The further cases are",)), data_table(further, name)]
            files = {name: further.to_csv()} if len(further) > MOST_ROWS_PRINTED else {}
        own = [x for x in self._solved.figures if x not in introduction.figures]
        if "given" in part.options:
            before += figure_blocks(self._solved.figures, introduction.show, self._found.problem)
        elif own:
            after.append(Paragraph(text("Here {}.", listed([*own]))))
        varying = {name for name, values in part.options.items() if values[1:]}
        is_bare = bool(offered) or any(key.partition(".")[2][:1].isdigit() for key in part.ask)
        body = (*part.text, *words.after_author(asked, varying, is_bare)) if part.text else (Paragraph(task),)
        values_prompt: tuple[Block, ...] = ()
        if asked and part.text and not offered:
            values_prompt = (*before, *part.text, *words.after_author(asked, varying, True), *after)
        elif asked and not offered:
            values_prompt = (*before, Paragraph((*words.conditions(asked), "Find the following.")), *after)
        made = SetPart("", part.points, (*before, *body, *after), solution, self._answers, asked, offered)
        if self._asking:
            marks = {} if offered else _marks(part, solution, self._asking)
            made = made.but(marks=marks, titles=words.titles(self._asking.keys, asked))
        note = _misfit(part, made, introduction.blocks)
        return made.but(
            lines=part.lines,
            usual_lines=0 if offered else _room(part, solution),
            values_prompt=values_prompt,
            data_files=files,
            section_points=() if note else part.step_points,
            note=note,
            quantiles=quantiles_in(looked_up),
        )

    def _calculation(self, by_rule: bool) -> Calculation | None:
        """That of the one number or interval among the choices."""
        asked, table = self._asked, self._found.problem.table
        choices.require_one_number(asked)
        rule = self._whole, asked, None if table is None else len(table), self._part.choices
        if by_rule and not has_enough_slips(*rule):
            raise TooFewSlips
        calculation = choices.calculation_for(asked, self._workings) if self._workings else None
        if not (calculation or has_enough_slips(*rule)):
            raise InputError(
                f"The solution takes '{asked[0].key}' from no formula, so no slip can make distractors. "
                "Set 'ask' to another answer."
            )
        return calculation


def _model_of(found: Derivation) -> Model | None:
    """The model whose parameters name the answers. A design or a typed function may have none."""
    with suppress(InputError):
        model = (coded(found.problem)[0] if found.solution.topic == "logistic" else found.problem).model
        return replace(model, parameters=tuple(found.worked.parameters) or model.parameters)
    return None


def _without_repeated_tables(blocks: Sequence[Block], earlier: Earlier) -> Iterator[Block]:
    """Unless the table is all that there is."""
    has_more = any(isinstance(x, Display | Bullets) for x in blocks)
    for block in blocks:
        is_repeat = has_more and isinstance(block, Table) and block in earlier
        yield (
            Paragraph(text("Use the table {}.", earlier[block]))
            if is_repeat and isinstance(block, Table)
            else block
        )


def _without_asides(blocks: Sequence[Block]) -> Iterator[Block]:
    is_aside = False
    for block in blocks:
        is_aside = block.is_aside if isinstance(block, Heading) else is_aside
        if not (is_aside or is_small_print(block)):
            yield block


def _room(part: Part, solution: tuple[Block, ...]) -> int:
    steps = sum(step.status != "definition" for step in Document((), solution).steps)
    return min(26, 5 + steps // 2 + int(part.points) // 2)


def _marks(part: Part, solution: Sequence[Block], asking: Asking | None = None) -> Marks:
    own = marking.earners(solution)
    if len(part.step_points) == len(own):
        return {x.place: share for x, share in zip(own, part.step_points, strict=True)}
    if asking:
        # A student who gives just what the prompt asks for must earn every point.
        commentary = asking.commentary
        own = [x for x in own if x.content not in commentary] or own
    if part.answer_points and asking:
        steps = {key: asking.excerpt.steps_of(key) for key in part.answer_points}
        return marking.by_answer(part.answer_points, steps, own)
    return marking.by_weight(part.points, own)


def _misfit(part: Part, made: SetPart, introduction: Sequence[Block] = ()) -> str:
    """Why a list of points is not used. It is never refused, since a key's steps change between releases."""
    if not part.step_points:
        return ""
    if made.marks is None:
        steps = keys.section_names(made, introduction)
    else:
        steps = [marking.name_of(x.content) for x in marking.earners(made.solution)]
    if len(steps) == len(part.step_points):
        return ""
    return (
        f"{part.place}: 'points' lists {len(part.step_points)}, so only their total is used. To place them, "
        f"list one for each step that the key marks: {'; '.join(steps)}."
    )


def _with_points(part: Part, asked: list[Asked]) -> tuple[Asked, ...]:
    """The values of an answer share the points that the author gave it."""
    for key, points in part.answer_points.items():
        own = [at for at, x in enumerate(asked) if is_within(x.key, key)]
        for at in own:
            asked[at] = asked[at].but(points=points / len(own))
    return tuple(asked)


def proof_part(part: ProofPart, proved: "Proved", premises: Sequence[Text]) -> SetPart:
    """`premises` are those that the question's introduction does not state."""
    task = Paragraph(sentences([*premises, proved.task]))
    varies = any(values[1:] for values in part.options.values())
    prompt = (*part.text, task) if varies or not part.text else part.text
    asked = _values_asked(proved)
    if asked and proved.calculator:
        workings = Workings(Document((), proved.solution), proved.calculator, None)
        asked = [with_tolerance(x, workings) for x in asked]
    made = SetPart(
        "",
        part.points,
        prompt,
        proved.solution,
        proved.answers,
        tuple(asked),
        lines=part.lines,
        usual_lines=_room(part, proved.solution) + 3,
        marks=_marks(part, proved.solution),
        results=tuple(proved.results),
        notation=proved.notation,
    )
    return made.but(note=_misfit(part, made))


def _values_asked(proved: "Proved") -> list[Asked]:
    """Each single number of a `find`, unless there are too many to type."""

    def numbers(value: Any) -> list[float]:
        return [x for inner in value for x in numbers(inner)] if isinstance(value, list) else [float(value)]

    asked: list[Asked] = []
    for quantity, value in proved.values.items():
        name = plain(quantity, proved.notation)
        for at, number in enumerate(own := numbers(value), 1):
            label = f"the value of {name}" + f", number {at}" * (len(own) > 1)
            asked.append(Asked(f"value.{len(asked) + 1}", label, number))
    return asked if len(asked) <= MOST_ASKED else []


def authors_part(part: AuthorsPart, stream: Stream) -> SetPart:
    order = stream.sample(part.choices, len(part.choices)) if part.shuffle else part.choices
    offered = tuple(Choice(_one_line(part.shown[choice]), choice == part.answer) for choice in order)
    images = [
        replace(block, caption=(Strong(f"{letter}."), " ", *block.caption))
        for letter, choice in zip(LETTERS, order, strict=False)
        for block in part.shown[choice]
        if isinstance(block, Figure)
    ]
    answer = (Paragraph(_one_line(part.shown[part.answer])),) if offered else part.shown[part.answer]
    solution = (*led_by((Strong("Answer:"), " "), answer), *part.explanation)
    made = SetPart(
        "", part.points, (*part.text, *images), solution, {"answer": part.answer}, (), offered, True
    )
    return made.but(lines=part.lines, usual_lines=0 if offered else 6)


def _one_line(choice: tuple[Block, ...]) -> Text:
    """A choice's words. Its images are shown apart, with its letter."""
    return sentences([x.text for x in choice if isinstance(x, Paragraph)]) or ("The image with this letter",)


def sentences(texts: Sequence[Text]) -> Text:
    return tuple(piece for words in texts for piece in (" ", *words))[1:]
