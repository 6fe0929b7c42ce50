"""Numbers on all the rows: each is found in exact arithmetic and confirmed in floats."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, partial
from itertools import product
from math import inf
from typing import Any

import numpy as np

from numeric.arithmetic import balls, exact_columns
from numeric.arithmetic.exact import Exact, Floats
from numeric.expression.indices import ConsultedDefinitions, Definitions, unfold
from numeric.expression.tree import SCALAR, Expr, Rows, Sym
from numeric.fits.least_squares import ExactFit, QRFit, cross_products
from numeric.probability import distributions, tails
from numeric.witness import FLOATS, Evaluator, World

_JITTER = 1e-15
_JITTERED_RUNS = 3
_SAFETY = 50
_RELATIVE = 1e-9


@partial(np.frompyfunc, nin=1, nout=1)
def _fractions(value: balls.Ball) -> Fraction:
    if not value.is_finite():
        raise ZeroDivisionError
    return balls.fraction(value)


class Disagreement(ArithmeticError):
    """The two routes give different numbers."""


def confirm(exact: Any, runs: Sequence[Any]) -> float:
    """Compare with the first float run, and return the relative gap.

    The other runs had their inputs disturbed in the last bits. Their spread measures what rounding can
    do to this very number, so ill-conditioned data raise no false alarm and good data get no slack.
    """
    wanted, found = np.asarray(exact, dtype=float), np.asarray(runs, dtype=float)
    plain = found[0]
    spread = np.abs(found[1:] - plain).max(axis=0, initial=0)
    gap = np.abs(wanted - plain)
    allowed = _RELATIVE * np.abs(wanted) + _SAFETY * spread + 1e-300
    if not (np.isfinite(allowed) & (gap <= allowed)).all():
        raise Disagreement(f"exact arithmetic gives {wanted}, and floats give {plain}")
    # With roots or logarithms in the data, a zero is exact only to many digits. It has no relative gap.
    has_size = np.abs(wanted) > _RELATIVE * spread
    return float(np.divide(gap, np.abs(wanted), out=np.zeros(gap.shape), where=has_size).max(initial=0))


class _Noise:
    """Relative errors in the last bits, which in the first run are zero."""

    @cached_property
    def _random(self) -> np.random.Generator:
        return np.random.Generator(np.random.PCG64(0))

    def __call__(self, run: int, shape: tuple[int, ...]) -> Floats:
        return (self._random.random(shape) - 0.5) * (4 * _JITTER) if run else np.zeros(shape)


@dataclass
class Run:
    """One float run, as it stands when a result is asked of it."""

    number: int
    values: dict[Expr, Any]
    definitions: Definitions
    noise: _Noise

    @cached_property
    def evaluator(self) -> Evaluator:
        return Evaluator(World(self.values, self.definitions), FLOATS)

    def value(self, expr: Expr) -> Floats:
        return self.evaluator.evaluate(expr).data

    def disturbed(self, values: Any) -> Floats:
        return np.asarray(values * (1 + self.noise(self.number, np.shape(values))))

    def table(self, design: Rows, response: Expr) -> Floats:
        """The regressors' columns, and last the response's."""
        table = self.value(Rows((*design.entries, response), design.index, design.limit))
        return np.asarray(table + np.sqrt((table**2).mean(axis=0)) * self.noise(self.number, table.shape))

    def fit(self, design: Rows, response: Expr) -> QRFit:
        table = self.table(design, response)
        return QRFit(table[:, :-1], table[:, -1])


class Routes:
    """Values by both routes: exact, and in several float runs, all but the first slightly disturbed."""

    def __init__(self, data: Mapping[Expr, Exact | Fraction], definitions: Definitions) -> None:
        self._definitions = ConsultedDefinitions(definitions)
        self._exact: dict[Expr, Any] = {}
        self._floats: list[dict[Expr, Any]] = [{} for _ in range(1 + _JITTERED_RUNS)]
        self._put_off: list[Callable[[], None]] = []
        """What the disturbed runs have yet to do. Most solutions never need them."""
        self._noise, self.largest_gap = _Noise(), 0.0
        for key, value in data.items():
            self.assign(key, value)
        self.forget()

    def _caught_up(self) -> list[Run]:
        tasks, self._put_off = self._put_off, []
        for task in tasks:
            task()
        return self._runs

    def __contains__(self, key: Expr) -> bool:
        return key in self._exact

    def use(self, definitions: Definitions) -> None:
        if not self._definitions.switch_to(definitions):
            self._definitions = ConsultedDefinitions(definitions)
            self.forget()

    def forget(self) -> None:
        """Start afresh after a value or a definition has changed."""
        self._confirmed: dict[tuple[Expr, Expr], Any] = {}
        self._in_balls = Evaluator(World(self._exact, self._definitions))
        self._runs = [Run(at, x, self._definitions, self._noise) for at, x in enumerate(self._floats)]

    def drop(self, *keys: Expr) -> None:
        """Forget these results, so that they can be worked out again for other values."""

        def drop_from(*each: dict[Expr, Any]) -> None:
            for values, key in product(each, keys):
                values.pop(key, None)

        drop_from(self._exact, self._floats[0])
        self._put_off.append(partial(drop_from, *self._floats[1:]))
        self.forget()

    def assign(self, key: Expr, value: Exact | Fraction) -> None:
        self._exact[key] = value
        self._floats[0][key] = plain = FLOATS.array(value)
        is_count = isinstance(value, Fraction) and value.denominator == 1
        others, noise = self._floats[1:], self._noise

        def disturb() -> None:
            for run, values in enumerate(others, 1):
                values[key] = plain if is_count else plain * (1 + noise(run, plain.shape))

        self._put_off.append(disturb)

    def disturbed(self, values: Floats) -> list[Floats]:
        """One copy for each run."""
        return [values * (1 + self._noise(run, values.shape)) for run in range(len(self._floats))]

    def column(self, expr: Expr, length: int) -> Exact:
        def leaf(node: Expr) -> Exact:
            assert isinstance(node, Sym)
            value = self._exact.get(node.family)
            if value is None:
                return exact_columns.evaluate(unfold(node, self._definitions[node.family]), leaf)
            return value if isinstance(value, Exact) else Exact.of([value])

        return exact_columns.evaluate(expr, leaf, length)

    def exact_fit(self, design: Rows, response: Expr) -> ExactFit:
        length = int(self._exact[design.limit])
        return ExactFit(cross_products([self.column(expr, length) for expr in (*design.entries, response)]))

    def float_fits(self, design: Rows, response: Expr) -> list[QRFit]:
        return [run.fit(design, response) for run in self._caught_up()]

    def float_tables(self, design: Rows, response: Expr) -> list[Floats]:
        """For each run, the regressors' columns and last the response's."""
        return [run.table(design, response) for run in self._caught_up()]

    def record(self, key: Expr, exact: Any, runs: Sequence[Any]) -> None:
        """Keep a result that each route found its own way."""
        self.record_all({key: exact}, lambda run: [runs[run.number]])

    def record_all(self, exact: Mapping[Expr, Any], in_floats: Callable[[Run], Sequence[Any]]) -> None:
        """Keep results, with the way in which each float run, in turn, finds them."""
        first, *others = self._runs
        first.values.update(zip(exact, map(np.asarray, in_floats(first)), strict=True))
        self._exact.update(exact)

        def disturb() -> None:
            # Once more, or a difference of two equal results could be the same last bit in every run.
            for run in others:
                run.values.update(zip(exact, map(run.disturbed, in_floats(run)), strict=True))

        self._put_off.append(disturb)

    def floats(self, expr: Expr) -> list[Floats]:
        return [run.value(expr) for run in self._caught_up()]

    def exact(self, expr: Expr) -> Any:
        """An object array of fractions: an axis for each free index, then rows and columns."""
        return _fractions(self._in_balls.evaluate(expr).data)

    def confirmed(self, expr: Expr, second: Expr) -> Any:
        """The exact value of `expr`, once `second` in floats agrees with it."""
        if (value := self._confirmed.get((expr, second))) is None:
            if self._agree_at_once(ball := self._in_balls.number(expr), second):
                value = np.array(balls.fraction(ball), dtype=object, ndmin=2)
            else:
                value = self.exact(expr)
                try:
                    # The disturbed runs can only widen the tolerance, so most numbers need none of them.
                    self.confirm(value, [self._runs[0].value(second)])
                except Disagreement:
                    self.confirm(value, self.floats(second))
            self._confirmed[expr, second] = value
        return value.copy()

    def _agree_at_once(self, ball: balls.Ball, second: Expr) -> bool:
        """Nearly all values are single numbers that do, and they need no arrays."""
        plain = None if ball is None or ball.contains(0) else self._runs[0].evaluator.number(second)
        if plain is None:
            return False
        exact, plain = float(ball), float(plain)
        if agree := 0 < abs(exact) < inf and (gap := abs(exact - plain) / abs(exact)) <= _RELATIVE:
            self.largest_gap = max(self.largest_gap, gap)
        return agree

    def upper_tail(self, law: str, value: float, *freedom: float) -> float:
        """A P-value for a table, where no formula is printed."""
        first = distributions.upper_tail(law, value, *freedom)
        self.confirm(first, [tails.upper_tail(law, value, *freedom)])
        return first

    def confirm(self, exact: Any, runs: Sequence[Any]) -> None:
        self.largest_gap = max(self.largest_gap, confirm(exact, runs))

    def settle(self, key: Expr, formula: Expr, second: Expr) -> None:
        """From now on `key` has the value of `formula`, and in floats that of `second`."""
        is_matrix = isinstance(key, Sym) and key.shape != SCALAR

        def stored(data: Any) -> Any:
            return data[..., 0, 0] if data.shape[-2:] == (1, 1) and not is_matrix else data

        exact = {key.family if isinstance(key, Sym) else key: stored(self._in_balls.evaluate(formula).data)}
        self.record_all(exact, lambda run: [stored(run.value(second))])
