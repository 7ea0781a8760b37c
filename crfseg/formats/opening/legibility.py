"""Whether bytes that were decoded by a guess read as Classical Chinese.

Korean and Japanese encodings give valid GB18030, but of characters that nobody would write.
"""

import re
from functools import cache

import numpy as np

from ...errors import InputError
from ...plumbing.arrays import Array, to_codes
from ...text.lexicon import FOLDED_BITS, fold
from ...text.tables import read_table

_RIVALS = ("gb18030", "cp950", "big5hkscs", "cp949", "euc_jp", "cp932")
_SAMPLE = 8000
# Costs in nats: of a character that the table lacks, of punctuation, and of kana or hangul.
_UNKNOWN, _PUNCTUATION, _SYLLABLE = 17.0, 4.0, 10.0
_MOST_A_CHARACTER, _FEWEST_TO_TELL = 12.5, 10


def require_legible(data: bytes, guess: str) -> None:
    """Refuse text that reads better in another encoding, or that does not read at all."""
    first = re.search(rb"[\x80-\xff]", data)
    sample = data[first.start() :][:_SAMPLE] if first else b""
    costs = {codec: _costs(sample, codec) for codec in (guess, *_RIVALS)}
    best, own = min(costs, key=lambda codec: costs[codec].sum()), costs[guess]
    if costs[best].sum() < own.sum() and sample.decode(best, "ignore") != sample.decode(
        guess, "ignore"
    ):
        raise InputError(f"its encoding is in doubt: it reads best with --encoding {best}")
    if len(own) >= _FEWEST_TO_TELL and own.mean() > _MOST_A_CHARACTER:
        raise InputError(f"read as {guess}, it is not Chinese: name its --encoding")


def _costs(sample: bytes, codec: str) -> Array:
    codes = to_codes(sample.decode(codec, "replace"))
    return _table().take(fold(codes[codes > 0x7F]))


@cache
def _table() -> Array:
    table = np.full(1 << FOLDED_BITS, _UNKNOWN, np.float32)
    table[0x3041:0x3100] = table[0xAC00:0xD7A4] = _SYLLABLE
    table[to_codes("　，。、；：？！「」『』“”‘’《》（）【】…—·‧○□")] = _PUNCTUATION
    for cost, characters in read_table("frequencies"):
        table[to_codes(characters)] = float(cost)
    return table
