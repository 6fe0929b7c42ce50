"""Derive once, evaluate many times: what the versions of one exam question need not verify again."""

from collections.abc import Callable, Hashable

from derive.model.sample import Sample
from derive.model.theory import Theory
from numeric.tree import Relation

DRAWN = "data drawn for this question"
"""What a key says its steps were confirmed on: an earlier version's data may have served."""


class Ledger:
    """An equation counts as verified only under the very theory, definition for definition, it was in."""

    def __init__(self) -> None:
        self._theories: dict[Hashable, Theory] = {}
        self._stand_ins: dict[Hashable, tuple[Sample, str]] = {}
        self._verified: set[tuple[tuple[Hashable, ...], Relation]] = set()

    def theory(self, origin: Hashable, make: Callable[[], Theory]) -> Theory:
        """A fresh theory. `origin` must determine what `make` returns."""
        if origin not in self._theories:
            self._theories[origin] = make()
        return self._theories[origin].copy()

    def stand_in(self, origin: Hashable, find: Callable[[], tuple[Sample, str]]) -> tuple[Sample, str]:
        """The data on which a question with no rows is checked, and their name."""
        if origin not in self._stand_ins:
            self._stand_ins[origin] = find()
        return self._stand_ins[origin]

    def holds(self, theory: Theory, equation: Relation) -> bool:
        return (theory.history, equation) in self._verified

    def note(self, theory: Theory, equation: Relation) -> None:
        self._verified.add((theory.history, equation))
