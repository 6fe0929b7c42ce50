"""A formula's layout as nested boxes, with its brackets decided. Each format spells these in its own way."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple


class Glyph(NamedTuple):
    latex: str
    plain: str
    width: float
    """In ems, as are all widths here."""


class Upright(NamedTuple):
    """Text that may be a user's, so each format escapes it."""

    text: str


class Infix(NamedTuple):
    """What stands between two operands. A line may break here, and prefers a low `cost`."""

    glyph: Glyph
    cost: int
    at_break: Glyph
    ends_line: bool = False
    """A comma stays on the old line. An operator starts the new one."""


class Row(NamedTuple):
    items: tuple[Box, ...]


class Fence(NamedTuple):
    brackets: str
    body: Box


class Script(NamedTuple):
    base: Box
    below: Box | None = None
    above: Box | None = None


class Styled(NamedTuple):
    style: str
    """One of bold, bar, hat, tilde."""
    body: Box


class Stack(NamedTuple):
    numerator: Box
    denominator: Box


class Root(NamedTuple):
    body: Box


class BigOperator(NamedTuple):
    glyph: Glyph
    limits: tuple[Box, Box] | None
    large: bool


class Matrix(NamedTuple):
    rows: tuple[tuple[Box, ...], ...]


Box = Glyph | Upright | Infix | Row | Fence | Script | Styled | Stack | Root | BigOperator | Matrix


def _operator(latex: str, plain: str, cost: int, size: float) -> Infix:
    return Infix(Glyph(f" {latex} ", f" {plain} ", size), cost, Glyph(f"{latex} ", f"{plain} ", size))


def _separator(mark: str, space: str, cost: int, size: float) -> Infix:
    return Infix(Glyph(f"{mark}{space} ", f"{mark} ", size), cost, Glyph(mark, mark, 0.3), ends_line=True)


RELATIONS = {
    operator: _operator(latex, plain, 0, 1.34)
    for operator, latex, plain in [
        ("=", "=", "="),
        ("!=", r"\neq", "≠"),
        ("<", "<", "<"),
        ("<=", r"\leq", "≤"),
        (">", ">", ">"),
        (">=", r"\geq", "≥"),
        ("≈", r"\approx", "≈"),
        ("~", r"\sim", "~"),
        ("|", r"\mid", "|"),
        ("∝", r"\propto", "∝"),
        ("←", r"\leftarrow", "←"),
        ("in", r"\in", "∈"),
    ]
}
GIVEN = _operator(r"\mid", "|", 6, 0.84)
PLUS, MINUS = _operator("+", "+", 2, 1.23), _operator("-", "−", 2, 1.23)
PLUS_MINUS = _operator(r"\pm", "±", 1, 1.23)
COMMA, SEMICOLON = _separator(",", "", 1, 0.45), _separator(";", r"\,", 1, 0.62)
LOOSE_COMMA = COMMA._replace(cost=-7)
"""Between whole statements, where a line should break sooner than inside one."""
WIDE_COMMA = _separator(",", r"\quad", -7, 1.45)
_TIMES = Glyph(r"\times ", "× ", 1.23)
BESIDE = Infix(Glyph(" ", "", 0), 7, _TIMES)
SPACED = Infix(Glyph(r"\, ", " ", 0.17), 7, _TIMES)
DOTTED = Infix(Glyph(r" \cdot ", "·", 0.73), 7, _TIMES)
SLASH = Infix(Glyph("/", "/", 0.5), 3, Glyph(r"\big/ ", "/ ", 0.6))
NEGATIVE = Glyph("-", "−", 0.78)
PRIME = Glyph(r"\prime", "′", 0.4)
UNSIZED = 5
"""The size of a bracket that is taller than any fixed size, and so stretches."""


def row(*items: Box) -> Box:
    return items[0] if len(items) == 1 else Row(items)


def joined(items: Iterable[Box], between: Box) -> Box:
    return row(*[part for item in items for part in (between, item)][1:])


def literal(text: str) -> Glyph:
    """Letters, digits and punctuation that every format spells alike."""
    return Glyph(text, text, text_width(text))


def bracketed(body: Box) -> Fence:
    """Round brackets, or square ones around round ones."""
    return Fence("[]" if _shows_round_brackets(body) else "()", body)


def _shows_round_brackets(box: Box) -> bool:
    if isinstance(box, Fence) and box.brackets in ("()", "[]"):
        return box.brackets == "()"
    return any(map(_shows_round_brackets, parts(box)))


def parts(box: Box) -> tuple[Box, ...]:
    """The boxes directly inside, without scripts and matrix cells."""
    match box:
        case Row(items):
            return items
        case Fence(_, body) | Styled(_, body) | Root(body) | Script(body):
            return (body,)
        case Stack(numerator, denominator):
            return numerator, denominator
    return ()


def flattened(box: Box) -> list[Box]:
    """The boxes that stand side by side, with rows inside rows opened."""
    return [inner for item in box.items for inner in flattened(item)] if isinstance(box, Row) else [box]


def first(box: Box) -> Box:
    """The box that a reader meets first."""
    return first(parts(box)[0]) if isinstance(box, Row | Script) and parts(box) else box


def _height(box: Box) -> int:
    """The size of bracket that covers the box: 0 is a letter's, 3 a fraction's, and so on to `UNSIZED`."""
    match box:
        case Glyph() | Infix():
            return 0
        case Matrix():
            return UNSIZED
        case BigOperator(large=large):
            return 3 if large else 1
        case Fence():
            return bracket_size(box)
    inside = max(map(_height, parts(box)), default=0)
    return inside if not isinstance(box, Stack) else 3 if inside < 3 else max(inside, 4)


def bracket_size(fence: Fence) -> int:
    return _height(fence.body) or int(_has_fence(fence.body))


def _has_fence(box: Box) -> bool:
    return isinstance(box, Fence) or any(map(_has_fence, parts(box)))


def bracket_width(fence: Fence, size: int) -> float:
    return (0.39, 0.46, 0.6, 0.74, 0.8, 0.9)[size] + 0.11 * (fence.brackets == "{}")


def script_width(script: Script) -> float:
    return 0.06 + 0.78 * max(width(part) for part in (script.below, script.above) if part is not None)


def width(box: Box) -> float:
    """An estimate for Computer Modern that errs on the wide side."""
    match box:
        case Glyph():
            return box.width
        case Upright(text):
            return text_width(text)
        case Infix(glyph):
            return glyph.width
        case Row(items):
            return sum(map(width, items))
        case Fence(_, body):
            return width(body) + 2 * bracket_width(box, bracket_size(box))
        case Script(base):
            return width(base) + script_width(box)
        case Styled(style, body):
            return width(body) * (1.12 if style == "bold" else 1)
        case Stack(numerator, denominator):
            return max(width(numerator), width(denominator)) + 0.24
        case Root(body):
            return width(body) + 1
        case BigOperator(_, limits, large):
            scripts = 0.7 * max(map(width, limits)) if limits else 0
            return 0.33 + (max(1.45, scripts) if large else 1.06 + scripts)
        case Matrix(rows):
            return 0.5 + sum(1 + max(map(width, column)) for column in zip(*rows, strict=True))


def text_width(text: str) -> float:
    return sum(map(_character_width, text))


def _character_width(character: str) -> float:
    if character in ".,;:!'il ":
        return 0.33
    if character.isdigit():
        return 0.5
    if character in "mw%&@#+=<>_" or character.isupper():
        return 1.08 if character in "MW" else 0.84
    # LaTeX writes out the code of a character that it has no type for.
    return 0.55 if character < "\u0400" else 5
