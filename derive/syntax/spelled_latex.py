"""A spelled tree as LaTeX, for the text of what is opaque."""

from derive.syntax.token_spellings import GREEK_NAMES
from derive.syntax.unsaid import DOTS, UNSTATED
from numeric.expression import tree
from numeric.expression.tree import Call, Expr, Sym

_AROUND = {
    "prime": "@'", "transpose": r"@^\top", "sqrt": r"\sqrt{@}", "abs": "|@|", "norm": r"\|@\|",
    "mean": r"\overline{@}", "hat": r"\widehat{@}", "opaque": "@", "figure": "`r @`", "percent": r"@\%",
}  # fmt: skip
_OPERATORS = {tree.Expectation: "E", tree.Variance: "Var", tree.Covariance: "Cov"}


def as_latex(expr: Expr) -> str:
    parts = [as_latex(child) for child in expr.children]
    match expr:
        case Sym(name, label, _, accent, mark, of):
            scripts = f"_{{{label}}}" * bool(label) + f"^{{{mark}}}" * bool(mark) + f"({of})" * bool(of)
            return (f"\\{accent}{{{_name(name)}}}" if accent else _name(name)) + scripts
        case tree.Num(text) | tree.Words(text):
            return r"\dots" if expr == DOTS else text
        case tree.Add():
            return " + ".join(parts).replace("+ -", "- ")
        case tree.Neg():
            return f"-{parts[0]}"
        case tree.Mul():
            return parts[0] + "".join((r" \cdot " if x[0] in "-0123456789" else " ") + x for x in parts[1:])
        case tree.Div():
            return rf"\frac{{{parts[0]}}}{{{parts[1]}}}"
        case tree.Pow():
            return f"{parts[0]}^{{{parts[1]}}}"
        case tree.Group() | tree.Listing():
            return f"({', '.join(parts)})"
        case tree.Sum(_, index, limit) | tree.Product(_, index, limit):
            sign, start = r"\sum" if isinstance(expr, tree.Sum) else r"\prod", getattr(expr, "start", 1)
            below = f"_{{{index}={start}}}" if index else ""
            return f"{sign}{below}{f'^{{{parts[1]}}}' * (limit != UNSTATED)} {parts[0]}"
        case tree.Derivative():
            below = " ".join(rf"\partial {x}" for x in parts[1:])
            return rf"\frac{{\partial{'^2' * (len(parts) > 2)}}}{{{below}}} {parts[0]}"
        case tree.Entry(_, row, column):
            return f"({parts[0]})_{{{row}{column}}}"
        case tree.Grid(rows):
            body = r" \\ ".join(" & ".join(map(as_latex, row)) for row in rows)
            return rf"\begin{{bmatrix}}{body}\end{{bmatrix}}"
        case Call("applied"):
            return f"{parts[0]}({', '.join(parts[1:])})"
        case Call("spread of"):
            return f"{parts[0]}({', '.join(parts[2:])})"
        case Call("given"):
            return f"{parts[0].removesuffix(')')} | {parts[1]})"
        case Call(name) if name in _AROUND:
            return _AROUND[name].replace("@", parts[0])
    name = expr.name if isinstance(expr, Call) else _OPERATORS.get(type(expr), type(expr).__name__)
    return f"{_name(name)}({', '.join(parts)})"


def _name(name: str) -> str:
    return f"\\{name}" if name in GREEK_NAMES else name if len(name) < 2 else rf"\mathrm{{{name}}}"
