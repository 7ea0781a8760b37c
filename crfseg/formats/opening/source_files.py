"""From a file's bytes to its source and format, and from that source with marks back to bytes."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from ...errors import CrfsegError, InputError
from ...text.edits import Edits
from ..catalogue import (
    FORMATS,
    Format,
    Reading,
    recognise,
    require_applicable,
    require_little_markup,
)
from .encoding import decode, require_size

if TYPE_CHECKING:
    from .archives import Archive

_ZIP = b"PK\x03\x04"


@dataclass(frozen=True)
class SourceFile:
    source: str
    format: Format
    # Of a zip container: the whole, and the names of the parts that `source` is joined from.
    archive: Archive | None = None
    parts: tuple[str, ...] = ()
    name: str = ""

    @staticmethod
    def open(content: str | bytes, name: str, reading: Reading) -> SourceFile:
        if isinstance(content, bytes) and content.startswith(_ZIP):
            file = _unpacked(content, reading)
        else:
            source = content if isinstance(content, str) else decode(content, reading.encoding)
            file = SourceFile(source, recognise(source, name, reading))
            if file.format.parts:
                raise InputError(f"it is not a zip file, as a {file.format.name} file would be")
            require_little_markup(source, file.format)
        if file.source.strip():
            require_applicable(file.format, reading)
        return replace(file, name=name)

    def naming(self) -> tuple[tuple[str, ...], bool]:
        """Return the suffixes that suit it, and whether no other could."""
        return self.format.suffixes, self.archive is not None

    def check(self, result: str) -> None:
        """The result must parse as the source did, whatever a reader made of it."""
        structure = self.format.function("structure")
        if structure and result != self.source and structure(result) != structure(self.source):
            raise CrfsegError("its marks would change its markup, so the result was not written")

    def to_bytes(self, result: str) -> bytes:
        """Return the file that has `result` in place of the source."""
        if self.archive is None:
            return self._encoded(result)
        parts = zip(self.parts, self.source.split("\0"), result.split("\0"), strict=True)
        return self.archive.with_parts(
            {n: self._encoded(new) for n, old, new in parts if new != old}
        )

    def with_tracked_changes(self, edits: Edits) -> bytes:
        if (track := self.format.function("track")) is None:
            raise InputError(f"--track-changes is for Word files, and this is {self.format.name}")
        contents = self.archive.contents if self.archive else {}
        others = (
            content.decode("latin-1")
            for name, content in contents.items()
            if name.endswith(".xml") and name not in self.parts
        )
        return self.to_bytes(track(self.source, edits, others))

    def declared(self, text: str) -> str:
        """Keep what a text says of its own encoding true, since it is written as UTF-8."""
        return (self.format.function("as_utf8") or str)(text)

    def _encoded(self, text: str) -> bytes:
        text = (self.format.function("tidy") or str)(self.declared(text))
        return text.encode("utf-8", "backslashreplace")


def _unpacked(data: bytes, reading: Reading) -> SourceFile:
    from .archives import SEPARATOR, Archive

    require_size(len(data))
    archive = Archive(data)
    for kind in FORMATS.values():
        if (find := kind.function("parts")) and any(
            n.startswith(kind.signs) for n in archive.contents
        ):
            if reading.input_format not in (None, kind.name):
                raise InputError(f"it is a {kind.name} file, not {reading.input_format}")
            parts = tuple(find(archive))
            texts = list(map(kind.function("as_utf8") or str, map(archive.text, parts)))
            require_little_markup("".join(texts), kind)
            if prepare := kind.function("prepare"):
                texts = prepare(texts)
            return SourceFile(SEPARATOR.join(texts), kind, archive, parts)
    raise InputError(
        "it is a zip file, but not Word's or an EPUB: unpack it, or save it as .docx, CSV or text"
    )
