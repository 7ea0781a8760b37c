"""Keeping only the new pairs that nest with each other and with the text's own."""

import numpy as np

from ..plumbing.arrays import Array, spread
from ..text.gaps import QUOTES, TITLES, sign_counts
from ..text.pairs import Pairs, existing_pairs
from ..text.passages import Passages


def nested(quotes: Pairs, inner_quotes: Pairs, titles: Pairs, passages: Passages) -> Pairs:
    """A title lies innermost. No new quotation encloses or touches a sign of an old one."""
    size, gaps = passages.size, passages.gaps
    old_quotes, old_titles = (existing_pairs(passages, kind)[0] for kind in (QUOTES, TITLES))
    inner_quotes = inner_quotes.take(_lies_in(inner_quotes, quotes, size))
    # An old quotation that was found again, more or less, is not to get a second pair inside it.
    quotes = quotes.take(~any_in(quotes, old_quotes.covered(size)))
    quotes = quotes.take(~_cuts(quotes, old_titles, size))
    outer = Pairs.join([quotes, old_quotes.take(old_quotes.depths == 0)])
    signed = (sign_counts(gaps.opens, QUOTES) | sign_counts(gaps.closes, QUOTES)) > 0
    taken = signed | old_quotes.take(old_quotes.depths > 0).covered(size)
    fits = _lies_in(inner_quotes, outer, size) & ~_cuts(inner_quotes, old_titles, size)
    quotes = Pairs.join([quotes, inner_quotes.take(fits & ~any_in(inner_quotes, taken))])

    edges = np.zeros(size + 1, bool)
    edges[np.concatenate([*quotes[:2], *old_quotes[:2]])] = True
    is_cut = any_in(titles._replace(starts=titles.starts + 1), edges)
    # An editor who quotes a name has chosen how to mark it.
    is_quoted = np.isin(_spans(titles, size), _spans(Pairs.join([quotes, old_quotes]), size))
    is_free = ~(is_cut | is_quoted | any_in(titles, old_titles.covered(size)))
    pairs = Pairs.join([quotes, titles.take(is_free)])
    # A sealed gap, such as those of a heading or a link's target, takes no sign either.
    sealed = gaps.sealed
    is_first = passages.first_mask()[pairs.starts]
    return pairs.take(~(sealed[pairs.ends - 1] | (sealed[pairs.starts - 1] & ~is_first)))


def nested_anew(pairs: Pairs, passages: Passages) -> Pairs:
    """As `nested`, for pairs of any depth. Quotations below the second level are left out."""
    is_quote = pairs.kinds == QUOTES
    quotes, inner, titles = (
        pairs.take(chosen & (pairs.depths == depth))
        for chosen, depth in ((is_quote, 0), (is_quote, 1), (~is_quote, 0))
    )
    return nested(_apart(quotes), _apart(inner), _apart(titles), passages)


def _apart(pairs: Pairs) -> Pairs:
    """Drop each that overlaps an earlier one."""
    pairs = pairs.take(np.argsort(pairs.starts, kind="stable"))
    return pairs.take(pairs.starts >= np.maximum.accumulate(np.append(0, pairs.ends))[:-1])


def any_in(pairs: Pairs, flags: Array) -> Array:
    at = np.flatnonzero(flags)
    return np.searchsorted(at, pairs.ends) > np.searchsorted(at, pairs.starts)


def _lies_in(pairs: Pairs, outer: Pairs, size: int) -> Array:
    """Whether each is within one of `outer`, and shorter."""
    owners = np.full(size, -1)
    owners[spread(outer.starts, outer.ends)] = np.repeat(outer.starts, outer.ends - outer.starts)
    same = owners[pairs.starts] == owners[pairs.ends - 1]
    return same & (owners[pairs.starts] >= 0) & ~np.isin(_spans(pairs, size), _spans(outer, size))


def _cuts(pairs: Pairs, titles: Pairs, size: int) -> Array:
    """Whether an end of each falls between two characters of a title."""
    inner = titles._replace(starts=titles.starts + 1).covered(size + 1)
    return inner[pairs.starts] | inner[pairs.ends]


def _spans(pairs: Pairs, size: int) -> Array:
    return pairs.starts * (size + 1) + pairs.ends
