"""TEI and other XML. Tags are only located; no tree is built, and no entity is expanded."""

import html
import re
from collections import defaultdict
from xml.parsers import expat

import numpy as np

from ..errors import InputError
from ..plumbing.arrays import Array, run_starts, to_codes
from ..text.characters import CHARACTER, CLINGING, LACUNA, classify
from .catalogue import Reading
from .layout import PARAGRAPH, Layout, at, spans_of, to_spans, within

DEEPEST = 1000

_INLINE, _BLOCK, _TITLE, _NOTE, _SKIPPED, _GLYPH = range(6)
_ROLES = {
    name: role
    for role, names in {
        _INLINE: "lb pb cb anchor milestone span a b i u em strong sub sup font ruby rb",
        _BLOCK: "p ab l lg div body front text item list cell row table sp entry def form closer "
        "opener salute argument epigraph postscript figure caesura dialog tt t",
        _TITLE: "head byline jhead juan trailer docAuthor docTitle titlePart signed dateline label",
        _NOTE: "note",
        _SKIPPED: "teiHeader back mulu docNumber rdg del fw figDesc desc facsimile standOff "
        "charDecl rt rp script style",
        _GLYPH: "g gap gaiji",
    }.items()
    for name in names.split()
}
_PASSED_OVER_IN_CHOICE = ("sic", "abbr", "reg")

_QUOTED = r""""[^"]*+"|'[^']*+'"""
_COMMENT = r"<!--.*?(?:-->|\Z)"
_MARKUP = re.compile(
    rf"""<(?:(/?)(?:[\w.-]++:)?([\w.-]++)(?:[^<>"']++|{_QUOTED})*+>|{_COMMENT[1:]}|\?.*?(?:\?>|\Z)"""
    rf"""|!\[CDATA\[(.*?)(?:\]\]>|\Z)|!DOCTYPE(?:[^>\["']++|{_QUOTED}"""
    rf"""|\[(?:{_COMMENT}|[^\]"']|{_QUOTED})*+\])*+>)""",
    re.DOTALL,
)
_HOLDS_ONE = re.compile(r"<[^>]*>\s*(\S)\s*<[^>]*>")
_REFERENCE = re.compile(r"&[^;&<\s]{1,80};")
_DECLARED_ENCODING = re.compile(
    r"""\A(\ufeff?<\?xml[^>]*?\sencoding\s*=\s*["'])(?!utf-8["'])[^"']*""", re.IGNORECASE
)


def read_tei(layout: Layout, _reading: Reading) -> None:
    source = layout.source
    found = _scan(source)
    _require_well_formed(source)
    spans = defaultdict(
        lambda: to_spans([]), {part: to_spans(pairs) for part, pairs in found.items()}
    )
    codes = to_codes(source)
    spaces = np.flatnonzero(codes <= ord(" "))
    runs = run_starts(spaces - np.arange(len(spaces)))
    # Line ends and their indents are no pauses. Other spaces may part foreign words.
    is_layout = np.logical_or.reduceat(codes[spaces] < ord(" "), runs)
    layout.hide(at(spaces[np.repeat(is_layout, np.diff(runs, append=len(spaces)))]))
    layout.hide(spans["markup"])
    references = spans_of(_REFERENCE.finditer(source))
    in_cdata = within(references[0], [spans["cdata"]])
    references = references[:, layout.is_shown(references[0]) & ~in_cdata]
    layout.stand_in(references, _resolve([source[a:b] for a, b in references.T.tolist()]))
    layout.stand_in(spans["closing"], ord(CLINGING))
    layout.stand_in(spans["boundary"], PARAGRAPH)
    layout.stand_in(spans["glyph"], _glyphs(layout, spans["glyph"]))
    layout.hide(spans["skipped"])
    layout.set_apart(spans["note"])
    layout.heading_spans.append(spans["title"])


def declare_utf8(document: str) -> str:
    """Keep the XML declaration true of a document that is about to be written as UTF-8."""
    return _DECLARED_ENCODING.sub(r"\1UTF-8", document)


def _scan(source: str) -> dict[str, list[tuple[int, int]]]:
    found: dict[str, list[tuple[int, int]]] = defaultdict(list)
    stack: list[tuple[str, int, int]] = []
    markup, usual, notes = found["markup"], None, 0
    for match in _MARKUP.finditer(source):
        (closing, name, cdata), span = match.groups(), match.span()
        if cdata is not None:
            markup += [(span[0], match.start(3)), (match.end(3), span[1])]
            found["cdata"].append(match.span(3))
            continue
        markup.append(span)
        if name is None:
            continue
        if usual is None:  # TEI has hundreds of inline elements; other XML mostly has fields
            usual = _INLINE if name.startswith(("TEI", "tei")) or name in _ROLES else _BLOCK
        role, is_empty = _ROLES.get(name, usual), source[span[1] - 2] == "/"
        if role == _INLINE and is_empty:
            continue
        if not closing:
            if name in _PASSED_OVER_IN_CHOICE and stack and stack[-1][0] == "choice":
                role = _SKIPPED
            if role in (_BLOCK, _TITLE) or (role == _NOTE and notes):
                found["boundary"].append(span)
            notes += role == _NOTE
            stack.append((name, role, span[0]))
            if len(stack) > DEEPEST:
                raise InputError(f"its XML is nested deeper than the limit of {DEEPEST:,} levels")
        if (closing or is_empty) and stack:
            _, role, start = stack.pop()
            notes -= role == _NOTE
            if role in (_INLINE, _BLOCK, _TITLE, _NOTE):
                found["closing" if role == _INLINE else "boundary"].append(span)
            if part := {_TITLE: "title", _NOTE: "note", _SKIPPED: "skipped", _GLYPH: "glyph"}.get(
                role
            ):
                found[part].append((start, span[1]))
    return found


def _require_well_formed(source: str) -> None:
    """Expat fetches nothing unless it is given a handler that does."""

    def refuse_nesting(name: str, _is_parameter: bool, value: str | None, *_: object) -> None:
        if value and re.search(r"[&%][^#;\s]+;", value):
            raise InputError(
                f"its XML entity {name} is made of other entities, which is not allowed"
            )

    parser = expat.ParserCreate("utf-8")
    parser.EntityDeclHandler = refuse_nesting
    try:
        parser.Parse(source.encode("utf-8", "surrogatepass"), True)
    except expat.ExpatError as error:
        raise InputError(f"it is not well-formed XML: {error}") from None


def _resolve(references: list[str]) -> Array:
    """An entity of the document's own stands for one character that Unicode lacks."""
    meanings = {reference: html.unescape(reference) for reference in set(references)}
    return np.array(
        [ord(m) if len(m := meanings[r]) == 1 else LACUNA for r in references], np.int32
    )


def _glyphs(layout: Layout, spans: Array) -> Array:
    """A glyph is read as the character that it holds, if it holds one."""
    found = (_HOLDS_ONE.fullmatch(layout.source, a, b) for a, b in spans.T.tolist())
    codes, kinds = classify("".join(match[1] if match else " " for match in found))
    return np.where(kinds == CHARACTER, codes, LACUNA)
