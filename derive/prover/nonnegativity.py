"""Proves that an expression is not negative from its form: squares, times what is known to be positive."""

from derive.prover.prover import Prover
from derive.scope.facts import Definite, NonNegative
from derive.scope.scope import Scope
from numeric.expression import tree
from numeric.expression.indices import free_indices, rename, unfold
from numeric.expression.shapes import shape
from numeric.expression.tree import SCALAR, Expr, Sym

UNKNOWN, NOT_NEGATIVE, POSITIVE = 0, 1, 2
_VARIANCE, _DESIGN = Sym("sigma", mark="2"), Sym("X", shape=("n", "p"))


class Signs:
    def __init__(self, scope: Scope) -> None:
        self._scope, self._prover = scope, Prover()
        stated = (x for x in scope.premises if isinstance(x, NonNegative) and x.form is None)
        self._stated = sorted(stated, key=lambda x: not x.is_strict)
        self._known: dict[Expr, int] = {}

    def of(self, expr: Expr) -> int:
        """Wherever the expression is defined."""
        if expr not in self._known:
            is_number = shape(expr) == SCALAR
            found = self._by_form(expr) if is_number else UNKNOWN
            self._known[expr] = (
                max(found, self._by_premise(expr)) if is_number and found < POSITIVE else found
            )
        return self._known[expr]

    def _by_premise(self, expr: Expr) -> int:
        if len(indices := free_indices(expr)) == 1:
            expr = rename(expr, dict.fromkeys(indices, "i"))
        if len(expr.children) > 3:
            return UNKNOWN
        symbols = {x for x in expr.walk() if isinstance(x, Sym)}
        for premise in self._stated:
            is_alike = symbols <= {*premise.quantity.walk(), Sym("p")} and isinstance(expr, tree.Add)
            is_same = is_alike and self._prover.prove(self._scope, expr, premise.quantity)
            if is_same or expr == premise.quantity:
                return POSITIVE if premise.is_strict else NOT_NEGATIVE
        return UNKNOWN

    def _by_form(self, expr: Expr) -> int:
        scope = self._scope
        match expr:
            case tree.Num():
                return POSITIVE if expr.value else NOT_NEGATIVE
            case Sym() if expr.family in scope.counts or expr in (Sym("p"), _VARIANCE):
                return POSITIVE
            case Sym("sigma", mark=mark) if mark.startswith("2"):
                return NOT_NEGATIVE
            case tree.Variance() | tree.Call("abs" | "s" | "s2"):
                return NOT_NEGATIVE
            case Sym() if expr.family in scope.indicators:
                return NOT_NEGATIVE
            case Sym() if definition := scope.definitions.get(expr.family):
                return self.of(unfold(expr, definition))
            case tree.Group(inner) | tree.Sum(inner) | tree.Expectation(inner):
                return self.of(inner)
            case tree.SumExcept(inner):
                return min(self.of(inner), NOT_NEGATIVE)
            case tree.Call("sqrt", (inner,)):
                return max(self.of(inner), NOT_NEGATIVE)
            case tree.Call("tr", (inner,)):
                return min(self.of_matrix(inner), NOT_NEGATIVE)
            case tree.Call("exp"):
                return POSITIVE
            case tree.Add((tree.ONE, tree.Neg(Sym() as x))) if x.family in scope.indicators:
                return NOT_NEGATIVE
            case tree.Add(terms):
                signs = list(map(self.of, terms))
                return max(signs) if all(signs) else UNKNOWN
            case tree.Div(numerator, denominator):
                return self.of(numerator) if self.of(denominator) else UNKNOWN
            case tree.Pow(base, tree.Num() as exponent):
                return max(self.of(base), NOT_NEGATIVE if exponent.value % 2 == 0 else UNKNOWN)
            case tree.Mul(factors):
                word = [x for x in factors if shape(x) != SCALAR]
                own = self._of_word(word) if word else POSITIVE
                return min([own, *(self.of(x) for x in factors if shape(x) == SCALAR)])
        return UNKNOWN

    def _of_word(self, word: list[Expr]) -> int:
        """B′MB is semidefinite if M is, and definite if M is and B is a vector that is not zero."""
        half = len(word) // 2
        for first, last in [(half, len(word) - half), *((at, at) for at in range(half, 0, -1))]:
            left, right, middle = tree.multiply(word[:first]), tree.multiply(word[-last:]), word[first:-last]
            if self._are_mirrored(left, right):
                inner = self._of_word(middle) if middle else POSITIVE
                is_nonzero = shape(right)[1] == "1" and self._is_nonzero(word[-last:])
                return inner if is_nonzero else min(inner, NOT_NEGATIVE)
        return self.of_matrix(word[0]) if len(word) == 1 else UNKNOWN

    def _are_mirrored(self, left: Expr, right: Expr) -> bool:
        fits = shape(left.T) == shape(right)
        return left == right.T or (fits and bool(self._prover.prove(Scope(), left.T, right)))

    def _is_nonzero(self, column: list[Expr]) -> bool:
        """The design matrix has full rank, since least squares inverts X′X."""
        bare = (x.inner if isinstance(x, tree.Group) else x for x in column)
        *matrices, vector = (x for part in bare for x in tree.factors_of(part))
        is_unit = tree.equal(vector.T * vector, 1) in self._scope.equations
        has_full_rank = all(x == _DESIGN or isinstance(x, tree.Inverse) for x in matrices)
        return has_full_rank and (is_unit or self._by_premise(vector.T * vector) == POSITIVE)

    def of_matrix(self, matrix: Expr) -> int:
        """POSITIVE if it is positive definite, and NOT_NEGATIVE if it is semidefinite."""
        match matrix:
            case Sym():
                declared = (x for x in self._scope.sorts if isinstance(x, Definite) and x.symbol == matrix)
                return next((POSITIVE if x.is_strict else NOT_NEGATIVE for x in declared), UNKNOWN)
            case tree.Filled("identity"):
                return POSITIVE
            case tree.Diagonal(entry):
                return self.of(entry)
            case tree.Inverse(inner):
                return POSITIVE if all(map(self.of_matrix, tree.terms_of(inner))) else UNKNOWN
            case tree.Group(inner):
                return self.of_matrix(inner)
            case tree.Add(terms):
                signs = list(map(self.of_matrix, terms))
                return max(signs) if all(signs) else UNKNOWN
            case tree.Mul():
                return self._by_form(matrix)
        return UNKNOWN
