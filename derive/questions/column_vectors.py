"""A column's letter with no index is the vector of its cases: the x of x′y, beside x̄ or xᵢ."""

from dataclasses import replace

from derive.questions.as_typed import Item
from derive.questions.question import Question
from derive.questions.typed_question import Parts
from derive.questions.typed_symbols import is_statistic, stem
from numeric.expression import tree
from numeric.expression.tree import Sym

_OF_ONE_FIT = (Sym("e"), Sym("beta", "0"), Sym("beta", "1"), Sym("r"))


def with_columns_stacked(parts: Parts, question: Question) -> Parts | None:
    """With a definition of each such vector, or None if the question as it was first read has none."""
    letters = question.letters
    sized = (x for x in letters.spellings if letters.is_new(x) and not x.indices and not x.accent)
    vectors = (x for x in sized if x.shape[1] == "1" and x.shape[0] not in ("1", "p"))
    free = (
        letters.as_typed(x)
        for x in vectors
        if not letters.is_declared(x, "arbitrary") and x not in letters.random
    )
    columns = [x for x in free if _is_column(x, question)]
    lets = list(map(_definition, dict.fromkeys(columns)))
    return replace(parts, lets=[*lets, *parts.lets]) if lets else None


def _case_of(vector: Sym) -> Sym:
    return vector.but(label="i" + vector.label)


def _definition(vector: Sym) -> Item:
    return Item(f"the vector {vector.name}", (vector, tree.Rows((_case_of(vector),), "i", Sym("n"))), ("=",))


def _is_column(vector: Sym, question: Question) -> bool:
    """Whether its cases or its mean are used, or it names a predictor of a fit that is asked about."""
    usage = question.letters.usage
    if {stem(_case_of(vector)), vector.but(accent="bar")} & usage.stems:
        return True
    is_predictor = any(x.name == vector.name + vector.label for x in question.letters.model.variables)
    is_fitted = question.typed.has_model or any(is_statistic(x) or x in _OF_ONE_FIT for x in usage.stems)
    return is_predictor and is_fitted
