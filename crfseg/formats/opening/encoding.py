"""From bytes to text."""

import codecs
import re

from ...errors import InputError

LARGEST_FILE = 200_000_000
_CANDIDATES = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "gb18030", "big5hkscs"]
# Each name stands for the wider encoding that Windows and browsers mean by it. A UTF-8 byte order
# mark is part of the source.
_CODECS = {"big5hkscs": "cp950", "utf-8-sig": "utf-8"}
_DECLARED_CODECS = {"big5": "cp950", "gb2312": "gb18030", "gbk": "gb18030"}
_DECLARED_CODECS |= {"euc_kr": "cp949", "shift_jis": "cp932"}
_DECLARATION = re.compile(
    rb"""\s*<(?:\?xml[^>]*?\sencoding|(?s:.*?)meta\s[^<>]*?charset)\s*=\s*["']?([\w.:-]+)""",
    re.IGNORECASE,
)
_SIGNATURES = {
    b"\xd0\xcf\x11\xe0": "an old or encrypted Word file (.doc): save it as .docx with no password",
    b"{\\rtf": "an RTF file: save it as .docx",
    b"%PDF-": "a PDF file: export its text, or save it as .docx",
}


def require_size(size: int) -> None:
    if size > LARGEST_FILE:
        raise InputError(f"it is over the limit of {LARGEST_FILE // 10**6} MB: split it")


def decode(data: bytes, encoding: str | None = None) -> str:
    """Decode strictly: no byte is ever replaced or dropped."""
    require_size(len(data))
    for signature, kind in _SIGNATURES.items():
        if data.startswith(signature):
            raise InputError(f"it is {kind}")
    codec = encoding or _codec_of(data)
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


def _codec_of(data: bytes) -> str:
    import chardet

    found = chardet.detect(
        data, include_encodings=_CANDIDATES, no_match_encoding=None, compat_names=False
    )["encoding"]
    guess = found and _CODECS.get(found, found)
    # An editor that saves a page as Unicode leaves its declaration as it was.
    if guess and guess.startswith("utf") and not (data.isascii() and b"\x1b" in data[:9999]):
        return guess
    if declared := _DECLARATION.match(data[:4096]):
        return _declared_codec(declared[1].decode())
    if not guess:
        raise InputError(
            "it is a binary file, or not in UTF-8, UTF-16, GB18030 or Big5: "
            "if it is text, name its --encoding"
        )
    from .legibility import require_legible

    require_legible(data, guess)
    return guess


def _declared_codec(label: str) -> str:
    try:
        name = codecs.lookup(label.lower().removeprefix("x-")).name
    except LookupError:
        raise InputError(f"it declares the unknown encoding {label}: name its --encoding") from None
    return _DECLARED_CODECS.get(name, name)
