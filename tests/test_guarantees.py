"""For every reader: no character is lost without a reason, and no mark breaks the markup."""

import csv
import io
import json
import re
import xml.etree.ElementTree as ET
from collections import Counter
from dataclasses import replace
from html.parser import HTMLParser

import pytest
from conftest import unmarked
from documents import BARE, MARKED, W, run_of, segment, unzipped, word_file, zipped
from generated import DOCUMENTS
from hypothesis import given, settings
from hypothesis import strategies as st

import crfseg
from crfseg.errors import CrfsegError, InputError
from crfseg.formats import catalogue
from crfseg.formats.readers.markdown import markdown_structure
from crfseg.formats.readers.wikitext import wikitext_structure
from crfseg.publishing.chapters import to_chapter
from crfseg.text.edits import Edits
from crfseg.text.kinds import TITLES
from crfseg.text.spans import Spans

HAN = re.compile("[\u3400-\u9fff]")
LONG = "學而時習之不亦說乎有朋自遠方來"


class Events(HTMLParser):
    def __init__(self, page):
        super().__init__()
        self.found = []
        self.handle_starttag = self.handle_endtag = self.handle_comment = self.note
        self.feed(page)
        self.close()

    def note(self, *event):
        self.found.append(event)


def tree(document):
    return [
        (e.tag, {k: v for k, v in e.items() if k != "CONTENT"}, len(e))
        for e in ET.fromstring(document).iter()
    ]


def word_tree(data):
    """A mark may have a run of its own, and no text may lie outside one."""
    root = ET.fromstring(unzipped(data)["word/document.xml"])
    for element in root.iter():
        assert not element.tail
        assert not element.text or element.tag.endswith(("}t", "Text"))
    own = ("r", "t", "rPr", "vertAlign", "vanish", "eastAsianLayout", "b")
    return [e.tag for e in root.iter() if e.tag.rpartition("}")[2] not in own]


def shape_of_json(text):
    return json.loads(unmarked(text))


# What an independent parser makes of a file, apart from its text.
PARSERS = {
    "html": lambda data: Events(data.decode()).found,
    "epub": lambda data: tree(unzipped(data)["1.xhtml"]),
    "tei": tree,
    "xml": tree,
    "docuxml": tree,
    "page": tree,
    "alto": tree,
    "docx": word_tree,
    "markdown": lambda data: markdown_structure(data.decode()),
    "wikitext": lambda data: wikitext_structure(data.decode()),
    "json": lambda data: shape_of_json(data.decode()),
    "jsonl": lambda data: list(map(shape_of_json, data.decode().splitlines())),
    "csv": lambda data: list(csv.reader(io.StringIO(unmarked(data.decode())))),
    "tsv": lambda data: list(csv.reader(io.StringIO(unmarked(data.decode())), "excel-tab")),
    "mandoku": lambda data: re.findall("<pb:[^>]*>|&KR0001;", data.decode()),
    "plain": lambda data: re.findall("<pb [^>]*>|&KR0001;", data.decode()),
}


def test_every_reader_is_tried():
    assert catalogue.FORMATS.keys() <= DOCUMENTS.keys() == PARSERS.keys()


@pytest.mark.parametrize("kind", DOCUMENTS)
@settings(max_examples=30)
@given(st.data())
def test_each_character_is_accounted_for_and_the_markup_holds(kind, data):
    name, documents = DOCUMENTS[kind]
    content = data.draw(documents)
    content = content if isinstance(content, bytes) else content.encode()
    # So low a threshold puts a mark wherever one may go.
    result = segment(content, name, threshold=1e-9)
    written = result.to_bytes()
    assert PARSERS[kind](written) == PARSERS[kind](content)
    assert unmarked(result.text) == unmarked(result.source)

    source = json.dumps(PARSERS[kind](content), ensure_ascii=False) if "json" in kind else None
    everything = Counter(HAN.findall(source or result.source))
    cited = Counter(HAN.findall("".join(row["text"] for row in result.rows())))
    stretches = (stretch for block in to_chapter(result).blocks for stretch in block.stretches)
    in_edition = Counter(HAN.findall("".join(stretch.text for stretch in stretches)))
    # 所 and 鯤 are what the glyphs stand for, and no generated text has them.
    for shown in (cited, in_edition):
        del shown["所"], shown["鯤"]
    assert cited == in_edition <= everything
    assert (everything - cited).total() == sum(result.passed_over.values())
    if kind == "docx":
        tracked = unzipped(result.to_bytes(track_changes=True))["word/document.xml"]
        root = ET.fromstring(tracked)
        assert "".join(root.itertext()) == "".join(
            ET.fromstring(unzipped(written)["word/document.xml"]).itertext()
        )
        for paragraph in root.iter(f"{{{W}}}txbxContent"):
            paragraph.clear()
        assert not root.findall(f".//{{{W}}}ins//{{{W}}}ins")


@pytest.mark.parametrize(
    ("name", "source", "where"),
    [
        ("a.wiki", f"{BARE}{{{{未知|{LONG}}}}}", "17 characters in unknown templates"),
        ("a.csv", f"text,跋\n{BARE},{LONG}\n", "15 characters in other columns"),
        ("a.jsonl", json.dumps({"text": BARE, "b": LONG}), "15 characters under other keys"),
        ("a.xml", f'<a><p>{BARE}</p><w v="{LONG}"/></a>', "15 characters in attributes"),
        ("a.md", f"{BARE}\n\n```\n{LONG}\n```", "15 characters in code"),
        ("a.html", f"<p>{BARE}<a href='{LONG}", "15 characters in markup that is broken"),
        ("a.xml", f"<TEI><p>{BARE}</p><back>{LONG}</back></TEI>", "15 characters in the back"),
    ],
)
def test_running_text_that_was_passed_over_is_reported(name, source, where):
    assert segment(source, name).remark.startswith(f"passed over {where}")


def test_names_and_headers_are_passed_over_without_a_word():
    for name, source in {
        "a.csv": f"名,地,text\n{'王維,太原祁縣,' + BARE}\n" + f"杜甫,河南鞏縣,{BARE}\n" * 3,
        "a.html": f"<title>{LONG}</title><p>{BARE}<!-- {LONG} -->",
        "a.xml": f"<TEI><teiHeader>{LONG}</teiHeader><!-- {LONG} --><p>{BARE}</p></TEI>",
    }.items():
        result = segment(source, name)
        assert (bool(result.passed_over), result.remark) == (True, "")


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.xml", f'<a><w v="{BARE}"/></a>'.encode(), "only 8 characters in attributes"),
        ("a.html", f"<p>Wait<script>'{BARE}'</script>".encode(), "8 characters in a script"),
        ("a.docx", word_file("<w:p><w:r><w:drawing/></w:r></w:p>"), "only markup, pictures"),
        ("a.docx", b"", "it is empty"),
    ],
    ids=["xml", "html", "docx", "empty"],
)
def test_a_file_in_which_nothing_was_read_is_an_error(name, content, cause):
    with pytest.raises(InputError, match=f"no text was read.*{cause}"):
        segment(content, name)


def test_a_text_in_another_language_passes_through_with_a_remark():
    result = segment(b"# Notes\n\nNone yet", "a.md")
    assert (result.text, result.remark) == ("# Notes\n\nNone yet", "it has no Chinese characters")


@pytest.mark.parametrize(
    ("name", "content", "before"),
    [
        ("a.html", f"<p>{BARE}<a class=x>", "class"),
        ("a.xml", f'<TEI><p n="1">{BARE}</p></TEI>', "1"),
        ("a.xml", f'<alto><TextLine><String CONTENT="{BARE}" WC="1"/></TextLine></alto>', "1"),
        ("a.docx", word_file(f"<w:p>{run_of(BARE)}</w:p>"), "</w:r>"),
    ],
    ids=["html", "tei", "alto", "docx"],
)
def test_a_mark_in_markup_would_not_be_written(name, content, before):
    result = segment(content, name)
    edits = Spans.of([(0, result.source.index(before), result.source.index(before), ord("。"))])
    with pytest.raises(CrfsegError, match="would change its markup"):
        result.file.check(Edits(*edits[:4]).applied(result.source))


@pytest.mark.parametrize(
    ("name", "shape"),
    [
        ("a.xml", "<TEI><p>孝敬<persName>天啟動</persName>必以禮</p></TEI>"),
        ("a.xml", '<TEI><p>孝敬<ref target="#a">天啟動</ref>必以禮</p></TEI>'),
        ("a.xml", '<a><b>孝敬<x type="name">天啟動</x>必以禮</b></a>'),
        ("a.html", "<p>孝敬<a href=a>天啟動</a>必以禮"),
        ("a.html", "<p>孝敬<ruby>天啟動<rt>a</ruby>必以禮"),
        ("a.md", "孝敬[天啟動](a.md)必以禮"),
        ("a.wiki", "孝敬[[a|天啟動]]必以禮"),
        ("a.wiki", "孝敬{{專|天啟動}}必以禮"),
    ],
)
def test_a_mark_stays_out_of_a_name_a_ruby_and_a_link(name, shape):
    result = segment(shape, name, threshold=1e-9)
    assert (result.marks > 0).tolist() == [True, True, False, False, True, True, True, True]
    assert not re.search(f"動[{crfseg.MARKS}]", result.text)


def test_a_link_around_running_text_is_punctuated():
    assert segment(f"<p><a href=a>{BARE * 4}</a>", "a.html").text.count("。") > 1


@pytest.mark.parametrize(
    ("source", "start", "end", "expected"),
    [
        ("故<title>論語</title>曰", 1, 3, "故《<title>論語</title>》曰"),
        ("<hi>故論語</hi>曰", 1, 3, "<hi>故《論語》</hi>曰"),
        ("故<hi>論語曰</hi>", 1, 3, "故<hi>《論語》曰</hi>"),
        ("<hi>故<b><i>論</i></b>語</hi>曰", 1, 3, "<hi>故《<b><i>論</i></b>語》</hi>曰"),
    ],
)
def test_signs_nest_with_elements(source, start, end, expected):
    result = segment(f"<TEI><p>{source}</p></TEI>", "a.xml")
    signed = crfseg.Segmentation(
        result.parsed,
        result.file,
        0 * result.marks,
        result.probabilities,
        Spans.of([(start, end, 1, 0)]),
    )
    assert signed.text == f"<TEI><p>{expected}</p></TEI>"


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("**太史公作史記**", "**太史公作《史記》**"),
        ("[太史公作史記](a)其言", "[太史公作《史記》](a)其言"),
        ("**太史公作史記**其言", "**太史公作《史記**》其言"),  # 》** before a letter closes nothing
    ],
)
def test_signs_nest_with_markdown_where_it_allows_them_to(source, expected):
    result = segment(source, "a.md")
    title = Spans.of([(4, 6, TITLES, 0)])
    assert replace(result, marks=0 * result.marks, spans=title).text == expected


@pytest.mark.parametrize(
    ("name", "closing"),
    [("a.txt", " 》"), ("a.html", " <i>》</i>"), ("a.wiki", "[[a|》]]"), ("a.md", "[》](a)")],
)
def test_no_mark_comes_between_a_title_and_its_own_closing_sign(name, closing):
    assert f"史記{closing}，" in segment(f"太史公作《史記{closing}其言甚善", name).text


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.docx", lambda: word_file("<w:p/>" * 3_000_000)),
        ("a.docx", lambda: word_file(" " * 41_000_000)),
        ("a.epub", lambda: zipped({"META-INF/container.xml": "<a/>" * 3_000_001})),
        ("a.docx", lambda: word_file("<w:hyperlink/>" * 300_001)),
        ("a.md", lambda: "*a* " * 500_001),
    ],
)
def test_markup_past_the_limit_is_refused_before_it_is_parsed(name, content):
    with pytest.raises(InputError, match="over the limit of"):
        segment(content(), name)


def test_an_empty_footnote_link_keeps_its_tag():
    page = '<p>孝敬天啟<a class="footnote" href="#n"/>{}動必以禮{}</p>'
    assert segment(page.format("", ""), "a.html").text == page.format(MARKED[4], MARKED[-1])
