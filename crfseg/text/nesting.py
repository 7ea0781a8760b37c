"""Keeping only the new spans that nest with each other and with the text's own."""

import numpy as np

from ..plumbing.arrays import Array, spread
from .gaps import sign_counts
from .kinds import signed_kinds
from .passages import Passages
from .spans import Spans, all_existing_spans


def nested(found: Spans, passages: Passages) -> Spans:
    """Return those of `found` that obey the table of kinds, a layer at a time from the outermost.

    In a conflict the text's own spans win, then those of an outer layer, then the one that starts
    first.
    """
    size, old, kept = passages.size, all_existing_spans(passages), Spans.of()
    breaks_up = found._replace(ends=found.ends - 1).any_in(passages.marks > 0)
    found = found.take(found.column("holds_marks") | ~breaks_up)
    old_layers, found_layers = old.column("layer"), found.column("layer")
    for layer in np.unique(found_layers).tolist():
        outer = Spans.join([kept, old.take(old_layers < layer)])
        new = found.take(found_layers == layer)
        # No span may begin or end in the midst of one that belongs inside it.
        midst = _midst(old.take(old_layers > layer)).covered(size + 1)
        own = old.take(old_layers == layer)
        kept = Spans.join([kept, _within_layer(new, own, outer, midst, passages)])
    # A sealed gap, such as those of a heading or a link's target, takes no sign either.
    sealed, is_first = passages.gaps.sealed, passages.first_mask()[kept.starts]
    is_sealed = sealed[kept.ends - 1] | (sealed[kept.starts - 1] & ~is_first)
    return kept.take(~(is_sealed & kept.have_signs))


def _within_layer(new: Spans, old: Spans, outer: Spans, midst: Array, passages: Passages) -> Spans:
    """`new` and `old` are of one layer. `midst` has the places where none may begin or end."""
    size, gaps = passages.size, passages.gaps
    edges, has_sign = np.zeros(size + 1, bool), np.zeros(size, bool)
    edges[outer.starts] = edges[outer.ends] = True
    for kind in signed_kinds().keys() & set(old.kinds.tolist()):
        has_sign |= sign_counts(gaps.opens | gaps.closes, kind) > 0
    new, levels = new.take(new.depths < new.column("levels")), list[Spans]()
    for depth in range(new.depths.max(initial=-1) + 1):
        level = _apart(new.take(new.depths == depth))
        fits = ~(midst[level.starts] | midst[level.ends] | _midst(level).any_in(edges))
        # An editor who quotes a name has chosen how to mark it.
        fits &= ~(level.have_signs & _is_among(level, outer, size))
        # An old span that was found again, more or less, is not to get a second pair of signs.
        fits &= ~level.any_in(has_sign | old.take(old.depths >= depth).covered(size))
        if depth:
            fits &= _lies_in(level, _apart(new.take(new.depths == depth - 1)), size)
            fits &= _lies_in(
                level, Spans.join([levels[-1], old.take(old.depths == depth - 1)]), size
            )
        levels.append(level.take(fits))
    return Spans.join(levels)


def _apart(spans: Spans) -> Spans:
    """Drop each that overlaps an earlier one."""
    spans = spans.in_order()
    return spans.take(spans.starts >= np.maximum.accumulate(np.append(0, spans.ends))[:-1])


def _midst(spans: Spans) -> Spans:
    """Leave out each one's first character, so that it covers the places between two of its own."""
    return spans._replace(starts=spans.starts + 1)


def _lies_in(spans: Spans, outer: Spans, size: int) -> Array:
    """Whether each is within one of `outer`, and shorter."""
    owners = np.full(size, -1)
    owners[spread(outer.starts, outer.ends)] = np.repeat(outer.starts, outer.ends - outer.starts)
    same = owners[spans.starts] == owners[spans.ends - 1]
    return same & (owners[spans.starts] >= 0) & ~_is_among(spans, outer, size)


def _is_among(spans: Spans, others: Spans, size: int) -> Array:
    """Whether each encloses the very same characters as one of `others`."""
    ours, theirs = (some.starts * (size + 1) + some.ends for some in (spans, others))
    return np.isin(ours, theirs)
