import threading
import time

from loky.backend.queues import Queue

from crfseg.plumbing.workers import run_tasks


def test_no_thread_outlives_the_pool(monkeypatch):
    """One that is cut short at exit makes loky print a warning about leaked locks."""
    feed, earlier = Queue._feed, set(threading.enumerate())
    monkeypatch.setattr(Queue, "_feed", staticmethod(lambda *a: (feed(*a), time.sleep(0.2))))
    assert dict(run_tasks(len, ["a", "bb", "ccc"], jobs=2)) == {"a": 1, "bb": 2, "ccc": 3}
    assert set(threading.enumerate()) <= earlier
