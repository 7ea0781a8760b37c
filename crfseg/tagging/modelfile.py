"""The file format of models, checkpoints and vectors: an .npz of arrays and one JSON manifest.

A state is a tree of dicts and lists whose leaves are arrays or JSON values. Nothing is pickled,
and the zip's checksums catch damage.
"""

import hashlib
import io
import json
import mmap
import struct
import zipfile
import zlib
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import CrfsegError, InputError, ModelError
from ..plumbing.arrays import Array
from ..plumbing.files import PathLike, replacing, require_output

FORMAT_VERSION = 3
State = dict[str, Any]
_ARRAY = "$array"
_ENTRY = struct.Struct("<26xHH")  # a zip entry's header ends in the lengths of what follows it
_PADDING_FIELD, _ALIGNMENT, _LONGEST_HEADER = 0xD935, 64, 4096
_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, OSError),
    *(ValueError, LookupError, TypeError, AttributeError),
)


def write(path: PathLike, kind: str, state: State) -> None:
    with replacing(path) as file, zipfile.ZipFile(file, "w") as archive:
        for name, array in _to_arrays(kind, state).items():
            entry = zipfile.ZipInfo(f"{name}.npy")
            # An extra field of padding aligns the array, so that it can be used where it lies.
            start = file.tell() if file.seekable() else 0
            padding = -(start + _ENTRY.size + len(entry.filename.encode()) + 4) % _ALIGNMENT
            entry.extra = struct.pack("<HH", _PADDING_FIELD, padding) + bytes(padding)
            with archive.open(entry, "w") as member:
                np.lib.format.write_array(member, array, (1, 0), allow_pickle=False)


def digest(state: State) -> str:
    checksums = [zlib.crc32(np.ascontiguousarray(a).data) for a in _to_arrays("", state).values()]
    return hashlib.sha256(repr(checksums).encode()).hexdigest()[:16]


def read[T](
    path: PathLike,
    kind: str,
    build: Callable[[State], T],
    upgrades: Mapping[int, Callable[[State], State]] | None = None,
    *,
    mapped: bool = False,
) -> T:
    """Return what `build` makes of the saved state. Its arrays are read-only.

    `upgrades` takes the state of each earlier format to that of the next, where they differ.
    A `mapped` file is paged in as it is used, and its checksums are not tested.
    """
    with Path(path).open("rb") as file:
        try:
            archive = zipfile.ZipFile(file)
            mapping = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) if mapped else None

            def restore(node: dict[str, Any]) -> Any:
                if _ARRAY not in node:
                    return node
                array = _read_array(archive, node[_ARRAY], mapping)
                return array.reshape(node.get("shape", array.shape))  # fails if it is cut short

            manifest = _read_array(archive, "manifest").tobytes()
            _check_header(path, kind, json.loads(manifest))
            saved = json.loads(manifest, object_hook=restore)
            state = saved["state"]
            for version, upgrade in (upgrades or {}).items():
                state = upgrade(state) if saved["format"] <= version else state
            return build(state)
        except CrfsegError:
            raise
        except _DAMAGE as error:
            raise ModelError(f"{path} is damaged, or is not a crfseg {kind} file") from error


def kind_of(path: PathLike) -> str | None:
    """Return what a file of ours holds, or None for any other file."""
    try:
        with zipfile.ZipFile(path) as archive:
            return json.loads(_read_array(archive, "manifest").tobytes())["kind"]
    except _DAMAGE:
        return None


def require_replaceable(path: PathLike, kind: str, inputs: Iterable[PathLike]) -> None:
    """A slip such as `train -o *.txt` must not cost a text."""
    require_output(path, inputs)
    if Path(path).is_file() and Path(path).stat().st_size and kind_of(path) != kind:
        raise InputError(f"{path} exists and is not a {kind} file: delete it, or name another")


def _to_arrays(kind: str, state: State) -> dict[str, Any]:
    arrays = {}

    def flatten(node: Any, name: str) -> Any:
        if isinstance(node, np.ndarray):
            arrays[name] = node
            return {_ARRAY: name, "shape": node.shape}
        if isinstance(node, dict):
            return {key: flatten(value, f"{name}/{key}") for key, value in node.items()}
        if isinstance(node, list | tuple):
            return [flatten(value, f"{name}/{index}") for index, value in enumerate(node)]
        return node

    manifest = {"kind": kind, "format": FORMAT_VERSION, "state": flatten(state, kind)}
    return arrays | {"manifest": np.frombuffer(json.dumps(manifest).encode(), np.uint8)}


def _check_header(path: PathLike, kind: str, manifest: State) -> None:
    if manifest["format"] > FORMAT_VERSION:
        raise ModelError(
            f"{path} has format {manifest['format']}, and this crfseg reads up to "
            f"{FORMAT_VERSION}: it was saved by a newer version, so upgrade crfseg"
        )
    if manifest["kind"] != kind:
        raise ModelError(f"{path} is a {manifest['kind']} file, not a {kind} file")


def _read_array(archive: zipfile.ZipFile, name: str, mapping: mmap.mmap | None = None) -> Array:
    entry = archive.getinfo(f"{name}.npy")
    if mapping is None:
        # Read whole, unlike np.load, so that the checksum is tested before a header is believed.
        data = memoryview(archive.read(entry))
    else:
        start = entry.header_offset + _ENTRY.size
        start += sum(_ENTRY.unpack_from(mapping, entry.header_offset))
        data = memoryview(mapping)[start : start + entry.file_size]
    header = io.BytesIO(data[:_LONGEST_HEADER])
    np.lib.format.read_magic(header)
    shape, fortran, dtype = np.lib.format.read_array_header_1_0(header)
    return np.frombuffer(data, dtype, offset=header.tell()).reshape(
        shape, order="F" if fortran else "C"
    )
