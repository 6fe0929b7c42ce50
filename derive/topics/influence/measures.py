"""The measures of influence on the data: the table, the cut-offs, the plots, and one case in full."""

from collections.abc import Sequence
from itertools import chain
from typing import Any

import numpy as np

from derive.document import Bullets, Figure, Text, listed, text
from derive.model import symbols as s
from derive.model.problem import Problem
from derive.plot_layers import Note, Plot, Points, Rule
from derive.steps.graph import is_within
from derive.steps.page import Cell
from derive.steps.work import Work
from derive.topics.common.cases import MOST_ROWS_SHOWN, case_table, largest_first, shown_rows
from derive.topics.common.decision import decimal, level, require_error
from derive.topics.common.without_one_case import DELETED_RESIDUAL, deletions, say_refitted
from derive.topics.influence import one_case
from derive.topics.influence.identities import COOK, DELETED_MSE, DFFITS, STUDENTIZED, STUDENTIZED_DELETED
from numeric.arithmetic.exact import Floats
from numeric.errors import InputError
from numeric.expression import tree
from numeric.expression.numerals import number, words
from numeric.expression.tree import Expr, Relation, call
from numeric.fits.leave_one_out import influence_measures
from numeric.probability.distributions import quantile

_COLUMNS = {
    "leverage": s.LEVERAGE,
    "studentized": STUDENTIZED,
    "studentized_deleted": STUDENTIZED_DELETED,
    "dffits": DFFITS,
    "cooks_distance": COOK,
}
_LABELS = {
    "leverage": "The leverage",
    "studentized": "The studentized residual",
    "studentized_deleted": "The studentized deleted residual",
    "dffits": "DFFITS",
    "cooks_distance": "Cook's distance",
    "dfbetas": "Some DFBETAS",
}
_MOST_NAMED, _MOST_LABELLED, _MOST_POINTS, _MOST_DFBETAS = 6, 3, 2_000, 5
_ROUNDING = 1 + 1e-12
"""A measure that equals its cut-off must not pass it by rounding."""


class Measures:
    def __init__(self, work: Work, problem: Problem, case: int | None) -> None:
        assert problem.sample.fit
        self.work, self.model, self.fit = work, problem.model, problem.sample.fit
        self.cases = problem.sample.table.cases
        self.chosen = chosen = None if case is None else _row_of(problem, case)
        require_error(work)
        self.deletions = deletions(work, problem)
        self.deleted = self.deletions.found
        for row in np.flatnonzero(self.deleted.sse <= 1e-60 * float(self.fit.sse)):
            raise InputError(
                f"Without case {self.cases[row]} the model fits every other case exactly, so the deleted "
                "variance is 0 and the studentized deleted residual is undefined."
            )
        self.measures = influence_measures(self.deleted, self.fit)
        self.sizes = {name: np.abs(values) for name, values in self.measures.items()}
        self.sizes["dfbetas"] = self.sizes["dfbetas"].max(axis=1)
        self.focus = int(self.sizes["cooks_distance"].argmax()) if chosen is None else chosen
        leaders = zip(*(largest_first(size)[:MOST_ROWS_SHOWN] for size in self.sizes.values()), strict=True)
        self.notable = list(dict.fromkeys([self.focus, *chain.from_iterable(leaders)]))[:MOST_ROWS_SHOWN]

    def report(self, alpha: float) -> dict[str, Any]:
        if self.work.asks(*self.measures):
            self._asked_measures(alpha)
        if self.work.asks("cases", "outliers") or not self.work.asks(*self.measures):
            self._tables()
            self._cut_offs(alpha)
        with self.work.answering("plot"):
            self._plots()
        self._one_case()
        return {name: values.tolist() for name, values in {**self.measures, "cases": self.cases}.items()}

    def _asked_measures(self, alpha: float) -> None:
        """Each measure on its own: for the chosen cases in full, or else in a table, and then its cut-off."""
        work = self.work
        work.section("The measures for these data")
        for name, formula, reason in self._rules(alpha):
            if not (keys := [key for key in work.setting.asked if is_within(key, name)]):
                continue
            for key in keys:
                with work.answering(key):
                    rows = self._rows_asked(key)
                    for row in rows:
                        self.deletions.refit([row])
                        one_case.work_out(work, self.model, self._case(row), name)
                    if not rows:
                        self._table_of(name)
                    verdict = self._verdict(name, self._limit(formula, reason), rows)
                    work.say("{}{}", () if rows else self._largest(name), verdict)

    def _limit(self, formula: Expr, reason: str) -> float:
        return (
            float(formula.value)
            if isinstance(formula, tree.Num)
            else self.work.chain(formula).evaluate(reason)
        )

    def _largest(self, name: str) -> Text:
        at = int(self.sizes[name].argmax())
        return text(
            "The largest in size is {}, for case {}. ", words(self.sizes[name][at]), int(self.cases[at])
        )

    def _case(self, row: int) -> one_case.Case:
        measures = {name: values[row] for name, values in self.measures.items()}
        return one_case.Case(
            int(self.cases[row]), self.deleted.residual[row], self.deleted.change[row], measures
        )

    def _rows_asked(self, key: str) -> list[int]:
        place = key.partition(".")[2].partition(".")[0]
        if place.isdigit() and 0 < int(place) <= len(self.cases):
            return [int(place) - 1]
        return [] if self.chosen is None else [self.chosen]

    def _table_of(self, name: str) -> None:
        columns: dict[Any, Any] = {"Case": self.cases}
        if name == "dfbetas":
            columns |= dict(zip(self.model.estimates, self.measures[name].T, strict=True))
        else:
            columns |= {s.RESIDUAL: self.deleted.residual} if name != "leverage" else {}
            columns |= {s.LEVERAGE: self.measures["leverage"], _COLUMNS[name]: self.measures[name]}
        ranked = largest_first(self.sizes[name])
        self.deletions.refit([*shown_rows(len(self.cases), ranked)])
        case_table(self.work, columns, ranked, "with the largest values")

    def _verdict(self, name: str, limit: float, rows: Sequence[int] = ()) -> Text:
        if rows:
            return verdict_on_case(name, self.sizes[name][rows[0]], limit, f"case {self.cases[rows[0]]}")
        return text(
            "{} exceeds {} for {}.", _LABELS[name], _size(name, limit), self._beyond(name, limit * _ROUNDING)
        )

    def _tables(self) -> None:
        work, count, which = self.work, len(self.cases), "that stand out most on some measure"
        work.section("The measures for these data", answers="cases")
        work.show(s.N, s.P, s.SSE, s.MSE)
        columns = {s.RESIDUAL: self.deleted.residual, DELETED_RESIDUAL: self.deleted.error}
        columns |= {symbol: self.measures[name] for name, symbol in _COLUMNS.items()}

        case_table(work, {"Case": self.cases, **columns}, self.notable, which)
        dfbetas, p = self.measures["dfbetas"], self.model.p
        kept = sorted(largest_first(np.abs(dfbetas).max(axis=0))[:_MOST_DFBETAS])
        some = f"the {len(kept)} of the {p} estimates that a case moves most"
        work.say("DFBETAS, for {}:", "each estimate" if len(kept) == p else some)
        columns = {self.model.estimates[at]: dfbetas[:, at] for at in kept}
        case_table(work, {"Case": self.cases, **columns}, self.notable, which)
        rows, _ = self.deletions.refit([*shown_rows(count, self.notable)])
        say_refitted(work, len(rows), count)

    def _rules(self, alpha: float) -> list[tuple[str, Expr, str]]:
        count, p = len(self.cases), self.model.p
        if np.isnan(quantile("t", 1 - alpha / (2 * count), count - p - 1)):
            raise InputError(f"--alpha is too small to share among {count:,} cases.")
        return cut_offs(alpha)

    def _cut_offs(self, alpha: float) -> None:
        work = self.work
        work.section("Which cases stand out", answers="outliers")
        rules = ((name, formula, reason) for name, formula, reason in self._rules(alpha) if reason)
        work.add(Bullets(tuple(self._verdict(x, work.chain(cut).evaluate(why)) for x, cut, why in rules)))
        work.say(
            "The cut-offs for DFFITS and DFBETAS are meant for large data sets; for small ones 1 is usual. "
            "A case beyond a cut-off calls for a look, and is not for that reason to be dropped."
        )

    def _beyond(self, name: str, limit: float) -> Text:
        total, most = (
            int((self.sizes[name] > limit).sum()),
            MOST_ROWS_SHOWN if self.work.asks(name) else _MOST_NAMED,
        )
        named = [str(self.cases[at]) for at in largest_first(self.sizes[name])[: min(total, most)]]
        more = [f"{total - len(named):,} more"] * (total > len(named))
        return text("case{} {}", "s" * (total > 1), listed([*named, *more])) if total else ("no case",)

    def _plots(self) -> None:
        count, cook = len(self.cases), self.measures["cooks_distance"]
        ranked = largest_first(cook)
        drawn = np.unique(
            [*self.notable, *ranked[:_MOST_POINTS], *range(0, count, 1 + count // _MOST_POINTS)]
        )

        def plot(x_label: str, y_label: str, x: Any, y: Floats, *rules: Rule) -> Plot:
            notes = (Note(x[at], y[at], str(self.cases[at])) for at in ranked[:_MOST_LABELLED])
            return Plot(x_label, y_label, [*rules, Points(x[drawn], y[drawn]), *notes])

        leverage, residual = self.measures["leverage"], self.measures["studentized_deleted"]
        limit = Rule(2 * self.model.p / count, is_vertical=True)
        outlying = plot("Leverage", "Studentized deleted residual", leverage, residual, Rule(0), limit)
        thinned = f" {len(drawn):,} of the {count:,} cases are drawn." * (len(drawn) < count)
        caption = text(
            "Influence on the fit of {}. The vertical line is twice the mean leverage, and the numbered "
            "cases have the largest Cook's distances.{}",
            self.model.response_name, thinned,
        )  # fmt: skip
        self.work.add(Figure((outlying, plot("Case", "Cook's distance", self.cases, cook)), caption, 2))

    def _one_case(self) -> None:
        work, at, model = self.work, self.focus, self.model
        case, count = int(self.cases[at]), len(self.cases)
        work.section("The fit with and without case {}", case, answers="without_case")
        # The leverage has enough digits to give 1 − h.
        e, slack = number(self.deleted.residual[at], 6), float(self.deleted.slack[at])
        h = number(1 - decimal(slack), 6 - int(np.log10(slack)))
        deleted_mse, sse = self.deleted.sse[at] / (count - model.p - 1), number(self.deleted.sse[at])
        if at not in self.deleted.delicate:
            sse = Relation(work.number(s.SSE, 6) - tree.Group(e) ** 2 / (1 - h), "≈", sse)
        work.say(
            "The case has the residual {} and the leverage {}. So the other cases predict it with the "
            "error {}, and leave the error sum of squares {}.",
            e, h, Relation(e / (1 - h), "≈", number(self.deleted.error[at])), sse,
        )  # fmt: skip
        dfbetas, rows = self.measures["dfbetas"][at], list[list[Cell]]()
        for k, (p, b) in enumerate(zip(model.parameters, self.fit.coefficients, strict=True)):
            without = float(b) - self.deleted.change[at, k]
            rows.append([p.estimate, p.label, number(b, 5), number(without, 5), number(dfbetas[k])])
        mses = work.number(s.MSE, 5), number(deleted_mse, 5)
        rows.append([text("{}, {}", s.MSE, DELETED_MSE), "", *mses, ""])
        work.table(("", "Term", "All cases", f"Without case {case}", "DFBETAS"), rows, "llrrr")
        cook, most = self.measures["cooks_distance"], model.estimates[int(np.abs(dfbetas).argmax())]
        rank = f"{(cook > cook[at]).sum() + 1} of {count:,}"
        own_move, most_move = (words(self.sizes[name][at]) for name in ("dffits", "dfbetas"))
        work.say(
            "Its Cook's distance, {}, ranks {}. It moves its own fitted value of {} by {} standard errors, "
            "and of the estimates it moves {} most, by {} standard errors.",
            words(cook[at]), rank, model.response_words, own_move, most, most_move,
        )  # fmt: skip


def cut_offs(alpha: float) -> list[tuple[str, Expr, str]]:
    """Each measure with its cut-off. That of the studentized residual is only a rule of thumb."""
    share = 1 - level(alpha) / (2 * s.N)
    outlier, median = call("t", share, s.N - s.P - 1), call("F", tree.Num("0.5"), s.P, s.N - s.P)
    return [
        ("leverage", (2 * s.P) / s.N, "twice the mean leverage"),
        ("studentized", tree.TWO, ""),
        ("studentized_deleted", outlier, "Bonferroni's outlier test"),
        ("dffits", 2 * call("sqrt", s.P / s.N), "for DFFITS"),
        ("cooks_distance", median, "the median, for Cook's distance"),
        ("dfbetas", 2 / call("sqrt", s.N), "for DFBETAS"),
    ]


def _size(name: str, limit: float) -> str:
    return words(decimal(limit)) + " in size" * (name not in ("leverage", "cooks_distance"))


def verdict_on_case(name: str, size: float, limit: float, case: str) -> Text:
    is_beyond = size > limit * _ROUNDING
    verb, outcome = ("exceeds", "stands") if is_beyond else ("does not exceed", "does not stand")
    label = _LABELS[name] if is_beyond else _LABELS[name].replace("Some", "The largest")
    return text("{} {} {}, so {} {} out on this measure.", label, verb, _size(name, limit), case, outcome)


def _row_of(problem: Problem, case: int) -> int:
    assert problem.table is not None
    if not 1 <= case <= len(problem.table):
        raise InputError(
            f"There is no case {case}: the cases of {problem.table.name} run from 1 to {len(problem.table)}."
        )
    rows = np.flatnonzero(problem.sample.table.cases == case)
    if not len(rows):
        raise InputError(f"Case {case} has a missing value, so it is in no fit.")
    return int(rows[0])
