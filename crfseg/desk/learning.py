"""Learning from the paragraphs that have been checked: a CRF on top of the chosen model."""

import secrets
import threading
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import numpy as np

from ..corpora.corpus import Corpus
from ..corrections.applying import applied
from ..corrections.decisions import CHECKED
from ..corrections.record import Record
from ..corrections.sheet import Sheet
from ..errors import InputError
from ..features import Network
from ..plumbing.arrays import Array
from ..segmenter import Segmenter
from ..text.passages import Passages
from ..training import corrected
from .choices import Choices
from .notebook import Notebook
from .sheets import Order, Sheets

MOST_CHARACTERS = 30_000  # of the latest checks, so that a new one shows its effect at once


class Learnt(NamedTuple):
    token: str
    lesson: tuple[Segmenter, str]  # the model that it corrects, and the digest of the checked text
    segmenter: Segmenter


class Learning:
    """Nothing is stored, since what is learnt follows from the checks."""

    def __init__(self, choices: Choices, sheets: Sheets, notebook: Notebook) -> None:
        self._choices, self._sheets, self._notebook = choices, sheets, notebook
        self._learnt: Learnt | None = None
        self._lock = threading.Lock()
        # The feature remembers the network's opinions, so no passage is read twice.
        self._network, self._redone = lru_cache(1)(Network), lru_cache(4)(self._redo)
        self._checked: dict[str, tuple[Any, Passages, Array]] = {}

    def look(self, name: str, known: str = "") -> dict[str, Any] | None:
        """Learn, and return a file's new marks, unless the page has those of the token `known`."""
        [order], learnt = self._sheets.orders([name]), self.learnt()
        answer = {"sheet": order.token, "token": f"{order.token}{learnt.token}" if learnt else ""}
        if answer["token"] == known:
            return None
        sheet = self.sheet(order, learnt)
        return answer | {"proposed": sheet.proposed.tolist(), "chances": sheet.chances.tolist()}

    def sheet(self, order: Order, learnt: Learnt | None) -> Sheet:
        return self._redone(order, learnt) if learnt else self._sheets.made(order)

    def learnt(self) -> Learnt | None:
        """A language model's answers overrule the network, so there is nothing to teach it."""
        base, options, *_ = self._choices.tools(self._choices.setting())
        if options.asker or not self._choices.chosen()["learning"]:
            return None
        with self._lock:
            if not (corpus := self.checked_text()).size or not corpus.inner_marks():
                return None
            lesson = base, corpus.digest()
            if not self._learnt or self._learnt.lesson != lesson:
                segmenter = corrected(self._network(base), corpus)
                self._learnt = Learnt(secrets.token_hex(4), lesson, segmenter)
            return self._learnt

    def model_file(self) -> bytes:
        """Return what has been learnt, for use elsewhere."""
        if not (learnt := self.learnt()):
            raise InputError("nothing has been learnt: turn learning on, and check a paragraph")
        with TemporaryDirectory() as folder:
            learnt.segmenter.save(path := Path(folder, "learnt.npz"))
            return path.read_bytes()

    def checked_text(self) -> Corpus:
        """Return the passages that are checked throughout, with the marks that they were given."""
        records = self._notebook.records()
        latest = {
            name: max(checks)
            for name, record in records.items()
            if (checks := [each.time for each in record.standing() if each.kind == CHECKED])
        }
        parts, room = [], MOST_CHARACTERS
        for order in self._sheets.orders(sorted(latest, key=latest.__getitem__, reverse=True)):
            if room > 0:
                passages, times = self._checked_in(order, records[order.name])
                newest = np.argsort(-times, kind="stable")
                before = np.cumsum(passages.lengths[newest]) - passages.lengths[newest]
                parts.append(passages.take(np.sort(newest[before < room])))
                room -= parts[-1].size
        return Corpus.from_passages((part, {}) for part in parts if part.size)

    def _checked_in(self, order: Order, record: Record) -> tuple[Passages, Array]:
        """Return a file's, and when each was checked. Its sheet may take long to make again."""
        state = order, [(each.id, each.changed) for each in record.standing()]
        if self._checked.get(order.name, [None])[0] != state:
            result, checked_at, *_ = applied(self._sheets.made(order), record)
            passages = result.parsed.passages
            times = np.minimum.reduceat(checked_at, passages.bounds[:-1])
            is_whole = (times >= 0) & ~result.parsed.headings
            passages = passages.with_marks(result.marks).take(is_whole)
            self._checked[order.name] = state, passages, times[is_whole]
        return self._checked[order.name][1:]

    def _redo(self, order: Order, learnt: Learnt) -> Sheet:
        """Only the marks are chosen again. Paragraphs, signs and names stay the model's."""
        sheet = self._sheets.made(order)
        _, options, editions, _ = self._choices.tools(order.setting)
        options = replace(options.marks_only(), column=order.column)
        read = sheet.result.parsed, sheet.result.file
        [result] = learnt.segmenter.mark([read], options, editions)
        own = Sheet.of(learnt.segmenter, result, options, editions)
        return sheet.with_opinion(own.proposed, own.chances)
