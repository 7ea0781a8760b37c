"""What a model makes of a line. It finds breaks in prose, and reads on from a heading."""

from functools import cache

import numpy as np

from ...plumbing.arrays import Array, spread, to_bounds, to_codes
from ...text.gaps import Gaps
from ...text.passages import Passages
from ...text.tables import read_table
from .asking import Asking

# The weight of the wording comes first, and then those of what `probed` gives.
SIGNS = ("wording", "any line", "length", "very short", "surest", "its odds", "breaks", "closed")
# Words that could open any sentence. Whether the line ends before them shows whether it is one.
_SEQUEL = to_codes("是以君子")


def probed(lines: Passages) -> Asking[Array]:
    """Return (lines, signs): all of SIGNS but the wording."""
    lengths = lines.lengths
    bounds = to_bounds(lengths + len(_SEQUEL))
    codes = np.insert(
        lines.codes, np.repeat(lines.bounds[1:], len(_SEQUEL)), np.tile(_SEQUEL, lines.count)
    )
    chances = yield Passages(codes, Gaps.blank(len(codes)), bounds)
    inner = chances[spread(bounds[:-1], bounds[:-1] + lengths)]
    closed = inner[lines.lasts]
    inner[lines.lasts] = 0
    surest, breaks = (f.reduceat(inner, lines.bounds[:-1]) for f in (np.maximum, np.add))
    shape = np.ones(lines.count), np.log(lengths), lengths <= 2
    return np.stack([*shape, surest, _log_odds(surest), breaks.clip(max=4), _log_odds(closed)], 1)


@cache
def probe_weights() -> Array:
    """Those of a logistic regression, which lexicons/build/headings.py fits."""
    weights = dict(read_table("heading_signs"))
    return np.array([float(weights[sign]) for sign in SIGNS])


def _log_odds(chances: Array) -> Array:
    return np.log((chances + 1e-3) / (1 - chances + 1e-3))
