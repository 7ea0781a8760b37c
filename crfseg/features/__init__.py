"""Feature extractors for the CRF. Join them with `+`."""

from ..tagging.stream import Stream
from .base import ABSENT, Column, Feature, Features, fold
from .network import Network
from .pmi import PMI
from .radicals import Radicals
from .rhymes import Guangyun, Pingshuiyun
from .statistics import BreakStatistics
from .window import Bigrams, Opening, Trigrams, Window
from .words import Words

__all__ = [
    "ABSENT",
    "PMI",
    "Bigrams",
    "BreakStatistics",
    "Column",
    "Feature",
    "Features",
    "Guangyun",
    "Network",
    "Opening",
    "Pingshuiyun",
    "Radicals",
    "Stream",
    "Trigrams",
    "Window",
    "Words",
    "fold",
]
