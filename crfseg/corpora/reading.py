"""Reading a corpus from files and folders."""

import lzma
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from .. import datasets
from ..errors import InputError
from ..formats.catalogue import Reading
from ..formats.opening.encoding import LARGEST_FILE
from ..formats.opening.folders import read_bytes, read_stream, require_present, standard_input, walk
from ..formats.opening.source_files import SourceFile
from ..formats.reading import read_edition
from ..plumbing.files import PathLike, describe
from ..text.passages import Passages
from .corpus import Corpus, read_record

type Piece = tuple[Passages, Mapping[str, Any]]


def read_corpus(*paths: PathLike, **options: Any) -> Corpus:
    """Read folders, and files in any format, also as `.xz`. The keywords are `Reading`'s.

    A file is one document, and so is a record or a row. The path `-` is standard input, and the
    name `tang-epitaphs` stands for a download.
    """
    reading = Reading(**options)
    return Corpus.from_passages(
        piece for path in paths for piece in _read_path(Path(path), reading)
    )


def _read_path(path: Path, reading: Reading) -> Iterator[Piece]:
    if str(path) in datasets.DATASETS and not path.exists():
        yield from (read_record(record, reading) for record in datasets.DATASETS[str(path)]())
    elif str(path) == "-":
        yield from _read_source(read_stream(standard_input()), "", reading)
    else:
        require_present(path)
        reading = replace(reading, mixed=reading.mixed or path.is_dir())
        for found in walk(path):
            if found.failed:
                raise InputError(f"{found.path}: {found.failed}")
            # A model that was saved beside its corpus is not part of it.
            if not found.skipped and (found.path == path or found.path.suffix != ".npz"):
                try:
                    yield from _read_file(found.path, reading)
                except (InputError, OSError, lzma.LZMAError, EOFError) as error:
                    raise InputError(f"{found.path}: {describe(error)}") from error


def _read_file(path: Path, reading: Reading) -> Iterator[Piece]:
    if path.suffix.lower() != ".xz":
        return _read_source(read_bytes(path), path.name, reading)
    with lzma.open(path) as file:
        return _read_source(file.read(LARGEST_FILE + 1), path.stem, reading)


def _read_source(data: bytes, name: str, reading: Reading) -> Iterator[Piece]:
    file = SourceFile.open(data, name, reading)
    source, kind = file.source, file.format
    if records := kind.function("records"):
        yield from (read_record(record, reading) for record in records(source, reading))
    else:
        yield read_edition(source, kind, reading).passages, {"id": name}
