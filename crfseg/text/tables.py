"""Reading the tables in `lexicons/`."""

from pathlib import Path

import crfseg_lexicons


def table_path(name: str) -> Path:
    return Path(crfseg_lexicons.__file__).with_name(f"{name}.tsv")


def read_table(name: str) -> list[list[str]]:
    """Return the rows of a bundled table, without its header."""
    lines = table_path(name).read_text(encoding="utf-8").splitlines()
    return [line.split("\t") for line in lines[1:]]
