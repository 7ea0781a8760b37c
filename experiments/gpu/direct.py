"""A top stage for the pack's own encoder, learnt straight from the labels. One core will do."""

import torch

from . import chain
from .fitting import Schedule, fit
from .text import SIGNS
from .tops import NAME_LABELS, bundled_top, check_names, encode, sign_loss

SCHEDULE = Schedule(
    characters=14.4e6,
    seconds=5400,
    rows=32,
    unit=160,
    matrix_rate=0.01,
    adam_rate=0.003,
    table_rate=0.3,
    weight_decay=0.05,
    checks=9,
)
SHARES = {"mixed.train": 0.24, "histories.train": 0.08, "training": 0.68}  # of the draws
NAME_WEIGHT, DROPOUT = 0.7, 0.2
_EPOCH = 3e6  # characters


def train_directly(text, encoder):
    top, lengths = bundled_top(text, encoder), text.edges.diff()
    parts = {part: text.documents_of(part) for part in SHARES}
    weights = sum(own * SHARES[part] * _EPOCH / lengths[own].sum() for part, own in parts.items())
    has_names = text.spread(parts["mixed.train"] | parts["histories.train"]) & text.inside

    def loss(at):
        scores = top.scores(text, at, *encode(encoder, text, at, 0.5), DROPOUT)
        bits = text.arrays["names"][at % len(text.arrays["names"])]
        ruled_out = (bits[..., None] >> torch.arange(NAME_LABELS) & 1 == 0) * chain.IMPOSSIBLE
        allowed = (scores["names"].log_softmax(2) + ruled_out).logsumexp(2)
        signs = sum(sign_loss(text, top, at, head, scores, ~has_names[at]) for head in SIGNS)
        return signs - NAME_WEIGHT * (allowed * has_names[at]).sum()

    def names(at):
        return top.scores(text, at, *encode(encoder, text, at, 0))["names"].argmax(2)

    fit("top", top.parameters, loss, text, weights, SCHEDULE, lambda: check_names(text, names))
    return top
