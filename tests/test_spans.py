"""A kind of span is one row of a table, which everything else reads."""

import json
from dataclasses import replace

import pytest
from browsing import choose, download, press
from deciding import Tab, desk_with
from documents import segment, unzipped

from crfseg.publishing.chapters import to_chapter
from crfseg.publishing.table import to_csv
from crfseg.publishing.web import to_html
from crfseg.publishing.word import to_docx
from crfseg.text.kinds import KINDS, QUOTES, TITLES, Kind, signed_kinds
from crfseg.text.locating import parse_text
from crfseg.text.nesting import nested
from crfseg.text.spans import Spans

SOURCE = '<TEI><pb n="3a"/><p>先生乘飛<lb/>雲青翰至，讀海錄而返。</p></TEI>'


@pytest.fixture
def ship(monkeypatch):
    """Add a kind, and return its number."""
    row = Kind(
        name="ship",
        chinese="船名",
        plural="ships",
        letter="v",
        layer=2,
        holds_marks=False,
        tag="objectName",
        underlined=True,
    )
    monkeypatch.setitem(KINDS, number := len(KINDS), row)
    return number


@pytest.fixture
def result(ship):
    read = segment(SOURCE, "a.xml")
    found = Spans.of([(3, 5, ship, 0), (5, 7, ship, 0), (9, 11, TITLES, 0)])
    marks = read.parsed.passages.marks
    return replace(read, marks=marks, spans=nested(found, read.parsed.passages))


def test_the_table_is_well_formed():
    assert list(KINDS) == list(range(len(KINDS)))
    assert set(signed_kinds()) <= {0, 1}
    for field, taken in (("letter", "mhc"), ("name", ["heading", "checked"])):
        values = [*taken, *(getattr(kind, field) for kind in KINDS.values())]
        assert len(set(values)) == len(values)


def test_a_new_kind_is_in_the_table_of_rows_and_not_in_the_source(result):
    rows = result.span_rows()
    assert [(row["kind"], row["text"], row["page"]) for row in rows] == [
        ("ship", "飛雲", "3a"),
        ("ship", "青翰", "3a"),
        ("title", "海錄", "3a"),
    ]
    assert SOURCE[rows[0]["start"] : rows[0]["end"]] == "飛<lb/>雲"
    assert "a.xml,3a,ship,1," in to_csv(rows).decode()
    assert result.text == SOURCE.replace("海錄", "《海錄》")
    assert [sign for _, sign, _ in result.changes] == ["《", "》"]


def test_a_new_kind_is_in_the_reading_editions(result):
    chapters = [to_chapter(result)]
    page = to_html("", chapters, vertical=False).decode()
    assert '先生乘<u class="ship">飛雲</u><u class="ship">青翰</u>至，讀《海錄》而返。' in page
    word = unzipped(to_docx("", chapters, vertical=False))["word/document.xml"].decode()
    assert '<w:u w:val="single"/></w:rPr><w:t xml:space="preserve">飛雲</w:t>' in word


def test_an_underline_leaves_out_the_marks_and_signs_at_its_ends(result, ship):
    marks = result.marks.copy()
    marks[10] = 1
    spans = Spans.of([(9, 11, ship, 0), (9, 11, TITLES, 0)])
    page = to_html("", [to_chapter(replace(result, marks=marks, spans=spans))], vertical=False)
    assert '讀《<u class="ship">海錄</u>》，而' in page.decode()


@pytest.mark.parametrize(
    ("found", "kept"),
    [
        ([(0, 2), (1, 3)], [(0, 2)]),  # one layer never overlaps
        ([(2, 5)], []),  # over a mark
        ([(4, 6)], []),  # into the text's own title
        ([(5, 7), (8, 10)], [(5, 7), (8, 10)]),  # in that title, and all of a new quotation
        ([(7, 9)], []),  # into that quotation
    ],
)
def test_a_new_kind_nests_as_its_row_says(ship, found, kept):
    passages = parse_text("甲乙丙丁，戊《己庚》辛壬癸。").passages
    spans = nested(Spans.of([(8, 10, QUOTES, 0), *((*f, ship, 0) for f in found)]), passages)
    spans = spans.take(spans.kinds == ship)
    assert list(zip(spans.starts, spans.ends, strict=True)) == kept


def test_a_new_kind_is_corrected_at_the_desk(ship, tmp_path):
    desk = desk_with(tmp_path, {"a.xml": SOURCE})
    Tab(desk, "a.xml").decide(desk, "ship", "飛雲", True)
    assert '<u class="ship">飛雲</u>' in desk.book.export("a.xml", "html")[1].decode()


def test_a_new_kind_is_added_retyped_dragged_hidden_and_removed_on_the_page(
    ship, open_page, monkeypatch
):
    """The second one's letter is the key of something else."""
    monkeypatch.setitem(KINDS, len(KINDS), replace(KINDS[ship], name="horse", letter="p"))
    page = open_page("a.xml", SOURCE, threshold=1)

    def saved():
        own = (each for each in json.loads(download(page, "#save"))["decisions"] if each["stands"])
        return [(each["kind"], each["first"], each["last"]) for each in own if each["value"]]

    choose(page, "飛", "雲")
    page.click("[data-kind=ship]")
    assert (page.locator(".underlined").all_inner_texts(), saved()) == (
        ["飛", "雲"],
        [("ship", 3, 4)],
    )
    press(page, "Shift+P")
    box = page.locator(".handle").last.bounding_box()
    page.mouse.move(box["x"], box["y"] + box["height"] / 2)
    page.mouse.down()
    page.locator("[data-gap='6']").hover()
    page.mouse.up()
    assert saved() == [("horse", 3, 6)]
    page.locator("#underlines").dispatch_event("click")
    assert page.locator(".underlined").count() == 0
    page.locator("#underlines").dispatch_event("click")
    press(page, "x")
    assert (page.locator(".underlined").count(), saved()) == (0, [])
