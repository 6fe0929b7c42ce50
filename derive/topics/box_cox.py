"""The Box–Cox power of the response: the standardized family, the least SSE, and the likelihood interval."""

from collections.abc import Mapping
from fractions import Fraction
from math import inf
from typing import Any

import numpy as np

from derive.document import Figure, Text, text
from derive.model import symbols as s
from derive.model.assignments import figure
from derive.model.model import Model
from derive.model.problem import Problem
from derive.notation.plain import plain
from derive.plot_layers import Layer, Line, Plot, Points, Rule
from derive.rules.moves import differentiated
from derive.scope.facts import NonNegative
from derive.steps.verifier import VerificationError
from derive.steps.work import Work
from derive.topics.common.decision import cite_law, percent, upper_quantile
from derive.topics.common.findings import in_words
from derive.topics.common.opening import Worked, begin, finish
from derive.topics.options import Names, names_in
from numeric.errors import InputError
from numeric.expression import tree
from numeric.expression.numerals import exactly, number, words
from numeric.expression.tree import Derivative, Expr, Relation, Sym, call
from numeric.fits.power_profile import Profile, crossing

_POWER, _BEST, _SCALE, _W = Sym("lambda"), Sym("lambda", accent="hat"), Sym("K"), Sym("W", indices=("i",))
_SSE, _LEAST = s.SSE.but(label="lambda"), s.SSE.but(label="min")
_FAMILIAR = {
    1: "{}", 0: "log({})", 0.5: "sqrt({})", -1: "1/{}", -0.5: "1/sqrt({})", 2: "{}^2", -2: "1/{}^2",
}  # fmt: skip
_MOST_CASES_FOR_FULL_TABLE, _MOST_LISTED = 2_000, 25
_EXACT_FIT = 1e-20
"""The share of the response's variation below which SSE is only rounding."""


def solve(problem: Problem, *, powers: Names | None = None, alpha: float = 0.05) -> Worked:
    model, table = problem.require_linear(), problem.require_data("The search for a Box–Cox power")
    if model.has_offset:
        raise InputError(
            "A term with no parameter is in the units of the response, so it cannot stay when the response "
            "is raised to a power. Give every term a parameter."
        )
    work = begin(problem)
    response = work.calculator.routes.column(model.response, len(table))
    if len(bad := np.flatnonzero(response.numerators <= 0)):
        raise InputError(
            f"Box–Cox powers need a positive response, and {model.response_name} is "
            f"{words(response[bad[0]])} in {table.place(bad[0])}."
        )
    if (response.numerators == response.numerators[0]).all():
        raise InputError(f"{model.response_name} is constant, so no power of it fits better than another.")
    _family(work, model)
    tables = work.calculator.routes.float_tables(model.regression.design, model.response)
    profiles = [Profile(own, model.spans_constant) for own in tables]
    listed = _listed(powers, profiles[0].limit) if powers else []
    best = _minimize(work, model, profiles, float(len(table) * response.floats().var()), listed)
    ends = _interval(work, model, profiles, best, alpha)
    _conclude(work, model, best, ends, alpha)
    answers: dict[str, Any] = {"lambda": best, "sse": float(work.value(_LEAST)), "interval": ends}
    return finish(work, "The Box–Cox transformation", answers)


def phrases(problem: Problem, options: Mapping[str, Any]) -> dict[str, Text]:
    y = problem.model.response
    listed = (
        {"powers": (in_words([*map(words, _listed(powers))]),)} if (powers := options.get("powers")) else {}
    )
    has_zero = not powers or 0 in _listed(powers)
    at_zero = {"at_zero": (tree.equal(_W, _SCALE * call("log", y)),)} if has_zero else {}
    return (
        listed
        | at_zero
        | {
            "family": (tree.equal(_W, _standardized(y, _POWER, _SCALE)),),
            "power": (_POWER,),
            "scale": (_SCALE,),
            "cut_off": (_LEAST * call("exp", upper_quantile("chi2", options["alpha"], 1) / s.N),),
        }
    )


def _standardized(y: Expr, power: Expr, scale: Expr) -> Expr:
    if power == tree.ZERO:
        return scale * call("log", y)
    return (y**power - 1) / (power * scale ** (power - 1))


def _family(work: Work, model: Model) -> None:
    y, logs = model.response, s.over_cases(call("log", model.response))
    work.assume(NonNegative(y))
    work.section("The standardized powers")
    work.say(
        "Suppose that some power {} of the response follows the model with normal errors. Powers differ in "
        "scale, so each is standardized before their sums of squares are compared.",
        _POWER,
    )
    work.define(_SCALE, call("exp", logs / s.N), "the geometric mean").evaluate()
    work.define(_W, _standardized(y, _POWER, _SCALE), text("for {}", Relation(_POWER, "!=", tree.ZERO)))
    work.mark("lambda", "sse", "jacobian", "table")
    work.chain(Derivative(y**_POWER, (_POWER,))).by(differentiated, "differentiate")
    work.say(
        "So by l'Hôpital's rule {} tends to {} as {} tends to 0, and that is its value there. The "
        "likelihood of the responses is that of the {} times the Jacobian, the product of the derivatives "
        "{}. Its logarithm is",
        _W, _standardized(y, tree.ZERO, _SCALE), _POWER, _W, (y / _SCALE) ** (_POWER - 1),
    )  # fmt: skip
    work.remember(call("log", _SCALE), logs / s.N, text("definition of {}", _SCALE))
    jacobian = s.over_cases((_POWER - 1) * (call("log", y) - call("log", _SCALE)))
    work.derive(jacobian, 0, using=[call("log", _SCALE)]).box().mark("jacobian")
    work.say(
        "Let {} be the error sum of squares of {} on the model's predictors. With no Jacobian, the "
        "log-likelihood at the best coefficients and variance is {} plus a constant. So the most likely "
        "power is the one with the least {}.",
        _SSE, _W, -(s.N / 2) * call("log", _SSE), _SSE,
    )  # fmt: skip
    work.mark("lambda", "sse", "jacobian", "table")


def _refit(work: Work, model: Model, profiles: list[Profile], power: float) -> tuple[Fraction, list[float]]:
    """SSE from the printed formula and the exact normal equations, and what each float run makes of it."""
    routes = work.calculator.routes
    response = _standardized(model.response, exactly(Fraction(power)), exactly(work.value(_SCALE)))
    if isinstance(response, tree.Div):
        # A product of columns is exact, and a quotient would round a tiny power away beside the 1.
        response = response.numerator * (1 / response.denominator)
    exact = routes.exact_fit(model.regression.design, response).sse
    runs = [profile.sse(power) for profile in profiles]
    routes.confirm(exact, runs)
    return exact, runs


def _listed(powers: Names, limit: float = inf) -> list[float]:
    found = sorted({float(figure("a power", x, "powers").value) for x in names_in(powers)})
    if len(found) > _MOST_LISTED or max(map(abs, found)) > limit:
        raise InputError(f"--powers takes at most {_MOST_LISTED} powers, from −{limit:.3g} to {limit:.3g}.")
    return found


def _minimize(
    work: Work, model: Model, profiles: list[Profile], variation: float, listed: list[float]
) -> float:
    profile = profiles[0]
    if (bracket := profile.bracket()) is None:
        raise InputError(
            f"SSE has no minimum for powers of {model.response_name} between −{profile.limit:.3g} and "
            f"{profile.limit:.3g}, so these data do not determine a Box–Cox power."
        )
    best = round(crossing(profile.slope, *bracket), 12) + 0.0
    if profile.sse(best) < _EXACT_FIT * variation:
        raise InputError(
            f"The model fits {model.response_name} exactly at the power {words(best)} (SSE = 0), so the "
            "likelihood has no maximum and there is no interval."
        )
    other = profile.by_golden_section(*bracket)
    if abs(other - best) > 1e-4 and abs(profile.sse(other) / profile.sse(best) - 1) > 1e-10:
        raise VerificationError(f"the slope of SSE is zero at {best}, but its least value is at {other}")
    work.section("The best power", answers="lambda sse")
    halves = range(-4, 5) if work.value(s.N) <= _MOST_CASES_FOR_FULL_TABLE else (-2, 0, 2)
    middle = 0 if abs(best) < 2 else round(2 * best)
    powers = listed or [(middle + x) / 2 for x in halves if abs(middle + x) / 2 <= profile.limit]
    fits = {x: _refit(work, model, profiles, x)[0] for x in powers}
    # Only the whole solution has derived that limit.
    limit = text(
        "At {}, {} is its limit, {}.",
        tree.equal(_POWER, 0),
        _W,
        _standardized(model.response, tree.ZERO, _SCALE),
    )
    note = limit if 0 in fits and work.setting.asked else ()
    work.table((_POWER, _SSE), [(number(x), number(sse)) for x, sse in fits.items()], "rr", note)
    work.mark("table")
    if listed or work.asks("table"):
        work.say("Of these powers, {} has the least {}.", number(min(fits, key=fits.__getitem__)), _SSE)
        work.mark("table")
    work.say(
        "Bisection finds the power at which the derivative of {} is zero, and a golden-section search on "
        "its values confirms it.",
        _SSE,
    )
    work.calculator.routes.record(_BEST, Fraction(best), [best] * len(profiles))
    work.calculator.routes.record(_LEAST, *_refit(work, model, profiles, best))
    work.show(_BEST, reason="the best power")
    work.box()
    work.show(_LEAST, reason="the fit at that power")
    return best


def _interval(
    work: Work, model: Model, profiles: list[Profile], best: float, alpha: float
) -> list[float | None]:
    profile, quantile = profiles[0], upper_quantile("chi2", alpha, 1)
    work.section("The likelihood interval", answers="interval")
    wilks = "at the true power, in large samples (Wilks's theorem)"
    cite_law(work, s.N * call("log", _SSE / _LEAST), "chi2", 1, reason=wilks)
    work.say(
        "So the {} interval holds the powers whose {} exceeds {} by at most this factor:",
        percent(alpha), _SSE, _LEAST,
    )  # fmt: skip
    work.chain(quantile).evaluate("the quantile")
    level = work.chain(call("exp", quantile / s.N)).evaluate(digits=6) * float(work.value(_LEAST))
    work.say("That puts the cut-off at {}.", number(level))
    ends = [profile.end(best, level, direction) for direction in (-1, 1)]
    for end in (end for end in ends if end is not None):
        if abs(_refit(work, model, profiles, end)[0] / Fraction(level) - 1) > 1e-4:
            raise VerificationError(f"a refit at {end} does not reach the cut-off {level}")
    low, high = (x * profile.limit if end is None else end for x, end in zip((-1, 1), ends, strict=True))
    margin = 0.75 * (high - low)
    grid = np.linspace(max(low - margin, -profile.limit), min(high + margin, profile.limit), 61)
    layers: tuple[Layer, ...] = (
        Line(grid, [profile.sse(power) for power in grid]),
        Points([best], [profile.sse(best)], group=1),
        Rule(level),
        *(Rule(end, is_vertical=True) for end in ends if end is not None),
    )
    caption = text("{} against {}, with its minimum, the cut-off and the interval.", _SSE, _POWER)
    plot = Plot(f"λ, the power of {model.response_name}", plain(_SSE), layers, (_POWER, _SSE))
    work.add(Figure((plot,), caption))
    work.mark("plot")
    return ends


def _conclude(work: Work, model: Model, best: float, ends: list[float | None], alpha: float) -> None:
    low, high = ("beyond the range searched" if end is None else words(end) for end in ends)
    work.say("The {} interval for {} runs from {} to {}.", percent(alpha), _POWER, low, high)
    work.mark("lambda")
    inside = [x for x in _FAMILIAR if (ends[0] is None or ends[0] <= x) and (ends[1] is None or x <= ends[1])]
    name = model.response_name
    if 1 in inside:
        work.say("It includes 1, so the data do not show that {} needs a transformation.", name)
    elif inside:
        power = min(inside, key=lambda x: abs(x - best))
        form = _FAMILIAR[power].format(f"({name})" if model.response_source.children else name)
        work.say(
            "It excludes 1, so a transformation is called for. The nearest familiar power in it "
            "is {}: fit {}.",
            number(power), form,
        )  # fmt: skip
    else:
        work.say(
            "It excludes 1 and the other familiar powers, so raise {} to about {}.", name, words(best, 2)
        )
    work.mark("lambda")
