"""A symbol before a bracket that is not a factor of it: E(·), σ²{·}, t(0.975; 23), SSE(R), Q(b₀, b₁)."""

import re
from contextlib import suppress

from derive.syntax.parsing import operators
from derive.syntax.parsing.reader import Reader
from derive.syntax.subscripts import label
from derive.syntax.token_spellings import GREEK_NAMES, R_FUNCTIONS, WORDS
from derive.syntax.tokens import GROUP, Token, Unreadable, divided, has_relation, spelled
from numeric.expression import tree
from numeric.expression.tree import SCALAR, Call, Expr, Sym, call

_FUNCTION_LETTERS = {"Q", "L", "l", "f", "g", "S", "SSE", "RSS", "SSR", "odds"}
_CURVE_LETTERS = {"p", "pi", "sigma", "h", "m", "F", "G", "phi", "Lambda"}
"""More often factors than functions."""
_OFTEN_FUNCTIONS = {"h", "J", "R", "r", "m", "phi", "psi"}
_SELDOM_FUNCTIONS = {"c", "C", "p", "P", "q", "F", "G", "T"}
_NORMAL = ("N", "MVN", "NID", "Normal", "normal", "Norm", "Gaussian")


def applied(reader: Reader, head: Sym, start: int) -> Expr | None:
    """`start` is the place of the head."""
    if moment := _moment(reader, head):
        return moment
    if not reader.sees("(", "{", "["):
        return None
    inner = reader.enclosed()
    text = "".join(label(token.text) or "," for token in inner)
    if reader.sees("[") and not reader.peek().gap and re.fullmatch("[ijk](,[ijk0-9])?", text):
        reader.bracket()
        return head.but(label=head.label + text)
    if head.name in _NORMAL and len(divided(inner, ",", ";")) == 2 and not operators.conditioned(inner)[1]:
        return _normal(reader)
    if head.name in R_FUNCTIONS and not has_relation(inner):
        return _of_r(head.name, reader.arguments())
    if fit := _of_model(reader, head, text):
        return fit
    if _is_statement(inner) and head.name not in ("sigma", "s"):
        # An indicator, a conditional density, or a value at a stated point.
        reader.bracket()
        return reader.opaque(start)
    if _names_curve(reader, head, inner):
        return Call("applied", (head, *reader.arguments()))
    if head in (Sym("MSE"), Sym("Bias"), Sym("bias")) and (error := _estimation_error(reader, inner)):
        return tree.Expectation(tree.Group(error) ** 2 if head.name == "MSE" else error)
    if head.name in ("Bias", "bias") or (
        head.name == "MSE" and _lone_symbol(reader, inner) and any(x.text == "hat" for x in inner)
    ):
        return Call("applied", (head, *reader.arguments()))
    if spread := _spread(reader, head, inner, is_squared=False):
        return spread
    if not reader.sees("("):
        return None
    return _quantile(reader, head, inner, text) or _call(reader, head, inner)


def _normal(reader: Reader) -> Expr:
    """Its arguments may be named, as in N(μ = 0, σ = 2)."""
    mean, spread = (divided(part, "=") for part in divided(reader.bracket(), ",", ";"))
    value = reader.read(spread[-1])
    is_root = len(spread) > 1 and spelled(spread[0]) in ("sigma", "sd")
    return call("normal", reader.read(mean[-1]), tree.Group(value) ** 2 if is_root else value)


def _of_r(name: str, arguments: tuple[Expr, ...]) -> Expr:
    if name[0] == "q":
        return Call(R_FUNCTIONS[name], arguments)
    return call("P", tree.Relation(Call(R_FUNCTIONS[name], arguments[1:]), "<", arguments[0]))


def _is_statement(inner: list[Token]) -> bool:
    return has_relation(inner) or len(divided(inner, "|")) % 2 == 0


def _is_event(inner: list[Token]) -> bool:
    has_word = any(x.kind == "name" and len(x.text) > 2 and x.text not in GREEK_NAMES for x in inner)
    return (
        has_word or _is_statement(inner) or any(x.kind in ("prose", "bad") or x.text in "∩∪" for x in inner)
    )


def applied_square(reader: Reader, head: Sym) -> Expr | None:
    """E²(·), χ²(·, ·), σ²{·} or s²{·}, after the square has been read."""
    if not reader.sees("(", "{", "["):
        return None
    inner = reader.enclosed()
    if head == Sym("E", head.label) and not head.label.isdigit():
        return operators.moment(reader, "E", head.label) ** 2
    if head == Sym("chi") and len(divided(inner, ",", ";")) > 1:
        return Call("chi2", reader.arguments())
    if head.name in ("Bias", "bias"):
        error = _estimation_error(reader, inner)
        return (tree.Expectation(error) if error else Call("applied", (head, *reader.arguments()))) ** 2
    return _spread(reader, head, inner, is_squared=True)


def primed(reader: Reader, head: Sym, order: int) -> Expr | None:
    """Q′(b) and f″(x) are derivatives."""
    if head.name not in _FUNCTION_LETTERS | _CURVE_LETTERS or not reader.sees("("):
        return None
    if head != Sym(head.name, head.label if head.name in ("f", "g") else ""):
        return None
    point = _lone_symbol(reader, reader.enclosed())
    if point is None or not point.name.islower() or point.shape != SCALAR:
        return None
    reader.bracket()
    variable = point.but(accent="")
    slope = tree.Derivative(call("applied", head, variable), (variable,) * order)
    return call("at solution", slope) if point.accent else slope


def _lone_symbol(reader: Reader, inner: list[Token]) -> Sym | None:
    if sum(token.kind == "name" for token in inner) == 1 and len(inner) < 8:
        with suppress(Unreadable):
            return found if isinstance(found := reader.read(inner), Sym) else None
    return None


def _names_curve(reader: Reader, head: Sym, inner: list[Token]) -> bool:
    """p(x) or σ(z), standing as a whole side."""
    is_whole_side = reader.at == 1 and len(reader.tokens) == len(inner) + 3 and reader.sees("(")
    if not (is_whole_side and head.name in _CURVE_LETTERS and head == Sym(head.name)):
        return False
    point = _lone_symbol(reader, inner)
    return point is not None and point.name in ("x", "X", "z", "t", "eta") and not point.accent


def _estimation_error(reader: Reader, inner: list[Token]) -> Expr | None:
    """θ̂ − θ, for an estimator's MSE(θ̂) or Bias(θ̂)."""
    is_curve = any(x.text == "hat" for x in inner) and len(divided(inner, ",", ";")) == 1
    estimate = _lone_symbol(reader, inner) or (reader.read(inner) if is_curve else tree.ZERO)
    target = _estimated_by(estimate)
    # The author may mean something else by it.
    if target == estimate or not reader.choices.choose("estimation error", True):
        return None
    reader.bracket()
    return estimate - target


def _estimated_by(estimate: Expr) -> Expr:
    match estimate:
        case Sym(name, label, accent=accent) if accent in ("hat", "tilde") or name == "b":
            target = Sym("beta" if name == "b" else name, label)
            return tree.Expectation(target) if name in "yY" else target
        case Call("applied", (Sym() as curve, *point)):
            return call("applied", _estimated_by(curve), *point)
    return estimate


def _moment(reader: Reader, head: Sym) -> Expr | None:
    is_bracketed = reader.peek().kind == "open"
    has_operand = is_bracketed or (
        head.shape == SCALAR and reader.starts_factor() and reader.peek().kind != "number"
    )
    if head == Sym("E", head.label, shape=head.shape) and has_operand and not head.label.isdigit():
        if reader.sees(GROUP) and reader.sees("(", "[", ahead=1) and reader.choices.choose("operand", True):
            reader.drop_braces()
        return operators.moment(reader, "E", head.label)
    if (
        head == Sym("V", head.label)
        and head.label in ("", "theta", "beta")
        and is_bracketed
        and len(divided(operators.conditioned(reader.enclosed())[0], ",")) == 1
    ):
        return operators.moment(reader, "Var")
    if head.but(shape=SCALAR) == Sym("P") and is_bracketed and _is_event(reader.enclosed()):
        return operators.moment(reader, "P")
    return None


def _spread(reader: Reader, head: Sym, inner: list[Token], is_squared: bool) -> Expr | None:
    """Whether σ²(·) is an operator depends on what it holds, so the resolver has the last word."""
    if head.name not in ("sigma", "s") or head.label or head.accent:
        return None
    is_braced = reader.sees("{")
    is_compound = sum(token.kind in ("name", "number") for token in inner) > 1
    after = reader.peek(len(inner) + 2)
    if is_compound and not is_braced and (after.text in ("^", "'", "T") or after.kind == "subscript"):
        return None
    symbol = head.but(shape=SCALAR)
    found, condition = operators.operands(reader)
    spread = call("spread of", symbol**2 if is_squared else symbol, int(is_braced), *found)
    return operators.given(spread, condition)


def _quantile(reader: Reader, head: Sym, inner: list[Token], text: str) -> Expr | None:
    name = head.name
    if name not in ("t", "F", "z") or head.mark or head.accent:
        return None
    is_probability = bool(re.fullmatch(r"0\.[0-9]+", text))
    if head.label:
        if not (is_probability and name != "z" and re.fullmatch("[0-9]+(,[0-9]+)?", head.label)):
            return None
        freedom = map(tree.Num, head.label.split(","))
        return call("upper quantile", call(name, *reader.arguments(), *freedom))
    is_whole_side = reader.at == 1 and len(reader.tokens) == 4
    is_table_value = "." in text if name == "z" else name == "t" and text.isdigit() and is_whole_side
    if is_table_value or (len(divided(inner, ",", ";")) > 1 and not text.startswith("x")):
        return Call(name, reader.arguments())
    if name == "t" and re.fullmatch("[XYHAByeb]", text) and not reader.peek().gap:
        return Call("transpose", reader.arguments())  # As in R.
    return None


def _of_model(reader: Reader, head: Sym, text: str) -> Expr | None:
    """SSE(R) and SSR(X₂ | X₁). Some books name the parameters instead, with the intercept among the given."""
    if re.fullmatch(r"(beta[1-9],?)+\|(beta[0-9],?)+", text) and "beta0" in text:
        text = re.sub(r"beta0,?", "", text).strip(",|").replace("beta", "X")
    is_subset = re.fullmatch(r"(?![xX]0$)([xX][0-9]+[,|]?)+", text) and (
        len(head.name) > 1 or head.name == "R"
    )
    is_named = re.fullmatch(r"[SM]S[A-Z]*|RSS", head.name) and all(map(_names_predictors, reader.enclosed()))
    is_subset = bool(is_subset or (is_named and re.search("[A-Za-z]{3}|[|]", text)))
    if (
        head.of
        or not reader.sees("(")
        or not (is_subset or (text in ("R", "F") and (len(head.name) > 1 or head.label)))
    ):
        return None
    reader.bracket()
    return head.but(of=re.sub(r"[xX]([0-9]+)", r"X_\1", text))


def _names_predictors(token: Token) -> bool:
    is_name = token.kind == "name" and token.text not in GREEK_NAMES and token.text != "b"
    return is_name or token.kind == "subscript" or token.text in (",", "|")


def _call(reader: Reader, head: Sym, inner: list[Token]) -> Expr | None:
    is_one_symbol = 0 < len(inner) <= 8 and not any(token.kind == "operator" for token in inner)
    has_arguments = is_one_symbol or len(divided(inner, ",", ";")) > 1
    if len(divided(inner, ",", ";")) > 1 or (
        head.name in _FUNCTION_LETTERS and not head.label and has_arguments
    ):
        return Call("applied", (head, *reader.arguments()))
    is_named = len(head.name) > 2 and head.name not in (*WORDS, *GREEK_NAMES)
    if head.name in ("VIF", "df") or (is_named and len(divided(inner, "+", "-")) == 1):
        return Call("applied", (head, *reader.arguments()))
    if _may_be_function(reader, head, inner) and reader.choices.choose("function", True):
        return Call("applied", (head, *reader.arguments()))
    return None


def _may_be_function(reader: Reader, head: Sym, inner: list[Token]) -> bool:
    """A factor that is one symbol needs no brackets, so there even a letter may be a function."""
    if head.shape != SCALAR:
        return False
    if head.name in ("f", "g", "Gamma", "Phi"):
        return True
    point = _lone_symbol(reader, inner)
    if point is None:
        return False
    if head.accent:
        return head.name in ("y", "Y", "mu", "r", "m") and head.accent == "hat" and not head.label
    if head.name in _FUNCTION_LETTERS | _OFTEN_FUNCTIONS:
        return head.name in ("l", "L") or not re.search("^[ijxy]", head.label)
    return head.name in _SELDOM_FUNCTIONS and point.name.islower() and point.name != "n" and not point.label
