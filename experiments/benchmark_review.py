"""Time the proofreading page and the desk in Chromium. Needs the `test` extra."""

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

# From Enter until the whole book's results are listed and drawn.
SEARCH = """async (phrase) => {
  const began = performance.now();
  await reader.places.search(phrase);
  await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  return [reader.places.rows.length, (performance.now() - began) / 1000];
}"""

PASTE = """async (text) => {
  const began = performance.now();
  await shelf.addPasted(text);
  return (performance.now() - began) / 1000;
}"""

# From checking a paragraph with a habit of its own until the rest has the learnt marks.
LEARN = """async () => {
  const { edition, view, sheet } = reader;
  for (const gap of sheet.gapsOf(sheet.paragraphOf(view.cursor))) {
    if (sheet.characters[gap] === "之") edition.decide([markEntry(gap, 1)]);
  }
  await link.inTurn();
  const [began, before] = [performance.now(), learning.token];
  document.body.dispatchEvent(new KeyboardEvent("keydown", { key: "c", bubbles: true }));
  while (learning.token === before) await new Promise((done) => setTimeout(done, 5));
  return [learning.changed().length, (performance.now() - began) / 1000];
}"""


def time_keys(page):
    for key in (" ", "ArrowRight", "z", "n", "c", "PageDown"):
        times = []
        for _ in range(30):
            times.append(page.evaluate(PRESS, key))
            page.wait_for_timeout(50)  # as a quick typist would
        print(f"{key!r}: median {statistics.median(times):.0f} ms, worst {max(times):.0f} ms")


def time_desk(page, book, paragraphs):
    size = write_folder(book, paragraphs, size=9_900)
    began = time.perf_counter()
    with subprocess.Popen([*CRFSEG, "desk", book, "--no-browser"], stdout=subprocess.PIPE) as desk:
        try:
            page.goto(desk.stdout.readline().decode().strip())
            page.locator("#files [aria-current=true]").wait_for(timeout=120_000)
            seconds, files = time.perf_counter() - began, page.locator("#files li").count()
            print(f"a book of {size:,} in {files} files: the first shows in {seconds:.2f} s")
            # The first search also fetches the book. A user's would have, while it was typed.
            for phrase in (paragraphs[-1][:6], paragraphs[len(paragraphs) // 2][:4], "之", "天下"):
                found, seconds = page.evaluate(SEARCH, phrase)
                print(f"a search for {phrase}: {found} places in {seconds:.2f} s")
            page.evaluate(PRESS, "Escape")
            page.evaluate(PASTE, "\n".join(p for p in paragraphs if len(p) > 100)[:20_000])
            for _ in range(5):
                changed, seconds = page.evaluate(LEARN)
                print(f"a check in 20,000 characters: {changed} marks changed in {seconds:.2f} s")
            time_keys(page)
            for number in range(3):
                text = "".join(paragraphs[50 * number :])[:500]
                print(f"500 pasted characters: {page.evaluate(PASTE, text):.2f} s")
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
        print(f"{page.evaluate('reader.sheet.size'):,} characters open in {seconds:.2f} s")
        time_keys(page)
        time_desk(page, Path(folder, "book"), bare_paragraphs(data, 2_000_000))
