"""The result of punctuating one text."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from html import escape
from typing import Any, NamedTuple, Protocol

import numpy as np

from ..plumbing.arrays import Array, spread, to_string
from .characters import SENTENCE_ENDS, member_flags, without_stand_ins
from .edits import Edits
from .kinds import NAMES, OPENING, sign_forms
from .name_rows import to_name_rows
from .pieces import pieces
from .placing import mark_slots, place
from .rows import to_rows, to_span_rows
from .spans import Spans
from .text import Text

PROOFREADER = -2  # stands among the numbers of `Loans` for a person
_MOST_SHOWN = 5000


class WritableFile(Protocol):
    """What a text was read from, and can be written back into: a `SourceFile`."""

    @property
    def name(self) -> str: ...
    def naming(self) -> tuple[tuple[str, ...], bool]: ...
    def check(self, result: str) -> None: ...
    def to_bytes(self, result: str) -> bytes: ...
    def with_tracked_changes(self, edits: Edits) -> bytes: ...


class Loans(NamedTuple):
    """What was carried over from other editions, or decided by others than the model."""

    names: list[str]  # of the editions' documents
    of_gaps: Array  # the number of the document that decided each, or -1 for the model
    of_spans: Array
    matched: float  # the share of the characters that were found in one
    language_model: str = ""  # the last of `names`, if one was asked
    is_complete: bool = True  # false if a language model's server failed on a part of the text


class Added(NamedTuple):
    """A mark or a sign that the source lacks."""

    origin: str
    chance: float


@dataclass(frozen=True, eq=False, repr=False)
class Segmentation:
    """`marks` and `probabilities` have one entry for the gap after each character.

    A mark is 0 for none, or one plus its index in `crfseg.MARKS`. A gap that already had a mark, or
    surely ends a paragraph, has probability 1. Those of headings, and the other gaps of a passage
    that was left alone, have 0.
    """

    parsed: Text
    file: WritableFile
    marks: Array
    probabilities: Array
    spans: Spans = field(default_factory=Spans.of)  # those that were found, and not the text's own
    quotes: str | None = None  # the style of their signs, if the user named one
    left_alone: int = 0  # characters in passages that were taken to be punctuated already
    loans: Loans | None = None
    model: str = ""  # the name of the one that punctuated it
    checked: float = 0.0  # the share of its characters that a person has proofread
    # From the marks to the names, unless `spans` has them already.
    find_names: Callable[[Array], Spans] | None = None

    @property
    def name(self) -> str:
        return self.file.name

    @property
    def source(self) -> str:
        return self.parsed.source

    @cached_property
    def text(self) -> str:
        """The source with its marks."""
        result = self._edits(self.parsed).applied(self.source)
        self.file.check(result)
        return result

    def to_bytes(self, *, track_changes: bool = False) -> bytes:
        """Return the file with its marks."""
        if track_changes:
            return self.file.with_tracked_changes(self._edits(self.parsed))
        return self.file.to_bytes(self.text)

    @property
    def breaks(self) -> list[int]:
        """The offset in `source` of every break, old or new: where its mark is or goes."""
        return np.sort(mark_slots(self.parsed, self.marks)[self.marks > 0]).tolist()

    @property
    def changes(self) -> list[tuple[int, str, float]]:
        """For each new mark and sign: its offset in `source`, itself, its probability."""
        return self._changes(self._edits(self.parsed))

    @property
    def origins(self) -> list[str]:
        """For each of `changes`: "model", "proofreader", or its edition or language model."""
        return self._origins(self._edits(self.parsed), "model")

    @property
    def matched(self) -> float:
        """The share of the characters that were found in an edition."""
        return self.loans.matched if self.loans else 0.0

    @property
    def passed_over(self) -> dict[str, int]:
        """How many Han characters of the source are not its text, by where they are."""
        return {part.reason: part.characters for part in self.parsed.matter.passed_over}

    @property
    def remark(self) -> str:
        """What a user should be told about what was not read, if anything."""
        if not len(self.marks) and self.source.strip():
            return "it has no Chinese characters"
        parts = [str(part) for part in self.parsed.matter.passed_over if part.is_unexpected]
        return f"passed over {'; and '.join(parts)}" if parts else ""

    def rows(self) -> list[dict[str, Any]]:
        """Return each sentence with its file, page, kind, paragraph, offsets, doubt and heading."""
        ends = np.isin(self.marks, SENTENCE_ENDS)
        doubts = np.abs((self.marks > 0) - self.probabilities)
        sentences = self._cut(ends)
        return to_rows(self.name, self.parsed, ends, sentences, doubts)

    def span_rows(self) -> list[dict[str, Any]]:
        """Return each new span with its file, page, paragraph, kind, start, end, text and doubt."""
        return to_span_rows(self.name, self.parsed, self.spans)

    def names(self) -> list[dict[str, Any]]:
        """Return each person, place, office and date as a row, with its year and its sentence."""
        ends = np.isin(self.marks, SENTENCE_ENDS)
        spans = self.find_names(self.marks) if self.find_names else self.spans
        names, sentences = spans.take(np.isin(spans.kinds, NAMES)), self._cut(ends)
        return to_name_rows(self.name, self.parsed, self.marks, names, ends, sentences)

    def running_with_marks(self) -> tuple[str, Array]:
        """Return it, and for each code point the place in the running text that it goes with."""
        plain = self.parsed.plain
        edits, positions = self._edits(plain), np.arange(len(plain.source))
        removed = spread(edits.starts, edits.ends)
        new = edits.take(edits.codes > 0)
        is_opening = member_flags(sign_forms(OPENING))[new.codes]
        at = new.starts - np.searchsorted(removed, new.starts)
        positions = np.insert(np.delete(positions, removed), at, new.starts - ~is_opening)
        return edits.applied(plain.source), positions

    def added_in_running(self) -> dict[int, Added]:
        """Return the new marks and signs, by their places in what `running_with_marks` gives."""
        edits = self._edits(self.parsed.plain)
        new, removed = edits.take(edits.codes > 0), spread(edits.starts, edits.ends)
        at = new.starts - np.searchsorted(removed, new.starts) + np.arange(len(new.starts))
        origins = self._origins(new, f"crfseg {self.model}".strip())
        chances = (chance for *_, chance in self._changes(new))
        return dict(zip(at.tolist(), map(Added, origins, chances, strict=True), strict=True))

    @property
    def sentences(self) -> list[str]:
        """The punctuated text, cut after 。？！ and at the end of each passage."""
        return self._cut(np.isin(self.marks, SENTENCE_ENDS))

    @property
    def clauses(self) -> list[str]:
        """The punctuated text, cut at every break."""
        return self._cut(self.marks > 0)

    def __str__(self) -> str:
        return self.text

    def __repr__(self) -> str:
        return f"Segmentation({self.text[:60] + '…' * (len(self.text) > 60)!r})"

    def _repr_html_(self) -> str:
        """In a notebook, the model's marks are blue, and paler and boxed where it is in doubt."""
        plain, parts, start = self.parsed.plain, [], 0
        edits = self._edits(plain)
        for (offset, mark, chance), end in zip(self._changes(edits), edits.ends, strict=True):
            if offset > _MOST_SHOWN:
                break
            style = f"color:#2a76d8;opacity:{0.4 + 0.6 * chance:.2f}" + ";outline:1px dotted" * (
                chance < 0.85
            )
            parts += [
                escape(plain.source[start:offset]),
                f'<span style="{style}" title="{chance:.2f}">{mark}</span>',
            ]
            start = end
        parts += [escape(plain.source[start:_MOST_SHOWN]), "…" * (len(plain.source) > _MOST_SHOWN)]
        body = without_stand_ins("".join(parts)).replace("\u2029", "\n")
        style = "white-space:pre-wrap;font:1.3em/1.9 serif"
        return f'<div lang="zh" class="tex2jax_ignore mathjax_ignore" style="{style}">{body}</div>'

    def _cut(self, ends: Array) -> list[str]:
        ends[self.parsed.passages.lasts] = True
        plain = self.parsed.plain
        return pieces(self.parsed, self._edits(plain).applied(plain.source), ends)

    def _edits(self, text: Text) -> Edits:
        return place(text, self.marks, self.spans, self.quotes)

    def _origins(self, edits: Edits, own: str) -> list[str]:
        if self.loans is None:
            return [own] * len(edits.gaps)
        lenders, names = (
            np.append(self.loans.of_gaps, self.loans.of_spans[::-1]),
            [*self.loans.names, "proofreader", own],
        )
        return [names[number] for number in lenders[edits.gaps].tolist()]

    def _changes(self, edits: Edits) -> list[tuple[int, str, float]]:
        chances = np.append(self.probabilities, self.spans.chances[::-1])[edits.gaps].tolist()
        return list(zip(edits.starts.tolist(), to_string(edits.codes), chances, strict=True))
