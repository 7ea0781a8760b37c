"""What the words of a date say of its year: a reign, a number, a place in the cycle of sixty."""

import re
from collections import defaultdict
from functools import cache
from typing import NamedTuple

from .lexicon import folded
from .tables import read_table

CYCLE = 60
_FIRST_OF_A_CYCLE = 4  # AD 4 is 甲子
# Folded forms. After each usual one come those that avoid a taboo, or are often carved for it.
_STEMS = ["甲", "乙", "丙景", "丁", "戊戌戍", "己已巳", "庚", "辛", "壬王", "癸"]
_BRANCHES = ["子", "丑", "寅", "卯", "辰", "巳己已", "午", "未", "申", "酉", "戌戍戊", "亥"]
_DIGITS = ["一壹", "二贰弍", "三叁参", "四肆", "五伍", "六陆", "七柒", "八捌", "九玖"]
_TENS = {"十": 10, "拾": 10, "廿": 20, "卄": 20, "念": 20, "卅": 30, "丗": 30, "卌": 40}
_UNITS = {form: value for value, forms in enumerate(_DIGITS, 1) for form in forms}
_DIGIT, _YEAR = f"[{''.join(_UNITS)}]", "[年载祀岁]"
_NUMBER = f"元|{_DIGIT}?[{''.join(_TENS)}]有?{_DIGIT}?|{_DIGIT}"
_CYCLICAL = f"(?P<stem>[{''.join(_STEMS)}])(?P<branch>[{''.join(_BRANCHES)}])"
_AFTER_REIGN = re.compile(
    f"[之初]?(?:(?P<number>{_NUMBER}){_YEAR}|[改纪建]?(?P<first>元)(?!月))?"
    f"(?:(?P<star>太?[岁龙星][次在集值躔]?)?{_CYCLICAL}(?![朔日]))?"
)
# Without a reign, 甲子 alone is more often a day than a year.
_FOLLOWS_A_YEAR = re.compile(f"之?(?:{_YEAR}|[孟仲季]?[春夏秋冬]|闰?(?:正|{_NUMBER})月)")
_RELATIVE = re.compile(f"(?P<same>[其是同当此本即](?:{_YEAR}|月))|[明次翌来]{_YEAR}")
_COUNTED_YEAR = re.compile(f"(?:{_NUMBER}){_YEAR}")
_LONGEST_PREFIX, _LONGEST_NAME = 5, 6


class Reign(NamedTuple):
    first_year: int  # as astronomers count, with 0 for 1 BC
    length: int
    dynasties: tuple[str, ...]  # every name of its dynasty, folded

    def years_in_cycle(self, place: int) -> range:
        """`place` is 0 for 甲子."""
        first = self.first_year + (place + _FIRST_OF_A_CYCLE - self.first_year) % CYCLE
        return range(first, self.first_year + self.length, CYCLE)


class Date(NamedTuple):
    reigns: tuple[Reign, ...] = ()  # all that have the name
    prefix: str = ""  # what stands before that name
    number: int | None = None
    cycle: int | None = None
    offset: int | None = None  # from the last year named: 0 for 其年, 1 for 明年
    foreign: bool = False  # whether it counts years from a ruler or reign that we do not know


def read_date(words: str) -> Date:
    """`words` are folded."""
    # A dynasty or a ruler may come first. After a year or a month, 上元 and 中元 are feasts.
    for start in range(min(_LONGEST_PREFIX, len(re.split("[年月]", words)[0])) + 1):
        for end in range(min(start + _LONGEST_NAME, len(words)), start + 1, -1):
            # 庚子 is a reign too, of five years in a small state.
            if (found := reigns().get(words[start:end])) and words[start:end] != "庚子":
                return _count_of(words[end:], after_reign=True)._replace(
                    reigns=found, prefix=words[:start]
                )
    if relative := _RELATIVE.match(words):
        return Date(offset=0 if relative["same"] else 1)
    date = _count_of(words, after_reign=False)
    return date if date != Date() else Date(foreign=bool(_COUNTED_YEAR.search(words)))


@cache
def reigns() -> dict[str, tuple[Reign, ...]]:
    """Return the reigns under each folded name."""
    by_name: dict[str, tuple[Reign, ...]] = defaultdict(tuple)
    for name, first_year, length, dynasty, others in read_table("reigns"):
        names = tuple(folded(f"{dynasty} {others}").split())
        by_name[folded(name)] += (Reign(int(first_year), int(length), names),)
    return dict(by_name)


def _count_of(words: str, *, after_reign: bool) -> Date:
    found = _AFTER_REIGN.match(words)
    assert found  # every part of the pattern is optional
    number = _value(found["number"]) if found["number"] else None
    if after_reign and found["first"]:
        number = 1
    is_year = after_reign or number or found["star"] or _FOLLOWS_A_YEAR.match(words, found.end())
    return Date(number=number, cycle=_place(found) if found["stem"] and is_year else None)


def _value(numeral: str) -> int:
    tens, units = 0, 0
    for sign in numeral.replace("有", ""):
        if sign in _TENS:
            tens, units = _TENS[sign] * (units or 1), 0
        else:
            units = _UNITS.get(sign, 1)  # or else 元
    return tens + units


def _place(found: re.Match[str]) -> int | None:
    """Half of all pairs of a stem and a branch are not in the cycle."""
    places = (
        place
        for place in range(CYCLE)
        if found["stem"] in _STEMS[place % 10] and found["branch"] in _BRANCHES[place % 12]
    )
    return next(places, None)
