"""A file that cannot be read rightly is refused, with its cause."""

import subprocess
import sys

import pytest
from conftest import unmarked
from documents import (
    BARE,
    segment,
    word_file,
    zipped,
)

from crfseg.errors import InputError
from crfseg.formats.opening import archives


@pytest.mark.parametrize(
    ("name", "content", "options", "cause"),
    [
        ("a.tex", BARE, {}, "LaTeX"),
        ("a.txt", f"\\documentclass{{book}}{BARE}", {}, "LaTeX"),
        ("a.doc", b"\xd0\xcf\x11\xe0", {}, "save it as .docx"),
        ("a.rtf", b"{\\rtf1", {}, "RTF"),
        ("a.docx", BARE, {}, "not a zip"),
        ("a.docx", word_file("")[:-30], {}, "damaged"),
        ("a.xlsx", zipped({"xl/a": ""}), {}, "CSV"),
        ("a.docx", word_file(""), {"encoding": "gbk"}, "--encoding does not apply"),
        ("a.md", BARE, {"column": "text"}, "--column does not apply"),
        ("a.txt", BARE, {"column": "text"}, "no column text"),
        ("a.xml", "<TEI/>", {"lines": "wrapped"}, "--lines does not apply"),
        ("a.csv", f"id,text\n1,{BARE}\n2,孝敬天啟,動必以禮\n", {}, "line 3 has more cells"),
        ("a.json", '[{"body": "甲"}]', {}, "name one of body"),
        ("a.wiki", "孝{{敬" * 501, {}, "left open"),
        ("a.wiki", "孝<ref>敬" * 501, {}, "left open"),
        ("a.json", "[" * 100_000, {}, "nested too deeply"),
    ],
    ids=lambda value: (
        value if isinstance(value, str) and value.isascii() and len(value) < 30 else ""
    ),
)
def test_what_cannot_be_read_is_named(name, content, options, cause):
    with pytest.raises(InputError, match=cause):
        segment(content, name, **options)


def test_a_zip_that_unpacks_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(archives, "LARGEST_FILE", 10**6)
    with pytest.raises(InputError, match="unpacks to over"):
        segment(zipped({"word/document.xml": bytes(2 * 10**6)}), "a.docx")


@pytest.mark.parametrize("encoding", ["cp949", "euc_jp", "cp932"])
def test_korean_and_japanese_encodings_are_never_misread(encoding):
    text = "天地玄黃宇宙洪荒日月盈昃辰宿列張寒來暑往秋收冬藏閏餘成歲律呂調陽雲騰致雨露結爲霜"
    data = text.encode(encoding, "ignore")
    with pytest.raises(InputError, match="--encoding"):
        segment(data, "a.txt")
    page = f'<html><meta charset="{encoding}"><p>'.encode() + data
    assert unmarked(segment(page, "a.html").text).endswith(data.decode(encoding))


def test_big5_with_characters_of_its_own_is_refused():
    for extra in (b"\x81\x40", "邨".encode("big5hkscs")):
        with pytest.raises(InputError, match="--encoding"):
            segment(
                ("先生年四十七在黃州寓居臨皋亭就東坡築雪堂".encode("cp950") + extra) * 2, "a.txt"
            )


def test_wikitext_without_its_parser_says_what_to_install(tmp_path):
    (tmp_path / "a.wiki").write_text(BARE, encoding="utf-8")
    program = (
        "import sys; sys.modules['mwparserfromhell'] = None; import crfseg.cli.main as m; m.main()"
    )
    done = subprocess.run(
        [sys.executable, "-c", program, "punctuate", tmp_path / "a.wiki"], capture_output=True
    )
    [line] = done.stderr.decode().splitlines()
    assert (done.returncode, done.stdout) == (1, b"")
    assert line.endswith('wikitext needs mwparserfromhell: in a clone, pip install ".[wiki]"')
