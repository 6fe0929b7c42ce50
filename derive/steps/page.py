"""A document as it is being written: prose, tables and lines, each with the answers that it belongs to."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import count
from typing import Any

from derive.document import Block, Display, Heading, Inline, Paragraph, Status, Step, Table, Text, text
from derive.steps.graph import Entry, Graph
from numeric.errors import InputError
from numeric.expression.tree import Expr, equal

Reason = str | Text
Cell = Inline | Text
_watcher: ContextVar[Callable[[Expr], None]] = ContextVar("watcher", default=lambda statement: None)


@contextmanager
def watching(watcher: Callable[[Expr], None]) -> Iterator[None]:
    """Within the block, `watcher` gets each line that is added to any page."""
    token = _watcher.set(watcher)
    try:
        yield
    finally:
        _watcher.reset(token)


def as_text(cell: Cell) -> Text:
    return cell if isinstance(cell, tuple) else (cell,) if cell != "" else ()


class Page:
    def __init__(self) -> None:
        self._entries: list[Entry] = []
        self._is_parted = False
        self._section_names: frozenset[str] = frozenset()
        self._names: frozenset[str] = frozenset()
        self._tests, self._is_in_test = 0, False
        self._quotes: tuple[Expr, ...] = ()
        self._consulted: dict[Expr, Any] = {}
        """The numbers that have been looked up since the last entry, for a sentence or a table."""
        self._lacking: InputError | None = None
        """Why one of those had no value."""

    def add(self, block: Block) -> None:
        figures, values = tuple(self._consulted), tuple(self._consulted.values())
        lacking, entry = self._lacking, self._append(block)
        entry.figures, entry.values, entry.missing = figures, values, lacking

    def _append(self, content: Step | Block) -> Entry:
        test = self._tests if self._is_in_test else None
        entry = Entry(content, self._names or self._section_names, self._quotes, self._is_parted, test)
        self._entries.append(entry)
        self._is_parted, self._quotes, self._consulted, self._lacking = False, (), {}, None
        return entry

    def new_display(self) -> None:
        self._is_parted = True

    def section(self, title: str, *parts: Cell | int, is_aside: bool = False, answers: str = "") -> None:
        """`answers` names, with spaces between, those to which all of the section belongs."""
        self._section_names = frozenset()
        self._append(Heading(text(title, *parts), is_aside=is_aside)).test = None
        self._section_names = frozenset(answers.split())

    def say(self, template: str, *parts: Cell | int) -> None:
        self.add(Paragraph(text(template, *parts)))

    def table(
        self, header: Sequence[Cell], rows: Iterable[Sequence[Cell]], align: str, note: Text = ()
    ) -> None:
        body = tuple(tuple(map(as_text, row)) for row in rows)
        self.add(Table(tuple(map(as_text, header)), body, align, note))

    def line(self, statement: Expr, reason: Reason, status: Status, **details: Any) -> Entry:
        """Add a line as it is. Topics use the verifying methods of `Work`, never this one."""
        _watcher.get()(statement)
        return self._append(Step(statement, as_text(reason), status, **details))

    # What belongs to which answer

    @contextmanager
    def answering(self, *names: str) -> Iterator[None]:
        """What the block writes belongs to these answers, in place of those of the section."""
        outer, self._names = self._names, frozenset(names)
        try:
            yield
        finally:
            self._names = outer

    def end_answers(self) -> None:
        """The rest of the section belongs to no answer."""
        self._section_names = frozenset()

    def mark(self, *names: str) -> None:
        """The last chain or block belongs to these answers too."""
        self._entries[-1].names |= frozenset(names)

    def supplies(self, *quantities: Expr) -> None:
        """Later lines take these numbers from the table that has just been added."""
        self._entries[-1].supplies = quantities

    def also_supplies(self, quantity: Expr, other_name: Expr) -> None:
        """The latest chain that works a quantity out gives its number to another symbol too."""
        for entry in [x for x in self._entries if x.gives(quantity)][-1:]:
            entry.supplies += (other_name,)

    def rest_on(self, *quoted: Expr) -> None:
        """The next line follows from these earlier equations, each given whole or by its left side."""
        self._quotes += quoted

    @contextmanager
    def as_one(self, left: Expr, right: Expr) -> Iterator[None]:
        """The block's prose and lines are one derivation, of this equation."""
        start = self.position
        yield
        for entry in self._entries[start:]:
            entry.chain = entry.shows = equal(left, right)

    @contextmanager
    def testing(self, statistic: Expr | None = None, *, concludes: bool = False) -> Iterator[None]:
        """The block is part of the open hypothesis test, as is the last chain for `statistic`."""
        if statistic and (own := next((x for x in reversed(self._entries) if x.gives(statistic)), None)):
            own.test = self._tests
        was_in_test, self._is_in_test = self._is_in_test, True
        try:
            with self.answering(*self._names or self._section_names, "test"):
                yield
        finally:
            self._is_in_test = was_in_test
            self._tests += concludes

    # The page so far

    @property
    def position(self) -> int:
        """Where the next line goes."""
        return len(self._entries)

    @contextmanager
    def inserting(self, position: int) -> Iterator[None]:
        """The block's lines go before the line at `position`, if that is in the open display.

        They are needed by what follows, and belong to no answer themselves.
        """
        start = self.position
        while start > position and not self._is_parted and isinstance(self._entries[start - 1].content, Step):
            start -= 1
            if self._entries[start].starts_display:
                break
        later, self._entries = self._entries[start:], self._entries[:start]
        state = self._names, self._section_names, self._is_in_test
        self._names, self._section_names, self._is_in_test = frozenset(), frozenset(), False
        try:
            yield
        finally:
            if later and self.position > start:
                self._entries[start].starts_display, later[0].starts_display = later[0].starts_display, False
            self._names, self._section_names, self._is_in_test = state
            self._entries += later

    def ends_with(self, right: Expr) -> bool:
        """Whether the open display's last line ends in this very expression."""
        last = self._entries[-1].content if self._entries and not self._is_parted else None
        return isinstance(last, Step) and last.statement.children[-1:] == (right,)

    def box(self) -> None:
        if isinstance(last := self._entries[-1].content, Step):
            self._entries[-1].content = last.but(boxed=True)

    @property
    def graph(self) -> Graph:
        return Graph(self._entries)

    @property
    def blocks(self) -> list[Block]:
        return numbered(laid_out(self._entries))


def laid_out(entries: Iterable[Entry]) -> list[Block]:
    """The blocks, with each run of lines gathered into a display."""
    runs: list[Block | list[Step]] = []
    for entry in entries:
        if not isinstance(entry.content, Step):
            runs.append(entry.content)
        elif runs and isinstance(runs[-1], list) and not entry.starts_display:
            runs[-1].append(entry.content)
        else:
            runs.append([entry.content])
    return [Display(tuple(run)) if isinstance(run, list) else run for run in runs]


def numbered(blocks: Iterable[Block]) -> list[Block]:
    """Headings as "Step 1", which tells `derive check` that they divide one problem, not several."""
    numbers = count(1)
    return [
        x.but(text=("Step ", str(next(numbers)), ". ", *x.text)) if isinstance(x, Heading) else x
        for x in blocks
    ]
