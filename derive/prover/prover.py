"""Proves an equation in a scope, and says what the proof rests on."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

from derive.prover.zero_test import ZeroTest
from derive.scope.facts import Equation, Listed, Premise
from derive.scope.scope import Scope
from numeric.expression import tree
from numeric.expression.tree import SCALAR, Expr, Relation, Sym

_DATA = tuple(Sym(name, indices=("i",)).family for name in "XY")


@dataclass(frozen=True)
class Proof:
    """The sides are equal for every n, and for all data on which both are defined.

    Two proofs may hold on different domains, so they are never joined into a third.
    """

    scope: Scope
    equation: Relation

    @property
    def conditions(self) -> tuple[Relation, ...]:
        return conditions(self.equation)

    @cached_property
    def premises(self) -> tuple[Premise, ...]:
        """Those that it needs: the proof goes through with these alone, and not with one fewer."""
        scope = self.scope
        for premise in reversed(scope.premises):
            if Prover().prove(fewer := scope.without(premise), *self.equation.children):
                scope = fewer
        return scope.premises


class Prover:
    """It keeps the normal forms that it has made, and uses them again in any scope where they hold."""

    def __init__(self) -> None:
        self._tests: dict[object, ZeroTest] = {}

    def prove(self, scope: Scope, left: Expr, right: Expr) -> Proof | None:
        """None says only that there is no proof. Two different free indices name two different cases.

        As in calculus, a power with a symbolic exponent, other than a count, needs a positive base.
        """
        equation = tree.equal(left, right)
        found = any(test.equates(left, right) for test in self._attempts(scope, equation))
        match left, right:
            # Two roots of one value can split differently, according to which factors' signs are known.
            case tree.Call("s", operands), tree.Call("sqrt", (radicand,)) if not found:
                found = self.prove(scope, tree.Call("s2", operands), radicand) is not None
        return Proof(scope, equation) if found else None

    def _attempts(self, scope: Scope, equation: Relation) -> Iterator[ZeroTest]:
        """Multiplying out the sums in regressors can take very long, so it comes last."""
        incomplete = []
        if scope.listed:
            # The normal equations are solved for whole sums.
            sorts = tuple(x for x in scope.sorts if not isinstance(x, Listed))
            yield from self._attempts(replace(scope, sorts=sorts), equation)
        for form in (x for forms in (_forms, _for_any_data) for x in forms(scope, equation)):
            yield (test := self._test_for(form, multiplies_out=False))
            if test.kept_whole:
                incomplete.append(form)
        yield from (self._test_for(form, multiplies_out=True) for form in incomplete)

    def _test_for(self, scope: Scope, multiplies_out: bool) -> ZeroTest:
        key = (scope.sorts, scope.premises, scope.form, multiplies_out)
        test = self._tests.get(key)
        if test is None or not test.definitions.switch_to(scope.definitions):
            test = self._tests[key] = ZeroTest(scope, multiplies_out)
        return test


def _forms(scope: Scope, equation: Relation) -> list[Scope]:
    """Either may find the proof. Sums are the slower for many estimates, above all inside a moment."""
    if any(x.name == "X" and x.indices for x in scope.moments.families):
        # In matrices the predictors are fixed.
        return [scope]
    has_moment = any(map(_is_moment, equation.walk()))
    has_many = len(scope.solutions) > (3 if has_moment else 6)
    has_matrices = any(meaning.form == "matrices" for meaning in scope.meanings)
    is_of_estimates = has_many and has_moment and not scope.reach(equation).isdisjoint(scope.solutions)
    if has_matrices and is_of_estimates and not _is_about_single_predictors(scope, equation):
        # Written out, the estimates take minutes to multiply, and show nothing that the matrices do not.
        return [scope.in_matrices]
    is_filled = any(isinstance(node, tree.Filled | tree.Unit | tree.Diagonal) for node in equation.walk())
    if is_filled or any(family.shape != SCALAR for family in scope.reach(equation)):
        return [scope.in_matrices, scope]
    if not has_matrices:
        return [scope]
    return [scope.in_matrices, scope] if has_many else [scope, scope.in_matrices]


def _is_about_single_predictors(scope: Scope, equation: Relation) -> bool:
    """Whether it names one or its coefficient, as do the definitions and equations that were stated."""
    stated = [x.statement for x in scope.premises if isinstance(x, Equation) and x.source != "custom"]
    reach = scope.reach(equation)
    own = (x.definition for x in scope.meanings if x.source != "custom")
    bodies = [x.body for x in own if x.symbol.family in reach]
    symbols = (x for part in (equation, *stated, *bodies) for x in part.walk() if isinstance(x, Sym))
    return any(x.shape == SCALAR and (x.name in ("X", "S", "r", "b", "beta") or x.of) for x in symbols)


def _for_any_data(scope: Scope, equation: Relation) -> list[Scope]:
    """Without a premise such as y_i = c + dx_i, under which the normal equations may not be solved."""
    general = tuple(
        x for x in scope.meanings if x.source == "custom" or x.definition.symbol.family not in _DATA
    )
    moving = (_is_moment(x) or isinstance(x, tree.Derivative) for x in _nodes_in_full(scope, equation))
    return [] if len(general) == len(scope.meanings) or any(moving) else [replace(scope, meanings=general)]


def _nodes_in_full(scope: Scope, expr: Expr) -> Iterator[Expr]:
    bodies = (scope.definitions[x].body for x in scope.reach(expr) if x in scope.definitions)
    yield from (node for part in (expr, *bodies) for node in part.walk())


def _is_moment(node: Expr) -> bool:
    """A standard error counts, since it stands for a variance."""
    return isinstance(node, tree.MOMENTS) or (isinstance(node, tree.Call) and node.name in ("s", "s2"))


@lru_cache(maxsize=4_000)
def conditions(statement: Expr) -> tuple[Relation, ...]:
    """What the statement's divisions and inverses need."""
    divisors = [
        node.denominator if isinstance(node, tree.Div) else tree.call("det", node.operand)
        for node in statement.walk()
        if isinstance(node, tree.Div | tree.Inverse)
    ]
    variable = [x for x in divisors if x != Sym("n") and any(isinstance(node, Sym) for node in x.walk())]
    return tuple(Relation(divisor, "!=", tree.ZERO) for divisor in dict.fromkeys(variable))
