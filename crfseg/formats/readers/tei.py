"""TEI, DocuXML and other XML."""

import re

import numpy as np

from ...text.kinds import DATE, KINDS, NAMES, OFFICE, PERSON, PLACE
from ..catalogue import Reading
from ..layout import Layout, ranges_of
from ..reasons import Reason
from .markup import (
    BLOCK,
    BOUNDARY,
    GLYPH,
    HEADING,
    INLINE,
    LINK,
    NAME,
    NOTE,
    TEXT,
    VERBATIM,
    Markup,
    Role,
    roles,
)
from .xml_tree import ROOT, Tree, parse_xml

# An element in running text is INLINE unless it has a role, and elsewhere a paragraph, a BLOCK. A
# _CONTAINER stands in running text but may hold none of its own.
_DIVISION, _CONTAINER = -2, -1
_ANY_XML = roles(
    {
        INLINE: "lb pb cb br anchor milestone span a b i u em strong sub sup font rb hi",
        BLOCK: "p",
        HEADING: "head heading title byline",
        NOTE: "note",
        GLYPH: "g gap gaiji",
        _CONTAINER: "ruby app choice",
        Reason.METADATA: "teiHeader",
        Reason.OTHER_READING: "rdg",
        Reason.DELETED: "del",
        Reason.RUBY: "rt rp",
        Reason.SCRIPT: "script style",
    }
)
_TEI = {name: role for name, role in _ANY_XML.items() if name != "title"} | roles(
    {
        BLOCK: "ab l item cell line def form closer opener salute stage caesura t",
        _DIVISION: "lg div body front text list row table sp entry argument epigraph postscript "
        "dialog juan docTitle",
        HEADING: "jhead trailer docAuthor titlePart signed dateline label speaker",
        NOTE: "figure",
        _CONTAINER: "subst rdgGrp tt cit",
        Reason.BACK_MATTER: "back",
        Reason.NAVIGATION: "mulu index",
        Reason.RUNNING_HEAD: "fw",
        Reason.METADATA: "docNumber figDesc desc facsimile standOff charDecl wit witDetail",
    }
)
_DOCUXML = _ANY_XML | roles(
    {BLOCK: "doc_content Paragraph", Reason.METADATA: "Comment MetaTags Events feature_analysis"}
)
_PASSED_OVER_IN_CHOICE = ("sic", "abbr", "reg")
_HOLDS_TEXT = (BLOCK, INLINE, HEADING, NOTE, GLYPH)
# Of an element, or of its type.
_NAMES = re.compile(r"name$|^(?:rs|title|person|place|loc|office|ruby|[人地官書书]名)$", re.I)
_NAME_TAGS = {word: kind for kind in NAMES for word in (KINDS[kind].tag, KINDS[kind].name)}
_NAME_TAGS |= dict.fromkeys(("geogName", "settlement", "region", "country", "LocName"), PLACE)
_NAME_TAGS |= {"PersonName": PERSON, "Office": OFFICE, "Date": DATE}  # DocuXML's
_NOTES = re.compile(r"note|[注註]", re.IGNORECASE)
_COMMENT = re.compile(r"<!--.*?-->|<\?.*?\?>|<!DOCTYPE[^<>\[]*+(?:\[.*?\])?", re.DOTALL)


def read_tei(layout: Layout, _reading: Reading) -> None:
    source, markup = layout.source, Markup()
    tree, ranges = parse_xml(source), markup.ranges
    names, has_text = tree.local_names(), [False] * len(tree.names)
    for start, end, owner, _ in map(np.ndarray.tolist, tree.texts):
        has_text[owner] = has_text[owner] or not source[start:end].isspace()
    found = _element_roles(tree, names, has_text)
    for number, (start, inside, close, end) in enumerate(map(np.ndarray.tolist, tree.bounds)):
        role, parent, given = found[number], tree.parents[number], tree.attributes[number]
        if names[number] == "pb" and (label := given.get("n") or given.get("xml:id")):
            markup.pages.append((start, label))
        if (kind := _name_kind(names[number], given)) is not None:
            layout.matter.names.append((inside, close, kind))
        if role in (INLINE, _CONTAINER):
            # A mark may follow it only where its parent takes text.
            if inside < end and (found[parent] != _CONTAINER or has_text[parent]):
                markup.add_inline(_inline_role(names[number], given), start, inside, close, end)
            continue
        if role not in (BLOCK, _DIVISION):
            ranges[role].append((start, end))
        if role != GLYPH and not isinstance(role, Reason):
            ranges[BOUNDARY] += [(start, inside), (close, end)]
    for start, end, owner, in_cdata in map(np.ndarray.tolist, tree.texts):
        if has_text[owner] or found[owner] in _HOLDS_TEXT:
            ranges[VERBATIM if in_cdata else TEXT].append((start, end))
    markup.apply(layout, flowing=True)
    layout.explain(ranges_of(_COMMENT.finditer(source)), Reason.MARKUP)


def _inline_role(name: str, given: dict[str, str]) -> Role:
    if name in ("ref", "a") and given.keys() & {"target", "href", "cRef"}:
        return LINK
    is_name = _NAMES.search(name) or _NAMES.search(_type(given)) or name in _NAME_TAGS
    return NAME if is_name else INLINE


def _name_kind(name: str, given: dict[str, str]) -> int | None:
    return _NAME_TAGS.get(_type(given) if name in ("name", "rs") else name)


def _type(given: dict[str, str]) -> str:
    return given.get("type") or given.get("Type") or given.get("class") or ""


def _element_roles(tree: Tree, names: list[str], has_text: list[bool]) -> list[Role]:
    is_tei = names[0].startswith(("TEI", "tei")) or names[0] in _TEI
    is_docuxml = "doc_content" in names
    known, found = _TEI if is_tei else _DOCUXML if is_docuxml else _ANY_XML, list[Role]()
    are_empty = (tree.bounds[:, 1] == tree.bounds[:, 2]).tolist()
    for name, parent, given, is_empty in zip(
        names, tree.parents, tree.attributes, are_empty, strict=True
    ):
        role = known.get(name)
        if parent == ROOT:
            found.append(BLOCK if role == BLOCK else _DIVISION)
            continue
        above = found[parent]
        in_text = has_text[parent] or above == _CONTAINER
        in_text = in_text or ((is_tei or is_docuxml) and above in _HOLDS_TEXT)
        if is_docuxml and names[parent] in ("document", "corpus") and name != "doc_content":
            role = HEADING if name == "title" else Reason.METADATA
        elif not is_tei and has_text[parent] and role in (HEADING, BLOCK) and name != "Paragraph":
            role = INLINE
        elif not is_tei and in_text and given and role in (None, INLINE):
            role = NOTE if _NOTES.search(_type(given)) else role
        elif names[parent] == "choice" and name in _PASSED_OVER_IN_CHOICE:
            role = Reason.OTHER_READING
        elif name == "t" and above == _CONTAINER:  # CBETA gives a term in several languages
            is_main = given.get("xml:lang", "zh").startswith("zh") and given.get("place") != "foot"
            role = INLINE if is_main else Reason.OTHER_READING
        elif name == "unclear" and is_empty:
            role = GLYPH
        if role is None:
            role = INLINE if in_text else BLOCK if has_text[len(found)] else _DIVISION
        elif not in_text and above not in _HOLDS_TEXT:
            # No mark could follow it here.
            outside: dict[Role, Role] = {
                GLYPH: Reason.GLYPH,
                _CONTAINER: _DIVISION,
                INLINE: Reason.MARKUP if is_empty else BLOCK,
            }
            role = outside.get(role, role)
        found.append(role)
    return found
