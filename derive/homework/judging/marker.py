"""Marks one problem, link by link, and keeps the record that later links may rest on."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from derive.document import Text
from derive.homework.judging import comparisons, dropped_conditions, equalities
from derive.homework.judging.bench import Bench, Finding
from derive.homework.judging.carrying import Slipped
from derive.homework.reading.conventions import CONVENTIONS
from derive.homework.reading.display import displayed
from derive.homework.reading.link_reading import Reading
from derive.homework.reading.links import Link, has_derivative
from derive.homework.reading.record import Kind, Said
from derive.homework.reading.roles import is_called_false
from derive.homework.reading.spelled import head_of, is_call, is_figures, is_numeric, is_zero, stem
from derive.homework.reading.statements import Statement
from derive.homework.reading.survey import Survey
from derive.homework.verdicts import Arbitration, JudgedStep, Task
from derive.syntax.tokens import Unreadable
from numeric.expression import tree
from numeric.witness import Unsupported

_FAULTS = (ArithmeticError, AssertionError, AttributeError, LookupError, TypeError, ValueError, Unsupported)
"""What a formula that nobody foresaw may raise. Running out of time or memory is the whole file's failure."""
_ALSO_CONSTRAINED = ("X", "x", "beta", "sigma")
"""The standard quantities are made of these, so what is said of one must hold in the data too."""
_DENIED = "It is true of the usual model, but not under the problem's own definitions and premises."
_SIGNS = {":=": "=", "=:": "=", "≡": "="}


class Marker:
    def __init__(self, survey: Survey, bench: Bench, task: Task) -> None:
        self._survey, self._bench, self._task = survey, bench, task
        self.findings: list[tuple[Link, Finding]] = []
        self.given: dict[Text, None] = {}
        """What was taken as given, though the work does not say it."""

    def steps(self) -> Iterator[JudgedStep]:
        survey, figures = self._survey, self._bench.figures
        for statement in survey.statements:
            figures.place = survey.number, statement.formula.part
            figures.knows_model = bool(survey.fixed or survey.accepted)
            slip_line = 0
            for at in range(len(statement.relations)):
                link = Link(survey, statement, at)
                slip_line = slip_line if statement.is_equality(at - 1) and statement.is_equality(at) else 0
                finding = self._guarded(link, slip_line)
                if finding.verdict in ("proved", "holds") and self._rests_on_dropped_conditions(link):
                    finding = Finding("doubtful", (dropped_conditions.DOUBT,))
                if self._task.arbiter:
                    finding = _as_set(self._task.arbiter, link, finding)
                if finding.verdict in ("wrong", "doubtful") and any(flaw := statement.flaws[at : at + 1]):
                    finding = Finding("unreadable", flaw)
                if finding.verdict == "wrong" and is_called_false(statement.formula):
                    finding = replace(finding, verdict="doubtful", message=("The work calls it false too.",))
                slip_line = slip_line or finding.slip_line or (link.line if finding.verdict == "wrong" else 0)
                with suppress(Unreadable, RecursionError, *_FAULTS):
                    self._remember(link, finding, slip_line)
                self.findings.append((link, finding))
                yield _step(link, finding)
        survey.habits.frames += [survey.stated[x] for x in survey.accepted]

    def _rests_on_dropped_conditions(self, link: Link) -> bool:
        if not (link.statement.is_equality(link.at) and all(link.sides) and dropped_conditions.matter(link)):
            return False
        with suppress(Unreadable, RecursionError, *_FAULTS):
            prove = self._task.with_conditions
            return not (prove and prove(*link.read_sides()))
        return True

    def _guarded(self, link: Link, slip_line: int) -> Finding:
        try:
            if link.statement.is_equality(link.at):
                return equalities.judged(self._bench, link, slip_line)
            return comparisons.judged(self._bench, link)
        except (Unreadable, Unsupported) as fault:
            why = str(fault)
        except RecursionError:
            why = "it nests too deeply"
        except _FAULTS as error:
            why = _failure(error)
        return Finding("unreadable", (why,))

    def _remember(self, link: Link, finding: Finding, slip_line: int) -> None:
        survey, statement = self._survey, link.statement
        if finding.reading and finding.verdict != "wrong":
            self._adopt(finding.reading, is_doubtful=finding.verdict == "doubtful")
        is_typed = any(x.text in ("partial", "nabla") for x in statement.formula.tokens)
        if is_typed and (finding.verdict == "unreadable" or not any(map(has_derivative, statement.parsed))):
            survey.has_unread_derivative = True
        if finding.verdict in ("doubtful", "unreadable") and len(statement.sides) == 2:
            survey.unclear |= set(map(stem, statement.symbols))
        if finding.verdict == "wrong" and finding.reading and link.sign == "=":
            with suppress(Unsupported):
                self._bench.slips.append(Slipped(finding.reading.claim, statement, link.line))
        if link.sign == "~" and finding.says:
            for moment in statement.moments:
                survey.record.add(Said("moment", moment, 0, 1, survey.number))
        if not statement.is_equality(link.at):
            return
        first = statement.run_of(link.at)[0]
        if finding.says:
            self._note(
                finding.says,
                statement,
                *((link.at + 1, link.at) if finding.is_reversed else (link.at, link.at + 1)),
            )
        head = head_of(link.sides[0])
        is_constraint = (
            head.symbol.name in _ALSO_CONSTRAINED if head else is_call(link.sides[0], "log", "logit")
        )
        if finding.says == "definition" and is_constraint and not finding.is_reversed:
            self._note("condition", statement, link.at, link.at + 1)
        if (
            link.at == 0
            and statement in survey.stated
            and finding.verdict in ("definition", "proved", "holds")
        ) and (finding.says == "model" or not survey.fixed or survey.is_customary(survey.stated[statement])):
            survey.accepted.append(statement)
            if finding.says != "model":
                self._note("model", statement, 0, 1)
        if slip_line and link.sides[0] is not None and (result := link.sides[1]) is not None:
            for left in dict.fromkeys([first, *[link.at] * (finding.verdict == "wrong")]):
                if not is_figures(result) or is_zero(result) or not head_of(statement.side(left)):
                    self._note("slip", statement, left, link.at + 1, slip_line)
            if not head_of(result) and not is_zero(result):
                self._note("miscopied", statement, link.at + 1, first, slip_line)
        self._note_slope(link, slip_line)
        self._note_figure(link, finding, slip_line)

    def _note(
        self, kind: Kind, statement: Statement, left: int, right: int | None, slip_line: int = 0
    ) -> None:
        side = statement.side(left)
        if side is not None and (not is_figures(side) or kind in ("condition", "hypothesis")):
            self._survey.record.add(Said(kind, statement, left, right, self._survey.number, slip_line))

    def _note_slope(self, link: Link, slip_line: int) -> None:
        """A first derivative may be set to zero in words alone."""
        slopes = [x for side in link.run for x in side.walk() if isinstance(x, tree.Derivative)]
        is_first = any(map(has_derivative, link.run)) and all(len(x.variables) == 1 for x in slopes)
        if not is_first or link.moves_one_case:
            return
        sides = enumerate(link.sides, link.at)
        if formulas := [at for at, x in sides if x is not None and not is_numeric(x) and not is_zero(x)]:
            self._note("stationary", link.statement, formulas[-1], None, slip_line)

    def _note_figure(self, link: Link, finding: Finding, slip_line: int) -> None:
        """Every formula of a chain has the number that the chain comes to."""
        if link.sides[1] is None or not is_numeric(link.sides[1]) or link.statement.role == "hypothesis":
            return
        statement, figures = link.statement, self._bench.figures
        reading = finding.reading or Reading(link, self._survey.picks)
        for quantity, value in finding.bindings:
            figures.note(reading.claim, quantity, value, slip_line)
        for at in (x for x in statement.run_of(link.at) if x <= link.at):
            if (side := statement.side(at)) is not None and not is_figures(side):
                claim = reading.claim_that(side, reading.parses[1])
                figures.note(claim, claim.left, claim.right, slip_line)

    def _adopt(self, reading: Reading, is_doubtful: bool) -> None:
        """The next link is read first as this one was."""
        survey, link = self._survey, reading.link
        if not is_doubtful and not reading.choices.taken.keys().isdisjoint(CONVENTIONS):
            survey.conventional.append((link.statement, link.at, reading.choices.labels))
        for point, option in reading.choices.taken.items():
            if option.note:
                self.given[option.note] = None
            if option.standing == "remote":
                survey.adopted.add((point[0] if isinstance(point, tuple) else point, option.label))
            elif point == "plain":
                continue
            elif option.standing == "plausible" and option is not reading.choices.met[point][0]:
                survey.picks[point] = option.label
                if isinstance(point, str) and point not in ("estimates", "truth"):
                    survey.habits.picks[point] = option.label
            elif option.standing == "plausible":
                survey.picks.pop(point, None)


def _as_set(arbiter: Arbitration, link: Link, finding: Finding) -> Finding:
    """Under the instructor's own definitions and premises."""
    run = link.statement.run_of(link.at)
    if not (link.statement.is_equality(link.at) and len(link.run) == len(run)):
        return finding
    chain, at = link.run, link.at - run[0]
    with suppress(Unreadable, RecursionError, *_FAULTS):
        if finding.verdict in ("proved", "holds") and arbiter.denies(chain, at):
            return Finding("doubtful", (_DENIED,))
        if finding.verdict in ("wrong", "doubtful", "unreadable") and arbiter.proves(chain, at):
            return Finding("proved")
        if finding.verdict == "wrong" and arbiter.upholds(chain, at):
            return Finding("holds")
    return finding


def _failure(error: Exception) -> str:
    return f"the checker failed on it ({type(error).__name__})"


def _step(link: Link, finding: Finding) -> JudgedStep:
    left, right = link.sides
    with suppress(Unreadable):
        left, right = finding.reading.parses if finding.reading else link.sides
    sign = _SIGNS.get(link.sign, link.sign)
    step = JudgedStep(link.line, finding.verdict, link.statement.formula.source.get(link.line, ""))
    step = replace(
        step, message=finding.message, counterexample=finding.counterexample, undoes_slip=finding.undoes_slip
    )
    if left is not None and right is not None:
        step = replace(step, statement=displayed(tree.Relation(left, sign, right)))
    if repair := finding.repair:
        corrected = displayed(tree.Relation(repair.sides[0], sign, repair.sides[1]))
        is_shown = repair.side == 1 or link.at == 0
        step = replace(step, slip=repair.slip.name, correction=corrected if is_shown else None)
    return step
