"""What each code point is to the text layer: a character, a mark, a closing bracket..."""

from functools import cache

import numpy as np
import regex

from ..plumbing.arrays import CODE_POINTS, Array, count_values, to_codes, to_string

MARKS = "，。、；：？！"
# A gap holds NO_MARK, or one plus the index of its mark in MARKS.
NO_MARK, COMMA, STOP, LIST_COMMA, SEMICOLON, COLON, QUESTION, EXCLAMATION = range(8)
SENTENCE_ENDS = (STOP, QUESTION, EXCLAMATION)
MARK_CODES = to_codes("\0" + MARKS)
# The signs that come in pairs: the opening ones, then the closing ones.
QUOTE_SIGNS, TITLE_SIGNS = ("「『“‘", "」』”’"), ("《〈", "》〉")
LACUNA = ord("□")
# A noncharacter that a format reader puts for markup, such as </hi>, that a new mark should follow.
CLINGING = "\ufdd0"

# The kinds 1 to 7 are the marks themselves.
(
    CHARACTER,
    TAIL,  # belongs to the character before it
    CLOSER,  # a new mark goes after it
    WORD,  # a letter or digit of another script
    PAUSE,  # stands for a pause, but is none of our marks
    LINE_END,
    OTHER,
) = range(8, 15)
_UNSEEN = 0

_MARK_FORMS = ["，,﹐︐", "。.．｡﹒︒", "、､﹑︑", "；;﹔︔", "：:﹕︓︰", "？?﹖︖", "！!﹗︕"]
MARK_FORMS = "".join(_MARK_FORMS)
_HAN = r"[[\p{sc=Han}\p{Co}□■〓○\U00020000-\U0003FFFD]--\p{P}]"
_PATTERNS = {
    WORD: r"[\p{L}\p{N}]",
    CHARACTER: _HAN,
    TAIL: r"[\p{Variation_Selector}\p{M}\u200d\ufdd0]",
    CLOSER: r"[\p{Pe}\p{Pf}]",
    PAUSE: "[…⋯—―·・‧•‼⁇⁈⁉]",
    LINE_END: r"[\n\r\v\f\x85\u2028\u2029]",
    **{mark: f"[{forms}]" for mark, forms in enumerate(_MARK_FORMS, 1)},
}
# Filled as code points turn up: classifying all of Unicode would double the start-up time.
_kinds = np.zeros(CODE_POINTS, np.uint8)
_kinds[0x3400:0x4DC0] = _kinds[0x4E00:0xA000] = _kinds[0x20000:0x3FFFE] = CHARACTER

LACUNA_NOTE = "[(（【][上中下原]?[闕阙缺][字文]?/?[)）】]"
_LONGEST_DESCRIPTION = 200
_SHARED_WITH_OTHER_SCRIPTS = to_codes(",.;:?!．")
_DESCRIPTION_OPENERS = "&■[(（【⿰⿱⿲⿳⿴⿵⿶⿷⿸⿹⿺⿻⿼⿽⿾⿿㇯"


def classify(source: str) -> tuple[Array, Array]:
    """Return the code points of a text and the kind of each, both (len(source),).

    A glyph description, or a note such as （阙） that stands for lost text, becomes one character,
    given as a lacuna, and the rest of it a tail.
    """
    codes = to_codes(source)
    kinds = _kinds.take(codes)
    if not kinds.all():
        _learn(codes[kinds == _UNSEEN])
        kinds = _kinds.take(codes)
    _demote_foreign_marks(codes, kinds)
    # Matching only where a description can begin is much quicker than a search.
    openers, end = np.flatnonzero(member_flags(_DESCRIPTION_OPENERS).take(codes)).tolist(), 0
    codes = codes.copy() if openers else codes
    for start in openers:
        if start >= end and (
            found := _description().match(source, start, start + _LONGEST_DESCRIPTION)
        ):
            end = found.end()
            codes[start], kinds[start], kinds[start + 1 : end] = LACUNA, CHARACTER, TAIL
    return codes, kinds


def is_mark(kinds: Array) -> Array:
    return kinds <= len(MARKS)


def is_mark_form(codes: Array) -> Array:
    """Which code points are one of the marks in any width, wherever they stand."""
    return member_flags(MARK_FORMS).take(codes)


@cache
def member_flags(members: str) -> Array:
    """Return a table, by code point, that is true for these."""
    table = np.zeros(CODE_POINTS, bool)
    table[to_codes(members)] = True
    return table


def _learn(codes: Array) -> None:
    new = count_values(codes)[0]
    text, kinds = to_string(new), np.full(len(new), OTHER, np.uint8)
    for kind, pattern in _PATTERNS.items():
        for found in _compiled(pattern).finditer(text):
            kinds[found.start() : found.end()] = kind
    _kinds[new] = kinds


@cache
def _compiled(pattern: str) -> regex.Pattern[str]:
    return regex.compile(pattern + "+", regex.V1)


def _demote_foreign_marks(codes: Array, kinds: Array) -> None:
    """The dots of 3.14, "Dr." and "..." are not ours to count or remove."""
    at = np.flatnonzero(is_mark(kinds))
    at = at[(codes[at, None] == _SHARED_WITH_OTHER_SCRIPTS).any(axis=1)]
    if not len(at):
        return
    before, after = np.maximum(at - 1, 0), np.minimum(at + 1, len(codes) - 1)
    doubled = (codes[before] == codes[at]) & (before < at)
    doubled |= (codes[after] == codes[at]) & (after > at)
    after_word, before_word = kinds[before] == WORD, kinds[after] == WORD
    kinds[at[after_word | (doubled & (kinds[at] == STOP))]] = PAUSE
    kinds[at[after_word & before_word]] = OTHER


@cache
def _description() -> regex.Pattern[str]:
    entity = r"&(?!(?:amp|lt|gt|quot|apos|nbsp);)[A-Za-z][A-Za-z0-9+_-]{1,24};"
    part = rf"(?:[{_HAN}\u31c0-\u31e3？]\p{{Variation_Selector}}?|{entity}|(?&sequence))"
    sequence = rf"(?P<sequence>[⿲⿳]{part}{{1,3}}+|[⿾⿿]{part}|[⿰⿱⿴-⿽㇯]{part}{{1,2}}+)"
    siku = r"■〈[^〈〉\n]{1,40}〉"
    formula = rf"\[(?=[^\]\n]{{0,40}}[*/@+\-])(?=[(?]*{_HAN})[{_HAN}*/@+\-()?]{{3,40}}\]"
    return regex.compile(f"{sequence}|{entity}|{siku}|{formula}|{LACUNA_NOTE}", regex.V1)
