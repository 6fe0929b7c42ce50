"""Whether a false link is meant to introduce something, and how later links may then use it."""

from derive.homework.judging import explicit_definitions
from derive.homework.judging.reading_search import Tried
from derive.homework.reading import customs, named_formulas, roles
from derive.homework.reading.claims import Claim
from derive.homework.reading.links import Link
from derive.homework.reading.premises import latest_hypothesis
from derive.homework.reading.record import Kind, Said
from derive.homework.reading.senses import is_free
from derive.homework.reading.spelled import (
    has_decimals,
    has_moment,
    head_of,
    is_call,
    is_evidently_random,
    is_mentioned,
    is_numeric,
    kinds,
    literals,
    parted,
    size,
    stem,
    symbols_in,
    ungrouped,
)
from derive.model import symbols as s
from derive.syntax.token_spellings import GREEK_NAMES
from numeric.expression import tree
from numeric.expression.tree import Sym

_SHARED_LETTERS = ("F", "t", "e", "h", "H", "s", "sigma")
"""They mean much the same in every course, though a student may take one for something else."""


def states_model(link: Link) -> bool:
    """Beside the instructor's model, another is a claim unless it is supposed or only has other letters."""
    survey, statement = link.survey, link.statement
    if link.at or statement not in survey.stated:
        return False
    if not survey.fixed or statement.role in ("assumption", "definition"):
        return True
    return survey.stated[statement].model.mean == survey.fixed.mean and not latest_hypothesis(survey)


def equates_symbols(link: Link, best: Tried) -> bool:
    """x̄ = ȳ and β₁ = β₂ are conditions. SSE = SSTO is a claim, unless the words before it say otherwise."""
    heads = [head_of(x.children[0] if isinstance(x, tree.MOMENTS) else x) for x in link.sides]
    if not all(heads) or (link.survey.fixed and link.statement.role == "claim"):
        return False
    # A mean may be supposed to be anything, but its variance is a result.
    is_spread = any(isinstance(x, tree.Variance) for x in link.sides)
    statistics = (x.symbol for x in heads if x and (is_spread or x.symbol.accent != "bar"))
    return not any(map(best.reading.senses.is_firm, statistics)) and not is_moment_of_estimate(link, best)


def lists_constraints(link: Link) -> bool:
    """Σu² = Σw² = 1 says two things of the data. No algebra leads from one plain sum to another."""
    *sums, value = link.run
    is_plain = all(isinstance(x, tree.Sum) and "Add" not in kinds(x) and not has_moment(x) for x in sums)
    is_of_fit = any(is_evidently_random(x) or x.name == "h" for side in sums for x in symbols_in(side))
    return len(sums) > 1 and is_plain and not is_of_fit and value in (tree.ZERO, tree.ONE)


def is_moment_of_estimate(link: Link, best: Tried) -> bool:
    """It follows from the model, and so cannot be chosen."""
    moments = (x for x in link.sides if isinstance(x, tree.MOMENTS))
    symbols = (x for moment in moments for x in symbols_in(moment))
    estimates = (x for x in symbols if x.accent == "hat" or (x.name == "b" and x.label))
    return any(best.is_closed or best.reading.senses.said(x) for x in estimates)


def is_other_standard_error(link: Link) -> bool:
    """The usual standard errors presuppose the usual errors."""
    survey = link.survey
    has_other_errors = bool(survey.implied_moments) or "other errors" in survey.cues
    return link.at == 0 and is_call(link.sides[0], "s", "s2") and has_other_errors


def may_define(link: Link, best: Tried) -> bool:
    """Whether its left side is a symbol that the student is free to give this meaning."""
    head, body = head_of(link.sides[0]) if link.at == 0 else None, link.sides[1]
    if head is None or body is None:
        return False
    senses, survey, symbol = best.reading.senses, link.survey, head.symbol
    others = list(symbols_in(body))
    if best.claim and best.claim.unknowns[1] - best.claim.unknowns[0]:
        return True
    if roles.qualifier(link.statement.formula) or any(
        x.name == symbol.name.swapcase() and not x.accent for x in others if symbol.name in "xyXY"
    ):
        return True
    if symbol.accent == "bar" and link.statement.role == "definition" and "Sum" not in kinds(body):
        return True
    if symbol.accent == "bar" and senses.said(symbol.but(accent="").at("i")):
        return False
    if is_of_statistic(link):
        return symbol.mark != "*" and not survey.fixed
    if (
        symbol.name in "yY"
        and any(x.value != 1 for x in literals(body))
        and not any(x.name in ("beta", "b", "y", "Y") for x in others)
    ):
        return True
    if (
        senses.is_firm(symbol)
        or senses.is_firm(symbol.but(mark=symbol.mark.rstrip("2")))
        or stem(symbol).but(accent="") in survey.variables
    ):
        return False
    is_of_model = (
        best.claim is not None
        and customs.has_meaning(best.reading.frame, best.claim.left)
        and all(x.kind == "model" for x in senses.said(parted(symbol)))
    )
    if is_of_model and not senses.guessed and link.statement.role in ("claim", "condition") and survey.fixed:
        return symbol.name not in ("y", "Y") and not any(
            x.name in ("y", "Y") for x in others if symbol.name == "beta"
        )
    return not _restates(link, senses.said(parted(symbol)))


def contradicts_custom(link: Link, best: Tried) -> bool:
    """It gives a quantity of the fit, or one with a telling name, a formula that no course gives it."""
    head, body = head_of(link.sides[0]), link.sides[1]
    if head is None or body is None or link.statement.role != "claim" or not best.is_closed:
        return False
    if best.reading.senses.said(parted(head.symbol)) or has_decimals(body):
        return False
    if named_formulas.formulas(symbol := parted(head.symbol), link.statement):
        return True
    is_of_fit = any(
        x.accent == "hat" or x in (Sym("R"), Sym("r")) or best.reading.senses.is_firm(x)
        for x in symbols_in(body)
    )
    return is_of_fit and symbol.name in _SHARED_LETTERS and "'" not in symbol.mark


def _restates(link: Link, earlier: list[Said]) -> bool:
    """Whether it has the very symbols of a definition in the same part, and so is meant to equal it."""
    if (
        not earlier
        or link.statement.role != "claim"
        or earlier[0].problem != link.survey.number
        or earlier[0].slip_line
    ):
        return False
    before = earlier[0].statement
    old, new = (
        {stem(x) for x in symbols_in(side or tree.ZERO)}
        for side in (before.side(earlier[0].right or 0), link.sides[1])
    )
    return len(new) > 2 and old == new and before.formula.part == link.statement.formula.part


def is_surely_declared(link: Link, best: Tried, is_definable: bool) -> bool:
    """The words before it say so, and it is not about a standard quantity."""
    head = head_of(link.sides[0]) if link.at == 0 else None
    is_standard = best.claim is not None and not any(best.claim.unknowns) and len(link.statement.symbols) > 3
    is_firm = head is not None and (best.reading.senses.is_firm(head.symbol) or is_of_statistic(link))
    is_introduced = link.statement.role == "definition" or link.sign in (":=", "≡")
    if not link.survey.fixed and link.at == 0 and (_is_model_or_list(link) or _relates_cases(link)):
        return True
    if link.statement.role == "condition" and is_standard:
        return False
    if is_definable and best.claim and best.claim.unknowns[1] - best.claim.unknowns[0]:
        return not any(x.name in ("b", "beta") for x in best.claim.open)
    return (explicit_definitions.is_supposed(link) or (is_definable and is_introduced)) and not is_firm


def _is_model_or_list(link: Link) -> bool:
    """An equation for y that ends in an error, a vector with its entries, or the design with its columns."""
    left, right = (ungrouped(x or tree.ZERO) for x in link.sides)
    last = tree.terms_of(right)[-1]
    has_error = isinstance(last, Sym) and last.name in ("epsilon", "u") and not last.accent
    is_of_y = any(x.name in ("y", "Y") and not x.accent for x in symbols_in(left)) and not has_moment(left)
    coefficients = {x for x in symbols_in(right) if x.name in GREEK_NAMES and x.label.isdigit()}
    is_named = len(link.run) == 2 and len(coefficients) > 1 and coefficients.isdisjoint(symbols_in(left))
    is_list = isinstance(left, Sym) and "Rows" in kinds(right) and (size(right) < 6 or left == Sym("X"))
    return is_list or (has_error and (is_of_y or is_named))


def _relates_cases(link: Link) -> bool:
    """As in y₁ + y₂ = 0. No algebra could show it, so it is a fact about the data."""
    is_linear = all(kinds(x) <= {"Add", "Neg", "Sym", "Num"} for x in link.run) and len(link.run) == 2
    return is_linear and all(
        x.name in "xy" and x.label.isdigit() and not x.accent for x in link.statement.symbols
    )


def is_of_statistic(link: Link) -> bool:
    head = head_of(link.sides[0])
    return head is not None and head.symbol.name in ("F", "t") and not head.symbol.label


def is_setting(link: Link, best: Tried) -> bool:
    """A figure is a condition too if it is 0 or 1, or a whole number for something that may be chosen."""
    numbers = [x for side in link.run for x in literals(side) if is_numeric(side)]
    quantity = ungrouped(best.claim.left) if best.claim else s.N
    is_chosen = (
        is_free(quantity)
        or quantity in customs.parameters(best.reading.frame)
        or getattr(quantity, "name", "") == "X"
    )
    is_chosen |= link.statement.role == "assumption"
    return all(x.text in "01" or (is_chosen and x.text.isdigit()) for x in numbers) and not any(
        map(has_decimals, link.run)
    )


def names_unknown(claim: Claim) -> bool:
    """Its left side is one quantity, of which nothing was known."""
    left = ungrouped(claim.left)
    is_worked_out = any(isinstance(x, tree.MOMENTS) for x in claim.right.walk())
    is_atom = isinstance(left, Sym | tree.Derivative) or is_call(left, "log", "logit")
    is_atom |= isinstance(left, tree.MOMENTS) and not is_worked_out
    return is_atom and bool(claim.unknowns[0] - claim.unknowns[1])


def is_constraint(claim: Claim) -> bool:
    """Such as Q′Q = I or Σcᵢ = 0."""
    return is_numeric(claim.right) or isinstance(claim.right, tree.Filled)


def kind(link: Link, best: Tried) -> Kind:
    """How later links may use a link that is taken as it stands."""
    left = ungrouped(best.claim.left) if best.claim else None
    head = head_of(link.sides[0])
    is_simple = all(x is not None and (head_of(x) or is_numeric(x)) for x in link.sides)
    is_own = left is not None and is_free(left)
    if head and head.symbol.name in ("y", "Y") and not (head.symbol.accent or head.symbol.mark or is_simple):
        return "model"
    if (
        left == s.N
        or (is_simple and not is_own)
        or (head and is_own and is_mentioned(head.symbol, link.sides[1]))
    ):
        return "condition"
    is_atom = isinstance(left, tree.MOMENTS | tree.Derivative) or is_own or is_call(link.sides[0], "log")
    return "definition" if head or is_atom else "condition"
