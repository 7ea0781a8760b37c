"""A page of a model's errors on a corpus."""

from collections.abc import Iterable
from html import escape
from typing import Any

import numpy as np

from ..api import ModelLike, load
from ..corpora.corpus import Corpus
from ..corpora.scoring import Score, scored_gaps
from ..options import Options
from ..plumbing.arrays import Array, to_bounds
from ..plumbing.files import PathLike
from ..tagging.calibration import THRESHOLDS, precision_recall
from ..text.characters import MARKS
from .pages import require_replaceable, save_page

MOST_SHOWN, CONTEXT = 300, 12
_NAMES = ["", *MARKS]
_ROWS_AND_COLUMNS = (
    "Rows are the edition's marks, columns the model's. 列為原本標點，欄為模型標點。"
)
_NO_TYPES = "<p>No edition here tells marks apart. 此語料不分標點種類。</p>"


def report_errors(
    corpus: Corpus, output: PathLike, model: ModelLike = None, **options: Any
) -> Score:
    """Score a model, and save a page of its errors, confusions and precision-recall curve."""
    require_replaceable(output, [])
    segmenter, corpus = load(model), corpus.punctuated()
    marks, chances = segmenter.predict(corpus, **options)
    score = segmenter.score(corpus, marks, options.get("marks"))
    gold, scored = corpus.passages.marks, scored_gaps(corpus)
    false = np.flatnonzero(scored & (marks > 0) & (gold == 0))
    missed = np.flatnonzero(scored & (marks == 0) & (gold > 0))
    figures = {
        name.replace("_", " "): value
        for name, value in score.as_dict().items()
        if value is not None
    }
    typed = scored & corpus.typed_mask()
    confusions = _confusions(gold[typed], marks[typed]) if typed.any() else _NO_TYPES
    parts = {
        "Scores 分數": _table(figures, [[f"{value:.4f}" for value in figures.values()]]),
        "Precision and recall 精確率與召回率": _curve(
            *precision_recall(chances[scored], gold[scored] > 0), score
        ),
        "Confusions 標點混淆": f"<p>{_ROWS_AND_COLUMNS}</p>{confusions}",
        f"False breaks 誤斷: {len(false):,}": _in_context(
            corpus, false[np.argsort(-chances[false])], marks, chances, "del"
        ),
        f"Missed breaks 漏斷: {len(missed):,}": _in_context(
            corpus, missed[np.argsort(chances[missed])], gold, chances, "ins"
        ),
    }
    threshold = segmenter.threshold(
        Options(**{k: v for k, v in options.items() if k != "progress"})
    )
    names = list(
        dict.fromkeys(str(d.fields.get("work") or d.fields.get("id", "")) for d in corpus.documents)
    )
    named = segmenter.card.get("name") or (model if isinstance(model, str) else segmenter.digest())
    corpora = ", ".join(names[:5]) + ", …" * (len(names) > 5)
    about = f"Corpus 語料: {corpora} · Model 模型: {named} · Threshold 閾值: {threshold:g}"
    links = "".join(f'<a href="#p{number}">{title}</a>' for number, title in enumerate(parts))
    sections = (
        f'<h2 id="p{n}">{title}</h2>\n{part}\n' for n, (title, part) in enumerate(parts.items())
    )
    heading = f"<nav>{links}</nav>\n<h1>Errors 錯誤</h1>\n<p>{escape(about)}</p>\n"
    save_page(output, "Errors", f'<body class="errors">\n{heading}{"".join(sections)}</body>\n')
    return score


def _table(header: Iterable[str], rows: Iterable[Iterable[str]]) -> str:
    """The cells are HTML."""
    lines = ["".join(f"<th>{name}</th>" for name in header)]
    lines += ["".join(f"<td>{cell}</td>" for cell in row) for row in rows]
    table = "\n".join(f"<tr>{line}</tr>" for line in lines)
    return f'<div class="table"><table>{table}</table></div>'


def _confusions(gold: Array, marks: Array) -> str:
    size, names = len(_NAMES), ["none", *MARKS]
    counts = np.bincount(gold.astype(int) * size + marks, minlength=size * size).reshape(size, size)
    rows = (
        [
            names[row],
            *(
                f'<span class="{"right" * (row == column)}">{n:,}</span>'
                for column, n in enumerate(counts[row])
            ),
        ]
        for row in range(size)
    )
    return _table(["", *names], rows)


def _in_context(corpus: Corpus, gaps: Array, marks: Array, chances: Array, tag: str) -> str:
    passages, starts = corpus.passages, to_bounds(corpus.lengths)

    def edited(start: int, end: int) -> str:
        return escape(
            "".join(
                chr(passages.codes[at]) + _NAMES[passages.marks[at]] for at in range(start, end)
            )
        )

    def row(gap: int) -> list[str]:
        passage, document = (
            int(np.searchsorted(edges, gap, side="right")) for edges in (passages.bounds, starts)
        )
        start, end = (
            max(passages.bounds[passage - 1], gap - CONTEXT),
            min(passages.bounds[passage], gap + 1 + CONTEXT),
        )
        around = f"{edited(start, gap)}{escape(chr(passages.codes[gap]))}"
        around += f"<{tag}>{_NAMES[marks[gap]]}</{tag}>{edited(gap + 1, end)}"
        name = corpus.documents[document - 1].fields.get("id", document)
        return [
            escape(str(name)),
            f"{chances[gap]:.2f}",
            f'<div class="context" lang="zh">{around}</div>',
        ]

    note = f"<p>The {min(len(gaps), MOST_SHOWN)} surest. 把握最大者在前。</p>"
    return note + _table(
        ["document 文獻", "probability 機率", ""], map(row, gaps[:MOST_SHOWN].tolist())
    )


def _curve(precision: Array, recall: Array, score: Score) -> str:
    def place(recall: float, precision: float) -> tuple[float, float]:
        return round(60 + 400 * recall, 1), round(310 - 300 * precision, 1)

    def label(x: float, y: float, text: object) -> str:
        return f'<text x="{x}" y="{y}">{text}</text>'

    def dot(x: float, y: float, radius: int, colour: str) -> str:
        return f'<circle cx="{x}" cy="{y}" r="{radius}" fill="{colour}"/>'

    parts = [
        label(260, 348, "recall"),
        f'<g transform="rotate(-90)">{label(-160, 14, "precision")}</g>',
    ]
    for tick in np.linspace(0, 1, 6).round(1).tolist():
        x, y = place(tick, tick)
        parts += [
            f'<path d="M{x} 10V310M60 {y}H460" stroke="#d9d2c3"/>',
            label(x, 328, tick),
            label(42, y + 4, tick),
        ]
    known = np.flatnonzero(precision)
    points = " ".join("{},{}".format(*place(recall[at], precision[at])) for at in known)
    parts.append(f'<polyline points="{points}" fill="none" stroke="#1857a8" stroke-width="2"/>')
    for at in known[np.isin(THRESHOLDS[known], (0.1, 0.3, 0.7, 0.9))]:
        x, y = place(recall[at], precision[at])
        parts += [dot(x, y, 3, "#1857a8"), label(x - 14, y + 16, THRESHOLDS[at])]
    parts.append(dot(*place(score.recall, score.precision), 5, "#b3231b"))
    frame = '<svg viewBox="0 0 480 355" text-anchor="middle" font-size="12" role="img">'
    return f"{frame}{''.join(parts)}</svg><p>The large dot is the threshold. 大點為所用閾值。</p>"
