"""The variance that a premise about E(U²) gives, such as p(1 − p) for a variable that is 0 or 1."""

from derive.document import Text, text
from derive.model import symbols as s
from derive.prover.justification import Quote
from derive.rules.derivation import Derivation, Inference, Stage
from derive.rules.knowledge import Known
from derive.rules.summands import simplified
from derive.scope.scope import Scope
from numeric.expression import tree
from numeric.expression.random_variables import is_stated
from numeric.expression.tree import Expectation, Expr, Relation, Sym, Variance, equal


def variance_from_square(scope: Scope, premise: Relation) -> Derivation | None:
    """None where the mean is zero or unknown, since the premise then says all that there is to say."""
    match premise.left:
        case Expectation(tree.Pow(Sym() as variable, tree.TWO)) if premise.operator == "=":
            mean, truth = scope.moments.mean(variable), scope.under_model.get(variable.family)
        case _:
            return None
    if truth and variable == s.Y:
        mean = simplified(tree.substitute(truth.body, {s.ERROR: scope.moments.mean(s.ERROR)}))
    if not is_stated(mean) or mean == tree.ZERO:
        return None
    level, steps = Expectation(variable), list[Inference]()
    line: Expr = Variance(s.ERROR if truth else variable)

    def put_in(left: Expr, right: Expr, reason: Text, is_given: bool = False) -> None:
        nonlocal line
        fact = Known(left, right, kind="premise" if is_given else "lemma", name=reason, is_given=is_given)
        template, after = (tree.substitute(line, {left: x}) for x in (Quote(fact), right))
        steps.append(Inference(equal(line, after), "use a lemma", reason, (line, template, after), (fact,)))
        line = after

    if truth:
        put_in(line, Variance(variable), text("{} and {} differ by a constant", s.ERROR, variable))
    put_in(line, premise.left - level**2, ("a variance is the mean square less the squared mean",))
    put_in(premise.left, premise.right, text("{}", premise), is_given=True)
    put_in(level, mean, text("{}", equal(level, mean)))
    result = equal(steps[0].statement.left, line)
    return Derivation(result, (Stage(scope, (), tuple(steps)),), text("the variance of {}", variable))
