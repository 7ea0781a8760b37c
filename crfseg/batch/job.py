"""From the bytes of files to the bytes of their results. This part runs in the workers."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from ..errors import CrfsegError, InputError, require_choice
from ..marking import with_editions
from ..options import OUTPUT_FORMATS, Options
from ..segmenter import Segmenter
from ..sources import Source
from ..text.segmentation import Segmentation
from ..version import VERSION

# What a result's name adds to its source's, where it is not the source with marks.
SUFFIXES = {"text": "", "sentences": ".sentences.txt"}
SUFFIXES |= {name: f".{name}" for name in OUTPUT_FORMATS if name not in SUFFIXES}
FOR_BOOKS = ("docx", "html", "csv")
_NAMED_BY_SUFFIX = {f".{name}": name for name in ("jsonl", *FOR_BOOKS)} | {".htm": "html"}
_NEVER_MADE = (".pdf", ".doc", ".rtf", ".odt", ".xls", ".xlsx", ".epub")
_LEFT_ALONE = (
    "{:.0%} of it is punctuated already, and was left alone: --existing fill adds marks there"
)


class Converted(NamedTuple):
    data: Any  # bytes; for a part of a book, its chapter or its rows
    remark: str  # what the user should know about it


@dataclass(frozen=True, kw_only=True)
class Writing:
    """How to write a result."""

    format: str | None = None  # by default what the output's name says, or else "text"
    track_changes: bool = False
    vertical: bool = False
    book: bool = False  # whether all results go into one file
    suffix: str = ""  # of the output file, if the user named one

    def __post_init__(self) -> None:
        require_choice("the format", self.format or "text", OUTPUT_FORMATS)
        named = _NAMED_BY_SUFFIX.get(self.suffix)
        if self.format not in (None, "text", named) and (
            named
            or self.suffix in _NEVER_MADE
            or (self.suffix == ".txt" and self.format in FOR_BOOKS)
        ):
            raise InputError(f"--format {self.format} does not go into a {self.suffix} file")
        if self.book and (self.format or named) not in FOR_BOOKS:
            raise InputError("--book makes one .docx, .html or .csv file: name one with -o")
        if self.vertical and (self.format or named) not in ("docx", "html"):
            raise InputError("--vertical is for a reading edition: --format docx or html")
        if self.track_changes and (self.format not in (None, "text") or self.book or self.vertical):
            raise InputError("--track-changes is for a Word file that keeps its own form")

    def format_for(self, own_suffixes: Sequence[str], is_zip: bool) -> str:
        """Return the format in which to write a source that has these suffixes of its own."""
        named = _NAMED_BY_SUFFIX.get(self.suffix)
        if self.format not in (None, "text"):
            return str(self.format)
        if (
            named
            and self.format is None
            and (self.book or self.vertical or self.suffix not in own_suffixes)
        ):
            return named
        if self.suffix not in ("", *own_suffixes) and (
            named or is_zip or self.suffix in _NEVER_MADE
        ):
            raise InputError(
                f"its result is no {self.suffix} file: name another, or give a --format"
            )
        return "text"

    def bound(self, format: str, title: str, parts: list[Any]) -> bytes:
        """Return one file of some chapters, or of some lists of rows."""
        from ..publishing import table, web, word

        if format == "csv":
            return table.to_csv(row for rows in parts for row in rows)
        titles = {chapter.title for chapter in parts}
        write = word.to_docx if format == "docx" else web.to_html
        return write(titles.pop() if len(titles) == 1 else title, parts, vertical=self.vertical)


@dataclass(frozen=True)
class Job:
    segmenter: Segmenter
    options: Options
    writing: Writing
    progress: bool = False  # for one long file; a folder shows its files instead

    def __post_init__(self) -> None:
        # A precision out of reach is refused before any work, and an edition is indexed once.
        self.segmenter.threshold(self.options)
        object.__setattr__(self, "options", with_editions(self.options))
        if self.writing.track_changes and self.options.existing == "replace":
            raise InputError("--track-changes cannot replace marks: try --existing retype")
        if self.writing.format == "jsonl":
            self._require_source_kept()

    def digest(self) -> str:
        """Identify all that decides a result, besides the source."""
        settings = (VERSION, self.segmenter.digest(), self.options, self.writing)
        return hashlib.sha256(repr(settings).encode()).hexdigest()

    def convert(self, files: Sequence[tuple[str, bytes]]) -> list[Converted | CrfsegError]:
        """Punctuate (name, content) pairs in one batch. A bad file yields its error."""
        sources = [Source(data, name) for name, data in files]
        results = self.segmenter.segment_sources(sources, self.options, progress=self.progress)
        return [r if isinstance(r, CrfsegError) else self._convert(r) for r in results]

    def _convert(self, result: Segmentation) -> Converted | CrfsegError:
        remark, size = "", max(len(result.marks), 1)
        if self.options.like:
            remark = f"{result.matched:.1%} of it was matched in the edition"
        elif self.options.existing == "keep" and 2 * result.left_alone > size:
            remark = _LEFT_ALONE.format(result.left_alone / size)
        try:
            return Converted(self._write(result), remark)
        except CrfsegError as error:
            return error

    def _write(self, result: Segmentation) -> Any:
        writing = self.writing
        format = writing.format_for(*result.file.naming())
        if format == "text" or writing.track_changes:
            return result.to_bytes(track_changes=writing.track_changes)
        if format in FOR_BOOKS:
            from ..publishing.chapters import to_chapter

            part = result.rows() if format == "csv" else to_chapter(result)
            return part if writing.book else writing.bound(format, "", [part])
        lines = result.sentences if format == "sentences" else self._stand_off(result)
        return "".join(f"{line}\n" for line in lines).encode("utf-8", "backslashreplace")

    def _stand_off(self, result: Segmentation) -> list[str]:
        self._require_source_kept()
        origins = [""] * len(result.changes)
        if self.options.like:
            origins = [
                f', "from": {json.dumps(name, ensure_ascii=False)}' for name in result.origins
            ]
        return [
            f'{{"offset": {offset}, "mark": "{mark}", "probability": {probability:.3f}{origin}}}'
            for (offset, mark, probability), origin in zip(result.changes, origins, strict=True)
        ]

    def _require_source_kept(self) -> None:
        if self.options.existing == "replace":
            raise InputError(
                "stand-off results leave the source as it is, so they cannot replace its marks"
            )
