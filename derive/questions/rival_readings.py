"""Other things that a question may mean, each with the options that would say so.

Books differ in their letters and in what they take for granted. A claim that fails as it was read is tried
under each of these before it is called false.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from derive.model import symbols as s
from derive.model.model import Model
from derive.notation.plain import plain
from derive.notation.typed_back import typed_back
from derive.questions.book_names import numbers_from_two
from derive.questions.question import Question
from derive.questions.question_options import DEFAULT_MODEL
from derive.questions.reading import read
from derive.questions.typed_symbols import stem, symbols_in
from derive.scope.facts import Random
from numeric.expression import tree
from numeric.expression.tree import SCALAR, Relation, Sym

_RESIDUAL, _EXPLAINED = "sum((y_i - yhat_i)^2)", "sum((yhat_i - ybar)^2)"
_SYMMETRIC_BY_CUSTOM = ("Sigma", "Omega", "Lambda", *"DGMPSVW")
_POSITIVE_BY_CUSTOM = ("lambda", "tau", "sigma", "k", "w", "v")
_OTHER_BOOKS: dict[tuple[str, str | int], tuple[str, str]] = {
    ("P", "matrix"): ("the hat matrix", "X(X'X)^(-1)X'"),
    ("M", "matrix"): ("the residual maker", "I - X(X'X)^(-1)X'"),
    ("r", "vector"): ("the vector of residuals", "y - yhat"),
    ("r", 1): ("a residual", "y_i - yhat_i"),
    ("p", 2): ("an entry of the hat matrix", "h_ij"),
    ("v", 2): ("an entry of the hat matrix", "h_ij"),
    ("T", 0): ("the slope's t statistic", "t"),
}
"""By a letter and its kind, which for a number is how many indices it has."""


@dataclass(frozen=True)
class Rival:
    condition: str
    """To follow "if": "A is symmetric"."""
    lets: tuple[str, ...] = ()
    premises: tuple[str, ...] = ()
    model: str = ""
    is_likely: bool = True
    """It is as likely as the reading that was taken. Else the manual or the question speaks against it."""
    letter: str = "..."
    """The one that it gives a meaning."""

    @property
    def options(self) -> str:
        named = {"let": self.lets, "assume": self.premises, "model": [self.model] * bool(self.model)}
        return " ".join(f'--{name} "{x}"' for name, values in named.items() for x in values)

    def joined(self, other: "Rival") -> "Rival":
        return Rival(
            f"{self.condition} and {other.condition}",
            self.lets + other.lets,
            self.premises + other.premises,
            self.model or other.model,
            self.is_likely and other.is_likely,
        )

    def reading(self, question: Question) -> Question:
        """The user's premises come last, and so replace any of these that they contradict."""
        typed, problem = question.typed, question.problem
        lets, premises = (*self.lets, *typed.lets), (*self.premises, *typed.premises)
        typed = replace(typed, lets=lets, premises=premises, has_model=True)
        return read(typed, replace(problem, text=self.model) if self.model else problem)


def rivals(question: Question, claim: Relation) -> list[Rival]:
    """The likely ones first, each alone and then each two together."""
    kinds = (
        _of_matrices,
        _of_signs,
        _of_random_variables,
        _of_summaries,
        _of_fit,
        _of_estimates,
        _of_model,
        _of_population,
    )
    alone = [rival for kind in kinds for rival in kind(question, claim)]
    pairs = [
        x.joined(y) for at, x in enumerate(alone) for y in alone[at + 1 :] if x.is_likely and y.is_likely
    ]
    return sorted(alone + pairs, key=lambda x: not x.is_likely)


def _open_letters(question: Question, claim: Relation) -> list[Sym]:
    """The new letters that the claim or a premise holds, but for those that were declared arbitrary."""
    letters, reach = question.letters, question.scope.reach(claim, question.mentioned)
    new = (
        x for x in sorted(reach, key=repr) if letters.is_new(x) and not letters.is_declared(x, "arbitrary")
    )
    return [x.at(*"ij"[: len(x.indices)]) for x in new]


def _said_of(letters: list[Sym], word: str, is_likely: bool = True) -> Iterator[Rival]:
    """Of each letter, and of all at once."""
    for group in [*([x] for x in letters), *[letters] * (len(letters) > 1)]:
        verb = "are" if group[1:] else "is"
        condition, premise = (
            f"{', '.join(map(spell, group))} {verb} {word}" for spell in (plain, typed_back)
        )
        yield Rival(condition, premises=(premise,), is_likely=is_likely)


def _of_matrices(question: Question, claim: Relation) -> Iterator[Rival]:
    matrices = [x for x in _open_letters(question, claim) if "1" not in x.shape]
    yield from _said_of([x for x in matrices if x.shape[0] != x.shape[1]], "invertible")
    square = [x for x in matrices if x.shape[0] == x.shape[1] and x.T not in claim.children]
    yield from _said_of([x for x in square if x.name in _SYMMETRIC_BY_CUSTOM], "symmetric")
    yield from _said_of([x for x in square if x.name not in _SYMMETRIC_BY_CUSTOM], "symmetric", False)
    if claim.operator != "=":
        yield from _said_of([x for x in square if x.name in _SYMMETRIC_BY_CUSTOM], "positive definite")


def _of_signs(question: Question, claim: Relation) -> Iterator[Rival]:
    nodes = [y for x in (claim, *(x.body for x in question.lets)) for y in x.walk()]
    if claim.operator != "=" or any(isinstance(x, tree.Call) and x.name in ("sqrt", "abs") for x in nodes):
        numbers = (x for x in _open_letters(question, claim) if x.shape == SCALAR)
        fixed = [x for x in numbers if not question.scope.is_random(x) and (x, tree.ZERO) != claim.children]
        yield from _said_of([x for x in fixed if x.name in _POSITIVE_BY_CUSTOM], "positive")


def _of_random_variables(question: Question, claim: Relation) -> Iterator[Rival]:
    """A sample is independent by custom, and a further error term is uncorrelated and has mean zero."""
    letters, reach = question.letters, question.scope.reach(claim)
    sorts = (x for x in question.scope.sorts if isinstance(x, Random) and x.source != "custom")
    variables = sorted({x.symbol.family for x in sorts} & reach, key=repr)
    variables = [x for x in variables if not letters.is_declared(x, "arbitrary")]
    described = [x for x in variables if stem(letters.as_typed(x)) in letters.usage.with_moments]
    described += [x for x in variables if x.indices and x not in described and letters.usage.with_moments]
    if not described:
        return
    errors = [s.ERROR if described[0].shape == SCALAR else s.ERRORS] * bool(reach & question.scope.statistics)
    named = [letters.as_typed(x).at(*"i"[: len(x.indices)]) for x in described]
    is_likely = any(x.indices or x.name.islower() for x in described)
    apart = tuple(f"Cov({typed_back(x)}, {typed_back(y)}) = 0" for x in named for y in errors)
    if named[1:] or named[0].indices:
        apart += (f"{', '.join(map(typed_back, named))} independent",)
    listed = "the " * bool(named[0].indices) + " and ".join(map(plain, named + errors))
    yield from [Rival(f"{listed} are uncorrelated", premises=apart, is_likely=is_likely)] * bool(apart)
    for x in (x for x in named if x.name.islower()):
        yield Rival(f"{plain(x)} has mean zero", premises=(f"E({typed_back(x)}) = 0",))


def _of_population(question: Question, claim: Relation) -> Iterator[Rival]:
    """A β beside the moments of X and Y is a coefficient of their regression."""
    typed = set(symbols_in(*question.letters.usage.parts.nodes()))
    x, y = (next((Sym(name) for name in names if Sym(name) in typed), None) for names in ("xX", "yY"))
    has_beta = not typed.isdisjoint((Sym("beta", "0"), Sym("beta", "1")))
    is_open = not question.lets and not any(
        z.kind == "arbitrary" for z in question.letters.usage.parts.premises
    )
    if x and y and has_beta and is_open and any(isinstance(z, tree.MOMENTS) for z in claim.walk()):
        error = "u" if Sym("u") in typed else "eps"
        model = f"{y.name} = beta_0 + beta_1 {x.name} + {error}"
        yield Rival(
            f"{y.name} has a regression on {x.name} with these coefficients", premises=(model,), letter=y.name
        )


def _of_summaries(question: Question, claim: Relation) -> Iterator[Rival]:
    letters, course = question.letters, question.course
    typed = {x.name + x.label + x.accent for x in letters.usage.stems if x not in letters.own}
    typed -= {x.name + x.label + x.accent for x in letters.own}
    if not isinstance(course, Model):
        if "n" in typed and typed.isdisjoint(("N", "nT")):
            yield Rival("n is the number of all the observations", ("n = N",))
        if "SST" in typed and course.sources == ((0,),):
            yield Rival("the T of SST is for the treatments", ("SST = SSTR",), letter="SST")
        if not course.is_balanced and "n" not in typed:
            yield Rival("the groups have one size", premises=("n_i = n",), is_likely=False)
        return
    # Only the books in which SSE is the error sum of squares have these.
    is_open = typed.isdisjoint(("SSTO", "MSE", "MSR"))
    slopes = f"{course.p - bool(course.intercept)}"
    counts = {"p": f"{course.p}", "p - 1": f"{course.p - 1}"}
    for name, words, body, is_likely in (
        ("SSR", "the residual sum of squares", _RESIDUAL, is_open),
        ("SSE", "the explained sum of squares", _EXPLAINED, is_open),
        ("RSS", "the regression sum of squares", _EXPLAINED, True),
        ("ESS", "the error sum of squares", _RESIDUAL, True),
        ("k", "the number of predictors", "p - 1", True),
        ("k", "the number of coefficients", "p", True),
        ("K", "the number of predictors", "p - 1", True),
        ("K", "the number of coefficients", "p", True),
        *((x, "the number of predictors", "p - 1", True) for x in "dm"),
        *((x, "the number of coefficients", "p", True) for x in "dmr"),
        ("SSR", "not corrected for the mean", "sum(yhat_i^2)", False),
        ("p", "the number of predictors", slopes, False),
        ("MSE", "divided by n", f"{_RESIDUAL}/n", False),
    ):
        if name in typed:
            body = counts.get(body, body) if s.P in letters.own else body
            yield Rival(f"{name} is {words}", (f"{name} = {body}",), is_likely=is_likely)
    if "r" in typed and not course.is_simple:
        yield Rival("r is the multiple correlation", ("r^2 = R^2",))
    if "t" in typed and "beta1" in typed:
        yield Rival("t is centred at β₁", ("t = (b1 - beta1)/se(b1)",), letter="t")
    if "sigmahat" in typed:
        yield Rival("σ̂² has the divisor n", (f"sigmahat^2 = {_RESIDUAL}/n",))
    if "s" in typed:
        for x in "yx":
            yield Rival(f"s² is the variance of the {x}ᵢ", (f"s^2 = sum(({x}_i - {x}bar)^2)/(n - 1)",))
    spreads = {
        "sx": "s_x^2 = Sxx",
        "sy": "s_y^2 = Syy",
        **{f"s{x}": f"s_{x} = S{x}" for x in ("xx", "xy", "yy")},
    }
    if used := [x for name, x in spreads.items() if name in typed]:
        yield Rival("variances have the divisor n", tuple(f"{x}/n" for x in used))
        yield Rival("a small s is a sum, and is not divided", tuple(used))


def _of_fit(question: Question, claim: Relation) -> Iterator[Rival]:
    """Other books' letters for the hat matrix, the residuals and the t statistic."""
    for letter in _open_letters(question, claim):
        kind = (
            "matrix"
            if "1" not in letter.shape
            else "vector"
            if letter.shape != SCALAR
            else len(letter.indices)
        )
        if found := _OTHER_BOOKS.get((letter.name, kind)):
            name = typed_back(letter)
            yield Rival(f"{plain(letter)} is {found[0]}", (f"{name} = {found[1]}",), letter=name)


def _of_estimates(question: Question, claim: Relation) -> Iterator[Rival]:
    letters, model = question.letters, question.course
    if not isinstance(model, Model) or not model.is_linear:
        return
    typed = {x.family for x in letters.spellings}
    has_truth = any(x.is_own and s.ERRORS in x.statement.walk() for x in question.premises)
    new = {x.name for x in _open_letters(question, claim) if x == Sym(x.name)}
    if model.is_simple and s.Y.family in question.scope.reach(claim) and (own := sorted(new & {"a", "b"})):
        for estimates in ({"a": "b0", "b": "b1"}, {"a": "b1", "b": "b0"}):
            lets = tuple(f"{x} = {estimates[x]}" for x in own)
            yield Rival(f"{' and '.join(own)} {'are estimates' if own[1:] else 'is an estimate'}", lets)
    vectors = (x for x in _open_letters(question, claim) if x.shape == s.RESPONSES.shape)
    for x in (x for x in vectors if x.name in (v.name for v in model.variables)):
        yield Rival(f"{x.name} is the column of the predictor", model=question.problem.text)
    if numbers_from_two(model) and not letters.renamed and not has_truth:
        terms = (
            f"beta_{x.regressor.label} X_{{i{x.regressor.label}}}"
            for x in model.slopes
            if isinstance(x.regressor, Sym)
        )
        yield Rival("β₁ is the intercept", premises=(f"y_i = beta_1 + {' + '.join(terms)} + eps_i",))
    betas = [(x, y) for x, y in zip(model.betas, model.estimates, strict=True) if x in typed]
    has_moment = any(isinstance(x, tree.MOMENTS) for x in claim.walk())
    if betas and not has_moment and typed.isdisjoint([*model.estimates, s.ERROR.family]):
        yield Rival("each β is its estimate", tuple(f"{typed_back(x)} = {typed_back(y)}" for x, y in betas))
    if Sym("u") in letters.usage.stems and s.ERRORS in typed:
        yield Rival(
            "u is a fixed vector, not the errors", premises=("u is constant",), is_likely=not has_truth
        )
    if any(x.name == "e" and not x.accent for x in letters.usage.stems) and letters.error_letter != "e":
        is_whole = s.RESIDUALS in typed
        truth = "y = X*beta + e" if is_whole else f"y_i = {typed_back(model.mean)} + e_i"
        has_parameter = not typed.isdisjoint([*model.betas, s.BETAS])
        has_error = not typed.isdisjoint([s.ERROR.family, s.ERRORS])
        yield Rival(
            "e is the error, not the residual", (), (truth,), is_likely=has_parameter and not has_error
        )


def _of_model(question: Question, claim: Relation) -> Iterator[Rival]:
    """The default model has an intercept and a slope. A question may show that its own has only one."""
    model, letters = question.course, question.letters
    if not isinstance(model, Model) or question.problem.text != DEFAULT_MODEL or question.problem.has_numbers:
        return
    said = question.scope.reach(*(x.statement.right for x in question.premises if x.statement.left == s.Y))
    typed = {x.family for x in letters.spellings}
    has_bare_slope = Sym("beta") in letters.renamed
    for parameter, other in zip(model.parameters, ("y ~ 0 + x", "y ~ 1"), strict=True):
        if typed.isdisjoint((parameter.symbol, parameter.estimate)):
            is_slope = parameter is not model.intercept
            is_likely = s.X.family not in said if is_slope else has_bare_slope or parameter.symbol not in said
            if is_likely or not is_slope:
                words = "the model has no " + ("slope" if is_slope else "intercept")
                yield Rival(words, model=other, is_likely=is_likely)
