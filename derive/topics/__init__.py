"""The topics of `derive solve`. One entry here gives a topic its command, its Python call and its help.

A topic's module has `solve(problem, **options) -> Worked`. It is imported only when it is asked for.
"""

from typing import NamedTuple

from numeric.errors import InputError, suggestion


class Topic(NamedTuple):
    name: str
    summary: str
    options: tuple[str, ...] = ()
    required: tuple[str, ...] = ()

    @property
    def module(self) -> str:
        return f"{__name__}.{self.name.replace('-', '_')}"


TOPICS = {
    topic.name: topic
    for topic in (
        Topic(
            "derivatives", "the criterion Q, its partial derivatives, and why there is a minimum", ("guess",)
        ),
        Topic("normal-equations", "the normal equations, their solution, and what the coefficients mean"),
        Topic("centered", "the model in centered predictors, and the map between the parameters"),
        Topic(
            "test",
            "the general linear test of any linear hypothesis",
            ("hypothesis", "alpha"),
            ("hypothesis",),
        ),
        Topic("anova", "SSTO = SSR + SSE, the table, the overall F test and R²", ("alpha",)),
        Topic(
            "ems",
            "expected mean squares of a regression or a design",
            ("truth", "random", "unrestricted", "alpha"),
        ),
        Topic("residuals", "what the residuals sum to, and their variance"),
        Topic("sampling", "the estimators' means, variances and covariances, and Gauss–Markov"),
        Topic("likelihood", "the normal log-likelihood and its maximizers"),
        Topic("coefficients", "standard errors, t tests and intervals", ("hypothesis", "alpha")),
        Topic(
            "predict", "intervals for a mean response and a new observation, and the band", ("at", "alpha")
        ),
        Topic("joint", "Bonferroni intervals and the exact confidence ellipse", ("alpha",)),
        Topic("matrix", "least squares, the hat matrix and the variances, in matrix form"),
        Topic("extra-ss", "sequential and added-last sums of squares, partial F and partial R²", ("alpha",)),
        Topic("collinearity", "the correlation transformation, tolerance and VIF"),
        Topic("omitted-variable", "the bias from leaving a predictor out", ("omit",), ("omit",)),
        Topic("indicators", "the response function of each group or piece"),
        Topic("surface", "slopes, cross sections, contours and the stationary point", ("alpha",)),
        Topic("t-test", "one-sample, paired, pooled and Welch t tests", ("hypothesis", "welch", "alpha")),
        Topic(
            "simulate",
            "sampling distributions and coverage by seeded simulation",
            ("truth", "runs", "seed", "errors", "alpha"),
        ),
    )
}


def find_topic(name: str) -> Topic:
    if name not in TOPICS:
        raise InputError(f"There is no topic '{name}'. {suggestion(name, TOPICS)}")
    return TOPICS[name]
