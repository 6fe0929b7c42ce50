"""Jupyter notebooks: the Markdown cells, placed at their lines of the notebook file."""

import json
import re
from collections.abc import Iterator

from derive.homework.sources.markdown_file import Piece, read_pieces
from derive.syntax.passages import Section
from numeric.errors import InputError

_STRING = re.compile(r'"(?:[^"\\]++|\\.)*+"')
_LINE_END = re.compile(r"\r\n?")
_KEY_END = re.compile(r"\s*:")


def read(text: str) -> list[Section]:
    return read_pieces(list(_markdown_sources(text)), "notebook")


def _markdown_sources(text: str) -> Iterator[list[Piece]]:
    """The strings of each Markdown cell's source, with their lines in the file."""
    try:
        json.loads(text)
        notebook = json.loads(_with_lines(text))
    except json.JSONDecodeError as error:
        raise _damaged(f"The notebook is damaged at line {error.lineno}") from None
    except (RecursionError, ValueError):
        raise _damaged("The notebook is damaged") from None
    cells = notebook.get("cells") if isinstance(notebook, dict) else None
    if not isinstance(cells, list):
        raise _damaged("The notebook has no list of cells")
    for cell in cells:
        if isinstance(cell, dict) and str(cell.get("cell_type")).endswith(":markdown"):
            source = cell.get("source", [])
            strings = source if isinstance(source, list) else [source]
            if not all(isinstance(string, str) for string in strings):
                raise _damaged("A cell of the notebook holds no text")
            pieces = (string.partition(":") for string in strings)
            yield [(_LINE_END.sub("\n", words), int(line)) for line, _, words in pieces]


def _damaged(how: str) -> InputError:
    return InputError(f"{how}: save it again from Jupyter.")


def _with_lines(text: str) -> str:
    """The same JSON with "line:" before every string value, since the parser keeps no places."""
    line, counted = 1, 0

    def stamp(match: re.Match[str]) -> str:
        nonlocal line, counted
        line += text.count("\n", counted, match.start())
        counted = match.end()
        return match[0] if _KEY_END.match(text, counted) else f'"{line}:{match[0][1:]}'

    return _STRING.sub(stamp, text)
