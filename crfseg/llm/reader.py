"""Having a language model read texts, and deciding which of its answers to follow."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..chat.asker import Asker, Outcome
from ..editions.carrying import Match
from ..plumbing.arrays import Array
from ..tagging.decoding import Carried
from ..text.gaps import Gaps, sign_counts
from ..text.kinds import signed_kinds
from ..text.passages import Passages
from ..text.spans import Spans, existing_spans
from ..text.text import Text
from .answers import Said, said_in
from .pieces import Draft, Piece, pieces_of

# A model is judged at the gaps where the network is this sure: of a break, and of none. On the dev
# sets, editors differ at under 2% and 1% of those, and `fast` at 3% to 11% of the first.
_SURE, _MOST_DIFFERING = 0.97, np.array([0.025, 0.015])
_ALLOWANCE, _SLACK_FOR_A_PIECE = 2, 4  # few gaps prove little, and one passage can be hard
DISPUTED = 0.35  # the doubt at a gap where the two disagree
_TOO_DIFFERENT = "differed too much from the network to be trusted"


def read_again(
    asker: Asker, texts: Sequence[Text], drafts: Sequence[Draft], threshold: float
) -> list[Match]:
    """Return for each text what is to be followed."""
    cut, matches = list(map(pieces_of, texts, drafts, strict=True)), []
    outcomes = asker.ask(dict.fromkeys(piece.question for own in cut for piece in own), said_in)
    for text, draft, pieces in zip(texts, drafts, cut, strict=True):
        judged = _judged(pieces, [outcomes[piece.question] for piece in pieces], draft)
        asker.count(judged)
        followed = [(p.at, o.said) for p, o in zip(pieces, judged, strict=True) if o.said]
        match = _as_match(asker.model, text.passages, draft, followed, threshold)
        matches.append(match._replace(is_complete=all(each.is_answered for each in judged)))
    return matches


def _judged(
    pieces: list[Piece], outcomes: list[Outcome[Said]], draft: Draft
) -> list[Outcome[Said]]:
    """Set aside an answer that is far off, and all of them if they are fairly far off together."""
    is_sure = np.stack([draft.chances >= _SURE, draft.chances <= 1 - _SURE]) & draft.wanted
    differing, tested = np.zeros((2, len(pieces), 2))
    for number, ((at, _), (said, *_)) in enumerate(zip(pieces, outcomes, strict=True)):
        if said:
            own, differs = is_sure[:, at] & said.known, (said.gaps.marks > 0) != is_sure[0, at]
            differing[number], tested[number] = (own & differs).sum(axis=1), own.sum(axis=1)
    allowed = _MOST_DIFFERING * tested
    is_weak = (differing > _SLACK_FOR_A_PIECE * allowed + _ALLOWANCE).any(axis=1)
    # With one piece far off among many good ones, the others still stand.
    rest = differing[~is_weak].sum(axis=0) > allowed[~is_weak].sum(axis=0) + _ALLOWANCE
    is_weak |= rest.any() or 2 * is_weak.sum() > tested.any(axis=1).sum()
    return [
        Outcome(None, _TOO_DIFFERENT) if weak and outcome.said else outcome
        for outcome, weak in zip(outcomes, is_weak.tolist(), strict=True)
    ]


def _as_match(
    name: str,
    passages: Passages,
    draft: Draft,
    followed: list[tuple[Array, Said]],
    threshold: float,
) -> Match:
    known, typed, is_read = np.zeros((3, passages.size), bool)
    gaps = Gaps.blank(passages.size)
    for at, said in followed:
        known[at], typed[at], is_read[at] = said.known, said.typed, True
        for values, own in zip(gaps, said.gaps, strict=True):
            values[at] = own
    is_disputed = (gaps.marks > 0) != (draft.marks > 0)
    # A paragraph keeps its closing mark, and a high threshold wants both to agree on a mark.
    known[passages.lasts] &= ~is_disputed[passages.lasts]
    known &= draft.wanted & ~(is_disputed & (gaps.marks > 0) & (threshold > 1 - DISPUTED))
    carried = Carried(known, gaps.marks * known, typed, DISPUTED * (is_disputed & known))
    spans = Spans.join([_paired(replace(passages, gaps=gaps), kind) for kind in signed_kinds()])
    signs_known = dict.fromkeys(signed_kinds(), is_read)
    return Match(
        carried, [name], is_read - 1, spans, signs_known, np.zeros(passages.size, np.uint8)
    )


def _paired(answered: Passages, kind: int) -> Spans:
    """Signs pair up across the pieces of a paragraph. One without a partner is dropped."""
    spans, gaps = existing_spans(answered, kind)[0], answered.gaps
    has_ends = (
        sign_counts(gaps.opens[spans.starts], kind),
        sign_counts(gaps.closes[spans.ends - 1], kind),
    )
    return spans.take((has_ends[0] > 0) & (has_ends[1] > 0))
