"""Where the elements and the text of an XML document lie. No entity is fetched or expanded."""

import re
from array import array
from collections.abc import Iterator
from dataclasses import dataclass
from xml.parsers import expat

import numpy as np

from ...errors import InputError
from ...plumbing.arrays import Array, byte_to_code_offsets

DEEPEST = 1000
ROOT = -1
type Edges = tuple[int, int, int, int]
_NO_ATTRIBUTES: dict[str, str] = {}
_MARKUP = re.compile(
    r"<!\[CDATA\[.*?\]\]>|(<!--.*?-->|"
    r"""(?:<(?!!--|!\[)[^<>"']*+(?:(?:"[^"]*+"|'[^']*+')[^<>"']*+)*+>)++)""",
    re.DOTALL,
)
_DECLARED_ENCODING = re.compile(
    r"""\A(\ufeff?<\?xml[^>]*?\sencoding\s*=\s*["'])(?!utf-8["'])[^"']*""", re.IGNORECASE
)


@dataclass
class Tree:
    """Lists over the elements, in the order in which they open. Offsets count code points."""

    names: list[str]  # as written, with any prefix
    attributes: list[dict[str, str]]
    parents: list[int]
    bounds: Array  # (elements, 4): where each starts, where its content starts and ends, its end
    # (pieces of text, 4): the start, end and element of each, and whether it is in a CDATA section.
    texts: Array

    def edges(self, element: int) -> Edges:
        return tuple(self.bounds[element].tolist())

    def span(self, element: int) -> tuple[int, int]:
        return self.bounds.item(element, 0), self.bounds.item(element, 3)

    def spans_of(self, names: list[str], wanted: str) -> Array:
        """Return (2, elements): the ranges of those that have the wanted one of `names`."""
        return self.bounds[[name == wanted for name in names]][:, [0, 3]].T

    def ancestors(self, element: int) -> Iterator[int]:
        while (element := self.parents[element]) != ROOT:
            yield element

    def local_names(self) -> list[str]:
        local = {name: name.rpartition(":")[2] for name in set(self.names)}
        return [local[name] for name in self.names]


def parse_xml(source: str, shift: int = 0) -> Tree:
    """`shift` is added to every offset."""
    parser = expat.ParserCreate("utf-8")
    names: list[str] = []
    attributes: list[dict[str, str]] = []
    parents: list[int] = []
    # Expat tells where each event starts. It ends where the next one does.
    starts, opened, closed, texts = (array("q") for _ in range(4))
    stack, in_cdata = [ROOT], 0

    def open_element(name: str, given: dict[str, str]) -> None:
        if len(stack) > DEEPEST:
            raise InputError(f"its XML is nested deeper than the limit of {DEEPEST:,} levels")
        parents.append(stack[-1])
        stack.append(len(names))
        names.append(name)
        attributes.append(given or _NO_ATTRIBUTES)
        opened.append(len(starts))
        closed.append(0)
        starts.append(parser.CurrentByteIndex)

    def close_element(_name: str) -> None:
        closed[stack.pop()] = len(starts)
        starts.append(parser.CurrentByteIndex)

    def text(_data: str) -> None:
        if not texts or texts[-3] != len(starts) - 1:  # expat cuts a text at each line's end
            texts.extend((len(starts), stack[-1], in_cdata))
            starts.append(parser.CurrentByteIndex)

    def other(data: str) -> None:
        nonlocal in_cdata
        if data.startswith("&") and len(stack) > 1:
            return text(data)
        in_cdata = data == "<![CDATA["
        starts.append(parser.CurrentByteIndex)

    parser.StartElementHandler, parser.EndElementHandler = open_element, close_element
    # With a default handler, expat reports an entity of the document's own and does not expand it.
    parser.CharacterDataHandler, parser.DefaultHandler = text, other
    parser.EntityDeclHandler = _refuse_nesting
    data = source.encode("utf-8", "surrogatepass")
    try:
        parser.Parse(data, True)
    except expat.ExpatError as error:
        raise InputError(f"it is not well-formed XML: {error}") from None
    starts.append(len(data))
    places = byte_to_code_offsets(data, np.asarray(starts)) + shift
    firsts, lasts = np.asarray(opened), np.asarray(closed)
    bounds = np.stack([places[firsts], places[firsts + 1], places[lasts], places[lasts + 1]], 1)
    events, owners, flags = np.asarray(texts).reshape(-1, 3).T
    pieces = np.stack([places[events], places[events + 1], owners, flags], axis=1)
    return Tree(names, attributes, parents, bounds, pieces)


def is_well_formed(source: str) -> bool:
    parser = expat.ParserCreate("utf-8")
    parser.DefaultHandler = None  # as in `parse_xml`, setting it stops entities from being expanded
    try:
        parser.Parse(source.encode("utf-8", "surrogatepass"), True)
    except expat.ExpatError:
        return False
    return True


def xml_structure(source: str) -> tuple[list[bool], str]:
    return [is_well_formed(part) for part in source.split("\0")], tags_of(source)


def tags_of(source: str) -> str:
    """Return all tags and comments, as they are written."""
    return "".join(_MARKUP.findall(source))


def declare_utf8(document: str) -> str:
    """Keep the XML declaration true of a document that is about to be written as UTF-8."""
    return _DECLARED_ENCODING.sub(r"\1UTF-8", document)


def _refuse_nesting(name: str, _is_parameter: bool, value: str | None, *_: object) -> None:
    if value and re.search(r"[&%][^#;\s]+;", value):
        raise InputError(f"its XML entity {name} is made of other entities, which is not allowed")
