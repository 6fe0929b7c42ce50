"""One reading of a link: its two sides in the engine's symbols, and the scope in which they are compared."""

from __future__ import annotations

from collections.abc import Collection
from contextlib import suppress
from functools import cached_property

from derive.document import text
from derive.homework.reading import claims, customs, free_variables
from derive.homework.reading.alternatives import Choices, Option, Picks, Standing
from derive.homework.reading.claims import Claim
from derive.homework.reading.links import Link
from derive.homework.reading.moment_operators import MOMENT_OPTIONS
from derive.homework.reading.operations import resolved
from derive.homework.reading.premises import Estimates
from derive.homework.reading.random_letters import operands
from derive.homework.reading.record import Said
from derive.homework.reading.resolver import Resolver
from derive.homework.reading.senses import is_free
from derive.homework.reading.spelled import (
    families,
    has_moment,
    head_of,
    is_call,
    is_inverse,
    kinds,
    size,
    symbols_in,
    ungrouped,
)
from derive.homework.reading.stated_models import Frame
from derive.model import symbols as s
from derive.scope.facts import Fact, Meaning, Random, Uncorrelated
from derive.scope.scope import Scope
from derive.syntax.sizes import sized_together
from derive.syntax.tokens import Unreadable
from numeric.expression import tree
from numeric.expression.shapes import has_matrix
from numeric.expression.tree import SCALAR, Expr, Sym, equal
from numeric.witness import Nonconforming

_SPARE_SIZES = ("m", "q", "l", "k", "q1", "q2")
_AS_DESIGN = ("p",) * 4
_LEAST_EFFORT = 20
_EXTREMES = ("argmin", "argmax", "min", "max")
_WORST_FIRST: tuple[Standing, ...] = ("remote", "slip", "conditional", "plausible")


class Reading:
    def __init__(self, link: Link, picks: Picks) -> None:
        self.link, self.choices, survey = link, Choices(picks), link.survey
        self.resolver = Resolver(survey, link.statement, link.at, self.choices, resolved)
        self.senses, self.frame = self.resolver.senses, self.resolver.senses.frame
        self._premises = self.choices.choose("premises", link.premises[: 1 if self.senses.is_bare else None])
        if operands(link.statement) and not self.frame.design:
            self.resolver.moments = self.choices.choose(("moments", link.statement), MOMENT_OPTIONS)
        self.senses.is_sampled = self.resolver.moments != "model"
        self.estimates = self._estimates()
        self.is_simplified = False
        """Its claim has lost something, such as a moment's condition or the inside of an integral."""
        self.effort = 0
        """The nodes of all the sides that it has made. Searches are limited by this, and not by time."""
        self._sides_made: set[Expr] = set()
        self.senses.drops_hats = self.estimates == "free" or self._is_solving

    @property
    def standing(self) -> Standing:
        taken = {x.standing for x in self.choices.taken.values()}
        return next((x for x in _WORST_FIRST if x in taken), "plausible")

    @property
    def has_remote_model(self) -> bool:
        return any(x.value is self.frame and x.standing == "remote" for x in self.choices.taken.values())

    @property
    def is_at_solution(self) -> bool:
        return self._premises.frees_estimates

    @property
    def slip_line(self) -> int:
        return max((x.line for x in self.choices.taken.values()), default=0)

    @cached_property
    def parses(self) -> tuple[Expr, Expr]:
        left, right = (self.resolver.parse(self.link.statement, self.link.at + step) for step in (0, 1))
        # Two minima are the same if their criteria are.
        while is_call(left, *_EXTREMES) and is_call(right, getattr(left, "name", "")):
            left, right = left.children[0], right.children[0]
            self.resolver.is_simplified = True
        return left, right

    @cached_property
    def claim(self) -> Claim:
        """May raise `Unreadable` or `Nonconforming`."""
        try:
            return self.claim_that(*self.parses)
        finally:
            has_extreme = any(x.name in _EXTREMES for x in self.link.statement.symbols)
            drops_constants = "proportional" in self.link.survey.cues
            self.is_simplified = self.resolver.is_simplified or has_extreme or drops_constants

    # Estimates and parameters

    @property
    def _is_solving(self) -> bool:
        return self.estimates == "solved" and self.resolver.moments != "population"

    def _estimates(self) -> Estimates:
        survey, link = self.link.survey, self.link
        if link.moves_one_case:
            return "as written"
        if self._premises.frees_estimates or link.has_derivative or link.is_general:
            return "free"
        if self.resolver.moments == "population":
            return "solved"
        names = {(x.name, x.accent) for x in link.statement.symbols}
        is_mixed = ("beta", "") in names and not names.isdisjoint(
            {("beta", "hat"), ("b", ""), ("epsilon", "")}
        )
        has_parameter = (
            not {x for x, _ in names}.isdisjoint(("beta", "sigma", "alpha", "theta", "w", "B"))
            or self.frame.letters
        )
        if (
            is_mixed
            or not (has_parameter or survey.variables)
            or operands(link.statement)
            or self.frame.design
            or not self.frame.model.is_linear
        ):
            return "as written"
        is_cued = bool(survey.variables) or "minimizing" in survey.cues or self.frame.has_latin_coefficients
        standing = survey.standing("estimates", "solved", is_cued)
        options: list[Option[Estimates]] = [Option("as written", "as written")]
        options += [Option("solved", "solved", "conditional" if is_cued else standing)] if standing else []
        return self.choices.choose("estimates", options)

    def _with_estimates(self, expr: Expr, scope: Scope) -> Expr:
        model = self.frame.model
        if self.estimates == "as written" or self.frame.design:
            return expr
        if self.estimates == "free":
            return free_variables.freed(expr, scope, self.frame)
        changes: dict[Expr, Expr] = {
            **dict(zip(model.betas, model.estimates, strict=True)),
            s.BETAS: s.ESTIMATES,
        }
        if not self._is_solving:
            changes |= {x: x.but(name="e") for x in expr.walk() if isinstance(x, Sym) and x.name == "epsilon"}
        elif s.SIGMA2 in families(expr):
            is_unbiased = not self.link.survey.variables and self.choices.either("σ² is MSE", True)
            changes[s.SIGMA2] = s.MSE if is_unbiased else tree.Group(s.SSE / s.N)
        return tree.substitute(expr, changes)

    # The claim

    def claim_that(self, left: Expr, right: Expr) -> Claim:
        """Of any two sides, read as this link's are."""
        resolver, place = self.resolver, self.resolver.place(self.link.statement)
        solution = []
        if is_call(left, "argmin", "argmax") and len(left.children) == 2 and not head_of(right):
            # A formula for a minimum makes the derivative zero.
            body, variable = left.children
            solution = [[ungrouped(resolver.of(x, place)) for x in (variable, right)]]
            left, right = tree.Derivative(body, tuple(symbols_in(variable))[:1]), tree.ZERO
        sides = [resolver.of(x, place) for x in (left, right)]
        has_moments, symbols = any(map(has_moment, sides)), families(sides[0]) | families(sides[1])
        moments = self._moment_premises if has_moments and not self.senses.is_bare else []
        has_errors = not self.senses.is_bare and (has_moments or any(x.name == "epsilon" for x in symbols))
        truth = self._true_model if has_errors and any(x.name in ("b", "Y") for x in symbols) else []
        conditions = [*self._conditions, *solution]
        scope = claims.with_facts(customs.scope_for(self.frame), tuple(map(Meaning, self.senses.definitions)))
        groups = [
            [self._with_estimates(x, scope) for x in pair] for pair in (sides, *truth, *moments, *conditions)
        ]
        new = {side for group in groups for side in group} - self._sides_made
        self._sides_made |= new
        effort = _LEAST_EFFORT + sum(map(size, new))
        self.effort += effort
        self.link.survey.habits.effort += effort
        groups = _sized(
            free_variables.with_free_variables(groups, scope, self.frame, self._solved_for),
            self.frame,
            self._spare_sizes,
        )
        sides, *stated = free_variables.for_one_case(groups) if conditions else groups
        count = len(truth) + len(moments)
        if has_moments:
            scope = self._with_random(scope, groups[: count + 1])
        for pair in stated[:count]:
            scope = claims.with_moment_or_model(scope, self.frame, equal(*pair))
        imposed = [equal(*pair) for pair in stated[count:]]
        if self._premises.frees_estimates:
            # Solving is done for unknowns. It never changes the data.
            imposed = [
                x for x in imposed if not claims.movable_by(x, scope, self.frame) & {s.X.family, s.Y.family}
            ]
        return claims.under(Claim(self.frame, scope, sides[0], sides[1]), imposed, self.is_at_solution)

    @property
    def _spare_sizes(self) -> tuple[str, ...]:
        """For sides that nothing fixes. The factors of a decomposition of X have as many columns as X."""
        if self._premises.said and "orthogonal" in self.link.survey.cues:
            return _AS_DESIGN
        # C(X′X)⁻¹C′ has an inverse only if C has at most p rows.
        options = [Option(x, x, is_last_resort=x == _AS_DESIGN) for x in (_SPARE_SIZES, _AS_DESIGN)]
        has_inverse = any(map(is_inverse, self.link.statement.nodes))
        return self.choices.choose("spare sizes", options) if has_inverse else _SPARE_SIZES

    def _with_random(self, scope: Scope, groups: list[list[Expr]]) -> Scope:
        noted = {x.but(shape=SCALAR) for x in self.senses.random}
        met = {x for group in groups for side in group for x in families(side) if is_free(x)}
        random = sorted((x for x in met if x.but(shape=SCALAR) in noted), key=repr)
        facts: list[Fact] = [Random(x, source="student") for x in random]
        if random and not self.senses.is_plain:
            survey = self.link.survey
            has_errors = any(x.name == "epsilon" for x in scope.reach(*groups[0]))
            standing = survey.standing("uncorrelated", True, "uncorrelated" in survey.cues or has_errors)
            options = [Option(False, False)]
            if standing:
                own: Standing = "conditional" if standing == "plausible" else standing
                options.append(Option(True, True, own, text("the random variables are uncorrelated")))
            if self.choices.choose("uncorrelated", options):
                facts.append(Uncorrelated((*scope.moments.families, *random), source="student"))
        return claims.with_facts(scope, tuple(facts))

    @cached_property
    def _solved_for(self) -> set[Sym]:
        """The variables of the derivatives that are taken to be zero."""
        found = set()
        for said in (x for x in self._premises.said if x.kind == "stationary"):
            spelled = (
                x
                for node in said.statement.nodes
                if isinstance(node, tree.Derivative)
                for x in node.variables
            )
            found |= {self.resolver.of(x, self.resolver.place(said.statement)) for x in spelled}
        return {x for x in found if isinstance(x, Sym)}

    def _resolved(self, said: Collection[Said]) -> list[list[Expr]]:
        found = []
        for x in said:
            with suppress(Unreadable):
                right = tree.ZERO if x.right is None else self.resolver.side(x.statement, x.right)
                found.append([ungrouped(self.resolver.side(x.statement, x.left)), ungrouped(right)])
        return found

    @cached_property
    def _moment_premises(self) -> list[list[Expr]]:
        """They may be meant for another part of the problem. Within their part, those of the errors bind."""
        survey = self.link.survey
        said = [
            x
            for x in survey.record.in_problem(survey.number, "moment")
            if x.statement is not self.link.statement
        ]
        said = [*survey.implied_moments, *said, *survey.moments_after(self.link.statement)]
        part = self.link.statement.formula.part
        binding = {x for x in said[-8:] if x.statement.formula.part == part and _replaces_default(x)}
        options = [
            Option(x, x)
            if binding <= {*x}
            else Option(x, x, "remote", text("the errors have the usual moments"))
            for x in dict.fromkeys([tuple(said[-8:]), (), tuple(said[:-1][-8:])])
        ]
        return self._resolved(self.choices.choose(("moments stated", len(said)), options))

    @cached_property
    def _true_model(self) -> list[list[Expr]]:
        """A stated model may be the truth, while another is fitted."""
        survey = self.link.survey
        stated = [
            x
            for x in survey.record.in_problem(survey.number, "model")
            if survey.stated.get(x.statement) != self.frame
        ]
        options: list[Option[tuple[Said, ...]]] = [Option(x, (x,)) for x in stated[::-1][:2]]
        options.insert(len(options) * (self.frame not in survey.stated.values()), Option((), ()))
        chosen = self.choices.choose("truth", options)
        return [[s.RESPONSES if has_matrix(right) else s.Y, right] for _, right in self._resolved(chosen)]

    @cached_property
    def _conditions(self) -> list[list[Expr]]:
        found = self._resolved(self._premises.said)
        if self._premises.is_of_the_fit:
            found = [list(map(self.frame.model.at_estimates, pair)) for pair in found]
        return found + [list(x.children) for x in self._premises.proposed]


def _replaces_default(said: Said) -> bool:
    """Whether it gives a moment of the errors or responses a value that is not made of σ, I and 0 alone."""
    moment, value = said.statement.side(said.left), said.statement.side(said.right or 0)
    if not isinstance(moment, tree.MOMENTS) or value is None or has_moment(value):
        return False
    names = ("epsilon", "u") if isinstance(moment, tree.Expectation) else ("epsilon", "u", "y", "Y")
    is_of_errors = all(x.name in names and not x.accent for x in symbols_in(moment))
    is_usual = all(x.name in ("I", "0") or (x.name == "sigma" and x.label != "i") for x in symbols_in(value))
    return is_of_errors and not is_usual


def _sized(groups: list[list[Expr]], frame: Frame, spare: tuple[str, ...]) -> list[list[Expr]]:
    """A premise whose sizes do not fit the link's is left out."""
    if not any("?" in kinds(side) for group in groups for side in group):
        return groups
    try:
        return sized_together([(group, True) for group in groups], frame.model.p, spare)
    except Nonconforming:
        kept = [groups[0]]
        sized = sized_together([(groups[0], True)], frame.model.p, spare)
    for group in groups[1:]:
        try:
            sized = sized_together([(x, True) for x in (*kept, group)], frame.model.p, spare)
        except Nonconforming:
            group = [tree.ZERO, tree.ZERO]
            sized.append(group)
        kept.append(group)
    return sized
