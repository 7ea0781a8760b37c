"""TEI and other XML."""

from ..catalogue import Reading
from ..layout import Layout
from .markup import BOUNDARY, CLOSING, GLYPH, HEADING, NOTE, SKIPPED, TEXT, VERBATIM, Markup
from .xml_tree import ROOT, Tree, parse_xml

# An element in running text is _INLINE unless it has a role, and elsewhere a paragraph. A
# _CONTAINER stands in running text but may hold none of its own.
_PARAGRAPH, _DIVISION, _INLINE, _CONTAINER = range(-4, 0)


def _roles(names_by_role: dict[int, str]) -> dict[str, int]:
    return {name: role for role, names in names_by_role.items() for name in names.split()}


_ANY_XML = _roles(
    {
        _INLINE: "lb pb cb br anchor milestone span a b i u em strong sub sup font rb hi",
        _PARAGRAPH: "p",
        HEADING: "head heading title byline",
        NOTE: "note",
        SKIPPED: "teiHeader rdg del rt rp script style",
        GLYPH: "g gap gaiji",
        _CONTAINER: "ruby app choice",
    }
)
_TEI = {name: role for name, role in _ANY_XML.items() if name != "title"} | _roles(
    {
        _PARAGRAPH: "ab l item cell line def form closer opener salute stage caesura t",
        _DIVISION: "lg div body front text list row table sp entry argument epigraph postscript "
        "dialog juan docTitle",
        HEADING: "jhead trailer docAuthor titlePart signed dateline label speaker",
        NOTE: "figure",
        SKIPPED: "back mulu docNumber fw figDesc desc facsimile standOff charDecl "
        "wit witDetail index",
        _CONTAINER: "subst rdgGrp tt cit",
    }
)
_PASSED_OVER_IN_CHOICE = ("sic", "abbr", "reg")
_HOLDS_TEXT = (_PARAGRAPH, _INLINE, HEADING, NOTE, GLYPH)


def read_tei(layout: Layout, _reading: Reading) -> None:
    tree, markup = parse_xml(layout.source), Markup()
    has_text = [False] * len(tree.names)
    for start, end, owner, _ in tree.texts:
        has_text[owner] = has_text[owner] or not layout.source[start:end].isspace()
    roles, ranges = _element_roles(tree, has_text), markup.ranges
    for role, parent, (start, inside, close, end) in zip(
        roles, tree.parents, tree.edges, strict=True
    ):
        if role in (_INLINE, _CONTAINER):
            # A mark may follow it only where its parent takes text.
            if inside < end and (roles[parent] != _CONTAINER or has_text[parent]):
                ranges[CLOSING].append((close, end))
            continue
        if role >= 0:
            ranges[role].append((start, end))
        if role not in (SKIPPED, GLYPH):
            ranges[BOUNDARY] += [(start, inside), (close, end)]
    for start, end, owner, in_cdata in tree.texts:
        if has_text[owner] or roles[owner] in _HOLDS_TEXT:
            ranges[VERBATIM if in_cdata else TEXT].append((start, end))
    for name, given, edges in zip(tree.names, tree.attributes, tree.edges, strict=True):
        if name.rpartition(":")[2] == "pb" and (label := given.get("n") or given.get("xml:id")):
            markup.pages.append((edges[0], label))
    markup.apply(layout, flowing=True)


def _element_roles(tree: Tree, has_text: list[bool]) -> list[int]:
    names = [name.rpartition(":")[2] for name in tree.names]
    is_tei = names[0].startswith(("TEI", "tei")) or names[0] in _TEI
    known, roles = _TEI if is_tei else _ANY_XML, []
    for name, parent, given, edges in zip(
        names, tree.parents, tree.attributes, tree.edges, strict=True
    ):
        role = known.get(name)
        if parent == ROOT:
            roles.append(_PARAGRAPH if role == _PARAGRAPH else _DIVISION)
            continue
        above = roles[parent]
        in_text = has_text[parent] or above == _CONTAINER or (is_tei and above in _HOLDS_TEXT)
        if not is_tei and has_text[parent] and role in (HEADING, _PARAGRAPH):
            role = _INLINE
        elif names[parent] == "choice" and name in _PASSED_OVER_IN_CHOICE:
            role = SKIPPED
        elif name == "t" and above == _CONTAINER:  # CBETA gives a term in several languages
            is_main = given.get("xml:lang", "zh").startswith("zh") and given.get("place") != "foot"
            role = _INLINE if is_main else SKIPPED
        elif name == "unclear" and edges[1] == edges[2]:
            role = GLYPH
        if role is None:
            role = _INLINE if in_text else _PARAGRAPH if has_text[len(roles)] else _DIVISION
        elif not in_text and above not in _HOLDS_TEXT:
            # No mark could follow it here.
            is_empty = edges[1] == edges[2]
            outside = {
                GLYPH: SKIPPED,
                _CONTAINER: _DIVISION,
                _INLINE: SKIPPED if is_empty else _PARAGRAPH,
            }
            role = outside.get(role, role)
        roles.append(role)
    return roles
