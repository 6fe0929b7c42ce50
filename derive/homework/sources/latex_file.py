"""LaTeX, as a whole document or a fragment."""

import re
from dataclasses import dataclass

from derive.homework.sources import inline_code
from derive.homework.sources.delimited_maths import character_lines
from derive.homework.sources.displays import CLOSERS, read_formula
from derive.homework.sources.latex_prose import BOLD, GROUP_END, Prose
from derive.homework.sources.macros import MacroStream
from derive.homework.sources.markers import Marker, find_marker, lettered
from derive.homework.sources.outline import Outline
from derive.homework.sources.tex_stream import Fault, Word, spell
from derive.syntax import tex
from derive.syntax.passages import Section
from derive.syntax.tex import PARAGRAPH, UNCLOSED

_LETTERED = re.compile(r"\\(?:[aA]lph|[rR]oman)|^\W*[aAiI]\W*$|\(\\arabic|^\(1\)$")
_START = re.compile(r"start ?= ?(\d{1,4})")
_NUMBER = re.compile(r"(?:[A-Z]\.)?\d{1,3}(?:\.\d{1,3})*")
HEADINGS = {"chapter": 1, "section": 2, "subsection": 3, "subsubsection": 4, "paragraph": 5}
PROBLEMS = {"problem", "exercise", "question", "prob", "homeworkproblem"}
_PROBLEM_ENVIRONMENT = re.compile(r"(?i)(home|homework|hw|my)?(prob(?!a)|exer|quest|task)[a-z]*|exo?")
"""Authors name these themselves."""
STAGES = {"solution", "proof", "answer", "soln", "sol"}
LISTS = {"enumerate": True, "compactenum": True, "itemize": False, "description": False, "questions": False}
"""Whether each numbers its items."""
SKIPPED = {"figure", "wrapfigure", "tikzpicture", "picture", "thebibliography", "array"}

_ONE = (
    "label ref eqref pageref cref autoref cite citep citet vspace hspace color textcolor colorbox "
    "includegraphics texttt href caption title author date usepackage documentclass pagestyle thispagestyle "
    "newcounter bibliography bibliographystyle lstinputlisting lstset lhead chead rhead cfoot hypertarget"
)
DROPPED_ARGUMENTS = dict.fromkeys(_ONE.split(), 1) | dict.fromkeys(("setlength", "rule", "newtheorem"), 2)
"""How many of a command's arguments are not words of the text."""

SPELLINGS = (
    {character: character for character in "%$&#_{}"}
    | dict.fromkeys((" ", ",", ";", "quad", "qquad", "hfill", "footnote"), " ")
    | dict.fromkeys(("\\", "newline"), "\n")
    | dict.fromkeys(("par", "bigskip", "medskip", "smallskip", "newpage", "clearpage"), "\n\n")
    | dict.fromkeys(("dots", "ldots"), "...")
)


def read(text: str) -> list[Section]:
    return _Document(text).read()


def read_sweave(text: str) -> list[Section]:
    return read(inline_code.in_sweave(text))


@dataclass
class _List:
    numbered: bool
    lettered: bool
    count: int = 0


class _Document:
    def __init__(self, text: str) -> None:
        self.stream = MacroStream()
        self.stream.load(text, character_lines(text))
        self.outline = Outline()
        self.prose = Prose(self.outline)
        self.lists: list[_List] = []
        self.counters: dict[str, int] = {}
        self.last_item = 0
        self.line = 1
        self.unclosed: set[str] = set()
        self.in_preamble = self.stream.holds(r"\begin{document}")

    def read(self) -> list[Section]:
        while True:
            line = self.stream.line
            try:
                token = self.stream.next()
                if token is None or token[0] == r"\end{document}":
                    break
                word, self.line = token
                if self.in_preamble:
                    self.in_preamble = word != r"\begin{document}"
                else:
                    self._take(word)
            except Fault as fault:
                self.prose.flush()
                self.outline.fault(str(fault), line)
        self.prose.flush()
        return self.outline.finish()

    def _take(self, word: str) -> None:
        edge, name = tex.environment(word)
        if word in CLOSERS:
            opener = "$$" if word == "$" and self.stream.accept("$") else word
            is_inline = opener in ("$", r"\(")
            self.prose.flush(mid_line=is_inline)
            read_formula(self.stream, opener, self.line, self.outline, is_display=not is_inline)
        elif word == UNCLOSED:
            raise Fault("A brace or an environment opened here is never closed.")
        elif edge == "begin":
            self._begin(name)
        elif edge == "end":
            if name.rstrip("*") in LISTS and self.lists:
                closed = self.lists.pop()
                self.last_item = self.last_item if self.lists else closed.count
            self.prose.add(PARAGRAPH, self.line)
        elif word[0] == "\\":
            self._command(word[1:])
        elif word != "{":
            self.prose.add({"}": GROUP_END, "~": " "}.get(word, word), self.line)

    def _command(self, name: str) -> None:
        if name in HEADINGS:
            self.stream.accept("*")
            self.stream.optional()
            title = self._words(self.stream.argument())
            self.prose.flush()
            self.outline.heading(title, HEADINGS[name], self.line)
        elif name in ("part", "subpart"):
            self.stream.optional()
            self._part("Part")
        elif name == "item":
            self._item()
        elif name in PROBLEMS:
            self._problem(name)
        elif name == "ensuremath":
            self._insert([("$", self.line), *self.stream.argument(), ("$", self.line)])
        elif name in ("input", "include", "subfile"):
            if self.stream.peek() == "{":
                self.stream.argument()
            raise Fault("Another file is included here. It is not read: hand in one file with all the work.")
        elif name in ("setcounter", "addtocounter", "stepcounter", "refstepcounter"):
            self._count(name)
        elif count := self._counter_value(name):
            self.prose.add(count, self.line)
        elif name in DROPPED_ARGUMENTS:
            self.stream.accept("*")
            for _ in range(DROPPED_ARGUMENTS[name]):
                self.stream.optional()
                self.stream.argument()
        elif name in ("textbf", "bf", "bfseries", "underline", "textsc"):
            self.prose.add(BOLD, self.line)
        else:
            if name == "\\" and self.stream.peek() == "[":
                self.stream.optional()
            self.prose.add(SPELLINGS.get(name, ""), self.line)

    def _begin(self, environment: str) -> None:
        name = environment.rstrip("*")
        self.prose.add(PARAGRAPH, self.line)
        if name in SKIPPED:
            self._skip(environment)
        elif name in LISTS:
            options = spell(self.stream.optional() or [])
            start = _START.search(options)
            count = int(start[1]) - 1 if start else self.last_item if "resume" in options else 0
            self.lists.append(_List(LISTS[name], bool(_LETTERED.search(options)), count))
        elif _PROBLEM_ENVIRONMENT.fullmatch(name):
            self._problem(name.lower())
        elif name.lower() in STAGES:
            self.stream.optional()
            self._part(name.capitalize())
        else:
            self.stream.optional()
            if name in ("minipage", "multicols", "tabular", "longtable"):
                self.stream.argument()

    def _skip(self, environment: str) -> None:
        skipped: list[Word] = []
        depth = 1
        # Once an environment has run to the end of the file, no other of its kind is searched that far.
        stops = ("", PARAGRAPH) if environment in self.unclosed else ("",)
        while self.stream.peek() not in stops and (token := self.stream.take()):
            skipped.append(token)
            depth += (token[0] == rf"\begin{{{environment}}}") - (token[0] == rf"\end{{{environment}}}")
            if depth == 0:
                return
        self.unclosed.add(environment)
        first_break = next((at for at, (word, _) in enumerate(skipped) if word == PARAGRAPH), len(skipped))
        self.stream.put_back(skipped[first_break:])
        raise Fault("The environment opened here is never closed.")

    def _item(self) -> None:
        option = self.stream.optional()
        self.prose.add(PARAGRAPH, self.line)
        current = self.lists[-1] if self.lists else _List(False, False)
        nested = any(outer.numbered for outer in self.lists[:-1])
        if option is not None:
            label = self._words(option).strip()
            marker = find_marker(label, "bold")
            if marker is None:
                self._insert([*option, (" ", self.line)])
            elif nested or not marker.number:
                self._part(label)
            else:
                self._mark(find_marker(label, "paragraph") or marker)
        elif current.numbered:
            current.count += 1
            if current.lettered or nested:
                self._part(lettered(current.count))
            else:
                self._mark(Marker(str(current.count), str(current.count)))

    def _problem(self, name: str) -> None:
        option = self._words(self.stream.optional() or [])
        given = self._words(self.stream.argument()) if self.stream.peek() == "{" else ""
        # In the exam class the option of \question is its points.
        number = _NUMBER.search(given) or (None if self.lists else _NUMBER.match(option.split(" ")[-1]))
        self.counters[name] = self.counters.get(name, 0) + 1
        label = number[0] if number else str(self.counters[name])
        self._mark(Marker(f"{name.capitalize()} {label}", label, rank="named"))

    def _count(self, command: str) -> None:
        counter = spell(self.stream.argument())
        amount = "1" if "step" in command else spell(self.stream.argument()).strip()
        if re.fullmatch(r"-?\d{1,4}", amount):
            is_item = counter == "enumi" and bool(self.lists)
            before = self.lists[0].count if is_item else self.counters.get(counter, 0)
            self.counters[counter] = int(amount) + (0 if command == "setcounter" else before)
            if is_item:
                self.lists[0].count = self.counters[counter]

    def _counter_value(self, command: str) -> str:
        r"""What \arabic{problem} or \theproblem prints. Empty for any other command."""
        if command == "arabic":
            return str(self.counters.get(spell(self.stream.argument()), 0))
        return str(self.counters.get(command[3:], "")) if command.startswith("the") else ""

    def _part(self, label: str) -> None:
        self._mark(Marker(label, part=label))

    def _mark(self, marker: Marker) -> None:
        self.prose.flush()
        self.outline.marker(marker, self.line)

    def _insert(self, tokens: list[Word]) -> None:
        self.stream.insert(tokens, len(tokens))

    def _words(self, tokens: list[Word]) -> str:
        """The words of a title or a label, without its maths."""
        self._insert([*tokens, (GROUP_END, self.line)])
        words = []
        in_maths = False
        while (token := self.stream.next()) and (word := token[0]) != GROUP_END:
            if word in ("$", r"\(", r"\)"):
                in_maths = not in_maths
            elif word[0] == "\\" and (count := self._counter_value(word[1:])):
                words.append(count)
            elif word in (r"\label", r"\color", r"\textcolor"):
                self.stream.argument()
            elif not in_maths and word not in "{}":
                words.append(SPELLINGS.get(word[1:], "") if word[0] == "\\" else word)
        return "".join(words).replace("~", " ")
