"""Words that are raised to the top of a new line (抬頭), or have a space before them (平闕)."""

from functools import cache

import numpy as np

from ...plumbing.arrays import Array, to_codes
from ...text.characters import member_flags
from ...text.lexicon import FOLDED_BITS, fold

# All are in folded forms. How such words begin, how they go on, and whole ones.
_FIRST, _SECOND = "圣皇上天御诏谕旨恩慈宸睿钦奏懿敕制国朝太列先祖宗陵庙坛陛", "宗祖庙陵帝后旨"
_WORDS = (
    "社稷 郊坛 郊祀 大行 大清 大明 大婚 万寿 万岁 梓宫 乘舆 车驾 銮舆 至尊 今上 本朝 主上 阙下 "
    "阙廷 龙颜 朱批 纶音 温纶 丝纶 宠命 简命 成命 训示 训诲 宪台 钧鉴 东宫 中宫 两宫 册宝 行在"
)
# These govern the word that follows, as in 恭逢, 仰祈 and 欽惟我.
_GOVERNING = "奉逢惟我祈乞荷蒙承诣谨仰伏恭钦叩迎值沐赖副暨于恳冀邀以谒"


def is_honoured(codes: Array, gaps: Array) -> Array:
    """Whether such a word may follow each gap."""
    if not len(codes):
        return np.zeros(len(gaps), bool)
    first, second = (fold(codes.take(gaps + offset, mode="clip")) for offset in (1, 2))
    pairs = first.astype(np.int64) << FOLDED_BITS | second
    is_word = _words().take(np.searchsorted(_words(), pairs), mode="clip") == pairs
    return member_flags(_FIRST)[first] | member_flags(_SECOND)[second] | is_word


@cache
def _words() -> Array:
    codes = to_codes(_WORDS.replace(" ", "")).astype(np.int64)
    return np.sort(codes[::2] << FOLDED_BITS | codes[1::2])


def governs(codes: Array, gaps: Array) -> Array:
    """Whether the character before each gap wants an object."""
    if not len(codes):
        return np.zeros(len(gaps), bool)
    return member_flags(_GOVERNING)[fold(codes.take(gaps, mode="clip"))]
