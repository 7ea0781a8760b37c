"""What web pages, wikis, notes and books have that is easy to misread."""

import pytest
from documents import BARE, MARKED, epub, running, segment, unzipped, zipped

from crfseg.formats.opening.encoding import decode
from crfseg.publishing.chapters import to_chapter

GLOSS = "馬融曰子者男子之通稱"


@pytest.mark.parametrize(
    ("name", "source", "read"),
    [
        ("a.html", '<p>孝敬<img class="gaiji" src="1.png"/>', ["孝敬□"]),
        ("a.html", '<p>孝敬<img src="1.png" alt="天">啟', ["孝敬天啟"]),
        ("a.html", '<p>孝敬<img src="1.png">啟<img src="1.png" style="height:1em">', ["孝敬□啟□"]),
        (
            "a.html",
            '<p>孝敬<img src="1.png" width="400">啟<img src="icon.png">動<img src="1.png">',
            ["孝敬啟動"],
        ),
        ("a.html", f'<p class="pagebreak">{BARE}<span class="pagenum">第三頁</span>', [BARE]),
        ("a.html", f"<p>孝敬<sup>{GLOSS}</sup>天<sup>〔二〕</sup>啟", ["孝敬天啟", GLOSS]),
        ("a.html", f"<head><title>題</title>{BARE}", [BARE]),
        ("a.md", "孝敬![天](1.png)啟![圖版一某碑拓本之正面](2.png)動", ["孝敬天啟動"]),
        ("a.md", f"{BARE}\n\n    {BARE}\n\n## 一\n\n    print('甲')", [BARE, BARE, "一"]),
        ("a.md", "孝敬天\n啟動必以禮孝敬天啟動必\n以禮", [BARE * 2]),
        ("a.md", "白日依山盡\n黃河入海流", ["白日依山盡", "黃河入海流"]),
        ("a.wiki", "孝敬{{color|red|天啟}}動{{Template:專|必}}[[File:a.svg|20px|以]]禮", [BARE]),
        ("a.txt", f"孝敬{{{{SK_notes|{GLOSS}}}}}天啟", ["孝敬天啟", GLOSS]),
        ("a.txt", f"孝敬{{{{{GLOSS}}}}}天啟〔{GLOSS}〕動〔必以〕禮", [BARE, GLOSS, GLOSS]),
        ("a.txt", "孝敬天（起動心）〔啟動必〕以禮", [BARE, "起動心"]),
        ("a.txt", f"（一）\n{BARE}\n［＃ここから２字下げ］\n", ["一", BARE]),
        ("a.json", f'{{"text":"{BARE}","a":[{{"text":"{GLOSS}"}}]}}', [BARE, GLOSS]),
        (
            "a.xml",
            f'<x><document><author>某某撰</author><doc_content>孝敬<Udef_Class Type="interlinear-note">{GLOSS}</Udef_Class>天啟</doc_content></document></x>',
            ["孝敬天啟", GLOSS],
        ),
    ],
)
def test_what_is_read(name, source, read):
    assert running(source, name) == read


@pytest.mark.parametrize(
    ("name", "source", "expected"),
    [
        (
            "a.html",
            f"<p><a href=1>{BARE}</a> | <a href=2>下頁</a><p>{BARE}",
            f"<p><a href=1>{BARE}</a> | <a href=2>下頁</a><p>{MARKED}",
        ),
        ("a.wiki", f"<onlyinclude>{BARE}</onlyinclude>", f"<onlyinclude>{MARKED}</onlyinclude>"),
        ("a.wiki", f"{{{{SK anchor|{BARE}}}}}\n{BARE}", f"{{{{SK anchor|{BARE}}}}}\n{MARKED}"),
        ("a.wiki", f"#REDIRECT [[{BARE}]]", f"#REDIRECT [[{BARE}]]"),
        ("a.txt", "孝敬天啟【仲淹】動必以禮", "孝敬天啟【仲淹】，動必以禮。"),
        ("a.txt", "孝敬天啟(琦/)動必以禮¶\n", "孝敬天啟(琦/)，動必以禮。¶\n"),
        (
            "a.html",
            "<p>孝敬天啟<small>琦</small>動必以禮",
            "<p>孝敬天啟<small>琦</small>，動必以禮。",
        ),
        ("a.md", "**孝敬天啟****動必以禮**", None),
    ],
)
def test_where_marks_go(name, source, expected):
    text = segment(source, name).text
    assert text == expected if expected else "****" in text


def test_a_name_in_small_type_precedes_its_mark_in_an_edition_too():
    [block] = to_chapter(segment("孝敬天啟【琦】動必以禮", "a.txt")).blocks
    assert [stretch.text for stretch in block.stretches] == ["孝敬天啟", "琦", "，動必以禮。"]


def test_a_commentary_has_its_titles_and_lemmas_apart():
    entries = "".join(
        f"{lemma}(某本作某字/今從之非是)" for lemma in ("白日", "依山", "黃河", "入海")
    )
    source = "#+TITLE: 考異\n" + f"登樓送別二首　{entries}¶\n　¶\n" * 2
    result = segment(source, "a.txt")
    assert result.parsed.passages.strings()[:2] == ["登樓送別二首", "白日依山黃河入海"]
    assert (result.marks[:14] > 0).tolist() == [False] * 6 + [False, True] * 4


@pytest.mark.parametrize(
    ("label", "encodings"),
    [
        ("big5", ["cp950", "big5hkscs"]),
        ("x-x-big5", ["cp950", "big5hkscs"]),
        ("GB_2312-80", ["gbk", "gb18030"]),
        ("windows-31j", ["cp932", "cp932"]),
        ("iso-8859-1", ["gbk", "gbk"]),
    ],
)
def test_a_label_means_what_it_does_to_a_browser(label, encodings):
    head = f'<!-- <meta charset="euc-kr"> --><meta charset="{label}"><p>先生年四十七在州寓居臨亭就東坡築雪堂～'
    assert decode(head.encode(encodings[0]) + "衆".encode(encodings[1])) == f"{head}衆"


def test_an_epubs_names_are_utf8_whatever_its_zip_says():
    parts = unzipped(epub([BARE], 8))
    parts["o/c.opf"] = parts["o/c.opf"].replace(b"0%20", "學".encode())
    parts["o/t/@@@.html"] = parts.pop("o/t/0 .html")
    result = segment(zipped(parts).replace(b"@@@", "學".encode()), "a.epub")
    assert MARKED in unzipped(result.to_bytes())["o/t/學.html"].decode()


def test_among_many_files_an_option_is_for_those_that_it_suits():
    options = {"column": "正文", "mixed": True}
    assert segment(f"\t{BARE}", "a.txt", **options).text == f"\t{MARKED}"
    assert segment(BARE, "a.md", **options).text == MARKED
    assert segment(f"題\t正文\n{BARE}\t{BARE}", "a.txt", **options).text.endswith(
        f"{BARE}\t{MARKED}"
    )
