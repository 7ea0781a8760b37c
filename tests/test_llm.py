"""A language model as second reader."""

import json
import re
import socket
import sys
import threading
import warnings
from itertools import pairwise

import pytest
from chat_server import ChatServer
from conftest import unmarked
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import crfseg
from crfseg.desk.owning import desk_for
from crfseg.desk.work import Desk
from crfseg.errors import CrfsegError, InputError

# The network would not break after 時 or 自, nor write these marks.
ANSWER = "子曰：「學而時，習之；不亦說乎！有朋自遠方來；不亦樂乎！」見《論語》。"
BARE = re.sub("[「」《》]", "", unmarked(ANSWER))
UNSIGNED = re.sub("[「」《》]", "", ANSWER)


@pytest.fixture
def server():
    with ChatServer(lambda question: question.replace(BARE, ANSWER)) as server:
        yield server


def test_an_answer_is_followed_and_a_disagreement_is_a_doubt(server):
    result = crfseg.load().segment(BARE, marks="full", **server.options)
    assert (result.text, server.questions) == (ANSWER, [BARE])
    chances = {
        BARE[offset - 1]: chance for offset, mark, chance in result.changes if mark in "，；"
    }
    assert chances["時"] < 0.7 < 0.95 < chances["來"]
    assert "時，" not in crfseg.punctuate(BARE, precision=0.95, **server.options)


def test_each_marks_origin_is_the_language_models_name(server):
    result = crfseg.load().segment(f"{BARE}\n\n孝敬天啟動必以禮", llm="qwen", llm_url=server.url)
    assert (result.origins[0], result.origins[-1]) == ("qwen", "model")


@pytest.mark.parametrize(
    "dress",
    [
        lambda text: f"<think>先看：{BARE[:12]}。再斷。</think>\n{text}",
        lambda text: f"好的，原文：\n{BARE}\n標點如下：\n```text\n{text}\n```\n如有需要，請告知。",
        lambda text: text.translate(str.maketrans("學時習說遠來樂見論語", "学时习说远来乐见论语")),
        lambda text: text.replace("，", ",").replace("朋", "友"),
    ],
)
def test_chat_and_changed_characters_do_no_harm(server, dress):
    server.answer = lambda _: dress(ANSWER)
    assert crfseg.punctuate(BARE, **server.options) == UNSIGNED


def test_a_dropped_clause_keeps_the_networks_marks(server):
    more = "人不知而不慍，不亦君子乎？有子曰：其為人也孝弟，而好犯上者，鮮矣。"
    server.answer = lambda _: ANSWER.replace("有朋自遠方來；", "") + more
    text = crfseg.punctuate(BARE + unmarked(more), **server.options)
    assert ("學而時，習之；" in text, "有朋自遠方來，" in text) == (True, True)


@pytest.mark.parametrize(
    ("first", "cause"),
    [((ANSWER[:20], "length"), "cut short"), ("抱歉，不能。", "without the text")],
)
def test_it_asks_once_more_and_then_never_again(server, first, cause):
    replies = iter([first, ANSWER, first, first])
    server.answer = lambda _: next(replies)
    assert crfseg.punctuate(BARE, **server.options) == UNSIGNED
    for _ in range(2):
        with pytest.warns(UserWarning, match=f"0 of 1 pieces.*{cause}"):
            assert crfseg.punctuate(f"{BARE}也", **server.options) == crfseg.punctuate(f"{BARE}也")
    assert len(server.questions) == 4


def test_a_weak_model_is_not_followed(server, sample):
    bare = "".join(sample.passages.strings())[:1500]
    server.answer = lambda question: re.sub("(.{5})", r"\1，", question)
    with pytest.warns(UserWarning, match="followed in 0 of .* differed too much"):
        assert crfseg.punctuate(bare, **server.options) == crfseg.punctuate(bare)


def test_pieces_end_at_sentences_and_notes_go_apart(server, sample):
    bare = "".join(sample.passages.strings())[:1500]
    server.answer = lambda question: crfseg.punctuate(question, lines="paragraphs")
    source = f"<TEI><head>卷一</head><p>{bare[:700]}<note>{BARE}</note>{bare[700:]}</p></TEI>"
    crfseg.punctuate(source, llm_jobs=1, **server.options)
    *pieces, note = server.questions
    assert ("".join(pieces), note) == (bare, BARE)
    assert all(200 <= len(piece) <= 450 for piece in pieces[:-1])
    text = crfseg.punctuate(bare)
    assert all(
        re.search(f"{piece[-1]}[。？！]{after[0]}", text) for piece, after in pairwise(pieces)
    )


def test_the_sources_marks_and_an_editions_outrank_the_answer(server):
    assert "習之、不" in crfseg.punctuate(BARE.replace("之", "之、"), **server.options)
    edition = "子曰：學而時習之，不亦說乎？有朋自遠方來，不亦樂乎？見論語。"
    server.questions.clear()
    assert crfseg.punctuate(f"{BARE}乎", like=edition, **server.options).startswith(edition[:-1])
    assert crfseg.punctuate(edition, **server.options) == edition
    assert not server.questions


@settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(st.text() | st.sampled_from([*ANSWER, ANSWER, ANSWER[5:], BARE, "\n", "<think>"])).map(
        "".join
    )
    | st.sampled_from([b"", b"[]", b'{"choices": []}', b'{"choices": [{"message": null}]}', 400])
    | st.tuples(st.none() | st.lists(st.integers()), st.just("stop")),
    st.integers(),
)
def test_whatever_it_answers_the_output_is_the_input_plus_marks(server, answer, number):
    server.answer, source = lambda _: answer, f"<p>{BARE[:9]}<b>{BARE[9:]}</b></p>"
    options = {
        "marks": "full",
        "input_format": "html",
        "llm": f"{number} {answer!r}",
        "llm_url": server.url,
    }
    try:
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            text = crfseg.punctuate(source, "fast", **options)
    except CrfsegError as error:
        assert "answered no piece" in str(error)
    else:
        assert re.sub("[「」『』《》]", "", unmarked(text)) == source


def test_without_the_option_no_socket_is_opened(monkeypatch, tmp_path):
    monkeypatch.setenv("OPENAI_BASE_URL", "http://127.0.0.1:9/v1")
    monkeypatch.setattr(socket.socket, "__init__", lambda *_, **__: pytest.fail("a socket"))
    (tmp_path / "a.txt").write_text(BARE, encoding="utf-8")
    assert crfseg.punctuate_files(tmp_path / "a.txt", tmp_path / "b.txt", marks="full").written == 1
    assert crfseg.names("太宗幸洛陽")
    with pytest.raises(InputError, match="--llm-url"):
        crfseg.punctuate(BARE, llm="model")


def test_only_our_own_key_is_sent_and_only_to_that_address(server, monkeypatch, cache):
    with ChatServer() as other:
        for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
            monkeypatch.setenv(f"OPENAI_{name}", "theirs")
        monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "Authorization: theirs\nX-Key: theirs")
        for name in ("OPENAI_BASE_URL", "HTTP_PROXY", "http_proxy"):
            monkeypatch.setenv(name, other.url)
        for name in ("NO_PROXY", "no_proxy"):
            monkeypatch.delenv(name, raising=False)
        crfseg.punctuate(BARE, **server.options)
        assert "theirs" not in str(server.headers)
        assert "authorization" not in str(server.headers).lower()
        monkeypatch.setenv("CRFSEG_LLM_KEY", "ours-123")
        server.answer = lambda _: f"ours-123 {ANSWER}"
        crfseg.punctuate(f"{BARE}也", **server.options)
        assert "Bearer ours-123" in server.headers[-1].values()
        assert not any(b"ours-123" in path.read_bytes() for path in cache.rglob("*.json"))
        server.answer, server.location = lambda _: 307, f"{other.url}/chat/completions"
        with pytest.raises(CrfsegError, match="status 307"):
            crfseg.punctuate(f"{BARE}矣", **server.options)
        assert not other.questions


@pytest.mark.parametrize(
    ("status", "cause"), [(401, "refused the key"), (404, "no model"), (500, "answered no piece")]
)
def test_a_refusal_is_an_error_and_no_file_is_done(
    server, run, tmp_path, monkeypatch, status, cause
):
    monkeypatch.setenv("CRFSEG_LLM_KEY", "ours-123")
    (tmp_path / "raw").mkdir()
    (tmp_path / "raw" / "a.txt").write_text(BARE, encoding="utf-8")
    server.answer = lambda _: status
    done = run("punctuate", "raw", "-o", "out", *server.arguments, fails=cause, after=1)
    assert "ours-123" not in done.stderr
    assert not (tmp_path / "out" / "a.txt").exists()


def test_a_folder_run_says_what_it_sends_and_redoes_what_the_server_failed(server, run, tmp_path):
    (tmp_path / "raw").mkdir()
    for name, text in (("a", BARE), ("b", f"{BARE}也")):
        (tmp_path / "raw" / f"{name}.txt").write_text(text, encoding="utf-8")
    good, server.answer = server.answer, lambda question: 500 if "也" in question else ANSWER
    said = run("punctuate", "raw", "-o", "out", *server.arguments).stderr
    assert f"sending {2 * len(BARE) + 1} characters to model at {server.url}" in said
    assert (
        "followed in 1 of 2 pieces; the others keep the network's marks: 1 got status 500" in said
    )
    server.answer, server.questions = good, []
    assert "1 written, 1 already" in run("punctuate", "raw", "-o", "out", *server.arguments).stderr
    assert server.questions == [f"{BARE}也"]
    assert "時，習" in (tmp_path / "out" / "b.txt").read_text(encoding="utf-8")


def test_evaluate_shows_whether_it_is_worth_it(server, run):
    done = run("evaluate", "-", *server.arguments, "--format", "json", stdin=ANSWER)
    scores = json.loads(done.stdout)
    assert scores["f1"] == scores["typed_f1"] == 1 > scores["without_llm"]["f1"]


@pytest.mark.parametrize(
    "url", ["localhost:11434", "ftp://a/v1", "http://me:key@a/v1", "http://a:x/", "http://[/"]
)
def test_a_bad_address_is_refused(url):
    with pytest.raises(InputError, match="--llm-url"):
        crfseg.Options(llm="model", llm_url=url)


def test_without_the_extra_it_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "openai", None)
    with pytest.raises(InputError, match=r"\.\[llm\]"):
        crfseg.Options(llm="model", llm_url="http://localhost/v1")


def test_the_desk_follows_it_and_shows_where_the_text_goes(server, tmp_path, browser):
    (tmp_path / "a.txt").write_text(BARE, encoding="utf-8")
    assert Desk(tmp_path).listing()["sendsTo"] is None
    with desk_for(tmp_path, 0, crfseg.Options(**server.options)) as (desk, address):
        threading.Thread(target=desk.run, daemon=True).start()
        page = browser.new_page(locale="en")
        page.goto(address)
        page.locator("#sends-to", has_text=f"Text is sent to model at {server.url}").wait_for()
        page.locator("#text", has_text="學而時，習之；").wait_for()
        page.close()
    assert server.questions == [BARE]
