"""From what the user gives, as bytes or a string, to texts that a model can punctuate."""

import re
from collections.abc import Iterable
from typing import Any, NamedTuple

from .errors import InputError
from .formats.catalogue import PLAIN, Format, recognise
from .formats.cues import Judge
from .formats.encoding import decode
from .formats.reader import read_layout, settle
from .options import Options
from .text.characters import MARK_FORMS
from .text.text import Text

_STRUCTURE = re.compile(r"[\s<{¶#【（(\\?]")


class Source(NamedTuple):
    content: str | bytes
    name: str = ""  # of its file, which may show the format
    apart: bool = False  # whether it is bare lines, each a text of its own

    def read(self, options: Options, judge: Judge) -> tuple[Text, Format]:
        content = self.content
        source = content if isinstance(content, str) else decode(content, options.encoding)
        kind = PLAIN if self.apart else recognise(source, self.name, options)
        layout = read_layout(source, kind, options)
        if options.existing == "replace" and (old := layout.text()).mark_spans.size:
            layout = read_layout(old.without_marks(), kind, options)
        return settle(layout, options.lines, judge, apart=self.apart), kind


def is_bare_line(source: str, options: Options) -> bool:
    """Whether it can be read with other such lines, which is far quicker than one by one."""
    if options.input_format is not None or options.column is not None:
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
