"""Refuses to call a claim false where its counterexample may rest on a symbol that was misread."""

from collections.abc import Callable, Iterable

from derive.model import standard_spellings as standard
from derive.model import symbols as s
from derive.model.design import Design
from derive.notation.plain import plain
from derive.notation.typed_back import typed_back
from derive.prover.nonnegativity import Signs
from derive.prover.prover import Prover
from derive.questions.contradictions import unused_tie
from derive.questions.question import Question
from derive.questions.rival_readings import Rival, rivals
from derive.questions.typed_symbols import (
    has_moment,
    is_constant_letter,
    is_word,
    stem,
    symbols_in,
    ungrouped,
)
from derive.scope.facts import Equation
from derive.scope.scope import Scope
from numeric.errors import InputError
from numeric.expression import tree
from numeric.expression.indices import free_indices
from numeric.expression.tree import DOT, SCALAR, Expr, Relation, Sym
from numeric.witness import Unsupported


def require_clear(
    question: Question, claim: Relation, holds: Callable[[Question, Relation], bool]
) -> Rival | None:
    """For a claim that has a counterexample. Returns an unlikely reading under which it holds, if any."""
    at = question.subjects.index(claim)
    require_whole_premises(question)
    _require_no_bounded_variable(question, claim)
    _require_no_guess(question)
    require_connected(question, claim)

    def saves(rival: Rival) -> bool:
        try:
            other = rival.reading(question)
            again = other.subjects[at]
            return isinstance(again, Relation) and holds(other, again)
        except (InputError, Unsupported):
            return False

    rival = next(filter(saves, rivals(question, claim)), None)
    if rival and rival.is_likely:
        raise InputError(
            f"The claim holds if {rival.condition}, which the question does not say. If that is meant, add "
            f"{rival.options}. If not, define the symbol with --let, or use --assume "
            f'"{rival.letter} is arbitrary".'
        )
    _require_no_entries(question, symbols_in(claim))
    for one, other in question.letters.synonyms():
        raise InputError(
            f"{plain(one)} and {plain(other)} were read as one symbol, and the claim then fails. "
            "If they differ, define one with --let. If not, write them alike."
        )
    typed = symbols_in(*(x for item in question.letters.usage.parts.everything for x in item.sides))
    if free_indices(claim) and not any(standard.with_indices(x).indices for x in typed):
        raise InputError(
            "The claim was read case by case, and it then fails. Give its letters the index i, or write an "
            "inner product with a transpose, as in e'y."
        )
    require_definitions_used(question, is_refuted=True)
    require_explained(question, claim)
    return rival


def require_whole_premises(question: Question) -> None:
    for premise in (x.in_part_of for x in question.letters.usage.parts.premises if x.in_part_of):
        raise InputError(f"derive uses only part of what {premise} says, and that does not decide the claim.")


def _require_no_bounded_variable(question: Question, claim: Relation) -> None:
    """A counterexample has only the first two moments, which need not be those of an X ≥ Y."""
    scope, reach = question.scope, question.scope.reach(claim)
    if has_moment(claim):
        bounds = (x.statement for x in question.premises if x.statement.operator[0] in "<>")
        for bound in (x for x in bounds if not has_moment(x)):
            if any(scope.is_random(x) and x.family in reach for x in symbols_in(bound)):
                raise InputError(f"derive does not work out what {plain(bound)} implies for moments.")


def _require_no_guess(question: Question) -> None:
    for item in question.letters.usage.parts.everything:
        if item.is_guess:
            name, meaning = map(plain, item.sides)
            raise InputError(f"{name} was read as {meaning}, and the claim then fails. Define it with --let.")
        for node in item.nodes():
            match node:
                case tree.Div(_, tree.Sum(tree.Div(_, last))) if not any(
                    stem(x).indices for x in symbols_in(last)
                ):
                    raise item.error(
                        f"the sum in a denominator was read as divided by {plain(ungrouped(last))}, and the "
                        "claim then fails. Put brackets round each denominator."
                    )


def require_explained(question: Question, claim: Relation) -> None:
    for word in (x for x in question.letters.new if is_word(x)):
        raise InputError(
            f"Nothing says what {plain(word)} is, and the claim needs that. Define it with --let."
        )
    guessed = (x for x in _unexplained(question, claim) if _was_guessed(question, claim, x))
    for symbol in (*guessed, *_unexplained_statistics(question, claim)):
        shown = symbol.at(*(x if x == DOT else y for x, y in zip(symbol.indices, "ijklm", strict=False)))
        raise InputError(
            f"Nothing says what {plain(shown)} is, and the claim does not hold for every {plain(shown)}. "
            f'Define it with --let, give a premise, or add --assume "{typed_back(shown)} is arbitrary".'
        )


def require_definitions_used(question: Question, is_refuted: bool = False) -> None:
    """Refuses a new meaning for a standard symbol, where what is asked rests on the usual one.

    A question may use both. Only if it is then refuted is that taken for a misreading.
    """
    letters, scope = question.letters, question.scope
    reach = scope.reach(question.mentioned)
    standard_ones = [
        x for x in symbols_in(*question.subjects) if x.family not in {y.family for y in letters.own.values()}
    ]
    rested_on = {y for x in standard_ones for y in (scope.reach(x) | scope.in_matrices.reach(x)) - {x.family}}
    if not is_refuted and not scope.reach(*standard_ones).isdisjoint(scope.statistics):
        rested_on |= {*scope.solutions, s.ESTIMATES, s.HAT, s.DESIGN, s.RESPONSES, s.ERRORS, s.ERROR.family}
    defined = (x for x in letters.own if x not in letters.usage.unknowns)
    for typed in (x for x in defined if is_refuted or letters.own[x].family not in reach):
        usual = letters.usually(typed) or standard.matrix(typed)
        if isinstance(usual, Sym) and usual.family in rested_on:
            name = plain(typed.at(*"i" * len(typed.indices)))
            raise InputError(
                f"--let gives {name} a new meaning, but the question has a symbol that is made from the "
                f"usual {name}. Define that too, or use a new letter."
            )


def require_connected(question: Question, subject: Expr) -> None:
    """Refuses an answer that would ignore a premise, or the variable of a derivative."""
    for node in (x for x in subject.walk() if isinstance(x, tree.Derivative)):
        _require_dependence(question, node)
        _require_no_entries(question, node.variables)
    if has_moment(subject):
        _require_premises_linked(question, _random_sources(question, subject))


def require_formulas(question: Question, subject: Expr) -> None:
    """A letter that is differentiated stands for a function. As a constant, it would prove ∂Q/∂β = 0."""
    scope, letters = question.scope, question.letters
    for node in (x for x in subject.walk() if isinstance(x, tree.Derivative)):
        is_of_moment = has_moment(node.body)
        if s.SIGMA.but(mark=s.OWN) in node.variables and (is_of_moment or s.SIGMA2 in scope.reach(node.body)):
            raise InputError("The model's moments are written in σ². Differentiate with respect to σ².")
        new = (x for x in symbols_in(node.body) if x.shape == SCALAR and letters.is_new(x.family))
        if isinstance(ungrouped(node.body), Sym) or (any(new) and not is_of_moment):
            _require_dependence(question, node)


def _require_dependence(question: Question, node: tree.Derivative) -> None:
    scope, spellings = question.scope, question.letters.spellings
    reach = scope.reach(node.body) | scope.in_matrices.reach(node.body)
    for variable in (x for x in node.variables if reach.isdisjoint(scope.reach(x))):
        body, name = (plain(tree.substitute(x, spellings)) for x in (node.body, variable))
        raise InputError(f"Nothing in {body} was read as depending on {name}. Give a formula with --let.")


def require_random(scope: Scope, quantity: Expr) -> None:
    """Nobody asks for a moment of what is fixed."""
    for moment in (x for x in quantity.walk() if isinstance(x, tree.MOMENTS)):
        if not any(map(has_moment, moment.children)) and not any(map(scope.is_random, moment.children)):
            fixed = plain(moment.children[0])
            raise InputError(f'Nothing in {fixed} was read as random. Say so with --assume "... is random".')


def require_signs(scope: Scope, criterion: Expr, unknowns: Iterable[Sym]) -> None:
    """|β| has no derivative at 0, so a lasso's minimum is found on each side in turn."""
    signs = Signs(scope)
    for unknown in (x for x in unknowns if tree.call("abs", x) in criterion.walk()):
        if not (signs.of(unknown) or signs.of(-unknown)):
            name = plain(unknown.but(mark=unknown.mark.removesuffix(s.OWN)))
            raise InputError(
                f"The criterion has no derivative where {name} is 0. Ask for each side in turn, "
                "with an --assume that it is > 0 or < 0. If neither solution is on its side, take 0."
            )


def _require_no_entries(question: Question, symbols: Iterable[Sym]) -> None:
    """The entries of a matrix of the user's own are symbols that nothing ties to it."""
    letters = question.letters
    matrices = {x.name.lower(): x for x in letters.spellings if x.shape != SCALAR and not x.label}
    for entry in (x for x in symbols if x.shape == SCALAR and letters.is_new(x.family)):
        if (entry.indices or entry.label.strip("0").isdigit()) and (
            whole := matrices.get(entry.name.lower())
        ):
            names = plain(entry), plain(letters.as_typed(whole))
            raise InputError(
                "derive does not read {} as an entry of {}. Write only one of the two.".format(*names)
            )


def _require_premises_linked(question: Question, sources: set[Sym]) -> None:
    own = [x for x in question.premises if x.is_own and x.premises]
    design = question.course
    # A constraint on the effects would be added to the usual one, and would not replace it.
    tied = sources | (
        {design.effect(x).family for x in design.sources} if isinstance(design, Design) else set()
    )
    for stated in (x for x in own if isinstance(x.premises[0], Equation)):
        tie = stated.statement
        held = {
            y
            for x in symbols_in(tie)
            for y in (x.family, x.but(label="").at(*"i" * x.label.isdigit()).family)
        }
        is_tie = not tied.isdisjoint(held) and not _is_hypothesis(tie)
        if is_tie and not Prover().prove(question.scope.without(*stated.premises), *tie.children):
            raise unused_tie(tie)
    moments = [x.statement for x in own if isinstance(x.statement.left, tree.MOMENTS)]
    described = _random_sources(question, tree.Listing(tuple(moments)))
    if moments and sources and sources.isdisjoint(described):
        raise InputError(
            f"Nothing links the premise {plain(moments[0])} to the question. Use the same letters."
        )


def _is_hypothesis(statement: Relation) -> bool:
    """Whether it says that every effect of one kind is zero."""
    return isinstance(statement.left, Sym) and bool(free_indices(statement)) and statement.right == tree.ZERO


def _random_sources(question: Question, expr: Expr) -> set[Sym]:
    """The random variables on which it rests, under the true model."""
    scope, errors = question.scope, {s.ERROR.family, s.ERRORS}
    reach, forms = scope.reach(expr), (scope, scope.in_matrices)
    if not reach.isdisjoint({*scope.statistics, *scope.under_model, s.RESPONSES, *errors}):
        reach |= errors | scope.reach(*(x.body for form in forms for x in form.under_model.values()))
    return reach & {*errors, *scope.moments.families, *scope.in_matrices.moments.families}


def _unexplained(question: Question, claim: Relation) -> list[Sym]:
    """The new letters of the claim that are in no premise, definition or criterion."""
    letters, definitions = question.letters, [*question.lets, *filter(None, [question.criterion])]
    said = symbols_in(*(x.statement for x in question.premises), *(x.body for x in definitions))
    explained = question.scope.reach(*said)
    found = (x for x in sorted(question.scope.reach(claim), key=repr) if x not in explained)
    return [x for x in found if (letters.is_new(x) or x in letters.random) and not letters.is_declared(x)]


def _unexplained_statistics(question: Question, claim: Relation) -> list[Sym]:
    """A mean or an estimate is not arbitrary merely because a definition uses it."""
    letters, said = question.letters, question.scope.reach(*(x.statement for x in question.premises))
    marked = (x for x in sorted(question.scope.reach(claim) - said, key=repr) if x.accent in ("bar", "hat"))
    new = (x for x in marked if letters.is_new(x) and x not in letters.random)
    return [x for x in new if not letters.is_declared(x) and x not in question.unknowns]


def _was_guessed(question: Question, claim: Relation, symbol: Sym) -> bool:
    """Whether the letter more likely has a meaning that was left out than stands for anything at all.

    One that only one side of an equation has can hardly be arbitrary.
    """
    scope, letters = question.scope, question.letters
    others = [side for side in claim.children if symbol not in scope.reach(side)]
    is_lone = bool(others) and claim.operator == "="
    if symbol in letters.random:
        beside = scope.reach(*others) - {s.N}
        return bool(symbol.accent) or (is_lone and bool(beside) and beside.isdisjoint(letters.random))
    if symbol.name in ("M", "P") and symbol.shape != SCALAR:
        return True
    operands = (x for node in claim.walk() if isinstance(node, tree.MOMENTS) for x in node.children)
    if symbol.accent or any(isinstance(x, Sym) and x.family == symbol for x in (*operands, *claim.children)):
        return is_lone or symbol not in claim.children
    # A statistic of the fit cannot be a function of what is arbitrary.
    is_of_fit = any(not scope.reach(side).isdisjoint(scope.statistics) for side in others)
    if symbol.shape != SCALAR:
        return is_lone and (is_of_fit or symbol.name.upper() not in ("A", "B", "C"))
    if is_lone and is_of_fit and (symbol.label or symbol.indices) and symbol.name not in "xXzZ":
        return True
    if symbol.indices:
        return symbol.name == "k" or (is_lone and (symbol.name in ("v", "w") or is_constant_letter(symbol)))
    if not is_constant_letter(symbol):
        return symbol.name not in ("x", "y", "z") or not scope.reach(claim).isdisjoint(scope.statistics)
    return is_lone and symbol.name not in ("a", "b", "c", "d")
