"""The options of `derive solve`. Each has one name on the command line, in an exam file and in Python."""

import re
from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Annotated, Any, Literal, NamedTuple, TypedDict, get_args, get_origin

from derive.topics import Topic
from numeric.errors import InputError, suggestion

Pairs = str | Mapping[str, object]
"""Text such as "b0=1, b1=2", or the same as a dict."""
Names = str | Sequence[str]
Points = Pairs | Sequence[Pairs]
Limit = float | int
Positive = float | Fraction


class Options(TypedDict, total=False):
    """Each option's type, which also says how its text is read, and its help."""

    columns: Annotated[Names, 'the names of the columns of a file with no header: "size, hours"']
    given: Annotated[Pairs, 'summary figures in place of data: "sse=94.82, ssr=23.34, n=43"']
    reference: Annotated[Pairs, 'a factor\'s reference level: "type=stock"']
    levels: Annotated[Pairs, 'with no data, factors\' levels, the reference first: "sex=male|female"']
    without: Annotated[Names, 'cases to leave out, counted from 1: "3, 17"']
    coding: Annotated[Literal["treatment", "effect"], "how factors are coded (default: treatment)"]
    describe: Annotated[Pairs, 'words and units for conclusions: "size=lot size [units], y=time [hours]"']
    notation: Annotated[Literal["kutner", "hat"], "the symbols (default: kutner)"]
    rename: Annotated[Pairs, 'your own names for symbols: "SSR=SSM, SSTO=SST"']
    alpha: Annotated[float, "the significance level (default: 0.05)"]
    hypothesis: Annotated[str, '"b1 = b2", "b2 = b3 = 0", "b1 + 2*b2 = 1, b3 = 0", "group = 0"']
    guess: Annotated[Pairs, 'parameter values to score: "b0=1, b1=2"']
    truth: Annotated[Pairs, 'the true parameter values: "b1=3, sigma=50"']
    random: Annotated[Names, 'the random factors: "A, B"']
    unrestricted: Annotated[bool, "use the unrestricted mixed model"]
    at: Annotated[Points, 'the predictors of a new case: "x=65, type=stock", "x=mean"']
    average: Annotated[int, "predict the mean of this many new cases (default: 1)"]
    omit: Annotated[Names, "the predictor to leave out"]
    welch: Annotated[bool, "do not assume equal variances"]
    groups: Annotated[str, "the column that marks near replicates"]
    split: Annotated[str, 'which cases form the low group: "x <= 70" (default: at the median)']
    case: Annotated[int, "the case to leave out, counted from 1"]
    direction: Annotated[Literal["both", "forward", "backward"], "how to search (default: both)"]
    enter: Annotated[Limit, "the P-value below which a term enters (default: 0.10), or an F above 1"]
    remove: Annotated[Limit, "the P-value above which a term leaves (default: 0.15), or an F above 1"]
    holdout: Annotated[object, "a file of further rows, or the fraction of the rows to hold out"]
    leaves: Annotated[int, "how many leaves to grow (default: 3)"]
    start: Annotated[Pairs, 'starting values: "g0=56, g1=-0.04"']
    runs: Annotated[int, "how many data sets to simulate"]
    seed: Annotated[int, "the seed of the random numbers"]
    errors: Annotated[Literal["normal", "uniform", "exponential", "t"], "the errors' distribution"]
    method: Annotated[
        Literal["tukey", "scheffe", "bonferroni", "dunnett", "lsd"],
        "the kind of intervals (default: tukey for pairs, else bonferroni)",
    ]
    contrast: Annotated[Names, 'a contrast of means: "mu[a] - (mu[b] + mu[c])/2" (default: all pairs)']
    factor: Annotated[str, "the factor whose means are compared (default: the first)"]
    weights: Annotated[str, 'a column of weights, or a rule for them: "1/x^2"']
    spread: Annotated[str, 'estimate the weights by regressing |e| on these: "fitted", "x1, x2"']
    family: Annotated[Names, 'the parameters that get intervals: "b1, b2" (default: all)']
    ridge: Annotated[Positive, "the constant of a ridge fit, on the correlation scale: 0.02"]
    powers: Annotated[Names, 'the Box–Cox powers to tabulate: "0.3, 0.4, 0.5"']
    robust: Annotated[bool, "use heteroskedasticity-consistent standard errors (HC1)"]
    studentized: Annotated[bool, "use Koenker's form of the test, which needs no normal errors"]
    difference: Annotated[Positive, "the true difference between two of the means"]
    power: Annotated[float, "the power to reach, for finding the size of the groups: 0.9"]
    combination: Annotated[str, 'a combination of the parameters to estimate: "b1 + 2*b2"']


class Option(NamedTuple):
    kind: str
    help: str
    choices: tuple[str, ...] = ()


_KINDS = {
    Names: "names",
    Pairs: "pairs",
    Points: "points",
    float: "probability",
    Limit: "limit",
    Positive: "positive",
    int: "count",
    bool: "flag",
    object: "rows",
}


def _option(hint: Any, help: str) -> Option:
    return Option(_KINDS.get(hint, "text"), help, get_args(hint) if get_origin(hint) is Literal else ())


COMMON = ("columns", "given", "reference", "coding", "notation", "rename")
"""Those that `prove` and `find` have too."""
OF_EVERY_TOPIC = (*COMMON, "describe", "levels", "without")
OPTIONS = {name: _option(*get_args(annotated)) for name, annotated in Options.__annotations__.items()}
ASK = Option("names", 'show only what these answers depend on: "fit", "intervals.b1"')
DETAIL = Option("text", "how much to show (default: working with --ask)", ("answer", "working", "full"))


def names_in(names: Names) -> list[str]:
    """One text may hold several, with commas between."""
    return [x.strip() for piece in ([names] if isinstance(names, str) else names) for x in piece.split(",")]


def checked(topic: Topic, options: Mapping[str, object]) -> dict[str, Any]:
    """The options that are set, each of its own type."""
    found = {name: value for name, value in options.items() if value is not None}
    for name in found:
        if name not in OPTIONS:
            raise InputError(
                f"There is no option '{name}'. {suggestion(name, (*topic.options, *OF_EVERY_TOPIC))}"
            )
        if name not in (*topic.options, *OF_EVERY_TOPIC):
            own = ", ".join(topic.options)
            hint = f"Its own options are: {own}." if own else "It has no options of its own."
            raise InputError(f"The topic {topic.name} does not take --{name}. {hint}")
    for name in topic.required:
        if name not in found:
            raise InputError(f"The topic {topic.name} needs --{name}: {OPTIONS[name].help}.")
    return {name: converted(name, OPTIONS[name], value) for name, value in found.items()}


def converted(name: str, option: Option, value: object) -> Any:
    match option.kind, value:
        case "text", str() if option.choices and value not in option.choices:
            raise InputError(f"--{name} cannot be '{value}'. {suggestion(value, option.choices)}")
        case (
            ("text" | "names" | "pairs" | "points", str())
            | ("pairs" | "points", Mapping())
            | ("flag", bool())
        ):
            return value
        case "points", [*points] if points and all(isinstance(x, str | Mapping) for x in points):
            return "; ".join(map(_as_text, points))
        case "rows", _:
            return _fraction_or_data(name, value)
        case "names", list() | tuple():
            return [str(item) for item in value]
        case ("text", int() | float()) | ("names", int()):
            return str(value)
        case "count", str() | int() if str(value).isascii() and str(value).isdigit() and len(str(value)) < 20:
            return int(value)
        case "positive", str() | float() | int() if 1e-12 <= _number(value) < 1e12:
            return float(value)
        case "limit", str() | float() | int() if 1 < _number(value) < 1e6:
            return float(value)
        case "probability" | "limit", str() | float() if 1e-8 <= _number(value) <= 1 - 1e-8:
            return float(value)
    wanted = {
        "probability": "a number between 0 and 1, such as 0.05",
        "limit": "a P-value between 0 and 1, such as 0.05, or a value of F above 1",
        "positive": "a number above 0",
        "count": "a whole number",
        "flag": "true or false",
    }
    raise InputError(f"--{name} must be {wanted.get(option.kind, 'text')}, not {value!r}.")


def _as_text(pairs: object) -> str:
    return ", ".join(f"`{k}`={v}" for k, v in pairs.items()) if isinstance(pairs, Mapping) else str(pairs)


def _fraction_or_data(name: str, value: object) -> object:
    """A float for a share of the rows. Anything else is data, which `load_table` judges."""
    is_number = isinstance(value, str) and re.fullmatch(r"[-+.,%\d\s]*(e-?\d+)?", value)
    if not (is_number or isinstance(value, int | float)):
        return value
    if not 0 < (share := _number(str(value))) < 1:
        raise InputError(
            f"--{name} must be a data file, or a fraction between 0 and 1 such as 0.25, not {value!r}."
        )
    return share


def _number(value: str | float) -> float:
    try:
        return float(value)
    except ValueError:
        return -1.0
