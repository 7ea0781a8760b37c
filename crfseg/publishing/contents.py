"""What every kind of reading edition shares: the order of a book, and its table of contents."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from ..text.lexicon import folded
from ..text.matter import JUAN
from .chapters import BYLINE, HEADING, LISTED, Block, Chapter, Stretch
from .colophon import colophon

_NAMES_A_JUAN = re.compile(JUAN)
_NAMES_CONTENTS = re.compile("(?:目[錄録录次]|[總总]目)[卷巻一二三四五六七八九十上中下]*$")
_ENDS_A_JUAN = re.compile(rf"{JUAN}\s*[終终畢毕完]$")
# More headings in a row than a book has levels are a list.
_DEEPEST = 5
_DIGITS, _UNITS = "〇一二三四五六七八九", ("", "十", "百", "千")


class Entry(NamedTuple):
    block: Block
    level: int  # 0 unless it is in the table of contents
    anchor: str


def entries(chapters: Sequence[Chapter]) -> list[Entry]:
    """In a book of several files, each one's title stands above its other headings."""
    levelled = []
    for chapter in chapters:
        blocks, level = _without_closing_titles(_with_lists(chapter.blocks)), 1
        if len(chapters) > 1 and blocks:
            blocks = _with_title(chapter, blocks)
        for block in blocks:
            levelled.append((block, level * (block.kind == HEADING)))
            if block.kind == HEADING and len(chapters) > 1:
                level = 2
    return [Entry(block, level, f"h{n}") for n, (block, level) in enumerate(levelled)]


def book_title(chapters: Sequence[Chapter], folder: str) -> str:
    """Return what most of the sources call the book, or else the name of its file or folder."""
    if named := Counter(chapter.book for chapter in chapters if chapter.book):
        return named.most_common(1)[0][0]
    return chapters[0].title if len(chapters) == 1 else folder


def contents_title(chapters: Sequence[Chapter]) -> str:
    return "目录" if is_simplified(chapters) else "目錄"


def colophon_of(chapters: Sequence[Chapter]) -> tuple[str, str]:
    return colophon([chapter.making for chapter in chapters], simplified=is_simplified(chapters))


def is_simplified(chapters: Sequence[Chapter]) -> bool:
    return 2 * sum(chapter.is_simplified for chapter in chapters) > len(chapters)


def _with_title(chapter: Chapter, blocks: list[Block]) -> list[Block]:
    """Its title is its opening line, unless only its header says which juan it is."""
    first = next((block for block in blocks if block.kind != BYLINE), blocks[0])
    juan = _juan_name(chapter.juan)
    says_which = _NAMES_A_JUAN.search(first.plain) or _NAMES_CONTENTS.search(first.plain)
    if first.kind == HEADING and (says_which or not juan or _key(first.plain).endswith(_key(juan))):
        return blocks
    return [Block(HEADING, [Stretch(juan or chapter.title)]), *blocks]


def _juan_name(juan: str) -> str:
    """Kanripo gives it in words or as a number, of which 0 is the front matter."""
    if not re.fullmatch("[0-9]{1,4}", juan):
        return juan
    places = enumerate(reversed(str(int(juan))))
    words = "".join([_DIGITS[int(d)] + _UNITS[n] * (d != "0") for n, d in places][::-1])
    words = re.sub("〇+", "〇", words).rstrip("〇")
    return "卷" + (re.sub("^一十", "十", words) or "首")


def _with_lists(blocks: list[Block]) -> list[Block]:
    """The lines of a 目録 lead to no text, so they are not the chapters that they name."""
    result: list[Block] = []
    for is_title, group in groupby(blocks, lambda block: block.kind in (HEADING, BYLINE)):
        run = list(group)
        headings = [n for n, block in enumerate(run) if is_title and block.kind == HEADING]
        opening = next((n for n in headings if _NAMES_CONTENTS.search(run[n].plain)), None)
        if opening is not None or len(headings) > _DEEPEST:
            listed = [n for n in headings if n > (headings[0] if opening is None else opening)]
            has_text = len(result) + len(run) < len(blocks)
            for number in listed[: len(listed) - has_text * _count_real(run, listed)]:
                run[number] = run[number]._replace(kind=LISTED)
        result += run
    return result


def _count_real(run: list[Block], listed: list[int]) -> int:
    """How many of a list's last lines head the text that follows: one, or all that it repeats."""
    keys = [_key(run[number].plain) for number in listed]
    for count in range(min(_DEEPEST, len(keys) // 2), 1, -1):
        if any(keys[-count].endswith(key) for key in keys[:-count]):
            return count
    return min(len(keys), 1)


def _without_closing_titles(blocks: list[Block]) -> list[Block]:
    """A juan ends with its title again, which heads nothing."""
    result, seen = [], set()
    for number, block in enumerate(blocks):
        if block.kind == HEADING and _NAMES_A_JUAN.search(block.plain):
            key, is_last = _key(block.plain), number == len(blocks) - 1 > 0
            if key in seen or is_last or _ENDS_A_JUAN.search(block.plain):
                block = block._replace(kind=BYLINE)
            # A bare 卷一 may well come again, in the next part of a collection.
            seen |= set() if _NAMES_A_JUAN.fullmatch(block.plain) else {key}
        result.append(block)
    return result


def _key(heading: str) -> str:
    return folded("".join(heading.split()))
