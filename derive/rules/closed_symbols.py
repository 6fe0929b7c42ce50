"""Rules that work on a symbol without opening it: a named function, and a variable that is 0 or 1."""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction

from derive.document import text
from derive.prover.justification import Quote
from derive.rules.fingerprints import fingerprint
from derive.rules.knowledge import Knowledge, lemma
from derive.rules.rule import rule
from derive.rules.summands import Summand, neat, simplified, summand
from numeric.expression import tree
from numeric.expression.shapes import has_matrix
from numeric.expression.tree import Derivative, Expr, Sym


@rule(Derivative, "chain rule", "differentiate, by the chain rule", is_idea=True)
def through_names(node: Derivative, knowledge: Knowledge) -> Expr | None:
    """∂g(f)/∂θ = g′(f)·∂f/∂θ, where f is a symbol that depends on θ, and g has powers, exp, log and Σ"""
    body, (variable, *later), scope = node.body, node.variables, knowledge.scope
    entries = {variable} if variable.shape == tree.SCALAR else scope.reach(variable)

    def depends(part: Expr) -> bool:
        return not entries.isdisjoint(scope.reach(part))

    def of_term(term: Summand) -> Expr:
        varying = [(base, power) for base, power in term.powers if depends(base)]
        outer = (term.times(Summand(Fraction(power), ((base, -1),))) for base, power in varying)
        return tree.add(x.times(summand(of(base))).expr for x, (base, _) in zip(outer, varying, strict=True))

    def of(part: Expr) -> Expr:
        match part:
            case Sym():
                return tree.ONE if part == variable else Derivative(part, (variable,))
            case tree.Call(name, (inner,)):
                return of(inner) * part if name == "exp" else of(inner) / inner
            case tree.Sum():
                return replace(part, body=of(part.body))
        return tree.add(of_term(summand(term)) for term in tree.terms_of(part) if depends(term))

    is_quoted = isinstance(body, Sym) or any(not x.fact.folds for x in knowledge.matches(body))
    is_elementary = all(_is_elementary(x) for x in body.walk() if depends(x))
    applies = depends(body) and is_elementary and not (later or is_quoted or has_matrix(body))
    return neat(of(body)) if applies else None


def _is_elementary(node: Expr) -> bool:
    if isinstance(node, tree.Call):
        return node.name in ("exp", "log")
    if isinstance(node, tree.Pow):
        return node.exponent == tree.TWO
    return isinstance(node, Sym | tree.Add | tree.Neg | tree.Mul | tree.Div | tree.Group | tree.Sum)


@rule(Derivative, "use a result", "")
def after_the_first(node: Derivative, knowledge: Knowledge) -> Expr | None:
    """∂²f/∂θ∂φ = ∂(∂f/∂θ)/∂φ, where the first derivative is known"""
    first, later = Derivative(node.body, node.variables[:1]), node.variables[1:]
    known = next((x for x in knowledge.matches(first) if knowledge.holds(x.fact)), None) if later else None
    return Derivative(known.template, later) if known else None


@rule(tree.Mul, "indicator", "")
def within_a_group(node: Expr, knowledge: Knowledge) -> Expr | None:
    """x·f(x) = x·f(1) and (1 − x)·f(x) = (1 − x)·f(0), where x is 0 or 1"""
    term = summand(node)
    factors = {fingerprint(base): base for base, power in term.powers if power > 0}
    for x in (x for x in node.walk() if isinstance(x, Sym) and x.family in knowledge.scope.indicators):
        for member, value in ((x, tree.ONE), (1 - x, tree.ZERO)):
            base = factors.get(fingerprint(member))
            if base and (dict(term.powers)[base] > 1 or x in term.without(base).expr.walk()):
                rest = tree.substitute(term.without(base).expr, {x: value})
                name = text("only the cases with {} count", tree.equal(x, value))
                if knowledge.holds(fact := lemma(node, simplified(member * rest), name)):
                    return Quote(fact)
    return None


def split_by(members: Sequence[Expr], line: Expr) -> Expr:
    """Σu = Σxu + Σ(1 − x)u, for `members` that add up to 1, as x and 1 − x do"""
    if isinstance(line, tree.Sum):
        return tree.add(replace(line, body=member * line.body) for member in members)
    return line.map(lambda part: split_by(members, part))


CLOSED_SYMBOL_RULES = (after_the_first, through_names, within_a_group)
