"""Training a Segmenter with either backend."""

import math
from dataclasses import replace
from pathlib import Path
from typing import Any, cast

from .corpora.corpus import FEWEST_HELD_OUT_MARKS, Corpus
from .crf.recipe import CRF
from .errors import InputError, TooLittleText
from .neural.model import NeuralModel
from .neural.recipe import Adaptation, BiLSTMCRF
from .neural.settings import Schedule
from .neural.units import paper_split
from .plumbing.files import PathLike
from .segmenter import Segmenter
from .tagging.backend import Recipe, Run
from .version import VERSION


def train(
    corpus: Corpus,
    recipe: Recipe | None = None,
    *,
    held_out: float | Corpus = 0.05,
    seed: int = 0,
    checkpoint: PathLike | None = None,
    progress: bool = False,
) -> Segmenter:
    """Train `recipe`, by default the best CRF, on a punctuated corpus.

    `held_out` is a share of the corpus, or another corpus, and is not trained on. One half of it
    stops a network early and calibrates, so that the other can give the card an honest score. A
    network that is given a `checkpoint` file goes on from there.
    """
    corpus, held = _divided(corpus, held_out, seed)
    check, scored = held.halves(seed) if held else (None, None)
    recipe = (recipe or CRF()).prepare(corpus + held if held else corpus)
    run = Run(
        seed=seed,
        held_out=check,
        checkpoint=Path(checkpoint) if checkpoint else None,
        progress=progress,
    )
    data = {"documents": len(corpus), "characters": corpus.size, "digest": corpus.digest()}
    card = {"settings": recipe.settings(), "data": data, "seed": seed, "version": VERSION}
    segmenter = Segmenter(recipe.fit(corpus, run), card)
    if held and check and scored:
        card["scores"] = {"held-out": segmenter.calibrated(check).evaluate(scored).as_dict()}
        return segmenter.calibrated(held)
    return segmenter


def train_as_in_paper(
    corpus: Corpus, recipe: Recipe | None = None, *, seed: int = 0, **settings: Any
) -> Segmenter:
    """Train on Han et al.'s units and split. The card has the score on the test quarter."""
    training, validation, test = paper_split(corpus.punctuated(), seed=seed)
    segmenter = train(
        training, recipe or BiLSTMCRF.paper(), held_out=validation, seed=seed, **settings
    )
    segmenter.card["scores"]["test"] = segmenter.evaluate(test).as_dict()
    return segmenter


def adapt(
    base: Segmenter,
    corpus: Corpus,
    *,
    schedule: Schedule | None = None,
    held_out: float | Corpus = 0.15,
    seed: int = 0,
    checkpoint: PathLike | None = None,
    progress: bool = False,
) -> Segmenter:
    """Fine-tune a network. If that does not beat `base` on the held-out part, `base` is kept.

    The card's scores have the held-out figures before and after, measured in the same way.
    """
    if not isinstance(base.model, NeuralModel):
        raise InputError("only a network can be fine-tuned, and this model is a CRF")
    corpus, held = _divided(corpus, held_out, seed)
    if held is None:
        raise _too_little(corpus, cast(float, held_out))
    recipe = Adaptation(base.model, schedule or Adaptation.SCHEDULE)
    tuned = train(
        corpus, recipe, held_out=held, seed=seed, checkpoint=checkpoint, progress=progress
    )
    check, scored = held.halves(seed)
    before, after = (
        base.calibrated(check).evaluate(scored).as_dict(),
        tuned.card["scores"]["held-out"],
    )
    inherited = {
        key: base.card[key] for key in ("licence", "sources", "trained_on") if key in base.card
    }
    card = tuned.card | inherited | {"adapted_from": base.card.get("name") or base.digest()}
    if after["f1"] <= before["f1"]:
        tuned, before = base, (after := base.evaluate(scored).as_dict())
    return replace(tuned, card=card | {"scores": {"held-out, before": before, "held-out": after}})


def _divided(corpus: Corpus, held_out: float | Corpus, seed: int) -> tuple[Corpus, Corpus | None]:
    corpus = corpus.punctuated()
    if isinstance(held_out, Corpus):
        return corpus, held_out.punctuated()
    return corpus.hold_out(held_out, seed)


def _too_little(corpus: Corpus, share: float) -> InputError:
    if not share:
        return InputError("fine-tuning must hold out some text to check the result")
    # Text is held out in whole pieces, so the bare minimum would often fall short.
    needed = (
        1.5 * FEWEST_HELD_OUT_MARKS / min(share, 1 - share) * corpus.size / corpus.inner_marks()
    )
    return TooLittleText(max(math.ceil((needed - corpus.size) / 100) * 100, 500))
