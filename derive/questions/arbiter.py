"""Settles a step of homework under the definitions, premises and criterion that the problem was set with."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import product

from derive.homework.verdicts import Task
from derive.model.problem import Problem
from derive.prover.prover import Prover
from derive.questions.answering import Answerer
from derive.questions.as_typed import item_of
from derive.questions.conditional_answers import ConditionalAnswerer
from derive.questions.question import Question
from derive.questions.question_options import DEFAULT_MODEL
from derive.questions.reading import from_parts
from derive.questions.typed_question import Parts, Typed, parts_of
from derive.questions.typed_symbols import symbols_in
from derive.questions.unstated import with_index_i
from numeric.errors import InputError
from numeric.expression import tree
from numeric.expression.tree import Expr


@dataclass(frozen=True)
class Arbiter:
    """It reads letters as `derive prove` does, so it has none to guess. It never accuses."""

    task: Task
    typed: Typed

    def __post_init__(self) -> None:
        """Refuses premises that cannot be read."""
        faults = []
        # A definition may leave out its index i, where the work is about case i.
        # A premise may need the work to be in matrices, and an estimate may be what it differentiates by.
        estimates = tuple(x for x in symbols_in(*parts_of(self.typed).nodes()) if x.accent == "hat")
        sides = tree.ZERO, tree.Sym("y", "i"), tree.Sym("H"), tree.Derivative(tree.ZERO, estimates)
        for side, parts in product(sides[: 3 + bool(estimates)], self._settings()):
            try:
                self._question(replace(parts, criteria=[]), (side, side))
                return
            except InputError as fault:
                faults.append(fault)
        raise faults[0]

    def proves(self, chain: Sequence[Expr], at: int) -> bool:
        """Whether link `at` of a chain of equalities is proved. The other sides show what the letters are."""
        for parts, (sides, link) in product(self._settings(), ((chain, at), (chain[at : at + 2], 0))):
            with suppress(InputError):
                if _is_proved(self._question(parts, sides), link):
                    return True
        return False

    def upholds(self, chain: Sequence[Expr], at: int) -> bool:
        with suppress(InputError):
            own = self._question(replace(parts_of(self.typed), criteria=[]), chain[at : at + 2])
            claim = own.subjects[0]
            assert isinstance(claim, tree.Relation)
            return not own.is_conditional and Answerer(own, None, is_full=False).survives(claim)
        return False

    def denies(self, chain: Sequence[Expr], at: int) -> bool:
        parts, sides = replace(parts_of(self.typed), criteria=[]), chain[at : at + 2]
        with suppress(InputError):
            own = self._question(parts, sides)
            if own.is_conditional or _is_proved(own, 0):
                return False
            usual = self._question(replace(parts, lets=[], premises=[]), sides)
            return _is_proved(usual, 0) and Answerer(own, None, is_full=False).refutes(own.subjects[0])
        return False

    def _settings(self) -> list[Parts]:
        """The work may write case n as case i, and is true with or without the minimum."""
        parts = parts_of(self.typed)
        lettered = [parts, *(x for x in [with_index_i(parts, True)] if _sides(x) != _sides(parts))]
        return [*(replace(x, criteria=[]) for x in lettered if x.criteria), *lettered]

    def _question(self, parts: Parts, sides: Sequence[Expr]) -> Question:
        task, claim = self.task, item_of("the work", list(sides), ("=",) * (len(sides) - 1))
        problem = Problem(task.model or DEFAULT_MODEL, task.table, None, task.reference, task.is_effect_coded)
        return from_parts(replace(parts, subjects=[claim]), problem)


def are_equal_with_conditions(left: Expr, right: Expr) -> bool:
    """For any random variables."""
    with suppress(InputError):
        claim = item_of("the work", [left, right], ("=",))
        parts = replace(parts_of(Typed.of(True, "0 = 0", {})), subjects=[claim])
        question = from_parts(parts, Problem(DEFAULT_MODEL, None, None, None, False))
        return question.is_conditional and _is_proved(question, 0)
    return False


def _sides(parts: Parts) -> list[tuple[Expr, ...]]:
    return [x.sides for x in parts.everything]


def _is_proved(question: Question, link: int) -> bool:
    claim = question.subjects[link]
    assert isinstance(claim, tree.Relation)
    if question.is_conditional:
        return ConditionalAnswerer(question).proves(claim)
    # The prover cannot put a matrix that is written out into an inverse.
    own = (x.statement for x in question.premises if x.is_own and x.statement.operator == "=")
    stated = {x.left: x.right for x in own if isinstance(x.right, tree.Grid)}
    forms = dict.fromkeys([claim, tree.substitute(claim, stated)])
    if any(Prover().prove(question.scope, *x.children) for x in forms):
        return True
    solved = Answerer(question, None, is_full=False).solved_scope() if question.unknowns else None
    return bool(solved and Prover().prove(solved, *claim.children))
