"""The fit without one case, from the full fit alone: the identities, and their numbers."""

from collections.abc import Sequence

import numpy as np

from derive.document import text
from derive.model import symbols as s
from derive.model.meanings import XTX, XTX_INVERSE
from derive.model.model import Model
from derive.model.problem import Problem
from derive.rules.summands import simplified
from derive.steps.work import Work
from derive.topics.common.opening import state_matrices
from derive.topics.common.recurring import define_hat
from numeric.arithmetic.exact import Exact, Floats
from numeric.errors import InputError
from numeric.expression import tree
from numeric.expression.tree import WITHOUT, Sym
from numeric.fits import leave_one_out
from numeric.fits.least_squares import ExactFit
from numeric.two_routes import Routes

DELETED_RESIDUAL = Sym("d", indices=("i",))
DELETED_ESTIMATES = Sym("b", WITHOUT, ("i",), shape=("p", "1"))
PRESS = Sym("PRESS")
LEVERAGE_FORM = s.CASE_ROW.T * XTX_INVERSE * s.CASE_ROW


def state_leverage(work: Work, model: Model) -> None:
    state_matrices(work, model)
    work.say("Write case {}'s row of {} as the column {}.", Sym("i"), s.DESIGN, s.CASE_ROW)
    define_hat(work)
    work.define(s.LEVERAGE, LEVERAGE_FORM, text("the leverage, a diagonal element of {}", s.HAT)).mark(
        "leverage"
    )
    work.remember(LEVERAGE_FORM, s.LEVERAGE, text("definition of {}", s.LEVERAGE))


def derive_deleted_fit(work: Work, model: Model) -> None:
    x, h, e, d, y = s.CASE_ROW, s.LEVERAGE, s.RESIDUAL, DELETED_RESIDUAL, model.response
    left, right = XTX - x * x.T, s.DESIGN.T * s.RESPONSES - x * y
    work.section("The fit without a case")
    work.say(
        "Leaving the case out takes its terms from both sides of the normal equations: their matrix becomes "
        "{} and their right side {}. Unless the leverage is 1, that matrix has an inverse, so there is just "
        "one solution:",
        left, right,
    )  # fmt: skip
    inverse = XTX_INVERSE + (XTX_INVERSE * x * x.T * XTX_INVERSE) / (1 - h)
    work.derive(left * inverse, tree.Filled("identity", ("p", "p")), using=[LEVERAGE_FORM])
    work.say("Write down the solution, and multiply through to verify it.")
    work.mark("deleted_residual")
    work.define(d, e / (1 - h), "the residual, enlarged")
    work.define(DELETED_ESTIMATES, s.ESTIMATES - XTX_INVERSE * x * d, "the estimates without the case")
    work.remember(x.T * s.ESTIMATES, y - e)
    known = [DELETED_ESTIMATES, LEVERAGE_FORM, XTX * s.ESTIMATES, x.T * s.ESTIMATES]
    chain = work.derive(left * DELETED_ESTIMATES, right + x * (e - (1 - h) * d), using=known)
    chain.put_in({(1 - h) * d: e}, text("since {}", tree.equal((1 - h) * d, e)), simplified)
    work.say(
        "So {} is the fit without the case. Its error in predicting the case is the deleted residual {}:",
        DELETED_ESTIMATES,
        d,
    )
    chain = work.derive(y - x.T * DELETED_ESTIMATES, e + h * d, using=known)
    chain.derive(e / (1 - h), using=[d]).box().mark("deleted_residual")


def confirm_differences(
    routes: Routes, values: Floats, runs: Sequence[Floats], scale: Floats | float
) -> None:
    """Confirm differences of numbers as large as `scale`. All runs may round a 0 to the same last bit."""
    offset = 1e-4 * scale
    routes.confirm(values + offset, [run + offset for run in runs])


class Deletions:
    """One fit's numbers by the identities. `tables` are its columns as floats, in each of the runs."""

    def __init__(self, routes: Routes, fit: ExactFit, columns: Sequence[Exact], tables: list[Floats]) -> None:
        self._routes, self._tables, self._fit = routes, tables, fit
        self.found = leave_one_out.by_identities(fit, columns, tables[0])

    def refit(self, notable: Sequence[int]) -> tuple[list[int], list[leave_one_out.Deleted]]:
        """Confirm the identities by refits: without every case if they are few, else the notable ones."""
        rows = list(range(len(self.found.error)))
        if len(rows) > leave_one_out.ALL_CHECKED:
            rows = sorted({*notable, *self.found.delicate})
        runs = [leave_one_out.by_refitting(table, rows) for table in self._tables]
        response, changes = np.abs(self._tables[0][:, -1]).max(), np.abs(self.found.change).max(axis=0)
        estimates = np.abs(np.array(self._fit.coefficients, dtype=float)) + changes
        scales = {"residual": response, "error": response, "change": estimates}
        for name, values, *others in zip(self.found._fields, self.found.take(rows), *runs, strict=True):
            confirm_differences(self._routes, values, others, scales.get(name, 0))
        return rows, runs

    def press(self, notable: Sequence[int]) -> tuple[float, int]:
        """PRESS, and the number of refits that confirm it."""
        value, (rows, runs) = float(self.found.error @ self.found.error), self.refit(notable)
        pairs = zip(self._tables, runs, strict=True)
        self._routes.confirm(value, [leave_one_out.press_by_qr(table, rows, run) for table, run in pairs])
        return value, len(rows)


def deletions(work: Work, problem: Problem) -> Deletions:
    """The deletions from the model's own fit. A case with leverage 1 is refused."""
    model, sample, routes = problem.model, problem.sample, work.calculator.routes
    assert sample.fit
    columns = [*sample.regressors, routes.column(model.response, len(sample.table))]
    tables = routes.float_tables(model.regression.design, model.response)
    try:
        return Deletions(routes, sample.fit, columns, tables)
    except leave_one_out.FullLeverage as error:
        raise InputError(
            f"Case {sample.table.cases[error.row]} has leverage 1: the fit passes through it whatever its "
            "response, and the model cannot be fitted without it. Leave out the case, or the term that it "
            "alone determines."
        ) from None


def say_refitted(work: Work, refits: int, count: int) -> None:
    which = "each case in turn" if refits == count else f"each of the {refits} most notable cases"
    work.say("Really refitting without {} gives the same numbers as the identities.", which)
