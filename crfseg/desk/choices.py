"""What the user has chosen for the book, and the model, options and editions that this means."""

from collections.abc import Hashable
from dataclasses import replace
from functools import lru_cache, partial
from pathlib import Path
from typing import Any, NamedTuple

from ..api import load
from ..corrections.folder import CHOICES
from ..errors import CrfsegError, InputError, require_choice
from ..marking import index_editions
from ..models import BUNDLED
from ..options import MARK_CHOICES, Options
from ..plumbing.files import describe, stamp_of
from ..segmenter import Indexed, Segmenter
from .shelf import Shelf

# The page makes a menu for each of the book's choices, from `Choices.menus`.
_OF_BOOK = {"model": BUNDLED[0], "marks": "typed", "names": "", "like": ""}
_OF_FILES: dict[str, Any] = {"columns": {}, "left_out": {}}  # each is a dict by a file's name


class Tools(NamedTuple):
    segmenter: Segmenter
    options: Options
    editions: Indexed
    warnings: list[str]  # on a choice that cannot be followed just now


class Setting(NamedTuple):
    """All that decides the tools, so that they are made again when a chosen file changes."""

    model: str
    marks: str
    names: str
    like: str
    files: tuple[tuple[Path | None, Hashable], ...]  # the model's and the edition's, with stamps


class Choices:
    def __init__(self, shelf: Shelf, fixed: Options) -> None:
        """`fixed` has what only the command can choose, such as where text may be sent."""
        self._shelf, self.tools = shelf, lru_cache(1)(partial(_load_tools, fixed))

    def chosen(self) -> dict[str, Any]:
        return _OF_BOOK | _OF_FILES | self._shelf.read_json(CHOICES)

    def menus(self) -> dict[str, list[str]]:
        return {
            "model": [*BUNDLED, *self._shelf.models()],
            "marks": list(MARK_CHOICES),
            "names": ["", "found"],
            "like": ["", *self._shelf.texts()],
        }

    def choose(self, choice: str, value: str) -> None:
        """One is changed at a time, so that a stale tab takes back no other."""
        require_choice("the choice", choice, tuple(_OF_BOOK))
        require_choice(f"the {choice}", value, tuple(self.menus()[choice]))
        before, chosen = self.tools(self.setting()), self.chosen() | {choice: value}
        for warning in self.tools(self.setting(chosen)).warnings:
            if warning not in before.warnings:
                raise InputError(warning.partition(", so ")[0])
        self._write(chosen)

    def choose_for_file(self, name: str, choice: str, value: str | bool | None) -> None:
        require_choice("the choice", choice, tuple(_OF_FILES))
        self._shelf.path_of(name)
        if not isinstance(value, (str if choice == "columns" else bool) | None):
            raise InputError(f"{value!r} is no choice of {choice}")
        chosen = self.chosen()
        others = {key: own for key, own in chosen[choice].items() if key != name}
        self._write(chosen | {choice: others | ({} if value in (None, "") else {name: value})})

    def rename(self, old: str, new: str) -> None:
        chosen = self.chosen()
        for choice in _OF_FILES:
            chosen[choice] = {new if k == old else k: own for k, own in chosen[choice].items()}
        self._write(chosen | {"like": new if chosen["like"] == old else chosen["like"]})

    def setting(self, chosen: dict[str, Any] | None = None) -> Setting:
        model, marks, names, like = ((chosen or self.chosen())[choice] for choice in _OF_BOOK)
        paths = (
            None if model in BUNDLED else self._shelf.models().get(model),
            self._shelf.texts().get(like) if like else None,
        )
        return Setting(model, marks, names, like, tuple((p, p and stamp_of(p)) for p in paths))

    def _write(self, chosen: dict[str, Any]) -> None:
        self._shelf.write(self._shelf.own(CHOICES), chosen)


def _load_tools(fixed: Options, setting: Setting) -> Tools:
    """A file that is gone stays chosen, and is used again when it is back."""
    (model, _), (like, _) = setting.files
    options = replace(fixed, marks=setting.marks, names=bool(setting.names))
    segmenter, editions, warnings = None, None, []
    try:
        segmenter = load(setting.model if setting.model in BUNDLED else _present(model))
    except (CrfsegError, OSError) as error:
        cause = f"the model {setting.model} cannot be used ({describe(error)})"
        warnings.append(f"{cause}, so these marks are those of {BUNDLED[0]}")
    try:
        if setting.like:
            following = replace(options, like=_present(like))
            editions, options = index_editions(following), following
    except (CrfsegError, OSError) as error:
        cause = f"the edition {setting.like} cannot be used ({describe(error)})"
        warnings.append(f"{cause}, so it is not followed")
    return Tools(segmenter or load(), options, editions, warnings)


def _present(path: Path | None) -> Path:
    if path is None:
        raise InputError("it is no longer in the folder")
    return path
