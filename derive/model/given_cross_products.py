"""Columns that have given sums of squares and products. They are seldom rational, so no search finds them."""

import numpy as np
from flint import arb
from numpy.typing import NDArray

from derive.model import symbols as s
from derive.model.meanings import XTX, XTX_INVERSE
from derive.model.model import Model
from derive.model.setting import Setting
from numeric.arithmetic import balls
from numeric.expression import tree
from numeric.expression.tree import Expr, Sym
from numeric.witness import Evaluator

_Balls = NDArray[np.object_]
_XTY, _YTY = s.DESIGN.T * s.RESPONSES, s.RESPONSES.T * s.RESPONSES


def has_given_products(setting: Setting, model: Model, rows: int) -> bool:
    """Sets the columns so, if the premises give X′X or its inverse, and no equation but X′y, y′y and n."""
    scope, values = setting.scope, setting.values
    own = (x for x in scope.equations if not {s.DESIGN, s.RESPONSES}.isdisjoint(x.walk()))
    stated = {x.left: x.right for x in own}
    stated |= {XTX: tree.Inverse(stated[XTX_INVERSE])} if XTX_INVERSE in stated and XTX not in stated else {}
    columns = [x.family for x in (*model.regressors, s.Y) if isinstance(x, Sym)]
    is_plain = len(columns) == len(model.slopes) + 1 and rows > model.p
    if XTX not in stated or not stated.keys() <= {XTX, XTX_INVERSE, _XTY, _YTY} or not is_plain:
        return False
    evaluator = Evaluator(setting.world(scope))

    def given(product: Expr, otherwise: int) -> _Balls:
        return np.ravel(evaluator.evaluate(stated[product]).data if product in stated else [arb(otherwise)])

    products = np.zeros((model.p + 1,) * 2, dtype=object)
    products[:-1, :-1] = given(XTX, 0).reshape(model.p, model.p)
    products[-1, :-1] = products[:-1, -1] = given(_XTY, 1)
    products[-1, -1] = given(_YTY, 0)[0]
    with balls.precise():
        factor = _triangular(products, is_last_free=_YTY not in stated)
        if factor is None or (model.intercept and not products[0, 0].overlaps(arb(rows))):
            return False
        assert isinstance(values, dict)
        values |= dict(zip(columns, _turned(factor, rows).T[bool(model.intercept) :], strict=True))
    return True


def _triangular(products: _Balls, is_last_free: bool) -> _Balls | None:
    """Cholesky's R, for which R′R has these products, or None if no columns have them."""
    rest, factor = products, np.zeros_like(products)
    for at in range(len(products) - 1):
        if not rest[at, at] > 0 or (rest > rest.T).any():
            return None
        factor[at, at:] = rest[at, at:] / rest[at, at].sqrt()
        rest = rest - np.outer(factor[at], factor[at])
    residual = arb(1) if is_last_free else rest[-1, -1]
    factor[-1, -1] = residual.sqrt() if residual > 0 else 0
    return None if residual < 0 else factor


def _turned(factor: _Balls, rows: int) -> _Balls:
    """With that many rows, and reflected so that the first column is constant."""
    padded = np.vstack([factor, np.zeros((rows - len(factor), len(factor)), dtype=object)])
    normal = np.array([int(at == 0) - arb(rows).rsqrt() for at in range(rows)])
    return np.asarray(padded - np.outer(normal, normal @ padded) * 2 / (normal @ normal))
