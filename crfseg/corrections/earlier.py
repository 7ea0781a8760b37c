"""What earlier releases stored, as decisions. Their files are read, and never changed."""

import hashlib
from typing import Any

import numpy as np

from ..formats.catalogue import FORMATS
from ..formats.opening.source_files import SourceFile
from ..text.kinds import KINDS
from ..text.text import Text
from .decisions import AS_IN_SOURCE, CHECKED, HEADING, MARK, MARK_NAMES, SCALE, THRESHOLD, Decision
from .drafts import Draft
from .record import Record

_CONTEXT = 7
_USUAL_THRESHOLD = 500


def source_digests(text: Text, file: SourceFile) -> dict[str, int]:
    """Return the digests by which versions 1 and 2 knew this source, each with its offsets' shift.

    Their pages changed what a source said of its encoding, each in its own way.
    """
    source = text.source if text.original else file.source
    as_xml = SourceFile("", FORMATS["tei"]).declared(source)
    forms = (source, as_xml, file.declared(source), text.source)
    return {digest_of(form): len(text.source) - len(form) for form in forms}


def digest_of(source: str) -> str:
    return hashlib.sha256(source.encode("utf-8", "surrogatepass")).hexdigest()


def id_prefix(author: str) -> str:
    return f"file:{author}/"


def from_offsets(saved: Any, text: Text, shift: int, author: str) -> Record:
    """Read a corrections file of version 1 or 2, which names characters by their offsets."""
    draft, ends = Draft.of(text.passages), text.ends_of(np.arange(text.passages.size))
    order = np.argsort(text.offsets)
    starts = text.offsets[order]

    def gap_at(offset: int) -> int | None:
        # Version 1 took some parts of a character, such as an emendation, for characters.
        at = int(np.searchsorted(starts, offset + shift, side="right")) - 1
        return int(order[at]) if at >= 0 and offset + shift < ends[order[at]] else None

    rows = [(MARK, each["offset"], each["offset"], each["mark"]) for each in saved["corrections"]]
    rows += [(s["kind"], s["first"], s["last"], bool(s["is"])) for s in saved.get("spans", [])]
    decisions = []
    for kind, start, end, value in rows:
        first, last = gap_at(start), gap_at(end)
        place: dict[str, Any] = {"draft": draft.digest, "first": first, "last": last}
        if first is None or last is None or last < first:
            words = text.source[: max(end + shift + 1, 0)][-_CONTEXT:]
            place = {"draft": "", "first": 0, "last": 0, "words": words}
        name = f"{id_prefix(author)}{kind}:{start}:{end}:{int(value) if kind != MARK else value}"
        decisions += _decisions(name, author, kind, value, place)
    if (threshold := round(saved["threshold"] * SCALE)) != _USUAL_THRESHOLD:
        place = {"draft": draft.digest, "first": 0, "last": 0}
        name = f"{id_prefix(author)}{THRESHOLD}:{threshold}"
        decisions += _decisions(name, author, THRESHOLD, threshold, place)
    return Record({decision.id: decision for decision in decisions}, {draft.digest: draft})


def from_entries(entries: Any, draft: Draft, bundle: str) -> list[Decision]:
    """Read a page of a desk's folder of version 1, whose keys are like "m:7" and "q:3:9"."""
    kinds = {"m": MARK, "h": HEADING, "c": CHECKED, THRESHOLD: THRESHOLD}
    kinds |= {kind.letter: kind.name for kind in KINDS.values()}
    decisions = []
    for key, value in entries.items():
        letter, *gaps = key.split(":")
        first, last = (int(gaps[0]), int(gaps[-1])) if gaps else (0, 0)
        place = {"draft": draft.digest, "first": first, "last": last, "bundle": bundle}
        if letter != THRESHOLD:
            value = MARK_NAMES[value] if letter == "m" else bool(value)
        decisions += _decisions(f"{bundle}/{key}", "", kinds[letter], value, place)
    return decisions


def _decisions(
    name: str, author: str, kind: str, value: Any, place: dict[str, Any]
) -> list[Decision]:
    """These releases saved accepted marks as corrections, and nothing tells them apart now."""
    if kind == CHECKED:
        if not value:
            return []
        size = place["last"] + 1 - place["first"]
        value = {"marks": AS_IN_SOURCE * size, "spans": [], "kinds": []}
    elif kind == THRESHOLD:
        value = {"from": 0, "to": value}
    fields = {"id": name, "author": author, "time": 0, "kind": kind, "value": value}
    return [Decision.read(fields | place)]
