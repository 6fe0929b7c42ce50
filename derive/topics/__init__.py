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
        Topic("ems", "expected mean squares, from the model's assumptions", ("truth",)),
    )
}


def find_topic(name: str) -> Topic:
    if name not in TOPICS:
        raise InputError(f"There is no topic '{name}'. {suggestion(name, TOPICS)}")
    return TOPICS[name]
