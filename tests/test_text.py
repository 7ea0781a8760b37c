import zlib

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from crfseg.plumbing.arrays import to_codes, to_string
from crfseg.tagging.index import Index
from crfseg.tagging.labels import SCHEMES
from crfseg.text.characters import COMMA, MARKS
from crfseg.text.edits import Edits
from crfseg.text.gaps import sign_counts
from crfseg.text.kinds import QUOTES, TITLES
from crfseg.text.lexicon import fold, radicals
from crfseg.text.locating import parse_text
from crfseg.text.placing import mark_slots, place
from crfseg.text.spans import Spans

PIECES = [
    *"孝敬天啟動必以禮□○𠮷\ue000\U000f0001，。、,.．｡?《》「」（）…\n\r\t 　a3\ufeff\ufe00\U000e0100⿰⿲\ud800",
    "⿰木公",
    "&KR0146;",
    "\r\n",
]
messy_text = st.lists(st.sampled_from(PIECES) | st.characters(), max_size=60).map("".join)


def render(text, marks):
    return place(text, marks, Spans.of()).applied(text.source)


def mark_everywhere(source):
    text = parse_text(source)
    old = text.passages.marks
    return render(text, np.where((old > 0) | text.passages.gaps.sealed, old, COMMA))


@given(messy_text, st.randoms())
def test_deleting_what_was_inserted_recovers_the_source(source, random):
    text = parse_text(source)
    old = text.passages.marks
    marks = np.array([mark or random.randrange(len(MARKS) + 1) for mark in old], np.uint8)
    slots = np.sort(mark_slots(text, marks)[marks != old])
    output, inserted = to_codes(render(text, marks)), slots + np.arange(len(slots))
    assert to_string(np.delete(output, inserted)) == source
    assert set(to_string(output[inserted])) <= set(MARKS)


@given(messy_text)
def test_an_inserted_mark_is_read_back_in_its_gap(source):
    before, after = parse_text(source), parse_text(mark_everywhere(source))
    if not set(source) & set("⿰⿲"):  # a mark may complete no description, but ？ can be a part
        assert after.passages.strings() == before.passages.strings()
        assert ((after.passages.marks > 0) | after.passages.gaps.sealed).all()


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("𠮷\ue000□■〓○〇", "𠮷，\ue000，□，■，〓，○，〇，"),
        ("葛\U000e0100城\ufe00", "葛\U000e0100，城\ufe00，"),
        ("祖⿰木公父⿱⿰木木⿲彳圭亍也", "祖，⿰木公，父，⿱⿰木木⿲彳圭亍，也，"),
        ("祖⿰木\U000e0100公父", "祖，⿰木\U000e0100公，父，"),
        ("祖&KR0146;父", "祖，&KR0146;，父，"),
        ("官■〈蝝，亻代虫〉范", "官，■〈蝝，亻代虫〉，范，"),
        ("有[孑*(焉-正+?)]者", "有，[孑*(焉-正+?)]，者，"),
        ("曰「善」也", "曰，「善」，也，"),
        ("讀《毛詩序》畢", "讀，《毛詩序》，畢，"),
        ("甲,乙.丙．丁｡戊､己?", "甲,乙.丙．丁｡戊､己?"),
        ("曰「善。」也", "曰，「善。」也，"),
        ("長3.14尺", "長，3.14尺，"),
        ("見卷12\nabc\n", "見，卷12，\nabc\n"),
        ("甲……乙", "甲……乙，"),
        ("甲 \r\n乙", "甲， \r\n乙，"),
        ("甲\n，乙", "甲\n，乙，"),
        ("", ""),
    ],
)
def test_where_marks_go(source, expected):
    assert mark_everywhere(source) == expected


def test_only_our_marks_are_removable():
    source = "長3.14尺,見&KR0146;。Dr. Li曰...善．"
    assert parse_text(source).without_marks() == "長3.14尺見&KR0146;Dr. Li曰...善"


def test_a_line_is_a_passage():
    assert parse_text("甲乙\n\n abc \r丙\u2028丁").passages.strings() == ["甲乙", "丙", "丁"]


def test_folding():
    assert to_string(fold(to_codes("雲禮啟啓髙曽爲為⼀\uf900■"))) == "云礼启启高曾为为一岂□"
    everything = fold(np.arange(0x110000))
    assert (fold(everything) == everything).all()


def test_the_radical_is_that_of_the_source_character():
    assert radicals(to_codes("雲云腿𠮷a")).tolist() == [173, 7, 130, 30, 0]


@pytest.mark.parametrize(
    ("scheme", "expected"),
    [
        ("mo", "O O M M O O O O O O O M"),
        ("beo", "B O E E B O O O O O O E"),
        ("position", "M-2 M-1 M M 1 2 3 O O M-2 M-1 M"),
    ],
)
def test_label_schemes(scheme, expected):
    breaks = parse_text("三人行，必，有我師焉擇其善者").passages.break_mask()
    assert (
        " ".join(SCHEMES[scheme].labels[label] for label in SCHEMES[scheme].encode(breaks))
        == expected
    )


@pytest.mark.parametrize("largest", [1000, 2**54])
@pytest.mark.parametrize("queries", [10, 9000])
def test_index_finds_what_it_holds_and_nothing_else(largest, queries):
    rng = np.random.default_rng(0)
    keys = rng.integers(largest, size=700)
    index = Index.of(keys)
    asked = np.concatenate(
        [rng.choice(keys, queries), rng.integers(2 * largest, size=queries), [-1]]
    )
    numbers = {key: number for number, key in enumerate(index.keys.tolist(), 1)}
    assert numbers.keys() == set(keys.tolist())
    assert index.find(asked).tolist() == [numbers.get(key, 0) for key in asked.tolist()]


def test_an_index_numbers_its_keys_in_whatever_order_they_come():
    keys = np.random.default_rng(0).permutation(900) << 30
    assert Index(keys).find(np.append(keys, 7)).tolist() == [*range(1, 901), 0]


def test_the_forms_of_siku_transcriptions_fold_from_folding_2_on():
    assert to_string(fold(to_codes("㑹㫖闗歴䇿"))) == "会旨关历策"
    assert to_string(fold(to_codes("㑹會"), 1)) == "㑹会"


@pytest.mark.parametrize(("folding", "checksum"), [(1, 27158028), (2, 2699315317)])
def test_a_folding_that_models_name_never_changes(folding, checksum):
    assert zlib.crc32(fold(np.arange(0x110000), folding).astype("<i4")) == checksum


def test_gaps_know_their_signs():
    gaps = parse_text("「《詩》云：『可。』」\n」甲「\n乙").passages.gaps
    assert sign_counts(gaps.opens, QUOTES).tolist() == [1, 0, 1, 0, 0]
    assert sign_counts(gaps.closes, QUOTES).tolist() == [0, 0, 2, 0, 0]
    assert [sign_counts(signs, TITLES).nonzero()[0].tolist() for signs in gaps[1:3]] == [[0], [0]]


def test_edits_at_one_place_keep_their_order():
    places = np.array([2, 1, 1, 1])
    edits = Edits(places - 1, places, places, to_codes("。？」「")).in_order()
    assert edits.applied("乎曰") == "乎？」「曰。"
