"""A desk's history on disk: a line for each step, only ever added to.

A step records some decisions as they now are. It is the unit of undo, and is written whole or not
at all, even if it touches many files. Decisions come in bundles: those made on one draft of one
file. It is a bundle that follows a file to a new name.
"""

import json
import os
from collections.abc import Hashable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..plumbing.files import replacing, stamp_of
from .decisions import THRESHOLD, Decision
from .drafts import Draft
from .earlier import from_entries
from .following import follow
from .record import Record
from .saved import DAMAGE

FORMAT, VERSION = "crfseg-desk", 2
HISTORY = "history.jsonl"
type Step = dict[str, Any]


@dataclass(eq=False)
class Bundle:
    id: str
    name: str  # of its file, when that was last corrected
    draft: str
    decisions: dict[str, Decision] = field(default_factory=dict)
    steps: list[int] = field(default_factory=list)  # the numbers of those that touch it


class Ledger:
    def __init__(self, folder: Path) -> None:
        self.bundles: dict[str, Bundle] = {}
        self.steps: list[Step] = []
        self._folder, self._ids = folder, set[str]()
        self._drafts: dict[str, Draft] = {}
        self._size = 0  # of the file, without a last line that was cut short
        self._stamp: Hashable = None
        self._read_version_1()
        self._read_history()

    def draft(self, digest: str) -> Draft | None:
        if digest not in self._drafts and (path := self._draft_path(digest)).is_file():
            draft = Draft("\n".join(path.read_text("utf-8-sig", "replace").splitlines()))
            if draft.digest == digest:
                self._drafts[digest] = draft
        return self._drafts.get(digest)

    def record(self, bundles: list[Bundle]) -> Record:
        """One decision can be in two bundles if it was merged into two files that became one."""
        every = (decision for bundle in bundles for decision in bundle.decisions.values())
        decisions = {each.id: each for each in sorted(every, key=lambda each: each.changed)}
        drafts = (self.draft(bundle.draft) for bundle in bundles)
        return Record(decisions, {draft.digest: draft for draft in drafts if draft})

    def append(self, step: Step, drafts: list[Draft]) -> None:
        """When this returns the step is on the disk. One that is sent twice is taken once."""
        decisions, steps = self.checked(step), []
        if stamp_of(self._folder / HISTORY) != self._stamp:
            # Something else has changed it, as a program that syncs folders may. Both sides stay.
            on_disk = self._read_history()
            steps = [own for own in self.steps if own["id"] not in on_disk]
        if is_new := step["id"] not in self._ids:
            # The history names every bundle that it uses, even one that version 1 began.
            unnamed = (self.bundles.get(each.bundle) for each in decisions)
            named = {b.id: {"name": b.name, "draft": b.draft} for b in unnamed if b and not b.steps}
            steps.append(step := step | {"bundles": named | step.get("bundles", {})})
        self._drafts |= {draft.digest: draft for draft in drafts if not self.draft(draft.digest)}
        self._write_drafts({each["draft"] for own in steps for each in own["decisions"]})
        self._write_steps(steps)
        if is_new:
            self._take(step, decisions)

    def checked(self, step: Step) -> list[Decision]:
        """Return the decisions of a step that could be read back."""
        try:
            return self._checked(step)
        except DAMAGE:
            raise InputError("that is no step of corrections") from None

    def _write_drafts(self, digests: set[str]) -> None:
        for digest in digests & self._drafts.keys():
            if not (path := self._draft_path(digest)).exists():
                path.parent.mkdir(parents=True, exist_ok=True)
                with replacing(path) as file:
                    file.write(self._drafts[digest].lines.encode())

    def _write_steps(self, steps: list[Step]) -> None:
        lines = steps if self._size else [{"format": FORMAT, "version": VERSION}, *steps]
        texts = (json.dumps(line, ensure_ascii=False, separators=(",", ":")) for line in lines)
        text = "".join(f"\n{text}" for text in texts)[not self._size :]
        self._folder.mkdir(exist_ok=True)
        with (self._folder / HISTORY).open("ab") as file:
            file.truncate(self._size)
            size = file.write(text.encode("utf-8", "backslashreplace"))
            file.flush()
            os.fsync(file.fileno())
        self._size, self._stamp = self._size + size, stamp_of(self._folder / HISTORY)

    def _checked(self, step: Step) -> list[Decision]:
        named = step.get("bundles", {})
        strings = [step["id"], *(each[key] for each in named.values() for key in ("name", "draft"))]
        decisions = list(map(Decision.read, [*step["decisions"], *step.get("before", [])]))
        for each in decisions:
            known = self.bundles.get(each.bundle)
            if each.draft != (known.draft if known else named[each.bundle]["draft"]):
                raise ValueError("a decision is in the bundle of another draft")
        if not all(isinstance(string, str) for string in strings):
            raise TypeError(strings)
        return decisions[: len(step["decisions"])]

    def _take(self, step: Step, decisions: list[Decision]) -> None:
        for key, fields in step.get("bundles", {}).items():
            name, draft = fields["name"], fields["draft"]
            self.bundles.setdefault(key, Bundle(key, name, draft)).name = name
        for decision in decisions:
            self.bundles[decision.bundle].decisions[decision.id] = decision
        for key in {decision.bundle for decision in decisions}:
            self.bundles[key].steps.append(len(self.steps))
        self.steps.append(step)
        self._ids.add(step["id"])

    def _read_history(self) -> set[str]:
        """Take the steps that are new, and return the ids of all that the file has."""
        path, ids, size = self._folder / HISTORY, set(), 0
        stamp, lines = stamp_of(path), path.read_bytes().splitlines(True) if path.exists() else []
        for number, line in enumerate(lines, 1):
            try:
                is_newer = number == 1 and json.loads(line)["version"] > VERSION
                if number > 1 and line.strip():
                    ids.add((step := json.loads(line))["id"])
                    if step["id"] not in self._ids:
                        self._take(step, self._checked(step))
            except DAMAGE as error:
                is_cut = isinstance(error, json.JSONDecodeError | UnicodeDecodeError)
                if is_cut and number == len(lines) and not line.endswith(b"\n"):
                    break  # the desk was stopped as it wrote this, and never acknowledged it
                raise InputError(f"line {number} of {path} is damaged: mend or remove it") from None
            if is_newer:
                raise InputError(f"{path} is from a newer crfseg: upgrade to read it")
            size += len(line)
        self._size, self._stamp = size, stamp
        return ids

    def _read_version_1(self) -> None:
        """Where following lost entries, it kept the page from before under a longer name."""
        paths = sorted((self._folder / "corrections").glob("*.json"), key=lambda p: len(p.name))
        latest: dict[str, Draft] = {}
        for path in paths:
            try:
                page = json.loads(path.read_bytes())
                draft, name = Draft(page["characters"]), page["file"]
                key = f"{path.stem}-{draft.digest}"
                decisions = from_entries(page["entries"], draft, key)
            except DAMAGE:
                raise InputError(f"{path} is damaged: mend or remove it") from None
            if (later := latest.setdefault(name, draft)) is not draft:
                is_kept = follow(draft, later) >= 0
                lost = (each for each in decisions if not is_kept[each.first : each.last + 1].any())
                decisions = [each for each in lost if each.kind != THRESHOLD]
            self._drafts[draft.digest] = draft
            self.bundles[key] = Bundle(key, name, draft.digest, {d.id: d for d in decisions})

    def _draft_path(self, digest: str) -> Path:
        return self._folder / "drafts" / f"{digest if digest.isalnum() else ''}.txt"
