"""A table: named columns of cell texts, and a choice of their rows."""

from __future__ import annotations

import csv
import io
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from numeric.arithmetic.exact import Exact
from numeric.errors import InputError, suggestion
from numeric.tables import cell_values
from numeric.tables.column import Column
from numeric.tables.column_names import meant


class Table:
    """Rows count from 0. A column's kind is judged on all its rows, so `take` never changes it."""

    def __init__(self, columns: Sequence[Column], rows: NDArray[np.intp] | None = None) -> None:
        self._columns = columns = [column for column in columns if column.name]
        self._origin = columns[0].origin
        self._rows = np.arange(len(columns[0].texts)) if rows is None else rows
        self.name = self._origin.name
        self.names = tuple(column.name for column in columns)

    def __len__(self) -> int:
        return len(self._rows)

    def __repr__(self) -> str:
        return f"<Table {self.name}: {len(self)} rows of {', '.join(self.names)}>"

    @property
    def cases(self) -> NDArray[np.intp]:
        """The rows' case numbers in the source, from 1."""
        return self._rows + 1

    def place(self, row: int) -> str:
        return self._origin.place(int(self._rows[row]))

    def take(self, rows: NDArray[Any] | Sequence[int]) -> Table:
        """The rows at these positions, or those where a mask is true."""
        return Table(self._columns, self._rows[rows if isinstance(rows, np.ndarray) else list(rows)])

    def find(self, name: str) -> str | None:
        """The column of exactly this name, or else the only one that differs in case or Unicode form."""
        return name if name in self.names else meant(name, self.names)

    def resolve(self, name: str) -> str:
        found = self.find(name)
        if found is None:
            raise InputError(f"There is no column '{name}' in {self.name}. {suggestion(name, self.names)}")
        if self.names.count(found) > 1:
            positions = " and ".join(str(at) for at, own in enumerate(self.names, 1) if own == found)
            raise InputError(f"Columns {positions} of {self.name} share the name '{found}': rename one.")
        return found

    def is_numeric(self, name: str) -> bool:
        """False for a text column. Numbers with a stray text cell are refused."""
        return self._column(name).is_numeric

    def has_numbers(self, name: str) -> bool:
        """Whether `numbers` can be asked for: a factor of labelled numbers has them too."""
        return self.is_numeric(name) or bool(self._column(name).codes)

    def missing(self, name: str) -> NDArray[np.bool_]:
        return self._column(name).missing[self._rows]

    def numbers(self, name: str) -> Exact:
        column = self._column(name)
        numbers = column.numbers
        if len(gaps := np.flatnonzero(self.missing(name))):
            raise InputError(f"Column '{column.name}' has no value in {self.place(int(gaps[0]))}.")
        return numbers.take(self._rows)

    def levels(self, name: str) -> tuple[list[str], NDArray[np.intp]]:
        """The sorted levels that these rows hold, and each row's code: -1 where it is missing."""
        labels, all_codes = self._column(name).levels
        codes = all_codes[self._rows]
        present = np.flatnonzero(np.bincount(codes[codes >= 0]))
        return [labels[code] for code in present], np.where(codes < 0, -1, np.searchsorted(present, codes))

    def texts(self, name: str) -> list[str]:
        texts = self._column(name).texts
        return [texts[row] for row in self._rows.tolist()]

    def clean_columns(self) -> list[list[str]]:
        """Each cell as a plain CSV file has it, whatever file it came from."""
        rows = self._rows.tolist()
        return [[column.clean_texts[row] for row in rows] for column in self._columns]

    def to_csv(self) -> str:
        return as_csv(self.names, self.clean_columns())

    def _column(self, name: str) -> Column:
        return self._columns[self.names.index(self.resolve(name))]


def as_csv(names: Iterable[str], clean_columns: Iterable[Sequence[str]]) -> str:
    out = io.StringIO()
    header = map(cell_values.protect, names)
    csv.writer(out, lineterminator="\n").writerows([header, *zip(*clean_columns, strict=True)])
    return out.getvalue()
