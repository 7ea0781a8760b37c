"""Measure the reader: gold text in many layouts, headings, existing marks, encodings."""

import re
from collections import Counter
from itertools import pairwise

import numpy as np
from data import DEV_SETS, parser

import crfseg
from crfseg.formats.opening.encoding import decode

WIDTH, PAGE, SHORT_PARAGRAPH, SAMPLES = 20, 9, 25, 300
HONOURED = re.compile("(?=皇|聖|圣|詔|诏|天子|太宗|高祖)")
RAISED_WORDS = re.compile(
    "(?=皇[上帝太恩]|(?<!皇)太[祖宗后]|[聖圣][恩旨德主朝]|天[子恩顏颜]|[詔诏]|陛下|朝廷|高[祖宗]|先帝|"
    "宗[廟庙]|社稷|山陵|[國国][朝家]|今上|乘[輿舆]|至尊|[闕阙]下|御[製制筆笔]|[仁神真世]宗)"
)


def cut(text, first=WIDTH, rest=WIDTH):
    return [text[:first], *(text[start : start + rest] for start in range(first, len(text), rest))]


def wrapped(paragraphs):
    return [line for paragraph in paragraphs for line in cut(paragraph)]


def hanging(paragraph, indent):
    first, *rest = cut(paragraph, rest=WIDTH - indent)
    return [first, *("　" * indent + line for line in rest)]


def raised(paragraphs, indent, words=HONOURED):
    parts = (part for paragraph in paragraphs for part in words.split(paragraph) if part)
    return [line for part in parts for line in hanging(part, indent)]


def mandoku(lines):
    pages = (
        f"<pb:KR_001-{n}a>¶\n" * (n % PAGE == 0) + f"{line}¶\n" for n, line in enumerate(lines)
    )
    return "#+TITLE: 某集\n" + "".join(pages)


LAYOUTS = {
    "a paragraph a line": "\n".join,
    "wrapped": lambda ps: "\n".join(wrapped(ps)),
    "wrapped, first lines indented": lambda ps: "\n".join(wrapped(f"　　{p}" for p in ps)),
    "double-spaced": lambda ps: "\n\n".join(wrapped(ps)),
    "every line indented": lambda ps: "\n".join(f"　　{line}" for line in wrapped(ps)),
    "form feeds": lambda ps: "\n".join(
        "\f" * (n % PAGE == 0) + line for n, line in enumerate(wrapped(ps))
    ),
    "raised honorifics": lambda ps: "\n".join(raised(ps, 0)),
    "a space before honorifics": lambda ps: "\n".join(HONOURED.sub("　", p) for p in ps),
    "spaces between items": lambda ps: "\n".join(
        "　".join(ps[start : start + 5]) for start in range(0, len(ps), 5)
    ),
    "Mandoku": lambda ps: mandoku(wrapped(ps)),
    "Mandoku, raised honorifics": lambda ps: mandoku(raised(ps, 1)),
    "Mandoku, hanging and flush": lambda ps: mandoku(
        line for n, p in enumerate(ps) for line in hanging(p, n % 2)
    ),
}


def layouts(data, model, split):
    corpus = data.read(["epitaphs-tang"], split)
    paragraphs = corpus.passages.strings()
    for name, dress in LAYOUTS.items():
        print(
            f"{name}: {crfseg.Score.compare(corpus, model.segment(dress(paragraphs)).marks).f1:.4f}"
        )
    passages = corpus.passages
    starts = passages.bounds[:-1][passages.lengths > WIDTH + 4]
    ends = np.minimum(starts + 2 * WIDTH - 4, passages.bounds[1:][passages.lengths > WIDTH + 4])
    pieces = passages.spans(starts, ends)
    pieces = crfseg.Corpus(pieces, corpus.documents[:1], np.array([0, pieces.count]))
    for name, width in (("one line", 2 * WIDTH), ("two lines", WIDTH)):
        results = model.segment(["\n".join(cut(p, width)) for p in pieces.passages.strings()])
        marks = np.concatenate([result.marks for result in results])
        print(f"files of {name}: {crfseg.Score.compare(pieces, marks).f1:.4f}")


def headings(data, model, split):
    listed = (data.folder / "corpora" / f"headings.{split}.txt").read_text("utf-8").split()
    paragraphs = data.read(["books", "genres"], split).passages.strings()
    step, lines = len(paragraphs) // len(listed), []
    for number, paragraph in enumerate(paragraphs):
        if number % step == 0 and number // step < len(listed):
            lines.append((listed[number // step], True))
        lines.append((paragraph, False))
    output = model.segment("\n".join(line for line, _ in lines)).text.split("\n")
    pairs = list(zip(lines, output, strict=True))
    untouched = [line == out for (line, is_heading), out in pairs if is_heading]
    closed = [
        out[-1] in crfseg.MARKS
        for (line, is_heading), out in pairs
        if not is_heading and len(line) <= SHORT_PARAGRAPH
    ]
    print(f"headings untouched: {np.mean(untouched):.3f} of {len(untouched)}")
    print(f"short paragraphs with a closing mark: {np.mean(closed):.3f} of {len(closed)}")


def honorifics(data, model, split):
    """How often a line that was cut to raise a word ends in a mark that the edition lacks."""
    corpus = data.read(["epitaphs-tang", "epitaphs-later", "books", "genres"], split)
    paragraphs, pieces = corpus.passages.strings(), []
    for number, paragraph in enumerate(paragraphs):
        if RAISED_WORDS.search(paragraph, 1):
            pieces.append(np.arange(number, min(number + 3, len(paragraphs))))
    dresses = {
        "columns": lambda ps: "\n".join(raised(ps, 0, RAISED_WORDS)),
        "Mandoku, hanging": lambda ps: mandoku(raised(ps, 1, RAISED_WORDS)),
        "unwrapped": lambda ps: "\n".join(filter(None, RAISED_WORDS.split("\n".join(ps)))),
    }
    parts = [corpus.passages.take(piece) for piece in pieces[:: len(pieces) // SAMPLES + 1]]
    for name, dress in dresses.items():
        results = model.segment([dress(part.strings()).replace("\n\n", "\n") for part in parts])
        false = []
        for part, result in zip(parts, results, strict=True):
            gaps = [
                found.start() - 1 for found in RAISED_WORDS.finditer("".join(part.strings()), 1)
            ]
            false += [result.marks[gap] > 0 for gap in gaps if not part.break_mask()[gap]]
        print(f"{name}: a false mark at {np.mean(false):.3f} of {len(false)} raised words")


def existing(data, model, split):
    texts, rng = data.texts("genres", split), np.random.default_rng(0)
    marks = sum(text.count(mark) for text in texts for mark in crfseg.MARKS)
    thinned = [
        "".join(c for c in text if c not in crfseg.MARKS or rng.random() > 1 / 3) for text in texts
    ]
    for unit, join in (("a file a record", list), ("one file", lambda ts: ["\n".join(ts)])):
        whole, part = model.segment(join(texts)), model.segment(join(thinned))
        added = sum(len(result.changes) for result in whole)
        gold, left = (np.hstack([r.parsed.passages.marks for r in rs]) > 0 for rs in (whole, part))
        restored = np.hstack([result.marks for result in part])[gold & ~left] > 0
        print(f"{unit}: {1000 * added / marks:.1f} added to 1,000; {restored.mean():.3f} restored")


def given_out(data, model, split):
    """An editor who stopped: the last three clauses of every paragraph have no marks."""
    corpus = data.read(["genres"], split)
    passages, marks = corpus.passages, corpus.passages.marks.copy()
    for start, end in pairwise(passages.bounds):
        own = start + np.flatnonzero(marks[start:end])
        marks[own[-3:] if len(own) > 8 else []] = 0
    signs = np.array(["", *crfseg.MARKS])[marks]
    pairs = np.strings.add(list("".join(passages.strings())), signs)
    result = model.segment("\n".join(map("".join, np.split(pairs, passages.bounds[1:-1]))))
    lost = (passages.marks > marks) & ~np.isin(np.arange(passages.size), passages.lasts)
    print(f"marks that give out: {(result.marks[lost] > 0).mean():.3f} restored")


def encodings(data, _model, split):
    """Samples of 30 characters from every set, in both scripts, less what an encoding lacks."""
    import opencc

    rng, converters = np.random.default_rng(0), [opencc.OpenCC(way) for way in ("s2t", "t2s")]
    for encoding in ("gbk", "cp950", "cp949", "euc_jp", "shift_jis"):
        counts = Counter()
        for name in DEV_SETS:
            whole = "".join(data.read([name], split).passages.strings())
            for number, start in enumerate(rng.integers(len(whole) - 90, size=SAMPLES)):
                text = converters[number % 2 * (encoding == "gbk")].convert(
                    whole[start : start + 90]
                )
                text = text.encode(encoding, "ignore").decode(encoding)[:30]
                try:
                    counts[name, "right" if decode(text.encode(encoding)) == text else "wrong"] += 1
                except crfseg.CrfsegError:
                    counts[name, "refused"] += 1
        right, wrong = ([counts[name, kind] for name in DEV_SETS] for kind in ("right", "wrong"))
        print(f"{encoding}: read rightly {right}, misread {sum(wrong)}, of {SAMPLES} from each set")


PARTS = {
    part.__name__: part for part in (layouts, headings, honorifics, existing, given_out, encodings)
}

if __name__ == "__main__":
    arguments = parser(__doc__)
    arguments.add_argument("--part", choices=PARTS, action="append")
    arguments.add_argument("--model", default="default")
    arguments.add_argument("--split", choices=["dev", "test"], default="test")
    options = arguments.parse_args()
    for part in options.part or PARTS:
        PARTS[part](options.data, crfseg.load(options.model), options.split)
