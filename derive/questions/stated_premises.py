"""A question's premises as its page states them: the user's own, and the defaults that they leave."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations, pairwise

from derive.model import symbols as s
from derive.model.adding_premises import premise_facts, with_premise
from derive.model.design import LETTERS, Design
from derive.model.model import Model
from derive.questions.as_typed import Item
from derive.questions.typed_symbols import has_conditions, symbols_in, ungrouped
from derive.rules.derivation import Derivation
from derive.rules.second_moments import variance_from_square
from derive.rules.summands import simplified
from derive.scope.facts import (
    Moment,
    Normal,
    Premise,
    TrueModel,
    Uncorrelated,
)
from derive.scope.scope import Scope
from numeric.errors import InputError
from numeric.expression import tree
from numeric.expression.random_variables import is_stated
from numeric.expression.tree import (
    Covariance,
    Expr,
    Relation,
    Sym,
    Variance,
    equal,
)


@dataclass(frozen=True)
class Stated:
    """A premise as a page states it, and what stands for it in the scope."""

    statement: Relation
    premises: tuple[Premise, ...]
    is_own: bool = False
    working: Derivation | None = None
    """How its equations follow from it, where it is not one itself."""


def with_premises(
    scope: Scope, course: Model | Design, typed: Sequence[tuple[Item, list[Expr]]], is_conditional: bool
) -> tuple[Scope, tuple[Stated, ...]]:
    own: list[Stated] = []
    for item, statement in sorted(_statements(scope, typed), key=lambda x: _turn(x[1])):
        if statement.operator == "!=" or is_conditional:
            # Every claim is about the data on which it is defined, and conditions have a scope of their own.
            own.append(Stated(statement, (), is_own=True))
            continue
        _require_unpaired(item, statement)
        statement = _as_covariance(scope, statement)
        try:
            facts = premise_facts(scope, course, statement)
        except InputError as error:
            raise item.error(str(error)) from None
        premises = (replace(x, source="instructor") for x in facts if isinstance(x, Premise))
        own.append(Stated(statement, tuple(premises), is_own=True))
        scope = with_premise(scope, course, statement, "instructor")
    for variable in (sides[0] for item, sides in typed if item.kind == "normal"):
        own.append(_of_normal(variable))
        scope = scope.adding(*own[-1].premises)
    own = [replace(x, working=variance_from_square(scope, x.statement)) if x.premises else x for x in own]
    defaults = [
        x for x in _defaults(scope, course) if not any(y in z.premises for y in x.premises for z in own)
    ]
    return scope, (*defaults, *own)


def _turn(statement: Relation) -> int:
    """A correlation needs the variances, and a variance may need the mean response."""
    needs_mean = statement.left == tree.Expectation(s.Y**2) or tree.Expectation(s.Y) in statement.right.walk()
    return 2 if isinstance(statement.left, tree.Div) else int(needs_mean)


def _require_unpaired(item: Item, statement: Relation) -> None:
    """A scope holds one covariance of two columns, for a case with itself and with any other."""
    match statement.left:
        case Covariance(Sym() as one, Sym() as other) if one.family != other.family:
            if one.indices and one.indices == other.indices and statement.right != tree.ZERO:
                raise item.error(
                    "derive pairs two variables of one case only where there is no sum, mean or estimate."
                )


def _as_covariance(scope: Scope, statement: Relation) -> Relation:
    """A premise about a correlation."""
    match statement.left:
        case tree.Div(Covariance(Sym() as one, Sym() as other) as covariance, tree.Call("sqrt")):
            own = [s.ERROR.at(*x.indices) if x.family == s.Y.family else x for x in (one, other)]
            stated = zip(map(scope.moments.variance, own), own, strict=True)
            first, second = (x if is_stated(x) else Variance(y) for x, y in stated)
            spread = first if first == second else tree.call("sqrt", first * second)
            return Relation(covariance, statement.operator, simplified(statement.right * spread))
    return statement


def _of_normal(variable: Expr) -> Stated:
    """Responses are normal if their errors are."""
    is_of_model = variable in (s.Y, s.RESPONSES, s.ERROR, s.ERRORS)
    families = (
        (s.ERROR.family, s.ERRORS) if is_of_model else tuple(x.family for x in symbols_in(variable)[:1])
    )
    return Stated(
        Relation(variable, "~", tree.Words("normal")), (Normal(families, source="instructor"),), is_own=True
    )


def _defaults(scope: Scope, course: Model | Design) -> Iterator[Stated]:
    truths = tuple(x for x in scope.premises if isinstance(x, TrueModel))
    yield from (Stated(equal(x.definition.symbol, x.definition.body), truths) for x in truths[:1])
    moments = [x for x in scope.premises if isinstance(x, Moment) and s.NEW_ERROR not in x.statement.walk()]
    for moment in moments:
        yield Stated(_as_seen(course, moment.statement), (moment,))
    error = course.observation("epsilon") if isinstance(course, Design) else s.ERROR
    if not any(_relates_errors(x.statement.left) for x in moments):
        indices = [x + "'" for x in error.indices] if error.indices[1:] else ["j"]
        apart = (x for x in scope.premises if isinstance(x, Uncorrelated) and error.family in x.families)
        yield Stated(equal(Covariance(error, error.at(*indices)), 0), tuple(apart))


def _relates_errors(moment: Expr) -> bool:
    """Whether it is Cov(ε_i, ε_j) or Var(ε), either of which replaces "the errors are uncorrelated"."""
    is_of_errors = all(isinstance(x, Sym) and x.name == "epsilon" for x in moment.children)
    return moment == Variance(s.ERRORS) or (isinstance(moment, Covariance) and is_of_errors)


def _as_seen(course: Model | Design, moment: Relation) -> Relation:
    """A random effect is drawn as a raw value, which a page does not name. Centring it costs variance."""
    subject = moment.left.children[0]
    if isinstance(course, Model) or not (isinstance(subject, Sym) and subject.accent == "tilde"):
        return moment
    source = tuple(map(LETTERS.index, subject.indices))
    counts = [course.counts[x] for x in course.centered_slots(source) if isinstance(moment.left, Variance)]
    seen = moment.left.map(lambda _: subject.but(accent=""))
    return equal(seen, tree.multiply([*((count - 1) / count for count in counts), moment.right]))


def _statements(scope: Scope, typed: Sequence[tuple[Item, list[Expr]]]) -> Iterator[tuple[Item, Relation]]:
    """One relation at a time, with independence as covariances of zero."""
    independent: dict[str, list[Sym]] = {}
    for item, resolved in typed:
        sides = list(map(ungrouped, resolved))
        if item.says_independent and isinstance(sides[0], Sym):
            independent.setdefault(item.place, []).append(sides[0])
            if len(sides[0].indices) == 1:
                yield item, equal(Covariance(sides[0].at("i"), sides[0].at("j")), 0)
        if item.conditioned and isinstance(sides[0], tree.Expectation) and not has_conditions(item.nodes()):
            # A mean that does not depend on X leaves no covariance with it.
            given = (x for x in scope.moments.families if x.name in "xX" and not x.indices)
            yield from ((item, equal(Covariance(x, sides[0].operand), 0)) for x in given)
        if set(item.relations) == {"="}:
            yield from ((item, equal(side, sides[-1])) for side in sides[:-1])
        else:
            yield from (
                (item, Relation(a, sign, b))
                for (a, b), sign in zip(pairwise(sides), item.relations, strict=True)
            )
    said = [{*sides[0].children} for _, sides in typed if isinstance(sides[0], Covariance)]
    for item, _ in typed:
        for one, other in combinations(dict.fromkeys(independent.pop(item.place, ())), 2):
            yield from [(item, equal(Covariance(one, other), 0))] * ({one, other} not in said)
