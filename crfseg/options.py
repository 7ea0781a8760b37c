"""The choices that a user has when punctuating."""

from dataclasses import dataclass
from typing import Any

from .errors import InputError, require_choice
from .formats.catalogue import Reading

MARK_CHOICES = ("typed", "breaks", "full")
QUOTE_CHOICES = ("corner", "curly")
EXISTING_CHOICES = ("keep", "fill", "retype", "replace")
OUTPUT_FORMATS = ("text", "jsonl", "sentences", "csv", "docx", "html")
REPORT_FORMATS = ("text", "markdown", "csv", "json")
LABEL_CHOICES = ("mo", "beo", "position")


@dataclass(frozen=True, kw_only=True)
class Options(Reading):
    marks: str = (
        "typed"  # "breaks" writes 。 for every break; "full" adds quotation and title marks
    )
    quotes: str | None = None  # 「『』」 or “‘’”; by default, as the text or its script has them
    # "keep" leaves an edition alone, and "fill" does not. "retype" also chooses each 。 afresh, and
    # "replace" removes all marks first.
    existing: str = "keep"
    like: Any = None  # editions to carry marks over from: paths, punctuated strings or corpora
    threshold: float | None = None  # the probability from which a gap is a break
    precision: float | None = None  # instead: the threshold that gave this on held-out text

    def __post_init__(self) -> None:
        super().__post_init__()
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
