"""Joins the pieces of a chain, across rows, formulas and the words between them."""

import re
from dataclasses import dataclass, field
from itertools import groupby, pairwise

from derive.homework.equations import cue_words
from derive.homework.equations.rows import typed
from derive.syntax.passages import Passage
from derive.syntax.tokens import LAW, Token, divided, has_relation, unclosed

_LONGEST_LEAD, _LONGEST_TRAILER, _LONGEST_SOURCE = 400, 30, 300


@dataclass
class Formula:
    """A chain of sides with relations between them, and the prose around it."""

    tokens: list[Token]
    lead: str
    """The prose since the formula before."""
    sentence: int
    source: dict[int, str] = field(default_factory=dict)
    """As typed, by line."""
    follows_arrow: bool = False
    fault: str = ""
    trailer: str = ""
    """The start of the prose that follows."""
    shares_display: bool = False
    """It stands on a later row of the display that holds the formula before."""
    stands_alone: bool = False
    """It is displayed, or starts a line of plain text."""
    open_brackets: int = 0
    part: int = 0
    """How many lettered parts of its problem have begun before it."""

    def split(self) -> tuple[list[list[Token]], list[Token]]:
        """Its sides, and the relations between them."""
        places = _places_of_relations(self.tokens)
        relations = [self.tokens[at] for at in places]
        first, *sides = (self.tokens[a + 1 : b] for a, b in pairwise([-1, *places, len(self.tokens)]))
        marked = (
            [LAW, *x] if x and sign.text == "~" else x for sign, x in zip(relations, sides, strict=True)
        )
        return [first, *marked], relations

    def extend(self, tokens: list[Token], passage: Passage) -> None:
        """Adds the tokens. A sign that ends one line and starts the next counts once."""
        if self.tokens:
            last, first = self.tokens[-1], tokens[0]
            if last.kind == first.kind == "relation" or (first.is_binary and first.text == last.text):
                self.tokens.pop()
        self.tokens += tokens
        self.open_brackets += unclosed(tokens)
        for line, on_line in groupby(tokens, key=lambda token: token.line):
            text = f"{self.source.get(line, '')} {typed(list(on_line), passage)}"
            self.source[line] = text.strip()[:_LONGEST_SOURCE]


def _places_of_relations(tokens: list[Token]) -> list[int]:
    """Those outside brackets. A bracket that is never closed costs only its own side."""
    levels: list[list[int]] = [[]]
    for at, token in enumerate(tokens):
        if token.kind == "open":
            levels.append([])
        elif token.kind == "close" and levels[1:]:
            levels.pop()
        elif token.kind == "relation":
            levels[-1].append(at)
    return [at for level in levels for at in level]


@dataclass(frozen=True)
class RowPiece:
    """The maths on one row between two separators."""

    tokens: list[Token]
    passage: Passage
    starts_row: bool
    follows_row: bool
    """It starts a row that is not its passage's first."""
    hangs: bool
    """It is indented under the row before, as the rest of a long side is."""
    may_head_chain: bool
    """It is not set in, and the row below starts with an equals sign."""
    column: int
    """How many steps stand before it on the row, set off by space or in a display."""

    @property
    def stands_alone(self) -> bool:
        return self.passage.is_display or (self.passage.kind == "plain" and self.starts_row)


def _lists_values(formula: Formula, piece: RowPiece) -> bool:
    """Whether "p = 0.08" is followed by "= 0.83": with nothing worked out, that is the next case's value."""
    first, *values = (
        divided([*formula.tokens, *piece.tokens], "relation") if len(formula.tokens) < 40 else [[]]
    )
    is_symbol = all(token.kind in ("name", "subscript") for token in first)
    return (
        is_symbol
        and len(values) > 1
        and all([x.kind for x in value if x.text != "-"] == ["number"] for value in values)
    )


def _is_next_cell(lead: str, piece: RowPiece) -> bool:
    """In a table, "< 0.001" bounds what its column names, and not the figure in the cell before."""
    is_bound = piece.tokens[0].text in "<>≤≥" and not any(x.kind == "name" for x in piece.tokens)
    return is_bound and lead.rstrip(" ").endswith(("&", "|"))


class Chains:
    """The formulas found so far, and the prose between them."""

    def __init__(self) -> None:
        self.formulas: list[Formula] = []
        self.prose: list[str] = []
        self._lead = ""
        self._sentence = self._part = 0
        self._current: Formula | None = None
        """The last formula to be written on."""
        self._main: Formula | None = None
        """The last formula that was more than cited."""
        self._displayed: Formula | None = None
        """The last formula that stood alone, while the paragraph after it lasts."""
        self._last_displayed: Formula | None = None
        self.columns: dict[int, Formula] = {}
        """The formulas that stand beside the main one, by column."""
        self._loose: Formula | None = None
        """An expression with no relation yet, which the next line may continue."""
        self._is_adjacent = False
        """No prose or punctuation has come since the last maths."""
        self._follows_arrow = False
        self._is_in_step_label = False
        """Since "Step 2" there has been no formula, and nothing that stands alone."""
        self._has_reason = False
        """A reason has come since the last maths."""

    @property
    def is_unfinished(self) -> bool:
        last = self._loose or self._current
        return last is not None and self._is_adjacent and last.tokens[-1].wants_more

    def words(self, text: str) -> None:
        if text.strip() or "\n\n" in text:
            self._sentence += bool(cue_words.SENTENCE_END.search(text))
            self._note(text)
        if "\n\n" in text and self._current is not self._displayed:
            self._displayed = None
        is_displayed = self._loose is not None and self._loose.stands_alone and len(self._loose.tokens) > 4
        if re.search(r"\w", text) and not is_displayed:
            self._loose = None
        # The cells of a table may part a sign from what follows it.
        self._is_adjacent &= not text.strip() or (self.is_unfinished and text.strip() in "&|")

    def reason(self, text: str, follows_step: bool) -> None:
        """Words beside a step or on a row of their own, which do not break its chain."""
        self.prose.append(text)
        self._has_reason = True
        if follows_step:
            self._trail(text)
            self._is_adjacent &= not (self._current and self._current.tokens[-1].kind == "relation")

    def part(self, label: str) -> None:
        """A step or a heading such as "Solution" goes on with the part that it is in."""
        self.words("\n\n")
        self._is_in_step_label = label.lower().startswith("step")
        self._part += not cue_words.STAGE.match(label)

    def arrow(self) -> None:
        self._follows_arrow, self._is_adjacent, self._loose = True, False, None

    def fault(self, why: str, line: int) -> None:
        self.formulas.append(Formula([], "", -1, {line: ""}, fault=why, part=self._part))
        self._current = self._main = self._displayed = self._last_displayed = self._loose = None

    def add(self, piece: RowPiece) -> None:
        if _is_next_cell(self._lead, piece):
            self.words(typed(piece.tokens, piece.passage))
            self._loose = None
            return
        formula = self._continued_by(piece) or Formula(
            [],
            self._lead,
            self._sentence,
            follows_arrow=self._follows_arrow,
            shares_display=piece.follows_row and piece.passage.kind == "maths",
            stands_alone=piece.stands_alone,
            part=self._part,
        )
        is_new = not formula.tokens or formula is self._loose
        formula.extend(piece.tokens, piece.passage)
        self._is_adjacent, self._has_reason = True, False
        self._is_in_step_label &= not (piece.stands_alone or has_relation(piece.tokens))
        if is_new and not _places_of_relations(piece.tokens):
            self._note(typed(piece.tokens, piece.passage))
            self._loose = formula
            return
        if is_new:
            self.formulas.append(formula)
        if is_new and self._main and self._is_aside(formula, piece):
            self.columns[piece.column] = formula
        elif not (piece.column and formula is self.columns.get(piece.column)):
            if formula is not self._main:
                self.columns.clear()
            self._main = formula
            if piece.stands_alone:
                self._displayed = self._last_displayed = formula
        self._current, formula.trailer = formula, ""
        self._lead, self._loose, self._follows_arrow = "", None, False

    @staticmethod
    def _is_aside(formula: Formula, piece: RowPiece) -> bool:
        """An equation that is cited, or stands beside a step, does not take the chain over."""
        lead = formula.lead[-40:]
        if not any(token.text == "=" for token in formula.tokens) and not piece.stands_alone:
            return True
        if piece.column:
            return not formula.follows_arrow and not cue_words.CONCLUDES.search(lead)
        return not (piece.starts_row and piece.stands_alone) and bool(cue_words.CITES.search(lead))

    def _note(self, text: str) -> None:
        self._lead = f"{self._lead} {text}"[-_LONGEST_LEAD:]
        self.prose.append(text)
        self._trail(text)

    def _trail(self, text: str) -> None:
        if self._current and len(self._current.trailer) < _LONGEST_TRAILER:
            self._current.trailer = f"{self._current.trailer} {text[:_LONGEST_TRAILER]}".lstrip(" ")

    def _continued_by(self, piece: RowPiece) -> Formula | None:
        if piece.tokens[0].kind == "relation":
            return self._left_of(piece)
        last = self._loose or self._current
        return last if last and self._is_adjacent and self._goes_on(last, piece) else None

    def _left_of(self, piece: RowPiece) -> Formula | None:
        """The formula that a piece starting with an equals sign belongs to."""
        loose, current, main = self._loose, self._current, self._main
        line = piece.tokens[0].line
        if current and not loose and line > current.tokens[-1].line and _lists_values(current, piece):
            return None
        if piece.column and piece.column in self.columns:
            return self.columns[piece.column]
        if self._is_in_step_label and piece.stands_alone:
            return self._last_displayed or main
        if loose:
            is_apart = piece.stands_alone or line > loose.tokens[-1].line
            is_mentioned = not loose.stands_alone and bool(cue_words.MENTIONS.search(loose.lead[-40:]))
            return main if main and is_apart and is_mentioned else loose
        resumes = cue_words.RESUMES.search(self._lead[-40:] or "\n")
        if not (self._is_adjacent or piece.stands_alone or (resumes and piece.tokens[0].text in "=≈")):
            return None
        if piece.passage.is_display and self._displayed and not self._is_adjacent:
            return self._displayed
        if current and main and current is not main:
            is_beside = current.tokens[0].line == main.tokens[-1].line < line
            return main if is_beside or piece.stands_alone or not self._is_adjacent else current
        return current

    def _is_parted(self, piece: RowPiece) -> bool:
        """Whether a statement is one of its own, so that the equals sign before it was left blank."""
        if "|" in self._lead or "&" in self._lead:
            return piece.tokens[-1].kind == "relation" or "\n\n" in self._lead
        left = [
            x.kind for x in divided(piece.tokens, "relation")[0] if x.kind in ("name", "number", "operator")
        ]
        is_inline = piece.passage.kind == "maths" and not (piece.passage.is_display or piece.follows_row)
        return is_inline and left == ["name"]

    def _goes_on(self, last: Formula, piece: RowPiece) -> bool:
        """Whether a piece is the rest of the side before it."""
        first, states = piece.tokens[0], has_relation(piece.tokens)
        if last.open_brackets > 0:
            return not states
        if last.tokens[-1].kind == "relation" and (states or "\n\n" in self._lead) and self._is_parted(piece):
            return False
        if last.tokens[-1].wants_more and last.tokens[-1].text != "*":
            return True
        if piece.may_head_chain and first.text != "+" and (self._has_reason or not piece.follows_row):
            return False
        if first.text == "-":
            return not states or piece.hangs or (piece.follows_row and last is self._loose)
        is_factor = piece.hangs and piece.passage.kind == "maths" and first.kind == "open" and not states
        return first.is_binary or is_factor
