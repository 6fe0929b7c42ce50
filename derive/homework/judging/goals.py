"""Whether connected work leads to a problem's goal."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import lru_cache

from derive.homework.equations.finder import find_formulas
from derive.homework.judging import explicit_definitions
from derive.homework.judging.bench import Bench, Finding
from derive.homework.judging.leaps import Yardstick, yardstick_for
from derive.homework.judging.misprints import close_calls
from derive.homework.judging.reading_search import readings
from derive.homework.judging.trials import Trials
from derive.homework.reading.claims import Claim
from derive.homework.reading.display import displayed
from derive.homework.reading.link_reading import Reading
from derive.homework.reading.links import Link
from derive.homework.reading.statements import Statement, statements
from derive.homework.reading.survey import Habits, Survey
from derive.homework.verdicts import Goal
from derive.model.model import Model
from derive.syntax.passages import Passage
from derive.syntax.tokens import Unreadable
from numeric.errors import InputError
from numeric.expression.tree import Relation, equal
from numeric.witness import Unsupported

_MOST_EARLIER = 12


@lru_cache(maxsize=64)
def goal_statement(source: str, model: Model | None) -> Statement:
    """From its first side to its last. Raises `InputError` if it cannot be read."""
    bare = source.strip().strip("$")
    found = list(statements(find_formulas([Passage.on_line("maths" if "\\" in bare else "plain", bare)])[0]))
    try:
        if len(found) != 1 or len(found[0].run_of(0)) < len(found[0].sides):
            raise Unreadable("it must be one equation")
        goal = replace(
            found[0], sides=(found[0].sides[0], found[0].sides[-1]), relations=found[0].relations[:1]
        )
        tried = list(readings(Link(_alone(goal, model), goal, 0), Trials()))
        if all(x.claim is None or x.is_nonconforming for x in tried):
            raise Unreadable(str(tried[0].fault))
    except Unreadable as fault:
        raise InputError(f'Cannot read the goal "{source}": {fault}.') from None
    return goal


def _alone(goal: Statement, model: Model | None) -> Survey:
    return Survey([goal], frozenset(), Habits([goal], frozenset()), 0, model)


@dataclass
class Progress:
    """The work on one goal, which may run over several sections."""

    problem: str
    source: str
    _work: list[tuple[Link, Finding]] = field(default_factory=list)
    _last: tuple[Survey, Bench] | None = None

    def add(self, survey: Survey, bench: Bench, findings: Sequence[tuple[Link, Finding]]) -> None:
        self._work += findings
        self._last = (survey, bench) if findings or not self._last else self._last

    def goal(self) -> Goal:
        assert self._last
        survey, bench = self._last
        statement = goal_statement(self.source, survey.fixed)
        goal = Goal(self.problem, displayed(equal(*statement.parsed)), "not reached")
        if self._work and (claim := _meaning(statement, survey, bench)):
            goal = self._judged(goal, claim, bench)
        is_unread = any(finding.verdict in ("doubtful", "unreadable") for _, finding in self._work)
        is_unread = is_unread or any(close_calls(self._work))
        return replace(goal, state="unclear") if goal.state == "not reached" and is_unread else goal

    def _judged(self, goal: Goal, claim: Claim, bench: Bench) -> Goal:
        yardstick = yardstick_for(claim)
        earned: list[Relation] = []
        leaps: list[tuple[Link, Relation]] = []
        chain: list[Relation] = []
        for link, finding, step in self._steps(bench):
            equation = equal(step.left, step.right)
            chain = chain if link.at else []
            if _is_earned(yardstick, finding, step, claim, earned[-_MOST_EARLIER:]):
                earned.append(equation)
                chain.append(equation)
                if yardstick.joins_its_sides(earned) or any(map(yardstick.gives_goal, (chain, [equation]))):
                    return replace(goal, state="reached")
            else:
                leaps.append((link, equation))
        for link, equation in leaps[::-1]:
            if len(link.run) == 2 and yardstick.gives_goal([equation]):
                return replace(goal, state="only stated")
        for count in range(1, len(leaps) + 1):
            work = [*earned[-_MOST_EARLIER:], *(x for _, x in leaps[:count])]
            if yardstick.joins_its_sides(work) or yardstick.gives_goal(work):
                return replace(goal, state="leap", line=leaps[count - 1][0].line)
        return goal

    def _steps(self, bench: Bench) -> Iterator[tuple[Link, Finding, Claim]]:
        """The equations that were judged, with estimates for any variables that were solved for."""
        for link, finding in self._work:
            if not link.statement.is_equality(link.at) or None in link.sides:
                continue
            is_stationary = explicit_definitions.sets_derivative_to_zero(link) and not link.has_derivative
            with suppress(Unreadable, Unsupported):
                reading = finding.reading or Reading(link, link.survey.picks)
                claim = reading.claim
                if reading.estimates == "free" and not link.has_derivative and not link.is_general:
                    at_estimates = claim.frame.model.at_estimates
                    solved = replace(
                        Reading(link, {}).claim,
                        left=at_estimates(claim.left),
                        right=at_estimates(claim.right),
                    )
                    claim = solved if bench.trials.agrees(solved) else claim
                if finding.verdict in ("proved", "holds", "wrong", "carried") or (
                    is_stationary and bench.trials.agrees(claim)
                ):
                    yield link, finding, claim


def _is_earned(
    yardstick: Yardstick, finding: Finding, step: Claim, goal: Claim, earlier: list[Relation]
) -> bool:
    """A slip on the way is marked as a slip. A step that needs a condition shows only a special case."""
    if finding.verdict in ("wrong", "carried"):
        return not yardstick.gives_goal([equal(step.left, step.right)])
    return step.scope.equations == goal.scope.equations and not yardstick.is_leap(step, earlier)


def _meaning(goal: Statement, survey: Survey, bench: Bench) -> Claim | None:
    """The standard one if there is one, so that no student can define a goal away. Else the student's."""
    tried = [
        x
        for own in (_alone(goal, survey.fixed), survey)
        for x in readings(Link(own, goal, 0), bench.trials, 8)
    ]
    sound = [x for x in tried if x.claim and x.reading.standing in ("plausible", "conditional")]
    true = [x for x in sound if x.agrees and not x.reading.senses.guessed] or [x for x in sound if x.agrees]
    return next((x.claim for x in (*true, *sound)), None)
