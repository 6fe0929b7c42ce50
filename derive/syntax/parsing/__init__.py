"""From the tokens of one side to a tree, by recursive descent.

Symbols keep their spelling: a subscript is all in `label`, and a bold letter has the shape BOLD. Where
writing is ambiguous, as 1/2n is, there is a tree for each reading, the likeliest first.

Besides functions of numbers and matrices, a tree may hold these calls:

    given(moment, Words)     a conditional moment        figure(Words)   inline R or Python
    mean(x), hat(x)          an accent over a compound   opaque(Words)   what there is no arithmetic for
    inner(a, b)              norm, norm1, normF (a)      gradient(f)     normal(mean, variance)
    argmin, argmax, min, max (body, *variables)          applied(head, *values)
    chi2_law(freedom)        after ~

The words of a condition and of what is opaque are LaTeX that is spelled alike however it was typed.
"""

from contextlib import suppress
from itertools import chain, combinations, islice

from derive.syntax.parsing.mending import mended
from derive.syntax.parsing.parser import SideParser
from derive.syntax.parsing.reader import Choices
from derive.syntax.tokens import MOST_TOKENS, Token, Unreadable
from numeric.expression import tree
from numeric.expression.tree import Expr

_MOST_READINGS = 12


def parse(
    tokens: list[Token], *, mend: bool = False, reversed_doubts: frozenset[str] = frozenset()
) -> list[Expr]:
    """With `mend`, a side that is one bracket off has a reading for each way to put it right.

    In `reversed_doubts`, the reading that is usually the less likely comes first.
    """
    try:
        return _readings(tokens, reversed_doubts)
    except Unreadable:
        found: dict[Expr, Expr] = {}
        for way in mended(tokens) if mend else ():
            with suppress(Unreadable):
                found |= {
                    _ungrouped(x): x for x in _readings(way, reversed_doubts) if _ungrouped(x) not in found
                }
            if len(found) > _MOST_READINGS:
                raise
        if not found:
            raise
        return list(found.values())


def _ungrouped(expr: Expr) -> Expr:
    """What is the same in two readings that differ only by idle brackets."""
    bare = _ungrouped(expr.inner) if isinstance(expr, tree.Group) else expr.map(_ungrouped)
    if isinstance(bare, tree.Mul):
        return tree.multiply(bare.factors)
    return tree.add(bare.terms) if isinstance(bare, tree.Add) else bare


def _readings(tokens: list[Token], reversed_doubts: frozenset[str]) -> list[Expr]:
    if len(tokens) > MOST_TOKENS:
        raise Unreadable(f"it is longer than the limit of {MOST_TOKENS} symbols")
    first = Choices(reversed_doubts)
    readings, fault = [], None
    try:
        readings.append(SideParser(tokens, first).side())
    except Unreadable as error:
        fault = error
    doubts = sorted(first.met)
    sets = chain.from_iterable(combinations(doubts, size) for size in range(1, len(doubts) + 1))
    for unlikely in islice(sets, _MOST_READINGS - 1):
        with suppress(Unreadable):
            readings.append(SideParser(tokens, Choices(reversed_doubts ^ set(unlikely))).side())
    if fault and not readings:
        raise fault
    return list(dict.fromkeys(readings))
