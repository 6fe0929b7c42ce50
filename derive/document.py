"""The document tree: what every job produces and every writer in `derive.render` reads."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, Literal, Self

from derive.plot_layers import Picture, Plot
from numeric.expression.tree import Expr
from numeric.frozen_records import record


class Record:
    """A dataclass that has no work to do when it is made."""

    def but(self, **changes: Any) -> Self:
        """As `dataclasses.replace`, which takes five times as long."""
        changed = object.__new__(type(self))
        object.__setattr__(changed, "__dict__", self.__dict__ | changes)
        return changed


@record
class StyledText:
    text: str


class Strong(StyledText): ...


class Emphasis(StyledText): ...


class Code(StyledText): ...


@record
class Tex:
    """An author's own maths, which has passed `derive.render.authors_maths.require_safe`."""

    source: str
    is_display: bool = False


Inline = str | Expr | Strong | Emphasis | Code | Tex
Text = tuple[Inline, ...]
"""Prose with maths in it. A string is plain text, whoever wrote it, and writers escape it."""

Status = Literal["definition", "proved", "computed", "cited"]
Tone = Literal["", "wrong", "doubt"]
"""Feedback's colour: dark red, or dark amber."""
TONES = {"wrong": "A31515", "doubt": "8A5A00"}
SIDES = {"l": "left", "c": "center", "r": "right"}
NUMBERS, EVALUATE = ("put in the numbers",), ("evaluate",)
"""The reasons of a calculation's last two lines."""


def text(template: str, *parts: Inline | Text | int) -> Text:
    """Put `parts` in the places marked {}. Users' words go in `parts`, never in the template."""
    first, *rest = template.split("{}") if parts else [template]
    pieces: list[Inline] = [first]
    for part, after in zip(parts, rest, strict=True):
        if isinstance(part, tuple):
            pieces += (*part, after)
        else:
            pieces += (str(part) if isinstance(part, int) else part, after)
    return tuple(filter(None, pieces))


def listed(items: list[Inline | Text], conjunction: str = "and") -> Text:
    """The items as a sentence lists them: a, b and c."""
    separators = [", "] * (len(items) - 2) + [f" {conjunction} "] * (len(items) > 1)
    return text("{}" + "{}".join([*separators, ""]), *items) if items else ()


@record
class Step(Record):
    """One line of a derivation. The statement is both what is printed and what was verified."""

    statement: Expr
    reason: Text
    status: Status
    continues: bool = False
    """The left side is the line above's right side, and is not printed again."""
    label: Expr | None = None
    """Printed before the statement, with a colon: H₀."""
    boxed: bool = False
    """The right side is an answer."""
    assumptions: tuple[str, ...] = ()
    """The assumptions about the errors that its proof used."""
    rule: str = ""
    """The name of the rule that made it."""
    tone: Tone = ""

    def __hash__(self) -> int:
        return hash(self.statement)

    @property
    def is_arithmetic(self) -> bool:
        """Whether it only adds numbers to the line above."""
        return self.continues and self.status == "computed"


@record
class Heading(Record):
    text: Text
    level: int = 1
    is_aside: bool = False
    """Its section goes beyond what an exam question on the topic asks, so a key leaves it out."""
    tone: Tone = ""


@record
class Paragraph(Record):
    text: Text
    quiet: bool = False
    """Small print, such as the closing line on what was checked."""


@record
class Bullets:
    items: tuple[Text, ...]


@record
class Display:
    """Steps set under one another, aligned at their relations, each with its reason beside it."""

    steps: tuple[Step, ...]


@record
class Table:
    header: tuple[Text, ...]
    rows: tuple[tuple[Text, ...], ...]
    align: str
    """A key of `SIDES` for each column."""
    note: Text = ()


@record
class Figure:
    """One or more plots side by side, in rows of `columns`; or else a picture."""

    plots: tuple[Plot, ...]
    caption: Text
    columns: int = 1
    picture: Picture | None = None


@record
class Space:
    """Room for a student to write."""

    lines: int


Block = Heading | Paragraph | Bullets | Display | Table | Figure | Space
KEPT_WITH_LEAD = Bullets | Display | Table | Space
"""These start on the page of the paragraph that introduces them."""


@record
class Document:
    title: Text
    blocks: tuple[Block, ...]

    @property
    def steps(self) -> list[Step]:
        return [step for block in self.blocks if isinstance(block, Display) for step in block.steps]

    @property
    def with_title(self) -> tuple[Block, ...]:
        """The blocks, after the title as a heading of level 0."""
        return Heading(self.title, 0), *self.blocks


def maths_in(part: object) -> Iterator[Expr | Tex]:
    """Every formula of a document, or of a part of one."""
    if isinstance(part, Expr | Tex):
        yield part
    elif isinstance(part, Figure):
        yield from maths_in(part.caption)
    elif isinstance(part, tuple | Document | Block | Step):
        for inner in part if isinstance(part, tuple) else vars(part).values():
            yield from maths_in(inner)


def is_small_print(block: Block) -> bool:
    """Such as the closing line on what was checked."""
    return isinstance(block, Paragraph) and block.quiet
