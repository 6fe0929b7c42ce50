"""The verdict on one equals sign. A link is innocent until it is false in every plausible reading."""

from collections.abc import Collection, Iterable
from contextlib import suppress

from derive.document import text
from derive.homework.judging import accidents, arithmetic, explicit_definitions, falsehoods, misfits
from derive.homework.judging.bench import Bench, Finding
from derive.homework.judging.reading_search import MOST_READINGS, Tried, readings
from derive.homework.judging.trials import Difference
from derive.homework.reading.alternatives import Picks
from derive.homework.reading.conventions import CONVENTION_OF, CONVENTIONS
from derive.homework.reading.link_reading import Reading
from derive.homework.reading.links import Link
from derive.homework.reading.spelled import (
    families,
    has_decimals,
    head_of,
    is_number,
    is_numeric,
    is_zero,
    literals,
    stem,
)
from derive.syntax.tokens import Unreadable
from numeric.witness import Unsupported

_FEW_READINGS, _MANY_READINGS = 6, 60
_LESSER = ("carried", "wrong", "doubtful")
"""What a link that is true in one reading may still be, the best first. A better reading may yet be found."""


def judged(bench: Bench, link: Link, slip_line: int) -> Finding:
    """`slip_line` is where its own chain went wrong, if it did."""
    finding = _in_some_reading(bench, link, slip_line)
    is_open = finding.verdict in ("definition", "doubtful", "unreadable")
    return (_by_sizes(link) if is_open else None) or finding


def _in_some_reading(bench: Bench, link: Link, slip_line: int) -> Finding:
    if finding := explicit_definitions.evident(link):
        return finding
    for side in link.statement.sides[link.at : link.at + 2]:
        if isinstance(side, Unreadable):
            raise side
    sides = [x for x in link.sides if x is not None]
    if all(map(is_numeric, sides)):
        return arithmetic.between_numbers(bench, link)
    has_figures = any(has_decimals(x) or (is_numeric(x) and not is_zero(x)) for x in sides)
    has_numbers = any(x.value > 2 or is_zero(side) for side in sides for x in literals(side))
    is_likely_declared = explicit_definitions.is_supposed(
        link
    ) or explicit_definitions.sets_derivative_to_zero(link)
    is_figure = any(map(is_number, sides)) and any(map(head_of, sides))
    most = (
        2
        if is_figure and has_figures
        else _FEW_READINGS
        if is_likely_declared or is_figure
        else MOST_READINGS
    )
    tried: list[Tried] = []
    lesser: Finding | None = None
    for attempt in readings(link, bench.trials, most):
        if lesser and attempt.cost > 4:
            break
        if (
            not tried
            and attempt.claim
            and not attempt.agrees
            and explicit_definitions.states_moment(link, attempt.reading)
        ):
            return Finding("definition", says="moment")
        finding = _if_true(bench, link, attempt, tried[0].reading if tried else attempt.reading)
        if not finding and attempt.reading.senses.is_plain:
            # It is worth a diagnosis only where custom makes no sense of the link.
            tried += [attempt] * (not attempt.trouble and not has_figures and all(x.trouble for x in tried))
            continue
        if (
            not finding
            and (has_figures or (bench.figures.has_any and has_numbers))
            and len(tried) < _FEW_READINGS
        ):
            finding = arithmetic.is_right(bench, link, attempt)
        if finding and finding.verdict not in _LESSER:
            return finding
        lesser = min(filter(None, [lesser, finding]), key=lambda x: _LESSER.index(x.verdict), default=None)
        tried.append(attempt)
    if lesser and lesser.verdict != "doubtful" and not is_likely_declared:
        return lesser
    bare = [] if has_figures or any(map(head_of, sides)) else _bare_readings(bench, link)
    if finding := _acquittal(bench, link, bare, tried[0].reading, ("proved", "holds")):
        return finding
    finding = falsehoods.judged(bench, link, tried, bare, lesser, slip_line)
    if finding.verdict != "wrong" or has_figures:
        return finding
    # Few links are accused, so these get a longer search. A doubt that was outweighed does not count again.
    attempts = readings(link, bench.trials, _MANY_READINGS, is_thorough=True)
    verdicts = ("proved", "holds", "definition", *["doubtful"] * (lesser is None))
    return _acquittal(bench, link, attempts, tried[0].reading, verdicts) or finding


def _by_sizes(link: Link) -> Finding | None:
    """A side that cannot be multiplied out is wrong where it first stands, even in a definition."""
    is_of_column = "origin" in link.survey.cues
    for at in (link.at, link.at + 1)[bool(link.at) :] if not is_of_column else ():
        parses = link.statement.sides[at]
        if isinstance(parses, list) and all(faults := [misfits.misfit(x) for x in parses]):
            return Finding("wrong", text("The sizes do not conform: {}.", faults[0]))
    return None


def _bare_readings(bench: Bench, link: Link) -> list[Tried]:
    found = readings(link, bench.trials, _FEW_READINGS // 2, is_bare=True)
    return [x for x in found if x.reading.standing == "plausible"]


def _acquittal(
    bench: Bench, link: Link, attempts: Iterable[Tried], likeliest: Reading, verdicts: Collection[str]
) -> Finding | None:
    findings = filter(None, (_if_true(bench, link, x, likeliest) for x in attempts))
    return next((x for x in findings if x.verdict in verdicts), None)


def _if_true(bench: Bench, link: Link, tried: Tried, likeliest: Reading) -> Finding | None:
    claim, reading, trials = tried.claim, tried.reading, bench.trials
    if claim is None or not tried.agrees:
        return None
    # A less likely reading shows nothing if it only makes both sides vanish.
    if (
        reading is not likeliest
        and not any(map(is_zero, link.run))
        and reading.standing != "conditional"
        and trials.vanishes(claim)
    ):
        return None
    verdict = trials.settle(claim)
    if isinstance(verdict, Difference):
        return None
    if reading.standing == "remote":
        return Finding("doubtful", falsehoods.only_if(reading), reading)
    if line := _read_otherwise(bench, reading):
        why = text("It is right only if a symbol means something else than it does on line {}.", line)
        return None if link.survey.fixed else Finding("doubtful", why, reading)
    if reading.standing == "slip":
        return arithmetic.carried(reading, reading.slip_line)
    if repair := accidents.slip_behind(bench, reading, likeliest):
        if repair.reading is likeliest and reading.standing == "plausible" and reading is not likeliest:
            example = bench.counterexample(likeliest)
            return Finding(
                "wrong", text(repair.slip.explanation), likeliest, counterexample=example, repair=repair
            )
        why = text("{} The sides are equal only because a term happens to be zero.", repair.slip.explanation)
        return Finding("wrong", why, reading, repair=repair)
    head = head_of(link.sides[0]) if link.at == 0 else None
    if explicit_definitions.sets_derivative_to_zero(link) and not (
        link.has_derivative and reading.standing == "plausible"
    ):
        return Finding("definition", reading=reading)
    if reading.senses.subject in CONVENTION_OF and _takes_rival(reading):
        return Finding("definition", reading=reading)
    if explicit_definitions.is_supposed(link) and reading.standing == "conditional":
        return None
    if link.at == 0 and _states_model(link, reading):
        return Finding("definition", reading=reading, says="model")
    if head and not is_numeric(reading.parses[1]) and link.statement not in link.survey.stated:
        if stem(head.symbol) in reading.senses.guessed:
            is_solved = stem(head.symbol).but(accent="") in link.survey.variables
            return Finding(verdict if is_solved else "definition", reading=reading, says="definition")
        if (
            reading.standing == "conditional"
            and head.symbol.accent in ("hat", "tilde")
            and reading.estimates == "free"
        ):
            return Finding(verdict, reading=reading, says="definition")
        if head.symbol.name == "df":
            # It outlasts the hypothesis that gave it.
            return Finding(verdict, reading=reading, says="definition")
    return Finding("holds" if reading.resolver.is_special_case else verdict, reading=reading)


def _states_model(link: Link, reading: Reading) -> bool:
    """It is true because it says what the model is. Only the instructor's model makes that a claim."""
    survey = link.survey
    has_error = any(x.name == "epsilon" for x in families(reading.claim.right))
    if has_error and not survey.fixed:
        return link.statement in survey.stated
    return survey.stated.get(link.statement) == reading.frame and not survey.is_customary(reading.frame)


def _takes_rival(reading: Reading) -> bool:
    """Whether the link is the first to follow another book's usage of the symbol that it starts with."""
    assert reading.senses.subject
    name = CONVENTION_OF[reading.senses.subject]
    taken = reading.choices.taken.get(name)
    return taken is not None and taken.label != reading.link.survey.picks.get(name, 0)


def _read_otherwise(bench: Bench, reading: Reading) -> int:
    """The line of an earlier link of the problem that is false in this reading's conventions, or 0."""
    survey, taken = reading.link.survey, reading.choices.taken
    if reading.senses.subject in CONVENTION_OF and reading.senses.subject.name not in ("SSR", "SSE"):
        return 0
    for statement, at, picks in survey.conventional[-4:]:
        changed: Picks = {
            x: taken[x].label
            for x in CONVENTIONS
            if x in taken and picks.get(x, taken[x].label) != taken[x].label
        }
        earlier = Link(survey, statement, at)
        with suppress(Unreadable, Unsupported):
            if (
                changed
                and bench.trials.agrees(Reading(earlier, picks).claim)
                and not bench.trials.agrees(Reading(earlier, {**picks, **changed}).claim)
            ):
                return earlier.line
    return 0
