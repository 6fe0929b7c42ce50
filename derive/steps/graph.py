"""A solution as a graph: what is written on its page, and what each piece rests on."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from math import isclose
from typing import Any

from derive.document import NUMBERS, Block, Bullets, Heading, Inline, Paragraph, Record, Step
from derive.steps.calculator import Substitution
from numeric.arithmetic.operation_table import LAWS
from numeric.errors import InputError
from numeric.expression import tree
from numeric.expression.numerals import NOT_DETERMINED
from numeric.expression.tree import Expr, Relation, Sym

OPENING = "opening"
"""The name of what states the model and the given figures. Every excerpt keeps it."""
ABOVE = ("from above",)
ASSUMPTIONS = "assumptions"
"""The name of those about the errors."""


@dataclass(eq=False)
class Entry(Record):
    """A line or a block, with what the page knew when it was written."""

    content: Step | Block
    names: frozenset[str] = frozenset()
    """The answers that it belongs to."""
    quotes: tuple[Expr, ...] = ()
    """The earlier equations that its algebra uses, each whole or by its left side."""
    starts_display: bool = False
    test: int | None = None
    """The hypothesis test that it is part of. A test is shown whole or not at all."""
    chain: object = None
    """The same for all the lines of one chain."""
    shows: Relation | None = None
    """The result of a derivation that takes several chains."""
    figures: tuple[Expr, ...] = ()
    """The quantities whose numbers it uses."""
    supplies: tuple[Expr, ...] = ()
    """The quantities, besides its own subject, whose numbers later lines take from it."""
    values: tuple[Any, ...] = ()
    """The numbers that it reports, as arrays of fractions."""
    new_symbols: tuple[Sym, ...] = ()
    """Those that it defines or names, and that the course does not have."""
    is_repeat: bool = False
    """Its number was given, or found before by another formula."""
    is_choice: bool = False
    """It gives symbols the user's values, which hold until the next such line."""
    missing: InputError | None = None
    """Why the given figures leave it without a number."""
    numbers: Substitution | None = None
    """The line before it, where that is left for an excerpt to put in."""

    def in_full(self, content: Step | Block) -> list[Step | Block]:
        """Its content as an excerpt has it, after any line of numbers that was left out."""
        if not (self.numbers and (line := self.numbers.line) and isinstance(content, Step)):
            return [content]
        left, right = content.statement.children
        return [
            content.but(statement=Relation(left, "=", line), reason=NUMBERS, boxed=False),
            content.but(statement=Relation(line, "=", right), continues=True),
        ]

    def gives(self, quantity: Expr) -> bool:
        """Whether it is an equation with this on its left."""
        statement = self.content.statement if isinstance(self.content, Step) else quantity
        return _is_equation(statement) and statement.children[0] == quantity


class Node:
    """A chain of steps, one value of a line that lists several, or a block."""

    def __init__(self, entries: list[Entry]) -> None:
        self.entries = entries
        self.steps: list[Step] = []
        self.names = entries[0].names
        self.figures: tuple[Expr, ...] = ()
        self.quotes: tuple[Expr, ...] = ()
        self.test: int | None = None
        self.missing: InputError | None = None
        self.is_numeric = self.has_assumptions = False
        for entry in entries:
            if isinstance(step := entry.content, Step):
                self.steps.append(step)
                self.is_numeric |= step.status == "computed"
                self.has_assumptions |= bool(step.assumptions)
            self.names |= entry.names
            self.figures += entry.figures
            self.quotes += entry.quotes
            self.test = entry.test if self.test is None else self.test
            self.missing = self.missing or entry.missing
        self.equation = entries[-1].shows or _from_end_to_end(self.steps)
        """Its first member = its last, if it is a chain of equalities."""
        self.subjects = [self.equation.left] if self.equation else _listed_subjects(self.steps)
        """What it gives a formula or a value."""
        self.numbers_from: list[Node] = []
        self.algebra_from: list[Node] = []
        self.meanings: Mapping[Expr, Node] = {}
        """For each symbol so far, the definition or the paragraph that introduced it."""
        self.lead: Node | None = None
        """The paragraph that introduces it."""
        self.remarks: list[Node] = []
        """The prose that concludes it."""

    @cached_property
    def symbols(self) -> list[Sym]:
        content = self.entries[0].content
        if isinstance(content, Paragraph) and not self.steps:
            return symbols_in(*(x for x in content.text if isinstance(x, Expr)))
        return symbols_in(*[step.statement for step in self.steps if not step.is_arithmetic])

    @property
    def length(self) -> int:
        """Its lines, when it is shown whole."""
        return len(self.steps) + sum(bool(x.numbers and x.numbers.line) for x in self.entries)

    @property
    def is_algebra(self) -> bool:
        return bool(self.steps) and not (self.is_numeric or self.entries[0].is_choice)

    @property
    def is_plain_value(self) -> bool:
        return len(self.steps) == 1 and self.is_numeric and not self.entries[0].figures

    @property
    def is_looked_up(self) -> bool:
        """Whether it is made of a table's quantiles alone, which no choice of values changes."""
        calls = (x for step in self.steps[:1] for x in step.statement.walk() if isinstance(x, tree.Call))
        return not self.figures and any(x.name in LAWS for x in calls)

    @property
    def is_unfounded(self) -> bool:
        """Whether it is prose on a number that the given figures do not determine. That is never shown."""
        content = self.entries[0].content
        if self.steps or not isinstance(content, Paragraph | Bullets):
            return False
        texts = content.items if isinstance(content, Bullets) else (content.text,)
        return self.missing is not None or any(_is_undetermined(x) for words in texts for x in words)

    def reports(self, value: float) -> bool:
        return any(isclose(x, value, rel_tol=1e-11) for x in self._reported)

    @cached_property
    def _reported(self) -> list[float]:
        return [float(x) for entry in self.entries for values in entry.values for x in values.flat]


class Graph:
    """Its edges are found when they are first needed, so a solution that is printed whole pays nothing."""

    def __init__(self, written: Sequence[Entry]) -> None:
        self._written = written

    @cached_property
    def parts(self) -> dict[Entry, list[Entry]]:
        """Each entry in the page's order, with the entries that stand for it in the nodes."""
        return {entry: _listed_apart(entry) for entry in self._written}

    @cached_property
    def nodes(self) -> list[Node]:
        """In the order in which they end, so that each follows those that it rests on."""
        nodes = _gathered(x for parts in self.parts.values() for x in parts)
        _link_numbers(nodes)
        _link_algebra(nodes)
        _link_meanings(nodes)
        _attach_prose(nodes)
        return nodes

    def behind(self, nodes: Iterable[Node]) -> list[Node]:
        """These, and all whose numbers they rest on, in the page's order."""
        found = set(nodes)
        for node in reversed(self.nodes):
            found.update(node.numbers_from if node in found else ())
        return [node for node in self.nodes if node in found]

    @cached_property
    def names(self) -> list[str]:
        found = (name for names in dict.fromkeys([x.names for x in self._written]) for name in sorted(names))
        return [name for name in dict.fromkeys(found) if name != OPENING]


def is_within(key: str, whole: str) -> bool:
    """Whether an answer is another, or an item of it, as intervals.b1 is of intervals."""
    return f"{key}.".startswith(f"{whole}.")


def overlap(key: str, other: str) -> bool:
    return is_within(key, other) or is_within(other, key)


def _is_undetermined(piece: Inline) -> bool:
    if isinstance(piece, Expr):
        return NOT_DETERMINED in piece.walk()
    return isinstance(piece, str) and NOT_DETERMINED.text in piece


def _is_equation(statement: Expr) -> bool:
    return isinstance(statement, Relation) and statement.operator == "="


def _listed_apart(entry: Entry) -> list[Entry]:
    """A line of values from the data is one entry for each, so that an excerpt may take some."""
    step = entry.content
    if len(entry.values) < 2 or not (isinstance(step, Step) and isinstance(step.statement, tree.Listing)):
        return [entry]
    if step.status != "computed" or len(step.statement.items) != len(entry.values):
        return [entry]
    pairs = zip(step.statement.items, entry.values, strict=True)
    return [entry.but(content=step.but(statement=x), values=(value,)) for x, value in pairs]


def _gathered(entries: Iterable[Entry]) -> list[Node]:
    chains: dict[object, list[Entry]] = {}
    key: object = None
    for entry in entries:
        if not (isinstance(entry.content, Step) and entry.content.continues):
            key = entry.chain or entry
        chains[key] = [*chains.pop(key, ()), entry]
    return list(map(Node, chains.values()))


def _family(expr: Expr) -> Expr:
    return expr.family if isinstance(expr, Sym) else expr


def _from_end_to_end(steps: Sequence[Step]) -> Relation | None:
    if not steps or steps[0].label is not None or not _is_equation(first := steps[0].statement):
        return None
    return Relation(first.children[0], "=", steps[-1].statement.children[1])


def _listed_subjects(steps: Sequence[Step]) -> list[Expr]:
    is_listing = steps and steps[0].label is None and isinstance(steps[0].statement, tree.Listing)
    return [x.children[0] for x in steps[0].statement.children if _is_equation(x)] if is_listing else []


def symbols_in(*formulas: Expr) -> list[Sym]:
    return list(dict.fromkeys(x.family for formula in formulas for x in _symbols(formula)))


@lru_cache(maxsize=8_000)
def _symbols(formula: Expr) -> list[Sym]:
    return (
        [formula] if isinstance(formula, Sym) else [x for child in formula.children for x in _symbols(child)]
    )


def _link_numbers(nodes: Sequence[Node]) -> None:
    """A quantity's number comes from the latest line or table that gave it one."""
    numbers: dict[Expr, Node] = {}
    choice: list[Node] = []
    for node in nodes:
        first, is_repeat = node.entries[0], node.entries[-1].is_repeat
        if node.figures or node.is_numeric:
            used = [
                numbers[x] for x in node.figures if x in numbers and (is_repeat or x not in node.subjects)
            ]
            node.numbers_from = used + choice * (node.is_numeric and not node.is_looked_up)
        for quantity in node.subjects if (node.is_numeric or node.missing) and not is_repeat else ():
            numbers[quantity] = node
        for quantity in (x for entry in node.entries for x in entry.supplies):
            numbers[quantity] = node
        choice = [node] if first.is_choice else choice


def _link_algebra(nodes: Sequence[Node]) -> None:
    """A step rests on the chains that end in what it quotes, and a formula for a number on its derivation."""
    shown: dict[Expr | None, Node] = {}
    assumptions = [node for node in nodes if ASSUMPTIONS in node.names]
    for node in nodes:
        quoted = node.quotes
        if node.is_numeric or (node.steps and node.steps[0].reason == ABOVE):
            errors = [x for x in node.subjects if isinstance(x, tree.Call) and x.name in ("s", "s2")]
            quoted += (*node.subjects, *[tree.Variance(x.arguments[0]) for x in errors])
        node.algebra_from = [shown[x] for x in quoted if x in shown] + assumptions * node.has_assumptions
        for own in () if node.is_numeric else (*node.subjects, node.equation):
            shown[own] = node


def _link_meanings(nodes: Sequence[Node]) -> None:
    """A symbol has the meaning of its latest definition, or else of the paragraph that first names it."""
    meanings: dict[Expr, Node] = {}
    for at, node in enumerate(nodes):
        node.meanings, first = meanings, node.entries[0]
        if not node.steps and first.new_symbols:
            unseen = [x for x in first.new_symbols if not any(x in other.symbols for other in nodes[:at])]
            meanings = meanings | dict.fromkeys(unseen, node)
        elif node.steps and node.equation and node.steps[0].status == "definition" and not first.is_choice:
            meanings = meanings | dict.fromkeys((_family(node.equation.left), *first.new_symbols), node)


def _attach_prose(nodes: Sequence[Node]) -> None:
    """Prose that no topic has given to an answer goes with the lines after it.

    One that ends a section, or starts with "So", goes with those before.
    """
    last: Node | None = None
    waiting: list[Node] = []
    for node in [*nodes, Node([Entry(Heading(()))])]:
        entry = node.entries[0]
        if node.steps:
            lead = waiting[-1] if waiting else None
            node.lead = lead if lead and not lead.entries[0].figures else None
            last, waiting = node, []
        elif isinstance(entry.content, Heading):
            if last:
                last.remarks += waiting
            last, waiting = None, []
        elif isinstance(entry.content, Paragraph | Bullets) and not node.names and node.test is None:
            (last.remarks if last and not waiting and _concludes(entry.content) else waiting).append(node)
        else:
            last, waiting = None, []


def _concludes(block: Paragraph | Bullets) -> bool:
    return isinstance(block, Paragraph) and str(block.text[0] if block.text else "").startswith("So ")
