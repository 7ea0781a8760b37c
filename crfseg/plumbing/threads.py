"""Using several cores. The matrices are too small for BLAS to share out, so threads take rows."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from typing import Any

from threadpoolctl import ThreadpoolController

from .libc import keep_freed_memory

# Beyond this the threads mostly wait for the interpreter's lock.
_MOST_THREADS = 4


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


@contextmanager
def thread_map(tasks: int) -> Iterator[Callable[..., Iterator[Any]]]:
    """Yield a `map` that uses as many threads as BLAS was allowed, while BLAS uses one."""
    keep_freed_memory()
    allowed = max((library["num_threads"] for library in _blas().info()), default=1)
    threads = min(allowed, tasks, _MOST_THREADS)
    with _blas().limit(limits=1):
        if threads < 2:
            yield map
        else:
            with ThreadPoolExecutor(threads) as pool:
                yield pool.map
