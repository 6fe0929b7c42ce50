"""What it takes for an estimator to be unbiased: its mean is right whatever the parameters are."""

from derive.document import text
from derive.model import symbols as s
from derive.prover.justification import Quote
from derive.prover.prover import Prover
from derive.rules.brackets import multiplied_out
from derive.rules.derivation import Derivation, Inference, Stage
from derive.rules.deriver import Deriver
from derive.rules.knowledge import Known, families
from derive.rules.summands import is_zero, simplified, size, zero
from derive.scope.facts import Equation
from numeric.expression import tree
from numeric.expression.shapes import shape
from numeric.expression.tree import SCALAR, Expr, Relation, Sym, equal

_MOST_LINES = 600


def conditions(deriver: Deriver, premise: Relation) -> Derivation | None:
    """From E(g) = θ, an equation for each parameter. None unless both sides are linear in them."""
    scope, found = deriver.scope, deriver.find(premise.left, _MOST_LINES)
    truths = [
        x.under_model[y].body
        for x, y in ((scope, s.Y.family), (scope.in_matrices, s.RESPONSES))
        if y in x.under_model
    ]
    if found is None:
        return None
    sides = found.equations[0].right, premise.right
    held = families(tree.Listing(sides)) & families(tree.Listing(tuple(truths)))
    parameters = sorted((x for x in held if not x.indices and x.name.islower()), key=repr)
    weights = {x: [_weight(side, x, parameters) for side in sides] for x in parameters}
    for at, side in enumerate(sides):
        whole = tree.add(tree.Group(own[at]) * x for x, own in weights.items() if not is_zero(own[at]))
        if not parameters or not Prover().prove(scope, side - tree.Group(whole), zero(shape(side))):
            return None
    equations = {x: _tidied(*own) for x, own in weights.items() if not Prover().prove(scope, *own)}
    steps = tuple(_compared(*x) for x in equations.items())
    lead = text("This is {} whatever the parameters are.", premise.right)
    stage = Stage(scope.adding(*map(Equation, equations.values())), lead, steps)
    name = text("What it takes for {}", premise)
    return Derivation(tree.Listing((*equations.values(),)), (*found.stages, stage), name, found.rests_on)


def _weight(side: Expr, parameter: Sym, parameters: list[Sym]) -> Expr:
    one = tree.ONE if parameter.shape == SCALAR else tree.Filled("identity", (parameter.shape[0],) * 2)
    values = {x: one if x == parameter else zero(x.shape) for x in parameters}
    return simplified(tree.substitute(side, values))


def _tidied(left: Expr, right: Expr) -> Relation:
    """I + AX = I says that AX = 0."""
    gap = simplified(multiplied_out(simplified(left - tree.Group(right)), lambda _: True))
    return equal(gap, zero(shape(gap))) if size(gap) < size(left) else equal(left, right)


def _compared(parameter: Sym, equation: Relation) -> Inference:
    reason = text("compare what multiplies {}", parameter)
    fact = Known(equation.left, equation.right, kind="premise", name=reason, is_given=True, stated=equation)
    return Inference(equation, "solve", reason, (equation.left, Quote(fact), equation.right), (fact,))
