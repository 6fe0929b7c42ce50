"""An author's LaTeX as MathML that browsers set well."""

import re
from functools import lru_cache
from html import unescape
from itertools import pairwise
from xml.etree.ElementTree import Element, tostring

from latex2mathml.converter import convert_to_element

from derive.notation.escaping import printable
from derive.render.bare_text import bold_letter

_BETTER_GLYPHS = {"^": "ˆ", "~": "˜", "¯": "‾", "*": "∗"}


def in_hexadecimal(text: str) -> str:
    r"""The converter neither escapes \text nor reads escapes in it, so text passes through in this form."""
    return rf"\text{{x{printable(text).encode().hex()}}}"


@lru_cache(maxsize=500)
def converted(latex: str, display: bool = False) -> str:
    """Its text must be `in_hexadecimal`."""
    # The converter cannot set `aligned`.
    latex = latex.replace(r"\begin{aligned}", r"\begin{array}{rl}").replace(r"\end{aligned}", r"\end{array}")
    # The converter sets \mathrm letter by letter, and gives \lvert an operator's spacing.
    latex = re.sub(r"\\mathrm\{(\w+)\}", lambda found: in_hexadecimal(found[1]), latex)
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
        text = "".join(map(bold_letter, text))
        del element.attrib["mathvariant"]
    elif element.tag == "mo" and text in ("|", "/"):
        element.attrib |= {"lspace": "0", "rspace": "0", "stretchy": str("minsize" in element.attrib).lower()}
    elif _is_primed(element) and element.find(".//mtable") is None:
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


def _is_primed(element: Element) -> bool:
    return element.tag in ("msup", "msubsup") and unescape(element[-1].text or "") == "′"
