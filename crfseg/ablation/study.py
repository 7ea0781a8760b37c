"""Running every arm of a study on every split."""

import hashlib
import json
import math
import time
import warnings
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import numpy as np

from ..corpora.corpus import Corpus
from ..corpora.scoring import Score
from ..crf.recipe import CRF
from ..errors import InputError, ModelError
from ..features import Features
from ..features.network import network_in
from ..options import Options
from ..plumbing.arrays import Array
from ..plumbing.files import PathLike
from ..plumbing.progress import progress_bar
from ..plumbing.threads import at_most
from ..plumbing.workers import run_tasks
from ..segmenter import Segmenter
from ..tagging import modelfile
from ..tagging.backend import Recipe, Run
from ..tagging.stream import Stream
from ..version import VERSION
from .arms import Arm, at_sizes
from .report import Ablation
from .results import Trial, summarise
from .seen import seen_share

# With fewer documents than this, paragraphs are dealt out instead.
FEWEST_DOCUMENTS = 10
# F1 peaks near here, so a small bias in an arm's probabilities hardly moves it.
THRESHOLD = 0.4
_MUCH_SEEN = 0.2  # any book quotes some of what others have


def ablate(
    corpus: Corpus,
    arms: Mapping[str, Recipe | Arm],
    *,
    test: Corpus | None = None,
    sizes: Sequence[float] = (),
    repeats: int = 3,
    train_share: float = 0.7,
    longer_than: int = 30,
    threshold: float = THRESHOLD,
    seed: int = 0,
    jobs: int | None = None,
    scheduler: str | None = None,
    checkpoints: PathLike | None = None,
    progress: bool = False,
) -> Ablation:
    """Train and score each arm on the same random splits, by document.

    A plain recipe is compared with the first arm; an `Arm` names its own base. Every arm is also
    scored on `test`, and trained on each of `sizes`, shares of the training side. With a folder for
    `checkpoints`, an interrupted study goes on from its finished runs. `jobs` changes no score.
    """
    if not arms or repeats < 1 or not 0 < train_share < 1:
        raise InputError("a study needs an arm, a split, and a training share between 0 and 1")
    if not all(0 < size <= 1 for size in sizes):
        raise InputError("a size is a share of the training text, above 0 and at most 1")
    if test is not None:
        test = test.punctuated()
        test.require_marks()
    Options(threshold=threshold)  # refused now, not after the first run
    corpus = corpus.punctuated()
    unit = "documents" if len(corpus) >= FEWEST_DOCUMENTS else "paragraphs"
    kept = corpus if unit == "documents" else corpus.in_pieces()
    kept = kept.take(kept.lengths > longer_than)
    if not 0 < round(train_share * len(kept)) < len(kept):
        raise InputError(f"too few {unit} of over {longer_than} characters to split: {len(kept)}")
    first = next(iter(arms))
    named = {
        name: arm if isinstance(arm, Arm) else Arm(arm, base=None if name == first else first)
        for name, arm in arms.items()
    }
    if unknown := {arm.base for arm in named.values()} - {None, *named}:
        raise InputError(f"there is no arm {unknown.pop()} to compare with")
    networks = (network_in(a.recipe.features) for a in named.values() if isinstance(a.recipe, CRF))
    if any(network and "trained_on" in network.segmenter.card for network in networks):
        _warn_if_seen({"the corpus": kept, "the test corpus": test})
    settings = {"train_share": train_share, "longer_than": longer_than, "threshold": threshold}
    shared = {"corpus": kept.digest(), **settings, "seed": seed, "version": VERSION}
    shared |= {} if test is None else {"test": test.digest()}
    prepared = {name: replace(a, recipe=a.recipe.prepare(corpus)) for name, a in named.items()}
    study = _Study(kept, test, at_sizes(prepared, sizes), train_share, threshold, seed)
    named = at_sizes(named, sizes)
    recipes = {name: [arm.recipe.settings(), arm.size] for name, arm in named.items()}
    signature = shared | {"repeats": repeats, "arms": _digest(recipes)}
    paths = {
        (name, split): Path(checkpoints or "", f"{_digest([shared, name, recipe, split])}.npz")
        for name, recipe in recipes.items()
        for split in range(repeats)
    }
    trials = {
        task: trial for task, path in paths.items() if checkpoints and (trial := _finished(path))
    }
    # Later arms tend to be heavier, and should not be left to run alone at the end.
    waiting = [task for task in reversed(paths) if task not in trials]
    with progress_bar("ablation", len(paths), "run", shown=progress, done=len(trials)) as advance:
        for task, trial in run_tasks(study.try_arm, waiting, jobs=jobs, scheduler=scheduler):
            trials[task] = trial
            if checkpoints:
                with suppress(OSError):  # a full or read-only cache must not cost the report
                    paths[task].parent.mkdir(parents=True, exist_ok=True)
                    modelfile.write(paths[task], "trial", asdict(trial))
            advance(1)
    for path in paths.values() if checkpoints else ():
        with suppress(OSError):
            path.unlink()

    by_arm = {name: [trials[name, split] for split in range(repeats)] for name in named}
    coverage = {name: _coverage(arm.recipe, kept) for name, arm in named.items()}
    size = {"unit": unit, "count": len(kept), "characters": kept.size}
    return Ablation(summarise(named, by_arm, coverage, len(kept), seed), size, signature)


@dataclass(frozen=True)
class _Study:
    corpus: Corpus
    test: Corpus | None
    arms: dict[str, Arm]
    train_share: float
    threshold: float
    seed: int

    def try_arm(self, task: tuple[str, int]) -> Trial:
        name, split = task
        began = time.perf_counter()
        sides = self.corpus.deal(self.train_share, seed=[self.seed, split])
        # A smaller size is part of every larger one, so that the curve shows size alone.
        order = np.random.default_rng([self.seed, split]).permutation(sides[0])
        training = self.corpus.take(np.sort(order[: math.ceil(self.arms[name].size * len(order))]))
        training.require_marks()
        # With one thread, sums come out the same in a worker and in the main process.
        with at_most(1):
            model = self.arms[name].recipe.fit(training, Run(seed=self.seed + split, marks=False))
            counts = self._counts(Segmenter(model), self.corpus.take(sides[1]))
            elsewhere = None if self.test is None else self._counts(Segmenter(model), self.test)
        return Trial(sides[1], counts, time.perf_counter() - began, training.size, elsewhere)

    def _counts(self, segmenter: Segmenter, gold: Corpus) -> Array:
        marks, _ = segmenter.predict(gold, marks="breaks", threshold=self.threshold)
        return Score.compare(gold, marks).breaks


def _warn_if_seen(corpora: dict[str, Corpus | None]) -> None:
    for name, corpus in corpora.items():
        if corpus and (share := seen_share(corpus)) >= _MUCH_SEEN:
            message = f"the bundled network was trained on about {share:.0%} of {name}"
            warnings.warn(f"{message}, so the scores with it are too high", stacklevel=3)


def _finished(path: Path) -> Trial | None:
    try:
        return modelfile.read(path, "trial", lambda state: Trial(**state))
    except OSError, ModelError:
        return None


def _coverage(recipe: Recipe, corpus: Corpus) -> dict[str, float]:
    if not isinstance(recipe, CRF):
        return {}
    stream = Stream(corpus.passages, 1)
    shares = {part.name: part.coverage(stream) for part in Features([recipe.features]).parts}
    return {name.lower(): share for name, share in shares.items() if share is not None}


def _digest(settings: object) -> str:
    return hashlib.sha256(json.dumps(settings).encode()).hexdigest()[:16]
