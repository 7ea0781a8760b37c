"""Finding one's way on the proofreading page: pages, searches and like places."""

import re

from browsing import (
    cursor,
    download,
    is_on_screen,
    press,
    wait_for,
)
from conftest import unmarked

BARE = "孝敬天啟動必以禮"


def test_headings_pages_and_search(open_page):
    source = f"#+TITLE: a\n<pb:KR_003-20a>¶\n　　　某集卷一¶\n{BARE}(闕/)¶\n¶\n<pb:KR_003-20b>¶\n君子務本(其一)，本立¶\n"
    page = open_page("a.txt", source)
    assert page.inner_text("p.heading") == "某集卷一"
    assert "禮□" in unmarked(page.inner_text("#text"))
    assert "務本其一，本立" in page.inner_text("#text")
    press(page, "h")
    assert "卷一。¶" in download(page)
    for field, query, found in (
        ("#search", "启，动", "動"),
        ("#search", "003-20b", "君"),
        ("#page", "003-20a", "某"),
    ):
        page.fill(field, query)
        press(page, "Enter")
        assert page.inner_text(".cursor").startswith(found)
    assert "003-20a" in page.inner_text("#status")


def test_a_phrase_is_found_across_a_loss_or_a_note(open_page):
    page = open_page("a.txt", "孝敬天啟（阙）動必以禮君子務本【本者基也基立而後可大成】本立而道生")
    assert page.locator("#text small").count() > 0
    for query in (
        "天啟動必",
        "天啟（阙）動必",
        "天啟□動必",
        "務本本立",
        "務本本者基",
        "大成本立",
        "本【本者基也基立而後可大成】本立",
    ):
        page.fill("#search", query)
        press(page, "Enter")
        assert (page.inner_text("#found"), unmarked(page.inner_text(".cursor"))) == (
            "Places: 1",
            query[-1],
        )


def test_a_search_result_is_on_the_screen_in_columns(open_page, sample):
    paragraphs = sample.passages.strings()[:12]
    page = open_page("a.txt", "\n\n".join(paragraphs))
    page.click("#direction")
    for paragraph in paragraphs[::2]:
        page.fill("#search", paragraph[-12:-4])
        press(page, "Enter")
        assert is_on_screen(page, ".cursor", "#text")
        press(page, "Escape")


def test_like_places_spare_corrections_and_know_a_paragraphs_end(open_page):
    page = open_page("a.txt", "\n\n".join([f"{BARE}也"] * 4 + [f"{BARE}也君子務本也"]))
    press(page, "3", "l", at="敬")
    wait_for(page, "#found", "4")
    press(page, "7", at="敬", number=1)  # after the list was made
    page.click("#tick-none")
    assert page.is_disabled("#accept")
    page.click("#tick-all")
    page.click("#accept")
    wait_for(page, "#message", "corrected: 3")
    assert re.findall("敬(.)", download(page)) == list("、！、、、")
    press(page, "6", "l", at="也")
    wait_for(page, "#found", "Places: 3")


def test_lines_without_chinese_are_shown(open_page):
    page = open_page(
        "a.txt", f"Preface\n\n{BARE}\n\n* * *\n\n{BARE}\n\nThe end", lines="paragraphs"
    )
    shown = [unmarked(text) for text in page.locator("#text p").all_inner_texts()]
    assert shown == ["Preface", BARE, "* * *", BARE, "The end"]


def test_moving_about_a_long_text(open_page, sample):
    page = open_page("a.txt", "\n".join(sample.passages.strings()))
    page.locator("#text").evaluate("text => text.scrollTo(0, 900)")
    press(page, " ")
    assert page.locator("#text .corrected").count() == 0
    press(page, "PageDown")
    assert page.input_value("#page") == "1"
    assert 200 < cursor(page) < 1000
    page.click("#next")
    first = cursor(page)
    press(page, "ArrowUp")
    assert cursor(page) == first - 1
