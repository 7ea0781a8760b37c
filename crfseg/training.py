"""Training a Segmenter with either backend."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from .corpora.corpus import Corpus
from .crf.recipe import CRF
from .errors import InputError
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

    `held_out` is a share of the corpus, or another corpus. It is not trained on, and serves to stop
    a network early, to calibrate the probabilities, and for the scores in the card. A network that
    is given a `checkpoint` file goes on from there.
    """
    corpus.require_marks()
    corpus, held = (
        (corpus, held_out) if isinstance(held_out, Corpus) else corpus.hold_out(held_out, seed)
    )
    recipe = (recipe or CRF()).prepare(corpus + held if held else corpus)
    run = Run(
        seed=seed,
        held_out=held,
        checkpoint=Path(checkpoint) if checkpoint else None,
        progress=progress,
    )
    data = {"documents": len(corpus), "characters": corpus.size, "digest": corpus.digest()}
    card = {"settings": recipe.settings(), "data": data, "seed": seed, "version": VERSION}
    segmenter = Segmenter(recipe.fit(corpus, run), card)
    if held:
        segmenter = segmenter.calibrated(held)
        card["scores"] = {"held-out": segmenter.evaluate(held).as_dict()}
    return segmenter


def train_as_in_paper(
    corpus: Corpus, recipe: Recipe | None = None, *, seed: int = 0, **settings: Any
) -> Segmenter:
    """Train on Han et al.'s units and split. The card has the score on the test quarter."""
    training, validation, test = paper_split(corpus, seed=seed)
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

    The card's scores have the held-out figures before and after.
    """
    if not isinstance(base.model, NeuralModel):
        raise InputError("only a network can be fine-tuned, and this model is a CRF")
    corpus.require_marks()
    corpus, held = (
        (corpus, held_out) if isinstance(held_out, Corpus) else corpus.hold_out(held_out, seed)
    )
    if held is None:
        raise InputError(
            "too little text to fine-tune: a few paragraphs must be held out to check the result"
        )
    recipe = Adaptation(base.model, schedule or Adaptation.SCHEDULE)
    tuned = train(
        corpus, recipe, held_out=held, seed=seed, checkpoint=checkpoint, progress=progress
    )
    before, after = base.evaluate(held).as_dict(), tuned.card["scores"]["held-out"]
    inherited = {
        key: base.card[key] for key in ("licence", "sources", "trained_on") if key in base.card
    }
    card = tuned.card | inherited | {"adapted_from": base.card.get("name", base.digest())}
    if after["f1"] <= before["f1"]:
        tuned, after = base, before
    return replace(tuned, card=card | {"scores": {"held-out, before": before, "held-out": after}})
