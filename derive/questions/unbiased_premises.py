"""A premise that an estimator is unbiased, as the equations that it implies."""

from dataclasses import replace

from derive.model import symbols as s
from derive.notation.plain import plain
from derive.questions.question import Question
from derive.questions.stated_premises import Stated
from derive.rules.deriver import Deriver
from derive.rules.knowledge import families
from derive.rules.unbiasedness import conditions
from derive.scope.facts import Equation
from derive.scope.scope import Scope
from numeric.errors import InputError
from numeric.expression import tree
from numeric.expression.tree import Expr, Relation

_RESPONSES = frozenset({s.Y.family, s.RESPONSES, s.ESTIMATES})


def is_of_estimator(scope: Scope, side: Expr) -> bool:
    """Whether it is the mean of something that the user has made of the responses."""
    if not isinstance(side, tree.Expectation):
        return False
    own = {x.definition.symbol.family: x.definition.body for x in scope.meanings if x.source != "custom"}
    letters = list(families(side))
    for letter in letters:
        letters += families(own.pop(letter)) if letter in own else ()
    is_of_responses = not _RESPONSES.isdisjoint(letters)
    return is_of_responses and not (
        _RESPONSES.issuperset(letters) or s.ERROR.family in letters or s.ERRORS in letters
    )


def with_unbiasedness(question: Question, premise: Relation) -> Question:
    """The equations restrict the unknowns, if they hold any, and else are premises."""
    deriver = Deriver(question.scope, question.course, tree.Listing((question.mentioned, premise)))
    if not (found := conditions(deriver, premise)):
        raise InputError(
            f"derive cannot work out what {plain(premise)} requires. It takes the mean of an estimator "
            "that is linear in the responses. For a result that may be quoted, use --using."
        )
    restricts = not families(found.result).isdisjoint(x.family for x in question.unknowns)
    equations = tuple(Equation(x, source="instructor") for x in found.equations if not restricts)
    return replace(
        question,
        scope=question.scope.adding(*equations),
        premises=(*question.premises, Stated(premise, equations, is_own=True, working=found)),
        constraints=(*question.constraints, *(found.equations if restricts else ())),
    )
