"""What each code point is to the text layer: a character, a mark, a closing bracket..."""

from functools import cache

import numpy as np
import regex

from .arrays import CODE_POINTS, Array, to_codes, to_string

MARKS = "，。、；：？！"
# A gap holds NO_MARK, or one plus the index of its mark in MARKS.
NO_MARK, COMMA, STOP, LIST_COMMA, SEMICOLON, COLON, QUESTION, EXCLAMATION = range(8)
SENTENCE_ENDS = (STOP, QUESTION, EXCLAMATION)
MARK_CODES = to_codes("\0" + MARKS)
LACUNA = ord("□")

# The kinds 1 to 7 are the marks themselves.
(
    CHARACTER,
    TAIL,  # belongs to the character before it
    CLOSER,  # a new mark goes after it
    MARKUP,  # not part of the text; only format readers assign it
    WORD,  # a letter or digit of another script
    PAUSE,  # stands for a pause, but is none of our marks
    LINE_END,
    OTHER,
) = range(8, 16)
_UNSEEN = 0

_MARK_FORMS = ["，,﹐︐", "。.．｡﹒︒", "、､﹑︑", "；;﹔︔", "：:﹕︓︰", "？?﹖︖", "！!﹗︕"]
_HAN = r"[[\p{sc=Han}\p{Co}□■〓○\U00020000-\U0003FFFD]--\p{P}]"
_PATTERNS = {
    WORD: r"[\p{L}\p{N}]",
    CHARACTER: _HAN,
    TAIL: r"[\p{Variation_Selector}\p{M}\u200d]",
    CLOSER: r"[\p{Pe}\p{Pf}]",
    PAUSE: "[…⋯—―·・‧•‼⁇⁈⁉]",
    LINE_END: r"[\n\r\v\f\x85\u2028\u2029]",
    **{mark: f"[{forms}]" for mark, forms in enumerate(_MARK_FORMS, 1)},
}
# Filled as code points turn up: classifying all of Unicode would double the start-up time.
_kinds = np.zeros(CODE_POINTS, np.uint8)

_SHARED_WITH_OTHER_SCRIPTS = to_codes(",.;:?!．")
_DESCRIPTION_OPENERS = "&■[⿰⿱⿲⿳⿴⿵⿶⿷⿸⿹⿺⿻⿼⿽⿾⿿㇯"


def classify(source: str) -> tuple[Array, Array]:
    """Return the code points of a text and the kind of each, both (len(source),).

    A glyph description becomes one character, given as a lacuna, and the rest of it a tail.
    """
    codes = to_codes(source)
    kinds = _kinds.take(codes)
    if not kinds.all():
        _learn(codes[kinds == _UNSEEN])
        kinds = _kinds.take(codes)
    _demote_foreign_marks(codes, kinds)
    if any(opener in source for opener in _DESCRIPTION_OPENERS):
        codes = codes.copy()
        for start, end in (found.span() for found in _description().finditer(source)):
            codes[start], kinds[start], kinds[start + 1 : end] = LACUNA, CHARACTER, TAIL
    return codes, kinds


def is_mark(kinds: Array) -> Array:
    return kinds <= len(MARKS)


def is_mark_form(codes: Array) -> Array:
    """Which code points are one of the marks in any width, wherever they stand."""
    return _mark_forms().take(codes)


@cache
def _mark_forms() -> Array:
    table = np.zeros(CODE_POINTS, bool)
    table[to_codes("".join(_MARK_FORMS))] = True
    return table


def end_of_clause(text: str, start: int, limit: int) -> int:
    """Return where, in the gap from `start` to `limit`, what belongs to the next clause begins."""
    found = _clause_opening().search(text, start, limit)
    return found.start() if found else limit


@cache
def _clause_opening() -> regex.Pattern[str]:
    marks = "".join(_MARK_FORMS)
    # Whatever opens after the gap's last mark, or else the end of the line.
    return regex.compile(
        rf"(?<=[{marks}][\p{{Pe}}\p{{Pf}}]*)[^{marks}\p{{Pe}}\p{{Pf}}](?=.*\Z)|{_PATTERNS[LINE_END]}"
    )


def _learn(codes: Array) -> None:
    present = np.zeros(codes.max() + 1, bool)
    present[codes] = True
    new = np.flatnonzero(present)
    text, kinds = to_string(new), np.full(len(new), OTHER, np.uint8)
    for kind, pattern in _PATTERNS.items():
        for found in regex.finditer(pattern + "+", text, regex.V1):
            kinds[found.start() : found.end()] = kind
    _kinds[new] = kinds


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
    # The look-ahead lets the search skip plain text in one test a position.
    openers = regex.escape(_DESCRIPTION_OPENERS)
    return regex.compile(f"(?=[{openers}])(?:{sequence}|{entity}|{siku}|{formula})", regex.V1)
