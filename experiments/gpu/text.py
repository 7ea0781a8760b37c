"""A pack's text, with all that the networks read and are taught at each place."""

import bz2
import io
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import torch

from .counting import break_bins, find, ngrams

UNKNOWN = 0
_LARGE_WORK = 20_000  # characters, from which a work's editor gets a vector for their habits
_READ, _OVERLAP, _ROWS = 320, 32, 512


def read_pack(folder):
    with ThreadPoolExecutor() as pool:
        pieces = pool.map(lambda p: bz2.decompress(p.read_bytes()), sorted(folder.glob("*.bz2")))
        return dict(np.load(io.BytesIO(b"".join(pieces))))


class Text:
    """All parts of the pack lie end to end, with three blanks between passages."""

    def __init__(self, pack):
        self.part_names = pack.pop("part_names").tolist()
        pack["forms"] = pack["forms"].astype(np.int32)
        self.arrays = arrays = {name: torch.as_tensor(values) for name, values in pack.items()}
        forms, self.marks, self.edges = arrays["forms"], arrays["marks"], arrays["edges"]
        self.size, self.inside = len(forms), forms > 0
        self.padding = ~(self.inside | self.inside.roll(1) | self.inside.roll(-1))
        self.breaks = (self.marks > 0) | ~(self.inside & self.inside.roll(-1))
        self.typed, works = self.spread(arrays["typed"]), self.spread(arrays["works"])
        folded, counted = arrays["folded"][forms], self.spread(self.documents_of("training"))
        self.ids = {
            name: arrays[f"rows.{name}"][forms].int() for name in ("characters", "radicals")
        }
        for n in (2, 3):
            keys = ngrams(folded, n).roll(n - 2)
            self.ids[f"{n}-grams"] = find(arrays[f"keys.{n}-grams"], keys).int()
        self.break_bins = break_bins(folded, self.breaks, works, counted)
        self.labels, self.contexts = self._labels(), self._contexts()
        is_large = torch.bincount(works[counted & self.inside]) >= _LARGE_WORK
        self.habits = (is_large.cumsum(0) * is_large).int()[works]

    def starting_weights(self):
        weights = {}
        for key, values in self.arrays.items():
            role, _, name = key.partition(".")
            if role == "start":
                weights[name] = values.float()
            elif role == "pairs":
                levels = torch.stack([values >> 4, values & 15], 2).flatten(1) - 7.5
                weights[name] = levels * self.arrays[f"scales.{name}"].float()
        return weights

    def documents_of(self, part):
        return self.arrays["parts"] == self.part_names.index(part)

    def spread(self, values):
        """From a value for each document to one for each place."""
        lengths = self.edges.diff()
        lengths[-1] += self.size - self.edges[-1]
        return values.repeat_interleave(lengths)

    def measures(self, bins):
        return self.arrays["bin_measures"][bins.int()].flatten(2)

    def window_starts(self, weights, unit):
        """Return an epoch's, shuffled. They lie closer together in a document of more weight."""
        ends = (self.edges.diff() * weights.double()).cumsum(0)
        even = (torch.randperm(int(ends[-1]) // unit).double() + torch.rand(())) * unit
        owners = torch.searchsorted(ends, even, right=True).clamp_max(len(ends) - 1)
        return self.edges[owners + 1] - ((ends[owners] - even) / weights[owners]).long()

    @torch.no_grad()
    def read(self, part, function):
        """Return a part's places, and what `function` gives for them from overlapping windows."""
        documents = self.documents_of(part).nonzero()[:, 0]
        first, last = int(self.edges[documents[0]]), int(self.edges[documents[-1] + 1])
        steps, results = torch.arange(-_OVERLAP, _READ + _OVERLAP)[:, None], []
        for starts in torch.arange(first, last, _READ).split(_ROWS):
            values = function((starts + steps) % self.size)[_OVERLAP:-_OVERLAP]
            results.append(values.transpose(0, 1).flatten(0, 1))
        return slice(first, last), torch.cat(results)[: last - first]

    def _labels(self):
        """The scheme `position`: a clause's first three characters, its last three, the rest."""
        labels = torch.full_like(self.marks, 3)
        for before in (2, 1, 0):
            labels[self.breaks.roll(before + 1)] = before
        for after in (2, 1, 0):
            labels[self.breaks.roll(-after)] = 6 - after
        return labels

    def _contexts(self):
        """At each break: the commas in a row before it, up to 4, or else 5 to 7 after 、；："""
        at = self.breaks.nonzero()[:, 0]
        previous = self.marks[at].roll(1)
        own = torch.where((previous >= 3) & (previous <= 5), previous + 2, 0)
        commas = torch.ones_like(previous, dtype=torch.bool)
        for back in range(4):
            commas &= previous.roll(back) == 1
            own += commas
        contexts = torch.zeros_like(self.marks)
        contexts[at] = own
        return contexts
