"""Learning from the paragraphs that have been checked."""

from typing import Any

import numpy as np

from ..api import load
from ..corpora.corpus import Corpus
from ..corrections.decisions import CHECKED
from ..errors import TooLittleText
from ..models import BUNDLED
from .book import Book
from .choices import Choices
from .notebook import Notebook
from .shelf import LEARNT, Shelf

_FEWEST_CHARACTERS = 2500


class Learning:
    """A page shows a new model's marks by itself, as soon as its file or the choice changes."""

    def __init__(self, shelf: Shelf, choices: Choices, notebook: Notebook, book: Book) -> None:
        self._shelf, self._choices, self._notebook, self._book = shelf, choices, notebook, book

    def checked_text(self) -> Corpus:
        """Return each passage that is checked throughout, with the marks that it was given."""
        records, parts = self._notebook.records().items(), []
        names = [name for name, own in records if any(d.kind == CHECKED for d in own.standing())]
        for result, is_checked, *_ in self._book.corrected(names):
            passages = result.parsed.passages
            is_whole = np.logical_and.reduceat(is_checked, passages.bounds[:-1])
            parts.append(passages.with_marks(result.marks).take(is_whole & ~result.parsed.headings))
        return Corpus.from_passages((part, {}) for part in parts if part.size)

    def learn(self) -> dict[str, Any]:
        """Fine-tune on the checked text, and take up the result if it is better."""
        from ..training import adapt

        corpus, model = self.checked_text(), self._choices.chosen()["model"]
        # What was learnt before has seen some of this text, so it could not be scored fairly.
        base = load(None if model in (*BUNDLED, LEARNT) else self._shelf.models().get(model))
        try:
            if not corpus.size or not corpus.inner_marks():
                raise TooLittleText(_FEWEST_CHARACTERS)
            tuned = adapt(base, corpus.by_passage())
        except TooLittleText as error:
            return {"more": error.more}
        before, after = (
            tuned.card["scores"][row]["f1"] for row in ("held-out, before", "held-out")
        )
        if after > before:
            tuned.save(self._shelf.own(LEARNT))
            self._choices.choose("model", LEARNT)
        return {"before": before, "after": after, "gained": after > before}
