"""A model with the student's letters for its parts, taken from a model that the work states."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property, lru_cache

from derive.homework.reading.spelled import is_call, kinds, parted, symbols_in, ungrouped
from derive.homework.reading.statements import Statement
from derive.model import symbols as s
from derive.model.design import Design
from derive.model.model import Model
from derive.model.problem import Problem
from derive.syntax.fixed_predictors import NEW_CASE
from numeric.expression import tree
from numeric.expression.tree import SCALAR, Call, Expr, Sym

MOST_PREDICTORS = 6
_ERRORS = ("epsilon", "e", "u", "v", "nu", "eta", "xi")
_COEFFICIENTS = ("beta", "b", "B", "alpha", "a", "A", "gamma", "delta", "theta", "c", "w", "m", "mu", "phi")
"""The likeliest first, for a term in which either of two letters could be the coefficient."""
_OF_COLUMNS = re.compile("(s|SS?T?)([a-zA-Z]?[xyXY]|[xyXY][a-zA-Z])")
_DATA = ("x", "X", "y", "Y")
_CURVING, _OVER_CASES = ("Pow", "Div", "sqrt", "exp", "log", "abs"), ("Sum", "Variance", "Derivative")


@dataclass(frozen=True)
class Frame:
    model: Model
    letters: tuple[tuple[Sym, Sym], ...] = ()
    """Each of the student's letters with the standard spelling that it stands for."""
    design: Design | None = None
    response_is_log: bool = False

    def __hash__(self) -> int:
        return self._hash

    @cached_property
    def _hash(self) -> int:
        return hash((self.model.mean, self.letters, self.design))

    @property
    def course(self) -> Model | Design:
        return self.design or self.model

    @cached_property
    def _usual_letters(self) -> dict[Sym, Sym]:
        return dict(self.letters)

    def respelled(self, symbol: Sym) -> Sym:
        is_swapped = self._usual_letters.get(Sym("y")) == Sym("x")
        if is_swapped and (found := _OF_COLUMNS.fullmatch(symbol.name + symbol.label)):
            columns = (self.respelled(Sym(x)).name for x in found[2])
            return symbol.but(name=found[1], label="".join(columns))
        usual = self._usual_letters.get(_letter(symbol)) if self.letters else None
        return symbol if usual is None else symbol.but(name=usual.name, label=usual.label, mark="")

    @property
    def is_on_own_scales(self) -> bool:
        is_plain = all(isinstance(x, Sym | tree.Num) for x in self.model.regressors)
        return is_plain and not self.response_is_log and (Sym("x"), Sym("y")) not in self.letters

    @property
    def has_latin_coefficients(self) -> bool:
        """In y = a + bx the letters are as often the estimates as the parameters."""
        return any(new.name == "beta" and len(old.name) == 1 for old, new in self.letters)


def _letter(symbol: Sym) -> Sym:
    name = symbol.name.lower() if symbol.name in _DATA else symbol.name
    return Sym(name, symbol.label, mark=symbol.mark)


@lru_cache(maxsize=32)
def linear_model(predictors: int, has_intercept: bool = True) -> Model:
    names = ["x"] if predictors == 1 else [f"x{at + 1}" for at in range(predictors)]
    return Problem("y ~ " + " + ".join(["0"] * (not has_intercept) + names or ["1"])).model


def stated_frame(statement: Statement) -> Frame | None:
    """From y = β₀ + β₁x + ε, a mean E(y) = …, a fitted line, or a criterion Σ(y − a − bx)²."""
    if not statement.is_equality(0):
        return None
    left, right = statement.side(0), statement.side(1)
    if left is not None and right is not None and (found := _frame(left, list(tree.terms_of(right)))):
        return found
    return None


def is_curved_fit(statement: Statement) -> bool:
    """√y = β₀ + β₁x + ε and ŷ = 1/(b₀ + b₁x) state a fit for which there is no frame."""
    left, right = statement.side(0), statement.side(1)
    if left is None or right is None:
        return False
    # An exponent may be a letter, and e is an error or the base of the logarithm.
    fitted = left.base if isinstance(left, tree.Pow) and left.base != Sym("e") else left
    responses, others = (set(map(parted, symbols_in(x))) for x in (fitted, right))
    others = {x for x in others if x.name not in _ERRORS}
    coefficients = {x for x in others if x.name in ("b", "beta") and x.label.isdigit()}
    is_of_response = len(responses) == 1 and all(x.name in "yYe" and x.accent != "bar" for x in responses)
    is_of_predictor = {(x.name.lower(), x.accent) for x in others - coefficients} == {("x", "")}
    operations = kinds(left) | kinds(right)
    is_curved = not operations.isdisjoint(_CURVING) and operations.isdisjoint(_OVER_CASES)
    return is_of_response and is_of_predictor and len(coefficients) > 1 and is_curved


def criterion_frame(statement: Statement) -> Frame | None:
    for node in statement.nodes:
        match node:
            case tree.Sum(tree.Pow(base, tree.TWO)) if isinstance(ungrouped(base), tree.Add):
                response, *taken = _flattened(base)
                if all(isinstance(x, tree.Neg) for x in taken) and isinstance(response, Sym):
                    return _frame(response, [x.children[0] for x in taken])
    return None


def _flattened(expr: Expr) -> list[Expr]:
    match ungrouped(expr):
        case tree.Add(terms):
            return [part for term in terms for part in _flattened(term)]
        case tree.Neg(operand):
            return [x.operand if isinstance(x, tree.Neg) else tree.Neg(x) for x in _flattened(operand)]
    return [ungrouped(expr)]


def _frame(left: Expr, terms: list[Expr]) -> Frame | None:
    while isinstance(left, tree.Expectation) or is_call(left, "given"):
        left = ungrouped(left.children[0])
    is_log = is_call(left, "log")
    response = ungrouped(left.children[0]) if is_log else left
    if not isinstance(response, Sym) or response.shape != SCALAR or response.accent not in ("", "hat"):
        return None
    response, letters = parted(response), dict[Sym, Sym]()
    if response.label in NEW_CASE and any(x.label == response.label for x in symbols_in(terms[-1])):
        return None  # It puts a new case into a model, and states none.
    if isinstance(last := terms[-1], Sym) and last.name in _ERRORS and not parted(last).label:
        letters[_letter(parted(last))], terms = Sym("epsilon"), terms[:-1]
    elif response.name not in ("y", "Y"):
        return None
    parts = [_coefficient_and_regressor(term, response, has_error=bool(letters)) for term in terms]
    pairs = [x for x in parts if x is not None]
    if len(terms) == 1 and not letters and not isinstance(terms[0], tree.Mul):
        return None
    if not pairs or len(pairs) < len(parts) or len(response.indices) > 1:
        return None
    constants = [coefficient for coefficient, regressor in pairs if regressor == tree.ONE]
    slopes = [(coefficient, regressor) for coefficient, regressor in pairs if regressor != tree.ONE]
    columns = list(
        dict.fromkeys(_letter(parted(x)) for _, regressor in slopes for x in symbols_in(regressor))
    )
    named = [_letter(response), *columns, *(_letter(x) for x, _ in pairs)]
    if len(constants) > 1 or len(slopes) > MOST_PREDICTORS or len(set(named)) < len(named):
        return None
    if len(columns) > len(slopes) or not (slopes or letters):
        return None
    model = linear_model(len(slopes), bool(constants))
    variables = linear_model(len(columns)).variables
    letters[_letter(response)] = Sym("y")
    letters |= {old: Sym("x", new.symbol.label) for old, new in zip(columns, variables, strict=True)}
    for coefficient, parameter in zip([*constants, *(x for x, _ in slopes)], model.parameters, strict=True):
        letters[_letter(coefficient)] = Sym("beta", parameter.symbol.label)
        if coefficient.name in ("beta", "b") and coefficient.label:
            letters[Sym("beta", coefficient.label)] = Sym("beta", parameter.symbol.label)
            letters[Sym("b", coefficient.label)] = Sym("b", parameter.symbol.label)
    symbols = {old: new.symbol for old, new in zip(columns, variables, strict=True)}
    regressors = [tree.ONE] * len(constants) + [_in_columns(regressor, symbols) for _, regressor in slopes]
    if regressors != model.regressors:
        model = _with_regressors(replace(model, variables=variables), regressors)
    return Frame(model, tuple(letters.items()), response_is_log=is_log)


def _coefficient_and_regressor(term: Expr, response: Sym, has_error: bool) -> tuple[Sym, Expr] | None:
    """Without an error beside it, a term that is subtracted is more likely a slip than a model."""
    if isinstance(term, tree.Neg) and has_error and isinstance(term.operand, tree.Mul):
        found = _coefficient_and_regressor(term.operand, response, has_error)
        return found and (found[0], tree.Group(-found[1]))
    is_ratio = isinstance(term, tree.Div)
    factors = (
        [*tree.factors_of(term.children[0]), 1 / term.children[1]] if is_ratio else [*tree.factors_of(term)]
    )
    letters = [x for x in factors if isinstance(x, Sym) and x.name in _COEFFICIENTS and not parted(x).indices]
    if not letters:
        return None
    coefficient = min(letters, key=lambda x: _COEFFICIENTS.index(x.name))
    factors.remove(coefficient)
    regressor = tree.multiply(factors)
    if (
        coefficient.label.isdigit()
        and is_call(regressor, "prime")
        and isinstance(letter := regressor.children[0], Sym)
    ):
        regressor = letter.but(mark=letter.mark + "'")
    is_plain = all(
        isinstance(x, Sym | tree.Add | tree.Neg | tree.Mul | tree.Div | tree.Pow | tree.Group | tree.Num)
        or (isinstance(x, Call) and x.name in ("log", "sqrt", "exp"))
        for x in regressor.walk()
    )
    symbols = list(map(parted, symbols_in(regressor)))
    are_columns = all(
        x.shape == SCALAR
        and len(x.indices) < 2
        and x.accent in ("", "bar")
        and x.name != "beta"
        and (x.name.lower() != "y" or response.name.lower() == "x")
        for x in symbols
    )
    is_term = regressor == tree.ONE or any(not x.accent for x in symbols)
    is_whole_matrix = coefficient.shape != SCALAR or (
        term == Sym("X") * coefficient and not coefficient.label
    )
    return (coefficient, regressor) if is_plain and are_columns and is_term and not is_whole_matrix else None


def _in_columns(regressor: Expr, columns: dict[Sym, Sym]) -> Expr:
    if not isinstance(regressor, Sym):
        return regressor.map(lambda child: _in_columns(child, columns))
    column = columns[_letter(parted(regressor))]
    return s.mean_of(column) if regressor.accent else column


def _with_regressors(model: Model, regressors: list[Expr]) -> Model:
    parameters = tuple(replace(x, regressor=y) for x, y in zip(model.parameters, regressors, strict=True))
    mean = tree.add(x.symbol if x.regressor == tree.ONE else x.symbol * x.regressor for x in parameters)
    constant = tuple(Fraction(x == tree.ONE) for x in regressors) if tree.ONE in regressors else None
    return replace(model, text="", parameters=parameters, mean=mean, constant=constant)
