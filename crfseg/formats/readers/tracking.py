"""Writing marks into a Word file as tracked changes."""

from bisect import bisect_right
from collections.abc import Iterator
from itertools import count, groupby
from xml.sax.saxutils import quoteattr

from ...plumbing.arrays import to_string
from ...text.edits import Edits
from ..opening.archives import SEPARATOR, parts_of
from .word import word_prefix
from .xml_tree import Tree, parse_xml

_Change = tuple[int, int, str]  # a start, an end, and what is written in that place


def tracked(source: str, edits: Edits) -> str:
    """Return the source with each edit as a run of its own, formatted as the run that it splits."""
    parts = [(part, start, parse_xml(part, start)) for part, start in parts_of(source)]
    used = (
        v
        for *_, tree in parts
        for given in tree.attributes
        for k, v in given.items()
        if k.endswith(":id")
    )
    ids = count(max((int(value) for value in used if value.isdecimal()), default=0) + 1)
    changes = list(
        zip(edits.starts.tolist(), edits.ends.tolist(), to_string(edits.codes), strict=True)
    )
    results = []
    for part, start, tree in parts:
        own = [change for change in changes if start <= change[0] < start + len(part)]
        results.append("".join(_pieces(source, start, start + len(part), tree, own, ids)))
    return SEPARATOR.join(results)


def _pieces(
    source: str, reached: int, stop: int, tree: Tree, changes: list[_Change], ids: Iterator[int]
) -> Iterator[str]:
    w = word_prefix(tree)
    texts = [number for number, name in enumerate(tree.names) if name == f"{w}t"]
    starts = [tree.edges[number][1] for number in texts]
    for (start, end), group in groupby(changes, lambda change: change[:2]):
        run = tree.parents[text := texts[bisect_right(starts, start) - 1]]
        has_style = tree.names[run + 1] == f"{w}rPr"
        style = source[tree.edges[run + 1][0] : tree.edges[run + 1][3]] if has_style else ""

        def change(kind: str, tag: str, content: str, style: str = style) -> str:
            opening = f'<{w}{kind} {w}id="{next(ids)}" {w}author="crfseg">'
            return f"{opening}<{w}r>{style}<{w}{tag}>{content}</{w}{tag}></{w}r></{w}{kind}>"

        new = change("ins", "t", "".join(mark for *_, mark in group))
        if end > start:
            new = change("del", "delText", source[start:end]) + new
        # One insertion cannot lie in another, so a colleague's is closed and opened again.
        if (outer := tree.names[tree.parents[run]]) in (f"{w}ins", f"{w}moveTo"):
            given = tree.attributes[tree.parents[run]] | {f"{w}id": str(next(ids))}
            again = "".join(f" {name}={quoteattr(value)}" for name, value in given.items())
            new = f"</{outer}>{new}<{outer}{again}>"
        if start == end == tree.edges[text][2] and tree.edges[text][3] == tree.edges[run][2]:
            start = end = tree.edges[run][3]  # it follows the run, which need not be split
        else:
            new = f'</{w}t></{w}r>{new}<{w}r>{style}<{w}t xml:space="preserve">'
        yield source[reached:start] + new
        reached = end
    yield source[reached:stop]
