"""The order, contents and colophon of a reading edition, and how a browser shows it."""

import re
from dataclasses import replace

import pytest
from documents import BARE, MARKED, segment, unzipped

from crfseg.batch.book import chapters_among
from crfseg.formats.opening.folders import walk
from crfseg.publishing.chapters import to_chapter
from crfseg.publishing.contents import entries
from crfseg.publishing.writing import Writing

TEXT = "先生年四十七在黃州寓居臨皋亭就東坡築雪堂¶\n自號東坡居士¶\n"


def juan(name, body):
    return to_chapter(segment(f"#+TITLE: 某集\n#+PROPERTY: JUAN {name}\n{body}", "a.txt"))


def contents(*chapters):
    return [(entry.level, entry.block.plain) for entry in entries(chapters) if entry.level]


def test_a_juan_is_headed_by_its_opening_line_or_its_header():
    first = juan(1, f"欽定四庫全書¶\n　東坡集卷一　　　　宋　蘇軾　撰¶\n{TEXT}　¶\n　東坡集卷一¶\n")
    second = juan(12, f"* 雪堂記\n{TEXT}")
    assert contents(first, second) == [(1, "東坡集卷一"), (1, "卷十二"), (2, "雪堂記")]
    assert [block.kind for block in first.blocks[:3]] == ["byline", "heading", "byline"]
    for writing, title in (
        (Writing(format="html"), "某集"),
        (Writing(format="html", title="<甲>"), "&lt;甲&gt;"),
    ):
        assert f"<title>{title}</title>" in writing.bound("html", "raw", [first, second]).decode()


def test_a_closing_title_is_not_run_into_a_full_column():
    columns = "先生年四十七在黃州寓居臨皋亭就東坡築雪堂¶\n" * 3
    assert juan(1, f"{columns}　東坡集卷一¶\n").blocks[-1].plain == "東坡集卷一"


def test_a_table_of_contents_is_not_a_run_of_chapters():
    listed = "".join(f"* {line}\n" for line in ("某集目錄", "卷一", "雪堂記", "卷二", "赤壁賦"))
    assert contents(juan(0, listed), juan(1, TEXT)) == [(1, "某集目錄"), (1, "卷一")]
    whole = juan(1, f"{listed}* 某集卷一\n* 雪堂記\n{TEXT}")
    assert [line for _, line in contents(whole)] == ["某集目錄", "某集卷一", "雪堂記"]


def test_an_edition_says_how_it_was_made():
    result = replace(segment(f"{MARKED}\n{BARE * 3}", "a.txt"), model="mine", checked=0.999)
    page = Writing(format="html").written(result).decode()
    word = unzipped(Writing(format="docx").written(result))["word/document.xml"].decode()
    for edition in (page, word):
        assert re.search(r"by machine.* model mine\. 25% of the marks .* 99% of the text", edition)
        assert "標點由機器添加" in edition


def test_a_book_leaves_out_a_readme_and_earlier_editions(tmp_path):
    result = segment(BARE, "a.txt")
    for format in ("html", "docx", "csv"):
        (tmp_path / f"old.{format}").write_bytes(Writing(format=format).written(result))
    for name in ("Readme.org", "卷一.txt"):
        (tmp_path / name).write_text(BARE, encoding="utf-8")
    found = chapters_among(walk(tmp_path), tmp_path)
    assert [each.name for each in found if not each.skipped] == ["卷一.txt"]


def opened(browser, tmp_path, **screen):
    result = segment(f"孝敬天【{BARE}】啟動必以禮\n" + f"{BARE * 12}\n" * 40, "a.txt")
    (tmp_path / "a.html").write_bytes(Writing(format="html", vertical=True).written(result))
    page = browser.new_page(**screen)
    page.goto((tmp_path / "a.html").as_uri())
    return page


def test_a_copied_note_comes_in_brackets_that_the_page_does_not_show(browser, tmp_path):
    page = opened(browser, tmp_path)
    copied = page.evaluate(
        "getSelection().selectAllChildren(document.querySelector('p')), `${getSelection()}`"
    )
    assert copied.strip() == f"孝敬天（{MARKED}）啟，動必以禮。"
    assert page.locator(".bracket").first.bounding_box()["height"] == 0


def test_columns_open_at_their_title_on_a_phone(browser, tmp_path):
    page = opened(browser, tmp_path, viewport={"width": 390, "height": 800}, is_mobile=True)
    seen = "[visualViewport.offsetLeft, visualViewport.offsetLeft + visualViewport.width]"
    left, right = page.evaluate(seen)
    title = page.evaluate("document.querySelector('h1').getBoundingClientRect().x")
    assert (left < title < right, right - left) == (True, 390)


@pytest.mark.parametrize(
    "turn", [lambda page: page.mouse.wheel(0, 300), lambda page: page.keyboard.press("PageDown")]
)
def test_the_wheel_and_page_down_go_on_through_the_columns(browser, tmp_path, turn):
    page = opened(browser, tmp_path)
    turn(page)
    assert page.wait_for_function("scrollX <= -300", timeout=5000)
