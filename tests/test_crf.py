import numpy as np
import pycrfsuite
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import crfseg
from crfseg.crf import suite
from crfseg.crf.linear import Attributes
from crfseg.errors import InputError, ModelError
from crfseg.features import Bigrams, Column, Feature, Guangyun, Window
from crfseg.tagging.chain import Lattice, viterbi
from crfseg.tagging.labels import SCHEMES


@settings(max_examples=12)
@given(st.integers(0, 1000), st.sampled_from(list(SCHEMES)), st.sampled_from(["l2sgd", "lbfgs"]))
def test_numpy_agrees_with_crfsuites_tagger(sample, tmp_path_factory, seed, labels, algorithm):
    passages, scheme = sample.split(0.1, seed=seed)[0].passages, SCHEMES[labels]
    features, solver = Window(2) + Bigrams(1) + Guangyun(0), suite.Solver(algorithm=algorithm)
    stream, path = features.stream(passages), tmp_path_factory.mktemp("crf") / "model"
    attributes = Attributes(features.columns(stream), stream.inside, solver)
    sequences = list(attributes.sequences(passages.bounds, scheme.encode(passages.break_mask())))
    suite.train_to_file(sequences[::2], path, solver, seed, False)
    chain = attributes.chain(suite.read_weights(path, len(scheme.labels)))
    scores = chain.scores(features.columns(stream), stream.inside)

    tagger, names = (
        pycrfsuite.Tagger(),
        [n.decode() for n in suite.to_names(np.arange(len(scheme.labels)))],
    )
    tagger.open(str(path))
    best, marginals, starts = [], [], []
    for numbers, values, _ in sequences:
        best += map(names.index, tagger.tag(suite.to_items(numbers, values)))
        marginals += [[tagger.marginal(name, at) for name in names] for at in range(len(numbers))]
        starts += [at == 0 for at in range(len(numbers))]
    assert viterbi(scores, chain.transitions, np.array(starts)).tolist() == best
    np.testing.assert_allclose(
        Lattice(scores, chain.transitions, np.array(starts)).marginals(), marginals, atol=1e-4
    )


def test_training_learns_and_repeats(sample, small_crf):
    # One held-out side has only some 250 marks, so its F1 varies by 0.05 with the seed.
    cards = (crfseg.train(sample, held_out=0.15, seed=seed).card for seed in range(1, 4))
    assert np.mean([card["scores"]["held-out"]["f1"] for card in (small_crf.card, *cards)]) > 0.65
    assert small_crf.card["scores"]["held-out"]["typed_f1"] > 0.45
    assert crfseg.train(sample, held_out=0.15).digest() == small_crf.digest()


def test_an_edition_of_stops_teaches_no_mark_types():
    stops, typed = "甲乙丙。丁戊。己庚辛壬。\n" * 200, "甲乙丙，丁戊；己庚辛壬？\n" * 20
    only_stops = crfseg.train(crfseg.Corpus.from_texts([stops]))
    assert crfseg.punctuate("甲乙丙丁戊己庚辛壬", only_stops) == "甲乙丙。丁戊。己庚辛壬。"
    both = crfseg.train(crfseg.Corpus.from_texts([stops, typed]))
    assert crfseg.punctuate("甲乙丙丁戊己庚辛壬", both) == "甲乙丙，丁戊；己庚辛壬？"


def test_one_short_line_is_enough_to_train_on():
    model = crfseg.train(crfseg.Corpus.from_texts(["天地，玄黃。"]))
    assert crfseg.punctuate("宇宙洪荒", model)[-1] in crfseg.MARKS
    with pytest.raises(InputError, match="no held-out"):
        crfseg.punctuate("宇宙洪荒", model, precision=0.9)


def test_the_second_level_is_trained_saved_and_used(sample, tmp_path):
    training, test = sample.split(0.7, seed=0)
    first = crfseg.train(training, crfseg.CRF(Window(1), labels="mo"), held_out=0)
    second = crfseg.train(
        training, crfseg.CRF(Window(1), labels="mo", second_level=True), held_out=0
    )
    second.save(tmp_path / "second.npz")
    assert crfseg.evaluate(test, tmp_path / "second.npz").f1 == second.evaluate(test).f1
    assert second.evaluate(test).f1 > first.evaluate(test).f1 + 0.01


class Particles(Feature):
    def __init__(self, offsets=(0, 1)):
        self.offsets = offsets

    def columns(self, stream):
        yield Column("particle", np.isin(stream.folded, [ord(c) for c in "也矣焉哉"]), self.offsets)


def test_a_users_extractor_is_asked_for_by_name(tmp_path):
    corpus = crfseg.Corpus.from_texts(["甲乙也。丙丁戊矣。己焉。庚辛壬癸哉。\n" * 30])
    crfseg.train(corpus, crfseg.CRF(Particles(), labels="mo")).save(tmp_path / "own.npz")
    with pytest.raises(ModelError, match="extractor Particles"):
        crfseg.load(tmp_path / "own.npz")
    with pytest.raises(ModelError, match="other columns"):
        crfseg.load(tmp_path / "own.npz", extractors=[Particles((0,))])
    model = crfseg.load(tmp_path / "own.npz", extractors=[Particles()])
    assert crfseg.punctuate("天地玄也宇宙矣洪荒", model) == "天地玄也。宇宙矣。洪荒。"


def test_scores_are_counted_as_documented():
    corpus = crfseg.Corpus.from_texts(
        ["甲，乙丙；丁戊，己。", {"text": "甲。乙丙。", "marks": "breaks"}]
    )
    score = crfseg.Score.compare(corpus, np.array([1, 1, 1, 0, 0, 0, 1, 0, 2]))
    assert (score.precision, score.recall) == (3 / 4, 3 / 4)
    assert score.accuracy == pytest.approx(5 / 7)
    assert score.typed_f1 == pytest.approx(1 / 3)
