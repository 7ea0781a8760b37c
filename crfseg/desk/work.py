"""The desk: its parts, and the requests that need several of them."""

from collections import Counter, deque
from pathlib import Path
from typing import Any

from ..corrections.drafts import Draft
from ..corrections.following import follow
from ..corrections.ledger import Step
from ..errors import InputError
from ..formats.opening.folders import read_bytes
from ..formats.opening.source_files import SourceFile
from ..formats.reading import read_edition
from ..options import Options
from ..review.page_data import page_data
from .book import FORMATS, Book
from .bookmark import Bookmark
from .choices import Choices
from .columns import columns_of
from .finding import Finding
from .learning import Learning
from .notebook import Notebook
from .sheets import Sheets
from .shelf import Shelf


class Desk:
    def __init__(self, folder: Path, options: Options | None = None) -> None:
        """Of `options`, those for a language model count."""
        self._options = options or Options()
        self.shelf = shelf = Shelf(folder)
        self.choices, self.notebook, self.bookmark = (
            Choices(shelf, self._options),
            Notebook(shelf),
            Bookmark(shelf),
        )
        self.sheets = Sheets(shelf, self.choices)
        self.learning = Learning(self.choices, self.sheets, self.notebook)
        self.book = Book(shelf, self.choices, self.sheets, self.notebook, self.learning)
        self.finding = Finding(shelf, self.sheets, self.notebook, self.book)
        self._shown = deque[Draft](maxlen=16)  # so that a cursor can follow a mended source

    def listing(self) -> dict[str, Any]:
        contents, homes, chosen = (
            self.shelf.contents(),
            self.notebook.homes(),
            self.choices.chosen(),
        )
        left_out = self.book.left_out()
        files = [
            {
                "name": name,
                "draft": own.draft.digest,
                "problem": own.problem,
                "leftOut": left_out.get(name, ""),
                "checked": self.notebook.checked_share(name, homes[name], own.draft)
                if name in homes and not own.problem
                else None,
            }
            for name, own in contents.items()
        ]
        waiting = Counter(
            bundle.name
            for bundle in homes.get("", [])
            for decision in list(bundle.decisions.values())
            if decision.stands
        )
        menus, asker = self.choices.menus(), self._options.asker
        return {
            "files": files,
            "waiting": waiting,
            "chosen": chosen,
            "menus": menus,
            "sendsTo": asker and [asker.model, asker.server.url, asker.report()],
            "formats": FORMATS,
            "bookmark": self.bookmark.kept,
        }

    def look(
        self, name: str, sheet: str = "", record: str = "", cursor: Any = None
    ) -> dict[str, Any]:
        """Return what has changed for a page that has the sheet and the record of these tokens."""
        [order] = self.sheets.orders([name])
        answer: dict[str, Any] = {"warnings": self.choices.tools(order.setting).warnings}
        draft = (made := self.sheets.made(order)).draft
        if order.token != sheet:
            record = ""
            answer["sheet"] = page_data(made) | {"token": order.token}
            answer["cursor"] = cursor and self._followed(cursor["draft"], cursor["gap"], draft)
            self._shown.append(draft)
        return answer | {"record": self.notebook.view(name, draft, record)}

    def save(self, step: Step, lines: str = "", name: str = "", record: str = "") -> str:
        """`lines` are the page's own characters, which the file may no longer have."""
        return self.notebook.save(step, [*self._shown, Draft(str(lines))], name, record)

    def merge(self, data: bytes, name: str, author: str = "") -> dict[str, int]:
        [order] = self.sheets.orders([name])
        return self.notebook.merge(name, self.sheets.made(order), data, author)

    def columns(self, name: str) -> list[tuple[str, str]]:
        return columns_of(read_bytes(self.shelf.path_of(name)), name)

    def add(self, data: bytes, name: str) -> str:
        _require_text(data, name)
        return self.shelf.add(name, data)

    def replace(self, data: bytes, name: str) -> None:
        _require_text(data, name)
        self.shelf.replace(name, data)

    def rename(self, name: str, wanted: str) -> str:
        bundles, new = self.notebook.homes().get(name, []), self.shelf.rename(name, str(wanted))
        self.choices.rename(name, new)
        self.notebook.rename(bundles, new)
        return new

    def _followed(self, digest: str, gap: int, draft: Draft) -> int:
        known = (each for each in list(self._shown) if each.digest == digest)
        if old := next(known, self.shelf.ledger.draft(digest)):
            places = follow(old, draft)[: gap + 1]
            gap = int(places[places >= 0][-1]) if (places >= 0).any() else 0
        return min(gap, draft.size - 1)


def _require_text(data: bytes, name: str) -> None:
    """A table is taken as it is, since its column is chosen afterwards."""
    file = SourceFile.open(data, name, Options())
    if (
        not columns_of(data, name)
        and not read_edition(file.source, file.format, Options()).passages.size
    ):
        raise InputError("it has no Chinese text")
