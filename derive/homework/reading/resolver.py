"""From a parsed side to a tree in the engine's own symbols."""

import math
from collections.abc import Iterable
from dataclasses import replace

from derive.homework.grammar.parser import BOLD, DOTS, UNSTATED
from derive.homework.grammar.tokens import Unreadable
from derive.homework.reading.names import with_indices
from derive.homework.reading.vocabulary import Vocabulary
from derive.model import symbols as s
from derive.model.design import LETTERS
from derive.notation.shapes import has_matrix, shape
from numeric import tree
from numeric.indices import free_indices, rename, unfold, unused_index
from numeric.tree import SCALAR, Call, Expr, Sum, Sym, call

MOST_EXPONENT = 1000
_MOMENTS = tree.Expectation | tree.Variance | tree.Covariance
_MODEL_LETTERS = ("beta", "epsilon", "e", "u")


def shows_matrices(nodes: Iterable[Expr]) -> bool:
    """Bold type, a transpose, a trace, a written-out matrix, H, or Xβ."""
    for node in nodes:
        match node:
            case (
                Sym(shape=("?", "?"))
                | Sym("H" | "I" | "J", "", accent="")
                | tree.Grid()
                | Call("transpose" | "tr" | "det" | "inverse")
            ):
                return True
            case Call("prime", (operand,)) if not isinstance(operand, Sym) or not (
                operand.label or operand.accent == "bar"
            ):
                return True
            case tree.Mul(factors) if Sym("X") in factors[:-1]:
                after = factors[factors.index(Sym("X")) + 1]
                if isinstance(after, Sym) and after.name in ("beta", "b") and not after.label:
                    return True
    return False


class Resolver:
    """For the sides of one chain, which are all among matrices or all not."""

    def __init__(self, vocabulary: Vocabulary, nodes: Iterable[Expr]) -> None:
        self._vocabulary, self._design = vocabulary, vocabulary.course.design
        found = list(nodes)
        symbols = [with_indices(node) for node in found if isinstance(node, Sym)]
        self.among_matrices = shows_matrices(found) or self._implies_matrices(found, symbols)
        self._random_names = (
            set() if self.among_matrices or self._design else self._named_random(found, symbols)
        )
        self._bound: list[str] = []

    def _implies_matrices(self, nodes: list[Expr], symbols: list[Sym]) -> bool:
        vocabulary = self._vocabulary
        own = {symbol: vocabulary.own_symbol(symbol) for symbol in symbols}
        if any(meaning and meaning.shape != SCALAR for meaning in own.values()):
            return True
        lone = [x for x in symbols if not (own[x] or x.label or x.indices)]
        if self._design or any(x.indices for x in symbols) or any(isinstance(node, Sum) for node in nodes):
            return False
        has_beta = any(x.name == "beta" for x in lone)
        divides = any(isinstance(node, tree.Div) for node in nodes)
        is_unknown_product = (
            not divides
            and len({x.name for x in lone if x.name in "ABCD"}) > 1
            and not any(isinstance(x, _MOMENTS) for x in nodes)
        )
        if vocabulary.habits.has_matrices:
            return has_beta or not any(
                x.label.isdigit() or x.accent == "bar"
                for x in symbols
                if x.name in "bxXyY" or x.name == "beta"
            )
        return is_unknown_product or (has_beta and vocabulary.course.model.p > 2)

    def _named_random(self, nodes: list[Expr], symbols: list[Sym]) -> set[str]:
        """In Var(aX + bY), with nothing of the model in sight, X and Y are any random variables."""
        if any(x.indices or x.label or x.accent or x.name in _MODEL_LETTERS for x in symbols):
            return set()
        inside = {
            x for node in nodes if isinstance(node, _MOMENTS) for x in node.walk() if isinstance(x, Sym)
        }
        found = {x.name for x in inside if x.name in "XYZUVWxyz" and not self._vocabulary.own_symbol(x)}
        return found if found - {"Y", "y"} and len(found) <= 4 else set()

    def spelled(self, node: Expr) -> Sym | None:
        """The one symbol that a side is, as it is spelled. σ² and Y′_i count as symbols."""
        match node:
            case Sym():
                return with_indices(node, self._bound)
            case tree.Pow(Sym("sigma" | "R" | "s", mark="") as base, tree.Num("2")) if (
                base.name != "s" or not base.label
            ):
                return base.but(mark="2")
            case Call("prime", (Sym() as base,)) if base.shape != BOLD and not self._is_transposed(base):
                return with_indices(base, self._bound).but(mark=base.mark + "'")
            case Call("applied", (Sym() as head, *_)):
                return head
        return None

    def _is_transposed(self, symbol: Sym) -> bool:
        is_row = symbol.name in "xX" and symbol.label in ("i", "j", "h", "0")
        return self.among_matrices and (is_row or not (symbol.label or symbol.accent == "bar"))

    def resolve(self, node: Expr) -> Expr:
        if isinstance(node, Call) and node.name == "applied":
            return self._applied(node)
        if (symbol := self.spelled(node)) is not None:
            return self._symbol(symbol, node)
        match node:
            case tree.Pow(base, exponent):
                return self._power(base, exponent)
            case tree.Mul():
                return self._product(node)
            case Sum() | tree.Product():
                return self._sum(node)
            case tree.Derivative(body, variables):
                return tree.Derivative(self.resolve(body), tuple(map(self._variable, variables)))
            case tree.Grid() if DOTS in node.children:
                return self._rows(node)
            case tree.PlusMinus(center, margin):
                middle, half = self.resolve(center), self.resolve(margin)
                return tree.column([middle - half, middle + half])
            case tree.Listing(items):
                return tree.column(map(self.resolve, items))
            case Call():
                return self._call(node)
        return node.map(self.resolve)

    def _symbol(self, symbol: Sym, node: Expr) -> Expr:
        vocabulary = self._vocabulary
        if symbol.name in self._random_names:
            return vocabulary.random_variable(symbol.name)
        if symbol.mark == "2" and isinstance(node, tree.Pow) and not vocabulary.own_symbol(symbol):
            if symbol == s.ROOT_MSE.but(mark="2") or vocabulary.own_symbol(symbol.but(mark="")):
                return self.resolve(node.base) ** 2
        if symbol.mark == "" and symbol.name in ("s", "sigma") and not vocabulary.own_symbol(symbol):
            if square := vocabulary.own_symbol(symbol.but(mark="2")):
                return call("sqrt", square)
        index = next((name for name in reversed(self._bound) if name), "i")
        return vocabulary.meaning(symbol, index, self.among_matrices)

    def _variable(self, variable: Sym) -> Sym:
        resolved = self._symbol(with_indices(variable), variable)
        if not isinstance(resolved, Sym):
            raise Unreadable("a derivative must be with respect to one symbol")
        return resolved

    def _applied(self, node: Call) -> Expr:
        """Q(b₀, b₁) is Q with these values in the place of the variables that it was defined with."""
        head, vocabulary = node.arguments[0], self._vocabulary
        assert isinstance(head, Sym)
        symbol, values = self._symbol(head, head), [self.resolve(x) for x in node.arguments[1:]]
        model = vocabulary.course.model
        default = (s.BETAS,) if values and has_matrix(values[0]) else tuple(model.betas)
        variables = vocabulary.arguments.get(symbol.family, default) if isinstance(symbol, Sym) else default
        if isinstance(symbol, Sym) and vocabulary.is_unknown(symbol):
            return symbol.but(of=str(hash(tuple(values)) % 97))
        if len(variables) != len(values) or tuple(values) == variables:
            return symbol
        targets = [x.family for x in variables if isinstance(x, Sym)]
        body = vocabulary.spelled_out(vocabulary.freed(symbol) if variables == default else symbol, targets)
        return tree.substitute(
            body, {old: tree.Group(new) for old, new in zip(variables, values, strict=True)}
        )

    def _power(self, base: Expr, raised: Expr) -> Expr:
        is_euler = base == Sym("e") and not self._vocabulary.own_symbol(Sym("e"))
        exponent = self.resolve(raised)
        _require_small(exponent)
        if is_euler and not (exponent == tree.TWO and self._bound):
            return call("exp", exponent)
        resolved = self.resolve(base)
        if (
            sum(isinstance(x, tree.Pow) for x in resolved.walk()) > 1
            and _degree(resolved**exponent) > MOST_EXPONENT
        ):
            raise Unreadable(f"its powers come to more than the limit of {MOST_EXPONENT}")
        is_inverse = exponent == tree.Neg(tree.ONE) and has_matrix(resolved)
        return tree.Inverse(_ungrouped(resolved)) if is_inverse else resolved**exponent

    def _product(self, node: tree.Mul) -> Expr:
        match node.factors:
            case (
                tree.Num(digits),
                tree.Pow(tree.Num("10"), tree.Num(power) | tree.Neg(tree.Num(power)) as exponent),
            ) if power.isdigit() and len(power) < 3 and "e" not in digits:
                return tree.Num(f"{digits}e{'-' * isinstance(exponent, tree.Neg)}{power}")
        factors = [self.resolve(factor) for factor in node.factors]
        for at in range(1, len(factors)):
            if factors[at] == tree.ONE and shape(factors[at - 1])[1] == "n":
                factors[at] = s.ONES
        return tree.Mul(tuple(factors))

    def _sum(self, node: Sum | tree.Product) -> Expr:
        """A sign with no index takes one that is free in its body, the innermost sign the last."""
        signs = [node]
        while isinstance(signs[-1].body, Sum | tree.Product):
            signs.append(signs[-1].body)
        outer = set(self._bound)
        self._bound += [sign.index for sign in signs]
        body = self.resolve(signs[-1].body)
        del self._bound[-len(signs) :]
        stated = {sign.index for sign in signs}
        wanted = sum(not sign.index for sign in signs)
        free = sorted(free_indices(body) - stated)
        free = [index for index in free if index not in outer] or (free if not self._design else [])
        spare = [
            letter for letter in LETTERS if letter not in {*free, *stated, *(outer if self._design else ())}
        ]
        chosen = sorted([*free, *spare[: max(0, wanted - len(free))]])[-wanted:] if wanted else []
        for sign in reversed(signs):
            index = sign.index or chosen.pop()
            body = replace(sign, body=body, index=index, limit=self._limit(sign.limit, index))
        return body

    def _limit(self, limit: Expr, index: str) -> Expr:
        if design := self._design:
            slot = self._vocabulary.habits.slots.get(index, len(design.counts))
            if limit == UNSTATED and slot >= len(design.counts):
                raise Unreadable(f"the checker cannot tell what {index} runs over")
            return design.counts[slot] if limit == UNSTATED else self.resolve(limit)
        # A number as the upper limit is the problem's own number of cases.
        return (
            s.N
            if limit == UNSTATED or (isinstance(limit, tree.Num) and limit.value > 3)
            else self.resolve(limit)
        )

    def _rows(self, grid: tree.Grid) -> Expr:
        """A matrix written with dots, whose last row is case n's."""

        def for_case(node: Expr, case: str) -> Expr:
            if isinstance(node, Sym) and case in node.label[:1] + node.label[-1:]:
                return node.but(label=node.label.replace(case, "i", 1))
            return node.map(lambda child: for_case(child, case))

        first, last = (
            [for_case(x, case) for x in row] for row, case in ((grid.rows[0], "1"), (grid.rows[-1], "n"))
        )
        if DOTS in last or first != last:
            raise Unreadable("the checker cannot tell what the dots in this matrix stand for")
        return tree.Rows(tuple(map(self.resolve, last)), "i", s.N)

    def _call(self, node: Call) -> Expr:
        match node:
            case Call("spread of", (head, is_braced, *operands)):
                return self._spread(head, is_braced == tree.ONE, [self.resolve(x) for x in operands])
            case Call("prime" | "transpose", (tree.Num("1"),)):
                return s.ONES.T
            case Call("prime" | "transpose", (Sym() as base,)) if base.label and self._is_transposed(base):
                return self.resolve(base.but(shape=BOLD)).T
            case Call("percent", (tree.Num(digits),)) if "e" not in digits:
                return tree.Num(f"{digits}e-2")
            case Call("P", (tree.Relation(Call("F" | "t" | "chi2" as law, freedom), sign, point),)):
                return call(
                    "P",
                    tree.Relation(call(f"{law}_law", *map(self.resolve, freedom)), sign, self.resolve(point)),
                )
            case Call("upper quantile", (Call(law, (probability, *freedom)),)):
                level = self.resolve(probability)
                return call(law, 1 - level if _estimate(level) < 0.5 else level, *map(self.resolve, freedom))
            case Call("sum except", (body, Sym(index), Sym(other))):
                whole = self._sum(Sum(body, index, UNSTATED))
                assert isinstance(whole, Sum)
                rest = tree.Group(whole - rename(whole.body, {index: other}))
                return rest if other in self._bound or index > other else s.over_cases(rest, other)
        return self._function(node.name, [self.resolve(x) for x in node.arguments])

    def _function(self, name: str, operands: list[Expr]) -> Expr:
        first = operands[0]
        match name:
            case "prime" | "transpose":
                return tree.Transpose(_ungrouped(first))
            case "inverse":
                return tree.Inverse(first)
            case "percent":
                return first / 100
            case "sd":
                return call("sqrt", tree.Variance(first))
            case "Corr":
                return tree.Covariance(*operands) / call(
                    "sqrt", tree.Variance(first) * tree.Variance(operands[1])
                )
            case "logit":
                return call("log", first / (1 - first))
            case "norm":
                return call("sqrt", first.T * first)
            case "abs" if has_matrix(first) and shape(first) != SCALAR:
                return call("det", first)
            case "mean" if len(indices := free_indices(first)) == 1 and not self._design:
                (index,) = indices
                spare = unused_index([index])
                return s.over_cases(rename(first, {index: spare}), spare) / s.N
            case "mean":
                raise Unreadable("the checker cannot tell what the mean is taken over")
            case "exp":
                _require_small(first)
        return call(name, *operands)

    def _spread(self, head: Expr, is_braced: bool, operands: list[Expr]) -> Expr:
        """σ²{·} and s{·} are operators on something random, and else a product with a bracket."""
        is_squared = isinstance(head, tree.Pow)
        is_estimate = head == Sym("s") or head.children[:1] == (Sym("s"),)
        if len(operands) == 2:
            covariance = tree.Covariance(*operands)
            return covariance * tree.VARIANCE_RATIO if is_estimate else covariance
        (operand,) = operands
        is_unknown = isinstance(operand, Sym) and self._vocabulary.is_unknown(operand)
        if (
            not (self._vocabulary.is_random(operand) or (is_braced and is_unknown))
            or shape(operand)[1] != "1"
        ):
            return self.resolve(head) * tree.Group(operand)
        if is_estimate:
            return call("s2" if is_squared else "s", operand)
        return tree.Variance(operand) if is_squared else call("sqrt", tree.Variance(operand))

    def pointwise(self, sides: list[Expr]) -> list[Expr]:
        """For a derivative with respect to a predictor: the predictors as plain variables."""
        vocabulary, model = self._vocabulary, self._vocabulary.course.model
        columns = [x.family for x in (s.X, *(variable.symbol for variable in model.variables))]
        fit = vocabulary.theory.definitions[model.fitted.family]

        def free(node: Expr) -> Expr:
            if isinstance(node, Sum):
                raise Unreadable("the checker does not differentiate a sum with respect to one case")
            if node == model.response:
                return Sym("Y", "free")
            if node == tree.Expectation(model.response):
                return tree.Group(free(model.mean))
            if isinstance(node, Sym) and node.family in columns:
                return node.at()
            definition = vocabulary.theory.definitions.get(node.family) if isinstance(node, Sym) else None
            if isinstance(node, Sym) and definition and node.indices and (definition is fit or node.of):
                return tree.Group(free(unfold(node, definition)))
            return node.map(free)

        return list(map(free, sides))


def _ungrouped(expr: Expr) -> Expr:
    return expr.inner if isinstance(expr, tree.Group) else expr


def _estimate(expr: Expr) -> float:
    """A rough value, with every symbol as 2."""
    parts = [_estimate(child) for child in expr.children]
    try:
        match expr:
            case tree.Num():
                return float(expr.value)
            case tree.Neg():
                return -parts[0]
            case tree.Add() | tree.Group():
                return sum(parts)
            case tree.Mul():
                return math.prod(parts)
            case tree.Div():
                return parts[0] / (parts[1] or 1)
            case tree.Pow():
                return math.pow(abs(parts[0]) or 1, parts[1])
            case Call("exp"):
                return math.exp(parts[0])
    except OverflowError:
        return math.inf
    return 2.0


def _require_small(exponent: Expr) -> None:
    if not abs(_estimate(exponent)) <= MOST_EXPONENT:
        raise Unreadable(f"an exponent is larger than the limit of {MOST_EXPONENT}")


def _degree(expr: Expr) -> float:
    below = max(map(_degree, expr.children[:1] if isinstance(expr, tree.Pow) else expr.children), default=1)
    return below * max(1, abs(_estimate(expr.exponent))) if isinstance(expr, tree.Pow) else below
