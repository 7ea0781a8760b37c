"""From bytes to text."""

from ..errors import InputError

LARGEST_FILE = 200_000_000
_CANDIDATES = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "gb18030", "big5hkscs"]
# Windows writes Big5 as cp950, and a UTF-8 byte order mark is part of the source.
_CODECS = {"big5hkscs": "cp950", "utf-8-sig": "utf-8"}
_SIGNATURES = {
    b"PK\x03\x04": "a Word file or another zip archive",
    b"\xd0\xcf\x11\xe0": "a Word file or another Office document",
    b"{\\rtf": "a Word (RTF) file",
    b"%PDF-": "a PDF file",
}


def require_size(size: int) -> None:
    if size > LARGEST_FILE:
        raise InputError(f"it is over the limit of {LARGEST_FILE // 10**6} MB: split it")


def decode(data: bytes, encoding: str | None = None) -> str:
    """Decode strictly: no byte is ever replaced or dropped."""
    require_size(len(data))
    for signature, kind in _SIGNATURES.items():
        if data.startswith(signature):
            raise InputError(f"it is {kind}, not text: save it as plain text")
    codec = encoding or _detect(data)
    try:
        text = data.decode(codec)
    except LookupError:
        raise InputError(f"--encoding {codec} is not a text encoding") from None
    except UnicodeDecodeError as error:
        raise InputError(
            f"byte {error.start} is not valid {codec}: the file is damaged, "
            "or needs another --encoding"
        ) from None
    if "\0" in text:
        raise InputError("it is a binary file, not text")
    return text


def _detect(data: bytes) -> str:
    import chardet

    found = chardet.detect(
        data, include_encodings=_CANDIDATES, no_match_encoding=None, compat_names=False
    )["encoding"]
    if found is None:
        raise InputError(
            "it is a binary file, or not in UTF-8, UTF-16, GB18030 or Big5: "
            "if it is text, name its --encoding"
        )
    return _CODECS.get(found, found)
