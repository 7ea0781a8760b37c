"""The choices that a user has when punctuating."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, cast

from .errors import InputError, require_choice
from .formats.catalogue import Reading
from .plumbing.files import PathLike

if TYPE_CHECKING:
    from .corpora.corpus import Corpus

type Edition = PathLike | Corpus  # a path, a punctuated string or a corpus
type Like = Edition | Iterable[Edition] | None

MARK_CHOICES = ("typed", "breaks", "full")
QUOTE_CHOICES = ("corner", "curly")
EXISTING_CHOICES = ("keep", "fill", "retype", "replace")
OUTPUT_FORMATS = ("text", "jsonl", "sentences", "csv", "docx", "html")
REPORT_FORMATS = ("text", "markdown", "csv", "json")
LABEL_CHOICES = ("mo", "beo", "position")


@dataclass(frozen=True, kw_only=True)
class Options(Reading):
    # "breaks" writes 。 for every break; "full" adds quotation and title marks.
    marks: str = "typed"
    quotes: str | None = None  # 「『』」 or “‘’”; by default, as the text or its script has them
    # "keep" leaves an edition alone, and "fill" does not. "retype" also chooses each 。 afresh, and
    # "replace" removes all marks first.
    existing: str = "keep"
    like: Like = None  # editions to carry marks over from
    threshold: float | None = None  # the probability from which a gap is a break
    precision: float | None = None  # instead: the threshold that gave this on held-out text

    def __post_init__(self) -> None:
        super().__post_init__()
        if isinstance(self.like, Iterator):  # such as a glob, which could be gone through only once
            object.__setattr__(self, "like", list(self.like))
        require_choice("marks", self.marks, MARK_CHOICES)
        require_choice("existing", self.existing, EXISTING_CHOICES)
        require_choice("quotes", self.quotes or "corner", QUOTE_CHOICES)
        if self.quotes and self.marks != "full":
            raise InputError("a style of quotation marks applies only with --marks full")
        for name, value in (("threshold", self.threshold), ("precision", self.precision)):
            if value is not None and not 0 < value <= 1:
                raise InputError(f"the {name} must be above 0 and at most 1, not {value}")
        if self.threshold and self.precision:
            raise InputError("give a threshold or a precision, not both")

    def editions(self) -> list[Edition]:
        """Return what `like` names, as a list."""
        if self.like is None:
            return []
        is_many = isinstance(self.like, Iterable) and not isinstance(self.like, str)
        return list(cast(Iterable[Edition], self.like if is_many else [self.like]))
