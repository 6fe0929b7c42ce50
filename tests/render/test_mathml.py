"""MathML that is written from boxes has the structure of the formula, and a user's words stay text."""

from xml.etree.ElementTree import fromstring

import pytest

from derive.model import symbols as s
from derive.notation.bracketing import Layout
from derive.notation.breaking import unbroken
from derive.notation.style import KUTNER
from derive.render import mathml
from numeric.expression import tree as t


def outline(node):
    inside = " ".join(map(outline, node))
    return node.text or inside if node.tag in ("mrow", "mi", "mn") else f"{node.tag}({node.text or inside})"


@pytest.mark.parametrize(
    ("expr", "wanted"),
    [
        (-t.Num("12.5") / t.call("sqrt", s.N), "mfrac(mo(−) 12.5 msqrt(n))"),
        ((s.N - 1) ** 2, "mo(() n mo(−) 1 msup(mo()) 2)"),
        (t.PlusMinus(s.mean_of(s.Y), t.ONE), "mover(Y mo(‾)) mo(±) 1"),
        (s.over_cases(s.X), "munderover(mo(∑) i mo(=) 1 n) msub(X i)"),
        (s.DESIGN.T * s.BETAS, "𝐗 mtext(′) 𝛃"),
        (t.column([t.ONE, t.TWO]), "mo([) mtable(mtr(mtd(1)) mtr(mtd(2))) mo(])"),
        (t.Words("<b>&\0") ** 2, "msup(mtext(<b>&\ufffd) 2)"),
        (t.Sym("a&b", shape=("n", "1")), "mtext(𝐚&𝐛)"),
    ],
)
def test_the_elements_follow_the_formula(expr, wanted):
    written = unbroken(mathml.pieces(Layout(KUTNER, "display").box(expr))).text
    assert outline(fromstring(f"<mrow>{written}</mrow>")) == wanted
