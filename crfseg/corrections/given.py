"""The corrections that a user names with `--corrections`: saved files, and desks' folders."""

import hashlib
from collections import defaultdict
from dataclasses import dataclass
from functools import reduce
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..formats.opening.folders import read_bytes, require_present
from ..options import Options
from ..plumbing.files import Paths, as_paths, identity
from ..segmenter import Indexed, Segmenter
from ..text.segmentation import Segmentation
from .applying import applied
from .drafts import Draft
from .folder import OWN_FOLDER, DeskFolder
from .merging import merged
from .record import Record
from .saved import Saved
from .sheet import Sheet


@dataclass(frozen=True)
class Offered:
    """What may be about one source. Which of it is can be told only when that has been read."""

    # For each path that was named: a saved file, or the records of a desk, of which one may suit.
    offers: list[tuple[str, Saved | list[Record]]]
    must_suit: bool  # whether a saved file that is about another text is an error

    def record_for(self, result: Segmentation) -> Record:
        draft, records = Draft.of(result.parsed.passages), []
        for path, offer in self.offers:
            try:
                found = (
                    offer.record_for(result) if isinstance(offer, Saved) else _best(offer, draft)
                )
            except InputError as error:
                raise InputError(f"{path}: {error}") from error
            if found:
                records.append(found)
            elif self.must_suit and isinstance(offer, Saved):
                raise InputError(f"{path} has the corrections of another text")
        return reduce(merged, records) if records else Record()

    def corrected(
        self, segmenter: Segmenter, result: Segmentation, options: Options, editions: Indexed
    ) -> tuple[Segmentation, str]:
        """Return the result with its corrections, and a remark on any that could not be made."""
        record = self.record_for(result)
        if not record.standing():
            return result, "no corrections were found for it" * self.must_suit
        made = applied(Sheet.of(segmenter, result, options, editions), record)
        counts = {"have no place in the text": made.aside, "conflict with others": made.conflicts}
        left = " and ".join(f"{len(some)} {cause}" for cause, some in counts.items() if some)
        return made.result, left and f"of its corrections, {left}: the desk lists them"

    def digest(self) -> str:
        """Identify it, so that a file is redone when its corrections have changed."""
        return hashlib.sha256(repr(self.offers).encode(errors="replace")).hexdigest()


class Given:
    def __init__(self, named: Paths, *, for_one: bool) -> None:
        self.paths, self._for_one = as_paths(named), for_one
        self._read = [(str(path), _read(path)) for path in self.paths]

    def offered(self, source: Path | None = None) -> Offered | None:
        offers: list[tuple[str, Saved | list[Record]]] = [
            (path, each if isinstance(each, Saved) else each.records_for(source))
            for path, each in self._read
        ]
        return Offered(offers, self._for_one) if offers else None


class _Desk:
    def __init__(self, folder: DeskFolder) -> None:
        self._names = {identity(path): name for name, path in folder.texts().items()}
        found: dict[Any, Any] = defaultdict(list)
        for name, bundles in folder.homes(folder.contents()).items():
            for bundle in bundles:
                found[name or (bundle.name,)].append(bundle)
        self._records = {name: folder.ledger.record(bundles) for name, bundles in found.items()}

    def records_for(self, source: Path | None) -> list[Record]:
        """A file of the desk's own has what the desk shows. Any other is known by its wording."""
        name = self._names.get(identity(source)) if source else None
        # Another column of a table, which the desk does not show just now, is under (name,).
        keys = [name, (name,)] if name else list(self._records)
        return [self._records[key] for key in keys if key in self._records]


def _read(path: Path) -> Saved | _Desk:
    require_present(path)
    if not path.is_dir():
        try:
            return Saved.read(read_bytes(path))
        except InputError as error:
            raise InputError(f"{path}: {error}") from error
    folder = path.resolve().parent if path.resolve().name == OWN_FOLDER else path
    if not (folder / OWN_FOLDER).is_dir():
        raise InputError(f"{path} is not a desk's folder: it has no {OWN_FOLDER}")
    return _Desk(DeskFolder(folder))


def _best(records: list[Record], draft: Draft) -> Record | None:
    def likeness(record: Record) -> tuple[bool, float]:
        return draft.digest in record.drafts, max(map(draft.overlap, record.drafts.values()))

    best = max((record for record in records if record.drafts), key=likeness, default=None)
    return best if best and best.is_about(draft) else None
