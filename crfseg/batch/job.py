"""From the bytes of files to the bytes of their results. This part runs in the workers."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..errors import CrfsegError, InputError
from ..formats.encoding import decode
from ..formats.tei import declare_utf8
from ..options import OUTPUT_FORMATS, Options, require_choice
from ..plumbing.arrays import Array, to_codes
from ..segmenter import Segmenter
from ..text.characters import is_mark_form
from ..text.segmentation import Segmentation
from ..version import VERSION

# What a result's name adds to its source's, where it is not the source with marks.
SUFFIXES = {"text": "", "jsonl": ".jsonl", "sentences": ".sentences.txt"}


@dataclass(frozen=True)
class Job:
    segmenter: Segmenter
    options: Options
    format: str
    progress: bool = False  # for one long file; a folder shows its files instead

    def __post_init__(self) -> None:
        require_choice("the format", self.format, OUTPUT_FORMATS)
        self.segmenter.threshold(
            self.options
        )  # a precision out of reach is refused before any work
        if self.format == "jsonl" and self.options.existing == "replace":
            raise InputError(
                "stand-off results leave the source as it is, so they cannot replace its marks"
            )

    def digest(self) -> str:
        """Identify all that decides a result, besides the source."""
        settings = (VERSION, self.segmenter.digest(), self.options, self.format)
        return hashlib.sha256(repr(settings).encode()).hexdigest()

    def convert(self, files: Sequence[tuple[str, bytes]]) -> list[bytes | CrfsegError]:
        """Punctuate (name, content) pairs in one batch. A bad file yields its error."""
        results: list[bytes | CrfsegError] = [b""] * len(files)
        texts = {}
        for number, (name, data) in enumerate(files):
            try:
                texts[number] = self.segmenter.parse(
                    decode(data, self.options.encoding), name, self.options
                )
            except InputError as error:
                results[number] = error
        for number, result in zip(
            texts,
            self.segmenter.segment_parsed(
                list(texts.values()), self.options, progress=self.progress
            ),
            strict=True,
        ):
            if self._is_faithful(result, files[number][0]):
                results[number] = self._write(result).encode("utf-8", "backslashreplace")
            else:
                results[number] = CrfsegError(
                    "the result was not the source plus marks, so it was not written"
                )
        return results

    def _is_faithful(self, result: Segmentation, name: str) -> bool:
        if np.array_equal(_unmarked(result.source), _unmarked(result.text)):
            return True
        # A retyped mark may have been an escape, such as &#x3002;, which takes a parse to see.
        return (
            self.segmenter.parse(result.text, name, self.options).without_marks()
            == result.parsed.without_marks()
        )

    def _write(self, result: Segmentation) -> str:
        if self.format == "sentences":
            return "".join(f"{sentence}\n" for sentence in result.sentences)
        if self.format == "jsonl":
            return "".join(
                f'{{"offset": {offset}, "mark": "{mark}", "probability": {probability:.3f}}}\n'
                for offset, mark, probability in result.changes
            )
        return declare_utf8(result.text)


def _unmarked(text: str) -> Array:
    codes = to_codes(text)
    return codes.compress(~is_mark_form(codes))
