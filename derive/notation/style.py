"""How a textbook spells its operators and symbols."""

from collections.abc import Callable
from dataclasses import dataclass

from numeric.expression.tree import Sym
from numeric.frozen_records import record


@record
class Operator:
    """A name and the two brackets around its arguments."""

    symbol: Sym
    brackets: str


@dataclass(frozen=True, eq=False)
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
    index: Callable[[str], str] = str
    """The letter to print under a sum."""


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

_HAT_NAMES = {
    "SSE": ("RSS", ""),
    "SSTO": ("TSS", ""),
    "SSTOU": ("TSS", "U"),
    "SSR": ("SS", "reg"),
    "SSRU": ("SS", "reg,U"),
    "MSR": ("MS", "reg"),
}


def _with_hats(symbol: Sym) -> Sym:
    if symbol.name in ("b", "g") and not symbol.accent:
        return symbol.but(name="beta" if symbol.name == "b" else "gamma", accent="hat")
    if symbol.name in _HAT_NAMES:
        name, label = _HAT_NAMES[symbol.name]
        return symbol.but(name=name, label=",".join(filter(None, (label, symbol.label))))
    return Sym("H", "1") if symbol == Sym("H", "a") else symbol


HAT = Notation(
    expectation=Operator(Sym("E"), "()"),
    variance=Operator(Sym("Var"), "()"),
    covariance=Operator(Sym("Cov"), "()"),
    standard_error=Operator(Sym("se"), "()"),
    estimated_variance=Operator(Sym("Var", accent="hat"), "()"),
    transpose="T",
    spell=_with_hats,
)
"""An estimate is its parameter with a hat, as in most other books."""
