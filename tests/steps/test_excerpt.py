"""An exam leaves lines of numbers for the excerpt to put in, which must change nothing that is printed."""

import pytest

from derive.scope.proof_cache import ProofCache
from derive.solving import derivation
from derive.steps.graph import NUMBERS
from derive.topics import find_topic
from derive.topics.common.asked_answers import Asking

GIVEN = "n=14, xbar=15.2, ybar=40.13, sxx=310.5, sxy=1201.7, syy=7512.9"


@pytest.mark.parametrize("key", ["fit", "prediction_interval"])
def test_an_excerpt_puts_in_the_lines_of_numbers_that_were_left_out(key):
    options, cache = {"given": GIVEN, "at": "x=12"}, ProofCache()
    whole, brief = (
        derivation("predict", "y ~ x", None, options, cache, ask=[key], has_asides=x).worked
        for x in (True, False)
    )
    assert NUMBERS in [step.reason for step in whole.document.steps]
    assert NUMBERS not in [step.reason for step in brief.document.steps]
    for detail in ("answer", "working", "full"):
        first, second = (Asking(find_topic("predict"), x, [key], detail) for x in (whole, brief))
        assert first.body == second.body
        assert first.excerpt.results == second.excerpt.results
