"""The fitted equation, and what each coefficient means in the problem's own words."""

import math
from fractions import Fraction

from derive.document import Bullets, Text, text
from derive.model.model import Model, Parameter
from derive.model.terms import columns_in
from derive.notation.numbers import words
from derive.steps.work import Work
from derive.topics.common.findings import in_words
from numeric import tree
from numeric.tree import Call, Expr, Sym

_LOG_BASES = {"log": math.e, "log10": 10.0, "log2": 2.0}


def fitted_equation(work: Work, model: Model) -> None:
    if model.is_large:
        rows = [(p.estimate, p.label, work.number(p.estimate, 5)) for p in model.parameters]
        work.table(("Estimate", "Term", "Value"), rows, "llr")
    else:
        work.with_numbers(model.fitted, model.at_estimates(model.mean), "the fitted equation")


def coefficients(work: Work, model: Model) -> list[float]:
    return [float(work.value(estimate)) for estimate in model.estimates]


def interpret(work: Work, model: Model) -> None:
    if not model.is_large:
        items = [
            text("{}: {}", p.estimate, _meaning(model, p, work.value(p.estimate))) for p in model.parameters
        ]
        work.add(Bullets(tuple(items)))


def has_offset(model: Model) -> bool:
    """Whether an equation's term with no parameter has been moved into the response."""
    formula = model.response_formula
    return bool(formula and (not model.response_source.children or model.variables_in(formula)))


def _log_base(expr: Expr | None) -> float | None:
    is_log = isinstance(expr, Call) and expr.name in _LOG_BASES and isinstance(expr.arguments[0], Sym)
    return _LOG_BASES[expr.name] if is_log and isinstance(expr, Call) else None


def _mean_response(model: Model) -> str:
    is_plain_offset = model.response_formula and not model.response_source.children
    return "the adjusted response" if is_plain_offset else model.response_name


def _change(model: Model, amount: float, up: str = "rises", down: str = "falls") -> str:
    """What adding `amount` to the linear predictor does to the response."""
    direction = up if amount >= 0 else down
    base = _log_base(model.response_formula)
    if base and abs(amount) * math.log(base) < 20:
        percent = 100 * abs(math.expm1(amount * math.log(base)))
        return (
            f"the geometric mean of {columns_in(model.response_source)[0]} {direction} by {words(percent)}%"
        )
    return f"the mean of {_mean_response(model)} {direction} by {words(abs(amount))}"


def _meaning(model: Model, parameter: Parameter, value: Fraction) -> Text:
    response, amount = _mean_response(model), float(value)
    is_effect_coded = any(variable.contrast for variable in model.variables)
    if parameter is model.intercept:
        if not model.slopes:
            return (f"the mean of {response} is estimated as {words(value)}.",)
        labels = [p.label for p in model.slopes if p.term and len(p.term.parts) == 1 and not p.term.factors]
        where = [f"{in_words(labels)} {'is' if len(labels) == 1 else 'are'} 0"] if labels else []
        where += [
            f"{name} is {_reference(model, name)}"
            for name in model.levels
            if _reference(model, name) and not is_effect_coded
        ]
        clause = f" where {' and '.join(where)}" if where else ""
        return (
            f"the estimated mean of {response} is "
            f"{words(value)}{clause}{', averaged over the levels' * is_effect_coded}.",
        )
    own = model.variables_in(parameter.regressor)
    names = {name for variable in own for name in columns_in(variable.source)}
    sharing = [
        other
        for other in model.slopes
        if other.term != parameter.term
        and names & {name for v in model.variables_in(other.regressor) for name in columns_in(v.source)}
    ]
    others = {name for v in model.variables for name in columns_in(v.source)} - names
    others -= {
        name for p in sharing for v in model.variables_in(p.regressor) for name in columns_in(v.source)
    }
    held = ", with the other predictors held fixed" if others else ""
    partners = {v for other in sharing for v in model.variables_in(other.regressor) if v.name not in names}
    if (
        sharing
        and all(parameter.regressor in tree.factors_of(other.regressor) or own[0].level for other in sharing)
        and partners
    ):
        settings = {
            f"{v.name} is averaged over its levels" if v.contrast
            else f"{v.name} is {_reference(model, v.name) or v.level}" if v.level
            else f"{v.name} is 0" if v.is_numeric
            else f"it is not so that {v.name}"
            for v in partners
        }  # fmt: skip
        held, sharing = f", provided that {' and '.join(sorted(settings))}{held}", []
    if len(own) == 1 and not sharing:
        variable = own[0]
        if parameter.regressor == variable.symbol and variable.is_numeric:
            return (f"for each unit more of {variable.name}, {_change(model, amount)}{held}.",)
        if base := _log_base(parameter.regressor):
            return (
                f"for each 1% more of {variable.name}, "
                f"{_change(model, amount * math.log(1.01, base))}{held}.",
            )
        if parameter.regressor == variable.symbol:
            return (_of_indicator(model, parameter, amount) + held + ".",)
        return (f"for each unit more of {parameter.label}, {_change(model, amount)}{held}.",)
    factors = [variable for variable in own if variable.symbol in tree.factors_of(parameter.regressor)]
    if len(own) == len(factors) == 2 and (numeric := [v for v in own if v.is_numeric]):
        other = next(variable for variable in own if variable is not numeric[0])
        when = (
            f"for each unit more of {other.name}"
            if other.is_numeric
            else f"where {other.name}" + (f" is {other.level}" if other.level else "")
        )
        has_main_effect = numeric[0].symbol in model.regressors
        verb = (
            f"{'rises' if amount >= 0 else 'falls'} by {words(abs(amount))}"
            if has_main_effect
            else f"is {words(amount)}"
        )
        return (f"the slope of {numeric[0].name} {verb} {when}.",)
    return (
        f"the coefficient of {parameter.label} is {words(value)}. It has a meaning only together with "
        "the other terms in the same predictors.",
    )


def _of_indicator(model: Model, parameter: Parameter, amount: float) -> str:
    (variable,) = model.variables_in(parameter.regressor)
    change = _change(model, amount, "is higher", "is lower")
    if variable.level is None or variable.name not in model.levels:
        return (
            f"where {variable.name}{f' is {variable.level}' if variable.level else ''}, {change} "
            "than elsewhere"
        )
    where = f"where {variable.name} is {variable.level}"
    if variable.contrast:
        return f"{where}, {change} than its average over the levels"
    if reference := _reference(model, variable.name):
        return f"{where}, {change} than where it is {reference}"
    return (
        f"{where}, the {'intercept' if len(model.terms) > 1 else 'mean of ' + _mean_response(model)} is "
        f"{words(amount)}"
    )


def _reference(model: Model, factor: str) -> str | None:
    """The level that has no indicator of its own among the regressors."""
    coded = {v.level for v in model.variables if v.name == factor and v.symbol in model.regressors}
    return next((level for level in model.levels.get(factor, ()) if coded and level not in coded), None)
