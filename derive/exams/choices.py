"""Multiple choice. Each distractor is what a known slip makes of the solution's own formula."""

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from itertools import chain, islice, zip_longest
from typing import NamedTuple

from derive.document import Document, Text, text
from derive.exams.chains import Chain, chains_of
from derive.exams.paper import Asked, Choice
from derive.model import symbols as s
from derive.model.isolating import is_nonnegative, leaves
from derive.notation.numbers import number
from derive.notation.plain import plain
from derive.slips import SLIPS, Slip
from numeric import balls, tree
from numeric.errors import InputError
from numeric.randomness import Stream
from numeric.tree import Expr, Relation, Sym
from numeric.witness import Evaluator, Unsupported, World

_LEAST_GAP = Fraction(2, 100)
"""A distractor must be further than this from every other choice, so that rounding cannot decide."""
_MOST_VARIANTS = 12


class _Distractor(NamedTuple):
    slip: Slip
    formula: Expr
    content: Expr
    values: tuple[Fraction, ...] = ()


def numeric_choices(
    solution: Document, asked: Sequence[Asked], rows: int | None, count: int, stream: Stream
) -> tuple[Choice, ...]:
    is_interval = [found.key.rpartition(".")[2] for found in asked] == ["low", "high"]
    if not (is_interval or len(asked) == 1) or any(isinstance(found.value, str) for found in asked):
        raise InputError(
            "'choices' needs one number or one interval, so set 'ask' to one of: "
            f"{', '.join(x.key.removesuffix('.low') for x in asked if not x.key.endswith('.high'))}."
        )
    right = tuple(Fraction(found.value) for found in asked)
    chains = chains_of(solution.steps)
    known = _known_values(chains) | ({s.N: tree.as_expr(rows)} if rows else {})
    formulas = {x.members[0]: formula for x in chains if (formula := _formula(x)) is not None}
    sources = [
        x
        for x in chains
        if x.members
        and x.members[0] in formulas
        and _is_near(_values(x.members[-1], {}), right, Fraction(1, 1000))
    ]
    if not sources:
        raise InputError(
            f"The solution takes '{asked[0].key}' from no formula, so no slip can make distractors. "
            "Set 'ask' to another answer."
        )
    subject, shown = sources[0].ends
    formula = formulas[subject]
    known |= _substituted(sources[0])
    # A slip may also lie one step back, as the wrong divisor in MSE does.
    deeper = tree.substitute(
        formula,
        {
            x: tree.Group(body) if isinstance(body, tree.Add) else body
            for x, body in formulas.items()
            if x != subject
        },
    )
    deepest = tree.substitute(deeper, {x: body for x, body in formulas.items() if x == s.MSE})
    versions = [
        x
        for x in dict.fromkeys([formula, deeper, deepest])
        if _is_near(_values(x, known), right, Fraction(1, 100))
    ]
    taken: list[_Distractor] = []
    found = [(slip, mistaken, _values(mistaken, known)) for slip, mistaken in _mistakes(versions, subject)]
    # An answer that is far too large or small tempts nobody, so it is a last resort.
    size = max(map(abs, right))
    found.sort(key=lambda item: not size / 20 < max(map(abs, item[2]), default=0) < size * 20)
    for slip, mistaken, values in found:
        is_plausible = (
            bool(values) and list(values) == sorted(values) and (values[0] > 0 or not is_nonnegative(subject))
        )
        is_plausible &= subject not in (s.R2, s.R2_ADJUSTED) or all(0 < value < 1 for value in values)
        if is_plausible and not any(
            _is_near(values, other, _LEAST_GAP) for other in (right, *(x.values for x in taken))
        ):
            content = tree.Listing(tuple(map(number, values)), "[]") if is_interval else number(values[0])
            taken.append(_Distractor(slip, mistaken, content, values))
            if len(taken) == count - 1:
                break
    content = tree.Listing(tuple(map(number, right)), "[]") if is_interval else number(right[0])
    return _shuffled(content, text("Right: {}.", tree.equal(formula, shown)), taken, count, stream)


def symbolic_choices(
    solution: Document, differ: Callable[[Expr, Expr], bool], count: int, stream: Stream
) -> tuple[Expr, tuple[Choice, ...]]:
    """The quantity that is asked for, and formulas for it. `differ` needs a counterexample to say yes."""
    boxed = [x for x in chains_of(solution.steps) if x.members and x.steps[-1].boxed]
    if not boxed:
        raise InputError("This topic boxes no formula without numbers, so 'choices' needs data or figures.")
    subject, formula = max(reversed(boxed), key=lambda x: sum(1 for _ in x.ends[1].walk())).ends
    taken: list[_Distractor] = []
    for slip, mistaken in _mistakes([formula], subject):
        if all(
            plain(mistaken) != plain(other) and differ(mistaken, other)
            for other in (formula, *(x.formula for x in taken))
        ):
            taken.append(_Distractor(slip, mistaken, mistaken))
            if len(taken) == count - 1:
                break
    return subject, _shuffled(formula, text("Right."), taken, count, stream)


def _mistakes(formulas: Sequence[Expr], subject: Expr) -> Iterator[tuple[Slip, Expr]]:
    """One of each kind of slip in turn, so that the distractors differ in kind."""
    kinds = [
        [(slip, x) for formula in formulas for x in islice(slip.mistakes(formula, subject), _MOST_VARIANTS)]
        for slip in SLIPS
    ]
    return filter(None, chain.from_iterable(zip_longest(*kinds)))


def _shuffled(
    right: Expr, why: Text, taken: list[_Distractor], count: int, stream: Stream
) -> tuple[Choice, ...]:
    if len(taken) < count - 1:
        raise InputError(
            f"The known slips give only {len(taken)} clearly different wrong answers, and 'choices' "
            f"needs {count - 1}."
        )
    choices = [Choice((right,), True, why)]
    for slip, formula, _, values in taken:
        source = text(" It comes from {}.", formula) if values else ()
        choices.append(
            Choice((taken[len(choices) - 1].content,), False, (f"The slip is {slip.name}.", *source))
        )
    return tuple(stream.sample(choices, len(choices)))


def _is_number(expr: Expr) -> bool:
    return isinstance(expr, tree.Num) or (isinstance(expr, tree.Neg) and _is_number(expr.operand))


def _formula(found: Chain) -> Expr | None:
    """The last member in symbols of a chain that ends in a number."""
    symbolic = [x for x in found.members if any(isinstance(node, Sym) for node in x.walk())]
    is_worked = bool(symbolic) and found.steps[-1].status == "computed" and symbolic[-1] != found.members[-1]
    return (
        symbolic[-1] if is_worked and (leaves(symbolic[-1]) != symbolic[-1:] or len(symbolic) > 1) else None
    )


def _known_values(chains: list[Chain]) -> dict[Expr, Expr]:
    known: dict[Expr, Expr] = {}
    for found in chains:
        statement = found.steps[0].statement
        listed = statement.items if isinstance(statement, tree.Listing) else ()
        ends = [x.children for x in listed if isinstance(x, Relation)] + [found.ends] * bool(found.members)
        known |= _substituted(found) | {left: right for left, right in ends if _is_number(right)}
    return known


def _substituted(found: Chain) -> dict[Expr, Expr]:
    """The values in a chain's line of numbers, which has the shape of its formula."""

    def paired(formula: Expr, numbers: Expr) -> Iterator[tuple[Expr, Expr]]:
        if leaves(formula) == [formula]:
            yield from [(formula, numbers)] * _is_number(numbers)
        elif type(formula) is type(numbers) and len(formula.children) == len(numbers.children):
            for pair in zip(formula.children, numbers.children, strict=True):
                yield from paired(*pair)

    formula = _formula(found)
    return (
        dict(paired(formula, found.members[found.members.index(formula) + 1])) if formula is not None else {}
    )


def _values(formula: Expr, known: dict[Expr, Expr]) -> tuple[Fraction, ...]:
    """Empty where it cannot be evaluated."""
    if isinstance(formula, tree.PlusMinus):
        formula = tree.column([formula.center - formula.margin, formula.center + formula.margin])
    elif isinstance(formula, tree.Listing):
        formula = tree.column(formula.items)
    try:
        data = Evaluator(World()).evaluate(tree.substitute(formula, known)).data
    except Unsupported:
        return ()
    return (
        tuple(map(balls.fraction, data.flat))
        if all(x.is_finite() and abs(x) < 1e30 for x in data.flat)
        else ()
    )


def _is_near(values: Sequence[Fraction], others: Sequence[Fraction], share: Fraction) -> bool:
    scale = abs(others[-1] - others[0]) or abs(others[0])
    return len(values) == len(others) and all(
        abs(a - b) <= share * max(scale, abs(b) * (share < _LEAST_GAP))
        for a, b in zip(values, others, strict=True)
    )
