"""Slips of the pen, as edits of a line as it was typed. The checker undoes them to name a slip."""

from collections.abc import Iterator

from derive.rules.slips import Slip
from derive.syntax.unsaid import UNSTATED
from numeric.expression import tree
from numeric.expression.tree import Call, Expr, Sum, Sym, call

_DATA = {"x": "y", "y": "x", "X": "Y", "Y": "X"}
_TRANSPOSES = ("prime", "transpose")


def _square(node: Expr, _: Expr) -> Iterator[Expr]:
    if isinstance(node, tree.Pow) and node.exponent == tree.TWO:
        yield node.base
        if isinstance(node.base, tree.Group) and isinstance(node.base.inner, tree.Div):
            yield node.base.inner.numerator**2 / node.base.inner.denominator
    elif isinstance(node, Sym | tree.Group | tree.Expectation | Call) or _is_figure(node):
        yield node**2
    elif isinstance(node, Sum):
        yield from (
            tree.Group(node) ** 2,
            Sum(tree.Group(node.body) ** 2, node.index, node.limit, node.start),
        )


def _is_figure(node: Expr) -> bool:
    return isinstance(node, tree.Num) and node.value > 2


def _hat(node: Expr, _: Expr) -> Iterator[Expr]:
    if isinstance(node, Sym) and node.name in ("beta", "sigma", "epsilon", "u", "theta", "alpha"):
        yield from [node.but(accent="" if node.accent else "hat")] * (node.accent in ("", "hat"))


def _accent(node: Expr, _: Expr) -> Iterator[Expr]:
    if isinstance(node, Sym) and node.name in _DATA and node.label in ("", "i"):
        yield from (
            node.but(accent=x, label="i" * (x != "bar")) for x in ("", "bar", "hat") if x != node.accent
        )


def _symbol(node: Expr, other: Expr) -> Iterator[Expr]:
    """Another that the link has, and that looks much like it."""
    if not isinstance(node, Sym):
        return
    if node.name in _DATA:
        yield node.but(name=_DATA[node.name])
    yield from (node.but(label=x) for x in {"0": "1", "1": "0i", "i": "1j", "j": "i"}.get(node.label, ""))
    for symbol in dict.fromkeys(x for x in other.walk() if isinstance(x, Sym) and x != node):
        if symbol.name[:2] == node.name[:2] and symbol.accent == node.accent:
            yield symbol


def _sum_sign(node: Expr, other: Expr) -> Iterator[Expr]:
    if isinstance(node, Sum):
        yield tree.Group(node.body)
    elif (
        isinstance(node, Sym | tree.Mul | tree.Pow)
        and not any(isinstance(x, Sum) for x in node.walk())
        and any(isinstance(x, Sym) and "i" in x.label for x in node.walk())
    ):
        yield Sum(node, "", UNSTATED)


def _brackets(node: Expr, _: Expr) -> Iterator[Expr]:
    if isinstance(node, tree.Add):
        count = len(node.terms)
        for at, end in ((x, y) for x in range(count - 1) for y in sorted({x + 2, count})):
            term = node.terms[at]
            *factors, last = tree.factors_of(term.operand if isinstance(term, tree.Neg) else term)
            first = last.body if isinstance(last, Sum) else last
            inside = tree.Group(tree.Add((first, *node.terms[at + 1 : end])))
            whole = tree.multiply(
                [*factors, Sum(inside, last.index, last.limit) if isinstance(last, Sum) else inside]
            )
            whole = tree.Neg(whole) if isinstance(term, tree.Neg) else whole
            yield tree.add([*node.terms[:at], whole, *node.terms[end:]])
    elif isinstance(node, tree.Mul):
        for at, factor in enumerate(node.factors[:-1]):
            if isinstance(factor, Sym) and isinstance(after := node.factors[at + 1], Sym | tree.Group | Sum):
                yield tree.multiply([*node.factors[:at], tree.Group(factor + after), *node.factors[at + 2 :]])


def _transpose(node: Expr, _: Expr) -> Iterator[Expr]:
    if isinstance(node, Call) and node.name in _TRANSPOSES:
        yield node.arguments[0]
        yield node.arguments[0] ** -1
    elif isinstance(node, Sym | tree.Group):
        yield call("transpose", node)
    elif isinstance(node, tree.Pow) and isinstance(node.base, Sym) and node.exponent != tree.TWO:
        yield call("transpose", node.base)


def _inverse(node: Expr, _: Expr) -> Iterator[Expr]:
    if isinstance(node, tree.Pow) and tree.Neg in map(type, node.exponent.walk()):
        yield node.base
    elif isinstance(node, tree.Group) or (isinstance(node, Sym) and node.name[0].isupper()):
        yield node**-1


def _coefficient(node: Expr, _: Expr) -> Iterator[Expr]:
    if isinstance(node, tree.Mul) and isinstance(first := node.factors[0], tree.Num) and first.text in "2345":
        yield from (tree.multiply([int(first.value) + step, *node.factors[1:]]) for step in (-1, 1, 2))


def _term(node: Expr, other: Expr) -> Iterator[Expr]:
    """One that the other side has."""
    if isinstance(other, tree.Add) and not isinstance(node, tree.Neg | tree.Num | tree.Group | Sym):
        yield from (node + term for term in other.terms if term not in tree.terms_of(node))


def doubled_term(node: Expr, _: Expr) -> Iterator[Expr]:
    """A covariance that has lost its 2 has often lost its sign with it."""
    for at, term in enumerate(node.terms if isinstance(node, tree.Add) else ()):
        twice = -(2 * term.operand) if isinstance(term, tree.Neg) else 2 * term
        is_covariance = isinstance(term, tree.Covariance)
        for changed in (twice, -twice) if is_covariance else (twice,):
            yield tree.Add((*node.children[:at], changed, *node.children[at + 1 :]))


def _division(node: Expr, _: Expr) -> Iterator[Expr]:
    if isinstance(node, tree.Mul):
        yield tree.multiply(node.factors[:-1]) / node.factors[-1]


def _root(node: Expr, _: Expr) -> Iterator[Expr]:
    if isinstance(node, Sym | tree.Add | tree.Mul):
        yield call("sqrt", node)


def _half(node: Expr, _: Expr) -> Iterator[Expr]:
    if isinstance(node, tree.Div) and node.denominator == Sym("sigma") ** 2:
        yield node.numerator / (2 * node.denominator)


IN_STANDARD_FORMULAS = (
    Slip("a lost square root", "A square root is missing.", _root),
    Slip("a dropped factor", "A factor was lost on the way.", _half),
)
TYPOS = (
    Slip("a square", "A square is missing, or stands where none belongs.", _square),
    Slip(
        "a transpose",
        "A transpose is missing, or stands where none belongs.",
        _transpose,
        is_of_matrices=True,
    ),
    Slip("an inverse", "An inverse is missing, or stands where none belongs.", _inverse, is_of_matrices=True),
    Slip("an estimate for its parameter", "A hat is missing, or stands where none belongs.", _hat),
    Slip("a hat or a bar", "A symbol has the wrong hat or bar.", _accent),
    Slip("the wrong symbol", "One symbol stands in the place of another.", _symbol),
    Slip("a sum sign", "A sum sign is missing, or stands where none belongs.", _sum_sign),
    Slip("brackets", "Brackets or a sign between two terms are missing.", _brackets),
    Slip("a coefficient", "A term has the wrong coefficient.", _coefficient),
    Slip("a lost division", "A product stands where a quotient belongs.", _division),
    Slip("a lost term", "A term was lost on the way.", _term),
)


def stray_symbol(stray: Sym) -> Slip:
    """It means nothing, and has the letter of a symbol that does, with another subscript or accent."""

    def undo(node: Expr, other: Expr) -> Iterator[Expr]:
        if node == stray:
            yield from (x for x in other.walk() if isinstance(x, Sym) and x.name == stray.name)
            yield from (stray.but(accent=x) for x in ("bar", "hat") if stray.accent)

    return next(x for x in TYPOS if x.undo is _symbol)._replace(undo=undo)
