"""A statement in words, such as "A is symmetric and idempotent", as the relations that it stands for."""

import re
from collections.abc import Mapping

from derive.syntax.token_spellings import GREEK_NAMES

_SYMMETRIC, _IDEMPOTENT, _INVERTIBLE = "{0}' = {1}", "{0} {0} = {1}", "det({1}) != 0"
_ORTHOGONAL = "orthogonal|orthonormal"
_EQUATIONS = {
    "symmetric": (_SYMMETRIC,),
    "idempotent": (_IDEMPOTENT,),
    "(?:orthogonal )?projection": (_SYMMETRIC, _IDEMPOTENT),
    _ORTHOGONAL: ("{0}' {0} = I", "{0} {0}' = I"),
    "positive(?! (?:semi|def))": ("{1} > 0",),
    "non-?negative(?! def)": ("{1} >= 0",),
}
"""{0} is the subject as a factor, {1} as it was typed, and {3} without its case."""
_SEMIDEFINITE = "positive semi-?definite|non-?negative definite"
_PREMISES = {
    **_EQUATIONS,
    _ORTHOGONAL: ("{0}' {0} = {0} {0}' = I",),
    "diagonal": (_SYMMETRIC,),
    "invertible|non-?singular": (_INVERTIBLE,),
    "positive definite": (_SYMMETRIC, _INVERTIBLE, "positive definite"),
    _SEMIDEFINITE: (_SYMMETRIC, "positive semidefinite"),
    "binary|dummy|indicator": ("{0}^2 = {1}",),
    "cent(?:e?red)": (r"\bar{{{3}}} = 0",),
    "standardi[sz]ed": (r"\bar{{{3}}} = 0", "S_{{{3}{3}}} = n - 1"),
    "fixed|constant": ("constant",),
    **{kind: (kind,) for kind in ("random", "arbitrary", "vector")},
}
_CLAIMS = {
    **_EQUATIONS,
    "positive definite": ("{2}' {0} {2} > 0",),
    _SEMIDEFINITE: ("{2}' {0} {2} >= 0",),
}
"""{2} is any vector."""
_AND = r"\s*,\s*(?:and\s+)?|\s+and\s+"
_NOUN = r"s?(?:\s+(?:matrix|matrices|variables?|constants?))?"
_SUBJECTS = r"(?P<subjects>[^=<>~]+?)\s+(?:is|are)\s+(?:an?\s+)?"
_UNBIASED = re.compile(rf"{_SUBJECTS}unbiased(?: estimators?)?(?: (?:for|of) (?P<targets>.+?))?\.?")
_PAIRED = re.compile(r"(?P<subjects>[^=<>~]+?)\s+are\s+(?P<word>uncorrelated|orthogonal)\.?")
_CASE = re.compile(r"(?<=_)\{?i,?(\d?)\}?$")
_ORDERED = re.compile(r"(.+?)\s*(\\succeq|\\succ|\\preceq|\\prec|⪰|≻|⪯|≺)(?![a-z])\s*(.+)")
_LETTER = rf"\\?(?i:[^\W_]|{'|'.join(GREEK_NAMES)})(hat|bar|tilde)?\d*(_\w+|_\{{[^{{}}]*\}})?"
_ONE_FACTOR = re.compile(rf"(\\[a-z]+\{{?\s*)?{_LETTER}\}}?(_\w)?|\\?(Var|Cov)[(\[][^()\[\]]*[)\]]")
_ZERO_OR_ONE = re.compile(r"\s*(?:\\in|∈| in )\s*\\?\{\s*0\s*,\s*1\s*\\?\}")
_EIGENVALUES = re.compile(
    r"(?:(?:the|all|all the|each|every) )?eigenvalues? of (?P<matrix>.+?) (?:are|is) (?:all |either )*"
    r"(?P<what>0 or 1|zero or one|positive|non-?negative)\.?",
    re.IGNORECASE,
)
_EIGENVALUE = re.compile(r"(?P<value>\S+) is an eigenvalue of (?P<matrix>.+?)\.?")
_IN = r"(\S+?)\s*(?:\\in|∈| in )\s*"
_IN_SYMBOLS = {
    r"(\S+) (?:has|is|is of) full(?: column)? rank\.?|rank\((X)\) = [pk]": "det({0}' {0}) != 0",
    r"(?:the )?(design) is balanced\.?": "n_i = n",
    r"(\S+) has orthonormal columns\.?": "{0}' {0} = I",
    rf"{_IN}\\?\{{\s*[-−]1\s*,\s*\+?1\s*\\?\}}|(\S+?)\s*=\s*(?:\\pm|±)\s*1|\|(\w_i)\|\s*=\s*1": "{0}^2 = 1",
    rf"{_IN}\[([^,]+),([^,]+)\]": "{1} <= {0} <= {2}",
    rf"{_IN}\(([^,]+),([^,]+)\)": "{1} < {0} < {2}",
}
"""Each number stands for a part that the pattern has found."""


def about_eigenvalues(text: str, vector: str) -> tuple[str, str] | None:
    """The claim and the premise of a sentence about all the eigenvalues of a matrix."""
    if not (found := _EIGENVALUES.fullmatch(text.strip())):
        return None
    what = found["what"].lower()
    claim = "λ^2 = λ" if " or " in what else "λ > 0" if what == "positive" else "λ >= 0"
    return claim, with_symbols(f"λ is an eigenvalue of {found['matrix']}", vector)


def with_symbols(premise: str, vector: str) -> str:
    """One that names an eigenvalue, a matrix's rank or a set of values."""
    if found := _EIGENVALUE.fullmatch(premise.strip()):
        return f"{_as_factor(found['matrix'].strip('$'))} {vector} = {found['value']} {vector}"
    for pattern, meaning in _IN_SYMBOLS.items():
        if found := re.fullmatch(pattern, premise.strip().strip("$")):
            subject, *bounds = filter(None, found.groups())
            return meaning.format(_as_factor(subject), *bounds)
    return premise


def declared(text: str) -> list[tuple[str, str]]:
    """Each relation of a premise with "", and each letter with its kind. Empty if it is not in words."""
    found = _meanings(_ZERO_OR_ONE.sub(" is binary", _unordered(text)), _PREMISES)
    return [(x, meaning) if "{" not in meaning else (_filled(meaning, x), "") for x, meaning in found]


def claimed(text: str, vector: str) -> list[str]:
    """The relations of a claim in words. `vector` is a letter that the question does not use."""
    if means := unbiased(text):
        return means
    if (found := _PAIRED.fullmatch(text.strip())) and len(pair := _listed(found["subjects"])) == 2:
        return [("Cov({}, {}) = 0" if found["word"] == "uncorrelated" else "({})' ({}) = 0").format(*pair)]
    return [_filled(meaning, x, vector) for x, meaning in _meanings(_unordered(text), _CLAIMS)]


def unbiased(text: str) -> list[str]:
    """The means that such a sentence gives, if it is one."""
    if not (found := _UNBIASED.fullmatch(text.strip())):
        return []
    subjects, targets = _listed(found["subjects"]), _listed(found["targets"] or "")
    if len(subjects) == len(targets):
        return [f"E({x}) = {target}" for x, target in zip(subjects, targets, strict=True)]
    return [f"E({x}) = {targets[0]}" if targets else f"Bias({x}) = 0" for x in subjects]


def _unordered(text: str) -> str:
    """A ⪰ B says that A − B is positive semidefinite."""
    if not (found := _ORDERED.fullmatch(text.strip().strip("$"))):
        return text
    larger, sign, smaller = found.groups()
    if sign in (r"\preceq", r"\prec", "⪯", "≺"):
        larger, smaller = smaller, larger
    difference = larger if smaller == "0" else f"{larger} - {_as_factor(smaller)}"
    return f"{difference} is positive {'semi' * sign.endswith(('eq', '⪰', '⪯'))}definite"


def _meanings(text: str, table: Mapping[str, tuple[str, ...]]) -> list[tuple[str, str]]:
    word = "|".join(f"({x})" for x in table)
    sentence = rf"{_SUBJECTS}(?P<words>(?:(?:{word})(?:{_AND}|\s+)?)+?){_NOUN}\.?"
    if not re.search(r"\s(is|are)\s", text) or not (found := re.fullmatch(sentence, text.strip())):
        return []
    rows = (list(table.values())[(x.lastindex or 1) - 1] for x in re.finditer(word, found["words"]))
    meanings = dict.fromkeys(x for row in rows for x in row)
    return [(subject, x) for subject in _listed(found["subjects"]) for x in meanings]


def _listed(text: str) -> list[str]:
    """Split at each comma and "and" that is outside brackets."""
    return [x.strip("$") for x in re.split(rf"(?:{_AND})(?![^({{]*[)}}])", text) if x]


def _as_factor(subject: str) -> str:
    return subject if _ONE_FACTOR.fullmatch(subject) else f"({subject})"


def _filled(meaning: str, subject: str, vector: str = "") -> str:
    return meaning.format(_as_factor(subject), subject, vector, _CASE.sub(r"\1", subject).removesuffix("_"))
