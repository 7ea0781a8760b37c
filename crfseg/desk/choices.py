"""What the user has chosen for the book, and the model, options and editions that this means."""

from collections.abc import Hashable, Iterator
from contextlib import contextmanager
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
_OF_TOOLS = {"model": BUNDLED[0], "marks": "typed", "names": "", "like": "", "words": ""}
_OF_BOOK = _OF_TOOLS | {"learning": "on"}
_NAMING_A_TEXT = ("like", "words")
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
    words: str
    files: tuple[tuple[Path | None, Hashable], ...]  # those of these choices, with stamps


class Choices:
    def __init__(self, shelf: Shelf, fixed: Options) -> None:
        """`fixed` has what only the command can choose, such as where text may be sent."""
        self._shelf, self.tools = shelf, lru_cache(2)(partial(_load_tools, fixed))

    def chosen(self) -> dict[str, Any]:
        return _OF_BOOK | _OF_FILES | self._shelf.read_json(CHOICES)

    def menus(self) -> dict[str, list[str]]:
        return {
            "model": [*BUNDLED, *self._shelf.models()],
            "marks": list(MARK_CHOICES),
            "names": ["", "found"],
            **{choice: ["", *self._shelf.texts()] for choice in _NAMING_A_TEXT},
            "learning": ["on", ""],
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
        self._write(chosen | {choice: new for choice in _NAMING_A_TEXT if chosen[choice] == old})

    def setting(self, chosen: dict[str, Any] | None = None) -> Setting:
        own = {choice: (chosen or self.chosen())[choice] for choice in _OF_TOOLS}
        paths = [None if own["model"] in BUNDLED else self._shelf.models().get(own["model"])]
        paths += [self._shelf.texts().get(own[c]) if own[c] else None for c in _NAMING_A_TEXT]
        return Setting(**own, files=tuple((path, path and stamp_of(path)) for path in paths))

    def _write(self, chosen: dict[str, Any]) -> None:
        self._shelf.write(self._shelf.own(CHOICES), chosen)


def _load_tools(fixed: Options, setting: Setting) -> Tools:
    """A file that is gone stays chosen, and is used again when it is back."""
    model, like, words = (path for path, _ in setting.files)
    options = replace(fixed, marks=setting.marks, names=bool(setting.names))
    segmenter, editions, warnings = None, None, []

    @contextmanager
    def trying(what: str, otherwise: str) -> Iterator[None]:
        try:
            yield
        except (CrfsegError, OSError) as error:
            warnings.append(f"the {what} cannot be used ({describe(error)}), so {otherwise}")

    with trying(f"model {setting.model}", f"these marks are those of {BUNDLED[0]}"):
        segmenter = load(setting.model if setting.model in BUNDLED else _present(model))
    with trying(f"word list {setting.words}", "its words may be cut"):
        options = replace(options, words=_present(words) if setting.words else None)
    with trying(f"edition {setting.like}", "it is not followed"):
        following = replace(options, like=_present(like) if setting.like else None)
        editions, options = index_editions(following), following
    return Tools(segmenter or load(), options, editions, warnings)


def _present(path: Path | None) -> Path:
    if path is None:
        raise InputError("it is no longer in the folder")
    return path
