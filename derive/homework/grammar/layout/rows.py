"""Divides a passage's tokens into the rows that a reader sees."""

from collections.abc import Iterator

from derive.homework.grammar.tokens import EDGE, END_GROUP, END_MATRIX, GROUP, MATRIX, Token
from derive.homework.passages import Passage


def typed(tokens: list[Token], passage: Passage) -> str:
    return " ".join(passage.text[tokens[0].start : max(token.end for token in tokens)].split())


def rows(tokens: list[Token], is_plain: bool) -> Iterator[list[Token]]:
    """A row goes on past its end while a bracket is open."""
    tokens = _without_idle_groups(tokens)
    row: list[Token] = []
    matrices = depth = 0
    for at, token in enumerate(tokens):
        matrices += (token.text == MATRIX) - (token.text == END_MATRIX)
        depth += (token.kind == "open") - (token.kind == "close")
        if token.kind != "row" or matrices > 0:
            row.append(token)
            continue
        upcoming = next((x for x in tokens[at + 1 : at + 4] if not x.is_space), EDGE)
        goes_on = depth > 0 and upcoming.kind not in ("relation", "row")
        if not goes_on or (is_plain and not upcoming.is_binary and not row[-1].is_binary):
            yield row
            row, depth = [], 0
    yield row


def _without_idle_groups(tokens: list[Token]) -> list[Token]:
    """Unseen braces group nothing around an equation, a lone operator or nothing."""
    starts: list[int] = []
    equations: set[int] = set()
    dropped: set[int] = set()
    for at, token in enumerate(tokens):
        if token.kind == "open":
            starts.append(at)
        elif token.kind == "relation" and starts:
            equations.add(starts[-1])
        elif token.kind == "close" and starts:
            start = starts.pop()
            if (tokens[start].text, token.text) != (GROUP, END_GROUP):
                continue
            before = tokens[start - 1] if start else EDGE
            is_argument = before.kind == "command" or before.text in ("^", END_GROUP)
            is_operator = at == start + 2 and tokens[start + 1].kind == "function"
            if start in equations and (before.text == "bold" or not is_argument):
                dropped |= {start, at, *([start - 1] if before.text == "bold" else [])}
                equations.update(starts[-1:])
            elif is_operator and before.text == "bold":
                dropped |= {start - 1, start, at}
            elif (is_operator or at == start + 1) and not is_argument:
                dropped |= {start, at}
    return [token for at, token in enumerate(tokens) if at not in dropped]
