"""The Western years of the dates of one piece. Where the text does not decide, all that fit."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from .dates import Date, Reign, read_date
from .lexicon import folded

type Candidates = list[tuple[int, Reign]]  # years, each with the reign that gives it
# News of a new reign travelled slowly, so a stone can be dated this long after a reign's end.
_OVERRUN = 3
# The other dates of a piece rule out a year if another is within a lifetime or two of them, and
# nearer by a generation and more.
_NEAR, _NEARER = 120, 40
_RULER = re.compile("(?:..?[宗祖帝]|朝)$")


class Mention(NamedTuple):
    words: str
    before: str = ""  # the characters that lead up to it in its clause
    follows_person: bool = False  # as in 宣公十六年, which is no year of the last reign named


def years_of(mentions: Sequence[Mention], heading: str = "") -> list[list[int]]:
    """Return the candidates for each, in order, and negative before Christ. Many have none."""
    dates = [read_date(folded(mention.words)) for mention in mentions]
    named = {
        number: _of_dynasty(_candidates(date, date.reigns), folded(mention.before) + date.prefix)
        for number, (date, mention) in enumerate(zip(dates, mentions, strict=True))
        if date.reigns
    }
    settled = [found[0][0] for found in named.values() if len(_years(found)) == 1]
    dynasty = re.sub("^[大有皇]|故.*", "", folded(heading))[:2]
    results: list[list[int]] = []
    last_reigns: Sequence[Reign] = ()
    last_years: list[int] = []
    for number, (date, mention) in enumerate(zip(dates, mentions, strict=True)):
        found = []
        if date.reigns:
            found = _of_dynasty(_nearest(named[number], settled), dynasty, dynasty[:1])
            last_reigns, last_years = [reign for _, reign in found], []
        elif date.foreign or (date.number and mention.follows_person):
            last_reigns, last_years = (), []
        elif _is_counted(date):
            found = _candidates(date, last_reigns)
        if _is_counted(date):
            last_years = _years(found)
        elif date.offset is not None:
            last_years = [year + date.offset for year in last_years]
        has_year = _is_counted(date) or date.offset is not None
        results.append([year - (year <= 0) for year in last_years] if has_year else [])
    return results


def _is_counted(date: Date) -> bool:
    return date.number is not None or date.cycle is not None


def _years(found: Candidates) -> list[int]:
    return sorted({year for year, _ in found})


def _candidates(date: Date, reigns: Sequence[Reign]) -> Candidates:
    """A reign that is named without a year stands for its first."""
    in_cycle = []
    if date.cycle is not None:
        in_cycle = [(year, reign) for reign in reigns for year in reign.years_in_cycle(date.cycle)]
        if date.number is None:
            return in_cycle
    number = date.number or 1
    counted = [(reign.first_year + number - 1, reign) for reign in reigns]
    if date.cycle is not None:
        agreed = [
            (year, reign)
            for year, reign in counted
            if year in reign._replace(length=number).years_in_cycle(date.cycle)
        ]
        if agreed:
            return agreed
    within = [(year, reign) for year, reign in counted if number <= reign.length]
    overrun = [(year, reign) for year, reign in counted if number <= reign.length + _OVERRUN]
    # If the number and the cycle disagree, either may be the slip.
    return (within or (overrun if date.reigns else [])) + in_cycle


def _of_dynasty(found: Candidates, *words: str) -> Candidates:
    """Keep those whose dynasty ends one of `words`, by its longest name; or else all."""
    words += tuple(_RULER.sub("", own) for own in words)
    words += tuple(own[:-2] for own in words if _RULER.search(own))

    def fit(reign: Reign) -> int:
        names = (name for name in reign.dynasties for own in words if own.endswith(name))
        return max(map(len, names), default=0)

    best = max((fit(reign) for _, reign in found), default=0)
    return [(year, reign) for year, reign in found if fit(reign) == best]


def _nearest(found: Candidates, settled: list[int]) -> Candidates:
    if not (found and settled):
        return found
    earliest, latest = min(settled), max(settled)
    distances = [max(earliest - year, year - latest, 0) for year, _ in found]
    if min(distances) > _NEAR:
        return found
    limit = min(distances) + _NEARER
    return [one for one, distance in zip(found, distances, strict=True) if distance <= limit]
