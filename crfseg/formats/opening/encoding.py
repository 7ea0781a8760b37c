"""From bytes to text."""

import codecs
import re

from ...errors import InputError

LARGEST_FILE = 200_000_000
_CANDIDATES = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "gb18030", "big5hkscs"]
# Each name stands for the wider encoding that Windows and browsers mean by it. A UTF-8 byte order
# mark is part of the source.
_CODECS = {"big5hkscs": "cp950", "utf-8-sig": "utf-8"}
# The labels of pages that Python does not know, or takes more narrowly than a browser does.
_LABELS = {
    "gb18030": "gb2312 gbk gb_2312 gb_2312-80 csgb2312",
    "cp950": "big5 big5hkscs cn-big5 x-big5",
    "cp949": "euc_kr windows-949 cseuckr ks_c_5601-1989 ksc_5601 csksc56011987",
    "cp932": "shift_jis windows-31j",
    "euc_jp": "cseucpkdfmtjapanese",
    "utf-8": "unicode-1-1-utf-8 unicode11utf8 unicode20utf8",
}
_DECLARED_CODECS = {label: codec for codec, labels in _LABELS.items() for label in labels.split()}
# What a template or a server says by default, and what no page with Chinese in it can be.
_NO_DECLARATION = ("ascii", "iso8859-1", "cp1252", "utf-16", "utf-16-le", "utf-16-be")
_BROWSER = "crfseg-browser"
_DECLARATION = re.compile(
    rb"""\s*+(?=<)(?:<\?xml[^>]*?\sencoding|(?s:<!--.*?-->|(?!<!--).)*?<meta\s[^<>]*?charset)"""
    rb"""\s*=\s*["']?\s*([\w.:-]+)""",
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
    codec, errors = (encoding, "strict") if encoding else _codec_of(data)
    try:
        text = data.decode(codec, errors)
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


def _codec_of(data: bytes) -> tuple[str, str]:
    """Return it with the name of its error handler."""
    import chardet

    found = chardet.detect(
        data, include_encodings=_CANDIDATES, no_match_encoding=None, compat_names=False
    )["encoding"]
    guess = found and _CODECS.get(found, found)
    # An editor that saves a page as Unicode leaves its declaration as it was.
    if guess and guess.startswith("utf") and not (data.isascii() and b"\x1b" in data[:9999]):
        return guess, "strict"
    if declared := _DECLARATION.match(data[:4096]):
        codec = _declared_codec(declared[1].decode())
        if codec not in _NO_DECLARATION or (not guess and not codec.startswith("utf")):
            codecs.register_error(_BROWSER, _as_a_browser)
            return codec, _BROWSER
    if not guess and data.lstrip().startswith(b"<"):  # tags alone tell nothing, and XML's default
        return "utf-8", "strict"
    if not guess:
        raise InputError(
            "it is a binary file, or not in UTF-8, UTF-16, GB18030 or Big5: "
            "if it is text, name its --encoding"
        )
    from .legibility import require_legible

    require_legible(data, guess)
    return guess, "strict"


def _declared_codec(label: str) -> str:
    name = label.lower().removeprefix("x-")
    try:
        name = codecs.lookup(_DECLARED_CODECS.get(name, name)).name
    except LookupError:
        raise InputError(f"it declares the unknown encoding {label}: name its --encoding") from None
    return _DECLARED_CODECS.get(name, name)


def _as_a_browser(error: UnicodeError) -> tuple[str, int]:
    """A browser's Big5 has the Hong Kong characters beside Windows's own, and its GBK has €."""
    if isinstance(error, UnicodeDecodeError):
        pair = bytes(error.object[error.start : error.start + 2])
        if error.encoding == "gb18030" and pair[0] == 0x80:
            return "€", error.start + 1
        if error.encoding == "cp950" and (found := pair.decode("big5hkscs", "ignore")) > "\x7f":
            return found, error.start + 2
    raise error
