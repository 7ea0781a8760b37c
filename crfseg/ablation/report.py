"""The report of a study, as a table in several formats."""

import csv
import html
import io
import json
import re
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any

from ..options import REPORT_FORMATS, require_choice
from ..plumbing.files import PathLike
from .results import MEASURES, ArmResult

if TYPE_CHECKING:
    from .plot import Plot

type Figure = Plot  # evaluated only on demand, so that Matplotlib is not imported
_NOT_IN_CSV = ("interval", "test_interval", "splits", "series")


@dataclass(frozen=True, repr=False)
class Ablation:
    """`report["name"]` is one arm's result. It shows itself as a table in a notebook."""

    arms: list[ArmResult]
    corpus: dict[str, Any]
    signature: dict[str, Any]

    def __getitem__(self, name: str) -> ArmResult:
        return {arm.name: arm for arm in self.arms}[name]

    def format(self, style: str = "text") -> str:
        """Return the report as text, markdown, csv or json."""
        require_choice("format", style, REPORT_FORMATS)
        return getattr(self, f"_as_{style}")()

    def plot(self, path: PathLike | None = None) -> Figure:
        """Return a Matplotlib figure: the curves of a sweep, or else each arm's scores."""
        from .plot import plot_of

        figure = plot_of(self.arms)
        if path is not None:
            figure.save(path)
        return figure

    def __repr__(self) -> str:
        return self.format()

    def _repr_html_(self) -> str:
        header, *rows = self._cells()

        def row(tag: str, cells: list[str]) -> str:
            return (
                "<tr>" + "".join(f"<{tag}>{html.escape(cell)}</{tag}>" for cell in cells) + "</tr>"
            )

        body = "".join(row("td", cells) for cells in rows)
        notes = "".join(f"<p>{html.escape(note)}</p>" for note in self._notes())
        table = f"<thead>{row('th', header)}</thead><tbody>{body}</tbody>"
        return f'<table class="tex2jax_ignore mathjax_ignore">{table}</table>{notes}'

    def _as_text(self) -> str:
        rows = self._cells()
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        lines = ["  ".join(map(str.ljust, row, widths, strict=True)).rstrip() for row in rows]
        return "\n".join([*lines, "", *self._notes()]) + "\n"

    def _as_markdown(self) -> str:
        header, *rows = ([_escape_markdown(cell) for cell in row] for row in self._cells())
        lines = [f"| {' | '.join(row)} |" for row in [header, ["---"] * len(header), *rows]]
        return "\n".join(lines) + "\n\n" + "\n\n".join(self._notes()) + "\n"

    def _as_csv(self) -> str:
        rows = []
        for arm in self.arms:
            row = {k: v for k, v in asdict(arm).items() if k not in _NOT_IN_CSV}
            row["low"], row["high"] = arm.interval or (None, None)
            row["test_low"], row["test_high"] = arm.test_interval or (None, None)
            row |= {"coverage": _coverage(arm), "signature": self._signature()}
            row["flags"] = arm.flags and f"crfseg train {arm.flags}"
            rows.append({name: _for_spreadsheet(value) for name, value in row.items()})
        out = io.StringIO()
        writer = csv.DictWriter(out, rows[0], lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)
        return out.getvalue()

    def _as_json(self) -> str:
        return json.dumps(asdict(self), indent=2, ensure_ascii=False) + "\n"

    def _cells(self) -> list[list[str]]:
        numbers = {arm.name: str(number) for number, arm in enumerate(self.arms, 1)}
        is_curve, rows = any(arm.size < 1 for arm in self.arms), []
        for arm in self.arms:
            row = {"#": numbers[arm.name], "arm": arm.name}
            row |= {"characters": f"{arm.characters:,}"} if is_curve else {}
            for measure in MEASURES:
                mean, sd = getattr(arm, measure), getattr(arm, f"{measure}_sd")
                row[measure.replace("f1", "F1")] = f"{mean:.3f}" + (
                    "" if sd is None else f" ±{sd:.3f}"
                )
            row["base"] = numbers.get(arm.base or "", "")
            row["F1 difference [95%]"] = _difference(arm.difference, arm.interval)
            if arm.test_f1 is not None:
                row["test F1"] = f"{arm.test_f1:.3f}"
                row["test difference [95%]"] = _difference(arm.test_difference, arm.test_interval)
            row["seconds"] = f"{arm.seconds:.1f}"
            row |= {"coverage": _coverage(arm)} if any(a.coverage for a in self.arms) else {}
            rows.append(row)
        return [list(rows[0]), *(list(row.values()) for row in rows)]

    def _notes(self) -> list[str]:
        corpus, share = self.corpus, round(100 * self.signature["train_share"])
        return [
            f"{corpus['count']:,} {corpus['unit']}, {corpus['characters']:,} characters. "
            f"Mean ± standard deviation over {self.signature['repeats']} random "
            f"{share}/{100 - share} splits; paired bootstrap over {corpus['unit']}.",
            f"Signature: {self._signature()}",
        ]

    def _signature(self) -> str:
        return "|".join(f"{name}:{value}" for name, value in self.signature.items())


def _difference(value: float | None, interval: tuple[float, float] | None) -> str:
    if value is None or interval is None:
        return ""
    return f"{value:+.3f} [{interval[0]:+.3f}, {interval[1]:+.3f}]"


def _coverage(arm: ArmResult) -> str:
    return ", ".join(f"{name} {share:.1%}" for name, share in arm.coverage.items())


def _escape_markdown(cell: str) -> str:
    return re.sub(r"([\\|*_`<>&~$]|(?<=\])\()", r"\\\1", " ".join(cell.split()))


def _for_spreadsheet(value: Any) -> Any:
    """A spreadsheet would run a name such as "+rhyme" as a formula."""
    if isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@")):
        return f"'{value}"
    return round(value, 6) if isinstance(value, float) else value
