"""A rule, and the link that it makes from one line of a derivation to the next."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from types import UnionType
from typing import Any

from derive.prover.justification import quotes, read
from derive.rules.knowledge import Knowledge, Known
from derive.rules.summands import neat, simplified, size, symbol_count
from numeric.expression.tree import Expr

Rewrite = Callable[[Any, Knowledge], Expr | None]
"""From a node of its rule's kind to what replaces it, or None where the rule does not apply."""


@dataclass(frozen=True, eq=False)
class Rule:
    name: str
    reason: str = ""
    """In a teacher's words. A rule that only quotes has none: the results that it quotes are the reason."""
    backwards: str = ""
    """The reason for the same step read from right to left, if that is another."""
    rewrite: Rewrite = lambda node, knowledge: None
    nodes: type | UnionType = Expr
    """The kinds of node that it can apply to."""
    is_idea: bool = False
    """A derivation with no such step has only put known results together."""

    def apply(self, line: Expr, knowledge: Knowledge) -> Link | None:
        """At each outermost place where it applies."""
        template = knowledge.remembered(self._everywhere, line)
        return None if template is line or template == line else Link(self, line, template)

    def _everywhere(self, node: Expr, knowledge: Knowledge) -> Expr:
        if not _has_kind(_kinds(node), self.nodes):
            return node
        found = self.rewrite(node, knowledge) if isinstance(node, self.nodes) else None
        return found or node.map(lambda child: knowledge.remembered(self._everywhere, child))


@lru_cache(maxsize=50_000)
def _kinds(expr: Expr) -> frozenset[type]:
    return frozenset({type(expr)}).union(*map(_kinds, expr.children))


@lru_cache(maxsize=20_000)
def _has_kind(kinds: frozenset[type], wanted: type | UnionType) -> bool:
    return any(issubclass(kind, wanted) for kind in kinds)


def rule(
    nodes: type | UnionType, name: str, reason: str, backwards: str = "", *, is_idea: bool = False
) -> Callable[[Rewrite], Rule]:
    return lambda rewrite: Rule(name, reason, backwards, rewrite, nodes, is_idea)


@dataclass(frozen=True, eq=False)
class Link:
    rule: Rule
    before: Expr
    template: Expr
    """The next line, with a `Quote` wherever a known equation was used."""
    is_final: bool = False
    """The template is a form that was chosen, and is not to be simplified."""
    parts: tuple[Expr, ...] = ()
    """What the rule's reason names."""

    @cached_property
    def written(self) -> Expr:
        """The next line as the rule leaves it."""
        return self.template if self.is_final else neat(read(self.template, 1))

    @cached_property
    def after(self) -> Expr:
        return self.template if self.is_final else simplified(self.written)

    @cached_property
    def cancels(self) -> bool:
        """Whether so much cancels that a reader should first see the line as the rule leaves it."""
        loss = symbol_count(self.written) - symbol_count(self.after)
        return loss >= 3 or (loss >= 2 and size(self.after) <= 2)

    @cached_property
    def facts(self) -> tuple[Known, ...]:
        return tuple(dict.fromkeys(x.fact for x in quotes(self.template) if isinstance(x.fact, Known)))
