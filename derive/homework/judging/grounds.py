"""The grounds for calling a false link wrong: a repair, plain algebra, its neighbours or a fixed model."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise, product

from derive.homework.judging import (
    diagnosis,
    implicit_definitions,
)
from derive.homework.judging.bench import Bench
from derive.homework.judging.diagnosis import Repair
from derive.homework.judging.reading_search import Tried
from derive.homework.reading import random_letters
from derive.homework.reading.claims import Claim
from derive.homework.reading.cues import MATRIX_PROPERTIES
from derive.homework.reading.link_reading import Reading
from derive.homework.reading.links import Link
from derive.homework.reading.premises import Premises, latest_hypothesis
from derive.homework.reading.record import Said
from derive.homework.reading.senses import is_free, is_opaque, may_be_symmetric, mean
from derive.homework.reading.spelled import (
    TRANSPOSES,
    differing,
    families,
    has_data_put_in,
    has_moment,
    head_of,
    is_call,
    is_numeric,
    is_zero,
    kinds,
    outline,
    parted,
    size,
    stem,
    symbols_in,
    ungrouped,
)
from derive.homework.reading.statistics import is_statistic
from derive.model import symbols as s
from derive.notation.symbol_boxes import is_word
from derive.syntax.tokens import Unreadable
from numeric.expression import tree
from numeric.expression.indices import free_indices
from numeric.expression.shapes import has_matrix, shape
from numeric.expression.tree import Expr, Sym
from numeric.witness import Unsupported

_LONGEST_DETOUR = 3
_TURNED_DESIGN = tree.call("transpose", Sym("X")) * Sym("beta")


def is_telling(link: Link, repair: Repair, is_definable: bool) -> bool:
    """Whether a repair shows a slip, and not a loose or a deliberate difference."""
    senses = repair.reading.senses
    is_no_choice = repair.slip.name == diagnosis.SIGN.name or repair.slip.is_of_matrices
    is_own_choice = is_definable and senses.subject in senses.guessed and not is_no_choice
    is_own_choice &= not implicit_definitions.is_of_statistic(link)
    return not (
        is_own_choice or is_another_case(link, repair) or (_is_loose(link, repair) and not link.survey.fixed)
    )


def _is_loose(link: Link, repair: Repair) -> bool:
    """Whether it mends what people often write on purpose."""
    before = set(repair.reading.parses[repair.side].walk())
    after = set(repair.sides[repair.side].walk())
    is_sign = repair.slip.name == diagnosis.SIGN.name
    if (link.sign == "≈" and not is_sign) or (
        _redefines(link, repair) and (not is_sign or _follows_case(link))
    ):
        return True
    senses = repair.reading.senses
    if _sets_unknown_to_zero(repair.reading):
        return True
    is_forced = any(x.is_last_resort for x in repair.reading.choices.taken.values())
    is_guessed = bool(senses.guessed) and repair.reading.standing == "conditional"
    if not is_sign and (senses.merges_names or is_forced or is_guessed):
        return True
    if {x.name for x in link.statement.symbols} <= {"p", "k"} and not link.survey.fixed:
        return True  # Nothing shows that they count parameters.
    is_of_symbols = repair.slip.name in ("a hat or a bar", "the wrong symbol")
    guesses = senses.guessed - {senses.subject}
    if any(map(is_statistic, guesses)) or (is_of_symbols and any(x.accent for x in guesses)):
        return True
    has_other_laws = "other errors" in link.survey.cues or link.survey.curved_fits or _takes_first_case(link)
    if has_other_laws and not is_sign and any(map(has_moment, repair.sides)):
        return True
    if not is_sign and (_may_have_unit_length(link) or _has_intercept_apart(link) or _absorbs_terms(link)):
        return True
    if repair.slip.name == "a square" and _squares_unknown_matrix(repair):
        return True  # It may be idempotent.
    if not is_sign and senses.subject and _may_be_weighted(link, senses.subject):
        return True
    if repair.slip.name in ("a square", "a lost square root") and link.run[-1] == tree.ONE:
        return True  # 1 is its own square.
    match repair.slip.name:
        case "an estimate for its parameter":
            return True
        case "the wrong degrees of freedom":
            # The maximum likelihood estimate of σ² has the divisor n.
            return senses.subject == Sym("sigma", accent="hat", mark="2") and not link.survey.fixed
        case "a dropped factor" | "an extra factor" | "a square" | "brackets":
            # A letter that goes altogether may have been a function, or a constant that is 1.
            lost = {x for x in before - after if isinstance(x, Sym)} - {s.N} or _uses_unknown(repair.reading)
            if any(isinstance(x, Sym) and x.name.istitle() and is_word(x) for x in after - before):
                return True
            is_standardized = "centered" in link.survey.cues and any(
                isinstance(x, tree.Expectation) for x in before - after
            )
            return repair.reading.is_simplified or bool(lost) or is_standardized
        case "a sum sign":
            # |β| stands for the sum of the |βⱼ|.
            entries = (x for x in before if isinstance(x, Sym) and x.label in ("j", "k"))
            return any(x.but(label="") in link.statement.symbols for x in entries)
        case "a lost term":
            return link.at == 0 and not isinstance(link.sides[0], tree.Add | tree.Mul)
        case "a sign":
            # An absolute value is taken case by case, and an equation for a square leaves its root to choose.
            is_root = repair.reading.standing == "conditional" and any(is_call(x, "sqrt") for x in link.sides)
            return is_root or "abs" in kinds(repair.reading.claim_that(*repair.sides).left)
        case "a hat or a bar":
            # The y of a line's equation.
            return not before.isdisjoint(map(Sym, "yY")) and not any("Sum" in kinds(x) for x in repair.sides)
        case "a transpose":
            # In X′β, X may hold the predictors of one case.
            is_one_case = not link.survey.fixed and outline(_TURNED_DESIGN) in map(outline, before - after)
            return is_one_case or any(
                is_call(x, *TRANSPOSES) and may_be_symmetric(x.children[0]) for x in before ^ after
            )
    return False


def _sets_unknown_to_zero(reading: Reading) -> bool:
    """A 0 is written in place of one moment of unknown letters, which may be a fact about them."""
    old, new = differing(*reading.parses)
    is_term = old != ungrouped(reading.parses[0]) and has_moment(old)
    return is_term and is_zero(new) and reading.senses.has_unknowns


def _may_have_unit_length(link: Link) -> bool:
    """Beside singular vectors or an orthonormal basis, uⱼ′uⱼ may be dropped as 1."""
    products = (x.factors for side in link.read_sides() for x in side.walk() if isinstance(x, tree.Mul))
    return "orthogonal" in link.survey.cues and any(
        isinstance(other, Sym) and other.label and is_call(one, *TRANSPOSES) and one.children == (other,)
        for factors in products
        for one, other in pairwise(factors)
    )


def _has_intercept_apart(link: Link) -> bool:
    """Beside β₀, the X of Xβ has no column of ones, and so is not the design as it was read."""
    has_product = any(outline(x) == Sym("X") * Sym("beta") for x in link.statement.nodes)
    return has_product and any((x.name, x.label) == ("beta", "0") for x in link.statement.symbols)


def _absorbs_terms(link: Link) -> bool:
    """A c that is added to both sides may take in whatever is constant."""
    constants = {Sym("c"), Sym("C"), Sym("const"), Sym("constant")}
    return all(
        not constants.isdisjoint(tree.terms_of(x)) and isinstance(x, tree.Add) for x in link.read_sides()
    )


def _squares_unknown_matrix(repair: Repair) -> bool:
    parts = differing(*repair.reading.parses)
    if not any(isinstance(x, tree.Pow) and outline(x.base) == outline(y) for x, y in (parts, parts[::-1])):
        return False
    claim = repair.reading.claim_that(*parts)
    return shape(claim.left) != tree.SCALAR and size(claim.left) > 4 and any(claim.unknowns)


def _takes_first_case(link: Link) -> bool:
    """In ΣE(Xᵢ²) = nE(X₁²) it stands for each, since all have one distribution."""
    inside = [x for operand in random_letters.operands(link.statement) for x in symbols_in(operand)]
    return any(x.label == "1" and x.but(label="i") in inside for x in inside)


def _may_be_weighted(link: Link, subject: Sym) -> bool:
    """An estimate need not be that of plain least squares where the errors are not the usual ones."""
    said = (x.statement for x in link.survey.record.in_problem(link.survey.number, "moment"))
    varies = any(x.name in "xXw" for statement in said for x in statement.symbols)
    is_estimate = (subject.name, subject.accent) == ("beta", "hat") or subject.name == "b"
    return is_estimate and varies and not link.survey.shows_matrices(link.statement)


def _uses_unknown(reading: Reading) -> bool:
    """It has unknown letters, and the part that changes gains or loses one. That may be a fact about it."""
    parts = differing(*reading.parses)
    if parts == tuple(map(ungrouped, reading.parses)):
        return False
    one, other = ({stem(x) for x in symbols_in(side)} for side in parts)
    unknowns = [typed for x, typed in reading.senses.spellings.items() if is_free(x)]
    weights = {x.name for x in unknowns if x.indices} & {x.name for x in one}
    return bool(weights and one != other) or any(x.name == y.name for x in unknowns for y in one ^ other)


def _redefines(link: Link, repair: Repair) -> bool:
    """Its left side has only the meaning that the student gave it, perhaps for another situation."""
    left, record = link.sides[0] or tree.ZERO, link.survey.record
    head = head_of(left)
    earlier = record.about(stem(head.symbol)) if head else record.by_outline.get(outline(left), [])
    is_firm = head is not None and repair.reading.senses.is_firm(head.symbol)
    return link.at == 0 and not is_firm and any(x.kind == "definition" for x in earlier)


def _follows_case(link: Link) -> bool:
    """As in "when x < 0, …"."""
    sentence = link.statement.formula.sentence
    return any(x.role == "condition" and x.formula.sentence == sentence for x in link.survey.statements)


def is_another_case(link: Link, repair: Repair) -> bool:
    """After u = v, u = −v is more likely a second case than a slip if it is short or follows "or"."""
    left, right = map(size, repair.sides)
    is_short = left < 7 and (
        (len(link.run) == 2 and right < 5 and not isinstance(repair.sides[1], tree.Add))
        or is_numeric(repair.sides[1])
    )
    has_own = repair.reading.standing == "conditional" or any(
        isinstance(x.label, Said) for x in repair.reading.choices.taken.values()
    )
    head = head_of(link.sides[0])
    if link.at == 0 and link.statement.formula.lead.strip(" ,") in ("and", "or") and has_own:
        return True
    return is_short and (
        has_own or (head is not None and bool(repair.reading.senses.said(parted(head.symbol))))
    )


def may_be_true(tried: Tried) -> bool:
    """No data could be tried in it, and it is the likeliest reading, is what was assumed, or has unknowns."""
    is_untried = isinstance(tried.fault, Unsupported) and not tried.is_nonconforming
    labels = (x.label for x in tried.reading.choices.taken.values())
    is_assumed = any(
        y.statement.role == "assumption" for x in labels if isinstance(x, Premises) for y in x.said
    )
    return is_untried and (
        not tried.cost or is_assumed or tried.reading.is_at_solution or has_unknowns(tried)
    )


def has_unknowns(tried: Tried) -> bool:
    return tried.reading.senses.has_unknowns or bool(tried.claim and any(tried.claim.unknowns))


def is_understood(link: Link, best: Tried) -> bool:
    """The instructor's model gives its symbols their meaning, and nothing in the work points to another."""
    survey, statement = link.survey, link.statement
    is_other_model = (
        link.at == 0 and implicit_definitions.kind(link, best) == "model" and not latest_hypothesis(survey)
    )
    is_other_model &= any(x.name in ("beta", "epsilon", "u") for x in statement.symbols)
    is_other_fit = any(x.accent == "hat" and x.name in ("pi", "p") for x in statement.symbols)
    redefined = (
        x.head.symbol
        for x in survey.record.in_problem(survey.number, "definition", "model")
        if x.head and x.statement not in survey.stated
    )
    is_other_fit |= any(x.name in ("y", "Y") and not (x.accent or x.mark) for x in redefined) and any(
        x.accent == "hat" for x in statement.symbols
    )
    is_guessed = any(map(is_statistic, best.reading.senses.guessed)) or best.reading.senses.is_sampled
    is_constrained = link.has_derivative and any(
        all(x.name == "beta" for x in said.statement.symbols)
        for said in survey.record.in_problem(survey.number, "condition")
    )
    is_other_fit |= statement.role == "definition" or is_constrained
    is_unsure = is_other_model or is_other_fit or is_guessed or survey.has_unread_derivative
    return bool(survey.fixed) and not is_unsure


def is_plain_algebra(link: Link, best: Tried, bare: Sequence[Tried]) -> bool:
    """Both sides are about the same things, and nothing in the problem may have said more about them."""
    reading, survey = best.reading, link.survey
    left, right = ({stem(x) for x in symbols_in(side)} for side in reading.parses)
    # A term may be added and taken away again.
    added = {x for x in right - left if x.name in ("x", "X", "y", "Y") and x.accent}
    are_sums = all("Sum" in kinds(x) for x in reading.parses) and not any(map(_is_of_fit, left))
    right -= added if are_sums else set()
    if (
        left != right
        or link.sign == "≈"
        or "approximate" in survey.cues
        or _absorbs_terms(link)
        or any(map(has_data_put_in, reading.parses))
        or _follows_from_supposition(link)
        or any(map(_has_loose_index, (reading.claim.left, reading.claim.right)))
        or reading.senses.is_sampled
        or not left.isdisjoint(map(Sym, "ij"))
        or (reading.senses.guessed and not any(x.is_closed for x in bare))
        or reading.is_simplified
        or not left.isdisjoint(survey.unclear)
        or _uses_unknown(reading)
        or _may_use_property(best)
        or any(map(is_opaque, families(reading.claim.left) ^ families(reading.claim.right)))
    ):
        return False
    is_fitted = any(map(_is_of_fit, left))
    if survey.unclear and any(map(has_moment, reading.parses)) and has_matrix(reading.claim.left):
        return False
    has_unknowns = best.claim is not None and any(best.claim.unknowns)
    is_in_chain = link.at > 0 or not any(
        has_moment(x) or has_matrix(x) for x in (reading.claim.left, reading.claim.right)
    )
    return (not is_fitted and not has_unknowns) or (is_in_chain and not any(map(head_of, reading.parses)))


def _follows_from_supposition(link: Link) -> bool:
    """In A = B ⟹ C = D, where A = B was taken as it stands, C = D need be no identity."""
    is_supposed = any(x.statement is link.statement_before for x in link.survey.record.said[-2:])
    return link.at == 0 and link.statement.formula.follows_arrow and is_supposed


def _has_loose_index(side: Expr) -> bool:
    """An index that is both summed over and free shows a sum that was meant to reach further."""
    return any(x.index in free_indices(side) for x in side.walk() if isinstance(x, tree.Sum))


def _is_of_fit(symbol: Sym) -> bool:
    return symbol.accent == "hat" or symbol.name in ("e", "b", "u", "epsilon")


def as_share(weight: Sym) -> Expr:
    return weight / s.over_cases(weight.at("i"))


def as_deviation(value: Sym) -> Expr:
    return value - mean(value)


def as_indicator(value: Sym) -> Expr:
    return tree.Relation(as_deviation(value), ">", tree.ZERO)


def holds_with(bench: Bench, claim: Claim, column: Sym, change: Callable[[Sym], Expr]) -> bool:
    def changed(expr: Expr) -> Expr:
        if isinstance(expr, Sym) and expr.family == column:
            return tree.Group(change(expr))
        return expr.map(changed)

    with suppress(Unsupported):
        return bench.is_identity(replace(claim, left=changed(claim.left), right=changed(claim.right)))
    return False


def has_unknown_under_root(claim: Claim) -> bool:
    roots = (x for side in (claim.left, claim.right) for x in side.walk() if is_call(x, "sqrt"))
    return any(is_free(symbol) for root in roots for symbol in families(root))


def has_stated_signs(link: Link) -> bool:
    """Whether the problem says of each letter under a root or between bars that it is not negative.

    That says nothing of a difference or a logarithm of such letters.
    """
    roots = [x for side in link.read_sides() for x in side.walk() if is_call(x, "sqrt", "abs")]
    inside = (x for root in roots for x in root.children[0].walk())
    if any(isinstance(x, tree.Neg | tree.Call) for x in inside):
        return False
    letters = {stem(x) for root in roots for x in symbols_in(root) if x.name not in ("n", "S", "sigma")}
    bounds = (
        x for x in link.survey.statements if x.relations[0].text in (">", ">=") and x.side(1) == tree.ZERO
    )
    return bool(letters) and letters <= {stem(y) for x in bounds if isinstance(y := x.side(0), Sym)}


def detour(bench: Bench, link: Link, tried: Iterable[Tried]) -> Tried | None:
    """A reading in which A = B = C has A equal to C. B is made of their letters, so it was understood."""
    statement, (start, middle) = link.statement, link.sides
    if start is None or middle is None or head_of(middle) or link.sign == "≈":
        return None
    later = [x for x in statement.run_of(link.at) if link.at + 1 < x <= link.at + _LONGEST_DETOUR]
    for attempt, end in product(tried, filter(None, map(statement.side, later))):
        letters = {stem(x) for side in (start, end) for x in symbols_in(side)}
        if letters.issuperset(map(stem, symbols_in(middle))) and _is_read_whole(bench, attempt):
            with suppress(Unreadable, Unsupported):
                if bench.is_identity(attempt.reading.claim_that(attempt.reading.parses[0], end)):
                    return attempt
    return None


def _is_read_whole(bench: Bench, tried: Tried) -> bool:
    """Nothing in it is unknown or left out, and its right side has not come to nothing."""
    if tried.reading.is_simplified or tried.is_nonconforming:
        return not tried.reading.is_simplified
    if tried.claim is None or not tried.is_closed or tried.has_opaque or _may_use_property(tried):
        return False
    return not bench.trials.vanishes(replace(tried.claim, left=tried.claim.right))


def _may_use_property(tried: Tried) -> bool:
    """It has unknown matrices, in a problem where some are symmetric, idempotent or orthogonal."""
    unknowns = (x for side in (tried.claim.unknowns if tried.claim else ()) for x in side)
    has_property = not tried.reading.link.survey.cues.isdisjoint(MATRIX_PROPERTIES)
    return has_property and any(x.shape != tree.SCALAR for x in unknowns)
