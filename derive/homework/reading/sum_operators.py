"""Sums and products over an index, in the engine's own terms."""

from dataclasses import replace

from derive.homework.reading import magnitudes
from derive.homework.reading.dot_notation import slots_of_indices
from derive.homework.reading.random_letters import is_usually_constant
from derive.homework.reading.resolver import Resolver
from derive.homework.reading.senses import Place, is_free
from derive.homework.reading.spelled import (
    is_numeric,
    stem,
    symbols_in,
    ungrouped,
)
from derive.model import symbols as s
from derive.model.design import LETTERS
from derive.syntax.tokens import Unreadable
from derive.syntax.unsaid import UNSTATED
from numeric.expression import tree
from numeric.expression.indices import free_indices
from numeric.expression.tree import Expr, Sum, Sym

_MOST_SUMS = 5


def repeated(resolver: Resolver, node: Sum | tree.Product, place: Place) -> Expr:
    """A sign with no index takes one that is free in its body, the innermost sign the last."""
    if node.index in dict(place.predictors):
        return _over_predictors(resolver, node, place)
    signs = [node]
    while isinstance(inner := signs[-1].body, Sum | tree.Product) and inner.index not in dict(
        place.predictors
    ):
        signs.append(inner)
    if any(x.index in ("x", "y") for x in signs):
        return resolver.opaque(node)  # It runs over the values of a variable, and not over cases.
    if len(place.bound) + len(signs) > _MOST_SUMS:
        raise Unreadable(f"its sums nest deeper than the limit of {_MOST_SUMS}")
    body = resolver.of(signs[-1].body, place._replace(bound=(*place.bound, *(x.index for x in signs))))
    chosen = _unstated_indices(resolver, [sign.index for sign in signs], body, place)
    if [x.index for x in signs] == [""] and (more := _other_indices(resolver, body, chosen, place)):
        # One sign may stand for a sum over every case of a design.
        signs, chosen = signs * (1 + len(more)), sorted([chosen[-1], *more])
    for sign in reversed(signs):
        index = sign.index or chosen.pop()
        if index == "n" and len(others := free_indices(body) - {*place.bound}) == 1:
            (index,) = others
        limit = _limit(resolver, sign, index, place)
        is_unindexed = index not in free_indices(body) and not sign.index
        if limit is None or (is_unindexed and _may_vary(resolver, body)):
            return resolver.opaque(node)
        body = replace(sign, body=body, index=index, limit=limit)
        body = replace(body, start=1) if isinstance(body, Sum) and body.start < 1 else body
    return body


def _other_indices(resolver: Resolver, body: Expr, chosen: list[str], place: Place) -> list[str]:
    others = sorted(free_indices(body) - {chosen[-1]})
    is_possible = bool(others and resolver.senses.frame.design and not place.bound)
    return others if is_possible and resolver.choices.either(("one sign", place.statement), False) else []


def _may_vary(resolver: Resolver, summand: Expr) -> bool:
    """Σw may be short for Σwᵢ, but Σρ may also be nρ."""
    letters = [
        x for x in symbols_in(summand) if is_free(x) and stem(x.but(of="")) not in resolver.survey.variables
    ]
    if not letters or not all(is_usually_constant(x) and not x.label for x in letters):
        return bool(letters)
    return resolver.choices.either(("varies", *map(stem, letters)), True)


def _over_predictors(resolver: Resolver, node: Sum | tree.Product, place: Place) -> Expr:
    last = max(2, len(resolver.senses.frame.model.slopes))
    values = ({**dict(place.predictors), node.index: at} for at in range(getattr(node, "start", 1), last + 1))
    parts = [tree.Group(resolver.of(node.body, place._replace(predictors=tuple(x.items())))) for x in values]
    return tree.Group(tree.add(parts) if isinstance(node, Sum) else tree.multiply(parts))


def _unstated_indices(resolver: Resolver, stated: list[str], body: Expr, place: Place) -> list[str]:
    design, free = resolver.senses.frame.design, sorted(free_indices(body) - set(stated))
    # In regression an inner sum may use the outer sum's letter again. In a design each has its own.
    own = [index for index in free if index not in place.bound] or ([] if design else free)
    taken = {*own, *stated, *(place.bound if design else ())}
    spare = [letter for letter in LETTERS if letter not in taken]
    chosen = sorted([*own, *spare[: max(0, stated.count("") - len(own))]])
    if len(chosen) < stated.count(""):
        raise Unreadable("the checker cannot tell what each sum runs over")
    return chosen


def _limit(resolver: Resolver, sign: Sum | tree.Product, index: str, place: Place) -> Expr | None:
    """None for a range that is not known."""
    limit, design = sign.limit, resolver.senses.frame.design
    if getattr(sign, "start", 1) < 1:
        # Programmers count the cases from 0.
        return s.N if ungrouped(limit) in (s.N - 1, Sym("N") - 1) and not design else None
    if design and limit == UNSTATED:
        slot = slots_of_indices(resolver.survey.statements).get(index, len(design.counts))
        return design.counts[slot] if slot < len(design.counts) else None
    if limit in (UNSTATED, Sym("N"), s.N) and not design:
        return s.N
    found = resolver.of(limit, place._replace(in_matrices=False))
    is_small = is_numeric(found) and magnitudes.rough_value(found) <= 3
    return found if is_small or not (is_numeric(found) or any(map(is_free, found.walk()))) else None
