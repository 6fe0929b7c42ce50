"""Small made-up data sets that obey a question's premises, for counterexamples and for confirming steps."""

from __future__ import annotations

from collections.abc import Collection
from fractions import Fraction
from functools import partial
from random import Random
from typing import Any

import numpy as np

from derive.model import symbols as s
from derive.model.design import Design
from derive.model.design_layout import filled
from derive.model.example_data import GENERATED
from derive.model.given_cross_products import has_given_products
from derive.model.model import Model
from derive.model.setting import Setting
from derive.scope.facts import Definite, Equation, Moment, NonNegative
from derive.scope.scope import Scope
from numeric.expression import random_variables, tree
from numeric.expression.shapes import parts_of_side, shape
from numeric.expression.tree import SCALAR, Expr, Sym
from numeric.witness import Evaluator, Unsupported
from numeric.witness.satisfying import satisfy

_DESIGN_SIZES = ((2, 3, 2, 2), (3, 2, 2, 3), (3, 2, 4, 2), (2, 4, 3, 2), (4, 3, 2, 2), (2, 2, 3, 3))
"""The first counts of a balanced design. Any two of them differ in some try."""
_OTHER_SIZES = {"q": 2, "m": 3, "k": 2, "l": 3, "q1": 2, "q2": 2}
"""The letters that may be the sides of a matrix, with their values."""


def obedient_world(
    scope: Scope, course: Model | Design, mentioned: Expr, attempt: int, least: int = 0, rows: int = 0
) -> Setting | None:
    """One try, with exactly `rows` cases if that is given. With `least` cases or more, it is not plain.

    The first attempts have few cases and small positive numbers, and later ones have any signs.
    """
    cases = [int(x) for y in mentioned.walk() if isinstance(y, Sym) for x in y.indices if x.isdigit()]
    fixed = [x.right.value for x in scope.equations if x.left == s.N and isinstance(x.right, tree.Num)]
    smallest = max(3, least, *cases, 0 if isinstance(course, Design) else course.p + 1)
    rows = int(fixed[0]) if fixed else rows or smallest + (0, 1, 0, 2, 1, 4)[attempt % 6]
    setting = small_world(scope, course, attempt, rows, not least, scope.reach(mentioned), mentioned)
    try:
        if least and isinstance(course, Model) and has_given_products(setting, course, rows):
            return setting
        return setting if rows <= 60 and obeys(setting) else None
    except Unsupported:
        return None


def small_world(
    scope: Scope,
    course: Model | Design,
    attempt: int,
    rows: int,
    is_plain: bool,
    constants: Collection[Sym] = (),
    mentioned: Expr = tree.ZERO,
) -> Setting:
    """Values are drawn when first asked for, and may not obey the premises. Plain ones are whole numbers.

    A letter such as q or m is the side of a matrix, unless it is among the `constants`.
    The sides are chosen so that what `mentioned` inverts can have an inverse.
    """
    return _Draw(scope, course, rows, attempt, is_plain, constants, _nested_sides(scope, mentioned)).setting()


def obeys(setting: Setting, movable: Collection[Sym] | None = None) -> bool:
    """Moves values until the stated equations hold: only those of the `movable` families, if given."""
    scope = setting.scope
    own = [x for x in scope.premises if x.source != "custom" and x.form != "matrices"]
    gaps = [
        x.statement.left - tree.Group(x.statement.right)
        for x in own
        if isinstance(x, Equation) and x.statement.left not in (s.P, s.N)
    ]
    assert isinstance(setting.values, dict)
    if gaps:
        Evaluator(setting.world(scope)).evaluate(tree.add(tree.Entry(x, "1", "1") for x in gaps))
        reached = scope.reach(*gaps) | (
            {s.Y.family} if scope.reach(*gaps) & scope.solutions.keys() else set()
        )
        moved = [
            x
            for x, value in setting.values.items()
            if x in reached
            and (movable is None or x in movable)
            and isinstance(value, np.ndarray)
            and x not in (*scope.counts, s.CASE_NUMBER.family)
            and x not in scope.indicators
        ]
        moved.sort(key=lambda x: (x.name == "X", x.name == "Y"))
        if not satisfy(setting.values, moved, gaps, lambda: setting.world(scope)):
            return False
    evaluator = Evaluator(setting.world(scope))
    signs = [(x.quantity, x.is_strict) for x in own if isinstance(x, NonNegative)]
    moved_definite = (x for x in scope.sorts if isinstance(x, Definite) and gaps)
    return all(_is_definite(evaluator, x) for x in moved_definite) and all(
        x > 0 or (not is_strict and x >= 0)
        for expr, is_strict in signs
        for x in evaluator.evaluate(expr).data.flat
    )


def _is_definite(evaluator: Evaluator, fact: Definite) -> bool:
    least = np.linalg.eigvalsh(evaluator.evaluate(fact.symbol).data.astype(float)).min()
    return bool(least > 1e-9 if fact.is_strict else least > -1e-9)


def _nested_sides(scope: Scope, mentioned: Expr) -> set[tuple[str, str]]:
    """The side of each product that is inverted or said to be I, with each other side within it."""
    stated = [mentioned, *(x.definition.body for x in scope.meanings if x.source != "custom")]
    products = [x.operand for body in stated for x in body.walk() if isinstance(x, tree.Inverse)]
    products += [
        x.left for x in scope.equations if any(getattr(y, "kind", "") == "identity" for y in x.right.walk())
    ]
    pairs = ((shape(x)[0], side) for x in products for symbol in scope.reach(x) for side in symbol.shape)
    pairs = ((x, y) for outer, y in pairs for x in parts_of_side(outer) if y not in parts_of_side(outer))
    return {(outer, inner) for outer, inner in pairs if inner != "1"}


class _Draw:
    def __init__(
        self,
        scope: Scope,
        course: Model | Design,
        rows: int,
        attempt: int,
        is_plain: bool,
        constants: Collection[Sym],
        nested: set[tuple[str, str]],
    ) -> None:
        self._scope, self._course, self._constants = scope, course, constants
        self._nested = nested
        self._rows, self._attempt, self._is_plain = rows, attempt, is_plain
        self._values: dict[Any, Any] = {}
        stated = [
            x.statement
            for x in scope.premises
            if isinstance(x, Moment) and not isinstance(x.statement.left, tree.Expectation)
        ]
        self._in_variances = scope.reach(*(x.right for x in stated if isinstance(x.left, tree.Variance)))
        self._in_covariances = scope.reach(*(x.right for x in stated)) - self._in_variances
        self._bounded = scope.reach(
            *(x.quantity for x in scope.premises if isinstance(x, NonNegative) and x.source != "custom")
        )
        self._lengths: Any = lambda family: (rows,) * len(family.running)

    def setting(self) -> Setting:
        course, values = self._course, self._values
        if isinstance(course, Design):
            orders = _DESIGN_SIZES[(self._attempt + (not self._is_plain)) % len(_DESIGN_SIZES)]
            sizes = tuple(orders[slot % len(orders)] for slot in course.slots)
            positions = np.indices(sizes).reshape(len(sizes), -1)
            positions = (
                positions
                if course.is_balanced
                else np.array([[0, 0, 1, 1, 1, 2, 2, 2, 2], [0, 1, 0, 1, 2, 0, 1, 2, 3]])[
                    :, : 5 if self._is_plain and not self._attempt % 2 else 9
                ]
            )
            layout = filled(course, positions, self._numbers(course.observation(), positions.shape[1]))
            values |= layout.values
            self._lengths = partial(course.lengths, sizes=layout.sizes)
        else:
            values |= {s.N: self._rows, s.P: course.p}
            values[s.CASE_NUMBER.family] = np.array([Fraction(at + 1) for at in range(self._rows)])
            for name, levels in course.levels.items():
                of_case = [levels[at % len(levels)] for at in range(self._rows)]
                for x in (x for x in course.variables if x.name == name and x.level is not None):
                    values[x.symbol.family] = np.array(
                        [Fraction((y == x.level) - (y == x.contrast)) for y in of_case]
                    )
        return Setting(self._scope, values, self._lengths, GENERATED, arbitrary=self._value)

    def _value(self, family: Sym) -> Any:
        if family not in self._values:
            drawn, is_negative = self._drawn(family), -family in self._scope.nonnegative
            self._values[family] = np.array(-drawn) if is_negative else drawn
        return self._values[family]

    def _size_of(self, side: str, seen: tuple[str, ...] = ()) -> int:
        """A product has an inverse only if no side within it is shorter than its own."""
        if side not in _OTHER_SIZES:
            return self._side(side)
        pairs = self._nested
        shorter = [outer for outer, inner in pairs if inner == side and outer not in seen]
        own = 2 if any(outer == side for outer, _ in pairs) else _OTHER_SIZES[side]
        return max(own, sum(self._size_of(x, (*seen, side)) for x in shorter) + 1)

    def _side(self, side: str) -> int:
        return sum(int(x if x.isdigit() else self._value(Sym(x))) for x in parts_of_side(side))

    def _drawn(self, family: Sym) -> Any:
        if family == Sym(family.name) and family.name in _OTHER_SIZES and family not in self._constants:
            return self._size_of(family.name)
        sides = [] if family.shape == SCALAR else list(map(self._side, family.shape))
        lengths = (*(self._lengths(family) if family.running else ()), *sides)
        array = np.array(self._numbers(family, int(np.prod(lengths))), dtype=object).reshape(lengths)
        is_variance = family in self._in_variances or family.name == random_variables.VARIANCE
        if (is_variance or Definite(family) in self._scope.sorts) and sides and sides[0] == sides[1]:
            # Symmetric, with a diagonal large enough to make it positive definite.
            array = (array + array.T) % 2 + np.eye(sides[0], dtype=int) * (sides[0] + np.arange(sides[0]))
        elif array.ndim == 2 and sides and family.name != random_variables.COVARIANCE:
            # Too much fails for a matrix that happens to lack full rank.
            while np.linalg.matrix_rank(array.astype(float)) < min(sides):
                array = array + np.eye(sides[0], sides[1], dtype=int)
        return array

    def _indicator(self, family: Sym, count: int, random: Random) -> list[Fraction]:
        """Indicators that a premise relates, as in d_i·g_i = 0, mostly mark the levels of one factor."""
        scope = self._scope
        stated = (x.statement for x in scope.premises if isinstance(x, Equation) and x.source != "custom")
        related = sorted(scope.reach(*stated) & scope.indicators.keys(), key=repr)
        if family in related and related[1:] and self._attempt % 3 < 2:
            return [Fraction(at % (len(related) + 1) == related.index(family)) for at in range(count)]
        return [Fraction(x) for x in random.sample([at % 2 for at in range(count)], count)]

    def _numbers(self, family: Sym, count: int) -> list[Fraction]:
        random = Random(f"{family!r} {self._attempt} {self._is_plain}")
        if family in self._scope.indicators:
            return self._indicator(family, count, random)
        if family.name == random_variables.COVARIANCE and self._attempt % 3 == 2:
            # However small the stated variances are, there are then variables that have them.
            return [Fraction(0)] * count
        if family.name == random_variables.COVARIANCE or (
            family in self._in_covariances and not family.indices
        ):
            # Small, or there would be no random variables with such covariances.
            step = 1 if family.name == random_variables.COVARIANCE and count == 1 else 4 * (1 + count // 8)
            return [
                Fraction(random.choice((1, 1, 2, -1)[: 3 + (self._attempt > 1)]), step) for _ in range(count)
            ]
        if family.name == random_variables.VARIANCE or family.name in ("sigma", "se"):
            return [Fraction(random.choice((4, 9) if count == 1 else (4, 5, 6, 9))) for _ in range(count)]
        is_in_moment = family in self._in_variances | self._in_covariances
        if is_in_moment and count == 1 and self._attempt % 3 == 2:
            # It may be a probability.
            return [Fraction(random.randint(1, 4), 10)]
        if family in self._in_variances and self._attempt % 3 == 2:
            # So may β₀ + β₁xᵢ.
            return [Fraction(x, 10 * count) for x in random.sample(range(1, 10 * count), count)]
        if family in self._bounded and self._attempt % 2:
            return [Fraction(random.randint(1, 9), 10) for _ in range(count)]
        is_positive = self._attempt % 4 < 2 if self._is_plain else self._attempt % 2
        low = (
            (1 if count > 1 else 2)
            if is_positive or family in self._in_variances or family in self._bounded
            else -4
        )
        pool = [x for x in range(low, max(6, count + 3) + 3 * (self._attempt // 6)) if x]
        found = [
            Fraction(x)
            for x in (random.sample(pool, count) if family.indices else random.choices(pool, k=count))
        ]
        found = sorted(found) if family == s.X.family else found
        if self._attempt > 11 and self._attempt % 3 == 0:
            found = [x * Fraction(10) ** random.randint(-1, 1) for x in found]
        return found if self._is_plain else [x + Fraction(random.randint(1, 40), 100) for x in found]
