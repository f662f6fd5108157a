"""Solves a system of difference constraints, a linear programme whose solutions are whole."""

from collections.abc import Hashable, Iterable, Mapping
from typing import TypeVar

import numpy as np
import scipy  # which loads each of its large parts only when that is used

K = TypeVar("K", bound=Hashable)


def minimise(
    cost: Mapping[K, float],
    limits: Iterable[tuple[K, K, int]],
    bounds: Mapping[K, tuple[int, int | None]] | None = None,
) -> dict[K, int] | None:
    """A number from 0 up for each key of `cost`, at the least total; None if there are none.

    Each limit `(a, b, most)` says that a - b <= most. `bounds` has narrower ranges for some.
    """
    number = {key: index for index, key in enumerate(cost)}
    numbered = [(number[a], number[b], most) for a, b, most in limits]
    first, second, most = np.array(numbered, int).reshape(-1, 3).T
    rows, signs = np.tile(np.arange(len(most)), 2), np.repeat([1, -1], len(most))
    matrix = scipy.sparse.coo_array(
        (signs, (rows, np.append(first, second))), (len(most), len(cost))
    )
    ranges = [(bounds or {}).get(key, (0, None)) for key in cost]
    solved = scipy.optimize.linprog(
        [*cost.values()], matrix, most, bounds=ranges, method="highs-ds"
    )
    return dict(zip(cost, map(round, solved.x), strict=True)) if solved.success else None
