"""What the checker is asked, and what it finds."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal, Protocol

from derive.document import Text
from numeric.expression.tree import Expr, Relation
from numeric.tables import Table

Verdict = Literal["definition", "proved", "holds", "wrong", "carried", "doubtful", "unreadable"]
Outcome = Literal["correct", "incorrect", "undecided"]


class Arbitration(Protocol):
    """What the instructor's definitions and premises make of link `at` of a chain of equalities."""

    def proves(self, chain: Sequence[Expr], at: int) -> bool: ...

    def upholds(self, chain: Sequence[Expr], at: int) -> bool:
        """Whether it holds on all the data that are tried."""

    def denies(self, chain: Sequence[Expr], at: int) -> bool:
        """Whether they refute a link that is true of the usual model."""


@dataclass(frozen=True)
class Task:
    """What one problem is about."""

    model: str | None = None
    """With no model and no data, the model is taken from the work."""
    table: Table | None = None
    goal: str | None = None
    reference: str | None = None
    is_effect_coded: bool = False
    lets: tuple[str, ...] = ()
    premises: tuple[str, ...] = ()
    arbiter: Arbitration | None = None
    with_conditions: Callable[[Expr, Expr], bool] | None = None
    """Whether two sides are proved equal with the conditions of their moments kept."""


@dataclass(frozen=True)
class Counterexample:
    values: tuple[Relation, ...]
    """What to put in, such as X = (1, 2, 4) and β₁ = 2. Empty where the problem's own numbers refute."""
    left: Expr
    right: Expr


@dataclass(frozen=True)
class JudgedStep:
    line: int
    """The source line that holds the step's equals sign."""
    verdict: Verdict
    source: str
    """The student's own text. It is untrusted, and only ever shown escaped."""
    statement: Expr | None = None
    """How it was read."""
    message: Text = ()
    counterexample: Counterexample | None = None
    slip: str = ""
    """The name of the known slip that explains it."""
    correction: Expr | None = None
    undoes_slip: bool = False
    """It is wrong only because it goes back to the truth, after a slip in its chain."""
    problem: str = ""


@dataclass(frozen=True)
class Goal:
    problem: str
    statement: Expr
    state: Literal["reached", "not reached", "only stated", "leap", "unclear"]
    """Unclear: the steps that could be judged do not lead to it, and there are others."""
    line: int = 0
    """Of the leap."""


@dataclass(frozen=True)
class Given:
    """Something that a problem's steps were read under, though the work does not say it."""

    problem: str
    sentence: Text


@dataclass(frozen=True)
class Style:
    """How the student writes operators."""

    has_braces: bool = False
    """E{·} and σ²{·}, and not E(·) and Var(·)."""
    transpose: str = "'"


@dataclass(frozen=True)
class Judgement:
    steps: tuple[JudgedStep, ...]
    goals: tuple[Goal, ...] = ()
    given: tuple[Given, ...] = ()
    style: Style = Style()

    @property
    def outcome(self) -> Outcome:
        verdicts = {step.verdict for step in self.steps}
        states = {goal.state for goal in self.goals}
        if "wrong" in verdicts or "not reached" in states:
            return "incorrect"
        is_open = not verdicts or bool(verdicts & {"doubtful", "unreadable"} or states - {"reached"})
        return "undecided" if is_open else "correct"
