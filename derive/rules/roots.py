"""Solving a linear equation for one unknown, and the steps that show it."""

from collections.abc import Callable
from functools import partial

from derive.document import text
from derive.prover.justification import Quote
from derive.rules import presenting
from derive.rules.brackets import multiplied_out
from derive.rules.derivation import Inference
from derive.rules.knowledge import Known
from derive.rules.polishing import factored, polished
from derive.rules.search import Line
from derive.rules.summands import joined, simplified, summand, summands
from numeric.expression import tree
from numeric.expression.shapes import has_matrix, shape
from numeric.expression.tree import SCALAR, Expr, Sym, call, equal


def root(zero: Expr, unknown: Sym) -> tuple[Expr, Expr] | None:
    """The solution of `zero` = 0, and the weight for which `zero` is weight × (unknown − solution)."""
    if has_matrix(zero):
        zero = simplified(multiplied_out(zero, lambda bracket: unknown in bracket.walk()))
    if unknown.shape != SCALAR:
        return _vector_root(zero, unknown)
    from derive.symbolic.sympy_bridge import only_root

    stand_in = Sym("function of the unknown")
    for inner, undo in _invertible(unknown).items():
        found = only_root(tree.substitute(zero, {inner: stand_in}), stand_in)
        if found is not None and unknown not in found.walk():
            solution = undo(polished(summand(found).expr))
            return solution, zero / (unknown - solution)
    return None


def _invertible(unknown: Sym) -> dict[Expr, Callable[[Expr], Expr]]:
    """The unknown and the functions of it in which an equation may be linear, each with its inverse."""
    return {
        unknown: lambda x: x,
        unknown**2: partial(call, "sqrt"),
        call("sqrt", unknown): lambda x: x**2,
        call("log", unknown): partial(call, "exp"),
        call("exp", unknown): partial(call, "log"),
    }


def _vector_root(zero: Expr, unknown: Sym) -> tuple[Expr, Expr] | None:
    terms = summands(zero)
    moving = [x for x in terms if x.word[-1:] == (unknown,)]
    if not moving or sum(x == unknown for term in terms for x in term.expr.walk()) != len(moving):
        return None
    moving.sort(key=lambda x: (len(x.word) == 1, len(x.word)))
    common, identity = moving[0]._replace(word=()), tree.Filled("identity", (unknown.shape[0],) * 2)
    matrix = joined(common.to(-1).times(x._replace(word=x.word[:-1] or (identity,))) for x in moving)
    rest = joined(
        (common.to(-1).times(x._replace(scale=-x.scale)) for x in terms if x not in moving), unknown.shape
    )
    if all(len(x.word) == 1 for x in moving):
        matrix = joined(common.to(-1).times(x._replace(word=())) for x in moving)
    solution = (1 / matrix if shape(matrix) == SCALAR else tree.Inverse(matrix)) * polished(rest)
    return simplified(solution), common.expr * tree.Group(matrix)


def from_zero(equation: Known, line: Line) -> list[Inference]:
    """0 = the left side of an equation = ... = the line."""
    left, right = equation.equation.children
    first = Inference(
        equal(right, left), "use a definition", equation.name, (left, Quote(equation), right), (equation,)
    )
    return [first, *presenting.chain(line.links)]


def solving(zero: Expr, unknown: Expr, solution: Expr, weight: Expr | None = None) -> Inference:
    """From `zero` = 0, which is `weight` × (unknown − solution) = 0."""
    if weight is None:
        at_one, at_zero = (tree.substitute(zero, {unknown: value}) for value in (tree.ONE, tree.ZERO))
        weight = tree.Group(at_one) - tree.Group(at_zero)
    elif shape(unknown) == SCALAR:
        weight = factored(weight)
    product = weight * tree.Add((unknown, tree.Neg(solution)))
    is_root = isinstance(solution, tree.Call) and solution.name == "sqrt"
    reason = text("solve for {}{}", unknown, ", taking the positive root" * is_root)
    return Inference(equal(unknown, solution), "solve", reason, (zero, product, product))
