"""One gold text, dressed in each format, must get the same marks, and lose nothing."""

import csv
import io
import json
import re
import xml.etree.ElementTree as ET

import pytest
from conftest import unmarked
from hypothesis import given
from hypothesis import strategies as st
from test_text import messy_text

import crfseg
from crfseg.errors import InputError
from crfseg.formats.opening.encoding import decode

BARE, MARKED = "孝敬天啟動必以禮", "孝敬天啟，動必以禮。"
TEI = '<?xml version="1.0"?>\n<TEI><teiHeader><title>孝敬天啟動必以禮</title></teiHeader>\n<text><body>{}</body></text></TEI>'


def punctuate(source, **options):
    return crfseg.punctuate(source, "fast", **options)


def running(source, **options):
    """Return the passages that the model is given."""
    return crfseg.load("fast").segment(source, **options).parsed.passages.strings()


def cut(text, width):
    return [text[start : start + width] for start in range(0, len(text), width)]


def wrapped(paragraphs, width, end):
    return (2 * end).join(end.join(cut(paragraph, width)) for paragraph in paragraphs), {}


def mandoku(paragraphs, width, end):
    columns = [column for paragraph in paragraphs for column in [*cut(paragraph, width), ""]]
    pages = (
        f"<pb:KR_001-{n}a>¶{end}" * (n % 3 == 0) + f"{column}¶{end}"
        for n, column in enumerate(columns)
    )
    return f"#+TITLE: 孝敬天啟動必以禮{end}" + "".join(pages), {}


def tei(paragraphs, width, end):
    def line(text):
        return (
            f'<hi rend="a>b">{text[:2]}</hi>'
            + "".join(f"&#x{ord(c):X};" for c in text[2:3])
            + text[3:]
        )

    return TEI.format(
        "".join(f"<p>{f'{end}  <lb/>'.join(map(line, cut(p, width)))}</p>" for p in paragraphs)
    ), {}


def table(paragraphs, width, end, delimiter=","):
    out = io.StringIO()
    rows = [[BARE, 'a "b",\nc', paragraph, BARE] for paragraph in paragraphs]
    quoting = csv.QUOTE_ALL if width % 2 else csv.QUOTE_MINIMAL
    csv.writer(out, delimiter=delimiter, quoting=quoting).writerows(
        [["題", "note", "正文", "跋"], *rows]
    )
    return out.getvalue().replace("\r\n", end), {"column": "正文"}


def tsv(paragraphs, width, end):
    return table(paragraphs, width, end, "\t")[0], {"column": 3, "input_format": "tsv"}


def json_lines(paragraphs, width, end):
    records = (
        {"meta": {"text": BARE}, "text": paragraph, "a": '"text": "甲乙"\\'}
        for paragraph in paragraphs
    )
    return "".join(json.dumps(record, ensure_ascii=width % 2) + end for record in records), {}


@pytest.fixture(scope="module")
def gold(sample):
    return [passage for passage in sample.passages.strings() if len(passage) > 100]


@pytest.mark.parametrize("dress", [wrapped, mandoku, tei, table, tsv, json_lines])
@given(st.integers(0, 50), st.integers(17, 40), st.sampled_from(["\n", "\r\n", "\r"]))
def test_a_gold_text_gets_the_same_marks_in_every_format(gold, dress, first, width, end):
    paragraphs = [*gold[first : first + 3], "君諱𠮷字某清河人也春秋六十有八"]
    source, options = dress(paragraphs, width, end)
    clean, dressed = (
        crfseg.load("fast").segment("\n".join(paragraphs)),
        crfseg.load("fast").segment(source, **options),
    )
    assert dressed.sentences == clean.sentences
    assert unmarked(dressed.text) == source
    again = crfseg.load("fast").segment(dressed.text, **options)
    assert (again.changes, again.sentences) == ([], clean.sentences)
    assert punctuate(dressed.text, existing="replace", **options) == dressed.text


@pytest.mark.parametrize("kind", ["plain", "mandoku", "csv", "tsv"])
@given(
    st.lists(
        messy_text | st.sampled_from([*'()/¶#"【】\t', "<pb:1>", "(闕/)", "* ", BARE]), max_size=12
    ).map("".join)
)
def test_any_text_keeps_its_characters_in_any_reader(kind, source):
    try:
        result = crfseg.load("fast").segment(f"text\n{source}", input_format=kind)
    except InputError:
        assert kind in ("csv", "tsv")
    else:
        assert unmarked(result.text) == unmarked(f"text\n{source}")
        assert len(result.sentences) >= result.parsed.passages.count


@given(messy_text, st.booleans())
def test_a_json_field_is_punctuated_as_its_value_would_be(value, escaped):
    output = punctuate(json.dumps({"id": BARE, "text": value}, ensure_ascii=escaped))
    assert json.loads(output) == json.loads(
        json.dumps({"id": BARE, "text": punctuate(value, input_format="plain")})
    )


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "gbk", "gb18030", "cp950"])
def test_encodings(gold, encoding):
    text = "\r\n".join(gold[:2]).encode("cp950", "ignore").decode("cp950") + "～"
    assert decode(text.encode(encoding)) == text
    assert decode(f"\ufeff{text}".encode("utf-16-be")) == text


def test_bytes_that_do_not_decode_are_an_error():
    data = (BARE * 30_000).encode()
    for damaged in (data + b"\xe5\xad", data[:50] + b"\xff\xff\x81" + data[50:600]):
        with pytest.raises(InputError, match="--encoding"):
            decode(damaged)
    assert decode("孝敬".encode("shift_jis"), "shift_jis") == "孝敬"


@pytest.mark.parametrize("width", [4, 8, 16])
def test_verse_is_not_taken_for_wrapping(width):
    verse = "天地玄黃宇宙洪荒日月盈昃辰宿列張寒來暑往秋收冬藏閏餘成歲律呂調陽雲騰致雨露結為霜金生麗水玉出崑岡"
    lines = cut(verse, width)
    assert running("\n".join(lines)) == lines
    assert running("\n".join(lines), lines="wrapped") == [verse]


def test_wrapping_is_not_taken_for_verse(gold):
    prose = gold[0][:96]
    lines = cut(prose, 16)
    assert running(" \n".join(lines)) == [prose]
    assert running("\n".join(lines), lines="paragraphs") == lines


def test_a_wrapped_edition_trains_as_a_clean_one(gold, tmp_path):
    edition = punctuate(gold[0])
    (tmp_path / "wrapped.txt").write_text("\n".join(cut(edition, 23)), encoding="utf-8")
    assert crfseg.read_corpus(tmp_path).digest() == crfseg.Corpus.from_texts([edition]).digest()


def test_a_note_is_a_text_of_its_own():
    assert (
        punctuate(f"孝敬天【{BARE}】啟動必以禮【其一】")
        == f"孝敬天【{MARKED}】啟，動必以禮。【其一】"
    )
    assert running("【臣】等謹案（阙）此書") == ["臣等謹案□此書"]


def test_mandoku():
    source = """#+TITLE: 某集
<pb:KR_001-1a>¶
　　　某府君誌(并/序)¶
君諱&KR9999;字某(孝敬/天啟)¶
<pb:KR_001-1b>¶
(動必/以禮)清河(闕/)也(臣/)¶
[孑*(焉/正+?)]謹言¶
嗚呼哀哉¶
"""
    assert running(source) == ["某府君誌", "君諱□字某清河□也臣□謹言", "嗚呼哀哉", "并序", BARE]
    output = punctuate(source)
    for kept in (
        "#+TITLE: 某集\n",
        "誌(并/序)¶",
        "&KR9999;",
        "(孝敬/天啟，)¶",
        "(動必/以禮。)",
        "(闕/)",
        "[孑*(焉/正+?)]",
        "哉！¶",
    ):
        assert kept in output


def test_tei():
    body = f"""<cb:mulu xmlns:cb="x">{BARE}</cb:mulu><head>{BARE}</head><!-- <p>{BARE}</p> -->
<p>孝<g ref="#1">敬</g><anchor/>天<note>{BARE}</note><unclear>啟</unclear>動<pb/>必<choice><sic>已</sic><corr>以</corr></choice><app><lem>禮</lem><rdg>理</rdg></app></p>
<lg><l>天<g ref="#2"/>玄<gap><desc>缺</desc></gap></l><l><![CDATA[宇宙&amp;洪荒]]></l></lg>"""
    source = TEI.format(body).replace("</body>", f"</body><back><p>{BARE}</p></back>")
    assert running(source) == [BARE, BARE, "天□玄□", "宇宙洪荒", BARE]
    output = punctuate(source)
    for part in (
        f"<head>{BARE}</head>",
        f"<note>{MARKED}</note>",
        "啟</unclear>，動",
        "</app>。</p>",
        "</gap>。</l>",
    ):
        assert part in output
    assert output.count(BARE) == 5
    assert [e.tag for e in ET.fromstring(output).iter()] == [
        e.tag for e in ET.fromstring(source).iter()
    ]


def test_escaped_marks_are_marks():
    source = TEI.format("<p>孝敬天啟&#x3002;動必以禮&#12290;</p>")
    assert punctuate(source) == source
    assert "啟，動必以禮&#12290;" in punctuate(source, existing="retype")


def test_the_declaration_stays_true(run):
    source = TEI.format(f"<p>{BARE * 5}</p>").replace('"1.0"', '"1.0" encoding="Big5"')
    output = run("punctuate", stdin=source.encode("cp950")).stdout
    assert unmarked(output) == source.replace("Big5", "UTF-8")


def test_no_entity_is_fetched_or_expanded(tmp_path):
    (tmp_path / "secret.txt").write_text("祕密", encoding="utf-8")
    doctype = f'<!DOCTYPE TEI [<!ENTITY e SYSTEM "{(tmp_path / "secret.txt").as_uri()}"><!ENTITY f "甲乙]>">]>'
    assert running(f"{doctype}<TEI><p>天&e;玄&f;</p></TEI>") == ["天□玄□"]


@pytest.mark.parametrize(
    ("source", "options", "cause"),
    [
        ("<TEI><p>甲</TEI>", {}, "not well-formed XML: mismatched tag: line 1"),
        ("<TEI>" + "<div>" * 1000, {}, "limit of 1,000"),
        ('<!DOCTYPE a [<!ENTITY a "aa"><!ENTITY b "&a;&a;">]><a>&b;</a>', {}, "other entities"),
        ("id,body\n1,甲", {"input_format": "csv"}, "--column; its columns are id, body"),
        ("id,body\n1,甲", {"column": "text"}, "no column text"),
        ('{"text": "甲"}\n[1]', {}, "line 2 is not a JSON record"),
        ('{"text": ["甲"]}', {}, "line 1 has no string"),
    ],
)
def test_bad_sources_are_named(source, options, cause):
    with pytest.raises(InputError, match=re.escape(cause)):
        punctuate(source, **options)


@pytest.mark.parametrize(
    "source",
    [
        f"\ufeffid;Text \r\n1;{BARE}\r\n",
        f"Epitaphs\n\nid,text\n\n1,{BARE}\n2\n",
        f"text\n{BARE}",
        f"{BARE}\n",
    ],
)
def test_tables_as_spreadsheets_save_them(source, tmp_path):
    assert punctuate(source, input_format="csv") == source.replace(BARE, MARKED)
    (tmp_path / "corpus.csv").write_bytes(source.replace(BARE, MARKED).encode())
    assert crfseg.read_corpus(tmp_path).digest() == crfseg.Corpus.from_texts([MARKED]).digest()


def test_stand_off_and_sentences(run):
    source = TEI.format(f"<p>孝敬<lb/>天啟動必以禮</p><p>{MARKED}</p>")
    marks = [
        json.loads(line)
        for line in run("punctuate", "--format", "jsonl", stdin=source).stdout.splitlines()
    ]
    assert [(source[mark["offset"] - 1], mark["mark"]) for mark in marks] == [
        ("啟", "，"),
        ("禮", "。"),
    ]
    assert 0.5 < marks[0]["probability"] <= 1
    assert run("punctuate", "--format", "sentences", stdin=source).stdout == f"{MARKED}\n{MARKED}\n"


def test_real_files_keep_their_text(data, tmp_path):
    summary = crfseg.punctuate_files(data / "inputs", tmp_path)
    assert (summary.failed, summary.skipped) == ({}, {})
    for path in (data / "inputs").iterdir():
        source, output = decode(path.read_bytes()), (tmp_path / path.name).read_bytes().decode()
        assert unmarked(output) == unmarked(source)
        assert crfseg.load().segment(output).changes == [], path.name
