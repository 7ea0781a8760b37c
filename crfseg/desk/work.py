"""What the desk does with its files: punctuating, searching, exporting and learning."""

from collections.abc import Callable
from functools import lru_cache
from pathlib import PurePath
from typing import Any

import numpy as np

from ..api import load
from ..corpora.corpus import Corpus
from ..errors import CrfsegError, InputError, TooLittleText, require_choice
from ..formats.opening.folders import read_bytes
from ..formats.opening.source_files import SourceFile
from ..formats.reading import read_edition
from ..marking import index_editions
from ..models import BUNDLED
from ..options import MARK_CHOICES, Options
from ..plumbing.arrays import Array, to_string
from ..plumbing.progress import progress_bar
from ..publishing.writing import FOR_BOOKS, Writing, to_part
from ..review.page_data import page_data
from ..review.proofreading import require_one_page
from ..review.sheet import Sheet, covered, entries_of
from ..segmenter import Indexed, Segmenter
from ..sources import Source
from ..text.lexicon import fold
from ..text.locating import parse_text
from ..text.segmentation import Segmentation
from ..text.text import Text
from .notebook import Notebook, version_of
from .shelf import LEARNT, Shelf

_MOST_PLACES, _CONTEXT = 1000, 7
_FIRST_CHOICES = {"model": BUNDLED[0], "marks": "typed", "like": ""}


class Desk:
    def __init__(self, shelf: Shelf) -> None:
        self.shelf, self.notebook = shelf, Notebook(shelf)
        self.choices = _FIRST_CHOICES | (shelf.read_json(shelf.own("choices.json")) or {})
        # Each is keyed by the size and time of the files that it depends on.
        self._sheets = lru_cache(8)(self._make_sheet)
        self._texts = lru_cache(512)(self._read_text)
        self._tools = lru_cache(1)(self._load_tools)

    def listing(self) -> dict[str, Any]:
        files = [{"name": n, "checked": self.notebook.checked_share(n)} for n in self.shelf.texts()]
        return {"files": files, "models": [*BUNDLED, *self.shelf.models()], "choices": self.choices}

    def choose(self, model: str, marks: str, like: str) -> None:
        require_choice("the model", model, (*BUNDLED, *self.shelf.models()))
        require_choice("marks", marks, MARK_CHOICES)
        choices = {"model": model, "marks": marks, "like": like}
        self._tools(*self._stamps(choices))
        self.shelf.write(self.shelf.own("choices.json"), choices)
        self.choices = choices

    def add(self, name: str, data: bytes) -> str:
        require_one_page(SourceFile.open(data, name, Options()), Options())
        return self.shelf.add(name, data)

    def open(self, name: str) -> dict[str, Any]:
        sheet = self._sheet(name)
        codes = sheet.result.parsed.passages.codes
        entries, lost = self.notebook.entries(name, codes)
        return {
            "sheet": page_data(sheet),
            "entries": entries,
            "version": version_of(codes),
            "lost": lost,
        }

    def edit(self, name: str, version: str, edit: Any) -> dict[str, Any]:
        codes = self._text(name).passages.codes
        if version != version_of(codes):
            raise InputError(f"{name} has changed since it was opened, so open it again")
        self.notebook.edit(name, codes, edit)
        return {"checked": self.notebook.checked_share(name)}

    def find(
        self, before: str, after: str, skip: str, page: str = "", mark: int | None = None
    ) -> list[dict[str, Any]]:
        """Return the places in other files. With a `mark`, only those that could get it."""
        left, right = (to_string(fold(parse_text(side).passages.codes)) for side in (before, after))
        places: list[dict[str, Any]] = []
        names = [name for name in self._book(self.choices["like"], added=True) if name != skip]
        for name, text in self._each(names, self._text, skip_bad=True):
            gaps = _gaps_between(text, left, right, page)
            if mark is not None and len(gaps):
                entries = self.notebook.entries(name, text.passages.codes)[0]
                closed = covered(entries, "c", text.passages.marks > 0)
                closed[[gap for (gap,), _ in entries_of(entries, "m")]] = True
                gaps = gaps[~closed[gaps]]
            places += _described(name, text, gaps[: _MOST_PLACES - len(places)])
        return places

    def export(self, name: str | None, format: str, vertical: bool) -> tuple[str, bytes]:
        """Return a file's name and content. Without a `name`, it is the whole book."""
        require_choice("the format", format, ("text", *FOR_BOOKS) if name else FOR_BOOKS)
        path = PurePath(name or self.shelf.folder.name or "book")
        if name and format == "text":
            return f"{path.stem}.corrected{path.suffix}", self._corrected(name).to_bytes()
        names = [name] if name else self._book(self.choices["like"], added=False)
        if not names:
            raise InputError("there is no file to make a book of")
        parts = [
            part for _, part in self._each(names, lambda n: to_part(self._corrected(n), format))
        ]
        writing = Writing(format=format, vertical=bool(vertical) and format != "csv")
        return f"{path.stem}.{format}", writing.bound(format, path.stem, parts)

    def learn(self) -> dict[str, Any]:
        """Fine-tune on the checked passages, and take up the result if it is better."""
        from ..training import adapt

        names = [name for name in self.shelf.texts() if self.notebook.checked_share(name)]
        corpus = Corpus.from_passages(
            (p, {}) for _, p in self._each(names, self._checked) if p.size
        )
        # What was learnt before has seen some of this text, so it could not be scored fairly.
        model = self.choices["model"]
        base = load(None if model in (*BUNDLED, LEARNT) else self.shelf.models()[model])
        try:
            if not corpus.size or not corpus.inner_marks():
                raise TooLittleText(2500)
            tuned = adapt(base, corpus.by_passage())
        except TooLittleText as error:
            return {"more": error.more}
        before, after = (
            tuned.card["scores"][row]["f1"] for row in ("held-out, before", "held-out")
        )
        if after > before:
            self.shelf.own().mkdir(exist_ok=True)
            tuned.save(self.shelf.own(LEARNT))
            self.choose(**self.choices | {"model": LEARNT})
        return {"before": before, "after": after, "gained": after > before}

    def _book(self, like: str, *, added: bool) -> list[str]:
        """The edition to follow is no part of it. Added texts are, if there is no other."""
        names = [name for name in self.shelf.texts() if name != like]
        return names if added else [name for name in names if not name.startswith("+/")] or names

    def _each(
        self, names: list[str], work: Callable[[str], Any], *, skip_bad: bool = False
    ) -> list[tuple[str, Any]]:
        results = []
        with progress_bar("files", len(names), "file", shown=False) as advance:
            for name in names:
                try:
                    results.append((name, work(name)))
                except CrfsegError as error:
                    if not skip_bad:
                        raise InputError(f"{name}: {error}") from error
                advance(1)
        return results

    def _corrected(self, name: str) -> Segmentation:
        sheet = self._sheet(name)
        return sheet.corrected(self.notebook.entries(name, sheet.result.parsed.passages.codes)[0])

    def _checked(self, name: str) -> Any:
        result = self._corrected(name)
        passages = result.parsed.passages
        entries = self.notebook.entries(name, passages.codes)[0]
        is_checked = covered(entries, "c", np.zeros(passages.size, bool))
        whole = np.logical_and.reduceat(is_checked, passages.bounds[:-1]) & ~result.parsed.headings
        return passages.with_marks(result.marks).take(whole)

    def _sheet(self, name: str) -> Sheet:
        return self._sheets(name, _stamp(self.shelf.path_of(name)), self._stamps(self.choices))

    def _text(self, name: str) -> Text:
        return self._texts(_stamp(self.shelf.path_of(name)))

    def _stamps(self, choices: dict[str, str]) -> tuple[Any, ...]:
        model, like = self.shelf.models().get(choices["model"]), choices["like"]
        name = choices["model"] if choices["model"] in BUNDLED else BUNDLED[0]
        return (
            _stamp(model) if model else (name,),
            choices["marks"],
            like and _stamp(self.shelf.path_of(like)),
        )

    def _load_tools(
        self, model: tuple[Any, ...], marks: str, like: Any
    ) -> tuple[Segmenter, Options, Indexed]:
        options = Options(marks=marks, like=like[0] if like else None)
        return load(model[0]), options, index_editions(options)

    def _make_sheet(self, name: str, stamp: tuple[Any, ...], stamps: tuple[Any, ...]) -> Sheet:
        segmenter, options, editions = self._tools(*stamps)
        file = SourceFile.open(read_bytes(stamp[0]), name, options)
        require_one_page(file, options)
        return Sheet.of(segmenter, Source(file), options, editions)

    def _read_text(self, stamp: tuple[Any, ...]) -> Text:
        """The characters are numbered as in a sheet, and no model is needed to find them."""
        file = SourceFile.open(read_bytes(stamp[0]), stamp[0].name, Options())
        return read_edition(file.source, file.format, Options())


def _stamp(path: Any) -> tuple[Any, ...]:
    status = path.stat()
    return path, status.st_size, status.st_mtime_ns


def _gaps_between(text: Text, left: str, right: str, page: str) -> Array:
    folded, gaps = to_string(fold(text.passages.codes)), []
    at = folded.find(left + right) if left + right else -1
    while at >= 0:
        gaps.append(at + len(left) - 1)
        at = folded.find(left + right, at + 1)
    pages = zip(text.matter.page_starts, text.matter.page_labels, strict=True)
    if folded and (starts := [start for start, label in pages if label.lower() == page.lower()]):
        gaps += text.first_read_from(starts).tolist()
    return np.array([gap for gap in gaps if 0 <= gap < len(folded)], int)


def _described(name: str, text: Text, gaps: Array) -> list[dict[str, Any]]:
    if not len(gaps):
        return []
    characters, version = to_string(text.passages.codes), version_of(text.passages.codes)
    pages = text.matter.pages_at(text.matter.reading_places(text.offsets[gaps]))
    return [
        {
            "name": name,
            "version": version,
            "gap": gap,
            "page": page,
            "before": characters[max(gap + 1 - _CONTEXT, 0) : gap + 1],
            "after": characters[gap + 1 : gap + 1 + _CONTEXT],
        }
        for gap, page in zip(gaps.tolist(), pages, strict=True)
    ]
