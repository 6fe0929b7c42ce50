"""A model in symbols. `building` makes one from a formula or an equation."""

from __future__ import annotations

from dataclasses import field
from fractions import Fraction
from functools import cached_property

from derive.model import symbols as s
from derive.model.descriptions import Description
from derive.model.regression import Regression
from derive.symbolic.polynomials import terms
from derive.syntax.model_formula import written
from derive.syntax.wilkinson import Term
from numeric.expression import tree
from numeric.expression.tree import Definition, Expr, Sym
from numeric.frozen_records import record


@record
class Variable:
    """One X: a numeric column, a fraction of columns, a comparison's indicator, or one code of a factor."""

    symbol: Sym
    source: Expr
    """The column, fraction or comparison, in the user's names."""
    level: str | None = None
    contrast: str | None = None
    """The level that effect coding sets to −1."""
    formula: Expr | None = None
    """A comparison in terms of other variables."""

    @property
    def name(self) -> str:
        return written(self.source)

    @property
    def is_numeric(self) -> bool:
        return self.level is None and not isinstance(self.source, tree.Relation)


@record
class Parameter:
    symbol: Sym
    estimate: Sym
    name: str
    """As the user types it: b1, or an equation's own name."""
    regressor: Expr
    """What it multiplies. In a nonlinear model, the mean's derivative."""
    label: str = ""
    """Its column in the user's names: income, type[stock], young:income."""
    term: Term | None = None


@record
class Model:
    text: str
    response_source: Expr
    response_formula: Expr | None
    """What is fitted, in terms of Y, where that is not Y itself."""
    variables: tuple[Variable, ...]
    parameters: tuple[Parameter, ...]
    mean: Expr
    is_linear: bool = True
    terms: tuple[Term, ...] = ()
    levels: dict[str, list[str]] = field(default_factory=dict)
    constant: tuple[Fraction, ...] | None = None
    """The weights by which the regressors add to 1, if they can."""
    data_columns: tuple[str, ...] = ()
    """All the data's columns, in the model or not. A typed name means one of these."""
    has_named_levels: bool = True
    """False with no data. A level is then its position, from 1, and not a value that the factor takes."""
    descriptions: dict[str, Description] = field(default_factory=dict)
    """The author's words for some columns."""

    def __hash__(self) -> int:
        return hash((self.text, self.mean))

    @cached_property
    def response(self) -> Sym:
        return s.Y if self.response_formula is None else s.Y.but(mark="'")

    @cached_property
    def response_name(self) -> str:
        return written(self.response_source)

    def described(self, name: str) -> str:
        """A column for a sentence: "the lot size", or its own name if the author gave no words."""
        return f"the {self.descriptions[name].noun}" if name in self.descriptions else name

    def on_axis(self, name: str | None = None) -> str:
        """A column, or by default the response, for a plot: "work time (in hours)"."""
        words = self.descriptions.get(name := name or self.response_name)
        return words.in_full.removeprefix("the ") if words else name

    @property
    def response_words(self) -> str:
        return self.described(self.response_name)

    def with_unit(self, digits: str, name: str | None = None) -> str:
        """An amount of a column, or by default of the response: "294.4 hours"."""
        return self.descriptions.get(name or self.response_name, Description()).amount(digits)

    def mean_of(self, name: str) -> str:
        return (
            f"the mean {self.descriptions[name].noun}" if name in self.descriptions else f"the mean of {name}"
        )

    @property
    def has_offset(self) -> bool:
        """Whether an equation's term with no parameter has been moved into the response."""
        formula = self.response_formula
        return bool(formula and (not self.response_source.children or self.variables_in(formula)))

    @cached_property
    def fitted(self) -> Sym:
        return s.fitted(self.response)

    @property
    def p(self) -> int:
        return len(self.parameters)

    @property
    def betas(self) -> list[Sym]:
        return [parameter.symbol for parameter in self.parameters]

    @property
    def estimates(self) -> list[Sym]:
        return [parameter.estimate for parameter in self.parameters]

    @property
    def regressors(self) -> list[Expr]:
        return [parameter.regressor for parameter in self.parameters]

    @cached_property
    def intercept(self) -> Parameter | None:
        return next((parameter for parameter in self.parameters if parameter.regressor == tree.ONE), None)

    @property
    def slopes(self) -> list[Parameter]:
        return [parameter for parameter in self.parameters if parameter is not self.intercept]

    @property
    def spans_constant(self) -> bool:
        return self.constant is not None

    @property
    def is_reversed(self) -> bool:
        """Whether its one predictor is called y, so that S_yy is that predictor's sum of squares."""
        return [x.name.lower() for x in self.variables] == ["y"]

    @cached_property
    def is_simple(self) -> bool:
        """An intercept and one slope."""
        return self.is_linear and self.p == 2 and self.intercept is not None

    @property
    def is_large(self) -> bool:
        """Too many terms to write out on every line."""
        return self.is_linear and self.p > 7

    @cached_property
    def has_long_regressor(self) -> bool:
        """Whether one is made of several columns, and has too many terms to multiply out on the page."""
        compound = (x for x in self.regressors if len(self.variables_in(x)) > 1)
        return self.is_linear and any(len(terms(x, expand=True)) > 6 for x in compound)

    @property
    def _adding_to_one(self) -> dict[Expr, Fraction]:
        return {x: weight for x, weight in zip(self.regressors, self.constant or (), strict=False) if weight}

    @property
    def shares(self) -> list[Variable]:
        """Data columns that add up to a constant, as a mixture's do. One cannot change without another."""
        return [v for v in self.variables_in(tree.add(self._adding_to_one)) if v.level is None]

    def at_estimates(self, expr: Expr) -> Expr:
        return tree.substitute(expr, dict(zip(self.betas, self.estimates, strict=True)))

    @cached_property
    def regression(self) -> Regression:
        return Regression(self.response, tuple(self.regressors), tuple(self.estimates), s.SSE)

    def of_term(self, term: Term) -> list[Parameter]:
        return [parameter for parameter in self.parameters if parameter.term == term]

    def at_level(self, factor: str, level: str) -> str:
        """To follow "where"."""
        is_named = self.has_named_levels or factor not in self.levels
        value = self.with_unit(level, factor) if is_named else f"at its {_ordinal(int(level))} level"
        return f"{self.described(factor)} is {value}"

    def level_label(self, factor: str, level: str) -> str:
        """As a noun."""
        return (
            f"{factor}[{level}]" if self.has_named_levels else f"the {_ordinal(int(level))} level of {factor}"
        )

    def variables_in(self, expr: Expr) -> list[Variable]:
        nodes = set(expr.walk())
        return [variable for variable in self.variables if variable.symbol in nodes]

    @cached_property
    def dependencies(self) -> list[Definition]:
        """Variables that the others determine: one of a full set of indicators is 1 less the rest."""
        found = []
        for column, levels in self.levels.items():
            codes = [v.symbol for v in self.variables if v.name == column and v.level and not v.contrast]
            if len(codes) == len(levels):
                found.append(Definition(codes[0], tree.add([1, *map(tree.Neg, codes[1:])])))
        used = list(self._adding_to_one.items())
        numeric = [variable.symbol for variable in self.variables if variable.level is None]
        if len(used) > 1 and isinstance(first := used[0][0], Sym) and all(x in numeric for x, _ in used):
            rest = [tree.Neg(_ratio(weight) * x) for x, weight in used[1:]]
            found.append(Definition(first, tree.add([1, *rest]) / _ratio(used[0][1])))
        return found


def _ordinal(number: int) -> str:
    suffixes = {} if number % 100 in (11, 12, 13) else {1: "st", 2: "nd", 3: "rd"}
    return f"{number}{suffixes.get(number % 10, 'th')}"


def _ratio(value: Fraction) -> Expr:
    return tree.as_expr(value.numerator) / value.denominator
