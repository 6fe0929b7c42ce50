"""Premises that deny a default without replacing it. A moment found under both would mean nothing."""

from derive.model import symbols as s
from derive.notation.plain import plain
from derive.prover.prover import Prover
from derive.questions.question import Question
from derive.questions.stated_premises import Stated
from derive.questions.typed_symbols import has_moment, symbols_in
from derive.scope.facts import Equation
from numeric.errors import InputError
from numeric.expression.tree import Expr, Relation, Sym


def require_consistent(question: Question, subject: Expr) -> None:
    """Algebra that has no moment in it holds whatever is random."""
    if not has_moment(subject) or question.is_conditional:
        return
    for stated in (x for x in question.premises if x.is_own):
        _require_not_denied(question, stated.statement)
        if stated.premises and isinstance(stated.premises[0], Equation):
            _require_errors_free(question, stated)
    _require_fixed_predictors(question, subject)
    for item in question.letters.usage.parts.premises:
        if item.relations == ("=",) and {*item.sides} <= {*map(Sym, "ijk")}:
            raise item.error("two letters stand for two different cases. For one case, use one letter.")


def _require_not_denied(question: Question, premise: Relation) -> None:
    if premise.operator == "!=" and has_moment(premise) and Prover().prove(question.scope, *premise.children):
        raise InputError(
            f"{plain(premise)} contradicts the other premises, or the defaults of fixed predictors and "
            "uncorrelated errors with mean 0 and variance σ². Give the value that replaces the default."
        )


def _require_errors_free(question: Question, stated: Stated) -> None:
    """As in x = z + ε, which makes a predictor random, or ε = γx + v, which gives the errors a mean."""
    tie, others = stated.statement, question.scope.without(*stated.premises)
    has_errors = any(x.family in (s.ERROR.family, s.ERRORS) for x in symbols_in(tie))
    if has_errors and not Prover().prove(others, *tie.children):
        raise unused_tie(tie)


def unused_tie(tie: Relation) -> InputError:
    return InputError(
        f"derive does not work out what {plain(tie)} implies for moments. Put it into the true "
        "model, or solve it for one of the variables and give that with --let."
    )


def _require_fixed_predictors(question: Question, subject: Expr) -> None:
    scope, letters = question.scope, question.letters
    truth = scope.under_model.get(s.Y.family)
    if not truth or scope.reach(subject).isdisjoint({*scope.statistics, s.Y.family, s.ERROR.family}):
        return
    fixed = [x for x in symbols_in(truth.body) if not scope.is_random(x)]
    for symbol in (x for x in fixed if letters.is_declared(x.family, "random")):
        advice = ", so ask for the moments given X" * bool(symbol.indices)
        raise InputError(f"derive takes {plain(symbol)} as fixed{advice}.")
