"""Gives a regressor such as log(X) or X² a letter of its own, X*. The course's results are about columns."""

from dataclasses import replace

from derive.model import symbols as s
from derive.model.model import Model, Variable
from numeric.expression import tree
from numeric.expression.tree import Expr, Sym


def with_regressors_named(model: Model) -> Model:
    """The same model. Each new letter is a variable with a formula."""
    labels = [str(at + 1) * bool(model.slopes[1:]) for at in range(len(model.slopes))]
    pairs = [(x.regressor, label) for x, label in zip(model.slopes, labels, strict=True)]
    if not model.is_linear or model.p < 2 or all(isinstance(x, Sym) for x, _ in pairs):
        return model
    names = {x: s.X.but(label=label, mark="*") for x, label in pairs if x != s.X.but(label=label)}
    sources = {x.symbol: x.source for x in model.variables}
    variables = (Variable(name, tree.substitute(x, sources), formula=x) for x, name in names.items())
    parameters = tuple(replace(x, regressor=names.get(x.regressor, x.regressor)) for x in model.parameters)
    mean = tree.add(x.symbol if x.regressor == tree.ONE else x.symbol * x.regressor for x in parameters)
    return replace(model, variables=(*model.variables, *variables), parameters=parameters, mean=mean)


def named_regressors(model: Model) -> dict[Sym, Expr]:
    return {x.symbol: x.formula for x in model.variables if x.formula and x.symbol.mark}
