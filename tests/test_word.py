"""Word files, by their formatting, fields and symbols; and what other programs make of ours."""

import io
import shutil
import subprocess
import xml.etree.ElementTree as ET

import pytest
from conftest import unmarked
from documents import BARE, BOLD, MARKED, W, run_of, segment, unzipped, word_file

from crfseg.publishing.writing import Writing

RAISED = '<w:rPr><w:vertAlign w:val="superscript"/></w:rPr>'
STYLES = (
    f'<w:style w:type="character" w:styleId="up">{RAISED}</w:style>'
    '<w:style w:type="character" w:styleId="mine"><w:basedOn w:val="up"/></w:style>'
    '<w:style w:type="character" w:styleId="z"><w:name w:val="夾注"/></w:style>'
    '<w:style w:type="paragraph" w:styleId="aside"><w:rPr><w:vanish/></w:rPr></w:style>'
)


def look(properties):
    return f"<w:rPr>{properties}</w:rPr>"


def field(code, result=None):
    begin, separate, end = (
        f'<w:r><w:fldChar w:fldCharType="{kind}"/></w:r>' for kind in ("begin", "separate", "end")
    )
    codes = "".join(f"<w:r><w:instrText>{part}</w:instrText></w:r>" for part in code.split("|"))
    return begin + codes + (separate + result if result else "") + end


def ruby(base):
    return f"<w:r><w:ruby><w:rubyPr/><w:rt>{run_of('ㄊ')}</w:rt><w:rubyBase>{run_of(base)}</w:rubyBase></w:ruby></w:r>"


def around(middle):
    return f"<w:p>{run_of('孝敬')}{middle}{run_of('動必以禮')}</w:p>"


def read(body, **options):
    return segment(word_file(body, more_styles=STYLES), "a.docx", **options)


def document(data):
    return ET.fromstring(unzipped(data)["word/document.xml"])


# Each stands for 天啟, which a mark follows.
ENCLOSED = {
    "link": '<w:hyperlink w:anchor="a">{}</w:hyperlink>'.format(
        run_of("天啟", look('<w:u w:val="single"/>'))
    ),
    "ruby": ruby("天啟"),
    "field": field(" REF a \\h ", run_of("天啟")),
    "simple field": f'<w:fldSimple w:instr="REF a">{run_of("天啟")}</w:fldSimple>',
    "symbol": run_of("天") + '<w:r><w:sym w:font="SimSun" w:char="555F"/></w:r>',
    "guide": run_of("天") + field('EQ \\* jc2 \\* "Font:宋体" \\o\\ad(\\s\\up 9(起)|,啟)'),
}


@pytest.mark.parametrize("name", ENCLOSED)
def test_links_fields_and_symbols_are_text_and_a_mark_follows_them(name):
    result = read(around(ENCLOSED[name]))
    assert result.sentences == [MARKED]
    written = unzipped(result.to_bytes())["word/document.xml"].decode()
    assert ENCLOSED[name] in written
    assert written.count("<w:r>") == around(ENCLOSED[name]).count("<w:r>") + 1
    assert written.count("<w:u ") == (name == "link")
    assert segment(result.to_bytes(), "a.docx").changes == []


@pytest.mark.parametrize(
    ("middle", "notes", "reason"),
    [
        (run_of("〔", RAISED) + run_of("一〕", RAISED), [], "number of a note"),
        (run_of("注二", look('<w:rStyle w:val="mine"/>')), [], "number of a note"),
        (run_of("待查", look("<w:vanish/>")), [], "hidden"),
        (field("PAGEREF a", run_of("三")), [], "page number"),
        (run_of("音悅", RAISED), ["音悅"], None),
        (run_of("音", look('<w:eastAsianLayout w:combine="1"/>')) * 2, ["音音"], None),
        (run_of("音悅", look('<w:rStyle w:val="z"/>')), ["音悅"], None),
    ],
)
def test_formatting_tells_what_is_not_the_main_text(middle, notes, reason):
    result = read(around(run_of("天啟") + middle))
    assert result.parsed.passages.strings() == [BARE, *notes]
    assert not reason or any(reason in where for where in result.passed_over)
    assert middle in unzipped(result.to_bytes())["word/document.xml"].decode()


def test_a_run_can_undo_what_its_style_says():
    runs = run_of("待查") + run_of(BARE, look('<w:vanish w:val="0"/>'))
    assert read(f'<w:p><w:pPr><w:pStyle w:val="aside"/></w:pPr>{runs}</w:p>').sentences == [MARKED]


def test_a_text_box_is_read_once_and_a_small_picture_is_a_character():
    box = f"<w:txbxContent><w:p>{run_of(BARE)}</w:p></w:txbxContent>"
    both = f'<w:r><m:AlternateContent xmlns:m="m"><m:Choice>{box}</m:Choice><m:Fallback>{box}</m:Fallback></m:AlternateContent></w:r>'
    picture = '<w:r><w:drawing><p:inline xmlns:p="p"><p:extent cx="{0}" cy="{0}"/></p:inline></w:drawing></w:r>'
    body = around(both + picture.format(152_400) + picture.format(2_000_000))
    assert read(body).parsed.passages.strings() == ["孝敬□動必以禮", BARE]


def test_a_file_with_macros_keeps_its_name(run, tmp_path):
    (tmp_path / "a.docm").write_bytes(word_file(f"<w:p>{run_of(BARE)}</w:p>"))
    run("punctuate", "a.docm", "-o", "b.docm", "-m", "fast")
    assert "".join(document((tmp_path / "b.docm").read_bytes()).itertext()) == MARKED


def test_tracked_changes_have_their_own_ids_and_keep_spaces():
    earlier = look('<w:b/><w:rPrChange w:id="5" w:author="A"><w:rPr/></w:rPrChange>')
    deep = f'<w:ins w:id="6" w:author="A"><w:smartTag>{run_of(BARE)}</w:smartTag></w:ins>'
    body = f"<w:p>{run_of(BARE, earlier)}</w:p><w:p>{deep}</w:p><w:p>{run_of(f'<![CDATA[{BARE}]]>')}</w:p>"
    root = document(read(body).to_bytes(track_changes=True))
    assert "".join(root.itertext()) == MARKED * 3
    ids = [e.get(f"{{{W}}}id") for e in root.iter() if e.get(f"{{{W}}}id")]
    assert len(set(ids)) == len(ids)
    assert not root.findall(f".//{{{W}}}ins//{{{W}}}ins")
    split = [text for text in root.iter(f"{{{W}}}t") if len(text.text or "") == 4]
    assert [list(text.attrib.values()) for text in split] == [["preserve"]] * 6


@pytest.fixture(scope="module")
def written():
    """What we write from a file that python-docx saved, by the name of each kind of output."""
    docx = pytest.importorskip("docx")
    made, data = docx.Document(), io.BytesIO()
    made.add_heading("卷一")
    for middle in (run_of("天啟", BOLD), *ENCLOSED.values()):
        paragraph = around(middle).replace("<w:p>", f'<w:p xmlns:w="{W}">')
        made.element.body[-1].addprevious(docx.oxml.parse_xml(paragraph))
    made.save(data)
    result = segment(data.getvalue(), "a.docx")
    return {
        "marked": result.to_bytes(),
        "tracked": result.to_bytes(track_changes=True),
        "edition": Writing(format="docx").written(result),
        "vertical": Writing(format="docx", vertical=True).written(result),
    }


def test_python_docx_opens_what_we_write(written):
    import docx

    texts = {
        k: [p.text for p in docx.Document(io.BytesIO(v)).paragraphs] for k, v in written.items()
    }
    assert texts["marked"][:3] == ["卷一", MARKED, MARKED]
    assert texts["tracked"][:3] == ["卷一", BARE, BARE]  # it reads as if they were rejected
    assert texts["edition"][-7:] == texts["vertical"][-7:] == [MARKED] * 7


def test_libreoffice_opens_what_we_write_and_we_read_what_it_saves(written, tmp_path):
    if not (program := shutil.which("soffice")):
        pytest.skip("LibreOffice is not installed")
    for name, data in written.items():
        (tmp_path / f"{name}.docx").write_bytes(data)
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    command = [program, profile, "--headless", "--convert-to", "docx", "--outdir", "saved"]
    subprocess.run([*command, *(f"{name}.docx" for name in written)], cwd=tmp_path, check=True)
    for name in written:
        result = segment((tmp_path / "saved" / f"{name}.docx").read_bytes(), "a.docx")
        assert [s for s in result.sentences if unmarked(s) == BARE] == [MARKED] * 7, name
        assert result.changes == []
