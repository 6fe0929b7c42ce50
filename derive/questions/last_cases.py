"""The last cases of a sample, such as y_n and y_{n−1}.

Each is given a number past those that the question names. No rule depends on the order of the cases, but for
the i of a trend, whose value at each named case is therefore stated.
"""

import re
from collections.abc import Iterator

from derive.model import symbols as s
from derive.questions.matrix_letters import MatrixLetters
from numeric.expression import tree
from numeric.expression.tree import Relation, Sym

_LAST = re.compile(r"([nNT])(?:-([1-3]))?")


class LastCases:
    def __init__(self, usage: MatrixLetters) -> None:
        self._columns = {"x", "X", "y", "Y", "e", "u", "epsilon", *(x.name for x in usage.stems if x.indices)}
        labels = sorted({x.label for x in usage.stems if x.name in self._columns})
        found = [x for x in map(_LAST.fullmatch, labels) if x and (x[1] != "T" or not usage.is_in_matrices)]
        back = {x[0]: int(x[2] or 0) for x in found}
        self._first = [int(x) for x in labels if x.isdigit() and int(x)]
        sizes = (x.sides[-1] for x in usage.parts.premises if x.sides[0] in [*map(Sym, "nNT")])
        stated = next((int(x.value) for x in sizes if isinstance(x, tree.Num)), 0)
        least = max(usage.model.p + 1, *self._first, 2) + 1 + max(back.values(), default=0)
        self.count = (stated or least) if back else 0
        """The number that stands for n, or 0 if the question names no such case."""
        self.letters = {x[1] for x in found}
        self.labels = {str(self.count - steps): label for label, steps in back.items()}
        """What was typed for each number."""
        self._numbers = {label: str(self.count - steps) for label, steps in back.items()}

    def numbered(self, symbol: Sym) -> Sym:
        number = self._numbers.get(symbol.label) if symbol.name in self._columns else None
        return symbol.but(label="", indices=(number,)) if number else symbol

    def places(self) -> Iterator[Relation]:
        """What i is at each case that the question names."""
        yield from (tree.equal(s.CASE_NUMBER.at(str(x)), x) for x in self._first if str(x) not in self.labels)
        for number in self.labels:
            steps = self.count - int(number)
            yield tree.equal(s.CASE_NUMBER.at(number), s.N - steps if steps else s.N)
