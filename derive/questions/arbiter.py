"""Settles a step of homework under the definitions and premises that the instructor set the problem with."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from derive.homework.verdicts import Task
from derive.model.problem import Problem
from derive.prover.prover import Prover
from derive.questions.as_typed import Item, normalized
from derive.questions.question import Question
from derive.questions.question_options import DEFAULT_MODEL
from derive.questions.reading import from_parts
from derive.questions.typed_question import Typed, parts_of
from numeric.errors import InputError
from numeric.expression import tree
from numeric.expression.tree import Expr


@dataclass(frozen=True)
class Arbiter:
    """It reads letters as `derive prove` does, so it has none to guess. It proves, and never accuses."""

    task: Task

    def __post_init__(self) -> None:
        """Refuses premises that cannot be read."""
        try:
            self._question((tree.ZERO, tree.ZERO))
        except InputError:
            # A definition may leave out its index i, where the work is about case i.
            self._question((tree.Sym("y", "i"),) * 2)

    def __call__(self, chain: Sequence[Expr], at: int) -> bool:
        """Whether link `at` of a chain of equalities is proved. The other sides show what the letters are."""
        for sides, link in ((chain, at), (chain[at : at + 2], 0)):
            with suppress(InputError):
                question = self._question(sides)
                claim = question.subjects[link]
                # The prover cannot put a matrix that is written out into an inverse.
                own = (x.statement for x in question.premises if x.is_own and x.statement.operator == "=")
                stated = {x.left: x.right for x in own if isinstance(x.right, tree.Grid)}
                forms = dict.fromkeys([claim, tree.substitute(claim, stated)])
                return any(Prover().prove(question.scope, *x.children) for x in forms)
        return False

    def _question(self, sides: Sequence[Expr]) -> Question:
        task = self.task
        parts = parts_of(Typed(True, "0 = 0", task.lets, task.premises))
        claim = Item("the work", tuple(map(normalized, sides)), ("=",) * (len(sides) - 1))
        problem = Problem(task.model or DEFAULT_MODEL, task.table, None, task.reference, task.is_effect_coded)
        return from_parts(replace(parts, subjects=[claim]), problem)
