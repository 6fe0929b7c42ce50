"""Runs of letters: which are words of prose, and how the others divide into symbols."""

import re
import unicodedata

from derive.homework.grammar.tokens import FUNCTIONS, GREEK, GREEK_NAMES, WORDS, Kind

_ACCENTS = ("bar", "hat", "tilde")
_WHOLE_RUN_ONLY = {
    "se",
    "SE",
    "sd",
    "SD",
    "tr",
    "Tr",
    "Pr",
    "pi",
    "nu",
    "xi",
    "eta",
    "ell",
    "Av",
    "EV",
    "SS",
    "MS",
    "df",
}
_ENGLISH = {
    "an",
    "and",
    "any",
    "be",
    "by",
    "add",
    "can",
    "did",
    "end",
    "bad",
    "day",
    "key",
    "ie",
    "OK",
    "QED",
    "OLS",
    "AND",
    "SO",
}


def _pattern(words: list[str]) -> re.Pattern[str]:
    parts = sorted(set(words) - _WHOLE_RUN_ONLY, key=len, reverse=True)
    return re.compile("|".join([*map(re.escape, parts), "."]))


_IN_LATEX = _pattern([*WORDS, *FUNCTIONS])
_IN_PLAIN = _pattern([*WORDS, *FUNCTIONS, *GREEK_NAMES, *_ACCENTS])


def pieces(run: str, is_plain: bool) -> list[tuple[Kind, str]]:
    """nxbar is n, x and a bar; SSE is one name; xi is x with a subscript."""
    whole = run in WORDS or run in FUNCTIONS or (is_plain and run in GREEK_NAMES and run != "xi")
    found: list[tuple[Kind, str]] = []
    for part in [run] if whole else (_IN_PLAIN if is_plain else _IN_LATEX).findall(run):
        follows = found[-1] if found else ("", "")
        if part in FUNCTIONS:
            found.append(("function", FUNCTIONS[part]))
        elif is_plain and part in _ACCENTS:
            found.append(("accent", part))
        elif is_plain and part in "ij" and (follows[0] == "accent" or follows[1] in (*"xXyYeukw", "epsilon")):
            found.append(("subscript", part))
        elif is_plain and part in "ij" and follows[0] == "subscript":
            found[-1] = ("subscript", follows[1] + part)
        else:
            found.append(("name", GREEK_NAMES.get(part, part)))
    return found


def is_maths(run: str, before: str, after: str) -> bool:
    """In plain text, from the run and the characters around it."""
    if len(run) == 1 or run in WORDS or run in GREEK_NAMES:
        return run.isascii()
    if run in FUNCTIONS:
        return bool(re.match(r"[(\[{_^0-9]|\s+(\(|[A-Za-zα-ω](?![A-Za-z ])|[xyXYe]\b)", after))
    if run in _ACCENTS:
        return after.startswith("(") or bool(before.strip())
    if run in _ENGLISH or not run.isascii():
        return False
    parts = pieces(run, True)
    letters = "".join(text for kind, text in parts if kind == "name" and len(text) == 1)
    is_glued = bool(re.match(r"[_^\u0300-\u036f₀-₉ᵢⱼₖₓ²³⁻ᵀ]|[0-9]|'(?![a-z]{1,2}\b)", after))
    if any(kind == "function" for kind, _ in parts[:-1]) or (
        parts[-1][0] == "function" and after[:1] not in "([{"
    ):
        return False
    if letters.isupper() or (len(letters) <= 2 and is_glued):
        return len(letters) <= 4
    return len(letters) <= 3 and set(letters) <= set("nxybeudXYQSE" + "acpqz" * (len(run) == 2))


def label(raw: str) -> str:
    """A subscript without its markup: "i\\cdot" is "i.", and "\\alpha\\beta" is "alpha beta"."""
    text = re.sub(r"\\(?:cdot|bullet|cdotp)(?![A-Za-z])|[·•∙⋅]", ".", raw)
    text = re.sub(r"\\(?:ldots|cdots|dots)(?![A-Za-z])|…", "...", text)
    text = re.sub(r"\\(?:mid|vert)(?![A-Za-z])", "|", re.sub(r"\\neq?(?![A-Za-z])|!=", "≠", text))
    text = re.sub(r"\^?\{?\\prime\}?", "'", re.sub(r"\s+(?![A-Za-z])", "", text))
    text = re.sub(
        r"\\([A-Za-z]+)", lambda found: f"<{GREEK_NAMES[found[1]]}>" if found[1] in GREEK_NAMES else "", text
    )
    text = "".join(f"<{GREEK[c]}>" if c in GREEK else c for c in unicodedata.normalize("NFKC", text))
    text = re.sub(r"\\.|[{}\s~]", "", text)
    return re.sub(r"<([A-Za-z]+)>", r"\1", text.replace("><", "> <"))
