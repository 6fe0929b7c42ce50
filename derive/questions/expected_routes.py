"""Questions that expect a route which the search would not take, since a definition gives a shorter one."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from derive.document import text
from derive.model import symbols as s
from derive.model.meanings import XTX_INVERSE
from derive.model.model import Model
from derive.model.symbols import OWN
from derive.questions.deleted_case import REFIT, UPDATE, updated_values
from derive.questions.typed_symbols import symbols_in
from derive.rules.clearing_inverses import by_multiplying
from derive.rules.derivation import Derivation
from derive.rules.deriver import Deriver
from derive.rules.fingerprints import fingerprint
from derive.rules.knowledge import Known, definition
from derive.rules.minimizing import minimum
from numeric.expression import tree
from numeric.expression.tree import Expr

_SHORT_NAMES = (
    definition(
        s.CASE_ROW.T * XTX_INVERSE * s.CASE_ROW, s.LEVERAGE, text("an entry of {}", s.HAT), is_eager=True
    ),
    definition(s.RESIDUALS.T * s.RESIDUALS, s.SSE, text("definition of {}", s.SSE), is_eager=True),
)


def least_squares(deriver: Deriver, quantity: Expr) -> Derivation | None:
    """The vector b is defined by its formula. Whoever asks for it wants the minimum that gives it."""
    if quantity != s.ESTIMATES:
        return None
    errors = s.RESPONSES - s.DESIGN * s.ESTIMATES
    free = s.ESTIMATES.but(mark=OWN)
    letter = s.Q.but(label="0") if any(x.name == "Q" for x in symbols_in(*deriver.scope.equations)) else s.Q
    criterion = tree.Definition(letter, tree.substitute(errors.T * errors, {s.ESTIMATES: free}))
    inner = deriver.within(deriver.scope.defining(criterion, source="instructor"))
    found = minimum(inner, letter, [free])
    if found is None:
        return None
    first, *others = found.derivation.stages
    lead = text("Least squares minimizes {}.", tree.equal(letter, criterion.body))
    return Derivation(tree.equal(quantity, found.solutions[free]), (replace(first, lead=lead), *others))


def line_from_matrices(deriver: Deriver, quantity: Expr) -> Derivation | None:
    """Whoever asks for (X′X)⁻¹X′Y with one predictor wants the usual intercept and slope from it."""
    model = deriver.model
    is_formula = fingerprint(quantity) == fingerprint(XTX_INVERSE * s.DESIGN.T * s.RESPONSES)
    if not (is_formula and isinstance(model, Model) and model.is_simple):
        return None
    slope = s.S_XY / s.S_XX
    return deriver.prove(quantity, tree.column([s.mean_of(s.Y) - s.mean_of(s.X) * slope, slope]))


def by_updating(
    lets: Sequence[tree.Definition], deriver: Deriver, left: Expr, right: Expr | None = None
) -> Derivation | None:
    """A question about the fit without a case first has that fit written in terms of the full one."""
    refits = (x.symbol for x in lets if fingerprint(x.body) == fingerprint(REFIT))
    if not (symbol := next(refits, None)) or (right and fingerprint(right) == fingerprint(REFIT)):
        return None
    deriver = deriver.within(deriver.scope, *_SHORT_NAMES)
    if not (update := by_multiplying(deriver, symbol, UPDATE)):
        return None
    asked = fingerprint(left - tree.Group(right or tree.ZERO))
    if right and asked == fingerprint(symbol - tree.Group(UPDATE)):
        return replace(update, result=tree.equal(left, right))
    name = text("the fit without a case")
    updated = Known(symbol, UPDATE, kind="result", name=name, is_eager=True, is_own=True)
    inner, earlier = deriver.within(deriver.scope, updated), [replace(update, name=name)]
    values = {fingerprint(body): value for body, value in updated_values(symbol).items()}
    for own, value in ((x.symbol, values[key]) for x in lets if (key := fingerprint(x.body)) in values):
        if not (part := inner.prove(own, value, set())):
            continue
        if left == own and (not right or fingerprint(right) == fingerprint(value)):
            return replace(part, result=tree.equal(left, right or value), rests_on=(*earlier, *part.rests_on))
        fact = Known(own, value, kind="result", name=text("{} from above", own), is_eager=True, is_own=True)
        inner, earlier = inner.within(inner.scope, fact), [*earlier, part]
    found = inner.prove(left, right) if right else inner.find(left)
    return found and replace(found, rests_on=(*earlier, *found.rests_on))


def as_normal_equations(deriver: Deriver, left: Expr, right: Expr) -> Derivation | None:
    """Whoever asks for X′Xb = X′y wants it from the criterion, and not from the formula for b."""
    gap, errors = tree.Group(left - tree.Group(right)), s.RESPONSES - s.DESIGN * s.BETAS
    normal = s.DESIGN.T * tree.substitute(errors, {s.BETAS: s.ESTIMATES})
    fact = definition(left, right, "the normal equations", criterion=(errors.T * errors, s.BETAS))
    is_asked = fingerprint(normal) in (fingerprint(gap), fingerprint(-gap))
    found = deriver.normal_equation(fact) if is_asked else None
    return found and replace(found, name=())
