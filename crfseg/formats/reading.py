"""From a source in any format to a Text."""

import numpy as np

from ..text.quotations import with_breaks_around_speech, with_mark_order
from ..text.text import Text
from .accounting import passed_over
from .catalogue import Format, Reading
from .judging.asking import Asking, answered
from .judging.commentary import (
    is_list_of_lemmas,
    join_hanging_lines,
    set_titles_apart,
    with_lemmas_apart,
)
from .judging.cues import join_lines, own_marks, with_cues
from .judging.headings import with_headings
from .layout import PARAGRAPH, Layout
from .readers.plain import read_directions, read_notes, read_old_tags, read_pages
from .readers.small_type import let_marks_follow_names


def read_layout(source: str, kind: Format, reading: Reading) -> Layout:
    """Say what in a source is markup, a note or a heading. No model has a part in that."""
    layout = Layout(source)
    if read := kind.function("read"):
        read(layout, reading)
    if kind.records:
        layout.matter.record_starts = np.flatnonzero(layout.codes == PARAGRAPH).tolist()
    if kind.holds_plain:
        read_old_tags(layout)
        read_directions(layout)
        read_pages(layout)
    if kind.has_brackets:
        read_notes(layout)
    if layout.note_ranges and kind.has_free_text:
        let_marks_follow_names(layout)
    layout.matter.passed_over = passed_over(layout, kind.rest)
    return layout


def settle(layout: Layout, lines: str | None, *, apart: bool = False) -> Asking[Text]:
    """Weigh the cues of a page. With `apart`, each line is a text of its own."""
    yield None
    line_ends = None if apart else (yield from join_lines(layout, lines))
    text = layout.text(apart=apart)
    yield None
    lemmas = np.zeros(0, int)
    if is_list_of_lemmas(text):
        if line_ends:
            join_hanging_lines(line_ends.lines, layout)
        set_titles_apart(layout.text(apart=apart), layout)
        text = layout.text(apart=apart)
        gaps, lemmas = with_lemmas_apart(text)
        text = text.with_gaps(gaps)
    text = text.with_gaps((yield from with_cues(text, line_ends)))
    if text.passages.gaps.opens.any():
        text = text.with_gaps(with_breaks_around_speech(text.passages))
    lines_seen = line_ends and line_ends.lines
    return text.with_gaps((yield from with_headings(text, layout, lines_seen, lemmas)))


def read_edition(source: str, kind: Format, reading: Reading) -> Text:
    """Read a punctuated source for its marks, which also show where its lines are wrapped."""
    layout = read_layout(source, kind, reading)
    if reading.lines != "paragraphs":
        answered([join_lines(layout, reading.lines)], own_marks)
    return with_mark_order(layout.text())
