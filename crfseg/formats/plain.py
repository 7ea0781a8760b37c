"""Plain text, and the text in a table's cells: wraps, 【notes】 and the tags of old e-texts."""

import re

import numpy as np

from ..plumbing.arrays import Array
from ..text.characters import LACUNA_NOTE, classify
from .layout import PARAGRAPH, Layout, at, spans_of
from .wrapping import Judge, find_wraps

_NOTE = re.compile(f"(?!{LACUNA_NOTE})【[^【】\u2029]{{0,2000}}】")
_SMALL_TYPE = ("【臣】", "【妾】")
# Tags such as <篇名>, and the \x that sets off a heading in the medical e-texts.
_TAG = re.compile(r"<(?:/?[A-Za-z][^<>\r\n]{0,200}|篇名|目录|目錄)>|\\x")
_HEADING = re.compile(
    r"<(?:篇名|目录|目錄)>[^\r\n]*|\\x[^\r\n\\]*\\x|(?<![^\r\n])(?:书名|作者|朝代|年份)：[^\r\n]*"
)
_FIELD = re.compile(r"(?<![^\r\n])(?:属性|内容)：")


def read_plain(
    layout: Layout, lines: str | None, judge: Judge | None
) -> tuple[Array, Array] | None:
    """Return the running text's codes and kinds if they were found and still hold."""
    running, places = layout.running()

    def in_source(spans: Array) -> Array:
        return spans if places is None else np.stack([places[spans[0]], places[spans[1] - 1] + 1])

    classified, changed = classify(running), False
    if lines != "paragraphs":
        wraps = find_wraps(*classified, judge, certain=lines == "wrapped")
        layout.hide(in_source(at(wraps)))
        changed = bool(len(wraps))
    if "<" in running or "\\x" in running:
        layout.hide(in_source(spans_of(_TAG.finditer(running))))
        if "<篇名>" in running:
            layout.hide(in_source(spans_of(_FIELD.finditer(running))))
            layout.title_spans.append(in_source(spans_of(_HEADING.finditer(running))))
        changed = True
    if "【" in running:
        found = list(_NOTE.finditer(running))
        small = spans_of(note for note in found if note[0] in _SMALL_TYPE)
        notes = spans_of(note for note in found if note[0] not in _SMALL_TYPE)
        layout.hide(in_source(at(np.concatenate([small[0], small[1] - 1, notes[0]]))))
        layout.stand_in(in_source(at(notes[1] - 1)), PARAGRAPH)
        layout.set_apart(in_source(notes))
        changed = True
    return None if changed else classified
