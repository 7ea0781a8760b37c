"""The corrections that a user names with `--corrections`: saved files, and desks' folders."""

import hashlib
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property, reduce
from pathlib import Path
from typing import NamedTuple

from ..errors import InputError
from ..formats.opening.folders import read_bytes, require_present
from ..options import Options
from ..plumbing.files import Paths, as_paths, identity
from ..segmenter import Indexed, Segmenter
from ..text.segmentation import Segmentation
from .applying import applied
from .drafts import Draft
from .folder import OWN_FOLDER, DeskFolder
from .ledger import Bundle
from .merging import merged
from .record import Record
from .saved import Saved
from .sheet import Sheet


class Corrected(NamedTuple):
    result: Segmentation
    remark: str  # on any corrections that could not be made
    used: list[Path]  # the files and folders that had some for it


@dataclass(frozen=True)
class Offered:
    """What may be about one source. Which of it is can be told only when that has been read."""

    # For each path that was named: a saved file, or the records of a desk, of which one may suit.
    offers: dict[Path, Saved | list[Record]]
    must_suit: bool  # whether a saved file that is about another text is an error

    def record_for(self, result: Segmentation) -> Record:
        return _as_one(self._records(result))

    def corrected(
        self, segmenter: Segmenter, result: Segmentation, options: Options, editions: Indexed
    ) -> Corrected:
        """The other arguments are those that gave the `result`."""
        records = self._records(result)
        if not (record := _as_one(records)).standing():
            return Corrected(
                result, "no corrections were found for it" * self.must_suit, [*records]
            )
        made = applied(Sheet.of(segmenter, result, options, editions), record)
        counts = {"with no place in the text": made.aside, "in conflict": made.conflicts}
        left = ", ".join(f"{len(some)} {cause}" for cause, some in counts.items() if some)
        remark = left and f"corrections were not made ({left}): a page or the desk lists them"
        return Corrected(made.result, remark, [*records])

    @cached_property
    def digest(self) -> str:
        """Identify it, so that a file is redone when its corrections have changed."""
        content = repr(list(self.offers.values()))
        return hashlib.sha256(content.encode(errors="replace")).hexdigest()

    def _records(self, result: Segmentation) -> dict[Path, Record]:
        draft, records = Draft.of(result.parsed.passages), {}
        for path, offer in self.offers.items():
            try:
                found = (
                    offer.record_for(result) if isinstance(offer, Saved) else _best(offer, draft)
                )
            except InputError as error:
                raise InputError(f"{path}: {error}") from error
            if found:
                records[path] = found
            elif self.must_suit and isinstance(offer, Saved):
                raise InputError(f"{path} has the corrections of another text")
        return records


class Given:
    def __init__(self, named: Paths, *, for_one: bool) -> None:
        self.paths, self._for_one = as_paths(named), for_one
        self._read = {path: _read(path) for path in self.paths}
        self._for_any = self._offered(None)

    def offered(self, source: Path | None = None) -> Offered | None:
        """A file of a desk's own has what that desk shows. Any other is known by its wording."""
        desks = [each for each in self._read.values() if isinstance(each, _Desk)]
        if source and any(identity(source) in desk.names for desk in desks):
            return self._offered(source)
        return self._for_any if self.paths else None

    def _offered(self, source: Path | None) -> Offered:
        offers = {
            path: each if isinstance(each, Saved) else each.records_for(source)
            for path, each in self._read.items()
        }
        return Offered(offers, self._for_one)


class _Desk:
    def __init__(self, folder: DeskFolder) -> None:
        self.names = {identity(path): name for name, path in folder.texts().items()}
        # A file may also have bundles that the desk does not show: those of a table's other column.
        found: dict[tuple[str, bool], list[Bundle]] = defaultdict(list)
        for home, bundles in folder.homes(folder.contents()).items():
            for bundle in bundles:
                found[home or bundle.name, bool(home)].append(bundle)
        self._records = {key: folder.ledger.record(bundles) for key, bundles in found.items()}

    def records_for(self, source: Path | None) -> list[Record]:
        own = self.names.get(identity(source)) if source else None
        return [record for (name, _), record in self._records.items() if own in (None, name)]


def _as_one(records: dict[Path, Record]) -> Record:
    return reduce(merged, records.values()) if records else Record()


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
