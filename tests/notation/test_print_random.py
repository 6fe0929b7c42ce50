"""Random trees: the LaTeX is well formed, and the plain text reads back as the tree's value."""

import math
import re
from fractions import Fraction
from xml.etree.ElementTree import fromstring

from hypothesis import given, reject, settings
from hypothesis import strategies as st

from derive.notation.bracketing import Layout
from derive.notation.breaking import unbroken
from derive.notation.latex import latex
from derive.notation.plain import plain
from derive.notation.style import KUTNER
from derive.render import mathml
from numeric.expression import tree as t

VALUES = {"a": Fraction(3, 7), "b": Fraction(-11, 5), "MSE": Fraction(13, 3)}
XS = [Fraction(2), Fraction(-5, 3)]
ARITHMETIC_LEAVES = st.sampled_from(
    [*map(t.Sym, VALUES), t.Sym("X", indices=("i",)), *map(t.Num, ["2", "31", "1.5", "4.4e-2"])]
)


def arithmetic(inner):
    several = st.lists(inner, min_size=2, max_size=3).map(tuple)
    return st.one_of(
        st.builds(t.Add, several),
        st.builds(t.Mul, several),
        st.builds(t.Neg, inner),
        st.builds(t.Group, inner),
        st.builds(t.Div, inner, inner),
        st.builds(t.Pow, inner, st.sampled_from([t.TWO, t.Neg(t.ONE)])),
        st.builds(t.Sum, inner, st.just("i"), st.just(t.Sym("n"))),
    )


def value(expr, x):
    inside = [value(child, x) for child in expr.children] if not isinstance(expr, t.Sum) else []
    match expr:
        case t.Num():
            return expr.value
        case t.Sym(name):
            return VALUES.get(name, x)
        case t.Sum(body):
            return sum(value(body, each) for each in XS)
        case t.Mul():
            return math.prod(inside)
        case t.Neg():
            return -inside[0]
        case t.Div():
            return inside[0] / inside[1]
        case t.Pow():
            return inside[0] ** inside[1]
    return sum(inside)


class Reader:
    """Reads as a student does, into a function of Xᵢ. Nothing but + or − may follow a slash's divisor."""

    def __init__(self, text):
        self.tokens = [*re.findall(r"[0-9.]+|MSE|Xᵢ|⁻?[¹²]|\S", text), "end"]

    def take(self, *wanted):
        return self.tokens.pop(0) if self.tokens[0] in wanted else None

    def terms(self):
        signed = [(self.take("−"), self.quotient())]
        while sign := self.take("+", "−"):
            signed.append((sign, self.quotient()))
        return lambda x: sum(-term(x) if sign == "−" else term(x) for sign, term in signed)

    def quotient(self):
        top = self.product(inside_sum=False)
        if not self.take("/"):
            return top
        bottom = self.factor()
        return lambda x: top(x) / bottom(x)

    def product(self, inside_sum):
        factors = [self.factor()]
        while self.tokens[0] not in ("+", "−", ")", "]", "end", "Σ" if inside_sum else "/"):
            assert self.tokens[0] != "/", "a slash after a bare sum is ambiguous"
            self.take("·", "×")
            if inside_sum and self.tokens[0] == "Σ":
                break
            factors.append(self.factor())
        return lambda x: math.prod(factor(x) for factor in factors)

    def factor(self):
        token = self.tokens.pop(0)
        if token == "Σ":
            body = self.product(inside_sum=True)
            return lambda _: sum(map(body, XS))
        base = (
            self.terms()
            if token in "(["
            else lambda x: x if token == "Xᵢ" else VALUES.get(token) or Fraction(token)
        )
        assert token not in "([" or self.take({"(": ")", "[": "]"}[token])
        power = {None: 1, "²": 2, "⁻¹": -1, "⁻²": -2}[self.take("²", "⁻¹", "⁻²")]
        return lambda x: base(x) ** power


@settings(max_examples=600)
@given(st.recursive(ARITHMETIC_LEAVES, arithmetic, max_leaves=10))
def test_plain_text_reads_back_as_the_same_value(expr):
    try:
        expected = value(expr, Fraction(17))
    except ZeroDivisionError:
        reject()
    reader = Reader(plain(expr))
    assert reader.terms()(Fraction(17)) == expected
    assert reader.tokens == ["end"]


NAMES = st.sampled_from(["X", "beta", "alpha beta", "SSE", "rate_max"]) | st.text(min_size=1, max_size=4)
SYMBOLS = st.builds(
    t.Sym,
    NAMES,
    st.sampled_from(["", "1", "12", "xy", "(i)"]) | NAMES,
    st.sampled_from([(), ("i",), ("i", t.DOT)]),
    st.sampled_from(["", "bar", "hat", "tilde"]),
    st.sampled_from(["", "*", "'", "(0)"]),
    st.sampled_from(["", "R", "X_2|X_1"]),
    st.sampled_from([t.SCALAR, ("n", "p")]),
)


def any_node(inner):
    pair = st.tuples(inner, inner)
    return st.one_of(
        arithmetic(inner),
        *(st.builds(node, inner) for node in (t.Expectation, t.Variance, t.Transpose, t.Inverse)),
        *(st.builds(node, inner, inner) for node in (t.Covariance, t.PlusMinus, t.Pow)),
        st.builds(t.Call, st.sampled_from(["exp", "log2", "sqrt", "abs", "tr", "s", "z"]), st.tuples(inner)),
        st.builds(t.Derivative, inner, st.lists(SYMBOLS, min_size=1, max_size=2).map(tuple)),
        st.builds(t.Product, inner, st.just("j"), inner),
        st.builds(t.Entry, inner, st.just("i")),
        st.builds(t.Grid, st.tuples(pair, pair)),
        st.builds(t.Rows, pair, st.just("i"), st.just(t.Sym("n"))),
        st.builds(t.Relation, inner, st.sampled_from(["=", "<", "!=", "~"]), inner),
        st.builds(t.Listing, pair, st.sampled_from(["", "[]", "()"])),
    )


@settings(max_examples=250)
@given(st.recursive(ARITHMETIC_LEAVES | SYMBOLS | st.builds(t.Words, NAMES), any_node, max_leaves=8))
def test_latex_is_balanced_and_mathml_is_well_formed(expr):
    depth = 0
    for token in re.findall(r"\\.|[{}]", latex(expr)):
        depth += {"{": 1, "}": -1}.get(token, 0)
        assert depth >= 0
    assert depth == 0
    root = fromstring(mathml.element(unbroken(mathml.pieces(Layout(KUTNER, "display").box(expr))).text))
    assert not [node.text for node in root.iter() if node.tag != "mtext" and "\\" in (node.text or "")]
    arity = {"msub": 2, "msup": 2, "msubsup": 3, "mfrac": 2, "mover": 2, "munderover": 3}
    assert all(len(node) == arity[node.tag] for node in root.iter() if node.tag in arity)
