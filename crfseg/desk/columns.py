"""The columns of a table, or the keys of JSON, that the user can choose from."""

from ..errors import CrfsegError
from ..formats.opening.source_files import SourceFile
from ..formats.readers.json_lines import TOKEN, key_of
from ..formats.readers.tables import Table
from ..options import Options

_DELIMITERS = {"csv": ",;\t", "tsv": "\t,;"}
_MOST_COLUMNS, _HEAD = 100, 200_000


def columns_of(data: bytes, name: str) -> list[tuple[str, str]]:
    """Return each as `Options.column` takes it, with its label. Other formats have none."""
    try:
        file = SourceFile.open(data, name, Options())
        if delimiters := _DELIMITERS.get(file.format.name):
            names = Table.find(file.source, 1, delimiters).names
            # By name it is still the same column when another is put before it.
            return [
                (label if label.strip() and names.count(label) == 1 else str(n), label or str(n))
                for n, label in enumerate(names[:_MOST_COLUMNS], 1)
            ]
        if "column" not in file.format.options:
            return []
        tokens = TOKEN.finditer(file.source, 0, _HEAD)
        keys = dict.fromkeys(key_of(t) for t in tokens if t[1] and t[0] != t[1])
    except CrfsegError, ValueError:
        return []
    return [(key, key) for key in keys][:_MOST_COLUMNS]
