"""One document tree, and one writer a format."""

from importlib import import_module
from pathlib import PurePath
from typing import NamedTuple

from derive.document import Document
from derive.notation.style import KUTNER, Notation
from numeric.errors import InputError, suggestion


class Format(NamedTuple):
    name: str
    suffixes: tuple[str, ...]
    module: str
    """Has `write(document, notation) -> str`, and is imported only when the format is asked for."""


FORMATS = {
    entry.name: entry
    for entry in (
        Format("text", (".txt",), "derive.render.text"),
        Format("latex", (".tex",), "derive.render.latex"),
        Format("fragment", (), "derive.render.fragment"),
        Format("html", (".html", ".htm"), "derive.render.html"),
        Format("markdown", (".md", ".markdown"), "derive.render.markdown"),
    )
}


def render(document: Document, format: str, notation: Notation = KUTNER) -> str:
    if format not in FORMATS:
        raise InputError(f"There is no format '{format}'. {suggestion(format, FORMATS)}")
    written: str = import_module(FORMATS[format].module).write(document, notation)
    return written


def format_for(path: str | PurePath) -> str:
    """The format that a file's suffix asks for."""
    names = {suffix: entry.name for entry in FORMATS.values() for suffix in entry.suffixes} | {
        ".json": "json"
    }
    suffix = PurePath(path).suffix.lower()
    if suffix not in names:
        raise InputError(
            f"Cannot tell a format from the name '{path}'. End it in one of: {', '.join(names)}."
        )
    return names[suffix]


def chosen_format(name: str | None, path: str | PurePath | None) -> str:
    """The named format, else the one that the output file's suffix asks for, else text."""
    if name is None:
        return "text" if path is None else format_for(path)
    if name not in (names := [*FORMATS, "json"]):
        raise InputError(f"There is no format '{name}'. {suggestion(name, names)}")
    return name
