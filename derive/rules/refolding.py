"""Writes an answer with the user's own matrices: X′X − X′Z(Z′Z)⁻¹Z′X is X′MX, if M = I − Z(Z′Z)⁻¹Z′."""

from derive.model import symbols as s
from derive.model.meanings import XTX_INVERSE
from derive.prover.justification import Quote, read
from derive.rules.fingerprints import fingerprint
from derive.rules.knowledge import Knowledge, definition
from derive.rules.rule import Link
from derive.rules.strategy import QUOTE
from derive.rules.summands import size, summands
from numeric.expression import tree
from numeric.expression.shapes import shape
from numeric.expression.tree import Expr, Sym

_LEAST_SQUARES = definition(
    tree.Mul((XTX_INVERSE, s.DESIGN.T, s.RESPONSES)), s.ESTIMATES, "the least squares estimator"
)


def with_estimates_named(line: Expr, knowledge: Knowledge) -> Link | None:
    """A(X′X)⁻¹X′Y as Ab."""
    factors = tree.factors_of(line)
    if (
        len(factors) < 3
        or tree.Mul(factors[-3:]) != _LEAST_SQUARES.left
        or not knowledge.holds(_LEAST_SQUARES)
    ):
        return None
    return Link(QUOTE, line, tree.multiply([*factors[:-3], Quote(_LEAST_SQUARES)]))


def refolded(line: Expr, knowledge: Knowledge) -> Link | None:
    """Wherever a sum of products is such a matrix between the factors that the products share."""
    own = (x for x in knowledge.facts if x.is_own and isinstance(x.left, Sym) and "1" not in x.left.shape)
    quotes = [Quote(definition(x.right, x.left, x.name, is_given=True)) for x in own]

    def folded(node: Expr) -> Expr:
        shortest = min(summands(node), key=lambda x: len(x.word), default=None)
        word = shortest.word if shortest and isinstance(node, tree.Add) else ()
        for at, quote in ((at, x) for at in range(len(word) + 1) for x in quotes if word):
            side = shape(word[at])[0] if word[at:] else shape(word[-1])[1]
            if shortest and shape(quote.fact.right) == (side, side):
                front = [x for x in [shortest._replace(word=()).expr] if x != tree.ONE]
                template = tree.multiply([*front, *word[:at], quote, *word[at:]])
                if fingerprint(read(template, 0)) == fingerprint(node):
                    return template
        return node.map(folded)

    link = Link(QUOTE, line, folded(line)) if quotes else None
    return link if link and size(link.after) < size(line) else None
