"""Puts a stated premise into a scope. It replaces the default that it contradicts, and only that one."""

from collections.abc import Iterator
from dataclasses import replace

from derive.model import symbols as s
from derive.model.design import Design
from derive.model.model import Model
from derive.notation.plain import plain
from derive.scope.facts import (
    Equation,
    Fact,
    Indicator,
    Meaning,
    Moment,
    NonNegative,
    Random,
    Source,
    TrueModel,
)
from derive.scope.scope import Scope
from derive.symbolic.polynomials import tidy
from numeric.errors import InputError
from numeric.expression import tree
from numeric.expression.indices import free_indices, rename
from numeric.expression.random_variables import is_stated
from numeric.expression.shapes import shape
from numeric.expression.tree import (
    SCALAR,
    Covariance,
    Definition,
    Expectation,
    Expr,
    Relation,
    Sym,
    Variance,
    equal,
)


def with_premise(scope: Scope, course: Model | Design, statement: Relation, source: Source) -> Scope:
    """Raises `InputError`, which names no place, if the statement cannot be a premise."""
    facts = [replace(x, source=source) for x in premise_facts(scope, course, statement)]
    defines_response = any(isinstance(x, Meaning) and x.definition.symbol == s.Y for x in facts)
    if defines_response or any(isinstance(x, TrueModel) for x in facts):
        scope = scope.without(*(x for x in scope.premises if isinstance(x, TrueModel)))
    return scope.adding(*facts)


def premise_facts(scope: Scope, course: Model | Design, statement: Relation) -> list[Fact]:
    """What stands for a statement in a scope. Raises `InputError` if it cannot be a premise."""
    left, right = statement.children
    if statement.operator != "=":
        larger, smaller = (left, right) if statement.operator[0] == ">" else (right, left)
        return [NonNegative(tidy(larger - tree.Group(smaller)), is_strict="=" not in statement.operator)]
    if isinstance(left, tree.MOMENTS):
        return _of_moment(scope, course, left, right)
    if any(isinstance(x, tree.MOMENTS) for x in statement.walk()):
        raise InputError(
            "a premise about moments gives the mean or variance of one symbol, or the covariance of two."
        )
    if (
        left == s.Y
        and isinstance(course, Model)
        and {s.Y.family, s.ERROR.family}.isdisjoint(scope.reach(right))
    ):
        return [Meaning(Definition(left, right))]
    if isinstance(course, Model) and left in (course.response, s.RESPONSES) and scope.reach(right):
        return _true_model(course, left, right)
    if (
        isinstance(left, Sym)
        and left.indices == ("i",)
        and left.family not in scope.reach(right) | scope.random | scope.definitions.keys()
    ):
        return [Meaning(Definition(left, right))]
    for one, other in ((left, right), (right, left)):
        match one:
            case Sym() if any(getattr(x, "mark", "") == "1/2" for x in tree.factors_of(other)[1:]):
                return [Meaning(Definition(one, other))]
            case tree.Inverse(Sym() as matrix) if matrix not in scope.reach(other) | scope.definitions.keys():
                return [Meaning(Definition(matrix, tree.Inverse(other)))]
    match left:
        case tree.Pow(Sym() as column, tree.TWO) if column == right and column.indices:
            return [Indicator(column.at("i"), repr(column.family))]
    return [Equation(statement)]


def _true_model(model: Model, left: Expr, right: Expr) -> list[Fact]:
    error = s.ERROR if shape(left) == SCALAR else s.ERRORS
    terms = tree.terms_of(right)
    mean = tree.add(x for x in terms if x != error)
    if terms.count(error) != 1 or not {error, left}.isdisjoint(mean.walk()):
        raise InputError(f"a true model is a mean plus {plain(error)}.")
    return _with_mean(model, mean)


def _with_mean(model: Model, mean: Expr) -> list[Fact]:
    y, facts = model.response, list[Fact]()
    if set(tree.terms_of(mean)) != set(tree.terms_of(model.mean)):
        # This replaces ε = Y − Xβ too, which holds only under the fitted model.
        facts.append(Meaning(Definition(s.ERRORS, tree.Rows((s.ERROR,), "i", s.N)), form="sums"))
    if shape(mean) != SCALAR:
        facts += [
            TrueModel(Definition(s.RESPONSES, mean + s.ERRORS), form="matrices"),
            Meaning(Definition(s.ERRORS, s.RESPONSES - tree.Group(mean)), form="matrices"),
        ]
        mean = tree.Entry(mean, "i")
    else:
        new = _at_new_case(mean) + s.NEW_ERROR
        facts += [Meaning(Definition(x, new)) for x in (s.at_h(y), s.new_response(y))]
    return [
        *facts,
        TrueModel(Definition(y, mean + s.ERROR), form="sums"),
        Meaning(Definition(s.ERROR, y - tree.Group(mean)), form="sums"),
    ]


def _at_new_case(expr: Expr) -> Expr:
    if isinstance(expr, Sym) and "i" in expr.indices:
        return expr.but(label="h" + expr.label, indices=())
    return expr if "i" not in free_indices(expr) else expr.map(_at_new_case)


def _of_moment(scope: Scope, course: Model | Design, moment: Expr, value: Expr) -> list[Fact]:
    if isinstance(moment, Expectation) and not isinstance(moment.operand, Sym):
        moment, value = _centred(scope, moment.operand, value)
    value = _with_mean_response(scope, value)
    subjects = [x for x in moment.children if isinstance(x, Sym)]
    if any(isinstance(x, Sym) and scope.is_random(x) for x in _outside_moments(value)):
        raise InputError("a moment is a fixed number, and the right side is random.")
    if len(subjects) == len(moment.children) and isinstance(course, Model):
        errors = {
            course.response.family: s.ERROR,
            s.RESPONSES: s.ERRORS,
            s.at_h(course.response): s.NEW_ERROR,
        }
        if isinstance(moment, Expectation) and subjects[0].family in (course.response.family, s.RESPONSES):
            return _with_mean(course, rename(value, dict.fromkeys(subjects[0].indices, "i")))
        subjects = [errors[x.family].at(*x.indices) if x.family in errors else x for x in subjects]
    if isinstance(course, Design):
        raw = {course.effect(x).family: course.raw_effect(x) for x in course.sources if course.is_random(x)}
        subjects = [raw[x.family].at(*x.indices) if x.family in raw else x for x in subjects]
    is_plain = len(subjects) == len(moment.children) and not any(
        i.isdigit() for x in subjects for i in x.indices
    )
    defined = [x for x in subjects if x.family in scope.definitions and x.name != "epsilon"]
    if not is_plain or defined or any(x.family in scope.statistics for x in subjects):
        raise InputError(
            "a premise gives the moments of the errors, the responses or a new random variable. "
            "For a result that may be quoted, use --using."
        )
    if len(subjects) == 2 and subjects[0] == subjects[1]:
        moment, subjects = Variance(subjects[0]), subjects[:1]
    stated = equal(type(moment)(*subjects), value)
    others = _moments_in(value)
    if any(not isinstance(x, Sym) or x.family in scope.definitions for y in others for x in y.children):
        raise InputError("the right side may hold only the moments of single random variables.")
    if _rests_on(scope, value, stated.left):
        raise InputError("with the other premises, it gives a moment in terms of itself.")
    facts: list[Fact] = [
        *(
            Random(x.family)
            for y in others
            for x in y.children
            if isinstance(x, Sym) and not scope.is_random(x)
        ),
        *(Random(x.family) for x in subjects if x.family not in scope.random and x.name != "epsilon"),
        Moment(stated),
    ]
    if subjects == [s.ERROR]:
        facts.append(Moment(equal(moment.map(lambda _: s.NEW_ERROR), _at_new_case(value))))
    if isinstance(moment, Variance):
        # What stands for a covariance matrix is symmetric.
        letters = [
            x
            for x in dict.fromkeys(value.walk())
            if isinstance(x, Sym) and x.shape == shape(moment) != SCALAR
        ]
        is_alone = len(letters) == 1 and not any(isinstance(x, tree.Transpose) for x in value.walk())
        facts += [Equation(equal(x.T, x)) for x in letters if is_alone and x.family not in scope.definitions]
    return facts


def _with_mean_response(scope: Scope, value: Expr) -> Expr:
    """A variance may be stated in terms of E(Yᵢ), which the true model gives."""
    match value:
        case Expectation(Sym(indices=(index,)) as y) if (
            y.family == s.Y.family and y.family in scope.under_model
        ):
            of_error = scope.moments.mean(s.ERROR)
            mean = tidy(tree.substitute(scope.under_model[y.family].body, {s.ERROR: of_error}))
            return rename(mean, {"i": index})
    return value.map(lambda x: _with_mean_response(scope, x))


def _moments_in(expr: Expr) -> list[Expr]:
    return [x for x in expr.walk() if isinstance(x, tree.MOMENTS)]


def _rests_on(scope: Scope, value: Expr, moment: Expr) -> bool:
    """Whether a value holds a moment, outright or through the moments that are stated."""

    def subject(x: Expr) -> tuple[bool, set[Sym]]:
        return isinstance(x, Expectation), {y.family for y in x.children if isinstance(y, Sym)}

    met = [subject(x) for x in _moments_in(value)]
    further = (x.right for x in scope.moments.stated if subject(x.left) in met)
    return subject(moment) in met or any(_rests_on(scope, x, moment) for x in further)


def _outside_moments(expr: Expr) -> Iterator[Expr]:
    if not isinstance(expr, tree.MOMENTS):
        yield expr
        for child in expr.children:
            yield from _outside_moments(child)


def _centred(scope: Scope, operand: Expr, value: Expr) -> tuple[Expr, Expr]:
    """A premise about E(U²) or E(UW), as one about a variance or a covariance."""

    def mean_of(x: Sym) -> Expr:
        found = scope.moments.mean(x)
        return found if is_stated(found) else Expectation(x)

    match operand:
        case tree.Pow(Sym() as one, tree.TWO):
            return Variance(one), tidy(value - mean_of(one) ** 2)
        case tree.Mul((Sym() as one, Sym() as other)) if one.shape == other.shape == SCALAR:
            return Covariance(one, other), tidy(value - mean_of(one) * mean_of(other))
        case tree.Mul((Sym() as one, tree.Transpose(other))) if one == other:
            mean = scope.in_matrices.moments.mean(one)
            return Variance(one), value if mean == tree.ZERO else value - mean * mean.T
    raise InputError(
        "a premise about moments gives the mean or variance of one symbol, or the covariance of two."
    )
