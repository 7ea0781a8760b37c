"""PAGE XML and ALTO: the lines of a region are one text."""

import pytest
from documents import BARE, MARKED, cut, running, segment


def equivalent(text, index=""):
    return f"<TextEquiv {index}><Unicode>{text}</Unicode></TextEquiv>"


def line(text, more=""):
    return f'<TextLine {more}>\n<Coords points="0,0 9,9"/>\n{equivalent(text)}</TextLine>'


def page(*regions):
    return f'<?xml version="1.0"?>\n<PcGts xmlns="x"><Page imageFilename="C:\\scans\\012a.tif">{"".join(regions)}</Page></PcGts>'


def region(content, more=""):
    return f"<TextRegion {more}>{content}</TextRegion>"


def alto(*blocks):
    return f'<alto><Tags><OtherTag ID="t" LABEL="MarginTextZone"/></Tags><Page PHYSICAL_IMG_NR="7">{"".join(blocks)}</Page></alto>'


def block(*lines, more=""):
    strings = ("<SP/>".join(f'<String CONTENT="{c}" WC="0.9"/>' for c in each) for each in lines)
    return f"<TextBlock {more}>{''.join(f'<TextLine>{s}</TextLine>' for s in strings)}</TextBlock>"


@pytest.mark.parametrize("width", [1, 3, 8])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_regions_lines_are_one_text_however_it_was_saved(width, encoding):
    lines = cut(BARE, width)
    for source, label in (
        (page(*[region("".join(map(line, lines)))] * 2), "012a"),
        (alto(*[block(*lines)] * 2), "7"),
    ):
        data = source.replace("\n", "\r\n").encode(encoding)
        result = segment(data, "a.xml")
        assert [(row["page"], row["text"]) for row in result.rows()] == [(label, MARKED)] * 2
        assert (result.remark, segment(result.to_bytes(), "").changes) == ("", [])


def test_a_text_that_is_there_at_several_levels_is_read_once():
    words = "".join(f"<Word>{equivalent(c)}</Word>" for c in BARE)
    versions = equivalent("孝敬夭啟", 'index="2"') + equivalent(BARE, 'index="1"')
    regions = (
        region(f"<TextLine>{words}{versions}</TextLine>{equivalent(BARE)}"),
        region(f"<TextLine>{words}{equivalent('')}</TextLine>"),
        region(f"<TextLine/>{equivalent(BARE)}"),
    )
    result = segment(page(*regions), "a.xml")
    assert result.sentences == [MARKED] * 3
    assert result.passed_over == {"in another reading or copy of the text": 20}


def test_the_types_of_regions_and_lines():
    small = 'custom="readingOrder {index:1;} structure {type:commentary;}"'
    regions = (
        region(line("某集卷一"), 'type="header"'),
        region(line(BARE), 'type="heading"'),
        region(
            line("孝 敬 天")
            + line("孝敬天啟", small)
            + line("動必以禮", small)
            + line("啟動必以禮")
        ),
    )
    rows = segment(page(*regions), "a.xml").rows()
    assert [(row["kind"], row["text"]) for row in rows] == [
        ("heading", BARE),
        ("text", MARKED),
        ("note", MARKED),
    ]
    source = alto(
        f"<TopMargin>{block('卷一')}</TopMargin>", block(BARE, more='TAGREFS="t"'), block(BARE)
    )
    assert [row["kind"] for row in segment(source, "a.xml").rows()] == ["note", "text"]


def test_the_user_can_say_that_each_line_is_a_paragraph():
    assert running(alto(block(BARE, BARE)), "a.xml", lines="paragraphs") == [BARE, BARE]
