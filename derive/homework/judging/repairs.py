"""Which slips to look for in which readings of a false link. `diagnosis` does the looking."""

from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace

from derive.homework.judging import (
    diagnosis,
)
from derive.homework.judging.bench import Bench
from derive.homework.judging.diagnosis import Repair
from derive.homework.judging.reading_search import Tried
from derive.homework.reading.claims import Claim
from derive.homework.reading.links import Link
from derive.homework.reading.senses import is_opaque
from derive.homework.reading.spelled import (
    has_decimals,
    has_moment,
    head_of,
    is_zero,
    parted,
    size,
    stem,
    symbols_in,
)
from derive.model import symbols as s
from derive.rules.slips import Slip
from derive.rules.typos import stray_symbol
from numeric.expression import tree
from numeric.expression.tree import Sym
from numeric.witness import Unsupported

_MOST_DIAGNOSED = 8


def any_repair(bench: Bench, tried: Sequence[Tried]) -> Repair | None:
    """Any slip is sought in the likeliest readings, and those with few candidates in the others."""
    if tried and tried[0].fault and not _is_false(bench, tried[0]):
        return None
    ranked = sorted(tried, key=lambda x: (x.trouble if not x.fault else x.cost > 0, x.cost))
    conditional = [x for x in ranked if x.claim and x.claim.movable][:1]
    unguessed = tried[:1] if ranked and ranked[0].reading.senses.guessed else []
    likeliest = dict.fromkeys([*ranked[:1], *unguessed, *conditional, *_nonconforming(tried)])
    for attempt in likeliest:
        slips = (
            () if attempt.is_nonconforming and any(x.has_opaque for x in tried) else _possible_slips(attempt)
        )
        if found := _repair_in(bench, attempt, slips):
            return found
    understood = (x for x in _usable(ranked) if x.is_closed and not x.reading.senses.has_unknowns)
    found = sign_repair(bench, ranked) or _first(
        _repair_in(bench, x, diagnosis.AT_BRACKETS) for x in understood
    )
    return found or (_stray_repair(bench, ranked[0]) if ranked else None)


def _first(repairs: Iterable[Repair | None]) -> Repair | None:
    return next(filter(None, repairs), None)


def _usable(tried: Sequence[Tried]) -> list[Tried]:
    return [x for x in tried if not x.fault and not x.reading.has_remote_model][:_MOST_DIAGNOSED]


def _stray_repair(bench: Bench, tried: Tried) -> Repair | None:
    """An unknown that the problem has nowhere else may be a typo for a symbol that stands near it."""
    link = tried.reading.link
    if tried.claim is None or len(tried.claim.open) != 1 or any(map(is_zero, link.sides)):
        return None
    (unknown,) = tried.claim.open
    own = [x for side in tried.reading.parses for x in symbols_in(side)]
    # A tilde is put on purpose.
    strays = {x for x in own if stem(x) == stem(unknown.but(of="")) and x.accent != "tilde"}
    if len(strays) != 1 or sum(stem(x) in map(stem, strays) for x in link.survey.symbols) > 1:
        return None
    return diagnosis.repair(tried.reading, bench.is_identity, (stray_symbol(*strays),))


def _nonconforming(tried: Sequence[Tried]) -> list[Tried]:
    """The likeliest reading if its sizes clash, and the same at the solution of the normal equations."""
    clashing = [x for x in tried if x.is_nonconforming] if tried and tried[0].is_nonconforming else []
    return [*clashing[:1], *[x for x in clashing if x.reading.estimates != "as written"][:1]]


def sure_repair(bench: Bench, tried: Sequence[Tried]) -> Repair | None:
    """One that is likelier than any remote reading in which the link is true."""
    clashing = [] if any(x.has_opaque for x in tried) else _nonconforming(tried)
    of_sizes = (_repair_in(bench, x, diagnosis.OF_SIZES) for x in clashing)
    return _first(of_sizes) or sign_repair(bench, tried)


def of_criterion(bench: Bench, tried: Tried) -> Repair | None:
    """One that makes the sum of squares of a criterion, which could otherwise be any."""
    doubled = None if tried.fault else _repair_in(bench, tried, (diagnosis.TERM_DOUBLED,))
    return sure_repair(bench, [tried]) or doubled


def of_standard_quantity(bench: Bench, tried: Tried) -> Repair | None:
    """Even after "let", eᵢ = yᵢ + ŷᵢ is the usual formula with a sign lost."""
    link, senses = tried.reading.link, tried.reading.senses
    head = head_of(link.sides[0]) if link.at == 0 else None
    is_own = head is None or head.symbol.name in "xXyY" or bool(senses.said(parted(head.symbol)))
    if is_own or link.statement.role not in ("claim", "definition") or size(link.read_sides()[1]) <= 2:
        return None
    return sign_repair(bench, [tried]) if tried.is_closed else _stray_repair(bench, tried)


def miscopied_sign(bench: Bench, link: Link, tried: Sequence[Tried]) -> Repair | None:
    """A long model that is an earlier one of its problem but for one sign is no new model."""
    survey, head = link.survey, head_of(link.sides[0])
    earlier = survey.record.about(stem(head.symbol)) if head and link.at == 0 else []
    is_restated = any(x.kind in ("model", "definition") and x.problem == survey.number for x in earlier)
    is_long = len(tree.terms_of(link.sides[1] or tree.ZERO)) > 3 and not has_decimals(
        link.sides[1] or tree.ZERO
    )
    return sign_repair(bench, tried) if is_restated and is_long and link.statement.role == "claim" else None


def sign_repair(bench: Bench, tried: Sequence[Tried]) -> Repair | None:
    return _first(_repair_in(bench, x, (diagnosis.TERM_SIGN,)) for x in _usable(tried))


def _possible_slips(tried: Tried) -> Sequence[Slip]:
    if tried.is_nonconforming or tried.claim is None:
        return diagnosis.OF_SIZES if tried.is_nonconforming else ()
    if tried.has_opaque:
        return (
            (diagnosis.SIGN,)
            if any(x.name == "opaque" for x in _unknowns(tried.claim))
            else diagnosis.EVERY_SLIP
        )
    if not tried.claim.open:
        return diagnosis.IN_SOLVING if tried.claim.movable else diagnosis.EVERY_SLIP
    is_error = any(x.name in ("e", "epsilon", "u") for x in tried.claim.open)
    if len(tried.claim.open) > 1 or is_error or any(map(is_zero, tried.reading.parses)):
        return ()
    return diagnosis.EVERY_SLIP if has_moment(tried.claim.left) else diagnosis.WITH_UNKNOWN


def _repair_in(bench: Bench, tried: Tried, slips: Sequence[Slip]) -> Repair | None:
    """It must keep the unknowns of the link, or it would only be a different statement."""
    if not slips or not _is_false(bench, tried):
        return None
    before = _unknowns(tried.claim) if tried.claim else None
    # A derivative that vanishes was more likely taken by a variable that was not understood.
    may_vanish = slips == (diagnosis.TERM_SIGN,) and not tried.reading.link.has_derivative

    def is_true(claim: Claim) -> bool:
        lost, gained = (
            (before - _unknowns(claim), _unknowns(claim) - before) if before is not None else ((), ())
        )
        is_same = all(x.name in ("b", "beta") for x in lost) and not gained
        # In Σ(x − x̄) = Σx − x̄ the count is what was lost, although both sides are then zero.
        has_count = tried.claim is not None and _counts_in(claim) > _counts_in(tried.claim)
        is_identity = is_same and bench.is_identity(claim, may_vanish or has_count)
        return is_identity and not _wipes_out(bench, tried.claim, claim)

    return diagnosis.repair(tried.reading, is_true, slips)


def _counts_in(claim: Claim) -> int:
    return sum(isinstance(x, tree.Mul) and s.N in x.factors for x in claim.right.walk())


def _wipes_out(bench: Bench, written: Claim | None, repaired: Claim) -> bool:
    """An unknown or a coefficient occurs just once, on the changed side, and is now multiplied by zero."""
    changed = repaired.left if written and written.right == repaired.right else repaired.right
    met = Counter(x.family for side in (repaired.left, repaired.right) for x in symbols_in(side))
    once = [x for x in symbols_in(changed) if met[x.family] == 1]

    def makes_no_difference(symbol: Sym) -> bool:
        left, right = (
            tree.substitute(x, {symbol: tree.Group(3 * symbol)}) for x in (repaired.left, repaired.right)
        )
        return bench.trials.agrees(replace(repaired, left=left, right=right))

    return any(x.family in repaired.open and x.indices for x in once) or any(
        makes_no_difference(x) for x in once if x.name == "beta" and x.label
    )


def _is_false(bench: Bench, tried: Tried) -> bool:
    """A repair shows nothing where the link is true without it, or has a part whose inside is not known."""
    claim = tried.claim
    if claim is None or tried.is_nonconforming:
        return True
    if tried.fault:
        # Independence or symmetry makes many a higher moment zero, as they do its neighbours.
        may_vanish = is_zero(claim.left) or is_zero(claim.right)
        return not may_vanish and all(x.shape == tree.SCALAR for side in claim.unknowns for x in side)
    with suppress(Unsupported):
        return not any(map(is_opaque, claim.open)) and not bench.trials.agrees(claim)
    return False


def _unknowns(claim: Claim) -> set[Sym]:
    return {x.but(shape=tree.SCALAR) for side in claim.unknowns for x in side}
