"""Keeps in a formula the words and lists that belong to it, since it is read whole or not at all."""

import re

from derive.homework.equations.cue_words import CONNECTIVE, REASON
from derive.syntax.tokens import EDGE, END_GROUP, END_MATRIX, GROUP, MATRIX, Token, with_depths
from derive.syntax.words import is_name

_NO_OPERAND = re.compile(r"because|—|for|code|[LR]\.?H\.?S\.?")
_COEFFICIENT = re.compile(r"(hat)?(beta|alpha|gamma|delta|theta|b)(hat)?(\{?[0-9kjp]\}?)?(hat)?|[0-9.,]+")
_ITEM = r"(?:-?0|n(?:[-+][0n])*)"
_LIST = re.compile(rf"n_?={_ITEM}(?:,{_ITEM}|,?…,?{_ITEM}?)+(?=$|[,.; ])")
"""In the shapes of its tokens, where 0 is any number, n any name and a space any gap or word."""


def with_lists(row: list[Token]) -> list[Token]:
    """In "x = 1, 2, 3" the side is the whole list. "i = 1, …, n" is no statement at all."""
    if not any(token.text in (",", "dots") for token in row):
        return row
    shapes = "".join(map(_shape, row))
    depths = [depth for _, depth in with_depths(row)]
    result = list(row)
    for found in reversed(list(_LIST.finditer(shapes))):
        start, end = found.span()
        first = shapes.index("=", start) + 1
        is_whole = not depths[start] and shapes[start - 1 : start] in ",.;: "
        if is_whole and ("…" in found[0] or row[start].text in "ijk") and first == start + 2:
            result[start:end] = [row[start]._replace(kind="prose", text="for", end=row[end - 1].end)]
        elif is_whole and not re.search(r",n", found[0]) and "=" not in shapes[end:]:
            opening, closing = (
                row[first]._replace(kind="open", text="("),
                row[end - 1]._replace(kind="close", text=")"),
            )
            result[first:end] = [opening, *row[first:end], closing]
    return result


def _shape(token: Token) -> str:
    if token.kind == "prose" or token.is_space or token.text == "⇒":
        return " "
    if token.kind in ("name", "number", "subscript"):
        return {"name": "n", "number": "0", "subscript": "_"}[token.kind]
    return "…" if token.text == "dots" else token.text if len(token.text) == 1 else "?"


def with_named_operands(row: list[Token]) -> list[Token]:
    """A word between operators is an unknown symbol."""
    if not any(token.kind == "prose" for token in row):
        return row
    result = list(row)
    solid = [at for at, token in enumerate(row) if not token.is_space]
    padded = [EDGE, EDGE, *(row[at] for at in solid), EDGE]
    for place, at in enumerate(solid):
        earlier, before, word, after = padded[place : place + 4]
        if word.kind != "prose" or _NO_OPERAND.fullmatch(word.text):
            continue
        if after.kind == "relation" and (word.text.startswith("(") or row[at + 1].text == "gap"):
            continue  # A reason in front of its step.
        # "- by definition" is a remark, but "- the correction" is subtracted.
        is_phrase = after.kind == "prose" or " " in word.text
        is_dash = before.text == "-" and is_phrase and word.text.split()[0] not in ("the", "a", "some", "its")
        is_bracketed = before.kind == "open" and after.kind == "close"
        is_applied = place > 1 and earlier.kind != "prose" and not row[at - 2].is_space
        is_argument = (
            is_bracketed
            and is_applied
            and (before.text == GROUP or not before.gap or earlier.kind == "function")
        )
        is_argument |= is_name(word.text) and (_is_item(before, after) or _is_factor(word, after, before))
        is_argument |= before.text == "~" or _follows_coefficient(result, at)
        if is_argument or (not is_dash and _takes_operand(before)) or _is_acted_on(before, word, after):
            result[at] = word._replace(kind="name")
        elif is_dash:
            result[solid[place - 1]] = before._replace(kind="prose")
    return result


def _is_item(before: Token, after: Token) -> bool:
    """Whether a word stands beside the bar of a condition, or in a column of a matrix."""
    is_entry = before.text == MATRIX or after.text == END_MATRIX or "row" in (before.kind, after.kind)
    is_entry &= EDGE not in (before, after)
    return (
        is_entry or (before.text, after.kind) == ("|", "close") or (before.kind, after.text) == ("open", "|")
    )


def _is_factor(word: Token, after: Token, before: Token) -> bool:
    """Whether a word starts a side, and a symbol follows with no space between."""
    return (
        before.kind == "relation" and after.starts_operand and after.start == word.end and word.text.isalpha()
    )


def _follows_coefficient(row: list[Token], at: int) -> bool:
    """Whether a word is the predictor in the last term of "… + β₂ age" or "… + 0.5 age"."""
    first = re.split("[ (]", row[at].text)[0]
    if not is_name(first) or first in ("degrees", "df"):
        return False
    if [token.text for token in row[at - 1 : at + 2 : 2]] == ["(", ")"]:
        at -= 1
    start = next((x for x in range(at - 1, max(at - 9, 0), -1) if row[x].text in ("+", "-")), 0)
    term = "".join(token.text or " " for token in row[start + 1 : at] if token.text not in (GROUP, END_GROUP))
    is_added = start > 0 and (row[start - 1].ends_operand or row[start - 1].is_space)
    return is_added and bool(_COEFFICIENT.fullmatch(term))


def _takes_operand(token: Token) -> bool:
    return token.is_binary or token.text == "^" or (token.kind == "command" and token.text != "dots")


def _is_acted_on(before: Token, word: Token, after: Token) -> bool:
    if after.text in ("+", "·", "*", "/", "^") or after.kind == "subscript":
        return not CONNECTIVE.fullmatch(word.text)
    if after.text == "-":
        return before.kind in ("relation", "open")
    is_applied = after.text in ("(", "[", "{") and not after.gap and word.end <= after.start < word.end + 8
    is_function = is_applied and word.text.isalpha() and not REASON.fullmatch(word.text)
    return (after.kind == "relation" or is_function) and not CONNECTIVE.fullmatch(word.text)
