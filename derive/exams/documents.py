"""The two papers of a version. The student's is built without ever reading a solution or an answer."""

from collections.abc import Iterator
from fractions import Fraction

from derive.document import Block, Document, Heading, Paragraph, Space, Strong
from derive.exams import keys
from derive.exams.markup import blocks_of
from derive.exams.paper import LETTERS, SetPart, SetQuestion, Version, in_points
from derive.exams.spec import Exam


def _front(exam: Exam, version: Version) -> Iterator[Block]:
    total = sum((question.points for question in version.questions), Fraction(0))
    yield Paragraph(
        (" · ".join(filter(None, [exam.subtitle, f"Version {version.number}", in_points(total)])),)
    )


def _question(number: int, question: SetQuestion) -> Heading:
    return Heading((f"Question {number} ({in_points(question.points)})",))


def prompt(part: SetPart) -> Iterator[Block]:
    """The part's letter, points and task."""
    first, *rest = part.prompt or [Paragraph(())]
    lead = (Strong(f"({part.letter})"), f" [{in_points(part.points)}] ") if part.letter else ()
    yield from [Paragraph((*lead, *first.text))] if isinstance(first, Paragraph) else [Paragraph(lead), first]
    yield from rest


def _with_choices(part: SetPart) -> Iterator[Block]:
    yield from prompt(part)
    yield from (
        Paragraph((Strong(f"{letter}."), " ", *choice.content))
        for letter, choice in zip(LETTERS, part.choices, strict=False)
    )


def student_copy(exam: Exam, version: Version) -> Document:
    blocks = [*_front(exam, version), Paragraph(("Name: " + "_" * 44,)), *blocks_of(exam.instructions)]
    for number, question in enumerate(version.questions, 1):
        blocks += [_question(number, question), *question.introduction]
        for part in question.parts:
            blocks += [*_with_choices(part), *([Space(part.lines)] if part.lines else [])]
    return Document((exam.title,), tuple(blocks))


def key(exam: Exam, version: Version, *, is_brief: bool) -> Document:
    blocks = list(_front(exam, version))
    for number, question in enumerate(version.questions, 1):
        blocks += [_question(number, question), *([] if is_brief else question.introduction)]
        seen: keys.Seen = {}
        for part in question.parts:
            label = (
                [Paragraph((Strong(f"({part.letter})"), f" [{in_points(part.points)}]"))]
                if part.letter
                else []
            )
            blocks += label if is_brief else _with_choices(part)
            blocks += keys.answers(part, explained=not is_brief)
            blocks += (
                keys.worked(part, seen, question.introduction) if part.is_authors or not is_brief else ()
            )
    return Document((f"{exam.title}: {'answers' if is_brief else 'key'}",), tuple(blocks))
