"""How a textbook spells its operators and symbols."""

from collections.abc import Callable
from dataclasses import dataclass

from numeric.tree import Sym


@dataclass(frozen=True)
class Operator:
    """A name and the two brackets around its arguments."""

    symbol: Sym
    brackets: str


@dataclass(frozen=True)
class Notation:
    expectation: Operator
    variance: Operator
    covariance: Operator
    standard_error: Operator
    estimated_variance: Operator
    transpose: str
    """The superscript: "'" or "T"."""
    spell: Callable[[Sym], Sym]
    """The symbol to print for each of the engine's symbols."""


KUTNER = Notation(
    expectation=Operator(Sym("E"), "{}"),
    variance=Operator(Sym("sigma", mark="2"), "{}"),
    covariance=Operator(Sym("sigma"), "{}"),
    standard_error=Operator(Sym("s"), "{}"),
    estimated_variance=Operator(Sym("s", mark="2"), "{}"),
    transpose="'",
    spell=lambda symbol: symbol,
)
"""Kutner, Nachtsheim and Neter, Applied Linear Regression Models. The engine's symbols are theirs."""
