"""Each measure of influence by its definition, and then from the full fit alone."""

from derive.document import text
from derive.model import symbols as s
from derive.model.meanings import XTX, XTX_INVERSE
from derive.model.model import Model
from derive.rules.moves import under_one_root
from derive.steps.work import Work
from derive.topics.common import without_one_case
from derive.topics.common.decision import cite_law
from derive.topics.common.opening import state_assumptions
from derive.topics.common.recurring import prove_hat_trace
from derive.topics.common.without_one_case import DELETED_ESTIMATES, DELETED_RESIDUAL
from numeric.expression.tree import WITHOUT, Group, Sym, Unit, Variance, call

STUDENTIZED, STUDENTIZED_DELETED, COOK, DFFITS = (Sym(x, indices=("i",)) for x in ("r", "t", "D", "DFFITS"))
DELETED_SSE, DELETED_MSE = (Sym(name, WITHOUT, ("i",)) for name in ("SSE", "MSE"))
_x, _h, _e, _d = s.CASE_ROW, s.LEVERAGE, s.RESIDUAL, DELETED_RESIDUAL
_LEVERAGE = without_one_case.LEVERAGE_FORM


def derive(work: Work, model: Model) -> None:
    state_assumptions(work)
    work.section("Leverage and studentized residuals")
    without_one_case.state_leverage(work, model)
    prove_hat_trace(work)
    work.say("The trace is the sum of the leverages, so their mean is {}.", s.P / s.N)
    work.recall(Variance(_e), s.SIGMA2 * (1 - _h), "high leverage means a small variance").remember()
    work.define(STUDENTIZED, _e / call("sqrt", s.MSE * (1 - _h)), "the studentized residual").mark(
        "studentized"
    )
    without_one_case.derive_deleted_fit(work, model)
    _deleted_variance(work)
    _on_fitted_values(work, model)
    _on_a_coefficient(work, model)


def _deleted_variance(work: Work) -> None:
    work.section("The studentized deleted residual")
    errors = s.RESPONSES - s.DESIGN * DELETED_ESTIMATES
    e, shifted = s.RESIDUALS, s.RESIDUALS + s.DESIGN * XTX_INVERSE * _x * _d
    work.remember(s.RESPONSES, s.DESIGN * s.ESTIMATES + e)
    work.derive(errors, shifted, using=[s.RESPONSES, DELETED_ESTIMATES])
    work.remember(e.T * e, s.SSE, text("definition of {}", s.SSE))
    chain = work.define(DELETED_SSE, errors.T * errors - _d**2, "all the squared errors, less the case's own")
    chain.put_in({errors: shifted}, "from above")
    chain.derive(s.SSE + _h * _d**2 - _d**2, using=[s.DESIGN.T * e, e.T * s.DESIGN, _LEVERAGE, e.T * e])
    chain.derive(s.SSE - _e**2 / (1 - _h), using=[_d]).box().mark("deleted_sse")
    work.define(DELETED_MSE, DELETED_SSE / (s.N - s.P - 1), "one case fewer")
    work.derive(Variance(_d), s.SIGMA2 / (1 - _h), using=[_d, Variance(_e)])
    work.say("Divide {} by its standard error, with {} in place of {}.", _d, DELETED_MSE, s.SIGMA2)
    error = call("sqrt", DELETED_MSE * (1 - _h))
    work.define(STUDENTIZED_DELETED, _e / error, "the studentized deleted residual").box().mark(
        "studentized_deleted"
    )
    reason = text("with normal errors, since {} is independent of {}", DELETED_MSE, _d)
    cite_law(work, STUDENTIZED_DELETED, "t", s.N - s.P - 1, reason=reason)


def _on_fitted_values(work: Work, model: Model) -> None:
    work.section("DFFITS and Cook's distance")
    work.say("DFFITS is the change in the case's own fitted value, in standard errors.")
    scale = call("sqrt", DELETED_MSE * _h)
    chain = work.define(DFFITS, (model.fitted - _x.T * DELETED_ESTIMATES) / scale, "the definition")
    work.remember(model.fitted, _x.T * s.ESTIMATES)
    chain.derive((_h * _d) / scale, using=[model.fitted, DELETED_ESTIMATES, _LEVERAGE])
    studentized = STUDENTIZED_DELETED * call("sqrt", DELETED_MSE / (1 - _h))
    chain.put_in({_d: studentized}, text("definitions of {} and {}", _d, STUDENTIZED_DELETED))
    chain.to(under_one_root(chain.current), "cancel").box().mark("dffits")
    work.say("Cook's distance sums the squared changes in all the fitted values.")
    change = s.ESTIMATES - DELETED_ESTIMATES
    chain = work.define(COOK, (change.T * XTX * change) / (s.P * s.MSE), "the definition")
    chain.derive((_h * _d**2) / (s.P * s.MSE), using=[DELETED_ESTIMATES, _LEVERAGE])
    chain.derive((STUDENTIZED**2 / s.P) * (_h / (1 - _h)), using=[_d, STUDENTIZED]).box().mark(
        "cooks_distance"
    )


def _on_a_coefficient(work: Work, model: Model) -> None:
    parameter = (model.slopes or model.parameters)[0]
    place = str(model.parameters.index(parameter) + 1)
    work.section("DFBETAS")
    pick = Unit(place, "p")
    work.say(
        "DFBETAS is the change in one estimate, in standard errors. Take {}, which is {}: the column {} has "
        "1 in place {} and 0 elsewhere.{}",
        parameter.estimate, pick.T * s.ESTIMATES, pick, place, " The others go alike." * (model.p > 1),
    )  # fmt: skip
    work.mark("dfbetas")
    scale = call("sqrt", DELETED_MSE * Group(pick.T * XTX_INVERSE * pick))
    change = pick.T * (s.ESTIMATES - DELETED_ESTIMATES)
    chain = work.define(Sym("DFBETAS", indices=("i",)), change / scale, "the definition")
    chain.derive((pick.T * XTX_INVERSE * _x * _e) / ((1 - _h) * scale), using=[DELETED_ESTIMATES, _d]).box()
    chain.mark("dfbetas")
