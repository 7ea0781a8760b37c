"""Weighing what the page shows against what a model expects.

Cases of one kind in one text, such as its full lines, share an unknown rate: how often that kind
means what it might. The cases tell the rate, and the rate then tells each case.
"""

import numpy as np

from ..plumbing.arrays import Array

# A prior has a weight for each of these rates.
RATES = np.array([0.002, 0.1, 0.3, 0.5, 0.7, 0.9, 0.995])
_BREAK_RATE = 0.18
# A model reads across a paragraph's end, which it never saw in training, and may be too sure.
_SURPRISE = 0.005


def rate_weights(ratios: Array, kinds: Array, priors: Array) -> Array:
    """Return (kinds, RATES) posteriors, from each case's likelihood ratio and kind."""
    fits = np.log(RATES[:, None] * ratios + 1 - RATES[:, None])
    logs = np.log(priors) + np.array([np.bincount(kinds, fit, len(priors)) for fit in fits]).T
    weights = np.exp(logs - logs.max(axis=1, keepdims=True))
    return weights / weights.sum(axis=1, keepdims=True)


def case_chances(ratios: Array, weights: Array) -> Array:
    """Return the chance that each case means it, given (cases, RATES) weights."""
    meant = RATES * ratios[:, None]
    return (weights * meant / (meant + 1 - RATES)).sum(axis=1)


def break_ratios(chances: Array) -> Array:
    """How much likelier a model's verdict is where the layout means a break than at any gap."""
    return (chances + _SURPRISE) / _BREAK_RATE


def weighed(chances: Array, priors: Array) -> Array:
    """Return the chance of a break, where `priors` is the chance that the layout means one."""
    meant = priors * break_ratios(chances)
    return (meant + (1 - priors) * chances) / (meant + 1 - priors)
