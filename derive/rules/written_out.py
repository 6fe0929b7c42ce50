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
from numeric.expression.tree import Expr, Relation, equal

_MEAN = s.mean_of(s.Y)
_IN_TURN = (s.ESTIMATES, s.FITS, s.RESIDUALS, s.SSE, s.MSE, _MEAN, s.SSTO, s.SSR, s.R2)
"""Each is worked out from those before it."""
_DATA = frozenset({s.DESIGN, s.RESPONSES})


def gives_value(scope: Scope, premise: Relation) -> bool:
    """Whether it only supplies numbers: n, a corrected sum or a correlation of predictors, or a matrix."""
    left, right = premise.children
    if premise.operator != "=" or any(isinstance(x, tree.MOMENTS) for x in premise.walk()):
        return False
    if any(map(writes_out_data, scope.equations)):
        return left == s.N or isinstance(right, tree.Grid) or families(left) <= _DATA
    summaries = (x for x in scope.definitions.values() if x.symbol.name in ("S", "r"))
    is_summary = any(left in (x.symbol, x.body) for x in summaries) and s.Y.family not in scope.reach(left)
    return (left == s.N or is_summary) and not families(right) and right != tree.ZERO


def put_in(deriver: Deriver, formula: Expr) -> Derivation | None:
    """None if the premises give nothing that it holds, or not all of its data."""
    scope, parts = deriver.scope, SideResults()
    own = [x for x in deriver.knowledge.facts if x.is_own]
    given = list(_values(deriver))
    has_matrices = isinstance(deriver.model, Model) and any(map(writes_out_data, scope.equations))
    formulas = [*_formulas(deriver), *_standard_errors(formula, own)] if has_matrices else []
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


def _values(deriver: Deriver) -> Iterator[Known]:
    """Beside an X that is written out, the responses are too."""
    scope, model = deriver.scope, deriver.model
    stated = (x for x in deriver.knowledge.facts if x.stated and gives_value(scope, x.stated))
    yield from (replace(x, is_eager=True) for x in stated if families(x.left))
    if isinstance(model, Model):
        yield definition(
            s.P, tree.as_expr(model.p), text("there are {} coefficients", model.p), is_eager=True
        )
    values = {x.left: x.right for x in scope.equations}
    if isinstance(design := values.get(s.DESIGN), tree.Grid) and s.RESPONSES not in values:
        responses = tree.column(s.Y.at(str(at + 1)) for at in range(len(design.rows)))
        yield definition(s.RESPONSES, responses, "write out the responses", is_eager=True, is_given=True)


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


def _formulas(deriver: Deriver) -> Iterator[Known]:
    x, y, b, e, model = s.DESIGN, s.RESPONSES, s.ESTIMATES, s.RESIDUALS, deriver.model
    yield definition(b, XTX_INVERSE * x.T * y, "the least squares estimator")
    yield definition(s.HAT, x * XTX_INVERSE * x.T)
    yield definition(s.FITS, x * b)
    yield definition(e, y - s.FITS)
    has_responses = any(stated.left == y for stated in deriver.scope.equations)
    yield definition(s.SSE, e.T * e) if has_responses else lemma(s.SSE, y.T * y - b.T * x.T * y)
    yield definition(s.MSE, s.SSE / (s.N - s.P))
    if isinstance(model, Model) and model.intercept:
        first = tree.Grid((tuple(tree.as_expr(int(not at)) for at in range(model.p)),))
        yield lemma(_MEAN, first * x.T * y / s.N, text("the first entry of {} is the total", x.T * y))
        yield lemma(s.SSTO, y.T * y - s.N * _MEAN**2, text("the shortcut formula for {}", s.SSTO))
        yield lemma(s.SSR, s.SSTO - s.SSE, "the partition of the sum of squares")
        yield definition(s.R2, 1 - s.SSE / s.SSTO)


def _standard_errors(formula: Expr, own: list[Known]) -> Iterator[Known]:
    """Of b, and of any row times b."""
    spread, bodies = s.MSE * XTX_INVERSE, {x.left: x.right for x in own}
    for node in (x for x in formula.walk() if isinstance(x, tree.Call) and x.name in ("s", "s2")):
        *row, last = tree.factors_of(tree.substitute(node.arguments[0], bodies))
        if last == s.ESTIMATES:
            variance = tree.multiply([s.MSE, *row, XTX_INVERSE, tree.multiply(row).T]) if row else spread
            value = variance if node.name == "s2" else tree.call("sqrt", variance)
            yield definition(node, value, text("the estimated covariance matrix is {}", spread))
