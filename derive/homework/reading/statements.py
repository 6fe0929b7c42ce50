"""Parsed formulas, each with the part that the prose around it gives it."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Literal

from derive.homework.grammar.formulas import Formula
from derive.homework.grammar.parser import parse
from derive.homework.grammar.tokens import Token, Unreadable
from numeric import tree
from numeric.tree import Expr, Sym

Role = Literal["claim", "definition", "assumption", "condition", "hypothesis", "alternative"]
EQUALITIES = ("=", "≈", ":=", "=:", "≡")

_H = r"\\?(?:mathrm\{|text\{)?H\}?\s*_?\s*\{?(?:\\\w+\{)?"
_CUES: tuple[tuple[Role, str], ...] = (
    (
        "alternative",
        rf"({_H}[1aA₁ₐ]\}}*\s*(\\colon|:|is)?|alternative( hypothesis)?( is)?:?|\b(against|versus|vs\.?))\W*$",
    ),
    ("hypothesis", rf"{_H}[0oO₀]\}}*\s*(\\colon|:)\W*$"),
    (
        "definition",
        r"\b(let(?! us\b|'s| "
        r"me\b)|defin(e|ing)|denote|call|try|guess)\b((?!\b(be|then|so|that|we|is|gives)\b)[^.])*$",
    ),
    (
        "assumption",
        r"\b(assum(e|ing|ption)|suppos(e|ing)|subject to|such that|requires?|needs?|must "
        r"have|constraints?|impos(e|ing)|satisf(y|ies|ying))\b( "
        r"(that|also|now|further|is|are|the|model|true))*[\s:,]*$",
    ),
    ("condition", r"\b(if|when|whenever|unless|provided( that)?|at|for|case|given)[\s:]*$"),
)
_LIST = re.compile(r"[\s,;&]*(and|with)?[\s,]*", re.IGNORECASE)


@dataclass(frozen=True)
class Statement:
    formula: Formula
    sides: tuple[list[Expr] | Unreadable, ...]
    """Each side's readings, the likeliest first."""
    relations: tuple[Token, ...]
    role: Role
    continues_list: bool = False

    @property
    def links(self) -> list[int]:
        """The places of the equals signs."""
        return [at for at, relation in enumerate(self.relations) if relation.text in EQUALITIES]

    def side(self, at: int) -> Expr | None:
        readings = self.sides[at]
        return None if isinstance(readings, Unreadable) else readings[0]

    def nodes(self) -> Iterator[Expr]:
        sides = (self.side(at) for at in range(len(self.sides)))
        return (node for side in sides if side is not None for node in side.walk())


def statements(formulas: Iterable[Formula]) -> Iterator[Statement]:
    role: Role = "claim"
    for formula in formulas:
        if formula.fault:
            fault = Unreadable(formula.fault)
            yield Statement(formula, (fault, fault), (Token("relation", "=", min(formula.source)),), "claim")
            continue
        sides, relations = formula.split()
        if relations and not sides[-1] and re.search(r"[A-Za-z]{2}", formula.trailer):
            # "x = lot size" says in words what a symbol is.
            sides, relations = sides[:-1], relations[:-1]
        cued = next((name for name, cue in _CUES if re.search(cue, formula.lead[-120:], re.IGNORECASE)), None)
        is_listed = (
            cued is None
            and role != "claim"
            and not formula.follows_arrow
            and bool(_LIST.fullmatch(formula.lead))
        )
        is_listed &= "\n\n" not in formula.lead and (
            bool(formula.lead.strip())
            if role != "definition"
            else formula.shares_display or bool(formula.lead.strip())
        )
        role = cued or (role if is_listed else "claim")
        if (
            not relations
            and formula.tokens
            and sides[0]
            and any(x.kind == "relation" for x in sides[0])
            and _is_unclosed(sides[0])
        ):
            relations = [next(token for token in sides[0] if token.kind == "relation")]
            sides = [sides[0], sides[0]]
        statement = Statement(formula, tuple(map(_parsed, sides)), tuple(relations), role, is_listed)
        if statement.links and role != "alternative" and not _is_no_step(statement, sides):
            yield statement


def _is_unclosed(tokens: list[Token]) -> bool:
    return sum((token.kind == "open") - (token.kind == "close") for token in tokens) > 0


def _parsed(tokens: list[Token]) -> list[Expr] | Unreadable:
    try:
        return parse(tokens)
    except Unreadable as fault:
        return fault


def _is_no_step(statement: Statement, sides: list[list[Token]]) -> bool:
    """The range of an index, or a list of data values."""
    first, last = statement.side(0), statement.side(-1)
    if isinstance(first, Sym) and first in map(Sym, "ijkl") and len(sides) == 2:
        is_range = isinstance(last, tree.Num | tree.Listing) or last in map(Sym, "ijkl") or last is None
        return is_range and (
            first.name in "ij" or last in (tree.ONE, tree.ZERO, None) or isinstance(last, Sym)
        )
    is_data = isinstance(first, Sym) and first.name in ("x", "y", "X", "Y") and len(sides) == 2
    return is_data and (
        isinstance(last, tree.Listing)
        or (
            isinstance(last, tree.Num)
            and statement.formula.trailer.startswith(",")
            and bool(re.match(r",\s*[-0-9]", statement.formula.trailer))
        )
    )
