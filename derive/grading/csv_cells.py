"""A marker's CSV file as cells that know their places, so that some can change and every other byte stays."""

import codecs
import csv
import io
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from typing import NamedTuple

from numeric.decoding import read_small
from numeric.errors import InputError

_MOST_BYTES = 20_000_000
_QUOTED = r'"(?:[^"]++|"")*+"'
_UTF16 = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}
_FORMULA = re.compile(r"\s*['=+\-@]")
"""How a cell starts that a spreadsheet would run. review.js has the same rule."""


class Cell(NamedTuple):
    text: str
    start: int
    end: int


@dataclass(frozen=True)
class Sheet:
    content: str
    encoding: str
    delimiter: str
    rows: list[list[Cell]]
    """Empty ones too, so that a row's position is its number in a spreadsheet."""

    def with_cells(self, changes: Mapping[Cell, str]) -> bytes:
        """The new texts are numbers. A cell that was in quotes stays so."""
        pieces, at = [], 0
        for cell in sorted(changes, key=lambda cell: cell.start):
            is_quoted = self.content.startswith('"', cell.start) or self.delimiter in changes[cell]
            pieces += [self.content[at : cell.start], f'"{changes[cell]}"' if is_quoted else changes[cell]]
            at = cell.end
        return "".join([*pieces, self.content[at:]]).encode(self.encoding)


def read_sheet(path: Path, what: str) -> Sheet:
    """`what` names the kind of file in a refusal."""
    data = read_small(path, what, _MOST_BYTES)
    # These codecs keep a byte order mark, and give back the very bytes that they read.
    for encoding in (_UTF16.get(data[:2], "utf-8"), "cp1252", "latin-1"):
        try:
            content = data.decode(encoding)
            break
        except UnicodeError:
            continue
    if "\0" in content:
        raise InputError(f"The {what} '{path}' is not a CSV file. Save it as CSV.")
    delimiter = max(",;\t", key=re.sub(_QUOTED, "", content[:10_000]).lstrip().partition("\n")[0].count)
    try:
        return Sheet(content, encoding, delimiter, list(_rows(content, delimiter)))
    except InputError as error:
        raise InputError(f"The {what} '{path}' {error}") from None


def _rows(content: str, delimiter: str) -> Iterator[list[Cell]]:
    pattern = re.compile(rf'({_QUOTED}|(?!")[^{delimiter}\r\n]*+)({delimiter}|\r*\n|\r|\Z)')
    at = len(content) - len(content.lstrip("\ufeff"))
    row: list[Cell] = []
    while at < len(content) or row:
        if not (match := pattern.match(content, at)):
            raise InputError(f"has a stray quotation mark on line {content.count(chr(10), 0, at) + 1}.")
        text = match[1][1:-1].replace('""', '"') if match[1].startswith('"') else match[1]
        row.append(Cell(text.strip(), *match.span(1)))
        at = match.end()
        if match[2] != delimiter:
            yield row
            row = []


def as_csv(rows: Iterable[Sequence[str]]) -> bytes:
    """With a byte order mark, by which Excel knows that it is UTF-8. No cell can run as a formula."""
    out = io.StringIO()
    csv.writer(out).writerows([f"'{x}" if _FORMULA.match(x) else x for x in row] for row in rows)
    return out.getvalue().encode("utf-8-sig")


def unprotected(text: str) -> str:
    """Without the apostrophe that `as_csv` adds."""
    return text[1:] if text.startswith("'") and _FORMULA.match(text, 1) else text


def number_in(text: str) -> Decimal | None:
    """A mark, with a decimal point or a decimal comma."""
    is_number = re.fullmatch(r"[0-9]{1,9}(?:[.,][0-9]{0,20})?|[.,][0-9]{1,20}", text)
    return Decimal(text.replace(",", ".")) if is_number else None


def shown(mark: Decimal | None) -> str:
    return "" if mark is None else f"{mark.normalize():f}"
