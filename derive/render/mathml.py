"""LaTeX maths as MathML that browsers set well."""

import re
import unicodedata
from html import unescape
from itertools import pairwise
from xml.etree.ElementTree import Element, tostring

from latex2mathml.converter import convert_to_element

from derive.notation.escaping import printable
from derive.notation.latex import Dialect

# latex2mathml neither escapes \text nor reads escapes in it, so text passes through in hexadecimal.
DIALECT = Dialect(lambda text: rf"\text{{x{printable(text).encode().hex()}}}")
_BETTER_GLYPHS = {"^": "ˆ", "~": "˜", "¯": "‾", "*": "∗"}


def mathml(latex: str, display: bool = False) -> str:
    """`latex` is in `DIALECT`. A display has large sums and fractions, but is still an inline element."""
    # The converter sets \mathrm letter by letter, and gives \lvert an operator's spacing.
    latex = re.sub(r"\\mathrm\{(\w+)\}", lambda found: DIALECT.words(found[1]), latex)
    latex = latex.replace(r"\lvert", "|").replace(r"\rvert", "|").replace(r"\colon", r"\colon\;")
    root: Element = convert_to_element(latex or "{}")
    root.attrib = {"displaystyle": "true"} if display else {}
    for element in root.iter():
        _repair(element, display)
    for parent in root.iter():
        for before, sign in pairwise(parent):
            if sign.text == "−" and before.tag == "mo" and before.text not in tuple(")]}|"):
                sign.set("form", "prefix")
    return tostring(root, encoding="unicode", short_empty_elements=False)


def _repair(element: Element, display: bool) -> None:
    """Browsers implement MathML Core, which lacks some of what the converter writes."""
    text = unescape(element.text or "").removeprefix("\\")  # a sized brace keeps its backslash
    if element.tag == "mtext" and re.fullmatch("x[0-9a-f]*", text):
        text = bytes.fromhex(text[1:]).decode().replace(" ", "\xa0")
    elif element.get("mathvariant", "").startswith("bold"):
        text = "".join(map(_bold, text))
        del element.attrib["mathvariant"]
    elif element.tag == "mo" and text in ("|", "/"):
        element.attrib |= {"lspace": "0", "rspace": "0", "stretchy": str("minsize" in element.attrib).lower()}
    elif element.tag in ("msup", "msubsup") and _is_prime(element[-1]) and element.find(".//mtable") is None:
        # A font's prime is small and raised already, so as a superscript it would be a speck.
        *base, prime = element
        primed = Element("msub" if base[1:] else "mrow")
        primed.extend(base)
        prime.tag = "mtext"
        element.tag, element[:] = "mrow", [primed, prime]
    elif element.tag == "mover":
        element.set("accent", "true")
    elif element.tag == "msubsup" and unescape(element[0].text or "") in ("∑", "∏") and display:
        element.tag = "munderover"
    element.text = _BETTER_GLYPHS.get(text, text) if element.tag == "mo" else text


def _is_prime(element: Element) -> bool:
    return unescape(element.text or "") == "′"


def _bold(character: str) -> str:
    name = re.sub("LATIN |GREEK |LETTER ", "", unicodedata.name(character, ""))
    try:
        return unicodedata.lookup(f"MATHEMATICAL BOLD {name}")
    except KeyError:
        return character
