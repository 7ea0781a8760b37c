import subprocess
import sys
import threading
import time

import numpy  # noqa: F401 (loads BLAS)
from loky.backend.queues import Queue
from threadpoolctl import threadpool_info, threadpool_limits

from crfseg.plumbing.threads import thread_map
from crfseg.plumbing.workers import run_tasks


def test_no_thread_outlives_the_pool(monkeypatch):
    """One that is cut short at exit makes loky print a warning about leaked locks."""
    feed, earlier = Queue._feed, set(threading.enumerate())
    monkeypatch.setattr(Queue, "_feed", staticmethod(lambda *a: (feed(*a), time.sleep(0.2))))
    assert dict(run_tasks(len, ["a", "bb", "ccc"], jobs=2)) == {"a": 1, "bb": 2, "ccc": 3}
    assert set(threading.enumerate()) <= earlier


def test_overlapping_calls_leave_blas_as_it_was():
    def allowed():
        return [pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"]

    with threadpool_limits(2):
        first, second = thread_map(2), thread_map(2)
        first.__enter__(), second.__enter__()
        first.__exit__(None, None, None)
        assert set(allowed()) == {1}
        second.__exit__(None, None, None)
        assert set(allowed()) == {2}


def test_a_library_call_leaves_the_allocator_alone():
    script = """import crfseg
from crfseg.plumbing import libc
crfseg.punctuate("孝敬天啟動必以禮")
assert not libc.keep_freed_memory.cache_info().misses"""
    subprocess.run([sys.executable, "-c", script], check=True)
