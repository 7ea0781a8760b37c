"""A reading edition as a Word file, whose look lies in its styles."""

import io
import zipfile
from collections.abc import Iterator, Sequence
from html import escape
from itertools import starmap

from .chapters import BYLINE, LISTED, Chapter, Stretch, with_brackets
from .contents import Entry, colophon_of, contents_title, entries, is_simplified
from .index import Indexed, index_of

_SCHEMAS = "http://schemas.openxmlformats.org"
_RELATIONS = f"{_SCHEMAS}/officeDocument/2006/relationships"
_NAMESPACES = f'xmlns:w="{_SCHEMAS}/wordprocessingml/2006/main" xmlns:r="{_RELATIONS}"'
_TYPE = "application/vnd.openxmlformats-"
_HEADING = '<w:keepNext/><w:spacing w:before="320" w:after="120"/><w:ind w:left="{}"/>'
# For each style: its name, its paragraph properties if it has any, and its run properties.
_STYLES = {
    "Normal": ("Normal", '<w:spacing w:line="440" w:lineRule="atLeast"/>', ""),
    "BodyText": ("Body Text", '<w:ind w:firstLine="520"/><w:jc w:val="both"/>', ""),
    "Title": (
        "Title",
        '<w:spacing w:before="720" w:after="720"/><w:jc w:val="center"/>',
        '<w:sz w:val="52"/>',
    ),
    "Heading1": (
        "heading 1",
        _HEADING.format(520) + '<w:outlineLvl w:val="0"/>',
        '<w:b/><w:sz w:val="30"/>',
    ),
    "Heading2": ("heading 2", _HEADING.format(780) + '<w:outlineLvl w:val="1"/>', "<w:b/>"),
    "Byline": ("Subtitle", '<w:ind w:right="520"/><w:jc w:val="right"/>', ""),
    "Listed": ("toc 9", '<w:ind w:left="780"/>', ""),
    "Colophon": (
        "caption",
        '<w:spacing w:after="120" w:line="240" w:lineRule="auto"/><w:jc w:val="center"/>',
        '<w:color w:val="6F6656"/><w:sz w:val="17"/>',
    ),
    "TOCHeading": ("TOC Heading", _HEADING.format(520), '<w:b/><w:sz w:val="30"/>'),
    "TOC1": ("toc 1", '<w:ind w:left="520"/>', '<w:sz w:val="24"/>'),
    "TOC2": ("toc 2", '<w:ind w:left="900"/>', '<w:sz w:val="24"/>'),
    "IndexHeading": (
        "index heading",
        '<w:keepNext/><w:pageBreakBefore/><w:ind w:left="520"/>',
        '<w:b/><w:sz w:val="30"/>',
    ),
    "Index1": (
        "index 1",
        '<w:spacing w:line="300" w:lineRule="atLeast"/><w:ind w:left="1040" w:hanging="520"/>',
        '<w:sz w:val="21"/>',
    ),
    "Footer": ("footer", '<w:jc w:val="center"/>', '<w:sz w:val="18"/>'),
    "Note": ("Note", "", '<w:b w:val="0"/><w:color w:val="6A4A32"/><w:sz w:val="18"/>'),
    "SourcePage": ("Source Page", "", '<w:color w:val="9B917F"/><w:sz w:val="13"/>'),
}


def to_docx(title: str, chapters: Sequence[Chapter], *, vertical: bool) -> bytes:
    parts = entries(chapters)
    contents = _contents([entry for entry in parts if entry.level], contents_title(chapters))
    made = "".join(_paragraph("Colophon", _run(Stretch(line))) for line in colophon_of(chapters))
    body = _paragraph("Title", _run(Stretch(title))) + made + contents + "".join(map(_block, parts))
    body += "".join(starmap(_index, index_of(parts).items()))
    direction = '<w:textDirection w:val="tbRl"/>' * vertical
    section = (
        '<w:sectPr><w:footerReference w:type="default" r:id="footer"/><w:pgSz w:w="11906" '
        'w:h="16838"/><w:pgMar w:top="1700" w:right="1600" w:bottom="1700" w:left="1600" '
        f'w:header="850" w:footer="850" w:gutter="0"/>{direction}</w:sectPr>'
    )
    body = f"<w:body>{body}{section}</w:body>"
    number = '<w:fldSimple w:instr="PAGE"><w:r><w:t>1</w:t></w:r></w:fldSimple>'
    files = {
        "[Content_Types].xml": _content_types(),
        "_rels/.rels": _links(officeDocument="word/document.xml"),
        "word/_rels/document.xml.rels": _links(styles="styles.xml", footer="footer.xml"),
        "word/document.xml": f"<w:document {_NAMESPACES}>{body}</w:document>",
        "word/styles.xml": _styles(is_simplified(chapters)),
        "word/footer.xml": f"<w:ftr {_NAMESPACES}>{_paragraph('Footer', number)}</w:ftr>",
    }
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for name, content in files.items():
            declared = f'<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n{content}'
            archive.writestr(zipfile.ZipInfo(name), declared, zipfile.ZIP_DEFLATED)
    return data.getvalue()


def _block(entry: Entry) -> str:
    content = "".join(_runs(entry.block.stretches))
    if not entry.level:
        return _paragraph(
            {BYLINE: "Byline", LISTED: "Listed"}.get(entry.block.kind, "BodyText"), content
        )
    number = entry.anchor[1:]
    start = f'<w:bookmarkStart w:id="{number}" w:name="_Toc{number}"/>'
    return _paragraph(f"Heading{entry.level}", f'{start}{content}<w:bookmarkEnd w:id="{number}"/>')


def _contents(headings: list[Entry], title: str) -> str:
    """A field, so that Word adds the page numbers when it is updated."""
    if not headings:
        return ""
    begin, separate, end = (
        f'<w:r><w:fldChar w:fldCharType="{kind}"/></w:r>' for kind in ("begin", "separate", "end")
    )
    links = [
        f'<w:hyperlink w:anchor="_Toc{anchor[1:]}">{_run(Stretch(block.plain))}</w:hyperlink>'
        for block, _, anchor in headings
    ]
    links[0] = rf'{begin}<w:r><w:instrText>TOC \o "1-2" \h</w:instrText></w:r>{separate}{links[0]}'
    links[-1] += end
    lines = (
        _paragraph(f"TOC{entry.level}", link) for entry, link in zip(headings, links, strict=True)
    )
    new_page = _paragraph("Normal", '<w:r><w:br w:type="page"/></w:r>')
    return _paragraph("TOCHeading", _run(Stretch(title))) + "".join(lines) + new_page


def _index(title: str, names: list[Indexed]) -> str:
    def line(name: str, places: dict[str, str]) -> str:
        return _paragraph(
            "Index1",
            _run(Stretch(f"{name}\u3000")) + _run(Stretch("，".join(places), is_note=True)),
        )

    return _paragraph("IndexHeading", _run(Stretch(title))) + "".join(starmap(line, names))


def _paragraph(style: str, content: str) -> str:
    return f'<w:p><w:pPr><w:pStyle w:val="{style}"/></w:pPr>{content}</w:p>'


def _runs(stretches: list[Stretch]) -> Iterator[str]:
    """Word joins underlines that touch, so a name that follows another gets a paler one."""
    before, is_pale = Stretch(""), False
    for stretch in with_brackets(stretches):
        if stretch.span != before.span:
            is_pale = stretch.is_underlined and before.is_underlined and not is_pale
        yield _run(before := stretch, is_pale=is_pale)


def _run(stretch: Stretch, *, is_pale: bool = False) -> str:
    style = "SourcePage" if stretch.page else "Note" * stretch.is_note
    properties = style and f'<w:rStyle w:val="{style}"/>'
    if stretch.glyph or stretch.is_underlined:
        colour = ' w:color="B0A590"' * is_pale
        properties += f'<w:u w:val="{"dotted" if stretch.glyph else "single"}"{colour}/>'
    text = escape(f"[{stretch.page}]" if stretch.page else stretch.text)
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def _styles(simplified: bool) -> str:
    font, language = ("SimSun", "zh-CN") if simplified else ("PMingLiU", "zh-TW")
    defaults = (
        '<w:docDefaults><w:rPrDefault><w:rPr><w:rFonts w:ascii="Times New Roman" '
        f'w:hAnsi="Times New Roman" w:eastAsia="{font}"/><w:sz w:val="26"/>'
        f'<w:lang w:eastAsia="{language}"/></w:rPr></w:rPrDefault></w:docDefaults>'
    )
    styles = []
    for key, (name, paragraph, run) in _STYLES.items():
        kind = 'w:type="paragraph"' if paragraph else 'w:type="character"'
        kind += ' w:default="1"' * (key == "Normal")
        base = '<w:basedOn w:val="Normal"/>' * bool(paragraph and key != "Normal")
        properties = (paragraph and f"<w:pPr>{paragraph}</w:pPr>") + f"<w:rPr>{run}</w:rPr>"
        styles.append(
            f'<w:style {kind} w:styleId="{key}"><w:name w:val="{name}"/>'
            f"{base}{properties}</w:style>"
        )
    return f"<w:styles {_NAMESPACES}>{defaults}{''.join(styles)}</w:styles>"


def _links(**targets: str) -> str:
    links = (
        f'<Relationship Id="{k}" Type="{_RELATIONS}/{k}" Target="{v}"/>' for k, v in targets.items()
    )
    namespace = f"{_SCHEMAS}/package/2006/relationships"
    return f'<Relationships xmlns="{namespace}">{"".join(links)}</Relationships>'


def _content_types() -> str:
    parts = "".join(
        f'<Override PartName="/word/{name}.xml" '
        f'ContentType="{_TYPE}officedocument.wordprocessingml.{kind}+xml"/>'
        for name, kind in (
            ("document", "document.main"),
            ("styles", "styles"),
            ("footer", "footer"),
        )
    )
    links = f'<Default Extension="rels" ContentType="{_TYPE}package.relationships+xml"/>'
    return f'<Types xmlns="{_SCHEMAS}/package/2006/content-types">{links}{parts}</Types>'
