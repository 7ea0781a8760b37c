"""From the bytes of files to the bytes of their results. This part runs in the workers."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import Array, to_codes
from ..characters import is_mark_form
from ..errors import CrfsegError, InputError
from ..formats.encoding import decode
from ..options import Options
from ..segmentation import Segmentation
from ..segmenter import Segmenter
from ..text import Text
from ..version import VERSION


@dataclass(frozen=True)
class Job:
    segmenter: Segmenter
    options: Options
    encoding: str | None = None

    def digest(self) -> str:
        """Identify all that decides a result, besides the source."""
        settings = (VERSION, self.segmenter.digest(), self.options, self.encoding)
        return hashlib.sha256(repr(settings).encode()).hexdigest()

    def convert(self, files: Sequence[tuple[str, bytes]]) -> list[bytes | CrfsegError]:
        """Punctuate (name, content) pairs in one batch. A bad file yields its error."""
        results: list[bytes | CrfsegError] = [b""] * len(files)
        readable = {}
        for number, (_, data) in enumerate(files):
            try:
                source = decode(data, self.encoding)
                readable[number] = source, self._parse(source)
            except InputError as error:
                results[number] = error
        segmented = self.segmenter.segment_parsed(
            [text for _, text in readable.values()], self.options
        )
        for (number, (source, _)), result in zip(readable.items(), segmented, strict=True):
            try:
                results[number] = self._write(source, result)
            except CrfsegError as error:
                results[number] = error
        return results

    def _parse(self, source: str) -> Text:
        text = Text.parse(source)
        return Text.parse(text.without_marks()) if self.options.existing == "replace" else text

    def _write(self, source: str, result: Segmentation) -> bytes:
        if not np.array_equal(_unmarked(source), _unmarked(result.text)):
            raise CrfsegError("the result was not the source plus marks, so it was not written")
        return result.text.encode()


def _unmarked(text: str) -> Array:
    codes = to_codes(text)
    return codes.compress(~is_mark_form(codes))
