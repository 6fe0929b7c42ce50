"""Puts given values into a formula. Of a fit whose matrices are written out, b is found first."""

from collections.abc import Iterator
from dataclasses import replace

from derive.document import text
from derive.model import symbols as s
from derive.model.meanings import XTX_INVERSE
from derive.model.model import Model
from derive.rules import presenting
from derive.rules.derivation import Derivation, Stage
from derive.rules.deriver import Deriver
from derive.rules.knowledge import Knowledge, Known, definition, families, lemma
from derive.rules.lemmas.syllabus import writes_out_data
from derive.rules.polishing import polished
from derive.rules.search import Line, condensed, settled
from derive.rules.side_results import SideResults
from derive.rules.strategy import Strategy
from derive.rules.summands import simplified
from derive.scope.scope import Scope
from numeric.expression import tree
from numeric.expression.indices import free_indices
from numeric.expression.tree import Expr, equal

_IN_TURN = (s.ESTIMATES, s.FITS, s.RESIDUALS, s.SSE, s.MSE)
"""Each is worked out from those before it."""
_DATA = frozenset({s.DESIGN, s.RESPONSES})


def put_in(deriver: Deriver, formula: Expr) -> Derivation | None:
    """None if the premises give nothing that it holds, or not all of its data."""
    scope, parts = deriver.scope, SideResults()
    own = [x for x in deriver.knowledge.facts if x.is_own]
    stated = (x for x in deriver.knowledge.facts if x.stated and x.is_given and families(x.left))
    given = [replace(x, is_eager=True) for x in stated if x.left == s.N or families(x.left) <= _DATA]
    count = tree.as_expr(deriver.model.p if isinstance(deriver.model, Model) else 0)
    given += [definition(s.P, count, text("there are {} coefficients", count), is_eager=True)] * bool(given)
    formulas = [*_formulas(scope)] if any(map(writes_out_data, scope.equations)) else []
    opening = {*own, *(x for x in formulas if x.left == formula or x.left not in _IN_TURN)}
    strategy, line = Strategy(Knowledge(scope, [*own, *formulas])), Line(formula)
    while formulas and (link := strategy.quoting(line.expr, opening.__contains__)):
        line = line.then((link,), 0)
    for symbol in (x for x in _IN_TURN if x in families(line.expr) and formulas):
        if not (found := put_in(deriver, symbol)):
            return None
        given.append(parts.noted(found))
    strategy = Strategy(Knowledge(scope, [*given, *_diagonals(deriver, line.expr)]))
    if (further := settled(strategy, line)) is line or (formulas and families(further.expr) & _DATA):
        return None
    result = polished(further.expr)
    stage = Stage(scope, (), tuple(presenting.chain(condensed(strategy, further).links, result)))
    return parts.under(Derivation(equal(formula, result), (stage,)))


def _diagonals(deriver: Deriver, formula: Expr) -> Iterator[Known]:
    """Each diagonal matrix that is made of the columns of X, where X is written out."""
    model, diagonals = deriver.model, [x for x in formula.walk() if isinstance(x, tree.Diagonal)]
    for premise in (x for x in deriver.scope.equations if x.left == s.DESIGN):
        if isinstance(model, Model) and isinstance(premise.right, tree.Grid):
            columns = {x: at for at, x in enumerate(model.regressors) if x != tree.ONE}
            cases = [{x: row[at] for x, at in columns.items()} for row in premise.right.rows]
            for diagonal in diagonals:
                entries = [simplified(tree.substitute(diagonal.entry, case)) for case in cases]
                rows = (
                    tuple(x if i == j else tree.ZERO for j in range(len(cases)))
                    for i, x in enumerate(entries)
                )
                if not free_indices(grid := tree.Grid(tuple(rows))):
                    name = text("the rows of {}", s.DESIGN)
                    yield definition(diagonal, grid, name, is_eager=True, is_given=True, stated=premise)


def _formulas(scope: Scope) -> Iterator[Known]:
    x, y, b, e = s.DESIGN, s.RESPONSES, s.ESTIMATES, s.RESIDUALS
    yield definition(b, XTX_INVERSE * x.T * y, "the least squares estimator")
    yield definition(s.HAT, x * XTX_INVERSE * x.T)
    yield definition(s.FITS, x * b)
    yield definition(e, y - s.FITS)
    has_responses = any(stated.left == y for stated in scope.equations)
    yield definition(s.SSE, e.T * e) if has_responses else lemma(s.SSE, y.T * y - b.T * x.T * y)
    yield definition(s.MSE, s.SSE / (s.N - s.P))
    yield definition(tree.call("s2", b), s.MSE * XTX_INVERSE, "the estimated covariance matrix")
