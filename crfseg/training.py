"""Training a Segmenter with either backend."""

import math
from dataclasses import replace
from pathlib import Path
from typing import Any, cast

import numpy as np

from .corpora.corpus import FEWEST_HELD_OUT_MARKS, Corpus
from .corpora.scoring import Score, scored_gaps
from .crf.recipe import CRF
from .crf.stacking import fit_on_network
from .crf.suite import Solver
from .errors import InputError, TooLittleText, require_choice
from .features import Bigrams, Features, Network, Opening, Trigrams, Window
from .features.network import network_in
from .neural.model import NeuralModel
from .neural.recipe import Adaptation, BiLSTMCRF
from .neural.settings import Schedule
from .neural.units import paper_split
from .plumbing.files import PathLike
from .segmenter import Segmenter
from .tagging.backend import Recipe, Run
from .tagging.modelfile import State
from .version import VERSION

_HABITS = Window(2) + Bigrams(2) + Trigrams(2) + Opening()
_ENOUGH_TO_FINE_TUNE = 20_000  # characters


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
    card = _card(recipe, corpus, seed)
    segmenter = Segmenter(recipe.fit(corpus, run), card)
    if isinstance(recipe, CRF) and (network := network_in(recipe.features)):
        segmenter = replace(segmenter, calibration=network.calibration)
        card |= {"scores": {"held-out": segmenter.evaluate(held).as_dict()}} if held else {}
        card |= _inherited(network.segmenter)
        return segmenter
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
    backend: str | None = None,
    schedule: Schedule | None = None,
    held_out: float | Corpus = 0.15,
    seed: int = 0,
    checkpoint: PathLike | None = None,
    progress: bool = False,
) -> Segmenter:
    """Learn a text's habits: with a CRF on top of `base`, by fine-tuning it, or both.

    `backend` is "crf" or "lstm" for one of them, and a `schedule` means "lstm". What does not beat
    `base` on text that it did not learn from is left out. The card has the scores before and after.
    """
    require_choice("the backend", backend or "crf", ("crf", "lstm"))
    if schedule and backend == "crf":
        raise InputError("a schedule is for fine-tuning the network, so it needs the backend lstm")
    corpus, is_network = corpus.punctuated(), isinstance(base.model, NeuralModel)
    run = {"seed": seed, "checkpoint": checkpoint, "progress": progress}
    if schedule or backend == "lstm":
        if not is_network:
            raise InputError("only a network can be fine-tuned, and this model is a CRF")
        learnt = _fine_tuned(base, *_divided_or_refused(corpus, held_out, seed), schedule, run)
    elif backend is None and is_network and held_out and corpus.size >= _ENOUGH_TO_FINE_TUNE:
        learnt = _best_of_both(Network(base), corpus, held_out, run)
    else:
        learnt = corrected(Network(base), corpus)
    origin = {"adapted_from": base.card.get("name") or base.digest()}
    return replace(learnt, card=learnt.card | _inherited(base) | origin)


def corrected(network: Network, corpus: Corpus) -> Segmenter:
    """Return a CRF on top of `network`. Its card's scores are by cross-validation."""
    recipe = CRF(network + _HABITS, solver=Solver(min_count=1))
    model, *marks = fit_on_network(Features([recipe.features]), network, corpus, recipe.solver)
    card = _card(recipe, corpus, 0) | _scores(*(Score.compare(corpus, each) for each in marks))
    return Segmenter(model, card | _inherited(network.segmenter), network.calibration)


def _fine_tuned(
    base: Segmenter, corpus: Corpus, held: Corpus, schedule: Schedule | None, run: State
) -> Segmenter:
    recipe = Adaptation(cast(NeuralModel, base.model), schedule or Adaptation.SCHEDULE)
    tuned, (check, scored) = train(corpus, recipe, held_out=held, **run), held.halves(run["seed"])
    before, after = (each.calibrated(check).evaluate(scored) for each in (base, tuned))
    if after.f1 <= before.f1:
        return replace(base, card=tuned.card | _scores(*[base.evaluate(scored)] * 2))
    return replace(tuned, card=tuned.card | _scores(before, after))


def _best_of_both(base: Network, corpus: Corpus, held_out: float | Corpus, run: State) -> Segmenter:
    """The CRF, the fine-tuned network, or a CRF on that. A CRF ends up learning all the text."""
    rest, held = _divided(corpus, held_out, run["seed"])
    if held is None:
        return corrected(base, corpus)
    tuned = _fine_tuned(base.segmenter, rest, held, None, run)
    if tuned.model is base.segmenter.model:
        return corrected(base, corpus)
    on_tuned = Network(tuned)
    candidates = [corrected(base, rest), tuned, corrected(on_tuned, rest)]
    best = min(candidates, key=lambda each: _squared_error(each, held))
    if best is candidates[0]:
        return corrected(base, corpus)
    scores = _scores(base.segmenter.evaluate(held), best.evaluate(held))
    best = tuned if best is tuned else corrected(on_tuned, corpus)
    return replace(best, card=best.card | scores)


def _squared_error(segmenter: Segmenter, held: Corpus) -> float:
    """On a few thousand characters, this is a far steadier guide than F1."""
    errors = segmenter.predict(held)[1] - (held.passages.marks > 0)
    return float(np.square(errors[scored_gaps(held)]).sum())


def _card(recipe: Recipe, corpus: Corpus, seed: int) -> State:
    data = {"documents": len(corpus), "characters": corpus.size, "digest": corpus.digest()}
    return {"settings": recipe.settings(), "data": data, "seed": seed, "version": VERSION}


def _inherited(base: Segmenter) -> State:
    return {key: base.card[key] for key in ("licence", "sources", "trained_on") if key in base.card}


def _scores(before: Score, after: Score) -> State:
    return {"scores": {"held-out, before": before.as_dict(), "held-out": after.as_dict()}}


def _divided_or_refused(
    corpus: Corpus, held_out: float | Corpus, seed: int
) -> tuple[Corpus, Corpus]:
    rest, held = _divided(corpus, held_out, seed)
    if held is None:
        raise _too_little(corpus, cast(float, held_out))
    return rest, held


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
