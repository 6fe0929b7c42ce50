"""Tokens as LaTeX again, spelled alike however they were typed."""

import re
from collections.abc import Sequence

from derive.syntax.subscripts import label
from derive.syntax.token_spellings import GREEK_NAMES
from derive.syntax.tokens import END_GROUP, END_MATRIX, GROUP, MATRIX, Token

_SIGNS = {
    GROUP: "{", END_GROUP: "}", MATRIX: r"\begin{matrix}", END_MATRIX: r"\end{matrix}",
    "[": "(", "{": "(", "]": ")", "}": ")", "T": r"\top", "%": r"\%", "over": r"\over",
    "choose": r"\choose",
    "in": r"\in", "~": r"\sim", "product": r"\prod", "root": r"\sqrt", "norm": r"\|", "bold": "", "law": "",
}  # fmt: skip
_LAYOUT = {"cell": "&", "row": r"\\", "wide": ""}
_LONE_GROUP = re.compile(r"\{(\\[A-Za-z]+|[A-Za-z0-9])\}")
_BARE_POWER = re.compile(r"\^(\\[A-Za-z]+(?![A-Za-z{])|[A-Za-z0-9]) ?")
_RAISED_FIRST = re.compile(r"(\^\{[^{}]*\})(_\{(?:[^{}]|\{[^{}]*\})*\})")


def canonical(tokens: Sequence[Token]) -> str:
    """Without spaces, bold type, braces around one symbol, the shapes of brackets or the order of scripts."""
    text = ""
    for part in filter(None, map(_spelling, tokens)):
        runs_on = text[-1:].isalpha() and part[0].isalpha()
        text += " " * runs_on + part
    text = _RAISED_FIRST.sub(r"\2\1", _BARE_POWER.sub(r"^{\1}", text))
    return _LONE_GROUP.sub(_unbraced, text).strip()


def _unbraced(found: re.Match[str]) -> str:
    before, after = found.string[found.start() - 1 : found.start()], found.string[found.end() :][:1]
    runs_on = after.isalpha() and found[1][-1].isalpha()
    return " " * (before.isalpha() and found[1][0].isalpha()) + found[1] + " " * runs_on


def _spelling(token: Token) -> str:
    kind, text = token.kind, token.text
    if kind == "subscript":
        return f"_{{{label(text)}}}"
    if kind == "name" and text in GREEK_NAMES:
        return f"\\{text}"
    if kind == "prose":
        return rf"\text{{{text}}}"
    if kind == "figure":
        return f"`r {text}`"
    if kind in ("name", "function"):
        return text if len(text) == 1 else rf"\mathrm{{{text}}}"
    return _LAYOUT.get(kind, _SIGNS.get(text, f"\\{text}" if kind in ("command", "accent") else text))
