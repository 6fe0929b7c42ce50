"""Spreads an exam's versions over forked processes, which inherit all that the first version verified."""

import gc
import os
import signal
import sys
import threading
from collections.abc import Callable, Generator
from typing import Any, TypeVar

from numeric.errors import InputError

Made = TypeVar("Made")
_FEWEST_EACH = 2
"""Versions that repay the start of a process."""
_MOST_WORKERS = 8
_make: Callable[[int], Any]
"""Set in a worker alone."""


def usable_cores() -> int:
    """One where forking is unsafe: outside Linux, and beside other threads, as in a notebook."""
    if sys.platform == "linux" and threading.active_count() == 1:
        return min(len(os.sched_getaffinity(0)), _MOST_WORKERS)
    return 1


def in_order(make: Callable[[int], Made], count: int, cores: int) -> Generator[Made, None, None]:
    """`make` of 1 to `count`, up to the first that raises. Closing the generator ends every worker."""
    yield make(1)
    rest = range(2, count + 1)
    if (workers := min(cores, len(rest) // _FEWEST_EACH)) < 2:
        yield from map(make, rest)
        return
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
    from multiprocessing import get_context

    pool = ProcessPoolExecutor(workers, get_context("fork"), _start, (make,))
    try:
        # A pool that is interrupted while it forks cannot be shut down.
        before = signal.pthread_sigmask(signal.SIG_BLOCK, (signal.SIGINT, signal.SIGTERM))
        try:
            results = pool.map(_made, rest)
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, before)
        yield from results
    except BrokenProcessPool:
        raise InputError("A process that was making versions stopped, perhaps for lack of memory.") from None
    finally:
        pool.shutdown(cancel_futures=True)


def _start(make: Callable[[int], Any]) -> None:
    global _make
    _make = make
    # Ctrl-C reaches every process, and the parent alone answers it.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    signal.pthread_sigmask(signal.SIG_UNBLOCK, (signal.SIGTERM,))
    # A collection would touch, and so copy, every inherited page.
    gc.freeze()
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    from multiprocessing import parent_process

    if parent := parent_process():
        parent.join()
        os._exit(1)


def _made(number: int) -> Any:
    return _make(number)
