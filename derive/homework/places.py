"""Where a step stands, if a line number does not say: in a PDF, or in one of several files."""

from typing import Self

UNKNOWN = "\ufffd"
"""Stands for ink on a page that was not understood. No formula that holds it can be parsed."""
DOUBT = "\u2063"
"""Stands where the page could be read in another way. The side that holds it is read, but never accused."""
Box = tuple[float, float, float, float]
"""Left, bottom, right and top, in points from the page's lower left corner."""


class Place(int):
    """A line number that knows its page, so it passes through the checker wherever a line number does.

    As a number it counts lines through the whole file. As text it follows the word "line": "14 of page 2".
    """

    page: int
    line: int
    """Counted from the top of the page."""
    box: Box
    """Around the line, and the lines beside it that hold the rest of its step."""
    is_doubtful = False
    """What stands here may have been misread."""

    def __new__(cls, number: int, page: int = 1, line: int = 1, box: Box = (0, 0, 0, 0)) -> Self:
        place = super().__new__(cls, number)
        place.page, place.line, place.box = page, line, box
        return place

    def __str__(self) -> str:
        return f"{self.line} of page {self.page}"

    def doubted(self) -> "Place":
        place = Place(self, self.page, self.line, self.box)
        place.is_doubtful = True
        return place

    @property
    def name(self) -> str:
        return f"page {self.page}, line {self.line}"


class FileLine(int):
    """A line number that knows its file. As text it follows the word "line": "14 of part2.tex"."""

    own: int
    """As its file numbers it."""
    file: str

    def __new__(cls, number: int, own: int = 0, file: str = "") -> Self:
        line = super().__new__(cls, number)
        line.own, line.file = own, file
        return line

    def __str__(self) -> str:
        return f"{self.own} of {self.file}"


def place_of(line: int) -> Place | None:
    """None unless the line is a PDF's."""
    own = line.own if isinstance(line, FileLine) else line
    return own if isinstance(own, Place) else None


def line_name(line: int) -> str:
    return line.name if isinstance(line, Place) else f"line {line}"
