"""The partition of the total sum of squares for any linear model, and a straight line's correlation."""

from derive.document import text
from derive.model import symbols as s
from derive.model.meanings import sums_of_squares
from derive.model.model import Model
from derive.rules.moves import square_expanded, subtract
from derive.steps.work import Work, once
from derive.topics.common.recurring import ZEROS, bracketed, define_residual, recall_normal_equations
from numeric.expression import tree
from numeric.expression.numerals import words
from numeric.expression.tree import call, equal

_MOST_PARAMETERS_BY_SUMS = 5


@once
def partition(work: Work, model: Model) -> None:
    y, fit, e = model.response, model.fitted, s.RESIDUAL
    total, regression, _ = sums_of_squares(model)
    center = s.mean_of(y) if model.spans_constant else tree.ZERO
    explained = subtract(fit, center)
    work.section("The sums of squares")
    if not model.spans_constant:
        work.say(
            "The columns of this model span no constant, so the residuals need not sum to zero. The "
            "partition then holds only for sums of squares about zero, which are called uncorrected."
        )
    define_residual(work, model)
    work.define(total, s.over_cases(subtract(y, center) ** 2), "total")
    work.define(regression, s.over_cases(explained**2), "regression")
    work.define(s.SSE, s.over_cases(e**2), "error")
    work.section("Why the cross product vanishes", answers="partition")
    cross = s.over_cases(explained * e)
    if model.p <= _MOST_PARAMETERS_BY_SUMS:
        zeros = [*recall_normal_equations(work, model, "the normal equation for {}"), fit]
    else:
        work.recall(s.DESIGN.T * s.RESIDUALS, ZEROS, "the normal equations")
        zeros = [s.over_cases(fit * e)]
        chain = work.formula(zeros[0], s.FITS.T * s.RESIDUALS, "the same in matrices")
        chain.derive(0, using=[s.FITS, s.DESIGN.T * s.RESIDUALS]).remember()
    if model.spans_constant and (not model.intercept or model.p > _MOST_PARAMETERS_BY_SUMS):
        zeros.append(work.recall(s.over_cases(e), 0, "the columns span a constant").left)
    work.new_display()
    if cross not in zeros:
        work.derive(cross, 0, using=zeros, name="the cross product is zero")
    work.say("Now add and subtract the fitted value inside the total sum of squares.")
    chain = work.resume(total, s.over_cases(subtract(y, center) ** 2))
    chain.put_in({subtract(y, center): bracketed(explained) + e}, text("since {}", equal(y, fit + e)))
    chain.by(square_expanded, "expand the square")
    chain.derive(regression + s.SSE, using=[regression, s.SSE, cross]).box()


def correlation(work: Work, model: Model) -> float | None:
    """Of a straight line's two variables. Figures that have no sums give it by R² and the slope's sign."""
    r, slope = s.CORRELATION, model.slopes[0]
    work.section("The correlation", answers="r")
    chain = work.define(r, s.S_XY / call("sqrt", s.S_XX * s.S_YY), "the correlation")
    if not work.has_numbers:
        return None
    if not work.knows(r) and work.knows(s.R2, slope.estimate) and work.value(slope.estimate):
        signed = slope.estimate / call("abs", slope.estimate) * call("sqrt", s.R2)
        chain.to(signed, "it has the sign of the slope")
    value = chain.evaluate()
    work.say(
        "The correlation of {} with {} is {}. Its square, {}, is the share of the variation that the line "
        "accounts for.",
        model.response_words, model.described(slope.label), words(value), words(value**2),
    )  # fmt: skip
    return value
