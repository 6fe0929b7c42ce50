"""The words that show what part a formula plays in its sentence."""

import re

CONNECTIVE = re.compile(
    r"[\s,;:.]*((and|so|hence|thus|therefore|then|where|with|or|gives|giving|that is|i\.e\.|let|if|when|for"
    r"|at|vs\.?|versus|against|which|that|we get|we have|implies|under|H_?\w)\b[\s,;:.]*)*",
    re.IGNORECASE,
)
"""Words between two statements that are both the student's work."""
REASON = re.compile(r"since|because|by|using|as|from|use|via|recall|note|cf", re.IGNORECASE)
"""The first word of a reason beside a step."""
CITES = re.compile(
    r"(\b(since|because|as|using|use|recall\w*|not(e|ing)|substitut\w+|plug\w* in|by|from|with|where|but|know"
    r"|fact|identity)\b( that)?|[(&|])[\s:,]*$",
    re.IGNORECASE,
)
"""Before an equation that is only cited, in the middle of a chain."""
CONCLUDES = re.compile(r"\b(so|hence|thus|therefore|then|gives|giving|get)\b", re.IGNORECASE)
MENTIONS = re.compile(
    r"\b(by|out|for|to|in|on|with|from|add(ing)?|subtract(ing)?|substitut\w+|cancel\w*|using|since|as"
    r"|each|every|because)\s*$|[(&|]\s*$",
    re.IGNORECASE,
)
"""Before a symbol that is only spoken of, as in "divide by n"."""
RESUMES = re.compile(
    r"(\b(so|which|this|that|it|is|be|gives?|gets?|have|obtain|yields?|becomes|leaves|to|then|and|or|thus|hence"
    r"|therefore|now|above|[a-z]+ing)|[^\w\s\]]|\n)\s*$",
    re.IGNORECASE,
)
"""Before an equals sign that goes on with a chain. Other words name what it is equal to."""
SENTENCE_END = re.compile(r"(?<!\bi\.e)(?<!\be\.g)[.?!](\s|$)|\n[^\S\n]*\n")
STAGE = re.compile(
    r"(my |final )?(step|solution|sol|soln|proof|answer|derivation|conclusion|check)s?\b", re.IGNORECASE
)
"""The start of a label that opens no new part of a problem."""
