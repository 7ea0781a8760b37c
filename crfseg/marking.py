"""From texts that have been read to their results: marks, signs, and what editions lend."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise, starmap, zip_longest
from typing import TYPE_CHECKING

import numpy as np

from .options import Options, Words
from .plumbing.arrays import Array, to_bounds
from .tagging.decoding import Carried, Decoder, Observer
from .tagging.existing import gaps_to_fill
from .text.kinds import NAMES
from .text.name_rows import tagged_names
from .text.nesting import nested
from .text.passages import Passages
from .text.segmentation import Loans, Segmentation, WritableFile
from .text.spans import Spans
from .text.text import Text

if TYPE_CHECKING:
    from .editions.carrying import Editions, Match
    from .llm.pieces import Draft
    from .top.finder import SpanFinder

type Read = tuple[Text, WritableFile]
type FinderFor = Callable[[Collection[int], Passages], SpanFinder]


class Batch:
    """Texts that go through the model together, with all that has a say in their marks."""

    def __init__(self, texts: Sequence[Text], options: Options, editions: Editions | None) -> None:
        self.texts, self.options = texts, options
        self.passages, self.listed = with_words(Passages.join([t.passages for t in texts]), options)
        self.matches = [editions.match(text.passages) for text in texts] if editions else []
        self.parts = list(
            starmap(slice, pairwise(to_bounds([t.passages.size for t in texts]).tolist()))
        )

    def tagged(self) -> Spans:
        """Return the names that the sources' own markup shows."""
        pairs = zip(self.texts, self.parts, strict=True)
        return Spans.join([tagged_names(t).shifted(p.start) for t, p in pairs if t.matter.names])

    def decode(
        self, decoder: Decoder, observe: Observer | None = None
    ) -> tuple[Array, Array, Array]:
        """As `Decoder.punctuate`."""
        carried, open_gaps = None, partial(gaps_to_fill, self.passages, self.texts)
        if self.matches:
            parts = zip(*(match.carried for match in self.matches), strict=True)
            carried = Carried._make(map(np.concatenate, parts))
        is_filled = self.options.existing == "fill"
        return decoder.punctuate(self.passages, None if is_filled else open_gaps, carried, observe)

    def drafts(self, decoder: Decoder) -> list[Draft]:
        """Return what a language model is judged against, and which gaps are left to it."""
        from .llm.pieces import Draft

        marks, chances, wanted = self.decode(replace(decoder, advance=lambda _: None))
        gaps = self.passages.gaps
        wanted &= (gaps.marks == 0) & ~gaps.sealed & ((gaps.joins == 0) | (marks > 0))
        for part, match in zip(self.parts, self.matches, strict=False):
            wanted[part] &= ~match.carried.known
        return [Draft(marks[part], chances[part], wanted[part]) for part in self.parts]


def mark_texts(
    read: Sequence[Read],
    decoder: Decoder,
    options: Options,
    editions: Editions | None,
    finder_for: FinderFor,
    model: str = "",
) -> list[Segmentation]:
    """`model` is the name of the one that `decoder` runs."""
    batch = Batch([text for text, _ in read], options, editions)
    passages = batch.passages
    if options.asker and passages.size:
        from .llm.reader import read_again

        answers = read_again(options.asker, batch.texts, batch.drafts(decoder), decoder.threshold)
        pairs = zip_longest(batch.matches, answers)
        batch.matches = [edition.before(answer) if edition else answer for edition, answer in pairs]
    finder = finder_for(options.kinds, passages) if options.kinds and passages.size else None
    marks, chances, is_open = batch.decode(decoder, finder.observe if finder else None)
    if options.existing == "retype":
        marks = decoder.retype(passages.with_marks(marks))
    spans, results = (
        finder.finish(marks, batch.listed, batch.tagged()) if finder else Spans.of(),
        [],
    )
    for number, ((text, file), part) in enumerate(zip(read, batch.parts, strict=True)):
        own = spans
        if len(spans.starts):
            own = spans.take(slice(*np.searchsorted(spans.starts, [part.start, part.stop])))
            own = own.shifted(-part.start)
        left_alone = text.passages.size - int(is_open[part].sum())
        parts = marks[part], chances[part], own, options.quotes, left_alone
        find_names = (
            None if options.names else partial(_find_names, finder_for, text, options.words)
        )
        result = Segmentation(text, file, *parts, model=model, find_names=find_names)
        if batch.matches:
            result = _with_loans(result, batch.matches[number], options)
        results.append(result)
    return results


def with_words(passages: Passages, options: Options) -> tuple[Passages, Spans]:
    """As `WordList.find`, if there is a list."""
    return options.word_list.find(passages) if options.word_list else (passages, Spans.of())


def index_editions(options: Options) -> Editions | None:
    """Read and index what `like` names. That is slow, so do it once for many sources."""
    if not (editions := options.editions()):
        return None
    from .editions.carrying import Editions

    return Editions.of(editions)


def _find_names(finder_for: FinderFor, text: Text, words: Words, marks: Array) -> Spans:
    if not len(marks):
        return Spans.of()
    batch = Batch([text], Options(words=words), None)
    return finder_for(NAMES, batch.passages).finish(marks, batch.listed, batch.tagged())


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
    asked = options.asker.model if options.asker else ""
    loans = Loans(match.names, lenders, of_spans, match.share, asked, match.is_complete)
    gaps = result.parsed.passages.gaps
    layout = np.where((match.mark_orders > 0) & (gaps.marks == 0), match.mark_orders, gaps.layout)
    parsed = result.parsed.with_gaps(gaps._replace(layout=layout))
    return replace(result, parsed=parsed, spans=spans, loans=loans)
