"""The choices that a user has when punctuating."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, cast

from .errors import InputError, require_choice
from .formats.catalogue import Reading
from .plumbing.files import PathLike
from .text.kinds import NAMES, signed_kinds

if TYPE_CHECKING:
    from .chat.asker import Asker
    from .corpora.corpus import Corpus
    from .tagging.word_list import WordList

type Edition = PathLike | Corpus  # a path, a punctuated string or a corpus
type Like = Edition | Iterable[Edition] | None
type Listed = WordList | None
type Words = Listed | PathLike | Iterable[PathLike | tuple[str, str]]
type Asking = Asker | None
type LanguageModel = str | Asking

MARK_CHOICES = ("typed", "breaks", "full")
QUOTE_CHOICES = ("corner", "curly")
EXISTING_CHOICES = ("keep", "fill", "retype", "replace")
OUTPUT_FORMATS = ("text", "jsonl", "sentences", "csv", "docx", "html", "tei")
REPORT_FORMATS = ("text", "markdown", "csv", "json")
LABEL_CHOICES = ("mo", "beo", "position")


@dataclass(frozen=True, kw_only=True)
class Options(Reading):
    # "breaks" writes 。 for every break; "full" adds quotation and title marks.
    marks: str = "typed"
    quotes: str | None = None  # 「『』」 or “‘’”; by default, as the text or its script has them
    names: bool = False  # whether to find persons, places, offices and dates too
    # "keep" leaves an edition alone, and "fill" does not. "retype" also chooses each 。 afresh, and
    # "replace" removes all marks first.
    existing: str = "keep"
    like: Like = None  # editions to carry marks over from
    words: Words = None  # word lists: a listed word is kept whole, and a typed one is a name
    llm: LanguageModel = None  # the name of a language model whose answers are followed
    llm_url: str | None = None  # its server's address; nothing is sent anywhere else
    llm_jobs: int | None = None  # how many requests are open at a time; by default 4
    threshold: float | None = None  # the probability from which a gap is a break
    precision: float | None = None  # instead: the threshold that gave this on held-out text

    def __post_init__(self) -> None:
        super().__post_init__()
        if isinstance(self.like, Iterator):  # such as a glob, which could be gone through only once
            object.__setattr__(self, "like", list(self.like))
        if self.words is not None:
            from .tagging.word_list import WordList

            if not isinstance(self.words, WordList):
                object.__setattr__(self, "words", WordList(self.words))
        if self.llm or self.llm_url or self.llm_jobs is not None:
            self._make_asker()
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

    @property
    def asker(self) -> Asking:
        return cast("Asker | None", self.llm or None)

    @property
    def kinds(self) -> tuple[int, ...]:
        """The kinds of span to find."""
        return tuple(signed_kinds() if self.marks == "full" else ()) + NAMES * self.names

    @property
    def word_list(self) -> Listed:
        return cast("WordList | None", self.words)

    def marks_only(self) -> Options:
        """Return them without signs, names or a language model."""
        marks = "breaks" if self.marks == "breaks" else "typed"
        unasked = replace(self, llm=None, llm_url=None, llm_jobs=None)
        return replace(unasked, marks=marks, quotes=None, names=False)

    def _make_asker(self) -> None:
        if not (self.llm and self.llm_url):
            raise InputError("a language model needs both --llm MODEL and --llm-url URL")
        if self.llm_jobs is not None and self.llm_jobs < 1:
            raise InputError(f"--llm-jobs must be at least 1, not {self.llm_jobs}")
        if isinstance(self.llm, str):
            from .chat.asker import Asker

            object.__setattr__(self, "llm", Asker(self.llm, self.llm_url, self.llm_jobs or 4))

    def inputs(self) -> list[Edition]:
        """Return the editions and the word lists, which no output may overwrite."""
        return [*self.editions(), *(self.word_list.paths if self.word_list else ())]

    def editions(self) -> list[Edition]:
        """Return what `like` names, as a list."""
        if self.like is None:
            return []
        is_many = isinstance(self.like, Iterable) and not isinstance(self.like, str)
        return list(cast(Iterable[Edition], self.like if is_many else [self.like]))
