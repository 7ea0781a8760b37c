import importlib
import os
import pkgutil
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

import crfseg
from crfseg.datasets import SAMPLE

# Hypothesis draws on the constants of the modules that are loaded. With all of them loaded, its
# examples do not depend on which tests a worker ran before.
for module in pkgutil.walk_packages(crfseg.__path__, "crfseg."):
    if not module.name.endswith("__main__"):
        importlib.import_module(module.name)
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")

COMMAND = [sys.executable, "-m", "crfseg"]
TINY = crfseg.BiLSTMCRF(
    architecture=crfseg.Architecture(
        character_size=24, radical_size=4, ngram_sizes=(8,), hidden=(24,), gap_size=24
    ),
    schedule=crfseg.Schedule(epochs=12, batch=16, unit=32, learning_rate=0.02),
)


@pytest.fixture(autouse=True)
def cache(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("cache")
    monkeypatch.setenv("CRFSEG_CACHE", str(folder))
    return folder


@pytest.fixture(scope="session")
def data():
    """The benchmark data, which is not part of the project."""
    folder = Path(os.environ.get("CRFSEG_DATA", Path(__file__).parents[2] / "shared"))
    if not (folder / "corpora").is_dir():
        pytest.skip("the benchmark data is not here; CRFSEG_DATA names its folder")
    return folder


@pytest.fixture(scope="session")
def sample():
    return crfseg.read_corpus(SAMPLE)


@pytest.fixture(scope="session")
def small_crf(sample):
    return crfseg.train(sample, held_out=0.15)


@pytest.fixture(scope="session")
def small_network(sample):
    return crfseg.train(sample, TINY, held_out=0.15)


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    if not (path := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("Chromium is not installed")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=path)


@pytest.fixture
def tabs(browser):
    """One profile of the browser. An error in any of its pages fails the test."""
    context, errors = browser.new_context(locale="en-GB"), []
    context.on("weberror", lambda error: errors.append(error.error.stack))
    yield context
    context.close()
    assert errors == []


@pytest.fixture
def open_page(tabs, tmp_path):
    def open_page(name, source, **options):
        (tmp_path / name).write_bytes(source if isinstance(source, bytes) else source.encode())
        crfseg.review_page(tmp_path / name, tmp_path / f"{name}.html", "fast", **options)
        page = tabs.new_page()
        page.goto((tmp_path / f"{name}.html").as_uri())
        return page

    return open_page


@pytest.fixture
def start_desk():
    """Start a desk as a process of its own, and return that with its address."""
    processes = []

    def start(folder):
        command = [*COMMAND, "desk", folder, "--no-browser"]
        processes.append(
            subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
        )
        return processes[-1], processes[-1].stdout.readline().decode().strip()

    yield start
    for process in processes:
        with process:
            process.kill()


@pytest.fixture
def run(tmp_path):
    """Run the command in a scratch folder. It must succeed unless `fails` names a cause.

    The cause is the only line on standard error, or comes `after` so many others.
    """

    def run(*arguments, stdin="", fails=None, after=0):
        data = stdin.encode() if isinstance(stdin, str) else stdin
        done = subprocess.run(
            [*COMMAND, *map(str, arguments)], input=data, capture_output=True, cwd=tmp_path
        )
        done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
        if fails is None:
            assert done.returncode == 0, done.stderr
        else:
            assert done.returncode > 0
            assert len(done.stderr.splitlines()) == 1 + after, done.stderr
            assert fails in done.stderr
        return done

    return run


def unmarked(text):
    return text.translate(dict.fromkeys(map(ord, crfseg.MARKS)))
