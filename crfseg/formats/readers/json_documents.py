"""One JSON document: every string under one key, at any depth."""

import json
from collections.abc import Iterator
from typing import Any

from ...errors import InputError
from ..catalogue import Reading
from ..layout import Layout, to_ranges
from .json_lines import TOKEN, field_of, json_records, key_of, read_json_lines, show_strings


def read_json(layout: Layout, reading: Reading) -> None:
    if (document := _load(layout.source, reading)) is None:
        return read_json_lines(layout, reading)
    field = _chosen(document, reading)
    # For each open bracket, whether its bare strings are wanted. Those of an object are keys.
    ranges, stack, follows_field = [], [False], field is None
    for token in TOKEN.finditer(layout.source):
        if token[3]:
            stack.append(token[3] == "[" and (follows_field or stack[-1]))
        elif token[1] is None:
            stack.pop()
        elif token[2] and key_of(token) == field:
            ranges.append((token.start(2) + 1, token.end(2) - 1))
        elif stack[-1]:
            ranges.append((token.start(1) + 1, token.end(1) - 1))
        follows_field = bool(token[1]) and not token[2] and key_of(token) == field
    return show_strings(layout, to_ranges(ranges))


def json_document_records(source: str, reading: Reading) -> Iterator[dict[str, Any]]:
    if (document := _load(source, reading)) is None:
        yield from json_records(source, reading)
    elif (field := _chosen(document, reading)) is None:
        yield from ({"text": text} for text in _strings(document))
    else:
        for record in _objects(document):
            if lines := list(_strings(record.get(field))):
                yield record | {"text": "\n".join(lines)}


def _load(source: str, reading: Reading) -> Any:
    """Return None for JSON Lines, which is also saved as .json."""
    source = source.removeprefix("\ufeff").strip()
    try:
        document = json.loads(source)
    except RecursionError:
        raise InputError("its JSON is nested too deeply to be read") from None
    except ValueError as error:
        if getattr(error, "msg", "") == "Extra data":
            return None
        raise InputError(f"it is not valid JSON: {error}") from None
    return document


def _chosen(document: Any, reading: Reading) -> str | None:
    """Return the key to read, or None for a plain list of strings."""
    keys = {k: 0 for record in _objects(document) for k, v in record.items() if any(_strings(v))}
    if reading.column is None and not keys and isinstance(document, list):
        return None
    if (field := field_of(reading)) not in keys:
        names = ", ".join(list(keys)[:20])
        raise InputError(f"it has no text under the key {field}: name one of {names} with --column")
    return field


def _objects(document: Any) -> Iterator[dict[str, Any]]:
    waiting = [document]
    while waiting:
        if isinstance(node := waiting.pop(), dict):
            yield node
            waiting += reversed(node.values())
        elif isinstance(node, list):
            waiting += reversed(node)


def _strings(value: Any) -> Iterator[str]:
    waiting = [value]
    while waiting:
        if isinstance(node := waiting.pop(), str):
            yield node
        elif isinstance(node, list):
            waiting += reversed(node)
