"""Word documents. Pandoc gives their equations as LaTeX, and a paragraph's number stands for its line."""

import json
import re
from collections.abc import Iterator
from io import BytesIO
from itertools import groupby
from typing import Any, NamedTuple
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

from derive.homework.sources.markdown_file import Piece, read_pieces
from derive.homework.sources.markers import lettered
from derive.render.programs import pandoc
from derive.syntax.passages import Section
from numeric.errors import InputError

_MAX_XML_BYTES = 20_000_000
_MAX_PARTS = 2_000
_DAMAGED = "The Word file is damaged or has a password: save it again from Word, as .docx."
_SIGN_IN_TEXT = re.compile(r"(\\quad|\\textbar|\\[,;]|[,;:|*'⋅\u2009])")
_BETWEEN_LINES = re.compile(rb"</m:oMath>\s*<m:oMath>")
_LINE_BREAK = re.compile(r"(\\begin\{\w+\}(?:\{\w*\})?\n|\\\\\n|\n\\end)|\n+")
"""Pandoc keeps a break in an equation as a newline. The group holds the newlines of its own layout."""
_RELATION = re.compile(r"\s*(?:[=<>]|\\(?:neq|leq|geq|approx|sim)\b)")


class _Paragraph(NamedTuple):
    markdown: str
    is_step: bool = False
    """A row of a table that lays out a derivation. `markdown` is then a row of `aligned`."""


def read(data: bytes) -> list[Section]:
    tree = pandoc(_without_media(data), "docx", "json")
    if tree is None:
        raise InputError(_DAMAGED)
    try:
        paragraphs = list(_paragraphs(json.loads(tree)["blocks"]))
    except RecursionError:
        raise InputError(_DAMAGED) from None
    pieces: list[Piece] = []
    for is_step, run in groupby(enumerate(paragraphs, 1), lambda numbered: numbered[1].is_step):
        own = [(x.markdown + ("\n" if is_step else "\n\n"), number) for number, x in run]
        if is_step:
            rows = [("\\\\ " * (at > 0) + row, number) for at, (row, number) in enumerate(own)]
            own = [("$$\\begin{aligned}\n", rows[0][1]), *rows, ("\\end{aligned}$$\n\n", rows[-1][1])]
        pieces += own
    return read_pieces([pieces], "Word file")


def _without_media(data: bytes) -> bytes:
    """Only the XML, unpacked here within a limit, so that pandoc never inflates anything.

    The lines of an equation block become one equation with breaks, since pandoc would run them together.
    """
    packed, room = BytesIO(), _MAX_XML_BYTES
    try:
        with ZipFile(BytesIO(data)) as source, ZipFile(packed, "w") as target:
            for name in list(dict.fromkeys(source.namelist()))[:_MAX_PARTS]:
                is_usual = source.getinfo(name).compress_type in (ZIP_STORED, ZIP_DEFLATED)
                if name.endswith((".xml", ".rels")) and is_usual and room >= 0:
                    with source.open(name) as part:
                        content = part.read(room + 1)
                    room -= len(content)
                    target.writestr(name, _BETWEEN_LINES.sub(b"<m:r><w:br/></m:r>", content))
    except Exception:  # zipfile passes on whatever a damaged archive sets off.
        raise InputError(_DAMAGED) from None
    if room < 0:
        raise InputError(f"The Word file unpacks to more than the limit of {_MAX_XML_BYTES // 1_000_000} MB.")
    return packed.getvalue()


def _paragraphs(blocks: list[Any]) -> Iterator[_Paragraph]:
    for block in blocks:
        content = block.get("c")
        match block["t"]:
            case "Para" | "Plain":
                yield _Paragraph(_markdown(content).strip())
            case "Header":
                yield _Paragraph(f"{'#' * min(content[0], 6)} {_markdown(content[2])}")
            case "BlockQuote":
                yield from _paragraphs(content)
            case "Div" | "Figure":
                yield from _paragraphs(content[-1])
            case "BulletList":
                yield from (x for item in content for x in _paragraphs(item))
            case "DefinitionList":
                for term, definitions in content:
                    yield _Paragraph(_markdown(term))
                    yield from (x for item in definitions for x in _paragraphs(item))
            case "OrderedList":
                (start, style, _), items = content
                for number, item in enumerate(items, start):
                    label = f"{number}." if style["t"] == "Decimal" else lettered(number)
                    for at, x in enumerate(_paragraphs(item)):
                        yield x if at or x.is_step else _Paragraph(f"{label} {x.markdown}")
            case "Table":
                *_, head, bodies, foot = content
                rows = [*head[1], *(row for body in bodies for row in (*body[2], *body[3])), *foot[1]]
                yield from _table([[cell[-1] for cell in cells] for _, cells in rows])
            case _:
                yield _Paragraph("")


def _table(rows: list[list[Any]]) -> Iterator[_Paragraph]:
    """Each row is one paragraph. The table lays out a derivation if a cell starts with a relation."""
    texts = [["\n\n".join(x.markdown for x in _paragraphs(cell)) for cell in row] for row in rows]
    formulas = [[re.fullmatch(r"\$\$([^$]*)\$\$", cell) for cell in row] for row in texts]
    is_derivation = any(found and _RELATION.match(found[1]) for row in formulas for found in row)
    for cells, found in zip(texts, formulas, strict=True):
        words = " ".join(cell for cell, formula in zip(cells, found, strict=True) if not formula).strip()
        if is_derivation and (any(found) or not cells[0]) and "$$" not in words:
            left, *right = (formula[1] if formula else "" for formula in found)
            reason = "".join(
                f" {x} " if at % 2 else rf"\text{{{re.sub(r'[^A-Za-z0-9 ,.:;()-]', ' ', x)}}}"
                for at, x in enumerate(re.split(r"(?<!\\)\$", f"({words})"))
            )
            yield _Paragraph(f"{left} &{' '.join(right)}" + rf" \qquad {reason}" * bool(words), is_step=True)
        else:
            # Like Markdown's, a table of words and numbers alone holds no claim.
            yield _Paragraph(" | ".join(cells) if "$" in "".join(cells) or not cells[1:] else "")


def _markdown(inlines: list[Any]) -> str:
    written = ""
    for inline in inlines:
        content = inline.get("c")
        match inline["t"]:
            case "Str":
                written += re.sub(r"[\\$`#]", r"\\\g<0>", content).replace("\u200b", "")
            case "Space" | "SoftBreak":
                written += " "
            case "LineBreak":
                written += "\n"
            case "Math" if latex := _latex(content[1]):
                mark = "$$" if content[0]["t"] == "DisplayMath" else "$"
                written += " " * written.endswith("$") + mark + latex + mark
            case "Subscript" | "Superscript":
                inside = _markdown(content)
                sign = "_" if inline["t"] == "Subscript" else "^"
                written += sign + (inside if inside.isalnum() else f"({inside})")
            case "Strong" | "Emph" | "Underline" | "SmallCaps":
                written += _markdown(content)
            case "Span" | "Link" | "Quoted":
                written += _markdown(content[1])
    return written


def _latex(source: str) -> str:
    """Without what Word's structure adds: empty limits, marks of no width, and signs set as text."""
    source = _LINE_BREAK.sub(lambda found: found[1] or r" \\ ", source.removesuffix("\n"))
    source = re.sub(r"\u200b|_\{\}\^\{\}|(?<!\\)\\ +$", " ", source)
    return " ".join(re.sub(r"\\text\{([^{}]*)\}", _text_run, source).split())


def _text_run(found: re.Match[str]) -> str:
    """Word joins neighbouring upright runs, so one may hold a comma, a prime and a name."""
    if re.search(r"(?<![\\\w])\w+ +\w", found[1]):
        return found[0]
    written = ""
    for at, part in enumerate(_SIGN_IN_TEXT.split(found[1].replace(r"\!", ""))):
        if at % 2:
            written += {"⋅": r"\cdot", r"\textbar": "|"}.get(part, part) + " "
        elif name := part.strip():
            written += rf"\{name} " if name in ("log", "ln", "exp", "det") else rf"\text{{{name}}}"
    return written
