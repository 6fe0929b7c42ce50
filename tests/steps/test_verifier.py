"""A step stands only when both witnesses vouch for it."""

import pytest

from derive.model import symbols as s
from derive.model.problem import Problem
from derive.steps.verifier import VerificationError, Verifier
from derive.steps.work import Work
from numeric.expression.tree import equal


@pytest.fixture
def setting():
    return Problem("y ~ x").setting()


def test_agreeing_with_the_data_is_not_enough(setting):
    coincidence = equal(s.N, setting.values[s.N])
    assert Verifier(setting).compare(setting.scope, coincidence).outcome == "agree"
    with pytest.raises(VerificationError, match="no proof"):
        Verifier(setting).verify(setting.scope, coincidence)


def test_a_proof_is_not_enough(setting, monkeypatch):
    monkeypatch.setattr(Verifier, "proves", lambda *_: True)
    with pytest.raises(VerificationError, match="the data do not confirm"):
        Work(setting).formula(s.MSE, s.SSE / (s.N - 1), "by definition")


def test_a_standard_symbol_cannot_be_given_another_meaning(setting):
    with pytest.raises(VerificationError):
        Work(setting).define(s.MSE, s.SSE / s.N, "by definition")
