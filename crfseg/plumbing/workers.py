"""Running one function over many tasks, on this machine's cores or on a Dask cluster."""

import os
import pickle
import signal
import threading
import time
import warnings
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, CancelledError, Future, wait
from contextlib import contextmanager
from functools import partial
from importlib.util import find_spec
from itertools import chain, islice
from typing import Any

from ..errors import CrfsegError, InputError
from .libc import keep_freed_memory
from .threads import at_most

type Submit = Callable[[Any], Future]

CONNECTION_SECONDS = 10
_ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)
_work: Callable[[Any], Any]  # in a local worker, what it does with each task


def run_tasks[T, R](
    work: Callable[[T], R],
    tasks: Iterable[T],
    *,
    jobs: int | None = None,
    scheduler: str | None = None,
    head_start: float = 0.0,
) -> Iterator[tuple[T, R]]:
    """Yield each task with its result, as they finish. Few are in hand at a time.

    `work` is sent to each worker once, so it may carry a model or a corpus. `jobs` defaults to the
    number of cores. Workers take a while to start, so tasks run in this process for the first
    `head_start` seconds. With the address of a Dask `scheduler`, its workers get every task.
    """
    if jobs is not None and jobs < 1:
        raise InputError(f"jobs must be at least 1, not {jobs}")
    jobs, waiting, began = jobs or _cores(), iter(tasks), time.monotonic()
    if scheduler:
        yield from _on_cluster(work, waiting, scheduler)
        return
    with at_most(jobs):
        for task in waiting:
            is_due = jobs > 1 and time.monotonic() - began >= head_start
            if is_due and (ahead := list(islice(waiting, jobs - 1))):
                with _local_pool(work, len(ahead) + 1) as submit:
                    yield from _drain(submit, chain([task], ahead, waiting), 2 * jobs)
            else:
                yield task, work(task)


def _drain[T](
    submit: Submit, tasks: Iterator[T], most: int, check: Callable[[], object] = lambda: None
) -> Iterator[tuple[T, Any]]:
    """`check` is called whenever no task has finished for a while."""
    running = {submit(task): task for task in islice(tasks, most)}
    while running:
        if not (done := wait(running, CONNECTION_SECONDS, FIRST_COMPLETED).done):
            check()
        for future in done:
            running |= {submit(task): task for task in islice(tasks, 1)}
            yield running.pop(future), future.result()


@contextmanager
def _local_pool(work: Callable[[Any], Any], jobs: int) -> Iterator[Submit]:
    import loky

    arguments, earlier = (_pickled(work), os.getpid()), set(threading.enumerate())
    pool = loky.ProcessPoolExecutor(jobs, initializer=_start, initargs=arguments, env=_ONE_THREAD)
    try:
        yield partial(pool.submit, _run)
    except loky.BrokenProcessPool as error:
        raise CrfsegError("a worker was killed, perhaps for memory: try fewer --jobs") from error
    finally:
        pool.shutdown(kill_workers=True)
        # loky leaves this thread to free its locks. Cut short by our exit, it warns of a leak.
        for thread in set(threading.enumerate()) - earlier:
            if thread.name == "QueueFeederThread":
                thread.join(timeout=1)


def _on_cluster[T, R](
    work: Callable[[T], R], tasks: Iterator[T], address: str
) -> Iterator[tuple[T, R]]:
    try:
        import distributed
    except ImportError:
        raise CrfsegError('--scheduler needs Dask: in a clone, pip install ".[cluster]"') from None
    try:
        client = distributed.Client(address, timeout=CONNECTION_SECONDS, set_as_default=False)
    except OSError, ValueError:
        raise CrfsegError(f"no Dask scheduler answers at {address}") from None

    def threads() -> int:
        if not (count := sum(client.nthreads().values())):
            raise CrfsegError(f"the Dask scheduler at {address} has no workers")
        return count

    try:
        with client, warnings.catch_warnings():
            most = 2 * threads()
            if not all(client.run(lambda: find_spec("crfseg") is not None).values()):
                raise CrfsegError(
                    f"a worker of the cluster at {address} lacks crfseg: install it there"
                )
            # Scattered data would die with its worker, whereas a task's result is made again.
            warnings.filterwarnings("ignore", "Sending large graph")
            remote, pool = (
                client.submit(pickle.loads, _pickled(work)),
                client.get_executor(pure=False),
            )
            # As bytes, since Dask would look for its own keys in a task's lists and strings.
            yield from _drain(
                lambda task: pool.submit(_run_pickled, remote, _pickled(task)), tasks, most, threads
            )
    except CrfsegError:
        raise
    except (distributed.KilledWorker, CancelledError, OSError, RuntimeError, ImportError) as error:
        raise CrfsegError(f"the cluster at {address} could not finish the work") from error


def _pickled(value: object) -> bytes:
    """Unlike pickle, cloudpickle can send a class that was defined in a notebook."""
    import cloudpickle

    return cloudpickle.dumps(value)


def _start(work: bytes, parent: int) -> None:
    global _work
    keep_freed_memory()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent answers Ctrl-C
    threading.Thread(target=_end_with, args=(parent,), daemon=True).start()
    _work = pickle.loads(work)


def _end_with(parent: int) -> None:
    while os.name == "nt" or os.getppid() == parent:
        time.sleep(0.5)
    os._exit(1)


def _run(task: Any) -> Any:
    return _work(task)


def _run_pickled(work: Callable[[Any], Any], task: bytes) -> Any:
    with at_most(1):
        return work(pickle.loads(task))


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
