"""The protocol of a feature: named integer columns over a stream of characters."""

import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..corpora.corpus import Corpus
from ..errors import InputError
from ..plumbing.arrays import Array, to_codes
from ..tagging.modelfile import State
from ..tagging.stream import Stream
from ..text.lexicon import FOLDING
from ..text.lexicon import fold as fold_codes
from ..text.passages import Passages

ABSENT = -1
WIDEST = 50


@dataclass(frozen=True, eq=False)
class Column:
    """One value for each position of a stream, read at some offsets from the current character.

    `values` is (positions,), or (positions, n) where a position has several, and holds
    non-negative integers or ABSENT; or strings, of which "" is absent. Each value at each offset
    gets its own weights.
    """

    name: str
    values: Array
    offsets: Sequence[int] = (0,)
    span: int = 1  # how many characters, from its position on, a value describes
    spell: Callable[[int], str] = str  # how a value is printed
    folded: bool = False  # whether it is spelt in folded characters

    def __post_init__(self) -> None:
        values = np.asarray(self.values)
        if values.dtype.kind in "UTO":
            # A hash is the same number in every text, as a string's place among the others is not.
            words, places = np.unique(values.astype(str), return_inverse=True)
            numbers = [zlib.crc32(word.encode()) if word else ABSENT for word in words.tolist()]
            spellings = dict(zip(numbers, words.tolist(), strict=True))
            values = np.array(numbers, np.int64)[places]
            object.__setattr__(self, "spell", lambda number: spellings.get(number, f"#{number:x}"))
        object.__setattr__(self, "values", values)

    def label(self, offset: int) -> str:
        """Return the paper's name for the column at an offset, such as w[-1] or w[0_1]."""
        end = f"_{offset + self.span - 1}" if self.span > 1 else ""
        return f"{self.name}[{offset}{end}]"


def fold(characters: str) -> Array:
    """Return the codes that `stream.folded` has for these characters, whichever their script."""
    return fold_codes(to_codes(characters))


class Feature:
    """Subclass this and write `columns`; the other methods are optional. Features join with `+`."""

    @property
    def name(self) -> str:
        return type(self).__name__

    def columns(self, stream: Stream) -> Iterable[Column]:
        """Yield the same columns, in the same order, for any stream."""
        raise NotImplementedError

    def prepare(self, corpus: Corpus) -> Feature:
        """Do once what all splits of `corpus` can share. It must not look at the marks."""
        return self

    def fit(self, corpus: Corpus) -> Feature:
        """Return a copy that has learnt its tables from the training text."""
        return self

    def training_columns(self, stream: Stream, corpus: Corpus) -> Iterable[Column]:
        """The columns for the very text that it was fitted on, if those must differ."""
        return self.columns(stream)

    def coverage(self, stream: Stream) -> float | None:
        """The share of characters that its lexicon knows, if it has one."""
        return None

    def settings(self) -> State:
        """The JSON values that tell it from another of its class."""
        return {}

    def tables(self) -> State:
        """What `fit` learnt, as arrays and JSON values, to be saved with a model."""
        return {}

    def restore(self, settings: State, tables: State) -> Feature:
        """Return the feature that was saved with these settings and tables."""
        return self

    def __add__(self, other: Feature) -> Features:
        return Features([self, other]) if isinstance(other, Feature) else NotImplemented

    def __repr__(self) -> str:
        return f"{self.name}({', '.join(f'{k}={v!r}' for k, v in self.settings().items())})"


class Features(Feature):
    """Several features as one."""

    def __init__(self, parts: Iterable[Feature]) -> None:
        nested = (part.parts if isinstance(part, Features) else [part] for part in parts)
        self.parts: tuple[Feature, ...] = tuple(part for parts in nested for part in parts)

    def columns(self, stream: Stream) -> Iterator[Column]:
        for part in self.parts:
            yield from part.columns(stream)

    def prepare(self, corpus: Corpus) -> Features:
        return Features(part.prepare(corpus) for part in self.parts)

    def fit(self, corpus: Corpus) -> Features:
        return Features(part.fit(corpus) for part in self.parts)

    def training_columns(self, stream: Stream, corpus: Corpus) -> Iterator[Column]:
        for part in self.parts:
            yield from part.training_columns(stream, corpus)

    def stream(self, passages: Passages, folding: int = FOLDING) -> Stream:
        """Lay out passages with margins wide enough for every column. The parts must be fitted."""
        return Stream(passages, self._margin, folding)

    @cached_property
    def _margin(self) -> int:
        columns = self.columns(Stream(Passages.join([]), WIDEST))
        return max((max(-min(c.offsets), max(c.offsets) + c.span) for c in columns), default=1) or 1

    def __repr__(self) -> str:
        return " + ".join(map(repr, self.parts))


class Windowed(Feature):
    """A feature that looks `width` characters to either side."""

    def __init__(self, width: int = 2) -> None:
        if not 0 <= width <= WIDEST:
            raise InputError(f"a window's width must be from 0 to {WIDEST}, not {width}")
        self.width = width

    def offsets(self, span: int = 1) -> range:
        """Where a value of this span lies within the window. Width 0 still has the value at 0."""
        return range(-self.width, max(self.width + 2 - span, 1))

    def settings(self) -> State:
        return {"width": self.width}

    def restore(self, settings: State, tables: State) -> Feature:
        return type(self)(**settings)
