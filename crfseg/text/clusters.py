"""Runs of code points that are one character, or that belong to the character before them."""

from collections.abc import Iterator
from functools import cache

import regex

from .tables import read_table

LACUNAE = "□■〓▆▇█▨▧▦▩☐◻◼⬜\ufffd"
HAN = rf"[[\p{{sc=Han}}\p{{Co}}○{LACUNAE}\U00020000-\U0003FFFD]--\p{{P}}]"
LACUNA_NOTE = "[(（【][上中下原]?[闕阙缺][字文]?/?[)）】]"
OPENERS = ":&■[［〔(（【⿰⿱⿲⿳⿴⿵⿶⿷⿸⿹⿺⿻⿼⿽⿾⿿㇯"
_LONGEST = 200
_NUMERALS = "〇○一二三四五六七八九十百"


def find_clusters(source: str, openers: list[int]) -> Iterator[tuple[int, int, str]]:
    """Yield the start and end of each, and the character that it is read as, or "" for none.

    Matching only at `openers`, where one can begin, is much quicker than a search.
    """
    end, match = 0, _pattern().match if openers else None
    for start in openers:
        if match and start >= end and (found := match(source, start, start + _LONGEST)):
            end = found.end()
            if found["number"] and _stands_alone(source, start, end):
                continue  # it numbers a section
            if found["aside"]:
                yield start, end, ""
            elif found["emended"]:
                # It takes the place of the character before it; on its own it is a note.
                if start and _is_han(source[start - 1]):
                    yield start - 1, end, found["emended"]
            else:
                yield start, end, found["reading"] or glyph_named(found["entity"] or "")


def _stands_alone(source: str, start: int, end: int) -> bool:
    """Whether its line has no character that is not such a number."""
    before = f"{source[max(start - 40, 0) : start]}.".splitlines()[-1]
    after = f".{source[end : end + 40]}".splitlines()[0]
    is_cut = max(len(before), len(after)) > 40
    return not (is_cut or any(_is_han(c) and c not in _NUMERALS for c in before + after))


def glyph_named(entity: str) -> str:
    """Return the character that an entity such as KR0146 stands for, or a lacuna."""
    return _glyphs().get(entity, "□") if entity else "□"


@cache
def _glyphs() -> dict[str, str]:
    return {name: character for character, names in read_table("glyphs") for name in names.split()}


@cache
def _is_han(character: str) -> bool:
    return bool(regex.match(HAN, character, regex.V1))


@cache
def _pattern() -> regex.Pattern[str]:
    name = r"(?!(?:amp|lt|gt|quot|apos|nbsp);)[A-Za-z][A-Za-z0-9+_-]{1,24}"
    part = rf"(?:[{HAN}\u31c0-\u31e5？]\p{{Variation_Selector}}?|&{name};|(?&sequence))"
    number = rf"(?P<number>[註注]?(?:\d{{1,4}}|[{_NUMERALS}]{{1,4}}))"
    kinds = [
        rf"(?P<sequence>[⿲⿳]{part}{{1,3}}+|[⿾⿿]{part}|[⿰⿱⿴-⿽㇯]{part}{{1,2}}+)",
        rf"&(?P<entity>{name});",
        r"■〈[^〈〉\n]{1,40}〉",
        rf"\[(?=[^\]\n]{{0,40}}[*/@+\-])(?=[(?]*{HAN})[{HAN}*/@+\-()?]{{3,40}}\]",
        LACUNA_NOTE,
        r"\((?:御/名|[廟庙]/[諱讳])\)",  # in place of a character that was taboo
        # A doubt sign, a note's callout, and an annotation as Aozora Bunko writes it.
        r"(?P<aside>://[^\s，。、；：？！（）「」“”《》【】]+)",  # a web address
        rf"(?P<aside>[(（][?？][)）]|[(（\[［〔]{number}[)）\]］〕]|［＃[^］\n]*］)",
        rf"[(（]{HAN}{{1,4}}[)）][〔\[［](?P<reading>{HAN})[〕\]］]",
        rf"\[{HAN}{{1,4}}(?:\|\||>)(?P<reading>{HAN})\]",
        rf"[(（](?P<emended>{HAN})[?？]?[)）]",
    ]
    return regex.compile("|".join(kinds), regex.V1)
