"""Decisions, corrections files and a desk's client, for the tests that need no browser."""

import json
from itertools import count

from crfseg.corrections.drafts import Draft
from crfseg.desk.work import Desk

_clock = count(1000)
_PAIRS = dict(zip("「『“‘《", "」』”’》", strict=True))


def decision(draft, kind, first, last, value, **fields):
    time = next(_clock)
    own = {"id": f"d{time}", "author": "me", "time": time, "changed": time, "stands": True}
    return (
        own | {"draft": draft, "kind": kind, "first": first, "last": last, "value": value} | fields
    )


def flipped(fields):
    return fields | {"stands": not fields["stands"], "changed": next(_clock)}


def accepting(marks, spans=()):
    return {"marks": marks, "spans": list(map(list, spans)), "kinds": []}


def corrections_file(lines, decisions):
    drafts = {Draft(lines).digest: lines}
    saved = {"format": "crfseg-corrections", "version": 3, "decisions": decisions, "drafts": drafts}
    return json.dumps(saved, ensure_ascii=False).encode()


def signs_nest(text):
    for line in text.splitlines():
        waiting = []
        for sign in line:
            if sign in _PAIRS:
                if "》" in waiting:
                    return False
                waiting.append(_PAIRS[sign])
            elif sign in _PAIRS.values() and waiting[-1:] != [sign]:
                return False
            elif sign in _PAIRS.values():
                waiting.pop()
        if waiting:
            return False
    return True


def write_book(folder, files):
    """It uses the quick model, whose marks the tests may rely on."""
    if not (own := folder / ".crfseg-desk").exists():
        own.mkdir(parents=True)
        (own / "choices.json").write_text('{"model": "fast"}', encoding="utf-8")
    for name, content in files.items():
        (folder / name).write_bytes(content.encode() if type(content) is str else content)
    return folder


def desk_with(folder, files):
    return Desk(write_book(folder, files))


def exported(desk, name):
    return desk.book.export(name, "text")[1].decode()


def stored(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


class Tab:
    """It sends what a page would. It knows the file as it was when it was opened."""

    def __init__(self, desk, name):
        answer = desk.look(name)
        self.name, self.sheet, self.record = name, answer["sheet"], answer["record"]
        self.characters = self.sheet["lines"].replace("\n", "")

    def decision(self, kind, first, last, value):
        return decision(self.sheet["draft"], kind, first, last, value, bundle=self.record["bundle"])

    def message(self, decisions, **fields):
        bundles = {self.record["bundle"]: {"name": self.name, "draft": self.sheet["draft"]}}
        step = {"id": f"s{next(_clock)}", "decisions": decisions, "bundles": bundles} | fields
        return {"step": step, "lines": self.sheet["lines"]}

    def decide(self, desk, kind, words, value, number=0):
        """Decide about some words, or about the mark after them."""
        first = -1
        for _ in range(number + 1):
            first = self.characters.index(words, first + 1)
        last = first + len(words) - 1
        made = self.decision(kind, last if kind == "mark" else first, last, value)
        desk.save(**self.message([made]))
        return made
