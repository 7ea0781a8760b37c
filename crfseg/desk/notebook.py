"""The record of each file at the desk: reading it for a page, and adding steps to it."""

import hashlib
import os
import secrets
import threading
from itertools import count
from typing import Any

from ..corrections.drafts import Draft
from ..corrections.earlier import id_prefix
from ..corrections.ledger import Bundle, Step
from ..corrections.matching import present_name
from ..corrections.merging import merged_changes
from ..corrections.record import Record, checked_mask
from ..corrections.saved import Saved
from ..corrections.sheet import Sheet
from ..errors import InputError
from ..review.page_data import record_data
from .shelf import Shelf

MOST_UNDONE = 1000


class Notebook:
    def __init__(self, shelf: Shelf) -> None:
        self._shelf, self._ledger, self._lock = shelf, shelf.ledger, threading.RLock()
        self._shares: dict[str, tuple[str, float]] = {}

    def homes(self) -> dict[str, list[Bundle]]:
        with self._lock:
            return self._shelf.homes(self._shelf.contents())

    def records(self) -> dict[str, Record]:
        """Return those of the files that have any."""
        with self._lock:
            return {name: self._ledger.record(own) for name, own in self.homes().items() if name}

    def record(self, name: str) -> Record:
        with self._lock:
            return self._ledger.record(self.homes().get(name, []))

    def view(self, name: str, draft: Draft, known: str) -> dict[str, Any] | None:
        """Return a file's record for a page, unless `known` is the token of the one that it has."""
        with self._lock:
            bundles = self.homes().get(name, [])
            if (token := _token(bundles, draft)) == known:
                return None
            numbers = sorted({number for bundle in bundles for number in bundle.steps})
            own = self.bundle_for(name, draft.digest, bundles)
            return record_data(self._ledger.record(bundles), draft) | {
                "token": token,
                "steps": [self._ledger.steps[number] for number in numbers[-MOST_UNDONE:]],
                "bundle": own,
                "bundles": [own, *(bundle.id for bundle in bundles)],
                "isKept": self._ledger.draft(draft.digest) is not None,
            }

    def save(self, step: Step, drafts: list[Draft], name: str = "", known: str = "") -> str:
        """Nothing that a page decided is refused because its file has changed or gone.

        Return the new token of the file `name`, if the page that had `known` is up to date now.
        """
        with self._lock:
            contents = self._shelf.contents()
            before = self._shelf.homes(contents)
            decisions = self._ledger.checked(step)
            wanted, touched = {d.draft for d in decisions}, {d.bundle for d in decisions}
            at_hand = {d.digest: d for d in [*(each.draft for each in contents.values()), *drafts]}
            present = {file: own.draft for file, own in contents.items() if not own.problem}
            named = {}
            for key, own in step.get("bundles", {}).items():
                if key in touched and key not in self._ledger.bundles:
                    draft = at_hand.get(own["draft"]) or self._ledger.draft(own["draft"])
                    now = draft and present_name(own["name"], draft, present, before)
                    named[key] = own | {"name": now or own["name"]}
            files = {own["name"] for own in named.values()}
            files |= {file for file, own in before.items() if any(b.id in touched for b in own)}
            # Once a file is corrected under its new name, what has come to it or left it stays so.
            for file, own in before.items():
                if file:
                    named |= _renamed([b for b in own if file in files or b.name in files], file)
            needed = [at_hand[digest] for digest in wanted & at_hand.keys()]
            self._ledger.append(step | {"bundles": named}, needed)
            if name not in contents or _token(before.get(name, []), contents[name].draft) != known:
                return ""
            return _token(self._shelf.homes(contents).get(name, []), contents[name].draft)

    def merge(self, name: str, sheet: Sheet, data: bytes, author: str) -> dict[str, int]:
        """Take a corrections file in one step. Return how many it added, and how many withdrew."""
        saved = Saved.read(data)
        if (theirs := saved.record_for(sheet.result, author)) is None:
            raise InputError("those corrections are for another text, or other reading options")
        with self._lock:
            bundles = self.homes().get(name, [])
            ours, named = self._ledger.record(bundles), {}
            replacing = id_prefix(author) if author and not saved.record else ""
            changes = [dict(vars(each)) for each in merged_changes(ours, theirs, replacing)]
            for each in changes:
                if not each["bundle"]:
                    each["bundle"] = self.bundle_for(name, each["draft"], bundles)
                    named[each["bundle"]] = {"name": name, "draft": each["draft"]}
            before = [
                vars(own) if own else each | {"stands": False, "changed": 0}
                for each in changes
                for own in [ours.decisions.get(each["id"])]
            ]
            if changes:
                step = {"id": secrets.token_hex(8), "decisions": changes, "before": before}
                self.save(step | {"bundles": named}, list(theirs.drafts.values()))
        states = [(new["stands"], old["stands"]) for new, old in zip(changes, before, strict=True)]
        return {"added": states.count((True, False)), "withdrawn": states.count((False, True))}

    def rename(self, bundles: list[Bundle], name: str) -> None:
        with self._lock:
            if named := _renamed(bundles, name):
                self._ledger.append(
                    {"id": secrets.token_hex(8), "decisions": [], "bundles": named}, []
                )

    def bundle_for(self, name: str, digest: str, bundles: list[Bundle]) -> str:
        """Return the id for decisions on this draft of a file. Two tabs get the same."""
        if own := [bundle.id for bundle in bundles if bundle.draft == digest]:
            return own[0]
        stem = hashlib.sha256(os.fsencode(f"{digest}{name}")).hexdigest()[:12]
        return next(key for n in count() if (key := f"{stem}-{n}") not in self._ledger.bundles)

    def checked_share(self, name: str, bundles: list[Bundle], draft: Draft) -> float:
        with self._lock:
            token = _token(bundles, draft)
            if self._shares.get(name, ("",))[0] != token:
                pieces = self._ledger.record(bundles).placed(draft)[0]
                self._shares[name] = token, float(checked_mask(pieces, draft.size).mean())
            return self._shares[name][1]


def _token(bundles: list[Bundle], draft: Draft) -> str:
    states = sorted((bundle.id, len(bundle.steps)) for bundle in bundles)
    return hashlib.sha256(repr((draft.digest, states)).encode()).hexdigest()[:16]


def _renamed(bundles: list[Bundle], name: str) -> dict[str, dict[str, str]]:
    return {each.id: {"name": name, "draft": each.draft} for each in bundles if each.name != name}
