"""The one table of input formats. It imports no reader until that is needed: start-up counts."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from pathlib import PurePath
from typing import Any

from ..errors import InputError, require_choice
from .reasons import Reason

LINE_CHOICES = ("wrapped", "paragraphs")
LARGEST_MARKUP = 40_000_000
_HEAD = 2000


@dataclass(frozen=True)
class Format:
    """Each function is named as `module.function`, within `readers`."""

    name: str
    suffixes: tuple[str, ...] = ()
    signs: str = ""  # a pattern that its beginning has; in a zip, how some part's name begins
    options: tuple[str, ...] = ("encoding", "lines")  # those of `Reading` that apply to it
    holds_plain: bool = False  # whether its text may have the tags of old e-texts
    has_brackets: bool = True  # whether brackets in its text set off notes
    has_free_text: bool = True  # whether a mark may stand right after the markup of a note
    rest: Reason = Reason.MARKUP  # why whatever its reader hides without a word is not the text
    openers: str = ""  # the signs that begin a piece of its markup, each of which takes memory
    most_openers: int = 3_000_000
    prepare: str = ""  # (parts) makes room for marks where the markup has none
    tidy: str = ""  # (part) takes away the room that was not used
    read: str = ""  # (layout, reading) says what in the source is markup
    records: str = ""  # (source, reading) yields its records, if each is a document of a corpus
    parts: str = ""  # (archive) names the parts of a zip that make up the source
    structure: str = ""  # (source) gives what marks must not change, where they could
    track: str = ""  # (source, edits, other parts) writes them as tracked changes
    as_utf8: str = ""  # (source) keeps what it says about its own encoding true
    extra: str = ""  # of crfseg's installation, if its reader needs one

    def function(self, role: str) -> Callable[..., Any] | None:
        module, _, name = getattr(self, role).partition(".")
        try:
            return getattr(import_module(f".readers.{module}", __package__), name) if name else None
        except ModuleNotFoundError as error:
            if not self.extra:
                raise
            command = f'pip install ".[{self.extra}]"'
            raise InputError(f"{self.name} needs {error.name}: in a clone, {command}") from None


def _of_records(
    name: str, suffixes: tuple[str, ...], signs: str, read: str, records: str, **more: Any
) -> Format:
    options = ("encoding", "lines", "column")
    return Format(
        name, suffixes, signs, options, holds_plain=True, read=read, records=records, **more
    )


def _of_xml(name: str, suffixes: tuple[str, ...], signs: str, **more: Any) -> Format:
    usual: dict[str, Any] = {
        "rest": Reason.ATTRIBUTE,
        "openers": "<=",
        "structure": "xml_tree.xml_structure",
        "as_utf8": "xml_tree.declare_utf8",
    }
    return Format(name, suffixes, signs, **usual | more)


def _xml_root(name: str) -> str:
    return rf"\A\ufeff?\s*(?:<[?!][^>]*>\s*)*<(?:\w+:)?{name}\b"


PLAIN = Format("plain", holds_plain=True)
# The first whose signs fit is taken.
_FORMATS = [
    PLAIN,
    Format(
        "html",
        (".html", ".htm", ".xhtml"),
        r"(?i)\A\ufeff?\s*(?:<\?xml[^>]*>\s*)?(?:<!--[^>]*>\s*)*"
        r"<(?:!DOCTYPE html|html|head|body)\b",
        openers="<=",
        read="html_pages.read_html",
        structure="html_pages.html_structure",
        as_utf8="html_pages.declare_html_utf8",
    ),
    _of_xml("page", (".xml",), _xml_root("PcGts"), read="ocr.read_page", has_free_text=False),
    _of_xml(
        "alto",
        (".xml", ".alto"),
        _xml_root("alto"),
        has_free_text=False,
        read="ocr.read_alto",
        structure="ocr.alto_structure",
    ),
    _of_xml(
        "tei",
        (".xml", ".tei"),
        r"\A\ufeff?\s*<(?:\?xml|!DOCTYPE|(?:\w+:)?(?:TEI|teiCorpus)\b)",
        options=("encoding",),
        read="tei.read_tei",
    ),
    _of_records(
        "json",
        (".json",),
        r'\A\ufeff?\s*(?:\[\s*[{"]|\[\s*\[\s*"|\{[ \t]*[\r\n]\s*")',
        "json_documents.read_json",
        "json_documents.json_document_records",
        rest=Reason.OTHER_KEY,
        openers="[{",
    ),
    _of_records(
        "jsonl",
        (".jsonl", ".ndjson"),
        r'\A\ufeff?\s*\{\s*"',
        "json_lines.read_json_lines",
        "json_lines.json_records",
        rest=Reason.OTHER_KEY,
    ),
    Format(
        "mandoku",
        signs=r"(?m)mode: mandoku|^\ufeff?#\+(?:TITLE|PROPERTY):|^<pb:[^>]+>|¶\r?$",
        has_brackets=False,
        read="mandoku.read_mandoku",
    ),
    Format(
        "wikitext",
        (".wiki", ".wikitext", ".mediawiki"),
        r"(?m)^\ufeff?==+[^=\n]+==+\s*$|\{\{(?:[^{}|]{1,40}\||[ -z]{1,40}\})|"
        r"\[\[[^\[\]\n]+\]\]|-\{[^{}]+\}-|<(?:ref|poem|onlyinclude)[ >]",
        openers="<[{|'&",
        most_openers=1_000_000,
        read="wikitext.read_wikitext",
        structure="wikitext.wikitext_structure",
        extra="wiki",
    ),
    Format(
        "markdown",
        (".md", ".markdown"),
        r"(?m)\A\ufeff?---\r?\n\w+:|^\ufeff?##+ \S|\]\([^()\s]*[./][^()\s]*\)",
        openers="<[*_|`&",
        most_openers=1_000_000,
        read="markdown.read_markdown",
        structure="markdown.markdown_structure",
    ),
    _of_records(
        "csv", (".csv",), "", "tables.read_csv", "tables.csv_records", rest=Reason.OTHER_COLUMN
    ),
    _of_records(
        "tsv",
        (".tsv", ".tab"),
        r"(?i)\A\ufeff?(?=[^\n]*\t)(?:[^\t\n]*\t)*text[\t\r\n]",
        "tables.read_tsv",
        "tables.tsv_records",
        rest=Reason.OTHER_COLUMN,
    ),
    _of_xml(
        "docx",
        (".docx", ".docm", ".dotx", ".dotm"),
        "word/",
        options=(),
        has_free_text=False,
        rest=Reason.MARKUP,
        prepare="word_room.with_room",
        tidy="word_room.without_room",
        read="word.read_word",
        parts="word_parts.word_parts",
        structure="word.word_structure",
        track="tracking.tracked",
    ),
    Format(
        "epub",
        (".epub",),
        "META-INF/container.xml",
        ("lines",),
        openers="<=",
        read="epub.read_epub",
        structure="html_pages.html_structure",
        parts="epub.epub_parts",
        as_utf8="html_pages.declare_html_utf8",
    ),
]
FORMATS = {entry.name: entry for entry in _FORMATS}
_LATEX = r"\\(?:documentclass|begin\{document\}|usepackage)"


@dataclass(frozen=True, kw_only=True)
class Reading:
    """How to read an input. What is left unset is told from the input itself."""

    encoding: str | None = None
    input_format: str | None = None
    column: str | int | None = None  # of a table, by name or from 1; or a key of JSON
    lines: str | None = None  # whether a line's end is a paragraph's end
    # Whether there are many files, so that each of the above is for those that it suits.
    mixed: bool = False

    def __post_init__(self) -> None:
        require_choice("the input format", self.input_format or PLAIN.name, tuple(FORMATS))
        require_choice("lines", self.lines or "wrapped", LINE_CHOICES)


def recognise(source: str, name: str, reading: Reading) -> Format:
    """Return the format that the user named, or that the file's name or beginning shows."""
    if reading.input_format:
        return FORMATS[reading.input_format]
    head, suffix = source[:_HEAD], PurePath(name).suffix.lower() if name else ""
    if not head.strip("\ufeff \r\n"):
        return PLAIN
    if named := [entry for entry in _FORMATS if suffix in entry.suffixes]:
        return next((entry for entry in named[:-1] if re.search(entry.signs, head)), named[-1])
    if suffix in (".tex", ".ltx") or ("\\" in head and re.search(_LATEX, head)):
        raise InputError("it is LaTeX: punctuate its text before it is typeset, or convert it")
    if re.search(r"[\t#<=\[{¶-]", head):  # every pattern needs one of these
        for entry in _FORMATS:
            if entry.signs and not entry.parts and re.search(entry.signs, head):
                return entry
    # Where the name does not show a table, as with Excel's Unicode Text, a column does.
    if reading.column is None or (reading.mixed and not _has_column(head, str(reading.column))):
        return PLAIN
    return FORMATS["tsv" if "\t" in head else "csv"]


def _has_column(head: str, column: str) -> bool:
    if column.isdecimal():  # most lines then have a tab, and not as their indent
        return 2 * len(re.findall(r"(?m)^.*\S\t", head)) > len(head.split("\n")) - 1
    return bool(re.search(rf'(?im)(?:^|[\ufeff,;\t])[ "]*{re.escape(column)}[ "]*[,;\t\r\n]', head))


def require_applicable(kind: Format, reading: Reading) -> None:
    for option in () if reading.mixed else ("encoding", "column", "lines"):
        if getattr(reading, option) is not None and option not in kind.options:
            raise InputError(f"--{option} does not apply to it, since it is read as {kind.name}")


def require_little_markup(source: str, kind: Format) -> None:
    """Markup packs very small, and takes far more memory than text once it is parsed."""
    if kind.openers and len(source) > kind.most_openers:
        if sum(map(source.count, kind.openers)) > kind.most_openers:
            raise InputError(
                f"it has over the limit of {kind.most_openers:,} tags, attributes or other "
                "pieces of markup: split it"
            )
        if "<" in kind.openers and len(source.encode("ascii", "ignore")) > LARGEST_MARKUP:
            limit = LARGEST_MARKUP // 10**6
            raise InputError(f"its markup is over the limit of {limit} MB: split it")
