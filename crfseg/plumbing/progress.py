"""Progress on standard error, for work that turns out to be long."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

QUIET_SECONDS = 2.0
_watcher: ContextVar[dict[str, int] | None] = ContextVar("watcher", default=None)


@contextmanager
def watching(state: dict[str, int]) -> Iterator[None]:
    """Have the outermost work of this thread keep `done` and `total` in `state` while it runs."""
    token = _watcher.set(state)
    try:
        yield
    finally:
        _watcher.reset(token)


@contextmanager
def progress_bar(
    title: str, total: int | Callable[[], int], unit: str, *, shown: bool, done: int = 0
) -> Iterator[Callable[..., None]]:
    """Yield `advance(amount, note="")`. Short work shows nothing, and does not import tqdm.

    A `total` that is costly to find can be a function.
    """
    began = time.monotonic()
    bar: Any = None
    watcher, token = _watcher.get(), _watcher.set(None)

    def advance(amount: int, note: str = "") -> None:
        nonlocal bar, done
        done += amount
        if watcher is not None and not callable(total):
            watcher.update(done=done, total=total)
        if bar is None and shown and time.monotonic() - began > QUIET_SECONDS:
            from tqdm import tqdm

            interval = 0.2 if sys.stderr.isatty() else 10
            count = total() if callable(total) else total
            bar = tqdm(desc=title, total=count, unit=unit, initial=done, mininterval=interval)
        if bar is not None:
            if note:
                bar.set_postfix_str(note, refresh=False)
            bar.update(min(done, bar.total) - bar.n)

    try:
        yield advance
    finally:
        _watcher.reset(token)
        if watcher is not None:
            watcher.clear()
        if bar is not None:
            bar.close()
