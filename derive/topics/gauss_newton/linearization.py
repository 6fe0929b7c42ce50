"""The Gauss–Newton method in symbols, for the user's own mean function."""

from derive.document import text
from derive.model import symbols as s
from derive.model.model import Model
from derive.rules import moves
from derive.rules.moves import differentiated, subtract
from derive.rules.summands import simplified
from derive.scope.scope import Scope
from derive.steps.equations import stated
from derive.steps.work import Work
from derive.topics.common.decision import t_multiplier
from derive.topics.common.recurring import ZEROS
from derive.topics.common.variances import state_t_law
from numeric.expression import tree
from numeric.expression.tree import Definition, Derivative, Expr, Group, Sym, call, equal

MEAN = Sym("f", indices=("i",))
_TANGENT = Sym("T", indices=("i",))
JACOBIAN = Sym("D", shape=("n", "p"))
_GAPS = Sym("d", shape=("n", "1"))
_CHANGE = Sym("delta", shape=("p", "1"))
STEP = s.fitted(_CHANGE)


def scope(model: Model) -> Scope:
    """The step is derived for any matrix of derivatives, so the matrices stay letters."""
    return Scope().defining(Definition(s.ERROR, model.response - model.mean))


def at_start(symbol: Sym) -> Sym:
    return symbol.but(mark="(0)")


def slopes_of(model: Model) -> list[Sym]:
    """D_ik, numbered as the parameters are where they all have numbers."""
    labels = [beta.label for beta in model.betas]
    if len({label for label in labels if label.isdigit()}) < model.p:
        labels = [str(at + 1) for at in range(model.p)]
    return [Sym("D", label, ("i",)) for label in labels]


def _is_plain(mean: Expr) -> bool:
    """With no division or root to clear, a sum over the cases is quick to prove."""
    return not any(
        isinstance(x, tree.Div)
        or (isinstance(x, tree.Pow) and isinstance(x.base, tree.Add | Group) and x.exponent != tree.TWO)
        or (isinstance(x, tree.Call) and x.name not in ("exp", "sin", "cos"))
        for x in mean.walk()
    )


def normal_equations(work: Work, model: Model) -> None:
    work.section("The normal equations", answers="normal_equations")
    gap, slopes = model.response - MEAN, slopes_of(model)
    work.define(MEAN, model.mean, "the mean function")
    work.define(s.Q, s.over_cases(gap**2), "the least squares criterion")
    work.say("Differentiate the mean of one case by each parameter, and name the results.")
    for parameter, slope in zip(model.parameters, slopes, strict=True):
        inner = Derivative(MEAN, (parameter.symbol,))
        chain = work.chain(inner).put_in({MEAN: model.mean}, "differentiate", moves.by_sympy)
        work.define(slope, chain.current, "its name")
        work.remember(inner, slope)
    work.say("In {}, only the means hold the parameters.", s.Q)
    for beta, slope in zip(model.betas, slopes, strict=True):
        term, known = -(2 * gap * slope), [Derivative(MEAN, (beta,))]
        if _is_plain(model.mean):
            work.derive(Derivative(s.Q, (beta,)), -(2 * s.over_cases(gap * slope)), using=[s.Q, *known])
        else:
            work.derive(Derivative(gap**2, (beta,)), term, using=known)
    work.say("At a minimum every derivative of {} is zero. So the estimates solve the normal equations:", s.Q)
    for beta, slope in zip(model.betas, slopes, strict=True):
        work.suppose(equal(s.over_cases(gap * slope), 0), text("set the derivative by {} to zero", beta))
    if model.is_linear:
        work.say("No derivative holds a parameter, so these equations are linear, and one step solves them.")
        return
    named = zip(slopes, model.regressors, strict=True)
    slope, inside = next((slope, x) for slope, formula in named for x in formula.walk() if x in model.betas)
    work.say(
        "In a linear model the derivatives are known numbers. Here {} still holds {}, so the equations are "
        "not linear in the parameters. In general they have no closed form, and are solved by iteration.",
        slope, inside,
    )  # fmt: skip


def linearization(work: Work, model: Model) -> None:
    work.section("The linearization", answers="linearization")
    current = dict(zip(model.betas, map(at_start, model.estimates), strict=True))
    slopes, mean = [at_start(slope) for slope in slopes_of(model)], at_start(MEAN)
    work.say("A superscript (0) marks the current values of the estimates, and what is worked out at them.")
    work.define(mean, tree.substitute(model.mean, current), "the current mean")
    for slope, regressor in zip(slopes, model.regressors, strict=True):
        work.define(slope, tree.substitute(regressor, current), "a current derivative")
    moves = tree.add(
        slope * Group(beta - current[beta]) for slope, beta in zip(slopes, model.betas, strict=True)
    )
    work.say("Replace the mean by the linear function that has the same value and the same slopes there.")
    work.define(_TANGENT, mean + moves, "the first-order Taylor expansion")
    for beta in model.betas:
        work.resume(Derivative(_TANGENT, (beta,)), Derivative(mean + moves, (beta,))).by(
            lambda line: simplified(differentiated(line)), "the slopes agree"
        )
    work.say("Near the current values {} is close to {}, so the error of a case is close to", MEAN, _TANGENT)
    work.derive(model.response - _TANGENT, subtract(Group(model.response - mean), moves), using=[_TANGENT])
    work.box()
    work.say(
        "That is the error of a linear regression with no intercept: the response is the current residual, "
        "the predictors are the current derivatives, and the coefficients are the changes in the parameters."
    )


def step(work: Work, model: Model) -> None:
    work.section("The Gauss–Newton step", answers="step")
    work.say(
        "Stack the cases: {} holds the current residuals, {} the current derivatives with one column for "
        "each parameter, and {} the changes. The linearized criterion is a quadratic in {}.",
        _GAPS, JACOBIAN, _CHANGE, _CHANGE,
    )  # fmt: skip
    error, normal = _GAPS - JACOBIAN * _CHANGE, JACOBIAN.T * JACOBIAN
    expansion = _GAPS.T * _GAPS - 2 * _CHANGE.T * JACOBIAN.T * _GAPS + _CHANGE.T * normal * _CHANGE
    work.derive(error.T * error, expansion, using=[])
    chain = work.chain(Derivative(error.T * error, (_CHANGE,)))
    chain.put_in({error.T * error: expansion}, "a linear and a quadratic form", differentiated)
    work.declare(Definition(STEP, tree.Inverse(normal) * JACOBIAN.T * _GAPS))
    flat = stated(work, tree.substitute(chain.current, {_CHANGE: STEP}), ZEROS, "the step makes it zero")
    flat.divided(tree.TWO, "divide by 2").separated([STEP], "rearrange").inverted()
    work.box()
    work.say(
        "Add {} to the current values, and repeat. The step is zero just when {} is, and those are the "
        "normal equations. The linearization is good only nearby, so a step that does not lower {} is "
        "halved until it does.",
        STEP, JACOBIAN.T * _GAPS, s.Q,
    )  # fmt: skip


def large_sample(work: Work, model: Model, alpha: float) -> None:
    work.section("Large-sample intervals", answers="intervals")
    estimate, freedom = model.estimates[0], s.N - model.p
    work.say(
        "With independent errors of constant variance and many cases, the estimates behave like those of "
        "the last linearized regression. Their covariance matrix is estimated by {}, with {} taken at the "
        "estimates, and the roots of its diagonal are the standard errors.",
        s.MSE * tree.Inverse(JACOBIAN.T * JACOBIAN), JACOBIAN,
    )  # fmt: skip
    work.mark("standard_errors")
    state_t_law(work, freedom, estimate, model.betas[0], "approximately, by large-sample theory")
    work.say(
        "So the limits are {}, and likewise for any other parameter.",
        tree.PlusMinus(estimate, t_multiplier(alpha, freedom) * call("s", estimate)),
    )
