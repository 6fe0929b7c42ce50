"""Reads options that give numbers to names, such as --guess "b0=1, b1=2"."""

import re
from collections.abc import Iterable, Mapping
from fractions import Fraction
from typing import NamedTuple

from derive.model.model import Model
from derive.model.parameters import spelling
from derive.syntax.constants import constant_value, is_constant
from derive.syntax.model_formula import parse
from numeric.errors import InputError, suggestion
from numeric.expression.tree import Expr, Num, Sym
from numeric.tables.column_names import meant

Assignments = str | Mapping[str, object]
_PLAIN_NUMBER = re.compile(r"-?([0-9]{1,12}(\.[0-9]{1,12})?)")
"""It needs no parser."""


class Figure(NamedTuple):
    """A number that the user gave, with its digits as typed."""

    value: Fraction
    typed: Expr


def pairs(source: Assignments | None, what: str) -> dict[str, str]:
    """Names and values as text. A comma starts a new pair only where `name =` follows it."""
    if not isinstance(source, str):
        return {str(name): str(value) for name, value in (source or {}).items()}
    found: dict[str, str] = {}
    source = source.strip().rstrip(",;")
    masked = re.sub(r'`[^`]*`|"[^"]*"|\[[^\]]*\]|\([^()=]*\)', lambda quoted: "_" * len(quoted[0]), source)
    start = 0
    for piece in re.split(r"[,;](?=[^,;=]+=)", masked):
        item, start = source[start : start + len(piece)], start + len(piece) + 1
        left, sign, _ = piece.partition("=")
        name, value = (part.strip().strip("`\"'") for part in (item[: len(left)], item[len(left) + 1 :]))
        if not (name and sign and value):
            raise InputError(
                f"Cannot read '{item.strip()}' in --{what}: write name=value, with commas between the pairs."
            )
        if found.setdefault(name, value) != value:
            raise InputError(f"--{what} gives {name} twice.")
    return found


def figure(name: str, text: str, what: str) -> Figure:
    if plain := _PLAIN_NUMBER.fullmatch(text):
        digits = Num(plain[1])
        return Figure(-digits.value, -digits) if text[0] == "-" else Figure(digits.value, digits)
    try:
        items = parse(text, "number")
    except InputError as error:
        if re.fullmatch(r"[-+]?[0-9.]+([eE][-+]?[0-9]+)?", text):
            raise InputError(f"--{what} sets {name} to a number that cannot be used. {error}") from None
        items = ()
    if len(items) == 1 and is_constant(items[0]):
        return Figure(constant_value(items[0], f"--{what}"), items[0])
    advice = ""
    if "=" in text:
        advice = " Put commas between the pairs."
    elif "," in text or "%" in text:
        advice = " Write it with a decimal point, and no thousands separator or percent sign."
    raise InputError(f"--{what} sets {name} to '{text}', which is not a number.{advice}")


def parameter_values(
    model: Model, source: Assignments, what: str, extra: Mapping[str, Sym] | None = None
) -> dict[Sym, Figure]:
    names: dict[str, Sym] = {p.label: p.symbol for p in model.parameters if p.label}
    names |= {spelling(p.name): p.symbol for p in model.parameters} | dict(extra or {})
    found: dict[Sym, Figure] = {}
    for name, text in pairs(source, what).items():
        symbol = (
            names.get(spelling(name))
            or names.get(name)
            or names.get(meant(name.replace("`", ""), names) or spelling(name.casefold()))
        )
        if symbol is None:
            choices = [*(p.name for p in model.parameters), *(extra or ())]
            raise InputError(
                f"--{what} names {name}, which is not a parameter of the model. {suggestion(name, choices)}"
            )
        if symbol in found:
            raise InputError(f"--{what} gives {name} twice.")
        found[symbol] = figure(name, text, what)
    return found


def require_all(model: Model, found: Mapping[Sym, Figure], needed: Iterable[Sym], what: str) -> None:
    names = {parameter.symbol: parameter.name for parameter in model.parameters}
    if missing := [names.get(symbol, symbol.name) for symbol in needed if symbol not in found]:
        raise InputError(f"--{what} gives no value for {', '.join(missing)}.")
