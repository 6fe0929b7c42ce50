"""A solution's lines, gathered back into the chains that they were written as."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from derive.document import Step
from numeric.tree import Expr, Relation


@dataclass(frozen=True)
class Chain:
    steps: tuple[Step, ...]

    @cached_property
    def members(self) -> list[Expr]:
        """Empty unless it is a chain of equalities."""
        first = self.steps[0].statement
        if not isinstance(first, Relation) or first.operator != "=" or self.steps[0].label is not None:
            return []
        return [first.left, *(step.statement.children[1] for step in self.steps)]

    @cached_property
    def ends(self) -> tuple[Expr, ...]:
        return (self.members[0], self.members[-1]) if self.members else (self.steps[0].statement,)


def chains_of(steps: Iterable[Step]) -> list[Chain]:
    groups: list[list[Step]] = []
    for step in steps:
        if step.continues and groups:
            groups[-1].append(step)
        else:
            groups.append([step])
    return [Chain(tuple(group)) for group in groups]
