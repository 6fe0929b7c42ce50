"""A solution's lines, gathered back into the chains that they were written as."""

from collections.abc import Iterable
from functools import lru_cache

from derive.document import Step
from derive.model.isolating import leaves
from numeric.expression.tree import Expr, Relation, Sym


class StepChain:
    """A step, and those that continue it: a = b = c."""

    def __init__(self, steps: tuple[Step, ...]) -> None:
        self.steps, first = steps, steps[0].statement
        self.members: list[Expr] = []
        """Empty unless it is a chain of equalities."""
        if isinstance(first, Relation) and first.operator == "=" and steps[0].label is None:
            self.members = [first.left, *[step.statement.children[1] for step in steps]]
        self.ends: tuple[Expr, ...] = (self.members[0], self.members[-1]) if self.members else (first,)

    @property
    def formula(self) -> Expr | None:
        """The last member in symbols of a chain that ends in a number."""
        if self.steps[-1].status != "computed":
            return None
        symbolic = list(filter(_has_symbol, self.members))
        if not symbolic or symbolic[-1] == self.members[-1]:
            return None
        return symbolic[-1] if len(symbolic) > 1 or leaves(symbolic[-1]) != symbolic[-1:] else None


@lru_cache(maxsize=4_000)
def _has_symbol(expr: Expr) -> bool:
    return isinstance(expr, Sym) or any(map(_has_symbol, expr.children))


def chains_of(steps: Iterable[Step]) -> list[StepChain]:
    groups: list[list[Step]] = []
    for step in steps:
        if step.continues and groups:
            groups[-1].append(step)
        else:
            groups.append([step])
    return [StepChain(tuple(group)) for group in groups]
