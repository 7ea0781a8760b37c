"""The manifest of the bundled weights."""

import pytest

import crfseg
from crfseg import models
from crfseg.errors import ModelError
from crfseg.segmenter import Segmenter


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setattr(models, "FOLDER", tmp_path)
    (tmp_path / "manifest.json").write_text("{}")
    return tmp_path


def test_the_manifest_lists_every_file_as_it_is():
    manifest = models.read_manifest()
    assert manifest.keys() == {path.stem for path in models.FOLDER.glob("*.npz")}
    for name, entry in manifest.items():
        assert entry["sha256"] == models.file_digest(name)
        assert entry["needs"] == {other: manifest[other]["sha256"] for other in entry["needs"]}


def test_bundling_one_model_leaves_the_statistics_of_the_other(folder, small_crf, sample):
    other = crfseg.train(sample.take(range(20)), held_out=0)
    for name, model in (("default", small_crf), ("fast", small_crf), ("default", other)):
        models.save_bundled(name, "model", model.state())
    assert len(list(folder.glob("statistics*"))) == 2
    for name, model in (("default", other), ("fast", small_crf)):
        assert models.read_bundled(name, Segmenter.from_state).digest() == model.digest()
    models.save_bundled("fast", "model", other.state())
    assert len(list(folder.glob("statistics*"))) == 1


def test_a_file_is_refused_once_what_it_needs_has_changed(folder):
    models.save_bundled("encoder", "part", {"value": 1})
    models.save_bundled("top", "part", {"value": 2}, ("encoder",))
    assert models.read_bundled("top", dict) == {"value": 2}
    models.save_bundled("encoder", "part", {"value": 3})
    with pytest.raises(ModelError, match="trained on another encoder"):
        models.read_bundled("top", dict)
