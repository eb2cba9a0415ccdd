import json
import os
import subprocess
import sys
import warnings
from pathlib import Path

import pytest

from course_lib.files import (
    EncodingGuessWarning,
    decode_text,
    find_unchanged_outputs,
    format_csv,
    make_file_names,
    write_atomically,
    write_outputs,
)

PRICES = "item,price\ntea,£2\nsoup,€5\n"


def read_visible_files(directory):
    paths = [path for path in directory.rglob("[!.]*") if path.is_file()]
    return {path.relative_to(directory).as_posix(): path.read_text() for path in paths}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32"])
@pytest.mark.parametrize("text", [PRICES, "plain", "é"])
def test_unicode_is_decoded_without_a_warning(text, encoding):
    with warnings.catch_warnings(action="error"):
        assert decode_text(text.encode(encoding)) == text
        assert decode_text(text.encode(encoding), "cp1250") == text


@pytest.mark.parametrize(
    ("data", "expected_line"),
    [
        (PRICES.encode("cp1252"), "tea,£2"),
        ("city\nŁódź\n".encode("cp1250"), "£ódŸ"),
        ("да\n".encode("cp1251"), "äà"),
        ("café\n".encode() + b"\x81", "cafÃ©"),
        (b"x" * 500 + b"\xe9", "xé"),
    ],
)
def test_an_assumed_encoding_is_reported_once(data, expected_line):
    with pytest.warns(EncodingGuessWarning, match="a.csv .*encoding=.*--encoding") as caught:
        assert expected_line in decode_text(data, source_name="a.csv")
    (message,) = [str(warning.message) for warning in caught]
    assert expected_line in message
    assert "\n" not in message


@pytest.mark.parametrize(
    ("text", "encoding"), [("Łódź", "cp1250"), ("abc", "utf-16-le"), ("日本", "iso-2022-jp")]
)
def test_a_named_encoding_is_used(text, encoding):
    with warnings.catch_warnings(action="error"):
        assert decode_text(text.encode(encoding), encoding) == text


@pytest.mark.parametrize("encoding", ["utf-8", "unknown"])
def test_a_wrong_encoding_is_named(encoding):
    with pytest.raises(ValueError, match=f"a.txt with encoding='{encoding}'"):
        decode_text(b"caf\xe9", encoding, "a.txt")


def test_csv_has_a_byte_order_mark_and_no_formulas():
    text = format_csv(["a", "=b"], [["=1+1", -2], ["\t@x", None], ["a,b", "-"]])
    assert text.splitlines() == ["\ufeffa,'=b", "'=1+1,-2", "'\t@x,", '"a,b",\'-']


def test_file_names_are_valid_and_distinct():
    expected = {
        "Con": "Con_.html",
        "Ben": "Ben.html",
        "ben": "ben-2.html",
        "../a:b": "___a_b.html",
        "": "_.html",
        "Zoe\u0308": "Zoë.html",
        "Zoë": "Zoë-2.html",
        "अनिल": "अनिल.html",
        "x" * 300: "x" * 50 + ".html",
    }
    assert make_file_names(expected, ".html") == expected
    assert make_file_names(reversed(expected), ".html") == expected


def test_a_failed_write_changes_nothing(tmp_path):
    write_atomically(tmp_path, {"first": "old"})
    (tmp_path / "second").mkdir()
    with pytest.raises(ValueError, match="is a directory"):
        write_atomically(tmp_path, {"first": "new", "second": "new"})
    with pytest.raises(OSError):
        write_atomically(tmp_path, {"first": "new", "first/child": "new"})
    assert (tmp_path / "first").read_text() == "old"
    assert sorted(path.name for path in tmp_path.iterdir()) == ["first", "second"]


def test_staging_directories_are_removed_unless_their_process_is_running(tmp_path):
    script = (
        "import os, pathlib, sys; from course_lib.files import write_atomically;"
        "os.replace = lambda *paths: os._exit(1);"
        "write_atomically(pathlib.Path(sys.argv[1]), {'a': 'text'})"
    )
    subprocess.run([sys.executable, "-c", script, tmp_path], check=False)
    assert len(list(tmp_path.glob(".writing-*"))) == 1
    concurrent_directory = tmp_path / f".writing-{os.getpid()}-abc"
    concurrent_directory.mkdir()
    write_atomically(tmp_path, {"a": "text"})
    assert list(tmp_path.glob(".writing-*")) == [concurrent_directory]


def test_unchanged_outputs_are_replaced_or_removed(tmp_path):
    write_outputs(tmp_path, {"a.csv": "1", "pages/ann.html": "1", "b": "1"}, "grade")
    write_outputs(tmp_path, {"report.html": "1"}, "topics")
    report = write_outputs(tmp_path, {"a.csv": "2"}, "grade", keep=["b"])
    assert (report.paths, report.messages) == ({"a.csv": tmp_path / "a.csv"}, [])
    assert read_visible_files(tmp_path) == {"a.csv": "2", "b": "1", "report.html": "1"}


@pytest.mark.parametrize("has_earlier_run", [False, True])
def test_a_users_file_is_kept_and_copies_do_not_accumulate(tmp_path, has_earlier_run):
    if has_earlier_run:
        write_outputs(tmp_path, {"a.csv": "0"}, "grade")
    (tmp_path / "a.csv").write_text("edited")
    assert find_unchanged_outputs(tmp_path, "grade") == {}
    for content in "123":
        report = write_outputs(tmp_path, {"a.csv": content}, "grade")
        assert read_visible_files(tmp_path) == {"a.csv": "edited", "a-2.csv": content}
        assert "a-2.csv" in report.messages[0]
    assert find_unchanged_outputs(tmp_path, "grade") == {"a.csv": tmp_path / "a-2.csv"}
    (tmp_path / "a.csv").unlink()
    write_outputs(tmp_path, {"a.csv": "4"}, "grade")
    assert read_visible_files(tmp_path) == {"a.csv": "4"}


def test_a_changed_output_that_is_no_longer_produced_is_kept(tmp_path):
    write_outputs(tmp_path, {"ann.html": "1"}, "grade")
    (tmp_path / "ann.html").write_text("edited")
    report = write_outputs(tmp_path, {}, "grade")
    assert read_visible_files(tmp_path) == {"ann.html": "edited"}
    assert "ann.html" in report.messages[0]


def test_a_numbered_name_does_not_replace_another_output(tmp_path):
    (tmp_path / "ben.html").mkdir()
    write_outputs(tmp_path, {"ben.html": "1", "ben-2.html": "2"}, "grade")
    assert read_visible_files(tmp_path) == {"ben-3.html": "1", "ben-2.html": "2"}


def test_a_locked_file_leads_to_another_name(tmp_path, monkeypatch):
    write_outputs(tmp_path, {"a.csv": "1"}, "grade")

    def simulate_lock(method):
        def call(*paths):
            if tmp_path / "a.csv" in paths:
                raise PermissionError
            return method(*paths)

        return call

    monkeypatch.setattr(Path, "replace", simulate_lock(Path.replace))
    monkeypatch.setattr(Path, "unlink", simulate_lock(Path.unlink))
    assert write_outputs(tmp_path, {"a.csv": "2"}, "grade").paths["a.csv"].name == "a-2.csv"
    assert read_visible_files(tmp_path) == {"a.csv": "1", "a-2.csv": "2"}
    monkeypatch.undo()
    write_outputs(tmp_path, {"a.csv": "3"}, "grade")
    assert read_visible_files(tmp_path) == {"a.csv": "3"}


@pytest.mark.parametrize("record_text", ["", "[]", '{"files": [[1, 2]]}', '{"files": {"a": 1}}'])
def test_an_invalid_record_loses_nothing(tmp_path, record_text):
    write_outputs(tmp_path, {"a": "1"}, "grade")
    (tmp_path / ".mlcourse-grade.json").write_text(record_text)
    write_outputs(tmp_path, {"a": "2"}, "grade")
    assert read_visible_files(tmp_path) == {"a": "1", "a-2": "2"}


def test_a_record_cannot_name_a_file_outside_its_directory(tmp_path):
    write_outputs(tmp_path / "out", {"a": "1"}, "grade")
    (tmp_path / "out/a").rename(tmp_path / "a")
    record_path = tmp_path / "out/.mlcourse-grade.json"
    entry = json.loads(record_path.read_text())["files"]["a"]
    record_path.write_text(json.dumps({"files": {"../a": entry}}))
    write_outputs(tmp_path / "out", {}, "grade")
    assert read_visible_files(tmp_path) == {"a": "1"}
