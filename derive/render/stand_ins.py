"""A line with stand-ins for its decimals, so that the versions of an exam set it once between them."""

import re
from functools import lru_cache, partial

from derive.document import Step
from numeric.expression.tree import ZERO, Expr, Num, Relation

_DECIMAL = re.compile(r"(?=.{4})[0-9]+\.[0-9]+")
_USUAL = 6
"""The characters of most decimals, at most. One length for all makes more lines alike."""
_MOST = 99_999
"""Stand-ins that five digits can tell apart."""


def with_stand_ins(step: Step) -> tuple[Step, dict[str, str]]:
    """With the digits that each stands for. It has as many or a few more, so the line fits."""
    digits: dict[str, str] = {}

    if step.status != "computed" or step.label is not None:
        return step, {}
    statement = step.statement
    if step.continues and isinstance(statement, Relation):  # Its left side is not printed.
        statement = Relation(ZERO, statement.operator, _changed(digits, statement.right))
    else:
        statement = _changed(digits, statement)
    return (step.but(statement=statement), digits) if len(digits) <= _MOST else (step, {})


def _changed(digits: dict[str, str], node: Expr) -> Expr:
    if not isinstance(node, Num):
        return node.map(partial(_changed, digits)) if node.children else node
    if not _DECIMAL.fullmatch(node.text):
        return node
    stand_in = _stand_in(len(digits) + 1, max(_USUAL, len(node.text) + len(node.text) % 2))
    digits[stand_in.text] = node.text
    return stand_in


@lru_cache(maxsize=1_000)
def _stand_in(count: int, length: int) -> Num:
    text = str(count).zfill(length - 1)
    return Num(f"{text[0]}.{text[1:]}")
