"""What both kinds of reading edition share: the order of a book, and its table of contents."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from .chapters import HEADING, Block, Chapter, Stretch


class Entry(NamedTuple):
    block: Block
    level: int  # 0 unless it is in the table of contents
    anchor: str


def entries(chapters: Sequence[Chapter]) -> list[Entry]:
    """In a book of several files, each one's first heading stands above its others."""

    def levelled() -> Iterator[tuple[Block, int]]:
        for chapter in chapters:
            blocks, level = chapter.blocks, 1
            first = next((block for block in blocks if block.kind != "byline"), None)
            if len(chapters) > 1 and first and first.kind != HEADING:
                blocks = [Block(HEADING, [Stretch(chapter.title)]), *blocks]
            for block in blocks:
                yield block, level * (block.kind == HEADING)
                if block.kind == HEADING and len(chapters) > 1:
                    level = 2

    return [Entry(block, level, f"h{n}") for n, (block, level) in enumerate(levelled())]


def contents_title(chapters: Sequence[Chapter]) -> str:
    return "目录" if is_simplified(chapters) else "目錄"


def is_simplified(chapters: Sequence[Chapter]) -> bool:
    return 2 * sum(chapter.is_simplified for chapter in chapters) > len(chapters)
