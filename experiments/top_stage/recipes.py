"""The shape and the schedule of each branch."""

from dataclasses import dataclass, field

from crfseg import Architecture, Schedule
from crfseg.text.kinds import NAMES, QUOTES, TITLES
from crfseg.top.labels import ALONE, SIGN_HEADS
from crfseg.top.model import NAMED, SIGNS


@dataclass(frozen=True, kw_only=True)
class Recipe:
    name: str
    kinds: tuple
    heads: dict  # each one's number of labels
    weights: dict = field(default_factory=dict)  # of a head's loss, where it is not 1
    mixed: int  # what the encoder's states are taken down to
    architecture: Architecture
    schedule: Schedule
    state_dropout: float
    predicted_share: float  # of the rows that get the encoder's marks, and not the edition's
    share_with_habits: float
    seed: int = 0


def _shape(characters, hidden):
    return Architecture(
        character_size=characters, radical_size=0, ngram_sizes=(), hidden=hidden, gap_size=96
    )


FOR_SIGNS = Recipe(
    name=SIGNS,
    kinds=(QUOTES, TITLES),
    heads=dict.fromkeys(SIGN_HEADS, 1 + ALONE),
    weights={"titles": 1.5},
    mixed=128,
    architecture=_shape(64, (128,)),
    schedule=Schedule(
        epochs=0.106,
        batch=48,
        unit=192,
        learning_rate=0.003,
        dropout=0,
        character_dropout=0.005,
        patience=None,
    ),
    state_dropout=0,
    predicted_share=0.75,
    share_with_habits=0.6,
)
FOR_NAMES = Recipe(
    name=NAMED,
    kinds=NAMES,
    heads={NAMED: 1 + ALONE * len(NAMES)},
    mixed=160,
    architecture=_shape(64, (96,)),
    schedule=Schedule(
        epochs=5,
        batch=48,
        unit=64,
        learning_rate=0.002,
        table_rate=0.1,
        dropout=0.15,
        character_dropout=0.1,
        patience=None,
    ),
    state_dropout=0.1,
    predicted_share=0.4,
    share_with_habits=1,
)
