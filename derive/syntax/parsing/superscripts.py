"""Superscripts that are no powers: transposes, stars, the (i) of a case and the name of a method."""

import re

from derive.syntax.parsing.reader import Reader
from derive.syntax.token_spellings import GREEK_NAMES
from derive.syntax.tokens import END_GROUP, GROUP, Token
from derive.syntax.words import Run, kind_of_run
from numeric.expression import tree
from numeric.expression.tree import Expr, Sym

LETTER_OF_A_FIT = "the letter of a fit"
"""The doubt whether β^c is a power or a name."""
_TRANSPOSES = {"'": "prime", "T": "transpose", "t": "transpose"}
_MARKED = re.compile(
    r"(?P<mark>(?:\*|\((?!-1\))[-+,\w]{1,12}\))+|''|[-+⊥0]$|[A-Za-z][A-Za-z -]+|[A-SU-Za-hlorsu]|)"
    r"\^?(?P<tail>-1[T']|-T|[T't]?2?|(?<=[*)])-?[0-9])"
)


def take(reader: Reader, base: Expr) -> tuple[str, list[Expr | str]] | None:
    """The mark that the next superscript adds to a name, and the powers and transposes that it ends with."""
    if reader.sees("'", "T"):
        return "", [_TRANSPOSES[reader.next().text]]
    if isinstance(base, Sym) and _sees_starred(reader):
        return reader.next().text, []
    if not reader.sees("^"):
        return None
    reader.at += 1
    is_group = reader.sees(GROUP)
    inner = reader.enclosed() if is_group else [reader.peek()]
    text = "".join(token.text for token in inner if token.text not in (GROUP, END_GROUP, "bold"))
    found = _MARKED.fullmatch("*2" if text == "2*" else text)
    is_sign_of_power = not is_group and text in ("-", "+") and reader.peek(1).kind in ("number", "name")
    if found and not is_sign_of_power and _is_no_power(reader, base, inner, found["mark"], found["tail"]):
        reader.at += len(inner) + 2 * is_group
        return found["mark"], _powers(found["tail"])
    reader.at -= 1
    return None


def _is_no_power(reader: Reader, base: Expr, inner: list[Token], mark: str, tail: str) -> bool:
    if isinstance(base, tree.Num) and base.text not in "01":
        return False
    if not mark:
        return tail not in ("", "2") and not (base == Sym("e") and tail == "-T")
    if mark == "0":
        return isinstance(base, Sym) and base != Sym("e") and base.name not in "xX"
    if not mark[0].isalpha() and mark[0] != "(":
        return True
    if not isinstance(base, Sym) or any(token.kind == "subscript" for token in inner):
        return False
    if mark[0] == "(":
        is_count = re.fullmatch(r"(\((-?[a-mo-z]|[0-9]|[a-z]{3,}|[tk][-+]1)\))+\*?", mark)
        return bool(is_count) or reader.choices.choose("mark", base != Sym("e"))
    if base == Sym("e") or any(token.text in GREEK_NAMES or token.kind == "command" for token in inner):
        return False
    if len(mark) == 1 and mark.islower():
        # Such as the c of a centered fit. The letters that count, such as k and n, are always powers.
        is_abbreviation = len(base.name) > 2 and base.name.isupper()
        is_of_fit = base.accent == "hat" or base.name == "beta" or is_abbreviation
        return is_of_fit and reader.choices.choose(LETTER_OF_A_FIT, False)
    if len(mark) == 1:
        return base.accent in ("hat", "tilde") or base.name == "beta"
    return mark.isupper() or base.accent == "hat" or kind_of_run(mark) >= Run.LIKELY_WORD


def _powers(tail: str) -> list[Expr | str]:
    parts = re.findall(r"-?[0-9]|.", tail.replace("-T", "-1T"))
    return [_TRANSPOSES.get(part) or tree.as_expr(int(part)) for part in parts]


def _sees_starred(reader: Reader) -> bool:
    """The star of t* has no operand after it."""
    after = reader.peek(1)
    ends_term = after.kind in ("separator", "close", "subscript") or after.text in ("^", "+", "/")
    return reader.sees("*") and not reader.peek().gap and (ends_term or (after.text == "-" and after.gap > 0))
