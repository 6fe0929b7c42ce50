"""The numbers of a question: the data's columns, --given, --at and --truth."""

from dataclasses import replace

from derive.model import symbols as s
from derive.model.assignments import Assignments, Figure, figure, pairs
from derive.model.design import Design
from derive.model.design_layout import lay_out
from derive.model.example_data import GENERATED
from derive.model.experiment import read_experiment
from derive.model.new_case import case_values, read_case
from derive.model.sample import complete_rows, evaluated
from derive.model.setting import Setting
from derive.notation.plain import plain
from derive.questions.as_typed import items
from derive.questions.question import Question
from derive.questions.resolving import resolved_sides
from derive.scope.facts import Equation, Indicator, NonNegative
from derive.syntax.wilkinson import columns_in
from numeric.errors import InputError
from numeric.expression import tree
from numeric.expression.tree import SCALAR, Sym, Words
from numeric.two_routes import Routes
from numeric.witness import Unsupported


def numbers_of(
    question: Question, truth: Assignments | None, at: Assignments | None
) -> tuple[Setting | None, dict[Sym, Figure]]:
    """The setting of the user's numbers, and the values that were chosen for symbols."""
    problem, scope = question.problem, question.scope
    chosen = _truth(question, truth or {})
    if at is not None:
        chosen |= case_values(problem.sample, read_case(problem.sample, at))
    if isinstance(question.course, Design) and problem.table is not None:
        return _of_design(question, question.course), chosen
    if not problem.has_numbers:
        return (
            Setting(scope, {}, lambda _: (), GENERATED, Routes({}, scope.definitions)) if chosen else None
        ), chosen
    table = problem.table
    if question.letters.last_cases.count:
        raise InputError("With numbers, write the last case by its number, as in y_20.")
    names = (
        {x: table.find(x.name + x.label) for x in question.letters.new if len(x.indices) == 1}
        if table
        else {}
    )
    problem = replace(problem, other_columns=[name for name in names.values() if name])
    setting, rows = problem.setting(), problem.witness_rows()
    assert setting.routes
    values = dict(setting.values)
    for family, name in names.items():
        if name and family not in scope.definitions:
            column = evaluated(Words(name), problem.sample.table)
            setting.routes.assign(family, column)
            values[family] = column.take(rows)
    if s.CASE_NUMBER.family in scope.reach(question.mentioned):
        raise InputError("With numbers, give the cases' numbers as a column of the data.")
    if table is not None:
        setting.routes.use(scope.definitions)
    return replace(setting, scope=scope, values=values), chosen


def _of_design(question: Question, design: Design) -> Setting:
    problem = question.problem
    assert problem.table is not None
    factors = list(read_experiment(problem, None, True).factors)
    table = complete_rows(problem.table, [*columns_in(problem.typed.response), *factors])
    layout = lay_out(table, factors, evaluated(problem.typed.response, table), design)
    if layout is None:
        raise InputError(f"The question is about groups of one size, and those of {table.name} differ.")
    routes = Routes(
        {
            x: value if hasattr(value, "shape") else figure("", str(value), "").value
            for x, value in layout.values.items()
        },
        question.scope.definitions,
    )
    return Setting(question.scope, {}, lambda _: (), table.name, routes)


def _truth(question: Question, source: Assignments) -> dict[Sym, Figure]:
    found: dict[Sym, Figure] = {}
    betas = (
        {}
        if isinstance(question.course, Design)
        else dict(zip(question.course.estimates, question.course.betas, strict=True))
    )
    known = {*question.scope.reach(question.mentioned), *betas.values(), s.SIGMA, s.SIGMA2}
    known |= question.scope.reach(*(x.statement for x in question.premises))
    for name, value in pairs(source, "truth").items():
        item = items("--truth", name)[0]
        symbol = resolved_sides(question.letters, item)[0]
        symbol = betas.get(symbol, symbol) if isinstance(symbol, Sym) else symbol
        if not isinstance(symbol, Sym) or symbol not in known or not _is_free(question, symbol):
            raise InputError(f"--truth names {name}, which is not a parameter or a constant of the question.")
        found[symbol] = figure(name, value, "truth")
    return found


def _is_free(question: Question, symbol: Sym) -> bool:
    is_settled = symbol in question.unknowns or (symbol in question.scope.definitions and symbol != s.SIGMA)
    return symbol.shape == SCALAR and not symbol.indices and not is_settled


def require_premises(question: Question, routes: Routes) -> None:
    """Numbers that break a premise would give an answer that the derivation does not cover."""
    for stated in (x for x in question.premises if x.is_own):
        for premise in (x for x in stated.premises if isinstance(x, Equation | Indicator | NonNegative)):
            gap = stated.statement.left - tree.Group(stated.statement.right)
            try:
                values = list(
                    routes.exact(premise.quantity if isinstance(premise, NonNegative) else gap).flat
                )
            except (Unsupported, ZeroDivisionError):
                continue
            if any(x < 0 if isinstance(premise, NonNegative) else abs(x) > 1e-9 for x in values):
                raise InputError(f"The numbers do not satisfy the premise {plain(stated.statement)}.")
