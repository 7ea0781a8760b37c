"""Word lists in punctuating, and the two traps in writing a feature."""

import itertools

import numpy as np
import pytest

import crfseg
from crfseg.errors import InputError
from crfseg.features import Column, Feature, Window, fold
from crfseg.models import BUNDLED

KIN = "祖方和平西將軍父行琳睦州參軍"
SAYING = "子曰學而時習之不亦說乎有朋自遠方來不亦樂乎"


@pytest.mark.parametrize("model", BUNDLED)
def test_a_listed_word_is_kept_whole(model):
    text = crfseg.punctuate(KIN, model, words=["方和", "行琳"])
    assert ("方和" in text, "行琳" in text) == (True, True)


def test_the_break_moves_to_the_words_end_whatever_its_script():
    assert crfseg.punctuate(KIN, words=["方和", "行琳"]).startswith("祖方和，平西將軍")
    assert "乎有" in crfseg.punctuate("不亦說乎有朋", "fast", words=["说乎有"])


def test_in_a_long_list_a_word_yields_to_a_sure_break_and_leaves_a_doubt():
    others = map("".join, itertools.product(map(chr, range(0x3400, 0x3500)), repeat=2))
    result = crfseg.load().segment(SAYING, words=crfseg.WordList(["乎有", *others]))
    gap = SAYING.index("乎有")
    assert result.marks[gap]
    assert result.probabilities[gap] < 0.7 < 0.95 < crfseg.load().segment(SAYING).probabilities[gap]


def test_the_texts_own_mark_outranks_a_word():
    assert "方，和" in crfseg.punctuate(KIN.replace("方", "方，"), words=["方和"], existing="fill")


def test_a_word_with_a_type_is_a_name_of_that_kind():
    words = [("方和", "人名"), ("睦州參軍", "office"), ("貞觀", "reign"), ("無疾", "word")]
    found = {
        row["text"]: row["kind"] for row in crfseg.names(f"{KIN}以貞觀十四年無疾而終", words=words)
    }
    wanted = {"方和": "person", "睦州參軍": "office", "貞觀十四年": "date"}
    assert found.items() >= wanted.items()
    assert not found.keys() & {"睦州", "貞觀", "無疾"}


def test_the_command_takes_a_list_and_redoes_a_file_when_it_changes(run, tmp_path):
    (tmp_path / "a.txt").write_text(KIN, encoding="utf-8")
    for words, whole in (("方和\r\n行琳\r\n", "行琳"), ("word,type\n琳睦,person\n", "琳睦")):
        (tmp_path / "words.csv").write_text(words, encoding="utf-8-sig")
        run("punctuate", "a.txt", "-o", "b.txt", "--word-list", "words.csv")
        assert whole in (tmp_path / "b.txt").read_text(encoding="utf-8")
    run("punctuate", "a.txt", "--word-list", "none.txt", fails="no such file")


@pytest.mark.parametrize("words", [[], ["王"], [3]])
def test_a_list_without_words_is_refused(words):
    with pytest.raises(InputError, match="word list"):
        crfseg.punctuate(KIN, words=words)


class Classes(Feature):
    def columns(self, stream):
        is_particle = np.isin(stream.folded, fold("也矣焉歟"))
        yield Column("class", np.where(is_particle, "particle", ""))


def test_a_feature_can_fold_and_give_strings(sample, tmp_path):
    assert fold("縣").tolist() == fold("县").tolist()
    crfseg.train(sample, crfseg.CRF(Window(0) + Classes(), labels="mo")).save(tmp_path / "m.npz")
    weights = dict(crfseg.load(tmp_path / "m.npz", extractors=[Classes()]).explain("是乎欤人", 2))
    assert weights["class[0]=particle"] > 1


def test_a_type_is_read_however_it_was_typed(tmp_path):
    (path := tmp_path / "a.csv").write_text("方和,Person.\n行琳,ｐｅｒｓｏｎ\n", encoding="utf-8")
    assert {kind for _, kind in crfseg.read_word_list(path)} == {"person"}


def test_no_output_overwrites_the_word_list(tmp_path):
    source, words = tmp_path / "a.txt", tmp_path / "words.txt"
    source.write_text("孝敬天啟動必以禮", encoding="utf-8")
    words.write_text("天啟", encoding="utf-8")
    summary = crfseg.punctuate_files(source, words, "fast", words=words, force=True)
    assert "is also an input" in summary.failed[source]
    assert words.read_text(encoding="utf-8") == "天啟"
