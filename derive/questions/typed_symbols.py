"""What a symbol or a node shows by its spelling alone."""

from collections.abc import Iterable, Iterator

from derive.model.standard_spellings import summary, with_indices
from derive.syntax.token_spellings import GREEK_NAMES
from derive.syntax.unsaid import UNSTATED
from numeric.expression import tree
from numeric.expression.tree import SCALAR, Call, Expr, Sym

CURVES = ("f", "g", "h", "m")
TRANSPOSES = ("prime", "transpose")
ERROR_LETTERS = ("epsilon", "u", "e", "v", "nu", "eta", "xi")


def stem(symbol: Sym) -> Sym:
    """The symbol as it is recognized wherever it occurs: bold or not, and at any index."""
    return with_indices(symbol.but(shape=SCALAR)).family


def symbols_in(*exprs: Expr) -> list[Sym]:
    return [x for expr in exprs for x in expr.walk() if isinstance(x, Sym) and x != UNSTATED]


def ungrouped(expr: Expr) -> Expr:
    return ungrouped(expr.inner) if isinstance(expr, tree.Group) else expr


def is_constant_letter(symbol: Sym) -> bool:
    return symbol.name in ("a", "b", "c", "d", "k") or symbol.name.lower() in GREEK_NAMES


def is_word(symbol: Sym) -> bool:
    return len(symbol.name) > 1 and not is_constant_letter(symbol)


def outside_sums(expr: Expr) -> Iterator[Expr]:
    yield expr
    if not isinstance(expr, tree.Sum | tree.Product):
        for child in expr.children:
            yield from outside_sums(child)


def is_transpose(node: Expr) -> bool:
    return isinstance(node, Call) and node.name in TRANSPOSES


def is_of_sample(symbol: Sym) -> bool:
    """Whether a course would take it for a response, an error or a statistic."""
    is_estimate = symbol.accent == "hat" or (symbol.name == "b" and bool(symbol.label))
    return is_estimate or symbol.name in ("y", "Y", "e", "epsilon", "u") or symbol.name[:2] in ("SS", "MS")


def has_moment(expr: Expr) -> bool:
    return any(isinstance(x, tree.MOMENTS) for x in expr.walk())


def is_moment(node: Expr) -> bool:
    return isinstance(node, tree.MOMENTS) or (isinstance(node, Call) and node.name in ("Corr", "sd"))


def is_statistic(symbol: Sym) -> bool:
    """Whether it can only be computed from a sample."""
    is_estimate = symbol.accent == "hat" or (symbol.name == "b" and symbol.label.isdigit())
    return (
        is_estimate
        or symbol.accent == "bar"
        or (len(symbol.name + symbol.label) > 2 and bool(summary(symbol)))
    )


def has_conditions(nodes: Iterable[Expr]) -> bool:
    return any(isinstance(x, tree.Relation) and x.operator == "|" for x in nodes)
