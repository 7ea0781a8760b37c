"""What each element of an HTML page is to its text."""

import re

from ..reasons import Reason
from .markup import BLOCK, CALLOUT, HEADING, INLINE, LINK, NAME, NOTE, Role, roles

type Attributes = dict[str, str | None]
TAGS = roles(
    {
        BLOCK: "html body address article aside blockquote center dd details dialog div dl dt "
        "fieldset figure footer form header hgroup hr li main ol p pre section table tbody td "
        "tfoot thead tr ul",
        HEADING: "h1 h2 h3 h4 h5 h6 th caption figcaption legend summary",
        NOTE: "small sub",
        CALLOUT: "sup",
        NAME: "ruby cite",
        Reason.METADATA: "head title",
        Reason.SCRIPT: "script style",
        Reason.NAVIGATION: "nav select button",
        Reason.CODE: "template noscript textarea svg math code kbd iframe",
        Reason.RUBY: "rt rp",
        Reason.DELETED: "del",
    }
)
_NOTE_CLASS = re.compile(r"note|zhu\b|comment|annot|gloss|small|[注註]", re.IGNORECASE)
_NAME_CLASS = re.compile(
    r"\b(?:pers(?:on)?|place|proper|book)?[-_]?name\b|person|[專专人地]名", re.I
)
_PAGE_CLASS = re.compile(r"page-?(?:num|break)", re.IGNORECASE)
_GLYPH_WORDS = re.compile(r"gaiji|glyph|char|kindle-cn-inline|\bzi\b|font|[缺造僻怪外]字", re.I)
_NOT_GLYPH_WORDS = re.compile(r"note|icon|emoji|smil|logo|bullet|arrow|spacer", re.IGNORECASE)
_SIZE = re.compile(r"(?<![\w-])(?:width|height)[:=]\s*(\d+\.?\d*)\s*(r?em|%)?")
_LARGEST_GLYPH = {"": 48, "em": 2, "rem": 2, "%": 5}
_PICTURE_WORDS = ("圖", "图", "像", "注", "註")


def role_of(tag: str, given: Attributes) -> Role:
    role = TAGS.get(tag, INLINE)
    if not given or isinstance(role, Reason):
        return role
    kinds = _kinds(given)
    if "editsection" in kinds:
        return Reason.NAVIGATION
    if role in (INLINE, CALLOUT) and _NOTE_CLASS.search(kinds):
        return CALLOUT if tag == "a" or "ref" in kinds else NOTE
    if tag == "a" and "href" in given:
        return LINK
    return NAME if role == INLINE and _NAME_CLASS.search(kinds) else role


def page_label(given: Attributes) -> str | None:
    """Return None unless the element says that a page begins. It may still hold running text."""
    if not _PAGE_CLASS.search(_kinds(given)):
        return None
    return given.get("title") or given.get("aria-label") or given.get("id") or ""


def shows_a_character(image: Attributes, sides_in_text: int) -> bool:
    """Whether a picture stands for a character that the page's maker could not type."""
    words, described = f"{_kinds(image)} {image.get('src')}", (image.get("alt") or "").strip()
    if _NOT_GLYPH_WORDS.search(words):
        return False
    if _GLYPH_WORDS.search(_kinds(image)) or reading_of(image):
        return True
    sizes = f"width={image.get('width')} height={image.get('height')} {image.get('style')}"
    if found := _SIZE.findall(sizes):
        shares = [float(size) / _LARGEST_GLYPH[unit] for size, unit in found]
        return sides_in_text > 0 and min(shares) > 0.1 and max(shares) <= 1
    is_described = len(described) > 8 and not described.isascii()
    return not is_described and sides_in_text >= 2 - bool(_GLYPH_WORDS.search(words))


def reading_of(image: Attributes) -> str:
    described = (image.get("alt") or "").strip()
    is_one = len(described) == 1 and described >= "\u3400" and described.isalpha()
    return described if is_one and described not in _PICTURE_WORDS else ""


def _kinds(given: Attributes) -> str:
    return " ".join(given.get(name) or "" for name in ("class", "epub:type", "role"))
