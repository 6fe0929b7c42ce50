"""An inequality is shown by writing the difference of its sides as squares, times what is positive."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import combinations, islice

from derive.document import Text, listed, text
from derive.model import symbols as s
from derive.model.model import Model
from derive.prover.nonnegativity import NOT_NEGATIVE, POSITIVE, Signs
from derive.prover.prover import Prover
from derive.rules import presenting
from derive.rules.derivation import Derivation, Inference, Stage
from derive.rules.deriver import HEAVY, Deriver
from derive.rules.fingerprints import fingerprint
from derive.rules.knowledge import families
from derive.rules.matrix_algebra import cancel_inverse, transposed
from derive.rules.polishing import factored, forms, polished
from derive.rules.quoting import crux
from derive.rules.rule import Link
from derive.rules.search import SIMPLIFY, Line, condensed, reach
from derive.rules.shrinking import between_inverses
from derive.rules.straight_through import worked_through
from derive.rules.strategy import Strategy
from derive.rules.summands import UNIT, joined, simplified, size, summand
from derive.scope.scope import Scope
from numeric.expression import tree
from numeric.expression.indices import unfold
from numeric.expression.shapes import has_matrix, shape
from numeric.expression.tree import SCALAR, Expr, Relation, Sym

_LINES = 500
_RESIDUALS: dict[Expr, Expr] = {s.RESIDUAL: s.Y - s.fitted(s.Y), s.RESIDUALS: s.RESPONSES - s.FITS}
_MOST_GUESSES, _MOST_COMPARED = 24, 3


def _two_predictors(scope: Scope) -> tuple[str, ...]:
    """The numbers of the first two, if there are two."""
    return next((x for x in combinations("123456789", 2) if s.corrected(*x) in scope.definitions), ())


def divisors_of_two_slopes(scope: Scope) -> list[Expr]:
    """With an intercept and without. A comparison of variances takes them to be known as not negative."""
    if not (pair := _two_predictors(scope)):
        return []
    j, k = pair
    one, other = s.X.but(label=j), s.X.but(label=k)
    return [
        s.corrected(j, j) * s.corrected(k, k) - s.corrected(j, k) ** 2,
        _summed(one, one) * _summed(other, other) - _summed(one, other) ** 2,
    ]


def excess(claim: Relation) -> Expr:
    """The side that should be larger, less the other."""
    larger, smaller = claim.children if claim.operator[0] == ">" else claim.children[::-1]
    return larger if smaller == tree.ZERO else tree.Add((larger, tree.Neg(smaller)))


def shown(deriver: Deriver, claim: Relation) -> Derivation | None:
    """A bound on a root, as in r ≤ 1 or −1 ≤ r, is shown for the squares."""
    signs = Signs(deriver.scope)
    larger, smaller = claim.children if claim.operator[0] == ">" else claim.children[::-1]
    if isinstance(smaller, tree.Neg):
        larger, smaller = smaller.operand, larger
    definition = deriver.scope.definitions.get(smaller) if isinstance(smaller, Sym) else None
    nodes = ((definition.body if definition else smaller) + larger).walk()
    has_root = any(isinstance(x, tree.Call) and x.name in ("sqrt", "abs") for x in nodes)
    if has_root and signs.of(larger):
        squared = Relation(_squared(smaller), "<=" if "=" in claim.operator else "<", _squared(larger))
        lead = Stage(deriver.scope, text("It is enough to show that {}.", squared))
        if (found := not_negative(deriver, excess(squared))) and (found := concluded(found, squared, signs)):
            return replace(found, result=claim, stages=(lead, *found.stages))
    found = not_negative(deriver, excess(claim), NOT_NEGATIVE if "=" in claim.operator else POSITIVE)
    return found and concluded(found, claim, signs)


def _squared(side: Expr) -> Expr:
    def of_factor(factor: Expr) -> Expr:
        match factor:
            case tree.Call("sqrt", (square,)):
                return tree.Group(square)
            case tree.Call("abs", (inner,)):
                return inner**2
        return factor**2

    return simplified(tree.multiply(map(of_factor, tree.factors_of(side))))


def not_negative(deriver: Deriver, difference: Expr, least: int = NOT_NEGATIVE) -> Derivation | None:
    """A derivation whose result is: difference = something whose sign shows, and is at least `least`."""
    signs, scope = Signs(deriver.scope), deriver.scope
    own = {x.subject for x in deriver.knowledge.facts if x.is_own}

    def shows(form: Expr) -> bool:
        return signs.of(form) >= least

    def merit(line: Line) -> float | None:
        is_open = any(isinstance(x, tree.MOMENTS | tree.Derivative) for x in line.expr.walk())
        is_evident = shows(line.expr) and own.isdisjoint(families(line.expr))
        return None if is_open and not is_evident else size(line.expr) + line.cost / 2 + 20 * (not is_evident)

    def evident(inner: Deriver) -> Derivation | None:
        strategy = inner.strategy(difference)
        lines.extend(found := reach(strategy, difference, merit, _LINES, good=20))
        # Those in the fewest symbols, above all of unknown sign.
        plainest = sorted(found[6:], key=lambda x: sum(1 + 9 * (not signs.of(y)) for y in families(x.expr)))[
            :4
        ]
        return signed(strategy, [*found[:6], *plainest])

    def signed(strategy: Strategy, found: list[Line]) -> Derivation | None:
        for line in found:
            is_evident = shows(tidy := simplified(line.expr))
            candidates = [tidy] if is_evident else [line.expr, polished(tidy), *forms(line.expr)]
            for form in filter(shows, candidates):
                links = condensed(strategy, line).links or [Link(SIMPLIFY, difference, difference)]
                # A lemma that is the whole argument is derived, and not quoted.
                is_quoted = sum(x.rule is not SIMPLIFY for x in links) == 1 and crux(links)
                if is_quoted and (found_in_full := deriver.prove(difference, form)):
                    return found_in_full
                stage = Stage(scope, (), tuple(presenting.chain(links, form)))
                return Derivation(tree.equal(difference, form), (stage,))
        return None

    lines: list[Line] = []
    moments = [x for x in dict.fromkeys(difference.walk()) if isinstance(x, tree.MOMENTS)]
    if found := evident(deriver) or (deriver.after_finding(moments, evident) if len(moments) <= 2 else None):
        return found
    starts = dict.fromkeys([*(line.expr for line in lines[:4]), simplified(difference)])
    guesses = islice(dict.fromkeys(x for start in starts for x in _guesses(deriver, start)), _MOST_GUESSES)
    prover = Prover()
    true = (x for x in guesses if shows(x) and prover.prove(scope, difference, x))
    compared = (_with_coefficients_found(deriver, x) for x in islice(true, _MOST_COMPARED))
    # A variance must itself be worked out, so a sum of squares is tried first.
    proofs: list[Derivation] = []
    for guess in sorted(compared, key=lambda x: (tree.Variance in map(type, x.walk()), size(x))):
        if found := deriver.within(scope, mentioned=[guess]).prove(difference, guess, set()):
            proofs.append(_introduced(found, guess))
        if found and found.weight <= HEAVY:
            break
    if proofs:
        return min(proofs, key=lambda x: x.weight)
    strategy = deriver.strategy(difference)
    straight = list(worked_through(strategy, difference))
    return signed(strategy, straight[-2:]) or between_inverses(deriver, straight[-1])


def _introduced(derivation: Derivation, guess: Expr) -> Derivation:
    first, *others = derivation.stages
    if others:
        lead = text("The difference of the sides will turn out to be {}. {}", guess, first.lead)
    else:
        lead = first.lead and text("Start from something that cannot be negative.")
    return replace(derivation, stages=(replace(first, lead=lead), *others))


def concluded(derivation: Derivation, claim: Relation, signs: Signs) -> Derivation | None:
    """With the last step, to the claim. None if the claim is strict and the difference may be zero."""
    assert isinstance(derivation.result, Relation)
    form, scope = derivation.result.right, derivation.stages[-1].scope
    if "=" not in claim.operator and signs.of(form) == NOT_NEGATIVE:
        return None
    sign = Inference(Relation(form, ">=" if "=" in claim.operator else ">", tree.ZERO), "sign", (), None)
    # A form in an inverse is not cited where it is all that was to be shown.
    is_all = sum(len(x.inferences) for x in derivation.stages) < 2
    in_inverse = _as_form_in_inverse(form) if is_all else None
    if whole := in_inverse or _as_squared_length(form):
        reason = cancel_inverse.reason if in_inverse else "write as a transpose"
        regrouped = Inference(tree.equal(form, whole), "transpose", (reason,), (form, whole, whole))
        sign = replace(sign, statement=replace(sign.statement, left=whole))
    steps = (*([regrouped] if whole else ()), replace(sign, reason=_why_signed(sign.statement, signs, scope)))
    return replace(derivation, result=claim, stages=(*derivation.stages, Stage(scope, (), steps)))


def _as_form_in_inverse(form: Expr) -> Expr | None:
    """x′A⁻¹x as (A⁻¹x)′A(A⁻¹x)."""
    match form:
        case tree.Mul((tree.Transpose(row), tree.Inverse(Sym() as matrix) as inverse, column)) if (
            row == column
        ):
            return tree.Mul(((inverse * column).T, matrix, tree.Group(inverse * column)))
    return None


def _as_squared_length(form: Expr) -> Expr | None:
    """x′A′Ax as (Ax)′(Ax)."""
    factors = tree.factors_of(form)
    column = tree.multiply(factors[len(factors) // 2 :])
    is_square = len(factors) > 3 and tree.multiply(factors[: len(factors) // 2]) == simplified(
        transposed(column)
    )
    return column.T * tree.Group(column) if is_square else None


def _why_signed(sign: Relation, signs: Signs, scope: Scope) -> Text:
    nodes = list(sign.left.walk())
    middles = [x for term in tree.terms_of(sign.left) for x in _middle(term)]
    if middles := list(filter(signs.of_matrix, dict.fromkeys(middles))):
        kind = "semidefinite" if "=" in sign.operator else "definite"
        return text("{} {} positive {}", listed(list(middles)), "are" if middles[1:] else "is", kind)
    if isinstance(sign.left, tree.Call) and sign.left.name == "tr":
        return text(
            "{} is positive semidefinite, so no entry of its diagonal is negative", sign.left.children[0]
        )
    kinds = {
        "a variance": any(isinstance(x, tree.Variance) for x in nodes),
        "a sum of squares": any(
            isinstance(x, tree.BINDERS) or getattr(x, "name", "").startswith("S") for x in nodes
        ),
        "a square": any(isinstance(x, tree.Pow) for x in nodes),
        "a squared length": any(map(_is_squared_length, nodes)),
    }
    if kinds["a squared length"] and "=" not in sign.operator:
        return ("a squared length is not negative, and is zero only for the zero vector",)
    kind = next((name for name, is_there in kinds.items() if is_there), "")
    if kind and "=" not in sign.operator and not isinstance(sign.left, tree.Add):
        return ("each factor is positive",)
    if not kind:
        subject = "each term" if isinstance(sign.left, tree.Add) else sign.left
        return text("{} is {}", subject, "not negative" if "=" in sign.operator else "positive")
    is_determinant = not set(map(fingerprint, divisors_of_two_slopes(scope))).isdisjoint(
        map(fingerprint, nodes)
    )
    return (f"{kind} is not negative" + ", and the Cauchy–Schwarz inequality" * is_determinant,)


def _middle(term: Expr) -> tuple[Expr, ...]:
    """The M of B′MB."""
    match term:
        case tree.Mul((tree.Transpose(row), matrix, tree.Group(column))) if row == column:
            return (simplified(matrix),)
    word = summand(term).word
    is_sandwich = len(word) % 2 and simplified(transposed(word[0])) == word[-1]
    return (word[len(word) // 2],) if is_sandwich else ()


def _is_squared_length(node: Expr) -> bool:
    match node:
        case tree.Mul((*_, tree.Transpose(row), column)):
            return simplified(row) == simplified(column)
    return False


def _guesses(deriver: Deriver, difference: Expr) -> Iterator[Expr]:
    """By Pythagoras, a squared length less that of a projection is the squared length of what is left."""
    yield from _length_of_gap(deriver, difference)
    yield from _of_quadratic_form(difference)
    match tree.terms_of(difference):
        case (tree.ONE, tree.Neg(tree.Div(part, whole))):
            yield from (x / whole for x in _of_quadratic_form(simplified(whole - part)))
        case (tree.Div(larger, whole), tree.Neg(tree.Div(smaller, same))) if same == whole:
            yield from (x / whole for x in _of_quadratic_form(larger - smaller))
    if s.LEVERAGE in difference.walk():
        # The squared lengths of a row of H and of its parts.
        hij = s.LEVERAGE.at("i", "j")
        apart = tree.SumExcept(hij**2, "j", s.N, "i")
        yield from (apart, (1 - s.LEVERAGE) ** 2 + apart)
        yield from (s.over_cases(x**2, "j") for x in (hij, hij - 1 / s.N))
    if isinstance(deriver.model, Model) and len(deriver.model.slopes) == 2:
        yield from _extra_sums(deriver.model, deriver.scope)
    yield from _lengths_left_over(deriver, difference)


def _extra_sums(model: Model, scope: Scope) -> Iterator[Expr]:
    """What one of two predictors adds to SSR, and to R²."""
    for slope, other in zip(model.slopes, _two_predictors(scope)[::-1], strict=False):
        extra = slope.estimate**2 * tree.Group(divisors_of_two_slopes(scope)[0]) / s.corrected(other, other)
        yield from (extra, simplified(extra / s.S_YY))


def _length_of_gap(deriver: Deriver, difference: Expr) -> Iterator[Expr]:
    """c‖u − w‖² for c‖u‖² − c‖w‖²"""
    match tree.terms_of(difference):
        case (first, tree.Neg(last)):
            weight, length = summand(first).split(lambda x: isinstance(x, tree.Sum) or _is_error_sum(x))
            weight = UNIT if length == UNIT else weight
            one, other = (_as_length(deriver, weight.to(-1).times(summand(x)).expr) for x in (first, last))
            if one and other and one[0] is other[0] and shape(one[1]) == shape(other[1]):
                gap = simplified(tree.substitute(tree.Add((one[1], tree.Neg(other[1]))), _RESIDUALS))
                yield weight.times(summand(one[0](gap, gap))).expr


def _is_error_sum(node: Expr) -> bool:
    return isinstance(node, Sym) and node.name == "SSE"


def _of_quadratic_form(difference: Expr) -> Iterator[Expr]:
    terms = list(map(summand, tree.terms_of(difference)))
    if len(ends := {(*x.word[:1], *x.word[-1:]) for x in terms}) == 1 and (end := ends.pop()):
        # x′Mx is the squared length of Mx, if M is symmetric and idempotent.
        unit = tree.Filled("identity", (shape(end[1])[0],) * 2)
        middle = joined(x._replace(word=x.word[1:-1] or (unit,)) for x in terms)
        yield _multiplied(middle * end[1], middle * end[1])
        if isinstance(middle, tree.Variance):
            yield tree.Variance(end[0] * middle.operand)
        match tree.terms_of(middle):
            case (tree.Variance(worse), tree.Neg(tree.Variance(better))):
                # By Pythagoras again, if the better estimator is uncorrelated with the difference.
                yield tree.Variance(end[0] * (worse - better))
            case (tree.Variance(whole), tree.Neg(tree.Mul((*weights, tree.Covariance(known, same))))):
                # What is left of a vector once it has been regressed on another.
                rest = whole - tree.multiply([*weights, known])
                yield from [tree.Variance(end[0] * rest)] * (same == whole)


def _lengths_left_over(deriver: Deriver, difference: Expr) -> Iterator[Expr]:
    """Of each vector in it, once its projection on another is taken off."""
    lengths = {x: found for x in dict.fromkeys(difference.walk()) if (found := _as_length(deriver, x))}
    whole = summand(factored(difference))
    above = whole._replace(powers=tuple(x for x in whole.powers if x[1] > 0)).expr
    below = tree.multiply(base**-power for base, power in whole.powers if power < 0)
    for node, (inner_product, vector) in reversed(lengths.items()):
        at_one, at_zero = (tree.substitute(above, {node: value}) for value in (tree.ONE, tree.ZERO))
        weight = polished(factored((tree.Group(at_one) - tree.Group(at_zero)) / below))
        others = [x for kind, x in lengths.values() if kind is inner_product and x != vector]
        bases = [[x] for x in others]
        if inner_product is _summed:
            centred = s.X - s.mean_of(s.X)
            bases += [[tree.ONE], [centred], [s.X], [tree.ONE, centred]]
        for basis in bases:
            shadows = (tree.Group(inner_product(vector, x) / inner_product(x, x)) * x for x in basis)
            rest = tree.Add((vector, *map(tree.Neg, shadows)))
            length = inner_product(rest, rest)
            yield tree.Group(weight) * tree.Group(length) if has_matrix(weight) else weight * length


def _summed(left: Expr, right: Expr) -> Expr:
    return s.over_cases(left**2 if left == right else left * right)


def _covaried(left: Expr, right: Expr) -> Expr:
    return tree.Variance(left) if left == right else tree.Covariance(left, right)


def _multiplied(left: Expr, right: Expr) -> Expr:
    return left.T * right


def _as_length(deriver: Deriver, node: Expr) -> tuple[Callable[[Expr, Expr], Expr], Expr] | None:
    """The inner product and the vector of which this is the squared length."""
    if node == s.SSE:
        return _summed, s.RESIDUAL
    if isinstance(node, Sym) and node.name in ("S", "SSE") and node in deriver.scope.definitions:
        definition = deriver.scope.definitions[node]
        return _as_length(
            deriver, unfold(node, definition) if node != s.S_YY else s.over_cases((s.Y - s.mean_of(s.Y)) ** 2)
        )
    match node:
        case tree.Sum(tree.Pow(base, tree.TWO), "i"):
            return _summed, base
        case tree.Variance(operand) if shape(operand) == SCALAR:
            return _covaried, operand
        case tree.Mul((tree.Transpose(left), right)) if left == right and shape(node) == SCALAR:
            return _multiplied, left
    return None


def _with_coefficients_found(deriver: Deriver, guess: Expr) -> Expr:
    """Each projection's coefficient, which is in brackets, in its simplest form."""

    def worked(node: Expr) -> Expr:
        if isinstance(node, tree.Group) and isinstance(node.inner, tree.Div):
            found = deriver.within(deriver.scope, mentioned=[node]).find(node.inner, 150, may_quote=True)
            is_shorter = found is not None and size(found.result.children[1]) < size(node)
            return found.result.children[1] if found and is_shorter else node
        return node.map(worked)

    return simplified(worked(guess))
