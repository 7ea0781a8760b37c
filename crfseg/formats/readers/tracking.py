"""Writing marks into a Word file as tracked changes."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from itertools import count, groupby, takewhile

import numpy as np

from ...errors import CrfsegError
from ...plumbing.arrays import to_string
from ...text.edits import Edits
from ..opening.archives import SEPARATOR, parts_of
from .word_parts import Part
from .xml_tree import is_well_formed

_Change = tuple[int, int, str]  # a start, an end, and what is written in that place
_ID = re.compile(r"""(\s(?:\w+:)?id\s*=\s*["'])(\d{1,9})(?=["'])""")
_PRESERVE = ' xml:space="preserve"'


def tracked(source: str, edits: Edits, others: Iterable[str]) -> str:
    """Return the source with each edit as a run of its own, formatted as the run that it splits.

    The `others` are the rest of the file's parts, whose changes and comments have ids too.
    """
    used = (int(found[2]) for part in (source, *others) for found in _ID.finditer(part))
    ids = count(max(used, default=0) + 1)
    changes = list(
        zip(edits.starts.tolist(), edits.ends.tolist(), to_string(edits.codes), strict=True)
    )
    results = []
    for text, start in parts_of(source):
        if own := [change for change in changes if start <= change[0] < start + len(text)]:
            writer = _Writer(Part.parse(source, text, start), ids)
            text = "".join(writer.pieces(own, start, start + len(text)))
            if not is_well_formed(text):
                raise CrfsegError("its marks cannot be tracked, so the result was not written")
        results.append(text)
    return SEPARATOR.join(results)


class _Writer:
    def __init__(self, part: Part, ids: Iterator[int]) -> None:
        self._part, self._ids, self._tree = part, ids, part.tree
        self._texts = part.find("t")
        self._starts = part.tree.bounds[self._texts, 1].tolist()
        # The first place in each CDATA section, and the first after it, by turns.
        sections = part.tree.texts[part.tree.texts[:, 3] > 0, :2]
        self._cdata = (sections + np.array([0, 1])).ravel().tolist()

    def pieces(self, changes: list[_Change], reached: int, stop: int) -> Iterator[str]:
        source, w = self._part.source, self._part.prefix
        for (start, end), group in groupby(changes, lambda change: change[:2]):
            text = self._texts[bisect_right(self._starts, start) - 1]
            run, (opening, inside, *_) = self._tree.parents[text], self._tree.edges(text)
            new = self._change("ins", "t", "".join(mark for *_, mark in group).strip("\0"), run)
            if end > start:
                new = self._change("del", "delText", source[start:end], run) + new
            # What the place is at the very end of need not be split: the change follows it.
            split = self._enclosing(text)
            while split and start == end == self._tree.edges(split[0])[2]:
                start = end = self._tree.edges(split.pop(0))[3]
            if text in split and reached <= opening and "xml:space" not in source[opening:inside]:
                # Word would drop a space that now comes to lie at its end.
                name_end = opening + len(f"<{w}t")
                yield source[reached:name_end] + _PRESERVE
                reached = name_end
            closed = "".join(f"</{self._tree.names[element]}>" for element in split)
            new = closed + new + "".join(map(self._reopened, reversed(split)))
            if bisect_right(self._cdata, start) % 2:
                new = f"]]>{new}<![CDATA["
            yield source[reached:start] + new
            reached = end
        yield source[reached:stop]

    def _enclosing(self, text: int) -> list[int]:
        """Return all that a change must lie outside of: one insertion cannot lie in another."""
        names = self._part.names
        above = [text, *takewhile(lambda n: names[n] != "p", self._tree.ancestors(text))]
        theirs = [depth for depth, n in enumerate(above) if names[n] in ("ins", "moveTo")]
        return above[: max(theirs, default=1) + 1]

    def _change(self, kind: str, tag: str, content: str, run: int) -> str:
        w, look = self._part.prefix, self._renumbered(self._part.formatting(run))
        opening = f'<{w}{kind} {w}id="{next(self._ids)}" {w}author="crfseg">'
        return content and f"{opening}<{w}r>{look}<{w}{tag}>{content}</{w}{tag}></{w}r></{w}{kind}>"

    def _reopened(self, element: int) -> str:
        name, (start, inside, *_) = self._part.names[element], self._tree.edges(element)
        if name == "t":
            return f"<{self._tree.names[element]}{_PRESERVE}>"
        if name == "r":
            return f"<{self._tree.names[element]}>" + self._renumbered(
                self._part.formatting(element)
            )
        return self._renumbered(self._part.source[start:inside])

    def _renumbered(self, markup: str) -> str:
        return _ID.sub(lambda found: f"{found[1]}{next(self._ids)}", markup)
