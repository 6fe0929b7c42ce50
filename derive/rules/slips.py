"""The catalogue of known slips. The checker undoes one to explain a step; exams commit one as a distractor.

To add a slip, write its local edits and add one entry to SLIPS. Those that only exams commit are in
`derive.exams.miscalculations`.
"""

from collections.abc import Callable, Iterable, Iterator
from itertools import combinations
from typing import NamedTuple

from derive.model import symbols as s
from derive.symbolic.polynomials import terms, tidy
from derive.syntax.unsaid import UNSTATED
from numeric.expression import tree
from numeric.expression.indices import free_indices
from numeric.expression.shapes import has_matrix
from numeric.expression.tree import Expr, Sum, Sym

_ROOTS = ("s", "sqrt", "t", "r", "Corr", "sd", "sigma", "rho", "SE")
Edit = Callable[[Expr, Expr], Iterable[Expr]]
"""From one node, and the other side of its equation, to what might stand in the node's place."""


class Slip(NamedTuple):
    name: str
    explanation: str
    undo: Edit
    commit: Edit = lambda node, subject: ()
    """Left out for a slip that exams never commit."""
    is_of_matrices: bool = False
    is_scaling: bool = False
    """Its repairs multiply a node by something, which is the same for every factor of a product."""

    def repairs(self, side: Expr, other: Expr) -> Iterator[Expr]:
        """Candidates only: a repair counts once it is proved."""
        return edited(side, lambda node: self.undo(node, other), self.is_scaling)

    def mistakes(self, formula: Expr, subject: Expr) -> Iterator[Expr]:
        return edited(formula, lambda node: self.commit(node, subject))


def edited(
    expr: Expr, edit: Callable[[Expr], Iterable[Expr]], is_scaling: bool = False, is_factor: bool = False
) -> Iterator[Expr]:
    """The expression with one node edited, for each node and each edit of it."""
    if not is_factor or isinstance(expr, tree.Add):
        yield from edit(expr)
    # Limits, variables and exponents come last among a node's children, and are left alone.
    is_body_only = isinstance(expr, Sum | tree.Product | tree.Derivative | tree.Pow)
    children = expr.entries if isinstance(expr, tree.Rows) else expr.children
    passes_on = is_scaling and isinstance(expr, tree.Mul | tree.Neg | tree.Div | tree.Expectation)
    for at, child in enumerate(children[:1] if is_body_only else children):
        is_scaled = passes_on and not (at and isinstance(expr, tree.Div))
        yield from (_with_child(expr, at, x) for x in edited(child, edit, is_scaling, is_scaled))
    # A sign is as easily lost in an exponent as elsewhere, and that of e holds whole formulas.
    if isinstance(expr, tree.Pow) and _has(expr.exponent, Sym) and (is_scaling or expr.base == Sym("e")):
        yield from (expr.base**x for x in edited(expr.exponent, edit, is_scaling))


def _with_child(expr: Expr, at: int, child: Expr) -> Expr:
    children = iter((*expr.children[:at], child, *expr.children[at + 1 :]))
    return expr.map(lambda _: next(children))


def _has(expr: Expr, kind: type) -> bool:
    return any(isinstance(node, kind) for node in expr.walk())


def _bare(expr: Expr) -> Expr:
    return _bare(expr.inner) if isinstance(expr, tree.Group) else expr


def _negated(term: Expr) -> Expr:
    return term.operand if isinstance(term, tree.Neg) else tree.Neg(term)


def _flip_sign(node: Expr, _: Expr) -> Iterator[Expr]:
    if isinstance(node, tree.Add):
        yield from (_with_child(node, at, _negated(term)) for at, term in enumerate(node.terms))
        # A minus sign in front of a bracket, given to its first term alone.
        for at in range(1, len(node.terms) - 1):
            yield tree.Add((*node.terms[:at], *map(_negated, node.terms[at:])))
    elif isinstance(node, tree.Neg | tree.Mul | tree.Div | Sum | Sym | tree.Num):
        yield _negated(node)


def _scaled(node: Expr, factors: Iterable[Expr]) -> Iterator[Expr]:
    yield from (-(x * node.operand) if isinstance(node, tree.Neg) else x * node for x in factors)


def _restore_factor(node: Expr, other: Expr) -> Iterator[Expr]:
    symbols = [x for x in dict.fromkeys(other.walk()) if isinstance(x, Sym) and not has_matrix(x)]
    is_derivative = _has(other, tree.Derivative)
    usual = [s.X, *(s.X.but(label=x.label) for x in symbols if x.name == "beta")]
    # The writer's own x comes before the course's X.
    columns = [*(x for x in symbols if x.name == "x"), *usual] if is_derivative else []
    yield from _scaled(node, dict.fromkeys([tree.TWO, s.N, *columns, *symbols[:6], s.SIGMA2]))
    if not isinstance(node, tree.Num):
        yield from (node / divisor for divisor in (s.N, tree.TWO))


def _drop_factor(node: Expr, _: Expr) -> Iterator[Expr]:
    if isinstance(node, tree.Mul):
        for at, factor in enumerate(node.factors):
            if not has_matrix(factor) and not _has(factor, tree.Add):
                yield tree.multiply(node.factors[:at] + node.factors[at + 1 :])


def _sum_of_product(node: Expr, _: Expr) -> Iterator[Expr]:
    if isinstance(node, tree.Pow) and isinstance(total := _bare(node.base), Sum):
        yield Sum(total.body**node.exponent, total.index, total.limit)
    match node:
        case Sum(tree.Mul((*before, Sum(inner)))):
            # With no brackets, the second sum is parsed as standing inside the first.
            yield Sum(tree.multiply([*before, inner]), node.index, node.limit)
    factors = [_bare(factor) for factor in tree.factors_of(node)]
    for first, second in combinations(range(len(factors)), 2):
        a, b = factors[first], factors[second]
        if isinstance(a, Sum) and isinstance(b, Sum) and a.index == b.index:
            rest = [factor for at, factor in enumerate(factors) if at not in (first, second)]
            yield tree.multiply([*rest, Sum(a.body * b.body, a.index, a.limit)])


def _product_of_sums(node: Expr, _: Expr) -> Iterator[Expr]:
    if isinstance(node, Sum):
        body = _bare(node.body)
        if isinstance(body, tree.Pow):
            yield Sum(body.base, node.index, node.limit) ** body.exponent
        elif isinstance(body, tree.Mul):
            parts = (body.factors[0], tree.multiply(body.factors[1:]))
            yield tree.multiply(Sum(part, node.index, node.limit) for part in parts)


def _either_way(node: Expr, other: Expr) -> Iterator[Expr]:
    yield from _sum_of_product(node, other)
    yield from _product_of_sums(node, other)


def _count_constant(node: Expr, other: Expr) -> Iterator[Expr]:
    limits = dict.fromkeys(
        s.N if x.limit == UNSTATED else x.limit for x in other.walk() if isinstance(x, Sum)
    )
    yield from _scaled(node, limits if not _has(node, Sum) else [x for x in limits if free_indices(x)])
    if isinstance(node, tree.Add) and not limits and _has(node, Sum):
        constants = (at for at, term in enumerate(node.terms) if not _has(term, Sum))
        yield from (_with_child(node, at, x) for at in constants for x in _scaled(node.terms[at], [s.N]))


def _drop_count(node: Expr, _: Expr) -> Iterator[Expr]:
    if isinstance(node, tree.Mul) and s.N in node.factors:
        yield tree.multiply(factor for factor in node.factors if factor != s.N)


def _square_constant(node: Expr, other: Expr) -> Iterator[Expr]:
    if _has(other, tree.Variance) and not isinstance(node, tree.Variance | tree.Neg | tree.Add | tree.Mul):
        yield node**2


def _unsquare_constant(node: Expr, _: Expr) -> Iterator[Expr]:
    if isinstance(node, tree.Pow) and node.exponent == tree.TWO:
        yield node.base


def _restore_covariance(node: Expr, other: Expr) -> Iterator[Expr]:
    for variance in (x for x in other.walk() if isinstance(x, tree.Variance)):
        if len(parts := terms(variance.operand, expand=False)) > 1 and not has_matrix(variance):
            pairs = combinations(parts, 2)
            yield tree.add([node, *(2 * tree.Covariance(a.expr, b.expr) for a, b in pairs)])


def _drop_covariance(node: Expr, _: Expr) -> Iterator[Expr]:
    if isinstance(node, tree.Add) and _has(node, tree.Covariance):
        yield tree.add(term for term in node.terms if not _has(term, tree.Covariance))


def _restore_cross_term(node: Expr, other: Expr) -> Iterator[Expr]:
    if isinstance(node, tree.Add):
        for square in (x for x in other.walk() if isinstance(x, tree.Pow) and x.exponent == tree.TWO):
            if len(parts := tree.terms_of(_bare(square.base))) == 2:
                cross = tidy(2 * parts[0] * parts[1])
                yield node + cross
                yield from (node + Sum(cross, x.index, x.limit) for x in other.walk() if isinstance(x, Sum))


def _change_freedom(node: Expr, _: Expr) -> Iterator[Expr]:
    match node:
        case tree.Add((Sym("n") as n, tree.Neg(tree.Num() | Sym("p") as lost))):
            near = [int(lost.value) + change for change in (1, -1, 2)] if isinstance(lost, tree.Num) else [1]
            yield from (n - count if count else n for count in near if count >= 0)
        case tree.Div(numerator, Sym("n") as n):
            yield from (numerator / (n - count) for count in (1, 2, s.P))
        case tree.Div(numerator, tree.Num(digits)) if digits.isdigit() and int(digits) > 2:
            yield from (numerator / (int(digits) + change) for change in (-1, 1, -2, 2))


def _reversed(node: Expr, may_move: Callable[[Expr], bool]) -> Iterator[Expr]:
    if isinstance(node, tree.Mul):
        factors = list(node.factors)
        places = [at for at, factor in enumerate(factors) if may_move(factor)]
        for start, end in combinations(range(len(places)), 2):
            moved = dict(zip(places[start : end + 1], reversed(places[start : end + 1]), strict=True))
            yield tree.Mul(tuple(factors[moved.get(at, at)] for at in range(len(factors))))


def _reverse_matrices(node: Expr, _: Expr) -> Iterator[Expr]:
    return _reversed(node, has_matrix)


def _reverse_factors(node: Expr, _: Expr) -> Iterator[Expr]:
    """In a line as it was typed, any letter may be a matrix."""
    yield from _reversed(node, lambda factor: _has(factor, Sym))
    if isinstance(node, tree.Mul) and len(factors := node.factors) > 2:
        yield from (tree.Mul((*factors[at:], *factors[:at])) for at in (1, -1))


def _take_root(node: Expr, other: Expr) -> Iterator[Expr]:
    squared = {x.base for x in other.walk() if isinstance(x, tree.Pow) and x.exponent == tree.TWO}
    roots = (x for x in other.walk() if isinstance(x, tree.Call | Sym) and x not in squared)
    has_root = any(x.name in _ROOTS for x in roots)
    if has_root and isinstance(node, tree.Div | tree.Mul | tree.Num | tree.Entry | tree.Group | Sym):
        yield tree.call("sqrt", node)


def _drop_root(node: Expr, _: Expr) -> Iterator[Expr]:
    if isinstance(node, tree.Call) and node.name == "sqrt":
        yield node.arguments[0]


def _restore_constant(node: Expr, other: Expr) -> Iterator[Expr]:
    if isinstance(other, tree.Expectation) and len(parts := tree.terms_of(_bare(other.operand))) > 1:
        yield from (node + x for part in parts for x in (part, tree.Expectation(part)))


def _drop_shift(node: Expr, other: Expr) -> Iterator[Expr]:
    if isinstance(other, tree.Variance | tree.Covariance) and isinstance(node, tree.Add):
        kept = [x for x in node.terms if _has(x, tree.Variance) or _has(x, tree.Covariance)]
        yield from [tree.add(kept)] * (0 < len(kept) < len(node.terms))


def _restore_variance(node: Expr, _: Expr) -> Iterator[Expr]:
    is_square = isinstance(node, tree.Pow) and node.exponent == tree.TWO
    if is_square and isinstance(mean := _bare(node.children[0]), tree.Expectation):
        yield tree.Variance(mean.operand) + node


def _drop_variance(node: Expr, subject: Expr) -> Iterator[Expr]:
    if isinstance(subject, tree.Expectation) and isinstance(node, tree.Add):
        yield tree.add(node.terms[1:])


def _complement_leverage(node: Expr, _: Expr) -> Iterator[Expr]:
    if isinstance(node, Sym) and node.name == s.LEVERAGE.name:
        yield 1 - node
    elif node == 1 - s.LEVERAGE:
        yield s.LEVERAGE


def _invert(node: Expr, _: Expr) -> Iterator[Expr]:
    if isinstance(node, tree.Div) and not has_matrix(node):
        yield node.denominator / node.numerator


# The more particular a slip, the earlier it stands, since the first that explains a step is named.
SLIPS = (
    Slip("a product of sums", "Σxy is not (Σx)(Σy), and Σx² is not (Σx)².", _either_way, _product_of_sums),
    Slip(
        "the order of a product",
        "Matrices do not commute, and a transpose or an inverse reverses a product.",
        _reverse_factors,
        _reverse_matrices,
        is_of_matrices=True,
    ),
    Slip(
        "the wrong degrees of freedom",
        "One degree of freedom is lost for each parameter that is estimated.",
        _change_freedom,
        _change_freedom,
    ),
    Slip(
        "an unsquared constant",
        "A constant comes out of a variance squared.",
        _square_constant,
        _unsquare_constant,
    ),
    Slip("a sign", "A term has the wrong sign.", _flip_sign, _flip_sign, is_scaling=True),
    Slip(
        "a lost covariance",
        "The variance of a sum also holds twice each covariance.",
        _restore_covariance,
        _drop_covariance,
    ),
    Slip(
        "the sum of a constant",
        "A term that is free of the index is added once for each case: Σc = nc.",
        _count_constant,
        _drop_count,
    ),
    Slip("a lost constant", "A constant that is added stays in the expectation.", _restore_constant),
    Slip("a constant in a variance", "A constant that is added changes no variance.", _drop_shift),
    Slip(
        "the mean of a square",
        "The mean of a square is the variance plus the square of the mean.",
        _restore_variance,
        _drop_variance,
    ),
    Slip(
        "leverage for its complement",
        "A residual's variance holds 1 − h, not the leverage h itself.",
        _complement_leverage,
        _complement_leverage,
    ),
    Slip(
        "a lost square root",
        "A standard error is the square root of an estimated variance.",
        _take_root,
        _drop_root,
    ),
    Slip(
        "a lost cross term",
        "The square of a sum also holds twice the product of its terms.",
        _restore_cross_term,
    ),
    Slip("an inverted ratio", "The numerator and the denominator have changed places.", _invert, _invert),
    Slip("a dropped factor", "A factor was lost on the way.", _restore_factor, _drop_factor, is_scaling=True),
    Slip("an extra factor", "A factor has come in that does not belong.", _drop_factor),
)
