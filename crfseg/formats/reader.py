"""From a source in any format to a Text."""

from ..text.characters import classify
from ..text.text import Text, locate
from .catalogue import Format, Reading
from .layout import Layout
from .plain import read_plain
from .titles import seal_titles
from .wrapping import Judge


def read_text(
    source: str, kind: Format, reading: Reading, judge: Judge | None = None, *, apart: bool = False
) -> Text:
    """The `judge` helps to tell wraps from verse. With `apart`, each line is a text of its own."""
    layout, classified = Layout(source), None
    if read := kind.function("read"):
        read(layout, reading)
    if kind.holds_plain:
        classified = read_plain(layout, "paragraphs" if apart else reading.lines, judge)
    running, places = layout.running()
    text = layout.place(locate(running, *(classified or classify(running))), places)
    return seal_titles(text, layout.title_spans, in_context=not apart)
