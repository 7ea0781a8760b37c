"""Small documents in each format, made and read for the tests."""

import io
import json
import zipfile

import crfseg
from crfseg.sources import Source

BARE, MARKED = "孝敬天啟動必以禮", "孝敬天啟，動必以禮。"
W = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
BOLD = "<w:rPr><w:b/></w:rPr>"


def segment(content, name, model="fast", **options):
    return crfseg.load(model).segment_source(Source(content, name), crfseg.Options(**options))


def running(content, name, **options):
    return segment(content, name, **options).parsed.passages.strings()


def zipped(files):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content, zipfile.ZIP_STORED if name == "mimetype" else None)
    return data.getvalue()


def unzipped(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def run_of(text, style=""):
    return f"<w:r>{style}<w:t>{text}</w:t></w:r>"


def word_file(body, notes="", more_styles=""):
    def links(**targets):
        rows = (
            f'<Relationship Id="{k}" Type="http://x/{k}" Target="{v}"/>' for k, v in targets.items()
        )
        return f"<Relationships>{''.join(rows)}</Relationships>"

    styles = '<w:style w:styleId="1"><w:name w:val="heading 1"/></w:style><w:style w:styleId="x"><w:name w:val="Mine"/><w:basedOn w:val="1"/></w:style>'
    return zipped(
        {
            "_rels/.rels": links(officeDocument="word/document.xml"),
            "word/_rels/document.xml.rels": links(
                styles="styles.xml", footnotes="footnotes.xml", comments="comments.xml"
            ),
            "word/styles.xml": f'<w:styles xmlns:w="{W}">{styles}{more_styles}</w:styles>',
            "word/document.xml": f'<w:document xmlns:w="{W}"><w:body>{body}</w:body></w:document>',
            "word/footnotes.xml": f'<w:footnotes xmlns:w="{W}"><w:footnote w:id="7"><w:p>{notes}</w:p></w:footnote></w:footnotes>',
            "word/comments.xml": f'<w:comments xmlns:w="{W}"><w:p>{run_of(BARE)}</w:p></w:comments>',
            "word/media/a.png": bytes(range(256)),
        }
    )


def cut(text, width):
    return [text[start : start + width] for start in range(0, len(text), width)]


def inline(paragraph, width, *shapes):
    """A link, a name or a ruby takes no mark inside, so it gets only a part's first character."""
    return "".join(
        shapes[n % len(shapes)].format(part, first=part[0], rest=part[1:])
        for n, part in enumerate(cut(paragraph, width))
    )


def html(paragraphs, width):
    shapes = (
        "{}\n ",
        '<b title="a>b">{}</b>',
        "<ruby>{first}<rt>孝敬</ruby>{rest}",
        "{}<!-- 孝敬 --><img src=孔子.png>",
    )
    body = "".join(f"<P>{inline(p, width, *shapes)}" for p in paragraphs)
    return f"<!doctype html><title>{BARE}</title><script>a<b,'{BARE}'</script>{body}"


def epub(paragraphs, width):
    items = "".join(
        f'<item id="{n}" href="t/{n}%20.html" media-type="application/xhtml+xml"/>'
        for n in range(len(paragraphs))
    )
    spine = "".join(f'<itemref idref="{n}"/>' for n in range(len(paragraphs)))
    pages = {f"o/t/{n} .html": html([p], width) for n, p in reversed(list(enumerate(paragraphs)))}
    container = '<container><rootfile full-path="o/c.opf"/></container>'
    return zipped(
        {
            "mimetype": "application/epub+zip",
            "META-INF/container.xml": container,
            "o/c.opf": f"<package>{items}{spine}</package>",
            **pages,
        }
    )


DRESSES = {
    "a.html": html,
    "a.epub": epub,
    "a.docx": lambda ps, width: word_file(
        "".join(f"<w:p>{inline(p, width, run_of('{}'), run_of('{}', BOLD))}</w:p>" for p in ps)
    ),
    "a.md": lambda ps, width: (
        "---\na: 孝敬, 天啟\n---\n"
        + "\n\n".join(
            inline(p, width, "{}", "**{}**", "[{first}](孔子.png){rest}", "{}[^一]") for p in ps
        )
        + "\n\n[^一]: a"
    ),
    "a.wiki": lambda ps, width: (
        "{{header|title=孝敬天啟}}\n"
        + "\n\n".join(
            inline(
                p,
                width,
                "{}",
                "'''{}'''",
                "[[孝敬, 天啟|{first}]]{rest}",
                "{{{{u|{}}}}}",
                "-{{{}}}-",
            )
            for p in ps
        )
    ),
    "a.json": lambda ps, width: json.dumps(
        {"a": BARE, "b": [{"text": ps[:1]}, {"text": [ps[1:]]}]}, indent=1, ensure_ascii=width % 2
    ),
    "a.xml": lambda ps, width: "<book>{}</book>".format(
        "".join(
            f"<entry>{inline(p, width, '{}', '<title>{first}</title>{rest}', '<x>{}</x>')}</entry>"
            for p in ps
        )
    ),
}
