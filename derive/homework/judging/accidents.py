"""Links that are true by accident: a known slip explains them, and it hits only a term that is zero."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace

from derive.homework.judging import diagnosis
from derive.homework.judging.bench import Bench
from derive.homework.judging.diagnosis import Repair
from derive.homework.reading.claims import Claim
from derive.homework.reading.link_reading import Reading
from derive.homework.reading.senses import LETTERS_ALONE, is_free
from derive.homework.reading.spelled import (
    has_moment,
    head_of,
    is_numeric,
    is_zero,
    kinds,
    outline,
    stem,
    symbols_in,
)
from derive.rules.slips import Slip
from derive.scope.facts import Equation, Moment, Solved, Uncorrelated
from derive.syntax.tokens import Unreadable
from numeric.expression import tree
from numeric.expression.tree import Expr
from numeric.witness import Unsupported

_Weakening = Callable[[Claim], Claim]


def slip_behind(bench: Bench, reading: Reading, likeliest: Reading) -> Repair | None:
    """The repair that makes it true without the fact that hid the slip."""
    link = reading.link
    # Var(X − Y) = Var(X + Y) is there to say that the sign does not matter.
    is_alone = len([x for x in link.run if not is_zero(x)]) == 2
    if is_alone and len({_without_signs(outline(x)) for x in reading.parses}) == 1:
        return None
    if link.at == 0 and link.statement in link.survey.stated and not link.survey.fixed:
        return None  # A model may have any signs.
    if found := _sign_in_likeliest(bench, reading, likeliest):
        return found
    has_slipped = any(x.statement is link.statement for x in bench.slips)
    if has_slipped or any(map(is_zero, link.sides)) or reading.estimates != "as written":
        return None
    for weakened, slips in _weakenings(bench, reading):
        with suppress(Unsupported):
            if not bench.trials.agrees(weakened(reading.claim)) and (
                found := _repair(bench, reading, weakened, slips)
            ):
                return found
    return _sign_in_plain_algebra(bench, reading)


def _without_signs(side: Expr) -> Expr:
    bare = _without_signs(side.operand) if isinstance(side, tree.Neg) else side.map(_without_signs)
    return tree.add(sorted(bare.terms, key=repr)) if isinstance(bare, tree.Add) else bare


def _sign_in_likeliest(bench: Bench, reading: Reading, likeliest: Reading) -> Repair | None:
    """One sign that makes the likeliest reading true. That is likelier than a rival reading.

    The exception is a new observation, whose variance really is added where a fitted one's is subtracted.
    """
    if reading is likeliest or reading.resolver.has_new_case or not _is_false(bench, likeliest):
        return None
    right = reading.link.sides[1]
    slip = diagnosis.SIGN if reading.standing == "conditional" else diagnosis.TERM_SIGN
    return diagnosis.repair(
        likeliest, bench.is_identity, (slip,), (0 if is_zero(right) or head_of(right) else 1,)
    )


def _sign_in_plain_algebra(bench: Bench, reading: Reading) -> Repair | None:
    """As in (I − H)′(I − H) = (I − H)(I + H), which only the meaning of H makes true."""
    left, right = reading.parses
    letters = [set(map(stem, symbols_in(x))) for x in (left, right)]
    if letters[0] != letters[1] or "Add" not in kinds(right) or reading.senses.is_bare:
        return None
    bare = Reading(reading.link, {**reading.choices.labels, LETTERS_ALONE: True})
    is_false = _is_false(bench, bare)
    return diagnosis.repair(bare, bench.is_identity, (diagnosis.TERM_SIGN,), (1,)) if is_false else None


def _weakenings(bench: Bench, reading: Reading) -> Iterator[tuple[_Weakening, tuple[Slip, ...]]]:
    """Each takes away one thing that makes a term zero. It comes with the slips to look for."""
    claim, right = reading.claim, reading.parses[1]
    terms = (term for side in (claim.left, claim.right) for term in _terms(side))
    if not claim.frame.design and any(_is_zero(bench, claim, x) for x in terms):
        yield _unconditional, (diagnosis.SIGN, diagnosis.PRODUCT_OF_SUMS)
    if "Add" not in kinds(right):
        return
    if "Expectation" in kinds(right) and any(x.name == "epsilon" for x in claim.scope.reach(claim.right)):
        yield _with_any_means, (diagnosis.TERM_SIGN,)
    if "Covariance" in kinds(right):
        yield _with_any_covariances, (diagnosis.TERM_SIGN, diagnosis.TERM_DOUBLED)


def _repair(bench: Bench, reading: Reading, weakened: _Weakening, slips: tuple[Slip, ...]) -> Repair | None:
    return diagnosis.repair(reading, lambda x: bench.is_identity(weakened(x)), slips, (1,))


def _is_false(bench: Bench, reading: Reading) -> bool:
    with suppress(Unreadable, Unsupported):
        return not reading.claim.open and not bench.trials.agrees(reading.claim)
    return False


def _terms(side: Expr) -> list[Expr]:
    inner = (term for node in side.walk() if isinstance(node, tree.Add) for term in node.terms)
    return [x for x in (side, *inner) if not is_numeric(x)]


def _is_zero(bench: Bench, claim: Claim, term: Expr) -> bool:
    return bench.trials.vanishes(replace(claim, left=term))


def _unconditional(claim: Claim) -> Claim:
    """Without the student's equations. If it has none, with estimates that need not be least squares."""
    scope = claim.scope
    equations = [x for x in scope.premises if isinstance(x, Equation | Solved)]
    own = [x for x in equations if x.source == "student"]
    if own or has_moment(claim.left) or has_moment(claim.right):
        return replace(claim, scope=scope.without(*own), movable=frozenset())
    return replace(claim, scope=scope.without(*(x for x in equations if x.form == "sums")))


def _with_any_means(claim: Claim) -> Claim:
    moments = (x for x in claim.scope.premises if isinstance(x, Moment))
    means = (x for x in moments if isinstance(x.statement.left, tree.Expectation))
    return replace(claim, scope=claim.scope.without(*means))


def _with_any_covariances(claim: Claim) -> Claim:
    """A letter that has its covariance written out may have any. With none such, so may the errors."""
    scope = claim.scope
    written = {x.children[1] for x in claim.right.walk() if isinstance(x, tree.Covariance)}
    facts = [x for x in scope.premises if isinstance(x, Uncorrelated)]
    freed = {x for fact in facts for x in fact.families if x in written and is_free(x)}
    kept = [replace(x, families=tuple(y for y in x.families if y not in freed)) for x in facts if freed]
    return replace(claim, scope=scope.without(*facts).adding(*kept))
