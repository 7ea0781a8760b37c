"""Room for marks beside a link, a field, a ruby or a symbol.

Word has text only inside <w:t>, and a mark must not join any of those. So an empty <w:t> is put
on each side of them before a file is read. Those that stay empty are taken out when it is written.
"""

import re
from collections.abc import Iterator

from ...errors import InputError
from .word_fields import fields_in, glyphs_in
from .word_parts import Part, prefix_of

# How the tags that we add end. The spaces mean nothing in XML, and no program writes them.
OURS = "\t \t>"
_MOST_TAGS = 300_000
_WANTS_ROOM = re.compile(r"hyperlink|fldChar|fldSimple|ruby\b|sym(?:Ex)? |:extent |:shape ")
_LINK_LOOK = re.compile(r"<(?:\w+:)?(?:rStyle|color|u)\b[^<>]*/>")
_EARLIER_LOOK = re.compile(r"<((?:\w+:)?rPrChange)\b(?:[^<>]*/>|.*</\1>)", re.DOTALL)


def with_room(parts: list[str]) -> list[str]:
    if sum(len(_WANTS_ROOM.findall(part)) for part in parts) > _MOST_TAGS:
        raise InputError(
            f"it has over the limit of {_MOST_TAGS:,} tags of links, fields and pictures: split it"
        )
    return [_with_room(part) if _WANTS_ROOM.search(part) else part for part in parts]


def without_room(part: str) -> str:
    if OURS not in part:
        return part
    w = prefix_of(part)
    empty = f"<{w}t{OURS}</{w}t>"
    part = re.sub(
        rf"<{w}r{OURS}(?:(?!<{w}t\s).)*+{empty}</{w}r>|{empty}", "", part, flags=re.DOTALL
    )
    return re.sub(rf"(<{w}[rt]){OURS}", r"\1>", part)


def _with_room(source: str) -> str:
    part, pieces, reached = Part.parse(source, source), [], 0
    rooms: dict[tuple[int, bool], str] = {}
    for first, last, is_link in _enclosures(part):
        rooms |= [_room(part, first, is_link, after=False), _room(part, last, is_link, after=True)]
    for (place, _), room in sorted(rooms.items()):
        pieces += [source[reached:place], room]
        reached = place
    return "".join(pieces) + source[reached:]


def _enclosures(part: Part) -> Iterator[tuple[int, int, bool]]:
    """Yield the first and last element of each, and whether it is a link."""
    for element in (*part.find("hyperlink", "ruby"), *glyphs_in(part)):
        yield element, element, part.names[element] == "hyperlink"
    for field in fields_in(part):
        yield field.first, field.last, field.kind == "HYPERLINK"


def _room(part: Part, element: int, is_link: bool, *, after: bool) -> tuple[tuple[int, bool], str]:
    """Return its place, and a run that looks like the one beside it but not like a link."""
    tree, w = part.tree, part.prefix
    place, text = tree.span(element)[after], f"<{w}t{OURS}</{w}t>"
    if (run := part.above(element, "r")) is not None:
        start, inside, close, end = tree.edges(run)
        if place != (close if after else inside + len(part.formatting(run))):
            return (place, not after), text  # the run holds more, so the room is within it
        place = end if after else start
    else:
        is_run_next = part.names[element + 1 : element + 2] == ["r"]
        run = element + 1 if is_run_next and tree.parents[element + 1] == element else None
    look = _EARLIER_LOOK.sub("", "" if run is None else part.formatting(run))
    look = _LINK_LOOK.sub("", look) if is_link else look
    return (place, not after), f"<{w}r{OURS}{look}{text}</{w}r>"
