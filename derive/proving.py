"""`derive.prove` and `derive.find`."""

from collections.abc import Mapping
from typing import Any, Unpack

from derive.model.problem import Problem
from derive.questions.answer_page import AnswerPage
from derive.questions.answer_values import claim_answers, quantity_answers
from derive.questions.answering import Answerer
from derive.questions.conditional_answers import ConditionalAnswerer
from derive.questions.printed_letters import own_notation, with_dates
from derive.questions.question import Question
from derive.questions.question_options import DEFAULT_MODEL, QuestionOptions, checked
from derive.questions.reading import read
from derive.questions.typed_question import Typed
from derive.questions.unattainable import NoData, read_again
from derive.questions.with_numbers import numbers_of
from derive.solving import Solution, chosen_notation, printed_nodes, table_of
from numeric.errors import InputError

_MOST_PARAMETERS = 12


def prove(claim: str, *, data: object = None, **options: Unpack[QuestionOptions]) -> Solution:
    """Derive an equation or an inequality, or refute it. `answers["holds"]` is True, False or None."""
    return answer(True, claim, data, options)


def find(quantity: str, *, data: object = None, **options: Unpack[QuestionOptions]) -> Solution:
    """Derive a quantity in a textbook's form. `answers` has its `latex`, `text` and `value`."""
    return answer(False, quantity, data, options)


def answer(is_claim: bool, source: str, data: object, given_options: Mapping[str, object]) -> Solution:
    if not isinstance(source, str):
        raise InputError(f"The {'claim' if is_claim else 'quantity'} must be text, not {source!r}.")
    options: dict[str, Any] = checked(given_options)
    typed = Typed.of(is_claim, source, options)
    problem = Problem(
        options.get("model", DEFAULT_MODEL),
        table_of(data, options),
        options.get("given"),
        options.get("reference"),
        options.get("coding") == "effect",
        most_parameters=_MOST_PARAMETERS,
    )
    question = read(typed, problem)
    try:
        return _solution(question, options)
    except NoData:
        return _solution(read_again(question), options)


def _solution(question: Question, options: Mapping[str, Any]) -> Solution:
    typed, is_claim = question.typed, question.typed.is_claim
    numbers, chosen = numbers_of(question, options.get("truth"), options.get("at"))
    is_full = options.get("detail") == "full"
    answerer = (
        ConditionalAnswerer(question) if question.is_conditional else Answerer(question, numbers, is_full)
    )
    findings = answerer.findings()
    page = AnswerPage(answerer, numbers, chosen, is_brief=options.get("detail") == "answer")
    document, values = page.written(findings, is_claim)
    style = chosen_notation(document, options) if options.keys() & {"notation", "rename"} else None
    notation = own_notation(question.letters, typed, printed_nodes(document), style)
    notation = with_dates(notation, question.letters)
    answers = (
        claim_answers(findings, notation)
        if is_claim
        else quantity_answers(question, findings, values, notation)
    )
    return Solution("prove" if is_claim else "find", question.problem.text, answers, document, notation)
