"""Finds the equations among the prose: joins a chain across lines, and drops reasons written beside it."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from derive.homework.grammar import tokens as t
from derive.homework.grammar.lexer import tokenize
from derive.homework.grammar.tokens import Token
from derive.homework.passages import Passage

_CONNECTIVE = re.compile(
    r"[\s,;:.]*((and|so|hence|thus|therefore|then|where|with|or|gives|giving|that "
    r"is|i\.e\.|let|if|when|for|at|"
    r"vs\.?|versus|against|which|that|we get|we have|implies|under|H_?\w)[\s,;:.]*)*",
    re.IGNORECASE,
)
_REASON = re.compile(r"since|because|by|using|as|from|use|via|recall|note|cf", re.IGNORECASE)
_BINARY = ("+", "-", "·", "*", "/", "±")


@dataclass
class Formula:
    """Sides with relations between them."""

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

    def split(self) -> tuple[list[list[Token]], list[Token]]:
        sides: list[list[Token]] = [[]]
        relations = []
        for token, depth in with_depths(self.tokens):
            if token.kind == "relation" and not depth:
                relations.append(token)
                sides.append([])
            else:
                sides[-1].append(token)
        return sides, relations


def with_depths(tokens: Iterable[Token], depth: int = 0) -> Iterator[tuple[Token, int]]:
    """A bracket has the depth of what surrounds it."""
    for token in tokens:
        depth = max(0, depth - (token.kind == "close"))
        yield token, depth
        depth += token.kind == "open"


def _has_relation(tokens: Iterable[Token]) -> bool:
    return any(token.kind == "relation" and not depth for token, depth in with_depths(tokens))


def _is_open(tokens: list[Token]) -> bool:
    return sum((token.kind == "open") - (token.kind == "close") for token in tokens) > 0


def _without_outer_groups(tokens: list[Token]) -> list[Token]:
    """Unseen braces around a whole equation, or around nothing, group nothing."""
    stack: list[tuple[int, bool]] = []
    dropped: set[int] = set()
    for at, token in enumerate(tokens):
        if token.kind == "open":
            stack.append((at, False))
        elif token.kind == "relation" and stack:
            stack[-1] = (stack[-1][0], True)
        elif token.kind == "close" and stack:
            start, has_relation = stack.pop()
            is_argument = start > 0 and (
                tokens[start - 1].kind == "command" or tokens[start - 1].text in ("^", t.END_GROUP)
            )
            if (
                tokens[start].text == t.GROUP
                and token.text == t.END_GROUP
                and (has_relation or at == start + 1)
                and not is_argument
            ):
                dropped |= {start, at}
    return [token for at, token in enumerate(tokens) if at not in dropped]


def _rows(tokens: list[Token], is_plain: bool) -> Iterator[list[Token]]:
    row: list[Token] = []
    matrices = depth = 0
    for at, token in enumerate(tokens):
        matrices += (token.text == t.MATRIX) - (token.text == t.END_MATRIX)
        depth += (token.kind == "open") - (token.kind == "close")
        if token.kind != "row" or matrices > 0:
            row.append(token)
            continue
        upcoming = next((x for x in tokens[at + 1 : at + 4] if x.kind not in ("cell", "wide")), token)
        goes_on = depth > 0 and upcoming.kind not in ("relation", "row")
        if not goes_on or (is_plain and upcoming.text not in _BINARY and row[-1].text not in _BINARY):
            yield row
            row, depth = [], 0
    yield row


def _with_named_operands(row: list[Token]) -> list[Token]:
    """A word between operators is an unknown symbol, since a formula is read whole or not at all."""
    result = list(row)
    solid = [at for at, token in enumerate(row) if token.kind not in ("wide", "cell")]
    edge = Token("row", "", 0)
    for place, at in enumerate(solid):
        before, after = (row[solid[k]] if 0 <= k < len(solid) else edge for k in (place - 1, place + 1))
        word = row[at]
        if word.kind != "prose" or word.text in ("because", "—", "for"):
            continue
        is_dash = before.text == "-" and (after.kind == "prose" or " " in word.text)
        is_operand = (before.text in _BINARY and not is_dash) or before.text in ("^", "hat", "bar")
        leads = after.text in ("+", "·", "*", "/", "^") or after.kind == "subscript"
        leads |= after.text == "-" and before.kind in ("relation", "open")
        is_alone = (
            before.kind == "open" and after.kind == "close" and (before.text == t.GROUP or not before.gap)
        )
        is_subject = after.kind == "relation" and not _CONNECTIVE.fullmatch(word.text)
        if (
            is_operand
            or leads
            or is_subject
            or (
                is_alone
                and place > 1
                and row[solid[place - 2]].kind != "prose"
                and row[at - 2].kind not in ("wide", "cell")
            )
        ):
            result[at] = word._replace(kind="name")
        elif is_dash:
            result[solid[place - 1]] = before._replace(kind="prose")
    return result


def _without_asides(row: list[Token]) -> list[Token]:
    """Drop what stands in brackets with prose, and a tag or an equation in brackets after a gap."""
    kept: list[Token] = []
    start = None
    for token, depth in with_depths(row):
        if token.kind == "open" and not depth:
            start = len(kept)
        kept.append(token)
        if token.kind == "close" and not depth and start is not None:
            inner, before = kept[start + 1 : -1], kept[start - 1] if start else None
            is_apart = before is not None and before.kind in ("wide", "cell") and _has_relation(kept[:start])
            is_apart &= not any(
                x.kind == "relation" or x.text in _BINARY
                for x in [x for x in kept[:start] if x.kind not in ("wide", "cell")][-1:]
            )
            is_tag = (
                len(inner) <= 2
                and token is row[-1]
                and all(x.kind in ("number", "name", "operator") for x in inner)
            )
            has_prose = any(x.kind == "prose" for x in inner) and kept[start].text != t.MATRIX
            if (has_prose and (before is None or before.text not in _BINARY)) or (
                is_apart and (is_tag or _has_relation(inner))
            ):
                del kept[start:]
            start = None
    if start is not None and any(token.kind == "prose" for token in kept[start:]):
        kept[start] = kept[start]._replace(kind="prose")
    return kept


class _Finder:
    def __init__(self) -> None:
        self.formulas: list[Formula] = []
        self.prose: list[str] = []
        self._lead = ""
        self._sentence = 0
        self._loose: Formula | None = None
        """An expression with no relation yet, which the next line may continue."""
        self._is_adjacent = False
        """No prose or punctuation has come since the last maths."""
        self._arrow = False

    def words(self, text: str) -> None:
        if text.strip() or "\n\n" in text:
            self._sentence += bool(re.search(r"(?<!\bi\.e)(?<!\be\.g)[.?!](\s|$)|\n\s*\n", text))
            self._lead = (self._lead + " " + text)[-400:]
            self.prose.append(text)
            if self.formulas and len(self.formulas[-1].trailer) < 20:
                self.formulas[-1].trailer += text[:20]
        if re.search(r"\w", text):
            self._loose = None
        self._is_adjacent &= not text.strip()

    def passage(self, passage: Passage, tokens: list[Token]) -> None:
        is_plain = passage.kind != "maths"
        for number, row in enumerate(_rows(_without_outer_groups(tokens), is_plain)):
            if is_plain and not row:
                self.words("\n\n")
            self._row(_without_asides(_with_named_operands(row)), passage, follows_row=number > 0)

    def _row(self, row: list[Token], passage: Passage, follows_row: bool) -> None:
        piece: list[Token] = []
        has_step = continues = False
        is_indented = bool(row) and (row[0].kind == "cell" or row[0].gap > 1)
        matrices = 0
        for at, (token, depth) in enumerate(with_depths([*row, Token("separator", "", 0)])):
            matrices += (token.text == t.MATRIX) - (token.text == t.END_MATRIX)
            is_last = at == len(row)
            is_gap = token.kind in ("wide", "cell") and not matrices
            ends = is_last or (
                not depth
                and (token.kind in ("prose", "separator") or (is_gap and self._divides(piece, row[at:])))
            )
            if not ends:
                piece += [] if is_gap or (token.kind == "wide") else [token]
                continue
            if piece:
                continues |= piece[0].kind == "relation" and not has_step
                if _has_relation(piece) or not has_step:
                    self._piece(piece, passage, follows_row and not has_step, is_indented)
                else:
                    self.words(_typed(piece, passage))
                has_step |= _has_relation(piece) or (follows_row and piece[0].text in _BINARY)
                piece = []
            if not is_last and self._starts_reason(row[at:], passage, has_step, continues, is_indented):
                self.prose.append(_typed(row[at:], passage))
                return
            if token.text == "⇒":
                self._arrow, self._is_adjacent, self._loose, continues = True, False, None, False
            elif token.text and not is_gap:
                self.words(token.text)

    @staticmethod
    def _divides(piece: list[Token], rest: list[Token]) -> bool:
        """Whether a gap stands between two statements, rather than inside one."""
        if not piece or piece[-1].kind == "relation" or piece[-1].text in _BINARY:
            return False
        upcoming = next((token for token in rest[:8] if token.kind not in ("wide", "cell")), None)
        if (
            upcoming is None
            or upcoming.kind == "relation"
            or not (_has_relation(piece) or piece[0].text in _BINARY)
        ):
            return False
        is_double = [token.kind for token in rest[:2]] == ["cell", "cell"]
        return is_double or (upcoming.text not in ("+", "·", "*", "/") and _has_relation(rest))

    @staticmethod
    def _starts_reason(
        rest: list[Token], passage: Passage, has_step: bool, continues: bool, is_indented: bool
    ) -> bool:
        token = rest[0]
        upcoming = next((x for x in rest if x.kind not in ("wide", "cell")), token)
        if upcoming.text == "⇒":
            return False
        if token.kind != "prose":
            is_apart = token.kind in ("wide", "cell") and upcoming.kind != "prose"
            return is_apart and (continues or [x.kind for x in rest[:2]] == ["cell", "cell"])
        if passage.kind == "maths":
            is_beside = has_step or (is_indented and not _has_relation(rest[1:2]))
            return is_beside and (continues or not _CONNECTIVE.fullmatch(token.text))
        return has_step and bool(_REASON.fullmatch(token.text) or (continues and token.gap > 1))

    def _piece(self, piece: list[Token], passage: Passage, starts_row: bool, is_indented: bool) -> None:
        last = self._loose or (self.formulas[-1] if self.formulas and not self.formulas[-1].fault else None)
        first = piece[0]
        joins = last is not None and first.kind == "relation" and bool(last.tokens)
        if last is not None and last.tokens and self._is_adjacent and not joins:
            is_unfinished = last.tokens[-1].kind == "relation" or last.tokens[-1].text in ("+", "-", "·", "/")
            is_more = (
                not _has_relation(piece)
                or (starts_row and last is self._loose)
                or (is_indented and passage.kind == "maths" and starts_row and first.text == "-")
            )
            joins = (
                is_unfinished
                or _is_open(last.tokens)
                or first.text in ("+", "·", "*", "/")
                or (first.text == "-" and is_more)
            )
            joins |= (
                starts_row
                and is_indented
                and passage.kind == "maths"
                and first.kind == "open"
                and not _has_relation(piece)
            )
            joins &= not (_is_open(last.tokens) and _has_relation(piece))
        if joins and last is not None:
            if first.kind == last.tokens[-1].kind == "relation" or (
                first.text in _BINARY and first.text == last.tokens[-1].text
            ):
                last.tokens.pop()
            last.tokens += piece
            formula = last
        else:
            formula = Formula(piece, self._lead, self._sentence, follows_arrow=self._arrow)
            formula.shares_display = starts_row and passage.kind == "maths"
        for line in {token.line for token in piece}:
            typed = _typed([token for token in piece if token.line == line], passage)
            formula.source[line] = f"{formula.source.get(line, '')} {typed}".strip()[:300]
        is_new = not self.formulas or formula is not self.formulas[-1]
        if is_new and not any(token.kind == "relation" for token in formula.tokens):
            self._lead += " " + _typed(piece, passage)
            self.prose.append(_typed(piece, passage))
            self._loose = formula
        else:
            self.formulas += [formula] * is_new
            self._lead, self._loose, self._arrow = "", None, False
        self._is_adjacent = True


def _typed(tokens: list[Token], passage: Passage) -> str:
    return " ".join(passage.text[tokens[0].start : max(token.end for token in tokens)].split())


def _as_maths(passage: Passage) -> list[Token] | None:
    """Prose that is really part of a formula: the "= 52.3" after $SSE$, or lines that hold no word."""
    if "=" not in passage.text:
        return None
    tokens = tokenize(passage)
    is_glue = bool(re.match(r"[ \t]*=", passage.text))
    rows = list(_rows(tokens, True))
    kept: list[Token] = []
    for number, row in enumerate(rows):
        stands_alone = 0 < number < len(rows) - 1 or passage.text.endswith("\n") or len(rows) == 1
        if (is_glue and not number) or (
            stands_alone and number and not any(x.kind in ("prose", "bad") for x in row)
        ):
            kept += row
        elif row:
            kept.append(
                row[0]._replace(
                    kind="prose", text=_typed(row, passage) + " ."[: row[-1].text == "."], end=row[-1].end
                )
            )
        kept.append(Token("row", "", 0))
    return kept[:-1] if any(token.kind == "relation" for token in kept) else None


def find_formulas(passages: Iterable[Passage]) -> tuple[list[Formula], str]:
    """The formulas that hold a relation, and all the rest as one text."""
    finder = _Finder()
    for passage in passages:
        if passage.kind == "fault":
            line = passage.lines[0] if passage.lines else 1
            finder.formulas.append(Formula([], "", -1, {line: ""}, fault=passage.text))
        elif passage.kind == "part":
            finder.words("\n\n")
        elif passage.kind != "prose":
            finder.passage(passage, tokenize(passage))
        elif tokens := _as_maths(passage):
            finder.passage(passage, tokens)
        else:
            finder.words(passage.text)
    return finder.formulas, " ".join(finder.prose)
