"""The proofreading page, driven in a real browser."""

import hashlib
import json
import re

import numpy as np
import pytest
import test_documents
from conftest import unmarked

import crfseg

BARE, MARKED = "孝敬天啟動必以禮", "孝敬天啟，動必以禮。"
HOSTILE = "</script><script>window.ran = 1</script><img src=x onerror='window.ran = 1'><!--"
SOURCES = {
    "plain.txt": f"\ufeff𠮷𠀀\U000e0100 {HOSTILE}\r\n\r\n{BARE}\r\n天地,玄黃。\r\n",
    "kanripo.txt": "#+TITLE: 𠮷\n<pb:KR_001-1a>¶\n𠮷&KR0146;¶\n¶\n孝敬(三人行必/有我師焉)天啟¶\n動必以禮¶\n",
    "tei.xml": "<TEI>\r\n<text><p>𠮷&lt;/script></p><p>孝<hi>敬</hi>天<lb/>啟動必以禮</p><p>天地&#x3002;玄黃。</p></text></TEI>",
}


@pytest.fixture
def open_page(browser, tmp_path):
    context, errors = browser.new_context(locale="en-GB"), []

    def open_page(name, source, **options):
        (tmp_path / name).write_bytes(source if isinstance(source, bytes) else source.encode())
        crfseg.review_page(tmp_path / name, tmp_path / f"{name}.html", "fast", **options)
        page = context.new_page()
        page.on("pageerror", lambda error: errors.append(error))
        page.goto((tmp_path / f"{name}.html").as_uri())
        return page

    yield open_page
    context.close()
    assert errors == []


def download(page, button):
    return download_bytes(page, button).decode()


def download_bytes(page, button):
    with page.expect_download() as started:
        page.locator(button).dispatch_event("click")
    return started.value.path().read_bytes()


def cursor(page):
    return int(page.locator(".cursor").get_attribute("data-gap"))


def character(page, text):
    return page.locator("[data-gap]", has_text=text).first


def load(page, text):
    page.set_input_files(
        "#file", {"name": "a.json", "mimeType": "application/json", "buffer": text.encode()}
    )


@pytest.mark.parametrize("name", SOURCES)
def test_correct_undo_reload_export(open_page, name):
    source = SOURCES[name]
    page, machine = open_page(name, source), crfseg.punctuate(source, "fast")
    assert "啟，" in machine
    assert download(page, "#export") == machine

    character(page, "啟").click()
    page.keyboard.press(" ")
    character(page, "孝").click()
    page.keyboard.press("?")
    character(page, "以").click()
    page.keyboard.press("z")
    page.keyboard.type("abc")
    page.reload()
    assert download(page, "#export") == machine.replace("啟，", "啟").replace("孝", "孝？")
    assert page.evaluate("window.ran") is None


def test_an_editors_mark_can_be_changed_and_authors_are_told_apart(open_page):
    page = open_page("tei.xml", SOURCES["tei.xml"])
    assert character(page, "地").locator("i").get_attribute("class") == "editor"
    assert character(page, "啟").locator("i").get_attribute("class").startswith("machine")
    character(page, "地").click(modifiers=["Shift"])
    page.keyboard.press("4")
    assert character(page, "地").locator("i").get_attribute("class") == "corrected"
    character(page, "黃").click()
    page.keyboard.press("Delete")
    assert "<p>天地；玄黃</p>" in download(page, "#export")


def test_the_slider_and_the_doubts(open_page, sample):
    source = "\n".join(sample.passages.strings())
    page, result = open_page("long.txt", source), crfseg.load("fast").segment(source)
    doubtful = np.flatnonzero(abs(result.probabilities - 0.5) < 0.349)
    left = int(re.search(r"doubts left: (\d+)", page.inner_text("#status"))[1])
    assert left == pytest.approx(len(doubtful), rel=0.02)
    seen = []
    for key in "nnnppp":
        page.keyboard.press(key)
        seen.append(cursor(page))
    assert seen == doubtful[[0, 1, 2, 1, 0, -1]].tolist()
    page.click("#confirm")
    assert f"doubts left: {left - 1}" in page.inner_text("#status")
    page.keyboard.press("z")
    page.click("#more summary")
    page.locator("#threshold").fill("900")
    strict = download(page, "#export")
    assert unmarked(strict) == source
    assert len(strict) - len(source) == pytest.approx((result.probabilities >= 0.9).sum(), abs=2)


def test_corrections_are_saved_and_loaded(open_page):
    page = open_page("a.txt", BARE)
    character(page, "敬").click()
    saved, corrected = download(page, "#save"), download(page, "#export")
    assert json.loads(saved)["version"] == 2
    assert [correction["offset"] for correction in json.loads(saved)["corrections"]] == [1]
    page.keyboard.press("Control+z")
    assert download(page, "#export") == MARKED
    for text, cause in {
        "not JSON": "not a crfseg",
        saved.replace('"version":2', '"version":3'): "newer",
        saved.replace('"source":"', '"source":"0'): "another text",
    }.items():
        load(page, text)
        page.locator("#message", has_text=cause).wait_for()
    load(page, saved)
    page.locator("#text .corrected").wait_for()
    assert download(page, "#export") == corrected != MARKED


def test_two_tabs_do_not_overwrite_each_other(open_page):
    first, second = open_page("a.txt", BARE), open_page("a.txt", BARE)
    character(first, "孝").click()
    second.locator("#text .corrected").wait_for()
    character(second, "必").click()
    first.locator("#text .corrected").nth(1).wait_for()
    first.keyboard.press("z")
    first.keyboard.press("y")
    first.reload()
    assert first.locator("#text .corrected").count() == 2


def test_vertical_and_chinese(open_page):
    page = open_page("a.txt", BARE)
    page.click("#direction")
    page.click("#language")
    page.keyboard.press("ArrowDown")
    page.reload()
    first, second = (character(page, c).bounding_box() for c in "孝敬")
    assert (first["x"], first["y"] < second["y"]) == (second["x"], True)
    assert (page.inner_text("#undo"), page.inner_text(".cursor")) == ("復原", "敬")


def test_corrections_of_version_1_load_and_drop_no_newer_one(open_page):
    source = "孝敬天啓（啟）動必以禮"
    page = open_page("a.txt", source)
    character(page, "孝").click()
    page.keyboard.press("4")
    old = {"format": "crfseg-corrections", "version": 1, "threshold": 0.5, "seen": [1]}
    old["source"] = hashlib.sha256(source.encode()).hexdigest()
    old["corrections"] = [{"offset": 0, "mark": "？"}, {"offset": 5, "mark": "！"}]
    load(page, json.dumps(old))
    page.locator("#message", has_text="kept: 1").wait_for()
    assert download(page, "#export") == "孝；敬天啓（啟）！動必以禮。"


def test_clicks(open_page):
    page = open_page("a.txt", BARE)
    character(page, "啟").locator("i").click()
    character(page, "敬").dblclick()
    assert (download(page, "#export"), page.locator("#text .corrected").count()) == (MARKED, 0)
    character(page, "必").click(position={"x": 2, "y": 10})
    assert download(page, "#export") == "孝敬天啟，動，必以禮。"


def test_keys_through_an_input_method(open_page):
    page = open_page("a.txt", BARE)
    for key, code in (("Process", "Digit4"), ("ArrowRight", "ArrowRight"), ("。", "Period")):
        page.locator("#text").dispatch_event("keydown", {"key": key, "code": code})
    assert download(page, "#export").startswith("孝；敬。")


def test_signs_are_added_moved_and_removed_and_always_nest(open_page):
    page = open_page("a.txt", BARE)
    for key in ("Shift+ArrowRight", "t", "Shift+ArrowRight", "q"):
        page.keyboard.press(key)
    assert "cross" in page.inner_text("#message")
    character(page, "孝").click(modifiers=["Shift"])
    for key in ["Shift+ArrowRight"] * 4 + ["q", "ArrowRight", "ArrowRight", "ArrowRight", "]"]:
        page.keyboard.press(key)
    assert download(page, "#export") == page.inner_text("#text") == "「《孝敬》天啟，動必以禮。」"
    page.keyboard.press("x")
    assert download(page, "#export") == "《孝敬》天啟，動必以禮。"


@pytest.mark.parametrize("name", ["a.docx", "a.wiki"])
def test_the_page_exports_what_the_command_writes(open_page, sample, name):
    paragraphs = [
        *sample.passages.strings()[:9],
        "太宗問魏徵曰何謂為明君暗君徵對曰按漢書云君之所以明者兼聽也",
    ]
    source = test_documents.DRESSES[name](paragraphs, 3)
    ours = download_bytes(open_page(name, source, marks="full"), "#export")
    theirs = test_documents.segment(source, name, marks="full").to_bytes()
    read = test_documents.unzipped if name == "a.docx" else bytes.decode
    assert read(ours) == read(theirs)


def test_headings_pages_and_search(open_page):
    source = f"#+TITLE: a\n<pb:KR_003-20a>¶\n　　　某集卷一¶\n{BARE}(闕/)¶\n¶\n<pb:KR_003-20b>¶\n君子務本(其一)，本立¶\n"
    page = open_page("a.txt", source)
    assert page.inner_text("p.heading") == "某集卷一"
    assert "禮□" in unmarked(page.inner_text("#text"))
    assert "務本其一，本立" in page.inner_text("#text")
    page.keyboard.press("h")
    assert "卷一。¶" in download(page, "#export")
    for query, found in (("启，动", "動"), ("003-20b", "君")):
        page.fill("#search", query)
        page.keyboard.press("Enter")
        assert page.inner_text(".cursor").startswith(found)
    assert "003-20b" in page.inner_text("#status")


def test_moving_about_a_long_text(open_page, sample):
    page = open_page("a.txt", "\n".join(sample.passages.strings()))
    page.locator("#text").evaluate("text => text.scrollTo(0, 900)")
    page.keyboard.press(" ")
    assert page.locator("#text .corrected").count() == 0
    page.keyboard.press("PageDown")
    assert page.input_value("#page") == "1"
    assert 200 < cursor(page) < 1000
    page.click("#next")
    first = cursor(page)
    page.keyboard.press("ArrowUp")
    assert cursor(page) == first - 1


def test_a_page_keeps_its_own_threshold_and_its_own_column(open_page):
    table = f"a,b\n{BARE},{BARE}\n"
    page = open_page("a.csv", table, column="a")
    character(page, "孝").click()
    page.locator("#threshold").evaluate(
        "e => { e.value = 100; e.dispatchEvent(new Event('input')) }"
    )
    assert open_page("a.csv", table, column="b").locator("#text .corrected").count() == 0
    stricter = open_page("a.csv", table, column="a", threshold=0.9)
    assert (stricter.input_value("#threshold"), stricter.locator("#text .corrected").count()) == (
        "900",
        1,
    )


def test_the_commands(run, tmp_path):
    (tmp_path / "a.txt").write_text(BARE, encoding="utf-8")
    for _ in range(2):
        run("review", "a.txt", "-o", "page.html", "--marks", "breaks")
    record = {"id": "<b>", "text": "孝，敬天啟動必以禮。"}
    (tmp_path / "gold.jsonl").write_text(json.dumps(record), encoding="utf-8")
    run("review", "a.txt", "-o", "gold.jsonl", fails="not a crfseg page")
    run("evaluate", "gold.jsonl", "--errors", "errors.html")
    page = (tmp_path / "errors.html").read_text(encoding="utf-8")
    for part in (
        "False breaks 誤斷: 1",
        "Model 模型: default",
        "孝，敬天啟<del>，</del>動",
        "孝<ins>，</ins>敬",
        "&lt;b&gt;",
        "<svg",
    ):
        assert part in page
    assert "after 啟 (4)" in run("explain", BARE).stdout
    assert len(run("explain", "--top", 5).stdout.splitlines()) == 5


def test_explanations():
    corpus = crfseg.Corpus.from_texts(["甲乙也。乙丙甲也。丙也。甲丙乙丙也。\n" * 20])
    model = crfseg.train(corpus, crfseg.CRF(crfseg.features.Window(1), labels="mo"))
    name, weight = model.explain("丙甲也乙", 2)[0]
    assert (name, weight > 0) == ("w[0]=也", True)
    assert model.strongest_features(1) == [(name, pytest.approx(weight))]


def test_notebook_conveniences():
    shown = crfseg.load().segment(f"a<1 {BARE}")._repr_html_()
    assert "a&lt;1" in shown
    assert 'title="1.00">。' in shown
    pandas = pytest.importorskip("pandas")
    series = pandas.Series([BARE, None, f"{BARE}\n{BARE}"], index=[5, 5, 7], name="text")
    expected = pandas.Series([MARKED, None, f"{MARKED}\n{MARKED}"], index=[5, 5, 7], name="text")
    pandas.testing.assert_series_equal(crfseg.punctuate(series), expected)
    assert series.iloc[0] == BARE
