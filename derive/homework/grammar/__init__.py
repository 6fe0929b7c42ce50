"""One grammar for what students type, in LaTeX and in plain or Unicode text.

`lexer` makes tokens, `formulas` finds the equations among the prose, and `parser` makes a tree of each
side. The trees hold symbols as they were spelled; `derive.homework.reading` gives them their meaning.
"""
