"""Follow-through: whether a false step is right once an earlier wrong result is put in."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

from derive.homework.judging.arithmetic import Numbers, is_numeric
from derive.homework.judging.trial import Trial
from derive.model import symbols as s
from derive.model.figures import leaves
from derive.notation.polynomials import combination
from derive.notation.shapes import shape
from numeric import tree
from numeric.indices import free_indices, rename
from numeric.tree import SCALAR, Expr, Sym

_MOST_SLIPS = 8


@dataclass(frozen=True)
class Slipped:
    """The two ends of an earlier equation or chain that is false."""

    left: Expr
    right: Expr
    line: int


def carried_from(
    trial: Trial, numbers: Numbers, slips: list[Slipped], left: Expr, right: Expr
) -> Slipped | None:
    recent = slips[: -_MOST_SLIPS - 1 : -1]
    for slip in recent:
        for put_in in _uses(trial, slip):
            changed = put_in(left), put_in(right)
            if changed != (left, right) and trial.agrees(*changed, data_sets=3):
                return slip
        if any(
            trial.agrees(left - right, gap, data_sets=3)
            for gap in (slip.left - slip.right, slip.right - slip.left)
        ):
            return slip
    results = {slip.left: tree.Group(slip.right) for slip in slips if leaves(slip.left) == [slip.left]}
    if len(results) > 1 and trial.agrees(
        _put(trial, results, left), _put(trial, results, right), data_sets=3
    ):
        return recent[0]
    figures = {numbers.name_of(slip.left): slip.right for slip in slips if is_numeric(slip.right)}
    if figures and numbers.is_right(left, right, slips=figures):
        return (
            next(slip for slip in recent if is_numeric(slip.right))
            if any(is_numeric(x.right) for x in recent)
            else slips[0]
        )
    return None


def _uses(trial: Trial, slip: Slipped) -> Iterator[Callable[[Expr], Expr]]:
    """The ways to put a wrong equation into later work: as it stands, backwards, or solved for one quantity."""
    yield partial(_put, trial, {slip.left: tree.Group(slip.right)})
    if leaves(slip.right) != [slip.right] and not is_numeric(slip.right):
        yield lambda side: tree.substitute(side, {slip.right: slip.left})
    model = trial.vocabulary.course.model
    variants: list[dict[Expr, Expr]] = [{}]
    if model.is_linear and model.intercept and model.slopes and not trial.vocabulary.course.design:
        # The intercept follows a wrong slope.
        means = [
            s.mean_of(x) if isinstance(x, Sym) else s.over_cases(x) / s.N
            for x in (p.regressor for p in model.slopes)
        ]
        rest = combination([p.estimate for p in model.slopes], means)
        variants.append({model.intercept.estimate: tree.Group(s.mean_of(model.response) - rest)})
    for first in variants:
        gap = _put(trial, first, slip.left - slip.right)
        for subject in dict.fromkeys(leaves(gap)):
            if subject != s.N and shape(subject) == SCALAR and shape(gap) == SCALAR:
                at_zero, at_one = (
                    tree.Group(tree.substitute(gap, {subject: x})) for x in (tree.ZERO, tree.ONE)
                )
                solution = tree.Group(at_zero / (at_zero - at_one))
                is_linear = trial.agrees(tree.substitute(gap, {subject: solution}), tree.ZERO)
                if is_linear and (subject == slip.left or not trial.agrees(solution, tree.ZERO)):
                    yield lambda side, first=first, value={subject: solution}: _put(
                        trial, value, _put(trial, first, side)
                    )  # type: ignore[misc]
    if shape(slip.left)[1] == "1" != shape(slip.left)[0]:
        yield from _solved_for_vector(trial, slip)


def _solved_for_vector(trial: Trial, slip: Slipped) -> Iterator[Callable[[Expr], Expr]]:
    gap = tree.substitute(slip.left - slip.right, {s.ESTIMATES: s.BETAS})
    if shape(gap) == s.BETAS.shape:
        at_zero = tree.substitute(gap, {s.BETAS: tree.Filled("zeros", s.BETAS.shape)})
        solution = tree.Group(-(tree.Inverse(tree.Derivative(gap, (s.BETAS,))) * tree.Group(at_zero)))
        yield partial(_put, trial, {s.ESTIMATES: solution, s.BETAS: solution})


def _put(trial: Trial, values: dict[Expr, Expr], expr: Expr) -> Expr:
    """Substitute, also inside the definitions of other symbols, and whatever letter an index has."""
    symbols = [x.family for x in values if isinstance(x, Sym) and not x.indices]
    table = dict(values)
    for old, new in values.items():
        if free_indices(old) == {"i"}:
            table[rename(old, {"i": "j"})] = rename(new, {"i": "j"})

    def put(node: Expr) -> Expr:
        if node in table:
            return table[node]
        return node if isinstance(node, tree.Derivative) else node.map(put)

    return put(trial.vocabulary.spelled_out(expr, symbols, list(values)) if symbols else expr)
