"""Seeded draws that are the same in any process and under any NumPy release.

NumPy promises to keep PCG64's raw bits for a given seed, but not what its `Generator` makes of them.
"""

import hashlib
import json
from collections.abc import Sequence
from functools import cached_property
from typing import TypeVar

import numpy as np
from scipy import special

from numeric.arithmetic.exact import Floats

Item = TypeVar("Item")


class Stream:
    """Named by a seed and any strings. Drawing in several calls gives the same numbers as in one."""

    def __init__(self, seed: int, *names: str) -> None:
        self._name = [seed, *names]

    @cached_property
    def _bits(self) -> np.random.PCG64:
        digest = hashlib.sha256(json.dumps(self._name).encode()).digest()
        return np.random.PCG64(int.from_bytes(digest, "big"))

    def uniform(self, *shape: int) -> Floats:
        """Strictly between 0 and 1, so that every quantile is finite."""
        return np.asarray(((self._bits.random_raw(shape) >> np.uint64(12)) + 0.5) / 2**52)

    def normal(self, *shape: int) -> Floats:
        return np.asarray(special.ndtri(self.uniform(*shape)))

    def exponential(self, *shape: int) -> Floats:
        return np.asarray(-np.log(self.uniform(*shape)))

    def student(self, freedom: float, *shape: int) -> Floats:
        """One coordinate of a bivariate t, whose radius, unlike t itself, has a quantile in closed form."""
        pairs = self.uniform(*shape, 2)
        radius = np.sqrt(freedom * (pairs[..., 0] ** (-2 / freedom) - 1))
        return np.asarray(radius * np.cos(2 * np.pi * pairs[..., 1]))

    def below(self, limit: int) -> int:
        """One of 0, ..., limit − 1, each exactly as likely."""
        if not 0 < limit <= 2**64:
            raise ValueError(f"cannot draw from {limit} values")
        while (bits := int(self._bits.random_raw())) >= 2**64 - 2**64 % limit:
            pass
        return bits % limit

    def choice(self, items: Sequence[Item]) -> Item:
        return items[self.below(len(items))]

    def sample(self, items: Sequence[Item], count: int) -> list[Item]:
        """Without replacement, in the order drawn: Fisher and Yates's shuffle, stopped early."""
        moved: dict[int, int] = {}
        drawn = []
        for place in range(count):
            other = place + self.below(len(items) - place)
            drawn.append(items[moved.get(other, other)])
            moved[other] = moved.get(place, place)
        return drawn
