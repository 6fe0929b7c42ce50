"""Dots that stand for the terms, factors, rows or entries between the first and the last."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from derive.syntax.spelled_latex import as_latex
from derive.syntax.unsaid import DOTS, UNSTATED
from numeric.expression import tree
from numeric.expression.tree import Call, Expr, Sym, call

_LAST = re.compile(r"[nN]_[0-9a-z]|[a-zA-Z][-+][0-9]|[a-zA-Z]|[0-9]+")
_MOST_WRITTEN = 9


class _Run(NamedTuple):
    """The items from `begin` up to `end` are `typical`, for `letter` from `start` to `limit`."""

    begin: int
    end: int
    typical: Expr
    letter: str
    start: int
    limit: Expr


def written_out(expr: Expr) -> Expr:
    """A spelled tree with no dots. What they cannot be followed in becomes opaque.

    The limit is UNSTATED where all the rows are alike, as in a column of ones.
    """
    if expr == DOTS:
        return _opaque(expr)
    expr = expr.map(lambda child: child if child == DOTS else written_out(child))
    if DOTS not in expr.children:
        return expr
    match expr:
        case tree.Add(terms) if run := _run(terms):
            is_subtracted = isinstance(run.typical, tree.Neg)
            body = run.typical.children[0] if is_subtracted else run.typical
            total = tree.Sum(body, run.letter, run.limit, run.start)
            others = terms[: run.begin], terms[run.end :]
            return written_out(tree.add([*others[0], -total if is_subtracted else total, *others[1]]))
        case tree.Mul(factors) if (run := _run(factors)) and run.start == 1:
            product = tree.Product(run.typical, run.letter, run.limit)
            return written_out(tree.multiply([*factors[: run.begin], product, *factors[run.end :]]))
        case tree.Grid(rows) if matrix := _matrix(rows):
            return matrix
        case tree.Listing(items) if matrix := _matrix([items]):
            return matrix
        case Call("diag", entries) if column := _rows([(entry,) for entry in entries]):
            return tree.Diagonal(column.entries[0], column.index, column.limit)
    return _opaque(expr)


def _matrix(rows: Sequence[Sequence[Expr]]) -> Expr | None:
    if column := _rows(rows):
        return column
    if column := _rows(list(zip(*rows, strict=True))):
        return call("transpose", column)
    beside = {x for r, row in enumerate(rows) for c, x in enumerate(row) if r != c}
    is_diagonal = len(rows) == len(rows[0]) and beside <= {tree.ZERO, DOTS}
    if is_diagonal and (column := _rows([(row[at],) for at, row in enumerate(rows)])):
        return tree.Diagonal(column.entries[0], column.index, column.limit)
    return None


def _rows(rows: Sequence[Sequence[Expr]]) -> tree.Rows | None:
    items = [DOTS if set(row) == {DOTS} else tree.Listing(tuple(row)) for row in rows]
    written = {item for item in items if item != DOTS}
    if DOTS not in items or any(DOTS in item.children for item in written):
        return None
    if len(written) == 1 and DOTS not in (items[0], items[-1]):
        return tree.Rows(items[0].children, "i", UNSTATED)
    run = _run(items)
    if run and (run.begin, run.end, run.start) == (0, len(items), 1) and isinstance(run.limit, Sym):
        return tree.Rows(run.typical.children, run.letter, run.limit)
    return None


def _run(items: Sequence[Expr]) -> _Run | None:
    """The run around the first dots. It is followed only if it gives the items that are written."""
    dots = after = items.index(DOTS)
    while after < len(items) and items[after] == DOTS:
        after += 1
    # The item before the last may be written too.
    for end in (after + 2, after + 1):
        for last in _last_values(items[end - 1]) if dots and end <= len(items) else ():
            model = items[end - 1]
            if end - after == 2 and not _is_at(items[after], model, last, f"{last}-1"):
                continue
            value = next((k for k in range(_MOST_WRITTEN) if _is_at(items[dots - 1], model, last, k)), None)
            if value is None:
                continue
            begin = dots - 1
            while begin and value and _is_at(items[begin - 1], model, last, value - 1):
                begin, value = begin - 1, value - 1
            index = _free_index(model, last)
            return _Run(begin, end, _at(model, last, index), index, value, _count(last))
    return None


def _last_values(item: Expr) -> Iterator[str]:
    """What the index may be in the last item: the n of xₙ, the p − 1 of β_{p−1}, the m of x⁽ᵐ⁾."""
    scripts = (f"{x.label} {x.mark}" for x in item.walk() if isinstance(x, Sym))
    powers = (x.exponent.name for x in item.walk() if isinstance(x, tree.Pow) and isinstance(x.exponent, Sym))
    yield from dict.fromkeys(_LAST.findall(" ".join([*scripts, *powers])))


def _count(text: str) -> Expr:
    if text.isdigit():
        return tree.Num(text)
    if "_" in text:
        return Sym(text[0], text[2:])
    name, step = Sym(text[0]), tree.Num(text[2:] or "0")
    return name if len(text) == 1 else name - step if text[1] == "-" else name + step


def _at(item: Expr, last: str, value: str) -> Expr:
    """The item with another value in the place of the last."""
    match item:
        case Sym(accent="bar", label=label) if label == last == "n":
            return item
        case Sym():
            return item.but(label=item.label.replace(last, value), mark=item.mark.replace(last, value))
        case tree.Pow(base, exponent) if exponent == _count(last):
            base = _at(base, last, value)
            return base if value == "1" else base ** _count(value)
    return item.map(lambda child: _at(child, last, value))


def _is_at(item: Expr, model: Expr, last: str, value: int | str) -> bool:
    return _without_commas(item) == _without_commas(_at(model, last, str(value)))


def _without_commas(item: Expr) -> Expr:
    return item.but(label=item.label.replace(",", "")) if isinstance(item, Sym) else item.map(_without_commas)


def _free_index(item: Expr, last: str) -> str:
    """By custom i counts the cases, and j anything else."""
    taken = "".join(x.label + x.mark for x in item.walk() if isinstance(x, Sym))
    letters = "ijklrs" if last in ("n", "N", "m", "T") or last.isdigit() else "jlrsik"
    return next((letter for letter in letters if letter not in taken), "t")


def _opaque(expr: Expr) -> Expr:
    return call("opaque", tree.Words(as_latex(expr)))
