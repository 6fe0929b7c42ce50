"""From a passage to tokens. LaTeX and plain text give the same tokens for the same maths."""

from derive.homework.grammar.lexing.lexer import Lexer
from derive.homework.grammar.tokens import Token
from derive.homework.passages import Passage


def tokenize(passage: Passage) -> list[Token]:
    lexer = Lexer(passage)
    lexer.scan(len(passage.text))
    return lexer.found
