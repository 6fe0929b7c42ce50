"""The standard symbols, in Kutner's notation. `meanings` says what they stand for under a model."""

from numeric.expression.tree import SCALAR, Definition, Expr, Filled, Sum, Sym

N, P = Sym("n"), Sym("p")
SIGMA, SIGMA2 = Sym("sigma"), Sym("sigma", mark="2")
Q = Sym("Q")
X, Y = Sym("X", indices=("i",)), Sym("Y", indices=("i",))
CASE_NUMBER = Sym("case number", indices=("i",))
"""The i of Σi."""
ERROR = Sym("epsilon", indices=("i",))
RESIDUAL = Sym("e", indices=("i",))
NEW_ERROR = Sym("epsilon", "h")
PREDICTION_ERROR = Sym("pred")
LEVERAGE = Sym("h", indices=("i", "i"))

SSE, SSR, SSTO, MSE, MSR = (Sym(name) for name in ("SSE", "SSR", "SSTO", "MSE", "MSR"))
SSRU, SSTOU = Sym("SSRU"), Sym("SSTOU")
"""The uncorrected sums of squares, for a model whose columns span no constant."""
R2, R2_ADJUSTED, CORRELATION = Sym("R", mark="2"), Sym("R", "a", mark="2"), Sym("r")
ROOT_MSE = Sym("s")
F_STAR, T_STAR = Sym("F", mark="*"), Sym("t", mark="*")
SSE_FULL, SSE_REDUCED = Sym("SSE", of="F"), Sym("SSE", of="R")
DF_FULL, DF_REDUCED = Sym("df", "F"), Sym("df", "R")
S_XX, S_XY, S_YY = (Sym("S", label) for label in ("xx", "xy", "yy"))
SD_X, SD_Y, COVARIANCE_XY = (Sym("s", label) for label in ("x", "y", "xy"))
NULL, ALTERNATIVE = Sym("H", "0"), Sym("H", "a")

DESIGN = Sym("X", shape=("n", "p"))
RESPONSES = Sym("Y", shape=("n", "1"))
FITS = Sym("Y", accent="hat", shape=("n", "1"))
ERRORS = Sym("epsilon", shape=("n", "1"))
RESIDUALS = Sym("e", shape=("n", "1"))
BETAS = Sym("beta", shape=("p", "1"))
ESTIMATES = Sym("b", shape=("p", "1"))
CASE_ROW = Sym("x", indices=("i",), shape=("p", "1"))
NEW_ROW = Sym("X", "h", shape=("p", "1"))
"""One case's regressors as a column: case i's, and a new case's."""
HAT = Sym("H", shape=("n", "n"))
IDENTITY = Filled("identity", ("n", "n"))
ONES = Filled("ones", ("n", "1"))
ALL_ONES = Filled("ones", ("n", "n"))
OWN = "own"
"""Marks a symbol that the user has defined to be something other than what it usually is."""


def over_cases(body: Expr, index: str = "i") -> Sum:
    return Sum(body, index, N)


def mean_of(symbol: Sym) -> Sym:
    return symbol.but(accent="bar", indices=())


def fitted(symbol: Sym) -> Sym:
    return symbol.but(accent="hat")


def at_h(symbol: Sym) -> Sym:
    return symbol.but(label="h", indices=())


def new_response(symbol: Sym) -> Sym:
    return symbol.but(label="h(new)", indices=())


def corrected(*labels: str) -> Sym:
    """S_12 or S_1y: a corrected sum of products."""
    return Sym("S", ("," if any(len(label) > 1 for label in labels) else "").join(labels))


def average(symbol: Sym) -> Definition:
    return Definition(mean_of(symbol), over_cases(symbol.at("i")) / N)


def with_mean(definition: Definition) -> list[Definition]:
    """A symbol with one value for each case brings its mean with it."""
    symbol = definition.symbol
    if len(symbol.indices) != 1 or symbol.accent or symbol.shape != SCALAR or symbol.name == "n":
        return [definition]
    return [definition, average(symbol)]
