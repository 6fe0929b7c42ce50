"""For a straight line through a few cases, the tables that a student fills in by hand."""

from collections.abc import Sequence

from derive.model import symbols as s
from derive.model.meanings import deviation
from derive.model.problem import Problem
from derive.model.summary_figures import predictors
from derive.steps.page import Cell
from derive.steps.work import Work
from numeric.expression.numerals import number
from numeric.expression.tree import Expr

_MOST_CASES = 12


def _suits(work: Work, problem: Problem) -> bool:
    return work.has_data and problem.model.is_simple and len(problem.sample.table) <= _MOST_CASES


def deviations(work: Work, problem: Problem) -> None:
    """The means, and the deviations from them with their squares and products."""
    if not _suits(work, problem):
        return
    (x,), y = predictors(problem.model), problem.model.response
    dx, dy = deviation(x), deviation(y)
    _table(work, problem, [x, y, dx, dy, dx**2, dx * dy])
    for column in (x, y):
        work.formula(s.mean_of(column), s.over_cases(column) / s.N, "the mean").evaluate()
    for symbol, product in ((s.S_XX, dx**2), (s.S_XY, dx * dy)):
        work.formula(symbol, s.over_cases(product), "definition").evaluate("from the table")
    work.new_display()


def residuals(work: Work, problem: Problem) -> None:
    if _suits(work, problem):
        y, fit = problem.model.response, problem.model.fitted
        _table(work, problem, [y, fit, y - fit, (y - fit) ** 2], repeated=1)


def _table(work: Work, problem: Problem, columns: Sequence[Expr], repeated: int = 0) -> None:
    """Later lines take their sums from its last row, but for the first `repeated`, which they had before."""
    cases, sums = problem.sample.table.cases, [s.over_cases(column) for column in columns]
    values = zip(cases, *map(work.values, columns), strict=True)
    rows: list[Sequence[Cell]] = [[str(case), *map(number, own)] for case, *own in values]
    rows.append(["Sum", *map(work.shown_value, sums)])
    work.table(("Case", *columns), rows, "r" * (len(columns) + 1))
    work.supplies(*sums[repeated:])
