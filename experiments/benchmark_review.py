"""Time the proofreading page on 200,000 characters in Chromium. Needs the `test` extra."""

import shutil
import statistics
import tempfile
import time
from pathlib import Path

from data import parser
from playwright.sync_api import sync_playwright
from timing import CRFSEG, bare_paragraphs, timed

# From a key to the frame after the one that shows its effect.
PRESS = """async (key) => {
  const began = performance.now();
  document.body.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
  await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  return performance.now() - began;
}"""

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
        print(f"{page.evaluate('edition.size'):,} characters open in {seconds:.2f} s")
        for key in (" ", "ArrowRight", "z", "n", "PageDown"):
            times = [page.evaluate(PRESS, key) for _ in range(30)]
            print(f"{key!r}: median {statistics.median(times):.0f} ms, worst {max(times):.0f} ms")
