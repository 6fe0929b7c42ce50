"""Derive once, evaluate many times: the versions of one exam question share what has been verified."""

from dataclasses import dataclass, field
from typing import Any

from derive.scope.scope import Scope
from numeric.expression.tree import Relation

DRAWN = "data drawn for this question"
"""What a key says its steps were confirmed on, since an earlier version's data may have served."""


@dataclass(frozen=True, eq=False)
class ProofCache:
    equations: set[tuple[Scope, Relation]] = field(default_factory=set)
    """Those that both witnesses have vouched for, each with the scope in which they did."""
    passages: dict[object, Any] = field(default_factory=dict)
    """Stretches of algebra, ready to be copied to a page. See `derive.steps.work.once`."""
