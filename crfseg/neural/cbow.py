"""Han et al.'s pre-training, equations 1 and 2: predict a character from its neighbours.

The context is the ordered concatenation of the neighbours' character and radical vectors. The
softmax over all characters is estimated from a sample that the whole batch shares.
"""

import math

import numpy as np

from ..corpora.corpus import Corpus
from ..errors import InputError
from ..plumbing.arrays import Array
from ..plumbing.progress import progress_bar
from ..tagging.softmax import softmax_loss
from ..tagging.stream import BLANK, Stream
from ..text.lexicon import RADICAL_COUNT, usual_forms
from .embedding import RowGradient
from .embedding import embed as look_up
from .network import Gradients, Parameters
from .optimiser import Optimiser
from .settings import Architecture, Schedule
from .vectors import Vectors
from .vocabulary import Vocabulary

BATCH, SAMPLES = 1024, 128
_SCHEDULE = Schedule(table_rate=0.15)


def embed(
    corpus: Corpus,
    *,
    size: int = 80,
    radical_size: int = 20,
    window: int = 2,
    epochs: float | None = None,
    seed: int = 0,
    progress: bool = False,
) -> Vectors:
    """Learn vectors from punctuated or bare text. A `radical_size` of 0 leaves radicals out."""
    corpus.require_text()
    if min(size, window) < 1 or radical_size < 0 or (epochs is not None and epochs <= 0):
        raise InputError("the size, the window and the epochs must be above 0")
    stream, rng = Stream(corpus.passages, window), np.random.default_rng(seed)
    architecture = Architecture(character_size=size, radical_size=radical_size, ngram_sizes=())
    vocabulary = Vocabulary.count(stream, architecture)
    ids = {
        name: rows.astype(np.int32)
        for name, rows in vocabulary.character_ids(stream.source).items()
    }
    shapes, known = vocabulary.shapes(architecture), len(vocabulary.characters) + 1
    parameters = {n: rng.normal(0, 0.1, shape).astype(np.float32) for n, shape in shapes.items()}
    # The last column of the output matrix is the bias.
    width = 2 * window * (size + radical_size) + 1
    parameters["output"] = np.zeros((known, width), np.float32)
    counts = np.bincount(ids["characters"][stream.inside], minlength=known) + 1
    parameters["output"][:, -1] = np.log(counts / counts.sum())
    chances = counts**0.75 / (counts**0.75).sum()

    offsets = np.delete(np.arange(-window, window + 1), window)
    positions = np.flatnonzero(stream.inside).astype(np.int32)
    per_epoch = math.ceil(corpus.size / BATCH)
    steps = math.ceil(per_epoch * (epochs or min(max(5_000_000 / corpus.size, 1), 10)))
    optimiser = Optimiser(_SCHEDULE, {})
    with progress_bar("embedding", steps, "batch", shown=progress) as advance:
        for step in range(steps):
            if step % per_epoch == 0:
                rng.shuffle(positions)
            at = positions[step % per_epoch * BATCH :][:BATCH]
            context = {name: rows[at[:, None] + offsets] for name, rows in ids.items()}
            sample = rng.choice(len(chances), SAMPLES, p=chances)
            loss, gradients = sampled_loss(
                parameters, context, ids["characters"][at], sample, chances
            )
            for name, gradient in gradients.items():
                optimiser.update(
                    name, parameters[name], gradient, scale=1, step=step, factor=1 - step / steps
                )
            advance(1, f"loss {loss / len(at):.3f}")

    usual = usual_forms(corpus.passages.codes)
    forms = np.array([usual.get(key, BLANK) for key in vocabulary.characters.keys.tolist()])
    radicals = parameters.get("radicals", np.zeros((RADICAL_COUNT + 1, 0), np.float32))
    return Vectors(vocabulary.characters, forms, parameters["characters"], radicals)


def sampled_loss(
    parameters: Parameters, context: dict[str, Array], targets: Array, sample: Array, chances: Array
) -> tuple[float, Gradients]:
    """`context` holds (batch, neighbours) ids for each table; `sample` was drawn by `chances`."""
    x, backward = look_up([parameters[name] for name in context], list(context.values()))
    hidden = np.hstack([x.reshape(len(targets), -1), np.ones((len(targets), 1), x.dtype)])
    right, wrong = parameters["output"][targets], parameters["output"][sample]
    scores = np.hstack([np.einsum("ij,ij->i", hidden, right)[:, None], hidden @ wrong.T])
    scores[:, 1:] -= np.log(chances[sample] * len(sample)).astype(x.dtype)
    scores[:, 1:][targets[:, None] == sample] = -np.inf
    loss, d_scores = softmax_loss(scores, np.zeros(len(targets), np.intp))
    d_right, d_wrong = d_scores[:, :1], d_scores[:, 1:]
    d_hidden = d_right * right + d_wrong @ wrong
    d_output = np.vstack([d_right * hidden, d_wrong.T @ hidden])
    gradients: Gradients = dict(zip(context, backward(d_hidden[:, :-1]), strict=True))
    return loss, gradients | {"output": RowGradient.summed(np.append(targets, sample), d_output)}
