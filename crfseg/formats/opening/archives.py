"""Zip containers. Their text parts are read as one source, and all else is copied as it is."""

import io
import posixpath
import zipfile
import zlib
from collections.abc import Iterator
from copy import copy
from urllib.parse import unquote

from ...errors import InputError
from ..catalogue import FORMATS, require_little_markup
from ..readers.xml_tree import parse_xml
from .encoding import LARGEST_FILE, decode

# Between two parts of a source. No text has it.
SEPARATOR = "\0"
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError, ValueError)


class Archive:
    def __init__(self, data: bytes) -> None:
        try:
            # Both formats have their names in UTF-8, whether or not the zip says so.
            with zipfile.ZipFile(io.BytesIO(data), metadata_encoding="utf-8") as archive:
                self.entries = archive.infolist()
                # zipfile reads no more of an entry than the size that it claims.
                if sum(entry.file_size for entry in self.entries) > LARGEST_FILE:
                    raise InputError(f"it unpacks to over the limit of {LARGEST_FILE // 10**6} MB")
                self.contents = {}
                for entry in self.entries:
                    with archive.open(entry) as member:
                        self.contents[entry.filename] = member.read(entry.file_size + 1)
        except InputError:
            raise
        except (*_DAMAGE, OSError) as error:
            raise InputError("it is a damaged or encrypted Word, EPUB or zip file") from error

    def text(self, name: str) -> str:
        if name not in self.contents:
            raise InputError(f"it is damaged: its part {name} is missing")
        return decode(self.contents[name])

    def elements(self, name: str, wanted: str) -> list[dict[str, str]]:
        """Return the attributes of the elements of one name in an XML part."""
        require_little_markup(part := self.text(name), FORMATS["tei"])
        tree = parse_xml(part)
        found = zip(tree.names, tree.attributes, strict=True)
        return [given for tag, given in found if tag.rpartition(":")[2] == wanted]

    def with_parts(self, changed: dict[str, bytes]) -> bytes:
        result = io.BytesIO()
        with zipfile.ZipFile(result, "w") as archive:
            for entry in self.entries:
                archive.writestr(
                    copy(entry), (changed.get(entry.filename) or self.contents[entry.filename])
                )
        return result.getvalue()


def resolve(beside: str, target: str) -> str:
    """Return the name of the part that a link in another part leads to."""
    path = posixpath.join("/", posixpath.dirname(beside), unquote(target.partition("#")[0]))
    return posixpath.normpath(path).lstrip("/")


def parts_of(source: str) -> Iterator[tuple[str, int]]:
    """Yield each part, and where it starts."""
    start = 0
    for part in source.split(SEPARATOR):
        yield part, start
        start += len(part) + 1
