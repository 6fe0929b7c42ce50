"""The verdict on A ∝ B: as a function of some variable, A is a multiple of B.

The work seldom says which variable, so a link is false only if it fails for each. Of a log-likelihood,
people also write ∝ for "up to an added constant".
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial

from derive.document import listed, text
from derive.homework.judging import diagnosis
from derive.homework.judging.bench import Bench, Finding
from derive.homework.judging.diagnosis import Repair
from derive.homework.judging.reading_search import readings
from derive.homework.reading.claims import Claim
from derive.homework.reading.display import displayed
from derive.homework.reading.link_reading import Reading
from derive.homework.reading.links import Link
from derive.homework.reading.senses import is_opaque
from derive.homework.reading.spelled import families, has_moment, head_of, is_call, kinds
from derive.syntax.token_spellings import GREEK_NAMES
from numeric.expression import tree
from numeric.expression.tree import Expr, Sym
from numeric.witness import Unsupported

_MOST_READINGS = 6
_NAMES = ("beta", "theta", "mu", "w", *sorted({*GREEK_NAMES} - {"pi", "epsilon"}), *"pxXyY")
"""Of what may be the variable, the likeliest first."""
_SLIPS = (diagnosis.SIGN, *diagnosis.AT_BRACKETS)
"""A factor that goes missing is what ∝ is for."""


def judged(bench: Bench, link: Link) -> Finding:
    """A side that names a density, or holds one, only says what that is. So does one with a moment."""
    if any(x is None or head_of(x) or has_moment(x) or is_call(x, "sd") for x in link.sides):
        return Finding("definition")
    false: list[Reading] = []
    for tried in readings(link, bench.trials, _MOST_READINGS):
        claim = tried.claim
        if claim is None or tried.reading.standing != "plausible" or not (variables := _variables(claim)):
            continue
        with suppress(Unsupported):
            if held := [x for x in variables if _is_proportional(bench, claim, [x])]:
                return _truth(bench, tried.reading, held)
            false.append(tried.reading)
    return _falsehood(bench, false[0]) if false else Finding("definition")


def _truth(bench: Bench, reading: Reading, held: list[Sym]) -> Finding:
    """It may hold only in a letter that nobody meant, such as a constant of the prior."""
    names = listed([_as_typed(reading, x) for x in held], "or")
    if _repair(bench, reading, held):
        return Finding("doubtful", text("It is right only as a function of {}.", names))
    return Finding("holds", text("It is right as a function of {}.", names), reading)


def _falsehood(bench: Bench, reading: Reading) -> Finding:
    if mended := _repair(bench, reading, []):
        variable, repair = mended
        if example := bench.example_of(reading, next(_tests(reading.claim, variable))):
            why = "{} The example shows by what each side is multiplied when {} is doubled."
            message = text(why, repair.slip.explanation, _as_typed(reading, variable))
            return Finding("wrong", message, counterexample=example, repair=repair)
    return Finding("doubtful", text("The ratio of its sides depends on each letter that they share."))


def _repair(bench: Bench, reading: Reading, held: list[Sym]) -> tuple[Sym, Repair] | None:
    """One that makes it true in a further variable."""
    for variable in (x for x in _variables(reading.claim) if x not in held):
        is_true = partial(_is_proportional, bench, variables=[variable, *held])
        if repair := diagnosis.repair(reading, is_true, _SLIPS):
            return variable, repair
    return None


def _as_typed(reading: Reading, variable: Sym) -> Expr:
    spellings = reading.senses.spellings.items()
    typed = (x for meant, x in spellings if isinstance(meant, Sym) and _as_variable(meant) == variable)
    return displayed(_as_variable(next(typed, variable)))


def _variables(claim: Claim) -> list[Sym]:
    """Those that both sides have, the likeliest first. There is none if a part was not understood."""
    left, right = families(claim.left), families(claim.right)
    if any(map(is_opaque, left | right)):
        return []
    one, other = (
        {_as_variable(x) for x in side if x.name in _NAMES and not x.accent} for side in (left, right)
    )
    return sorted(one & other, key=lambda x: (_NAMES.index(x.name), x.label))


def _as_variable(symbol: Sym) -> Sym:
    """θ₁ and θ₂ are two variables, and σ and σ² are one."""
    return Sym(symbol.name, symbol.label)


def _is_proportional(bench: Bench, claim: Claim, variables: list[Sym]) -> bool:
    """In each of them. One that cancels from the left side is no variable of it."""
    return all(
        not bench.trials.agrees(replace(next(_tests(claim, x)), right=tree.ONE))
        and any(map(bench.is_identity, _tests(claim, x)))
        for x in variables
    )


def _tests(claim: Claim, variable: Sym) -> Iterator[Claim]:
    """How the sides change as the variable grows: by one factor or, for logarithms, by steps in one ratio."""
    sides = [[tree.Group(_scaled(x, variable, k)) for k in (1, 2, 3)] for x in (claim.left, claim.right)]
    left, right = (doubled / same for same, doubled, _ in sides)
    yield replace(claim, left=left, right=right)
    if "log" in kinds(claim.left):
        left, right = (tree.Group(last - first) / tree.Group(middle - first) for first, middle, last in sides)
        yield replace(claim, left=left, right=right)


def _scaled(side: Expr, variable: Sym, factor: int) -> Expr:
    """σ² is a symbol of its own, and grows by the square."""
    if not isinstance(side, Sym):
        return side.map(lambda x: _scaled(x, variable, factor))
    is_scaled = _as_variable(side) == variable and not side.accent and factor > 1
    return tree.Group(factor ** (1 + ("2" in side.mark)) * side) if is_scaled else side
