"""How far from the key an answer may be and still be right."""

import math
from decimal import ROUND_CEILING, Context, Decimal
from functools import lru_cache

from derive.exams.miscalculations import by_slips
from derive.exams.paper import Asked
from derive.exams.workings import Calculation, Workings, evaluate, figures_in
from derive.model.isolating import is_nonnegative
from numeric.expression.numerals import words
from numeric.expression.tree import Entry, Expr

_MOST_LOST, _MOST_LOST_IN_MATRICES = 0.25, 0.02
"""The share of a sum of squares or the like, and of a product of matrices, that rounding may cost.

Beyond it the short figures give no answer worth marks, and the key's own line shows more digits.
"""


def with_tolerance(asked: Asked, workings: Workings | None) -> Asked:
    """The usual tolerance, or less to shut out a slip, but never less than rounding needs.

    That is the error of working on from the key's printed figures, and then of giving three digits.
    """
    if not isinstance(answer := asked.value, float):
        return asked
    calculation = workings.calculation(answer) if workings else None
    carried = rounding_error(calculation) if calculation else 0.0
    # The hundredth covers errors of the second order, and the answer's own six digits in grading.csv.
    needed = 1.01 * (carried + _half_of_third_digit(abs(answer) + carried))
    needed = float(Context(prec=2, rounding=ROUND_CEILING).create_decimal_from_float(needed))
    usual = asked.tolerance
    if calculation and needed < usual:
        gaps = (abs(x.value - answer) for x in by_slips(calculation, within=usual))
        nearest = min((gap for gap in gaps if gap > needed), default=math.inf)
        usual = min(usual, float(f"{0.9 * (nearest - _half_of_third_digit(answer)):.2g}"))
    return asked.but(derived_tolerance=max(needed, usual))


def rounding_error(calculation: Calculation) -> float:
    """The most that the answer moves when any of the figures before it are used as the key prints them.

    A line's error is the sum over its figures of |f(x ± error of x) − f(x)|.
    """
    values, inherited = calculation.values, dict[Expr, float]()
    for quantity, formula in calculation.lines:
        value, total = values[quantity], 0.0
        for figure in figures_in(formula):
            if error := _error_in_use(values[figure], inherited.get(figure, 0.0)):
                moved = (evaluate(formula, {**values, figure: values[figure] + x}) for x in (-error, error))
                total += max((abs(x - value) for x in moved if math.isfinite(x)), default=0.0)
        if sum(isinstance(figure, Entry) for figure in figures_in(formula)) > 1:
            total = min(total, _MOST_LOST_IN_MATRICES * abs(value))
        inherited[quantity] = min(total, _MOST_LOST * value) if value and is_nonnegative(quantity) else total
    return inherited[calculation.subject]


@lru_cache(maxsize=200)
def _error_in_use(value: float, inherited: float) -> float:
    """A student may round what they found, as the key does, or keep it whole."""
    ends = {value - inherited, value + inherited}
    printed = (math.copysign(float(words(Decimal(f"{abs(end):.12g}"))), end) for end in ends)
    return max(inherited, *(abs(x - value) for x in printed))


def _half_of_third_digit(value: float) -> float:
    return 0.005 * 10.0 ** math.floor(math.log10(abs(value))) if value else 0.0
