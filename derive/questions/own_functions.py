"""A function that --let defines, such as f(x) or σ(z), is its formula wherever it has other arguments."""

from dataclasses import replace
from functools import partial

from derive.notation.plain import plain
from derive.questions.as_typed import Item
from derive.questions.typed_question import Parts, defined_by
from derive.questions.typed_symbols import CURVES, stem
from numeric.expression import tree
from numeric.expression.tree import Call, Expr, Sym, call


def with_functions_applied(parts: Parts) -> Parts:
    for at in range(len(parts.definitions)):
        left, body = parts.definitions[at].sides
        match left:
            case Call("applied", (Sym() as name, *variables)) if all(isinstance(x, Sym) for x in variables):
                is_shown = at < len(parts.lets) and any(variables == [Sym(x)] for x in "tuwxz")
                parts = _with_values_defined(parts, name, variables, body) if is_shown else parts
                parts = parts.mapped(partial(_applied, name, variables, body))
                if is_shown:
                    shown = name.but(of=plain(variables[0]))
                    parts = parts.mapped(partial(_renamed, {left: shown, name: shown}))
    return parts


def _with_values_defined(parts: Parts, name: Sym, variables: list[Expr], body: Expr) -> Parts:
    """The σ(−z) of a claim keeps its name, and has a definition of its own."""
    subjects = [x.mapped(partial(_with_calls, name)) for x in parts.subjects]
    values: dict[Expr, Expr] = {
        x: name.but(of=plain(x.children[1]))
        for item in subjects
        for x in item.nodes()
        if x == call("applied", name, tree.Neg(variables[0]))
    }
    lets = [Item("--let", (shown, _applied(name, variables, body, x)), ("=",)) for x, shown in values.items()]
    subjects = [x.mapped(partial(_renamed, values)) for x in subjects]
    return replace(parts, subjects=subjects, lets=[*parts.lets, *lets])


def _with_calls(name: Sym, expr: Expr) -> Expr:
    return _as_call(name, expr).map(partial(_with_calls, name))


def with_values_named(parts: Parts) -> Parts:
    """The value of a function that has no formula is one symbol: f(x₀), or f_i for f(x_i)."""
    defined = {stem(defined_by(x)) for x in parts.definitions}
    parts = replace(parts, premises=[x.mapped(_with_variance_function) for x in parts.premises])
    names: dict[Expr, Expr] = {}
    for node in parts.nodes():
        match node:
            case Call("applied", (Sym() as name, Sym() as at)) if name.name in CURVES:
                value = name.but(label=at.label) if stem(at).indices else name.but(of=plain(at))
                names |= {} if stem(name) in defined else {node: value}
    named = parts.mapped(partial(_renamed, names)) if names else parts
    arguments = {x.children[1] for x, value in names.items() if getattr(value, "of", "")}
    # It would be taken to be unrelated to its argument.
    return named if arguments.isdisjoint(named.nodes()) else parts


def _with_variance_function(side: Expr) -> Expr:
    """The h of σ²h(x) is no factor."""
    return _as_call(Sym("h"), side)


def _applied(name: Sym, variables: list[Expr], body: Expr, expr: Expr) -> Expr:
    expr = _as_call(name, expr).map(partial(_applied, name, variables, body))
    match expr:
        case Call("applied", (head, *values)) if head == name and len(values) == len(variables):
            if values == variables:
                return expr
            # A bare 1 after a letter would be a column of ones.
            grouped = (tree.Group(y) if y.children or y in (tree.ZERO, tree.ONE) else y for y in values)
            put_in = dict(zip(variables, grouped, strict=True))
            return tree.Group(tree.substitute(body, put_in))
    return expr


def _renamed(names: dict[Expr, Expr], expr: Expr) -> Expr:
    return tree.substitute(expr, names)


def _as_call(name: Sym, expr: Expr) -> Expr:
    """The parser takes σ(z) for a standard deviation, and h(z) for a product."""
    match expr:
        case Call("spread of", (head, _, value)) if head == name:
            return call("applied", name, value)
        case tree.Mul(factors) if name in factors[:-1]:
            at = factors.index(name)
            if isinstance(bracket := factors[at + 1], tree.Group):
                value = call("applied", name, bracket.inner)
                return (
                    replace(expr, factors=(*factors[:at], value, *factors[at + 2 :]))
                    if factors[2:]
                    else value
                )
    return expr
