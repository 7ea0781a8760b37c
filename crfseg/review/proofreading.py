"""The proofreading page: one file, which needs no server."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from ..api import ModelLike, load
from ..errors import InputError
from ..formats.opening.folders import read_bytes
from ..formats.opening.source_files import SourceFile
from ..formats.reading import read_edition
from ..marking import index_editions
from ..options import Options
from ..plumbing.files import PathLike
from ..sources import Source
from .page_data import export_data, page_data
from .pages import asset, bundled_script, json_element, require_replaceable, save_page
from .sheet import Sheet

MOST_CHARACTERS = 2_000_000


def review_page(path: PathLike, output: PathLike, model: ModelLike = None, **options: Any) -> None:
    """Punctuate a file and save a page on which to proofread it. The keywords are `Options`'."""
    path, settings, segmenter = Path(path), Options(**options), load(model)
    editions = index_editions(settings)
    require_replaceable(output, [path])
    try:
        file = SourceFile.open(read_bytes(path), path.name, settings)
        require_one_page(file, settings)
        # The page exports UTF-8.
        file = replace(file, source=file.declared(file.source))
        sheet = Sheet.of(segmenter, Source(file), settings, editions)
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    element = json_element("data", page_data(sheet) | export_data(sheet, file))
    save_page(output, path.name, f"{asset('proofreading.html')}{element}{bundled_script('single')}")


def require_one_page(file: SourceFile, options: Options) -> None:
    if not 0 < read_edition(file.source, file.format, options).passages.size <= MOST_CHARACTERS:
        raise InputError(f"a page needs from 1 to {MOST_CHARACTERS:,} Chinese characters")
