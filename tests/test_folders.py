"""What the command does with a book, and with a folder of several kinds of file."""

from documents import BARE, MARKED

import crfseg


def fill(folder, files):
    folder.mkdir()
    for name, text in files.items():
        (folder / name).write_text(text, encoding="utf-8")


def test_a_column_is_for_the_tables_and_other_text_in_them_is_reported(run, tmp_path):
    fill(tmp_path / "raw", {"a.csv": f"甲,乙\n{BARE},{BARE}\n", "b.txt": BARE})
    done = run("punctuate", "raw", "-o", "out", "--column", "乙", "-m", "fast")
    assert "a.csv: passed over 8 characters in other columns" in done.stderr
    assert (tmp_path / "out/b.txt").read_text(encoding="utf-8") == MARKED
    assert crfseg.read_corpus(tmp_path / "out", column="乙").passages.strings() == [BARE, BARE]


def test_a_book_has_its_title_its_model_and_only_its_chapters(run, tmp_path):
    fill(tmp_path / "raw", {"1.txt": BARE, "Readme.org": "* 目次"})
    run("punctuate", "raw", "--book", "-o", "raw/old.docx", "-m", "fast")
    run("punctuate", "raw", "--book", "-o", "a.html", "--title", "某集", "-m", "fast")
    page = (tmp_path / "a.html").read_text(encoding="utf-8")
    assert ("<title>某集</title>" in page, "the model fast" in page) == (True, True)
    assert (page.count(MARKED), "目次" in page) == (1, False)


def test_marks_that_give_out_are_filled_in():
    rest = "子曰巧言令色鮮矣仁"
    assert "曰：" in crfseg.punctuate(MARKED * 12 + rest, "fast")
