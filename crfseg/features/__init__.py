"""Feature extractors for the CRF. Join them with `+`."""

from ..tagging.stream import Stream
from .base import ABSENT, Column, Feature, Features
from .pmi import PMI
from .radicals import Radicals
from .rhymes import Guangyun, Pingshuiyun
from .statistics import BreakStatistics
from .window import Bigrams, Window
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
    "Pingshuiyun",
    "Radicals",
    "Stream",
    "Window",
    "Words",
]
