"""The two witnesses, and the rule that a step stands only when both vouch for it."""

from functools import lru_cache

from derive.model.setting import Setting
from derive.notation.plain import plain
from numeric import tree
from numeric.tree import Expr, Relation
from numeric.witness import Comparison, Evaluator, Unsupported, compare


class VerificationError(Exception):
    """A line that the engine made failed a witness. That is a fault in derive, never in the input."""


class Verifier:
    def __init__(self, setting: Setting) -> None:
        self.setting = setting
        self._evaluator = Evaluator(setting.world())
        self._revision = setting.theory.revision

    def proves(self, equation: Relation) -> bool:
        return self.setting.theory.proves(equation.left, equation.right)

    def compare(self, equation: Relation) -> Comparison:
        if self._revision != self.setting.theory.revision:
            self._evaluator, self._revision = Evaluator(self.setting.world()), self.setting.theory.revision
        return compare(self._evaluator, equation.left, equation.right)

    def refutes(self, left: Expr, right: Expr) -> bool:
        try:
            return self.compare(tree.equal(left, right)).outcome == "differ"
        except Unsupported:
            return False

    def verify(self, equation: Relation) -> None:
        ledger, theory = self.setting.ledger, self.setting.theory
        if ledger and ledger.holds(theory, equation):
            return
        if not self.proves(equation):
            raise VerificationError(f"no proof of {plain(equation)}")
        try:
            outcome = self.compare(equation).outcome
        except Unsupported as error:
            raise VerificationError(f"cannot evaluate {plain(equation)}: {error}") from error
        if outcome != "agree":
            raise VerificationError(f"the data do not confirm {plain(equation)}")
        if ledger:
            ledger.note(theory, equation)

    def assumptions(self, equation: Relation) -> tuple[str, ...]:
        if not _has_moment(equation):
            return ()
        return ("the errors have mean zero and constant variance, and are uncorrelated",)


@lru_cache(maxsize=2_000)
def _has_moment(expr: Expr) -> bool:
    return any(isinstance(node, tree.Expectation | tree.Variance | tree.Covariance) for node in expr.walk())


@lru_cache(maxsize=2_000)
def conditions(statement: Expr) -> tuple[Relation, ...]:
    """What the statement's divisions and inverses need."""
    divisors = [
        node.denominator if isinstance(node, tree.Div) else tree.call("det", node.operand)
        for node in statement.walk()
        if isinstance(node, tree.Div | tree.Inverse)
    ]
    variable = [
        x for x in divisors if x != tree.Sym("n") and any(isinstance(node, tree.Sym) for node in x.walk())
    ]
    return tuple(Relation(divisor, "!=", tree.ZERO) for divisor in dict.fromkeys(variable))
