"""A model's columns in two parts: those that a smaller fit keeps, and those that it leaves out."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from derive.document import Text, listed, text
from derive.model import symbols as s
from derive.model.meanings import cross_sum, slope_labels
from derive.model.model import Model, Parameter
from derive.model.problem import Problem
from derive.model.regression import Regression
from derive.scope.facts import Equation, Fact, Meaning
from derive.steps.work import Work
from derive.topics.common.opening import name_predictors
from numeric.arithmetic.exact import Floats
from numeric.errors import InputError
from numeric.expression import tree
from numeric.expression.tree import Definition, Expr, Inverse, Sym, equal
from numeric.fits.least_squares import ExactFit, QRFit
from numeric.two_routes import Run

# The widths stay symbolic, or a part with one column would turn into a scalar halfway through a proof.
KEPT, LEFT = Sym("X", "K", shape=("n", "kept")), Sym("X", "L", shape=("n", "left"))
KEPT_BETAS, LEFT_BETAS = Sym("beta", "K", shape=("kept", "1")), Sym("beta", "L", shape=("left", "1"))
KEPT_ESTIMATES, LEFT_ESTIMATES = KEPT_BETAS.but(name="b"), LEFT_BETAS.but(name="b")
KEPT_SOLVER = Inverse(KEPT.T * KEPT) * KEPT.T
"""Times a column, it gives that column's coefficients on the kept columns."""
KEPT_RESIDUALS = s.RESPONSES - KEPT * KEPT_SOLVER * s.RESPONSES
FULL_FIT = KEPT * KEPT_ESTIMATES + LEFT * LEFT_ESTIMATES + s.RESIDUALS
UNEXPLAINED = Sym("D", shape=("n", "left"))
_PICK_KEPT, _PICK_LEFT = Sym("C", "K", shape=("p", "kept")), Sym("C", "L", shape=("p", "left"))
_MOST_NAMES = 6


def named(parameters: Sequence[Parameter]) -> Text:
    """A term by its own name, however many columns it has."""
    names = [
        p.term.name if p.term else "the intercept" if p.regressor == tree.ONE else p.label for p in parameters
    ]
    distinct = list(dict.fromkeys(names))
    if len(distinct) > _MOST_NAMES:
        distinct[_MOST_NAMES - 1 :] = [f"{len(distinct) - _MOST_NAMES + 1} more terms"]
    return listed(list(distinct))


def _picks(is_kept: list[bool]) -> list[Fact]:
    """Two matrices that share out the columns of the p × p identity, and so pick columns of X.

    In whole matrices they stay letters, so that a proof costs the same for any number of columns.
    """
    places = range(len(is_kept))
    both = _PICK_KEPT * _PICK_KEPT.T + _PICK_LEFT * _PICK_LEFT.T
    facts: list[Fact] = [Equation(equal(both, tree.Filled("identity", ("p", "p"))), form="matrices")]
    for symbol, side in ((_PICK_KEPT, True), (_PICK_LEFT, False)):
        rows = (tuple(tree.as_expr(int(r == c)) for c in places if is_kept[c] == side) for r in places)
        facts.append(Meaning(Definition(symbol, tree.Grid(tuple(rows))), form="sums"))
    return facts


def _part(pick: Sym, columns: Sym, betas: Sym) -> list[Definition]:
    bodies = s.DESIGN * pick, pick.T * s.BETAS, pick.T * s.ESTIMATES
    return list(map(Definition, (columns, betas, betas.but(name="b")), bodies))


def split(work: Work, model: Model, left: Sequence[Parameter], description: Text) -> None:
    work.assume(*_picks([p not in left for p in model.parameters]))
    parts = [_part(_PICK_KEPT, KEPT, KEPT_BETAS), _part(_PICK_LEFT, LEFT, LEFT_BETAS)]
    work.declare(*parts[0], *parts[1])
    work.say(
        "Split the design matrix {}: {} holds the {} of {}, and {} the rest. Split the parameters {} and "
        "their estimates {} in the same way.",
        s.DESIGN, LEFT, "column" if len(left) == 1 else "columns", description, KEPT, s.BETAS, s.ESTIMATES,
    )  # fmt: skip
    if not model.is_large:
        picks = [work.scope.definitions[pick] for pick in (_PICK_KEPT, _PICK_LEFT)]
        for line, reason in zip([picks, *parts], ("they pick columns", "kept", "left out"), strict=True):
            work.suppose(tree.Listing(tuple(equal(d.symbol, d.body) for d in line)), reason)
        work.new_display()
    work.recall(s.RESPONSES, FULL_FIT, "the full fit")
    for columns, count in ((KEPT, model.p - len(left)), (LEFT, len(left))):
        width = columns.shape[1]
        work.assume(Meaning(Definition(Sym(width), tree.as_expr(count)), form="sums"))
        work.recall(columns.T * s.RESIDUALS, tree.Filled("zeros", (width, "1")), "the normal equations")


def define_unexplained(work: Work) -> None:
    work.define(UNEXPLAINED, LEFT - KEPT * KEPT_SOLVER * LEFT, text("the residuals of {} on {}", LEFT, KEPT))


def is_pair(model: Model) -> bool:
    """An intercept and two slopes, where sums are plainer than matrices."""
    return model.intercept is not None and model.p == 3


def state_pair(work: Work, model: Model) -> None:
    """Define a pair's corrected sums, and let given figures lead to them."""
    one, two = slope_labels(model)
    columns = dict(zip((one, two, "y"), [*name_predictors(work, model), model.response], strict=True))
    for first, second in ((one, one), (two, two), (one, two), (one, "y"), (two, "y")):
        reason = "corrected squares" if first == second else "corrected products"
        work.define(s.corrected(first, second), cross_sum(columns[first], columns[second]), reason)
    s11, s12, s22 = s.corrected(one, one), s.corrected(one, two), s.corrected(two, two)
    correlation, formula = s12.but(name="r"), s12 / tree.call("sqrt", s11 * s22)
    chain = work.define(correlation, formula, "the predictors' correlation")
    if given := work.setting.given:
        b1, b2 = (p.estimate for p in model.slopes)
        given.relate(
            equal(correlation, formula),
            equal(s.corrected(one, "y"), b1 * s11 + b2 * s12),
            equal(s.corrected(two, "y"), b1 * s12 + b2 * s22),
        )
    if work.knows(correlation) and abs(chain.evaluate()) >= 1 and given:
        raise InputError(
            "The given figures put the two predictors' correlation at or beyond ±1, where no fit exists."
        )
    work.new_display()


class ColumnFits:
    """Regressions among a model's own columns, by both routes, after one pass over the rows."""

    def __init__(self, work: Work, problem: Problem) -> None:
        model, fit = problem.model, problem.sample.fit
        assert fit
        self._work, self._columns = work, [*model.regressors, model.response]
        squares = fit.sse + sum(b * product for b, product in zip(fit.coefficients, fit.xty, strict=True))
        self._products = [[*row, last] for row, last in zip(fit.xtx, fit.xty, strict=True)]
        self._products.append([*fit.xty, squares])
        self._whole = model.regression
        self._triangles: dict[int, Floats] = {}

    def places(self, regression: Regression) -> list[int]:
        """Where its regressors and, last, its response stand among the model's columns."""
        return [self._columns.index(x) for x in (*regression.regressors, regression.response)]

    def exact(self, regression: Regression) -> ExactFit:
        places = self.places(regression)
        return ExactFit([[self._products[row][column] for column in places] for row in places])

    def record(self, regression: Regression) -> None:
        routes = self._work.calculator.routes
        if regression.sse in routes:
            return
        places, exact = self.places(regression), self.exact(regression)
        whole, triangles = self._whole, self._triangles

        def by_qr(run: Run) -> list[Any]:
            if run.number not in triangles:
                # The triangle of a QR factorization has the lengths and angles of the columns themselves.
                triangles[run.number] = np.asarray(np.linalg.qr(run.table(whole.design, whole.response), "r"))
            fitted = QRFit(triangles[run.number][:, places[:-1]], triangles[run.number][:, places[-1]])
            return [*fitted.coefficients, fitted.sse]

        found: dict[Expr, Any] = dict(zip(regression.estimates, exact.coefficients, strict=True))
        routes.record_all(found | {regression.sse: exact.sse}, by_qr)
