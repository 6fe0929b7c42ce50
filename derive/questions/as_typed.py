"""One typed item of a question as trees, with its symbols still as they were spelled."""

import re
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise

from derive.questions.worded_statements import declared, unbiased
from derive.rules.conditioning import given
from derive.syntax.fixed_predictors import NEW_CASE, with_fixed_predictors
from derive.syntax.lexing import tokenize
from derive.syntax.parsing import parse
from derive.syntax.passages import Kind, Passage
from derive.syntax.token_spellings import GREEK_NAMES
from derive.syntax.tokens import Token, Unreadable, divided, with_depths
from numeric.errors import InputError
from numeric.expression import tree
from numeric.expression.tree import Expr

_LONGEST = 2_000
_RELATIONS = {"=": "=", ":=": "=", "≡": "=", "<": "<", ">": ">", "<=": "<=", ">=": ">=", "~": "~", "!=": "!="}
_FOR_ALL = re.compile(
    r"[,\s]*(\\quad|\\text\{)?\s*(\(?(for|when|if|∀|\\forall)( all| each| every)?\s*\}?\s*|\()"
    r"[ijk](\s*,\s*[jk])?(\s*(!=|≠|\\neq?)\s*[ijk]|\s*=\s*1[ ,.]*(\\l?dots)?[ ,]*n)?\)?\s*$"
)
_JUXTAPOSED = re.compile(
    r"(?<![A-Za-z\\_{])(S[u-z]{2}|[A-Z]{1,2}[a-z]|[a-z][A-Za-z]|[a-z])(?=Var|Cov|[^A-Za-z]|$)"
)
_WORD = re.compile(r"(?<![A-Za-z\\_])(?<![_^]\{)[A-Za-z]{2,}(?![A-Za-z_0-9])")
_GREEK_BELOW = re.compile(rf"_({'|'.join(GREEK_NAMES)})(?![A-Za-z])")
_SPACED_SQUARES = re.compile(r"(?<![A-Za-z\\])([MS]) S(?=_)")
_SOURCE = re.compile(r"(?<![A-Za-z\\])(SS|MS)_?((?:[Rr]e[sg]|[Ee]rr|[Tt]ot|[Mm]odel)[a-z]*)")
_CAPITALS = re.compile(r"(?<![A-Za-z\\_{])(?![A-Z]*(SS|MS))[A-Z]{4,}(?![A-Za-z])")
_BEFORE_ONES = re.compile(r"(?<=[A-Za-z])(?=\\(mathbf|boldsymbol|bm|vec)\s*\{?[01])")
_STARRED = re.compile(r"_(\*|\\ast|\\star)|(?<=[xXyY])_?star\b")
_ONE_DIGIT = re.compile(r"(?<=[A-Z]_[0-9])(?=[a-z](?![a-z]))(?<![SR]_[0-9])")
GROUP_SUM = re.compile(
    r"(?:\\sum|sum|Σ|∑)(?:\\limits)?_\{(?:\\\{)?(?:i\s*[:|,]\s*)?(\\?[A-Za-z]+_\{?i\}?)\s*=\s*([01])(?:\\\})?\}"
)
"""A sum over the cases at which an indicator is 1, or is 0."""
_NAMES = {
    **{word: Token("name", word, 1) for word in ("Sigma", "Bias", "bias")},
    "prod": Token("command", "product", 1),
}
"""Words that homework would take for prose."""
_SQUARED_MEAN = re.compile(r"E\s*\[[^][()]*[-+][^][()]*\]\^")
_TWO_ONES = re.compile(r"(?<![0-9._{])11(?='|\^\{?(T|\\top))")
_DISTRIBUTED = re.compile(r"~(?=\s*(\\mathcal|\\text|\\mathrm|iid|N|\())")
_INDEPENDENT = re.compile(r",?\s*\b(are |and )*(iid|i\.i\.d\.?|independent(ly)?|uncorrelated)(?!\w)")


@dataclass(frozen=True, eq=False)
class Item:
    place: str
    """Where it was typed, for a message: "--let 'g = 2*b1'"."""
    sides: tuple[Expr, ...]
    relations: tuple[str, ...] = ()
    says_independent: bool = False
    kind: str = ""
    """What it declares its one letter to be, in words."""
    conditioned: tuple[Expr, ...] = ()
    """The sides with their conditions, if they have any. `sides` are without."""
    needs_conditions: bool = False
    """It would say something else without them, even if the predictors were fixed."""
    in_part_of: str = ""
    """The premise that it follows from, if that says more than derive can use."""
    is_guess: bool = False
    """It defines a symbol that books use in several ways, so no counterexample may rest on it."""
    unknowns: tuple[tree.Sym, ...] = ()
    """Of a criterion that the question implies, and that so leaves none to guess."""

    def nodes(self) -> Iterator[Expr]:
        return (node for side in self.sides for node in side.walk())

    def mapped(self, change: Callable[[Expr], Expr]) -> "Item":
        return replace(self, sides=tuple(map(change, self.sides)))

    def error(self, message: str) -> InputError:
        return InputError(f"In {self.place}: {message}")


def items(option: str, source: str, own_words: Collection[str] = ()) -> list[Item]:
    """Those between its commas. `own_words` are names that --let defines."""
    shown = source if len(source) < 70 else source[:67] + "..."
    place = f"{option} '{shown}'"
    if len(source) > _LONGEST:
        raise InputError(f"In {place}: it is longer than the limit of {_LONGEST:,} characters.")
    if option == "--assume" and (means := unbiased(source)):
        return [replace(x, place=place) for text in means for x in items(option, text, own_words)]
    if option == "--assume" and (meanings := declared(source)):
        meant = partial(
            replace, place=place, in_part_of=place * bool(re.search("diagonal|standardi|cente?red", source))
        )
        return [meant(x, kind=kind) for text, kind in meanings for x in items(option, text, own_words)]
    text, count = _INDEPENDENT.subn("", _without_range(source.strip().strip("$").strip()))
    text = re.sub(r",? and ", ", ", text) if count else text
    text = _TWO_ONES.sub(r"\\mathbf{1}\\mathbf{1}", text)
    kind: Kind = "maths" if "\\" in text or source.strip().startswith("$") else "plain"
    text = re.sub(r"_(eps\b|\{eps\})", "_epsilon", text)
    text = _GREEK_BELOW.sub(r"_{\\\1}", text) if kind == "maths" else text
    text = _WORD.sub(partial(_as_one_symbol, own_words, kind), _respaced(GROUP_SUM.sub(_weighted_sum, text)))
    # LaTeX's ~ is a space, but not before a distribution.
    text = _DISTRIBUTED.sub(r"\\sim ", text) if kind == "maths" else _JUXTAPOSED.sub(_as_product, text)
    try:
        layout = ("wide",) if re.search("matrix|array", text) else ("wide", "cell", "row")
        found = [x for x in tokenize(Passage(kind, text, (1,) * len(text))) if x.kind not in layout]
        found = [_NAMES.get(text[x.start : x.end], x) if x.kind == "prose" else x for x in found]
        found = _with_own_words(found, text, own_words)
        for token in (x for x in found if x.kind in ("prose", "bad")):
            word = text[token.start : token.end] or token.text
            raise Unreadable(
                f"'{word}' is not a symbol that derive knows. Use one letter, with a subscript if need be"
            )
        found = _sigma_as_matrix(found[:-1] if found and found[-1].text == "." else found)
        found = _with_operands_bracketed(found)
        if option == "the quantity" and _SQUARED_MEAN.search(text):
            raise Unreadable("books differ on E[U - c]^2. Write E((U - c)^2) or (E(U - c))^2")
        read = [replace(_item(place, part), says_independent=count > 0) for part in divided(found, ",", ";")]
        return [replace(x, needs_conditions=True) if option == "--let" and x.conditioned else x for x in read]
    except Unreadable as error:
        message = str(error).replace("the checker", "derive")
        raise InputError(f"Cannot read {place}: {message}.") from None


def _respaced(text: str) -> str:
    """M S_R and SS_Res are each one symbol. H𝟏 is a product, and so are WSWE and M_1y among transposes."""
    text = _BEFORE_ONES.sub(" ", _SPACED_SQUARES.sub(r"\1S", _STARRED.sub("_{*}", text)))
    text = _SOURCE.sub(r"\1_{\2}", text)
    has_transpose = re.search(r"'|\^\{?(T|\\top)", text)
    if not has_transpose:
        return text
    return _CAPITALS.sub(lambda found: " ".join(found[0]), _ONE_DIGIT.sub(" ", text))


def _as_one_symbol(own_words: Collection[str], kind: Kind, found: re.Match[str]) -> str:
    """The second letter of a name such as Xc is a subscript."""
    word = found[0]
    if word not in own_words:
        return word
    return (
        f"{word[0]}_{{{word[1]}}}" if len(word) == 2 else rf"\mathrm{{{word}}}" if kind == "maths" else word
    )


def _with_own_words(tokens: list[Token], text: str, own_words: Collection[str]) -> list[Token]:
    """Each is one name, though its letters would be prose or a product."""
    for word in (x for x in _WORD.finditer(text) if x[0] in own_words):
        inside = [x for x in tokens if word.start() <= x.start < word.end()]
        name = [x._replace(kind="name", text=word[0]) for x in inside[:1]]
        tokens = [y for x in tokens for y in ([x] if x not in inside else name * (x == inside[0]))]
    return tokens


def _weighted_sum(found: re.Match[str]) -> str:
    return f"∑_{{i}} {found[1]} " if found[2] == "1" else f"∑_{{i}} (1 - {found[1]}) "


def _as_product(found: re.Match[str]) -> str:
    """Sxy and tr are words, Suv is a corrected sum, and Hx is a product."""
    word = found[0]
    tokens = tokenize(Passage("plain", word + "(x)", (1,) * (len(word) + 3)))
    is_unknown = len(word) > 1 and any(x.kind in ("prose", "bad") for x in tokens)
    if is_unknown and re.fullmatch("S[u-z]{2}", word):
        return f"S_{{{word[1:]}}}"
    return " ".join(word) + " " if is_unknown or found.string[found.end() :][:1].isalpha() else word


def _without_range(text: str) -> str:
    found = _FOR_ALL.search(text)
    is_factor = found is not None and re.fullmatch(r"\([ijk](,[jk])?\)", found[0].replace(" ", ""))
    return text[: found.start()] if found and not is_factor else text


def _sigma_as_matrix(tokens: list[Token]) -> list[Token]:
    """Where nothing has an index or limits, a capital sigma is a covariance matrix."""
    has_index = any(x.kind == "subscript" and re.search("[ijk]", x.text) for x in tokens)
    has_matrix = any(x.text in ("'", "T", "tr", "Var", "Cov") for x in tokens)
    if has_index or not has_matrix:
        return tokens
    return [
        x._replace(kind="name", text="Sigma") if x.text == "sum" and x.end - x.start in (1, 5, 6) else x
        for x in tokens
    ]


def _with_operands_bracketed(tokens: list[Token]) -> list[Token]:
    """With no brackets, E is of the whole product that follows it, as in E εε′."""
    for at, (mean, first) in enumerate(pairwise(tokens)):
        if mean.text == "E" and first.kind == "name" and first.text != "E":
            end, depth = at + 1, 0
            for token in tokens[end:]:
                depth += (token.kind == "open") - (token.kind == "close")
                is_break = token.kind == "relation" or token.text in (
                    "+",
                    "-",
                    "/",
                    ",",
                    "|",
                    "E",
                    "Var",
                    "Cov",
                )
                if depth < 0 or (is_break and not depth and tokens[end - 1].text != "^"):
                    break
                end += 1
            inner = [Token("open", "(", 1), *tokens[at + 1 : end], Token("close", ")", 1)]
            return [*tokens[: at + 1], *inner, *_with_operands_bracketed(tokens[end:])]
    return tokens


def _item(place: str, tokens: list[Token]) -> Item:
    signs = [x.text for x, depth in with_depths(tokens) if x.kind == "relation" and not depth]
    sides = divided(tokens, "relation")
    if not all(sides):
        raise Unreadable("a side is missing" if signs else "there is nothing to read")
    for sign in (x for x in signs if x not in _RELATIONS):
        raise Unreadable(f"derive takes equations and inequalities, and not {sign}")
    return item_of(place, [parse(side)[0] for side in sides], tuple(_RELATIONS[x] for x in signs))


def item_of(place: str, parsed: list[Expr], relations: tuple[str, ...]) -> Item:
    if not any(_is_conditional(x) for side in parsed for x in side.walk()):
        return Item(place, tuple(map(normalized, parsed)), relations)
    values = _values_given(parsed)
    # X = a beside X = b is about two places, which X alone cannot stand for.
    places = [
        variable
        for value, variable in values.items()
        if value != variable and getattr(value, "label", "") not in NEW_CASE
    ]
    is_at_two = len(set(places)) < len(places)
    conditioned = tuple(normalized(_with_conditions(x, {} if is_at_two else values)) for x in parsed)
    try:
        found = tuple(map(normalized, parsed))
    except Unreadable:
        return Item(place, conditioned, relations, conditioned=conditioned, needs_conditions=True)
    moments = (x for side in parsed for x in side.walk() if isinstance(x, tree.MOMENTS))
    matters = len(set(found)) < len(set(parsed)) or any(_is_conditional(y) for x in moments for y in x.walk())
    return Item(place, found, relations, conditioned=conditioned, needs_conditions=matters or is_at_two)


def _conditions(node: Expr) -> list[list[Expr]]:
    """Each as its sides: X, or X and x."""
    words = node.children[1]
    assert isinstance(words, tree.Words)
    if "dots" in words.text or "..." in words.text:
        return [[words]]
    tokens = tokenize(Passage.on_line("maths", words.text))
    try:
        return [[parse(side)[0] for side in divided(part, "=")] for part in divided(tokens, ",")]
    except Unreadable:
        return [[words]]


def _values_given(sides: list[Expr]) -> dict[Expr, Expr]:
    """What holds given X = x, for any x, holds given X."""
    pairs = (x for side in sides for node in side.walk() if _is_conditional(node) for x in _conditions(node))
    return {x[1]: x[0] for x in pairs if len(x) == 2 and isinstance(x[1], tree.Sym)}


def _with_conditions(expr: Expr, values: dict[Expr, Expr]) -> Expr:
    if not (_is_conditional(expr) and isinstance(expr.children[0], tree.MOMENTS)):
        return values.get(expr) or expr.map(lambda child: _with_conditions(child, values))
    each = [x[0] if x[-1] in (x[0], *values) else tree.equal(x[0], x[-1]) for x in _conditions(expr)]
    condition = tree.Listing(tuple(sorted(each, key=repr))) if each[1:] else each[0]
    return given(_with_conditions(expr.children[0], values), condition)


def _is_conditional(node: Expr) -> bool:
    return isinstance(node, tree.Call) and node.name == "given"


def normalized(parsed: Expr) -> Expr:
    """With no conditioning on the predictors, and with nested lists as matrices."""
    return _as_grids(with_fixed_predictors(parsed))


def _as_grids(expr: Expr) -> Expr:
    """[[a, b], [c, d]] is a matrix, [[a], [b]] and (a, b)′ are columns, [[a, b]] is a row, and xᵉ a name."""
    match expr:
        case tree.Listing(rows) if all(isinstance(x, tree.Listing | tree.Group) for x in rows):
            if len({len(row.children) for row in rows}) == 1:
                return tree.Grid(tuple(row.children for row in rows))
        case tree.Pow(tree.Sym() as symbol, tree.Sym("e", "")):
            return symbol.but(mark="e")
        case tree.Pow(tree.Group(tree.Sym(mark="*") as symbol), exponent):
            return tree.Pow(symbol, exponent)
        case tree.Group(tree.Listing(entries)):
            return tree.Grid((entries,))
        case tree.Call("prime" | "transpose", (tree.Call("transpose", (tree.Rows() as column,)),)):
            return column
        case tree.Call("prime" | "transpose", (tree.Listing(entries),)):
            return tree.column(entries)
    return expr.map(_as_grids)
