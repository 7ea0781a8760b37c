"""Reading a corpus from files and folders."""

import json
import lzma
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from .. import datasets
from ..corpus import Corpus
from ..errors import InputError
from ..files import PathLike, describe
from ..passages import Passages
from ..text import Text
from .encoding import LARGEST_FILE, decode
from .folders import read_bytes, read_stream, require_present, walk

Piece = tuple[Passages, Mapping[str, Any]]
JSON_LINES = (".jsonl", ".ndjson", ".json")


def read_corpus(*paths: PathLike, encoding: str | None = None) -> Corpus:
    """Read text files, folders of them, and JSON Lines with a `text` field; any may be `.xz`.

    A file is one document, and so is a record. The name `tang-epitaphs` stands for a download.
    """

    def pieces() -> Iterator[Piece]:
        for path in map(Path, paths):
            if str(path) in datasets.DATASETS and not path.exists():
                for record in datasets.DATASETS[str(path)]():
                    yield Text.parse(record["text"]).passages, record
                continue
            if str(path) == "-":
                yield Text.parse(decode(read_stream(sys.stdin.buffer), encoding)).passages, {}
                continue
            require_present(path)
            for found in walk(path):
                if found.failed:
                    raise InputError(f"{found.path}: {found.failed}")
                if not found.skipped and (found.path == path or found.path.suffix != ".npz"):
                    try:
                        yield from _read_file(found.path, encoding)
                    except (InputError, OSError, lzma.LZMAError, EOFError) as error:
                        raise InputError(f"{found.path}: {describe(error)}") from error

    return Corpus.from_passages(pieces())


def _read_file(path: Path, encoding: str | None) -> Iterator[Piece]:
    if path.suffix.lower() == ".xz":
        with lzma.open(path) as file:
            data, path = file.read(LARGEST_FILE + 1), path.with_suffix("")
    else:
        data = read_bytes(path)
    source = decode(data, encoding)
    if path.suffix.lower() in JSON_LINES:
        for record in _records(source):
            yield Text.parse(record["text"]).passages, record
    else:
        yield Text.parse(source).passages, {"id": path.name}


def _records(source: str) -> Iterator[Mapping[str, Any]]:
    # Not splitlines: a JSON string may hold a raw U+2028.
    lines = source.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n").split("\n")
    for number, line in enumerate(lines, 1):
        if line.strip():
            try:
                record = json.loads(line)
            except (ValueError, RecursionError):
                raise InputError(f"line {number} is not a JSON record") from None
            if not isinstance(record, dict) or not isinstance(record.get("text"), str):
                raise InputError(f"line {number} has no text field")
            yield record
