"""Why a character of a source is not read as its text."""

from enum import Enum


class Reason(Enum):
    """Each value says where such characters are."""

    MARKUP = "in tags, comments or the targets of links"
    METADATA = "in a header or other data about the text"
    SCRIPT = "in a script or a style"
    NAVIGATION = "in a menu or a table of contents"
    RUNNING_HEAD = "in a running head or a page number"
    CALLOUT = "in the number of a note"
    RUBY = "in a phonetic guide"
    DELETED = "in deleted text"
    OTHER_READING = "in another reading or copy of the text"
    GLYPH = "in the description of a character"

    CODE = "in code, a form or a drawing"
    HIDDEN = "in hidden text"
    ANNOTATION = "in annotations"
    BACK_MATTER = "in the back matter"
    ATTRIBUTE = "in attributes"
    TEMPLATE = "in unknown templates"
    OTHER_COLUMN = "in other columns, which --column can name"
    OTHER_KEY = "under other keys, which --column can name"
    UNKNOWN = "in markup that is broken or unknown"


# These may hide what the user takes for the text, so running text in them is reported.
UNEXPECTED = (
    Reason.CODE,
    Reason.HIDDEN,
    Reason.ANNOTATION,
    Reason.BACK_MATTER,
    Reason.ATTRIBUTE,
    Reason.TEMPLATE,
    Reason.OTHER_COLUMN,
    Reason.OTHER_KEY,
    Reason.UNKNOWN,
)
