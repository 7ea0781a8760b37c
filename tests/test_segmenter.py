import json
import zipfile

import numpy as np
import pytest
from conftest import unmarked
from hypothesis import example, given
from hypothesis import strategies as st
from test_text import messy_text

import crfseg
from crfseg.api import BUNDLED
from crfseg.errors import InputError, ModelError
from crfseg.tagging import decoding, modelfile
from crfseg.tagging.calibration import Calibration

BARE = "君諱某字某清河人也春秋六十有八終於私第嗚呼哀哉"
bundled = pytest.mark.parametrize("model", BUNDLED)


@bundled
def test_the_example(model):
    assert crfseg.punctuate("孝敬天啟動必以禮", model) == "孝敬天啟，動必以禮。"


@bundled
@given(
    st.lists(messy_text | st.just(BARE) | st.just("□" * 50), max_size=4).map("".join),
    st.sampled_from([0.1, 0.5, 0.99]),
)
def test_output_is_input_plus_marks_and_a_second_run_changes_nothing(model, source, threshold):
    result = crfseg.load(model).segment(source, threshold=threshold)
    rebuilt = source
    for offset, mark, _ in reversed(result.changes):
        rebuilt = rebuilt[:offset] + mark + rebuilt[offset:]
    assert result.text == rebuilt
    assert crfseg.punctuate(result.text, model, threshold=threshold) == result.text
    assert ((result.probabilities >= 0) & (result.probabilities <= 1)).all()


@bundled
def test_a_punctuated_passage_is_left_alone(model):
    edited = "君諱某字某,清河人也.春秋六十有八,終於私第．"
    assert crfseg.punctuate(edited, model) == edited


@bundled
def test_existing_marks_are_kept_and_constrain_their_neighbours(model):
    segmenter = crfseg.load(model)
    free, bound = segmenter.segment(BARE), segmenter.segment(BARE.replace("人", "人;"))
    assert "人;" in bound.text
    assert bound.text[-1] in "。！"
    gap = BARE.index("人")
    assert bound.probabilities[gap] == 1
    assert bound.probabilities[gap + 1] != pytest.approx(free.probabilities[gap + 1], abs=1e-5)


@bundled
def test_a_bare_run_in_a_punctuated_passage_is_filled_in(model):
    edited = "孝敬天啟，動必以禮。" * 30
    output = crfseg.punctuate(f"{edited}{BARE * 2}。", model)
    assert output.startswith(edited)
    assert len(output) > len(edited) + 2 * len(BARE) + 5


@bundled
def test_retype_moves_no_break_and_replace_starts_afresh(model):
    edition = "孝敬天啟。動必以禮。「春秋六十。」有八、終於私第。"
    retyped = crfseg.punctuate(edition, model, existing="retype")
    assert retyped.startswith("孝敬天啟，")
    assert [a for a, b in zip(edition, retyped, strict=True) if a != b and a != "。"] == []
    assert unmarked(retyped) == unmarked(edition)
    assert crfseg.punctuate(edition, model, existing="replace") == crfseg.punctuate(
        unmarked(edition), model
    )


@bundled
def test_breaks_only(model):
    assert crfseg.punctuate("孝敬天啟動必以禮", model, marks="breaks") == "孝敬天啟。動必以禮。"


@bundled
def test_a_text_does_not_depend_on_its_batch(model, sample):
    texts = ["", "abc", "天", *sample.passages.strings()[:70], BARE * 60]
    segmenter = crfseg.load(model)
    for together, text in zip(segmenter.segment(texts), texts, strict=True):
        alone = segmenter.segment(text)
        assert together.text == alone.text
        np.testing.assert_allclose(together.probabilities, alone.probabilities, atol=1e-4)


def test_a_paragraphs_last_mark_does_not_depend_on_the_next_text(sample):
    texts = [passage[:length] for passage in sample.passages.strings() for length in (8, 13)]
    assert crfseg.punctuate(texts, "fast") == [crfseg.punctuate(text, "fast") for text in texts]


def test_a_string_is_one_text_and_bytes_are_named():
    assert crfseg.load("fast").punctuate("孝敬天啟動必以禮") == "孝敬天啟，動必以禮。"
    with pytest.raises(InputError, match="not bytes"):
        crfseg.punctuate(BARE.encode())


def test_cutting_a_long_line_changes_nothing(sample, monkeypatch):
    line = "".join(sample.passages.strings())
    whole = crfseg.punctuate(line, "fast")
    monkeypatch.setattr(decoding, "CHUNK", 1000)
    assert crfseg.punctuate(line, "fast") == whole


def test_views_of_a_result():
    result = crfseg.load("fast").segment(
        "　子曰：「學而時習之，不亦說乎？」「有朋自遠方來。」\n孝敬天啟動必以禮\n"
    )
    assert result.sentences == [
        "子曰：「學而時習之，不亦說乎？」",
        "「有朋自遠方來。」",
        "孝敬天啟，動必以禮。",
    ]
    assert result.clauses[:2] == ["子曰：", "「學而時習之，"]
    assert [result.source[:offset][-1] for offset in result.breaks] == list("曰之乎來啟禮")
    assert [mark for _, mark, _ in result.changes] == ["，", "。"]


def test_a_higher_threshold_gives_fewer_marks(small_crf, sample):
    text = "\n".join(sample.passages.strings())
    low, high = (set(small_crf.segment(text, threshold=t).breaks) for t in (0.2, 0.8))
    assert len(high) < len(low)


@pytest.mark.parametrize(
    "options",
    [
        {"threshold": 2},
        {"threshold": float("nan")},
        {"marks": "all"},
        {"existing": "drop"},
        {"threshold": 0.5, "precision": 0.9},
    ],
)
def test_bad_options_are_refused(options):
    with pytest.raises(InputError):
        crfseg.punctuate(BARE, **options)


def test_calibration_undoes_overconfidence_and_promises_for_the_hardest_set():
    rng = np.random.default_rng(0)
    sets = []
    for spread in (4, 2):
        log_odds = rng.normal(-1, spread, 40_000)
        sets.append(
            (1 / (1 + np.exp(-2 * log_odds)), rng.random(40_000) < 1 / (1 + np.exp(-log_odds)))
        )
    calibration = Calibration.fit(sets)
    assert calibration.slope == pytest.approx(0.5, abs=0.02)
    threshold = calibration.threshold_for(0.9)
    easy, hard = (gold[calibration.apply(raw) >= threshold].mean() for raw, gold in sets)
    assert easy > hard >= 0.9
    assert hard < 0.91


@pytest.mark.parametrize("which", ["small_crf", "small_network"])
def test_a_saved_model_gives_the_same_result(which, request, tmp_path):
    segmenter = request.getfixturevalue(which)
    segmenter.save(tmp_path / "模型 1.npz")
    loaded = crfseg.load(tmp_path / "模型 1.npz")
    assert (loaded.segment(BARE).probabilities == segmenter.segment(BARE).probabilities).all()
    assert loaded.segment(BARE, precision=0.8).text == segmenter.segment(BARE, precision=0.8).text
    assert loaded.digest() == segmenter.digest()
    with np.load(tmp_path / "模型 1.npz", allow_pickle=False) as archive:
        assert json.loads(archive["manifest"].tobytes())["format"] == 3


def test_damage_is_refused_or_harmless(small_crf, tmp_path):
    path, rng = tmp_path / "model.npz", np.random.default_rng(0)
    small_crf.save(path)
    good, refused = path.read_bytes(), 0
    for at in [*rng.integers(len(good), size=40), *range(len(good) - 3000, len(good), 23)]:
        path.write_bytes(good[:at] + bytes([good[at] ^ 0x55]) + good[at + 1 :])
        try:
            assert crfseg.load(path).digest() == small_crf.digest()
        except ModelError:
            refused += 1
    assert refused > 40
    for data in (b"", good[: len(good) // 2], b"text"):
        path.write_bytes(data)
        with pytest.raises(ModelError, match="damaged"):
            crfseg.load(path)
    zipfile.ZipFile(path, "w").close()
    with pytest.raises(ModelError, match="not a crfseg model"):
        crfseg.load(path)


def test_a_newer_format_is_named(small_crf, tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(modelfile, "FORMAT_VERSION", 99)
        small_crf.save(tmp_path / "model.npz")
    with pytest.raises(ModelError, match="newer version"):
        crfseg.load(tmp_path / "model.npz")


@given(
    st.lists(messy_text | st.sampled_from([BARE, "某集卷一", "甲乙"]), max_size=6),
    st.sampled_from(["keep", "retype", "replace"]),
)
@example([BARE, "，"], "keep")
def test_the_quick_path_for_lists_gives_what_each_text_would_get(texts, existing):
    segmenter = crfseg.load("fast")
    assert segmenter.punctuate(texts, existing=existing) == [
        segmenter.segment(t, existing=existing).text for t in texts
    ]


@pytest.mark.parametrize("which", ["small_crf", "small_network"])
def test_a_model_with_a_short_array_is_refused(which, request, tmp_path):
    request.getfixturevalue(which).save(tmp_path / "whole.npz")
    with np.load(tmp_path / "whole.npz") as archive:
        arrays = dict(archive)
    for name in [name for name in arrays if name != "manifest"][::3]:
        np.savez(tmp_path / "short.npz", **arrays | {name: arrays[name][: len(arrays[name]) // 2]})
        with pytest.raises(ModelError, match="damaged"):
            crfseg.load(tmp_path / "short.npz")
