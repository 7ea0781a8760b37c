"""From the feature flags of the command line to one recipe, or to the arms of a study."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from shlex import join

from ..ablation.arms import Arm
from ..corpora.corpus import Corpus
from ..crf.recipe import CRF, DEFAULT_WIDTH, default_features
from ..crf.suite import Solver
from ..errors import InputError
from ..features import (
    PMI,
    Bigrams,
    BreakStatistics,
    Feature,
    Features,
    Guangyun,
    Network,
    Pingshuiyun,
    Radicals,
    Window,
    Words,
)
from ..neural.recipe import BiLSTMCRF

_WINDOWED = {
    "bigrams": Bigrams,
    "pmi": PMI,
    "guangyun": Guangyun,
    "pingshuiyun": Pingshuiyun,
    "radicals": Radicals,
}


@dataclass(frozen=True, kw_only=True)
class Flags:
    """`features` holds flag names, such as "bigrams" and "statistics"."""

    window: int | None = None
    features: tuple[str, ...] = ()
    alone: bool = False  # without the characters
    labels: str = "position"
    second_level: bool = False
    solver: Solver = Solver()  # noqa: RUF009 (frozen)
    word_list: Sequence[tuple[str, str]] | None = None
    statistics_from: Corpus | None = None
    # The arguments from which the word list and the other corpus were read, by feature.
    sources: tuple[tuple[str, ...], ...] = ()

    def recipe(self) -> CRF:
        """With no window and no feature named but the statistics' source, the default features."""
        if (
            self.window is None
            and not self.alone
            and set(self.features) <= {"statistics"}
            and (self.statistics_from or not self.features)
        ):
            features = default_features(self.statistics_from)
        elif self.alone and not self.features:
            raise InputError("--alone leaves the characters out, so it needs another feature")
        else:
            characters = [] if self.alone else [Window(self.width)]
            features = Features([*characters, *map(self._feature, self.features)])
        return CRF(features, labels=self.labels, second_level=self.second_level, solver=self.solver)

    @property
    def width(self) -> int:
        return DEFAULT_WIDTH if self.window is None else self.window

    def name(self) -> str:
        parts = [*(["characters"] * (not self.alone)), *self.features]
        return "+".join(parts + ["second-level"] * self.second_level)

    def arguments(self) -> str:
        switches = [*self.features, *["alone"] * self.alone, *["second-level"] * self.second_level]
        words = [
            "--window",
            str(self.width),
            *(f"--{s}" for s in switches),
            "--labels",
            self.labels,
        ]
        words += [
            word for feature, *rest in self.sources if feature in self.features for word in rest
        ]
        for name, value in vars(self.solver).items():
            if value != getattr(Solver(), name):
                words += [f"--{name.replace('_', '-')}", str(value)]
        return join(words)

    def _feature(self, name: str) -> Feature:
        if name == "statistics":
            return BreakStatistics(self.statistics_from)
        if name == "network":
            return Network(width=self.width)
        if name == "words":
            return Words(self.word_list, width=self.width)
        return _WINDOWED[name](self.width)


def study_arms(
    flags: Flags, widths: Sequence[int], schemes: Sequence[str], *, neural: bool = False
) -> dict[str, Arm]:
    """Characters; with bigrams; each further feature added to those; and all together.

    The first of `schemes` labels these. Each other one is tried on the base and on all together.
    """
    arms: dict[str, Arm] = {}

    def add(chosen: Flags, base: str | None) -> str:
        series = chosen.name() + (
            f", {chosen.labels} labels" if chosen.labels != schemes[0] else ""
        )
        name = f"{series}, window {chosen.width}" if len(widths) > 1 else series
        if name not in arms:
            arms[name] = Arm(chosen.recipe(), base, series, chosen.width, chosen.arguments())
        return name

    narrower = base_name = None
    for width in widths:
        every = replace(flags, window=width, alone=False, labels=schemes[0])
        characters = replace(every, features=(), second_level=False)
        narrower = add(characters, narrower)
        base = replace(characters, features=("bigrams",) * ("bigrams" in flags.features))
        base_name = add(base, narrower)
        for feature in flags.features:
            if feature not in base.features:
                add(replace(base, features=(*base.features, feature)), base_name)
        add(replace(base, second_level=flags.second_level), base_name)
        every_name = add(every, base_name)
        for scheme in schemes[1:]:
            add(replace(base, labels=scheme), base_name)
            add(replace(every, labels=scheme), every_name)
        for feature in flags.features if flags.alone else ():
            add(replace(characters, features=(feature,), alone=True), narrower)
    if neural:
        arms["bi-lstm-crf"] = Arm(
            BiLSTMCRF(radicals=False), base_name, flags="--backend lstm --no-radicals"
        )
        arms["bi-lstm-crf+radicals"] = Arm(BiLSTMCRF(), "bi-lstm-crf", flags="--backend lstm")
    return arms
