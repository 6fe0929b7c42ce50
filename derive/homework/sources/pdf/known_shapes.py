"""Names a glyph that has no Unicode by the exact box of its ink, in fonts that matplotlib ships.

Older browsers print STIX letters so, as in the classic Jupyter Notebook, and a PDF that was printed again
has lost the slots of TeX's extension font.
"""

import re
import unicodedata
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from derive.homework.places import Box

_FONTS = ("STIXGeneral", "STIXGeneralItalic", "STIXGeneralBol", "STIXGeneralBolIta")
_MATHEMATICAL_LETTERS = range(0x1D400, 0x1D800)
_OUTSET = np.array([-0.001, -0.002, 0.002, 0.001])
"""The box in the file is a little larger than the ink."""
_TOLERANCE = 0.0013


def letter_with_ink(ink: Box) -> int | None:
    """`ink` is in ems from the glyph's origin. None unless just one letter fits."""
    codes, boxes = _stix_letters()
    fitting = sorted({int(code) for code in codes[np.abs(boxes + _OUTSET - ink).max(axis=1) < _TOLERANCE]})
    # A Greek capital that looks like a Latin one is the Latin one.
    latin = [code for code in fitting if unicodedata.normalize("NFKC", chr(code)).isascii()] or fitting
    return latin[0] if len({unicodedata.normalize("NFKC", chr(code)) for code in latin}) == 1 else None


def slots_with_ink(ink: Box) -> list[int]:
    """In TeX's extension font, where a floor has the box of a bracket and ∮ that of ∫."""
    slots, boxes = _extension_slots()
    return [int(x) for x in slots[np.abs(boxes - ink).max(axis=1) < 3 * _TOLERANCE]]


def _fonts() -> Path:
    spec = find_spec("matplotlib")  # It is not imported, which would be slow.
    return Path(spec.origin if spec and spec.origin else "").parent / "mpl-data" / "fonts"


@cache
def _extension_slots() -> tuple[NDArray[np.int64], NDArray[np.float64]]:
    path = _fonts() / "afm" / "cmex10.afm"
    lines = re.findall(r"(?m)^C (\d+) ;.*; B (.*?) ;", path.read_text() if path.is_file() else "")
    table = np.array([[slot, *box.split()] for slot, box in lines], dtype=np.int64).reshape(-1, 5)
    return table[:, 0], table[:, 1:] / 1000


@cache
def _stix_letters() -> tuple[NDArray[np.int64], NDArray[np.float64]]:
    from fontTools.ttLib import TTFont

    folder, rows = _fonts() / "ttf", []
    for path in filter(Path.is_file, (folder / f"{name}.ttf" for name in _FONTS)):
        with TTFont(path) as font:
            for code, name in font.getBestCmap().items():
                if code in _MATHEMATICAL_LETTERS and (glyph := font["glyf"][name]).numberOfContours:
                    rows.append((code, glyph.xMin, glyph.yMin, glyph.xMax, glyph.yMax))
    table = np.array(rows, dtype=np.int64).reshape(-1, 5)
    return table[:, 0], table[:, 1:] / 1000
