"""Reasons not to call a false step wrong: it may rest on something that the checker could not read."""

import re
from collections.abc import Iterator

from derive.document import Text, listed, text
from derive.homework.judging.arithmetic import literals
from derive.homework.judging.trial import Trial
from derive.homework.reading.vocabulary import Vocabulary, untagged
from derive.model import symbols as s
from derive.model.figures import leaves
from derive.model.meanings import cross_sum
from numeric import tree
from numeric.tree import SCALAR, Expr, Relation, Sym, equal

_MOMENTS = tree.Expectation | tree.Variance | tree.Covariance
_ASSUMED = r"(assum|suppos|\bif\b|\bwhen\b|\bgiven\b|\bsince\b|\bbecause\b)[^.]*"
_CENTERED = (
    rf"{_ASSUMED}(cent(e?re)d|mean (of )?zero|zero mean|(sum|add)s?( up)? to zero|average "
    r"zero)|\b(is|are|been|were|was) (already )?(mean.)?cent(e?re)d"
)
_USUAL = r"error|normal|independen|uncorrelated|model|fixed|constant|invertible|rank|singular|gauss|usual|standard|linear|noise|disturbance|iid|i\.i\.d"


def unknown_symbols(
    vocabulary: Vocabulary, left: Expr, right: Expr, prose: str, variables: set[Sym]
) -> list[Sym]:
    """The undefined symbols that may have a meaning. Others are taken as arbitrary constants."""
    on_left, on_right = vocabulary.unknown_in(left), vocabulary.unknown_in(right)
    is_declared = re.search(
        r"\bconstants?\b(?! variance)|\barbitrary\b|\bany (real )?numbers?\b", prose, re.IGNORECASE
    )

    def is_arbitrary(symbol: Sym) -> bool:
        is_plain = not (symbol.label or symbol.accent or symbol.mark or symbol.of or symbol.indices)
        if symbol.shape != SCALAR and is_plain and symbol.name not in "CVWQ":
            return True
        is_letter = is_plain and (len(symbol.name) == 1 or (symbol.name.islower() and len(symbol.name) < 7))
        return symbol in variables or (
            is_letter and (symbol in on_left & on_right or bool(is_declared and symbol.name in "abcdk"))
        )

    return sorted((x for x in on_left | on_right if not is_arbitrary(x)), key=repr)


def about_unknown(symbols: list[Sym]) -> Text:
    names = listed([untagged(x.at(*"ijkl"[: len(x.indices)])) for x in symbols[:4]])
    return text("it uses {}, which the file does not define", names)


def unread_assumption(
    trial: Trial, left: Expr, right: Expr, prose: str, *, has_hypothesis: bool
) -> str | None:
    """`prose` is what the problem says before the step."""
    vocabulary, both = trial.vocabulary, tree.Listing((left, right))
    reach, model = vocabulary.reach(both), vocabulary.course.model
    moments = [node for node in both.walk() if isinstance(node, _MOMENTS)]

    def says(pattern: str) -> bool:
        return bool(re.search(pattern, prose, re.IGNORECASE))

    for what, equations in (
        () if vocabulary.course.design else _readable_assumptions(vocabulary, prose, has_hypothesis)
    ):
        if Trial(vocabulary, [*trial.equations, *equations]).agrees(left, right, data_sets=3):
            return f"it holds if {what}, which is said only in words"
    if any(
        not vocabulary.is_random(x) and any(isinstance(y, Sym) and (y.indices or y.accent) for y in x.walk())
        for x in moments
        if not isinstance(x, tree.Expectation) or x in (left, right)
    ):
        return "it takes a moment of something that the model holds fixed"
    if len(reach & set(vocabulary.random_variables.values())) > 1 and says("independen|uncorrelated"):
        return "it may rest on independence, which is said only in words"
    if moments and says(
        r"heterosc?k?edastic|(?<!un)(?<!not )correlated errors|errors are correlated|unequal "
        r"variances|autocorrelat"
    ):
        return "it may rest on what the words say about the errors"
    matrices = [x.name for x in reach if x.shape != SCALAR and vocabulary.is_unknown(x)]
    kinds = "symmetric|idempotent|orthogonal|diagonal|commute|projection"
    if any(
        re.search(rf"\b{re.escape(x)}\b[^.]*({kinds})|({kinds})[^.]*\b{re.escape(x)}\b", prose)
        for x in matrices
    ):
        return "it may rest on a property of a matrix that is said only in words"
    if (
        model.intercept
        and not has_hypothesis
        and says(r"through the origin|(no|without( an| the)?).intercept")
    ):
        if {model.intercept.symbol, model.intercept.estimate}.isdisjoint(
            both.walk()
        ) and not reach.isdisjoint(model.estimates):
            return "the words speak of a model with no intercept, and --model has one"
    for sentence in re.findall(r"\b(?:assum|suppos)(?:e|ing)\b([^.]*)", prose, re.IGNORECASE):
        if (
            len(sentence.split()) > 2
            and "=" not in sentence
            and not re.search(f"{_USUAL}|cent(e?re)d|zero", sentence, re.IGNORECASE)
        ):
            return "it may rest on an assumption that is made only in words"
    for count in {
        int(x.value) + lost
        for x in literals(both)
        if x.text.isdigit() and x.value > 4
        for lost in range(model.p + 1)
    }:
        if (
            s.N in leaves(left)
            and trial.rows is None
            and trial.agrees(*(_with_count(side, count) for side in (left, right)))
        ):
            return f"it holds for n = {count}, which the file does not state"
    return None


def _with_count(expr: Expr, count: int) -> Expr:
    if leaves(expr) == [expr]:
        return tree.as_expr(count) if expr == s.N else expr
    return expr.map(lambda child: _with_count(child, count))


def _readable_assumptions(
    vocabulary: Vocabulary, prose: str, has_hypothesis: bool
) -> Iterator[tuple[str, list[Relation]]]:
    model = vocabulary.course.model
    columns = [variable.symbol for variable in model.variables if variable.is_numeric]
    centered = [equal(s.mean_of(x), 0) for x in columns]
    if re.search(_CENTERED, prose, re.IGNORECASE):
        yield "the predictors have mean zero", centered
        yield "the data have mean zero", [*centered, equal(s.mean_of(s.Y), 0)]
    if len(columns) > 1 and re.search(
        r"(predictors|regressors|columns)[^.]*(uncorrelated|orthogonal)|(uncorrelated|orthogonal) "
        r"(predictors|regressors)",
        prose,
        re.IGNORECASE,
    ):
        yield "the predictors are uncorrelated", [equal(cross_sum(*columns[:2]), 0)]
    if not has_hypothesis and re.search(
        rf"\bnull\b|H_?\{{?[0₀]|{_ASSUMED}(slopes?|coefficients?)[^.]*zero|no (linear )?relation",
        prose,
        re.IGNORECASE,
    ):
        for zeros in ([p.symbol for p in model.slopes], *([beta] for beta in model.betas)):
            yield "a hypothesis is true", [equal(beta, 0) for beta in zeros]
