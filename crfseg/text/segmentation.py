"""The result of punctuating one text."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from html import escape
from itertools import takewhile

import numpy as np

from ..plumbing.arrays import Array, to_string
from .characters import CLINGING, SENTENCE_ENDS
from .text import Text

_MOST_SHOWN = 5000


@dataclass(frozen=True, eq=False, repr=False)
class Segmentation:
    """`marks` and `probabilities` have one entry for the gap after each character.

    A mark is 0 for none, or one plus its index in `crfseg.MARKS`. A gap that already had a mark, or
    ends a passage, has probability 1; the other gaps of a passage that was left alone have 0.
    """

    parsed: Text
    marks: Array
    probabilities: Array
    as_utf8: Callable[[str], str] = str  # keeps what the source says of its encoding true

    @property
    def source(self) -> str:
        return self.parsed.source

    @cached_property
    def text(self) -> str:
        """The source with its marks."""
        return self.parsed.render(self.marks)

    def to_bytes(self) -> bytes:
        """Return the file with its marks."""
        return self.as_utf8(self.text).encode("utf-8", "backslashreplace")

    @property
    def breaks(self) -> list[int]:
        """The offset in `source` of every break, old or new: where its mark is or goes."""
        return np.sort(self.parsed.slots[self.marks > 0]).tolist()

    @property
    def changes(self) -> list[tuple[int, str, float]]:
        """For each mark that the model wrote: its offset in `source`, itself, its probability."""
        edits = self.parsed.edits(self.marks)
        chances = self.probabilities[edits.gaps].tolist()
        return list(zip(edits.starts.tolist(), to_string(edits.codes), chances, strict=True))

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
        plain, parts, start = self.parsed.running or self.parsed, [], 0
        changes = Segmentation(plain, self.marks, self.probabilities).changes
        old = set(plain.mark_spans[0].tolist())
        for offset, mark, chance in takewhile(lambda change: change[0] <= _MOST_SHOWN, changes):
            style = f"color:#2a76d8;opacity:{0.4 + 0.6 * chance:.2f}" + ";outline:1px dotted" * (
                chance < 0.85
            )
            parts += [
                escape(plain.source[start:offset]),
                f'<span style="{style}" title="{chance:.2f}">{mark}</span>',
            ]
            start = offset + (offset in old)
        parts += [escape(plain.source[start:_MOST_SHOWN]), "…" * (len(plain.source) > _MOST_SHOWN)]
        body = "".join(parts).replace(CLINGING, "").replace("\u2029", "\n")
        style = "white-space:pre-wrap;font:1.3em/1.9 serif"
        return f'<div lang="zh" class="tex2jax_ignore mathjax_ignore" style="{style}">{body}</div>'

    def _cut(self, ends: Array) -> list[str]:
        ends[self.parsed.passages.lasts] = True
        return self.parsed.pieces(self.marks, ends)
