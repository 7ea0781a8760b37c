"""The corrections of each file, on disk. They follow the text when its source is mended."""

import hashlib
import os
import re
import threading
from difflib import SequenceMatcher
from pathlib import Path
from typing import Any

import numpy as np

from ..editions.alignment import align
from ..editions.seeds import SeedIndex
from ..errors import InputError
from ..plumbing.arrays import Array, to_codes, to_string
from ..review.sheet import SCALE, THRESHOLD, Entries, covered
from ..text.characters import MARKS
from ..text.kinds import KINDS
from .shelf import Shelf

FORMAT, VERSION = "crfseg-desk", 1
_LONGEST_EXACT_DIFFERENCE = 2000


class Notebook:
    """A file's page has its entries, and the characters that their gap numbers count."""

    def __init__(self, shelf: Shelf) -> None:
        self._shelf, self._lock = shelf, threading.Lock()

    def entries(self, name: str, codes: Array) -> tuple[Entries, int]:
        """Return the entries for these characters, and how many were lost in following them."""
        with self._lock:
            page = self._read(name)
            if page is None or page["characters"] == to_string(codes):
                return (page["entries"] if page else {}), 0
            entries = followed(page["entries"], to_codes(page["characters"]), codes)
            lost = len(page["entries"]) - len(entries)
            if lost > 0:
                self._shelf.write(
                    self._path(name, f".{version_of(to_codes(page['characters']))}"), page
                )
            self._write(name, codes, entries)
            return entries, max(lost, 0)

    def edit(self, name: str, codes: Array, edit: Any) -> None:
        """Only what is named changes, so two tabs do not undo each other's work."""
        if not isinstance(edit, list) or not all(_is_valid(change, len(codes)) for change in edit):
            raise InputError("that is no correction of this text")
        self.entries(name, codes)
        with self._lock:
            entries = (self._read(name) or {}).get("entries", {}) | dict(edit)
            self._write(
                name, codes, {key: value for key, value in entries.items() if value is not None}
            )

    def checked_share(self, name: str) -> float | None:
        """Return None for a file that has not been worked on, or whose page cannot be read."""
        try:
            page = self._read(name)
        except InputError:
            return None
        return page and float(
            covered(page["entries"], "c", np.zeros(len(page["characters"]))).mean()
        )

    def _read(self, name: str) -> Any:
        page = self._shelf.read_json(self._path(name))
        if page and page.get("version", 0) > VERSION:
            raise InputError(f"the corrections of {name} are from a newer crfseg: upgrade it")
        return page

    def _write(self, name: str, codes: Array, entries: Entries) -> None:
        page = {"format": FORMAT, "version": VERSION, "file": name, "entries": entries}
        self._shelf.write(self._path(name), page | {"characters": to_string(codes)})

    def _path(self, name: str, suffix: str = "") -> Path:
        return self._shelf.own(
            "corrections", f"{hashlib.sha256(os.fsencode(name)).hexdigest()[:20]}{suffix}.json"
        )


def version_of(codes: Array) -> str:
    return hashlib.sha256(codes.tobytes()).hexdigest()[:16]


def followed(entries: Entries, old: Array, new: Array) -> Entries:
    """Return the entries by the gap numbers of the new characters."""
    places, moved = _places(old, new), {}
    for key, value in entries.items():
        letter, *numbers = key.split(":")
        gaps = list(map(int, numbers))
        if letter == "m":
            # The mark of a character that is gone goes to the one before it, if that is next to it.
            gaps = [
                places[gaps[0]]
                if places[gaps[0]] >= 0 or not value
                else places[max(gaps[0] - 1, 0)]
            ]
        elif gaps:
            kept = places[gaps[0] : gaps[1] + 1]
            kept = kept[kept >= 0]
            gaps = [kept[0], kept[-1]] if len(kept) and kept[0] <= kept[-1] else [-1]
        if min(gaps, default=0) >= 0:
            moved[":".join([letter, *map(str, gaps)])] = value
    return moved


def _places(old: Array, new: Array) -> Array:
    size, places = min(len(old), len(new)), np.full(len(old), -1)
    head = int(np.append(old[:size] != new[:size], True).argmax())
    tail = int(np.append(old[::-1][: size - head] != new[::-1][: size - head], True).argmax())
    places[:head], places[len(old) - tail :] = np.arange(head), np.arange(len(new) - tail, len(new))
    if max(len(old), len(new)) - head - tail > _LONGEST_EXACT_DIFFERENCE:
        aligned = align(old, np.array([0, len(old)]), new, SeedIndex(new))[0]
        return np.where(places < 0, aligned, places)
    ours, theirs = (to_string(codes[head : len(codes) - tail]) for codes in (old, new))
    for _, a, a_end, b, b_end in SequenceMatcher(None, ours, theirs, autojunk=False).get_opcodes():
        if (shared := min(a_end - a, b_end - b)) and (
            a_end - a == b_end - b <= 8 or shared <= 3 or old[head + a] == new[head + b]
        ):
            places[head + a_end - shared : head + a_end] = head + np.arange(b_end - shared, b_end)
    return places


def _is_valid(change: Any, size: int) -> bool:
    if not (isinstance(change, list) and len(change) == 2 and isinstance(key := change[0], str)):
        return False
    most = SCALE if key == THRESHOLD else len(MARKS) if key.startswith("m:") else 1
    if not (change[1] is None or (type(change[1]) is int and 0 <= change[1] <= most)):
        return False
    letters = "".join(kind.letter for kind in KINDS.values())
    is_known = re.fullmatch(rf"m:\d{{1,9}}|[hc{letters}]:\d{{1,9}}:\d{{1,9}}", key)
    gaps = list(map(int, key.split(":")[1:])) if is_known else None
    return key == THRESHOLD or (gaps is not None and gaps == sorted(gaps) and gaps[-1] < size)
