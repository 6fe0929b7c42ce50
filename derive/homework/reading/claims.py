"""A link in the engine's own symbols, and the scope that the student's premises give it."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

from derive.homework.reading import customs
from derive.homework.reading.free_variables import at_point
from derive.homework.reading.senses import is_free
from derive.homework.reading.spelled import (
    families,
    has_moment,
)
from derive.homework.reading.stated_models import Frame
from derive.model import symbols as s
from derive.model.adding_premises import with_premise
from derive.scope.facts import Equation, Fact, Solved
from derive.scope.scope import Scope
from numeric.errors import InputError
from numeric.expression import tree
from numeric.expression.indices import free_indices
from numeric.expression.shapes import has_matrix
from numeric.expression.tree import SCALAR, Definition, Expr, Relation, Sym


@dataclass(frozen=True)
class Claim:
    """All that a trial needs."""

    frame: Frame
    scope: Scope
    left: Expr
    right: Expr
    movable: frozenset[Sym] = frozenset()
    """The symbols whose values may be changed so that the scope's equations hold."""

    @cached_property
    def unknowns(self) -> tuple[frozenset[Sym], frozenset[Sym]]:
        """On each side, the symbols of which nothing is known."""
        constrained = _constrained(self.scope)
        left, right = (frozenset(filter(is_free, families(x))) - constrained for x in (self.left, self.right))
        return left, right

    @cached_property
    def essence(self) -> object:
        """The same for claims that differ only in a model that they do not speak of."""
        symbols = families(self.left) | families(self.right)
        is_of_data = all(is_free(x) or (x.name in ("X", "Y", "n") and x.accent != "hat") for x in symbols)
        if (
            not is_of_data
            or self.frame.design
            or any(has_moment(x) or has_matrix(x) for x in (self.left, self.right))
        ):
            return self
        return self.left, self.right, tuple(x for x in self.scope.premises if x.source == "student")

    @property
    def open(self) -> frozenset[Sym]:
        """Unknowns that are on one side only. Some meaning of theirs would make the claim true."""
        return self.unknowns[0] ^ self.unknowns[1]


@lru_cache(maxsize=256)
def _constrained(scope: Scope) -> frozenset[Sym]:
    stated = (*scope.equations, *scope.moments.stated, *(x.body for x in scope.under_model.values()))
    return frozenset[Sym]().union(*map(families, stated))


@lru_cache(maxsize=256)
def with_facts(scope: Scope, facts: tuple[Fact, ...]) -> Scope:
    return scope.adding(*facts) if facts else scope


@lru_cache(maxsize=256)
def with_moment_or_model(scope: Scope, frame: Frame, statement: Relation) -> Scope:
    is_usable = isinstance(statement.left, tree.MOMENTS) or statement.left in (s.Y, s.RESPONSES)
    is_usable &= not has_moment(statement.right)
    if not isinstance(statement.left, tree.MOMENTS):
        # A fitted line is no model of the responses: its coefficients are worked out from them.
        is_usable &= scope.reach(statement.right).isdisjoint((*frame.model.estimates, s.ESTIMATES))
    with suppress(InputError):
        return with_premise(scope, frame.course, statement, "student") if is_usable else scope
    return scope


def under(claim: Claim, conditions: list[Relation], is_solving: bool) -> Claim:
    """With those conditions in its scope that bear on it."""
    if not conditions:
        return claim
    frame, scope = claim.frame, claim.scope
    columns = [] if frame.design else [variable.symbol for variable in frame.model.variables]
    points: dict[Expr, Expr] = {
        x.left: tree.Group(x.right) for x in conditions if x.left in columns and not free_indices(x.right)
    }
    if points:
        claim = replace(
            claim,
            left=at_point(claim.left, scope, frame, points),
            right=at_point(claim.right, scope, frame, points),
        )
    pending = [x for x in conditions if x.left not in points and x.left != x.right]
    pending = [x for x in pending if is_solving or not has_moment(x)]
    reach = {x for family in families(claim.left) | families(claim.right) for x in _depends_on(scope, family)}
    movable: set[Sym] = set()
    while bearing := [x for x in pending if not reach.isdisjoint(movable_by(x, scope, frame))]:
        for condition in bearing:
            pending.remove(condition)
            reach |= {x for family in families(condition) for x in _depends_on(scope, family)}
            facts = _facts(condition, scope, frame)
            scope = with_facts(scope, facts) if facts else _with_indicator(scope, frame, condition)
            movable |= movable_by(condition, scope, frame) if len(facts) == 1 else set()
    return replace(claim, scope=scope, movable=frozenset(movable))


def _with_indicator(scope: Scope, frame: Frame, condition: Relation) -> Scope:
    return with_premise(scope, frame.course, condition, "student")


@lru_cache(maxsize=1_000)
def _facts(condition: Relation, scope: Scope, frame: Frame) -> tuple[Fact, ...]:
    """An equation, and its solution where it gives a free constant its value. None for an indicator."""
    left, right = condition.children
    if left == right**2:
        return ()
    equation = Equation(condition, source="student")
    is_constant = (
        isinstance(left, Sym) and not left.indices and left.shape == SCALAR and not free_indices(right)
    )
    if isinstance(left, Sym) and is_constant and (is_free(left) or left in customs.parameters(frame)):
        own = [x.definition for x in scope.premises if isinstance(x, Solved) and x.source == "student"]
        if left not in scope.solutions and left not in scope.reach(right, *(x.body for x in own)):
            return equation, Solved(Definition(left, right), source="student")
    return (equation,)


@lru_cache(maxsize=5_000)
def _depends_on(scope: Scope, family: Sym) -> set[Sym]:
    """Through definitions, and for a statistic through the data and the parameters."""
    reach = scope.reach(family)
    if reach.isdisjoint({*scope.solutions, *scope.under_model}):
        return reach
    return reach | scope.reach(*(x.body for x in (*scope.solutions.values(), *scope.under_model.values())))


@lru_cache(maxsize=1_000)
def movable_by(condition: Relation, scope: Scope, frame: Frame) -> set[Sym]:
    """Unknowns and parameters if it has any, else the responses, else the predictors."""
    reach = scope.reach(condition) - scope.definitions.keys()
    own = {x for x in reach if is_free(x) or x in customs.parameters(frame)}
    responses = (
        {x for x in (s.Y.family, *scope.statistics) if x.name == "Y"} if reach & scope.statistics else set()
    )
    return own or responses | {x for x in reach if x.name == "X"}
