"""The proofreading page, driven in a real browser."""

import json
import shutil

import pytest
from conftest import unmarked

import crfseg

BARE, MARKED = "孝敬天啟動必以禮", "孝敬天啟，動必以禮。"
HOSTILE = "</script><script>window.ran = 1</script><img src=x onerror='window.ran = 1'><!--"
SOURCES = {
    "plain.txt": f"\ufeff𠮷𠀀\U000e0100 {HOSTILE}\r\n\r\n{BARE}\r\n天地,玄黃。\r\n",
    "kanripo.txt": "#+TITLE: 𠮷\n<pb:KR_001-1a>¶\n𠮷&KR0146;¶\n¶\n孝敬(三人行必/有我師焉)天啟¶\n動必以禮¶\n",
    "tei.xml": "<TEI>\r\n<text><p>𠮷&lt;/script></p><p>孝<hi>敬</hi>天<lb/>啟動必以禮</p><p>天地&#x3002;玄黃。</p></text></TEI>",
}


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    if not (path := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("Chromium is not installed")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=path)


@pytest.fixture
def open_page(browser, tmp_path):
    context, errors = browser.new_context(locale="en-GB"), []

    def open_page(name, source, **options):
        (tmp_path / name).write_bytes(source.encode())
        crfseg.review_page(tmp_path / name, tmp_path / f"{name}.html", "fast", **options)
        page = context.new_page()
        page.on("pageerror", lambda error: errors.append(error))
        page.goto((tmp_path / f"{name}.html").as_uri())
        return page

    yield open_page
    context.close()
    assert errors == []


def download(page, button):
    with page.expect_download() as started:
        page.click(button)
    return started.value.path().read_bytes().decode()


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
    assert "<p>天地；玄黃</p>" in download(page, "#export")


def test_the_slider_and_the_doubts(open_page, sample):
    source = "\n".join(sample.passages.strings())
    page, result = open_page("long.txt", source), crfseg.load("fast").segment(source)
    seen = []
    for _ in range(5):
        page.keyboard.press("n")
        seen.append(int(page.locator(".cursor").get_attribute("data-gap")))
    assert len(set(seen)) == 5
    assert abs(result.probabilities[seen] - 0.5).max() < 0.02
    page.locator("#threshold").fill("900")
    strict = download(page, "#export")
    assert unmarked(strict) == source
    assert len(strict) - len(source) == pytest.approx((result.probabilities >= 0.9).sum(), abs=2)


def test_corrections_are_saved_and_loaded(open_page):
    page = open_page("a.txt", BARE)
    character(page, "敬").click()
    saved, corrected = download(page, "#save"), download(page, "#export")
    assert json.loads(saved)["version"] == 1
    assert [correction["offset"] for correction in json.loads(saved)["corrections"]] == [1]
    page.keyboard.press("Control+z")
    assert download(page, "#export") == MARKED
    for text, cause in {
        "not JSON": "not a crfseg",
        saved.replace('"version":1', '"version":2'): "newer",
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
        "False breaks: 1",
        "孝，敬天啟<mark>，</mark>動",
        "孝<mark>，</mark>敬",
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
