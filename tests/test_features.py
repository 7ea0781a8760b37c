import sqlite3
from contextlib import closing

import numpy as np
import pytest

import crfseg
from crfseg.errors import InputError
from crfseg.features import (
    PMI,
    Bigrams,
    BreakStatistics,
    Features,
    Guangyun,
    Pingshuiyun,
    Radicals,
    Stream,
    Window,
    Words,
    counting,
)
from crfseg.text.tables import read_table


def attributes(text, feature):
    """Return the printed attributes of each character."""
    lines = crfseg.instances(crfseg.Corpus.from_texts([text]), crfseg.CRF(feature, labels="mo"))
    return [set(line.split("\t")[1:]) for line in lines if line]


def test_instances_are_named_as_in_the_paper():
    corpus = crfseg.Corpus.from_texts(["孝敬天啟，動必以禮"])
    lines = list(crfseg.instances(corpus, crfseg.CRF(Window(1) + Bigrams(1), labels="mo")))
    assert lines[2] == "O\tw[-1]=敬\tw[0]=天\tw[1]=啟\tw[-1_0]=敬天\tw[0_1]=天啟"
    assert lines[3].startswith("M\tw[-1]=天\tw[0]=啟\tw[1]=動")
    assert lines[8:] == [""]


def test_no_window_reaches_into_another_passage():
    assert not any("乙" in name for name in attributes("甲\n乙", Window(4) + Bigrams(4))[0])


def test_known_readings():
    east, simplified = attributes("東东", Guangyun(0))
    assert (
        east
        == simplified
        == {"gy.initial[0]=端", "gy.rhyme[0]=東", "gy.tone[0]=平", "gy.fanqie[0]=德紅"}
    )
    assert {"gy.rhyme[0]=覺", "gy.rhyme[0]=鐸", "gy.rhyme[0]=效"} <= attributes("樂", Guangyun(0))[
        0
    ]
    assert attributes("鍾", Pingshuiyun(0)) == [{"psy.group[0]=冬", "psy.tone[0]=平"}]
    assert attributes("魂", Pingshuiyun(0)) == [{"psy.group[0]=元", "psy.tone[0]=平"}]
    assert attributes("□", Guangyun(0)) == [set()]
    table = read_table("guangyun")
    assert (len({row[1] for row in table}), len({row[4] for row in table})) == (206, 106)


def test_readings_and_radicals_are_those_of_the_source_character():
    assert attributes("雲云", Radicals(0)) == [{"radical[0]=雨"}, {"radical[0]=二"}]
    leaf, accord = attributes("葉叶", Guangyun(0))
    assert "gy.initial[0]=以" in leaf
    assert "gy.initial[0]=以" not in accord


@pytest.mark.parametrize("text", ["貞觀中任洛州刺史", "贞观中任洛州刺史"])
def test_words_have_a_type_a_place_and_neighbours(text):
    found = attributes(text, Words(width=0))
    assert found[0] == {"type[0]=B-reign", f"word[0]={text[:2]}"}
    assert found[2] == {f"previous_word[0]={text[:2]}"}
    assert found[5] == {"type[0]=E-place", "word[0]=洛州", "next_word[0]=刺史"}
    assert found[7] == {"type[0]=E-office", "word[0]=刺史", "previous_word[0]=洛州"}


def test_the_longest_word_wins_and_may_have_two_types():
    words = Words(
        [("長安", "place"), ("长安", "reign"), ("長安縣令", "office"), ("令史", "office")], width=0
    )
    tags = [
        sorted(a for a in found if a.startswith("type"))
        for found in attributes("長安縣令史長安縣", words)
    ]
    expected = [
        "B-office",
        "M-office",
        "M-office",
        "E-office",
        "",
        "B-place+reign",
        "E-place+reign",
        "",
    ]
    assert tags == [[f"type[0]={tag}"] if tag else [] for tag in expected]


def test_pmi_is_counted_in_bits():
    # 甲乙 is 4 of 16 characters, and so is each of its parts: log2(4 * 16 / (4 * 4)) = 2.
    found = attributes("甲乙丙丁甲乙戊己甲乙庚辛甲乙壬癸", PMI(0))
    assert found[:2] == [{"pmi[0_1]=2"}, {"pmi[0_1]=rare"}]


def test_statistics_leave_out_a_passages_own_marks():
    rest = "".join(f"\n甲乙，丙丁{last}。" for last in "子丑寅卯辰巳午未申")
    assert (
        attributes("甲，乙丙丁。" + rest, BreakStatistics())[:4]
        == attributes("甲乙丙，丁。" + rest, BreakStatistics())[:4]
    )
    assert "odds[0]=+2.7/6+" in attributes("甲，乙丙丁。" + rest, BreakStatistics())[1]


def test_statistics_from_a_copy_of_the_corpus_add_nothing():
    text = "甲乙，丙丁。\n戊己，庚辛。"
    copy = crfseg.Corpus.from_texts([text.replace("，", "。")])
    assert attributes(text, BreakStatistics(copy)) == attributes(text, BreakStatistics())
    other = crfseg.Corpus.from_texts(["子甲乙，丙丑。"])
    assert attributes(text, BreakStatistics(other)) != attributes(text, BreakStatistics())


def test_every_feature_survives_saving(sample, tmp_path):
    parts = [
        Window(1),
        Bigrams(1),
        PMI(1),
        Guangyun(1),
        Pingshuiyun(1),
        Radicals(1),
        Words(),
        BreakStatistics(),
    ]
    model = crfseg.train(sample.take(range(12)), crfseg.CRF(Features(parts)))
    model.save(tmp_path / "all.npz")
    np.testing.assert_array_equal(
        crfseg.load(tmp_path / "all.npz").predict(sample)[1], model.predict(sample)[1]
    )


@pytest.mark.parametrize(
    ("content", "encoding"),
    [
        ("word\ttype\tdynasty\n刺史\toffice\t唐\n巡撫\toffice\t明\n洛州\tplace\t\n", "utf-8"),
        ("刺史\toffice\r\n\r\n洛州\tplace\r\n某官\toffice\r\n令\toffice", "gbk"),
        ('My list\ntype,Word\noffice,"刺史"\nplace, 洛州 \n', "utf-8-sig"),
        ("刺史;office\n洛州;place\n", "utf-16"),
    ],
)
def test_word_tables_as_people_save_them(tmp_path, content, encoding):
    (tmp_path / "words").write_bytes(content.encode(encoding))
    assert crfseg.read_word_list(tmp_path / "words", dynasty="唐") == [
        ("刺史", "office"),
        ("洛州", "place"),
    ]


def test_a_plain_word_list(tmp_path):
    (tmp_path / "words.txt").write_text("刺史\n洛州\n", encoding="utf-8")
    assert crfseg.read_word_list(tmp_path / "words.txt") == [("刺史", "word"), ("洛州", "word")]


def test_cbdb(tmp_path):
    path = tmp_path / "cbdb #1.db"
    with closing(sqlite3.connect(path)) as database:
        database.executescript("""
            CREATE TABLE DYNASTIES (c_sort, c_dy, c_dynasty, c_dynasty_chn, c_start, c_end);
            INSERT INTO DYNASTIES VALUES (1, 6, 'Tang', '唐', 618, 907), (2, 77, 'Zhou', '周', 690, 705),
                (3, 19, 'Ming', '明', 1368, 1644);
            CREATE TABLE NIAN_HAO (c_dy, c_nianhao_chn);
            INSERT INTO NIAN_HAO VALUES (6, '貞觀'), (77, '天授'), (19, '洪武'), (6, '未詳'), (6, NULL);
            CREATE TABLE OFFICE_CODES (c_office_chn, c_office_chn_alt, c_dy);
            INSERT INTO OFFICE_CODES VALUES ('刺史', '使君; 某州牧;*守', 6), ('巡撫', NULL, 19), ('[未詳]', '', 6);
            CREATE TABLE ADDR_CODES (c_name_chn, c_firstyear, c_lastyear);
            INSERT INTO ADDR_CODES VALUES ('洛州', 500, 713), ('順天府', 1403, 1911), ('無年', '', NULL);
        """)
    expected = {
        "貞觀": "reign",
        "天授": "reign",
        "刺史": "office",
        "使君": "office",
        "洛州": "place",
    }
    for dynasty in ("tang", "唐", "6"):
        assert dict(crfseg.read_word_list(path, dynasty=dynasty)) == expected
    with pytest.raises(InputError, match="--dynasty"):
        crfseg.read_word_list(path)
    with pytest.raises(InputError, match="no dynasty"):
        crfseg.read_word_list(path, dynasty="Tudor")


def test_a_work_weighs_the_root_of_its_count_and_is_left_out_of_its_own_training(monkeypatch):
    records = [{"text": f"甲乙，丙{last}。", "work": last} for last in "子丑寅卯辰巳午未申"]
    records += [{"text": f"甲乙丙{last}，丁。" * 50, "work": "large"} for last in "酉戌"]
    corpus = crfseg.Corpus.from_texts(records)
    stream, found = Stream(corpus.passages, 3), []
    for shard in (10**6, 50):
        monkeypatch.setattr(counting, "_SHARD", shard)
        fitted = BreakStatistics().fit(corpus)
        both = (list(fitted.columns(stream)), list(fitted.training_columns(stream, corpus)))
        found.append([column.values.tolist() for columns in both for column in columns])
    assert found[0] == found[1]
    in_use, in_training = (columns[1] for columns in both)
    last = np.flatnonzero(stream.source == ord("乙"))[-1]
    # Nine works break after 乙, and one with 100 cases, which weighs ten, does not.
    assert in_use.spell(int(in_use.values[last])) == "+0.0/10+"
    assert in_training.spell(int(in_training.values[last])) == "+2.7/6+"


def test_a_word_list_loses_no_word_in_silence(tmp_path):
    def read(content):
        (tmp_path / "words.csv").write_text(content, encoding="utf-8")
        return crfseg.read_word_list(tmp_path / "words.csv", dynasty="tang")

    expected = [("刺史", "官"), ("洛州", "地")]
    assert read('朝代,詞語,類型,備註\n唐,"刺史,官,甲\n唐代,洛州,地,乙\n明,巡撫,官,丙\n') == expected
    with pytest.raises(InputError, match="line 1 has more than 3 columns"):
        read("刺史,洛州,長史,司馬\n")
    with pytest.warns(UserWarning, match="left out 1 .* 令"):
        assert read("刺史,官\n令,官\n洛州,地") == expected
