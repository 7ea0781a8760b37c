"""Sentences that can be cited, and editions for reading."""

import csv
import html
import io
import re
import xml.etree.ElementTree as ET
from itertools import pairwise
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import test_formats
from documents import DRESSES, W, run_of, segment, unzipped, word_file
from hypothesis import given, settings
from hypothesis import strategies as st
from test_text import messy_text

from crfseg.batch.book import natural_order
from crfseg.publishing.chapters import to_chapter
from crfseg.publishing.table import to_csv
from crfseg.publishing.web import to_html
from crfseg.publishing.word import to_docx
from crfseg.text.locating import parse_text

BARE, MARKED = "孝敬天啟動必以禮", "孝敬天啟，動必以禮。"
MANDOKU = """#+TITLE: 某集
<pb:KR1_WYG_003-20a>¶
　　　某集卷一¶
先生年四十七在黃州寓居臨皋亭就東坡築雪¶
<pb:KR1_WYG_003-20b>¶
堂(孝敬天啟/動必以禮)自號東坡居士此其&KR0001;以名¶
也¶
"""


def characters(text):
    return "".join(parse_text(text).passages.strings())


def assert_rows_lead_back(result, source):
    rows, text = result.rows(), result.parsed.original or result.parsed
    assert sum(len(characters(row["text"])) for row in rows) == text.passages.size
    is_note = np.arange(len(text.offsets)) >= text.passages.bounds[text.passages.count - text.notes]
    for row in rows:
        inside = (text.offsets >= row["start"]) & (text.offsets < row["end"])
        found = text.passages.codes[inside & (is_note == (row["kind"] == "note"))]
        assert "".join(map(chr, found)) == characters(row["text"])
    assert text.source == source


@pytest.mark.parametrize("name", [*DRESSES, "wrapped", "mandoku", "tei", "table", "json_lines"])
@settings(max_examples=6)
@given(st.integers(0, 50), st.integers(17, 30), st.sampled_from(["keep", "replace"]))
def test_rows_lead_back_to_their_characters_in_every_format(sample, name, first, width, existing):
    paragraphs = [*sample.passages.strings()[first : first + 2], MARKED]
    if name in DRESSES:
        content, options = DRESSES[name](paragraphs, width), {}
    else:
        content, options = getattr(test_formats, name)(paragraphs, width, "\r\n")
    result = segment(content, name, existing=existing, **options)
    assert_rows_lead_back(result, result.file.source)


@given(
    st.lists(messy_text | st.sampled_from([BARE, f"【{BARE}】", "<&>"]), max_size=5).map("".join)
)
def test_any_text_can_be_cited_and_set(source):
    result = segment(source, "", input_format="plain")
    assert len(result.rows()) == len(result.sentences)
    chapter = to_chapter(result)
    ET.fromstring(unzipped(to_docx("a", [chapter], vertical=False))["word/document.xml"])
    assert b"<&" not in to_html("<&", [chapter], vertical=False)


def test_a_row_has_its_page_kind_and_paragraph():
    frame = pd.DataFrame(segment(MANDOKU, "a.txt", "default").rows())
    assert list(frame) == [
        "file",
        "page",
        "kind",
        "paragraph",
        "start",
        "end",
        "text",
        "doubt",
        "heading",
    ]
    heading, note = (frame[frame.kind == kind].iloc[0] for kind in ("heading", "note"))
    assert heading[["file", "page", "paragraph", "text"]].tolist() == [
        "a.txt",
        "003-20a",
        1,
        "某集卷一",
    ]
    assert (note.page, note.paragraph, note.text) == ("003-20b", 2, MARKED)
    assert MANDOKU[note.start : note.end] == "孝敬天啟/動必以禮"
    assert frame.doubt.between(0, 0.5).all()


@pytest.mark.parametrize(
    ("name", "source"),
    [
        ("a.xml", f'<TEI><p><pb n="1"/>{BARE}</p><pb n="2"/><p>{BARE}</p></TEI>'),
        (
            "a.html",
            f'<p><span role="doc-pagebreak" title="1"/>{BARE}<p><span epub:type="pagebreak" title="2"/>{BARE}',
        ),
        ("a.txt", f"{BARE}\n\f{BARE}"),
    ],
)
def test_pages_are_the_sources_own(name, source):
    assert [row["page"] for row in segment(source, name).rows()] == ["1", "2"]


def test_a_note_that_opens_a_paragraph_is_in_that_one():
    rows = segment(f"{BARE}\n【其二】{BARE}", "a.txt").rows()
    assert [(row["kind"], row["paragraph"]) for row in rows] == [
        ("text", 1),
        ("note", 2),
        ("text", 2),
    ]


def test_a_cell_stays_text_in_a_spreadsheet():
    [row] = segment(f"=1+{BARE}", "@a.txt").rows()
    data = to_csv([row | {"page": page} for page in ("1-2", "007", "12", "3a")])
    assert data.startswith(b"\xef\xbb\xbf")
    rows = list(csv.DictReader(io.StringIO(data.decode("utf-8-sig"))))
    assert (rows[0]["file"], rows[0]["text"][:3]) == ("'@a.txt", "'=1")
    assert [row["page"] for row in rows] == ["'1-2", "'007", "12", "3a"]


def test_a_reading_edition_has_no_markup_and_its_notes_in_place(run, tmp_path):
    (tmp_path / "a.txt").write_text(MANDOKU, encoding="utf-8")
    run("punctuate", "a.txt", "-o", "a.html")
    run("punctuate", "a.txt", "-o", "a.docx", "--vertical")
    page = (tmp_path / "a.html").read_text(encoding="utf-8")
    assert re.search(r'<a href="#(\w+)">某集卷一</a>.*<h2 id="\1">', page, re.DOTALL)
    assert (
        f'築雪<span class="page" role="doc-pagebreak" title="003-20b"></span>堂，<span class="bracket">（</span><small>{MARKED}</small><span class="bracket">）</span>自號'
        in page
    )
    assert '<span class="glyph" title="&amp;KR0001;">所</span>以名也。</p>' in page
    body = ET.fromstring(unzipped((tmp_path / "a.docx").read_bytes())["word/document.xml"])[0]
    shown = html.unescape(re.sub("<[^>]*>", "", re.findall("<p>(.*)</p>", page)[0]))
    assert "".join(body[-2].itertext()).replace("[003-20b]", "") == shown
    assert body[-1].find(f"{{{W}}}textDirection") is not None


def test_footnotes_go_to_their_callouts_and_scanned_spaces_go():
    body = f'<w:p>{run_of("孝 敬 天")}<w:r><w:footnoteReference w:id="7"/></w:r>{run_of("啟動必以禮")}</w:p>'
    for name, content in {
        "a.docx": word_file(body, run_of(BARE)),
        "a.md": f"孝 敬 天[^1]啟動必以禮\n\n[^1]: {BARE}",
    }.items():
        [block] = to_chapter(segment(content, name)).blocks
        assert [stretch[:2] for stretch in block.stretches] == [
            ("孝敬天", False),
            (MARKED, True),
            ("啟，動必以禮。", False),
        ]


def test_natural_order():
    names = [
        "2.txt",
        "10.txt",
        "卷首.txt",
        "卷二上.txt",
        "卷二中.txt",
        "卷二下.txt",
        "卷十.txt",
        "卷十一.txt",
        "卷廿.txt",
        "卷一百.txt",
    ]
    keys = [natural_order(Path(name)) for name in names]
    assert all(first < second for first, second in pairwise(keys))


def test_a_book_is_one_file_in_natural_order_and_never_lacks_one(run, tmp_path):
    (tmp_path / "raw").mkdir()
    for number in (10, 2):
        (tmp_path / f"raw/{number}.txt").write_text(BARE, encoding="utf-8")
    for marks in ("breaks", "typed"):
        run("punctuate", "raw", "--book", "-o", "raw/book.html", "-m", "fast", "--marks", marks)
    page = (tmp_path / "raw/book.html").read_text(encoding="utf-8")
    assert re.findall(r"<(?:h2 id=\S+|p)>(.*?)<", page) == ["2", MARKED, "10", MARKED]
    (tmp_path / "raw/book.html").write_bytes(b"%PDF-")
    with pytest.raises(AssertionError, match="PDF"):
        run("punctuate", "raw", "--book", "-o", "book.csv")
    assert not (tmp_path / "book.csv").exists()


def test_a_suffix_that_contradicts_the_format_is_refused(run, tmp_path):
    (tmp_path / "a.docx").write_bytes(word_file(f"<w:p>{run_of(BARE)}</w:p>"))
    run("punctuate", "a.docx", "-o", "a.txt", fails="no .txt file")
    run("punctuate", "-o", "a.pdf", stdin=BARE, fails="no .pdf file")
    run("punctuate", "-o", "b.docx", "--format", "html", stdin=BARE, fails="does not go into")
    run("punctuate", "--vertical", stdin=BARE, fails="reading edition")
