"""Bare paragraphs as a file of each format, with about as much markup as real files have."""

import io
import json
import zipfile

_WORD = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
_RUN = '<w:r><w:rPr><w:rFonts w:hint="eastAsia"/></w:rPr><w:t>{}</w:t></w:r>'


def columns(text, width=21):
    return [text[start : start + width] for start in range(0, len(text), width)]


def with_names(text, shape):
    """Mark up two characters in every sixty."""
    return "".join(part[:-2] + shape.format(part[-2:]) for part in columns(text, 60))


def zipped(files):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


def html(texts):
    return "<!doctype html>" + "\n".join(f"<p>{with_names(t, '<u>{}</u>')}</p>" for t in texts)


def word(texts):
    body = "".join(f"<w:p>{''.join(map(_RUN.format, columns(text)))}</w:p>" for text in texts)
    document = f'<w:document xmlns:w="{_WORD}"><w:body>{body}</w:body></w:document>'
    return zipped({"word/document.xml": document})


def epub(texts):
    package = '<p><item id="a" href="a.html" media-type="text/html"/><itemref idref="a"/></p>'
    container = '<container><rootfile full-path="a.opf"/></container>'
    return zipped({"META-INF/container.xml": container, "a.opf": package, "a.html": html(texts)})


def tei(texts):
    paragraphs = ("<p>{}</p>".format('\n<lb n="1"/>'.join(columns(text))) for text in texts)
    return f"<TEI>{''.join(paragraphs)}</TEI>"


def page(texts):
    line = '<TextLine id="l"><Coords points="9,0 9,900 0,900 0,0"/><TextEquiv><Unicode>{}</Unicode>'
    regions = (
        "".join(f"{line.format(c)}</TextEquiv></TextLine>\n" for c in columns(t)) for t in texts
    )
    return f"<PcGts>{''.join(f'<TextRegion>{lines}</TextRegion>' for lines in regions)}</PcGts>"


def alto(texts):
    line = '<TextLine><String CONTENT="{}" HPOS="9" VPOS="0" WIDTH="9" HEIGHT="900"/></TextLine>\n'
    blocks = ("".join(map(line.format, columns(text))) for text in texts)
    return f"<alto>{''.join(f'<TextBlock>{lines}</TextBlock>' for lines in blocks)}</alto>"


DRESSES = {
    "plain.txt": "\n".join,
    "wrapped.txt": lambda texts: "\n\n".join("\n".join(columns(text)) for text in texts),
    "mandoku.txt": lambda texts: (
        "#+TITLE: a\n" + "".join(f"{c}¶\n" for text in texts for c in columns(text))
    ),
    "tei.xml": tei,
    "page.xml": page,
    "alto.xml": alto,
    "table.csv": lambda texts: "id,text\n" + "\n".join(f"{n},{t}" for n, t in enumerate(texts)),
    "records.jsonl": lambda texts: "\n".join(
        json.dumps({"id": 1, "text": t}, ensure_ascii=False) for t in texts
    ),
    "escaped.jsonl": lambda texts: "\n".join(json.dumps({"id": 1, "text": t}) for t in texts),
    "document.json": lambda texts: json.dumps([{"text": texts}], ensure_ascii=False, indent=1),
    "page.html": html,
    "book.epub": epub,
    "book.docx": word,
    "book.md": lambda texts: "\n\n".join(with_names(text, "*{}*") for text in texts),
    "page.wiki": lambda texts: "\n\n".join(with_names(text, "[[{}]]") for text in texts),
}
