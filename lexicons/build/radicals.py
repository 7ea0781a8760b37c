"""Build radicals.tsv: the Kangxi radical of every character in Unihan.

Needs Debian's `unicode-data`, or the path of Unihan_IRGSources.txt.bz2 as the argument.
"""

import bz2
import re
import sys

from tables import grouped, write_table

DEBIAN_PATH = "/usr/share/unicode/Unihan_IRGSources.txt.bz2"
# The first value is the usual one. An apostrophe after it marks a simplified radical.
ENTRY = re.compile(r"^U\+(\w+)\tkRSUnicode\t(\d+)", re.MULTILINE)

if __name__ == "__main__":
    with bz2.open(sys.argv[1] if sys.argv[1:] else DEBIAN_PATH, "rt", encoding="utf-8") as unihan:
        radicals = {chr(int(code, 16)): int(n) for code, n in ENTRY.findall(unihan.read())}
    write_table("radicals", ["radical", "characters"], grouped(radicals))
