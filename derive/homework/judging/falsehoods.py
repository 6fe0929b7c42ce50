"""A link that is true in no plausible reading is a declaration, wrong, doubtful or unreadable.

`_EXPLANATIONS` lists what may account for it, in the order in which they are asked.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

from derive.document import Text, listed, text
from derive.homework.judging import (
    arithmetic,
    carrying,
    explicit_definitions,
    grounds,
    implicit_definitions,
    logistic_fits,
    repairs,
)
from derive.homework.judging.bench import Bench, Finding
from derive.homework.judging.diagnosis import Repair
from derive.homework.judging.misfits import matrix_sizes
from derive.homework.judging.reading_search import Tried
from derive.homework.reading.claims import Claim
from derive.homework.reading.display import displayed
from derive.homework.reading.links import Link
from derive.homework.reading.record import Kind
from derive.homework.reading.senses import is_opaque
from derive.homework.reading.spelled import (
    head_of,
    is_number,
)
from derive.syntax.tokens import Unreadable
from numeric.expression.tree import Call, Expr, Mul, Sym
from numeric.witness import Unsupported


@dataclass
class FalseLink:
    bench: Bench
    link: Link
    every_reading: Sequence[Tried]
    bare: Sequence[Tried]
    """Its readings as letters alone."""
    lesser: Finding | None
    """What came of a reading that does make it true, but is remote or carries a slip."""
    slip_line: int
    """Where its own chain went wrong, if it did."""

    @cached_property
    def tried(self) -> Sequence[Tried]:
        """A borrowed definition may make a link right. By itself it never makes one wrong."""
        return [x for x in self.every_reading if not x.reading.senses.borrows] or self.every_reading

    @cached_property
    def sound(self) -> Sequence[Tried]:
        return [x for x in self.tried if x.reading.standing in ("plausible", "conditional")] or self.tried

    @cached_property
    def best(self) -> Tried:
        """The reading that makes most sense of it."""
        return min(self.sound, key=lambda x: (x.trouble, x.cost))

    @property
    def kind(self) -> Kind:
        return implicit_definitions.kind(self.link, self.best)

    @property
    def says(self) -> Kind | None:
        """How later links may use it if it stays undecided."""
        return self.kind if self.link.at == 0 else None

    def accused(self, repair: Repair | None = None) -> Finding:
        """Algebra in plain letters gets an example in those letters, whatever custom would make of them."""
        finding = self.bench.accusation(repair.reading if repair else self.best.reading, repair)
        is_plain = all(x == Sym(x.name) and len(x.name) == 1 for x in self.link.statement.symbols)
        closed = (x.reading for x in self.bare[:1] if is_plain and x.is_closed)
        example = next(map(self.bench.counterexample, closed), None)
        return replace(finding, counterexample=example or finding.counterexample)

    def doubted(self, finding: Finding) -> Finding:
        example = self.bench.counterexample(self.best.reading) if self.best.claim else None
        return replace(finding, counterexample=example)


def judged(case: FalseLink) -> Finding:
    findings = (explain(case) for explain in _EXPLANATIONS)
    return next(filter(None, findings), None) or _unexplained(case)


def _equation_to_solve(case: FalseLink) -> Finding | None:
    if explicit_definitions.sets_derivative_to_zero(case.link):
        return Finding("definition")
    if case.best.claim and logistic_fits.is_score_equation(case.bench.trials, case.best.claim):
        return Finding("holds", text("It is true at the estimates of a logistic fit."))
    return None


def _order_of_magnitude(case: FalseLink) -> Finding | None:
    """O(a) + O(a) = O(a), so O is no factor."""
    products = (x.factors for x in case.link.statement.nodes if isinstance(x, Mul))
    pairs = [
        *(y for x in products for y in pairwise(x)),
        *(x.arguments[:2] for x in case.link.statement.nodes if isinstance(x, Call) and x.name == "applied"),
    ]
    has_order = any(
        isinstance(x, Sym) and x.name in ("O", "o") and x.label in ("", "p", "P") for x, _ in pairs
    )
    return Finding("unreadable", text("it compares orders of magnitude")) if has_order else None


def _model(case: FalseLink) -> Finding | None:
    if repair := repairs.miscopied_sign(case.bench, case.link, case.sound):
        return case.accused(repair)
    return Finding("definition", says="model") if implicit_definitions.states_model(case.link) else None


def _figures(case: FalseLink) -> Finding | None:
    bench, link, best = case.bench, case.link, case.best
    is_about_figures = arithmetic.is_about_figures(bench, link, best)
    finding = arithmetic.against_figures(bench, link, [best, *case.sound]) if is_about_figures else None
    if finding is None or finding.verdict != "definition" or finding.says:
        return finding
    is_plain = len(link.run) == 2 or all(head_of(x) or is_number(x) for x in link.run)
    return (
        replace(finding, says="condition")
        if is_plain and implicit_definitions.is_setting(link, best)
        else finding
    )


def _own_criterion(case: FalseLink) -> Finding | None:
    """Q and S may name any criterion."""
    senses = case.best.reading.senses
    is_own = senses.subject in (Sym("Q"), Sym("S")) and senses.subject in senses.guessed
    if not is_own:
        return None
    repair = repairs.of_criterion(case.bench, case.sound[0])
    return case.accused(repair) if repair else Finding("definition", says="definition")


def _remote_reading(case: FalseLink) -> Finding | None:
    """It leaves a doubt, unless a slip is the likelier story."""
    link, doubt = case.link, case.lesser
    if doubt is None or doubt.verdict != "doubtful" or explicit_definitions.is_supposed(link):
        return None
    if (sure := repairs.sure_repair(case.bench, case.sound)) and grounds.is_telling(link, sure, False):
        return case.accused(sure)
    return case.doubted(replace(doubt, says=case.kind if head_of(link.sides[0]) else None))


def _condition(case: FalseLink) -> Finding | None:
    if implicit_definitions.lists_constraints(case.link):
        return Finding("definition", says="condition")
    is_condition = implicit_definitions.equates_symbols(case.link, case.best)
    return Finding("definition", says=case.kind) if is_condition else None


def _return_to_truth(case: FalseLink) -> Finding | None:
    """After a slip in its own chain, it gets back to what the chain started from."""
    statement, reading = case.link.statement, case.best.reading
    first = statement.side(statement.run_of(case.link.at)[0])
    if not case.slip_line or case.best.trouble or first is None:
        return None
    with suppress(Unreadable, Unsupported):
        was_true, is_true = (case.bench.trials.agrees(reading.claim_that(first, x)) for x in reading.parses)
        if is_true and not was_true:
            why = text("This line returns to the truth after the slip on line {}.", case.slip_line)
            return replace(case.accused(), message=why, undoes_slip=True)
    return None


def _carried_slip(case: FalseLink) -> Finding | None:
    bench, best = case.bench, case.best
    if best.claim is None or not best.is_closed:
        return None
    line = carrying.source_of_error(bench.trials, best.claim, case.link.statement, bench.slips)
    return arithmetic.carried(best.reading, line) if line else None


def _slip_or_definition(case: FalseLink) -> Finding | None:
    """One small change that makes it true shows a slip, even where it could have been a definition."""
    link = case.link
    if implicit_definitions.is_other_standard_error(link):
        return Finding("definition", says="definition")
    is_definable = implicit_definitions.may_define(link, case.best)
    if implicit_definitions.is_surely_declared(link, case.best, is_definable):
        repair = repairs.of_standard_quantity(case.bench, case.sound[0])
        return case.accused(repair) if repair else Finding("definition", says=case.kind)
    repair = repairs.any_repair(case.bench, [x for x in case.tried if x.reading.standing != "slip"])
    repair = repair or repairs.sign_repair(case.bench, [x for x in case.bare if x.is_closed])
    if repair and grounds.is_telling(link, repair, is_definable):
        return case.accused(repair)
    if repair and not grounds.is_another_case(link, repair):
        why = text("{} It may be meant loosely.", repair.slip.explanation)
        return case.doubted(Finding("doubtful", why, says=case.says, repair=repair))
    if is_definable and implicit_definitions.contradicts_custom(link, case.best):
        why = text("It is not the usual formula for this quantity, but the work may mean another by it.")
        return case.doubted(Finding("doubtful", why, says=case.kind))
    return (
        Finding("definition", says=case.kind)
        if is_definable or explicit_definitions.is_supposed(link)
        else None
    )


def _sign_in_borrowed(case: FalseLink) -> Finding | None:
    """A borrowed definition that is one sign away from making the link true is the one that was meant."""
    borrowed = [x for x in case.every_reading if x not in case.tried and x.is_closed]
    repair = repairs.sign_repair(case.bench, [x for x in borrowed if x.reading.standing == "plausible"])
    return case.accused(repair) if repair and grounds.is_telling(case.link, repair, False) else None


def _indicator(case: FalseLink) -> Finding | None:
    link = case.link
    is_cued = "indicator" in link.survey.cues or any(x.name in ("d", "D") for x in link.statement.symbols)
    return _kind_of_column(case, "are 0 or 1", grounds.as_indicator) if is_cued else None


def _effects(case: FalseLink) -> Finding | None:
    """Beside μ, a Greek column holds a factor's effects."""
    link = case.link
    names = {x.name for x in link.statement.symbols}
    is_cued = "centered" in link.survey.cues or ("mu" in names and not names.isdisjoint(("alpha", "tau")))
    return _kind_of_column(case, "add to zero", grounds.as_deviation) if is_cued else None


def _shares_of_one(case: FalseLink) -> Finding | None:
    """Weights and probabilities add to 1, which often goes without saying."""
    return _kind_of_column(case, "add to 1", grounds.as_share)


def _kind_of_column(case: FalseLink, fact: str, made_so: Callable[[Sym], Expr]) -> Finding | None:
    """A doubt, if the link is true once a column that nothing explains is made to obey the fact."""
    claim = case.best.claim
    if claim is None or case.best.fault:
        return None
    for column in sorted(claim.unknowns[0] & claim.unknowns[1], key=repr):
        if len(column.indices) == 1 and grounds.holds_with(case.bench, claim, column, made_so):
            why = text("It is right only if the {} {}.", displayed(column.at("i")), fact)
            return case.doubted(Finding("doubtful", why, says=case.says))
    return None


def _positive_letters(case: FalseLink) -> Finding | None:
    """A letter that nothing explains may be a standard deviation, a count or a penalty."""
    best = case.best
    if best.agrees and grounds.has_stated_signs(case.link):
        return Finding("holds", reading=best.reading)
    if best.claim and best.agrees and grounds.has_unknown_under_root(best.claim):
        why = text("It is right only if its letters are positive, which the work does not say.")
        return case.doubted(Finding("doubtful", why, says=case.says))
    return None


def _detour(case: FalseLink) -> Finding | None:
    tried = grounds.detour(case.bench, case.link, dict.fromkeys([case.best, case.sound[0], *case.bare[:1]]))
    if tried is None:
        return None
    if tried.is_nonconforming:
        return Finding("wrong", matrix_sizes.message(str(tried.fault)), tried.reading)
    why = text("The chain comes out right further on, but this step is false.")
    finding = replace(case.accused(), message=why)
    return finding if finding.counterexample else None


def _not_understood(case: FalseLink) -> Finding | None:
    link, first, best = case.link, case.sound[0], case.best
    if link.survey.fixed and first.is_nonconforming and not grounds.has_unknowns(first):
        return Finding("wrong", matrix_sizes.message(str(first.fault)), first.reading)
    if best.claim is None or best.fault:
        return Finding("unreadable", text(str(best.fault)), says=case.says)
    if best.claim.open:
        is_constraint = len(link.run) == 2 and implicit_definitions.is_constraint(best.claim)
        is_free = link.at == 0 and not implicit_definitions.is_moment_of_estimate(link, best)
        if is_free and (is_constraint or implicit_definitions.names_unknown(best.claim)):
            return Finding("definition", says=case.says)
        return Finding("unreadable", _about_unknown(best.claim), says=case.says)
    untried = next(filter(grounds.may_be_true, case.sound), None)
    return Finding("unreadable", text(str(untried.fault)), says=case.says) if untried else None


_EXPLANATIONS = (
    _order_of_magnitude,
    _equation_to_solve,
    _model,
    _figures,
    _own_criterion,
    _remote_reading,
    _condition,
    _return_to_truth,
    _carried_slip,
    _indicator,
    _effects,
    _slip_or_definition,
    _sign_in_borrowed,
    _shares_of_one,
    _positive_letters,
    _detour,
    _not_understood,
)


def _unexplained(case: FalseLink) -> Finding:
    # If the likeliest reading makes no sense, another that does is only a guess.
    is_plain = not case.tried[0].fault and grounds.is_plain_algebra(case.link, case.best, case.bare)
    if is_plain or grounds.is_understood(case.link, case.best):
        return case.accused()
    why = text(
        "It is false as these symbols are usually meant, but the work may mean something else by them."
    )
    return case.doubted(Finding("doubtful", why, says=case.says))


def _about_unknown(claim: Claim) -> Text:
    names = [
        displayed(x.at(*"ijk"[: len(x.indices)])) for x in sorted(claim.open, key=repr) if not is_opaque(x)
    ]
    return (
        text("nothing says what {} is", listed([*names[:3]], "or"))
        if names
        else text("it holds something that the checker has no arithmetic for")
    )
