"""Links that are true by accident: a known slip explains them, and it hits only a term that is zero."""

from contextlib import suppress
from dataclasses import replace

from derive.homework.judging import diagnosis
from derive.homework.judging.bench import Bench
from derive.homework.judging.diagnosis import Repair
from derive.homework.reading.claims import Claim
from derive.homework.reading.link_reading import Reading
from derive.homework.reading.spelled import head_of, is_numeric, is_zero
from derive.scope.facts import Equation, Solved
from derive.syntax.tokens import Unreadable
from numeric.expression import tree
from numeric.expression.tree import Expr
from numeric.witness import Unsupported

_TELLING = (diagnosis.SIGN, diagnosis.PRODUCT_OF_SUMS)


def slip_behind(bench: Bench, reading: Reading, likeliest: Reading) -> Repair | None:
    """The repair that makes it true without the conditions or the normal equations that hid the slip."""
    claim, link = reading.claim, reading.link
    if reading is not likeliest and not reading.resolver.has_new_case:
        # One sign is a likelier story than a rival reading. But a new case does turn a variance's sign.
        result = (0,) if is_zero(link.sides[1]) or head_of(link.sides[1]) else (1,)
        slip = diagnosis.SIGN if reading.standing == "conditional" else diagnosis.TERM_SIGN
        if _is_false(bench, likeliest) and (
            found := diagnosis.repair(likeliest, bench.is_identity, (slip,), result)
        ):
            return found
    if any(map(is_zero, link.sides)) or reading.estimates != "as written" or claim.frame.design:
        return None
    if not any(_is_zero(bench, claim, term) for side in (claim.left, claim.right) for term in _terms(side)):
        return None
    with suppress(Unsupported):
        if not bench.trials.agrees(_unconditional(claim)):
            return diagnosis.repair(reading, lambda x: bench.is_identity(_unconditional(x)), _TELLING, (1,))
    return None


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
    if own or any(isinstance(x, tree.MOMENTS) for side in (claim.left, claim.right) for x in side.walk()):
        return replace(claim, scope=scope.without(*own), movable=frozenset())
    return replace(claim, scope=scope.without(*(x for x in equations if x.form == "sums")))
