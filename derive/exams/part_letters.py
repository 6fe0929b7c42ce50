"""A paper has one notation, while each `prove` or `find` part has letters of its own.

So a part's letters are written into its formulas, and the paper's notation leaves them alone.
"""

from dataclasses import replace
from typing import Any, TypeVar

from derive.document import Block, Step
from derive.model.symbols import CASE_NUMBER, OWN
from derive.notation.style import Notation
from numeric.expression.tree import Expr, Sym

Shown = TypeVar("Shown")


def with_letters(shown: Shown, notation: Notation, keeps_all: bool) -> Shown:
    """Respells every symbol if the paper `keeps_all` the typed letters, and else the author's own alone."""

    def respelled(part: Any) -> Any:
        match part:
            case Sym() if keeps_all:
                return notation.spell(part)
            case Sym() if part.mark.endswith(OWN) or part.family == CASE_NUMBER.family:
                letter = notation.spell(part)
                return letter.but(mark=letter.mark + OWN)
            case Sym() if any(map(str.isdigit, part.indices)):
                # The number may stand for the last case.
                return part.at(*notation.spell(part).indices)
            case Expr():
                return part.map(respelled)
            case tuple() | list():
                return type(part)(map(respelled, part))
        if isinstance(part, Block | Step):
            return replace(part, **{name: respelled(value) for name, value in vars(part).items()})
        return part

    found: Shown = respelled(shown)
    return found


def operators_of(notation: Notation) -> Notation:
    """For formulas whose letters are all written in. Unlike most notations, it can come from a worker."""
    return replace(notation, spell=_as_written)


def sparing_own(notation: Notation) -> Notation:
    def spell(symbol: Sym) -> Sym:
        is_own = symbol.mark.endswith(OWN)
        return symbol.but(mark=symbol.mark.removesuffix(OWN)) if is_own else notation.spell(symbol)

    return replace(notation, spell=spell)


def _as_written(symbol: Sym) -> Sym:
    return symbol
