"""The main path in Firefox, which speaks WebDriver BiDi itself and so needs no driver."""

import json
import re
import shutil
import subprocess
import time
from itertools import count

import pytest
from deciding import write_book

import crfseg

BARE = "孝敬天啟動必以禮"
SOURCE = f"{BARE}\n\n君子務本本立而道生"
ENTER = "\ue007"


class Firefox:
    def __init__(self, socket, downloads):
        self.socket, self.downloads, self.ids = socket, downloads, count(1)
        self.send("session.new", capabilities={})
        self.context = self.send("browsingContext.create", type="tab")["context"]

    def send(self, method, **params):
        self.socket.send(json.dumps({"id": next(self.ids), "method": method, "params": params}))
        answer = json.loads(self.socket.recv(timeout=60))
        assert answer["type"] == "success", answer
        return answer["result"]

    def visit(self, address):
        self.send("browsingContext.navigate", context=self.context, url=address, wait="complete")
        self.wait_for("#text", "孝")

    def evaluate(self, expression):
        target = {"context": self.context}
        found = self.send(
            "script.evaluate",
            expression=f"JSON.stringify({expression})",
            target=target,
            awaitPromise=False,
        )
        return json.loads(found["result"]["value"])

    def wait_for(self, selector, words):
        until(
            lambda: (
                words in self.evaluate(f"document.querySelector('{selector}')?.textContent ?? ''")
            )
        )

    def act(self, kind, actions):
        self.send(
            "input.performActions",
            context=self.context,
            actions=[{"type": kind, "id": kind, "actions": actions}],
        )

    def drag(self, *selectors):
        """With one element, it is a click."""
        boxes = (
            self.evaluate(f"document.querySelector(`{own}`).getBoundingClientRect()")
            for own in selectors
        )
        first, *rest = (
            {
                "type": "pointerMove",
                "x": int(b["x"] + b["width"] / 2),
                "y": int(b["y"] + b["height"] / 2),
            }
            for b in boxes
        )
        self.act(
            "pointer",
            [
                first,
                {"type": "pointerDown", "button": 0},
                *rest,
                {"type": "pointerUp", "button": 0},
            ],
        )

    def type(self, keys):
        self.act(
            "key", [{"type": way, "value": key} for key in keys for way in ("keyDown", "keyUp")]
        )

    def export(self):
        self.drag("#export")
        path = self.downloads / "a.corrected.txt"
        until(lambda: path.exists() and path.stat().st_size)
        text = path.read_text(encoding="utf-8")
        path.unlink()
        return text


def until(is_so):
    deadline = time.monotonic() + 60
    while not is_so():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@pytest.fixture
def firefox(tmp_path):
    client = pytest.importorskip("websockets.sync.client")
    if not (program := shutil.which("firefox") or shutil.which("firefox-esr")):
        pytest.skip("Firefox is not installed")
    (profile := tmp_path / "profile").mkdir()
    preferences = {
        "browser.download.folderList": 2,
        "browser.download.dir": str(profile),
        "browser.download.alwaysOpenPanel": False,
    }
    lines = (
        f"user_pref({json.dumps(name)}, {json.dumps(value)});\n"
        for name, value in preferences.items()
    )
    (profile / "user.js").write_text("".join(lines), encoding="utf-8")
    command = [
        program,
        "--headless",
        "--no-remote",
        "--profile",
        profile,
        "--remote-debugging-port",
        "0",
    ]
    with subprocess.Popen(
        command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
    ) as process:
        try:
            address = next(
                found[0] for line in process.stderr if (found := re.search(r"ws://\S+", line))
            )
            with client.connect(f"{address}/session", proxy=None) as socket:
                yield Firefox(socket, profile)
        finally:
            process.terminate()


def test_the_page_and_the_desk(firefox, start_desk, tmp_path):
    folder = write_book(tmp_path / "book", {"a.txt": SOURCE})
    crfseg.review_page(folder / "a.txt", tmp_path / "a.html", "fast")
    for address in ((tmp_path / "a.html").as_uri(), start_desk(folder)[1]):
        firefox.visit(address)
        firefox.drag("[data-gap='5'] > span")
        firefox.type("4")
        firefox.drag("[data-gap='1'] > span", "[data-gap='0'] > span")
        firefox.type("tc7z")
        firefox.drag("#direction")
        firefox.type(f"f道生{ENTER}")
        firefox.wait_for(".cursor", "生")
        firefox.type("6")
        exported = firefox.export()
        assert exported == "《孝敬》天啟，動必；以禮。\n\n君子務本，本立而道生？"
        firefox.visit(address)
        firefox.wait_for(".vertical .checked", "《孝敬》")
        assert firefox.export() == exported
