"""The linear-chain CRF, on (steps, rows, labels) scores. Each run of `taught` is a sequence."""

import torch
from torch.nn.functional import one_hot


def log_partition(scores, transitions, taught):
    """Return the sum over all sequences. Steps are multiplied in pairs, to keep a GPU busy."""
    count = scores.shape[2]
    scores = scores * taught[..., None]
    peaks = scores.detach().amax(2, keepdim=True)
    moves = torch.where(_follows(taught)[..., None, None], transitions.exp(), 1)
    factors = moves * (scores - peaks).exp()[:, :, None]
    total = peaks.sum() - (~taught).sum() * torch.full_like(peaks[0, 0, 0], count).log()
    while len(factors) > 1:
        even = len(factors) // 2 * 2
        firsts, seconds = factors[:even].unflatten(0, (-1, 2)).unbind(1)
        products = firsts @ seconds
        norms = products.detach().amax((2, 3), keepdim=True).clamp_min(1e-30)
        total = total + norms.log().sum()
        rest, factors = factors[even:], products / norms
        if len(rest):
            factors = torch.cat([factors, rest])
    return total + factors[0, :, 0].sum(1).clamp_min(1e-30).log().sum()


def expectations(scores, transitions, taught):
    """Return each label's probability at each place, and how often each transition is made."""
    with torch.enable_grad():
        inputs = [values.detach().float().requires_grad_() for values in (scores, transitions)]
        return torch.autograd.grad(log_partition(*inputs, taught), inputs)


def observations(labels, count, taught):
    """As `expectations`, for labels that are known."""
    seen = one_hot(labels * taught, count).float() * taught[..., None]
    after = seen * _follows(taught)[..., None]
    return seen, seen.roll(1, 0).flatten(0, 1).T @ after.flatten(0, 1)


def cross_entropy(scores, transitions, taught, target):
    """`target` comes from `expectations` or `observations`."""
    wanted = (target[0] * scores).sum() + (target[1] * transitions).sum()
    return log_partition(scores, transitions, taught) - wanted


def _follows(taught):
    return torch.cat([torch.zeros_like(taught[:1]), taught[1:] & taught[:-1]])
