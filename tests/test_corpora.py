import hashlib
import json
import lzma
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

import crfseg
from crfseg.datasets import tang_epitaphs
from crfseg.errors import InputError
from crfseg.text.kinds import QUOTES, TITLES

TEXT = "孝敬天啟，動必以禮。\n三人行，必有我師焉。"
BOOK = """书名
●武德
№武德００１
【盖】
某君之铭，在此。
【志文】
君讳某，字<二弋>（下缺）。
铭曰
（录自《某书》，卷一）
№武德００２
【盖】
失。
【志文】
夫人某氏，＊州人也。
""".replace("\n", "\r\n").encode()


def test_every_container_gives_the_same_corpus(tmp_path):
    record = json.dumps({"text": TEXT, "dynasty": "tang"})
    files = {
        "a.txt": TEXT.encode(),
        "b.txt": TEXT.replace("\n", "\r\n").encode("gbk"),
        "c.jsonl": f"\ufeff{record}\r\n\r\n".encode(),
        "d.jsonl.xz": lzma.compress(record.encode()),
    }
    for name, data in files.items():
        (tmp_path / name).write_bytes(data)
        assert (
            crfseg.read_corpus(tmp_path / name).digest()
            == crfseg.Corpus.from_texts([TEXT]).digest()
        )
    (tmp_path / ".DS_Store").write_bytes(b"\0\1")
    folder = crfseg.read_corpus(tmp_path)
    assert (len(folder), len(folder.where(dynasty="tang"))) == (4, 2)
    with pytest.raises(InputError, match="no document has dynasty=song"):
        folder.where(dynasty="song")


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.jsonl", b'{"text": "a"}\n{"text"', "line 2 is not a JSON record"),
        ("a.jsonl", b'{"body": "a"}', "no record has a field text"),
        ("a.jsonl.xz", lzma.compress(b"{}" * 999)[:40], "a.jsonl.xz"),
        ("a.docx", b"PK\x03\x04", "Word"),
    ],
)
def test_a_bad_corpus_file_is_named(tmp_path, name, data, cause):
    (tmp_path / name).write_bytes(data)
    with pytest.raises(InputError, match=cause):
        crfseg.read_corpus(tmp_path)


def test_a_book_on_one_line_can_still_be_split():
    book = crfseg.Corpus.from_texts([TEXT.replace("\n", "") * 300])
    rest, held = book.hold_out(0.2, seed=0)
    assert rest.size + held.size == book.size
    assert held.size == pytest.approx(0.2 * book.size, rel=0.2)
    assert set(held.passages.marks[held.passages.lasts]) == {2}


def test_the_sample(sample):
    assert len(sample) >= 60
    assert sample.size >= 15_000
    assert {document.fields["source"] for document in sample.documents} == {"model-written"}


@pytest.fixture
def server(monkeypatch):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.requests += 1
            self.send_response(200)
            self.end_headers()
            self.wfile.write(server.body)

        def log_message(self, *_):
            pass

    server = HTTPServer(("127.0.0.1", 0), Handler)
    server.requests, server.body = 0, BOOK
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    monkeypatch.setattr(tang_epitaphs, "URL", f"http://127.0.0.1:{server.server_port}/续集.txt")
    monkeypatch.setattr(tang_epitaphs, "SHA256", hashlib.sha256(BOOK).hexdigest())
    yield server
    server.shutdown()
    server.server_close()


def test_the_book_is_downloaded_once_and_split(server, capsys):
    for _ in range(2):
        corpus = crfseg.read_corpus("tang-epitaphs")
    assert server.requests == 1
    assert corpus.passages.strings() == ["君讳某字□", "夫人某氏□州人也"]
    assert [document.fields["id"] for document in corpus.documents] == ["武德００１", "武德００２"]
    assert "CC BY-NC-SA 4.0" in capsys.readouterr().err
    with pytest.warns(UserWarning, match="trained on most of tang-epitaphs"):
        crfseg.evaluate(corpus)


def test_a_wrong_download_is_not_kept(server, cache):
    server.body = b"a login page"
    with pytest.raises(InputError, match="wrong SHA-256"):
        crfseg.read_corpus("tang-epitaphs")
    assert not list(cache.iterdir())


def test_offline_it_says_where_to_put_the_file(server, cache):
    server.shutdown()
    server.server_close()
    with pytest.raises(InputError) as error:
        crfseg.read_corpus("tang-epitaphs")
    assert str(cache / "tang-epitaphs.txt") in str(error.value)
    (cache / "tang-epitaphs.txt").write_bytes(BOOK)
    assert len(crfseg.read_corpus("tang-epitaphs")) == 2


def test_the_real_layout_is_split_into_pieces(data):
    book = (data / "inputs" / "xuji-source-excerpt.txt").read_text(encoding="utf-8-sig")
    pieces = list(tang_epitaphs.split_pieces(book))
    assert len(pieces) == book.count("№")
    assert not any(sign in piece["text"] for piece in pieces for sign in ("【", "●", "录自", "<"))


def test_a_document_knows_which_signs_its_edition_has():
    texts = [
        TEXT,
        "曰：「可。」",
        "讀《詩》，畢。",
        {"text": TEXT, "quotes": True, "titles": False},
    ]
    signs = [document.signs for document in crfseg.Corpus.from_texts(texts).documents]
    assert signs == [(), (QUOTES,), (TITLES,), (QUOTES,)]


def test_texts_and_files_read_notes_alike():
    corpus = crfseg.Corpus.from_texts(["孝敬天【三人行，必有我師焉。】啟，動必以禮。"])
    assert corpus.digest() == crfseg.Corpus.from_texts([TEXT]).digest()


def test_bare_paragraphs_and_headings_are_neither_learnt_nor_scored(sample, small_crf):
    mixed = sample + crfseg.Corpus.from_texts(["某府君墓誌銘", *sample.passages.strings()[:50]])
    with pytest.warns(UserWarning, match="left out 51 "):
        assert small_crf.evaluate(mixed).f1 == small_crf.evaluate(sample).f1
    with pytest.warns(UserWarning, match="left out 51 "):
        assert crfseg.train(mixed, held_out=0.15).digest() == small_crf.digest()
