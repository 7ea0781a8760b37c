"""Adding a colleague's record to one's own.

Merging settles no disagreement, and so loses nothing: both decisions stay in the record, and
applying it tells which one is shown and which is a conflict.
"""

from dataclasses import replace

from .decisions import THRESHOLD, Decision
from .record import Record


def merged_changes(ours: Record, theirs: Record, replacing: str = "") -> list[Decision]:
    """Return the decisions that our record must take. Of two states of one, the later counts.

    An earlier release's file does not say what was withdrawn. So it takes the place of all our
    decisions whose ids begin with `replacing`.
    """
    standing = ours.standing()
    further = 1 + max((decision.distance for decision in standing), default=0)
    changes = [
        replace(own, stands=False, changed=0)
        for own in standing
        if replacing and own.id.startswith(replacing) and own.id not in theirs.decisions
    ]
    for decision in theirs.decisions.values():
        own = ours.decisions.get(decision.id)
        if decision.kind == THRESHOLD and standing:
            continue  # it would move marks all through a text that is being worked on
        if own is None:
            changes.append(replace(decision, distance=decision.distance + further, bundle=""))
        elif decision.changed > own.changed:
            changes.append(replace(own, stands=decision.stands, changed=decision.changed))
    return changes


def merged(ours: Record, theirs: Record) -> Record:
    changes = {decision.id: decision for decision in merged_changes(ours, theirs)}
    return Record(ours.decisions | changes, theirs.drafts | ours.drafts)
