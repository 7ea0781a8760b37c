"""The training loop, with crfseg's optimisers. On a GPU, a whole step is replayed as one graph."""

import time
from dataclasses import dataclass

import torch

_MATRICES = (".inputs", ".recurrent", ".output", "gap.weights")
_TABLES = ("characters", "radicals", "grams", "habits")
_LOSS_SCALE = 2  # keeps small gradients within half precision
_DECAYING_SHARE = 0.6


@dataclass(frozen=True, kw_only=True)
class Schedule:
    characters: float
    seconds: float  # on a slower machine, the run is fitted into this time
    rows: int
    unit: int
    matrix_rate: float
    adam_rate: float
    table_rate: float
    weight_decay: float
    checks: int = 8


def fit(name, parameters, loss, text, weights, schedule, check):
    """Lower `loss(places)`, drawing each document by its weight. `check()` describes the state."""
    optimiser, starts = _Optimiser(parameters, schedule), torch.zeros(schedule.rows).long()
    offsets, losses = torch.arange(schedule.unit)[:, None], torch.zeros(2)

    def step():
        value = loss((starts + offsets) % text.size)
        wanted = list(parameters.values())
        taken = optimiser.update(torch.autograd.grad(value * _LOSS_SCALE, wanted))
        losses.add_(torch.stack([value.detach().nan_to_num(0, 0, 0), 1 - taken]))

    batch, batches = schedule.rows * schedule.unit, _batches(text, weights, schedule)
    starts.copy_(next(batches))
    step = _replayable(step) if starts.is_cuda else step
    began, done, steps, checks, checked = time.monotonic(), 0.0, 0, 0, 0
    while done < 1:
        starts.copy_(next(batches))
        warm = min((steps + 1) / 200, 1) if done < 0.1 else 1
        optimiser.factor.fill_(min(warm, (1 - done) / _DECAYING_SHARE))
        step()
        steps += 1
        if steps % 8 == 0:
            losses[0].item()  # waits for the GPU, so that the clock is true
        seconds = time.monotonic() - began
        done = max(steps * batch / schedule.characters, seconds / schedule.seconds)
        if done * schedule.checks >= checks + 1:
            total, skipped = losses.tolist()
            print(
                f"{name} {steps * batch / 1e6:.1f}M {seconds:.0f}s",
                f"loss {total / (steps - checked) / batch:.4f} skipped {skipped:.0f} |",
                check(),
                flush=True,
            )
            losses.zero_()
            checks, checked = checks + 1, steps


def _batches(text, weights, schedule):
    while True:
        starts = text.window_starts(weights, schedule.unit)
        for first in range(0, len(starts) - schedule.rows + 1, schedule.rows):
            yield starts[first : first + schedule.rows]


def _replayable(step):
    """The libraries set themselves up in the first steps, which are taken at a rate of 0."""
    side = torch.cuda.Stream()
    side.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(side):
        for _ in range(3):
            step()
    torch.cuda.current_stream().wait_stream(side)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        step()
    return graph.replay


class _Optimiser:
    """Muon for matrices, Adagrad for the rows of tables, and Adam for the rest."""

    def __init__(self, parameters, schedule):
        self.parameters, self.schedule = parameters, schedule
        self.factor, self.count = torch.zeros(()), torch.zeros(())
        self.moments = {
            name: torch.zeros(len(v) if name.endswith(_TABLES) else (2, *v.shape))
            for name, v in parameters.items()
        }

    @torch.no_grad()
    def update(self, gradients):
        """Return 1, or 0 if the gradients overflowed and were passed over."""
        length = torch.stack([g.norm() for g in gradients]).norm()
        scale = torch.where(length.isfinite(), 1 / (length + 1e-9), 0)
        self.count += 1
        for (name, values), gradient in zip(self.parameters.items(), gradients, strict=True):
            gradient, moments = (gradient * scale).nan_to_num_(0, 0, 0), self.moments[name]
            if name.endswith(_TABLES):
                values -= gradient * (self._adagrad(gradient, moments) * self.factor)
            elif name.endswith(_MATRICES):
                rate = self.schedule.matrix_rate * self.factor
                values *= 1 - rate * self.schedule.weight_decay
                values -= self._muon(gradient, moments[0]) * rate
            else:
                values -= self._adam(gradient, *moments) * self.factor
        return length.isfinite().float()

    def _adagrad(self, gradient, sums):
        squares = gradient.square().mean(1)
        sums += squares
        used = squares > 0
        typical = (torch.where(used, squares, 1).log().sum() / used.sum().clamp_min(1)).exp()
        return self.schedule.table_rate * (sums + 4 * typical + 1e-30).rsqrt()[:, None]

    def _muon(self, gradient, momentum):
        x = gradient.add_(momentum.mul_(0.95).add_(gradient), alpha=0.95)
        inputs, outputs = x.shape[-2:]
        x = x / (x.norm(dim=(-2, -1), keepdim=True) + 1e-20)
        x = torch.nn.functional.pad(x, (0, 0, 0, -inputs % 8))  # cuBLAS is slow on odd sizes
        x = x.bfloat16() if x.is_cuda else x
        x = x.mT if inputs > outputs else x
        for _ in range(5):
            gram = x @ x.mT
            x = 3.4445 * x + (2.0315 * gram @ gram - 4.775 * gram) @ x
        x = x.mT if inputs > outputs else x
        return x[..., :inputs, :].float() * max(outputs / inputs, 1) ** 0.5

    def _adam(self, gradient, mean, square):
        mean.lerp_(gradient, 0.1)
        square.lerp_(gradient.square(), 0.01)
        correction = (1 - 0.99**self.count).sqrt() / (1 - 0.9**self.count)
        return mean / (square.sqrt() + 1e-12) * (correction * self.schedule.adam_rate)
