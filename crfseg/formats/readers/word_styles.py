"""What Word's formatting says of a text, whether it is set directly or through styles."""

import re
from collections import defaultdict

from .word_parts import Part

HEADING, HIDDEN, RAISED, SMALL = "heading", "hidden", "raised", "small"
type Look = dict[str, bool]  # which of those it turns on or off
PROPERTIES = ("outlineLvl", "vanish", "vertAlign", "eastAsianLayout")
_HEADING_STYLE = re.compile(r"heading|(sub)?title|toc|caption|[標标][題题]", re.IGNORECASE)
_NOTE_STYLE = re.compile(
    r"(inline |interlinear )?note$|(小|夾|夹|雙行|双行|原|自)?[注註]文?$|小字", re.I
)
_BODY_LEVEL, _OFF = "9", ("0", "false", "off")


def look_of(part: Part, element: int) -> Look:
    """Return what one of PROPERTIES says."""
    name, value = part.names[element], part.value(element)
    if name == "outlineLvl":
        return {HEADING: value != _BODY_LEVEL}
    if name == "vanish":
        return {HIDDEN: value not in _OFF}
    if name == "vertAlign":
        return {RAISED: value in ("superscript", "subscript")}
    return {SMALL: part.value(element, "combine", "0") not in _OFF}  # 雙行合一


class Styles:
    def __init__(self, part: Part | None = None) -> None:
        self._own: dict[str, Look] = defaultdict(dict)
        self._bases: dict[str, str] = {}
        self._known: dict[str, Look] = {}
        for element in part.find("name", "basedOn", *PROPERTIES) if part else ():
            if part and (style := part.enclosing(element, "style")) is not None:
                self._learn(part, element, style)

    def __getitem__(self, style: str) -> Look:
        if style not in self._known:
            chain = {style: 0}
            while (base := self._bases.get(next(reversed(chain)))) and base not in chain:
                chain[base] = 0
            look = {HEADING: True} if _HEADING_STYLE.match(style) else {}
            for each in reversed(chain):
                look |= self._own[each]
            self._known[style] = look
        return self._known[style]

    def _learn(self, part: Part, element: int, style: int) -> None:
        key, name, value = part.value(style, "styleId"), part.names[element], part.value(element)
        if name == "basedOn":
            self._bases[key] = value
        elif name != "name":
            if part.tree.parents[part.tree.parents[element]] == style:  # and not an earlier version
                self._own[key] = look_of(part, element) | self._own[key]
        elif _HEADING_STYLE.match(value):
            self._own[key][HEADING] = True
        elif _NOTE_STYLE.match(value) and part.value(style, "type") == "character":
            self._own[key][SMALL] = True


def looks_in(part: Part, styles: Styles) -> dict[int, Look]:
    """Return the look of each paragraph and run that has one of its own."""
    looks: dict[int, Look] = {}
    for element in part.find("pStyle", "rStyle", *PROPERTIES):
        name = part.names[element]
        path = ("pPr", "p") if name in ("pStyle", "outlineLvl") else ("rPr", "r")
        if (owner := part.above(element, *path)) is None:
            continue
        if name not in PROPERTIES:
            if look := styles[part.value(element)]:
                looks[owner] = look | looks.get(owner, {})
        else:
            looks[owner] = looks.get(owner, {}) | look_of(part, element)
    return looks
