"""The editions that a text is to follow, and what they say of its gaps."""

import os
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..corpora.corpus import Corpus
from ..corpora.reading import read_corpus
from ..errors import InputError
from ..options import Edition
from ..plumbing.arrays import Array, spread, to_bounds
from ..tagging.decoding import Carried
from ..text.characters import MARKS
from ..text.gaps import FREE, has_mark_order
from ..text.kinds import signed_kinds
from ..text.lexicon import fold
from ..text.passages import Passages
from ..text.spans import Spans, existing_spans
from .alignment import align
from .seeds import LONGEST_TEXT, SeedIndex

# An edition may have this many characters more in a gap, and still say what the gap holds.
_MOST_ADDED = 2


class Match(NamedTuple):
    """What the editions say of one source. The arrays have an entry for each of its characters."""

    carried: Carried
    names: list[str]  # of the editions' documents
    documents: Array  # which of those each character is from, or -1
    spans: Spans
    signs_known: dict[int, Array]  # for each kind, where an edition that has it was matched
    mark_orders: Array  # as `Gaps.layout` has them, or FREE
    share: float = 0  # of the characters that were found in an edition
    is_complete: bool = True  # false if a language model's server failed on a part

    def before(self, other: Match) -> Match:
        """Return this, with `other` where this says nothing."""
        known, spans = self.carried.known, other.spans
        for kind, has in self.signs_known.items():
            spans = spans.take((spans.kinds != kind) | ~spans.any_in(has))
        is_others = (other.documents >= 0) & ((self.documents < 0) | other.carried.known)
        return Match(
            Carried._make(
                np.where(known, *both) for both in zip(self.carried, other.carried, strict=True)
            ),
            self.names + other.names,
            np.where(is_others, other.documents + len(self.names), self.documents),
            Spans.join([self.spans, spans]),
            {kind: has | other.signs_known[kind] for kind, has in self.signs_known.items()},
            self.mark_orders,
            self.share,
            other.is_complete,
        )


class Editions:
    """Indexed once, for any number of sources."""

    def __init__(self, corpus: Corpus) -> None:
        if not corpus.inner_marks():
            raise InputError("the edition to follow has no marks to carry over")
        if corpus.size > LONGEST_TEXT:
            raise InputError(f"the editions to follow have over {LONGEST_TEXT:,} characters")
        passages = self._passages = corpus.passages
        self.names = [str(document.fields.get("id") or "edition") for document in corpus.documents]
        self._digest, self._folded = corpus.digest(), fold(passages.codes)
        self._index, self._bounds = SeedIndex(self._folded), to_bounds(corpus.lengths)
        self._is_punctuated = np.repeat(corpus.punctuated_mask(), passages.lengths)
        # A paragraph's end without a mark does not say whether a longer paragraph has one there.
        self._is_open = passages.break_mask() & (passages.marks == 0)
        self._typed = np.array([document.typed for document in corpus.documents])
        self._signs = {
            k: np.array([k in d.signs for d in corpus.documents]) for k in signed_kinds()
        }
        found = [existing_spans(passages, kind) for kind in self._signs]
        self._spans = Spans.join(
            [
                p.take(whole[np.searchsorted(passages.bounds, p.starts, "right") - 1])
                for p, whole in found
            ]
        ).in_order()

    @staticmethod
    def of(editions: list[Edition]) -> Editions:
        return Editions(Corpus.join(list(map(_read, editions))))

    def match(self, passages: Passages) -> Match:
        places, chains = align(fold(passages.codes), passages.bounds, self._folded, self._index)
        matched = (places >= 0) & self._is_punctuated[places]
        documents = np.where(matched, np.searchsorted(self._bounds, places, side="right") - 1, -1)
        steps = np.where(np.diff(chains, append=-2) == 0, np.diff(places, append=0), 0)
        marks = self._passages.marks[places]
        for added in range(1, _MOST_ADDED + 1):
            more = np.flatnonzero((steps > added) & (steps <= _MOST_ADDED + 1) & (marks == 0))
            marks[more] = self._passages.marks[places[more] + added]
        known = (steps >= 1) & (steps <= _MOST_ADDED + 1) & ~self._is_open[places]
        # Where the source has a character more, the mark could go on either side of it.
        is_last = np.zeros(passages.size, bool)
        is_last[passages.lasts] = True
        known |= (marks > 0) & (is_last | (np.roll(places, -1) >= 0))
        known &= matched & ~passages.gaps.sealed
        carried = Carried(
            known, marks * known, self._typed[documents], np.zeros(len(known), np.float32)
        )
        signs_known = {kind: matched & has[documents] for kind, has in self._signs.items()}
        spans = self._carry_spans(passages, places, chains)
        said = self._passages.gaps.layout[places]
        orders = np.where(known & has_mark_order(said), said, FREE)
        share = np.count_nonzero(matched) / max(passages.size, 1)
        return Match(carried, self.names, documents, spans, signs_known, orders, share)

    def __repr__(self) -> str:
        return f"<Editions {self._digest} {self.names[:3]}>"

    def _carry_spans(self, passages: Passages, places: Array, chains: Array) -> Spans:
        """A span is carried if one chain has both its ends, in one passage."""
        spans = self._spans
        firsts, ends = (
            np.searchsorted(spans.starts, places, side=side) for side in ("left", "right")
        )
        starts = np.repeat(np.arange(passages.size), ends - firsts)
        spans = spans.take(spread(firsts, ends))
        keys = chains * (len(self._folded) + 1) + places
        order, wanted = np.argsort(keys), keys[starts] + spans.ends - 1 - spans.starts
        lasts = order.take(np.searchsorted(keys[order], wanted), mode="clip")
        first_owners, last_owners = np.searchsorted(passages.bounds, [starts, lasts], side="right")
        is_whole = (keys[lasts] == wanted) & (first_owners == last_owners) & (lasts >= starts)
        return spans._replace(starts=starts, ends=lasts + 1).take(is_whole)


def _read(edition: Edition) -> Corpus:
    if isinstance(edition, Corpus):
        return edition
    if not isinstance(edition, str | os.PathLike):
        raise InputError(f"like takes paths, texts or corpora, not {type(edition).__name__}")
    has_marks = isinstance(edition, str) and any(mark in edition for mark in MARKS)
    if has_marks and not os.path.exists(edition):  # noqa: PTH110 (a long name raises in Path)
        return Corpus.from_texts([str(edition)])
    return read_corpus(Path(edition))
