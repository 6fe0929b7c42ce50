"""What a parsed tree holds where the writer left something unsaid. Code that reads no maths needs it too."""

from numeric.expression import tree

BOLD = ("?", "?")
"""The shape of a bold letter."""
UNSTATED = tree.Sym("")
"""The limit of a sum that gives none."""
DOTS = tree.Words("…")
