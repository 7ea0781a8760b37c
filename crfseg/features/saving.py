"""Features in a model file. Ours come back by name; a user's own must be handed in."""

from collections.abc import Callable, Sequence

from ..errors import ModelError
from ..tagging.modelfile import State
from .base import Feature, Features
from .network import Network
from .pmi import PMI
from .radicals import Radicals
from .rhymes import Guangyun, Pingshuiyun
from .statistics import BreakStatistics
from .window import Bigrams, Opening, Trigrams, Window
from .words import Words

BUILT_IN: dict[str, Callable[[], Feature]] = {
    kind.__name__: kind
    for kind in (
        *(Window, Bigrams, Trigrams, Opening, BreakStatistics, Network),
        *(PMI, Guangyun, Pingshuiyun, Radicals, Words),
    )
}


def save_features(features: Features) -> list[State]:
    return [
        {
            "name": part.name,
            "built_in": BUILT_IN.get(part.name) is type(part),
            "settings": part.settings(),
            "tables": part.tables(),
        }
        for part in features.parts
    ]


def load_features(saved: list[State], extractors: Sequence[Feature]) -> Features:
    """Extractors of one name are matched in order."""
    unused, parts = list(extractors), []
    for state in saved:
        name = state["name"]
        if state["built_in"]:
            if name not in BUILT_IN:
                raise ModelError(f"the model uses the feature {name}: upgrade crfseg to load it")
            feature = BUILT_IN[name]()
        elif name in (names := [extractor.name for extractor in unused]):
            feature = unused.pop(names.index(name))
        else:
            raise ModelError(
                f"the model needs your own extractor {name}: "
                f"load it in Python with crfseg.load(path, extractors=[{name}()])"
            )
        parts.append(feature.restore(state["settings"], state["tables"]))
    return Features(parts)
