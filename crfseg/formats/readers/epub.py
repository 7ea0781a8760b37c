"""EPUB: the pages of its spine, each read as HTML."""

from ...errors import InputError
from ..catalogue import Reading
from ..layout import Layout
from ..opening.archives import Archive, parts_of, resolve
from .html_pages import find_html
from .markup import BOUNDARY, Markup


def epub_parts(archive: Archive) -> list[str]:
    roots = archive.elements("META-INF/container.xml", "rootfile")
    package = roots[0].get("full-path", "") if roots else "content.opf"
    items = {item.get("id"): item for item in archive.elements(package, "item")}
    spine = (items.get(entry.get("idref"), {}) for entry in archive.elements(package, "itemref"))
    pages = [
        resolve(package, item.get("href", ""))
        for item in spine
        if "html" in item.get("media-type", "") and "nav" not in item.get("properties", "").split()
    ]
    if "META-INF/encryption.xml" in archive.contents:
        locked = archive.elements("META-INF/encryption.xml", "CipherReference")
        if {resolve("", entry.get("URI", "")) for entry in locked} & set(pages):
            raise InputError("its pages are encrypted (DRM), so they cannot be read")
    return list(dict.fromkeys(pages))


def read_epub(layout: Layout, _reading: Reading) -> None:
    markup = Markup()
    for page, start in parts_of(layout.source):
        find_html(page, markup, start, is_xml=True)
        markup.ranges[BOUNDARY].append((max(start - 1, 0), start))
    markup.apply(layout, flowing=True)
