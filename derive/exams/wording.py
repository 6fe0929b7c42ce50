"""The words of a question: the author's Markdown, or a task made from the topic and its options."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from derive.document import (
    Block,
    Bullets,
    Display,
    Document,
    Heading,
    Inline,
    Paragraph,
    Table,
    Text,
    listed,
    text,
)
from derive.exams.paper import Asked
from derive.model import symbols as s
from derive.model.parameters import symbols_for
from derive.model.values import figure, pairs
from derive.notation.numbers import exactly
from derive.topics import Topic
from derive.topics.common.decision import decimal
from derive.topics.common.t_tests import percent
from numeric import tree
from numeric.tables import Table as Data
from numeric.tree import Sym

MOST_ROWS_PRINTED = 80
_AT_A_LEVEL = re.compile("interval|critical")
_WIDEST_TABLE = 84
"""In characters."""


def setup(topic: Topic, options: Mapping[str, Any], solution: Document) -> Text:
    """What the options say about the problem, without the task. It ends in a space unless it is empty."""
    filled = _filled(topic, topic.setup, options, solution)
    return (*filled, " ") if filled else ()


def conditions(topic: Topic, options: Mapping[str, Any], solution: Document, asked: Sequence[Asked]) -> Text:
    """All that a student needs to find the values, where no task is there to state the level."""
    needs_level = "{confidence}" not in topic.setup and any(_AT_A_LEVEL.search(x.key) for x in asked)
    level = (*_filled(topic, "Use {alpha}.", options, solution), " ") if needs_level else ()
    return (*setup(topic, options, solution), *level)


def task(topic: Topic, options: Mapping[str, Any], solution: Document, has_numbers: bool) -> Text:
    return _filled(topic, f"{topic.setup} {topic.task} {topic.numeric_task * has_numbers}", options, solution)


def _filled(topic: Topic, template: str, options: Mapping[str, Any], solution: Document) -> Text:
    fills = _fills({**topic.defaults, **options}, solution)
    template = re.sub(
        r"\[([^\]|]*)\|?([^\]]*)\]",
        lambda x: x[1] if all(name in fills for name in re.findall(r"\{(\w+)\}", x[1])) else x[2],
        template,
    )
    pieces: list[Inline] = []
    for at, piece in enumerate(re.split(r"\{(\w+)\}", " ".join(template.split()))):
        pieces += fills[piece] if at % 2 else [piece]
    return tuple(piece for piece in pieces if piece != "")


def _fills(options: Mapping[str, Any], solution: Document) -> dict[str, Text]:
    alpha = float(options.get("alpha", 0.05))
    fills: dict[str, Text] = {
        name: () if value is True else (str(value),) for name, value in options.items() if value is not False
    }
    fills |= {f"if_{name}": () for name in options}
    fills |= {"alpha": (tree.equal(Sym("alpha"), exactly(decimal(alpha))),), "confidence": (percent(alpha),)}
    for name in {"guess", "truth", "start"} & options.keys():
        values = pairs(options[name], name).items()
        fills[name] = listed(
            [tree.equal(_symbol(key), figure(key, value, name).typed) for key, value in values]
        )
    if "holdout" in options:
        held = options["holdout"]
        fills["holdout"] = (
            (f"the rows of {held.name}",)
            if isinstance(held, Data)
            else text("case{} {}", "s" * (len(held) > 1), listed(list(map(str, held))))
        )
    if options.get("direction") == "both":
        fills["direction"] = ("in both directions",)
    if "at" in options:
        fills["at"] = listed([f"{name} is {value}" for name, value in pairs(options["at"], "at").items()])
    for name, label in (("null", s.NULL), ("alternative", s.ALTERNATIVE)):
        if "hypothesis" in options and (stated := [x.statement for x in solution.steps if x.label == label]):
            fills[name] = text(
                "{}: {}", label, stated[0].text if isinstance(stated[0], tree.Words) else stated[0]
            )
    return fills


def _symbol(name: str) -> tree.Expr:
    if name.rstrip("^2") in ("sigma", "σ"):
        return s.SIGMA2 if name.endswith("2") else s.SIGMA
    return symbols_for(name)[0] if re.fullmatch(r"\w{1,6}", name) else tree.Words(name)


def model_statement(solution: Document) -> Iterator[Block]:
    """A solution's first section, which states the model, less its reasons and anything worked out."""
    for block in solution.blocks[1:]:
        match block:
            case Heading():
                return
            case Paragraph() | Bullets() | Table():
                yield block
            case Display(steps):
                stated = [
                    replace(x, reason=())
                    for x in steps
                    if x.status == "definition" and x.reason != ("given",)
                ]
                yield from [Display(tuple(stated))] if stated else []


def figures_shown(solution: Document) -> list[tree.Expr]:
    """The given figures as the solution has them, which is how the student sees them."""
    given = [step.statement for step in solution.steps if step.reason == ("given",)]
    items = [item for x in given for item in (x.items if isinstance(x, tree.Listing) else [x])]
    return [item for item in items if item.children[0] != s.P]


def data_table(data: Data, file_name: str) -> Table:
    """Folded into blocks side by side, to save paper."""
    columns = [[str(case) for case in range(1, len(data) + 1)], *map(data.texts, data.names)]
    header, count = ["Case", *data.names], len(data) if len(data) <= MOST_ROWS_PRINTED else 10
    width = sum(
        max(len(name), *map(len, column[:count])) + 4 for name, column in zip(header, columns, strict=True)
    )
    folds = max(1, min(_WIDEST_TABLE // width, -(-count // 6), 3))
    height = -(-count // folds)
    # An empty column parts the blocks.
    columns, header = [[""] * count, *columns], ["", *header]
    rows = [
        tuple(
            (column[at],) if at < count and column[at] else ()
            for at in range(row, height * folds, height)
            for column in columns
        )[1:]
        for row in range(height)
    ]
    names = tuple((name,) if name else () for name in header * folds)[1:]
    note = (
        text("These are the first {} of the {} cases in {}.", count, len(data), file_name)
        if count < len(data)
        else ()
    )
    return Table(names, tuple(rows), "r" * len(names), note)
