"""Prose without its formatting, for places that can show none."""

from derive.document import Code, Emphasis, Inline, Strong, Tex, Text
from derive.notation.plain import plain
from derive.notation.style import KUTNER, Notation
from numeric.tree import Expr


def bare(part: Inline) -> str | Expr:
    """An author's maths stays as it was typed."""
    if isinstance(part, Tex):
        return f"${part.source}$"
    return part.text if isinstance(part, Strong | Emphasis | Code) else part


def unformatted(text: Text, notation: Notation = KUTNER) -> str:
    return "".join(part if isinstance(part, str) else plain(part, notation) for part in map(bare, text))
