"""From texts that have been read to their results: marks, signs, and what editions lend."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np

from .options import Options
from .plumbing.arrays import to_bounds
from .tagging.decoding import Carried, Decoder
from .tagging.existing import gaps_to_fill
from .text.nesting import nested
from .text.passages import Passages
from .text.segmentation import Loans, Segmentation, WritableFile
from .text.spans import Spans
from .text.text import Text

if TYPE_CHECKING:
    from .editions.carrying import Editions, Match


def mark_texts(
    read: Sequence[tuple[Text, WritableFile]],
    decoder: Decoder,
    options: Options,
    editions: Editions | None,
    model: str = "",
) -> list[Segmentation]:
    """The texts go through the model as one batch. `model` is its name."""
    texts = [text for text, _ in read]
    passages = Passages.join([text.passages for text in texts])
    matches = [editions.match(text.passages) for text in texts] if editions else []
    carried = None
    if matches:
        carried = Carried._make(
            map(np.concatenate, zip(*(m.carried for m in matches), strict=True))
        )
    open_gaps = None if options.existing == "fill" else partial(gaps_to_fill, passages, texts)
    marks, chances, is_open = decoder.punctuate(passages, open_gaps, carried)
    if options.existing == "retype":
        marks = decoder.retype(passages.with_marks(marks))
    spans = find_spans(passages.with_marks(marks)) if options.marks == "full" else Spans.of()
    ranges, results = pairwise(to_bounds([text.passages.size for text in texts]).tolist()), []
    for (text, file), (start, end) in zip(read, ranges, strict=True):
        own = spans
        if len(spans.starts):
            own = spans.take(slice(*np.searchsorted(spans.starts, [start, end]))).shifted(-start)
        left_alone = end - start - np.count_nonzero(is_open[start:end])
        parts = marks[start:end], chances[start:end], own, options.quotes, left_alone
        results.append(Segmentation(text, file, *parts, model=model))
    for number, match in enumerate(matches):
        results[number] = _with_loans(results[number], match, options)
    return results


def find_spans(passages: Passages) -> Spans:
    from .pairs.model import bundled_pair_model

    return bundled_pair_model().find(passages).in_order()


def index_editions(options: Options) -> Editions | None:
    """Read and index what `like` names. That is slow, so do it once for many sources."""
    if not (editions := options.editions()):
        return None
    from .editions.carrying import Editions

    return Editions.of(editions)


def _with_loans(result: Segmentation, match: Match, options: Options) -> Segmentation:
    """Where an edition has a kind of sign, its own stand, and the network's do not."""
    spans, lent = result.spans, np.zeros(len(result.spans.starts), bool)
    if options.marks == "full":
        for kind, known in match.signs_known.items():
            spans = spans.take((spans.kinds != kind) | ~spans.any_in(known))
        spans = nested(Spans.join([match.spans, spans]), result.parsed.passages)
        lent = np.isin(spans.starts, match.spans.starts) & (spans.chances == 1)
    lenders = np.where(match.carried.known, match.documents, -1)
    of_spans = np.where(lent, match.documents[spans.starts], -1)
    matched = np.count_nonzero(match.documents >= 0) / max(len(lenders), 1)
    loans = Loans(match.names, lenders, of_spans, matched)
    gaps = result.parsed.passages.gaps
    layout = np.where((match.mark_orders > 0) & (gaps.marks == 0), match.mark_orders, gaps.layout)
    parsed = result.parsed.with_gaps(gaps._replace(layout=layout))
    return replace(result, parsed=parsed, spans=spans, loans=loans)
