"""Worker processes that can be killed.

Neither a signal handler nor `concurrent.futures` can stop one call that is stuck in C code, and one
worker's death breaks the whole of a standard pool.
"""

import math
import multiprocessing
import os
import signal
import sys
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection, wait
from pathlib import Path
from typing import Any, TypeVar

from numeric.errors import InputError

Result = TypeVar("Result")
MEMORY = 2 * 2**30
"""The bytes that a worker may add to those it starts with. Only Linux enforces it."""
START_METHOD = "fork" if sys.platform == "linux" else "spawn"


@dataclass(frozen=True)
class Failure:
    reason: str
    is_refusal: bool = False
    """The file could not be read, as against the checker failing on it."""


def processors() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def in_workers(
    work: Callable[[Path], Result],
    paths: Sequence[Path],
    jobs: int,
    seconds: float,
    warm_up: Callable[[], None],
) -> Iterator[tuple[int, Result | Failure]]:
    """Each path's position and result, as they finish. Start-up and `warm_up` are not timed."""
    waiting = deque(enumerate(paths))
    workers: list[_Worker] = []
    try:
        while waiting or workers:
            while len(workers) < jobs and sum(worker.position is None for worker in workers) < len(waiting):
                workers.append(_Worker(work, warm_up, seconds))
            pause = min(worker.deadline for worker in workers) - time.monotonic()
            wait([worker.connection for worker in workers], min(max(pause, 0), 60))
            for worker in [
                one for one in workers if one.connection.poll() or one.deadline <= time.monotonic()
            ]:
                position, result = worker.position, worker.collect()
                # After a failure of the checker, its caches may be half built.
                is_sound = not isinstance(result, Failure) or result.is_refusal
                if is_sound and waiting:
                    worker.begin(*waiting.popleft())
                else:
                    workers.remove(worker)
                    worker.stop()
                if position is not None:
                    yield position, result
                elif not is_sound:
                    raise InputError("A worker process could not start.")
    finally:
        for worker in workers:
            worker.stop()


class _Worker:
    def __init__(self, work: Callable[[Path], Any], warm_up: Callable[[], None], seconds: float) -> None:
        context: Any = multiprocessing.get_context(START_METHOD)
        self.connection, far_end = context.Pipe()
        self.position: int | None = None
        self.deadline = math.inf
        self._seconds = seconds
        self._process = context.Process(target=_serve, args=(far_end, work, warm_up, seconds), daemon=True)
        self._process.start()
        far_end.close()

    def begin(self, position: int, path: Path) -> None:
        self.position, self.deadline = position, time.monotonic() + self._seconds
        # A worker that has died is found out by `collect`.
        with suppress(OSError):
            self.connection.send(path)

    def collect(self) -> Any:
        if not self.connection.poll():
            return Failure(f"Checking was stopped at the time limit of {self._seconds:g} s.")
        try:
            return self.connection.recv()
        except (EOFError, OSError):
            return Failure("The checker stopped on this file, perhaps for lack of memory.")

    def stop(self) -> None:
        self._process.kill()
        self._process.join()
        self._process.close()
        self.connection.close()


def _serve(
    connection: Connection, work: Callable[[Path], Any], warm_up: Callable[[], None], seconds: float
) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    warm_up()
    _limit_memory()
    parent: Any = multiprocessing.parent_process()
    with suppress(EOFError, BrokenPipeError):
        connection.send(None)
        while parent.sentinel not in wait([connection, parent.sentinel]):
            path = connection.recv()
            _limit_processor_time(seconds)
            try:
                connection.send(work(path))
            except InputError as error:
                connection.send(Failure(str(error), is_refusal=True))
            except MemoryError:
                connection.send(Failure("Checking this file took too much memory."))
            except Exception as error:
                connection.send(Failure(f"The checker failed on this file: {error!r:.200}."))


def _limit_memory() -> None:
    if sys.platform == "linux":
        import resource

        # An existing limit that is lower refuses this one, and stays.
        with suppress(OSError, ValueError):
            size = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
            resource.setrlimit(resource.RLIMIT_AS, (size + MEMORY, size + MEMORY))


def _limit_processor_time(seconds: float) -> None:
    """Ends a stuck worker whose parent was itself killed, and so cannot."""
    if sys.platform != "win32":
        signal.setitimer(signal.ITIMER_VIRTUAL, 2 * seconds + 10)
