"""Text files. Formulas are mostly unmarked, but some may stand between dollar signs."""

from derive.homework.passages import Section
from derive.homework.sources.scanner import Scanner, character_lines


def read(text: str) -> list[Section]:
    scanner = Scanner("plain")
    scanner.scan(text, character_lines(text))
    return scanner.outline.finish()
