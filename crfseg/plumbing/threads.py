"""Using several cores. The matrices are too small for BLAS to share out, so threads take rows."""

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from functools import cache
from typing import Any

from threadpoolctl import ThreadpoolController

type Map = Callable[..., Iterator[Any]]
# Beyond this the threads mostly wait for the interpreter's lock.
_MOST_THREADS = 4


class _SerialBlas:
    """BLAS has one setting a process: the first caller in lowers it, and the last out restores."""

    def __init__(self) -> None:
        self._lock, self._restore = threading.Lock(), ExitStack()
        self._callers, self._allowed = 0, 1

    def __enter__(self) -> int:
        """Return how many threads BLAS was allowed."""
        with self._lock:
            if not self._callers:
                self._allowed = max((lib["num_threads"] for lib in _blas().info()), default=1)
                self._restore.enter_context(_blas().limit(limits=1))
            self._callers += 1
            return self._allowed

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._callers -= 1
            if not self._callers:
                self._restore.close()


_serial_blas = _SerialBlas()
_most_threads = ContextVar("most_threads", default=_MOST_THREADS)


@contextmanager
def at_most(threads: int) -> Iterator[None]:
    """Have the work of this block use no more cores than that."""
    earlier = _most_threads.get()
    _most_threads.set(min(threads, earlier))
    try:
        with _serial_blas:
            yield
    finally:
        _most_threads.set(earlier)


@contextmanager
def thread_map(tasks: int) -> Iterator[Map]:
    """Yield a `map` that uses as many threads as BLAS was allowed, while BLAS uses one."""
    with _serial_blas as allowed:
        if (threads := min(allowed, tasks, _most_threads.get())) < 2:
            yield map
        else:
            with ThreadPoolExecutor(threads) as pool:
                yield pool.map


@cache
def has_small_kernels() -> bool:
    """Whether BLAS is OpenBLAS on AVX-512, which has kernels of its own for small products."""
    kernels = {library.get("architecture") for library in _blas().info()}
    return bool(kernels & {"SkylakeX", "Cooperlake", "SapphireRapids"})


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")
