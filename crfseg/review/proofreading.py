"""The proofreading page. Python finds the gaps; the page only chooses the mark in each."""

import base64
import hashlib
import json
import math
from dataclasses import replace
from pathlib import Path
from typing import Any, cast

import numpy as np

from ..api import ModelLike, load
from ..errors import InputError
from ..formats.cues import own_marks
from ..formats.documents import Document
from ..formats.folders import read_bytes
from ..marking import with_editions
from ..options import Options
from ..plumbing.files import PathLike
from ..segmenter import Segmenter
from ..sources import Source
from ..text.characters import COMMA, MARKS, STOP
from ..text.placing import mark_slots, place
from .pages import asset, require_replaceable, save_page

MOST_CHARACTERS = 2_000_000
# Marks are also chosen at this threshold, ready for when the slider goes down.
_LOW_THRESHOLD = 0.1
_SCALE = 1000


def review_page(path: PathLike, output: PathLike, model: ModelLike = None, **options: Any) -> None:
    """Punctuate a file and save a page on which to proofread it. The keywords are `Options`'."""
    path, settings, segmenter = Path(path), with_editions(Options(**options)), load(model)
    require_replaceable(output, [path])
    try:
        text, document = Source(read_bytes(path), path.name).read(settings, own_marks)
        if not 0 < text.passages.size <= MOST_CHARACTERS:
            raise InputError(f"a page needs from 1 to {MOST_CHARACTERS:,} Chinese characters")
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    # The page exports UTF-8.
    source = Source(replace(document, source=document.declared(document.source)))
    data = json.dumps(
        _page_data(segmenter, source, settings)
        | {"name": path.name, "archive": _archive(document)},
        ensure_ascii=False,
        separators=(",", ":"),
    )
    # With no < left in it, no text can close the element.
    element = '<script type="application/json" id="data">{}</script>\n'.format(
        data.replace("<", "\\u003c")
    )
    scripts = "".join(
        asset(f"{name}.js") for name in ("edition", "zip", "wording", "view", "controls")
    )
    save_page(
        output,
        path.name,
        f'{asset("proofreading.html")}{element}<script>\n"use strict";\n{scripts}</script>\n',
    )


def _archive(document: Document) -> list[dict[str, Any]] | None:
    """Each file of a zip: its number among the parts of the source, or else its content."""
    if document.archive is None:
        return None
    return [
        {"name": name, "part": document.parts.index(name)}
        if name in document.parts
        else {"name": name, "base64": base64.b64encode(content).decode()}
        for name, content in document.archive.contents.items()
    ]


def _page_data(segmenter: Segmenter, source: Source, options: Options) -> dict[str, Any]:
    """Offsets count code points. Each list has an entry for each gap."""
    result = segmenter.segment_source(source, options)
    text, usual = result.parsed, STOP if options.marks == "breaks" else COMMA
    if options.marks == "full":
        # The page chooses marks only, so the signs become a part of its source.
        edits = place(text, result.marks, result.pairs, options.quotes)
        signed = edits.take(edits.gaps < 0).applied(text.source)
        source = Source(replace(cast(Document, source.content), source=signed))
        options = replace(options, marks="typed", quotes=None)
    eager = segmenter.segment_source(
        source, replace(options, threshold=_LOW_THRESHOLD, precision=None)
    )
    text = eager.parsed
    proposed = np.where(result.marks, result.marks, np.where(eager.marks, eager.marks, usual))
    # Rounding must not move a gap across the threshold: the page opens with what `punctuate` gives.
    threshold = math.ceil(round(segmenter.threshold(options) * _SCALE, 6))
    chances = (result.probabilities * _SCALE).astype(int)
    chances = np.where(
        result.marks, np.maximum(chances, threshold), np.minimum(chances, threshold - 1)
    )
    chances[text.passages.gaps.sealed & (result.marks == 0)] = 0
    running, passages = text.running or text, text.passages
    widths = dict(
        zip(text.mark_spans[0].tolist(), np.diff(text.mark_spans, axis=0)[0].tolist(), strict=True)
    )
    return {
        "digest": hashlib.sha256(text.source.encode("utf-8", "surrogatepass")).hexdigest(),
        "language": "zh-Hans" if text.is_simplified else "zh-Hant",
        "marks": MARKS,
        "threshold": threshold,
        "source": text.source,
        "offsets": text.offsets.tolist(),
        "slots": mark_slots(text, result.marks).tolist(),
        "longMarks": {start: width for start, width in widths.items() if width > 1},
        "running": text.running
        and {
            "source": running.source,
            "offsets": running.offsets.tolist(),
            "slots": mark_slots(running, result.marks).tolist(),
        },
        "starts": passages.bounds[:-1].tolist(),
        "firstInNotes": int(passages.bounds[passages.count - text.notes]),
        "old": passages.marks.tolist(),
        "carried": np.flatnonzero(result.loans.of_gaps >= 0).tolist() if result.loans else [],
        "proposed": proposed.tolist(),
        "chances": chances.tolist(),
    }
