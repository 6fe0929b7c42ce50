"""What follows a symbol or a bracket: subscripts, accents, marks and powers, in any order."""

import re

from derive.syntax.parsing import superscripts
from derive.syntax.parsing.applications import applied, applied_square, primed
from derive.syntax.parsing.marks import accented, interaction
from derive.syntax.parsing.reader import MOST_DEPTH, TOO_DEEP, Reader
from derive.syntax.subscripts import label
from derive.syntax.tokens import END_GROUP, GROUP, Token, Unreadable, spelled
from derive.syntax.unsaid import BOLD
from numeric.expression import tree
from numeric.expression.tree import Call, Expr, Sym, call

_NORMS = {"2": "norm", "1": "norm1", "F": "normF", "l2": "norm", "l_2": "norm", "l_1": "norm1"}
_SIZE = re.compile(r"\(?[\w +()-]{1,9}(\\times|×)[\w +()-]{1,9}\)?")
_PLACE = re.compile(r"[a-z0-9](,?[a-z0-9])?")
_ESTIMATE = re.compile(r"\s*(b_?\{?[0-9]|\\hat|\\widehat|\\bar|\\overline)")


def scripted(reader: Reader, base: Expr, start: int) -> Expr:
    """Subscripts, accents and marks belong to the symbol, even when typed after its power.

    `start` is the place of the base.
    """
    powers: list[Expr | str] = []
    for _ in range(MOST_DEPTH):
        token = reader.peek()
        if token.kind == "subscript":
            if not isinstance(base, Sym) and not _is_norm(base):
                base, powers = _raised(base, [*powers, *_inverse_after(reader)]), []
            else:
                reader.at += 1
            base = _subscripted(reader, base, token) or reader.opaque(start)
        elif token.kind == "accent" and not token.gap:
            base = accented(base, reader.next().text)
        elif superscript := superscripts.take(reader, base):
            mark, more = superscript
            if mark and not isinstance(base, Sym):
                base, powers = reader.opaque(start), []
            else:
                base = base.but(mark=base.mark + mark) if isinstance(base, Sym) else base
                powers += more
        elif reader.takes("!"):
            base, powers = reader.opaque(start), []
        elif reader.takes("^"):
            if powers and isinstance(powers[-1], Expr):
                raise Unreadable("a power of a power needs brackets", token.line)
            powers.append(reader.exponent())
        elif reader.takes("%"):
            base = call("percent", base)
        elif operation := _operation(reader, base, powers, start):
            base, powers = operation, []
        else:
            return _raised(base, powers)
    raise Unreadable(TOO_DEEP)


def _raised(base: Expr, powers: list[Expr | str]) -> Expr:
    for power in powers:
        base = call(power, base) if isinstance(power, str) else tree.Pow(base, power)
    return base


def _is_norm(base: Expr) -> bool:
    return isinstance(base, Call) and base.name in ("norm", "abs")


def _inverse_after(reader: Reader) -> list[Expr]:
    """Moves past a subscript. In (X′X)ⱼⱼ⁻¹ the scripts stand in one column, and the inverse comes first."""
    reader.at += 1
    if spelled(reader.tokens[reader.at : reader.at + 5]) == f"^{GROUP}-1{END_GROUP}":
        reader.at += 5
        return [tree.Neg(tree.ONE)]
    return []


def _operation(reader: Reader, head: Expr, powers: list[Expr | str], start: int) -> Expr | None:
    if not isinstance(head, Sym):
        return None
    if powers == [tree.TWO]:
        return applied_square(reader, head)
    if powers in (["prime"], ["prime"] * 2) and (slope := primed(reader, head, len(powers))):
        return slope
    if powers == ["prime"] and head.label and reader.sees("(") and reader.peek(1).text in ("R", "F"):
        return applied(reader, head.but(mark="'"), start)  # The reduced fit of a transformed response.
    return None if powers else applied(reader, head, start)


def _subscripted(reader: Reader, base: Expr, subscript: Token) -> Expr | None:
    text = label(subscript.text)
    match base:
        case Sym("s" | "sigma" as name, "") if _ESTIMATE.match(subscript.text):
            is_estimate = name == "s" or base.accent == "hat"
            return call("s" if is_estimate else "sd", reader.read_subscript(subscript)[0])
        case Sym("t" | "F" | "z" | "chi", "") if quantile := _quantile(reader, base, subscript):
            return quantile
        case Sym() if _SIZE.fullmatch(subscript.text):
            return base.but(shape=BOLD)
        case _ if _SIZE.fullmatch(subscript.text):
            return base
        case Sym(accent="bar") if text == "n":
            return base
        case Sym("b" | "beta", "") if text in ("o", "O"):
            return base.but(label="0")
        case Sym() if not re.search("[=<>∈≤≥]", text):
            return base.but(label=base.label + text)
        case Call("norm" | "abs", operands) if text in _NORMS:
            return Call(_NORMS[text], operands)
        case tree.Num("1" | "0" as digit) if text in ("n", "p", "N"):
            return Sym(digit, text, shape=BOLD)
        case tree.Group(tree.Mul(factors)) if word := interaction(factors):
            return Sym(word, text)
        case tree.Group(Sym() as symbol) if " " in symbol.name:
            return symbol.but(label=text)
        case (
            tree.Group() | tree.Pow() | tree.Variance() | tree.Expectation() | Call("prime" | "transpose")
        ) if _PLACE.fullmatch(text):
            return tree.Entry(base.inner if isinstance(base, tree.Group) else base, *text.replace(",", ""))
    return None


def _quantile(reader: Reader, law: Sym, subscript: Token) -> Expr | None:
    """t_{0.025, 23} and t_{α/2}(n − 2). One whose level is a letter stays a symbol with a label."""
    items = re.sub(r"^\s*\(([^()]*)\)\s*$", r"\1", subscript.text)
    items = re.sub(r"\s*[,;]\s*", " ; ", items)
    is_level = bool(re.search(r"\.|alpha|α", items))
    if law.name != "z" and is_level and ";" not in items and reader.sees("("):
        freedom = spelled(reader.enclosed())
        if re.fullmatch(r"([0-9]{1,3}|[nNpk])([-+,;]([0-9]{1,3}|[nNpk]))*", freedom):
            reader.bracket()
            items += " ; " + freedom.replace(",", " ; ")
    text = label(items)
    if law.name == "chi" or not ("." in text and re.fullmatch(r"[0-9.;()/nNpk-]+", text)):
        return law.but(label=text.replace(";", ",")) if is_level else None
    parts = reader.read_subscript(subscript._replace(text=items))
    # The probability, which has a decimal point, goes before the degrees of freedom.
    parts.sort(key=lambda x: not any(isinstance(n, tree.Num) and "." in n.text for n in x.walk()))
    return call("upper quantile", call(law.name, *parts))
