"""First and second derivatives, as fractions or with a slash."""

from derive.syntax.parsing.reader import Reader
from derive.syntax.parsing.scripts import scripted
from derive.syntax.tokens import Token, Unreadable, divided, with_depths
from numeric.expression import tree
from numeric.expression.tree import Call, Expr, Sym, call

_LONGEST_NUMERATOR = 80


def is_differential(tokens: list[Token]) -> bool:
    """Whether they start with ∂, or with a d that is not the symbol d_i."""
    if not tokens:
        return False
    first, *rest = tokens[:2]
    if first.text == "(":
        return any(token.text == "partial" for token in rest)
    is_d = first.text in ("d", "partial") and first.kind in ("name", "command")
    return is_d and not any(
        token.kind == "subscript" or (token.is_binary and token.text != "/") for token in rest
    )


def is_operator(top: list[Token], bottom: list[Token]) -> bool:
    """Whether they are the halves of (∂/∂x) or (∂²/∂x²), which acts on what follows."""
    is_bare = not top[1:] or (top[1].text == "^" and not any(x.kind == "name" for x in top[1:]))
    return is_differential(top) and is_bare and bool(bottom) and (not top[1:] or is_differential(bottom))


def slashed(reader: Reader) -> Expr | None:
    """dQ/db0, ∂²Q/∂β₀∂β₁ and d/db0 (...)."""
    start = reader.at
    if not is_differential(reader.tokens[start : start + 2]):
        return None
    top = divided(reader.tokens[start : start + _LONGEST_NUMERATOR], "/", "+", "-")[0]
    if not reader.sees("/", ahead=len(top)):
        return None
    below = reader.over(reader.tokens[start + len(top) + 1 :])
    if not is_differential(below.tokens):
        return None
    _variables(below)
    reader.at += len(top) + 1 + below.at
    return derivative(reader, top, below.tokens[: below.at])


def derivative(reader: Reader, top: list[Token], bottom: list[Token]) -> Expr:
    """With nothing after the ∂ on top, it acts on the term that follows."""
    above, below = reader.over(top[1:]), reader.over(bottom)
    order = above.exponent() if above.takes("^") else tree.ONE
    variables = _variables(below, 2 if order == tree.TWO else 1)
    if not below.is_done or order != tree.as_expr(len(variables)) or len(variables) not in (1, 2):
        raise Unreadable("the checker reads first and second derivatives, written as ∂Q/∂β or ∂²Q/∂β∂γ")
    result = tree.Derivative(_operand(reader) if above.is_done else above.whole(), tuple(variables))
    if reader.sees("|") and reader.peek(1).kind == "subscript":
        reader.at += 2
        return call("at solution", result)
    return result


def _operand(reader: Reader) -> Expr:
    """The term that follows, without the bar that says where its derivative is taken."""
    body = divided(reader.tokens[reader.at :], "+", "-", "|")[0]
    if body and reader.sees("|", ahead=len(body)) and reader.peek(len(body) + 1).kind == "subscript":
        reader.at += len(body)
        return reader.read(body)
    return reader.term()


def _sees_d(reader: Reader) -> bool:
    return reader.sees("partial") or (reader.peek().text == "d" and reader.peek(1).kind != "subscript")


def _variables(reader: Reader, order: int = 1) -> list[Sym]:
    """Up to the derivative's order, the ∂ before a later variable may be left out."""
    if reader.sees("("):
        reader = reader.over(reader.bracket())
    found: list[Sym] = []
    while (is_marked := _sees_d(reader)) or (0 < len(found) < order and reader.starts_factor()):
        reader.at += is_marked
        variable = _with_scripts(reader, reader.atom())
        match variable:
            case tree.Pow(base, tree.Num("2")) if base != Sym("sigma"):
                found += [as_variable(base)] * 2
            case _:
                found.append(as_variable(variable))
    return found


def _with_scripts(reader: Reader, variable: Expr) -> Expr:
    """Without a bracket that follows, which is what is differentiated."""
    start = reader.at
    while reader.peek().kind in ("subscript", "accent") or reader.sees("^", "'", "T"):
        if reader.next().text == "^":
            reader.at += len(reader.enclosed()) + 2 if reader.peek().kind == "open" else 1
    return scripted(reader.over(reader.tokens[start : reader.at]), variable, 0)


def as_variable(expr: Expr) -> Sym:
    match expr:
        case Sym():
            return expr
        case tree.Pow(Sym("sigma") as sigma, tree.Num("2")):
            return sigma.but(mark="2")
        case tree.Group(inner) | Call("prime" | "transpose", (inner,)):
            return as_variable(inner)
    raise Unreadable("a derivative must be with respect to one symbol")


def gradient(reader: Reader) -> Expr:
    """What follows ∇."""
    start, below, order = reader.at - 1, None, 1
    for _ in range(2):
        if reader.peek().kind == "subscript":
            below = reader.read_subscript(reader.next())
        elif reader.takes("^"):
            order = 2 if reader.exponent() == tree.TWO else 0
    if not below and order == 1 and reader.peek().kind == "name":
        # In ∇f(b)ᵀd the gradient is of f alone.
        ahead = reader.over(reader.tokens[reader.at :])
        match ahead.factor():
            case Call("applied") as function:
                reader.at += ahead.at
                return call("gradient", function)
            case Call("transpose" | "prime" as name, (Call("applied") as function,)):
                reader.at += ahead.at
                return call(name, call("gradient", function))
    body = reader.term()
    if below and len(below) == 1 and order:
        return tree.Derivative(body, (as_variable(below[0]),) * order)
    return call("gradient", body) if order == 1 and not below else reader.opaque(start)


def skip_integral(reader: Reader) -> None:
    """Moves to the end of the term that holds its dx, or else to the end."""
    reader.skip_scripts()
    while not reader.is_done:
        start = reader.at
        reader.takes("+", "-", "±")
        reader.skip_term()
        term = with_depths(reader.tokens[start : reader.at])
        if any((token.kind, token.text, depth) == ("name", "d", 0) for token, depth in term):
            return
