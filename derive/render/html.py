"""One HTML file with MathML: no script, and nothing from the network."""

import re
from functools import cache, lru_cache
from importlib.resources import files

from derive import document as d
from derive.notation import boxes
from derive.notation.bracketing import Layout
from derive.notation.breaking import Joint, Piece, break_lines
from derive.notation.escaping import xml_text
from derive.notation.style import KUTNER, Notation
from derive.render import mathml
from derive.render.alignment import axis_and_room, set_step
from derive.render.authors_maths import with_words
from derive.render.bare_text import unformatted
from derive.render.paging import Kept, OnA4
from derive.render.pictures import PAGE_INCHES, embedded, inches, relabelled
from derive.render.stand_ins import with_stand_ins
from numeric.expression.tree import Expr, Num

_WIDTH = 41
"""Ems in a display. The page is wider, as browsers' maths fonts are."""
_INLINE_WIDTH = 16
"""Inline MathML never wraps, so a longer formula is cut into parts that can."""
_OPERAND = "<mrow></mrow>"
"""Before a line that starts with an operator, which would otherwise be set as a sign."""
(_TIMES,) = mathml.pieces(boxes.BESIDE.at_break)
_TAGS = {d.Strong: "strong", d.Emphasis: "em", d.Code: "code"}


def write(document: d.Document, notation: Notation) -> str:
    page = " @page { size: A4; }" * isinstance(document, OnA4)
    head = f"""<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{xml_text(unformatted(document.title, notation))}</title>
<style>body {{ margin: 2rem auto; padding: 0 1rem; max-width: 48em; font-size: 17px; }}{page}</style>
</head>
<body>"""
    return "\n".join([head, *_element(document, notation), "</body>", "</html>", ""])


@cache
def _style() -> str:
    return files("derive.render").joinpath("document.css").read_text(encoding="utf-8")


def body(document: d.Document, notation: Notation = KUTNER) -> str:
    """The document as one element, with styles that touch nothing outside it: for a notebook's cell."""
    return "\n".join(_element(document, notation))


def _element(document: d.Document, notation: Notation) -> list[str]:
    own = relabelled(document, notation).with_title
    blocks = ((_block if isinstance(x, d.Figure) else _shared)(x, notation) for x in own)
    # The other two classes keep a notebook's MathJax from reading dollars in the text as maths.
    return [
        '<div class="derive tex2jax_ignore mathjax_ignore">',
        f"<style>\n{_style()}</style>",
        *blocks,
        "</div>",
    ]


def _block(block: d.Block, notation: Notation) -> str:
    match block:
        case d.Heading(text, level):
            return f"<h{level + 1}{_toned(block.tone)}>{_prose(text, notation)}</h{level + 1}>"
        case Kept(text):
            return f'<p class="kept">{_prose(text, notation)}</p>'
        case d.Paragraph(text, quiet):
            return ('<p class="quiet">' if quiet else "<p>") + f"{_prose(text, notation)}</p>"
        case d.Bullets(items):
            return "<ul>\n" + "".join(f"<li>{_prose(item, notation)}</li>\n" for item in items) + "</ul>"
        case d.Display(steps):
            return _display(steps, notation)
        case d.Space(lines):
            return f'<div class="space" style="height: {1.45 * lines:.1f}em"></div>'
        case d.Figure(_, caption):
            image = f'<img src="{embedded(block, "svg")}" alt="{xml_text(unformatted(caption, notation))}"'
            width = f'style="width: {inches(block)[0] / PAGE_INCHES:.0%}"'
            return f"<figure>{image} {width}><figcaption>{_prose(caption, notation)}</figcaption></figure>"
        case d.Table(header, rows, sides, note):
            data = "".join(_row(cells, sides, "td", notation) for cells in rows)
            inside = f"<thead>{_row(header, sides, 'th', notation)}</thead><tbody>{data}</tbody>"
            after = _block(d.Paragraph(note, quiet=True), notation) if note else ""
            return f'<div class="scroll"><table>\n{inside}</table></div>{after}'


_shared = lru_cache(maxsize=500)(_block)
"""A key repeats its paper's blocks, and an exam's versions one another's."""


def _row(cells: tuple[d.Text, ...], sides: str, tag: str, notation: Notation) -> str:
    pairs = zip(cells, sides, strict=True)
    inside = "".join(f'<{tag} class="{side}">{_prose(cell, notation)}</{tag}>' for cell, side in pairs)
    return f"<tr>{inside}</tr>\n"


def _display(steps: tuple[d.Step, ...], notation: Notation) -> str:
    lines = list(map(with_stand_ins, steps))
    place = axis_and_room([step for step, _ in lines], Layout(notation, "display"), mathml.pieces, _WIDTH, 2)
    inside = []
    for step, digits in lines:
        pieces, reason = _step(step, *place, notation)
        inside += [*map(digits.get, pieces, pieces), reason]
    return f'<div class="steps">\n{"".join(inside)}</div>'


@lru_cache(maxsize=4_000)
def _step(step: d.Step, axis: float, room: float, notation: Notation) -> tuple[list[str], str]:
    """Its formula, in pieces of which each decimal is one, and the rest."""
    _, left, lead, relation, right = set_step(step, Layout(notation, "display"), mathml.pieces, axis, room, 2)
    tone = _toned(step.tone)
    written = f'<div class="left"></div><div class="lead"{tone}>{_lines(lead, room)}</div>\n' if lead else ""
    sign = mathml.element(relation.text, display=True) if relation.text else ""
    kind = "answer" if step.boxed else "lines"
    formula = f'<div class="formula">{sign}<div class="{kind}">{_lines(right, room)}</div></div>'
    reason = f'<div class="reason">{_prose(step.reason, notation)}</div>' if step.reason else ""
    before = mathml.element(left.text, display=True) if left.text else ""
    row = f'{written}<div class="left"{tone}>{before}</div><div class="right"{tone}>{formula}'
    return re.split(r"(?<=<mn>)([0-9]+\.[0-9]+)(?=</mn>)", row), f"{reason}</div>\n"


def _toned(tone: d.Tone) -> str:
    return f' style="color: #{d.TONES[tone]}"' if tone else ""


def _lines(lines: list[Piece], room: float) -> str:
    written = ""
    for n, line in enumerate(lines):
        # What cannot break, such as a wide matrix, shrinks while it stays legible, and then scrolls.
        style = f' style="font-size: {max(room / line.width, 0.6):.0%}"' if line.width > room else ""
        written += f"<div{style}>{mathml.element(_OPERAND * (n > 0) + line.text, display=True)}</div>"
    return written


def _prose(text: d.Text, notation: Notation) -> str:
    return "".join([_inline(part, notation) for part in text])


def _inline(part: d.Inline, notation: Notation) -> str:
    match part:
        case str():
            return xml_text(part)
        case d.StyledText(words):
            return f"<{_TAGS[type(part)]}>{xml_text(words)}</{_TAGS[type(part)]}>"
        case d.Tex(source, is_display):
            from derive.render.authors_mathml import converted, in_hexadecimal

            maths = converted(with_words(source, in_hexadecimal), is_display)
            return f'<span class="display">{maths}</span>' if is_display else maths
        case Num(digits) if digits.replace(".", "", 1).isdigit() and digits[0] != "." != digits[-1]:
            # Tables hold many.
            return mathml.element(f"<mn>{digits}</mn>")
    return _formula(part, notation)


@lru_cache(maxsize=4_000)
def _formula(expr: Expr, notation: Notation) -> str:
    pieces = mathml.pieces(Layout(notation, "inline").box(expr))
    for at, piece in enumerate(pieces):
        # A break between factors would show a multiplication sign in the middle of a line.
        if isinstance(piece, Joint) and piece.line_start == _TIMES:
            pieces[at] = Piece(piece.text, piece.width)
    parts = break_lines(pieces, _INLINE_WIDTH)
    return " ".join(mathml.element(_OPERAND * (n > 0) + part.text) for n, part in enumerate(parts))
