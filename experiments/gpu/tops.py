"""Top stages, which read a frozen encoder: the teacher's for names, and the one that is bundled."""

import torch
from torch.nn.functional import dropout, pad

from . import chain
from .counting import ALONE, FIRST, LAST, UNTAUGHT
from .fitting import fit
from .network import Network, Shape, initial_parameters
from .text import SIGNS

NAME_LABELS = 17
# The share of the draws from each set of names. The first has the product's convention.
NAME_SHARES = {"mixed": 0.42, "histories": 0.18, "monks": 0.2, "early": 0.08, "underlined": 0.12}
LOSS_WEIGHTS = {"quotes": 1, "inner_quotes": 1, "titles": 1.5, "names": 0.6}
UNSIGNED_WEIGHT = 0.3  # editions without signs serve only the names


class Top(Network):
    """`mix` takes the states of the encoder's `layers` down to the first of the measures."""

    def __init__(self, text, encoder, layers, *, mixed, tables, heads, **sizes):
        self.encoder, self.layers = encoder, layers
        tables = {"characters": (len(text.arrays["start.characters"]), 96)} | tables
        tables["marks"] = (64, 16)
        shape = Shape(tables=tables, measures=mixed + 48, heads=heads, **sizes)
        at = text.window_starts(text.documents_of("training").float(), 128)[:64]
        with torch.no_grad():
            states = encoder.read(text, (at + torch.arange(128)[:, None]) % text.size)[1]
        sizes = [states[layer].float().square().mean().sqrt() for layer in layers]
        widths = [states[layer].shape[2] for layer in layers]
        # Layers differ much in how large their states are, and each should count alike at first.
        self.scales = torch.cat([(1 / s).expand(w) for s, w in zip(sizes, widths, strict=True)])
        mix = torch.randn(sum(widths), mixed) * 0.5 * sum(widths) ** -0.5
        super().__init__(shape, initial_parameters(shape) | {"mix": mix})

    def mix(self):
        return self.parameters["mix"] * self.scales[:, None]

    def scores(self, text, at, states, marks, dropout_rate=0.0, **ids):
        states = dropout(torch.cat([states[layer] for layer in self.layers], 2), dropout_rate)
        titles = text.measures(text.title_bins[at]).to(self.dtype)
        mixed = states @ self.mix().to(self.dtype) * text.inside[at][..., None]
        measures = torch.cat([mixed, titles], 2)
        before = pad(marks[:-1], (0, 0, 1, 0))
        ids |= {"characters": text.ids["characters"][at], "marks": 8 * before + marks}
        return self(ids, measures, text.padding[at], dropout_rate=dropout_rate)[0]


@torch.no_grad()
def encode(encoder, text, at, predicted_share):
    """Return the encoder's states, and marks: its own in a share of the rows, else the text's."""
    scores, states = encoder.read(text, at)
    is_predicted = torch.rand(at.shape[1]) < predicted_share
    return states, torch.where(is_predicted, encoder.marks(text, at, scores), text.marks[at])


def train_namers(text, teacher, schedule, *, count=2, units=192):
    """Return several stages, whose mean is better than any one of them."""
    namers = [
        Top(
            text,
            teacher,
            range(1 + len(teacher.shape.residual)),
            mixed=2 * units,
            tables={"sets": (len(NAME_SHARES), 16)},
            heads={"names": NAME_LABELS},
            hidden=(units,),
            gap_size=units,
        )
        for _ in range(count)
    ]
    for namer in namers:
        namer.parameters["transitions"] = chain.span_transitions(4).requires_grad_()
    documents = [text.documents_of(f"{name}.train") for name in NAME_SHARES]
    sets = text.spread(sum(number * own for number, own in enumerate(documents)).byte())
    sizes = [text.edges.diff()[own].sum() for own in documents]
    shares = zip(NAME_SHARES.values(), documents, sizes, strict=True)
    weights = sum(own * share * sum(sizes) / size for share, own, size in shares)
    is_taught = text.spread(weights > 0) & text.inside

    def loss(at):
        states, marks = encode(teacher, text, at, 0.25)
        bits = text.arrays["names"][at % len(text.arrays["names"])]
        ruled_out = (bits[..., None] >> torch.arange(NAME_LABELS) & 1 == 0) * chain.IMPOSSIBLE
        total = 0
        for namer in namers:
            scores = namer.scores(text, at, states, marks, 0.3, sets=sets[at].int())["names"]
            lattice = namer.parameters["transitions"], is_taught[at]
            allowed = chain.expectations(scores + ruled_out, *lattice)
            total = total + chain.cross_entropy(scores, *lattice, allowed)
        return total

    def check():
        def labels(at):
            return name_chances(text, at, namers, teacher.read(text, at)[1]).argmax(2)

        return check_names(text, labels)

    parameters = {f"{i}.{k}": v for i, n in enumerate(namers) for k, v in n.parameters.items()}
    fit("namers", parameters, loss, text, weights, schedule, check)
    return namers


def name_chances(text, at, namers, states):
    """Return (steps, rows, labels), by the product's convention."""
    marks, sets = text.marks[at].long(), torch.zeros_like(at)
    scores = sum(namer.scores(text, at, states, marks, sets=sets)["names"] for namer in namers)
    transitions = sum(namer.parameters["transitions"] for namer in namers)
    return chain.expectations(scores / len(namers), transitions / len(namers), text.inside[at])[0]


def bundled_top(text, encoder):
    """It reads the encoder's first two layers and its last."""
    heads = dict.fromkeys(SIGNS, 5) | {"names": NAME_LABELS}
    layers = sorted({0, 1, 1 + len(encoder.shape.residual)})
    top = Top(
        text, encoder, layers, mixed=192, tables={}, heads=heads, hidden=(128, 96), gap_size=128
    )
    for head in SIGNS:
        top.parameters[f"transitions.{head}"] = chain.span_transitions(1).requires_grad_()
    return top


def sign_loss(text, top, at, head, scores, taught=True):
    labels = text.arrays[head][at].long()
    lattice = top.parameters[f"transitions.{head}"], (labels != UNTAUGHT) & taught
    target = chain.observations(labels, 5, lattice[1])
    return LOSS_WEIGHTS[head] * chain.cross_entropy(scores[head], *lattice, target)


def train_top(text, encoder, schedule, names):
    """It learns signs from the editions, and names from the teacher's chances at every place."""
    top = bundled_top(text, encoder)
    firsts = (text.inside & ~text.inside.roll(1)).nonzero()[:, 0] - 1

    def to_paragraph_starts(starts):
        """A window that begins inside a quotation cannot know it."""
        earlier = firsts[torch.searchsorted(firsts, starts) - 1]
        return torch.where((starts - earlier).abs() < schedule.unit // 2, earlier, starts)

    def loss(at):
        scores = top.scores(text, at, *encode(encoder, text, at, 0.75))
        total = -LOSS_WEIGHTS["names"] * (names[at] * scores["names"].log_softmax(2)).sum()
        return total + sum(sign_loss(text, top, at, head, scores) for head in SIGNS)

    def check():
        def scores(at, predicted_share):
            return top.scores(text, at, *encode(encoder, text, at, predicted_share))

        signs = (_check_signs(text, top, head, lambda at: scores(at, 1)) for head in SIGNS[::2])
        return " ".join([*signs, check_names(text, lambda at: scores(at, 0)["names"].argmax(2))])

    favoured = text.arrays["weights"] > 2
    weights = torch.where(text.arrays["signed"], 1, torch.where(favoured, 2, UNSIGNED_WEIGHT))
    weights = weights * text.documents_of("training")
    for name in ("mixed.train", "histories.train"):
        weights += 8 * text.documents_of(name)
    fit("top", top.parameters, loss, text, weights, schedule, check, to_paragraph_starts)
    return top


def _check_signs(text, top, head, scores):
    """A rough F1 of the opening and closing signs, each taken alone."""

    def chances(at):
        transitions = top.parameters[f"transitions.{head}"]
        return chain.expectations(scores(at)[head], transitions, text.inside[at])[0]

    at, found = text.read("genres.dev", chances)
    gold = text.arrays[head][at]
    found, gold = found[gold != UNTAUGHT], gold[gold != UNTAUGHT]
    found = torch.stack([found[:, end] + found[:, ALONE] > 0.4 for end in (FIRST, LAST)])
    gold = torch.stack([(gold == end) | (gold == ALONE) for end in (FIRST, LAST)])
    return f"{head} {2 * (found & gold).sum() / (found.sum() + gold.sum()):.3f}"


def check_names(text, labels):
    notes = []
    for part, kinds in (("mixed.dev", 4), ("histories.dev", 3)):
        at, found = text.read(part, labels)
        bits = text.arrays["names"][at]
        gold = (bits & -bits).clamp_min(1).float().log2().round().long()
        found = found * text.inside[at] * (found <= 4 * kinds)
        found, gold = _spans(found.tolist()), _spans(gold.tolist())
        notes.append(f"{part} {2 * len(found & gold) / (len(found) + len(gold)):.3f}")
    return " ".join(notes)


def _spans(labels):
    spans, start = set(), None
    for place, label in enumerate(labels):
        kind, part = divmod(label - 1, 4)
        start = place if part + 1 in (FIRST, ALONE) else start
        if label and part + 1 in (LAST, ALONE) and start is not None:
            spans.add((start, place, kind))
            start = None
    return spans
