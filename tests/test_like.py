"""Carrying marks over from another edition."""

import json

import numpy as np
import pytest
from conftest import unmarked

import crfseg
from crfseg.datasets import SAMPLE
from crfseg.editions import carrying
from crfseg.errors import InputError

# Punctuated as no model would, so that a carried mark shows.
ODD = "孝敬；天啟動、必以禮！"


@pytest.fixture(scope="module")
def edition():
    lines = SAMPLE.read_text(encoding="utf-8").splitlines()[:25]
    return "\n".join(json.loads(line)["text"] for line in lines)


def segment(source, like, **options):
    return crfseg.load("fast").segment(source, like=like, **options)


def agreement(result, edition):
    gold = crfseg.Corpus.from_texts([edition])
    return crfseg.Score.compare(gold, result.marks).typed_f1


def test_marks_are_carried_across_scripts_and_variant_forms():
    assert segment("孝敬天启动必㠯礼", ODD).text == "孝敬；天启动、必㠯礼！"


def test_other_line_ends_notes_and_another_order_do_not_matter(edition):
    paragraphs = unmarked(edition).split("\n")
    noted = [
        f"{p[:30]}【此處有一段別本所無之注文】{p[30:]}" if len(p) > 60 else p for p in paragraphs
    ]
    wrapped = "\n\n".join(
        "\n".join(p[n : n + 23] for n in range(0, len(p), 23)) for p in paragraphs
    )
    shuffled = "\n".join(np.random.default_rng(0).permutation(edition.split("\n")))
    assert agreement(segment(wrapped, shuffled), edition) > 0.995
    result = segment("\n".join(noted), edition)
    assert result.text.count("，") > edition.count("，")
    assert set(edition.split("\n")[0].split("。")[:-1]) <= {s[:-1] for s in result.sentences}


def test_changed_dropped_and_added_characters_cost_little(edition):
    rng = np.random.default_rng(0)
    spoilt = "".join(
        rng.choice(["某", "", f"{c}某"]) if c.isalpha() and rng.random() < 0.03 else c
        for c in edition
    )
    result = segment(unmarked(edition), spoilt)
    assert (unmarked(result.text), result.matched > 0.95) == (unmarked(edition), True)
    assert agreement(result, edition) > 0.98


def test_a_stock_phrase_carries_nothing():
    phrase = "春秋六十有八終於私第嗚呼哀哉"
    source = f"君諱某字某清河人也少好學不仕以貞觀三年{phrase}即以其年葬於邙山之陽"
    other = f"夫人王氏，太原人。{'、'.join(phrase)}，有子三人，皆有令名。"
    result = segment(source, other)
    assert (result.text, result.matched) == (crfseg.punctuate(source, "fast"), 0)


def test_the_model_does_the_rest_and_disagreement_is_doubt():
    result = crfseg.load().segment(f"{unmarked(ODD)}\n先生年四十七在黃州寓居臨皋亭", like=ODD)
    assert result.origins[:4] == ["edition"] * 3 + ["model"]
    assert 0.5 < result.probabilities[1] < 0.85
    assert 0.15 < result.probabilities[3] < 0.5
    assert result.probabilities[[0, 7]].tolist() == [0, 1]


def test_an_edition_of_stops_lends_its_breaks_only():
    assert segment(unmarked(ODD), "孝敬天啟。動必以禮。").text == "孝敬天啟，動必以禮。"
    assert segment(unmarked(ODD), ODD, marks="breaks").text == "孝敬。天啟動。必以禮。"


def test_signs_are_carried_under_full_marks():
    signed = "太宗问：“《孝敬》所谓‘天启’者，何也？”对曰：不知。"
    source = "太宗問孝敬所謂天啟者何也對曰不知"
    assert (
        segment(source, signed, marks="full").text
        == "太宗問：「《孝敬》所謂『天啟』者，何也？」對曰：不知。"
    )
    assert "「" not in segment(source, signed).text


def test_a_folder_indexes_its_editions_once_and_never_overwrites_one(run, tmp_path, monkeypatch):
    (tmp_path / "raw").mkdir()
    for name in ("a.txt", "b.txt"):
        (tmp_path / "raw" / name).write_text(unmarked(ODD), encoding="utf-8")
    (tmp_path / "other.xml").write_text(f"<TEI><p>{ODD}</p></TEI>", encoding="utf-8")
    index, made = carrying.SeedIndex, []
    monkeypatch.setattr(carrying, "SeedIndex", lambda codes: made.append(1) or index(codes))
    monkeypatch.setattr("crfseg.batch.run.GROUP_FILES", 1)
    summary = crfseg.punctuate_files(
        tmp_path / "raw", tmp_path / "out", like=tmp_path / "other.xml", jobs=1
    )
    assert (summary.written, made) == (2, [1])
    done = run(
        "punctuate", "raw/a.txt", "--like", "other.xml", "--like", "out", "--format", "jsonl"
    )
    assert "100.0% of it was matched" in done.stderr
    assert {json.loads(line)["from"] for line in done.stdout.splitlines()} <= {
        "other.xml",
        "a.txt",
        "b.txt",
    }
    run(
        "punctuate",
        "raw/a.txt",
        "--like",
        "other.xml",
        "-o",
        "other.xml",
        "--force",
        fails="also an input",
    )
    run("review", "raw/a.txt", "--like", "other.xml", "-o", "page.html")
    assert '"carried":[0,1,2,3,4,5,6,7]' in (tmp_path / "page.html").read_text(encoding="utf-8")


def test_an_edition_without_marks_is_refused():
    with pytest.raises(InputError, match="no marks"):
        segment("甲乙", crfseg.Corpus.from_texts(["甲乙丙丁"]))


def test_editions_may_come_from_a_glob_and_are_still_never_overwritten(tmp_path):
    (tmp_path / "raw.txt").write_text(unmarked(ODD), encoding="utf-8")
    (tmp_path / "edition.txt").write_text(f"{ODD}\n", encoding="utf-8")
    paths = tmp_path / "raw.txt", tmp_path / "edition.txt"
    summary = crfseg.punctuate_files(*paths, "fast", like=tmp_path.glob("edi*"), force=True)
    assert "also an input" in summary.failed[paths[0]]


def test_a_refrain_is_followed_however_often_the_edition_has_it():
    assert segment(unmarked(ODD), f"{ODD}\n" * 30).text == ODD


@pytest.mark.parametrize(
    "signed",
    [
        "所謂「亦有仁義，何必曰利」。此大旨也。",
        "所謂「亦有仁義，何必曰利，」此大旨也。",
        "子曰：「所謂『亦有仁義，何必曰利』。」此大旨也。",
        "子曰：「所謂『亦有仁義，何必曰利。』」此大旨也。",
    ],
)
def test_a_mark_stays_on_the_editions_side_of_a_quotation_mark(signed):
    bare = unmarked(signed).translate(dict.fromkeys(map(ord, "「」『』")))
    assert segment(bare, signed, marks="full").text == signed
    assert segment(unmarked(signed), signed).text == signed
