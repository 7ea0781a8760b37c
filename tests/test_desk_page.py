"""The desk, as its own process and in a real browser."""

import pytest
from browsing import (
    HOSTILE,
    character,
    choose,
    download,
    download_bytes,
    is_on_screen,
    load,
    press,
    upload,
    wait_for,
)
from deciding import write_book
from documents import run_of, unzipped, word_file

BARE, MARKED = "孝敬天啟動必以禮", "孝敬天啟，動必以禮。"
TWO = f"{BARE}\n\n{BARE}也"


@pytest.fixture
def folder(tmp_path):
    return write_book(tmp_path / "book", {"卷二.txt": TWO, "卷十.txt": TWO})


@pytest.fixture
def visit(tabs):
    def visit(address, context=tabs):
        page = context.new_page()
        page.goto(address)
        page.locator("#files [aria-current=true]").wait_for()
        return page

    return visit


@pytest.fixture
def page(start_desk, visit, folder):
    return visit(start_desk(folder)[1])


def open_file(page, name):
    page.locator("#files button", has_text=name).click()
    wait_for(page, "#files [aria-current=true]", name)


def test_after_a_kill_the_tab_goes_on_and_sends_what_it_had_queued(
    start_desk, visit, folder, browser
):
    process, address = start_desk(folder)
    page, closed = visit(address), visit(address)
    page.click("#direction")
    page.click("#language")
    press(page, "4", "c", at="必")
    wait_for(page, "#files", "47%")
    process.kill()
    process.wait()
    press(page, "6", "ArrowDown", at="孝", number=1)
    wait_for(page, "#warning", "1 步未儲存")
    press(page, "ArrowDown")
    assert page.locator("#warning").is_visible()
    press(closed, "7", at="以", number=1)
    closed.close()
    assert (folder / "卷二.txt").read_text(encoding="utf-8") == TWO
    (folder / "卷二.txt").write_text(f"夫孝敬天启動必以禮\n\n{BARE}也", encoding="utf-8")
    assert start_desk(folder)[1] == address
    wait_for(page, "#text", "夫")
    visit(address).close()
    exported = download(page)
    assert all(words in exported for words in ("孝敬天启，動必；以禮。\n\n孝？敬", "以！禮"))
    assert (page.locator("#warning").is_hidden(), page.inner_text(".cursor")) == (True, "天")
    with page.expect_response("**/bookmark?*"):
        press(page, "ArrowDown")
    # Another browser has nothing but what is on the disk.
    with browser.new_context(locale="en-GB") as context:
        page = visit(address, context)
        assert (page.inner_text("#direction"), page.inner_text(".cursor")[0]) == ("橫排", "啟")
        open_file(page, "卷十")
        page.select_option("#marks", "breaks")
        wait_for(page, "#text", "啟。動")
        open_file(page, "卷二")
        press(page, "z", "z", "z")
        assert "孝敬天启。動必；以禮。\n\n孝敬天啟。動必以禮" in download(page)


def test_the_rescue_after_an_outage_brings_back_no_old_mark(start_desk, visit, folder):
    process, address = start_desk(folder)
    page = visit(address)
    press(page, "4", at="敬")
    press(page, "4", at="必")
    download(page)
    process.kill()
    process.wait()
    press(page, "z")
    press(page, "7", at="敬")
    rescue = download(page, "#save")
    (folder / ".crfseg-desk" / "address.json").unlink()
    (folder / "卷二.txt").write_text(f"{TWO}哉", encoding="utf-8")
    page = visit(start_desk(folder)[1])
    assert "Loaded: 1. Withdrawn: 2. Conflicts: 0" in load(page, rescue)
    assert download(page).startswith("孝敬！天啟，動必以禮。")
    press(page, "z")
    assert download(page).startswith("孝敬；天啟，動必；以禮。")
    load(page, "[1]", "not a crfseg")


def test_a_stale_tab_overwrites_nothing_and_exports_what_it_shows(page, visit):
    stale = visit(page.url)
    stale.route("**/look?*", lambda route: route.abort())
    press(page, "4", at="敬")
    press(page, "Delete", at="啟")
    page.select_option("#marks", "breaks")
    wait_for(page, "#text p >> nth=1", "啟。動")
    assert stale.inner_text("#text p") == MARKED
    press(stale, "c")
    wait_for(page, "p.checked", "孝敬；天啟動必以禮。")
    stale.unroute("**/look?*")
    assert download(stale).split() == stale.inner_text("#text").split() == download(page).split()
    assert "啟。動" in stale.inner_text("#text")


def test_a_source_is_mended_cut_and_renamed_while_it_is_open(page, folder):
    source = folder / "卷二.txt"
    (folder / "卷十.txt").unlink()
    page.route("**/look?*", lambda route: route.abort())
    source.write_text(f"夫{TWO}\n\n君子務本本立而道生", encoding="utf-8")
    press(page, "4", at="敬")
    page.unroute("**/look?*")
    wait_for(page, "#text", "夫")
    press(page, "7", at="務")
    assert ("敬；" in download(page), "務！" in download(page)) == (True, True)
    source.write_text(f"夫{TWO}", encoding="utf-8")
    page.locator("#notice", has_text="Set aside: 1").click()
    assert "君子務！本" in page.inner_text("#aside li")
    source.write_text(f"君子務本本立而道生\n\n夫{TWO}", encoding="utf-8")
    wait_for(page, "#text", "務！")
    source.rename(folder / "卷一.txt")
    wait_for(page, "#name", "卷一")
    assert (download(page).count("！"), download(page).count("；")) == (1, 1)


def test_files_are_added_renamed_replaced_removed_and_left_out(page, folder):
    page.fill("#paste", f"君子務本本立而道生 {HOSTILE}")
    page.click("#add")
    wait_for(page, "#files [aria-current=true]", "+/君子")
    press(page, "7", at="務")
    page.on("dialog", lambda dialog: dialog.accept("補遺"))
    page.click("#rename")
    wait_for(page, "#files [aria-current=true]", "+/補遺.txt")
    upload(page, "#replacement", **{"x.txt": "子曰君子務本本立而道生"})
    wait_for(page, "#text", "曰")
    assert "務！" in download(page)
    word = word_file(f"<w:p>{run_of(BARE)}</w:p>")
    upload(
        page,
        "#upload",
        **{"a.pdf": b"%PDF-", "<b>.docx": word, "b.txt": "Latin", "t.csv": f"id,正文\n1,{BARE}\n"},
    )
    wait_for(page, "#warning", "a.pdf: it is a PDF")
    assert "b.txt: " in page.inner_text("#warning")
    assert MARKED in unzipped(download_bytes(page, "#export"))["word/document.xml"].decode()
    page.click("#discard-file")
    wait_for(page, "#files [aria-current=true]", "卷二")
    assert (folder / ".crfseg-desk" / "removed" / "_b_.docx").read_bytes() == word
    page.uncheck("#in-book")
    wait_for(page, ".left-out", "卷二")
    open_file(page, "t.csv")
    page.select_option("#column", "正文")
    wait_for(page, "#text", MARKED)
    (folder / "scan.pdf").write_bytes(b"%PDF-")
    page.select_option("#export-as", "book:csv")
    names = {row.split(",")[0].lstrip("'") for row in download(page).splitlines()[1:]}
    assert names == {"卷十.txt", "+/補遺.txt", "+/t.csv"}
    assert all(
        words in page.inner_text("#message")
        for words in ("卷二.txt: you left", "scan.pdf: it is a PDF")
    )
    assert page.evaluate("window.ran") is None


def test_like_places_and_search_go_through_the_book(page):
    open_file(page, "卷十")
    press(page, "7", at="敬")
    open_file(page, "卷二")
    press(page, "3", "l", at="敬")
    wait_for(page, "#found", "2")
    page.check("#here-only")
    wait_for(page, "#found", "1")
    page.uncheck("#here-only")
    wait_for(page, "#found", "2")
    page.click("#accept")
    wait_for(page, "#message", "corrected: 2")
    page.select_option("#export-as", "book:html")
    assert [download(page).count(words) for words in ("敬、天", "敬！天")] == [3, 1]
    page.reload()
    page.locator("#undo:enabled").click()
    page.select_option("#export-as", "book:html")
    assert [download(page).count(words) for words in ("敬、天", "敬！天")] == [1, 1]
    page.fill("#search", "以礼也")
    press(page, "Enter")
    page.locator("#list button", has_text="卷十").click()
    wait_for(page, "#name", "卷十")
    wait_for(page, ".cursor", "也")
    assert page.locator("#list li").count() == 2


def test_the_bars_fit_1024_pixels_and_show_what_applies(page):
    page.set_viewport_size({"width": 1024, "height": 700})
    heights = {page.locator("#text").bounding_box()["height"]}

    def shown():
        heights.add(page.locator("#text").bounding_box()["height"])
        ids = page.locator(":is(header, footer) [id]:visible").evaluate_all(
            "all => all.map(({ id }) => id)"
        )
        assert all(is_on_screen(page, f"#{each}") for each in ids)
        return set(ids)

    for _language in range(2):
        assert shown() & {"legend", "mark-1", "kind-title", "unpair"} == {"legend", "mark-1"}
        choose(page, "孝", "敬")
        assert shown() & {"mark-1", "kind-title", "check"} == {"kind-title"}
        press(page, "t", "4")
        assert shown() >= {"mark-1", "unpair", "alike"}
        press(page, "z", "z")
        page.click("#language")
    assert len(heights) == 1
    looks = (
        "i => ['borderBlockEndWidth', 'backgroundColor'].map((name) => getComputedStyle(i)[name])"
    )
    assert character(page, "禮").locator("i").evaluate(looks) == ["0px", "rgba(0, 0, 0, 0)"]
