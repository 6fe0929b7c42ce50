"""Marks one problem, link by link."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from derive.document import Text, text
from derive.homework.grammar.tokens import Unreadable
from derive.homework.judging import doubts
from derive.homework.judging.arithmetic import Numbers, has_decimals, is_numeric, is_result, literals
from derive.homework.judging.carrying import Slipped, carried_from
from derive.homework.judging.conditions import Conditions, Slope
from derive.homework.judging.counterexamples import counterexample, shown
from derive.homework.judging.definitions import Definitions
from derive.homework.judging.diagnosis import diagnose
from derive.homework.judging.links import Chain, Link
from derive.homework.judging.trial import Finding, Trial
from derive.homework.reading.sizes import sized
from derive.homework.reading.statements import Statement
from derive.homework.reading.vocabulary import Vocabulary, untagged
from derive.homework.verdicts import Counterexample, JudgedStep, Verdict
from derive.model import symbols as s
from derive.model.figures import leaves
from derive.notation.polynomials import tidy
from numeric import tree
from numeric.tree import Expr, Relation, Sym, equal
from numeric.witness import Nonconforming, Unsupported


@dataclass
class Memory:
    """What lasts from one problem of a file to the next."""

    vocabulary: Vocabulary
    slips: list[Slipped] = field(default_factory=list)
    hypothesis: list[Relation] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.plain = Trial(self.vocabulary)
        self.numbers = Numbers(self.vocabulary, self.plain)


def _verdict(verdict: Verdict, message: Text | str = ()) -> JudgedStep:
    return JudgedStep(0, verdict, "", message=(message,) if isinstance(message, str) else message)


class Marker:
    def __init__(self, memory: Memory, statements: Sequence[Statement], title: str, prose: str) -> None:
        self._memory, self._vocabulary, self._numbers = memory, memory.vocabulary, memory.numbers
        self._statements, self._all_prose, self._prose = statements, prose, title + ". "
        self._definitions = Definitions(self._vocabulary, memory.plain, statements)
        self._conditions = Conditions(self._vocabulary, memory.plain)
        self._inherited = set(self._numbers.given)
        """Figures from earlier problems, which may or may not be this one's."""
        self._variables: set[Sym] = set()
        self._doubt = ""
        self.chains: list[list[Expr]] = []
        """The members of each chain, for the goal."""

    def steps(self) -> Iterator[JudgedStep]:
        criteria = self._criteria()
        for statement in self._statements:
            self._prose = f"{self._prose} {statement.formula.lead} ="[-3000:]
            if statement.role != "condition":
                yield from self._chain(Chain(self._vocabulary, statement, criteria))
            else:
                self._condition_as_setting(statement)
        self._memory.hypothesis = self._conditions.hypothesis or self._memory.hypothesis

    def _criteria(self) -> set[Sym]:
        found: set[Sym] = set()
        for statement in self._statements:
            for node in statement.nodes():
                if isinstance(node, tree.Derivative):
                    with suppress(Unreadable):
                        derivative = Chain(self._vocabulary, statement, found).resolver.resolve(node)
                        self._variables |= {x for x in derivative.children[1:] if isinstance(x, Sym)}
                        found |= {x for x in derivative.children[:1] if isinstance(x, Sym)}
        return found

    def _equations(self, statement: Statement) -> list[Relation]:
        with suppress(Unreadable, Nonconforming):
            chain = Chain(self._vocabulary, statement, set())
            return [equal(link.left, link.right) for link in map(chain.link, statement.links)]
        return []

    def _condition_as_setting(self, statement: Statement) -> None:
        """ "At X_h = 65" is no step, but the arithmetic after it uses the value."""
        for equation in self._equations(statement):
            is_free = equation.left in self._vocabulary.course.parameters or (
                equation.left == s.N and not self._numbers.has_data
            )
            if is_free and is_numeric(equation.right):
                self._numbers.given[equation.left] = equation.right

    def _chain(self, chain: Chain) -> Iterator[JudgedStep]:
        statement = chain.statement
        for at in statement.links:
            if at - 1 not in statement.links:
                self._close(chain)
            line = statement.relations[at].line
            try:
                step = self._link(chain, at)
            except Unreadable as fault:
                step = _verdict("unreadable", str(fault))
                self._close(chain)
            except RecursionError:
                step = _verdict("unreadable", "it nests too deeply")
            if step.verdict in ("wrong", "carried") and chain.first_false is None:
                chain.first_false = line
            yield replace(step, line=line, source=statement.formula.source.get(line, ""))
        self._close(chain)

    def _close(self, chain: Chain) -> None:
        """Note what a finished chain established, rightly or not."""
        members, conditions = chain.members, self._conditions
        if len(members) > 1:
            self.chains.append(members)
            head, last = members[0], members[-1]
            is_false = chain.first_false is not None and not self._is_true(head, last)
            if is_false and chain.first_false:
                ends = [x for x in members[1:] if not is_numeric(x)][-1:] + [last] * is_numeric(last)
                self._memory.slips += [Slipped(head, end, chain.first_false) for end in ends]
            elif is_result(last) and leaves(head) == [head] and not self._memory.plain.agrees(head, last):
                self._numbers.stated[self._numbers.name_of(head)] = last
            if isinstance(head, tree.Derivative) and len(head.variables) == 1:
                forms = [x for x in members if not is_numeric(x) and not isinstance(x, tree.Filled)]
                conditions.slopes += [
                    Slope(x, head.variables[0], conditions.trial.agrees(head, x)) for x in forms[-1:]
                ]
        chain.members, chain.first_false = [], None

    def _is_true(self, left: Expr, right: Expr) -> bool:
        with suppress(Nonconforming):
            left, right = sized([left, right], self._vocabulary.course.model.p)
            trials = [self._conditions.trial, *self._conditions.other_readings(left, right)]
            return any(trial.agrees(left, right) for trial in trials) or (
                is_numeric(right) and self._numbers.is_right(left, right)
            )
        return False

    def _link(self, chain: Chain, at: int) -> JudgedStep:
        if definition := self._definitions.made_by(chain.statement, at):
            chain.resolver = Chain(self._vocabulary, chain.statement, chain.criteria).resolver
            chain.members = chain.members or [definition.left]
            chain.members.append(definition.right if len(chain.members) == 1 else definition.left)
            return replace(_verdict("definition"), statement=untagged(definition))
        try:
            link = chain.link(at)
        except Nonconforming as error:
            return self._nonconforming(chain, at, str(error))
        step = self._imposed(chain, at, link) or self._claimed(chain, at, link)
        chain.members = [*(chain.members or [link.left]), link.right]
        return replace(step, statement=link.shown)

    def _nonconforming(self, chain: Chain, at: int, why: str) -> JudgedStep:
        sides = [chain.side(at)[0], chain.side(at + 1)[0]]
        is_follow_on = chain.first_false is not None and not chain.members
        chain.members = []
        symbols = [x for side in sides for x in side.walk() if isinstance(x, Sym)]
        is_guessed = any(
            x in self._vocabulary.sized.values()
            or (self._vocabulary.is_unknown(x) and (x.label or x.shape == tree.SCALAR))
            for x in symbols
        )
        is_listing = any(isinstance(x, tree.Listing | tree.PlusMinus) for x in chain.statement.nodes())
        if is_follow_on or is_guessed or is_listing:
            return _verdict("unreadable", f"as the checker reads it, {why}")
        return replace(
            _verdict("wrong", f"The sizes do not conform: {why}."), statement=untagged(equal(*sides))
        )

    def _imposed(self, chain: Chain, at: int, link: Link) -> JudgedStep | None:
        """A link that sets something rather than claims it."""
        statement, conditions, course = chain.statement, self._conditions, self._vocabulary.course
        left, right, equation = link.left, link.right, equal(link.left, link.right)
        symbols = [{x for x in side.walk() if isinstance(x, Sym)} for side in (left, right)]
        effects = {
            x
            for side in symbols
            for x in side
            if course.design
            and x.name != "Y"
            and self._vocabulary.reach(x) & course.parameters
            and not self._vocabulary.is_random(x)
        }
        is_on_parameters = (
            bool(symbols[0])
            and symbols[0] | symbols[1] <= {*course.model.betas, *effects}
            and symbols[0].isdisjoint(symbols[1])
        )
        is_on_parameters &= all(isinstance(x, Sym) for x in leaves(equation))
        is_continued = (
            at > 0
            and bool(chain.members)
            and bool(conditions.hypothesis)
            and conditions.hypothesis[-1].right == left
        )
        is_cued = bool(
            re.search(
                r"hypothes|\bnull\b|\btest|restriction|H_?\{?[0₀]",
                statement.formula.lead[-80:],
                re.IGNORECASE,
            )
        )
        if (
            statement.role == "hypothesis"
            and (is_on_parameters or not conditions.hypothesis or is_continued)
            and s.Y.family not in self._vocabulary.reach(equation)
        ):
            conditions.suppose(equation, is_new=not (at or statement.continues_list))
            return _verdict("definition", "the hypothesis")
        if (
            left in (*course.parameters, s.SIGMA)
            and is_numeric(right)
            and not at
            and not (is_on_parameters and (is_cued or conditions.hypothesis))
            and not conditions.is_at_solution
        ):
            name, value = (s.SIGMA2, right**2) if left == s.SIGMA else (left, right)
            self._numbers.given[name] = value
            conditions.assume(equal(name, value))
            return _verdict("definition", "a given value")
        if conditions.trial.agrees(left, right):
            return None
        is_unopposed = not conditions.hypothesis and not conditions.is_at_solution and not conditions.slopes
        is_listed = (
            bool(conditions.hypothesis)
            and conditions.hypothesis[-1] in self._last_equations
            and re.fullmatch(r"[\s,;]*(and)?\s*", statement.formula.lead)
            and bool(statement.formula.lead.strip())
        )
        if is_on_parameters and (
            is_unopposed or is_continued or is_listed or (statement.role != "claim" and not at)
        ):
            conditions.suppose(equation, is_new=not (is_continued or is_listed or statement.continues_list))
            return _verdict("definition", "the hypothesis")
        if (
            statement.role in ("assumption", "definition") and not at and not self._numbers.is_figure(left)
        ) or (statement.role == "assumption" and not at and not is_numeric(right)):
            if (isinstance(left, Sym) and left.name in ("Y", "epsilon")) or (
                any(isinstance(x, tree.Variance | tree.Covariance | tree.Expectation) for x in left.walk())
                and not self._vocabulary.unknown_in(left)
            ):
                self._doubt = "the file assumes a model other than the one given by --model"
            if not any(isinstance(x, tree.Derivative) for x in left.walk()):
                conditions.assume(equation)
                return _verdict("definition", "an assumption")
        return self._figure(at, link) or self._stationary(chain, at, link)

    @property
    def _last_equations(self) -> list[Relation]:
        return (
            [equal(a, b) for a, b in zip(self.chains[-1], self.chains[-1][1:], strict=False)]
            if self.chains
            else []
        )

    def _figure(self, at: int, link: Link) -> JudgedStep | None:
        numbers, left, right = self._numbers, link.left, link.right
        if (
            at
            or numbers.has_data
            or not is_numeric(right)
            or not numbers.is_figure(left)
            or isinstance(right, tree.Grid)
        ):
            return None
        name = numbers.name_of(left)
        if name in self._inherited or (
            self._inherited and not numbers.missing(left) and not numbers.is_right(left, right)
        ):
            # A new problem has its own figures.
            for old in self._inherited:
                numbers.given.pop(old, None)
            self._inherited.clear()
            numbers.stated.clear()
        if not numbers.missing(left) and (
            name in numbers.given
            or name in numbers.stated
            or not is_result(right)
            or numbers.contradicts(left, right)
        ):
            return None
        if any(
            numbers.name_of(slip.left) in self._vocabulary.reach(left)
            for slip in self._memory.slips
            if is_numeric(slip.right)
        ) and not is_result(right):
            return None
        numbers.given[name] = right
        if name == s.N or right == tree.ZERO:
            self._conditions.assume(equal(left, right))
        return _verdict("definition", "a given figure")

    def _stationary(self, chain: Chain, at: int, link: Link) -> JudgedStep | None:
        """A derivative set to zero."""
        conditions, left, right = self._conditions, link.left, link.right
        derivatives = [x for x in chain.derivatives(left) if len(x.variables) == 1]
        is_zero = right == tree.ZERO or (isinstance(right, tree.Filled) and right.kind == "zeros")
        if chain.derivatives(left, right):
            if not (derivatives and is_zero):
                return None
            slope: Slope | None = Slope(left, derivatives[0].variables[0], chain.first_false is None)
        elif at or chain.is_criterion or left in chain.criteria:
            return None
        else:
            slope = conditions.slope_behind(left, right)
        could_start = slope or (conditions.is_minimizing(self._prose) and not conditions.is_at_solution)
        if (
            could_start
            and conditions.may_be_at_solution(left, right)
            and conditions.at_estimates().agrees(left, right)
        ):
            conditions.is_at_solution = True
        elif slope and slope.is_right:
            conditions.set_to_zero(equal(left, right))
        elif slope:
            conditions.is_at_solution = True
            self._memory.slips.append(
                Slipped(
                    *map(self._vocabulary.course.model.at_estimates, (left, right)),
                    chain.statement.relations[at].line,
                )
            )
        else:
            return None
        return _verdict("definition", "a derivative set to zero")

    def _claimed(self, chain: Chain, at: int, link: Link) -> JudgedStep:
        conditions, left, right = self._conditions, link.left, link.right
        is_free = bool(chain.derivatives(left, right))
        if (
            not is_free
            and not conditions.is_at_solution
            and (chain.is_criterion or left in chain.criteria)
            and "#" in getattr((chain.members or [left])[0], "of", "")
        ):
            left, right = self._vocabulary.freed(left), self._vocabulary.freed(right)
        finding = conditions.trial.test(left, right)
        if finding.is_right:
            return _verdict(finding.state)  # type: ignore[arg-type]
        trials = (
            [conditions.at_estimates()]
            if link.is_at_solution
            else []
            if is_free
            else conditions.other_readings(left, right)
        )
        sentence = chain.statement.formula.sentence
        nearby = [
            x
            for other in self._statements
            if other.role == "condition" and other.formula.sentence == sentence
            for x in self._equations(other)
        ]
        trials += [conditions.with_conditions(nearby)] if nearby else []
        unsure = finding if finding.state == "unknown" else None
        for trial, sides in [
            *((x, (left, right)) for x in trials),
            *((conditions.trial, x) for x in link.others),
        ]:
            if (other := trial.test(*sides)).is_right:
                return _verdict(other.state)  # type: ignore[arg-type]
            unsure = unsure or (other if other.state == "unknown" and trial is not conditions.trial else None)
        head = chain.members[0] if chain.members and chain.first_false is None else None
        loosely = chain.statement.relations[at].text == "≈"
        has_numbers = self._numbers.has_data or self._numbers.given or self._numbers.stated
        is_arithmetic = has_decimals(link.shown) or is_numeric(left) or is_numeric(right)
        for sides in ((left, right), *link.others) if has_numbers or is_arithmetic else ():
            is_determined = not any(map(self._numbers.missing, sides)) or not any(map(is_numeric, sides))
            if is_determined and self._numbers.is_right(*sides, head=head, loosely=loosely):
                is_coincidence = not any(literals(equal(*sides))) and self._numbers.has_data
                return (
                    _verdict("holds", "true for this problem's data, though not for all")
                    if is_coincidence
                    else _verdict("proved")
                )
        return self._false(chain, at, replace(link, left=left, right=right), finding, unsure)

    def _false(
        self, chain: Chain, at: int, link: Link, finding: Finding, unsure: Finding | None
    ) -> JudgedStep:
        conditions, vocabulary, numbers = self._conditions, self._vocabulary, self._numbers
        left, right, trial = link.left, link.right, self._conditions.trial
        as_solved = [vocabulary.course.model.at_estimates(side) for side in (left, right)]
        readings = [
            (left, right),
            *([as_solved] if conditions.is_at_solution and not chain.derivatives(left, right) else []),
        ]
        for sides in readings if self._memory.slips else ():
            if slip := carried_from(trial, numbers, self._memory.slips, *sides):
                return _verdict("carried", f"It follows from the wrong result on line {slip.line}.")
        unknown = doubts.unknown_symbols(vocabulary, left, right, self._all_prose, self._variables)
        if unsure:
            return _verdict("unreadable", doubts.about_unknown(unknown) if unknown else unsure.why)
        is_arithmetic = has_decimals(link.shown) or is_numeric(left) or is_numeric(right)
        missing = [x for side in (left, right) for x in numbers.missing(side)] if is_arithmetic else []
        uses_figures = is_arithmetic and not missing

        def is_repaired(new_left: Expr, new_right: Expr) -> bool:
            if uses_figures and not is_result(new_right) and numbers.is_right(new_left, new_right):
                return True
            trials = [
                trial,
                *conditions.other_readings(new_left, new_right)[: not chain.derivatives(left, right)],
            ]
            return any(
                x.agrees(new_left, new_right, 1) and x.test(new_left, new_right).state == "proved"
                for x in trials
            )

        is_equation = not at and leaves(left) != [left] and not isinstance(left, tree.Sum)
        explained = diagnose(left, right, is_repaired, either_side=is_equation and not is_numeric(left))
        is_shared = set(unknown) <= vocabulary.unknown_in(left) & vocabulary.unknown_in(right)
        if unknown and not (explained and is_shared):
            return _verdict("unreadable", doubts.about_unknown(unknown))
        if doubt := self._doubt_about(chain, at, link, missing, uses_figures):
            return _verdict("unreadable", doubt)
        step = replace(_verdict("wrong"), counterexample=self._refutation(left, right, finding, uses_figures))
        if chain.first_false is not None and chain.members and self._is_true(chain.members[0], right):
            step = replace(
                step, message=(f"This line returns to the truth after the slip on line {chain.first_false}.",)
            )
        elif explained:
            repaired = untagged(explained[1])
            step = replace(
                step,
                slip=explained[0].name,
                message=(explained[0].explanation,),
                correction=repaired if uses_figures else repaired.map(tidy),
            )
        return step

    def _doubt_about(
        self, chain: Chain, at: int, link: Link, missing: list[Expr], uses_figures: bool
    ) -> Text | str | None:
        left, right, trial = link.left, link.right, self._conditions.trial
        if missing and (
            has_decimals(link.shown)
            or any(x.value > 2 for side in (left, right) if is_numeric(side) for x in literals(side))
        ):
            other = right if is_numeric(left) else left
            with suppress(Unsupported):
                values = {
                    str(shown(evaluator.evaluate(other).data.flat[0])) for evaluator in trial.evaluators()
                }
                if len(values) > 1:
                    return text("no data or given figure says what {} is", untagged(missing[0]))
        if (
            uses_figures
            and not self._numbers.has_data
            and self._inherited
            and not (is_numeric(left) and is_numeric(right))
        ):
            return "its figures may be this problem's own, and the file states only an earlier problem's"
        if chain.statement.relations[at].text == "≈" and not uses_figures:
            return "it is an approximation, and the checker cannot tell how close it is meant to be"
        if is_numeric(left) and is_numeric(right):
            return None
        hypothesis = self._memory.hypothesis
        if (
            hypothesis
            and not self._conditions.hypothesis
            and Trial(self._vocabulary, hypothesis).agrees(left, right)
        ):
            return "it holds under the hypothesis of an earlier section"
        return self._doubt or doubts.unread_assumption(
            trial, left, right, self._prose, has_hypothesis=bool(self._conditions.hypothesis)
        )

    def _refutation(self, left: Expr, right: Expr, finding: Finding, uses_figures: bool) -> Counterexample:
        values = [self._numbers.value(side) for side in (left, right)] if uses_figures else []
        if values and all(value is not None and value.data.size == 1 for value in values):
            first, second = (shown(value.data.item()) for value in values if value)
            return Counterexample((), first, second)
        return counterexample(self._vocabulary, left, right, finding)
