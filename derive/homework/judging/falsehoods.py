"""A link that is true in no plausible reading is a declaration, wrong, doubtful or unreadable."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from derive.document import Text, listed, text
from derive.homework.judging import (
    arithmetic,
    carrying,
    explicit_definitions,
    grounds,
    implicit_definitions,
    logistic_fits,
)
from derive.homework.judging.bench import Bench, Finding
from derive.homework.judging.diagnosis import Repair
from derive.homework.judging.reading_search import Tried
from derive.homework.reading.claims import Claim
from derive.homework.reading.display import displayed
from derive.homework.reading.link_reading import Reading
from derive.homework.reading.links import Link
from derive.homework.reading.senses import is_free, is_opaque
from derive.homework.reading.spelled import (
    families,
    has_decimals,
    head_of,
    is_number,
    is_numeric,
    is_zero,
    literals,
    symbols_in,
    ungrouped,
)
from derive.model import symbols as s
from derive.syntax.tokens import Unreadable
from numeric.expression import tree
from numeric.expression.tree import Sym
from numeric.witness import Unsupported


def judged(
    bench: Bench,
    link: Link,
    tried: Sequence[Tried],
    bare: Sequence[Tried],
    doubt: Finding | None,
    slip_line: int,
) -> Finding:
    """`bare` reads it as letters alone, and `doubt` is for a remote reading in which it is true."""
    tried = [x for x in tried if not x.reading.senses.looks_ahead] or tried
    sound = [x for x in tried if x.reading.standing in ("plausible", "conditional")] or list(tried)
    best = min(sound, key=lambda x: (x.trouble, x.cost))
    if explicit_definitions.sets_derivative_to_zero(link):
        return Finding("definition")
    if best.claim and logistic_fits.is_score_equation(bench.trials, best.claim):
        return Finding("holds", text("It is true at the estimates of a logistic fit."))
    if repair := grounds.miscopied_sign(bench, link, sound):
        return _wrong(bench, repair.reading, repair)
    if finding := implicit_definitions.stated_model(bench, link, sound):
        return finding
    if _is_about_figures(bench, link, best) and (
        finding := arithmetic.against_figures(bench, link, [best, *sound])
    ):
        is_plain = len(link.run) == 2 or all(head_of(x) or is_number(x) for x in link.run)
        is_condition = (
            finding.verdict == "definition" and is_plain and implicit_definitions.is_setting(link, best)
        )
        return replace(finding, says=finding.says or "condition") if is_condition else finding
    is_own_criterion = (
        best.reading.senses.subject in (Sym("Q"), Sym("S"))
        and best.reading.senses.subject in best.reading.senses.guessed
    )
    if is_own_criterion and not grounds.sure_repair(bench, sound[:1]):
        return Finding("definition", says="definition")
    if doubt and doubt.verdict == "doubtful" and not explicit_definitions.is_supposed(link):
        if (sure := grounds.sure_repair(bench, sound)) and grounds.is_telling(link, sure, False):
            return _wrong(bench, sure.reading, sure)
        says = implicit_definitions.kind(link, best) if head_of(link.sides[0]) else None
        return _with_example(bench, replace(doubt, says=says), best)
    if implicit_definitions.equates_symbols(link, best):
        return Finding("definition", says=implicit_definitions.kind(link, best))
    if slip_line and not best.trouble and (finding := _returns_to_truth(bench, link, best, slip_line)):
        return finding
    if (
        best.claim
        and not best.fault
        and not best.claim.open
        and (line := carrying.source_of_error(bench.trials, best.claim, link.statement, bench.slips))
    ):
        return arithmetic.carried(best.reading, line)
    if implicit_definitions.is_other_standard_error(link):
        return Finding("definition", says="definition")
    is_definable = implicit_definitions.may_define(link, best)
    is_declared = implicit_definitions.is_surely_declared(link, best, is_definable)
    unslipped = [x for x in tried if x.reading.standing != "slip"]
    repair = None if is_declared else grounds.any_repair(bench, unslipped)
    if repair and grounds.is_telling(link, repair, is_definable):
        return _wrong(bench, repair.reading, repair)
    if repair and not grounds.is_another_case(link, repair):
        why = text("{} It may be meant loosely.", repair.slip.explanation)
        return _with_example(
            bench,
            Finding(
                "doubtful",
                why,
                says=implicit_definitions.kind(link, best) if link.at == 0 else None,
                repair=repair,
            ),
            best,
        )
    if is_definable or is_declared or explicit_definitions.is_supposed(link):
        return Finding("definition", says=implicit_definitions.kind(link, best))
    if grounds.is_detour(bench, link, [best, *bare[:1]]):
        why = text("The lines before and after this one agree with each other, and not with it.")
        return replace(_wrong(bench, best.reading, None), message=why)
    return _without_repair(bench, link, best, sound, bare)


def _is_about_figures(bench: Bench, link: Link, best: Tried) -> bool:
    """Σe² = 0 and Σkᵢxᵢ = 2 are claims, and no question's figures."""
    sides = [x for x in link.sides if x is not None]
    if best.claim is None or any(map(has_decimals, sides)):
        return best.claim is not None
    if not any(map(is_numeric, sides)):
        return (
            bench.figures.has_any and max((x.value for side in sides for x in literals(side)), default=0) > 4
        )
    claim = best.claim
    quantity = ungrouped(claim.right if is_numeric(sides[0]) else claim.left)
    if any(map(is_zero, sides)):
        is_of_fit = any(
            x.name in ("e", "b", "epsilon") or x.accent == "hat"
            for x in symbols_in(quantity)
            if not is_free(x)
        )
        is_simple = isinstance(quantity, Sym) or (
            isinstance(quantity, tree.Sum)
            and not is_of_fit
            and not any(isinstance(x, tree.Add) for x in quantity.walk())
        )
        return is_simple and (link.at == 0 or all(head_of(x) or is_numeric(x) for x in link.run))
    if isinstance(quantity, tree.Derivative):
        return False
    is_count = isinstance(quantity, tree.Sum) and set(symbols_in(quantity)) == {s.N}
    return isinstance(quantity, Sym) or (
        not is_count
        and (s.P in families(quantity) or not bench.trials.is_constant(replace(claim, left=quantity)))
    )


def _returns_to_truth(bench: Bench, link: Link, best: Tried, slip_line: int) -> Finding | None:
    with suppress(Unreadable, Unsupported):
        first = link.statement.side(link.statement.run_of(link.at)[0])
        if first is not None and bench.trials.agrees(best.reading.claim_that(first, best.reading.parses[1])):
            return replace(
                _wrong(bench, best.reading, None),
                message=text("This line returns to the truth after the slip on line {}.", slip_line),
                undoes_slip=True,
            )
    return None


def _without_repair(
    bench: Bench, link: Link, best: Tried, tried: Sequence[Tried], bare: Sequence[Tried]
) -> Finding:
    survey, claim, reading = link.survey, best.claim, best.reading
    says = implicit_definitions.kind(link, best) if link.at == 0 else None
    if survey.fixed and tried[0].is_nonconforming and not grounds.has_unknowns(tried[0]):
        return _wrong(bench, tried[0].reading, None)
    if claim is None or best.fault:
        return Finding("unreadable", text(str(best.fault)), says=says)
    if claim.open:
        if link.at == 0 and (
            implicit_definitions.names_unknown(claim)
            or (len(link.run) == 2 and implicit_definitions.is_constraint(claim))
        ):
            return Finding("definition", says=says)
        return Finding("unreadable", _about_unknown(reading, claim), says=says)
    if untried := next((x for x in tried if grounds.may_be_true(x)), None):
        return Finding("unreadable", text(str(untried.fault)), says=says)
    if grounds.is_understood(link, best) or grounds.is_plain_algebra(link, best, bare):
        return _wrong(bench, reading, None)
    why = text(
        "It is false as these symbols are usually meant, but the work may mean something else by them."
    )
    return _with_example(bench, Finding("doubtful", why, says=says), best)


def _about_unknown(reading: Reading, claim: Claim) -> Text:
    names = [
        displayed(x.at(*"ijk"[: len(x.indices)])) for x in sorted(claim.open, key=repr) if not is_opaque(x)
    ]
    return (
        text("nothing says what {} is", listed([*names[:3]], "or"))
        if names
        else text("it holds something that the checker has no arithmetic for")
    )


def only_if(reading: Reading) -> Text:
    notes = [x.note for x in reading.choices.taken.values() if x.standing == "remote" and x.note]
    return text(
        "It is right only if {}, which the work does not say.",
        listed([*notes]) or "its symbols have unusual meanings",
    )


def _wrong(bench: Bench, reading: Reading, repair: Repair | None) -> Finding:
    try:
        example = bench.counterexample(reading)
        message = text(repair.slip.explanation) if repair else ()
    except Unsupported as fault:
        example, message = None, text("The sizes do not conform: {}.", str(fault))
    return Finding("wrong", message, reading, counterexample=example, repair=repair)


def _with_example(bench: Bench, finding: Finding, best: Tried) -> Finding:
    return replace(finding, counterexample=bench.counterexample(best.reading) if best.claim else None)
