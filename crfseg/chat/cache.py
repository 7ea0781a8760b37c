"""Answers on disk, by model and text, so that nothing is asked for twice."""

import hashlib
import json
from contextlib import suppress
from pathlib import Path

from ..plumbing.files import cache_folder, replacing
from .server import INSTRUCTIONS, Reply


def recall(model: str, text: str) -> list[Reply]:
    """Return the replies that this text has had. A damaged entry counts as none."""
    try:
        return [Reply(str(t), bool(cut)) for t, cut in json.loads(_path(model, text).read_bytes())]
    except OSError, ValueError, TypeError:
        return []


def remember(model: str, text: str, replies: list[Reply]) -> None:
    path = _path(model, text)
    with suppress(OSError):  # a full or read-only cache must not cost the result
        path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        with replacing(path) as file:
            file.write(json.dumps([reply[:2] for reply in replies]).encode())


def _path(model: str, text: str) -> Path:
    digest = hashlib.sha256(json.dumps([model, INSTRUCTIONS, text]).encode()).hexdigest()
    return cache_folder() / "answers" / f"{digest}.json"
