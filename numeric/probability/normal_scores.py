"""Normal scores, and the simulated law of their correlation with an ordered normal sample."""

from typing import Any

import numpy as np
from scipy import special

from numeric.arithmetic.exact import Floats
from numeric.probability.randomness import Stream

LARGEST_WHOLE_SAMPLE = 1_000
"""Of a larger sample only some order statistics are drawn, so the cost grows as log n."""
_TAIL_RANKS = 100
_GROWTH = 1.06
_DRAWS, _MOST_RUNS, _DRAWS_AT_ONCE = 2_000_000, 100_000, 250_000


def scores(ranks: Any, n: int) -> Floats:
    return np.asarray(special.ndtri((ranks - 0.375) / (n + 0.25)))


def drawn_ranks(n: int) -> Any:
    """All of a small sample's. In a large one's middle, neighbours move together and few are needed."""
    if n <= LARGEST_WHOLE_SAMPLE:
        return np.arange(1, n + 1)
    steps = int(np.log(n / 2 / _TAIL_RANKS) / np.log(_GROWTH))
    middle = np.geomspace(_TAIL_RANKS, n / 2, steps + 1)[:-1].round().astype(int)
    lower = np.concatenate([np.arange(1, _TAIL_RANKS), middle])
    return np.concatenate([lower, [(n + 1) // 2], n + 1 - lower[::-1]])


def default_runs(n: int) -> int:
    """The correlation varies less as n grows, so fewer runs give the same precision."""
    return min(_MOST_RUNS, round(_DRAWS // len(drawn_ranks(n)), -3))


def _order_statistics(stream: Stream, runs: int, ranks: Any, n: int) -> Floats:
    if len(ranks) == n:
        return np.sort(stream.normal(runs, n), axis=1)
    # Ordered uniforms are partial sums of n + 1 exponentials over their total. A sum of several
    # exponentials is drawn at once, by Wilson and Hilferty's cube.
    gaps = np.diff(ranks, prepend=0, append=n + 1)
    uniforms = stream.uniform(runs, len(gaps))
    cubes = gaps * np.maximum(1 - 1 / (9 * gaps) + special.ndtri(uniforms) / np.sqrt(9 * gaps), 0) ** 3
    sums = np.cumsum(np.where(gaps == 1, -np.log(uniforms), cubes), axis=1)
    return np.asarray(special.ndtri(sums[:, :-1] / sums[:, -1:]))


def simulated_correlations(n: int, runs: int, stream: Stream) -> Floats:
    """In increasing order."""
    ranks = drawn_ranks(n)
    weights = np.gradient(ranks) / np.gradient(ranks).sum()
    z = scores(ranks, n)
    z -= weights @ z
    found, batch = [], _DRAWS_AT_ONCE // len(ranks)
    for start in range(0, runs, batch):
        samples = _order_statistics(stream, min(batch, runs - start), ranks, n)
        samples -= (samples @ weights)[:, None]
        found.append(samples @ (weights * z) / np.sqrt(samples**2 @ weights * (weights @ z**2)))
    return np.sort(np.concatenate(found))
