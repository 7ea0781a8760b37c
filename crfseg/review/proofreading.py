"""The proofreading page: one file, which needs no server."""

import hashlib
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..api import ModelLike, load
from ..corrections.earlier import digest_of, source_digests
from ..corrections.given import Given
from ..corrections.record import Record
from ..corrections.sheet import Sheet
from ..errors import InputError
from ..formats.opening.folders import read_bytes
from ..formats.opening.source_files import SourceFile
from ..formats.reading import read_edition
from ..marking import index_editions
from ..options import Options
from ..plumbing.files import PathLike, Paths
from ..segmenter import Indexed, Segmenter, unfailing
from ..sources import Source
from .page_data import page_data, record_data
from .pages import asset, bundled_script, json_element, require_replaceable, save_page
from .splices import splice_data

MOST_CHARACTERS = 2_000_000


def review_page(
    path: PathLike,
    output: PathLike,
    model: ModelLike = None,
    *,
    corrections: Paths = None,
    progress: bool = False,
    **options: Any,
) -> None:
    """Punctuate a file and save a page on which to proofread it, starting from any `corrections`.

    The other keywords are those of `Options`.
    """
    path, settings, segmenter = Path(path), Options(**options), load(model)
    editions, given = index_editions(settings), Given(corrections, for_one=True)
    require_replaceable(output, [path, *given.paths])
    if settings.asker:
        settings.asker.is_shown = progress
    try:
        file = SourceFile.open(read_bytes(path), path.name, settings)
        # The page exports UTF-8.
        declared = replace(file, source=file.declared(file.source))
        sheet = sheet_for_page(declared, segmenter, settings, editions)
        offered = given.offered(path)
        record = offered.record_for(replace(sheet.result, file=file)) if offered else Record()
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    if settings.asker:
        settings.asker.conclude()
    text = sheet.result.parsed
    # Two columns of one table are two texts.
    reading = hashlib.sha256(text.offsets.astype("<i8").tobytes()).hexdigest()
    data = {
        "record": record_data(record, sheet.draft),
        "digest": digest_of(text.source),
        "reading": reading,
        "earlierDigests": source_digests(text, file),
    }
    element = json_element("data", page_data(sheet) | splice_data(text, declared) | data)
    save_page(output, path.name, f"{asset('proofreading.html')}{element}{bundled_script('single')}")


def sheet_for_page(
    file: SourceFile, segmenter: Segmenter, options: Options, editions: Indexed
) -> Sheet:
    if not 0 < read_edition(file.source, file.format, options).passages.size <= MOST_CHARACTERS:
        raise InputError(f"a page needs from 1 to {MOST_CHARACTERS:,} Chinese characters")
    [result] = unfailing(segmenter.segment_sources([Source(file)], options, editions))
    return Sheet.of(segmenter, result, options, editions)
