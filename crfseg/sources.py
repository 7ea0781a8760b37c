"""From what the user gives, as bytes or a string, to texts that a model can punctuate."""

import re
from collections.abc import Iterable
from dataclasses import replace
from typing import Any, NamedTuple

from .errors import InputError
from .formats.accounting import require_something_read
from .formats.catalogue import PLAIN
from .formats.judging.asking import Asking
from .formats.opening.source_files import SourceFile
from .formats.reading import read_layout, settle
from .options import Options
from .text.characters import MARK_FORMS
from .text.text import Text

_STRUCTURE = re.compile(r"[\s<{\[=¶#【（(\\?]")


class Source(NamedTuple):
    content: str | bytes | SourceFile
    name: str = ""  # of its file, which may show the format
    apart: bool = False  # whether it is bare lines, each a text of its own

    def read(self, options: Options) -> Asking[tuple[Text, SourceFile] | InputError]:
        """A bad source gives its error, so that it stops no other that is read beside it."""
        try:
            return (yield from self._read(options))
        except InputError as error:
            return error

    def _read(self, options: Options) -> Asking[tuple[Text, SourceFile]]:
        file = self.content
        if not isinstance(file, SourceFile):
            file = SourceFile.open(file, self.name, options)
        yield None
        layout = read_layout(file.source, file.format, options)
        old = layout.text() if options.existing == "replace" else None
        if old and old.mark_ranges.size:
            layout = read_layout(old.without_marks(), file.format, options)
        text = yield from settle(layout, options.lines, apart=self.apart)
        if not (self.apart or isinstance(self.content, str)):
            may_be_blank = options.mixed and file.archive is None
            require_something_read(text, file.name, may_be_blank=may_be_blank)
        if old and old.passages.size == text.passages.size:
            text = replace(text, original=old)
        return text, file


def as_one_source(bare_lines: Iterable[str]) -> Source:
    return Source(SourceFile("\n".join(bare_lines), PLAIN), apart=True)


def is_bare_line(source: str, options: Options) -> bool:
    """Whether it can be read with other such lines, which is far quicker than one by one."""
    if any(option is not None for option in (options.input_format, options.column, options.like)):
        return False
    # A mark that opens a line would be taken for the end of the line before it.
    return not _STRUCTURE.search(source) and (source[:1] or " ") not in MARK_FORMS


def require_strings(texts: Any) -> list[str]:
    is_many = isinstance(texts, Iterable) and not isinstance(texts, bytes | bytearray)
    strings = list(texts) if is_many else [texts]
    for text in strings:
        if not isinstance(text, str):
            raise InputError(f"a text must be a string, not {type(text).__name__}")
    return strings
