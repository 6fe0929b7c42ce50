"""A derivation as data: its steps, what each quotes, and the derivations that it rests on."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from derive.document import Text
from derive.rules.knowledge import Known
from derive.rules.summands import size
from derive.scope.scope import Scope
from numeric.expression.tree import Expr, Listing, Relation


@dataclass(frozen=True)
class Inference:
    statement: Relation
    rule: str
    reason: Text
    evidence: tuple[Expr, Expr, Expr] | None
    """A line, a template and a line, for `Justifier.follows`. None for a definition or an inequality."""
    facts: tuple[Known, ...] = ()


@dataclass(frozen=True)
class Stage:
    """A sentence and the lines under it."""

    scope: Scope
    lead: Text
    inferences: tuple[Inference, ...] = ()


@dataclass(frozen=True)
class Derivation:
    result: Expr
    stages: tuple[Stage, ...]
    name: Text = ()
    """That of the standard result which it derives."""
    rests_on: tuple[Derivation, ...] = ()

    @property
    def facts(self) -> list[Known]:
        """What its own steps quote."""
        found = (fact for stage in self.stages for step in stage.inferences for fact in step.facts)
        return list(dict.fromkeys(found))

    @property
    def equations(self) -> list[Relation]:
        """The result, which for a minimum may be several."""
        found = self.result.items if isinstance(self.result, Listing) else (self.result,)
        return [x for x in found if isinstance(x, Relation)]

    @property
    def weight(self) -> int:
        """How much there is to read, with all that it rests on."""
        steps = (step for part in self.in_order() for stage in part.stages for step in stage.inferences)
        return sum(size(step.statement.right) + 4 for step in steps)

    def then(self, further: Derivation) -> Derivation:
        """Carried on from its right side, which is the left side of `further`."""
        result = Relation(self.equations[0].left, "=", further.equations[0].right)
        return Derivation(result, self.stages + further.stages, (), self.rests_on + further.rests_on)

    def in_order(self) -> list[Derivation]:
        """Each derivation once, after those that it rests on."""

        def below(derivation: Derivation) -> Iterator[Derivation]:
            for earlier in derivation.rests_on:
                yield from below(earlier)
            yield derivation

        return list({derivation.result: derivation for derivation in below(self)}.values())
