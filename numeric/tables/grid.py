"""The cells of a file, before anything is known about its header."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

# The rows that decide a file's delimiter, header and decimal mark.
SAMPLE_ROWS = 200


@dataclass(frozen=True)
class Grid:
    """The rows that are not blank, each with its line. A worksheet has no delimiter."""

    name: str
    rows: list[list[str]]
    lines: list[int]
    delimiter: str | None = None
    quotes_first_column: bool = False

    @property
    def line_word(self) -> str:
        return "line" if self.delimiter else "sheet row"

    def place(self, row: int) -> str:
        return f"{self.line_word} {self.lines[row]} of {self.name}"

    def follows_blank(self, row: int) -> bool:
        return row > 0 and self.lines[row] > self.lines[row - 1] + 1


def usual_width(rows: Iterable[list[str]]) -> tuple[int, int]:
    """The commonest number of cells in a row, and how many rows have it."""
    counts = Counter(map(len, rows))
    return max(counts.items(), key=lambda item: (item[1], item[0]), default=(0, 0))
