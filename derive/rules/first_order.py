"""A claim that only says that a derivative vanishes at the extreme, as a normal or a score equation does.

It needs no formula for the unknowns, and a logistic fit has none.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import product

from derive.document import text
from derive.model import symbols as s
from derive.prover.prover import Prover
from derive.rules import presenting
from derive.rules.derivation import Derivation, Stage
from derive.rules.deriver import Deriver
from derive.rules.summands import is_zero, simplified
from numeric.expression import tree
from numeric.expression.shapes import shape
from numeric.expression.tree import Derivative, Expr, Relation, Sym

_FACTORS = [x / y for x in map(tree.as_expr, (1, -1, 2, -2)) for y in (tree.ONE, s.N, s.SIGMA2)]


def from_derivative(
    deriver: Deriver, criterion: Sym, unknowns: Sequence[Sym], claim: Relation, is_maximum: bool
) -> Derivation | None:
    """The derivative is worked out to a multiple of the difference of the claim's sides."""
    left, right = claim.children
    gap = left if is_zero(right) else tree.Add((left, tree.Neg(right)))
    prover, scope = Prover(), deriver.scope
    for unknown, factor in product((x for x in unknowns if x.shape == shape(gap)), _FACTORS):
        derivative, multiple = Derivative(criterion, (unknown,)), _times(simplified(factor), gap)
        if not prover.prove(scope, derivative, multiple) or not (slope := deriver.slope(derivative)):
            continue
        if not (rest := deriver.prove(slope.expr, multiple, deriver.of_fit())):
            return None
        steps = tuple(presenting.chain(slope.links))
        further = rest.stages if simplified(slope.expr) != simplified(multiple) else ()
        if further and not further[0].lead:
            steps, further = (*steps, *further[0].inferences), further[1:]
        closing = text("At a {}, this derivative is zero.", "maximum" if is_maximum else "minimum")
        stages = Stage(scope, text("Differentiate."), steps), *further, Stage(scope, closing)
        return replace(rest, result=claim, stages=stages)
    return None


def _times(factor: Expr, gap: Expr) -> Expr:
    match factor:
        case tree.ONE:
            return gap
        case tree.Neg(size):
            return tree.Neg(_times(size, gap))
    return factor * gap
