"""Conditions that Windows has by its documentation, each played here."""

import errno
import io
import os
import stat
from pathlib import Path

import pytest

import crfseg
from crfseg.formats.opening.folders import read_stream
from crfseg.plumbing.files import database_address, is_same, replacing

BARE = "孝敬天啟動必以禮"


class Console(io.RawIOBase):
    def __init__(self, data):
        self.data = io.BytesIO(data)

    def readable(self):
        return True

    def readinto(self, buffer):
        if len(buffer) > 32 * 1024 * 1024:
            raise ValueError("cannot read more than 33554432 bytes")
        return self.data.readinto(buffer)


def test_the_console_is_read_a_little_at_a_time():
    data = BARE.encode() * 100_000
    assert read_stream(io.BufferedReader(Console(data))) == data


@pytest.fixture
def no_file_numbers(monkeypatch):
    real = os.stat

    def without_number(*arguments, **options):
        fields = list(real(*arguments, **options))
        fields[stat.ST_INO] = 0
        return os.stat_result(fields)

    monkeypatch.setattr(os, "stat", without_number)


def test_files_are_told_apart_on_a_drive_that_does_not_number_them(tmp_path, no_file_numbers):
    raw, out = tmp_path / "raw", tmp_path / "out"
    for path in (raw / "a.txt", raw / "inner" / "b.txt"):
        path.parent.mkdir()
        path.write_text(BARE, encoding="utf-8")
    assert raw.stat().st_ino == 0
    assert (is_same(raw, raw / "inner"), is_same(raw, raw / "inner" / "..")) == (False, True)
    assert crfseg.punctuate_files(raw, out, "fast", jobs=1).written == 2
    assert crfseg.punctuate_files(raw, out, "fast", jobs=1).unchanged == 2
    with pytest.raises(crfseg.CrfsegError, match="also an input"):
        crfseg.punctuate_files(raw / "a.txt", raw / "inner" / ".." / "a.txt", "fast", force=True)


@pytest.fixture
def read_only_is_binding(monkeypatch):
    """A read-only file cannot be written, deleted or replaced, even by its owner."""

    def guard(name, changed):
        real = getattr(Path, name)

        def guarded(path, *arguments, **options):
            target = changed(path, *arguments)
            if target and target.exists() and not target.stat().st_mode & stat.S_IWRITE:
                raise PermissionError(errno.EACCES, "Access is denied", str(target))
            return real(path, *arguments, **options)

        monkeypatch.setattr(Path, name, guarded)

    guard("open", lambda path, mode="r", *_: "w" in mode and path)
    guard("unlink", lambda path: path)
    guard("replace", lambda _, target: target)


def test_a_read_only_partial_file_is_cleared_away(tmp_path, read_only_is_binding):
    (tmp_path / ".a.txt.partial").touch(0o444)
    with replacing(tmp_path / "a.txt") as file:
        file.write(b"new")
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == {"a.txt": b"new"}


def test_a_read_only_output_is_named_and_leaves_nothing_behind(tmp_path, read_only_is_binding):
    (tmp_path / "a.txt").touch(0o444)
    with pytest.raises(PermissionError) as refusal, replacing(tmp_path / "a.txt") as file:
        file.write(b"new")
    assert refusal.value.filename == str(tmp_path / "a.txt")
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == {"a.txt": b""}


def test_a_database_on_a_network_share_has_a_valid_address():
    assert database_address("file://server/share/a.db") == "file:////server/share/a.db?mode=ro"
    assert database_address("file:///C:/a.db") == "file:///C:/a.db?mode=ro"
