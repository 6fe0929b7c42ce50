"""Matrices that are written out."""

from derive.syntax.parsing.reader import Reader
from derive.syntax.tokens import Token, Unreadable, divided
from derive.syntax.unsaid import DOTS
from numeric.expression import tree
from numeric.expression.tree import Expr


def grid(reader: Reader, inner: list[Token]) -> Expr:
    rows = [[_entry(reader, cell) for cell in divided(row, "cell")] for row in divided(inner, "row") if row]
    width = max(map(len, rows), default=0)
    filled = [[DOTS] * width if set(row) <= {DOTS, None} else row for row in rows if any(row)]
    if not filled or any(len(row) != width for row in filled):
        raise Unreadable("the rows of a matrix differ in length")
    has_dots = any(DOTS in row for row in filled)
    if not has_dots and not all(map(all, filled)):
        raise Unreadable("a matrix has an empty entry")
    return tree.Grid(tuple(tuple(entry or DOTS for entry in row) for row in filled))


def _entry(reader: Reader, cell: list[Token]) -> Expr | None:
    if all(token.text in ("dots", ".", "·", ":") for token in cell):
        return DOTS if cell else None
    return reader.read(cell[:-1] if cell[-1].kind == "separator" else cell)
