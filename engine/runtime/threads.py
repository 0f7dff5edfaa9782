"""Keeping results the same on any number of cores."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any


@cache
def _thread_pools() -> Any:
    import scipy.linalg  # noqa: F401  (loads SciPy's own BLAS, and numpy's, so that both are found)
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


@contextmanager
def single_threaded_blas() -> Iterator[None]:
    """Run BLAS on one thread, and give the caller's setting back afterwards. Also a decorator.

    BLAS splits its sums by the number of threads, which changes their rounding, and a search then goes another way.
    Handful's matrices are too small to gain from more.
    """
    with _thread_pools().limit(limits=1, user_api="blas"):
        yield
