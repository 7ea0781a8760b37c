"""From the bytes of files to the bytes of their results. This part runs in the workers."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from ..errors import CrfsegError, InputError
from ..options import Options
from ..publishing.writing import Writing
from ..segmenter import Indexed, Segmenter
from ..sources import Source
from ..text.segmentation import Segmentation
from ..version import VERSION

if TYPE_CHECKING:
    from ..corrections.given import Offered

type Corrections = Offered | None
type File = tuple[str, bytes, Corrections]  # with its name and content
_LEFT_ALONE = (
    "{:.0%} of it is punctuated already, and was left alone: --existing fill adds marks there"
)


class Converted(NamedTuple):
    data: Any  # bytes; for a part of a book, its chapter or its rows
    remark: str  # what the user should know about it
    is_final: bool = (
        True  # false if a language model's server failed, so that a later run redoes it
    )
    corrected_from: Sequence[Path] = ()


@dataclass(frozen=True)
class Job:
    segmenter: Segmenter
    options: Options
    editions: Indexed
    writing: Writing
    progress: bool = False  # for one long file; a folder shows its files instead

    def __post_init__(self) -> None:
        self.segmenter.threshold(
            self.options
        )  # a precision out of reach is refused before any work
        if self.writing.track_changes and self.options.existing == "replace":
            raise InputError("--track-changes cannot replace marks: try --existing retype")
        if self.options.names and not (self.writing.is_edition or self.writing.lists_names):
            raise InputError("--names is for a reading edition: --format docx, html or tei")
        if self.writing.format == "jsonl":
            self._require_source_kept()

    def digest(self) -> str:
        """Identify all that decides a result, besides the source."""
        options = replace(self.options, like=None, llm_jobs=None)  # of editions, the content counts
        settings = (VERSION, self.segmenter.digest(), options, self.editions, self.writing)
        return hashlib.sha256(repr(settings).encode()).hexdigest()

    def convert(self, files: Sequence[File]) -> list[Converted | CrfsegError]:
        """Punctuate them in one batch. A bad file yields its error."""
        sources = [Source(data, name) for name, data, _ in files]
        results = self.segmenter.segment_sources(
            sources, self.options, self.editions, progress=self.progress
        )
        return [
            result if isinstance(result, CrfsegError) else self._convert(result, offered)
            for result, (_, _, offered) in zip(results, files, strict=True)
        ]

    def unsent(self, files: Sequence[File]) -> int:
        """Return how many of their characters would go to the language model."""
        sources = [Source(data, name) for name, data, _ in files]
        return self.segmenter.unsent(sources, self.options, self.editions)

    def _convert(self, result: Segmentation, offered: Corrections) -> Converted | CrfsegError:
        remark, size = "", max(len(result.marks), 1)
        if self.editions:
            remark = f"{result.matched:.1%} of it was matched in the edition"
        elif (
            self.options.existing == "keep"
            and 2 * result.left_alone > size
            and not self.writing.lists_names
        ):
            remark = _LEFT_ALONE.format(result.left_alone / size)
        is_final = not result.loans or result.loans.is_complete
        used: list[Path] = []
        try:
            if offered:
                result, left, used = offered.corrected(
                    self.segmenter, result, self.options, self.editions
                )
                remark = "; ".join(filter(None, (remark, left)))
            remark = "; ".join(filter(None, (remark, result.remark)))
            if self.writing.format_for(*result.file.naming()) == "jsonl":
                self._require_source_kept()
            return Converted(self.writing.written(result), remark, is_final, used)
        except CrfsegError as error:
            return error

    def _require_source_kept(self) -> None:
        if self.options.existing == "replace" and not self.writing.lists_names:
            raise InputError(
                "stand-off results leave the source as it is, so they cannot replace its marks"
            )
