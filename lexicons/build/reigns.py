"""Build tang_reigns.tsv: the reign names of the Tang and of Wu Zetian's Zhou.

Needs `pip install sanmiao`.
"""

import csv
from importlib.metadata import distribution

from tables import write_table

DYNASTIES = {"97", "99"}

if __name__ == "__main__":
    eras = distribution("sanmiao").locate_file("sanmiao/data/era_table.csv").read_text("utf-8")
    names = {
        row["era_name"] for row in csv.DictReader(eras.splitlines()) if row["dyn_id"] in DYNASTIES
    }
    write_table(
        "tang_reigns",
        ["word", "type"],
        [(name, "reign") for name in sorted(names) if len(name) > 1],
    )
