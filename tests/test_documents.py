"""Word, EPUB, HTML, Markdown, wikitext and JSON: the same marks, and nothing else changed."""

import io
import re
import xml.etree.ElementTree as ET
import zipfile

import pytest
from conftest import unmarked
from documents import (
    BARE,
    BOLD,
    DRESSES,
    MARKED,
    W,
    epub,
    run_of,
    running,
    segment,
    unzipped,
    word_file,
)
from hypothesis import given, settings
from hypothesis import strategies as st

import crfseg
from crfseg.errors import CrfsegError


@pytest.mark.parametrize("name", DRESSES)
@settings(max_examples=12)
@given(st.integers(0, 50), st.integers(1, 12), st.sampled_from(["typed", "full"]))
def test_a_gold_text_gets_the_same_marks_in_every_format(sample, name, first, width, marks):
    paragraphs = [p for p in sample.passages.strings() if len(p) > 100 and "□" not in p][
        first : first + 2
    ]
    paragraphs.append("太宗問魏徵曰何謂為明君暗君徵對曰按漢書云君之所以明者兼聽也")
    clean = segment("\n".join(paragraphs), "", marks=marks)
    dressed = segment(DRESSES[name](paragraphs, width), name, marks=marks)
    assert dressed.sentences == clean.sentences
    again = segment(dressed.to_bytes(), name, marks=marks)
    assert (again.changes, again.sentences) == ([], clean.sentences)
    if marks == "typed":
        assert unmarked(dressed.text) == dressed.source
        assert segment(dressed.to_bytes(), name, existing="replace").text == dressed.text


SCRAPS = [
    *"*_[]()<>{}|=#!~`\\&;:.\n，。「」 ",
    "**",
    "\n\n",
    "[[",
    "]]",
    "{{*|",
    "}}",
    "-{",
    "}-",
    "''",
    "<b>",
    "</b>",
    "<p>",
    "<ref>",
    "</ref>",
    "&amp;",
    "甲",
    BARE,
    BARE,
]


@pytest.mark.parametrize("name", ["a.html", "a.md", "a.wiki"])
@pytest.mark.parametrize("existing", ["keep", "replace"])
@given(st.lists(st.sampled_from(SCRAPS), max_size=25).map("".join))
def test_any_markup_keeps_its_characters_and_its_structure(name, existing, source):
    try:
        output = segment(source, name, existing=existing).text
    except CrfsegError as error:
        assert "would change its markup" in str(error) or "cannot be read" in str(error)
    else:
        assert re.sub("[，。、；：？！.;:!]", "", output) == re.sub(
            "[，。、；：？！.;:!]", "", source
        )


def test_what_word_has_besides_the_text():
    def field(kind):
        return f'<w:r><w:fldChar w:fldCharType="{kind}"/></w:r>'

    ruby = f"<w:r><w:ruby><w:rt>{run_of('孝')}</w:rt><w:rubyBase>{run_of('敬')}</w:rubyBase></w:ruby></w:r>"
    body = (
        f'<w:p><w:pPr><w:pStyle w:val="x"/></w:pPr>{run_of(BARE)}</w:p><w:p/><w:p>{run_of("孝")}{ruby}'
        f'<w:del w:id="1"><w:r><w:delText>不</w:delText></w:r></w:del>{field("begin")}<w:r><w:instrText>PAGE</w:instrText></w:r>{run_of("頁一")}{field("end")}'
        f"{run_of('天啟', BOLD)}{run_of('動必以禮')}</w:p>"
    )
    data = word_file(body, run_of(BARE))
    before, after = unzipped(data), unzipped(segment(data, "a.docx").to_bytes())
    expected = (
        before["word/document.xml"]
        .decode()
        .replace(">天啟<", ">天啟，<")
        .replace(">動必以禮<", ">動必以禮。<")
    )
    assert after.pop("word/document.xml").decode() == expected
    assert MARKED in after.pop("word/footnotes.xml").decode()
    assert after.items() < before.items()


def test_tracked_marks_can_be_accepted_or_rejected(run, tmp_path):
    theirs = f'<w:ins w:id="3" w:author="A &amp; B">{run_of(BARE)}</w:ins>'
    body = f"<w:p>{run_of(BARE, BOLD)}</w:p><w:p>{theirs}</w:p><w:p>{run_of('孝敬天啟。動必以禮。')}</w:p>"
    (tmp_path / "a.docx").write_bytes(word_file(body))
    run("punctuate", "a.docx", "-o", "b.docx", "--track-changes", "--existing", "retype")
    root = ET.fromstring(unzipped((tmp_path / "b.docx").read_bytes())["word/document.xml"])
    assert "".join(text.text or "" for text in root.iter(f"{{{W}}}t")) == MARKED * 3
    changes = [e for e in root.iter() if e.get(f"{{{W}}}author")]
    assert len({e.get(f"{{{W}}}id") for e in changes}) == len(changes)
    assert not root.findall(f".//{{{W}}}ins//{{{W}}}ins")
    assert len(root[0][0].findall(f".//{{{W}}}b")) == len(root[0][0].findall(f".//{{{W}}}r"))
    for change in changes:
        if change.get(f"{{{W}}}author") == "crfseg" and change.tag.endswith("ins"):
            change.clear()
    assert "".join(root.itertext()) == f"{BARE * 2}孝敬天啟。動必以禮。"
    run("punctuate", "--track-changes", stdin=BARE, fails="for Word files")


def test_an_epub_keeps_its_order_and_its_stored_first_file():
    data = epub([BARE, BARE], 3)
    with zipfile.ZipFile(io.BytesIO(segment(data, "a.epub").to_bytes())) as result:
        assert result.namelist() == list(unzipped(data))
        assert result.infolist()[0].compress_type == zipfile.ZIP_STORED


@pytest.mark.parametrize(
    ("name", "source", "expected"),
    [
        (
            "a.html",
            f'<h2>{BARE}<p>孝敬<span class="zhu">{BARE}</span>天&#x555F;<sup>一</sup>動必以禮',
            f'<h2>{BARE}<p>孝敬<span class="zhu">{MARKED}</span>天&#x555F;<sup>一</sup>，動必以禮。',
        ),
        (
            "a.html",
            f"<meta charset=gbk><p>{BARE}<a href='",
            f"<meta charset=utf-8><p>{MARKED}<a href='",
        ),
        (
            "a.md",
            f"# {BARE}\n\n```\n{BARE}\n```\n\n- {BARE}\n  - {BARE}\n\n> 孝敬<u>天啟</u>動必以禮`{BARE}`\n",
            f"# {BARE}\n\n```\n{BARE}\n```\n\n- {MARKED}\n  - {MARKED}\n\n> 孝敬<u>天啟</u>，動必以禮。`{BARE}`\n",
        ),
        (
            "a.md",
            f"\ufeff[{BARE}]\n\n[{BARE}]: a\n\n<div>\n{BARE}\n</div>\n",
            f"\ufeff[{BARE}]\n\n[{BARE}]: a\n\n<div>\n{MARKED}\n</div>\n",
        ),
        (
            "a.txt",
            f"=={BARE}==\n孝敬[[天啟]]動必<ref>{BARE}</ref>以禮\n\n[[{BARE}]]\n[[分類:{BARE}]]",
            f"=={BARE}==\n孝敬[[天啟]]，動必<ref>{MARKED}</ref>以禮。\n\n[[{BARE}]]\n[[分類:{BARE}]]",
        ),
        (
            "a.txt",
            f"{BARE}\nhttps://a.example/{BARE}.png\n",
            f"{MARKED}\nhttps://a.example/{BARE}.png\n",
        ),
        ("a.json", f'[\n"{BARE}"]', f'[\n"{MARKED}"]'),
        (
            "a.json",
            f'{{"text": "{BARE}"}}\n{{"text": "{BARE}"}}',
            f'{{"text": "{MARKED}"}}\n{{"text": "{MARKED}"}}',
        ),
        (
            "a.xml",
            f"<TEI><surface><line>{BARE}</line></surface></TEI>",
            f"<TEI><surface><line>{MARKED}</line></surface></TEI>",
        ),
        (
            "a.xml",
            "<TEI><p>孝敬天<app> <lem>啟</lem> <wit>甲本</wit> </app>動必<index><term>禮</term></index>以禮</p></TEI>",
            "<TEI><p>孝敬天<app> <lem>啟</lem> <wit>甲本</wit> </app>，動必<index><term>禮</term></index>以禮。</p></TEI>",
        ),
        ("a.txt", f"text\tplace\r\n{BARE}\t{BARE}\r\n", f"text\tplace\r\n{MARKED}\t{BARE}\r\n"),
        ("a.tsv", f'a\ttext\n"\t{BARE}\n"\t{BARE}\n', f'a\ttext\n"\t{MARKED}\n"\t{MARKED}\n'),
        (
            "a.csv",
            f'a,text\n",{BARE}\n",{BARE}\n",",{BARE}\n',
            f'a,text\n",{MARKED}\n",{MARKED}\n",",{MARKED}\n',
        ),
        (
            "a.csv",
            "# a, b, c\n" * 30 + f"a,text\n1,{BARE}\n",
            "# a, b, c\n" * 30 + f"a,text\n1,{MARKED}\n",
        ),
    ],
)
def test_files_as_they_come(name, source, expected):
    assert segment(source, name).to_bytes().decode() == expected


@pytest.mark.parametrize("end", ["\r", "\r\n"])
def test_markdown_with_other_line_ends(end):
    result = segment(f"# 卷一{end}{end}{BARE}{end}{end}{BARE}{end}", "a.md")
    assert result.sentences == ["卷一", "孝敬天啟，動必以禮。", "孝敬天啟，動必以禮。"]


def test_tei_reads_across_terms_figures_and_lost_characters():
    term = (
        '<cb:tt><cb:t xml:lang="zh">天啟</cb:t><cb:t xml:lang="zh" place="foot">天起</cb:t></cb:tt>'
    )
    source = f'<TEI xmlns:cb="x"><p>孝敬{term}動<figure><graphic/></figure>必<unclear/>禮</p></TEI>'
    assert running(source, "a.xml") == ["孝敬天啟動必□禮"]


@pytest.mark.parametrize(
    ("name", "source"),
    [("a.txt", "見孔子.png"), ("a.md", "甲，_乙_，丙，*「丁」*，戊"), ("a.wiki", "[[孝敬，天啟]]")],
)
def test_replace_keeps_what_the_markup_needs(name, source):
    assert segment(source, name, existing="replace").text.startswith(source)


def test_a_column_by_number_below_a_long_name():
    source = f"id,墓誌銘原文\n1,{BARE}\n2,{BARE}\n"
    assert segment(source, "a.csv", column="2").text == source.replace(BARE, MARKED)


@pytest.mark.parametrize("name", DRESSES)
def test_an_edition_trains_alike_in_every_format(name, tmp_path):
    content = DRESSES[name]([MARKED * 2, MARKED], 5 if name != "a.md" else 50)
    (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    passages = crfseg.read_corpus(tmp_path).passages
    assert passages.marks.tolist() == crfseg.Corpus.from_texts([MARKED * 3]).passages.marks.tolist()


def test_real_documents_keep_their_text(data, tmp_path):
    summary = crfseg.punctuate_files(data / "documents", tmp_path, "fast")
    assert (summary.failed, summary.skipped) == ({}, {})
    for path in (data / "documents").iterdir():
        before, after = (segment(p.read_bytes(), p.name) for p in (path, tmp_path / path.name))
        assert (unmarked(after.source), after.changes) == (unmarked(before.source), [])
