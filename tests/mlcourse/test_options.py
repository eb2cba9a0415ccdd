"""What `mlcourse` says about a mistyped command line."""

import pytest

from mlcourse.__main__ import main
from mlcourse.commands import learner


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("lab out --no-solution", "Did you mean --no-solutions?"),
        ("lab out --copyonly", "Did you mean --copy-only?"),
        ("quiz --lessons 33 --variant=5 --out out", "Did you mean --variants?"),
        ("slides --lessons 33 34 --out out", "lists without spaces"),
        ("slides --lessons 33, 34 --out out", "lists without spaces"),
        ("grade week 6.zip --out out", "paths in quotes"),
    ],
)
def test_mistyped_option_names_the_remedy_and_writes_nothing(
    command, expected, tmp_path, monkeypatch, capsys
):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(learner, "start_lab", lambda *_: 0)
    with pytest.raises(SystemExit):
        main(command.split())
    message = capsys.readouterr().err
    assert expected in message
    assert f"usage: mlcourse {command.split()[0]}" in message
    assert not list(tmp_path.iterdir())


def test_slides_reject_a_file_as_output_directory(tmp_path, capsys):
    path = tmp_path / "class.csv"
    path.write_text("id,name")
    assert main(["slides", "--lessons", "33", "--out", str(path)]) == 1
    assert "Give --out a directory" in capsys.readouterr().err
