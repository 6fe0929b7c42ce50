"""The normal probability plot of the residuals, and the correlation test with a simulated critical value."""

import math
from fractions import Fraction
from statistics import NormalDist
from typing import Any

import numpy as np

from derive.document import Figure, text
from derive.model import symbols as s
from derive.model.problem import Problem
from derive.notation.plain import plain
from derive.plot_layers import Line, Plot
from derive.steps.verifier import VerificationError
from derive.steps.work import Work
from derive.topics.common import decision
from derive.topics.common.cases import case_table, largest_first, points, thinning
from derive.topics.common.decision import decimal, level
from derive.topics.common.fitted_equation import fitted_equation
from derive.topics.common.opening import Worked, begin, finish
from derive.topics.common.recurring import define_residual
from numeric.arithmetic.exact import Exact, Floats
from numeric.errors import InputError
from numeric.expression import tree
from numeric.expression.numerals import number, words
from numeric.expression.tree import Num, Relation, Sym, Words, call
from numeric.probability import normal_scores, shapiro_wilk
from numeric.probability.randomness import Stream

_RANK, _SCORE, _EXPECTED = (Sym(name, indices=("i",)) for name in "kzq")
_CORRELATION = Sym("r", "N")
_PRODUCTS, _SQUARES, _SCORE_SQUARES = (Sym("S", label) for label in ("ez", "ee", "zz"))
_W, _WEIGHTED = Sym("W"), Sym("S", "ae")
_NEED_SCORES = ("expected", "correlation", "plot", "test", "p_value", "critical_value")
_LEAST_RUNS_IN_TAIL = 10
_MOST_DRAWS = 200_000_000


def solve(problem: Problem, *, alpha: float = 0.05, runs: int | None = None, seed: int = 1) -> Worked:
    model, n = problem.require_linear(), len(problem.require_data("The normal probability plot"))
    if n < model.p + 2:
        raise InputError(
            f"With {n} cases and {model.p} parameters the predictors alone fix the residuals' pattern, so "
            f"the test of normality needs at least {model.p + 2} cases."
        )
    runs = _checked_runs(n, runs, alpha)
    work, more = begin(problem), {}
    decision.require_error(work)
    if work.asks("shapiro_wilk", "shapiro_p_value"):
        more = _shapiro_wilk(work, problem, alpha)
    answers = _plot(work, problem) | more
    correlation = _correlation(work)
    test = _test(work, n, correlation, alpha, runs, seed)
    return finish(work, "The correlation test for normality", {"correlation": correlation} | test | answers)


def _shapiro_wilk(work: Work, problem: Problem, alpha: float) -> dict[str, float]:
    """SciPy's own routine is the second route. It has single precision."""
    from scipy.stats import shapiro  # It is slow to load, and few solutions need it.

    routes, model, n = work.calculator.routes, problem.model, len(problem.sample.table)
    if n > shapiro_wilk.MOST_CASES or not model.spans_constant:
        raise InputError(
            f"The Shapiro–Wilk test needs an intercept, and at most {shapiro_wilk.MOST_CASES:,} cases."
        )
    weights, residuals = shapiro_wilk.weights(n), routes.column(s.RESIDUAL, n).floats()
    runs = [np.sort(fit.residuals) for fit in routes.float_fits(model.regression.design, model.response)]
    routes.record(_WEIGHTED, Fraction(float(weights @ np.sort(residuals))), [weights @ run for run in runs])
    work.section("The Shapiro–Wilk test")
    with work.testing():
        decision.state_hypotheses(work, Words("the errors are normal"), Words("they are not"))
        work.say(
            "Let {} be the sum of the ordered residuals times the tabulated Shapiro–Wilk weights. With "
            "normal errors its square is nearly {}, so a small ratio counts against {}.",
            _WEIGHTED, s.SSE, s.NULL,
        )  # fmt: skip
        formula = _WEIGHTED**2 / s.SSE
        w = work.chain(_W).stated(formula, "the test statistic").evaluate(second=formula)
        work.box()
        p_value, other = shapiro_wilk.p_value(w, n), shapiro(runs[0] / residuals.std())
        if not np.allclose([w, p_value], list(other), rtol=2e-3, atol=1e-6):
            raise VerificationError(f"the two routes give {w, p_value} and {other}")
        work.line(tree.equal(Words("P-value"), number(p_value, 3)), "by Royston's approximation", "computed")
        work.mark("shapiro_p_value")
    no, comparison = "do not " * (p_value >= alpha), decision.compared(p_value, decimal(alpha))
    with work.testing(concludes=True):
        work.say("Since {}, {}reject {}: the data {}show non-normal errors.", comparison, no, s.NULL, no)
    return {"shapiro_wilk": w, "shapiro_p_value": p_value}


def _checked_runs(n: int, runs: int | None, alpha: float) -> int:
    least = math.ceil(_LEAST_RUNS_IN_TAIL / min(decimal(alpha), 1 - decimal(alpha)))
    most = min(_MOST_DRAWS // len(normal_scores.drawn_ranks(n)), 5_000_000)
    if least > most:
        raise InputError(f"--alpha {alpha} is too extreme for its critical value to be simulated.")
    if runs is not None and not least <= runs <= most:
        raise InputError(f"--runs must be between {least:,} and {most:,} for these data at this level.")
    return runs or max(least, normal_scores.default_runs(n))


def _plot(work: Work, problem: Problem) -> dict[str, Any]:
    model, cases = problem.model, problem.sample.table.cases
    work.section("The normal probability plot")
    fitted_equation(work, model)
    define_residual(work, model)
    scale = work.define(s.ROOT_MSE, call("sqrt", s.MSE), text("it estimates {}", s.SIGMA)).evaluate()
    work.say(
        "Let {} be the rank of {}, from the smallest, and let the normal score {} be the standard normal "
        "quantile at {}. With normal errors, a residual of that rank is expected near {}.",
        _RANK, s.RESIDUAL, _SCORE, (_RANK - Num("0.375")) / (s.N + Num("0.25")), s.SIGMA * _SCORE,
    )  # fmt: skip
    work.mark(*_NEED_SCORES)
    work.define(_EXPECTED, s.ROOT_MSE * _SCORE, "the expected value under normality").mark(
        "expected", "correlation", "plot"
    )
    residuals = work.calculator.routes.column(s.RESIDUAL, len(cases))
    order, ranks = np.argsort(residuals.numerators, kind="stable"), np.arange(1, len(cases) + 1)
    ordered, scores = residuals.take(order), normal_scores.scores(ranks, len(cases))
    _record_sums(work, problem, ordered, scores)
    expected = scale * scores
    columns = {_RANK: ranks, "Case": cases[order], s.RESIDUAL: ordered, _SCORE: scores, _EXPECTED: expected}
    case_table(work, columns, largest_first(scores), "at the two ends")
    work.mark("expected", "residuals")
    layers = (points(expected, ordered.floats()), Line(expected[[0, -1]], expected[[0, -1]], group=1))
    caption = text(
        "The normal probability plot. Normal errors lie near the line. A bow shows skewness, and ends "
        "that bend away in opposite directions show heavy or light tails."
    )
    plot = Plot("expected value under normality", f"residual of {model.on_axis()}", layers)
    work.add(Figure((plot,), caption + thinning(len(cases))))
    work.mark("plot")
    return {"residuals": residuals.floats().tolist(), "expected": expected[np.argsort(order)].tolist()}


def _record_sums(work: Work, problem: Problem, ordered: Exact, scores: Floats) -> None:
    """From the exact residuals, and again from the QR fits with the standard library's quantiles."""
    routes, model, n = work.calculator.routes, problem.model, len(scores)
    z = Exact(np.array([int(x) for x in scores * 2.0**60], dtype=object), 2**60)
    quantile = NormalDist().inv_cdf
    again = np.array([quantile((rank - 0.375) / (n + 0.25)) for rank in range(1, n + 1)])
    runs = [np.sort(fit.residuals) for fit in routes.float_fits(model.regression.design, model.response)]
    squares = (ordered**2).total() - n * ordered.mean() ** 2
    if not squares:
        raise InputError("The residuals are all equal, so they have no correlation with the normal scores.")
    routes.record(_PRODUCTS, (ordered * z).total(), [run @ again for run in runs])
    routes.record(_SQUARES, squares, [n * run.var() for run in runs])
    routes.record(_SCORE_SQUARES, (z**2).total(), [again @ again] * len(runs))


def _correlation(work: Work) -> float:
    centered = s.RESIDUAL - s.mean_of(s.RESIDUAL)
    work.section("The correlation")
    work.say("The scores are symmetric about zero, so they and the expected values need no centering.")
    work.define(_PRODUCTS, s.over_cases(centered * _SCORE), "the sum of products")
    work.define(_SQUARES, s.over_cases(centered**2), "the residuals' sum of squares")
    work.define(_SCORE_SQUARES, s.over_cases(_SCORE**2), "the scores' sum of squares")
    work.derive(s.over_cases(centered * _EXPECTED), s.ROOT_MSE * _PRODUCTS, using=[_EXPECTED, _PRODUCTS])
    work.derive(s.over_cases(_EXPECTED**2), s.ROOT_MSE**2 * _SCORE_SQUARES, using=[_EXPECTED, _SCORE_SQUARES])
    work.say(
        "The factor {} cancels from the correlation of the residuals with their expected values:", s.ROOT_MSE
    )
    formula = _PRODUCTS / call("sqrt", _SQUARES * _SCORE_SQUARES)
    correlation = work.define(_CORRELATION, formula, "the plot's correlation").evaluate(digits=_digits(work))
    work.box()
    return correlation


def _digits(work: Work) -> int:
    """The correlation nears 1 as n grows."""
    return max(4, len(str(work.value(s.N))) + 1)


def _test(work: Work, n: int, correlation: float, alpha: float, runs: int, seed: int) -> dict[str, float]:
    simulated = normal_scores.simulated_correlations(n, runs, Stream(seed, "normality"))
    critical, spread = float(np.quantile(simulated, alpha)), math.sqrt(alpha * (1 - alpha) / runs)
    error = float(np.ptp(np.quantile(simulated, [alpha - spread, alpha + spread]))) / 2
    _confirm_level(n, runs, seed, critical, alpha)
    p_value = (int(np.searchsorted(simulated, correlation, "right")) + 1) / (runs + 1)
    work.section("The test")
    decision.state_hypotheses(work, Words("the errors are normal"), Words("they are not"))
    bound = number(critical, _digits(work))
    work.say(
        "A low correlation speaks against {}. Its law depends on neither the mean nor the variance of a "
        "normal sample, so it was simulated: {} samples of size {}, from the seed {}.{} Their correlations "
        "have the {} quantile {}, with a simulation error of about {}. Residuals are not quite "
        "independent, so the test is approximate.",
        s.NULL, f"{runs:,}", f"{n:,}", seed,
        " Of each, the tails were drawn in full and the middle at spaced ranks."
        * (n > normal_scores.LARGEST_WHOLE_SAMPLE),
        level(alpha), bound, tree.Num(np.format_float_positional(error, 1, fractional=False, trim="-")),
    )  # fmt: skip
    work.mark("test", "critical_value", "p_value", "correlation")
    with work.testing(_CORRELATION), work.answering("test", "critical_value", "p_value"):
        decision.state_rule(work, alpha, Relation(_CORRELATION, "<", bound))
    chance = ("at most " if correlation < simulated[0] else "about ") + plain(number(p_value, 2))
    finding = f"the errors depart from normality. The simulated P-value is {chance}"
    decision.conclude(
        work, decision.Decision(correlation, critical, p_value, correlation < critical), finding
    )
    if work.asks("plot") and not work.asks("test", "correlation", "p_value", "critical_value"):
        _read_plot(work, correlation, critical, alpha)
    return {"critical_value": critical, "p_value": p_value}


def _read_plot(work: Work, correlation: float, critical: float, alpha: float) -> None:
    seen, verdict = "lie close to the line", "gives no reason to doubt that the errors are normal"
    if correlation < critical:
        seen, verdict = "bend away from the line", "suggests that the errors are not normal"
    work.say(
        "The points {}: their correlation is {}, and a normal sample of this size falls below {} with "
        "probability {}. So the plot {}.",
        seen, words(correlation), words(critical), level(alpha), verdict,
    )  # fmt: skip
    work.mark("plot")


def _confirm_level(n: int, runs: int, seed: int, critical: float, alpha: float) -> None:
    """Fresh samples must fall below the critical value at about the stated rate."""
    fresh = normal_scores.simulated_correlations(n, max(runs // 10, 100), Stream(seed, "normality", "check"))
    allowed = 7 * math.sqrt(alpha * (1 - alpha) * (1 / len(fresh) + 1 / runs)) + 3 / len(fresh)
    if abs(np.mean(fresh < critical) - alpha) > allowed:
        raise VerificationError(f"a second simulation does not confirm the critical value {critical}")
