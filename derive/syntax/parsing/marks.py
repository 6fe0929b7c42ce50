"""Accents and bold type."""

from derive.syntax.token_spellings import GREEK_NAMES
from derive.syntax.tokens import Unreadable
from derive.syntax.unsaid import BOLD
from numeric.expression import tree
from numeric.expression.tree import DOT, Call, Expr, Sym, call


def accented(base: Expr, accent: str) -> Expr:
    match base:
        case Sym(accent="", label="n") if accent == "bar":
            return base.but(accent=accent, label="")  # The mean of n cases.
        case Sym(accent=""):
            return base.but(accent=accent)
        case Sym(accent="bar", label="") if accent == "bar":
            return base.but(label=DOT)
        case tree.Pow(Sym() as symbol, exponent) if accent != "bar":
            return accented(symbol, accent) ** exponent
        case Call("prime" | "transpose" as name, (Sym() as symbol,)):
            return call(name, accented(symbol, accent))
        case tree.Group(inner):
            return accented(inner, accent)
        case tree.Mul(factors) if word := interaction(factors):
            return accented(Sym(word), accent)
        case tree.Mul(factors) if accent == "hat" and (word := _joined_names(factors, "")):
            return Sym(word, accent="hat")
        case tree.Variance(operand) if accent == "hat":
            return call("s2", operand)
        case Call("s") if accent == "hat":
            return base
        case Call("sd", (operand,)) if accent == "hat":
            return call("s", operand)
        case Call("given", (moment, condition)) if accent == "hat":
            return call("given", accented(moment, accent), condition)
    if accent == "tilde":
        raise Unreadable("a tilde stands on something that is not a symbol")
    return call("mean" if accent == "bar" else "hat", base)


def interaction(factors: tuple[Expr, ...]) -> str:
    """The one name of (αβ). Empty for any other product."""
    word = _joined_names(factors, " ")
    return word if all(name in GREEK_NAMES for name in word.split()) else ""


def _joined_names(factors: tuple[Expr, ...], between: str) -> str:
    """Empty unless all are bare letters."""
    names = [x.name for x in factors if isinstance(x, Sym) and not (x.label or x.accent)]
    return between.join(names) if len(names) == len(factors) else ""


def bold(expr: Expr) -> Expr:
    match expr:
        case Sym():
            return expr.but(shape=BOLD)
        case tree.Num("0" | "1" as digit):
            return Sym(digit, shape=BOLD)
        case tree.Pow(base, exponent):
            return tree.Pow(bold(base), exponent)
        case tree.Sum(body, index, limit, start):
            return tree.Sum(bold(body), index, limit, start)
        case tree.Div(tree.Num()):
            return expr
    return expr.map(bold)
