"""What one cell's text means: missing, a number with a decimal point or comma, or text."""

import re
import unicodedata
from functools import lru_cache

MISSING = frozenset(
    ["", ".", "*", "NA", "na", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NAN", "null", "Null", "NULL"]
)

_SIGNS = str.maketrans({"−": "-", "–": "-", "\u00a0": " ", "\u202f": " ", "\u2009": " ", "’": "'"})
_CURRENCY = re.compile(r"^([+-]?)[$€£¥] ?|(?<=\d) ?[$€£¥]$")
_INFINITE = re.compile(r"[+\-−]?(inf|infinity|∞)", re.IGNORECASE)
_MEASURE = re.compile(r"[(<>~≈]? ?[+\-−]?[$€£¥]?\d[\d.,]* ?(\)|-|%|[^\W\d]{1,6}|°[CF]?)?")
_FORMULA = re.compile(r"'*[=+\-@].*\w", re.DOTALL)


def _grammar(mark: str, separators: str) -> re.Pattern[str]:
    grouped = rf"[1-9]\d{{0,2}}([{separators}])\d{{3}}(?:\1\d{{3}})*(?:[{mark}]\d*)?"
    return re.compile(rf"[+-]?(?:(?:\d+(?:[{mark}]\d*)?|[{mark}]\d+)(?:[eE][+-]?\d+)?|{grouped})", re.ASCII)


_WITH_POINT = _grammar(".", ", '")
_WITH_COMMA = _grammar(",", ". '")
_POINT_TO_PLAIN = str.maketrans("", "", ", '")
_COMMA_TO_PLAIN = str.maketrans(",", ".", ". '")


@lru_cache(maxsize=2_000)
def readings(text: str) -> tuple[str | None, str | None]:
    """The cell as a plain number if the decimal mark is a point, and if it is a comma."""
    bare = _CURRENCY.sub(r"\1", text.translate(_SIGNS), count=1)
    return (
        bare.translate(_POINT_TO_PLAIN) if _WITH_POINT.fullmatch(bare) else None,
        bare.translate(_COMMA_TO_PLAIN) if _WITH_COMMA.fullmatch(bare) else None,
    )


def is_number(text: str) -> bool:
    return readings(text) != (None, None)


def is_measure(text: str) -> bool:
    """Whether the cell is a number, bare or dressed up as in 12%, 12 kg, <5 or (12)."""
    return is_number(text) or bool(_INFINITE.fullmatch(text) or _MEASURE.fullmatch(text))


def is_word(text: str) -> bool:
    return text not in MISSING and text != "None" and not is_measure(text)


def fold(text: str) -> str:
    """The text without differences of letter case, spacing or Unicode form."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def alphabetical(text: str) -> tuple[str, str, str]:
    """R's order in an English locale: letters first, then accents, then lower case before upper."""
    decomposed = unicodedata.normalize("NFD", text.casefold())
    return "".join(c for c in decomposed if not unicodedata.combining(c)), decomposed, text.swapcase()


def protect(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    return "'" + text if _FORMULA.match(text) and not is_number(text) else text


def tidy(text: str) -> str:
    """A name or text cell in one Unicode form, without the apostrophe that `protect` adds."""
    if text.startswith("'") and _FORMULA.match(text):
        text = text[1:]
    return unicodedata.normalize("NFC", text)


def quote(text: str) -> str:
    """A cell as messages show it."""
    line = "".join(c if c.isprintable() else " " for c in text[:41])
    return f"'{line}'" if len(line) <= 40 else f"'{line[:37]}...'"
