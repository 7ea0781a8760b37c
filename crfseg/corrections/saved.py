"""Reading the corrections file that a page saves."""

import json
from dataclasses import dataclass
from typing import Any, cast

from ..errors import InputError
from ..formats.opening.encoding import decode
from ..formats.opening.source_files import SourceFile
from ..text.segmentation import Segmentation
from .decisions import Decision
from .drafts import Draft
from .earlier import from_offsets, source_digests
from .record import Record

FORMAT, VERSION = "crfseg-corrections", 3
_NOT_ONE = "it is not a crfseg corrections file, or it is damaged"
DAMAGE = (ValueError, TypeError, LookupError, AttributeError, OverflowError, RecursionError)


@dataclass(frozen=True)
class Saved:
    content: dict[str, Any]
    record: Record | None  # an earlier release's file means nothing until its source is at hand

    @staticmethod
    def read(data: bytes) -> Saved:
        try:
            content = json.loads(decode(data).removeprefix("\ufeff"))
            is_newer = content["version"] > VERSION
            if content["format"] != FORMAT:
                raise ValueError(content["format"])
            record = _record(content) if content["version"] == VERSION else None
        except DAMAGE:
            raise InputError(_NOT_ONE) from None
        if is_newer:
            raise InputError("it is from a newer crfseg: upgrade to read it")
        return Saved({} if record else content, record)

    def record_for(self, result: Segmentation, author: str = "") -> Record | None:
        """Return None if it is about another text. Earlier releases recorded no `author`."""
        text = result.parsed
        if self.record:
            return self.record if self.record.is_about(Draft.of(text.passages)) else None
        try:
            shift = source_digests(text, cast(SourceFile, result.file)).get(self.content["source"])
            if shift is None:
                return None
            record = from_offsets(self.content, text, shift, author)
        except DAMAGE:
            raise InputError(_NOT_ONE) from None
        # Another column of a table has the same source, and none of the same characters.
        corrections = [each for each in record.standing() if each.is_correction]
        return None if corrections and not any(each.draft for each in corrections) else record


def _record(content: Any) -> Record:
    drafts = {digest: Draft(lines) for digest, lines in content["drafts"].items()}
    if any(draft.digest != digest for digest, draft in drafts.items()):
        raise ValueError("a draft was changed, so its numbers would name other characters")
    decisions = map(Decision.read, content["decisions"])
    return Record({decision.id: decision for decision in decisions}, drafts)
