"""The desk's work on its folder, without a browser."""

import csv
import http.client
import json
import re
import shutil
from urllib.parse import quote, urlsplit

import pytest
from deciding import (
    Tab,
    accepting,
    corrections_file,
    decision,
    desk_with,
    exported,
    stored,
    write_book,
)

from crfseg import CrfsegError
from crfseg.desk.work import Desk

BARE, MARKED = "孝敬天啟動必以禮", "孝敬天啟，動必以禮。"
OTHER, THIRD = "君子務本本立而道生", "有朋自遠方來不亦樂乎"
TWO = f"{BARE}\n\n{OTHER}"


def test_a_copy_takes_no_corrections_and_a_missing_file_keeps_its_own(tmp_path):
    desk = desk_with(tmp_path, {"a.txt": TWO, "b.txt": THIRD})
    Tab(desk, "a.txt").decide(desk, "mark", "孝敬", "；")
    shutil.copy(tmp_path / "a.txt", tmp_path / "a copy.txt")
    (tmp_path / "a.txt").write_text(f"夫{TWO}", encoding="utf-8")
    assert ("敬；" in exported(desk, "a.txt"), "敬；" in exported(desk, "a copy.txt")) == (
        True,
        False,
    )
    (tmp_path / "a copy.txt").unlink()
    (tmp_path / "a.txt").write_text(THIRD * 2, encoding="utf-8")
    assert (desk.listing()["waiting"], "；" in exported(desk, "a.txt")) == ({"a.txt": 1}, False)
    (tmp_path / "b.txt").write_text(f"{THIRD}\n\n{TWO}", encoding="utf-8")
    assert (desk.listing()["waiting"], "敬；" in exported(desk, "b.txt")) == ({}, True)


def test_two_files_that_are_nearly_the_same_are_swapped_with_their_corrections(tmp_path):
    texts = {"a.txt": f"{TWO}\n\n{THIRD}", "b.txt": f"{TWO}\n\n{THIRD}也"}
    desk = desk_with(tmp_path, texts)
    for name, mark in zip(texts, "；！", strict=True):
        Tab(desk, name).decide(desk, "mark", "孝敬", mark)
    write_book(tmp_path, dict(zip(texts, reversed(texts.values()), strict=True)))
    assert [exported(desk, name)[:3] for name in texts] == ["孝敬！", "孝敬；"]
    Tab(desk, "a.txt").decide(desk, "mark", "務", "？")
    assert [exported(Desk(tmp_path), name)[:3] for name in texts] == ["孝敬！", "孝敬；"]


def test_a_tab_from_before_a_renaming_corrects_the_renamed_file(tmp_path):
    desk = desk_with(tmp_path, {"a.txt": TWO})
    stale = Tab(desk, "a.txt")
    (tmp_path / "a.txt").rename(tmp_path / "b.txt")
    Tab(desk, "b.txt").decide(desk, "mark", "孝", "；")
    stale.decide(desk, "mark", "敬", "！")
    assert exported(desk, "b.txt").startswith("孝；敬！")


def test_inserted_text_is_not_checked(tmp_path):
    desk = desk_with(tmp_path, {"a.txt": TWO})
    Tab(desk, "a.txt").decide(desk, "checked", BARE, accepting("..4....7"))
    write_book(tmp_path, {"a.txt": TWO.replace("啟", f"啟{THIRD}")})
    [made] = desk.book.corrected(["a.txt"])
    assert (made.checked_at >= 0).tolist() == [True] * 4 + [False] * 10 + [True] * 4 + [False] * 9
    assert made.result.text.startswith("孝敬天；啟有朋自遠方來，")
    assert made.result.checked == 8 / 27
    assert desk.learning.checked_text().size == 0


def test_a_merge_changes_no_checked_text(tmp_path):
    desk = desk_with(tmp_path, {"a.txt": TWO})
    (tab := Tab(desk, "a.txt")).decide(desk, "checked", BARE, accepting("...1...2"))
    theirs = [
        decision(tab.sheet["draft"], "mark", gap, gap, "？", author="other") for gap in (1, 9)
    ]
    assert desk.merge(corrections_file(tab.sheet["lines"], theirs), "a.txt") == {
        "added": 2,
        "withdrawn": 0,
    }
    [made] = desk.book.corrected(["a.txt"])
    assert made.result.text.startswith(f"{MARKED}\n\n君子？")
    assert [each.first for each in made.conflicts] == [1]


def test_a_cut_off_step_is_dropped_and_other_damage_is_never_written_over(tmp_path):
    desk, history = desk_with(tmp_path, {"a.txt": TWO}), tmp_path / ".crfseg-desk" / "history.jsonl"
    for words in ("孝", "敬"):
        Tab(desk, "a.txt").decide(desk, "mark", words, "；")
    whole = history.read_bytes()
    history.write_bytes(whole[:-30])
    Tab(desk := Desk(tmp_path), "a.txt").decide(desk, "mark", "天", "！")
    assert exported(Desk(tmp_path), "a.txt").startswith("孝；敬天！")
    history.write_bytes(b"\xef\xbb\xbf" + whole.replace(b"\n", b"\r\n") + b"\r\n")
    Tab(desk := Desk(tmp_path), "a.txt").decide(desk, "mark", "天", "！")
    assert exported(Desk(tmp_path), "a.txt").startswith("孝；敬；天！")
    for old, new, cause in (
        (b'"mark"', b'"mark', "line 2 of"),
        (b'"version":2', b'"version":3', "newer"),
    ):
        history.write_bytes(whole.replace(old, new, 1))
        with pytest.raises(CrfsegError, match=cause):
            Desk(tmp_path)


def test_a_history_that_is_replaced_under_a_running_desk_loses_neither_side(tmp_path):
    """So a program that syncs folders does, when the book was also worked on elsewhere."""
    here, there = (desk_with(tmp_path / name, {"a.txt": TWO}) for name in ("here", "there"))
    Tab(here, "a.txt").decide(here, "mark", "孝", "；")
    for words in ("敬", "天"):
        Tab(there, "a.txt").decide(there, "mark", words, "！")
    shutil.rmtree(here.shelf.own())
    shutil.copytree(there.shelf.own(), here.shelf.own())
    Tab(here, "a.txt").decide(here, "mark", "啟", "？")
    assert exported(Desk(tmp_path / "here"), "a.txt").startswith("孝；敬！天！啟？")


def test_the_book_has_added_files_and_is_not_stopped_by_others(tmp_path):
    others = {
        "README.md": "# Notes",
        "scan.pdf": b"%PDF-1",
        "empty.txt": "",
        "t.csv": f"a,b\n1,{BARE}\n",
    }
    desk = desk_with(tmp_path, {"卷二.txt": BARE, "卷十.txt": OTHER, "草稿.txt": BARE} | others)
    desk.add(THIRD.encode(), "補.txt")
    desk.choices.choose_for_file("草稿.txt", "left_out", True)
    write_book(tmp_path, {"Readme.txt": THIRD, "book.html": desk.book.export(None, "html")[1]})
    before = stored(tmp_path)
    rows = desk.book.export(None, "csv")[1].decode("utf-8-sig").splitlines()[1:]
    assert list(dict.fromkeys(row.split(",")[0].lstrip("'") for row in rows)) == [
        "卷二.txt",
        "卷十.txt",
        "+/補.txt",
    ]
    assert {file["name"] for file in desk.listing()["files"] if file["problem"]} == set(others)
    assert all(desk.book.export(None, format)[1] for format in ("docx", "html"))
    assert stored(tmp_path) == before
    desk.choices.choose_for_file("Readme.txt", "left_out", False)
    assert "Readme.txt" in desk.book.names()


def test_a_deleted_model_and_a_moved_edition_give_a_warning_until_they_are_back(
    tmp_path, small_crf
):
    desk = desk_with(
        tmp_path,
        {"a.txt": TWO, "e.txt": "孝敬！天啟動必以禮。\n\n君子務本，本立而道生。", "bad.npz": "x"},
    )
    small_crf.save(tmp_path / "mine.npz")
    desk.choices.choose("model", "mine.npz")
    desk.choices.choose("like", "e.txt")
    with pytest.raises(CrfsegError, match=r"bad\.npz cannot be used"):
        desk.choices.choose("model", "bad.npz")
    for name in ("mine.npz", "e.txt"):
        (tmp_path / name).rename(tmp_path / f".{name}")
    model, edition = Desk(tmp_path).look("a.txt")["warnings"]
    assert ("mine.npz" in model, "e.txt" in edition, "敬！" in exported(desk, "a.txt")) == (
        True,
        True,
        False,
    )
    for name in ("mine.npz", "e.txt"):
        (tmp_path / f".{name}").rename(tmp_path / name)
    assert (desk.look("a.txt")["warnings"], "敬！" in exported(desk, "a.txt")) == ([], True)


def test_an_export_is_refused_if_it_would_differ_from_the_screen(tmp_path):
    desk = desk_with(tmp_path, {"a.txt": BARE})
    shown = {"name": "a.txt", "token": Tab(desk, "a.txt").sheet["token"]}
    assert desk.book.export("a.txt", "text", shown=shown)[1].decode() == MARKED
    desk.choices.choose("marks", "breaks")
    with pytest.raises(CrfsegError, match="has just changed"):
        desk.book.export("a.txt", "text", shown=shown)


def test_only_its_own_page_is_answered_and_only_about_its_folder(start_desk, tmp_path):
    folder = write_book(tmp_path / "book", {"卷二.txt": BARE})
    (tmp_path / "secret.txt").write_text("祕密之事不可告人", encoding="utf-8")
    (folder / "link.txt").symlink_to(tmp_path / "secret.txt")
    address = urlsplit(start_desk(folder)[1])

    def post(action, body, path=address.path, **headers):
        connection = http.client.HTTPConnection(address.hostname, address.port)
        connection.request(
            "POST", path + action, body if isinstance(body, bytes) else json.dumps(body), headers
        )
        response = connection.getresponse()
        return response.status, response.read().decode()

    own = {"name": "卷二.txt"}
    assert (address.hostname, post("look", own)[0]) == ("127.0.0.1", 200)
    assert post("progress", {}) == (200, "{}")
    assert {post("look", own, path)[0] for path in ("/", "/wrong/")} == {403}
    assert post("look", own, Host=f"books.example:{address.port}")[0] == 403
    assert post("look", own, Origin="http://books.example")[0] == 403
    for name in ("../secret.txt", str(tmp_path / "secret.txt"), "link.txt", 3, []):
        assert {post(action, {"name": name})[0] for action in ("look", "columns", "remove")} == {
            400
        }
    assert post("remove", own)[0] == post("rename", own | {"wanted": "b"})[0] == 400
    assert post("choose", {"choice": "model", "value": "../a.npz"})[0] == 400
    assert post("add?name=../../out.txt", BARE.encode())[0] == 200
    assert sorted(path.name for path in tmp_path.iterdir()) == ["book", "secret.txt"]
    assert post("add", b"", **{"Content-Length": str(10**9)})[0] == 413
    for content in (
        b"{}",
        b"[1]",
        b"null",
        b"\xff",
        b'{"format": "crfseg-corrections", "version": 2}',
    ):
        assert post(f"merge?name={quote(own['name'])}", content) == (
            400,
            "it is not a crfseg corrections file, or it is damaged",
        )
    tab = Tab(Desk(folder), own["name"])
    for wrong in (
        {"value": "x"},
        {"first": -1},
        {"draft": "../a"},
        {"bundle": "other"},
        {"time": "now"},
    ):
        assert post("save", tab.message([tab.decision("mark", 1, 1, "，") | wrong]))[0] == 400
    assert {post("save", {"step": step})[0] for step in ({}, [1], None)} == {400}
    assert not (folder / ".crfseg-desk" / "history.jsonl").exists()


def test_a_second_desk_opens_the_first(start_desk, tmp_path):
    first, address = start_desk(write_book(tmp_path, {"a.txt": BARE}))
    second, same = start_desk(tmp_path)
    assert (same, second.wait(), first.poll()) == (address, 0, None)


def test_a_word_list_is_a_choice_and_no_part_of_the_book(tmp_path):
    desk = desk_with(tmp_path, {"a.txt": BARE, "list.txt": "啟動\n", "none.txt": "天"})
    assert exported(desk, "a.txt") == MARKED
    desk.choices.choose("words", "list.txt")
    assert "啟動" in exported(desk, "a.txt")
    assert desk.book.left_out()["list.txt"] == "isWordList"
    with pytest.raises(CrfsegError, match=r"the word list none\.txt cannot be used"):
        desk.choices.choose("words", "none.txt")


def test_the_table_of_names_has_the_model_s_and_the_proofreader_s(tmp_path):
    desk = desk_with(tmp_path, {"a.txt": f"貞觀十四年卒於洛陽\n\n{BARE}"})
    Tab(desk, "a.txt").decide(desk, "person", "孝敬", True)
    name, table = desk.book.export("a.txt", "names")
    rows = csv.DictReader(table.decode("utf-8-sig").splitlines())
    found = {(row["kind"], row["text"], row["year"]) for row in rows}
    assert name == "a.names.csv"
    assert found >= {("date", "貞觀十四年", "640"), ("person", "孝敬", "")}


def test_an_edition_says_whose_each_mark_is(tmp_path):
    desk = desk_with(tmp_path, {"a.txt": TWO, "b.txt": "君子務本，本立而道生。"})
    desk.choices.choose("like", "b.txt")
    Tab(desk, "a.txt").decide(desk, "mark", "孝敬", "！")
    tei = desk.book.export("a.txt", "tei")[1].decode()
    makers = dict(re.findall(r'xml:id="(\w+)"><resp>punctuation</resp><name>(.*?)<', tei))
    by = [makers[key] for key in re.findall(r'<pc resp="#(\w+)"', tei)]
    assert by[:3] == ["proofreader", "crfseg fast", "crfseg fast"]
    assert [name[-5:] for name in by[3:]] == ["b.txt", "b.txt"]
    assert "40% of the marks are from the source or another edition" in tei
