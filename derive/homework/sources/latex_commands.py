"""What the common commands and environments mean to a reader of the running text."""

HEADINGS = {"chapter": 1, "section": 2, "subsection": 3, "subsubsection": 4, "paragraph": 5}
PROBLEMS = {"problem", "exercise", "question", "prob", "homeworkproblem"}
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
