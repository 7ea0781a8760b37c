"""All that happens to a book in months of work, in any order. No correction is lost or moved.

Each character here has a number that is its own, by which the test knows it in any file.
"""

import json
import os
import shutil
import tempfile
from itertools import count
from pathlib import Path

from deciding import (
    Tab,
    accepting,
    corrections_file,
    decision,
    desk_with,
    flipped,
    signs_nest,
    stored,
)
from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from crfseg.corrections.applying import applied
from crfseg.corrections.decisions import MARK_NAMES
from crfseg.desk.work import Desk
from crfseg.text.lexicon import fold
from crfseg.text.locating import parse_text

FORMULA, REFRAIN = "某縣在府東三十里有山曰", "嗚呼哀哉伏惟尚饗"
_CODES = parse_text("".join(map(chr, range(0x3400, 0x4400)))).passages.codes
RARE = "".join(map(chr, _CODES[fold(_CODES) == _CODES]))
NUMBER, CLIENT = st.integers(0, 999), st.integers(0, 1)
KIND = st.sampled_from(["mark", "mark", "quotation", "title"])


def pick(items, number):
    return list(items)[number % len(items)]


class Line:
    def __init__(self, cells, *, is_plain=False, may_be_cut=False):
        self.cells, self.is_plain, self.may_be_cut = cells, is_plain, may_be_cut or is_plain
        self.targets = [cells[at] for at in (2, 6, 10)] if is_plain else []


class Life(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder, self.numbers, self.clock = Path(tempfile.mkdtemp()), count(), count(1)
        self.files = {name: self.new_file() for name in ("a.txt", "b.txt")}
        self.desk, self.cut = desk_with(self.folder, {}), []
        self.write(*self.files)
        # What was acknowledged: for each decision, itself and the numbers of its characters.
        self.acknowledged, self.colleague = {}, {}
        self.tabs = [self.open("a.txt"), self.open("a.txt")]

    def teardown(self):
        shutil.rmtree(self.folder)

    def cells(self, text="", rare=0):
        cells = [[next(self.numbers), character] for character in text]
        return cells + [[n := next(self.numbers), RARE[n]] for _ in range(rare)]

    def new_file(self):
        """Of lines that are alike only one is ever cut: no reader could tell it from another."""
        plain = [Line(self.cells(rare=16), is_plain=True) for _ in range(4)]
        entries = [Line(self.cells(FORMULA, 4), may_be_cut=n == 1) for n in range(3)]
        refrains = [Line(self.cells(REFRAIN), may_be_cut=n == 0) for n in range(2)]
        return [*plain[:2], *entries, plain[2], *refrains, plain[3]]

    def write(self, *names):
        for name in names:
            lines = ("".join(cell[1] for cell in line.cells) for line in self.files[name])
            (self.folder / name).write_text("\n\n".join(lines), encoding="utf-8")
            os.utime(self.folder / name, (time := next(self.clock), time))

    def numbers_in(self, name):
        return [cell[0] for line in self.files[name] for cell in line.cells]

    def open(self, name):
        tab = Tab(self.desk, name)
        tab.numbers, tab.made = self.numbers_in(name), []
        return tab

    def send(self, tab, decisions, fate="answered"):
        message, history = tab.message(decisions), self.folder / ".crfseg-desk" / "history.jsonl"
        if fate != "answered":
            size = history.stat().st_size if history.exists() else 0
            self.desk.save(**message)
            if fate == "killed in writing":
                os.truncate(history, (size + history.stat().st_size) // 2)
            self.desk = Desk(self.folder)
        self.desk.save(**message)  # a page sends a step until it is answered
        for each in decisions:
            numbers = self.acknowledged.get(each["id"], (0, tab.numbers))[1]
            self.acknowledged[each["id"]] = each, numbers

    def somewhere(self, tab, kind, number):
        first = number % len(tab.numbers)
        end = next(start for start in [*tab.sheet["starts"], len(tab.numbers)] if start > first)
        if kind == "mark":
            return kind, first, first, pick(MARK_NAMES, number // 7)
        return kind, first, min(first + number // 7 % 8, end - 1), True

    @rule(
        client=CLIENT,
        kind=KIND,
        number=NUMBER,
        fate=st.sampled_from(
            ["answered", "answered", "killed in writing", "killed before answering"]
        ),
    )
    def correct(self, client, kind, number, fate):
        tab = self.tabs[client]
        tab.made.append(tab.decision(*self.somewhere(tab, kind, number)))
        self.send(tab, tab.made[-1:], fate)

    @rule(client=CLIENT, number=NUMBER)
    def check(self, client, number):
        tab = self.tabs[client]
        first = pick(tab.sheet["starts"], number)
        end = next(start for start in [*tab.sheet["starts"], len(tab.numbers)] if start > first)
        value = accepting(
            "".join(pick(".1.2", gap) for gap in range(first, end)),
            [("title", first + 1, first + 3)],
        )
        tab.made.append(tab.decision("checked", first, end - 1, value))
        self.send(tab, tab.made[-1:])

    @precondition(lambda self: any(tab.made for tab in self.tabs))
    @rule(client=CLIENT)
    def undo_or_redo(self, client):
        tab = self.tabs[client] if self.tabs[client].made else self.tabs[1 - client]
        tab.made[-1] = flipped(tab.made[-1])
        self.send(tab, tab.made[-1:])

    @rule(client=CLIENT, number=NUMBER)
    def open_and_export(self, client, number):
        before, name = stored(self.folder), pick(self.files, number)
        self.tabs[client] = self.open(name)
        self.desk.book.export(None, "html")
        assert stored(self.folder) == before

    @rule(number=NUMBER, kinds=st.lists(st.tuples(KIND, NUMBER), min_size=1, max_size=4))
    def merge(self, number, kinds):
        """The colleague has withdrawn one of those that they sent the last time."""
        tab = self.open(name := pick(self.files, number))
        theirs = self.colleague.setdefault(tab.sheet["draft"], [])
        theirs[:1] = map(flipped, theirs[:1])
        theirs += [
            decision(tab.sheet["draft"], *self.somewhere(tab, *each), author="other", bundle="")
            for each in kinds
        ]
        self.desk.merge(corrections_file(tab.sheet["lines"], theirs), name)
        for each in theirs:
            self.acknowledged[each["id"]] = (
                each,
                self.acknowledged.get(each["id"], (0, tab.numbers))[1],
            )

    @rule(number=NUMBER, edit=st.sampled_from(["insert", "mend", "delete", "new line"]))
    def edit_source(self, number, edit):
        lines = self.files[name := pick(self.files, number)]
        line = pick([line for line in lines if line.is_plain], number // 2)
        before, mended, deleted = line.targets
        if edit == "insert":
            line.cells.insert(line.cells.index(before), *self.cells(rare=1))
        elif edit == "mend":
            mended[1] = self.cells(rare=1)[0][1]
        elif edit == "delete" and deleted in line.cells:
            line.cells.remove(deleted)
        elif edit == "new line":
            lines.insert(lines.index(line), Line(self.cells(rare=16), is_plain=True))
        self.write(name)

    @precondition(lambda self: len(self.cut) < 2)
    @rule(number=NUMBER)
    def cut_line(self, number):
        lines = self.files[name := pick(self.files, number)]
        line = pick([line for line in lines if line.may_be_cut], number // 2)
        following = lines[lines.index(line) + 1 :]
        self.cut.append((lines, line, following))
        lines.remove(line)
        self.write(name)

    @precondition(lambda self: self.cut)
    @rule()
    def put_line_back(self):
        lines, line, following = self.cut.pop()
        lines.insert(
            next((lines.index(own) for own in following if own in lines), len(lines)), line
        )
        self.write(*self.files)

    @rule(number=NUMBER)
    def rename(self, number):
        old, new = pick(self.files, number), f"{next(self.clock)}.txt"
        self.files[new] = self.files.pop(old)
        (self.folder / old).rename(self.folder / new)

    @rule()
    def swap(self):
        self.files = dict(zip(self.files, reversed(self.files.values()), strict=True))
        self.write(*self.files)

    @rule()
    def restart(self):
        self.desk = Desk(self.folder)

    @invariant()
    def every_correction_is_kept_and_on_its_own_characters(self):
        kept = {
            key: own
            for bundle in self.desk.shelf.ledger.bundles.values()
            for key, own in bundle.decisions.items()
        }
        assert {key: own.stands for key, own in kept.items()} == {
            key: own["stands"] for key, (own, _) in self.acknowledged.items()
        }
        for name, lines in self.files.items():
            sheet, record = (
                self.desk.sheets.made(*self.desk.sheets.orders([name])),
                self.desk.notebook.record(name),
            )
            made, numbers = applied(sheet, record), self.numbers_in(name)
            pieces, conflicts = record.placed(sheet.draft)[0], {each.id for each in made.conflicts}
            assert signs_nest(made.result.text), made.result.text
            for piece in pieces:
                given, then = self.acknowledged[piece.id]
                if piece.kind == "checked":
                    assert set(numbers[piece.first : piece.last + 1]) <= set(
                        then[given["first"] : given["last"] + 1]
                    )
                else:
                    assert (numbers[piece.first], numbers[piece.last]) == (
                        then[given["first"]],
                        then[given["last"]],
                    )
                if piece.kind == "mark" and piece.id not in conflicts:
                    assert MARK_NAMES[made.result.marks[piece.last]] == piece.value
            # In a line that is like no other, a correction has a place for as long as it is there.
            distinct = {cell[0] for line in lines if line.is_plain for cell in line.cells}
            for key, (given, then) in self.acknowledged.items():
                if given["stands"] and {then[given["first"]], then[given["last"]]} <= distinct:
                    assert key in {piece.id for piece in pieces}, json.dumps(given)


TestLife = Life.TestCase
# To shrink a failure takes minutes, and thirty steps can be read as they are.
TestLife.settings = settings(
    max_examples=int(os.environ.get("CRFSEG_LIVES", 25)),
    stateful_step_count=30,
    phases=[Phase.generate],
)
