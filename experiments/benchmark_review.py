"""Time the proofreading page and the desk in Chromium. Needs the `test` extra."""

import json
import shutil
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from data import parser
from playwright.sync_api import sync_playwright
from timing import CRFSEG, bare_paragraphs, timed, write_folder

# From a key to the frame after the one that shows its effect.
PRESS = """async (key) => {
  const began = performance.now();
  document.body.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
  await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  return performance.now() - began;
}"""

SEND = """async ([address, body]) => {
  const began = performance.now(), answer = await fetch(address, { method: "POST", body });
  if (!answer.ok) throw new Error(await answer.text());
  return [await answer.json(), (performance.now() - began) / 1000];
}"""


def time_desk(page, book, paragraphs):
    size = write_folder(book, paragraphs, size=20_000)
    began = time.perf_counter()
    with subprocess.Popen([*CRFSEG, "desk", book, "--no-browser"], stdout=subprocess.PIPE) as desk:
        try:
            page.goto(desk.stdout.readline().decode().strip())
            page.locator("[data-gap]").first.wait_for()
            print(
                f"a book of {size:,}: its first file shows in {time.perf_counter() - began:.2f} s"
            )
            for number in range(3):
                text = "".join(paragraphs[50 * number :])[:500]
                added, adding = page.evaluate(SEND, [f"add?name={number}.txt", text])
                opening = page.evaluate(SEND, ["open", json.dumps(added)])[1]
                print(f"500 pasted characters: {adding + opening:.3f} s")
        finally:
            desk.kill()


if __name__ == "__main__":
    data = parser(__doc__).parse_args().data
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as driver:
        source, output = Path(folder, "book.txt"), Path(folder, "book.html")
        source.write_text("\n".join(bare_paragraphs(data, 220_000))[:202_000], encoding="utf-8")
        print(f"crfseg review: {timed(*CRFSEG, 'review', source, '-o', output)}")
        page = driver.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        began = time.perf_counter()
        page.goto(output.as_uri())
        page.evaluate(PRESS, "ArrowRight")
        seconds = time.perf_counter() - began
        print(f"{page.evaluate('reader.edition.size'):,} characters open in {seconds:.2f} s")
        for key in (" ", "ArrowRight", "z", "n", "PageDown"):
            times = [page.evaluate(PRESS, key) for _ in range(30)]
            print(f"{key!r}: median {statistics.median(times):.0f} ms, worst {max(times):.0f} ms")
        time_desk(page, Path(folder, "book"), bare_paragraphs(data, 2_000_000))
