"""What one problem declares, read before any step is judged: its models, matrices and random letters."""

import re
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from itertools import pairwise, takewhile

from derive.document import Text, text
from derive.homework.reading import random_letters, roles, stated_models
from derive.homework.reading.alternatives import Option, Picks, Standing
from derive.homework.reading.cues import Cue
from derive.homework.reading.dot_notation import design_of
from derive.homework.reading.magnitudes import rough_value
from derive.homework.reading.predictor_sums import case_limits, predictor_indices
from derive.homework.reading.record import Record, Said
from derive.homework.reading.spelled import (
    TRANSPOSES,
    half_power,
    head_of,
    is_call,
    is_figures,
    is_inverse,
    is_mentioned,
    is_numeric,
    outside,
    parted,
    stem,
    symbols_in,
    ungrouped,
    unsigned,
)
from derive.homework.reading.stated_models import MOST_PREDICTORS, Frame, linear_model
from derive.homework.reading.statements import Statement
from derive.model import symbols as s
from derive.model.model import Model
from derive.syntax.unsaid import BOLD
from numeric.expression import tree
from numeric.expression.tree import Call, Expr, Sym

_OF_MATRICES = ("transpose", "tr", "det", "inverse", "norm", "inner", "diag")
_MOST_STATED_MODELS, _EFFORT_OF_A_FILE = 3, 40_000
_SWAPPED = ((Sym("x"), Sym("y")), (Sym("y"), Sym("x")))


@dataclass
class Habits:
    """What a whole file shows, and what it has come to be read as."""

    statements: Sequence[Statement]
    cues: frozenset[Cue]
    record: Record = field(default_factory=Record)
    frames: list[Frame] = field(default_factory=list)
    """Those that earlier problems stated."""
    picks: dict[Hashable, Hashable] = field(default_factory=dict)
    """The conventions by which its steps have been right."""
    effort: int = 0
    """The nodes of all the claims that have been made of it."""

    @property
    def thrift(self) -> int:
        """What a search's limits are divided by. A file that has cost much gets less, and so ends in time."""
        return 1 + self.effort // _EFFORT_OF_A_FILE

    @cached_property
    def names(self) -> set[tuple[str, str]]:
        return {(x.name, x.accent) for statement in self.statements for x in statement.symbols}

    @cached_property
    def has_e_for_error(self) -> bool:
        ends = (tree.terms_of(x.side(1) or tree.ZERO) for x in self.statements)
        return any(
            isinstance(last, Sym) and (last.name, last.accent) == ("e", "") and any(map(_has_beta, others))
            for *others, last in ends
        )


def _has_beta(term: Expr) -> bool:
    return any(x.name in ("beta", "B", "alpha", "theta") and not x.accent for x in symbols_in(term))


class Survey:
    def __init__(
        self,
        statements: Sequence[Statement],
        cues: frozenset[Cue],
        habits: Habits,
        number: int,
        fixed: Model | None,
    ) -> None:
        """`fixed` is the instructor's model, which is no custom."""
        self.statements, self.cues, self.habits, self.number, self.fixed = (
            statements,
            cues,
            habits,
            number,
            fixed,
        )
        self.record = habits.record
        self.picks = dict(habits.picks)
        """The options by which its steps have been right. The next step tries them first."""
        self.adopted: set[tuple[Hashable, Hashable]] = set()
        """Remote options that a doubtful step needed. Later lines are judged from them."""
        self.stated = {
            x: self._as_fixed(frame) for x in statements if (frame := stated_models.stated_frame(x))
        }
        self.accepted: list[Statement] = []
        """The stated models that have been met and were not slips."""
        self.conventional: list[tuple[Statement, int, Picks]] = []
        """The links that were right in some convention, each with the options that it took."""
        self.unclear: set[Sym] = set()
        """The letters of statements that could not be decided."""
        self.has_unread_derivative = False
        """What follows may solve an equation that is not known."""
        self.symbols = [parted(x) for statement in statements for x in statement.symbols]
        self.has_y = any(x.name in ("y", "Y") for x in self.symbols)
        self.shows_matrices, self.frames = cache(self._shows_matrices), cache(self._frames)
        self.suggests_matrices = cache(self._suggests_matrices)

    def standing(self, point: Hashable, label: Hashable, is_cued: bool = False) -> Standing | None:
        """Of a reading that the work has not called for. None where the instructor's model rules it out."""
        if is_cued or (point, label) in self.adopted:
            return "plausible"
        return None if self.fixed else "remote"

    # Models

    @cached_property
    def _customary(self) -> Frame:
        """The model that the problem's symbols suggest."""
        if self.fixed:
            design = design_of(self.fixed, self.statements, self.habits.statements)
            letters = (*_SWAPPED, (Sym(self.fixed.response_name), Sym("y"))) * self.fixed.is_reversed
            return Frame(self.fixed, letters, design)
        if design := design_of(linear_model(1), self.statements, self.habits.statements):
            return Frame(linear_model(1), design=design)
        slopes = {x.label for x in self.symbols if x.name in ("beta", "b")}
        columns = {x.label for x in self.symbols if x.name in "xX" and (x.indices or x.accent)}
        subsets = {label for x in self.symbols for label in re.findall("X_([0-9])", x.of)}
        highest = max((int(x) for x in slopes | columns | subsets if re.fullmatch("[1-6]", x)), default=1)
        highest = max(highest, 2 * any(map(predictor_indices, self.statements)))
        has_alpha = any(x.name in ("alpha", "a") for x in self.symbols)
        is_through_origin = slopes == {""} and not has_alpha and not self.matrices and "origin" in self.cues
        return Frame(linear_model(highest, not is_through_origin))

    def _as_fixed(self, frame: Frame) -> Frame:
        """The instructor's model knows more than its equation shows, such as which columns are 0 or 1."""
        if not self.fixed or frame.model.mean != self.fixed.mean:
            return frame
        if self.fixed.response_formula:
            return Frame(self.fixed, tuple(x for x in frame.letters if x[1] != Sym("y")))
        return replace(frame, model=self.fixed)

    def is_customary(self, frame: Frame) -> bool:
        return frame.model.mean == (self.fixed or linear_model(1)).mean and not frame.response_is_log

    def _frames(self, *_: int) -> list[Option[Frame]]:
        """The latest that the work states first. The arguments tell the cache when they may have changed."""
        met = [self.stated[x] for x in reversed(self.accepted)]
        ahead = [frame for x, frame in self.stated.items() if not self.fixed and x not in self.accepted]
        stated = [*met[:_MOST_STATED_MODELS], *ahead[:1], *self._minimized]
        usual = self._customary
        if met and not usual.design and not self._is_beyond(met):
            return _distinct([Option(x, x) for x in stated])
        found = [Option(x, x) for x in ([usual, *stated] if usual.design or not met else [*stated, usual])]
        return _distinct([*found, *self._rivals])

    def _is_beyond(self, met: list[Frame]) -> bool:
        """Whether the problem may fit a model besides those that it states."""
        coefficients = {x.label for x in self.symbols if x.name in ("beta", "b") and x.label.isdigit()}
        named = {old.label for frame in met for old, new in frame.letters if new.name == "beta"}
        return (
            bool(self.fixed and met[0].model.mean != self.fixed.mean)
            or not coefficients <= named
            or "reversed" in self.cues
            or any(len(x.model.slopes) != 1 for x in met)
        )

    @cached_property
    def curved_fits(self) -> list[Statement]:
        """None counts where the instructor has fixed the model."""
        others = (x for x in self.statements if x not in self.stated and not self.fixed)
        return list(filter(stated_models.is_curved_fit, others))

    @cached_property
    def is_on_own_scales(self) -> bool:
        """No fit that it states transforms a variable, or has x for its response."""
        return not self.curved_fits and all(x.is_on_own_scales for x in self.stated.values())

    @cached_property
    def _minimized(self) -> list[Frame]:
        found = filter(None, map(stated_models.criterion_frame, self.statements))
        return [x for x in found if not self.fixed or x.model.mean == self.fixed.mean][:2]

    @property
    def _rivals(self) -> Iterator[Option[Frame]]:
        labels = {x.label for x in self.symbols if x.name in ("beta", "b")}
        if self.fixed and "origin" in self.cues and self.fixed.is_simple:
            yield Option(origin := Frame(linear_model(1, False)), origin, "remote", described(origin))
        if (design := self._customary.design) and design.random:
            other = replace(self._customary, design=replace(design, is_restricted=False))
            yield Option(other, other, note=text("the mixed model is unrestricted"))
        if self._customary.design or self.fixed:
            return
        yield from (Option(x, x) for x in self.habits.frames[-1:])
        rivals: list[tuple[Frame, bool]] = [(Frame(linear_model(1)), True)]
        if "2" in labels and "0" not in labels:
            renumbered = [(Sym(x, str(at + 1)), Sym(x, str(at))) for x in ("beta", "b") for at in (0, 1)]
            rivals.append((Frame(linear_model(1), (*renumbered, (Sym("x", "2"), Sym("x")))), True))
        if "0" not in labels:
            is_cued = "origin" in self.cues or (labels == {""} and Sym("X") not in self.matrices)
            rivals.append((Frame(linear_model(1, False)), is_cued))
            if any(map(predictor_indices, self.statements)):
                rivals.append((Frame(linear_model(2, False)), True))
        has_mean = any(
            x.name == "mu" or random_letters.operands(y) for y in self.statements for x in y.symbols
        )
        if labels <= {"0"} and has_mean and Sym("mu") not in self.matrices:
            for letter in sorted({x.name.lower() for x in self.symbols} & {"x", "y"})[-1:]:
                sample = (Sym("mu"), Sym("beta", "0")), *(_SWAPPED if letter == "x" else ())
                # A fitted value points to a regression, unless a μ says otherwise.
                has_fit = any(x.name in "yY" and x.accent == "hat" for x in self.symbols)
                has_fit &= all(x.name != "mu" for x in self.symbols)
                rivals.append((Frame(linear_model(0), sample), not (labels or has_fit)))
        if not self.has_y and {Sym("X"), Sym("z")} <= set(map(stem, self.symbols)):
            rivals.append((Frame(linear_model(1), ((Sym("z"), Sym("y")),)), True))
        is_simple = any(
            x.name in ("x", "X") or x.label in ("xx", "xy") for x in self.symbols if x.label != "2"
        )
        if "reversed" in self.cues:
            rivals += [(Frame(linear_model(1, x), _SWAPPED), True) for x in (True, False)]
        if not self.accepted or any(x.role == "hypothesis" for x in self.statements):
            rivals += [(Frame(linear_model(x - 1)), not is_simple) for x in self._counts_of_parameters]
        for frame, is_cued in rivals:
            if standing := self.standing("model", frame, is_cued):
                yield Option(frame, frame, standing, described(frame))

    @cached_property
    def _counts_of_parameters(self) -> list[int]:
        """Those that degrees of freedom such as n − 4 suggest."""
        sums = (x.terms for statement in self.statements for x in statement.nodes if isinstance(x, tree.Add))
        lost = (x[1:] for x in sums if x[0] in (s.N, Sym("N")) and all(map(is_numeric, x[1:])))
        counts = (round(-rough_value(tree.Add(x))) for x in lost)
        return [x for x in dict.fromkeys(counts) if 2 < x <= MOST_PREDICTORS + 1]

    @cached_property
    def case_limits(self) -> frozenset[Expr]:
        return frozenset[Expr]().union(*map(case_limits, self.statements))

    # Matrices

    @cached_property
    def matrices(self) -> frozenset[Sym]:
        """The letters that are bold, transposed or inverted somewhere in the problem."""
        found: list[Expr] = []
        for statement in filter(self.shows_matrices, self.statements):
            for node in statement.nodes:
                if is_call(node, "prime", *_OF_MATRICES) or is_inverse(node):
                    operands = [ungrouped(x) for x in node.children[: 1 + is_call(node, "inner")]]
                    found += [x for x in operands if not is_inverse(node) or _is_capital(x)]
                    found += [y for x in operands for y in _vectors_in(x) if not is_inverse(node)]
            for product in (x for x in statement.nodes if isinstance(x, tree.Mul)):
                after = (y for x, y in pairwise(product.factors) if is_call(x, *TRANSPOSES))
                found += [x for x in after if isinstance(x, Sym) and x.name not in ("sigma", "lambda", "n")]
            found += [x for x in statement.symbols if x.shape == BOLD or _is_capital(x)]
        return frozenset(stem(x) for x in found if isinstance(x, Sym))

    @cached_property
    def with_roots(self) -> frozenset[Sym]:
        """The letters of which it takes the power 1/2 or −1/2."""
        bases = (x.children[0] for y in self.statements for x in y.nodes if half_power(x))
        return frozenset(stem(x) for x in bases if isinstance(x, Sym))

    def _shows_matrices(self, statement: Statement) -> bool:
        """Whether anything in a chain can only be done to matrices."""
        primed = [x.children[0] for x in statement.nodes if is_call(x, "prime")]
        letters = [x for x in statement.nodes if isinstance(x, Sym)]
        # If every letter has one, primes are parts of names.
        are_names = len(letters) > 2 and primed == letters and all(x.shape != BOLD for x in letters)
        return not are_names and any(map(self._is_of_matrices, statement.nodes))

    def _is_of_matrices(self, node: Expr) -> bool:
        match node:
            case Sym():
                return node.shape == BOLD or bool(re.fullmatch(r"[ij],?[*:]", node.label))
            case Call("prime", (operand,)):
                return not isinstance(operand, Sym)
            case tree.Mul(factors):
                is_inner = any(is_call(x, "prime") and not _is_labelled(x) for x in factors)
                is_inner &= not _is_slope_times_one_letter(factors)
                return is_inner or ("matrices" in self.cues and sum(map(_is_capital, factors)) > 1)
            case tree.Pow(base) if is_inverse(node):
                return _is_capital(base) or sum(map(_is_capital, tree.factors_of(ungrouped(base)))) > 1
        return is_call(node, *_OF_MATRICES) or isinstance(node, tree.Grid | tree.Rows | tree.Diagonal)

    def _suggests_matrices(self, statement: Statement) -> bool:
        """Whether a chain that could be about numbers is more likely about matrices."""
        loose = [x for side in statement.parsed for x in outside(side, tree.Sum) if isinstance(x, Sym)]
        whole = {stem(x) for x in loose if not x.label and x.accent != "bar"}
        if any(isinstance(x, tree.Sum) for x in statement.nodes) or any(
            x.name in ("beta", "b") and x.label.isdigit() for x in loose
        ):
            return False
        is_model = any(
            x == Sym("X") * y for x in statement.nodes if isinstance(x, tree.Mul) for y in x.factors
        )
        has_prime = any(is_call(x, *TRANSPOSES) and _is_capital(x.children[0]) for x in statement.nodes[1:])
        has_vector = len((self.fixed or linear_model(1)).slopes) > 1 and any(x.name == "beta" for x in whole)
        return (
            is_model or has_prime or has_vector or not whole.isdisjoint({*self.matrices, Sym("H"), Sym("I")})
        )

    # Random letters

    @cached_property
    def random(self) -> frozenset[Sym]:
        """The letters that have a distribution, or stand alone in a moment."""
        return frozenset(x for statement in self.statements for x in random_letters.alone(statement))

    @cached_property
    def variables(self) -> frozenset[Sym]:
        """The letters by which it differentiates, without their hats."""
        nodes = (x for statement in self.statements for x in statement.nodes)
        return frozenset(
            stem(x).but(accent="") for y in nodes if isinstance(y, tree.Derivative) for x in y.variables
        )

    @cached_property
    def points(self) -> frozenset[Expr]:
        """The letters that are constants in a formula for some f(x), as a spline's knot is."""
        heads = ((head_of(x.side(0)), x.side(1)) for x in self.statements)
        bodies = (body for head, body in heads if head and body and head.arguments == (Sym("x"),))
        return frozenset(x for body in bodies for x in symbols_in(body) if x.name not in "xX")

    # Definitions that come after their use

    def defined_after(self, family: Sym, statement: Statement) -> Said | None:
        places = self._places
        later = (
            x for x in self._definitions.get(family, ()) if places[x.statement] > places.get(statement, -1)
        )
        return next(later, None)

    def before(self, statement: Statement) -> Statement | None:
        at = self._places.get(statement, 0)
        return self.statements[at - 1] if at else None

    def _soon_after(self, statement: Statement) -> Iterator[Statement]:
        """The rest of its sentence."""
        later = self.statements[self._places.get(statement, len(self.statements)) + 1 :]
        return takewhile(lambda x: x.formula.sentence == statement.formula.sentence, later[:3])

    def conditions_after(self, statement: Statement) -> tuple[Said, ...]:
        """As in "b₀ = ȳ when x̄ = 0"."""
        supposing = ("condition", "hypothesis", "assumption")
        found = (x for x in self._soon_after(statement) if x.role in supposing or roles.is_reason(x.formula))
        return tuple(Said("condition", x, 0, 1, self.number) for x in found if x.is_equality(0))

    def moments_after(self, statement: Statement) -> list[Said]:
        laws = (x for x in self._soon_after(statement) if x.relations[0].text == "~")
        reasons = [x.statement for x in self.conditions_after(statement)]
        stated = [
            *(y for x in laws for y in x.moments),
            *(x for x in reasons if isinstance(x.side(0), tree.MOMENTS)),
        ]
        return [Said("moment", x, 0, 1, self.number) for x in stated]

    @cached_property
    def implied_moments(self) -> list[Said]:
        """Whoever writes σᵢ² means it for the variance of error i."""
        for statement in self.statements:
            if any(stem(x) == Sym("sigma").at("_") for x in statement.symbols):
                implied = statement.implying(tree.Variance(Sym("epsilon", "i")), Sym("sigma", "i") ** 2)
                return [Said("moment", implied, 0, 1, self.number)]
        return []

    @cached_property
    def _places(self) -> dict[Statement, int]:
        return {statement: at for at, statement in enumerate(self.statements)}

    @cached_property
    def _definitions(self) -> dict[Sym, list[Said]]:
        found: dict[Sym, list[Said]] = {}
        for statement in self.statements:
            head, body = head_of(statement.side(0)), statement.side(1)
            is_formula = body is not None and not is_figures(body) and statement.is_equality(0)
            is_formula &= head is not None and not is_mentioned(head.symbol, body)
            if head and is_formula and (statement.role in ("claim", "definition") or not head_of(body)):
                found.setdefault(stem(head.symbol), []).append(
                    Said("definition", statement, 0, 1, self.number)
                )
        return found


def described(frame: Frame) -> Text:
    model = frame.model
    return text("the model is {}", tree.equal(model.response, model.mean + s.ERROR))


def _distinct(options: list[Option[Frame]]) -> list[Option[Frame]]:
    found: dict[Hashable, Option[Frame]] = {}
    for option in options:
        found.setdefault(option.label, option)
    return list(found.values())


def _is_slope_times_one_letter(factors: Sequence[Expr]) -> bool:
    """In b₁X′, X′ is a transformed predictor."""
    slope = factors[0]
    is_slope = isinstance(slope, Sym) and slope.name in ("b", "beta") and slope.label.isdigit()
    return is_slope and len(factors) == 2


def _is_labelled(primed: Expr) -> bool:
    """β₁′ and ȳ′ are names, where x_i′ and y′ may be transposes."""
    (base,) = primed.children
    return isinstance(base, Sym) and (
        base.accent == "bar" or (base.label.isdigit() and base.name not in "xX")
    )


def _is_capital(node: Expr) -> bool:
    if not isinstance(node, Sym) or node.accent == "bar" or node.mark == "2" or parted(node).indices:
        return False
    is_sum = node.name == "S" and len(node.label) == 2
    return bool(re.fullmatch("[A-MO-Z]|Sigma|Omega|Lambda|Gamma|Phi", node.name)) and not is_sum


def _vectors_in(operand: Expr) -> Iterator[Expr]:
    """In (y − Xθ)′, each term ends in a vector."""
    for term in tree.terms_of(operand):
        last = tree.factors_of(unsigned(term))[-1]
        if isinstance(last, Sym) and last.accent != "bar" and last.name not in ("lambda", "sigma", "n"):
            yield last
