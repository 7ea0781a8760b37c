"""What each code point is to the text layer: a character, a mark, a closing bracket..."""

import re
from functools import cache

import numpy as np
import regex

from ..plumbing.arrays import CODE_POINTS, Array, count_values, to_codes, to_string
from .clusters import HAN, LACUNAE, OPENERS, find_clusters

MARKS = "，。、；：？！"
# A gap holds NO_MARK, or one plus the index of its mark in MARKS.
NO_MARK, COMMA, STOP, LIST_COMMA, SEMICOLON, COLON, QUESTION, EXCLAMATION = range(8)
SENTENCE_ENDS = (STOP, QUESTION, EXCLAMATION)
MARK_CODES = to_codes("\0" + MARKS)
LACUNA = ord("□")
# A noncharacter that a format reader puts for markup, such as </hi>, that a new mark should follow.
CLINGING = "\ufdd0"
LEADING = "\ufdd1"  # the same for markup, such as [[, that a new opening sign should precede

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
SPACES = " \t\xa0\u3000"
# Okurigana, Korean particles, 返り点, and the circled and raised numbers of notes.
_GLOSSES = r"\p{sc=Hira}\p{sc=Kana}\p{sc=Hang}ーｰﾞﾟ\u3190-\u319f①-⒇❶-➓㉑-㉟㊱-㊿¹²³⁰⁴-⁹"
_PATTERNS = {
    WORD: r"[\p{L}\p{N}]",
    CHARACTER: HAN,
    TAIL: rf"[\p{{Variation_Selector}}\p{{M}}\u200d\ufdd0{_GLOSSES}]",
    CLOSER: r"[\p{Pe}\p{Pf}]",
    PAUSE: "[…⋯︙—―︱︲·・‧•‼⁇⁈⁉]",
    LINE_END: r"[\n\r\v\f\x85\u2028\u2029]",
    **{mark: f"[{forms}]" for mark, forms in enumerate(_MARK_FORMS, 1)},
}
# Filled as code points turn up: classifying all of Unicode would double the start-up time.
_kinds = np.zeros(CODE_POINTS, np.uint8)
_kinds[0x3400:0x4DC0] = _kinds[0x4E00:0xA000] = _kinds[0x20000:0x3FFFE] = CHARACTER

_SHARED_WITH_OTHER_SCRIPTS = ",.;:?!．"
_QUESTION_REACH, _STYLE_REACH = 8, 40
_NOT_A_LETTER = re.compile(r"[\W\d]")
_ASKING = re.compile("[何誰谁孰豈岂奚曷盍]|[乎哉耶邪歟欤與与也焉否不未無无麼么嗎吗呢矣]$")
_ASCII_MARK = re.compile("[\u3400-\u9fff][,.;:!]")


def classify(source: str) -> tuple[Array, Array]:
    """Return the code points of a text and the kind of each, both (len(source),).

    A glyph description, an emendation, or a note such as （阙） becomes the one character that it
    is read as, or a lacuna, and the rest of it a tail.
    """
    codes = to_codes(source)
    kinds = kinds_alone(codes)
    special = np.flatnonzero(member_flags(f"{OPENERS}{LACUNAE[3:]}?").take(codes))
    if len(special):
        codes = codes.copy()
        openers = special[member_flags(OPENERS).take(codes[special])]
        codes[special[member_flags(LACUNAE[3:]).take(codes[special])]] = LACUNA
        for start, end, character in find_clusters(source, openers.tolist()):
            kinds[start:end] = TAIL
            if character:
                codes[start], kinds[start] = ord(character), CHARACTER
    _demote_foreign_marks(codes, kinds)
    if len(special) and "?" in source:
        _find_lost_characters(source, codes, kinds)
    return codes, kinds


def kinds_alone(codes: Array) -> Array:
    """Return the kind that each code point has, whatever stands beside it."""
    kinds = _kinds.take(codes)
    if not kinds.all():
        _learn(codes[kinds == _UNSEEN])
        kinds = _kinds.take(codes)
    return kinds


def without_stand_ins(running: str) -> str:
    return running.replace(CLINGING, "").replace(LEADING, "")


def is_mark(kinds: Array) -> Array:
    return kinds <= len(MARKS)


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
    """The dots of 3.14, "Dr.", 孔子.png and "..." are not ours to count or remove."""
    at = np.flatnonzero(is_mark(kinds))
    at = at[member_flags(_SHARED_WITH_OTHER_SCRIPTS).take(codes.take(at))]
    if not len(at):
        return
    before, after = np.maximum(at - 1, 0), np.minimum(at + 1, len(codes) - 1)
    doubled = (codes[before] == codes[at]) & (before < at)
    doubled |= (codes[after] == codes[at]) & (after > at)
    after_word, before_word = kinds[before] == WORD, kinds[after] == WORD
    kinds[at[after_word | ((doubled | before_word) & (kinds[at] == STOP))]] = PAUSE
    kinds[at[after_word & before_word]] = OTHER


def _find_lost_characters(source: str, codes: Array, kinds: Array) -> None:
    """A ? is what an encoder leaves of a character that it lacks, unless it can end a question."""
    at = np.flatnonzero((codes == ord("?")) & (kinds == QUESTION))
    for position in at.tolist():
        before = _NOT_A_LETTER.sub("", source[max(position - 3 * _QUESTION_REACH, 0) : position])
        near = source[max(position - _STYLE_REACH, 0) : position + _STYLE_REACH]
        edges = kinds[max(position - 1, 0) : position + 2 : 1 + bool(position)]
        asks = _ASKING.search(before[-_QUESTION_REACH:]) or _ASCII_MARK.search(near)
        is_doubled = source[position + 1 : position + 2] in tuple("?，。、；：")
        if is_doubled or edges[0] != CHARACTER or source[position - 1] == "?" or not asks:
            is_beside_text = position and (edges[0] <= CLOSER or edges[-1] == CHARACTER)
            if is_beside_text and not (asks and edges[0] in (TAIL, CLOSER)):
                codes[position], kinds[position] = LACUNA, CHARACTER
