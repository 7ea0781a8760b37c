"""The training loop, with early stopping and checkpoints."""

import math
import time
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np

from ..corpora.corpus import Corpus
from ..corpora.scoring import Score
from ..errors import ModelError, TrainingError
from ..plumbing.arrays import Array
from ..plumbing.progress import progress_bar
from ..plumbing.threads import thread_map
from ..tagging import modelfile
from ..tagging.backend import Run
from ..tagging.labels import find_scheme
from ..tagging.modelfile import State
from ..tagging.stream import Stream
from .batches import Batches
from .embedding import RowGradient
from .model import NeuralModel
from .network import Gradients, Network, Parameters
from .optimiser import Optimiser, norm
from .settings import Schedule

CHECKPOINT_SECONDS = 60
MOST_STEPS_BETWEEN_CHECKS = 2000
# A batch is shared out in parts of this many rows, however many threads there are, so that the
# result does not depend on the machine's cores.
SHARD_ROWS = 48


@dataclass
class Checkpoint:
    """All that a run needs to go on."""

    fingerprint: str
    parameters: Parameters
    moments: dict[str, Array] = field(default_factory=dict)
    step: int = 0
    best: Parameters = field(default_factory=dict)
    best_f1: float = -1.0
    checks_since_best: int = 0


class Trainer:
    """Trains the parameters of `model`, and yields those that did best on the held-out text."""

    def __init__(
        self, model: NeuralModel, corpus: Corpus, stream: Stream, schedule: Schedule, run: Run
    ) -> None:
        self.model, self.schedule, self.run = model, schedule, run
        self.batches = Batches(corpus, stream, find_scheme(model.labels), schedule, run.seed)
        self.steps = math.ceil(schedule.epochs_for(corpus.size) * self.batches.per_epoch)
        self.shards = -(-schedule.batch // SHARD_ROWS)
        self.state = Checkpoint(self._fingerprint(corpus), model.parameters)
        if run.checkpoint and run.checkpoint.exists():
            self.state = modelfile.read(run.checkpoint, "checkpoint", self._resume)
        self.optimiser = Optimiser(schedule, self.state.moments)

    def train(self) -> NeuralModel:
        state, saved = self.state, time.monotonic()
        interval = min(self.batches.per_epoch, MOST_STEPS_BETWEEN_CHECKS)
        note = self._check() if state.step == 0 else ""
        shown = self.run.progress
        with (
            progress_bar("training", self.steps, "batch", shown=shown, done=state.step) as advance,
            thread_map(self.shards) as run_shards,
        ):
            while state.step < self.steps and state.checks_since_best != self.schedule.patience:
                self.take_step(run_shards)
                if state.step % interval == 0 or state.step == self.steps:
                    note = self._check()
                if time.monotonic() - saved >= CHECKPOINT_SECONDS:
                    self._save()
                    saved = time.monotonic()
                advance(1, note)
        self._save()
        return replace(self.model, parameters=state.best or state.parameters)

    def take_step(self, run_shards: Callable[..., Iterator[Any]]) -> None:
        state, schedule = self.state, self.schedule
        windows = np.array_split(self.batches.windows(state.step), self.shards)
        learn = partial(self._learn_from, Network(state.parameters))
        losses, parts = zip(*run_shards(learn, range(self.shards), windows), strict=True)
        with np.errstate(all="ignore"):
            gradients = _summed(parts)
            length = norm(gradients) / schedule.batch
            self._require_finite(sum(losses) + length)
            scale = schedule.clip / max(length, schedule.clip) / schedule.batch
            factor = schedule.rate_factor(state.step, self.steps)
            self.optimiser.update(state.parameters, gradients, scale, state.step, factor)
        state.step += 1

    def _learn_from(self, network: Network, shard: int, windows: Array) -> tuple[float, Gradients]:
        rng = np.random.default_rng([self.run.seed, self.state.step, shard + 1])
        batch = self.batches.cut(windows, self.model.vocabulary, rng)
        if not len(batch.labels):
            return 0.0, {}
        with np.errstate(all="ignore"):  # a divergence is reported once, by the caller
            return network.gradients(batch, self.schedule.dropout, rng)

    def _check(self) -> str:
        state, held_out = self.state, self.run.held_out
        if held_out is None:
            return ""
        model = replace(self.model, parameters=state.parameters)
        with np.errstate(all="ignore"):
            chunks = held_out.passages.bare().chunks(1 << 18)
            breaks = np.concatenate([model.predict(chunk).probabilities >= 0.5 for chunk in chunks])
        f1 = Score.compare(held_out, breaks).f1
        # Until the first break is predicted, the network has not begun to overfit either.
        state.checks_since_best += f1 > 0
        if f1 > state.best_f1 or state.best_f1 == 0:
            state.best = {name: values.copy() for name, values in state.parameters.items()}
            state.best_f1, state.checks_since_best = f1, 0
        return f"held-out F1 {f1:.4f}, best {state.best_f1:.4f}"

    def _save(self) -> None:
        with np.errstate(all="ignore"):
            self._require_finite(sum(float(p.sum()) for p in self.state.parameters.values()))
        if self.run.checkpoint:
            modelfile.write(self.run.checkpoint, "checkpoint", vars(self.state))

    def _require_finite(self, value: float) -> None:
        if not math.isfinite(value):
            path = self.run.checkpoint
            kept = f"; the last good checkpoint is {path}" if path and path.exists() else ""
            raise TrainingError(
                f"the loss turned NaN at batch {self.state.step + 1}: "
                f"try a lower learning rate{kept}"
            )

    def _fingerprint(self, corpus: Corpus) -> str:
        """The learning rate is left out, so that a run that diverged can go on with a lower one."""
        schedule = asdict(self.schedule) | {"learning_rate": None}
        start = {name: (p.shape, float(p.flat[-1])) for name, p in self.model.parameters.items()}
        return repr((corpus.digest(), self.model.labels, schedule, start, self.run.seed))

    def _resume(self, saved: State) -> Checkpoint:
        if saved["fingerprint"] != self.state.fingerprint:
            raise ModelError(
                f"{self.run.checkpoint} is from a run with another corpus or other settings: "
                "delete it to start afresh"
            )
        for group in ("parameters", "moments"):
            saved[group] = {name: values.copy() for name, values in saved[group].items()}
        return Checkpoint(**saved)


def _summed(parts: tuple[Gradients, ...]) -> Gradients:
    total: dict[str, Any] = {}
    for part in parts:
        for name, gradient in part.items():
            if name not in total:
                total[name] = gradient
            elif isinstance(gradient, RowGradient):
                joined = map(np.concatenate, zip(total[name], gradient, strict=True))
                total[name] = RowGradient.summed(*joined)
            else:
                total[name] += gradient
    return total
