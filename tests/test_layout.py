"""The layout is evidence: line ends, spaces, headings, notes and the marks that are there."""

import re

import numpy as np
import pytest
from conftest import unmarked

import crfseg
from crfseg.models import BUNDLED

bundled = pytest.mark.parametrize("model", BUNDLED)
PEACH = "晉太元中武陵人捕魚為業緣溪行忘路之遠近忽逢桃花林夾岸數百步中無雜樹芳草鮮美落英繽紛漁人甚異之復前行欲窮其林"
LINES = [PEACH[start : start + 15] for start in range(0, len(PEACH), 15)]
DONGPO = "先生年四十七在黃州寓居臨皋亭就東坡築雪堂自號東坡居士"
EDITED = "先生年四十七，在黃州寓居臨皋亭，就東坡築雪堂，自號東坡居士。"


def segment(source, model="fast", **options):
    return crfseg.load(model).segment(source, **options)


def running(source, model="fast"):
    return segment(source, model).parsed.passages.strings()


def shape(source, model="default", **options):
    """Return the output with § for every mark."""
    return re.sub(f"[{crfseg.MARKS}]", "§", segment(source, model, **options).text)


@bundled
@pytest.mark.parametrize(
    "source",
    [
        "\n".join(LINES),
        "\r\n\r\n".join(LINES),
        "\n".join(f"　　{line}" for line in LINES),
        "　　" + "\n".join(LINES),
        "\n　".join(LINES),
        "\n".join(LINES[:2]) + "\n\f" + "\n".join(LINES[2:]),
        "\n".join(LINES[:2]) + "\n\n\f\n" + " \n".join(LINES[2:]),
        f"{PEACH[:47]}\n{PEACH[47:]}",
    ],
)
def test_a_wrapped_paragraph_is_read_across(model, source):
    assert running(source, model) == [PEACH]


@bundled
def test_raised_honorifics_end_no_paragraph(model):
    lines = [
        "臣等謹將查明各屬情形繕摺具陳伏乞",
        "皇上聖鑒事竊臣於上月二十日欽奉",
        "諭旨著即據實覆奏欽此仰見我",
        "皇上軫念民生至意謹",
        "奏",
    ]
    assert running("\n".join(lines), model) == ["".join(lines)]
    assert not re.search("[乞奉我謹]§\n", shape("\n".join(lines), model))


def test_a_raised_name_alone_on_its_line_is_no_heading():
    lines = ["天顯二年大元帥即", "皇帝位是為", "太宗", "太宗既立見疑於兄乃浮海而去"]
    assert "是為\n太宗。\n" in crfseg.punctuate("\n".join(lines))


def test_a_paragraph_a_line_stays_so_though_one_begins_like_an_honorific():
    lines = [DONGPO, "天下之事常發於至微而終為大患", PEACH, "上曰善"]
    assert running("\n".join(lines), "default") == lines


def test_hanging_and_flush_paragraphs_in_one_file():
    columns = [LINES[0], f"　{PEACH[15:29]}", f"　{PEACH[29:36]}", DONGPO[:15], DONGPO[15:]]
    source = "#+TITLE: 某集\n" + "".join(f"{column}¶\n" for column in columns)
    assert running(source, "default") == [PEACH[:36], DONGPO]


def test_a_mark_that_rests_on_the_layout_has_its_probability_and_a_threshold_removes_it():
    source = f"百姓安樂無事\n{PEACH * 2}\n群臣上表稱賀\n{PEACH}"
    result = segment(source)
    ends = result.probabilities[result.parsed.passages.lasts]
    assert ends[[1, 3]].tolist() == [1, 1]
    assert 0.5 < ends[2] < 1
    assert "賀\n" in segment(source, threshold=1).text


@bundled
def test_spaces_part_items_but_not_an_honorific_or_scanned_characters(model):
    assert "里§　鹿門山" in shape("峴山在縣南七里　鹿門山在縣東三十里　萬山在縣西十里", model)
    assert "配享　英宗" in shape("薨年八十詔配享　英宗廟庭初事　仁宗最久")
    assert segment(" ".join(PEACH), model).text.replace(" ", "") == segment(PEACH, model).text


@pytest.mark.parametrize(
    "heading",
    [
        "欽定四庫全書",
        "某某集卷之十二",
        "大唐故李府君墓誌銘并序",
        "明　某某　撰",
        "（錄自某書）",
        "桃花源記",
        "王維",
        "送元二使安西",
        "論治道第三",
    ],
)
def test_a_heading_gets_no_mark_inside_or_after(heading):
    first, second, third = segment(f"{DONGPO}\n{heading}\n{PEACH}").text.split("\n")
    assert (first[-1], second, third[-1]) == ("。", heading, "。")


def test_a_heading_is_not_run_into_its_text_where_a_model_would_read_on():
    piece = "　　　大唐故崔府君墓誌銘(并/序)¶\n君諱相清河人也神農之苗冑太公之¶\n胤緒¶\n"
    assert running(piece * 8, "default")[:2] == [
        "大唐故崔府君墓誌銘",
        "君諱相清河人也神農之苗冑太公之胤緒",
    ]
    assert running(f"{DONGPO}\n論治道第三\n天下之事常發於至微而終為大患")[1] == "論治道第三"


def test_verse_keeps_its_marks_under_a_title():
    poem = "相思\n王維\n\n紅豆生南國\n春來發幾枝\n願君多採擷\n此物最相思"
    assert shape(poem) == poem.replace("國", "國§").replace("枝", "枝§").replace("擷", "擷§") + "§"


def test_a_title_and_a_byline_of_one_length_are_not_verse():
    assert shape(f"古刻叢鈔\n陶宗儀編\n{PEACH}").startswith("古刻叢鈔\n陶宗儀編\n")


def test_a_heading_does_not_spread_to_the_lines_above_it():
    assert shape(f"是歲天下大稔\n百姓皆安其業\n某某集卷三\n{PEACH}").count("§\n") == 2


@bundled
def test_an_edition_is_left_alone_unless_it_is_to_be_filled(model):
    edition = f"{EDITED}（今湖北黃岡）\n" * 5
    assert segment(edition, model).text == edition
    assert "黃州，寓居" in segment(edition, "default", existing="fill").text


def test_partly_punctuated_text_is_filled_in():
    assert shape(f"{DONGPO[:6]}，{DONGPO[6:]}。") == shape(DONGPO)
    assert shape("紅豆生南國春來發幾枝。\n願君多採擷此物最相思。").count("§") == 4


@bundled
@pytest.mark.parametrize("threshold", [0.3, 0.5, 0.9])
def test_a_second_run_over_thinned_marks_changes_nothing(model, sample, threshold):
    rng, whole = np.random.default_rng(0), segment("\n".join(sample.passages.strings()[:40]), model)
    thinned = "".join(c for c in whole.text if c not in crfseg.MARKS or rng.random() > 1 / 3)
    filled = segment(thinned, model, threshold=threshold).text
    assert len(filled) > len(thinned)
    assert segment(filled, model, threshold=threshold).changes == []


def test_the_command_says_when_it_left_a_file_alone(run, tmp_path):
    assert "--existing fill" in run("punctuate", stdin=EDITED).stderr
    assert run("punctuate", stdin=DONGPO).stderr == ""
    (tmp_path / "raw").mkdir()
    (tmp_path / "raw/a.txt").write_text(EDITED, encoding="utf-8")
    assert "a.txt: 100% of it" in run("punctuate", "raw", "-o", "out").stderr


@pytest.mark.parametrize(
    ("source", "read"),
    [
        ("祖?齊任刺史父?", "祖□齊任刺史父□"),
        ("君諱??，字某", "君諱□□字某"),
        ("不亦樂乎?有朋", "不亦樂乎有朋"),
        ("汝何人?對曰", "汝何人對曰"),
        ("甲,乙丙?丁", "甲乙丙丁"),
        ("洛陽（？）人(?)也", "洛陽人也"),
        ("不敢毀商（傷）孝", "不敢毀傷孝"),
        ("天下之（事）〔勢〕有", "天下之勢有"),
        ("萬[01][邫||邦]黎", "萬邦黎"),
        ("祖▆▨☐◻\ufffd父", "祖□□□□□父"),
        ("州[1]亭①堂〔一〕士（二）也", "州亭堂士也"),
        ("習［＃レ］之有㆑朋", "習之有朋"),
        ("祖⿰木\u31e4父", "祖□父"),
        ("祖&KR0001;父&KR9999;", "祖所父□"),
    ],
)
def test_what_is_read(source, read):
    assert running(source) == [read]


def test_replace_keeps_what_only_looks_like_a_mark():
    output = segment("君諱?，字文遠，河南洛陽（？）人也。", existing="replace").text
    assert ("諱?" in output, "洛陽（？）人" in output) == (True, True)


@pytest.mark.parametrize(
    "tail", ["ク", "면", "㆑", "［＃レ］", "[1]", "①", "〔一〕", "（？）", "（啓）"]
)
def test_a_mark_follows_what_belongs_to_its_character(tail):
    assert segment(f"孝敬天啟{tail}動必以禮").text == f"孝敬天啟{tail}，動必以禮。"


def test_vertical_forms_act_as_plain_ones():
    assert shape("孝敬天啟︙動必以禮") == "孝敬天啟︙動必以禮§"
    assert "︽孝敬天啟動必以禮︾" in shape("讀︽孝敬天啟動必以禮︾畢")


def test_a_note_in_round_brackets_is_a_text_of_its_own():
    assert running(f"孝敬天（{DONGPO}）啟動必(其一)以禮") == ["孝敬天啟動必以禮", DONGPO, "其一"]
    assert shape("孝敬天啟（其一），動必以禮") == "孝敬天啟（其一）§動必以禮§"


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (
            "子曰「學而時習之不亦說乎」曾子曰「吾日三省吾身」",
            "子曰§「學而時習之§不亦說乎§」曾子曰§「吾日三省吾身§」",
        ),
        ("此所謂「忠恕」也", "此所謂「忠恕」也§"),
        ("一曰「明德」二曰「新民」三曰「至善」也", "一曰「明德」§二曰「新民」§三曰「至善」也§"),
        ("子曰「吾聞之此之謂『忠恕』」", "子曰§「吾聞之§此之謂『忠恕』§」"),
    ],
)
def test_speech_takes_its_last_mark_inside_and_a_word_outside(source, expected):
    assert shape(source) == expected
    assert shape(segment(source, "default").text, existing="replace") == expected
    assert unmarked(segment(source).text) == source


def test_what_is_not_the_text_in_mandoku():
    kept = [":zhu:\n這是筆記不是正文\n:END:\n", "@fw某集卷之一目錄\n", "\t此行有眉批今不錄也\n"]
    source = f"#+TITLE: 某集\n孝敬天啟動必以禮¶\n{kept[0]}\n{kept[1]}{DONGPO[:9]}¶{kept[2]}"
    assert running(source) == ["孝敬天啟動必以禮", DONGPO[:9]]
    paged = f"#+TITLE: 某集\n{LINES[0]}¶\n<pb:KR_001-1b>\n\n{LINES[1]}¶\n\n{DONGPO[:9]}¶\n"
    assert running(paged) == [PEACH[:30], DONGPO[:9]]


def test_many_texts_are_read_with_no_more_calls_of_the_model_than_one(sample, monkeypatch):
    characters, segmenter = "".join(sample.passages.strings()), crfseg.load("fast")
    lines = [characters[start : start + 20] for start in range(0, 3200, 20)]
    texts = ["\n".join(lines[first : first + 8]) + "　臣　某" for first in range(0, 160, 8)]
    alone = [segmenter.punctuate(text) for text in texts]
    judge, calls = crfseg.Segmenter._judge, []
    monkeypatch.setattr(crfseg.Segmenter, "_judge", lambda *given: calls.append(1) or judge(*given))
    assert segmenter.punctuate(texts) == alone
    assert len(calls) == 2  # for the line ends of all, and then for their spaces


@bundled
def test_a_raised_word_after_a_verb_ends_nothing_among_lines_that_do(model):
    lines = [PEACH * 2, "天下之事常發於至微而終為大患"] * 12 + [
        f"{PEACH * 2}臣等恭逢",
        "皇上御極之初",
    ]
    assert running("\n".join(lines), model)[-1] == lines[-2] + lines[-1]


@bundled
def test_kin_are_text_and_rows_of_names_and_titles_after_a_circle_are_not(model):
    output = shape(
        f"○與某某書\n{PEACH}\n曾祖諒祖義父安\n子仁義禮\n{PEACH}\n文煥　文炳　文燦\n{PEACH}", model
    )
    assert ["§" in line for line in output.split("\n")] == [
        False,
        True,
        True,
        True,
        True,
        False,
        True,
    ]


@pytest.mark.parametrize("options", [{"precision": 0.95}, {"threshold": 0.8}, {}])
def test_a_second_run_over_short_lines_changes_nothing(sample, options):
    characters, rng = "".join(sample.passages.strings()), np.random.default_rng(0)
    starts = rng.integers(len(characters) - 30, size=(40, 6))
    texts = ["\n".join(characters[n : n + 3 + n % 20] for n in own) for own in starts.tolist()]
    once = crfseg.punctuate(texts, "fast", **options)
    assert crfseg.punctuate(once, "fast", **options) == once


def test_a_paragraph_that_opens_with_its_title_is_no_heading():
    line = "大唐故騎都尉王君墓誌銘君諱德字元方太原祁縣人也隋洛州長史之孫唐宜州司馬之子"
    assert "人也。" in crfseg.punctuate(f"{line}\n\n{'孝敬天啟動必以禮' * 8}")
