"""From a passage to tokens. LaTeX and plain text give the same tokens for the same maths."""

import re
import unicodedata

from derive.homework.grammar import spelling
from derive.homework.grammar import tokens as t
from derive.homework.grammar.tokens import Kind, Token
from derive.homework.passages import Passage

_MOST_NESTING = 40
_SPELLINGS = "|".join(
    re.escape(s) for s in sorted(t.SYMBOLS, key=len, reverse=True) if not re.match(r"\\[A-Za-z]", s)
)
_SYMBOL = re.compile(_SPELLINGS)
_COMMAND = re.compile(r"\\([A-Za-z]+)\*?")
_THOUSANDS = re.compile(r"[1-9][0-9]{0,2}(?:(?:,|\{,\}|\\,|,\\!)[0-9]{3})+(?![0-9])(?:\.[0-9]+)?")
_DECIMAL_COMMA = re.compile(r"[0-9]+(?:,|\{,\})[0-9]+(?![0-9]|[,.][0-9.\\])")
_NUMBER = re.compile(r"[0-9]+(?:\.[0-9]+)?|\.[0-9]+")
_POWER_OF_TEN = re.compile(r"[eE][-+]?[0-9]+")
_LATIN = "A-Za-zÀ-ÖØ-éë-öø-úü-ÿ"
_RUN = re.compile(f"[{_LATIN}]+")
_WORD = re.compile(rf"[{_LATIN}]+(?:['’][a-z]{{1,2}}\b|-[a-z]{{3,}}|[{_LATIN}])*")
_PLAIN_SUBSCRIPT = re.compile(
    r"(?:hat|bar|tilde)(?![a-z])|[0-9]+[ijkyh](?![A-Za-z_])|[0-9]+|\.+[ijk.]*|[ijk]+(?:,?[0-9]+|\.[ijk.]*)?(?![a-df-tv-wz])"
    r"|h[0-9]*(?:\(new\))?|[A-Za-z]+[0-9]?(?![A-Za-z]*_)|[A-Za-zα-ω]"
)
_SUBSCRIPTS, _SUPERSCRIPTS = (
    re.compile("[₀-₉ᵢⱼₖₗₘₕₓᵧₐₑₒₙₚₜᵣ]+\\.{0,3}(?<![₀-₉]\\.)"),
    re.compile("[⁰¹²³⁴-⁹⁻⁺ⁿ]+"),
)
_MARKS = {"\u0304": "bar", "\u0305": "bar", "¯": "bar", "\u0302": "hat", "ˆ": "hat", "\u0303": "tilde"}
_FENCES = {
    "bmatrix",
    "pmatrix",
    "Bmatrix",
    "vmatrix",
    "matrix",
    "smallmatrix",
    "bsmallmatrix",
    "psmallmatrix",
}


def tokenize(passage: Passage) -> list[Token]:
    return _Lexer(passage).tokens()


class _Lexer:
    def __init__(self, passage: Passage) -> None:
        self._text, self._lines, self._is_plain = passage.text, passage.lines, passage.kind != "maths"
        self._at = self._start = self._gap = self._depth = 0
        self._found: list[Token] = []
        self._environments: list[bool] = []
        self._brackets = 0

    def tokens(self) -> list[Token]:
        self._scan(len(self._text))
        return self._found

    def _emit(self, kind: Kind, text: str) -> None:
        line = self._lines[min(self._start, len(self._lines) - 1)]
        self._found.append(Token(kind, text, line, self._start, self._at, self._gap))
        self._gap = 0
        if text in ("(", "[", ")", "]") or kind == "row":
            self._brackets = 0 if kind == "row" else max(0, self._brackets + (1 if kind == "open" else -1))

    def _take(self, pattern: re.Pattern[str]) -> str:
        found = pattern.match(self._text, self._at)
        self._at = found.end() if found else self._at
        return found[0] if found else ""

    @property
    def _last(self) -> Token:
        return self._found[-1] if self._found else Token("row", "", 0)

    def _scan(self, end: int) -> None:
        while self._at < end:
            self._start, character = self._at, self._text[self._at]
            if character.isspace() or (character == "~" and not self._is_plain):
                self._at += 1
                self._gap += 4 if character == "\t" else 1
                if character == "\n" and self._is_plain:
                    self._emit("row", "")
                continue
            if self._is_plain and self._gap > 1 and self._last.kind != "row":
                gap = self._gap
                self._emit("wide", "")
                self._gap = gap
            self._next(character)

    def _next(self, character: str) -> None:
        if character == "\\" and (command := _COMMAND.match(self._text, self._at)):
            self._at = command.end() if command[1] in ("operatorname", "tag", "hspace") else command.end(1)
            self._command(command[1])
        elif _NUMBER.match(self._text, self._at):
            self._number()
        elif _RUN.match(character):
            self._letters()
        elif character == "_":
            self._at += 1
            self._subscript()
        elif character in "{}":
            self._at += 1
            is_seen = self._is_plain and (
                self._last.text != "^" if character == "{" else self._closes_seen_brace()
            )
            self._emit(
                "open" if character == "{" else "close",
                character if is_seen else t.GROUP if character == "{" else t.END_GROUP,
            )
        elif self._text.startswith("\\\\", self._at):
            self._take(re.compile(r"\\\\\*?(\[\s*-?[0-9.]+\s*[a-z]{2}\s*\])?"))
            self._emit("row", "")
        elif found := self._take(_SYMBOL):
            self._emit(*t.SYMBOLS[found])
        else:
            self._character(character)

    def _closes_seen_brace(self) -> bool:
        depth = 0
        for token in reversed(self._found[-200:]):
            depth += (token.kind == "close") - (token.kind == "open")
            if depth < 0:
                return token.text != t.GROUP
        return True

    def _character(self, character: str) -> None:
        if found := self._take(_SUBSCRIPTS):
            self._emit("subscript", unicodedata.normalize("NFKC", found.replace("ᵧ", "y")))
            return
        if found := self._take(_SUPERSCRIPTS):
            self._emit("operator", "^")
            self._emit("open", t.GROUP)
            for part in re.findall("[0-9]+|.", unicodedata.normalize("NFKC", found).replace("−", "-")):
                self._emit("number" if part.isdigit() else "name" if part == "n" else "operator", part)
            self._emit("close", t.END_GROUP)
            return
        self._at += 1 + (character == "\\")
        base, *marks = unicodedata.normalize("NFKD", character)
        if character == "\\":
            self._gap += 1
        elif character == "&":
            self._emit("cell", "")
        elif character in _MARKS:
            self._emit("accent", _MARKS[character])
        elif character in "½¼¾":
            parts: list[tuple[Kind, str]] = [
                ("open", "("),
                ("number", base),
                ("operator", "/"),
                ("number", marks[1]),
                ("close", ")"),
            ]
            for part_kind, text in parts:
                self._emit(part_kind, text)
        elif (base in t.GREEK or (base.isascii() and base.isalpha())) and all(
            mark in _MARKS for mark in marks
        ):
            if "BOLD" in unicodedata.name(character, ""):
                self._emit("command", "bold")
            self._emit("name", t.GREEK.get(base, base))
            for mark in marks:
                self._emit("accent", _MARKS[mark])
        elif unicodedata.category(character) != "Cf":
            self._emit("prose" if character.isalpha() or character in "`$" else "bad", character)

    def _number(self) -> None:
        last = self._last
        if (
            not self._gap
            and (last.kind in ("name", "accent") or last.text == "log")
            and self._text[self._at] != "."
        ):
            self._emit("subscript", self._take(re.compile(r"[0-9]+(?:_?[ij](?![A-Za-z]))?")).replace("_", ""))
        elif (
            not self._is_plain
            and (last.text in ("^", "frac") or [x.text for x in self._found[-2:-1]] == ["frac"])
            and last.kind != "open"
        ):
            self._at += 1
            self._emit("number" if self._text[self._start] != "." else "bad", self._text[self._start])
        else:
            is_argument = self._brackets and any(x.text in ("F", "t") for x in self._found[-8:])
            text = re.sub(r"[^0-9.]", "", "" if is_argument else self._take(_THOUSANDS))
            text = text or re.sub(r"\{?,\}?", ".", "" if self._brackets else self._take(_DECIMAL_COMMA))
            text = text or self._take(_NUMBER) + (self._take(_POWER_OF_TEN).lower() if self._is_plain else "")
            self._emit("number", "0" + text if text.startswith(".") else text)

    def _letters(self) -> None:
        run = self._take(_RUN)
        after = self._text[self._at : self._at + 12]
        if self._is_plain:
            before = self._text[self._start - 1 : self._start] if not self._gap else ""
            is_hyphenated = re.match(r"-[a-z]{3,}|['’](?:s|ll|ve|m|d)\b", after) and not re.match(
                r"-(?:sum|[a-z]{0,2}(?:bar|hat)|beta|eps|sig|exp|log|sqrt|mu|alpha|tau|gamma|mean)", after
            )
            is_article = (
                run in ("a", "A", "I")
                and re.match(r" [a-z]{2,}\b(?![_(])", after)
                and self._last.kind not in ("operator", "relation")
            )
            if (
                is_hyphenated
                or is_article
                or run + after[:3] in ("i.e.", "e.g.")
                or not spelling.is_maths(run, before, after)
            ):
                self._at = self._start
                self._emit("prose", self._take(re.compile(r"i\.e\.|e\.g\.")) or self._take(_WORD))
                return
        is_derivative = run == "df" and re.match(r"[_a-z]{0,2}\s*(/|\}\s*\{)\s*d(?!f)", after)
        for kind, text in (
            [("name", "d"), ("name", "f")] if is_derivative else spelling.pieces(run, self._is_plain)
        ):
            self._emit(kind, text)  # type: ignore[arg-type]

    def _argument(self) -> tuple[int, int]:
        """Skip one argument, and return where its content starts and ends."""
        self._take(re.compile(r"\s*"))
        start = self._at
        if not self._text.startswith("{", start):
            self._take(re.compile(r"\\[A-Za-z]+|\\.|.", re.DOTALL))
            return start, self._at
        depth = 0
        for found in re.compile(r"\\.|[{}]", re.DOTALL).finditer(self._text, start):
            depth += {"{": 1, "}": -1}.get(found[0], 0)
            if not depth:
                self._at = found.end()
                return start + 1, found.start()
        self._at = len(self._text)
        self._emit("bad", "{")
        return self._at, self._at

    def _raw_argument(self) -> str:
        start, end = self._argument()
        is_font = self._text[start:end].lstrip("\\") in t.UPRIGHT | t.TEXT
        return self._text[slice(*self._argument())] if is_font else self._text[start:end]

    def _subscript(self) -> None:
        if self._last.text == "S" and (pair := self._take(re.compile("xx|xy|yy"))):
            self._emit("subscript", pair)
        elif not self._is_plain or self._text.startswith(("{", "\\"), self._at):
            self._emit("subscript", self._raw_argument())
        else:
            text = self._take(re.compile(r"\([^()\n]*\)"))[1:-1] or self._take(_PLAIN_SUBSCRIPT)
            self._emit("accent" if text in _MARKS.values() else "subscript" if text else "bad", text or "_")

    def _inside(self, start: int, end: int) -> list[Token]:
        """Scan an argument that has been skipped, and return its tokens."""
        resume, first = self._at, len(self._found)
        self._depth += 1
        if self._depth > _MOST_NESTING:
            self._emit("bad", f"nesting deeper than {_MOST_NESTING}")
        else:
            self._at = start
            self._scan(end)
        self._depth -= 1
        self._at = max(resume, self._at)
        return self._found[first:]

    def _command(self, name: str) -> None:
        if f"\\{name}" in t.SYMBOLS:
            self._emit(*t.SYMBOLS[f"\\{name}"])
        elif name in t.GREEK_NAMES:
            self._emit("name", t.GREEK_NAMES[name])
        elif name in t.FUNCTIONS or name in t.WORDS or name == "E":
            self._emit(*spelling.pieces(name, False)[0])
        elif name in t.SILENT:
            if (
                name in ("left", "right")
                and not self._take(re.compile(r"\s*\."))
                and self._take(re.compile(r"\s*(\||\\vert\b)(?!\s*_)"))
            ):
                self._emit("open" if name == "left" else "close", "|")
        elif name in t.DROPPED_WITH_ARGUMENT:
            self._argument()
        elif name in t.DECORATIONS:
            self._decoration(name)
        elif name in t.UPRIGHT or name in t.TEXT:
            self._upright(name)
        elif name in ("begin", "end"):
            self._environment(name == "begin", self._raw_argument().rstrip("*"))
        elif name == "not" and self._take(re.compile(r"\s*=")):
            self._emit("relation", "!=")
        elif name == "bf":
            self._emit("command", "bold")
        else:
            self._emit("bad", f"\\{name}")

    def _decoration(self, name: str) -> None:
        skipped = [self._raw_argument().strip() for _ in range(t.DECORATIONS[name])]
        if skipped in (["\\wedge"], ["^"]):
            self._emit("command", "hat")
        first = len(self._found)
        inner = self._inside(*self._argument())
        if name.endswith("brace") and self._take(re.compile(r"\s*[_^]")):
            self._raw_argument()
        # A box or a brace is no bracket, but it does end the reach of a sum inside it.
        if (
            not any(x.kind in ("relation", "separator", "prose") or x.text in "+-" for x in inner)
            and len(inner) > 1
        ):
            self._found.insert(first, inner[0]._replace(kind="open", text=t.GROUP))
            self._emit("close", t.END_GROUP)

    def _upright(self, command: str) -> None:
        start, end = self._argument()
        content = self._text[start:end]
        word = re.sub(r"\\[,;! ]|[\s.]", "", content)
        is_known = (
            word in t.WORDS or word in t.FUNCTIONS or (len(word) == 1 and word.isalnum() and content == word)
        )
        if is_known and word.isalpha():
            if command == "textbf":
                self._emit("command", "bold")
            self._emit(*spelling.pieces(word, False)[0])
        elif command in t.UPRIGHT and re.fullmatch("[A-Za-z]{3,}", content):
            self._emit("name", content)
        elif is_known or command in t.UPRIGHT or re.fullmatch(r"(SS|MS)[A-Z]*\s*(\(.*\))?", content):
            self._inside(start, end)
        elif content.strip():
            self._emit("prose", " ".join(re.sub(r"\\[A-Za-z]+|[{}$\\]", " ", content).split()) or "…")

    def _environment(self, begins: bool, name: str) -> None:
        if not begins:
            is_matrix = self._environments.pop() if self._environments else False
            if is_matrix or name != "array":
                self._emit(*(("close", t.END_MATRIX) if is_matrix else ("row", "")))  # type: ignore[arg-type]
            return
        if name in ("array", "alignedat", "alignat"):
            self._argument()
        is_matrix = name in _FENCES or (name == "array" and self._last.text in ("(", "["))
        self._environments.append(is_matrix)
        if name == "vmatrix":
            self._emit("function", "det")
        if is_matrix:
            self._emit("open", t.MATRIX)
        elif name.endswith("cases") and self._last.kind == "relation":
            self._emit("bad", "a definition by cases")
        elif self._last.text == "{":
            # The brace that gathers a system of equations.
            self._found.pop()
