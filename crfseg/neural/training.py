"""The training loop, with early stopping and checkpoints."""

import math
import time
from dataclasses import asdict, dataclass, field, replace
from functools import partial
from typing import Any, Protocol

import numpy as np

from ..corpora.corpus import Corpus
from ..errors import ModelError, TrainingError
from ..plumbing.arrays import Array
from ..plumbing.progress import progress_bar
from ..plumbing.threads import Map, thread_map
from ..tagging import modelfile
from ..tagging.backend import Run
from ..tagging.modelfile import State
from .batches import Batches
from .embedding import RowGradient
from .network import Gradients, Network, Parameters
from .optimiser import Optimiser, squared_norm
from .settings import Schedule

CHECKPOINT_SECONDS = 60
MOST_STEPS_BETWEEN_CHECKS = 2000
# A batch is shared out in parts of this many rows, however many threads there are, so that the
# result does not depend on the machine's cores.
SHARD_ROWS = 48


class Lesson(Protocol):
    batches: Batches

    def gradients(
        self, network: Network, at: Array, rng: np.random.Generator
    ) -> tuple[float, Gradients]:
        """Return the loss on (steps, rows) positions, and its gradients."""

    def score(self, parameters: Parameters, held_out: Corpus) -> float: ...


@dataclass
class Checkpoint:
    """All that a run needs to go on."""

    fingerprint: str
    parameters: Parameters
    planned_steps: int  # what the schedule asked for
    steps: int  # more, if the plan was cut short so late that the decay would not fit
    moments: dict[str, Array] = field(default_factory=dict)
    step: int = 0
    best: Parameters = field(default_factory=dict)
    best_f1: float = -1.0
    checks_since_best: int = 0


class Trainer:
    """Trains a network in place, and yields the parameters that did best on the held-out text."""

    def __init__(
        self, network: Network, lesson: Lesson, corpus: Corpus, schedule: Schedule, run: Run
    ) -> None:
        self.lesson, self.batches, self.schedule, self.run = lesson, lesson.batches, schedule, run
        self.network, parameters = network, network.parameters
        steps = math.ceil(schedule.epochs_for(corpus.size) * self.batches.per_epoch)
        self.shards = -(-schedule.batch // SHARD_ROWS)
        self.state = Checkpoint(self._fingerprint(corpus, parameters), parameters, steps, steps)
        if run.checkpoint and run.checkpoint.exists():
            self.state = modelfile.read(run.checkpoint, "checkpoint", self._resume)
        self.optimiser = Optimiser(schedule, self.state.moments)

    def train(self) -> Parameters:
        state, saved = self.state, time.monotonic()
        interval = min(self.batches.per_epoch, MOST_STEPS_BETWEEN_CHECKS)
        note = self._check() if state.step == 0 else ""
        shown = self.run.progress
        with (
            progress_bar("training", state.steps, "batch", shown=shown, done=state.step) as advance,
            thread_map(self.shards) as run_shards,
        ):
            while state.step < state.steps and state.checks_since_best != self.schedule.patience:
                self.take_step(run_shards)
                if state.step % interval == 0 or state.step == state.steps:
                    note = self._check()
                if time.monotonic() - saved >= CHECKPOINT_SECONDS:
                    self._save()
                    saved = time.monotonic()
                advance(1, note)
        self._save()
        return state.best or state.parameters

    def take_step(self, run_shards: Map) -> None:
        state, schedule = self.state, self.schedule
        shards = np.array_split(self.batches.positions(state.step), self.shards, axis=1)
        learn = partial(self._learn_from, replace(self.network, parameters=state.parameters))
        losses, parts = zip(*run_shards(learn, range(self.shards), shards), strict=True)
        # The largest go first, so that the threads end together.
        names = sorted(set().union(*parts), key=lambda name: (-state.parameters[name].size, name))
        gradients = list(run_shards(partial(_summed, parts), names))
        length = math.sqrt(sum(map(squared_norm, gradients))) / schedule.batch
        self._require_finite(sum(losses) + length)
        update = partial(
            np.errstate(all="ignore")(self.optimiser.update),
            scale=schedule.clip / max(length, schedule.clip) / schedule.batch,
            step=state.step,
            factor=schedule.rate_factor(state.step, state.steps),
        )
        list(run_shards(update, names, map(state.parameters.get, names), gradients))
        state.step += 1

    @np.errstate(all="ignore")  # a divergence is reported once, by the caller
    def _learn_from(self, network: Network, shard: int, at: Array) -> tuple[float, Gradients]:
        rng = np.random.default_rng([self.run.seed, self.state.step, shard + 1])
        return self.lesson.gradients(network, np.ascontiguousarray(at), rng)

    def _check(self) -> str:
        state = self.state
        if self.run.held_out is None:
            return ""
        with np.errstate(all="ignore"):
            f1 = self.lesson.score(state.parameters, self.run.held_out)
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

    def _fingerprint(self, corpus: Corpus, parameters: Parameters) -> str:
        """A run can go on with other epochs, or with a lower learning rate if it diverged."""
        schedule = asdict(self.schedule) | {"learning_rate": None, "epochs": None}
        start = {name: (p.shape, float(p.flat[-1])) for name, p in parameters.items()}
        return repr((corpus.digest(), self.batches.per_epoch, schedule, start, self.run.seed))

    def _resume(self, saved: State) -> Checkpoint:
        if saved["fingerprint"] != self.state.fingerprint:
            raise ModelError(
                f"{self.run.checkpoint} is from a run with another corpus or other settings: "
                "delete it to start afresh"
            )
        for group in ("parameters", "moments"):
            saved[group] = {name: values.copy() for name, values in saved[group].items()}
        state, planned = Checkpoint(**saved), self.state.planned_steps
        if planned != state.planned_steps:
            state.planned_steps, state.steps = planned, self.schedule.last_step(state.step, planned)
        return state


@np.errstate(all="ignore")
def _summed(parts: tuple[Gradients, ...], name: str) -> Array | RowGradient:
    """Return one parameter's gradient over all shards."""
    own: list[Any] = [part[name] for part in parts if name in part]
    if len(own) > 1 and isinstance(own[0], RowGradient):
        return RowGradient.summed(*map(np.concatenate, zip(*own, strict=True)))
    return sum(own[1:], own[0])
