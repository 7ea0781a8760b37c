"""Put the breaks and marks back into unpunctuated Classical Chinese.

>>> import crfseg
>>> crfseg.punctuate("孝敬天啟動必以禮")
'孝敬天啟，動必以禮。'
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .version import VERSION as __version__

# Names are imported on first use, so that `crfseg --help` does not wait for NumPy.
_HOMES = {
    "Ablation": "ablation.report",
    "Architecture": "neural.settings",
    "Arm": "ablation.arms",
    "BiLSTMCRF": "neural.recipe",
    "CRF": "crf.recipe",
    "Corpus": "corpora.corpus",
    "CrfsegError": "errors",
    "MARKS": "text.characters",
    "Options": "options",
    "Schedule": "neural.settings",
    "Score": "corpora.scoring",
    "Segmentation": "text.segmentation",
    "Segmenter": "segmenter",
    "Solver": "crf.suite",
    "Vectors": "neural.vectors",
    "WordList": "tagging.word_list",
    "ablate": "ablation.study",
    "adapt": "training",
    "embed": "neural.cbow",
    "evaluate": "api",
    "instances": "crf.instances",
    "load": "api",
    "names": "api",
    "punctuate": "api",
    "punctuate_files": "batch.run",
    "read_corpus": "corpora.reading",
    "read_word_list": "formats.opening.word_lists",
    "report_errors": "review.mistakes",
    "review_page": "review.proofreading",
    "segment": "api",
    "train": "training",
    "train_as_in_paper": "training",
}
__all__ = ["__version__", *_HOMES]

if TYPE_CHECKING:
    from .ablation.arms import Arm
    from .ablation.report import Ablation
    from .ablation.study import ablate
    from .api import evaluate, load, names, punctuate, segment
    from .batch.run import punctuate_files
    from .corpora.corpus import Corpus
    from .corpora.reading import read_corpus
    from .corpora.scoring import Score
    from .crf.instances import instances
    from .crf.recipe import CRF
    from .crf.suite import Solver
    from .errors import CrfsegError
    from .formats.opening.word_lists import read_word_list
    from .neural.cbow import embed
    from .neural.recipe import BiLSTMCRF
    from .neural.settings import Architecture, Schedule
    from .neural.vectors import Vectors
    from .options import Options
    from .review.mistakes import report_errors
    from .review.proofreading import review_page
    from .segmenter import Segmenter
    from .tagging.word_list import WordList
    from .text.characters import MARKS
    from .text.segmentation import Segmentation
    from .training import adapt, train, train_as_in_paper


def __getattr__(name: str) -> Any:
    if name == "features":
        return import_module(".features", __name__)
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    globals()[name] = getattr(import_module(f".{_HOMES[name]}", __name__), name)
    return globals()[name]


def __dir__() -> list[str]:
    return sorted(__all__)
