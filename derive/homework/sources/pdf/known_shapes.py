"""Names the letters that older browsers print with no Unicode, as in the classic Jupyter Notebook.

They are set in STIX, which matplotlib ships, and a letter is known by the exact box of its ink.
"""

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
    codes, boxes = _known()
    fitting = sorted({int(code) for code in codes[np.abs(boxes + _OUTSET - ink).max(axis=1) < _TOLERANCE]})
    # A Greek capital that looks like a Latin one is the Latin one.
    latin = [code for code in fitting if unicodedata.normalize("NFKC", chr(code)).isascii()] or fitting
    return latin[0] if len({unicodedata.normalize("NFKC", chr(code)) for code in latin}) == 1 else None


@cache
def _known() -> tuple[NDArray[np.int64], NDArray[np.float64]]:
    from fontTools.ttLib import TTFont

    spec, rows = find_spec("matplotlib"), []  # It is not imported, which would be slow.
    folder = Path(spec.origin if spec and spec.origin else "").parent / "mpl-data" / "fonts" / "ttf"
    for path in filter(Path.is_file, (folder / f"{name}.ttf" for name in _FONTS)):
        with TTFont(path) as font:
            for code, name in font.getBestCmap().items():
                if code in _MATHEMATICAL_LETTERS and (glyph := font["glyf"][name]).numberOfContours:
                    rows.append((code, glyph.xMin, glyph.yMin, glyph.xMax, glyph.yMax))
    table = np.array(rows, dtype=np.int64).reshape(-1, 5)
    return table[:, 0], table[:, 1:] / 1000
