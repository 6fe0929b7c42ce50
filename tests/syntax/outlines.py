"""A short spelling of parsed trees, in which a test can say what it expects."""

from derive.syntax.unsaid import BOLD
from numeric.expression import tree

_NAMES = {tree.Expectation: "E", tree.Variance: "Var", tree.Covariance: "Cov"}


def outline(expr):
    parts = [outline(child) for child in expr.children]
    match expr:
        case tree.Sym(name, label, _, accent, mark, of, shape):
            scripts = f"_{label}" * bool(label) + f"^<{mark}>" * bool(mark) + f"<{of}>" * bool(of)
            return f"{accent}." * bool(accent) + "#" * (shape == BOLD) + name + scripts
        case tree.Num(text):
            return text
        case tree.Words(text):
            return f'"{text}"'
        case tree.Add():
            return " + ".join(parts).replace("+ -", "- ")
        case tree.Neg():
            return f"-{parts[0]}"
        case tree.Mul():
            return "*".join(parts)
        case tree.Group():
            return f"({parts[0]})"
        case tree.Div():
            return f"[{parts[0]} / {parts[1]}]"
        case tree.Pow():
            return f"{parts[0]}^{parts[1]}" if len(parts[1]) < 3 else f"{parts[0]}^[{parts[1]}]"
        case tree.Sum(_, index, _, start):
            return f"sum{f'<{index}={start}..{parts[1]}>' * bool(index or parts[1])}[{parts[0]}]"
        case tree.Product(_, index) | tree.Rows(_, index) | tree.Diagonal(_, index):
            return f"{type(expr).__name__}<{index}..{parts[-1]}>[{', '.join(parts[:-1])}]"
        case tree.Entry(_, row, column):
            return f"Entry({parts[0]}, {row}, {column})"
        case tree.Grid(rows):
            return f"Grid({'; '.join(', '.join(map(outline, row)) for row in rows)})"
    name = expr.name if isinstance(expr, tree.Call) else _NAMES.get(type(expr), type(expr).__name__)
    return f"{name}({', '.join(parts)})"
