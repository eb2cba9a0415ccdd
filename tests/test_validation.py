"""Ordinary mistakes get an error that names the cause and the remedy."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from course_lib import datasets, validation
from course_lib.cluster import FuzzyKMeans, KMeans
from course_lib.distance import pairwise
from course_lib.embedding import PCA, rbf_kernel
from course_lib.features import one_hot, ordinal, polynomial_features, standardize
from course_lib.graph import pagerank
from course_lib.models import MarkovChain, split

TABLE = pd.DataFrame({"a": [1.0, 2, 4], "b": [10.0, 30, 20]})


@pytest.mark.parametrize("function", [pairwise, standardize, KMeans(2).fit, PCA(1).fit])
@pytest.mark.parametrize(
    ("X", "message"),
    [
        (TABLE.assign(code=["1", "2", "3"], town=list("xyz")), "Column 'town' of X holds text"),
        (TABLE.assign(town=pd.Categorical(list("xyz"))), "Column 'town' of X holds text"),
        (["a cat", "a dog"], "X holds text.*TfidfVectorizer"),
        ([[1, 2], [3]], "rows of X differ in length"),
        (pd.DataFrame({"day": pd.to_datetime(["2020-01-01", None])}), "'day' of X holds dates"),
    ],
)
def test_what_is_not_a_table_of_numbers_is_explained(function, X, message):
    with pytest.raises(ValueError, match=message):
        function(X)


@pytest.mark.parametrize("compare", [pairwise, rbf_kernel, standardize])
def test_columns_in_another_order_are_rejected(compare):
    with pytest.raises(ValueError, match="different orders"):
        compare(TABLE, TABLE[["b", "a"]])
    assert np.allclose(compare(TABLE, TABLE.copy()), compare(TABLE))


def test_a_crosstab_of_different_senders_and_recipients_is_rejected():
    table = pd.crosstab(pd.Series(["ada", "ben"]), pd.Series(["ben", "cy"]))
    with pytest.raises(ValueError, match="same nodes"):
        pagerank(table)
    nodes = ["ada", "ben", "cy"]
    assert pagerank(table.reindex(index=nodes, columns=nodes, fill_value=0)).argmax() == 2


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: ordinal(["low"], {"low", "high"}), "no fixed order"),
        (lambda: one_hot(np.array([["a"], ["b"]])), "not a table"),
        (lambda: split(10, random_state=1.5), "random_state"),
        (lambda: MarkovChain().fit([["a"]]).generate(random_state="0"), "random_state"),
        (lambda: datasets.speeches("1990"), "until.* must be a number"),
    ],
)
def test_an_invalid_argument_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()


@pytest.mark.parametrize("validate", [validation.validate_integer, validation.validate_number])
def test_an_upper_limit_is_inclusive_and_its_error_gives_the_range(validate):
    validate("size", 5, at_least=2, at_most=5)
    for value in (6, 10**400):
        with pytest.raises(ValueError, match=f"size={value} must be at most 5.*from 2 to 5"):
            validate("size", value, at_least=2, at_most=5)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-9"])
def test_a_wrong_encoding_is_named(tmp_path, encoding):
    path = tmp_path / "summer.txt"
    path.write_bytes("été".encode("latin-1"))
    with pytest.raises(ValueError, match="Name another encoding"):
        datasets.read_text(path, encoding)


def test_one_distinct_point_is_counted_in_the_singular():
    with pytest.warns(UserWarning, match="is only 1 distinct point,"):
        FuzzyKMeans(2, random_state=0).fit([[5], [5], [5]])


@pytest.mark.parametrize(
    ("X", "message"),
    [
        ([[1, 2], [3]], "differ in length"),
        ([[1, "two"]], "holds text"),
        ([[1, pd.NA]], "holds pd.NA"),
        (pd.Series([1, 2]), "must be a 2D array"),
        ([[[1]]], "reworded"),
    ],
)
def test_diagnosis_does_not_depend_on_scikit_learns_wording(monkeypatch, X, message):
    def raise_error(*args, **kwargs):
        raise ValueError("reworded")

    monkeypatch.setattr(validation, "check_array", raise_error)
    with pytest.raises(ValueError, match=message):
        validation.validate_matrix(X)


@pytest.mark.parametrize(
    "call",
    [
        lambda: one_hot(range(30_000)),
        lambda: pairwise(np.zeros((30_000, 1))),
        lambda: polynomial_features(np.zeros((30_000, 20)), 5),
    ],
)
def test_a_result_larger_than_the_containers_memory_is_rejected(monkeypatch, tmp_path, call):
    limit_file = tmp_path / "memory.max"
    limit_file.write_text("4000000000\n")
    monkeypatch.setattr(validation, "CGROUP_MEMORY_LIMIT", limit_file)
    with pytest.raises(
        ValueError, match=r"dense 30,000 × .* GB, which does not fit in memory\. \w"
    ):
        call()


def test_a_result_larger_than_physical_memory_is_rejected():
    with pytest.raises(ValueError, match="does not fit in memory"):
        pairwise(np.zeros((2_000_000, 1)))


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces RLIMIT_AS")
def test_a_result_larger_than_the_process_limit_is_rejected():
    script = """
import resource
from course_lib.features import one_hot
resource.setrlimit(resource.RLIMIT_AS, (4 * 10**9, 4 * 10**9))
print(one_hot(range(4000)).shape)
one_hot(range(30_000))
"""
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert result.stdout == "(4000, 4000)\n"
    assert "ValueError: The one-hot encoding would be a dense 30,000 × 30,000" in result.stderr
