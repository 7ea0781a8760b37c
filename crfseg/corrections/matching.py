"""Which file each bundle of decisions belongs to, after files were renamed, swapped or joined."""

from collections import defaultdict
from collections.abc import Mapping
from functools import lru_cache

from .drafts import Draft
from .following import are_alike
from .ledger import Bundle, Ledger

_ALIKE = 0.5
_overlap = lru_cache(1 << 17)(Draft.overlap)


def homes(ledger: Ledger, files: Mapping[str, Draft]) -> dict[str, list[Bundle]]:
    """Return the bundles of each file. Those of no file are under "", and wait for it to return.

    A file keeps the bundles that have its name for as long as it is like their drafts, so that a
    copy of it takes none.
    """
    by_name, found = defaultdict[str, list[Bundle]](list), defaultdict[str, list[Bundle]](list)
    for bundle in ledger.bundles.values():
        by_name[bundle.name].append(bundle)
    leaving = []
    for name, bundles in sorted(by_name.items()):
        is_here = name in files and not _was_swapped(name, by_name, files)
        staying = [each for each in bundles if is_here and _suits(ledger, each, files[name])]
        found[name] += staying
        leaving.append([bundle for bundle in bundles if bundle not in staying])
    # What is left of a file goes by its latest draft first, which is the most like it.
    for bundles in leaving:
        for bundle in reversed(bundles):
            if bundle.draft:
                found[_best_file(ledger, bundle, files, found)].append(bundle)
        placeless = [bundle for bundle in bundles if not bundle.draft]
        beside = (name for name, own in found.items() if any(each in own for each in bundles))
        found[next(beside, "") if placeless else ""] += placeless
    return {name: bundles for name, bundles in found.items() if bundles}


def present_name(
    name: str, draft: Draft, files: Mapping[str, Draft], found: dict[str, list[Bundle]]
) -> str:
    """Return what a file is called now that a page opened as `name`, perhaps before a renaming.

    Of several that are as like it, one without decisions is the likelier to have been renamed.
    """
    if name in files and are_alike(draft, files[name]):
        return name
    best = max(files, key=lambda n: (_overlap(draft, files[n]), n not in found), default="")
    return best if best and _overlap(draft, files[best]) >= _ALIKE else name


def _suits(ledger: Ledger, bundle: Bundle, file: Draft) -> bool:
    """With no draft to go by, the name is all there is."""
    if bundle.draft == file.digest:
        return True
    draft = ledger.draft(bundle.draft)
    return draft is None or _overlap(draft, file) >= _ALIKE or are_alike(draft, file)


def _was_swapped(name: str, by_name: dict[str, list[Bundle]], files: Mapping[str, Draft]) -> bool:
    """Two files that are much alike show a swap only by each having the other's very characters."""

    def had(owner: str, file: str) -> bool:
        return file in files and any(b.draft == files[file].digest for b in by_name[owner])

    return not had(name, name) and any(
        had(name, other) and had(other, name) and not had(other, other) for other in by_name
    )


def _best_file(
    ledger: Ledger, bundle: Bundle, files: Mapping[str, Draft], found: dict[str, list[Bundle]]
) -> str:
    draft = ledger.draft(bundle.draft)

    def score(name: str) -> tuple[float, bool, bool]:
        is_same = files[name].digest == bundle.draft
        shared = _overlap(draft, files[name]) if draft else float(is_same)
        if shared < _ALIKE:
            return 0.0, False, False
        # A file that had this wording before, with decisions of its own, is another copy of it.
        rivals = (ledger.draft(own.draft) for own in found[name] if own.name != bundle.name)
        if draft and any(rival and _overlap(draft, rival) >= _ALIKE for rival in rivals):
            return 0.0, False, False
        return _ALIKE, any(own.name == bundle.name for own in found[name]), is_same

    best = max(files, key=lambda n: (score(n), draft and _overlap(draft, files[n])), default="")
    return best if best and score(best)[0] else ""
