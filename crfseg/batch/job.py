"""From the bytes of files to the bytes of their results. This part runs in the workers."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ..errors import CrfsegError, InputError, require_choice
from ..options import OUTPUT_FORMATS, Options
from ..segmenter import Segmenter
from ..sources import Source
from ..text.segmentation import Segmentation
from ..version import VERSION

# What a result's name adds to its source's, where it is not the source with marks.
SUFFIXES = {"text": "", "jsonl": ".jsonl", "sentences": ".sentences.txt"}
_LEFT_ALONE = (
    "{:.0%} of it is punctuated already, and was left alone: --existing fill adds marks there"
)


class Converted(NamedTuple):
    data: bytes
    remark: str  # what the user should know about it


@dataclass(frozen=True)
class Job:
    segmenter: Segmenter
    options: Options
    format: str
    track_changes: bool = False
    progress: bool = False  # for one long file; a folder shows its files instead

    def __post_init__(self) -> None:
        require_choice("the format", self.format, OUTPUT_FORMATS)
        # A precision out of reach is refused before any work.
        self.segmenter.threshold(self.options)
        if self.format == "jsonl" and self.options.existing == "replace":
            raise InputError(
                "stand-off results leave the source as it is, so they cannot replace its marks"
            )
        if self.track_changes and (self.format != "text" or self.options.existing == "replace"):
            raise InputError("--track-changes goes with neither --format nor --existing replace")

    def digest(self) -> str:
        """Identify all that decides a result, besides the source."""
        settings = (VERSION, self.segmenter.digest(), self.options, self.format, self.track_changes)
        return hashlib.sha256(repr(settings).encode()).hexdigest()

    def convert(self, files: Sequence[tuple[str, bytes]]) -> list[Converted | CrfsegError]:
        """Punctuate (name, content) pairs in one batch. A bad file yields its error."""
        sources = [Source(data, name) for name, data in files]
        results = self.segmenter.segment_sources(sources, self.options, progress=self.progress)
        return [r if isinstance(r, CrfsegError) else self._write(r) for r in results]

    def _write(self, result: Segmentation) -> Converted | CrfsegError:
        remark = ""
        if self.options.existing == "keep" and 2 * result.left_alone > len(result.marks):
            remark = _LEFT_ALONE.format(result.left_alone / len(result.marks))
        try:
            if self.format == "text":
                return Converted(result.to_bytes(track_changes=self.track_changes), remark)
            lines = result.sentences if self.format == "sentences" else _stand_off(result)
            text = "".join(f"{line}\n" for line in lines)
            return Converted(text.encode("utf-8", "backslashreplace"), remark)
        except CrfsegError as error:
            return error


def _stand_off(result: Segmentation) -> list[str]:
    return [
        f'{{"offset": {offset}, "mark": "{mark}", "probability": {probability:.3f}}}'
        for offset, mark, probability in result.changes
    ]
