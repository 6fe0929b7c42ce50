"""A hypothesis's alternative in the problem's own words, to follow "the data show that"."""

from derive.model.hypothesis import Hypothesis
from derive.model.model import Model, Parameter
from derive.notation.numbers import words
from derive.notation.plain import plain
from numeric import tree


def in_words(names: list[str], conjunction: str = "and") -> str:
    return names[0] if len(names) == 1 else f"{', '.join(names[:-1])} {conjunction} {names[-1]}"


def described(model: Model, parameter: Parameter) -> str:
    if parameter is model.intercept:
        return "the intercept" if model.slopes else f"the mean of {model.response_name}"
    is_slope = any(v.symbol == parameter.regressor and v.is_numeric for v in model.variables)
    return f"the {'slope' if is_slope else 'coefficient'} of {parameter.label}"


def finding(null: Hypothesis) -> str:
    model, response = null.model, null.model.response_name
    by_symbol = {parameter.symbol: parameter for parameter in model.parameters}
    fixed = [by_symbol[solution.symbol] for solution in null.solutions]
    terms = list(dict.fromkeys(parameter.term for parameter in fixed))
    is_whole = all(term and set(model.of_term(term)) <= set(fixed) for term in terms)
    if is_whole and all(solution.body == tree.ZERO for solution in null.solutions):
        names = [
            ":".join(p.columns[0] if p.is_factor else p.name for p in term.parts) for term in terms if term
        ]
        if len(terms) == 1 and terms[0] and len(terms[0].parts) > 1 and model.is_crossed(terms[0]):
            return f"{in_words(names[0].split(':'))} interact in their effect on {response}"
        others = ", beyond the other terms of the model" if len(terms) < len(model.terms) else ""
        return f"the mean of {response} depends on {in_words(names, 'or')}{others}"
    targets = {solution.body for solution in null.solutions}
    if len(targets) == 1 and (target := targets.pop()) in by_symbol:
        equal = [
            parameter for parameter in model.parameters if parameter in fixed or parameter.symbol == target
        ]
        return (
            f"{in_words([described(model, p) for p in equal])} "
            f"{'differ' if len(equal) == 2 else 'are not all equal'}"
        )
    if len(null.rows) > 1:
        return "at least one of the restrictions is false"
    weights = [weight for weight in null.rows[0][:-1] if weight]
    if len(weights) == 1:
        return f"{described(model, fixed[0])} differs from {words(null.rows[0][-1] / weights[0], 8)}"
    combination = combination_in_words(model, null.combination(model.betas))
    return f"{combination} differs from {words(null.rows[0][-1], 8)}"


def combination_in_words(model: Model, combination: tree.Expr, subject: str | None = None) -> str:
    """`subject` says what a lone parameter is."""
    names = {p.symbol: tree.Words(subject or described(model, p)) for p in model.parameters}

    def said(node: tree.Expr) -> tree.Expr:
        if isinstance(node, tree.Mul):
            return tree.Words(" times ".join(plain(said(factor)) for factor in node.factors))
        return node.map(said)

    return plain(said(tree.substitute(combination, names)))
