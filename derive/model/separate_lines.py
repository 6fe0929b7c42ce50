"""The models y ~ x * group and y ~ x + group, in terms of the line that was fitted to each group alone."""

import re
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import lru_cache
from itertools import combinations_with_replacement
from typing import NamedTuple

import numpy as np

from derive.document import Text, listed, text
from derive.model import example_data
from derive.model import symbols as s
from derive.model.assignments import Assignments, pairs
from derive.model.building import Typed
from derive.model.grouped_figures import Formula, GroupedFigures, grouped_key
from derive.model.level_contrasts import combined
from derive.model.meanings import XTX_INVERSE
from derive.model.model import Model
from derive.model.reported_figures import covariance
from derive.syntax.wilkinson import columns_in
from numeric.errors import InputError
from numeric.expression import tree
from numeric.expression.numerals import exactly
from numeric.expression.tree import Definition, Entry, Expr, Sym, call, equal
from numeric.tables import Table

MOST_LINES = 4


class _Line(NamedTuple):
    """One group's quantities, each under the name by which it is given."""

    n: Sym
    b0: Sym
    b1: Sym
    sse: Sym
    mse: Sym
    xbar: Sym
    ybar: Sym
    sum_y: Sym
    sum_y2: Sym
    sxx: Sym
    sxy: Sym
    syy: Sym
    se_b0: Sym
    se_b1: Sym
    var_b0: Sym
    var_b1: Sym
    cov_b0_b1: Sym

    @classmethod
    def of(cls, j: str) -> "_Line":
        estimates = f"b_0{j}", f"b_1{j}"
        symbols = (
            s.N.but(label=j),
            *(Sym("b", at + j) for at in "01"),
            *(x.but(label=j) for x in (s.SSE, s.MSE)),
            *(Sym(name, accent="bar", of=j) for name in "XY"),
            *(Sym(name, j) for name in "TU"),
            *(Sym("S", label, of=j) for label in ("xx", "xy", "yy")),
            *(Sym("s", mark=mark, of=b) for mark in ("", "2") for b in estimates),
            Sym("s", of=",".join(estimates)),
        )
        return cls._make(symbols)

    @property
    def intercept_factor(self) -> Sym:
        """What multiplies the error variance in that of the intercept."""
        return Sym("h", self.n.label)


def _groups_named(given: Assignments | None) -> list[str]:
    """As in sse[north], in the order of their first figures."""
    found = (re.fullmatch(r"([^\[]+)\[(.+)\]", name) for name in pairs(given, "given") if "[" in name)
    own = (x for x in found if x and grouped_key(x[1]) in map(grouped_key, _Line._fields))
    return list(dict.fromkeys(x[2].strip() for x in own))


class SeparateLines(GroupedFigures):
    """The groups are numbered from 1, in the order of the factor's levels."""

    least_size = 3

    def __init__(self, model: Model) -> None:
        self._model = model
        ((self.factor, self.levels),) = model.levels.items()
        (numeric,) = (x for x in model.terms if not any(part.is_factor for part in x.parts))
        self._x = model.of_term(numeric)[0].regressor
        places = [str(at + 1) for at in range(len(self.levels))]
        # Levels that are called 1, 2, ... keep those numbers, in whatever order they come.
        self._lines = list(map(_Line.of, self.levels if sorted(self.levels) == places else places))
        within = (x for line in self._lines for x in self._within(line))
        own = self._estimates() if len(model.terms) == 3 else self._with_one_slope()
        self.formulas = dict((*self._pooled(), *within, *own))

    @staticmethod
    def of(model: Model, given: Assignments | None) -> "SeparateLines | None":
        if not _groups_named(given):
            return None
        kinds = sorted(sorted(part.is_factor for part in term.parts) for term in model.terms)
        count = sum(map(len, model.levels.values()))
        forms = (([[False], [False, True], [True]], 2 * count), ([[False], [True]], count + 1))
        if (kinds, model.p) not in forms or not model.intercept:
            raise InputError(
                "The figures of each group's own line need a model such as y ~ x * group or y ~ x + group."
            )
        if count > MOST_LINES:
            raise InputError(f"The figures may be those of up to {MOST_LINES} lines.")
        return _separate_lines(model)

    def quantities(self) -> dict[str, Expr]:
        each = zip(self.levels, self._lines, strict=True)
        return {f"{name}[{level}]": x for level, line in each for name, x in line._asdict().items()}

    @property
    def advice(self) -> str:
        return (
            "Give each group's n, b0, b1 and sse, with se_b1 and cov_b0_b1 or with sxx and xbar, as in "
            f"n[{self.levels[0]}]. The total sum of squares needs sum_y and sum_y2 too."
        )

    def legend(self, figures: Sequence[Expr], indices: str) -> Text:
        line, index = _Line.of(indices[0]), Sym(indices[0])
        numbered = [f"{level} ({at})" for at, level in enumerate(self.levels, 1)]
        are_named = self.levels != [x.n.label for x in self._lines]
        opening = text(
            "A line was fitted to each level {} of {} alone{}. It has {} cases, the slope {} and the "
            "intercept {}, whose variance is {}.",
            index, self.factor, f": {', '.join(numbered)}" * are_named, line.n, line.b1, line.b0,
            s.SIGMA2 * line.intercept_factor,
        )  # fmt: skip
        meanings = {"sum_y": "the sum of its responses", "sum_y2": "the sum of their squares"}
        used = [name for name in meanings if any(getattr(x, name) in figures for x in self._lines)]
        more = listed([text("{} is {}", getattr(line, name), meanings[name]) for name in used])
        return opening + text(" {}.", more) * bool(used)

    def definitions(self) -> Iterator[Definition]:
        model, found = self._model, dict[Sym, Expr]()
        for level, line in zip(self.levels, self._lines, strict=True):
            member, y = self._indicator(self.factor, level), model.response
            dx, dy = self._x - line.xbar, y - line.ybar
            sums = {line.n: tree.ONE, line.sum_y: y, line.sum_y2: y**2, line.sxx: dx**2, line.sxy: dx * dy}
            found |= {symbol: s.over_cases(member * body) for symbol, body in sums.items()}
            found[line.xbar] = s.over_cases(member * self._x) / line.n
            found[line.syy] = s.over_cases(member * dy**2)
            found[line.se_b0], found[line.se_b1] = call("sqrt", line.var_b0), call("sqrt", line.var_b1)
            for relation, _ in self._within(line):
                assert isinstance(relation.left, Sym)
                found.setdefault(relation.left, relation.right)
        for (row, p), (column, q) in combinations_with_replacement(enumerate(model.parameters, 1), 2):
            if p is not q:
                found[covariance(p, q)] = s.MSE * Entry(XTX_INVERSE, str(row), str(column))
        return (Definition(*pair) for pair in found.items())

    def _within(self, line: _Line) -> Iterator[Formula]:
        """The first formula for a symbol that is no sum over the cases defines it."""
        yield equal(line.mse, line.sse / (line.n - 2)), "the group's own error mean square"
        yield equal(line.var_b1, line.mse / line.sxx), "the variance of its slope"
        yield equal(line.var_b0, line.mse * line.intercept_factor), "the variance of its intercept"
        yield equal(line.var_b1, line.se_b1**2), "the variance of its slope"
        yield equal(line.var_b0, line.se_b0**2), "the variance of its intercept"
        yield equal(line.cov_b0_b1, -(line.xbar * line.var_b1)), "their covariance"
        yield equal(line.ybar, line.sum_y / line.n), "the group's mean"
        yield equal(line.syy, line.sum_y2 - line.sum_y**2 / line.n), "about the group's mean"
        yield equal(line.b1, line.sxy / line.sxx), "the group's slope"
        yield equal(line.b0, line.ybar - line.b1 * line.xbar), "the group's intercept"
        yield equal(line.sse, line.syy - line.b1**2 * line.sxx), "about the group's line"
        factor = 1 / line.n + line.xbar**2 / line.sxx
        yield equal(line.intercept_factor, factor), "the intercept's variance, per unit of error variance"

    def _pooled(self) -> Iterator[Formula]:
        y, lines = self._model.response, self._lines
        yield equal(s.N, tree.add(x.n for x in lines)), "the cases in all the groups"
        yield equal(s.over_cases(y), tree.add(x.sum_y for x in lines)), "over all the groups"
        yield equal(s.over_cases(y**2), tree.add(x.sum_y2 for x in lines)), "over all the groups"

    def _estimates(self) -> Iterator[Formula]:
        """Each estimate combines the groups' intercepts or their slopes, and the groups are independent."""
        model, lines = self._model, self._lines
        yield equal(s.SSE, tree.add(x.sse for x in lines)), "the model fits each group's own line"
        is_slope = [self._x in p.regressor.walk() for p in model.parameters]
        codes = np.array([self._codes({self.factor: level}) for level in self.levels])
        solved = np.linalg.inv(np.vstack([codes * ~np.array(is_slope), codes * is_slope])) * len(lines)
        weights = [
            tuple(Fraction(round(x), len(lines)) for x in row[own * len(lines) :][: len(lines)])
            for row, own in zip(solved, is_slope, strict=True)
        ]
        for b, own, row in zip(model.estimates, is_slope, weights, strict=True):
            reason = f"from the groups' {'slopes' if own else 'intercepts'}"
            yield equal(b, combined(row, [x.b1 if own else x.b0 for x in lines])), reason
        for i, j in combinations_with_replacement(range(model.p), 2):
            shares = (u * v for u, v in zip(weights[i], weights[j], strict=True))
            terms = [_share(x, w, is_slope[i] + is_slope[j]) for x, w in zip(lines, shares, strict=True) if w]
            spread, reason = s.MSE * tree.add(terms), "the groups are independent, with one variance"
            if i == j:
                yield equal(call("s", model.estimates[i]), call("sqrt", spread)), reason
            else:
                yield equal(covariance(model.parameters[i], model.parameters[j]), spread), reason

    def _with_one_slope(self) -> Iterator[Formula]:
        """Each line passes through its group's means, which are uncorrelated with the common slope."""
        model, lines = self._model, self._lines
        (slope,) = (p for p in model.parameters if p.regressor == self._x)
        b, total, levels = (
            slope.estimate,
            tree.add(x.sxx for x in lines),
            [p for p in model.parameters if p is not slope],
        )
        yield equal(b, tree.add(x.sxy for x in lines) / total), "the common slope"
        yield equal(b, tree.add(x.sxx * x.b1 for x in lines) / total), "a weighted mean of the groups' slopes"
        errors = [*(x.sse for x in lines), *(x.sxx * (x.b1 - b) ** 2 for x in lines)]
        yield equal(s.SSE, tree.add(errors)), "the groups' own errors, and what one slope adds"
        yield (
            equal(call("s", b), call("sqrt", s.MSE / total)),
            "the groups are independent, with one variance",
        )
        codes = np.delete(
            [self._codes({self.factor: x}) for x in self.levels], model.parameters.index(slope), 1
        )
        for p, row in zip(levels, np.linalg.inv(codes) * len(lines), strict=True):
            weights = tuple(Fraction(round(x), len(lines)) for x in row)
            height, shift = (
                combined(weights, own) for own in ([x.ybar for x in lines], [x.xbar for x in lines])
            )
            yield equal(p.estimate, height - b * shift), "each line passes through its group's means"
            shares = [exactly(w**2) / x.n for x, w in zip(lines, weights, strict=True) if w]
            spread = tree.add([*shares, shift**2 / total])
            yield (
                equal(call("s", p.estimate), call("sqrt", s.MSE * spread)),
                "the means are uncorrelated with the slope",
            )


def _share(line: _Line, weight: Fraction, slopes: int) -> Expr:
    """A group's part of the covariance of two estimates, of which so many are slopes, over σ²."""
    term = (line.intercept_factor, line.xbar / line.sxx, 1 / line.sxx)[slopes]
    term = term if abs(weight) == 1 else exactly(abs(weight)) * term
    return term if (weight > 0) != (slopes == 1) else -term


_separate_lines = lru_cache(maxsize=16)(SeparateLines)


def rows_in_groups(
    typed: Typed, given: Assignments | None, levels: tuple[tuple[str, str], ...]
) -> Table | None:
    """Rows in which the figures' groups are the levels of the marked predictor, or else of the second."""
    columns = [] if given is None or typed.is_equation else columns_in(typed.side)
    if len(columns) != 2 or not (groups := _groups_named(given)):
        return None
    if not levels and len(groups) < 2:
        raise InputError("Give the figures of at least two groups' lines, as in b1[1] and b1[2].")
    factor = next((name for marked in typed.marked for name in columns_in(marked)), columns[1])
    return example_data.with_levels(typed, levels or ((factor, "|".join(sorted(groups))),))
