"""Moments as books abbreviate them: σ_X², E(U − μ)(W − ν), Bias(T), and the true standard error."""

import re
from dataclasses import replace

from derive.notation.plain import plain
from derive.questions.as_typed import Item
from derive.questions.typed_question import Parts, defined_by
from derive.questions.typed_symbols import (
    is_constant_letter,
    is_moment,
    is_of_sample,
    is_statistic,
    is_transpose,
    stem,
    symbols_in,
)
from numeric.expression import tree
from numeric.expression.tree import Call, Expr, Sym, call

_ESTIMANDS = (Sym("theta"), Sym("mu"))


def with_moments_spelled(parts: Parts) -> Parts:
    names = lettered_moments(parts) | _standard_errors(parts) | _errors_of_estimates(parts)
    parts = parts.mapped(lambda side: _with_products_inside(tree.substitute(side, names)))
    estimands = _estimands(parts)
    subjects = [x.mapped(lambda side: tree.substitute(side, estimands)) for x in parts.subjects]
    return replace(parts, subjects=subjects).each(_as_unbiased)


def lettered_moments(parts: Parts) -> dict[Expr, Expr]:
    """μ_X, σ_X, σ_XY and ρ_XY, of variables whose moments are taken, unless a premise explains them."""
    moments = [x for x in parts.nodes() if is_moment(x)]
    moments += (x.sides[0] for x in parts.premises if "~" in x.relations)
    moments += map(defined_by, parts.lets) if moments else ()
    variables = {x.name: x for x in symbols_in(*moments) if x == Sym(x.name) and not is_constant_letter(x)}
    explained = symbols_in(
        *(x.sides[-1] for x in parts.premises if is_moment(x.sides[0]) or "~" in x.relations)
    )
    explained += (defined_by(x).but(mark="") for x in parts.lets)
    found: dict[Expr, Expr] = {}
    for symbol in (x for x in symbols_in(*parts.nodes()) if x not in explained and not x.accent):
        match symbol.name, [variables.get(x) for x in symbol.label.replace(",", "")]:
            case "mu", [Sym() as one]:
                found[symbol] = tree.Expectation(one)
            case "sigma", [Sym() as one]:
                found |= {symbol: call("sd", one), symbol**2: tree.Variance(one)}
            case "sigma" | "rho" as name, [Sym() as one, Sym() as other]:
                found[symbol] = tree.Covariance(one, other) if name == "sigma" else call("Corr", one, other)
    return found


def _standard_errors(parts: Parts) -> dict[Expr, Expr]:
    """One that is said to be made of σ, and of no estimate of it, is a standard deviation."""
    nodes = [x for item in parts.subjects for x in item.nodes()]
    symbols = symbols_in(*nodes)
    is_estimated = any(x.name in ("s", "MSE", "SSE", "RSS", "e") for x in symbols)
    if (
        is_estimated
        or {x for x in symbols if x.name == "sigma"} != {Sym("sigma")}
        or any(map(is_moment, nodes))
    ):
        return {}
    return {x: call("sd", *x.arguments) for x in nodes if isinstance(x, Call) and x.name == "s"}


def _errors_of_estimates(parts: Parts) -> dict[Expr, Expr]:
    """Bias(T) and MSE(T), where the spelling of T does not show what it estimates."""
    stated = [x for x in _ESTIMANDS if x in parts.nodes()] or [x for x in [Sym("beta")] if x in parts.nodes()]
    found: dict[Expr, Expr] = {}
    for item in parts.everything:
        for node in item.nodes():
            match node:
                case Call("applied", (Sym("Bias" | "bias" as name), estimate)):
                    pass
                case tree.Mul((Sym("MSE" as name, ""), tree.Group(estimate))) if _is_estimate(
                    estimate
                ) or any(x.sides[0] == estimate for x in parts.lets):
                    pass
                case _:
                    continue
            is_variance = estimate in (Sym("sigma", accent="hat") ** 2, Sym("s") ** 2)
            if not (targets := [Sym("sigma") ** 2] if is_variance else stated) or targets[1:]:
                raise item.error(f"say what {plain(estimate)} estimates, as in E(T - theta).")
            error = estimate - targets[0]
            found[node] = tree.Expectation(tree.Group(error) ** 2 if name == "MSE" else error)
    return found


def _is_estimate(bracket: Expr) -> bool:
    """Whether it is no factor of the mean square, as 1 − h is."""
    letters = symbols_in(bracket)
    is_one_term = not isinstance(bracket, tree.Add)
    return is_one_term and any(is_statistic(x) or is_of_sample(x) or x.name in "TUW" for x in letters)


def _with_products_inside(expr: Expr) -> Expr:
    """E(U − μ)(W − ν) is the mean of the product."""
    expr = expr.map(_with_products_inside)
    match tree.factors_of(expr):
        case (*front, tree.Expectation(tree.Add() as first), last) if _is_random_bracket(last):
            return tree.multiply([*front, tree.Expectation(tree.Group(first) * last)])
    return expr


def _is_random_bracket(factor: Expr) -> bool:
    bracket = factor.children[0] if is_transpose(factor) else factor
    has_variable = any(is_of_sample(x) or x.name in tuple("bxzUVWXZ") for x in symbols_in(bracket))
    return isinstance(bracket, tree.Group) and has_variable and not any(map(is_moment, bracket.walk()))


def _estimands(parts: Parts) -> dict[Sym, Expr]:
    """In the bias of β̂_R, the subscript names the method, and what is estimated is β."""
    explained = {x for item in (*parts.lets, *parts.premises) for x in item.nodes()}
    estimates = (x for x in map(defined_by, parts.lets) if x.accent in ("hat", "tilde") or x.name == "b")
    names = (Sym("beta" if x.name == "b" else x.name, x.label) for x in estimates)
    unexplained = (x for x in names if x not in explained and not stem(x).indices)
    return {x: x.but(label=re.sub(r"\D", "", x.label)) for x in unexplained}


def _as_unbiased(claim: Item) -> Item:
    match claim.sides:
        case (tree.Expectation(tree.Add((Sym() as estimate, tree.Neg(Sym() as target)))), tree.ZERO):
            is_parameter = is_constant_letter(target) and not target.accent and target.name != "b"
            return replace(claim, sides=(tree.Expectation(estimate), target)) if is_parameter else claim
    return claim
