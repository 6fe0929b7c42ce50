"""From the tokens of one side to a tree, by recursive descent.

Symbols keep their spelling: a subscript is all in `label`, and a bold letter has the shape BOLD. Where
writing is ambiguous, as 1/2n is, there is a tree for each reading, the likeliest first.
"""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from itertools import product

from derive.homework.grammar import tokens as t
from derive.homework.grammar.cursor import Cursor, divided
from derive.homework.grammar.lexer import tokenize
from derive.homework.grammar.spelling import label
from derive.homework.grammar.tokens import Token, Unreadable
from derive.homework.passages import Passage
from numeric import tree
from numeric.tree import Call, Expr, Sym, call

BOLD = ("?", "?")
UNSTATED = Sym("")
"""The limit of a sum that gives none."""
DOTS = tree.Words("…")
MOST_TOKENS, MOST_DEPTH, MOST_DIGITS = 4000, 30, 60
_FUNCTION_LETTERS = {"Q", "L", "l", "f", "S", "SSE", "RSS", "SSR"}


def parse(tokens: list[Token]) -> list[Expr]:
    if len(tokens) > MOST_TOKENS:
        raise Unreadable(f"it is longer than the limit of {MOST_TOKENS} symbols")
    first = _Choices(frozenset())
    readings = [_Parser(tokens, first, 0).whole()]
    for chosen in product(*([(), (doubt,)] for doubt in sorted(first.met))):
        if others := frozenset(doubt for part in chosen for doubt in part):
            readings.append(_Parser(tokens, _Choices(others), 0).whole())
    return list(dict.fromkeys(readings))


@dataclass
class _Choices:
    unlikely: frozenset[str]
    met: set[str] = field(default_factory=set)

    def choose(self, doubt: str, likely: bool) -> bool:
        self.met.add(doubt)
        return likely != (doubt in self.unlikely)


def _is_additive(tokens: list[Token]) -> bool:
    return len(divided(tokens[1:], "+", "-")) > 1


class _Parser(Cursor):
    def __init__(self, tokens: list[Token], choices: _Choices, depth: int) -> None:
        super().__init__(tokens)
        self._choices, self._depth = choices, depth

    def _of(self, tokens: list[Token]) -> Expr:
        return _Parser(tokens, self._choices, self._depth).whole()

    def whole(self) -> Expr:
        expr = self._expression()
        if not self.is_done:
            raise self.unexpected()
        return expr

    def _expression(self) -> Expr:
        terms = [self._signed()]
        while self.sees("+", "-"):
            terms.append(self._signed())
        if self.takes("±"):
            return tree.PlusMinus(tree.add(terms), self._term())
        return tree.Add(tuple(terms)) if len(terms) > 1 else terms[0]

    def _signed(self) -> Expr:
        negative = False
        while self.sees("+", "-"):
            negative ^= self.next().text == "-"
        return tree.Neg(self._term()) if negative else self._term()

    def _starts_factor(self) -> bool:
        token = self.peek()
        if self.sees("|", "norm") and token.kind != "open":
            return token.kind != "close" and any(x.text == token.text for x in self.tokens[self.at + 1 :])
        return token.kind in ("number", "name", "function", "command", "open", "accent")

    def _starts_sum(self, ahead: int = 0) -> bool:
        return self.peek(ahead).text in ("sum", "product") and self.peek(ahead).kind in (
            "command",
            "function",
        )

    def _term(self, inside: str | None = None) -> Expr:
        """`inside` is the index of the sum whose body this is. Another sum over that index ends it."""
        result = self._factor()
        while True:
            is_explicit = self.sees("·", "*", "/")
            if inside is not None and self._starts_sum(int(is_explicit)):
                limits = self.peek(is_explicit + 1)
                if limits.kind != "subscript" or label(limits.text)[:1] == (inside or "i"):
                    return result
            if self.takes("/"):
                result = tree.Div(result, self._denominator())
            elif self.takes("·", "*") or self._starts_factor():
                if (
                    not is_explicit
                    and self.peek().kind == "number"
                    and self.tokens[self.at - 1].kind == "number"
                ):
                    raise Unreadable("two numbers stand side by side", self.peek().line)
                result = tree.Mul(
                    (
                        *tree.factors_of(result),
                        tree.Neg(self._factor()) if self.takes("-") else self._factor(),
                    )
                )
            else:
                return result

    def _denominator(self) -> Expr:
        factors = [tree.Neg(self._factor()) if self.takes("-") else self._factor()]
        while self._starts_factor() and not self._starts_sum():
            is_likely = (
                not self.peek().gap and not isinstance(factors[0], tree.Group) and self.peek().kind != "open"
            )
            if not self._choices.choose("slash", is_likely):
                break
            factors.append(self._factor())
        return tree.multiply(factors)

    def _factor(self) -> Expr:
        self._depth += 1
        if self._depth > MOST_DEPTH:
            raise Unreadable(f"it nests deeper than the limit of {MOST_DEPTH}")
        result = self._slashed_derivative() or self._scripted(self._atom())
        self._depth -= 1
        return result

    def _argument(self) -> Expr:
        """Of a command: a group, or a single token."""
        if self.peek().kind == "open":
            return self._of(self.bracket())
        return self._of([self.next()]) if self.peek().kind != "command" else self._nested_command()

    def _nested_command(self) -> Expr:
        self._depth += 1
        if self._depth > MOST_DEPTH:
            raise Unreadable(f"it nests deeper than the limit of {MOST_DEPTH}")
        result = self._atom()
        self._depth -= 1
        return result

    def _atom(self) -> Expr:
        token = self.peek()
        if token.kind == "open":
            return self._bracketed()
        if self.sees("|", "norm"):
            self.at += 1
            inner = divided(self.tokens[self.at :], token.text)[0]
            self.at += len(inner) + 1
            if self.at > len(self.tokens):
                raise Unreadable("a bar is never closed", token.line)
            return call("abs" if token.text == "|" else "norm", self._of(inner))
        if token.kind not in ("number", "name", "function", "command", "accent") or token.text == "dots":
            raise self.unexpected()
        self.at += 1
        if token.kind == "number":
            if len(token.text) > MOST_DIGITS or len(token.text.partition("e")[2].lstrip("+-0")) > 2:
                raise Unreadable(f"a number has more than {MOST_DIGITS} digits", token.line)
            return tree.Num(token.text)
        if token.kind == "name":
            return Sym(token.text)
        return self._function(token.text) if token.kind == "function" else self._command(token.text)

    def _bracketed(self) -> Expr:
        kind, inner = self.peek().text, self.bracket()
        if kind == t.MATRIX:
            rows = [row for row in divided(inner, "row") if row]
            cells = [
                [
                    DOTS if cell[:1] and cell[0].text == "dots" else self._of(cell)
                    for cell in divided(row, "cell")
                ]
                for row in rows
            ]
            if not cells or len({len(row) for row in cells}) > 1:
                raise Unreadable("the rows of a matrix differ in length")
            return tree.Grid(tuple(map(tuple, cells)))
        if len(items := divided(inner, ",", ";")) > 1:
            return tree.Listing(tuple(map(self._of, items)), "()")
        if len(inner) > 2 and _is_differential(inner) and inner[1].text == "/":
            return self._derivative(inner[:1], inner[2:])
        content = self._of(inner)
        if kind in "|‖":
            return call("abs" if kind == "|" else "norm", content)
        is_bare = isinstance(content, tree.Grid) or (
            kind == t.GROUP and not isinstance(content, tree.Add | tree.Sum | tree.Mul)
        )
        return content if is_bare else tree.Group(content)

    def _command(self, name: str) -> Expr:
        match name:
            case "sum" | "product":
                return self._sum(name, is_word=False)
            case "frac":
                top, bottom = (self.bracket() if self.sees(t.GROUP) else [self.next()] for _ in range(2))
                if _is_differential(top) and _is_differential(bottom):
                    return self._derivative(top, bottom)
                return tree.Div(self._of(top), self._of(bottom))
            case "root":
                degree = self._of(self.bracket()) if self.sees("[") and self.peek(2).text == "]" else None
                operand = self._of(self.bracket()) if self.peek().kind == "open" else self._factor()
                return call("sqrt", operand) if degree is None else operand ** (1 / degree)
            case "bold":
                return _bold(self._argument())
            case "bar" | "hat" | "tilde":
                if name == "hat" and (estimated := self._estimated()):
                    return estimated
                return _accented(self._argument(), name)
            case "nabla" | "partial" if self.peek().kind == "subscript":
                variable = self._of(_tokens_of(self.next()))
                return tree.Derivative(self._factor(), (_variable(variable),))
        self.at -= 1
        raise self.unexpected()

    def _estimated(self) -> Expr | None:
        """A hat on Var makes it the estimate."""
        width = 3 if self.sees(t.GROUP) and self.sees(t.END_GROUP, ahead=2) else 1
        operator = self.peek(width // 2)
        if not (
            operator.text in ("Var", "se", "sd") or (operator.text == "V" and self.peek(width).kind == "open")
        ):
            return None
        self.at += width
        return call("s2" if operator.text[0] == "V" else "s", *self._operands())

    def _sum(self, name: str, is_word: bool) -> Expr:
        below, above = "", UNSTATED
        for _ in range(2):
            if self.peek().kind == "subscript":
                below = label(self.next().text)
            elif self.takes("^"):
                above = self._exponent()  # type: ignore[assignment]
        limits = re.fullmatch(
            r"(?:all)?((?:[a-z]'?,?)*?)(?:=([0-9]{1,3})(?:(?:\.\.+|to|:|,\.\.\.,)([a-zN]))?|≠([a-z]))?", below
        )
        if not limits:
            raise Unreadable(f"the checker does not read sums over {below}")
        indices = re.findall("[a-z]'?", limits[1]) or [""]
        above = Sym(limits[3]) if limits[3] else above
        body = self._summand(indices[-1], is_word)
        if limits[4]:
            return call("sum except", body, Sym(indices[0]), Sym(limits[4]))
        for index in reversed(indices):
            body = (
                tree.Sum(body, index, above, int(limits[2] or 1))
                if name == "sum"
                else tree.Product(body, index, above)
            )
        return body

    def _summand(self, index: str, is_word: bool) -> Expr:
        if is_word and self.sees("(", "["):
            # sum(x_i)^2 is the square of a sum, but sum(x_i - xbar)^2 is usually meant as a sum of squares.
            inner = self.enclosed()
            after = self.peek(len(inner) + 2)
            goes_on = after.text in ("^", "(", "*", "·") or after.kind == "name"
            if not (goes_on and _is_additive(inner) and self._choices.choose("reach", True)):
                return self._of(self.bracket())
        return tree.Neg(self._term(index)) if self.takes("-") else self._term(index)

    def _operands(self) -> list[Expr]:
        """Of E, Var and the like. Conditioning on the predictors, which are fixed, changes nothing."""
        if self.sees(t.GROUP) and self.peek(1).kind == "open":
            return _Parser(self.bracket(), self._choices, self._depth)._operands()
        if self.peek().kind != "open" or self.sees(t.MATRIX, "|"):
            return [self._factor()]
        inner, *conditions = divided(self.bracket(), "|")
        if len(conditions) > 1:
            inner, conditions = (
                self.tokens[
                    self.at - sum(map(len, [inner, *conditions])) - len(conditions) - 1 : self.at - 1
                ],
                [],
            )
        if conditions and any(
            x.kind == "relation" or (x.kind == "name" and x.text not in "xX") for x in conditions[0]
        ):
            raise Unreadable("the checker reads a condition only when it is on the predictors alone")
        return [self._of(part) for part in divided(inner, ",")]

    def _function(self, name: str) -> Expr:
        if name == "sum":
            return self._sum(name, is_word=True)
        if name == "other":
            raise Unreadable("it uses an operator that the checker does not evaluate")
        if name in ("E", "Var", "Cov", "Corr", "se", "sd", "P"):
            return self._moment(name)
        base = label(self.next().text) if self.peek().kind == "subscript" else ""
        power = self._exponent() if self.takes("^") else None
        if name + base not in ("log10", "log2", "loge", name):
            raise Unreadable(f"the checker does not read {name} with the subscript {base}")
        if self.peek().kind == "open":
            operand = self._bracketed()
        else:
            factors = [self._factor()]
            while self.peek().kind in ("name", "number") and self._choices.choose("argument", True):
                factors.append(self._factor())
            operand = tree.multiply(factors)
        result = call(name + base.strip("e"), operand.inner if isinstance(operand, tree.Group) else operand)
        return result if power is None else result**power

    def _moment(self, name: str) -> Expr:
        if name == "P":
            sides = divided(
                inner := self.bracket() if self.peek().kind == "open" else [], "<", ">", "<=", ">="
            )
            if len(sides) != 2:
                raise Unreadable("the checker does not evaluate this probability")
            return call(
                "P", tree.Relation(self._of(sides[0]), inner[len(sides[0])].text[0], self._of(sides[1]))
            )
        if name == "E" and self.sees("("):
            # E(b − β)² is usually meant as the expectation of the square.
            inner = self.enclosed()
            if self.sees("^", ahead=len(inner) + 2) and self._choices.choose("power", _is_additive(inner)):
                return tree.Expectation(self._factor())
        match name, self._operands():
            case "E", [operand]:
                return tree.Expectation(operand)
            case "Var" | "Cov", [operand]:
                return tree.Variance(operand)
            case "Cov", [left, right]:
                return tree.Covariance(left, right)
            case "Corr", [left, right]:
                return call("Corr", left, right)
            case "se" | "sd", [operand]:
                return call("s" if name == "se" else "sd", operand)
        raise Unreadable(f"{name} has the wrong number of arguments")

    def _exponent(self) -> Expr:
        if self.takes("-"):
            return tree.Neg(self._exponent())
        exponent = self._argument()
        if (
            self.peek().kind == "subscript"
            and isinstance(exponent, Sym)
            and exponent.name == "n"
            and not self.peek(1).text == "^"
        ):
            return exponent.but(label=label(self.next().text)) if self.peek().text in ("i", "j") else exponent
        return exponent

    def _mark(self) -> str | None:
        """A superscript that is no power."""
        width = len(self.enclosed()) + 2 if self.sees(t.GROUP) else 1
        inner = self.tokens[self.at + (width > 1) : self.at + width - (width > 1)]
        text = "".join(token.text for token in inner)
        if text in ("T", "t", "'", "*", "**", "''") or re.fullmatch(r"\([0-9]\)|\*2", text):
            self.at += width
            return "T" if text == "t" else text
        return None

    def _scripted(self, base: Expr) -> Expr:
        """Subscripts, accents and marks belong to the symbol, even when typed after its power."""
        powers: list[Expr | str] = []
        while True:
            token = self.peek()
            mark = None
            if token.kind == "subscript":
                base = _subscripted(base, self.next())
            elif token.kind == "accent" and not token.gap:
                base = _accented(base, self.next().text)
            elif self.sees("'", "T") or (
                self.sees("*") and isinstance(base, Sym) and not token.gap and self._star_is_mark()
            ):
                mark = self.next().text
            elif self.takes("^"):
                if (mark := self._mark()) is None:
                    if powers and isinstance(powers[-1], Expr):
                        raise Unreadable("a power of a power needs brackets", token.line)
                    powers.append(self._exponent())
            elif self.takes("%"):
                base = call("percent", base)
            elif isinstance(base, Sym) and (applied := self._applied(base, powers)) is not None:
                base = applied
            else:
                break
            if mark in ("'", "T"):
                powers.append(mark)
            elif mark and isinstance(base, Sym):
                base = base.but(mark=base.mark + mark.removesuffix("2"))
                powers += [tree.TWO] * mark.endswith("2")
            elif mark:
                raise Unreadable(f"the superscript {mark} is not understood there", token.line)
        for power in powers:
            base = (
                call("prime" if power == "'" else "transpose", base)
                if isinstance(power, str)
                else tree.Pow(base, power)
            )
        return base

    def _star_is_mark(self) -> bool:
        after = self.peek(1)
        return (
            after.kind in ("separator", "close", "subscript")
            or after.text in ("^", "+", "/")
            or (after.text == "-" and after.gap > 0)
        )

    def _applied(self, head: Sym, powers: list[Expr | str]) -> Expr | None:
        """A symbol before a bracket that is not a factor of it. Used powers are removed from the list."""
        name, is_squared = head.name, powers == [tree.TWO]
        if name in ("E", "V", "P") and head == Sym(name) and not powers and self._starts_factor():
            if self.peek().kind == "open" or (name == "E" and self.peek().kind != "number"):
                is_probability = name == "P" and any(token.kind == "relation" for token in self.enclosed())
                return (
                    None if name == "P" and not is_probability else self._moment({"V": "Var"}.get(name, name))
                )
        if not self.sees("(", "{", "["):
            return None
        inner = self.enclosed()
        text, parts = "".join(label(token.text) or "," for token in inner), divided(inner, ",", ";")
        if self.sees("[") and not self.peek().gap and re.fullmatch("[ijk](,[ijk0-9])?", text):
            self.bracket()
            return head.but(label=head.label + text)
        if name in ("sigma", "s") and not head.label and (is_squared or not powers):
            is_compound = sum(token.kind in ("name", "number") for token in inner) > 1
            if self.sees("^", "'", "T", ahead=len(inner) + 2) and not self.sees("{") and is_compound:
                return None
            powers.clear()
            is_braced = self.sees("{")
            return Call(
                "spread of",
                (head**2 if is_squared else head, tree.Num(str(int(is_braced))), *self._operands()),
            )
        if not self.sees("("):
            return None
        if (
            not head.label
            and not head.mark
            and (name in ("t", "F") or (name == "chi" and is_squared) or name == "z")
        ):
            if len(parts) > 1 or (name == "z" and "." in text):
                powers.clear()
                return Call(
                    "chi2" if name == "chi" else name, tuple(map(self._of, divided(self.bracket(), ",", ";")))
                )
            if (
                name == "t"
                and re.fullmatch("[0-9]+", text)
                and self.tokens[-1] is self.peek(2)
                and not self.at - 1
            ):
                return call("t", self._of(self.bracket()))
        is_subset = re.fullmatch(r"([xX][0-9]+[,|]?)+", text) and (len(name) > 1 or name == "R")
        if (text in ("R", "F") or is_subset) and not head.of:
            self.bracket()
            return head.but(of=re.sub(r"[xX]([0-9]+)", r"X_\1", text))
        is_listing = all(0 < len(part) <= 8 and not any(x.kind == "operator" for x in part) for part in parts)
        if name in _FUNCTION_LETTERS and not head.label and not powers and (is_listing or len(parts) > 1):
            return Call("applied", (head, *map(self._of, divided(self.bracket(), ",", ";"))))
        return None

    def _slashed_derivative(self) -> Expr | None:
        """dQ/db0, ∂²Q/∂β₀∂β₁ and d/db0 (...)."""
        if not _is_differential(self.tokens[self.at : self.at + 2]):
            return None
        top = divided(self.tokens[self.at : self.at + 40], "/", "+", "-")[0]
        rest = self.tokens[self.at + len(top) + 1 :]
        if not self.sees("/", ahead=len(top)) or not _is_differential(rest):
            return None
        below = _Parser(rest, self._choices, self._depth)
        is_bracketed = below.sees("(")
        below._variables()
        self.at += len(top) + 1 + below.at
        return self._derivative(top, rest[1 : below.at - 1] if is_bracketed else rest[: below.at])

    def _variables(self) -> list[Sym]:
        if self.sees("("):
            return _Parser(self.bracket(), self._choices, self._depth)._variables()
        found: list[Sym] = []
        while _is_differential(self.tokens[self.at : self.at + 2]):
            self.at += 1
            variable = self._atom()
            while self.peek().kind in ("subscript", "accent") or self.sees("^", "'", "T"):
                end = (
                    self.at
                    + 1
                    + self.sees("^")
                    * (
                        len(_Parser(self.tokens[self.at + 1 :], self._choices, 0).enclosed()) + 2
                        if self.peek(1).kind == "open"
                        else 1
                    )
                )
                variable = _Parser(self.tokens[self.at : end], self._choices, self._depth)._scripted(variable)
                self.at = end
            is_twice = (
                isinstance(variable, tree.Pow)
                and variable.exponent == tree.TWO
                and variable.base != Sym("sigma")
            )
            found += [_variable(variable.children[0])] * 2 if is_twice else [_variable(variable)]
        return found

    def _derivative(self, top: list[Token], bottom: list[Token]) -> Expr:
        above, below = (_Parser(part, self._choices, self._depth) for part in (top[1:], bottom))
        order = above._exponent() if above.takes("^") else tree.ONE
        variables = below._variables()
        if not below.is_done or order != tree.as_expr(len(variables)) or len(variables) > 2:
            raise Unreadable("the checker reads first and second derivatives, written as ∂Q/∂β or ∂²Q/∂β∂γ")
        result = tree.Derivative(self._term() if above.is_done else above.whole(), tuple(variables))
        if self.sees("|") and self.peek(1).kind == "subscript":
            self.at += 2
            return call("at solution", result)
        return result


def _is_differential(tokens: list[Token]) -> bool:
    if tokens and tokens[0].text == "(":
        return len(tokens) > 1 and tokens[1].text == "partial"
    is_d = bool(tokens) and tokens[0].text in ("d", "partial") and tokens[0].kind in ("name", "command")
    return is_d and (len(tokens) == 1 or tokens[1].kind != "subscript")


def _variable(expr: Expr) -> Sym:
    match expr:
        case Sym():
            return expr
        case tree.Pow(Sym("sigma") as sigma, tree.Num("2")):
            return sigma.but(mark="2")
        case tree.Group(inner) | Call("prime" | "transpose", (inner,)):
            return _variable(inner)
    raise Unreadable("a derivative must be with respect to one symbol")


def _tokens_of(subscript: Token) -> list[Token]:
    is_latex = "\\" in subscript.text or "_" in subscript.text
    return tokenize(
        Passage("maths" if is_latex else "plain", subscript.text, (subscript.line,) * len(subscript.text))
    )


def _subscripted(base: Expr, subscript: Token) -> Expr:
    text = label(subscript.text)
    match base:
        case Sym("s" | "sigma", "") if re.match(r"b_?[0-9]|\\hat|\\widehat|\\bar", subscript.text.strip()):
            return Call("s" if base.name == "s" else "sd", (parse(_tokens_of(subscript))[0],))
        case Sym("t" | "F" | "z", "") if "." in text and re.fullmatch(r"[0-9.,;()/n-]+", text):
            parts = [
                parse(part)[0]
                for part in divided(
                    _tokens_of(subscript._replace(text=text.strip("()").replace(",", " ; "))), ";"
                )
            ]
            parts.sort(
                key=lambda part: not any(isinstance(x, tree.Num) and "." in x.text for x in part.walk())
            )
            return call("upper quantile", Call(base.name, tuple(parts)))
        case Sym():
            return base.but(label=base.label + text)
        case tree.Group(tree.Mul(factors)) if all(
            isinstance(x, Sym) and x.name in t.GREEK_NAMES for x in factors
        ):
            return Sym(" ".join(x.name for x in factors if isinstance(x, Sym)), text)
        case tree.Group(inner) | (tree.Pow() as inner) if re.fullmatch(r"[a-z0-9],?[a-z0-9]?", text):
            return tree.Entry(inner, *text.replace(",", ""))
    raise Unreadable("a subscript stands on something that is not a symbol", subscript.line)


def _accented(base: Expr, accent: str) -> Expr:
    match base:
        case Sym(accent=""):
            return base.but(accent=accent)
        case Sym(accent="hat") if accent == "bar":
            return call("mean", base)
        case tree.Pow(Sym("sigma" | "s"), _) if accent == "hat":
            return _accented(base.base, accent) ** base.exponent
        case tree.Group(inner):
            return _accented(inner, accent)
        case tree.Mul(factors) if accent == "hat" and all(
            isinstance(x, Sym) and not x.label for x in factors
        ):
            return Sym("".join(x.name for x in factors if isinstance(x, Sym)), accent="hat")
    if accent != "bar":
        raise Unreadable(f"a {accent} stands on something that is not a symbol")
    return call("mean", base)


def _bold(expr: Expr) -> Expr:
    if isinstance(expr, Sym):
        return expr.but(shape=BOLD)
    if expr in (tree.ZERO, tree.ONE) and isinstance(expr, tree.Num):
        return Sym(expr.text, shape=BOLD)
    return tree.Pow(_bold(expr.base), expr.exponent) if isinstance(expr, tree.Pow) else expr.map(_bold)
