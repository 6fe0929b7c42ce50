"""Reads a typed question: gives its letters their meanings and sizes, and builds its scope."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import reduce
from itertools import combinations, pairwise, permutations

from derive.model import symbols as s
from derive.model.design import scope_of_design
from derive.model.experiment import has_only_factors
from derive.model.meanings import cross_sum, scope_of, slope_labels
from derive.model.model import Model
from derive.model.named_regressors import named_regressors, with_regressors_named
from derive.model.problem import Problem
from derive.model.symbols import OWN
from derive.notation.plain import plain
from derive.prover.prover import Prover
from derive.questions.as_typed import Item
from derive.questions.column_vectors import with_columns_stacked
from derive.questions.each_predictor import (
    TWO_PREDICTORS,
    counts_coefficients,
    has_free_predictor,
    with_each_predictor,
)
from derive.questions.implied_design import implied_design
from derive.questions.letter_meanings import Letters
from derive.questions.letters_in_use import Usage
from derive.questions.numbered_predictors import model_of_numbered
from derive.questions.question import Question
from derive.questions.resolving import resolved_sides
from derive.questions.sample_summaries import with_reduced_line
from derive.questions.second_fit import with_second_fit
from derive.questions.stated_fit import with_stated_fit
from derive.questions.stated_premises import with_premises
from derive.questions.two_groups import with_groups_defined
from derive.questions.typed_question import Parts, Typed, defined_by, parts_of
from derive.questions.typed_symbols import has_conditions, is_moment, stem, symbols_in, ungrouped
from derive.questions.unbiased_premises import is_of_estimator, with_unbiasedness
from derive.questions.unstated import completed
from derive.questions.written_model import WRITTEN_OUT, with_written_model
from derive.rules.fingerprints import fingerprint
from derive.rules.inequalities import divisors_of_two_slopes
from derive.rules.lemmas.of_columns import telescoping_sums
from derive.scope.facts import Definite, Equation, Listed, Meaning, NonNegative, Random
from derive.scope.scope import Scope
from derive.syntax.sizes import sized_together
from numeric.errors import InputError
from numeric.expression import tree
from numeric.expression.indices import free_indices
from numeric.expression.shapes import shape
from numeric.expression.tree import SCALAR, Definition, Expr, Relation, Sym, call
from numeric.witness import Nonconforming

_MOST_LISTED = 12
_NO_SIZE = 10**6
"""In place of p, where every matrix is written out and so has nothing to do with the model."""


def read(typed: Typed, problem: Problem) -> Question:
    return from_parts(parts_of(typed), problem)


def from_parts(as_typed: Parts, problem: Problem) -> Question:
    written, of_matrices = with_written_model(as_typed, problem)
    parts = completed(written if of_matrices else as_typed, set(re.findall(r"\w+", problem.text)))
    is_of_each = has_free_predictor(parts)
    if not parts.typed.has_model and not problem.has_numbers:
        parts, stated = with_stated_fit(parts)
        has_several = is_of_each or counts_coefficients(parts)
        implied = model_of_numbered(parts) or TWO_PREDICTORS * has_several
        problem = replace(problem, text=of_matrices or stated or implied or problem.text)
    if not has_only_factors(problem):
        parts = with_each_predictor(parts, problem.model) if is_of_each else parts
        parts = with_groups_defined(with_second_fit(parts, problem.model), problem.model)
        is_tested = any(x.name in ("F", "t") for x in symbols_in(*parts.nodes()))
        parts = with_reduced_line(parts) if is_tested and problem.model.is_simple else parts
    question = _fitting(problem, parts, frozenset())
    if stacked := with_columns_stacked(parts, question):
        # A vector that cannot have n rows is no column.
        with suppress(InputError):
            question, parts = _fitting(problem, stacked, frozenset()), stacked
    pairs = zip(parts.lets, question.lets, strict=True)
    restated = frozenset(stem(defined_by(item)) for item, x in pairs if _is_usual(question, item, x))
    return _fitting(problem, parts, restated) if restated else question


def _is_usual(question: Question, item: Item, definition: Definition) -> bool:
    """Whether a definition gives a standard symbol its usual meaning, and so only restates it."""
    usual = question.letters.usually(defined_by(item))
    is_of_source = any(map(question.letters.usage.is_source, symbols_in(item.sides[-1])))
    if usual is None or item.place == WRITTEN_OUT or is_of_source:
        return False
    if not definition.symbol.mark.endswith(OWN) or shape(usual) != shape(definition.body):
        return False
    return bool(Prover().prove(question.scope, usual, definition.body))


def _fitting(problem: Problem, parts: Parts, restated: frozenset[Sym]) -> Question:
    """The first reading in which the sizes of the matrices fit."""
    design = implied_design(problem, parts.everything)
    model = (replace(problem, text="y ~ x", table=None, given=None) if design else problem).model
    if not design and _needs_columns(Usage(parts, model)):
        model = with_regressors_named(model)
    scope = scope_of_design(design) if design else _with_statistics(scope_of(model), model)
    errors = []
    for usage, vectors in _possible_vectors(parts, model):
        letters = Letters(model, design, scope, usage, usage.vectors | vectors)
        letters.declare_own(restated)
        try:
            return _Reading(parts, letters).question(problem, restated)
        except Nonconforming as error:
            errors.append(error)
    raise InputError(f"The sizes of the question's matrices do not fit: {errors[0]}.")


def _needs_columns(usage: Usage) -> bool:
    """Whether it is about single estimates, or moments, which a course gives for columns with means."""
    estimates = (x for x in usage.stems if x.name == "b" or (x.accent == "hat" and x.name not in "yYeu"))
    return not usage.is_in_matrices and (any(estimates) or any(map(is_moment, usage.nodes)))


def _possible_vectors(parts: Parts, model: Model) -> Iterator[tuple[Usage, frozenset[Sym]]]:
    """Sets of small letters that may be vectors though their use does not show it, the smallest first.

    Last, even β and ε are taken for numbers.
    """
    usage = Usage(parts, model)
    small = (x for x in map(stem, usage.symbols) if x.name[0].islower() and x not in usage.vectors)
    plain = (x for x in small if x.name not in ("n", "p", "sigma") and (x.name == "x" or not x.indices))
    undecided = list(dict.fromkeys(plain))[:8] if usage.is_in_matrices else []
    yield from ((usage, frozenset(x)) for count in range(4) for x in combinations(undecided, count))
    if Sym("b") not in usage.stems:
        yield Usage(parts, model, is_in_numbers=True), frozenset()


def _with_statistics(scope: Scope, model: Model) -> Scope:
    """F* tests all the slopes, and t* the one slope where there is only one. r₁₂ is a correlation."""
    found = [Definition(s.F_STAR, s.MSR / s.MSE)]
    if len(model.slopes) == 1:
        slope = model.slopes[0].estimate
        found.append(Definition(s.T_STAR, slope / call("s", slope)))
    for one, other in permutations([*slope_labels(model), "y"], 2):
        if (crossed := s.corrected(one, other)) in scope.definitions:
            spreads = (s.S_YY if x == "y" else s.corrected(x, x) for x in (one, other))
            is_reversed = one == "y" or one > other
            top = s.corrected(other, one) if is_reversed else crossed
            found.append(Definition(crossed.but(name="r"), top / call("sqrt", tree.multiply(spreads))))
    return scope.defining(*found)


class _Reading:
    def __init__(self, parts: Parts, letters: Letters) -> None:
        """Raises `Nonconforming` if the sizes do not fit."""
        self._parts, self._letters = parts, letters
        groups = [
            (resolved_sides(letters, self._with_plain_name(x)), bool(x.relations)) for x in parts.everything
        ]
        self._taken = {x.name for sides, _ in groups for x in symbols_in(*sides)}
        spare = [x for x in ("q", "m", "k", "l", "q1", "q2") if x not in self._taken]
        matrices = {x for sides, _ in groups for x in symbols_in(*sides) if x.shape != SCALAR}
        self._is_written_out = all("?" in "".join(x.shape) for x in matrices) and not parts.criteria
        sized = sized_together(groups, _NO_SIZE if self._is_written_out else letters.model.p, spare)
        nodes = (x for sides in sized for side in sides for x in side.walk())
        rows = (x.operand for x in nodes if isinstance(x, tree.Transpose))
        unknowns = [letters.own[x].but(shape=SCALAR) for x in letters.usage.unknowns]
        numbers = (x for x in rows if isinstance(x, Sym) and x.shape == SCALAR)
        for row in (x for x in numbers if letters.is_new(x) or x in unknowns):
            raise Nonconforming(f"{plain(row)} is transposed, and would have to be a number")
        named = ([_in_columns(letters.model, side) for side in sides] for sides in sized)
        self._sides = dict(zip(parts.everything, named, strict=True))
        letters.take_sizes(symbols_in(*(side for sides in sized for side in sides)))

    def _with_plain_name(self, item: Item) -> Item:
        """Q(a) = ... defines Q."""
        is_definition = item in self._parts.definitions
        return replace(item, sides=(defined_by(item), item.sides[1])) if is_definition else item

    def question(self, problem: Problem, restated: frozenset[Sym]) -> Question:
        parts, letters, sides = self._parts, self._letters, self._sides
        lets, criterion = [_definition(item, *sides[item]) for item in parts.lets], self._criterion()
        own = [x for x, item in zip(lets, parts.lets, strict=True) if stem(defined_by(item)) not in restated]
        own += [criterion] if criterion else []
        unknowns = tuple(letters.own[x] for x in letters.usage.unknowns)
        scope = self._scope_with(own)
        unbiased = [
            x for x in parts.premises if x.relations == ("=",) and is_of_estimator(scope, sides[x][0])
        ]
        others = [x for x in parts.premises if x not in unbiased and x.kind != "stationary"]
        restricting = [x for x in others if _restricts(x, sides[x], unknowns)]
        stated = [(x, sides[x]) for x in others if x not in restricting]
        scope, premises = with_premises(scope, letters.course, stated, has_conditions(parts.nodes()))
        for item in (x for x in parts.premises if x.kind == "random" and s.DESIGN in sides[x]):
            raise item.error("derive takes the predictors as fixed, so ask for the moments given X.")
        scope = scope.adding(*_listed(scope, [x for group in sides.values() for x in group]))
        question = Question(
            parts.typed,
            problem,
            letters.course,
            scope,
            tuple(x for item in parts.subjects for x in _subjects(item, sides[item])),
            tuple(lets),
            premises,
            tuple(tree.equal(*sides[item]) for item in parts.quotable),
            criterion,
            unknowns,
            tuple(x for item in restricting for x in _links(item, sides[item])),
            letters,
            tuple(tuple(sides[x]) for x in parts.premises if x.kind == "stationary"),
        )
        return reduce(
            with_unbiasedness, (x for item in unbiased for x in _links(item, sides[item])), question
        )

    def _criterion(self) -> Definition | None:
        for item in self._parts.criteria:
            *name, body = self._sides[item]
            if shape(body) != SCALAR or free_indices(body) or not self._letters.usage.unknowns:
                raise item.error(
                    "the criterion must be one number, and hold the unknowns that the question asks for."
                )
            usual = "L" if self._parts.typed.is_maximum else "Q"
            letter = name[0] if name else Sym(usual, "0" * (usual in self._taken))
            assert isinstance(letter, Sym)
            return Definition(letter, ungrouped(body))
        return None

    @property
    def _moves_a_case(self) -> bool:
        """Whether a derivative is by one case, so that the estimates must follow it by their formulas."""
        nodes = (x for sides in self._sides.values() for side in sides for x in side.walk())
        return any(y.indices for x in nodes if isinstance(x, tree.Derivative) for y in x.variables)

    def _positive(self) -> Iterator[Expr]:
        """For a strict inequality: the square of what is said not to be zero, and what the fit divides by."""
        parts, scope = self._parts, self._letters.scope
        if not any({*x.relations} & {"<", ">"} for x in parts.subjects):
            return
        for left, *others in (self._sides[x] for x in parts.premises if x.relations == ("!=",)):
            if shape(left) == SCALAR:
                yield (left if others == [tree.ZERO] else left - tree.Group(others[0])) ** 2
        asked = scope.reach(*(side for x in parts.subjects for side in self._sides[x]))
        if (
            self._letters.model.is_simple
            and s.S_XX in scope.definitions
            and not asked.isdisjoint(scope.solutions)
        ):
            yield s.S_XX

    def _scope_with(self, own: list[Definition]) -> Scope:
        letters = self._letters
        symbols = (*letters.new, *(x.symbol for x in own)) if not letters.design else ()
        columns = (x.at("i") for x in symbols if len(x.indices) == 1 and x.shape == SCALAR and not x.accent)
        columns = (x for x in columns if x.name != "sigma" or s.mean_of(x) in letters.spellings)
        nodes = [x for item in self._parts.subjects for x in item.nodes()]
        is_inequality = any(set(x.relations) - {"="} for x in self._parts.subjects)
        needs_signs = is_inequality or any(isinstance(x, tree.Call) and x.name == "Corr" for x in nodes)
        divisors = divisors_of_two_slopes(letters.scope)
        definite = {self._sides[x][0]: x.kind for x in self._parts.premises if x.kind.endswith("definite")}
        scope = letters.scope.adding(
            *(Random(x, source="instructor") for x in sorted(letters.random, key=repr)),
            *map(Equation, (*telescoping_sums(), *letters.last_cases.places()) if letters.has_trend else ()),
            *(NonNegative(x) for x in divisors if needs_signs),
            *(NonNegative(x, is_strict=True) for x in self._positive()),
            *(Definite(x, "semi" not in kind) for x, kind in definite.items() if isinstance(x, Sym)),
            *(Meaning(x, form="sums") for x in letters.scope.solutions.values() if self._moves_a_case),
            *map(Meaning, dict.fromkeys(letters.of_subsets)),
            *(Meaning(s.average(x)) for x in columns),
            *(Meaning(Definition(x, cross_sum(*pair))) for x, pair in letters.pairs.items()),
            *(Meaning(x, source="instructor") for x in own),
        )
        if self._is_written_out and any(isinstance(x, tree.Grid) for x in letters.usage.nodes):
            scope = scope.without(
                *(x for x in scope.premises if isinstance(x, Equation) and x.statement.left == s.P)
            )
        for symbol in (x.symbol for x in own if x.symbol.family in scope.reach(x.body)):
            name = plain(symbol.but(mark=symbol.mark.removesuffix(OWN)))
            raise InputError(f"--let defines {name} in terms of itself.")
        return scope


def _in_columns(model: Model, expr: Expr) -> Expr:
    """With its letter for each regressor that was given one, and for each term of the mean that has it."""
    formulas = named_regressors(model)
    slopes = [(x.symbol, x.regressor) for x in model.slopes if x.regressor in formulas]
    terms = {fingerprint(tree.substitute(b * x, formulas)): b * x for b, x in slopes}
    if terms and isinstance(expr, tree.Add):
        expr = expr.map(lambda term: terms.get(fingerprint(term), term))
    return tree.substitute(expr, {formula: x for x, formula in formulas.items()})


def _listed(scope: Scope, sides: list[Expr]) -> Iterator[Listed]:
    """A sample whose size is given, and all of whose cases the question names."""
    cases = {int(index) for x in symbols_in(*sides) for index in x.indices if index.isdigit()}
    for count in (x.right for x in scope.equations if x.left == s.N and isinstance(x.right, tree.Num)):
        if count.value == len(cases) == max(cases, default=0) <= _MOST_LISTED:
            yield Listed(s.N, len(cases))


def _definition(item: Item, symbol: Expr, body: Expr) -> Definition:
    if isinstance(symbol, tree.Pow):
        symbol, body = symbol.base, call("sqrt", body)
    if not isinstance(symbol, Sym):
        raise item.error("that symbol cannot be defined.")
    if loose := sorted(free_indices(body) - free_indices(symbol)):
        raise item.error(
            f"the right side has the index {loose[0]}, which is not summed and is not on the left."
        )
    if any(index.isdigit() for index in symbol.indices):
        raise item.error("define a column for every case i, and not for one case.")
    return Definition(symbol, ungrouped(body))


def _restricts(item: Item, sides: list[Expr], unknowns: tuple[Sym, ...]) -> bool:
    return set(item.relations) == {"="} and any(x in unknowns for x in symbols_in(*sides))


def _links(item: Item, sides: list[Expr]) -> list[Relation]:
    """A chain a = b = c is a statement for each link."""
    links = zip(pairwise(map(ungrouped, sides)), item.relations, strict=True)
    return [Relation(left, sign, right) for (left, right), sign in links]


def _subjects(item: Item, sides: list[Expr]) -> list[Expr]:
    return [*_links(item, sides)] or [ungrouped(sides[0])]
