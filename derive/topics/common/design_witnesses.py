"""What a design's steps are checked on, and where its numbers come from."""

from fractions import Fraction
from functools import partial
from random import Random

import numpy as np

from derive.model import symbols as s
from derive.model.design import Design, Slots, scope_of_design
from derive.model.design_layout import Layout, filled
from derive.model.example_data import GENERATED
from derive.model.experiment import Experiment, Observations
from derive.model.setting import Setting
from derive.scope.proof_cache import DRAWN, ProofCache
from derive.scope.scope import Scope
from derive.steps.verifier import VerificationError, Verifier
from derive.steps.work import Work
from numeric.arithmetic.exact import Exact
from numeric.expression.tree import Expr, Relation
from numeric.fits.design_cells import Cells
from numeric.two_routes import Routes
from numeric.witness import FLOATS, Comparison
from numeric.witness.indexed_arrays import aligned

_TOLERANCE = 1e-9
_WITNESS_LEVELS = {2: (4, 5), 3: (3, 4, 2), 4: (3, 4, 2, 2), 5: (3, 2, 3, 2, 2)}
"""By the number of indices; beyond these, two each. An expectation costs the square of the cases."""


class DesignVerifier(Verifier):
    """Evaluates in floats, since balls are too slow for so many arrays. The responses lie in [0, 1]."""

    arithmetic = FLOATS

    def compare(self, scope: Scope, equation: Relation) -> Comparison:
        (left, right), _ = aligned(list(map(self.evaluator(scope).evaluate, equation.children)))
        gap = float(np.max(np.abs(left - right) / (1 + np.abs(left))))
        return Comparison("agree" if gap < _TOLERANCE else "differ")

    def assumptions(self, equation: Relation) -> tuple[str, ...]:
        errors = super().assumptions(equation)
        if errors and len(self.setting.scope.moments.families) > 1:
            return (*errors, "the random terms have mean zero, and are uncorrelated with one another")
        return errors


def _corner(design: Design, data: Observations | None) -> Layout:
    """The first few levels of each factor."""
    most = np.array(_WITNESS_LEVELS.get(len(design.slots), (2,) * len(design.slots)))
    if data is None:
        random, positions = Random(0), np.indices(tuple(most)).reshape(len(most), -1)
        return filled(design, positions, [Fraction(random.randrange(1000), 1000) for _ in positions.T])
    positions = data.positions.copy()
    if not design.is_balanced:
        # The largest groups, cut to different sizes, so that the corner is unbalanced too.
        positions[0] = np.argsort(np.argsort(-np.bincount(positions[0]), kind="stable"))[positions[0]]
    lost = 0 if design.is_balanced else np.outer([0, 1], positions[0])
    rows = np.flatnonzero((positions + lost < most[:, None]).all(axis=0))
    values = data.responses.take(rows).fractions()
    low, high = min(values), max(values)
    return filled(design, positions[:, rows], [(value - low) / (high - low or 1) for value in values])


def start(experiment: Experiment, verified: ProofCache | None = None, asked: tuple[str, ...] = ()) -> Work:
    design, data = experiment.design, experiment.data
    scope = scope_of_design(design)
    corner, checked_on, routes = _corner(design, data), GENERATED, None
    if data:
        used, rows = corner.positions.shape[1], len(data.responses)
        checked_on = data.table.name if used == rows else f"{used} of the {rows:,} rows of {data.table.name}"
        checked_on = checked_on if verified is None else DRAWN
        sizes = zip(design.counts, data.positions.max(axis=1).tolist(), strict=True)
        routes = Routes({count.family: Fraction(last + 1) for count, last in sizes}, scope.definitions)
        if not design.is_balanced:
            routes.assign(design.counts[1].family, Exact.of(np.bincount(data.positions[0]).tolist()))
    elif experiment.figures:
        routes = Routes({}, scope.definitions)
    lengths = partial(design.lengths, sizes=corner.sizes)
    work = Work(
        Setting(
            scope, corner.values, lengths, checked_on, routes, verified=verified, course=design, asked=asked
        )
    )
    work.verifier = DesignVerifier(work.setting)
    return work


def record_squares(routes: Routes, design: Design, cells: Cells, responses: Exact) -> None:
    """Exactly from the cell totals, and in floats from the deviations that define them."""
    forms = {design.sum_of_squares(source): design.contrast(source) for source in design.sources}
    forms |= {s.SSE: design.residual_contrast, s.SSTO: [(1, design.slots), (-1, ())]}
    y = design.observation().but(indices=("i",))
    # A shift changes no sum of squares, and spares the floats a large common part.
    routes.assign(y.family, responses - responses[0])
    exact: dict[Expr, Fraction] = dict(
        zip(forms, cells.exact_squares(list(forms.values()), responses), strict=True)
    )
    routes.record_all(exact, lambda run: cells.float_squares(list(forms.values()), run.value(y).ravel()))


def confirm_by_traces(design: Design, cells: Cells, table: dict[Slots, dict[Slots, Fraction]]) -> None:
    """`table` has each variance's coefficient in each expected mean square. The error has every slot."""
    random = {x: design.centered_slots(x) for x in design.sources if design.is_random(x)} | {design.slots: ()}
    for source, coefficients in table.items():
        form = design.residual_contrast if source == design.slots else design.contrast(source)
        freedom, rows = cells.trace(form, design.slots), cells.trace([(1, ())], ())
        for term, centered in random.items():
            expected = float(coefficients.get(term, 0))
            if abs(cells.trace(form, term, centered) / freedom - expected) > _TOLERANCE * rows:
                raise VerificationError(f"a trace on the design does not confirm the coefficient {expected}")
