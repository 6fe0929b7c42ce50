"""Sides that cannot be multiplied out, such as X(X′X)⁻¹X, whatever the work means by its matrices.

All that is taken for granted is that X is not square, and that y, β and their like are vectors.
"""

from collections.abc import Iterator
from itertools import product

from derive.document import Text, text
from derive.homework.reading.links import Link
from derive.homework.reading.spelled import TRANSPOSES, is_call, is_numeric, parted, symbols_in, ungrouped
from derive.syntax.sizes import sized, with_inner_products
from derive.syntax.tokens import Unreadable
from numeric.expression import tree
from numeric.expression.shapes import has_matrix
from numeric.expression.tree import SCALAR, Expr, Shape, Sym
from numeric.witness import Nonconforming

_OF_CASES, _OF_PARAMETERS = ("y", "Y", "e", "epsilon"), ("beta", "theta")
_NUMBERS = ("sigma", "lambda", "n")
_SEVERAL = 2
"""Parameters. With one, X would be a vector."""
_ANY: Shape = ("?", "?")
Layout = dict[str, Shape]


def message(fault: str) -> Text:
    return text("The sizes do not conform: {}.", fault)


def of_link(link: Link) -> str:
    """Why the side that it brings in cannot conform, however it is parsed. Else nothing."""
    # In a fit through the origin, X may be one column.
    new = (
        link.statement.sides[link.at + bool(link.at) : link.at + 2]
        if "origin" not in link.survey.cues
        else ()
    )
    for parses in new:
        if isinstance(parses, list) and all(faults := [_misfit(x) for x in parses]):
            return faults[0]
    return ""


def _misfit(side: Expr) -> str:
    """Why its sizes conform in no book's layout, or nothing if they may."""
    if not any(is_call(x, *TRANSPOSES) and _is_design(x.children[0]) for x in side.walk()):
        return ""
    faults = []
    for layout in _layouts():
        try:
            sized([_as_matrices(side, layout)], _SEVERAL)
        except Nonconforming as fault:
            faults.append(str(fault))
        except Unreadable:
            return ""
        else:
            return ""
    return faults[0]


def _is_design(node: Expr) -> bool:
    return any(x.but(shape=SCALAR) == Sym("X") for x in symbols_in(node))


def _layouts() -> Iterator[Layout]:
    """Regression's own comes first. Machine learning may put the cases in columns, and write rows."""
    either_way = (
        [(rows, columns), (columns, rows)] for rows, columns in (("n", "p"), ("n", "1"), ("p", "1"))
    )
    for design, cases, parameters in product(*either_way):
        yield {"X": design} | dict.fromkeys(_OF_CASES, cases) | dict.fromkeys(_OF_PARAMETERS, parameters)


def _as_matrices(node: Expr, layout: Layout) -> Expr:
    """Raises `Unreadable` at anything whose size is open to doubt."""
    if is_numeric(node) and not isinstance(node, tree.Grid):
        return tree.ONE
    match node:
        case Sym():
            return _matrix(parted(node), layout)
        case tree.Call("prime" | "transpose", (operand,)):
            return _as_matrices(operand, layout).T
        case tree.Call("given", (moment, _)):
            return _as_matrices(moment, layout)
        case tree.Pow(base, exponent) if ungrouped(exponent) == -tree.ONE:
            return tree.Inverse(_as_matrices(base, layout))
        case tree.Pow(base) if not has_matrix(_as_matrices(base, layout)):
            return tree.ONE
        case tree.Add(terms):
            # People write σ² for σ²I.
            parts = [_as_matrices(x, layout) for x in terms]
            return tree.add([x for x in parts if has_matrix(x)] or parts)
        case tree.Mul(factors):
            return tree.multiply(with_inner_products([_as_matrices(x, layout) for x in factors]))
        case tree.Group() | tree.Neg() | tree.Expectation():
            return node.map(lambda child: _as_matrices(child, layout))
        case tree.Div(above, below) if not has_matrix(_as_matrices(below, layout)):
            return _as_matrices(above, layout)
    raise Unreadable("its size is not known")


def _matrix(symbol: Sym, layout: Layout) -> Expr:
    is_plain = not (symbol.label or symbol.indices or symbol.mark or symbol.accent == "bar")
    if symbol.name in _NUMBERS and symbol.shape == SCALAR:
        return tree.ONE
    if symbol.name == "I":
        return tree.Filled("identity", _ANY)
    if symbol.name in layout and is_plain:
        return symbol.but(shape=layout[symbol.name])
    if symbol.name in ("H", "W", "V", "Sigma", "Omega") and is_plain:
        return tree.Filled("identity", _ANY)
    raise Unreadable("its size is not known")
