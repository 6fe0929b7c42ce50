"""Extra sums of squares: what each term adds to those before it, and to all the others."""

from dataclasses import replace

from derive.document import Bullets, Text, listed, text
from derive.model import symbols as s
from derive.model.effects import Conditions
from derive.model.hypothesis import from_equations
from derive.model.meanings import cross_sum, slope_labels
from derive.model.model import Model, Parameter
from derive.model.problem import Problem
from derive.model.subset_fits import column_name, error_sum, extra_sum, named_subsets, subset_fit
from derive.rules.moves import multiplied_through, square_expanded, without_zeros, worked_out
from derive.steps.chain import Chain
from derive.steps.page import Cell
from derive.steps.work import Work, once
from derive.symbolic.polynomials import combination
from derive.topics.common import decision, main_effects, partition
from derive.topics.common.findings import Phrases, aside, where
from derive.topics.common.opening import Worked, begin, finish, name_predictors
from derive.topics.common.recurring import compute_if_known, explained_by_line, over, work_out
from numeric.errors import InputError
from numeric.expression import tree
from numeric.expression.numerals import words
from numeric.expression.tree import Definition, Expr, Sym, call, equal

Slopes = list[Parameter]
_MOST_BETAS_LISTED = 3
_SSE_WITHOUT = Sym("SSE", "K")
_SMALLER_RESIDUALS = s.RESIDUALS.but(name="w")


class Addition:
    """One term's slopes, added to a fit that has the `given` ones.

    `conditions` are those under which the term's effect is tested, if it is added last.
    """

    def __init__(self, model: Model, added: Slopes, given: Slopes, conditions: Conditions) -> None:
        self.model, self.added, self.given, self.conditions = model, added, given, conditions
        self.name = partition.named(added)
        self.key = added[0].term.name if added[0].term else added[0].name
        self.qualified_name = text("{}{}", self.name, aside(conditions))
        self.extra, self.before = extra_sum(model, added, given), error_sum(model, given)
        self.drop = self.before - error_sum(model, given + added)
        self.f = over(self.extra, len(added)) / s.MSE
        self.p_value = decision.upper_tail(self.f, "F", len(added), s.N - s.P)

    @property
    def hypothesis(self) -> Text:
        betas = [p.symbol for p in self.added]
        if len(betas) > _MOST_BETAS_LISTED:
            return text("{} to {} are 0", betas[0], betas[-1])
        return (tree.Listing(tuple(equal(beta, 0) for beta in betas)),)


def solve(problem: Problem, *, alpha: float = 0.05) -> Worked:
    model = problem.require_linear()
    if not model.slopes:
        raise InputError("Extra sums of squares need a model with at least one predictor.")
    recoded = main_effects.among(model, [term for term in model.terms if term.factors])
    if recoded and not problem.is_effect_coded:
        problem = replace(problem, is_effect_coded=True)
        model = problem.model
    work = begin(problem)
    main_effects.explain(work, model, recoded, "A factor's added-last sum of squares then measures")
    phrases, sequential, last = Phrases(problem.sample), list[Addition](), list[Addition]()
    for own in _terms(model):
        sequential.append(Addition(model, own, [p for x in sequential for p in x.added], {}))
        last.append(Addition(model, own, [p for p in model.slopes if p not in own], phrases.conditions(own)))
    _fit_all(work, problem, sequential + last)
    _what_a_term_adds(work, model, last[-1])
    decision.require_error(work)
    answers = {"sequential": _sequential(work, model, sequential)}
    answers["added_last"] = _added_last(work, model, last)
    known = {name: found for name, found in answers.items() if found}
    if (given := work.setting.given) and not known:
        lacking = next(x for x in (*(x.before for x in sequential), s.SSE) if not work.knows(x))
        raise given.missing(lacking, "the SSE of each smaller fit")
    if work.setting.asked:
        if work.knows(s.N, *(x.f for x in last)):
            with work.answering("added_last_table"):
                _conclude(work, model, last, alpha)
        for x in last:
            _one_term(work, phrases, x, alpha)
    else:
        _tests(work, model, last, alpha)
    return finish(work, "Extra sums of squares", known)


def _is_brief(model: Model) -> bool:
    """Whether to name fits by their terms: a list of columns would be long, or would depend on the coding."""
    is_effect_coded = any(variable.contrast for variable in model.variables)
    return model.is_large or (len(model.terms) > 1 and is_effect_coded and model.p > 3)


def _terms(model: Model) -> list[list[Parameter]]:
    """The slopes of each term. In an equation, each parameter is a term."""
    found: dict[object, list[Parameter]] = {}
    for parameter in model.slopes:
        found.setdefault(parameter.term or parameter.symbol, []).append(parameter)
    return list(found.values())


def _fit_all(work: Work, problem: Problem, additions: list[Addition]) -> None:
    model, given = problem.model, work.setting.given
    fits = partition.ColumnFits(work, problem) if work.has_data else None
    named = named_subsets(model) if given else []
    for slopes in filter(None, [*(x.given for x in additions), *named]):
        regression = subset_fit(model, slopes)
        # Writing a fit out is slow, and only formulas in summary figures need it.
        if named or partition.is_pair(model):
            work.declare(*regression.definitions)
        if fits:
            fits.record(regression)
    work.declare(*(Definition(x.extra, x.drop) for x in additions))
    for slopes in named:
        assert given
        explained, sse = extra_sum(model, slopes, ()), error_sum(model, slopes)
        work.declare(Definition(explained, s.SSTO - sse))
        given.relate(equal(explained, s.SSTO - sse))
        if len(slopes) == len(model.slopes) - 1:
            (b,) = (p.estimate for p in model.slopes if p not in slopes)
            given.relate(equal(sse, s.SSE + s.MSE * (b / call("s", b)) ** 2))


def _what_a_term_adds(work: Work, model: Model, last: Addition) -> None:
    work.section("What a term adds", answers="formulas")
    work.say("A term's extra sum of squares is the drop in {} when it joins a fit.", s.SSE)
    if not _is_brief(model) and len(model.slopes) > 1:
        names = listed(
            [text("{} for {}", Sym("X", column_name(model, p)[2:]), p.label) for p in model.slopes]
        )
        beside = ", beside its intercept" * bool(model.intercept)
        work.say("The brackets list the columns of a fit{}: {}.", beside, names)
    if partition.is_pair(model) and len(last.added) == 1:
        partition.state_pair(work, model)
        # Given figures go into its formulas as they come.
        (_by_sums if work.setting.given else once(_by_sums))(work, model)
    elif model.is_simple:
        (x,) = name_predictors(work, model)
        work.define(s.S_XX, cross_sum(x, x), "definition")
        work.recall(s.SSTO - s.SSE, s.SSR, "the partition of the total")
        explained_by_line(work, model)
    elif len(last.added) < model.p:
        _by_matrices(work, model, last)


def _by_sums(work: Work, model: Model) -> None:
    labels, slopes = slope_labels(model), [p.estimate for p in model.slopes]
    products = [s.corrected(label, "y") for label in labels]
    for label, product in zip(labels, products, strict=True):
        row = [s.corrected(*sorted((label, x), key=labels.index)) for x in labels]
        work.recall(product, combination(slopes, row), "a normal equation, centered")
    work.recall(s.SSR, combination(slopes, products), "both fitted together")
    for at in (0, 1):
        own, other, alone = labels[at], labels[1 - at], [model.slopes[at]]
        squares, cross = s.corrected(own, own), s.corrected(*labels)
        first, sse = extra_sum(model, alone, ()), error_sum(model, alone)
        second = extra_sum(model, [model.slopes[1 - at]], alone)
        work.declare(Definition(first, s.SSTO - sse), Definition(second, sse - s.SSE))
        by_itself = products[at] ** 2 / squares
        added = slopes[1 - at] ** 2 * (s.corrected(other, other) - cross**2 / squares)
        if given := work.setting.given:
            given.relate(equal(first, by_itself))
        work.new_display()
        _with_figures(work, work.recall(first, by_itself, "fitted alone"))
        if at == 0:
            chain = work.formula(second, s.SSR - first, "what the other adds")
            chain.put_in({s.SSR: combination(slopes, products), first: by_itself}, "from above")
            _with_figures(work, chain.derive(added, using=products))
        else:
            _with_figures(work, work.formula(second, added, "with the two exchanged"))
    work.say(
        "Added second, a predictor is credited only with the part of its variation that the first does not "
        "explain. If the two are uncorrelated, the order makes no difference."
    )


def _with_figures(work: Work, chain: Chain) -> None:
    if work.setting.given and work.knows(chain.current):
        chain.evaluate()


def _by_matrices(work: Work, model: Model, last: Addition) -> None:
    partition.split(work, model, last.added, last.name)
    partition.define_unexplained(work)
    smaller, gain = _SMALLER_RESIDUALS, partition.UNEXPLAINED * partition.LEFT_ESTIMATES
    chain = work.define(smaller, partition.KEPT_RESIDUALS, "the smaller fit's residuals")
    kept_zero, left_zero = (columns.T * s.RESIDUALS for columns in (partition.KEPT, partition.LEFT))
    reason = text("put in the full fit; the terms in {} cancel", partition.KEPT_ESTIMATES)
    chain.put_in({s.RESPONSES: partition.FULL_FIT}, reason, lambda x: worked_out(multiplied_through(x)))
    chain.derive(gain + s.RESIDUALS, using=[kept_zero, partition.UNEXPLAINED])
    work.derive(gain.T * s.RESIDUALS, 0, using=[partition.UNEXPLAINED, kept_zero, left_zero])
    squares = work.chain(smaller.T * smaller).put_in({smaller: s.RESIDUALS + gain}, "from above")
    squares.by(square_expanded, "multiply out")
    square = gain.T * gain
    values = {2 * gain.T * s.RESIDUALS: tree.ZERO, s.RESIDUALS.T * s.RESIDUALS: s.SSE}
    squares.put_in(values, "the cross product is zero", without_zeros)
    work.say(
        "So the drop is the sum of squares {}. It is never negative, and it is zero only if the added "
        "coefficients are. The same holds for any term that joins any fit.",
        square,
    )


def _extras(work: Work, model: Model, additions: list[Addition], answer: str) -> list[float]:
    """Each as a difference of two fits. The values, if they are all known."""
    for x in additions:
        if not _is_brief(model) or work.asks(f"{answer}.{x.key}"):
            with work.answering(f"{answer}.{x.key}"):
                compute_if_known(work, x.extra, x.drop, text("add {}", x.name))
        if work.knows(x.extra) and work.value(x.extra) < 0:
            raise InputError("The given figures make a fit's SSE rise when a term is added, which cannot be.")
    if not work.knows(*(x.extra for x in additions)):
        if work.setting.asked and work.has_numbers:
            return [float(work.value(x.extra)) for x in additions]
        if work.has_numbers:
            work.say("The given figures do not determine all of these.")
        return []
    return [float(work.value(x.extra)) for x in additions]


def _table(work: Work, additions: list[Addition], note: str, is_whole: bool = False) -> None:
    """A whole one ends with the error and the total, as an analysis of variance does."""
    columns: list[tuple[Cell, list[Expr]]] = [
        ("SS", [x.extra for x in additions]),
        (s.F_STAR, [x.f for x in additions]),
        ("P-value", [x.p_value for x in additions]),
        (text("Partial {}", s.R2), [x.extra / x.before for x in additions]),
    ]
    has_tests = work.knows(s.N, *columns[1][1])
    if _is_brief(additions[0].model):
        columns.insert(0, (text("{} without", s.SSE), [x.before for x in additions]))
    shown = [(head, xs) for head, xs in columns if work.knows(*xs) and (has_tests or head != "P-value")]
    if has_tests:
        work.value(s.N)
    rows: list[list[Cell]] = [
        [x.name, x.hypothesis, tree.as_expr(len(x.added)), *(work.number(xs[at]) for _, xs in shown)]
        for at, x in enumerate(additions)
    ]
    model = additions[0].model
    if is_whole and model.intercept and work.knows(s.N, s.SSE, s.SSTO):
        for name, freedom, squares in (("Error", s.N - model.p, s.SSE), ("Total", s.N - 1, s.SSTO)):
            cells = (work.number(squares) if head == "SS" else "" for head, _ in shown)
            rows.append([name, "", work.number(freedom), *cells])
    work.table(("Term", s.NULL, "df", *(head for head, _ in shown)), rows, "llr" + "r" * len(shown), (note,))


def _sequential(work: Work, model: Model, additions: list[Addition]) -> list[float]:
    work.section("Sequential sums of squares")
    work.say("Each term joins those written before it.")
    found = _extras(work, model, additions, "sequential")
    if len(additions) > 1 and not _is_brief(model):
        chain = work.chain(tree.add(x.extra for x in additions))
        chain.put_in({x.extra: x.drop for x in additions}, "they telescope", multiplied_through)
        chain.put_in({chain.current: s.SSR if model.intercept else s.SSRU}, "the regression sum of squares")
        chain.mark("decomposition")
    note = "Each row tests its hypothesis on the assumption that the later terms' coefficients are zero."
    _table(
        work, additions, f"{note} The tests divide by the full model's MSE.", work.asks("sequential_table")
    )
    work.mark("sequential_table")
    return found


def _added_last(work: Work, model: Model, additions: list[Addition]) -> list[float]:
    work.section("Added-last sums of squares")
    work.say("Each term joins all the others.")
    found = _extras(work, model, additions, "added_last")
    _table(work, additions, "Each row tests its hypothesis in the full model.")
    work.mark("added_last_table")
    if narrowed := [x for x in additions if x.conditions]:
        work.say("Because terms share predictors, not every row tests an overall effect.")
        work.mark("added_last_table")
        items = (text("The row of {} tests its effect{}.", x.name, where(x.conditions)) for x in narrowed)
        work.add(Bullets(tuple(items)))
        work.mark("added_last_table")
    return found


def _one_term(work: Work, phrases: Phrases, x: Addition, alpha: float) -> None:
    """Its partial R² and its partial F test, added last, under names by which each may be asked for."""
    model, count = phrases.model, len(x.added)
    work.section("Adding {} last", x.name)
    with work.answering(f"partial_r2.{x.key}"):
        symbol = Sym("R", "Y" + x.extra.of.replace("X_", "").replace(",", ""), mark="2")
        share = work_out(
            work, work.define(symbol, x.extra / x.before, text("the share that {} removes", x.name))
        )
        if share is not None:
            work.say(
                "Adding {} removes {}% of the variation in {} that is left without it.",
                x.qualified_name, words(100 * share), phrases.response,
            )  # fmt: skip
    with work.answering(f"partial_f.{x.key}"), work.aside():
        null = from_equations(model, [equal(p.symbol, 0) for p in x.added], "")
        decision.state_restrictions(work, null)
        statistic = s.F_STAR.but(label=str(model.slopes.index(x.added[0]) + 1))
        work_out(work, work.define(statistic, x.f, "the partial F statistic").box())
        freedom = work.number(s.N - model.p) if work.has_numbers else s.N - model.p
        decision.f_rule(work, (count, freedom), alpha, statistic)
        if work.has_numbers:
            decided = decision.decide(work, statistic, "F", count, freedom, alpha=alpha)
            decision.conclude(work, decided, phrases.finding(null))


def _tests(work: Work, model: Model, additions: list[Addition], alpha: float) -> None:
    last = additions[-1]
    work.section("Partial {} and partial {}", Sym("F"), s.R2)
    work.say(
        "The partial {} statistic is the extra sum of squares per coefficient, over {}. The partial {} is "
        "the share of the smaller fit's {} that the term removes. For {}, under the hypothesis "
        "{} in its row:",
        Sym("F"), s.MSE, s.R2, s.SSE, last.qualified_name, s.NULL,
    )  # fmt: skip
    before, count = last.before, len(last.added)
    extra: Expr = last.extra
    if _is_brief(model):
        before, extra = _SSE_WITHOUT, _SSE_WITHOUT - s.SSE
        work.declare(Definition(before, last.before))
        squares = _SMALLER_RESIDUALS.T * _SMALLER_RESIDUALS if count < model.p else last.before
        work.suppose(equal(before, squares), "the fit without it")
    statistic = over(extra, count) / s.MSE
    compute_if_known(work, s.F_STAR, statistic, "the test statistic")
    compute_if_known(work, Sym("R", "partial", mark="2"), extra / before, "the share removed")
    if work.knows(s.N, statistic):
        decision.decide_f(work, (count, work.number(s.N - model.p)), alpha)
    else:
        decision.f_rule(work, (count, s.N - model.p), alpha)
    if work.knows(s.N, *(x.f for x in additions)):
        _conclude(work, model, additions, alpha)


def _conclude(work: Work, model: Model, additions: list[Addition], alpha: float) -> None:
    needed = [x.qualified_name for x in additions if work.value(x.p_value) < alpha]
    names, verb = listed(list(needed)) or "no term", "are" if len(needed) > 1 else "is"
    work.say("Added last, {} {} significant at level {}.", names, verb, decision.level(alpha))
    best = max(additions, key=lambda x: work.value(x.extra))
    if work.knows(best.before):
        work.say(
            "The most is added by {}, which removes {}% of the variation in {} that is left without it.",
            best.qualified_name, words(100 * work.value(best.extra / best.before)), model.response_words,
        )  # fmt: skip
