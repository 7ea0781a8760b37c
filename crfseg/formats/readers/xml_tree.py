"""Where the elements and the text of an XML document lie. No entity is fetched or expanded."""

import re
from dataclasses import dataclass, field
from xml.parsers import expat

import numpy as np

from ...errors import InputError
from ...plumbing.arrays import byte_to_code_offsets

DEEPEST = 1000
ROOT = -1
_DECLARED_ENCODING = re.compile(
    r"""\A(\ufeff?<\?xml[^>]*?\sencoding\s*=\s*["'])(?!utf-8["'])[^"']*""", re.IGNORECASE
)


@dataclass
class Tree:
    """Lists over the elements, in the order in which they open. Offsets count code points."""

    names: list[str] = field(default_factory=list)  # as written, with any prefix
    attributes: list[dict[str, str]] = field(default_factory=list)
    parents: list[int] = field(default_factory=list)
    # Where each one starts, where its content starts and ends, and where it ends.
    edges: list[list[int]] = field(default_factory=list)
    # The start, end and element of each piece of text, and whether it is in a CDATA section.
    texts: list[list[int]] = field(default_factory=list)


def parse_xml(source: str, shift: int = 0) -> Tree:
    """`shift` is added to every offset."""
    tree, parser = Tree(), expat.ParserCreate("utf-8")
    names, attributes, parents = tree.names, tree.attributes, tree.parents
    # Expat tells where each event starts. It ends where the next one does.
    starts: list[int] = []
    opened: list[int] = []
    closed: list[int] = []
    texts: list[int] = []
    stack, in_cdata = [ROOT], 0

    def open_element(name: str, given: dict[str, str]) -> None:
        if len(stack) > DEEPEST:
            raise InputError(f"its XML is nested deeper than the limit of {DEEPEST:,} levels")
        parents.append(stack[-1])
        stack.append(len(names))
        names.append(name)
        attributes.append(given)
        opened.append(len(starts))
        closed.append(0)
        starts.append(parser.CurrentByteIndex)

    def close_element(_name: str) -> None:
        closed[stack.pop()] = len(starts)
        starts.append(parser.CurrentByteIndex)

    def text(_data: str) -> None:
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
    places = byte_to_code_offsets(data, np.array([*starts, len(data)])) + shift
    tree.edges = places[
        np.array([opened, opened, closed, closed]).T + np.array([0, 1, 0, 1])
    ].tolist()
    events, owners, flags = np.array(texts, int).reshape(-1, 3).T
    tree.texts = np.stack([places[events], places[events + 1], owners, flags], axis=1).tolist()
    return tree


def declare_utf8(document: str) -> str:
    """Keep the XML declaration true of a document that is about to be written as UTF-8."""
    return _DECLARED_ENCODING.sub(r"\1UTF-8", document)


def _refuse_nesting(name: str, _is_parameter: bool, value: str | None, *_: object) -> None:
    if value and re.search(r"[&%][^#;\s]+;", value):
        raise InputError(f"its XML entity {name} is made of other entities, which is not allowed")
