"""What a source says about itself: its title, its pages and where its footnotes belong."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from ..plumbing.arrays import Array

# How a title says which juan it heads.
JUAN = "[卷巻][之第]*[〇零一二三四五六七八九十廿卅百千上中下首末0-9]+"

# A line under a title that names the author, the calligrapher or the collection.
BYLINE_WORDING = re.compile(
    ".*(?:[撰著編编輯辑注註校譯译]|[并並][書书]|[書书]丹|篆[額额蓋盖])$|[欽钦]定四[庫库]全[書书]"
)


class PassedOver(NamedTuple):
    """Han characters of a source that are not its text."""

    reason: str  # where they are
    characters: int
    is_unexpected: bool  # whether they look like running text that the user meant to be read

    def __str__(self) -> str:
        return f"{self.characters:,} character{'s' * (self.characters > 1)} {self.reason}"


@dataclass
class Matter:
    """It serves to cite a text and to set it in type. Places are in the source, and ascend."""

    title: str = ""
    juan: str = ""  # the part of that book which this is
    page_starts: list[int] = field(default_factory=list)
    page_labels: list[str] = field(default_factory=list)
    record_starts: list[int] = field(default_factory=list)  # in a table, or in JSON
    # The start and end of each footnote, and the place in the text that it belongs to.
    anchors: list[tuple[int, int, int]] = field(default_factory=list)
    # For each element within a line: its start, the start and end of its content, and its end.
    elements: list[tuple[int, int, int, int]] = field(default_factory=list)
    names: list[tuple[int, int, int]] = field(default_factory=list)  # tagged: start, end, kind
    passed_over: list[PassedOver] = field(default_factory=list)

    def pages_at(self, places: Array) -> list[str]:
        """Return the label of the page that each place is on, or "" before the first page."""
        labels = ["", *self.page_labels]
        return [labels[page] for page in np.searchsorted(self.page_starts, places, side="right")]

    def reading_places(self, places: Array) -> Array:
        """Move the places in a footnote to the text that it belongs to."""
        if not self.anchors:
            return places
        starts, ends, anchors = np.array(self.anchors).T
        notes = np.searchsorted(starts, places, side="right") - 1
        return np.where((notes >= 0) & (places < ends[notes]), anchors[notes], places)
