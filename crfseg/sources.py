"""From what the user gives, as bytes or a string, to texts that a model can punctuate."""

import re
from typing import NamedTuple

from .errors import InputError
from .formats.catalogue import PLAIN, Format, recognise
from .formats.encoding import decode
from .formats.reader import read_text
from .formats.wrapping import Judge
from .options import Options
from .text.characters import MARK_FORMS
from .text.text import Text

_STRUCTURE = re.compile(r"[\n\r\v\f\x85\u2028\u2029<{¶#【\\]")


class Source(NamedTuple):
    content: str | bytes
    name: str = ""  # of its file, which may show the format
    apart: bool = False  # whether it is bare lines, each a text of its own

    def read(self, options: Options, judge: Judge | None) -> tuple[Text, Format]:
        content = self.content
        source = content if isinstance(content, str) else decode(content, options.encoding)
        kind = PLAIN if self.apart else recognise(source, self.name, options)
        text = read_text(source, kind, options, judge, apart=self.apart)
        if options.existing == "replace" and text.mark_spans.size:
            text = read_text(text.without_marks(), kind, options, judge, apart=self.apart)
        return text, kind


def is_bare_line(source: str, options: Options) -> bool:
    """Whether it can be read with other such lines, which is far quicker than one by one."""
    if options.input_format is not None or options.column is not None:
        return False
    # A mark that opens a line would be taken for the end of the line before it.
    return not _STRUCTURE.search(source) and (source[:1] or " ") not in MARK_FORMS


def require_string(text: object) -> str:
    if not isinstance(text, str):
        raise InputError(f"a text must be a string, not {type(text).__name__}")
    return text
