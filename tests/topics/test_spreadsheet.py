import pandas as pd
import pytest

from course_lib.topics import read_rows
from mlcourse.__main__ import main


@pytest.fixture
def table(articles):
    comments = [*articles.values(), "", "NA", articles["chess-0.txt"]]
    indices = range(len(comments))
    return pd.DataFrame(
        {
            "id": [f"{index:04}" for index in indices],
            "Comment": comments,
            "change": [f"-{index}.50" for index in indices],
            "sent": [f"2025-03-{index % 28 + 1:02}" for index in indices],
            "by": ["Zoë" if index % 3 else "Ben" for index in indices],
        }
    )


@pytest.mark.parametrize("name", ["comments.csv", "comments.xlsx"])
def test_every_row_and_column_is_kept(table, tmp_path, name):
    path = tmp_path / name
    (table.to_csv if name.endswith("csv") else table.to_excel)(path, index=False)
    options = ["--text", "comment", "--date", "sent", "--author", "by", "--topics", "5"]
    assert main(["topics", str(path), "--out", str(tmp_path), *options]) == 0
    documents = pd.read_csv(tmp_path / "documents.csv", dtype=str, na_filter=False)
    pd.testing.assert_frame_equal(documents.drop(columns="topic"), table)
    assert documents["topic"].tolist()[-4:] == ["1", "", "", "1"]
    page = (tmp_path / "report.html").read_text()
    assert "from 1 Mar 2025 to 28 Mar 2025" in page and "<td>Zoë</td>" in page


def test_an_input_named_documents_csv_and_its_topic_column_are_kept(table, tmp_path):
    path = tmp_path / "documents.csv"
    table.assign(topic="mine").to_csv(path, index=False)
    original = path.read_bytes()
    assert main(["topics", str(path), "--out", str(tmp_path), "--text", "Comment"]) == 0
    assert path.read_bytes() == original
    assert pd.read_csv(tmp_path / "documents-2.csv").columns[-2:].tolist() == [
        "topic",
        "found_topic",
    ]


@pytest.mark.parametrize(
    ("options", "message"),
    [([], "--text"), (["--date", "sent"], "--text"), (["--text", "body"], "'id', 'Comment'")],
)
def test_a_missing_text_column_names_the_remedy(table, tmp_path, capsys, options, message):
    table.to_csv(tmp_path / "comments.csv", index=False)
    assert main(["topics", str(tmp_path / "comments.csv"), "--out", str(tmp_path), *options]) == 1
    assert message in capsys.readouterr().err


def test_the_command_reports_the_sheets_that_it_did_not_read(table, tmp_path, capsys):
    path = tmp_path / "comments.xlsx"
    with pd.ExcelWriter(path) as workbook:
        for name in ("March", "April"):
            table.to_excel(workbook, sheet_name=name, index=False)
    assert main(["topics", str(path), "--out", str(tmp_path), "--text", "Comment"]) == 0
    assert "mlcourse: Only the first of ['March', 'April'] was read." in capsys.readouterr().err


def test_a_workbook_is_read_whatever_the_encoding(table, tmp_path):
    table.to_excel(tmp_path / "comments.xlsx", index=False)
    rows = read_rows(tmp_path / "comments.xlsx", "Comment", author="by", encoding="cp1250")
    assert rows["sender"].tolist() == table["by"].tolist()


def read_dates(directory, cells):
    pd.DataFrame({"text": "word", "day": cells}).to_csv(directory / "dates.csv", index=False)
    return read_rows(directory / "dates.csv", "text", "day")["date"]


@pytest.mark.parametrize(
    "cells",
    [
        ["2024-02-01", "", "2024-02-13 09:30"],
        ["2024/02/01", "", "2024/02/13"],
        ["01/02/2024", "", "13/02/2024"],
        ["2/1/2024 9:05", "", "2/13/2024 10:00"],
        ["01.02.2024", "", "13.02.2024"],
        ["01/02/24", "", "13/02/24"],
        ["1 Feb 2024", "", "13 Feb 2024"],
        ["2/1/2024 9:05:00 AM", "", "2/13/2024 1:00:00 PM"],
    ],
)
def test_unambiguous_dates(tmp_path, cells):
    dates = read_dates(tmp_path, cells)
    assert dates.dt.strftime("%Y-%m-%d").fillna("").tolist() == ["2024-02-01", "", "2024-02-13"]


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["01/02/2024", "03/04/2024"], "'01/02/2024' in row 1 .* day/month or month/day"),
        (["2024-02-01", "soon"], "'soon' in row 2"),
        (["13/02/2024", "02/13/2024"], "in row"),
    ],
)
def test_ambiguous_or_invalid_dates_are_refused(tmp_path, cells, message):
    with pytest.raises(ValueError, match=message):
        read_dates(tmp_path, cells)


def test_a_layout_error_has_a_remedy_that_needs_no_option(tmp_path):
    (tmp_path / "cut.csv").write_text("id,name,text\n1,Ada,Late again\n2,Ben,Too slow\n3")
    with pytest.raises(ValueError, match=r"Here, correct cut\.csv"):
        read_rows(tmp_path / "cut.csv", "text")
