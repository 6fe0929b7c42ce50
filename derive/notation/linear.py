"""Slopes and solutions of linear expressions. Loading SymPy would take longer than the rest of a solution."""

from collections.abc import Sequence
from functools import lru_cache

from derive.notation.polynomials import Term, joined, like_terms_added, terms, tidy
from numeric import tree
from numeric.tree import Expr, Relation, Sym


def _coefficient(parts: Sequence[Term], unknown: Expr) -> Expr:
    return joined(part.split(unknown.__eq__)[0] for part in parts if unknown in part.factors)


@lru_cache(maxsize=500)
def slope(expr: Expr, variable: Sym) -> Expr:
    """The derivative of an expression with no sum in it."""
    holding = [term for term in tree.terms_of(expr) if variable in term.walk()]
    match holding:
        case [tree.Neg(Sym())]:
            return -tree.ONE
        case [tree.Neg(tree.Mul((first, Sym() as regressor)))] if first == variable != regressor:
            return -regressor
    from derive.notation.symbolic import differentiate

    return differentiate(expr, variable)


@lru_cache(maxsize=200)
def solve(
    equations: tuple[Relation, ...], unknowns: tuple[Sym, ...], first: tuple[Expr, ...]
) -> tuple[Expr, ...]:
    """One or two equations in symbols and sums, by Cramer's rule.

    Terms come in the order in which their factors were met, and `first` is met first.
    """
    sides = [terms(equation.left - equation.right, expand=True) for equation in equations]
    met = [*first, *(factor for side in sides for term in side for factor in term.factors)]
    columns = [[_coefficient(side, unknown) for side in sides] for unknown in unknowns]
    constants = [-joined(term for term in side if set(unknowns).isdisjoint(term.factors)) for side in sides]

    def determinant(matrix: list[list[Expr]]) -> Expr:
        whole = (
            matrix[0][0] if len(matrix) == 1 else matrix[0][0] * matrix[1][1] - matrix[1][0] * matrix[0][1]
        )
        found = like_terms_added(terms(whole, expand=True))
        parts = [Term(term.scale, tuple(sorted(term.factors, key=met.index))) for term in found]
        parts.sort(key=lambda term: sorted(set(map(met.index, term.factors))))
        lead = next((term for term in parts if term.scale > 0), parts[0])
        return tree.add(tidy(term.expr) for term in (lead, *(term for term in parts if term is not lead)))

    replaced = ([*columns[:at], constants, *columns[at + 1 :]] for at in range(len(unknowns)))
    return tuple(determinant(matrix) / determinant(columns) for matrix in replaced)
