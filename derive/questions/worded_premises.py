"""A premise in words, such as "A is symmetric and idempotent", as the equations that it stands for."""

import re

KINDS = ("arbitrary", "random", "constant", "positive definite", "vector")
"""What can be said of a letter, and is no equation."""
_INVERTIBLE = ("det({0}) != 0",)
_MEANINGS = {
    "symmetric": ("{0}' = {0}",),
    "idempotent": ("{0} {0} = {0}",),
    "orthogonal": ("{0}' {0} = I", "{0} {0}' = I"),
    "invertible": _INVERTIBLE,
    "nonsingular": _INVERTIBLE,
    "positive definite": ("{0}' = {0}", *_INVERTIBLE, "positive definite"),
    "positive": ("{0} > 0",),
    "fixed": ("constant",),
    "constant": ("constant",),
    "random": ("random",),
    "arbitrary": ("arbitrary",),
    "vector": ("vector",),
}
_AND = r"\s*,\s*(?:and\s+)?|\s+and\s+"
_WORD = "|".join(_MEANINGS)
_NOUN = r"s?(?:\s+(?:matrix|matrices|variables?|constants?))?"
_DECLARATION = re.compile(
    rf"(?P<letters>[^=<>~]+?)\s+(?:is|are)\s+(?:an?\s+)?(?P<words>(?:(?:{_WORD})(?:{_AND}|\s+)?)+?){_NOUN}\.?"
)


def declared(text: str) -> list[tuple[str, str]]:
    """Each equation with "", and each letter with one of `KINDS`. Empty if the text is no declaration."""
    if not (found := _DECLARATION.fullmatch(text.strip())):
        return []
    letters = [x.strip("$") for x in re.split(rf"(?:{_AND})(?![^{{]*\}})", found["letters"])]
    meanings = dict.fromkeys(x for word in re.findall(_WORD, found["words"]) for x in _MEANINGS[word])
    return [(letter, x) if x in KINDS else (x.format(letter), "") for letter in letters for x in meanings]
