"""MathML as LaTeX."""

import re
from collections.abc import Sequence

from derive.homework.sources.html_tree import Element

_ACCENTS = dict.fromkeys("^ˆ\u0302", "hat") | dict.fromkeys("¯‾―_\u0304\u0305", "bar")
_ACCENTS |= dict.fromkeys("~˜\u0303", "tilde") | dict.fromkeys("→\u20d7", "vec") | {"⏞": "overbrace"}
_SIGNS = {"{": r"\{", "}": r"\}", "%": r"\%", "$": "", "&": "", "#": "", "~": r"\sim ", "\\": r"\setminus "}
_FORMS = {
    "mfrac": r"\frac{{{}}}{{{}}}", "mroot": r"\sqrt[{1}]{{{0}}}",
    "msub": "{}_{{{}}}", "munder": "{}_{{{}}}", "msup": "{}^{{{}}}", "mover": "{}^{{{}}}",
    "msubsup": "{}_{{{}}}^{{{}}}", "munderover": "{}_{{{}}}^{{{}}}",
}  # fmt: skip


def latex_of(node: Element) -> str:
    """The author's own LaTeX, where the page keeps it."""
    tag, inner = node.tag, [child for child in node.children if child.tag]
    if typed := node.attributes.get("alttext"):
        return typed
    if tag == "semantics":
        kept = (x.content for x in inner if "tex" in x.attributes.get("encoding", "").lower())
        return next(kept, "") or "".join(map(latex_of, inner[:1]))
    if tag in ("mi", "mn", "mo", "mtext"):
        return _leaf(node)
    parts = [latex_of(child) for child in inner]
    if tag in ("mover", "munder") and len(parts) == 2 and (special := _over_or_under(tag, inner, parts)):
        return special
    if tag in _FORMS:
        is_whole = len(parts) == len(re.findall(r"\{\d?\}", _FORMS[tag]))
        return _FORMS[tag].format(*parts) if is_whole else r"\unreadable "
    match tag:
        case "msqrt":
            return rf"\sqrt{{{' '.join(parts)}}}"
        case "mfenced":
            opening, closing = node.attributes.get("open", "("), node.attributes.get("close", ")")
            between = node.attributes.get("separators", ",")[:1]
            return _SIGNS.get(opening, opening) + between.join(parts) + _SIGNS.get(closing, closing)
        case "mtable":
            return r"\begin{matrix}" + r" \\ ".join(parts) + r"\end{matrix}"
        case "mtr" | "mlabeledtr":
            return " & ".join(parts[tag != "mtr" :])
        case "mspace":
            return r"\quad " if re.match(r"[1-9][0-9.]*em", node.attributes.get("width", "")) else " "
    return "" if tag == "mphantom" else " ".join(parts)


def _over_or_under(tag: str, inner: Sequence[Element], parts: list[str]) -> str:
    if tag == "mover" and (accent := _ACCENTS.get(inner[1].content.strip())):
        return rf"\{accent}{{{parts[0]}}}"
    is_remark = inner[0].content.strip() in ("=", "∼") or "⏟" in inner[0].content + inner[1].content
    return parts[0] if is_remark else ""


def _leaf(node: Element) -> str:
    text = "".join(_SIGNS.get(character, character) for character in node.content)
    if node.tag == "mtext":
        return rf"\text{{{text}}}"
    text = text.strip()
    if text.isalpha() and len(text) > 1:
        return rf"\mathrm{{{text}}}"
    return rf"\mathbf{{{text}}}" if "bold" in node.attributes.get("mathvariant", "") else text
