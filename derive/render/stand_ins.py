"""A line with stand-ins for its decimals, so that the versions of an exam set it once between them."""

import re
from functools import lru_cache

from derive.document import Step
from numeric.expression.tree import ZERO, Expr, Num, Relation

_DECIMAL = re.compile(r"(?=.{4})[0-9]+\.[0-9]+")
_MOST = 999
"""Stand-ins that three digits can tell apart."""


def with_stand_ins(step: Step) -> tuple[Step, dict[str, str]]:
    """With the digits that each stands for. It has as many, so the line keeps its width."""
    digits: dict[str, str] = {}

    def changed(node: Expr) -> Expr:
        if not isinstance(node, Num):
            return node.map(changed) if node.children else node
        if not _DECIMAL.fullmatch(node.text):
            return node
        stand_in = _stand_in(len(digits) + 1, len(node.text))
        digits[stand_in.text] = node.text
        return stand_in

    if step.status != "computed" or step.label is not None:
        return step, {}
    statement = step.statement
    if step.continues and isinstance(statement, Relation):  # Its left side is not printed.
        statement = Relation(ZERO, statement.operator, changed(statement.right))
    else:
        statement = changed(statement)
    return (step.but(statement=statement), digits) if len(digits) <= _MOST else (step, {})


@lru_cache(maxsize=1_000)
def _stand_in(count: int, length: int) -> Num:
    text = str(count).zfill(length - 1)
    return Num(f"{text[0]}.{text[1:]}")
