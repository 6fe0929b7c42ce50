"""The rows of a display as LaTeX, aligned as they are on the page."""

from collections.abc import Sequence
from dataclasses import dataclass

from derive.homework.sources.pdf.baselines import Item
from derive.homework.sources.pdf.sheet import BINARY, RELATIONS, Atom
from derive.homework.sources.pdf.spacing import OPERATORS, is_english, is_word, open_brackets, states
from derive.homework.sources.pdf.transcription import latex


@dataclass(frozen=True)
class DisplayedRow:
    items: Sequence[Item]
    relation: Atom | None
    """The one at which its display is aligned, which may stand on an earlier row."""
    goes_on: bool
    """It belongs to the same display as the row above."""
    hangs: bool = False
    """It is set in under the row above, as the rest of a long side is."""

    def aligned(self, below: Sequence[Item]) -> int | None:
        """Where a later row has its relation right under this one's."""
        places = (at for at, item in enumerate(below) if item.atom.text in RELATIONS)
        return next(
            (at for at in places if self.relation and abs(below[at].atom.x - self.relation.x) < 1), None
        )

    @property
    def may_go_on(self) -> bool:
        """Whether the page leaves it open if this is the rest of the side above."""
        first = self.items[0].atom.text
        if states(self.items):
            return first == "−"
        return first not in OPERATORS and not _starts_with_words(self.items)

    @property
    def text(self) -> str:
        at = next((at for at, item in enumerate(self.items) if item.atom is self.relation), 0)
        return r"& \quad " * self.hangs + latex(
            self.items, None if open_brackets(self.items[:at]) > 0 else self.relation
        )


def displayed_row(items: Sequence[Item], above: DisplayedRow | None) -> DisplayedRow:
    first, own = items[0].atom, next((x.atom for x in items if x.atom.text in RELATIONS), None)
    if above is None:
        return DisplayedRow(items, own, goes_on=False)
    if (at := above.aligned(items)) is not None:
        return DisplayedRow(items, items[at].atom, goes_on=True)
    is_set_in = above.relation is not None and first.left > above.relation.left - 0.6 * first.size
    # Words on a row of their own are a reason, even if they cite an equation.
    if is_set_in and (not states(items) or first.text in BINARY or _starts_with_words(items)):
        return DisplayedRow(items, above.relation, goes_on=True, hangs=True)
    # A minus sign may as well start an equation of its own.
    goes_on = first.text in OPERATORS - {"−"} or above.items[-1].atom.text in OPERATORS
    return DisplayedRow(items, own or (above.relation if goes_on else None), goes_on)


def _starts_with_words(items: Sequence[Item]) -> bool:
    return sum(is_word(x.atom) for x in items[:3]) > 1 and any(is_english(x.atom) for x in items[:3])
