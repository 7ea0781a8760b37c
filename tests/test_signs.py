"""Quotation and title marks."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from test_text import messy_text

import crfseg
from crfseg.errors import InputError
from crfseg.models import BUNDLED
from crfseg.text.kinds import QUOTES, TITLES
from crfseg.text.locating import parse_text
from crfseg.text.nesting import nested
from crfseg.text.placing import place
from crfseg.text.spans import Spans

SPEECH = "太宗問魏徵曰何謂為明君暗君徵對曰君之所以明者兼聽也"
CITING = "按漢書地理志云縣有鐵官"
SIGNS = "「」『』“”‘’《》"


def full(source, model="default", **options):
    return crfseg.punctuate(source, model, marks="full", **options)


def unsigned(text):
    return re.sub(f"[{SIGNS}]", "", text)


def is_nested(line):
    signs = re.sub(f"[^{SIGNS}]", "", line)
    while signs != (signs := re.sub("「」|『』|“”|‘’|《》", "", signs)):
        pass
    return not signs


@pytest.mark.parametrize("model", BUNDLED)
def test_signs_are_added_to_the_typed_marks(model):
    speech, citing = full([SPEECH, CITING], model)
    # `fast` misses the break that ends the question, which leaves that nothing to close on.
    openings = ["曰：「何" in speech or model == "fast", "曰：「君" in speech, "《漢書" in citing]
    assert (all(openings), speech[-2:]) == (True, "。」")
    assert [unsigned(speech), unsigned(citing)] == crfseg.punctuate([SPEECH, CITING], model)


def test_the_shape_follows_the_script_or_the_text_or_the_option():
    simplified = "太宗问魏征曰何谓为明君暗君征对曰君之所以明者兼听也"
    assert [text[-1] for text in full([SPEECH, simplified])] == ["」", "”"]
    assert (full(SPEECH, quotes="curly")[-1], full(simplified, quotes="corner")[-1]) == ("”", "」")
    assert full(f"曰：“善。”\n{SPEECH}")[-1] == "”"
    with pytest.raises(InputError, match="--marks full"):
        crfseg.punctuate(SPEECH, quotes="curly")


def test_an_edition_gets_signs_and_keeps_its_own():
    edition = "太宗問曰：「何謂為明君？」徵對曰：君之所以明者，兼聽也。"
    assert full(edition) == "太宗問曰：「何謂為明君？」徵對曰：「君之所以明者，兼聽也。」"


@pytest.mark.parametrize(
    ("source", "rows", "expected"),
    [
        (
            "曰：可乎？曰：可。",
            [(1, 3, QUOTES, 0), (4, 5, QUOTES, 0)],
            "曰：「可乎？」曰：「可。」",
        ),
        ("所謂忠恕，是也。", [(2, 4, QUOTES, 0)], "所謂「忠恕」，是也。"),
        (
            "曰：詩云：可。",
            [(1, 4, QUOTES, 0), (3, 4, QUOTES, 1), (1, 2, TITLES, 0)],
            "曰：「《詩》云：『可。』」",
        ),
        ("曰：《詩》亡，有《書》。", [(1, 5, QUOTES, 0)], "曰：「《詩》亡，有《書》。」"),
        ("曰：「讀詩」。", [(2, 3, TITLES, 0)], "曰：「讀《詩》」。"),
        ("曰：何也？！", [(1, 3, QUOTES, 0)], "曰：「何也？！」"),
    ],
)
def test_where_signs_go(source, rows, expected):
    text = parse_text(source)
    assert place(text, text.passages.marks, Spans.of(rows), "corner").applied(source) == expected


def spans(kind, depth):
    edges = st.lists(st.integers(0, 14), max_size=6, unique=True).map(sorted)
    return edges.map(
        lambda e: Spans.of([(a, b, kind, depth) for a, b in zip(e[::2], e[1::2], strict=False)])
    )


@given(
    spans(QUOTES, 0),
    spans(QUOTES, 1),
    spans(TITLES, 0),
    st.sampled_from(
        [
            "甲乙丙丁，戊己。庚辛壬癸，子丑寅卯。",
            "甲：「乙丙丁，戊己。」庚《辛壬癸》，子丑寅卯。",
            "《甲乙》丙：「丁戊：『己庚。』辛壬。」癸子丑寅卯。",
        ]
    ),
)
def test_whatever_the_network_finds_the_signs_nest(quotes, inner, titles, source):
    text = parse_text(source)
    found = Spans.join([quotes, inner, titles])
    pairs = nested(found, text.passages)
    output = place(text, text.passages.marks, pairs, "corner").applied(source)
    assert is_nested(output), output
    assert not len(nested(found, parse_text(output).passages).starts)


@given(st.lists(messy_text | st.sampled_from([SPEECH, CITING]), max_size=5).map("".join))
def test_only_pairs_are_added_and_only_once(source):
    source = unsigned(source)
    result = crfseg.load("fast").segment(source, marks="full")
    rebuilt = source
    for offset, sign, chance in reversed(result.changes):
        rebuilt = rebuilt[:offset] + sign + rebuilt[offset:]
        assert 0 < chance <= 1.001
    assert (rebuilt, is_nested(result.text)) == (result.text, True)
    assert full(result.text, "fast") == result.text


def test_signs_go_inside_markup_and_into_sentences():
    source = f"<TEI><p>{SPEECH[:6]}<lb/>{SPEECH[6:]}</p><head>{CITING}</head></TEI>"
    result = crfseg.load().segment(source, marks="full")
    assert "曰：<lb/>「何" in result.text
    assert f"<head>{CITING}</head>" in result.text
    assert result.sentences[-2].endswith("。」")
