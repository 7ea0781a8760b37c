"""Generated documents of every format, with empty, unclosed and nested markup."""

import csv
import io
import json

from documents import BARE, word_file, zipped
from hypothesis import strategies as st

WORDS = st.sampled_from(
    [BARE, "學而時習之", "甲", "乙丙", "一", "", " ", "\n", "a", "。", "「", "」"]
)


def nested(leaves, shapes, words=WORDS):
    """Each shape has @ for its content. One without its end is an unclosed element."""

    def wrapped(children):
        return st.tuples(st.sampled_from(shapes), st.lists(children, max_size=3).map("".join)).map(
            lambda pair: pair[0].replace("@", pair[1])
        )

    parts = st.recursive(words | st.sampled_from(leaves), wrapped, max_leaves=6)
    return st.lists(parts, max_size=6).map("".join)


def elements(*tags):
    return [f"<{tag}>@</{tag.split()[0]}>" for tag in tags]


XHTML_LEAVES = ["<br/>", '<a class="footnote" href="#註"/>', "<sup/>", "<small/>", "<!--丁-->"]
XHTML_LEAVES += ['<img src="丁.png"/>', "<span class='pagebreak' title='1'/>", "&amp;", "<p/>"]
XHTML = elements(
    *("p", "div", "h2", "b", "small", "sup", "ruby", "rt", "li", "code", "nav", "pre"),
    *('a href="丁>"', 'a class="note"', 'span class="note"', 'p class="pagebreak"'),
)
HTML = [*XHTML, "<p>@", "<sup>@", "<a href=丁>@", "<small>@", "@</b>", "<script>a<b,'丁'</script>@"]
TEI = elements(
    *("p", "div", "head", "hi", "note", "persName", "app", "lem", "rdg", "choice", "sic", "corr"),
    *("g", "unclear", "ruby", "rt", "figure", "back", 'ref target="丁"', 'x type="note"', "title"),
)
XML_LEAVES = [
    "<lb/>",
    '<pb n="1"/>',
    "<gap/>",
    "<note/>",
    "<![CDATA[丁<戊]]>",
    "<!--丁-->",
    "&amp;",
]
MARKDOWN = ["*@*", "**@**", "[@](丁.md)", "![@](a.png)", "`@`", "~~@~~", "\n\n@\n\n", "\n# @\n"]
MARKDOWN += ["\n> @", "\n- @", "\n\n    @\n\n", "<small>@</small>", "<b>@", "\n\n[^1]: @\n\n", "[@"]
WIKI = ["{{*|@}}", "{{color|red|@}}", "{{丁|@}}", "[[丁|@]]", "[[@]]", "'''@'''", "\n==@==\n"]
WIKI += ["{{SK anchor|@}}", "-{@}-", "{{@", "<ref>@", *elements("ref", "poem", "onlyinclude", "s")]
PLAIN = ["【@】", "（@）", "〔@〕", "{{@}}", "【@", "《@》", "@\n\n"]
MANDOKU = ["(@/@)", "(@/)", "@¶\n", "\n# @\n", "\t@\n", "\n* @\n", "(@", "\n:zhu:\n@\n:END:\n"]
TEXTS = st.lists(WORDS, max_size=3).map("".join)
CELLS = st.lists(WORDS | st.sampled_from(['"', "\\", "【注文在此】"]), max_size=4).map("".join)


def _run(content, look=""):
    return f"<w:r><w:rPr>{look}</w:rPr>{content}</w:r>"


def _field(kind):
    return _run(f'<w:fldChar w:fldCharType="{kind}"/>')


_LOOKS = ["", "<w:b/>", "<w:vanish/>", '<w:vertAlign w:val="superscript"/>']
_LOOKS += ['<w:eastAsianLayout w:combine="1"/>']
_SYMBOL = '<w:sym w:char="9BE4"/>'
RUNS = st.builds(
    lambda text, shape, look: _run(shape.format(text), look),
    WORDS,
    st.sampled_from(
        ["<w:t>{}</w:t>", "<w:t>{}</w:t>", "<w:t><![CDATA[{}]]></w:t>", f"<w:t>{{}}</w:t>{_SYMBOL}"]
    ),
    st.sampled_from(_LOOKS),
)
WORD = elements("w:hyperlink", 'w:ins w:id="1"', "w:del", "w:smartTag", 'w:fldSimple w:instr="REF"')
WORD += [
    _run("<w:ruby><w:rt><w:r><w:t>丁</w:t></w:r></w:rt><w:rubyBase>@</w:rubyBase></w:ruby>"),
    _run("<w:pict><w:txbxContent><w:p>@</w:p></w:txbxContent></w:pict>"),
    f"{_field('begin')}{_run('<w:instrText>REF 丁</w:instrText>')}{_field('separate')}@{_field('end')}",
    f"{_field('begin')}@",
]
_EQUATION = _run(r"<w:instrText>EQ \* jc2 \o\ad(\s\up 9(丁),戊)</w:instrText>")
WORD_LEAVES = ["<w:r/>", _run("<w:t/>"), _run("<w:br/>"), _run("<w:tab/>"), _run(_SYMBOL)]
WORD_LEAVES += [_field("begin") + _EQUATION + _field("end")]
# A colleague's insertion never lies in another.
PARAGRAPHS = nested(WORD_LEAVES, WORD, RUNS).filter(lambda runs: runs.count("<w:ins") < 2)


def _equivalent(text):
    return f"<TextEquiv><Unicode>{text}</Unicode></TextEquiv>"


PAGE_LINES = st.builds(
    lambda word, text: f"<TextLine><Word>{_equivalent(word)}</Word>{_equivalent(text)}</TextLine>",
    WORDS,
    TEXTS,
)
ALTO_LINES = TEXTS.map(
    lambda t: f'<TextLine><String ID="丁" CONTENT="{t}" WC="1"/><SP/></TextLine>'
)
REGIONS = elements("TextRegion", 'TextRegion type="heading"', 'TextRegion type="marginalia"')
BLOCKS = elements("TextBlock", "ComposedBlock", "TopMargin")


def _epub(body):
    package = '<p><item id="a" href="1.xhtml" media-type="application/xhtml+xml"/><itemref idref="a"/></p>'
    container = '<container><rootfile full-path="a.opf"/></container>'
    page = f"<html><body><p>{BARE}</p>{body}</body></html>"
    return zipped({"META-INF/container.xml": container, "a.opf": package, "1.xhtml": page})


def _tables(delimiter):
    def table(rows):
        out = io.StringIO()
        csv.writer(out, delimiter=delimiter).writerows([("text", "跋"), (BARE, ""), *rows])
        return out.getvalue()

    return st.lists(st.tuples(CELLS, CELLS), max_size=4).map(table)


def _json(value, escaped):
    return json.dumps({"text": BARE, "b": value}, ensure_ascii=escaped)


VALUES = st.recursive(
    CELLS | st.none(),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["text", "丁"]), inner)
    ),
    max_leaves=6,
)
RECORDS = st.builds(_json, VALUES, st.booleans())


def within(shape, bodies):
    """Each has some text for sure, since a file with none is refused."""
    return bodies.map(lambda body: shape.replace("@", body))


DOCUMENTS = {
    "plain": (
        "a.txt",
        within(f"{BARE}\n" + "\n" * 2000 + "@", nested(["&KR0001;", '<pb n="丁"/>'], PLAIN)),
    ),
    "mandoku": (
        "a.txt",
        within(f"#+TITLE: 丁\n{BARE}¶\n@", nested(["<pb:丁>", "&KR0001;"], MANDOKU)),
    ),
    "html": ("a.html", within(f"<p>{BARE}</p>@", nested([*XHTML_LEAVES, "<a href='丁"], HTML))),
    "epub": ("a.epub", nested(XHTML_LEAVES, XHTML).map(_epub)),
    "tei": ("a.xml", within(f"<TEI><p>{BARE}</p><p>@</p></TEI>", nested(XML_LEAVES, TEI))),
    "xml": ("a.xml", within(f"<book><p>{BARE}</p>@</book>", nested(XML_LEAVES, TEI))),
    "docuxml": (
        "a.xml",
        within(
            f"<x><document><author>丁</author><doc_content>{BARE}@</doc_content></document></x>",
            nested(XML_LEAVES, elements("Paragraph", "PersonName", 'Udef_Class Type="note"')),
        ),
    ),
    "page": (
        "a.xml",
        within(
            f"<PcGts><TextRegion>{_equivalent(BARE)}</TextRegion>@</PcGts>",
            nested(["<TextLine/>", "<TextRegion/>"], REGIONS, PAGE_LINES),
        ),
    ),
    "alto": (
        "a.xml",
        within(
            f"<alto><TextBlock><String CONTENT='{BARE}'/></TextBlock>@</alto>",
            nested(["<TextLine/>", "<String/>"], BLOCKS, ALTO_LINES),
        ),
    ),
    "docx": (
        "a.docx",
        within(f"<w:p>{_run(f'<w:t>{BARE}</w:t>')}</w:p><w:p>@</w:p>", PARAGRAPHS).map(word_file),
    ),
    "markdown": ("a.md", within(f"{BARE}\n\n@", nested(["[^1]", "<br>", "*", "&amp;"], MARKDOWN))),
    "wikitext": ("a.wiki", within(f"{BARE}\n\n@", nested(["<br>", "{{*}}", "<ref/>"], WIKI))),
    "json": ("a.json", RECORDS),
    "jsonl": ("a.jsonl", st.lists(RECORDS, min_size=1, max_size=3).map("\n".join)),
    "csv": ("a.csv", _tables(",")),
    "tsv": ("a.tsv", _tables("\t")),
}
