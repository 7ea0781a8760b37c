"""The choices that a user has when punctuating."""

from dataclasses import dataclass

from .errors import InputError

MARK_CHOICES = ("typed", "breaks")
EXISTING_CHOICES = ("keep", "retype", "replace")
INPUT_FORMATS = ("plain", "mandoku", "tei", "csv", "tsv", "jsonl")
LINE_CHOICES = ("wrapped", "paragraphs")
OUTPUT_FORMATS = ("text", "jsonl", "sentences")
REPORT_FORMATS = ("text", "markdown", "csv", "json")
LABEL_CHOICES = ("mo", "beo", "position")


@dataclass(frozen=True, kw_only=True)
class Reading:
    """How to read an input. What is left unset is told from the input itself."""

    encoding: str | None = None
    input_format: str | None = None
    column: str | int | None = None  # of a table, by name or from 1; or a field of JSON Lines
    lines: str | None = None  # whether a line's end is a paragraph's end

    def __post_init__(self) -> None:
        require_choice("the input format", self.input_format or "plain", INPUT_FORMATS)
        require_choice("lines", self.lines or "wrapped", LINE_CHOICES)


@dataclass(frozen=True, kw_only=True)
class Options(Reading):
    marks: str = "typed"  # "breaks" writes 。 for every break
    existing: str = "keep"  # "retype" chooses each 。 afresh; "replace" removes all marks first
    threshold: float | None = None  # the probability from which a gap is a break
    precision: float | None = None  # instead: the threshold that gave this on held-out text

    def __post_init__(self) -> None:
        super().__post_init__()
        require_choice("marks", self.marks, MARK_CHOICES)
        require_choice("existing", self.existing, EXISTING_CHOICES)
        for name, value in (("threshold", self.threshold), ("precision", self.precision)):
            if value is not None and not 0 < value <= 1:
                raise InputError(f"the {name} must be above 0 and at most 1, not {value}")
        if self.threshold and self.precision:
            raise InputError("give a threshold or a precision, not both")


def require_choice(name: str, value: str, choices: tuple[str, ...]) -> None:
    if value not in choices:
        raise InputError(f"{name} must be one of {', '.join(choices)}, not {value!r}")
