"""The notation of an answer: the letters and operators that the question was typed in."""

import re
from collections.abc import Collection
from dataclasses import replace

from derive.model import symbols as s
from derive.model.symbols import OWN
from derive.notation.style import HAT, KUTNER, Notation
from derive.questions.letter_meanings import Letters
from derive.questions.typed_question import Typed
from numeric.expression.tree import SCALAR, Expr, Sym

_KIN = {
    "X": "x",
    "Y": "y",
    "b": "b beta",
    "e": "e epsilon u v",
    "epsilon": "epsilon u e v nu eta xi",
    "alpha": "tau",
}
"""The letters that one of the engine's may be typed as. The choice then holds for all its forms."""
_LETTER_NAME = re.compile("([a-zTUVWZ])([0-9]?)")


def own_notation(
    letters: Letters, typed: Typed, printed: Collection[Expr], style: Notation | None
) -> Notation:
    """`style` is the one that an option asks for, if any."""
    usual = style.spell if style else _Speller(letters).spell
    standard = {usual(x).family for x in printed if isinstance(x, Sym) and not x.mark.endswith(OWN)}

    def spell(symbol: Sym) -> Sym:
        found = lettered(symbol)
        cases = [letters.last_cases.labels.get(x, x) for x in found.indices]
        return Sym(cases[0]) if symbol.family == s.CASE_NUMBER.family else found.at(*cases)

    def lettered(symbol: Sym) -> Sym:
        if symbol.label == "(i)" and symbol in letters.own.values() and symbol.name not in "yY":
            # It was typed with no other index.
            return symbol.but(indices=(), mark=symbol.mark.removesuffix(OWN))
        if Sym("p") in letters.own and symbol in (s.P, letters.own[Sym("p")]):
            return s.P.but(mark="'") if symbol == s.P else s.P
        if not symbol.mark.endswith(OWN):
            return usual(symbol)
        own = symbol.but(mark=symbol.mark.removesuffix(OWN))
        is_least_squares = (
            own == Sym("b", shape=own.shape) and own.shape != SCALAR and symbol not in letters.own.values()
        )
        if is_least_squares:
            return usual(own)
        # The user's own b₁ gets a star only on a page that has the usual one too.
        return own.but(mark="*" + own.mark) if own.family in standard else own

    if style:
        return replace(style, spell=spell)
    source = " ".join(typed.texts)
    brace = r"\\\{" if "\\" in source else r"\{"
    has_braces = re.search(rf"(E|sigma\^?(2|\{{2\}})?|σ²|σ|s)\s*{brace}", source) and not re.search(
        "[Vv]ar\\b|[Cc]ov", source
    )
    transpose = "T" if re.search(r"\^\{?(T|\\top|\\intercal)|ᵀ", source) else "'"
    return replace(KUTNER if has_braces else HAT, transpose=transpose, spell=spell)


def with_dates(notation: Notation, letters: Letters) -> Notation:
    """Cases that were numbered by t are printed so, and s is then another date."""
    if letters.usage.parts.case_letter != "t":
        return notation

    def index(own: str) -> str:
        return {"i": "t", "j": "s"}.get(own, own)

    def spell(symbol: Sym) -> Sym:
        found = notation.spell(symbol)
        is_number = symbol.family == s.CASE_NUMBER.family
        return Sym(index(found.name)) if is_number else found.at(*map(index, found.indices))

    return replace(notation, spell=spell, index=index)


class _Speller:
    def __init__(self, letters: Letters) -> None:
        self._typed = {engine.at(): user for engine, user in reversed(letters.spellings.items())}
        self._letters: dict[tuple[str, bool], Sym] = {}
        for engine, user in reversed(self._typed.items()):
            is_row = engine.name == "X" and engine.shape[1] == "1" != engine.shape[0]
            is_kin = user.name.lower() in _KIN.get(engine.name, "").split()
            is_kin |= engine.name == "epsilon" and user.name == letters.error_letter
            is_kin |= engine.name == "Y" and user.name == letters.model.response_name
            is_kin |= letters.terms.get(user.name) == engine.name
            if is_kin and not is_row and not engine.mark.endswith(OWN):
                accent = "" if engine.accent else user.accent
                self._letters[engine.name, engine.shape == SCALAR] = Sym(user.name, accent=accent)
        if letters.design and any("tau" in x.name + x.label for x in self._typed.values() if x != Sym("tau")):
            for name in ("alpha", "alpha beta"):
                self._letters.setdefault((name, True), Sym(name.replace("alpha", "tau")))
        if any(x.name in ("x", "y") for x in self._letters.values()):
            self._letters = {("X", True): Sym("x"), ("Y", True): Sym("y")} | self._letters
        error = next((x.name for (name, _), x in self._letters.items() if name == "epsilon"), "epsilon")
        if error != "epsilon":
            self._letters.setdefault(("e", True), Sym(error, accent="hat"))
        new = (user.label or user.mark for engine, user in self._typed.items() if engine.label == "h")
        self._new_case = next(new, "h")
        # A name that was typed comes before one that only goes with it.
        unused = {engine: user for user, engine in reversed(letters.renamed.items())}
        self._renamed = {
            engine: self._typed.get(engine, user).but(shape=engine.shape) for engine, user in unused.items()
        }
        uses_names = any(
            x.name == "X" and (y.name not in "xX" or (x.label.isdigit() and not y.label))
            for x, y in self._typed.items()
        )
        # A name that the question does not use is printed only if it can be taken for nothing else.
        spare = "" if ("X", True) in self._letters else "tuvwz"
        taken = {x.name for x in self._typed.values()}
        named = [(v, _LETTER_NAME.fullmatch(v.name)) for v in letters.model.variables]
        spare += "x" * any(found and found[1] in set(spare) - taken for _, found in named)
        self._names = {
            v.symbol.label: Sym(found[1], found[2])
            for v, found in named
            if found and (uses_names or (found[1] in spare and found[1] not in taken))
        }
        if letters.model.is_reversed:
            self._names = {"": Sym(letters.model.variables[0].name)}
            if len(response := letters.model.response_name) == 1:
                self._letters["Y", True] = Sym(response)
        if self._names and letters.model.response_name == "y" and not uses_names:
            self._letters.setdefault(("Y", True), Sym("y"))
        words = (user.name + user.label for engine, user in self._typed.items() if engine.name == "S")
        self._corrected = next((x for x in words if re.fullmatch("SS?[xyXY]{2}", x)), "")

    def spell(self, symbol: Sym) -> Sym:
        found = self._renamed.get(symbol) or self._lettered(symbol)
        if found.label == "h":
            is_starred = self._new_case == "*"
            found = found.but(label="", mark="*") if is_starred else found.but(label=self._new_case)
        return found

    def _in_own_letters(self, pair: str) -> str:
        """The xy of S_xy is zw in the model w ~ z."""
        predictor, response = self._names.get("", Sym("x")), self._letters.get(("Y", True), Sym("y"))
        own = {"x": predictor.name, "y": "y" if response.name == "Y" else response.name}
        return "".join(own.get(x, x) for x in pair) if re.fullmatch(r"[xy\d]{1,2}", pair) else pair

    def _lettered(self, symbol: Sym) -> Sym:
        name, label, user = symbol.name, symbol.label, self._typed.get(symbol.at())
        if name == "X" and symbol.shape == SCALAR and (column := self._names.get(label.removeprefix("h"))):
            return symbol.but(name=column.name, label="h" * label.startswith("h") + column.label)
        if (
            name in ("S", "s")
            and not symbol.mark.endswith(OWN)
            and (own := self._in_own_letters(label)) != label
        ):
            return symbol.but(label=own)
        if name == "S" and self._corrected and label.isalpha():
            return symbol.but(
                name=self._corrected[:-2], label=label.upper() if self._corrected.isupper() else label
            )
        if (
            user
            and not symbol.indices
            and (name in ("F", "t", "n", "sigma") or (len(name) > 1 and name.isupper()))
        ):
            return user.but(shape=symbol.shape)
        is_scalar = symbol.shape == SCALAR
        if user and name == "X" and label == "h" and not is_scalar:
            return user.but(shape=symbol.shape)
        letter = self._letters.get((name, is_scalar)) or (
            name != "X" and self._letters.get((name, not is_scalar))
        )
        if not letter or (letter.accent and symbol.accent):
            return symbol
        is_new_case = user is not None and label.startswith("h") and not user.mark
        return symbol.but(
            name=letter.name,
            accent=letter.accent or symbol.accent,
            label=user.label if user and is_new_case else label,
        )
