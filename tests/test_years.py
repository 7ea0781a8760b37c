"""The Western year of a date."""

import csv
import os
import random
import re
from importlib.metadata import distribution

import pytest
import sanmiao

from crfseg.text.years import Mention, years_of


def years(*dates, heading=""):
    return years_of([Mention(*reversed(date.split("|"))) for date in dates], heading)


@pytest.mark.parametrize(
    ("date", "expected"),
    [
        ("貞觀十四年", [640]),
        ("贞观廿三年八月十一日", [649]),
        ("乾隆辛酉", [1741]),
        ("元狩二年", [-121]),
        ("元壽二年", [-1]),
        ("元始元年", [1]),
        ("天寶十載", [751]),
        ("天宝甲午载冬十月甲申日", [754]),
        ("開元十有九年夏五月", [731]),
        ("麟德之二載", [665]),
        ("嘉靖拾年柒月", [1531]),
        ("乾隆卌五年", [1780]),
        ("永樂戊戌", [1418]),
        ("道光巳酉八月", [1849]),
        ("開元二十四年歲次景子", [736]),
        ("大歷四年", [769]),
        ("延佑四年", [1317]),
        ("太平興國三年", [978]),
        ("中大通二年", [530]),
        ("萬曆改元", [1573]),
        ("後至元六年", [1340]),
        ("大業十四年", [618]),  # a year after its end
        ("康熙壬寅", [1662, 1722]),
        ("上元二年", [675, 761]),
        ("上元二年歲次辛丑", [761]),
        ("開元三年歲次丙辰", [715, 716]),  # one of the two is a slip
        ("唐|太和三年", [829]),
        ("大唐太和三年", [829]),
        ("後魏孝文帝|太和廿年", [496]),
        ("唐文宗|太和三年", [829]),
        ("南宋|乾道元年", [1165]),
        ("貞觀", []),
        ("開元九十年", []),
        ("三年", []),
        ("庚子", []),
        ("三年正月上元日", []),
        ("十月九日", []),
    ],
)
def test_one_date(date, expected):
    assert years(date) == [expected]


def test_a_piece_decides_only_when_its_other_dates_are_near_one_candidate():
    assert years("上元二年", "儀鳳三年")[0] == [675]
    assert years("上元二年", "開元三年")[0] == [675, 761]
    assert years("上元二年", "乾隆三年")[0] == [675, 761]
    assert years("貞觀三年", heading="大唐故崔府君墓誌銘") == [[629]]
    assert years("太和三年", "景明二年", heading="唐故崔府君墓誌銘")[0] == [479]


def test_later_dates_follow_the_last_reign():
    dates = "開元三年", "其年十月", "七月甲子", "九年", "明年二月", "天寶", "其年", "三載", "甲午歲"
    assert years(*dates) == [[715], [715], [], [721], [722], [], [], [744], [754]]
    assert years("上元二年", "其年", "三年") == [[675, 761], [675, 761], [676, 762]]
    assert years("開元三年", "四十年", "其年") == [[715], [], []]


def test_a_count_from_another_ruler_ends_the_reign():
    assert years("開元三年", "宣公十六年", "十七年") == [[715], [], []]
    assert years_of([Mention("開元三年"), Mention("五年", "宣公", True)]) == [[715], []]


def numeral(number):
    tens, units = divmod(number, 10)
    digits = ["", *"一二三四五六七八九"]
    return "元" if number == 1 else digits[tens] * (tens > 1) + "十" * (tens > 0) + digits[units]


def test_years_agree_with_sanmiao():
    """It takes a fifth of a second a date. CRFSEG_DATES=500 asks for more than the usual few."""
    table = distribution("sanmiao").locate_file("sanmiao/data/era_table.csv").read_text("utf-8")
    # The table's script says where sanmiao is wrong, or lacks a reign.
    mended = ("建文", "永樂", "宣光", "至治", "天曆", "明受", "嘉祐", "太和")
    # It reads 朔 as the new moon, and gives the one year of 後趙's 延熙 those of the next reign.
    mended += ("元朔", "陽朔", "龍朔", "延熙")
    rows = [
        row
        for row in csv.DictReader(table.splitlines())
        if int(row["dyn_id"]) < 133 and len(row["era_name"]) > 1 and row["era_name"] not in mended
    ]
    rng, differing = random.Random(0), []
    for row in rng.choices(rows, k=int(os.environ.get("CRFSEG_DATES", 20))):
        name = row[rng.choice(["era_name", "era_name_simp"])]
        date = f"{name}{numeral(rng.randint(1, int(float(row['max_year']))))}年"
        said = map(int, re.findall(r"（(-?\d+)）", sanmiao.cjk_date_interpreter(date, civ=["c"])))
        expected = sorted({year - (year <= 0) for year in said})
        differing += [(date, expected, *years(date))] * (years(date) != [expected])
    assert not differing
