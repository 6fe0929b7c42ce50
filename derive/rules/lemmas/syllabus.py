"""All that may be quoted in one scope, in order: the user's premises first, and then the course."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import permutations, product

from derive.document import text
from derive.model import symbols as s
from derive.model.design import Design
from derive.model.meanings import cross_sum
from derive.model.model import Model
from derive.rules.brackets import multiplied_out
from derive.rules.fingerprints import fingerprint
from derive.rules.knowledge import Known, definition, families, lemma
from derive.rules.lemmas import of_least_squares as fit
from derive.rules.lemmas import of_matrices, of_moments
from derive.rules.lemmas.of_columns import averaged, of_case_numbers, of_columns, total
from derive.rules.lemmas.of_designs import of_design
from derive.rules.matrix_algebra import transposed
from derive.rules.summands import is_zero, simplified, size, summand, summands, zero
from derive.scope.facts import Equation, Indicator
from derive.scope.scope import Scope
from numeric.expression import tree
from numeric.expression.indices import rename
from numeric.expression.shapes import has_matrix, shape
from numeric.expression.tree import SCALAR, Expr, Relation, Sym


def syllabus(scope: Scope, model: Model | Design, mentioned: Expr) -> list[Known]:
    """`mentioned` holds all that the user wrote. It decides which parts of the course can matter."""
    reach = scope.reach(mentioned)
    defined = [x.definition.body for x in scope.meanings if x.source != "custom"]
    nodes = frozenset(node for expr in (mentioned, *defined) for node in expr.walk())
    columns = [] if isinstance(model, Design) else _columns(scope, model, reach)
    nodes |= {
        node
        for x in (s.T_STAR,)
        if x in reach and x in scope.definitions
        for node in scope.definitions[x].body.walk()
    }
    estimated = sorted(
        {x.arguments[0] for x in nodes if isinstance(x, tree.Call) and x.name in ("s", "s2")}, key=repr
    )
    facts = [*_stated(scope, columns), *fit.standard_errors(estimated)]
    facts += of_matrices.of_ranks(nodes)
    has_moments = any(isinstance(x, tree.MOMENTS) for x in nodes) or bool(estimated)
    if has_moments:
        facts += of_moments.stated_moments(scope)
    if isinstance(model, Design):
        return [*facts, *of_design(scope, model)]
    facts += of_case_numbers(scope.equations) if s.CASE_NUMBER.family in reach else ()
    facts += of_columns(columns, _own_corrected_sums(scope, columns) | fit.corrected_sums(model))
    if not model.is_linear:
        return [
            *facts,
            *_of_own_symbols(scope, columns),
            *(of_moments.of_means(scope, columns) if has_moments else ()),
        ]
    is_written_whole = any(map(has_matrix, nodes))
    count = s.P if is_written_whole or s.P in nodes else tree.as_expr(model.p)
    is_sized = any(x.left == s.P for x in scope.equations)
    facts += (x for x in fit.definitions(model, count) if is_sized or x.left != s.P)
    parameters = tree.as_expr(model.p) if is_sized else s.P
    if count != s.P:
        # A trace brings p into a line that has its value already.
        facts.append(definition(s.P, count, text("there are {} coefficients", count), is_eager=True))
    facts += [*fit.normal_equations(model), *fit.of_residuals(model), *fit.of_estimates(model)]
    facts += fit.of_sums_of_squares(model)
    in_matrices = is_written_whole or (
        model.p > 1 and not model.is_simple and (has_moments or s.LEVERAGE.family in reach)
    )
    in_matrices |= s.ERROR.family in scope.moments.normal and s.SSE in reach and _has_variance(nodes)
    if in_matrices or (s.LEVERAGE.family in reach and model.p > 1):
        facts += of_matrices.of_rows(model)
    if in_matrices:
        facts += [*of_matrices.of_ones(), *of_matrices.bridges(model), *of_matrices.of_hat_matrix(model)]
        facts += of_matrices.of_predictor_vectors(scope, model)
    has_data = any(isinstance(x, Relation) and writes_out_data(x) for x in nodes)
    if has_data:
        # The numbers go into X′X, and not into its sums.
        opened = (x for x in facts if not {tree.Grid, tree.Sum}.isdisjoint(map(type, x.right.walk())))
        unwanted = {x for x in opened if not (x.is_own or x.stated) and has_matrix(x.left)}
        facts = [x for x in facts if x not in unwanted]
    if in_matrices and not has_data and any(isinstance(x, tree.Grid) and "1" in shape(x) for x in nodes):
        facts += of_matrices.of_coefficients(model)
    facts += [*fit.of_leverages(model, parameters), *_of_own_symbols(scope, columns)]
    if model.response.family not in scope.under_model:
        return [*facts, *(of_moments.of_means(scope, columns) if has_moments else ())]
    if has_moments or s.ERROR in nodes or s.ERRORS in nodes or not nodes.isdisjoint([*model.betas, s.BETAS]):
        facts += [
            *of_moments.of_responses(scope, model.response, columns),
            *of_moments.of_means(scope, columns),
        ]
        facts += of_matrices.of_random_vectors(scope) if in_matrices else ()
        facts += of_moments.of_estimators(scope, model, is_written_whole, parameters)
    return facts


def writes_out_data(premise: Relation) -> bool:
    """As X′X = [...] and y = (...)′ do."""
    is_of_data = premise.operator == "=" and families(premise.left) <= {s.DESIGN, s.RESPONSES}
    has_moment = any(isinstance(x, tree.MOMENTS) for x in premise.walk())
    return is_of_data and not has_moment and any(isinstance(x, tree.Grid) for x in premise.right.walk())


def _has_variance(nodes: frozenset[Expr]) -> bool:
    return any(isinstance(x, tree.Variance) and x.operand != s.ERROR for x in nodes)


def _columns(scope: Scope, model: Model, reach: set[Sym]) -> list[Sym]:
    """The model's own, and any other whose mean the question could need."""
    own = [*(variable.symbol for variable in model.variables), model.response]
    truth = scope.under_model.get(model.response.family)
    others = reach | (scope.reach(truth.body) if truth else set())
    found = (x.at("i") for x in others if len(x.indices) == 1 and not x.accent and x.shape == SCALAR)
    with_means = (x for x in found if s.mean_of(x) in scope.definitions and x != s.RESIDUAL)
    with_means = (
        x for x in with_means if x.family not in scope.definitions or s.mean_of(x) in reach or x == s.ERROR
    )
    return list(dict.fromkeys([*own, *sorted(with_means, key=repr)]))


def _corrected_sums_by_formula(scope: Scope) -> dict[Expr, Sym]:
    return {x.body: x.symbol for x in scope.definitions.values() if x.symbol.name == "S"}


def _own_corrected_sums(scope: Scope, columns: Sequence[Sym]) -> dict[tuple[Sym, Sym], Sym]:
    """Such as S_xz, where the scope defines it."""
    named = _corrected_sums_by_formula(scope)
    others = [x for x in columns if x.name not in ("X", "Y")]
    pairs = ((u, v) for u in columns for v in columns if u in others or v in others)
    return {pair: named[body] for pair in pairs if (body := cross_sum(*pair)) in named}


def _of_listed_columns(scope: Scope, columns: Sequence[Sym]) -> Iterator[Known]:
    """The means and corrected sums of the columns whose values are given, each quoted with its arithmetic."""

    def worked(summary: Sym, arithmetic: Expr) -> Known:
        value = simplified(arithmetic)
        return Known(
            summary, value, kind="result", name=text("{} = {}", tree.equal(summary, arithmetic), value)
        )

    values, places = {x.left: x.right for x in scope.equations}, range(1, scope.listed[s.N] + 1)
    deviations = {}
    for column in columns:
        if values.keys() >= set(cases := [column.at(str(at)) for at in places]):
            yield (mean := worked(s.mean_of(column), tree.add(values[x] for x in cases) / len(cases)))
            deviations[column] = [simplified(values[x] - tree.Group(mean.right)) for x in cases]
    named = _corrected_sums_by_formula(scope)
    for (u, one), (v, other) in product(deviations.items(), repeat=2):
        if summary := named.get(cross_sum(u, v)):
            pairs = zip(one, other, strict=True)
            yield worked(summary, tree.add(x**2 if u == v else x * tree.Group(y) for x, y in pairs))


def _stated(scope: Scope, columns: Sequence[Sym]) -> Iterator[Known]:
    for meaning in scope.meanings:
        symbol, body = meaning.definition.symbol, meaning.definition.body
        if meaning.source != "custom" and isinstance(body, tree.Rows):
            yield from of_matrices.of_own_design(
                symbol, rename(tree.Listing(body.entries), {body.index: "i"}).children
            )
        elif meaning.source != "custom":
            yield definition(symbol, body, is_given=True, is_own=True)
    yield from _of_listed_columns(scope, columns) if scope.listed else ()
    for premise in scope.premises:
        if isinstance(premise, Indicator):
            x = premise.symbol
            yield Known(x**2, x, kind="premise", name=text("{} is 0 or 1", x), is_eager=True, is_given=True)
        elif isinstance(premise, Equation) and premise.source != "custom" and premise.statement.left != s.P:
            yield from quotable(premise.statement, columns)
            yield from _of_named_sums(scope, premise.statement)


def _of_named_sums(scope: Scope, statement: Relation) -> Iterator[Known]:
    """What is said of S₁₂ is said of that sum written out, and the reverse. r₁₂ = 0 says that S₁₂ = 0."""
    for named in (x for x in scope.definitions.values() if x.symbol.name == "S"):
        for one, other in permutations((named.symbol, named.body)):
            if type(one) is type(statement.left) and fingerprint(one) == fingerprint(statement.left):
                name = text("{}", statement)
                yield Known(
                    other, statement.right, kind="premise", name=name, is_eager=True, stated=statement
                )
    ratio = scope.definitions.get(statement.left) if isinstance(statement.left, Sym) else None
    if ratio and isinstance(ratio.body, tree.Div) and is_zero(statement.right):
        name = text("{}, since {}", tree.equal(ratio.body.numerator, 0), statement)
        yield Known(
            ratio.body.numerator, tree.ZERO, kind="premise", name=name, is_eager=True, stated=statement
        )
    elif ratio and isinstance(ratio.body, tree.Div) and getattr(ratio.body.denominator, "name", "") == "sqrt":
        top, (spreads,) = ratio.body.numerator, ratio.body.denominator.children
        name = text("{}", tree.equal(top**2, statement.left**2 * spreads))
        yield Known(top**2, statement.left**2 * spreads, kind="premise", name=name, stated=statement)


def quotable(statement: Relation, columns: Sequence[Sym]) -> Iterator[Known]:
    """The user's equation, turned so that a line can match it, and what follows from it at once."""
    name = text("{}", statement)
    left, right = _oriented(statement)
    commutes = tree.factors_of(left) == tree.factors_of(right)[::-1]
    is_shorter = not commutes and (size(right) <= size(left) or isinstance(left, Sym))
    stated = partial(Known, kind="premise", name=name, stated=statement)
    whole = simplified(statement.left)
    if is_zero(statement.right) and isinstance(whole, tree.Mul) and whole != left:
        yield stated(whole, statement.right, is_eager=True, is_given=True)
    yield stated(left, right, is_eager=is_shorter, is_given=True)
    if not isinstance(right, tree.Num | tree.Filled) and size(right) > 1:
        yield stated(right, left, is_given=True)
    # The prover must show the transposed equation, and so that any prime which is dropped was idle.
    mirrored = tree.equal(simplified(transposed(left)), simplified(transposed(right)))
    squares = sorted((x for x in families(left) if x.shape[0] == x.shape[1] != "1"), key=repr)
    dropped = ({x.T: x for x in group} for group in ((), squares, *([x] for x in squares)))
    for form, other in dict.fromkeys(tree.substitute(mirrored, x).children for x in dropped):
        if shape(left) != SCALAR and isinstance(form, tree.Mul) and form != left:
            yield stated(form, other, is_eager=is_shorter)
    if shape(left) == SCALAR and is_zero(right) and (turned := transposed(left)) != left:
        yield stated(turned, right, is_eager=True)
    match tree.factors_of(left):
        case (tree.Transpose(matrix), *_) if right == matrix.T * matrix and len(left.children) == 5:
            # With a generalized inverse of X′X, the X at either end cancels.
            yield lemma(tree.multiply(left.children[1:]), matrix, is_eager=True, is_shown=True)
            yield lemma(tree.multiply(left.children[:-1]), matrix.T, is_eager=True, is_shown=True)
    for column in (x for x in columns if left == total(x)):
        yield stated(s.mean_of(column), simplified(right / s.N), is_eager=True)


def _oriented(statement: Relation) -> tuple[Expr, Expr]:
    """With one sum, product of matrices or symbol alone on the left."""
    left, right = map(simplified, statement.children)
    if isinstance(left, tree.Num | tree.Filled):
        left, right = right, left
    if shape(left) != SCALAR and any(isinstance(x, tree.Add) for x in summand(left).word):
        left = simplified(multiplied_out(left, lambda _: True))
    terms = summands(left)
    for term in reversed(terms):
        factors = [*(base for base, power in term.powers if power == 1 and base != s.N), *term.word[:1]]
        whole = tree.multiply(term.word) if term.word else factors[-1] if factors else None
        if whole is not None and not isinstance(whole, tree.Add) and whole != left:
            weight = term._replace(word=()) if term.word else term.without(whole)
            others = tree.add([right, *(tree.Neg(x.expr) for x in terms if x is not term)])
            is_safe = all(base == s.N or power < 0 for base, power in weight.powers)
            if is_safe and whole not in others.walk():
                return whole, simplified(weight.to(-1).times(summand(simplified(others))).expr)
    return left, right


def _of_own_symbols(scope: Scope, columns: Sequence[Sym]) -> Iterator[Known]:
    for meaning in scope.meanings:
        symbol = meaning.definition.symbol
        if meaning.source != "custom" and symbol in columns:
            mean = averaged(meaning.definition.body, columns)
            if s.CASE_NUMBER.family in families(mean) <= {s.CASE_NUMBER.family, s.N}:
                yield definition(s.mean_of(symbol), mean, beside=symbol.family)
            elif not any(isinstance(x, tree.Sum) for x in mean.walk()):
                name = text("the mean of the {}", symbol)
                yield lemma(s.mean_of(symbol), mean, name, beside=symbol.family, is_shown=is_zero(mean))
        elif meaning.source != "custom" and symbol.shape[0] == symbol.shape[1] != "1":
            yield lemma(symbol.T, symbol, text("{} is symmetric", symbol), is_eager=True)
            yield lemma(symbol * symbol, symbol, text("{} is idempotent", symbol), is_eager=True)
            rest = tree.Filled("identity", symbol.shape) - symbol
            yield lemma(rest * rest, rest, text("{} is idempotent", rest), is_eager=True, is_shown=True)
    yield from _of_own_projections(scope)
    yield from _of_weighted_means(scope)


def _of_weighted_means(scope: Scope) -> Iterator[Known]:
    for own in (x.definition for x in scope.meanings if x.source != "custom"):
        match own.body:
            case tree.Div(tree.Sum(weighted), tree.Sum(weight)):
                column = simplified(weighted / weight)
                if isinstance(column, Sym):
                    deviations = total(simplified(tree.Group(weight) * (column - own.symbol)))
                    name = text("the weighted deviations from {} sum to zero", own.symbol)
                    yield lemma(deviations, 0, name, is_eager=True, is_shown=True)


def _of_own_projections(scope: Scope) -> Iterator[Known]:
    """A projection may leave another matrix as it is, or send it to zero."""
    own = [x.definition for x in scope.meanings if x.source != "custom"]
    squares = [
        x.symbol for x in own if x.symbol.shape == s.HAT.shape and tree.Inverse in map(type, x.body.walk())
    ]
    letters = sorted(scope.reach(*squares) | {s.DESIGN}, key=repr)
    columns = [x for x in letters if x.shape[0] == "n" != x.shape[1] != "1"]
    pairs = [*product(squares, columns), *permutations([*squares, s.HAT], 2)] if squares else []
    for one, other in pairs:
        for value in (x for x in (other, one, zero(other.shape)) if shape(x) == other.shape):
            fact = lemma(one * other, value, is_eager=True, is_shown=True)
            yield fact
            if other.shape != one.shape:
                yield replace(fact, left=other.T * one, right=simplified(value.T))
