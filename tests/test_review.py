"""The proofreading page, driven in a real browser."""

import json
import re

import numpy as np
import pytest
from browsing import (
    HOSTILE,
    character,
    choose,
    cursor,
    download,
    is_on_screen,
    load,
    press,
)
from conftest import unmarked
from deciding import signs_nest

import crfseg

BARE, MARKED = "孝敬天啟動必以禮", "孝敬天啟，動必以禮。"
TWO = f"{BARE}\n\n君子務本本立而道生"
SOURCES = {
    "plain.txt": f"\ufeff𠮷𠀀\U000e0100 {HOSTILE}\r\n\r\n{BARE}\r\n天地,玄黃。\r\n",
    "kanripo.txt": "#+TITLE: 𠮷\n<pb:KR_001-1a>¶\n𠮷&KR0146;¶\n¶\n孝敬(三人行必/有我師焉)天啟¶\n動必以禮¶\n",
    "tei.xml": "<TEI>\r\n<text><p>𠮷&lt;/script></p><p>孝<hi>敬</hi>天<lb/>啟動必以禮</p><p>天地&#x3002;玄黃。</p></text></TEI>",
}


@pytest.mark.parametrize("name", SOURCES)
def test_correct_undo_reload_export(open_page, name):
    source = SOURCES[name]
    page, machine = open_page(name, source), crfseg.punctuate(source, "fast")
    assert "啟，" in machine
    assert download(page) == machine
    press(page, " ", at="啟")
    press(page, "?", at="孝")
    press(page, "4", at="以")
    page.reload()
    press(page, "z", "a")
    assert download(page) == machine.replace("啟，", "啟").replace("孝", "孝？")
    assert page.evaluate("window.ran") is None


def test_an_editors_mark_can_be_changed_and_authors_are_told_apart(open_page):
    page = open_page("tei.xml", SOURCES["tei.xml"])
    assert character(page, "地").locator("i").get_attribute("class") == "editor"
    assert character(page, "啟").locator("i").get_attribute("class").startswith("machine")
    press(page, "4", at="地")
    assert character(page, "地").locator("i").get_attribute("class") == "corrected"
    press(page, "Delete", at="黃")
    assert "<p>天地；玄黃</p>" in download(page)


def test_a_links_target_takes_no_mark(open_page):
    page = open_page("a.wiki", "[[孝敬]]天啟動必以禮")
    press(page, "1", at="孝")
    assert "markup" in page.inner_text("#message")
    assert download(page).startswith("[[孝敬]]")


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
    press(page, "n", "n", "b")
    assert cursor(page) == doubtful[-1]
    press(page, "z")
    page.click("#more summary")
    page.locator("#threshold").fill("900")
    strict = download(page)
    assert unmarked(strict) == source
    assert len(strict) - len(source) == pytest.approx((result.probabilities >= 0.9).sum(), abs=2)


def test_corrections_are_saved_with_author_and_time_and_loaded(open_page):
    page = open_page("a.txt", BARE)
    page.click("#more summary")
    page.fill("#author", "甲")
    press(page, "1", at="敬")
    saved, corrected = download(page, "#save"), download(page)
    [made] = json.loads(saved)["decisions"]
    assert (made["author"], made["first"], made["value"]) == ("甲", 1, "，")
    assert abs(made["time"] - page.evaluate("Date.now()")) < 600_000
    other = open_page("b.txt", f"{BARE}\n")
    for text, cause in {
        "not JSON": "not a crfseg",
        "{}": "not a crfseg",
        "[1]": "not a crfseg",
        saved.replace('"first":1', '"first":"1"'): "damaged",
        saved.replace('"version":3', '"version":4'): "newer",
        saved.replace(made["draft"], "0" * 16): "another text",
    }.items():
        load(other, text, cause)
    assert download(other).strip() == MARKED
    load(other, f"\ufeff{saved}".encode("utf-16-le"))
    assert download(other).strip() == corrected != MARKED
    press(other, "z")
    assert download(other).strip() == MARKED
    assert "Loaded: 1." in load(other, saved)


def test_a_merge_lists_each_conflict_with_both_readings_and_never_crosses_signs(open_page):
    source = "閻立本畫唐十八學士圖傳於世\n\n" + BARE
    mine, theirs = (
        open_page(name, source + end, threshold=1) for name, end in (("a.txt", ""), ("b.txt", "\n"))
    )
    for page, first, mark in ((mine, "唐", "1"), (theirs, "畫", "2")):
        choose(page, first, "士")
        press(page, "t")
        press(page, mark, at="敬")
    press(theirs, "4", at="必")
    assert "Conflicts: 2" in load(mine, download(theirs, "#save"))
    assert "畫《唐十八學士》" in download(mine)
    assert "孝敬，天啟動必；" in download(mine)
    readings = mine.locator("#conflicts .keep, #conflicts .take").all_inner_texts()
    for reading, expected in zip(readings, ("畫《唐", "《畫唐", "敬，", "敬。"), strict=True):
        assert expected in reading
    mine.locator("#conflicts .take").first.click()
    mine.locator("#conflicts .keep").first.click()
    assert ("本《畫唐十八學士》" in download(mine), signs_nest(download(mine))) == (True, True)
    assert mine.locator("#notice").is_hidden()
    # Their newer file takes back one of their own, and brings back nothing that was settled here.
    press(theirs, "z")
    assert "Loaded: 0. Withdrawn: 1. Conflicts: 0" in load(mine, download(theirs, "#save"))
    assert "孝敬，天啟動必以" in download(mine)


def test_two_tabs_do_not_overwrite_each_other(open_page):
    first, second = open_page("a.txt", BARE), open_page("a.txt", BARE)
    press(first, "1", at="孝")
    second.locator("#text .corrected").wait_for()
    press(second, "1", at="必")
    first.locator("#text .corrected").nth(1).wait_for()
    press(first, "z", "y")
    first.reload()
    assert first.locator("#text .corrected").count() == 2


def test_it_reopens_in_place_in_columns_and_in_chinese(open_page):
    page = open_page("a.txt", BARE)
    page.click("#direction")
    page.click("#language")
    press(page, "ArrowDown")
    page.reload()
    first, second = (character(page, c).bounding_box() for c in "孝敬")
    assert (first["x"], first["y"] < second["y"]) == (second["x"], True)
    assert (page.inner_text("#undo"), page.inner_text(".cursor")) == ("復原", "敬")


def test_a_click_only_moves_the_cursor(open_page):
    page = open_page("a.txt", BARE)
    character(page, "啟").locator("i").click()
    character(page, "敬").dblclick()
    assert (download(page), cursor(page), page.is_disabled("#undo")) == (MARKED, 1, True)
    page.click("#mark-3")
    character(page, "敬").locator("i").click()
    press(page, " ", " ", at="必")
    assert download(page) == "孝敬、天啟，動必以禮。"


def test_checked_text_changes_only_on_purpose_and_unchecking_restores_it(open_page):
    page = open_page("a.txt", TWO)
    press(page, "4", "c", at="敬")
    assert page.inner_text(".cursor") == "君"
    press(page, " ", "7", "h", at="啟")
    assert "Press E" in page.inner_text("#message")
    page.click("#more summary")
    page.locator("#threshold").fill("5")
    assert download(page).startswith("孝敬；天啟，動必以禮。")
    press(page, "z", at="孝")
    press(page, "e", "7", at="必")
    assert download(page).startswith("孝敬；天啟，動必！以禮。")
    press(page, "c")
    standing = [d["kind"] for d in json.loads(download(page, "#save"))["decisions"] if d["stands"]]
    assert standing == ["mark", "mark"]
    assert character(page, "啟").locator("i").get_attribute("class").startswith("machine")
    press(page, "u")
    assert page.inner_text(".cursor") == "君"
    press(page, "Shift+C", "u")
    assert (page.locator("p.checked").count(), page.inner_text("#message")) == (
        2,
        "Every paragraph is checked.",
    )


def test_an_input_method(open_page):
    page = open_page("a.txt", BARE)
    browser = page.context.new_cdp_session(page)

    def key_down(key, code):
        event = {"type": "rawKeyDown", "key": key, "code": code, "windowsVirtualKeyCode": 229}
        browser.send("Input.dispatchKeyEvent", event)

    for key, code in (
        ("Process", "Digit4"),
        ("ArrowRight", "ArrowRight"),
        ("。", "Period"),
        ("ArrowRight", "ArrowRight"),
        ("ˇ", "Digit3"),
    ):
        key_down(key, code)
    corrected = download(page)
    assert corrected.startswith("孝；敬。天、")
    press(page, "f")
    page.evaluate("addEventListener('compositionend', ({ data }) => (window.composed = data))")
    for typed, code in (("b", "KeyB"), ("bi", "KeyI"), ("bi1", "Digit1")):
        key_down("Process", code)
        browser.send(
            "Input.imeSetComposition",
            {"text": typed, "selectionStart": len(typed), "selectionEnd": len(typed)},
        )
    key_down("Enter", "Enter")
    browser.send("Input.insertText", {"text": "必以"})
    key_down("Enter", "Enter")  # Safari sends it after the composition has ended
    assert (page.evaluate("composed"), page.locator("#side").is_hidden()) == ("必以", True)
    press(page, "Enter")
    assert (page.inner_text(".cursor"), download(page)) == ("以", corrected)


def test_signs_are_added_dragged_either_way_and_removed_and_always_nest(open_page):
    page = open_page("a.txt", BARE)
    press(page, "Shift+ArrowRight", "t", "Shift+ArrowRight", "q")
    assert "cross" in page.inner_text("#message")
    choose(page, "動", "孝")
    press(page, "q", "ArrowRight", "ArrowRight", "ArrowRight", "]")
    assert download(page) == page.inner_text("#text") == "「《孝敬》天啟，動必以禮。」"
    for sign, to, expected in (
        ("》", "啟", "「《孝敬天啟》，動必以禮。」"),
        ("《", "天", "「孝敬《天啟》，動必以禮。」"),
        ("《", "敬", "「孝《敬天啟》，動必以禮。」"),
        ("」", "天", "「孝《敬天啟》，動必以禮。」"),
        ("」", "必", "「孝《敬天啟》，動必」以禮。"),
    ):
        page.locator(".sign", has_text=sign).drag_to(character(page, to).locator("> span"))
        assert page.inner_text("#text") == expected
    press(page, "x")
    assert download(page) == "孝《敬天啟》，動必以禮。"


def test_a_page_keeps_its_own_threshold_and_its_own_column(open_page):
    table = f"a,b\n{BARE},{BARE}\n"
    page = open_page("a.csv", table, column="a")
    press(page, "1", at="孝")
    page.click("#more summary")
    page.locator("#threshold").fill("100")
    assert open_page("a.csv", table, column="b").locator("#text .corrected").count() == 0
    assert open_page("a.csv", table, column="a").input_value("#threshold") == "100"
    stricter = open_page("a.csv", table, column="a", threshold=0.9)
    assert stricter.input_value("#threshold") == "900"
    assert stricter.locator("#text .corrected").count() == 1


def test_the_page_of_errors_fits_a_phone(tabs, sample, tmp_path):
    crfseg.report_errors(sample, tmp_path / "errors.html", "fast")
    page = tabs.new_page()
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto((tmp_path / "errors.html").as_uri())
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    page.locator(".context").first.scroll_into_view_if_needed()
    assert is_on_screen(page, ".context")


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
