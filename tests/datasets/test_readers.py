import csv
import io
import warnings

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal

from course_lib import datasets
from course_lib.datasets import read_table, read_text
from course_lib.files import EncodingGuessWarning

pytestmark = pytest.mark.filterwarnings("error")

TOWNS = pd.DataFrame(
    {"town": ["Orléans", "Sète, sud", "Évry"], "n": [12500, 980, 7], "x": [1234.5, -0.25, np.nan]}
)
CLEAN = 'town,n,x\nOrléans,12500,1234.5\n"Sète, sud",980,-0.25\nÉvry,7,\n'
FRENCH = "town;n;x\nOrléans;12500;1234,5\nSète, sud;980;-0,25\nÉvry;7;\n"


@pytest.fixture(scope="module")
def save_file(tmp_path_factory):
    path = tmp_path_factory.mktemp("files") / "saved.csv"

    def save(content, encoding="utf-8"):
        path.write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
        return path

    return save


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_encodings_and_line_endings(save_file, encoding, ending):
    text = "Le cœur de l’été\nà 3 €\n"
    with warnings.catch_warnings(record=True, action="always") as caught:
        assert read_text(save_file(text.replace("\n", ending), encoding)) == text
        assert_frame_equal(read_table(save_file(FRENCH.replace("\n", ending), encoding)), TOWNS)
    expected = [EncodingGuessWarning] * 2 if encoding == "cp1252" else []
    assert [warning.category for warning in caught] == expected


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.replace("12500,1234.5", '"12,500","1,234.5"'),
        CLEAN.replace("1234.5", '"1234,5"').replace("-0.25", '"-0,25"'),
        CLEAN.replace("\n", ",\n"),
        CLEAN.replace("7,\n", "7,n/a\n"),
        "Visitors, by town\n\n" + CLEAN,
        "Visitors,,\nin 2024,,\n,,\n" + CLEAN + ",,\n\n",
        FRENCH.replace(";", "\t"),
        FRENCH.replace(";", " | "),
        FRENCH.replace("12500;1234,5", "12.500;1.234,5"),
        FRENCH.replace("12500;1234,5", "12\u202f500;1 234,5").replace("-", "−"),
        FRENCH.replace("Évry", ";;\n\ntown;n;x\nÉvry"),
        "sep=;\n" + FRENCH,
    ],
)
def test_one_table_saved_in_many_ways(save_file, text):
    assert_frame_equal(read_table(save_file(text)), TOWNS)


@pytest.mark.parametrize(
    ("text", "columns", "rows"),
    [
        ("1,5;2,5\n3,5;4,5\n", [0, 1], [[1.5, 2.5], [3.5, 4.5]]),
        ("  10   2.5\n   3  41.5\n", [0, 1], [[10, 2.5], [3, 41.5]]),
        ("a,7\nb,8\n", [0, 1], [["a", 7], ["b", 8]]),
        ("x,s\nx,y\nb,s\n", [0, 1], [["x", "s"], ["x", "y"], ["b", "s"]]),
        ("item,price\ntea,£2\nsoup,€5\n", ["item", "price"], [["tea", "£2"], ["soup", "€5"]]),
        ("ip\n192.168.100.101\n", ["ip"], [["192.168.100.101"]]),
        ("x;ip\n0,5;192.168.100.101\n", ["x", "ip"], [[0.5, "192.168.100.101"]]),
        ("code,n\nNA,1\nZA,2\n-,3\n", ["code", "n"], [["NA", 1], ["ZA", 2], ["-", 3]]),
        ("a b c\nx 1 2\ny 3 4\n", ["a", "b", "c"], [["x", 1, 2], ["y", 3, 4]]),
        ("| a | b |\n|---|---|\n| x | 1 |\n", ["a", "b"], [["x", 1]]),
        ("a,b\nx,1,\ny,2,\n", ["a", "b"], [["x", 1], ["y", 2]]),
        ("a ,b \nx,1\n", ["a", "b"], [["x", 1]]),
        ("Sales, 2024\n\na,b,c\nx,y,z\nu,v,w\n", ["a", "b", "c"], [list("xyz"), list("uvw")]),
        ("colour,size\nred,big\n", ["colour", "size"], [["red", "big"]]),
        ("full name\nAda King\nJo Bell\n", ["full name"], [["Ada King"], ["Jo Bell"]]),
        ("4\n5\n", [0], [[4], [5]]),
        ('id,text\n1,"a \n\n b"\n', ["id", "text"], [[1, "a \n\n b"]]),
        ("id,tags\n1,a;b\n2,c;d\n3,e;f\n", ["id", "tags"], [[1, "a;b"], [2, "c;d"], [3, "e;f"]]),
    ],
)
def test_headers_and_shapes(save_file, text, columns, rows):
    table = read_table(save_file(text))
    assert (table.columns.tolist(), table.to_numpy().tolist()) == (columns, rows)


@pytest.mark.parametrize(
    ("text", "message", "remedy", "rows"),
    [
        ("a;b\nx;1,234\n", "row 1 of column 'b' has '1,234'", {"decimal": ","}, [["x", 1.234]]),
        ("a;b\nx;1,234\n", "decimal='.'", {"thousands": ","}, [["x", 1234]]),
        ("land,2023,2024\nx,1,2\n", "header=0", {"header": 0}, [["x", 1, 2]]),
        ("a;b\nx;12.500\n", "decimal='.'", {"decimal": ","}, [["x", 12500]]),
        ("country,2020\nPeru,33.1\n", "header=0", {"header": 0}, [["Peru", 33.1]]),
        ("sample,400,410\nA,0.1,0.2\n", "header=0", {"header": 0}, [["A", 0.1, 0.2]]),
        ("0\n1.5\n2.5\n", "header=0", {"header": 0}, [[1.5], [2.5]]),
        ("a,b\n1,2\nSource: x\n", "skipfooter=1", {"skipfooter": 1}, [[1, 2]]),
        ("Title\n5,6\n7,8\n", "skiprows=1", {"skiprows": 1}, [[5, 6], [7, 8]]),
        ("height\n1,5\n1,8\n", "sep=';'", {"sep": ";"}, [[1.5], [1.8]]),
        ("a,b\n", "header=None", {"header": None}, [["a", "b"]]),
    ],
)
def test_an_ambiguous_file_names_the_keyword_to_pass(save_file, text, message, remedy, rows):
    with pytest.raises(ValueError, match=message):
        read_table(save_file(text))
    assert read_table(save_file(text), **remedy).to_numpy().tolist() == rows


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("\n\n", "no rows"),
        ("a,b\n1,2\n3,4,5\n6,7\n", "Line 3 has 3 cell"),
        ("a,b\n1,2\n3,4\n5", "last line, '5', has too few cells"),
        ('a,b\n1,2\n3,"4\n5,6\n', "row 2.* quotation mark"),
        ("a,b\n" + "1,2\n" * 300 + "3,4,5\n", "line 302"),
        (b"PK\x03\x04 a workbook", "not plain text"),
    ],
)
def test_a_malformed_file_is_refused(save_file, content, message):
    with pytest.raises(ValueError, match=message):
        read_table(save_file(content))


@pytest.mark.parametrize(
    ("text", "message", "options"),
    [
        ("a,b\nx,1\ny,about 2\nz,3\n", "row 2 of column 'b' has 'about 2'", {}),
        ("a,b\nx,1\ny,2\nTotal,3\n", "totals.*nrows=2", {}),
        ("a;b\nx;1.5\ny;2,5\n", "row 2 of column 'b' has '2,5'", {"sep": ";"}),
        ('id,pair\n1,"1,2"\n2,"2,3"\n', "'1,2'.*decimal=", {}),
        ('id,n\n1,"12,500"\n', "'12,500'.*decimal=", {}),
        ("id\tx\n1\t1.234\n", "'1.234'.*decimal=", {"sep": "\t"}),
        ("Q1,Other\nyes,Other\n", "header=None", {}),
        ("red,big\nred,small\n", "header=None", {}),
        ("sample,400,410\nA,395,420\n", "header=0", {"header": None}),
        ("400,410\n0.1,0.2\n", "header=0", {"header": None}),
        ("Product name\nPhone 12\n", "one column", {}),
        ("a,b,c\n1,2\n3,4,5\n", "Line 2 has too few", {}),
        ("a,b\n1, red \n2,red\n", "without spaces", {}),
        ("Notes\na,b\nx,y\nu,v\n", "skiprows=0", {"skiprows": 1}),
    ],
)
def test_an_uncertain_reading_has_a_warning(save_file, text, message, options):
    with pytest.warns(UserWarning, match=message) as caught:
        actual = read_table(save_file(text))
    assert [warning.filename for warning in caught] == [__file__]
    assert_frame_equal(actual, pd.read_csv(io.StringIO(text), **options))


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("a,b\n+,+\n+,-\n-,-\n", {}),
        ("sign\n+\n-\n-\n+\n", {}),
        ("word\nthe\nword\nof\n", {}),
        ("name,answers,,,\nann,a,b,c,d\nbob,b,c,d,a\n", {}),
        ("name,answers,,,\nann,1,2,3,4\nbob,2,3,4,1\n", {}),
        ("name,,\nann,1,2\nbob,2,3\n", {}),
        (pd.Series([5, 7, 9]).to_csv(), {}),
        (pd.Series(["a", "b"]).to_csv(), {}),
        (pd.DataFrame([[5, 7], [8, 2]]).to_csv(), {}),
        ('"a","b"\n"r1",1,2\n"r2",3,4\n', {}),
        ("text\nab\nc;d\nef\n", {}),
        ('id,text\n1," a"\n2,"b\r\nc"\n3,"\n,\n"\n', {}),
        ("id\n123456789012345678901234\n5\n", {}),
        ("a,a\n1,2\n", {}),
        ("a,b\nx,1\ny,2\n", {"dtype": str}),
        ('ip,pair\n192.168.100.101,"1,2"\n', {"dtype": str}),
        ('a,b\n-,"1,234.5"\n5,7\n', {"dtype": {"a": str, "b": str}}),
        ("red,big\nblue,small\n", {"names": ["a", "b"]}),
        ("x,1,2\ny,3,4\n", {"names": ["a", "b"]}),
        ("a,b\nx,1\n", {"names": None, "header": "infer", "thousands": None}),
        ("a;b\nx;k.A.\ny;1,5\n", {"sep": ";", "na_values": ["k.A."], "decimal": ","}),
        ("a,b\n1,2\n,\nSource: x\n", {"skipfooter": 2, "engine": "python"}),
        ("a,b\n1,NA\n2,3\n", {"keep_default_na": False}),
        ("# note\na,b\n1,2\n# end\n", {"comment": "#"}),
        ("a,b\nkg,m\n1,2\n", {"skiprows": [1]}),
        ("a,b\nkg,m\n1,2\n", {"header": [0, 1]}),
        ("x,y\n\na,b\n1,2\n", {"header": 1}),
        ("a::b\n1::2\n", {"sep": "::", "engine": "python"}),
        ("a,b,c\nx,NA,1\ny,2,\n", {"usecols": ["b", "c"]}),
        ("a,b\nx,1\ny,NA\n", {"index_col": 0}),
        ("a,b\n1,2\n3,4\n5,6,7\n", {"nrows": 1}),
        ("a,b\n1,2\n3,4,5\n6,7\n", {"on_bad_lines": "skip"}),
        ("a,b\n'x,y',2\n", {"quotechar": "'"}),
        ('a\tb\n"x\t2\ny\t3\n', {"sep": "\t", "quoting": csv.QUOTE_NONE}),
        ("a,day\n1,2024-01-31\n2,NA\n", {"parse_dates": ["day"]}),
    ],
)
def test_the_result_equals_that_of_pandas(save_file, text, options):
    expected = pd.read_csv(io.StringIO(text), **options)
    assert_frame_equal(read_table(save_file(text), **options), expected)


def test_a_cell_of_150_000_characters_is_read(save_file):
    expected = datasets.speeches()[["year", "text"]].iloc[100:160].reset_index(drop=True)
    assert expected["text"].str.len().max() > 150_000
    assert_frame_equal(read_table(save_file(expected.to_csv(index=False))), expected)


@pytest.mark.parametrize(
    ("last_rows", "expected"),
    [("x;1.234,5", 1234.5), ("x;0.5", 0.5), ("x;?", np.nan), ("a;b\nx;2\n;\n;", 2)],
)
def test_rows_after_the_sample_are_read_in_the_same_way(save_file, last_rows, expected):
    table = read_table(save_file("a;b\n" + "x;1\n" * 500 + last_rows))
    np.testing.assert_array_equal(table["b"], [1] * 500 + [expected])


@pytest.mark.parametrize(
    ("row", "cell"),
    [('x,"1,234.5"', '"1,2"'), ("x;1.234,5", "31.01.2024"), ("x;1.234,5", "192.168.100.101")],
)
def test_a_thousands_separator_is_not_removed_from_other_cells(save_file, row, cell):
    separator = row[1]
    text = f"a{separator}b{separator}c\n" + f"{row}{separator}\n" * 300 + f"{row}{separator}{cell}"
    warnings.filterwarnings("ignore", ".*read as text")
    assert read_table(save_file(text)).iloc[-1].tolist() == ["x", 1234.5, cell.strip('"')]


def test_a_stray_quotation_mark_does_not_shift_the_skipped_rows(save_file):
    table = read_table(save_file('n,text\n1,a\n2, "b\n3,c"\n4,d\n,\n'))
    assert table["n"].tolist() == [1, 2, 3, 4]


def test_thousands_points_are_read_with_skipfooter(save_file):
    table = read_table(save_file("a;b\n12.500;0,5\n7;1,5\nSource: x\n"), skipfooter=1)
    assert table.to_dict("list") == {"a": [12500, 7], "b": [0.5, 1.5]}


def test_chunksize_returns_an_iterator(save_file):
    with read_table(save_file(FRENCH), chunksize=2) as chunks:
        assert_frame_equal(pd.concat(chunks), TOWNS)


@pytest.mark.parametrize(("start_row", "start_column"), [(0, 0), (3, 0), (3, 1)])
def test_a_workbook_is_read(tmp_path, start_row, start_column):
    expected = TOWNS.assign(code=["NA", "ZA", "FR"])
    with pd.ExcelWriter(tmp_path / "a.xlsx") as writer:
        pd.DataFrame([["Visitors"]]).to_excel(writer, header=False, index=False)
        expected.to_excel(writer, index=False, startrow=start_row, startcol=start_column)
    assert_frame_equal(read_table(tmp_path / "a.xlsx"), expected)


def test_a_workbook_keeps_an_empty_named_column_and_omits_an_empty_row(tmp_path):
    table = pd.DataFrame({"town": ["a", None, "b"], 2024: [1.5, None, 2.5], 2025: np.nan})
    table.to_excel(tmp_path / "a.xlsx", index=False)
    expected = table.iloc[[0, 2]].reset_index(drop=True)
    assert_frame_equal(read_table(tmp_path / "a.xlsx", header=0), expected)


def test_other_sheets_are_named(tmp_path):
    with pd.ExcelWriter(tmp_path / "a.xlsx") as writer:
        TOWNS.head(1).to_excel(writer, sheet_name="first", index=False)
        TOWNS.to_excel(writer, sheet_name="second", index=False)
    with pytest.warns(UserWarning, match="second.*sheet_name="):
        assert len(read_table(tmp_path / "a.xlsx")) == 1
    assert_frame_equal(read_table(tmp_path / "a.xlsx", sheet_name="second"), TOWNS)


def test_other_keywords_reach_pandas(save_file):
    table = read_table(save_file("Łódź;1,5\n", "cp1250"), encoding="cp1250", names=["a", "b"])
    assert table.to_dict("list") == {"a": ["Łódź"], "b": [1.5]}
    assert read_table(save_file(FRENCH), index_col="town").loc["Évry", "n"] == 7


def test_a_huge_table_is_refused_unread(tmp_path):
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(10**9 + 1)
    with pytest.raises(ValueError, match="over 1 GB"):
        read_table(tmp_path / "huge.csv")


def test_a_wrong_path_is_named(tmp_path):
    with pytest.raises(ValueError, match=r"Cannot read .*nowhere"):
        read_text(tmp_path / "nowhere")


@settings(derandomize=True, max_examples=60, deadline=None)
@given(
    st.lists(
        st.tuples(st.text('xé,;|" ').map("a{}z".format), st.integers(-999, 10**7)), min_size=1
    ),
    st.sampled_from(",;\t|"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_what_pandas_writes_is_read_back(save_file, rows, separator, quoting):
    table = pd.DataFrame(rows, columns=["word", "n"]).assign(half=lambda t: t["n"] + 0.5)
    decimal = "," if separator == ";" else "."
    text = table.to_csv(sep=separator, decimal=decimal, quoting=quoting, index=False)
    assert_frame_equal(read_table(save_file(text)), table)


def test_published_tables_and_books(outside_data):
    warnings.simplefilter("ignore", EncodingGuessWarning)
    for name, options in {
        "Mall_Customers.csv": {},
        "iris.data": {"header": None},
        "fr_Temp_Tunisie.csv": {"sep": ";", "decimal": ",", "encoding": "latin-1"},
    }.items():
        path = outside_data / "tables" / name
        assert_frame_equal(read_table(path), pd.read_csv(path, **options))
    for name, encoding in {"en_carroll_alice": "utf-8-sig", "fr_verne_tour_du_monde": "l1"}.items():
        path = outside_data / "books" / f"{name}.txt"
        assert read_text(path) == path.read_text(encoding)
