"""A response surface: slopes as functions, cross sections, contours and the stationary point."""

from fractions import Fraction
from functools import partial
from typing import Any

from derive.document import Code, listed, text
from derive.model.problem import Problem
from derive.model.setting import Setting
from derive.rules.moves import collect
from derive.scope.scope import Scope
from derive.steps.graph import OPENING
from derive.steps.work import Work
from derive.symbolic.polynomials import expanded, tidy
from derive.topics.common.findings import in_words
from derive.topics.common.fitted_equation import fitted_equation
from derive.topics.common.opening import Worked, begin, finish
from derive.topics.surface import contours, delta, stationary
from derive.topics.surface.polynomial import (
    HEIGHT,
    Surface,
    differentiated,
    is_function,
    of_function,
    of_model,
    root,
    slope,
)
from numeric.expression import tree
from numeric.expression.tree import Derivative, Expr, Sym


def solve(problem: Problem, *, alpha: float = 0.05) -> Worked:
    if is_function(problem):
        surface = of_function(problem.typed)
        checked_on = "seeded values of the variables"
        work = Work(Setting(Scope(), {}, lambda _: (), checked_on, verified=problem.verified))
        work.section("The function", answers=OPENING)
        work.say("The function is {}.", Code(problem.typed.text))
    else:
        surface, work = of_model(problem), begin(problem)
    with work.answering(OPENING):
        _introduce(work, surface)
    _slopes(work, surface)
    _sections(work, surface)
    values = _estimates(work, problem, surface)
    found = stationary.find(work, surface, values)
    names = surface.names if work.has_data else {}
    data = {x: problem.sample.table.numbers(name).floats() for x, name in names.items()}
    answers: dict[str, Any] = {}
    if values is not None:
        answers = {"stationary_point": found and list(map(float, found.point)), "kind": found and found.kind}
    if found and data:
        answers["intervals"] = delta.intervals(work, problem.model, surface, alpha)
    if found:
        stationary.conclude(work, surface, found, data)
    if values is not None and len(values) == len(surface.estimates):
        with work.answering("plot", "cross_sections"):
            on_axis = problem.model.on_axis if surface.estimates else str
            work.add(contours.figure(surface, values, data, found, on_axis))
    return finish(work, "The response surface", answers)


def _introduce(work: Work, surface: Surface) -> None:
    is_plain = all(name.lower() == x.name + x.label for x, name in surface.names.items())
    point = tree.Listing(tuple(surface.point), "()" * (len(surface.point) > 1))
    legend = text(", where {}", listed([text("{} is {}", *pair) for pair in surface.names.items()]))
    held = (
        surface.held and f" A factor only shifts the surface, so take it where {in_words([*surface.held])}."
    )
    height = "the mean of " * bool(surface.estimates) + surface.response
    work.say("Write {} for {} at any point {}{}.{}", HEIGHT, height, point, () if is_plain else legend, held)
    chain = work.define(HEIGHT, surface.formula, "the surface")
    if any(isinstance(node, tree.Add) for child in surface.formula.children for node in child.walk()):
        chain.by(expanded, "multiply out")


def _slopes(work: Work, surface: Surface) -> None:
    work.section("The slopes", answers="slopes stationary_point")
    for x, name in surface.names.items():
        work.chain(Derivative(HEIGHT, (x,))).put_in(
            {HEIGHT: surface.formula}, f"the slope of {name}", differentiated
        )
    varying = [
        f"the slope of {name} changes with {in_words(others)}"
        for name, formula in zip(surface.names.values(), surface.slopes, strict=True)
        if (others := [other for x, other in surface.names.items() if x in formula.walk()])
    ]
    if 0 < len(varying) < 4:
        work.say("So {}.", "; ".join(varying))


def _estimates(work: Work, problem: Problem, surface: Surface) -> dict[Sym, Fraction] | None:
    """Each parameter's estimate, or None where the solution is symbolic."""
    if not work.has_numbers:
        return None if surface.estimates else {}
    if work.has_data:
        assert problem.sample.fit
        work.section("The fitted surface")
        fitted_equation(work, problem.model)
        if not problem.model.is_large:
            numbers = {beta: work.number(b, 5) for beta, b in surface.estimates.items()}
            slopes = [tidy(tree.substitute(formula, numbers)) for formula in surface.slopes]
            work.table(("Predictor", "Fitted slope"), zip(surface.names.values(), slopes, strict=True), "ll")
            work.mark("slopes")
        return dict(zip(surface.estimates, problem.sample.fit.coefficients, strict=True))
    needed = set(tree.Listing(tuple(surface.slopes)).walk())
    work.require(*(b for beta, b in surface.estimates.items() if beta in needed))
    return {beta: work.value(b) for beta, b in surface.estimates.items() if beta in needed or work.knows(b)}


def _in_powers(formula: Expr, x: Sym) -> Expr:
    return collect(formula, lambda factor: factor == x, wanted_first=False)


def _sections(work: Work, surface: Surface) -> None:
    if len(surface.point) == 1:
        return
    first, second, *others = surface.point
    work.section("Cross sections and contours", answers="cross_sections")
    work.say(
        "A cross section lets one predictor vary and holds the {} fixed.", "others" if others else "other"
    )
    for x in (first,) if others else (first, second):
        curvature = slope(slope(surface.formula, x), x)
        shape = "a line" if curvature == tree.ZERO else "a parabola" if surface.degree == 2 else "a curve"
        work.chain(HEIGHT).put_in(
            {HEIGHT: surface.formula}, text("{} in {}", shape, x), partial(_in_powers, x=x)
        )
    for x in () if others else (second, first):
        rate = slope(surface.formula, x)
        if rate != tree.ZERO and x not in rate.walk():
            work.say("A contour joins the points with one value of {}. Solve for {}:", HEIGHT, x)
            work.chain(x).to(root(tree.equal(HEIGHT, surface.formula), x), "a contour")
            return
    work.say("A contour joins the points with one value of {}.", HEIGHT)
