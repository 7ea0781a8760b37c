"""On random corrections, a page shows and exports just what Python does, in every format."""

import base64
import json
import random
from dataclasses import replace

import pytest
import test_formats
from deciding import accepting, decision, signs_nest
from documents import DRESSES, inline, run_of, segment, unzipped, word_file

import crfseg
from crfseg.corrections.applying import applied
from crfseg.corrections.decisions import MARK_NAMES, Decision
from crfseg.corrections.nest import to_list
from crfseg.corrections.record import Record
from crfseg.corrections.sheet import Sheet
from crfseg.formats.catalogue import FORMATS
from crfseg.review.page_data import record_data
from crfseg.text.kinds import KINDS, TITLES

PARAGRAPHS = [
    "太宗問魏徵曰何謂為明君暗君徵對曰按漢書云君之所以明者兼聽也其所以暗者偏信也",
    "子曰「詩云『如切如磋如琢如磨』」又讀《論語》與《孟子》而歎曰「《易》其至矣乎」遂終身不仕",
    "𠮷甫諱啓（啟）字子開（一作子明）河東人也（阙）少好學……年十五，舉進士。何也？！後卒於官",
    "某集卷一",
    "「孝敬天啟，動必以禮」，君子務本本立而道生",
]
WIKITEXT = "==卷一==\n[[太宗]]問[[魏徵|徵曰]]何謂'''為明'''君{{*|一作暗君}}徵-{zh-hans:对曰;zh-hant:對曰}-按[[漢書,卷一]]云<ref>見注</ref>君之&#x3002;所以{{ul|明者}}兼聽也"
LINK = f'<w:hyperlink w:anchor="a">{run_of("{first}")}</w:hyperlink>{run_of("{rest}")}'
LINKED = inline(PARAGRAPHS[0], 4, LINK, run_of("{}"), LINK.replace(run_of("{rest}"), "") * 2)
PAGE_LINE = "<TextLine><TextEquiv><Unicode>{}</Unicode></TextEquiv></TextLine>"
ALTO_LINE = '<TextLine><String CONTENT="{}"/></TextLine>'


def regions(line, tag):
    return "".join(f"<{tag}>{inline(paragraph, 12, line)}</{tag}>" for paragraph in PARAGRAPHS)


SOURCES = {name: (dress(PARAGRAPHS, 3), {}) for name, dress in DRESSES.items()} | {
    "a.txt": ("\ufeff" + "\r\n\r\n".join(PARAGRAPHS), {}),
    "links.wiki": (WIKITEXT, {}),
    "links.docx": (word_file(f"<w:p>{LINKED}</w:p>", run_of(PARAGRAPHS[4])), {}),
    "page.xml": (f"<PcGts><Page>{regions(PAGE_LINE, 'TextRegion')}</Page></PcGts>", {}),
    "alto.xml": (
        f"<alto><Layout><Page>{regions(ALTO_LINE, 'TextBlock')}</Page></Layout></alto>",
        {},
    ),
    "kanripo.txt": test_formats.mandoku(PARAGRAPHS, 20, "\n"),
    "tei.xml": test_formats.tei(PARAGRAPHS, 7, "\n"),
    "a.csv": test_formats.table(PARAGRAPHS, 1, "\r\n"),
    "a.tsv": test_formats.tsv(PARAGRAPHS, 2, "\n"),
    "a.jsonl": test_formats.json_lines(PARAGRAPHS, 1, "\n"),
    "replaced.txt": ("\n\n".join(PARAGRAPHS), {"existing": "replace", "quotes": "curly"}),
    "retyped.txt": ("\n\n".join(PARAGRAPHS).replace("，", "。"), {"existing": "retype"}),
}
EXPORT = """async (records) => Promise.all(records.map(async (record) => {
  const edition = new Edition(reader.sheet, record, null);
  const file = new Blob([asFile(data.source, exportedSource(edition), data.archive)]);
  const ids = (decisions) => decisions.map(({ id }) => id).sort();
  return [(await file.bytes()).toBase64(), edition.standing.spans, ids(edition.standing.conflicts), ids(edition.aside)];
}))"""


def random_record(sheet, rng):
    size, bounds, made = sheet.draft.size, sheet.result.parsed.passages.bounds.tolist(), []
    kinds, own = [kind.name for kind in KINDS.values()], to_list(sheet.result.spans)

    def span():
        first = rng.randrange(size)
        return rng.choice(kinds), first, min(first + rng.choice([0, 1, 2, 3, 5, 9, 20]), size - 1)

    for _ in range(rng.choice([3, 20, 80])):
        gap, passage = rng.randrange(size), rng.randrange(len(bounds) - 1)
        first, last = bounds[passage], bounds[passage + 1] - 1
        marks = "".join(rng.choice("......0125") for _ in range(first, last + 1))
        known = rng.choice(own) if own else (0, gap, gap)
        entry = rng.choices(
            [
                ("mark", gap, gap, rng.choice([*MARK_NAMES, "。", "："])),
                (*span(), rng.random() < 0.9),
                (kinds[known[0]], *known[1:], False),
                ("heading", first, last, rng.random() < 0.5),
                ("checked", first, last, accepting(marks, [span() for _ in range(9)])),
                ("threshold", 0, 0, {"from": 500, "to": rng.randrange(5, 995)}),
            ],
            [20, 14, 1, 1, 1, 1],
        )[0]
        whose = {"author": rng.choice("ab"), "distance": rng.randrange(2)}
        made.append(Decision.read(decision(sheet.draft.digest, *entry, **whose)))
    return Record({each.id: each for each in made})


def compare(page, name, source, options):
    result = segment(source, name, **options)
    sheet = Sheet.of(crfseg.load("fast"), result, crfseg.Options(**options), None)
    rng = random.Random(name)
    records = [Record(), *(random_record(sheet, rng) for _ in range(30))]
    sent = json.dumps([record_data(record, sheet.draft) for record in records])
    shown = page.evaluate(f"(sent) => ({EXPORT})(JSON.parse(sent))", sent)
    read = unzipped if result.file.archive else bytes.decode
    assert read(base64.b64decode(shown[0][0])) == read(result.to_bytes())
    for record, (file, spans, conflicts, aside) in zip(records, shown, strict=True):
        made = applied(sheet, record)
        assert read(base64.b64decode(file)) == read(made.result.to_bytes())
        assert sorted(spans) == sorted(
            [KINDS[k].name, a, b] for k, a, b in to_list(made.result.spans)
        )
        assert [conflicts, aside] == [sorted(d.id for d in some) for some in made[2:]]
        assert signs_nest(made.result.running_with_marks()[0])


def test_no_format_is_left_out():
    found = {
        segment(source, name, marks="full", **own).file.format.name
        for name, (source, own) in SOURCES.items()
    }
    assert found == set(FORMATS)


@pytest.mark.parametrize("name", SOURCES)
def test_the_page_exports_what_python_writes(open_page, name):
    source, options = SOURCES[name][0], SOURCES[name][1] | {"marks": "full"}
    compare(open_page(name, source, **options), name, source, options)


def test_so_it_does_with_kinds_that_have_no_signs(open_page, monkeypatch):
    for name in ("ship", "horse"):
        row = replace(KINDS[TITLES], name=name, letter="v", layer=2, holds_marks=False, signs=None)
        monkeypatch.setitem(KINDS, len(KINDS), row)
    source, options = SOURCES["a.txt"][0], {"marks": "typed"}
    compare(open_page("a.txt", source, **options), "a.txt", source, options)
