import sys

import pytest

from tools import execute


def test_a_missing_notebook_is_named_before_any_is_run(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("PYTHONSTARTUP", "")  # `main` sets it, and the fixture restores it
    monkeypatch.setattr(sys, "argv", ["execute", str(tmp_path / "01_missing.ipynb")])
    with pytest.raises(SystemExit):
        execute.main()
    assert "01_missing.ipynb is not a file" in capsys.readouterr().err
