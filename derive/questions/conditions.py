"""A question whose conditions matter, since it is about single random variables and not a fitted model."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import pairwise

from derive.model.standard_spellings import with_indices
from derive.notation.plain import plain
from derive.questions.as_typed import Item
from derive.questions.case_notation import without_unit
from derive.questions.laws import with_laws_as_moments
from derive.questions.own_functions import with_functions_applied
from derive.questions.spelled_moments import lettered_moments
from derive.questions.typed_question import Parts, defined_by
from derive.questions.typed_symbols import (
    CURVES,
    ERROR_LETTERS,
    is_moment,
    is_statistic,
    is_transpose,
    symbols_in,
)
from derive.rules.conditioning import given, parted
from numeric.expression import tree
from numeric.expression.tree import SCALAR, Call, Expr, Relation, Sym, call

_ERRORS = ("u", "U", "epsilon", "e")
_VARIABLES = (*ERROR_LETTERS, *"xyzUVWXYZ")
_REFUSAL = (
    "derive reads such a condition only in a question about single random variables, with no sum, "
    "estimate or matrix. The conditions must be variables, and each must hold the one before."
)


def with_conditions(parts: Parts) -> Parts:
    """With each condition put back, or else as it is, if the conditions are on fixed predictors."""
    if not any(x.conditioned for x in parts.everything):
        return parts
    found = parts.each(lambda x: replace(x, sides=x.conditioned or x.sides))
    if _is_of_single_variables(found) and conditions_of(found.nodes()) is not None:
        return _completed(found)
    described = symbols_in(*(x.sides[0] for x in parts.premises if is_moment(x.sides[0])))
    is_random = any(x.name in "xX" for x in described)
    for item in (x for x in parts.everything if x.conditioned):
        if item.needs_conditions or (is_random and item in parts.subjects):
            raise item.error(_REFUSAL)
    return parts


def conditions_of(nodes: Iterable[Expr]) -> list[Expr] | None:
    """The fewest variables first. None unless they are nested."""
    found = dict.fromkeys(x.right for x in nodes if isinstance(x, Relation) and x.operator == "|")
    ordered = sorted(found, key=lambda x: len(symbols_in(x)))
    are_variables = all(isinstance(y, Sym) for x in ordered for y in _listed(x))
    are_nested = all(set(_listed(x)) < set(_listed(y)) for x, y in pairwise(ordered))
    return ordered if are_variables and are_nested else None


def _listed(condition: Expr) -> tuple[Expr, ...]:
    return condition.items if isinstance(condition, tree.Listing) else (condition,)


def _is_of_single_variables(parts: Parts) -> bool:
    nodes, symbols = list(parts.nodes()), symbols_in(*parts.nodes())
    described = symbols_in(*(x.sides[0] for x in (*parts.lets, *parts.premises)))
    has_response = any(x.name in "yY" for x in symbols) and not any(x.name in "yY" for x in described)
    is_usual_model = has_response and any(
        x.name in ("beta", "sigma", "epsilon") for x in {*symbols} - {*map(defined_by, parts.lets)}
    )
    return not (any(map(_is_of_sample, nodes)) or is_usual_model or parts.criteria or parts.quotable)


def _is_of_sample(node: Expr) -> bool:
    if isinstance(node, Sym):
        is_matrix = node.shape != SCALAR or node.name in ("H", "I", "Sigma", "Omega")
        has_other_case = with_indices(node).indices not in ((), ("i",)) or "-" in node.label
        return is_matrix or has_other_case or is_statistic(node)
    if isinstance(node, tree.MOMENTS):
        return Sym("b") in parted(node)[0].children
    is_operator = isinstance(node, tree.BINDERS | tree.Derivative | tree.Grid)
    return is_operator or is_transpose(node) or node == Sym("X") * Sym("beta")


def _completed(parts: Parts) -> Parts:
    """One case stands for any, g(X) is a variable, and the usual letters are random."""
    parts = with_functions_applied(parts.mapped(without_unit))
    names = lettered_moments(parts)
    parts = parts.mapped(lambda side: tree.substitute(side, names))
    settled = {y for x in conditions_of(parts.nodes()) or () for y in _listed(x)}
    parts = parts.mapped(partial(_with_values_named, settled))
    defining = [x for x in parts.premises if x.relations == ("=",) and isinstance(x.sides[0], Sym)]
    parts = replace(
        parts, lets=[*parts.lets, *defining], premises=[x for x in parts.premises if x not in defining]
    )
    premises = [*map(_as_partly_used, parts.premises), *_usual_errors(parts), *_independent(parts, settled)]
    parts = with_laws_as_moments(replace(parts, premises=premises))
    letters = dict.fromkeys(x for x in symbols_in(*parts.nodes()) if x not in map(defined_by, parts.lets))
    variables = (x for x in letters if x in settled or x.of or x.name in _VARIABLES)
    declared = [Item("a variable", (x,), kind="random") for x in variables]
    return replace(parts, premises=[*parts.premises, *declared])


def _as_partly_used(premise: Item) -> Item:
    """A table of outcomes that has only the first two moments of a law is no counterexample to it."""
    is_law = premise.says_independent or any(getattr(x, "name", "") == "normal" for x in premise.sides)
    return replace(premise, in_part_of=premise.place) if is_law else premise


def _with_values_named(settled: set[Expr], expr: Expr) -> Expr:
    match expr := expr.map(partial(_with_values_named, settled)):
        case Call("applied", (Sym() as name, Sym() as variable)) if variable in settled:
            return name.but(of=plain(variable))
        case tree.Mul(factors):
            for at, (head, bracket) in enumerate(pairwise(factors)):
                is_function = isinstance(head, Sym) and head.name in (*CURVES, "mu", "phi", "psi", "r")
                if is_function and isinstance(bracket, tree.Group) and bracket.inner in settled:
                    value = _with_values_named(settled, call("applied", head, bracket.inner))
                    return _with_values_named(
                        settled, tree.multiply([*factors[:at], value, *factors[at + 2 :]])
                    )
    return expr


def _usual_errors(parts: Parts) -> Iterator[Item]:
    """The error of a regression of which nothing is said has the usual moments, given the predictors."""
    said = symbols_in(*(x for item in parts.premises for x in item.sides), *map(defined_by, parts.lets))
    condition = next(reversed(conditions_of(parts.nodes()) or []), None)
    for terms in (tree.terms_of(x.sides[1]) for x in parts.lets if defined_by(x).name in "yY"):
        for error in (x for x in terms[-1:] if isinstance(x, Sym) and x.name in _ERRORS and x not in said):
            for moment, value in ((tree.Expectation, tree.ZERO), (tree.Variance, Sym("sigma") ** 2)):
                yield Item("the usual model", (given(moment(error), condition), value), ("=",))


def _independent(parts: Parts, settled: set[Expr]) -> Iterator[Item]:
    """Of independence from the condition, only the mean and the variance are used."""
    listed = {
        x.sides[0]: x.place for x in parts.premises if x.says_independent and isinstance(x.sides[0], Sym)
    }
    for condition in conditions_of(parts.nodes()) or ():
        for variable in (x for x in listed if x not in settled and listed.keys() >= set(_listed(condition))):
            for moment in (tree.Expectation(variable), tree.Variance(variable)):
                yield Item(listed[variable], (given(moment, condition), moment), ("=",))
