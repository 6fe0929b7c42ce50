"""Premises that are definitions: the formula of an estimator, or of what is differentiated or averaged."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import pairwise

from derive.questions.as_typed import Item
from derive.questions.typed_question import Parts, defined_by
from derive.questions.typed_symbols import (
    is_constant_letter,
    is_moment,
    is_of_sample,
    is_statistic,
    stem,
    symbols_in,
)
from numeric.expression import tree
from numeric.expression.tree import Expr, Sym

_ERRORS = (Sym("epsilon"), Sym("u"), Sym("e"))
_USUAL = "the usual model"


def with_variables_defined(parts: Parts) -> Parts:
    asked, given = _operated_on([*parts.subjects, *parts.criteria]), _operated_on(parts.premises)
    moving = {y for x in parts.nodes() if isinstance(x, tree.Derivative) for y in x.variables}
    lefts = [x.sides[0] for x in parts.premises if x.relations == ("=",) or x.kind == "unknown"]
    candidates = [x for x in parts.premises if _could_define(x, moving) and lefts.count(x.sides[0]) == 1]
    candidates = [x for x in candidates if x.sides[0] not in given]
    definitions = [*parts.lets, *candidates]
    for item in definitions * len(definitions):
        asked |= set(item.nodes()) if defined_by(item) in asked else set()
    defining = [
        x
        for x in parts.premises
        if _gives_estimator(x) or _is_other_vector(x, parts) or (x in candidates and x.sides[0] in asked)
    ]
    premises = [x for x in parts.premises if x not in defining]
    return replace(parts, lets=[*parts.lets, *defining], premises=premises)


def with_usual_error(parts: Parts) -> Parts:
    """The ε of Y = β₀ + β₁X + ε is random. It has each usual moment of which nothing is said.

    A question that ties it to any other letter, as one about an instrument does, gets none of them.
    """
    premises = list(parts.premises)
    moving = {y for x in parts.nodes() if isinstance(x, tree.Derivative) for y in x.variables}
    for model in (x for x in parts.lets if defined_by(x) in (Sym("y"), Sym("Y")) and _could_define(x, set())):
        *mean, error = tree.terms_of(model.sides[1])
        if error not in _ERRORS or not mean or not any(map(is_moment, parts.nodes())):
            continue
        premises.append(Item(_USUAL, (error,), kind="random"))
        premises += [Item(_USUAL, (x,), kind="constant") for x in symbols_in(*mean) if x in moving]
        nodes = [x for item in parts.everything if item is not model for x in item.nodes()]
        said = [x for x in nodes if x in (tree.Expectation(error), tree.Variance(error))]
        is_regression = error.name == "epsilon" or any(map(is_constant_letter, symbols_in(*mean)))
        if is_regression and nodes.count(error) == len(said):
            regressors = dict.fromkeys(x for x in symbols_in(*mean) if x.name in "xXzZwW" and x not in moving)
            zeros = (tree.Expectation(error), *(tree.Covariance(x, error) for x in regressors))
            usual = [*((x, tree.ZERO) for x in zeros), (tree.Variance(error), Sym("sigma") ** 2)]
            premises += [Item(_USUAL, x, ("=",)) for x in usual if x[0] not in said]
    return replace(parts, premises=premises)


def _operated_on(items: Iterable[Item]) -> set[Expr]:
    operators = (x for item in items for x in item.nodes() if is_moment(x) or isinstance(x, tree.Derivative))
    operands = (x.children[:1] if isinstance(x, tree.Derivative) else x.children for x in operators)
    return {x for group in operands for operand in group for x in operand.walk()}


def _gives_estimator(premise: Item) -> bool:
    """Whether it says how a statistic is computed from the responses."""
    match premise.relations, premise.sides:
        case ("=",), ((Sym() as left) | tree.Pow(Sym() as left, tree.TWO), formula):
            is_estimate = left.accent in ("hat", "tilde") or left.name in ("b", "e", "s")
            letters = symbols_in(formula)
            has_data = any(x.name in ("y", "Y") or (left.name[0] == "s" and is_of_sample(x)) for x in letters)
            return is_estimate and has_data and left not in letters
    return False


def _is_other_vector(premise: Item, parts: Parts) -> bool:
    """The y of y = αx is no response, in a question that has nothing else of a regression."""
    others = [x for x in symbols_in(*parts.nodes()) if x != Sym("y")]
    is_fit = any(is_of_sample(x) or is_statistic(x) or x.name in ("X", "H", "beta") for x in others)
    is_plain = not any(stem(x).indices for x in others) and not any(map(is_moment, parts.nodes()))
    return premise.sides[0] == Sym("y") and premise.relations == ("=",) and is_plain and not is_fit


def _could_define(premise: Item, moving: set[Sym]) -> bool:
    """A response is defined by a regression on single variables, and not by the true model of a sample."""
    left, letters = premise.sides[0], symbols_in(*premise.sides[1:])
    if premise.relations != ("=",) or not isinstance(left, Sym) or left in letters or not letters:
        return False
    if not moving.isdisjoint(letters) and not stem(left).indices:
        return True
    if left.name in ("y", "Y"):
        pairs = (pair for x in premise.nodes() for pair in pairwise(tree.factors_of(x)))
        has_design = any(getattr(x, "name", "").isupper() and _is_coefficients(y) for x, y in pairs)
        has_variable = any(not is_constant_letter(x) and not is_of_sample(x) for x in letters)
        return not left.label and (has_variable or Sym("beta", "0") in letters) and not has_design
    is_taken = is_constant_letter(left) or is_of_sample(left) or is_statistic(left)
    return not (is_taken or stem(left).indices or left.name in ("n", "H"))


def _is_coefficients(factor: Expr) -> bool:
    return isinstance(factor, Sym) and (is_constant_letter(factor) or factor.name == "w")
