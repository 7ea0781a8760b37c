"""The manual is true: its examples run, its links lead somewhere, and its layers hold."""

import ast
import doctest
import inspect
import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

import crfseg
from crfseg.datasets import SAMPLE

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
# Earlier manuals show the marks of earlier weights, so their examples only have to run.
RELEASED = sorted((ROOT / "tests" / "saved").glob("examples-*.md"))


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)


class AnyOutput(doctest.OutputChecker):
    def check_output(self, *_):
        return True


@pytest.mark.parametrize("page", PAGES + RELEASED, ids=lambda page: page.name)
def test_examples(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    for folder in ("raw", "edited", "other"):
        Path(folder).mkdir()
    Path("raw/a.txt").write_text("孝敬天啟動必以禮\n", encoding="utf-8")
    for number, line in enumerate(SAMPLE.read_text(encoding="utf-8").splitlines()[:22]):
        path = Path("edited" if number < 20 else "other", f"{number}.txt")
        path.write_text(json.loads(line)["text"], encoding="utf-8")
    for command in "".join(blocks(page, "sh")).splitlines():
        if "pytest" not in command and "experiments/" not in command:
            done = subprocess.run(
                command.removeprefix("pip install . &&"), shell=True, capture_output=True
            )
            assert done.returncode == 0, (command, done.stderr.decode())
    examples = doctest.DocTestParser().get_doctest(
        "".join(blocks(page, "python")), {}, page.name, None, 0
    )
    checker = AnyOutput() if page in RELEASED else None
    assert doctest.DocTestRunner(checker).run(examples).failed == 0


@pytest.mark.parametrize("page", [*PAGES, ROOT / "README.zh.md"], ids=lambda page: page.name)
def test_links(page):
    for name, anchor in re.findall(
        r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")
    ):
        target = page.parent / name if name else page
        assert target.exists(), name
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [heading.lower().replace(" ", "-") for heading in headings]


def test_the_chinese_readme_has_the_same_commands_and_scores():
    def facts(page):
        lines = "".join(blocks(page, "sh") + blocks(page, "python")).splitlines()
        scores = re.findall(r"\| 0\.\d+", page.read_text(encoding="utf-8"))
        return [line.partition("#")[0] for line in lines], scores

    assert facts(ROOT / "README.zh.md") == facts(ROOT / "README.md")


def test_the_notebook(tmp_path):
    nbclient, nbformat = pytest.importorskip("nbclient"), pytest.importorskip("nbformat")
    notebook = nbformat.read(ROOT / "docs" / "tutorial.ipynb", as_version=4)
    nbclient.execute(notebook, cwd=tmp_path)
    assert "<table" in notebook.cells[-1].outputs[0]["data"]["text/html"]


def test_imports_go_down_the_layers():
    table = (ROOT / "docs" / "architecture.md").read_text(encoding="utf-8")
    rows = re.findall(r"^\| (`.*?) \|", table, re.MULTILINE)
    depth = {name: number for number, row in enumerate(rows) for name in re.findall(r"\w+", row)}
    for path in (ROOT / "crfseg").rglob("*.py"):
        parts = path.relative_to(ROOT / "crfseg").with_suffix("").parts
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.ImportFrom) and node.level == len(parts) and parts[0] in depth:
                for name in (
                    [node.module.split(".")[0]] if node.module else [a.name for a in node.names]
                ):
                    is_excepted = parts == ("features", "network")  # as that page says
                    assert is_excepted or depth[name] > depth[parts[0]], f"{path} imports {name}"
        assert parts[0] in depth or parts[0].startswith("__"), f"{path} is in no layer"


def test_every_public_signature_can_be_shown():
    """An annotation that names what was imported only for the type checker would raise here."""
    public = [getattr(crfseg, name) for name in crfseg.__all__]
    members = [m for each in public if inspect.isclass(each) for m in vars(each).values()]
    functions = [f for f in public + members if inspect.isfunction(getattr(f, "__func__", f))]
    assert all(isinstance(inspect.signature(f), inspect.Signature) for f in functions)
    assert "extractors" in inspect.signature(crfseg.load).parameters
