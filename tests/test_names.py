"""Names: as rows, as a table, and in the reading editions."""

import csv
import io
import json
import re
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from documents import unzipped
from hypothesis import given
from hypothesis import strategies as st
from test_text import messy_text

import crfseg
from crfseg.desk.work import Desk
from crfseg.errors import InputError
from crfseg.models import BUNDLED
from crfseg.neural.model import NeuralModel
from crfseg.publishing.table import to_csv
from crfseg.publishing.writing import Writing
from crfseg.segmenter import bundled_top
from crfseg.text.kinds import NAMES
from crfseg.text.locating import parse_text
from crfseg.text.name_rows import NAME_FIELDS
from crfseg.top import finder
from crfseg.top.names import decode_names

TITLE = "大唐故崔府君墓誌銘"
LIFE = "君諱德仁字元方博陵安平人也曾祖弘度隋洛州刺史以貞觀十四年十月卒於洛陽其年十一月葬於邙山"
EPITAPH = f"{TITLE}\n\n{LIFE}\n"
TEI = "{http://www.tei-c.org/ns/1.0}"


def table(text):
    return list(csv.DictReader(io.StringIO(text.removeprefix("\ufeff"))))


@pytest.mark.parametrize("model", BUNDLED)
def test_the_four_kinds_with_years_headings_and_sentences(model):
    rows = {row["text"]: row for row in crfseg.names(EPITAPH, model)}
    kinds = {"元方": "person", "洛陽": "place", "刺史": "office", "貞觀十四年十月": "date"}
    assert {text: rows[text]["kind"] for text in kinds} == kinds
    assert (rows["貞觀十四年十月"]["year"], rows["其年十一月"]["year"], rows["洛陽"]["year"]) == (
        "640",
        "640",
        "",
    )
    assert all(EPITAPH[row["start"] : row["end"]] == text for text, row in rows.items())
    assert {row["heading"] for row in rows.values()} == {TITLE}
    assert all(text in row["sentence"] and 0 <= row["doubt"] < 1 for text, row in rows.items())
    assert tuple(pd.DataFrame(rows.values()).columns) == NAME_FIELDS


def test_a_result_has_its_names_whether_or_not_they_were_asked_for():
    plain, named = (crfseg.segment(EPITAPH, names=asked) for asked in (False, True))
    assert (plain.names(), plain.text) == (named.names(), named.text)
    assert [row["heading"] for row in plain.rows()] == [TITLE] * len(plain.rows())
    assert crfseg.names("") == crfseg.names([]) == []


def test_many_texts_are_told_apart_by_their_labels():
    rows = crfseg.names(pd.Series([LIFE, None, "太宗幸洛陽"], index=["a", "b", "c"]))
    assert {row["file"] for row in rows} == {"a", "c"}


def test_a_date_follows_no_reign_of_another_piece():
    second = "三年五月卒於長安春秋六十有二"
    for source, options in (
        (f"{EPITAPH}\n唐故王府君墓誌銘\n\n君以{second}", {}),
        (f"id,text\n1,{LIFE}\n2,君以{second}\n", {"input_format": "csv"}),
    ):
        assert [r["year"] for r in crfseg.names(source, **options) if r["text"] == "三年五月"] == [
            ""
        ]
    assert crfseg.names(f"{LIFE}夫人以{second}")[-2]["year"] == "629"


@given(
    st.lists(messy_text | st.sampled_from([LIFE, "洛，陽", "《洛陽》"]), max_size=4).map("".join)
)
def test_names_never_overlap_or_cross_a_mark(source):
    result = crfseg.segment(source, "fast", names=True, marks="full")
    names = result.spans.take(np.isin(result.spans.kinds, NAMES))
    assert (names.starts[1:] >= names.ends[:-1]).all()
    is_break = result.parsed.passages.with_marks(result.marks).break_mask()
    assert not names._replace(ends=names.ends - 1).any_in(is_break).any()
    assert len(result.names()) == len(names.starts)


@given(st.integers(0, 10_000))
def test_any_scores_decode_to_names_within_clauses(seed):
    passages = parse_text("甲乙丙，丁戊。己\n庚辛壬癸").passages
    scores = np.random.default_rng(seed).normal(0, 4, (passages.size, 17)).astype(np.float32)
    names = decode_names(scores, np.zeros((17, 17), np.float32), passages)
    assert not names._replace(ends=names.ends - 1).any_in(passages.break_mask()).any()
    assert (names.starts < names.ends).all()


def test_the_encoder_runs_once_and_a_second_reading_agrees(sample, monkeypatch):
    lines, read, predict = sample.passages.strings()[:30], [], NeuralModel.predict
    passages = parse_text("\n".join(lines)).passages
    monkeypatch.setattr(NeuralModel, "predict", lambda s, p: read.append(p.size) or predict(s, p))
    with monkeypatch.context() as patch:
        patch.setattr(
            finder.SpanFinder,
            "_read",
            lambda s, p, wanted: pytest.fail("again") if wanted.any() else finder.Spans.of(),
        )
        result = crfseg.segment("\n\n".join(lines), names=True, lines="paragraphs")
    assert read == [passages.size]
    monkeypatch.setattr(finder, "_CHUNK", 1000)
    again = finder.SpanFinder(bundled_top(), NAMES, result.parsed.passages).finish(result.marks)
    assert np.column_stack(again[:3]).tolist() == np.column_stack(result.spans[:3]).tolist()


def test_a_passage_longer_than_a_chunk_is_cut_at_marks(monkeypatch):
    text = crfseg.punctuate(LIFE) * 6
    whole = crfseg.names(text, "fast")
    monkeypatch.setattr(finder, "_CHUNK", 100)
    found = {(row["start"], row["text"]) for row in crfseg.names(text, "fast")}
    assert len(found & {(row["start"], row["text"]) for row in whole}) > 0.9 * len(whole)


def test_names_that_a_tei_source_tags_are_taken_as_they_are():
    source = (
        '<TEI><p>君諱<persName>德<note>一作得</note>仁字</persName>元方<name type="place">博陵安平</name>人也'
        "以<date>貞觀十四年</date>十月卒於洛陽</p></TEI>"
    )
    rows = {row["text"]: row for row in crfseg.names(source)}
    assert [(rows[t]["kind"], rows[t]["doubt"]) for t in ("德仁字", "博陵安平", "貞觀十四年")] == [
        ("person", 0),
        ("place", 0),
        ("date", 0),
    ]
    assert ("洛陽" in rows, "博陵" in rows) == (True, False)


def test_the_command_makes_one_table_of_a_folder(run, tmp_path):
    (tmp_path / "raw").mkdir()
    for name in ("=1.txt", "卷二.txt"):
        (tmp_path / "raw" / name).write_text(EPITAPH, encoding="utf-8")
    printed = run("names", "raw").stdout
    assert {row["file"] for row in table(printed)} == {"'=1.txt", "卷二.txt"}
    run("names", "raw", "-o", "all.jsonl")
    lines = (tmp_path / "all.jsonl").read_text(encoding="utf-8").splitlines()
    assert [json.loads(line)["text"] for line in lines] == [row["text"] for row in table(printed)]
    counts = {row["text"]: row for row in table(run("names", "raw", "--count").stdout)}
    assert (counts["洛陽"]["count"], counts["洛陽"]["places"]) == ("2", "'=1.txt ¶2; 卷二.txt ¶2")
    run("names", "raw", "-o", "each/")
    assert (tmp_path / "each" / "卷二.txt.names.csv").is_file()
    assert run("names", stdin="").stdout.strip("\ufeff\r\n") == ",".join(NAME_FIELDS)
    run("names", "raw", "-o", "names.docx", fails=".csv or a .jsonl")
    run("punctuate", "--names", stdin=LIFE, fails="reading edition")


def test_a_year_stays_a_number_and_never_becomes_a_formula():
    years = ["640", "-121", "675 761", "-162 -142", ""]
    cells = [row["year"] for row in table(to_csv([{"year": y} for y in years], ["year"]).decode())]
    assert cells == ["640", "-121", "675 761", "'-162 -142", ""]


@pytest.fixture
def edition(tmp_path):
    source = tmp_path / "a.xml"
    body = LIFE.replace("卒於洛", '卒於洛<pb n="2&amp;b"/>').replace(
        "安平", "安<note>今屬深州</note>平"
    )
    source.write_text(
        f'<TEI><pb n="1a"/><head>{TITLE}</head><p>{body}。</p></TEI>', encoding="utf-8"
    )

    def write(name, **options):
        assert crfseg.punctuate_files(source, tmp_path / name, names=True, **options).written
        return (tmp_path / name).read_bytes()

    return write


def test_persons_and_places_are_underlined_and_indexed_by_page(edition):
    page = edition("a.html").decode()
    assert '<u class="person">元方</u>' in page
    assert "刺史</u>" not in page
    [anchor] = re.findall(r'<dt>邙山</dt><dd><a href="#(\w+)">2&amp;b</a>', page)
    assert f'<p id="{anchor}">' in page
    assert re.search(r"<dt>洛陽</dt><dd><a [^>]*>1a</a>", page)
    word = unzipped(edition("a.docx"))["word/document.xml"].decode()
    assert re.search(r'<w:u w:val="single"/></w:rPr><w:t [^>]*>元方<', word)
    assert re.search("地名索引.*邙山\u3000.*2&amp;b", word)


def test_the_tei_edition(edition):
    root = ElementTree.fromstring(edition("a.tei.xml", format="tei"))
    paragraph = root.find(f".//{TEI}body//{TEI}p")
    assert re.sub("[，。、；：]|今屬深州", "", "".join(paragraph.itertext())) == LIFE
    assert [child.tag for child in paragraph] == [f"{TEI}s"] * len(paragraph) != []
    assert [d.get("when") for d in root.iter(f"{TEI}date")] == ["0640", "0640"]
    assert "元方" in [name.text for name in root.iter(f"{TEI}persName")]
    assert root.find(f".//{TEI}placeName/{TEI}pb").get("n") == "2&b"
    assert root.find(f".//{TEI}note/{TEI}s") is not None
    *added, own = paragraph.iter(f"{TEI}pc")
    [maker] = root.iter(f"{TEI}respStmt")
    assert {mark.get("resp") for mark in added} == {"#" + next(iter(maker.attrib.values()))}
    assert all(0.5 <= float(mark.get("cert")) <= 1 for mark in added)
    assert (own.text, own.attrib) == ("。", {})


@given(
    st.lists(messy_text | st.sampled_from([LIFE, "（洛陽）", "<&", "曰「可」"]), max_size=4).map(
        "".join
    )
)
def test_any_tei_edition_is_well_formed(source):
    result = crfseg.segment(source, "fast", names=True, marks="full", input_format="plain")
    root = ElementTree.fromstring(Writing(format="tei").written(result))
    assert root.find(f".//{TEI}s/{TEI}s") is None


def test_evaluate_scores_the_kinds_that_records_label():
    text = crfseg.punctuate(LIFE)
    names = [[row["start"], row["end"], row["kind"]] for row in crfseg.names(text)]
    corpus = crfseg.Corpus.from_texts([{"text": f"{text}\n某某", "names": names}])
    with pytest.warns(UserWarning, match="left out"):
        assert crfseg.evaluate(corpus).spans["names"].f1 == 1
    record = {"text": text, "names": [n for n in names if n[2] == "place"][1:], "kinds": ["place"]}
    scores = crfseg.evaluate(crfseg.Corpus.from_texts([record])).spans
    assert (scores.keys(), scores["places"].predicted - scores["places"].gold) == (
        {"places", "names"},
        1,
    )
    with pytest.raises(InputError, match=r"\[start, end, kind\]"):
        crfseg.Corpus.from_texts([{"text": text, "names": [[3, 999, "person"]]}])


def test_the_desk_finds_names_when_they_are_chosen(tmp_path):
    (tmp_path / "a.txt").write_text(EPITAPH, encoding="utf-8")
    desk = Desk(tmp_path)
    assert b"<u " not in desk.book.export("a.txt", "html")[1]
    desk.choices.choose("names", "found")
    assert '<u class="person">元方</u>' in desk.book.export("a.txt", "html")[1].decode()
    assert "<persName>元方</persName>" in desk.book.export("a.txt", "tei")[1].decode()
