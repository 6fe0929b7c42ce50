"""Turns estimates, predictors and σ into free numbers, where a derivative or a condition needs them so."""

from __future__ import annotations

from collections.abc import Mapping
from functools import lru_cache

from derive.homework.reading.links import has_derivative
from derive.homework.reading.senses import FREE, is_free
from derive.homework.reading.spelled import (
    families,
    kinds,
)
from derive.homework.reading.stated_models import Frame
from derive.model import symbols as s
from derive.scope.scope import Scope
from numeric.expression import tree
from numeric.expression.indices import rename, unfold
from numeric.expression.tree import Expr, Sym


@lru_cache(maxsize=10_000)
def freed(expr: Expr, scope: Scope, frame: Frame) -> Expr:
    """With the estimates as free variables, which is what the parameters are."""
    if not isinstance(expr, Sym):
        return expr.map(lambda child: freed(child, scope, frame))
    model = frame.model
    variables = dict(zip((*model.estimates, s.ESTIMATES), (*model.betas, s.BETAS), strict=True))
    if found := {**variables, s.FITS: tree.Group(s.DESIGN * s.BETAS), s.RESIDUALS: s.ERRORS}.get(expr):
        return found
    definition = scope.definitions.get(expr.family)
    if not definition or scope.reach(expr).isdisjoint(model.estimates):
        return expr
    return tree.Group(freed(unfold(expr, definition), scope, frame))


def at_point(expr: Expr, scope: Scope, frame: Frame, values: Mapping[Expr, Expr]) -> Expr:
    """With predictors set to values. Sums over the data stay as they are."""
    model = frame.model
    lines = {model.fitted: model.at_estimates(model.mean), model.response: model.mean + s.ERROR}

    def put(node: Expr) -> Expr:
        if node in values:
            return values[node]
        if isinstance(node, Sym) and node in lines:
            return tree.Group(put(lines[node]))
        return node if isinstance(node, tree.Sum) else node.map(put)

    return put(expr)


def with_free_variables(
    groups: list[list[Expr]], scope: Scope, frame: Frame, solved_for: set[Sym]
) -> list[list[Expr]]:
    """A derivative needs a variable that is one free number: σ and a predictor are not."""
    nodes = (x for group in groups for side in group if has_derivative(side) for x in side.walk())
    variables = {
        x for node in nodes if isinstance(node, tree.Derivative) for x in node.variables
    } | solved_for
    if s.SIGMA in variables:
        sigma = s.SIGMA.but(of=FREE)
        groups = [
            [tree.substitute(x, {s.SIGMA: sigma, s.SIGMA2: sigma**2}) for x in group] for group in groups
        ]
    predictors = (x for x in variables if x.indices and x.family != s.Y.family)
    if columns := {x: x.at().but(of=FREE, mark="point") for x in predictors}:
        points: dict[Expr, Expr] = dict(columns.items())
        groups = [[at_point(x, scope, frame, points) for x in group] for group in groups]
    return groups


def for_one_case(groups: list[list[Expr]]) -> list[list[Expr]]:
    """In log(p/(1 − p)) = β₀ + β₁x, p is one number, so x must be one too."""
    sides = [side for group in groups for side in group]
    unknowns = [x for side in sides for x in families(side) if is_free(x)]
    if not unknowns or any(x.indices for x in unknowns) or any("Sum" in kinds(x) for x in sides):
        return groups
    return [[rename(side, {"i": "1"}) for side in group] for group in groups]
