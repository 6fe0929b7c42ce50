"""The summary figures that a question shows in place of its data.

The key is worked from the rounded figures, so which of them a question gets is part of what a seed promises.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cache, cached_property, lru_cache, partial
from string import digits
from typing import Any

from derive.exams.asking import asked_of
from derive.exams.spec import ProofPart, TopicPart
from derive.model import symbols as s
from derive.model.experiment import has_only_factors, read_experiment
from derive.model.hypothesis import read_hypothesis
from derive.model.meanings import XTX_INVERSE, scope_of
from derive.model.model import Model
from derive.model.one_way import Groups
from derive.model.problem import Problem, fit
from derive.model.subset_fits import error_sum, named_subsets, subset_fit
from derive.model.summary_figures import predictors, quantities
from derive.model.symbols import with_mean
from derive.scope.scope import Scope
from derive.topics import find_topic
from derive.topics.common import main_effects
from numeric.errors import InputError, suggestion
from numeric.expression.numerals import words
from numeric.expression.tree import Definition, Entry, Expr, call

_DIGITS = 5
NumericPart = TopicPart | ProofPart
Figures = dict[str, str]
Solve = Callable[[NumericPart, dict[str, Any]], Mapping[str, Any]]
"""A part's answers under these options: from the figures if they have `given`, and else from the data."""


class Undetermined(InputError):
    """The data answer a part, and no summary of them does."""


@dataclass
class Settled:
    """What every version with the same model and options shares, whatever its data."""

    names: list[str] | None = None
    as_numbers: set[NumericPart] = field(default_factory=set)
    """The parts whose answers format 1 fixed from the formula alone, where a column of text is a number."""
    refusal: InputError | None = None
    trials: dict[object, bool] = field(default_factory=dict)
    """Whether a part can do with some figures of a basis."""


@dataclass
class Summary:
    problem: Problem
    """With the version's data."""
    parts: Mapping[NumericPart, dict[str, Any]]
    """Each with the options that it has in this version."""
    solve: Solve
    settled: Settled
    show: Sequence[str]
    chosen: Sequence[str]
    """The names of the figures that the author wants shown."""

    def __post_init__(self) -> None:
        self._from_data = cache(lambda part: self.solve(part, self.parts[part]))
        self._sse_reduced = cache(self._fit_reduced)

    def options(self) -> dict[NumericPart, dict[str, Any]]:
        """Each part's, with `given` and with the `stand_in` that says what the model's columns are."""
        if self.settled.names is None and (always := self._always_shown()):
            self.settled.names = self._completed(always)
        if self.settled.names is None:
            self.settled.as_numbers = set(filter(self._is_changed_by_levels, self.parts))
            self.settled.names = self._needed()
        return {part: self._options(part, self.shared) for part in self.parts}

    @cached_property
    def shared(self) -> Figures:
        """The whole question's, as `options` has settled them. With no part to need any, those chosen."""
        return self._values(self.settled.names or () if self.parts else self._always_shown())

    def _options(self, part: NumericPart, shared: Figures) -> dict[str, Any]:
        stand_in = None if part in self.settled.as_numbers else self.problem.table
        return {**self.parts[part], "given": self._given(part, shared), "stand_in": stand_in}

    def _is_changed_by_levels(self, part: NumericPart) -> bool:
        before = after = None
        with suppress(InputError):
            if self._reads_without_data and self.problem.model.levels:
                options = self._options(part, self._values(self._regression_basis()))
                before = self.solve(part, options | {"stand_in": None})
                after = self.solve(part, options | {"stand_in": self.problem.table})
        return before != after

    def _needed(self) -> list[str]:
        """From the first basis that answers every part, without what changes no answer."""
        for basis in self._bases():
            with suppress(InputError):
                kept = self._values(basis)
                wanted = cache(partial(self._answers, shared=kept))
                for part in self.parts:
                    if (key := self._trial(part, basis, basis)) not in self.settled.trials:
                        wanted(part)
                        self.settled.trials[key] = True
                # A kind of figure is shown for every group or for none.
                kinds = {x: x.rstrip(digits) if self._is_by_group(basis) else x for x in basis}
                for kind in dict.fromkeys(kinds.values()):
                    fewer = {name: value for name, value in kept.items() if kinds[name] != kind}
                    if fewer and all(self._is_unchanged(part, fewer, basis, wanted) for part in self.parts):
                        kept = fewer
                return list(kept)
        self.settled.refusal = self.settled.refusal or self._refusal()
        raise self.settled.refusal

    def _is_unchanged(
        self, part: NumericPart, fewer: Figures, basis: list[str], wanted: Callable[[NumericPart], Any]
    ) -> bool:
        """A part that has the options it had in version 1 needs the figures that it needed there."""
        trials, key = self.settled.trials, self._trial(part, basis, fewer)
        if key not in trials:
            trials[key] = False
            with suppress(InputError):
                trials[key] = self._answers(part, fewer) == wanted(part)
        return trials[key]

    def _trial(self, part: NumericPart, basis: list[str], figures: Iterable[str]) -> object:
        return part, self.problem.text, repr(self.parts[part]), *basis, "", *figures

    def _answers(self, part: NumericPart, shared: Figures) -> Mapping[str, Any]:
        answers = self.solve(part, self._options(part, shared))
        undetermined = {name for name, value in answers.items() if value is None}
        asked = {key.split(".")[0] for key in part.ask} or undetermined
        lacking = asked - (answers.keys() - undetermined)
        lacking |= {"value"} - answers.keys() if part.topic == "find" else set()
        if any(self._from_data(part).get(name) is not None for name in lacking):
            raise Undetermined
        return answers

    def _refusal(self) -> InputError:
        """A fault that the data have too is the one to name."""
        try:
            for part in self.parts:
                self._from_data(part)
        except InputError as error:
            return error
        subject = "its parts, taken together,"
        if culprit := next(filter(self._is_undetermined, self.parts), None):
            asked = f", which asks for {', '.join(culprit.ask)}" if culprit.ask else ""
            subject = f"part {culprit.number} ({culprit.topic}{asked})"
        return Undetermined(
            f'{subject} cannot be worked from summary figures of the model "{self.problem.text}". '
            'Set show = "data", here or in a separate question for that part.'
        )

    def _is_undetermined(self, part: NumericPart) -> bool:
        for basis in self._bases():
            with suppress(InputError):
                self._answers(part, self._values(basis))
                return False
        return True

    # A table of results, or figures that the author has chosen

    def _always_shown(self) -> list[str]:
        if not (self.chosen or {"coefficients", "anova"} & set(self.show)):
            return []
        model = self.problem.require_linear()
        named = quantities(model)
        for name in (name for name in self.chosen if name not in named):
            raise Undetermined(f"'figures' names '{name}', which this model lacks. {suggestion(name, named)}")
        usual = ["n", "ssr", "ssto"] * ("anova" in self.show)
        if "coefficients" in self.show:
            usual += ["n", *(f"{kind}{x.name}" for x in model.parameters for kind in ("", "se_"))]
        return list(dict.fromkeys(self.chosen or usual))

    def _completed(self, always: list[str]) -> list[str]:
        """With as few more figures as answer what the parts ask. Those that reports give are kept longest."""
        named = quantities(self.problem.model)
        reported = (name for name in ("n", "s", "xbar", "r2") if name in named)
        kept = self._values(dict.fromkeys([*always, *reported, *self._regression_basis()]))
        if not self._is_enough(kept):
            raise self._refusal()
        for name in reversed([name for name in kept if name not in always]):
            if self._is_enough(fewer := {other: value for other, value in kept.items() if other != name}):
                kept = fewer
        return list(kept)

    def _is_enough(self, figures: Figures) -> bool:
        def determined(part: NumericPart, answers: Mapping[str, Any]) -> set[str]:
            if isinstance(part, ProofPart):
                return set(answers)
            return {x.key for x in asked_of(find_topic(part.topic), answers, part.ask, self.problem.model)}

        with suppress(InputError):
            return all(
                determined(part, self.solve(part, self._options(part, figures) | {"ask": part.ask}))
                >= determined(part, self._from_data(part))
                for part in self.parts
            )
        return False

    # The figures of the whole question

    def _bases(self) -> list[list[str]]:
        """Lists of figures, none implied by the others, in the order in which they are preferred."""
        try:
            model = self.problem.require_linear()
        except InputError:
            return []
        topics = {part.topic for part in self.parts}
        if topics == {"lack-of-fit"}:
            return [["n", "sse"]]
        bases = [self._regression_basis()]
        if groups := self._groups:
            is_preferred = topics == {"t-test"} or not self._reads_without_data
            bases.insert(0 if is_preferred else 1, list(groups.quantities()))
        if len(model.slopes) > 2 and "extra-ss" in topics:
            bases.append([*(name for name in quantities(model) if name.startswith("sse_x")), *bases[-1]])
        return bases

    def _regression_basis(self) -> list[str]:
        model = self.problem.model
        named, count = _meanings(model)[0], len(model.slopes)
        if not count:
            return ["n", "ybar", "s_y"]
        if count == 1:
            about_means = ["n", "xbar", "ybar", "sxx", "sxy", "syy"]
            return about_means if model.intercept else ["n", "sum_x2", "sum_xy", "sum_y2"]
        if count == 2 and model.intercept:
            products = (name for name in named if name[1:2].isdigit() and name[0] == "s")
            return ["n", *(name for name in named if name.startswith("xbar")), "ybar", *products, "syy"]
        names = [parameter.name for parameter in model.parameters]
        return ["n", *names, *(f"se_{name}" for name in names), "sse", "ssto"]

    @cached_property
    def _groups(self) -> Groups | None:
        return Groups.of(self.problem.model)

    def _is_by_group(self, names: Iterable[str]) -> bool:
        return self._groups is not None and self._groups.quantities().keys() >= set(names)

    @cached_property
    def _reads_without_data(self) -> bool:
        """Whether the formula alone has the model's number of parameters. Format 1 fixes these figures."""
        with suppress(InputError):
            return replace(self.problem, table=None, reference=None).model.p == self.problem.model.p
        return False

    def _values(self, names: Iterable[str]) -> Figures:
        model = self.problem.model
        named, scope = _meanings(model)
        wanted = {name: named[name] for name in names}
        routes = self.problem.routes(is_fitted=_needs_fit(model, *wanted.values()))
        routes.use(scope.definitions)
        for slopes in named_subsets(model):
            if error_sum(model, slopes) in wanted.values():
                fit(routes, subset_fit(model, slopes))
        try:
            return {name: _rounded(routes.confirmed(x, x).item()) for name, x in wanted.items()}
        except ZeroDivisionError:
            raise InputError("A summary figure is undefined for these data.") from None

    # A part's own figures

    def _given(self, part: NumericPart, shared: Figures) -> Figures:
        model = self.problem.model
        if part.topic == "ems" and (design := self._design(part)):
            return design
        is_by_group = self._is_by_group(shared)
        if model.levels and not is_by_group:
            # The formula alone does not tell --given how many levels a factor has.
            shared = shared | {"p": str(model.p)}
        if part.topic == "lack-of-fit":
            answers = self._from_data(part)
            return shared | {"c": str(len(answers["group_sizes"])), "sspe": _rounded(answers["sspe"])}
        if part.topic == "test" and "sse" in self._regression_basis() and not is_by_group:
            null = read_hypothesis(model, self.parts[part]["hypothesis"])
            is_recoded = main_effects.among(model, null.whole_terms) and not self.problem.is_effect_coded
            if is_recoded and not self._reads_without_data:
                # The test has a coding of its own, in which the question's estimates would be others.
                reduced = _rounded(self._from_data(part)["sse_reduced"])
                return self._values(["n", "sse"]) | {"p": str(model.p), "sse_reduced": reduced}
            return shared | {"sse_reduced": self._sse_reduced(part)}
        return shared

    def _fit_reduced(self, part: NumericPart) -> str:
        routes = self.problem.routes()
        fit(routes, read_hypothesis(self.problem.model, self.parts[part]["hypothesis"]).reduced)
        return _rounded(routes.confirmed(s.SSE_REDUCED, s.SSE_REDUCED).item())

    def _design(self, part: NumericPart) -> Figures | None:
        """A balanced design's numbers of levels and mean squares. None where the part is a regression's."""
        options = self.parts[part]
        if "random" not in options and ("truth" in options or not has_only_factors(self.problem)):
            return None
        try:
            experiment = read_experiment(self.problem, options.get("random"), True)
            if not experiment.design.is_balanced:
                raise Undetermined
        except InputError:
            if "random" not in options and self._reads_without_data:
                return None
            raise
        assert experiment.data
        design, squares = experiment.design, self._from_data(part)["mean_squares"]
        counts = zip(design.counts, experiment.data.positions, strict=True)
        figures = {count.name: str(positions.max() + 1) for count, positions in counts}
        figures.setdefault("n", "1")
        for source, name in experiment.names.items():
            figures[design.mean_square(source).name.lower()] = _rounded(squares[name])
        return figures | {"mse": _rounded(squares["Error"])}


@lru_cache(maxsize=16)
def _meanings(model: Model) -> tuple[dict[str, Expr], Scope]:
    """Each figure by its name, and the scope that defines them."""
    named, scope = quantities(model), scope_of(model)
    for name, parameter in zip(predictors(model), model.slopes, strict=True):
        if name != parameter.regressor:
            scope = scope.defining(*with_mean(Definition(name, parameter.regressor)))
    for at, parameter in enumerate(model.parameters, 1):
        named[f"se_{parameter.name}"] = call("sqrt", s.MSE * Entry(XTX_INVERSE, str(at), str(at)))
    if groups := Groups.of(model):
        scope = scope.defining(*groups.definitions())
        named |= groups.quantities()
    return named, scope


@lru_cache(maxsize=64)
def _needs_fit(model: Model, *figures: Expr) -> bool:
    """Sums and means do not."""
    return not _meanings(model)[1].reach(*figures).isdisjoint([*model.estimates, s.SSE, s.DESIGN])


def _rounded(value: Fraction | float) -> str:
    return words(value, _DIGITS).replace("−", "-")
