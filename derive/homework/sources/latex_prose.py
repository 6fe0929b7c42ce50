"""The running text of a LaTeX file, held back until its lines can be searched for labels."""

from derive.homework.sources.markers import Setting
from derive.homework.sources.outline import Outline

BOLD = "\x02"
GROUP_END = "\x03"
_MARKS = BOLD + GROUP_END


class Prose:
    def __init__(self, outline: Outline) -> None:
        self._outline = outline
        self._words: list[str] = []
        self._lines: list[int] = []
        self._mid_line = False

    def add(self, words: str, line: int) -> None:
        self._words.append(words)
        self._lines += [line] * len(words)

    def flush(self, mid_line: bool = False) -> None:
        """Passes the text on. `mid_line` says that what comes next goes on with its last line."""
        start = 0
        setting: Setting | None = None if self._mid_line else "paragraph"
        for row in "".join(self._words).split("\n"):
            end = start + len(row) + 1
            self._row(row + "\n", self._lines[start:end], setting)
            setting = "line" if row.strip(_MARKS + " \t") or setting is None else "paragraph"
            start = end
        self._words, self._lines, self._mid_line = [], [], mid_line

    def _row(self, row: str, lines: list[int], setting: Setting | None) -> None:
        indent = len(row) - len(row.lstrip(_MARKS + " \t"))
        bold = BOLD in row[:indent]
        if BOLD in row or GROUP_END in row:
            lines = [line for character, line in zip(row, lines, strict=False) if character not in _MARKS]
            row = row.replace(BOLD, "").replace(GROUP_END, "")
        row = row[: len(lines)]
        at = 0
        while setting and (words := row[at : at + 200].lstrip()):
            marker = self._outline.label(words.rstrip("\n"), "bold" if bold else setting)
            if marker is None or (at and marker.number):
                break
            at = row.index(marker.label, at)
            self._outline.marker(marker, lines[at])
            at += len(marker.label)
        self._outline.words(row[at:], lines[at:])
