"""MathML filled in from a remembered skeleton is what the converter gives for the formula itself."""

import pytest

from derive.render.mathml import DIALECT, _converted, mathml


@pytest.mark.parametrize(
    "latex",
    [
        r"\frac{12.5 - 3}{\sqrt{40.25}} = -1.497 \times 10^{-12}",
        r"{\begin{bmatrix} 15 & -2.5 \\ -2.5 & 90909.01 \end{bmatrix}}",
        r"x^{12}_{34} + \sqrt[10]{20}",
        r"x^12 + x_34 + x^ 56 + \frac12 + \frac 34",
        r"\mathbf{10} + 1.2.3 + 10.",
        r"a \hspace{12pt} 3.5in",
        DIALECT.words("12 cases") + " 12",
    ],
)
def test_numbers_are_put_back_where_they_were(latex):
    assert mathml(latex, True) == _converted(latex, True)
