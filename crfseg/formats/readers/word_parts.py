"""The parts of a Word file that hold its text."""

import posixpath
import re
from dataclasses import dataclass
from functools import cached_property

from ..opening.archives import Archive, resolve
from .xml_tree import Tree, parse_xml

_ROOT_PREFIX = re.compile(r"<(?![?!])(\w+:)?")


def word_parts(archive: Archive) -> list[str]:
    """The styles come first, since they tell what the text is."""

    def related(part: str, *kinds: str) -> list[str]:
        folder, name = posixpath.split(part)
        if (links := posixpath.join(folder, "_rels", f"{name}.rels")) not in archive.contents:
            return []
        found = archive.elements(links, "Relationship")
        targets = {
            link.get("Type", "").rpartition("/")[2]: link.get("Target", "") for link in found
        }
        return [resolve(part, targets[kind]) for kind in kinds if kind in targets]

    main = (related("", "officeDocument") or ["word/document.xml"])[0]
    return [*related(main, "styles"), main, *related(main, "footnotes", "endnotes")]


def prefix_of(part: str) -> str:
    """Word calls its namespace w:, and other programs as they like."""
    return (found[1] or "") if (found := _ROOT_PREFIX.search(part)) else ""


@dataclass
class Part:
    """Offsets are in `source`, which the part may be only a piece of."""

    source: str
    tree: Tree
    prefix: str

    @staticmethod
    def parse(source: str, part: str, start: int = 0) -> Part:
        return Part(source, parse_xml(part, start), prefix_of(part))

    @cached_property
    def names(self) -> list[str]:
        """Word's own are without their prefix, and those of other namespaces have only its :."""
        short = {
            name: name.removeprefix(self.prefix)
            if name.startswith(self.prefix) and ":" not in name[len(self.prefix) :]
            else ":" + name.rpartition(":")[2]
            for name in set(self.tree.names)
        }
        return [short[name] for name in self.tree.names]

    def find(self, *wanted: str) -> list[int]:
        names = set(wanted)
        if names.isdisjoint(self._distinct):
            return []
        return [number for number, name in enumerate(self.names) if name in names]

    def value(self, element: int, attribute: str = "val", default: str = "") -> str:
        return self.tree.attributes[element].get(self.prefix + attribute, default)

    def above(self, element: int, *path: str) -> int | None:
        """Return the last of its ancestors in `path`, if they have those names."""
        for name in path:
            element = self.tree.parents[element]
            if element < 0 or self.names[element] != name:
                return None
        return element

    def enclosing(self, element: int, name: str) -> int | None:
        return next((n for n in self.tree.ancestors(element) if self.names[n] == name), None)

    def content(self, element: int) -> str:
        return self.source[slice(*self.tree.edges(element)[1:3])]

    def formatting(self, run: int) -> str:
        """Return a run's properties, as they are written."""
        has_any = self.names[run + 1 : run + 2] == ["rPr"] and self.tree.parents[run + 1] == run
        return self.source[slice(*self.tree.span(run + 1))] if has_any else ""

    @cached_property
    def _distinct(self) -> set[str]:
        return set(self.names)
