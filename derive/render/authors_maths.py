"""An author's own maths: only what every format can set, and nothing that makes TeX act."""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache

from derive.notation.escaping import printable
from derive.syntax import tex
from numeric.errors import InputError, suggestion

_LETTERS = """alpha beta gamma delta epsilon varepsilon zeta eta theta vartheta iota kappa lambda mu nu xi pi
rho varrho sigma varsigma tau upsilon phi varphi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Upsilon
Phi Psi Omega ell partial nabla infty emptyset varnothing forall exists prime top bot dagger"""
_SIGNS = """pm mp times div cdot ast star circ bullet otimes oplus odot cap cup setminus wedge vee land lor
neg le leq ge geq ne neq leqslant geqslant ll gg approx sim simeq cong equiv propto in notin ni subset
subseteq supset supseteq perp parallel mid to rightarrow leftarrow leftrightarrow Rightarrow Leftarrow
Leftrightarrow longrightarrow Longrightarrow Longleftrightarrow implies iff mapsto uparrow downarrow
therefore colon dots ldots cdots vdots ddots sum prod int iint bigcup bigcap"""
_FUNCTIONS = "exp log ln sin cos tan arcsin arccos arctan sinh cosh tanh min max sup inf lim det dim arg Pr"
_LAYOUT = """left right big Big bigg Bigg bigl bigr Bigl Bigr biggl biggr Biggl Biggr langle rangle lfloor
rfloor lceil rceil lbrace rbrace vert Vert lvert rvert lVert rVert quad qquad limits nolimits displaystyle
textstyle , ; : ! { } | % & # _ $"""
_ONE_ARGUMENT = """sqrt hat widehat bar overline underline tilde widetilde vec dot ddot check underbrace
overbrace boxed mathrm mathbf mathit mathsf mathtt mathcal mathbb boldsymbol operatorname"""
_TWO_ARGUMENTS = "frac dfrac tfrac binom overset underset stackrel"
ARGUMENTS = (
    dict.fromkeys([" ", *f"{_LETTERS} {_SIGNS} {_FUNCTIONS} {_LAYOUT}".split()], 0)
    | dict.fromkeys(_ONE_ARGUMENT.split(), 1)
    | dict.fromkeys(_TWO_ARGUMENTS.split(), 2)
)
"""The commands that are accepted, besides \\text and its kin, and how many arguments each takes."""
ENVIRONMENTS = ("matrix", "pmatrix", "bmatrix", "Bmatrix", "vmatrix", "Vmatrix", "cases", "aligned", "array")

_TEXT = re.compile(r"\\(text|textrm|textbf|textit)\s*\{((?:[^\\{}$%#&_^]|\\[ %&#_${}])*)\}")
_CLOSERS = {"{": "}", r"\left": r"\right"} | {rf"\begin{{{x}}}": rf"\end{{{x}}}" for x in ENVIRONMENTS}


@lru_cache(maxsize=1024)
def require_safe(source: str) -> None:
    """Raise InputError unless every format can set `source`, which is maths without its dollars."""
    source = " ".join(source.split())
    if fault := _fault(source):
        raise InputError(
            f"In the maths '{printable(source[:60])}{'...' * (len(source) > 60)}', {fault}".strip()
        )


def with_words(source: str, words: Callable[[str], str]) -> str:
    """The source with each \\text{...} spelled by `words`, for a reader that has its own escapes."""
    return _TEXT.sub(lambda found: words(re.sub(r"\\(.)", r"\1", found[2])), source)


def _tokens(source: str) -> Iterator[str]:
    """Commands and single characters. ^^ is one token, since TeX reads it as an escape."""
    for word, start, _ in tex.scan(source):
        if source.startswith("^^", start):
            yield "^^"
        else:
            yield from [word] if word[0] == "\\" else word.replace(" ", "")


def _fault(source: str) -> str:
    if source != printable(source):
        return "there is a control character."
    tokens = list(_tokens(_TEXT.sub("{x}", source)))
    awaited: list[str] = []
    for token in tokens:
        if token in _CLOSERS:
            awaited.append(_CLOSERS[token])
        elif token in _CLOSERS.values():
            if not awaited or awaited.pop() != token:
                return f"{token} closes nothing that is open."
        elif token in ("&", "\\\\"):
            if not awaited or not awaited[-1].startswith(r"\end"):
                return f"{token} belongs inside an environment, such as aligned."
        elif token in ("%", "#", "$"):
            return f"{token} must be typed as \\{token}."
        elif token in (r"\text", r"\textrm", r"\textbf", r"\textit"):
            return f"{token} takes plain words in braces, with a backslash before any of % & # _ $."
        elif token.startswith((r"\begin", r"\end")):
            return f"{token} is not accepted. The environments are {', '.join(ENVIRONMENTS)}."
        elif token in ("^^", '"', "`"):
            return f"{token} is not accepted."
        elif token[0] == "\\" and token[1:] not in ARGUMENTS:
            hint = suggestion(token, [f"\\{name}" for name in ARGUMENTS])
            return f"the command {token} is not accepted. {hint if hint.startswith('Did') else ''}"
    if awaited:
        return f"a closing {awaited[-1]} is missing."
    return _missing_argument(tokens) or _unconvertible(source)


def _missing_argument(tokens: list[str]) -> str:
    for at, token in enumerate(tokens):
        wanted = 1 if token in ("^", "_") else ARGUMENTS.get(token[1:], 0) if token[0] == "\\" else 0
        depth = 0
        for later in [*tokens[at + 1 :], "}"]:
            if not wanted:
                break
            if not depth and (later in ("^", "_", "&", "\\\\") or later in _CLOSERS.values()):
                return f"{token} lacks an argument."
            depth += (later == "{") - (later == "}")
            wanted -= not depth
    return ""


def _unconvertible(source: str) -> str:
    from derive.render.authors_mathml import converted, in_hexadecimal

    try:
        converted(with_words(source, in_hexadecimal))
    except Exception:  # The converter's errors share no class.
        return "something is out of place, such as two superscripts in a row."
    return ""
