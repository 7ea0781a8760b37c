"""The one table of the kinds of span. A new kind is a new row of `KINDS`."""

from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

OPENING, CLOSING = 0, 1


class Signs(NamedTuple):
    """The paired signs that show a kind of span in a text."""

    forms: tuple[str, str]  # every opening sign that is read as one, then every closing sign
    # The pairs that are written, from the outermost inwards, in each style of quotation mark.
    corner: tuple[str, ...]
    curly: tuple[str, ...]

    def written(self, depth: int, *, corner: bool) -> str:
        pairs = self.corner if corner else self.curly
        return pairs[depth % len(pairs)]


@dataclass(frozen=True, kw_only=True)
class Kind:
    # What it is called. Saved corrections hold `name` and `letter`, so neither may change.
    name: str  # in tables, in corrections files and on the page
    chinese: str  # on the page
    plural: str  # in scores, and the field of a record that says whether its edition has the kind
    letter: str  # in the keys of corrections, where m, h and c are taken

    # How it nests. A span holds only spans of a higher layer, and of its own kind up to `levels`
    # deep. So the kinds of one layer never overlap each other.
    layer: int
    levels: int = 1
    holds_marks: bool = True  # whether a mark may fall inside one
    # Whether it can be speech, which takes its last mark inside and is scored one end at a time.
    speech: bool = False

    # How it is shown. A kind without signs is never written into the source.
    signs: Signs | None = None
    tag: str  # its element in TEI
    underlined: bool = False  # in a reading edition and on the page


# The numbers are what `Spans.kinds` holds. Only 0 and 1 can have signs, which `Gaps` counts in
# half a byte for each kind.
QUOTES, TITLES = range(2)
PERSON, PLACE, OFFICE, DATE = NAMES = (2, 3, 4, 5)
_name = partial(Kind, layer=2, holds_marks=False)
KINDS = {
    QUOTES: Kind(
        name="quotation",
        chinese="引文",
        plural="quotes",
        letter="q",
        layer=0,
        levels=2,
        speech=True,
        signs=Signs(("「『“‘﹁﹃", "」』”’﹂﹄"), corner=("「」", "『』"), curly=("“”", "‘’")),
        tag="quote",
    ),
    TITLES: Kind(
        name="title",
        chinese="書名",
        plural="titles",
        letter="t",
        layer=1,
        signs=Signs(("《〈︽︿", "》〉︾﹀"), corner=("《》",), curly=("《》",)),
        tag="title",
    ),
    PERSON: _name(
        name="person", chinese="人名", plural="persons", letter="p", tag="persName", underlined=True
    ),
    PLACE: _name(
        name="place", chinese="地名", plural="places", letter="l", tag="placeName", underlined=True
    ),
    OFFICE: _name(name="office", chinese="官名", plural="offices", letter="o", tag="roleName"),
    DATE: _name(name="date", chinese="日期", plural="dates", letter="d", tag="date"),
}


def signed_kinds() -> dict[int, Signs]:
    return {number: kind.signs for number, kind in KINDS.items() if kind.signs}


def sign_forms(*sides: int, inside: int = -1) -> str:
    """Return every sign of these sides, for the kinds that can lie `inside` that layer."""
    chosen = [signs for number, signs in signed_kinds().items() if KINDS[number].layer > inside]
    return "".join(signs.forms[side] for signs in chosen for side in sides)
