"""Corrections follow their characters through a changed source, or else stay where they were."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from crfseg.corrections.drafts import Draft
from crfseg.corrections.following import follow

A, B, C = "孝敬天啟動必以禮也", "君子務本本立而道生也", "有朋自遠方來不亦樂乎"
FORMULA = "某縣在府東三十里有山曰"


def shown(old, new):
    """Return the new text, with a dot for each character that no old one became."""
    old, new = Draft(old.replace(" ", "\n")), Draft(new.replace(" ", "\n"))
    result = ["."] * new.size
    for character, place in zip(old.characters, follow(old, new).tolist(), strict=True):
        if place >= 0:
            assert result[place] == "."
            result[place] = character
    return "".join(result)


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        (A, "夫孝敬天启動必以禮也", f".{A}"),  # another script, and a new character
        (A, "孝敬夭啟動必以禮也", A),  # a mended typo
        (A, "敬孝天啟動必以體也", A),  # two of them
        (f"{A} {B} {C}", f"{A} {C}", A + C),  # the 也 that is left is the first one's
        (f"{A} {B} {C}", f"{C} {A} {B}", C + A + B),
        (f"{A} {B} {C}", f"{A} 學而時習之不亦說也哉 {C}", f"{A}{'.' * 10}{C}"),
        (f"{A} {B} {B} {B} {C}", f"{A} {B} {B} {C}", f"{A}{'.' * 20}{C}"),  # which was cut?
        (f"{A} {B} {B} {C}", f"{A} {B} {B} {B} {C}", f"{A}{'.' * 30}{C}"),
        (f"{B} {A} {B} {C} {B}", f"{B} {A} {C} {B}", B + A + C + B),
        (f"{B} {B} {B}", f"{B} {B.replace('道', '適')} {B}", B * 3),
    ],
)
def test_kinds_of_change(old, new, expected):
    assert shown(old, new) == expected


def test_entries_of_one_formula_are_told_apart():
    lines = [FORMULA + name for name in ("青龍", "白虎", "朱雀", "玄武")]
    places = follow(Draft("\n".join(lines)), Draft("\n".join(lines[:1] + lines[2:])))
    assert places.tolist() == [*range(13), *[-1] * 13, *range(13, 39)]


@given(st.lists(st.tuples(st.integers(0, 8), st.integers(0, 60), st.integers(0, 5)), max_size=6))
def test_edits_far_apart_move_nothing_and_lose_only_their_own_neighbours(sample, edits):
    """The text is one long line, and each new character is one that it lacks."""
    old = "".join(sample.passages.strings())[:9000]
    new, fresh = list(enumerate(old)), iter(range(0x3400, 0x3500))
    for thousand, cut, added in sorted({edit[0]: edit for edit in edits}.values(), reverse=True):
        start = 1000 * thousand + 500
        new[start : start + cut] = [(-1, chr(next(fresh))) for _ in range(added * (cut != added))]
    places = follow(Draft(old), Draft("".join(character for _, character in new)))
    origins, found = np.array([origin for origin, _ in new]), np.flatnonzero(places >= 0)
    assert origins[places[found]].tolist() == found.tolist()
    assert len(found) >= np.count_nonzero(origins >= 0) - 4 * len(edits)
