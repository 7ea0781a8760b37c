"""Which file goes where."""

from collections.abc import Hashable, Iterator, Sequence
from functools import cached_property
from pathlib import Path

from ..errors import InputError
from ..formats.opening.folders import Found, require_present, walk
from ..plumbing.files import identity, is_same
from .book import chapters_among


def plan(
    paths: Sequence[Path], output: Path, *, into_folder: bool, suffix: str
) -> Iterator[tuple[Found, Path]]:
    """Return each input with its output. All that could overwrite an input is refused first.

    One folder is mirrored into `output`. Several paths each keep their own name within it.
    `suffix` is added to every file name that the user did not choose.
    """
    for path in paths:
        require_present(path)
    if len(paths) == 1 and (paths[0].is_dir() or not (into_folder or output.is_dir())):
        roots = {output: paths[0]}
    else:
        roots = {}
        for path in paths:
            target = output / (path.name if path.name not in ("", "..") else path.resolve().name)
            if not is_same(roots.setdefault(target, path), path):
                raise InputError(f"{roots[target]} and {path} would both be written to {target}")
    if output.exists() and not output.is_dir() and (len(paths) > 1 or paths[0].is_dir()):
        raise InputError(f"{output} is a file, but several results need a folder")
    for target in roots:
        if (target == output or not suffix or target.is_dir()) and any(
            is_same(target, path) for path in paths
        ):
            raise InputError(f"the output {target} is also an input: name another")

    def pairs() -> Iterator[tuple[Found, Path]]:
        for root, path in roots.items():
            for found in walk(path, leave_out=output):
                target = root / found.path.relative_to(path)
                yield found, Path(f"{target}{suffix}") if suffix and target != output else target

    return pairs()


def plan_book(paths: Sequence[Path], output: Path) -> Iterator[tuple[Found, Path]]:
    """Return each input with the one output. An earlier book among the inputs is no part of it."""
    for path in paths:
        require_present(path)
    found = (found for path in paths for found in chapters_among(walk(path), path))
    return ((each, output) for each in found if not is_same(each.path, output))


class Inputs:
    """Tells whether a file is one of the inputs, under whatever name or link."""

    def __init__(self, paths: Sequence[Path], output: Path) -> None:
        self._paths, self._output = paths, output

    def __contains__(self, target: Path) -> bool:
        return identity(target) in self._identities

    @cached_property
    def _identities(self) -> set[Hashable]:
        found = (found for path in self._paths for found in walk(path, leave_out=self._output))
        return {identity(each.path) for each in found} - {None}
