"""Means and corrected sums, which any columns of numbers have."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import combinations_with_replacement

from derive.document import text
from derive.model import symbols as s
from derive.rules.knowledge import Known, definition, lemma
from derive.rules.summands import simplified, summand
from numeric.expression import tree
from numeric.expression.indices import free_indices
from numeric.expression.tree import Expr, Relation, Sym

total = s.over_cases
_DROPPING = "a mean can be dropped from one factor, since deviations sum to zero"


def centred(column: Sym) -> Expr:
    return column - s.mean_of(column)


def both_ways(symbol: Sym, body: Expr) -> Iterator[Known]:
    """A definition, and its use at once to fold the body into the symbol."""
    yield definition(symbol, body)
    yield definition(body, symbol, is_eager=True, folds=symbol.family)


def averaged(body: Expr, columns: Sequence[Sym]) -> Expr:
    """The mean of an expression in case i. A term that is not a multiple of a column is summed."""

    def of_term(term: Expr) -> Expr:
        constant, varying = summand(term).split(lambda factor: "i" in free_indices(factor))
        if (inner := varying.expr) == tree.ONE:
            return term
        if isinstance(inner, tree.Add):
            return constant.expr * averaged(inner, columns)
        return constant.expr * (
            s.mean_of(inner) if inner in columns and isinstance(inner, Sym) else total(inner) / s.N
        )

    return simplified(tree.add(map(of_term, tree.terms_of(simplified(body)))))


def of_columns(columns: Sequence[Sym], named: Mapping[tuple[Sym, Sym], Sym]) -> Iterator[Known]:
    """`named` has the symbol of each corrected sum that has one, such as S_xy."""
    for u in columns:
        mean = s.mean_of(u)
        yield definition(total(u), s.N * mean, is_eager=True, folds=mean)
    for (u, v), symbol in named.items():
        yield from both_ways(symbol, _corrected(u, v))
    for u in columns:
        yield lemma(total(centred(u)), 0, "deviations from a mean sum to zero", is_eager=True)
    pairs = [
        (u, v, named.get((u, v)) or named.get((v, u))) for u, v in combinations_with_replacement(columns, 2)
    ]
    for u, v, name in pairs:
        whole = name or _corrected(u, v)
        for one, other in dict.fromkeys([(u, v), (v, u)]):
            half = total(centred(one) * other)
            title = text("{} can be dropped, since {}", s.mean_of(other), tree.equal(total(centred(one)), 0))
            yield lemma(half, whole, title, common_name=_DROPPING, is_eager=bool(name) or u == v, folds=name)
            if u != v:
                yield lemma(whole, half, title, common_name=_DROPPING)
        for one, other in [(u, v), (v, u)] * (u != v and not name):
            title = text("either factor may be centred, since deviations sum to zero")
            yield lemma(total(centred(one) * other), total(centred(other) * one), title)
    for u, v, name in pairs:
        whole, correction = name or _corrected(u, v), simplified(s.N * s.mean_of(u) * s.mean_of(v))
        raw = total(simplified(u * v))
        title = text("the shortcut formula for {}", whole)
        yield lemma(whole, raw - correction, title)
        yield lemma(raw, whole + correction, title)


def _corrected(u: Sym, v: Sym) -> Expr:
    return total(centred(u) ** 2 if u == v else centred(u) * centred(v))


def telescoping_sums() -> list[Relation]:
    """From these follow the sums of the first powers of 1, ..., n."""
    return [tree.equal(total(s.CASE_NUMBER**k - (s.CASE_NUMBER - 1) ** k), s.N**k) for k in (2, 3, 4)]


def of_case_numbers(equations: Iterable[Relation]) -> Iterator[Known]:
    """Some of the `equations` may say what i is at a case."""
    i, n = s.CASE_NUMBER, s.N
    for place in (x for x in equations if isinstance(x.left, Sym) and x.left.family == i.family):
        yield definition(place.left, place.right, text("{}", tree.equal(i, place.right)), is_eager=True)
    totals = (
        (i, n * (n + 1) / 2, "whole numbers"),
        (i**2, n * (n + 1) * (2 * n + 1) / 6, "squares"),
        (i**3, n**2 * (n + 1) ** 2 / 4, "cubes"),
    )
    for telescoping, (term, value, words) in zip(telescoping_sums(), totals, strict=True):
        yield definition(
            telescoping.left, telescoping.right, "all but the ends of the sum cancel", stated=telescoping
        )
        yield lemma(total(term), value, text("the sum of the first {} {}", n, words), is_eager=True)
