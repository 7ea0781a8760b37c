"""唐代墓誌彙編續集, one of Liu and Chang's books, as the CBDB project published it."""

import re
import sys
from collections.abc import Iterator
from typing import Any

from ..errors import InputError
from ..plumbing.files import cache_folder

NAME = "tang-epitaphs"
URL = (
    "https://raw.githubusercontent.com/cbdb-project/"
    "sentence-segmentation-for-chinese-historical-texts/ad53e814bf4b356ca75bb33e2e5d00e18f6cd7da/"
    "training-data/1%20tang/唐代墓志汇编续集.txt"
)
SHA256 = "5bc82b85a5015c6f4eb2618ec47f5cc89439a79e0a41a22b61f6ffee782c0339"
NOTICE = f"{NAME}: 唐代墓誌彙編續集, from the CBDB project, under CC BY-NC-SA 4.0"

_PIECE = re.compile(r"^№(.*)$", re.MULTILINE)
# The editors' headings, notes and source lines, none of which is on the stone.
_APPARATUS = re.compile(r"^●.*|^\s*[（(].*[）)]\s*$|【[^】\n]*】|（[^（）\n]*）", re.MULTILINE)
_COMPOSED_GLYPH = re.compile(r"<[^<>\n]{1,12}>|＊")
_MARK = re.compile("[，。、；：？！]")


def records() -> Iterator[dict[str, Any]]:
    """Download the book unless it is in the cache, and yield its pieces."""
    import hashlib

    import pooch

    path = cache_folder() / f"{NAME}.txt"
    print(NOTICE, file=sys.stderr)
    # pooch would overwrite a wrong file, which the user may have put there.
    if path.exists() and hashlib.sha256(path.read_bytes()).hexdigest() != SHA256:
        raise InputError(f"{path} is not the published file (its SHA-256 differs): delete it")
    pooch.get_logger().setLevel("WARNING")
    try:
        pooch.retrieve(URL, f"sha256:{SHA256}", path.name, path.parent)
    except OSError as error:
        raise InputError(f"cannot download {NAME}: fetch {URL} and save it as {path}") from error
    except ValueError as error:
        raise InputError(
            f"the download of {NAME} has the wrong SHA-256, so it was not kept"
        ) from error
    return split_pieces(path.read_text(encoding="utf-8-sig"))


def split_pieces(book: str) -> Iterator[dict[str, Any]]:
    """Yield the inscription of each piece, without its cover or any line that has no mark."""
    _, *parts = _PIECE.split(book)
    for number, piece in zip(parts[::2], parts[1::2], strict=True):
        inscription = _APPARATUS.sub("", piece.split("【志文】", 1)[-1])
        lines = _COMPOSED_GLYPH.sub("□", inscription).splitlines()
        if text := "\n".join(line.strip() for line in lines if _MARK.search(line)):
            yield {
                "id": number.strip(),
                "dataset": NAME,
                "dynasty": "tang",
                "genre": "epitaph",
                "text": text,
            }
