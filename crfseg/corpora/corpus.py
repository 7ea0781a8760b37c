"""A corpus: documents whose marks are known."""

import hashlib
import warnings
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ..errors import InputError
from ..formats.catalogue import PLAIN, Reading
from ..formats.reading import read_edition
from ..plumbing.arrays import Array, run_starts, spread, to_bounds
from ..text.characters import STOP
from ..text.gaps import sign_counts
from ..text.kinds import KINDS, NAMES, signed_kinds
from ..text.lexicon import fold
from ..text.passages import Passages
from ..text.spans import Spans
from .names import ListedNames, labelled_kinds, with_names_located

# An edition in which more than this share of the marks are 。 does not tell marks apart.
_MOST_STOPS_IF_TYPED = 0.9
_PIECE, _FEWEST_WORKS = 300, 10
_MOST_HELD_OUT, FEWEST_HELD_OUT_MARKS = 200_000, 40
# A paragraph is bare if it has more characters a mark than this, or its closing mark alone.
_SPARSEST, _LONGEST_LONE_CLAUSE = 36, 16


@dataclass(frozen=True)
class Document:
    """What is known about a piece besides its text."""

    typed: bool  # whether its edition tells the marks apart
    fields: Mapping[str, Any] = field(default_factory=dict)
    signs: tuple[int, ...] = ()  # the kinds of paired signs that its edition has
    weight: float = 1  # how often a network draws it in an epoch

    @property
    def names(self) -> ListedNames:
        names = self.fields.get("names")
        return names if isinstance(names, ListedNames) else ListedNames()


@dataclass(frozen=True, eq=False, repr=False)
class Corpus:
    """The characters and marks of some documents. Corpora join with `+`."""

    passages: Passages
    documents: tuple[Document, ...]
    bounds: Array  # (documents + 1,) the first passage of each document, then the total

    @staticmethod
    def from_texts(texts: Iterable[str | Mapping[str, Any]]) -> Corpus:
        """Make a corpus of punctuated strings, or of records with a `text` field."""
        texts = [texts] if isinstance(texts, str) else texts
        records = ({"text": text} if isinstance(text, str) else text for text in texts)
        return Corpus.from_passages(read_record(record, Reading()) for record in records)

    @staticmethod
    def from_passages(pieces: Iterable[tuple[Passages, Mapping[str, Any]]]) -> Corpus:
        parts, documents = [], []
        for passages, record in pieces:
            if passages.size:
                fields = {name: value for name, value in record.items() if name != "text"}
                parts.append(passages)
                typed, signs = _is_typed(passages.marks, fields), _signs(passages, fields)
                documents.append(Document(typed, fields, signs))
        bounds = to_bounds([part.count for part in parts])
        return Corpus(Passages.join(parts), tuple(documents), bounds)

    @staticmethod
    def join(parts: Sequence[Corpus]) -> Corpus:
        return Corpus(
            Passages.join([part.passages for part in parts]),
            tuple(document for part in parts for document in part.documents),
            to_bounds(np.concatenate([np.diff(part.bounds) for part in parts])),
        )

    def __add__(self, other: Corpus) -> Corpus:
        return Corpus.join([self, other])

    def __len__(self) -> int:
        return len(self.documents)

    def __repr__(self) -> str:
        return f"<Corpus of {len(self):,} documents, {self.size:,} characters>"

    @property
    def size(self) -> int:
        """The number of characters."""
        return self.passages.size

    @property
    def lengths(self) -> Array:
        """The number of characters in each document."""
        return np.diff(self.passages.bounds[self.bounds])

    def typed_mask(self) -> Array:
        """Which characters belong to an edition that tells marks apart."""
        return np.repeat(np.array([d.typed for d in self.documents], bool), self.lengths)

    def signs_mask(self, kind: int) -> Array:
        """Which characters belong to an edition that has this kind of paired signs."""
        return np.repeat(np.array([kind in d.signs for d in self.documents], bool), self.lengths)

    def names(self) -> tuple[Spans, dict[int, Array]]:
        """Return the names that its records list, and for each kind the passages that have it."""
        rows, labelled = [], {kind: np.zeros(self.passages.count, bool) for kind in NAMES}
        owners, starts = self._owners().tolist(), self.passages.bounds.tolist()
        for number, passage in enumerate(self.passages.strings()):
            document, start = self.documents[owners[number]], starts[number]
            if (names := document.names.get(passage)) is not None:
                rows += [(start + first, start + end, kind, 0) for first, end, kind in names]
                for kind in labelled_kinds(document.fields):
                    labelled[kind][number] = True
        return Spans.of(rows), labelled

    def digest(self) -> str:
        """Identify the characters, marks and divisions, wherever they were read from."""
        digest = hashlib.sha256(bytes(document.typed for document in self.documents))
        for array in (self.passages.codes, self.passages.marks, self.passages.bounds, self.bounds):
            digest.update(np.ascontiguousarray(array).data)
        return digest.hexdigest()[:16]

    def take(self, documents: Any) -> Corpus:
        """Return the documents with these indices, or those that a mask selects."""
        chosen = np.arange(len(self))[documents]
        starts, ends = self.bounds[chosen], self.bounds[chosen + 1]
        return Corpus(
            self.passages.take(spread(starts, ends)),
            tuple(self.documents[index] for index in chosen),
            to_bounds(ends - starts),
        )

    def where(self, /, **wanted: Any) -> Corpus:
        """Return the documents whose fields have these values, compared as text."""
        chosen = [
            all(str(document.fields.get(name)) == str(value) for name, value in wanted.items())
            for document in self.documents
        ]
        if not any(chosen):
            condition = " and ".join(f"{name}={value}" for name, value in wanted.items())
            raise InputError(f"no document has {condition}")
        return self.take(np.array(chosen))

    def by_passage(self) -> Corpus:
        """Make each passage a document, for splitting a corpus that has few."""
        documents = tuple(self.documents[index] for index in self._owners())
        return replace(self, documents=documents, bounds=np.arange(len(documents) + 1))

    def in_pieces(self, size: int = _PIECE) -> Corpus:
        """As `by_passage`, with long passages cut at the end of a sentence now and then."""
        bounds = self.passages.bounds
        stops = np.flatnonzero(self.passages.marks == STOP) + 1
        starts = bounds[np.searchsorted(bounds, stops) - 1]
        firsts = run_starts(starts + (stops - starts) // size)
        stops, starts = stops[firsts], starts[firsts]
        stops = stops[stops - starts >= size]
        cuts = np.union1d(bounds, stops)
        documents = np.searchsorted(cuts, bounds[self.bounds])
        return Corpus(replace(self.passages, bounds=cuts), self.documents, documents).by_passage()

    def deal(self, *shares: float, seed: int | Sequence[int]) -> list[Array]:
        """Deal the documents' indices at random into these shares, and a last with the rest."""
        order = np.random.default_rng(seed).permutation(len(self))
        cuts = np.round(np.cumsum(shares) * len(self)).astype(int)
        return [np.sort(part) for part in np.split(order, cuts)]

    def split(self, *shares: float, seed: int | Sequence[int]) -> list[Corpus]:
        """As `deal`, giving corpora."""
        return [self.take(part) for part in self.deal(*shares, seed=seed)]

    def hold_out(self, share: float, seed: int) -> tuple[Corpus, Corpus | None]:
        """Return a part to train on and a part to check on, or None if that would be too small."""
        if not 0 <= share < 1:
            raise InputError(f"the held-out share must be at least 0 and below 1, not {share}")
        share = min(share, _MOST_HELD_OUT / self.size)
        held, rest = (self if len(self) * share >= 3 else self.in_pieces()).split(share, seed=seed)
        if min(part.inner_marks() for part in (held, rest)) < FEWEST_HELD_OUT_MARKS:
            return self, None
        return rest, held

    def halves(self, seed: int) -> list[Corpus]:
        """Deal pieces in turn, so that the two are alike. A single piece serves as both."""
        pieces = self.in_pieces(min(self.size // 8 + 1, _PIECE))
        order = np.random.default_rng(seed).permutation(len(pieces))
        halves = [pieces.take(np.sort(order[first::2])) for first in (0, 1)]
        return halves if all(half.size and half.inner_marks() for half in halves) else [self, self]

    def without(self, other: Corpus) -> Corpus:
        """Drop the passages that `other` also has, in whatever script or punctuation."""
        unwanted = set(other.folded_passages())
        keep = np.array([passage not in unwanted for passage in self.folded_passages()], bool)
        return self if keep.all() else self.take_passages(keep)

    def take_passages(self, keep: Array) -> Corpus:
        """Return the passages that a mask selects, each still in its document."""
        owners, counts = np.unique(self._owners()[keep], return_counts=True)
        documents = tuple(self.documents[index] for index in owners)
        return Corpus(self.passages.take(keep), documents, to_bounds(counts))

    def works(self) -> Array:
        """Number the work that each character is from, for leaving one out at a time.

        A work is what the field `work` names. With too few of those it is a document, and with too
        few documents a piece of one. Copies are one work, or one would give away another's marks.
        """
        units = self if len(self) >= _FEWEST_WORKS else self.in_pieces()
        names = [str(document.fields.get("work") or "") for document in units.documents]
        if len(set(names)) < _FEWEST_WORKS:
            names = [""] * len(units)
        codes = fold(self.passages.codes)
        codes *= codes
        sums = np.add.reduceat(codes, units.passages.bounds[units.bounds[:-1]], dtype=np.int32)
        numbers: dict[object, int] = {}
        works = [
            numbers.setdefault(name or (total, length), len(numbers))
            for name, total, length in zip(names, sums, units.lengths, strict=True)
        ]
        return np.repeat(np.array(works, np.int32), units.lengths)

    def weighted(self, weight: float) -> Corpus:
        """Return it with documents that a network draws this many times an epoch."""
        return replace(self, documents=tuple(replace(d, weight=weight) for d in self.documents))

    def folded_passages(self) -> list[str]:
        return replace(self.passages, codes=fold(self.passages.codes)).strings()

    def inner_marks(self) -> int:
        """The number of marks that do not merely end a passage."""
        return int(np.count_nonzero(self.passages.break_mask())) - self.passages.count

    def punctuated(self) -> Corpus:
        """Leave out headings and bare paragraphs, which would count as "no breaks"."""
        self.require_marks()
        passages, keep = self.passages, self.punctuated_mask()
        if keep.all():
            return self
        kept = self.take_passages(keep)
        if not (kept.size and kept.inner_marks()):
            raise InputError("the corpus is not punctuated: its paragraphs have only stray marks")
        count, size = passages.count - kept.passages.count, self.size - kept.size
        message = f"left out {count:,} headings and unpunctuated paragraphs ({size:,} characters)"
        warnings.warn(message, stacklevel=3)
        return kept

    def punctuated_mask(self) -> Array:
        passages = self.passages
        marks = np.add.reduceat(passages.marks > 0, passages.bounds[:-1], dtype=np.int32)
        is_lone = (marks == 1) & (passages.marks[passages.lasts] > 0)
        return passages.lengths <= np.where(is_lone, _LONGEST_LONE_CLAUSE, _SPARSEST * marks)

    def require_text(self) -> None:
        if not self.size:
            raise InputError("the corpus is empty: it has no Chinese text")

    def require_marks(self) -> None:
        """Refuse a corpus from which no break can be learnt, or on which none can be scored."""
        self.require_text()
        if not self.inner_marks():
            raise InputError("the corpus is not punctuated: no paragraph has a mark inside it")
        if self.inner_marks() == self.size - self.passages.count:
            raise InputError("the corpus has a mark after every character")

    def _owners(self) -> Array:
        return np.repeat(np.arange(len(self)), np.diff(self.bounds))


def read_record(record: Mapping[str, Any], reading: Reading) -> tuple[Passages, Mapping[str, Any]]:
    """A record has a paragraph a line, unless the user says otherwise."""
    reading = replace(reading, lines=reading.lines or "paragraphs")
    text = read_edition(record["text"], PLAIN, reading)
    return text.passages, with_names_located(record, text)


def _signs(passages: Passages, fields: Mapping[str, Any]) -> tuple[int, ...]:
    """A record can say which it has. Otherwise one sign shows it."""
    found = np.bitwise_or.reduce(passages.gaps.opens)
    said = {kind: fields.get(KINDS[kind].plural) for kind in signed_kinds()}
    return tuple(
        kind
        for kind, has in said.items()
        if (has if isinstance(has, bool) else sign_counts(found, kind))
    )


def _is_typed(marks: Array, fields: Mapping[str, Any]) -> bool:
    if fields.get("marks") in ("typed", "breaks"):
        return fields["marks"] == "typed"
    return bool(np.count_nonzero(marks == STOP) < _MOST_STOPS_IF_TYPED * np.count_nonzero(marks))
