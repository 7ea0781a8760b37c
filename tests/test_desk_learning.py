"""The desk learns from each paragraph that is checked."""

import numpy as np
import pytest
from browsing import download, press, wait_for
from deciding import Tab, accepting, desk_with, exported, write_book
from playwright.sync_api import expect

import crfseg
from crfseg.desk import learning
from crfseg.desk.work import Desk

# A made-up book in which 㐃 always ends a clause, which no bundled model knows.
_rng = np.random.default_rng(0)
LINES = [
    "".join("".join(_rng.choice(list("㐀㐁㐂"), _rng.integers(2, 6))) + "㐃" for _ in range(30))
    for _ in range(4)
]
BOOK = {"a.txt": "\n\n".join(LINES[:3]), "b.txt": LINES[3]}


def check(desk, name, line):
    marks = "".join("1" if found == "㐃" else "." for found in line)
    Tab(desk, name).decide(desk, "checked", line, accepting(marks))


def share_found(text):
    return sum(text.count(f"㐃{mark}") for mark in crfseg.MARKS) / text.count("㐃")


def test_one_paragraph_teaches_the_book_and_changes_nothing_that_was_decided(tmp_path):
    desk = desk_with(tmp_path, BOOK)
    unlearnt = exported(desk, "b.txt")
    check(desk, "a.txt", LINES[0])
    Tab(desk, "a.txt").decide(desk, "mark", LINES[1][:9], "？")
    first, second, _ = exported(desk, "a.txt").split("\n\n")
    assert first == LINES[0].replace("㐃", "㐃，")
    assert f"{LINES[1][8]}？" in second
    assert share_found(unlearnt) < 0.5 < 0.8 < share_found(exported(desk, "b.txt"))
    assert exported(Desk(tmp_path), "b.txt") == exported(desk, "b.txt")
    (model := tmp_path / "mine.npz").write_bytes(desk.book.export(None, "model")[1])
    assert crfseg.punctuate(LINES[3], model) == exported(desk, "b.txt")
    desk.choices.choose("learning", "")
    assert exported(desk, "b.txt") == unlearnt
    with pytest.raises(crfseg.CrfsegError, match="nothing has been learnt"):
        desk.book.export(None, "model")


def test_it_learns_from_the_latest_checks(tmp_path, monkeypatch):
    monkeypatch.setattr(learning, "MOST_CHARACTERS", len(LINES[3]) + 1)
    desk = desk_with(tmp_path, BOOK)
    for name, number in (("a.txt", 2), ("a.txt", 0), ("b.txt", 3)):
        check(desk, name, LINES[number])
    assert desk.learning.checked_text().passages.strings() == [LINES[3], LINES[0]]


def test_the_page_shows_what_changed_but_the_paragraph_in_hand_stays(start_desk, tabs, tmp_path):
    checked = LINES[0].replace("㐃", "㐃，")
    folder = write_book(tmp_path, {"a.txt": "\n\n".join([checked, *LINES[1:3]])})
    page = tabs.new_page()
    page.goto(start_desk(folder)[1])
    page.locator("#files [aria-current=true]").wait_for()

    def shown():
        return page.locator("#text p").all_text_contents()

    before = shown()
    press(page, "c", at="㐃")
    wait_for(page, "#learnt", "Learnt")
    assert (shown()[:2], share_found(shown()[2]) > 0.8) == (before[:2], True)
    assert download(page).split("\n\n") == shown()
    page.click("#learnt")
    assert page.inner_text("#learnt").endswith(f": {page.locator('#list li').count()}")
    page.locator("#list button").last.click()
    assert share_found(shown()[1]) > 0.8
    all_changed = page.inner_text("#learnt")
    page.select_option("#learning", "")
    expect(page.locator("#learnt")).not_to_have_text(all_changed)
    press(page, at="㐃")
    assert shown() == before
    assert page.locator("#learnt").is_hidden()
