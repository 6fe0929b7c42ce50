"""Refuses a row of totals, which would otherwise be fitted as one more case."""

import math
import re
from collections.abc import Sequence

from numeric.errors import InputError
from numeric.tables import cells
from numeric.tables.column import Origin

_SUMMARY = re.compile(
    r"((grand|sub|column|overall)[ -]?)?"
    r"(totals?|sums?|summe|gesamt|means?|averages?|avg|median|sd|stdev)[.:]?|Σ",
    re.IGNORECASE,
)
_LAST_ROWS = 5


def refuse_totals(columns: Sequence[Sequence[str]], origin: Origin) -> None:
    count = len(columns[0])
    for row in (*range(max(1, count - _LAST_ROWS), count), 0):
        for column in columns:
            if _is_summary_label(column, row):
                raise InputError(
                    f"The cell {cells.quote(column[row])} marks {origin.place(row)} as a total or summary, "
                    "not a case: delete that row."
                )
    if count > 3 and _last_row_is_sum(columns):
        raise InputError(
            f"The numbers in {origin.place(count - 1)} are the totals of the rows above: delete that row, "
            "or move it up if it is a case."
        )


def _is_summary_label(column: Sequence[str], row: int) -> bool:
    label = column[row]
    if not _SUMMARY.fullmatch(label) or column.count(label) > 1:
        return False
    # "average" can be a rating and "SD" a state, so among other words only a total is certain.
    is_total = re.search("total|sum|gesamt|Σ", label, re.IGNORECASE) is not None
    is_last_mean = row == len(column) - 1 and label.startswith(("Mean", "Average", "MEAN", "AVERAGE"))
    others = [text for text in column[:20] if text not in cells.MISSING and not _SUMMARY.fullmatch(text)]
    return is_total or is_last_mean or (len(others) > 2 and all(map(cells.is_number, others)))


def _last_row_is_sum(columns: Sequence[Sequence[str]]) -> bool:
    """One matching column could be chance, so it takes two, or one beside an empty cell."""
    sums = 0
    for column in columns:
        total = _value(column[-1])
        if total is None:
            continue
        values = [value for value in map(_value, column[:-1]) if value]
        if not math.isclose(sum(values), total, rel_tol=1e-9):
            return False
        sums += len(values) > 2
    return sums > 1 or (sums == 1 and any(column[0] and not column[-1] for column in columns))


def _value(text: str) -> float | None:
    try:
        return float(text)
    except ValueError:
        point, comma = cells.readings(text)
        plain = point or comma
        return float(plain) if plain else None
