"""A trained model's opinion of each gap, which a CRF then only has to correct."""

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ..corpora.corpus import Corpus
from ..plumbing.arrays import Array
from ..tagging.calibration import Calibration, log_odds
from ..tagging.modelfile import State
from ..tagging.stream import Stream
from ..text.characters import MARKS
from ..text.passages import Passages
from .base import ABSENT, Column, Feature, Features, Windowed

if TYPE_CHECKING:
    from ..api import ModelLike
    from ..segmenter import Segmenter

_STEPS, _MARK_STEPS = 6, 4  # log-odds are rounded to -6..6, and a mark's chance to quarters
_LEAST_MARK_CHANCE, _LEAST_CHANCE = 0.1, 1e-7
# The model chooses a sentence's marks together. Its choice keeps this lead, in log-odds.
_LEAD_OF_CHOICE = 0.3
_CHUNK, _REMEMBERED = 1 << 16, 1 << 20  # characters


class Opinion(NamedTuple):
    breaks: Array  # (characters,) the chance of a break in each gap
    marks: Array  # (characters, marks) the chance of each mark, if there is a break

    def break_scores(self) -> Array:
        """Return (characters, 2) log-chances, for no break and for one."""
        return np.log(np.stack([1 - self.breaks, self.breaks], axis=1) + _LEAST_CHANCE)

    def mark_scores(self, breaks: Array) -> Array:
        return np.log(self.marks[breaks] + _LEAST_CHANCE)


class Network(Windowed):
    """A model's calibrated chance of a break, and of each mark, at the gap and its neighbours.

    A CRF with this feature starts from the model's own answer. A saved CRF holds only the name of a
    bundled model, and works with a later release's weights too; any other model is saved with it.
    """

    def __init__(self, model: ModelLike = "default", *, width: int = 2) -> None:
        from ..api import load  # the one feature that is a whole model

        super().__init__(width)
        self.segmenter: Segmenter = load(model)
        # A study, and the desk, ask about the same passages again and again.
        self._opinions: dict[bytes, Opinion] = {}
        self._room, self._used = _REMEMBERED, 0

    @property
    def calibration(self) -> Calibration | None:
        """For a CRF on top, whose probabilities are honest as they are. The thresholds hold."""
        return self.segmenter.calibration and replace(self.segmenter.calibration, slope=1, shift=0)

    def prepare(self, corpus: Corpus) -> Network:
        self._room = max(self._room, 2 * corpus.size)
        self.opinion(corpus.passages.bare())
        return self

    def opinion(self, passages: Passages) -> Opinion:
        """It heeds the marks that the passages have, and the gaps that are joined."""
        if self._used > self._room:
            self._opinions, self._used = {}, 0
        keyed = (passages.codes << 3 | passages.marks) << 8 | passages.gaps.joins
        keys = [part.tobytes() for part in np.split(keyed, passages.bounds[1:])[:-1]]
        known = self._opinions
        new = {key: number for number, key in enumerate(keys) if key not in known}
        judged = self._judge(passages.take(np.array(list(new.values()), int)))
        known.update(zip(new, judged, strict=True))
        self._used += sum(map(len, new)) // keyed.itemsize
        empty = Opinion(np.zeros(0, np.float32), np.zeros((0, len(MARKS)), np.float32))
        return Opinion._make(map(np.concatenate, zip(empty, *map(known.get, keys), strict=True)))

    def columns(self, stream: Stream) -> Iterator[Column]:
        breaks, marks = self.opinion(stream.passages())
        steps = log_odds(breaks).round().clip(-_STEPS, _STEPS).astype(np.int64) + _STEPS
        yield Column("network", stream.place(steps, ABSENT), self.offsets(), spell=_spell_odds)
        chances = marks * breaks[:, None]
        values = np.arange(len(MARKS)) * _MARK_STEPS + (chances * 0.999 * _MARK_STEPS).astype(int)
        # No more than two marks are likely at once.
        likeliest = np.sort(np.where(chances >= _LEAST_MARK_CHANCE, values, ABSENT))[:, -2:]
        placed = np.stack([stream.place(own, ABSENT) for own in likeliest.T], axis=1)
        yield Column("network.mark", placed, self.offsets(), spell=_spell_mark)

    def settings(self) -> State:
        return {
            "model": self.segmenter.bundled_name or self.segmenter.digest(),
            "width": self.width,
        }

    def tables(self) -> State:
        return {} if self.segmenter.bundled_name else {"model": self.segmenter.state()}

    def restore(self, settings: State, tables: State) -> Feature:
        model = self.segmenter.from_state(tables["model"]) if tables else settings["model"]
        return Network(model, width=settings["width"])

    def _judge(self, passages: Passages) -> Iterator[Opinion]:
        for chunk in passages.chunks(_CHUNK):
            prediction = self.segmenter.prediction(chunk)
            chances = prediction.probabilities
            breaks = np.flatnonzero((chances >= 0.5) | chunk.break_mask())
            scores = np.zeros((chunk.size, len(MARKS)), np.float32)
            scores += 0 if prediction.mark_scores is None else prediction.mark_scores
            chosen = breaks, prediction.choose_marks(breaks) - 1
            own, scores[chosen] = scores[chosen], -np.inf
            scores[chosen] = np.maximum(own, scores[breaks].max(axis=1) + _LEAD_OF_CHOICE)
            marks = np.exp(scores - scores.max(axis=1, keepdims=True))
            marks /= marks.sum(axis=1, keepdims=True)
            parts = (np.split(v, chunk.bounds[1:-1]) for v in (chances, marks))
            yield from map(Opinion, *parts, strict=True)


def _spell_odds(value: int) -> str:
    return f"{value - _STEPS:+}"


def _spell_mark(value: int) -> str:
    mark, step = divmod(value, _MARK_STEPS)
    return f"{MARKS[mark]}{max(step / _MARK_STEPS, _LEAST_MARK_CHANCE):g}+"


def network_in(features: Feature) -> Network | None:
    return next((part for part in Features([features]).parts if isinstance(part, Network)), None)
