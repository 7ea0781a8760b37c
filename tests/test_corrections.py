"""Corrections from the command and from Python, and all that earlier releases stored."""

import json
import shutil
from pathlib import Path

import pytest
from browsing import download, load, press
from deciding import Tab, corrections_file, decision, desk_with, exported, stored, write_book

import crfseg
from crfseg.corrections.drafts import Draft
from crfseg.corrections.earlier import digest_of
from crfseg.desk.work import Desk

SAVED = Path(__file__).parent / "saved"
BARE, OTHER = "孝敬天啟動必以禮", "君子務本本立而道生"
# The text that release 0.2.0 had before it, and what it exported.
LINES = [
    BARE,
    "太宗問魏徵曰按漢書云君之所以明者兼聽也",
    OTHER,
    "學而時習之不亦說乎",
    "有朋自遠方來不亦樂乎",
]
EXPORTED = [
    "孝敬；天啟，動必以禮。",
    "太宗問魏徵曰：按《漢書》云：「君之所以明者，兼聽也。」",
    OTHER,
    "學而時習！之，不亦說乎？",
    "有朋自遠方來，不亦樂乎？",
]
SOURCE_2, EXPORT_2 = ("\n\n".join(lines) + "\n" for lines in (LINES, EXPORTED))
# Release 0.1.0 read all of these as plain text, so a title could be corrected too.
SOURCES_1 = {
    "txt": f"𠮷孝敬天啓（啟）動必以禮\r\n\r\n{OTHER}\r\n",
    "html": f'<!doctype html>\n<meta charset="UTF-8">\n<title>孝敬天啟</title>\n<p>𠮷孝<b>敬</b>天啟動必以禮</p>\n<p>{OTHER}</p>\n',
    "md": f"---\ntitle: 孝敬天啟\n---\n# 卷一\n\n𠮷孝**敬**天啟[動必](孔子.png)以禮\n\n{OTHER}\n",
}


@pytest.fixture
def saved(tmp_path):
    lines = f"{BARE}\n{OTHER}"
    made = [("mark", 1, 1, "；"), ("title", 8, 9, True)]
    path = tmp_path / "saved.json"
    path.write_bytes(
        corrections_file(lines, [decision(Draft(lines).digest, *each) for each in made])
    )
    return path


def test_a_saved_file_is_applied_even_to_a_mended_source(saved, run, tmp_path):
    source = f"夫{BARE}\n\n{OTHER}"
    expected = crfseg.punctuate(source, "fast").replace("敬", "敬；").replace("君子", "《君子》")
    assert crfseg.punctuate([source, "嗚呼哀哉"], "fast", corrections=saved)[0] == expected
    assert crfseg.segment(source, "fast", corrections=[saved]).span_rows()[0]["text"] == "君子"
    done = run("punctuate", "-m", "fast", "--corrections", saved, stdin=source)
    assert (done.stdout, done.stderr) == (expected, "")
    with pytest.warns(UserWarning, match="1 with no place"):
        crfseg.punctuate(BARE, "fast", corrections=saved)
    run("punctuate", "-m", "fast", "--corrections", saved, stdin="嗚呼哀哉", fails="another text")
    (tmp_path / "a.txt").write_text(source, encoding="utf-8")
    with pytest.raises(crfseg.CrfsegError, match="not a crfseg corrections"):
        crfseg.punctuate(source, "fast", corrections=tmp_path / "a.txt")
    with pytest.raises(crfseg.CrfsegError, match="not a desk's folder"):
        crfseg.punctuate(source, "fast", corrections=tmp_path)
    summary = crfseg.punctuate_files(
        tmp_path / "a.txt", saved, "fast", corrections=saved, format="text", force=True
    )
    assert "also an input" in summary.failed[tmp_path / "a.txt"]


def test_in_a_folder_a_saved_file_finds_its_text_or_says_that_there_is_none(saved, tmp_path):
    book = write_book(tmp_path / "book", {"a.txt": "嗚呼哀哉"})
    assert list(
        crfseg.punctuate_files(book, tmp_path / "out", "fast", corrections=saved).failed
    ) == [saved]
    write_book(book, {"b.txt": f"{BARE}\n\n{OTHER}"})
    for _ in range(2):
        assert not crfseg.punctuate_files(book, tmp_path / "out", "fast", corrections=saved).failed
    assert (tmp_path / "out" / "b.txt").read_text(encoding="utf-8").startswith("孝敬；")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_that_an_editor_saved_again(saved, encoding):
    text = json.dumps(json.loads(saved.read_bytes()), indent=2, ensure_ascii=False)
    saved.write_text(text, encoding=encoding, newline="\r\n")
    assert crfseg.punctuate(f"{BARE}\n\n{OTHER}", "fast", corrections=saved).startswith("孝敬；")


def test_a_desks_folder_gives_each_file_its_own_and_only_what_changed_is_redone(tmp_path):
    book, out = tmp_path / "book", tmp_path / "out"
    desk = desk_with(book, {"a.txt": BARE, "b.txt": BARE, "c.txt": OTHER})
    for name, words in (("a.txt", "敬"), ("c.txt", "務")):
        Tab(desk, name).decide(desk, "mark", words, "；")
        before = stored(book)
        summary = crfseg.punctuate_files(book, out, "fast", corrections=book, jobs=2)
        assert stored(book) == before
    assert (summary.written, summary.unchanged, summary.remarks) == (1, 2, {})
    for name in ("a.txt", "b.txt", "c.txt"):
        assert (out / name).read_text(encoding="utf-8") == exported(desk, name)
    assert crfseg.punctuate(OTHER, "fast", corrections=book / ".crfseg-desk") == exported(
        desk, "c.txt"
    )


def test_a_page_starts_from_a_desk_and_goes_back_to_it(open_page, tmp_path):
    desk = desk_with(tmp_path / "book", {"a.txt": f"{BARE}\n\n{OTHER}"})
    Tab(desk, "a.txt").decide(desk, "mark", "敬", "；")
    write_book(tmp_path / "book", {"a.txt": f"夫{BARE}\n\n{OTHER}"})
    page = open_page("a.txt", f"夫{BARE}\n\n{OTHER}", corrections=tmp_path / "book")
    assert download(page) == exported(desk, "a.txt")
    press(page, "7", at="敬")
    assert desk.merge(download(page, "#save").encode(), "a.txt") == {"added": 1, "withdrawn": 1}
    assert "敬！" in download(page) == exported(desk, "a.txt")


def test_a_desks_folder_of_version_1_opens_whole_and_stays_as_it_is(tmp_path):
    folder = shutil.copytree(SAVED / "desk-1", tmp_path / "book")
    before, desk = stored(folder), Desk(folder)
    assert exported(desk, "卷一.txt").split() == EXPORTED[:4]
    assert exported(desk, "+/天地玄黃宇宙洪荒.txt").startswith("天地？玄")
    assert desk.listing()["files"][0]["checked"] == 19 / 45
    assert [
        (d.kind, d.value["to"])
        for d in desk.notebook.record("卷一.txt").standing()
        if d.kind == "threshold"
    ] == [("threshold", 600)]
    assert stored(folder) == before
    Tab(desk, "卷一.txt").decide(desk, "mark", "孝敬", "！")
    assert {path: stored(folder)[path] for path in before} == before
    # That release had dropped the correction of this line when the line was cut.
    (folder / "卷一.txt").write_text(SOURCE_2, encoding="utf-8")
    assert exported(Desk(folder), "卷一.txt") == EXPORT_2.replace("敬；", "敬！").replace(
        "朋", "朋、"
    )
    shutil.rmtree(folder / ".crfseg-desk" / "corrections")
    assert exported(Desk(folder), "卷一.txt").startswith("孝敬！")


def test_a_file_of_version_2_opens_whole_and_a_newer_one_replaces_it(open_page, tmp_path):
    old = (SAVED / "corrections-2.json").read_bytes()
    newer = json.loads(old)
    newer["corrections"][0]["offset"] = 0
    newer, expected = json.dumps(newer).encode(), EXPORT_2.replace("孝敬；", "孝；敬")
    assert crfseg.punctuate(SOURCE_2, "fast", corrections=SAVED / "corrections-2.json") == EXPORT_2
    page, desk = open_page("a.txt", SOURCE_2), desk_with(tmp_path / "book", {"a.txt": SOURCE_2})
    for content, result in ((old, EXPORT_2), (newer, expected), (old, EXPORT_2)):
        load(page, content, author="乙")
        desk.merge(content, "a.txt", "乙")
        assert download(page) == exported(desk, "a.txt") == result
    assert (page.input_value("#threshold"), page.locator("p.checked, p.heading").count()) == (
        "600",
        2,
    )
    # Without a name, it may be somebody else's.
    load(page, newer)
    desk.merge(newer, "a.txt")
    assert download(page) == exported(desk, "a.txt") == EXPORT_2.replace("孝", "孝；")


@pytest.mark.parametrize("suffix", SOURCES_1)
def test_a_file_of_version_1_opens_whole(open_page, tmp_path, suffix):
    name, source = f"a.{suffix}", SOURCES_1[suffix]
    old, in_title = (SAVED / f"corrections-1-{suffix}.json").read_bytes(), int(suffix != "txt")
    page, desk = open_page(name, source), desk_with(tmp_path / "book", {name: source})
    assert f"Loaded: {2 + in_title}. Withdrawn: 0. Conflicts: 0. Set aside: {in_title}" in load(
        page, old
    )
    desk.merge(old, name)
    assert download(page) == exported(desk, name)
    assert all(words in page.inner_text("#text") for words in ("孝敬；天", "務？本"))
    [made] = desk.book.corrected([name])
    assert [(each.words[-2:], each.value) for each in made.aside] == [("孝敬", "！")] * in_title
    assert len(json.loads(download(page, "#save"))["decisions"]) == 2 + in_title


def test_a_file_of_version_1_fits_a_page_that_declared_another_encoding(open_page, tmp_path):
    source = f'<html><meta charset="gbk"><p>{BARE}</p></html>'
    old = {
        "format": "crfseg-corrections",
        "version": 1,
        "source": digest_of(source),
        "threshold": 0.5,
        "seen": [],
    }
    old = json.dumps(old | {"corrections": [{"offset": source.index("敬"), "mark": "；"}]}).encode()
    page, desk = (
        open_page("a.html", source.encode("gbk")),
        desk_with(tmp_path / "book", {"a.html": source.encode("gbk")}),
    )
    load(page, old)
    desk.merge(old, "a.html")
    assert "孝敬；天" in download(page) == exported(desk, "a.html")


def test_work_that_earlier_pages_left_in_the_browser(open_page):
    first = json.loads((SAVED / "corrections-1-txt.json").read_bytes())
    left = json.loads((SAVED / "browser-storage-0.2.0.json").read_bytes())
    page = open_page("a.txt", SOURCE_2)
    page.evaluate(
        "(left) => void Object.assign(localStorage, left)",
        left | {f"crfseg:{first['source']}": json.dumps(first)},
    )
    page.reload()
    assert (download(page), page.input_value("#threshold")) == (EXPORT_2, "600")
    press(page, "7", at="敬")
    page.reload()
    assert (download(page), page.locator("#notice").is_hidden()) == (
        EXPORT_2.replace("敬；", "敬！"),
        True,
    )
    assert "孝敬；天" in download(open_page("b.txt", SOURCES_1["txt"]))
