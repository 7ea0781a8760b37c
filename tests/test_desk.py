"""The desk, as its own process and in a real browser."""

import http.client
import json
import subprocess
from urllib.parse import urlsplit

import numpy as np
import pytest
from conftest import COMMAND
from documents import run_of, unzipped, word_file
from test_review import HOSTILE, character, download, download_bytes

from crfseg.desk.notebook import followed
from crfseg.desk.shelf import Shelf
from crfseg.desk.work import Desk
from crfseg.plumbing.arrays import to_codes

BARE, MARKED = "孝敬天啟動必以禮", "孝敬天啟，動必以禮。"


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "book").mkdir()
    for name in ("卷二.txt", "卷十.txt"):
        (tmp_path / "book" / name).write_text(f"{BARE}\n{BARE}也", encoding="utf-8")
    (tmp_path / "secret.txt").write_text("祕密之事不可告人", encoding="utf-8")
    return tmp_path / "book"


@pytest.fixture
def start(folder):
    processes = []

    def start():
        command = [*COMMAND, "desk", folder, "--no-browser"]
        processes.append(
            subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
        )
        return processes[-1], processes[-1].stdout.readline().decode().strip()

    yield start
    for process in processes:
        with process:
            process.kill()


@pytest.fixture
def visit(browser):
    context, errors = browser.new_context(locale="en-GB"), []

    def visit(address):
        page = context.new_page()
        page.on("pageerror", lambda error: errors.append(error))
        page.goto(address)
        character(page, "孝").wait_for()
        return page

    yield visit
    context.close()
    assert errors == []


def test_a_killed_desk_loses_nothing_and_corrections_follow_a_mended_source(start, visit, folder):
    process, address = start()
    page = visit(address)
    assert page.inner_text("#name") == "卷二.txt"
    character(page, "必").click()
    page.keyboard.press("4")
    page.keyboard.press("c")
    page.locator("#files", has_text="47%").wait_for()
    process.kill()
    assert (folder / "卷二.txt").read_text(encoding="utf-8") == f"{BARE}\n{BARE}也"
    (folder / "卷二.txt").write_text(f"夫孝敬天启動必以禮\n{BARE}也", encoding="utf-8")
    page = visit(start()[1])
    assert download(page, "#export").startswith("夫孝敬天启，動必；以禮。\n")


def test_paste_drop_and_export(start, visit):
    page = visit(start()[1])
    page.fill("#paste", f"{BARE} {HOSTILE}")
    page.click("#add")
    page.locator("#name", has_text="+/孝敬").wait_for()
    assert "啟，動" in page.inner_text("#text")
    data = word_file(f"<w:p>{run_of(BARE)}</w:p>")
    page.set_input_files("#upload", {"name": "<b>.docx", "mimeType": "", "buffer": data})
    page.locator("#name", has_text=".docx").wait_for()
    assert MARKED in unzipped(download_bytes(page, "#export"))["word/document.xml"].decode()
    page.set_input_files("#upload", {"name": "a.pdf", "mimeType": "", "buffer": b"%PDF-"})
    page.locator("#message", has_text="PDF").wait_for()
    page.select_option("#marks", "breaks")
    page.locator("#text", has_text="啟。動").wait_for()
    page.select_option("#export-as", "book:csv")
    assert [row.split(",")[0] for row in download(page, "#export").splitlines()[1::4]] == [
        "卷二.txt",
        "卷十.txt",
    ]
    assert page.evaluate("window.ran") is None


def test_like_places_are_fixed_through_the_book_in_one_step(start, visit):
    page = visit(start()[1])
    character(page, "敬").click()
    page.keyboard.press("3")
    page.keyboard.press("l")
    page.locator("#found", has_text="3").wait_for()
    page.locator("#list input").last.uncheck()
    page.click("#accept")
    page.select_option("#export-as", "book:html")
    assert download(page, "#export").count("敬、天") == 3
    page.click("#undo")
    assert download(page, "#export").count("敬、天") == 1
    page.click("#learn")
    page.locator("#message", has_text="more characters").wait_for()


def test_only_its_own_page_is_answered_and_only_about_its_folder(start, folder):
    (folder / "link.txt").symlink_to(folder.parent / "secret.txt")
    address = urlsplit(start()[1])

    def post(path, body, **headers):
        connection = http.client.HTTPConnection(address.hostname, address.port)
        connection.request(
            "POST", path, body if isinstance(body, bytes) else json.dumps(body), headers
        )
        response = connection.getresponse()
        return response.status, response.read().decode()

    opening, own = f"{address.path}open", {"name": "卷二.txt"}
    assert (address.hostname, post(opening, own)[0]) == ("127.0.0.1", 200)
    assert post(f"{address.path}progress", {}) == (200, "{}")
    assert {post(path, own)[0] for path in ("/open", "/wrong/open", "/")} == {403}
    assert post(opening, own, Host=f"books.example:{address.port}")[0] == 403
    assert post(opening, own, Origin="http://books.example")[0] == 403
    for name in ("../secret.txt", str(folder.parent / "secret.txt"), "link.txt", 3):
        assert post(opening, {"name": name})[0] == 400
    assert (
        post(f"{address.path}choose", {"model": "../a.npz", "marks": "typed", "like": ""})[0] == 400
    )
    assert post(f"{address.path}add?name=../../out.txt", BARE.encode())[0] == 200
    assert sorted(path.name for path in folder.parent.iterdir()) == ["book", "secret.txt"]
    assert post(f"{address.path}add", b"", **{"Content-Length": str(10**9)})[0] == 413
    version = json.loads(post(opening, own)[1])["version"]
    for edit, given in (([["m:99", 1]], version), ([["m:1", 9]], version), ([["m:1", 1]], "old")):
        assert post(f"{address.path}edit", own | {"version": given, "edit": edit})[0] == 400


def test_corrections_follow_changes_far_apart(sample):
    old = sample.passages.codes[:9000]
    new = np.concatenate([to_codes("甲乙"), old[:4000], old[4001:], to_codes("丙")])
    entries = {"m:10": 1, "m:5000": 2, "m:4000": 3, "c:3990:4010": 1, "threshold": 400}
    expected = {"m:12": 1, "m:5001": 2, "m:4001": 3, "c:3992:4011": 1, "threshold": 400}
    assert followed(entries, old, new) == expected


def test_learning_redoes_only_what_is_unchecked(tmp_path, small_network):
    rng = np.random.default_rng(0)
    lines = [
        "".join("".join(rng.choice(list("㐀㐁㐂"), rng.integers(1, 8))) + "㐃" for _ in range(12))
        for _ in range(400)
    ]
    (tmp_path / "a.txt").write_text("\n\n".join(lines), encoding="utf-8")
    small_network.save(tmp_path / "small.npz")
    desk, characters = Desk(Shelf(tmp_path)), "".join(lines[:-1])
    desk.choose("small.npz", "typed", "")
    edit = [[f"m:{gap}", 1] for gap, found in enumerate(characters) if found == "㐃"]
    desk.edit(
        "a.txt",
        desk.open("a.txt")["version"],
        [*edit, ["m:0", 6], [f"c:0:{len(characters) - 1}", 1]],
    )
    before = desk.export("a.txt", "text", False)[1].decode().split("\n\n")
    outcome = desk.learn()
    after = desk.export("a.txt", "text", False)[1].decode().split("\n\n")
    assert (outcome["gained"], desk.choices["model"]) == (True, "learnt.npz")
    assert (after[:-1], after[0][1]) == (before[:-1], "？")
    assert after[-1] != before[-1]
