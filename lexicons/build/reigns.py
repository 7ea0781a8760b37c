"""Build reigns.tsv: the reign names of every Chinese dynasty.

Needs `pip install sanmiao`.
"""

import csv
from collections import defaultdict
from importlib.metadata import distribution

from tables import write_table

FIRST_FOREIGN_DYNASTY = 133  # those of Japan and Korea follow
WU_ZETIANS_ZHOU = "99"
# Where the source is wrong.
# 永樂十六年 is 戊戌, so 永樂 begins in 1403, the year after the accession.
FIRST_YEARS = {"建文": 1399, "永樂": 1403, "宣光": 1371}
LENGTHS = {"建文": 4, "永樂": 22, "宣光": 8, "至治": 3, "天曆": 3, "明受": 1}
STRAY_ROWS = {("嘉祐", "1054")}
# Other ways to write a dynasty's reign, most of them to avoid a taboo.
OTHER_NAMES = {
    ("唐", "大和"): "太和",
    ("唐", "貞觀"): "正觀",
    ("唐", "顯慶"): "明慶",
    ("唐", "唐隆"): "唐元",
    ("遼", "太康"): "大康",
    ("遼", "壽昌"): "壽隆",
    ("明", "弘治"): "宏治",
    ("明", "崇禎"): "崇正",
}


def read(name):
    path = distribution("sanmiao").locate_file(f"sanmiao/data/{name}.csv")
    return list(csv.DictReader(path.read_text("utf-8").splitlines()))


def dynasty_names():
    """Return each dynasty's own name, and the others that it goes by."""
    tags = defaultdict(set)
    for row in read("dynasty_tags"):
        tags[row["dyn_id"]].add(row["string"])
    names = {}
    for row in read("dynasty_table_dump"):
        own = "武周" if row["dyn_id"] == WU_ZETIANS_ZHOU else row["dyn_name"].partition("（")[0]
        own = own.partition("(")[0]
        others = tags[row["dyn_id"]] | {own[-1:]}
        names[row["dyn_id"]] = own, " ".join(sorted(others - {own}))
    return names


if __name__ == "__main__":
    dynasties, lengths = dynasty_names(), defaultdict(int)
    for row in read("era_table"):
        name, dynasty = row["era_name"], dynasties[row["dyn_id"]]
        is_stray = (name, row["era_start_year"]) in STRAY_ROWS
        if len(name) > 1 and int(row["dyn_id"]) < FIRST_FOREIGN_DYNASTY and not is_stray:
            first = FIRST_YEARS.get(name, int(row["era_start_year"]))
            length = LENGTHS.get(name, int(float(row["max_year"])))
            names = {name, OTHER_NAMES.get((dynasty[0], name), name)}
            for written in names | ({"後至元"} if (name, first) == ("至元", 1335) else set()):
                lengths[first, written, dynasty] = max(length, lengths[first, written, dynasty])
    write_table(
        "reigns",
        ["name", "first_year", "years", "dynasty", "dynasty_also"],
        [(name, first, n, *dynasty) for (first, name, dynasty), n in sorted(lengths.items())],
    )
