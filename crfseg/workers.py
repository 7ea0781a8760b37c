"""Running one function over many tasks, on this machine's cores or on a Dask cluster."""

import os
import signal
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import chain, islice
from typing import Any, TypeVar

from .errors import CrfsegError, InputError

S = TypeVar("S")
T = TypeVar("T")
R = TypeVar("R")
_ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)
_shared: Any = None  # in a worker, what all of its tasks have in common


def run_tasks(
    work: Callable[[S, T], R],
    shared: S,
    tasks: Iterable[T],
    *,
    jobs: int | None = None,
    head_start: float = 0.0,
) -> Iterator[tuple[T, R]]:
    """Yield each task with `work(shared, task)`, as they finish. Few are in hand at a time.

    `jobs` defaults to the number of cores. Workers take a while to start, so tasks run in this
    process for the first `head_start` seconds, and a small run never pays for them.
    """
    from threadpoolctl import threadpool_limits

    if jobs is not None and jobs < 1:
        raise InputError(f"jobs must be at least 1, not {jobs}")
    jobs, waiting, began = jobs or _cores(), iter(tasks), time.monotonic()
    with threadpool_limits(jobs):
        for task in waiting:
            if jobs > 1 and time.monotonic() - began >= head_start:
                ahead = list(islice(waiting, jobs - 1))
                if ahead:
                    jobs, waiting = len(ahead) + 1, chain([task], ahead, waiting)
                    break
            yield task, work(shared, task)
        else:
            return
    with _local_pool(work, shared, jobs) as submit:
        yield from _drain(submit, waiting, 2 * jobs)


def _drain(submit: Callable[[T], Any], tasks: Iterator[T], most: int) -> Iterator[tuple[T, Any]]:
    from concurrent.futures import FIRST_COMPLETED, wait

    running = {submit(task): task for task in islice(tasks, most)}
    while running:
        for future in wait(running, return_when=FIRST_COMPLETED).done:
            running |= {submit(task): task for task in islice(tasks, 1)}
            yield running.pop(future), future.result()


@contextmanager
def _local_pool(work: Callable[..., Any], shared: Any, jobs: int) -> Iterator[Callable[..., Any]]:
    # Unlike the standard pool, loky can send classes that were defined in a notebook.
    import loky

    parcel = loky.wrap_non_picklable_objects(_Parcel(work, shared), keep_wrapper=False)
    pool = loky.ProcessPoolExecutor(jobs, initializer=_start, initargs=(parcel,), env=_ONE_THREAD)
    try:
        yield lambda task: pool.submit(_run, task)
    except loky.BrokenProcessPool as error:
        raise CrfsegError("a worker was killed, perhaps for memory: try fewer --jobs") from error
    except BaseException:
        pool.shutdown(kill_workers=True)
        raise
    pool.shutdown()


class _Parcel:
    def __init__(self, work: Callable[..., Any], shared: Any) -> None:
        self.work, self.shared = work, shared


def _start(parcel: _Parcel) -> None:
    import threading

    global _shared
    _shared = parcel
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent answers Ctrl-C
    threading.Thread(target=_end_with_parent, args=(os.getppid(),), daemon=True).start()


def _end_with_parent(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(0.5)
    os._exit(1)


def _run(task: Any) -> Any:
    return _shared.work(_shared.shared, task)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
