"""From the counts of single runs to means, spreads and paired differences."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..corpora.scoring import Score, f1_of
from ..plumbing.arrays import Array
from .arms import Arm

MEASURES = ("precision", "recall", "f1", "accuracy")
RESAMPLES = 1000


@dataclass(frozen=True, eq=False)
class Trial:
    """One arm on one split."""

    documents: Array  # the indices of the test side
    counts: Array  # (test documents, 4), as in Score
    seconds: float
    characters: int  # that it was trained on
    elsewhere: Array | None  # the counts on the other corpus

    def measures(self) -> dict[str, float]:
        score = Score(self.counts, self.counts[:0])
        return {measure: getattr(score, measure) for measure in MEASURES}


@dataclass(frozen=True, kw_only=True)
class ArmResult:
    """Means over the splits, with their sample standard deviations (None for one split)."""

    name: str
    precision: float
    precision_sd: float | None
    recall: float
    recall_sd: float | None
    f1: float
    f1_sd: float | None
    accuracy: float
    accuracy_sd: float | None
    base: str | None
    difference: float | None  # in mean F1, from the base
    interval: tuple[float, float] | None  # 95%, of the difference
    test_f1: float | None = None  # these three are on the other corpus
    test_difference: float | None = None
    test_interval: tuple[float, float] | None = None
    size: float  # its share of the training side
    characters: int  # that it was trained on
    coverage: dict[str, float]  # the share of characters that each lexicon knows
    seconds: float  # for one split, training and testing
    series: str | None
    width: int | None
    flags: str
    splits: list[dict[str, float]]


def summarise(
    arms: Mapping[str, Arm],
    trials: Mapping[str, Sequence[Trial]],
    coverage: Mapping[str, dict[str, float]],
    documents: int,
    seed: int,
) -> list[ArmResult]:
    resampled = _resampled_f1(trials, documents, seed)
    splits = {name: [trial.measures() for trial in trials[name]] for name in arms}
    results, elsewhere = [], _on_other_corpus(arms, trials, seed)
    for name, arm in arms.items():
        figures: dict = {"difference": None, "interval": None, **elsewhere.get(name, {})}
        for measure in MEASURES:
            values = [split[measure] for split in splits[name]]
            figures[measure] = float(np.mean(values))
            figures[f"{measure}_sd"] = float(np.std(values, ddof=1)) if len(values) > 1 else None
        if arm.base:
            figures["difference"] = figures["f1"] - float(
                np.mean([s["f1"] for s in splits[arm.base]])
            )
            figures["interval"] = _interval(resampled[name] - resampled[arm.base])
        results.append(
            ArmResult(
                name=name,
                base=arm.base,
                coverage=coverage[name],
                seconds=float(np.mean([trial.seconds for trial in trials[name]])),
                size=arm.size,
                characters=round(np.mean([trial.characters for trial in trials[name]])),
                series=arm.series,
                width=arm.width,
                flags=arm.flags,
                splits=splits[name],
                **figures,
            )
        )
    return results


def _on_other_corpus(
    arms: Mapping[str, Arm], trials: Mapping[str, Sequence[Trial]], seed: int
) -> dict[str, dict]:
    moved = {
        name: [
            replace(trial, documents=np.arange(len(trial.elsewhere)), counts=trial.elsewhere)
            for trial in runs
            if trial.elsewhere is not None
        ]
        for name, runs in trials.items()
    }
    if not (some := next(iter(moved.values()))):
        return {}
    resampled = _resampled_f1(moved, len(some[0].documents), seed)
    f1 = {name: float(np.mean([t.measures()["f1"] for t in runs])) for name, runs in moved.items()}
    figures: dict[str, dict] = {name: {"test_f1": f1[name]} for name in arms}
    for name, arm in arms.items():
        if arm.base:
            figures[name]["test_difference"] = f1[name] - f1[arm.base]
            figures[name]["test_interval"] = _interval(resampled[name] - resampled[arm.base])
    return figures


def _interval(differences: Array) -> tuple[float, float]:
    low, high = np.quantile(differences, [0.025, 0.975]).tolist()
    return low, high


def _resampled_f1(
    trials: Mapping[str, Sequence[Trial]], documents: int, seed: int
) -> dict[str, Array]:
    """Return each arm's mean F1 under the same resamples of the documents.

    The splits overlap, so a document has one weight in all of them; resampling each split apart
    would count it as new evidence each time, and narrow the interval.
    """
    rng, block = np.random.default_rng(seed), 50
    means: dict[str, list[Array]] = {name: [] for name in trials}
    for _ in range(RESAMPLES // block):
        weights = rng.multinomial(documents, np.full(documents, 1 / documents), block).astype(float)
        for name, runs in trials.items():
            means[name].append(
                np.mean([f1_of(weights[:, t.documents] @ t.counts) for t in runs], axis=0)
            )
    return {name: np.concatenate(blocks) for name, blocks in means.items()}
