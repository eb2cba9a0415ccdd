import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from sklearn.metrics import roc_auc_score

from course_lib.models import LogisticRegression, auc, folds, split


def test_split_and_folds_follow_their_stated_recipe():
    shuffled = np.random.default_rng(3).permutation(20)
    train, test = split(20, 0.3, random_state=3)
    assert_array_equal(test, np.sort(shuffled[:6]))
    assert_array_equal(train, np.sort(shuffled[6:]))
    for (_, test), part in zip(folds(20, 3, random_state=3), np.array_split(shuffled, 3)):
        assert_array_equal(test, np.sort(part))


@pytest.mark.parametrize("test_size", [0.01, 0.99])
def test_neither_side_is_ever_empty(test_size):
    assert [len(side) for side in split(2, test_size)] == [1, 1]


@given(st.lists(st.sampled_from("abcdefg")), st.integers(0, 100))
def test_each_row_is_tested_once_and_no_group_is_on_both_sides(more, seed):
    groups = np.array(["a", "b", "c", *more])
    n_rows = len(groups)
    pairs = folds(n_rows, 3, groups, seed)
    assert sorted(np.concatenate([test for _, test in pairs])) == list(range(n_rows))
    for train, test in [*pairs, split(n_rows, 0.25, groups, seed)]:
        assert sorted([*train, *test]) == list(range(n_rows))
        assert len(test) and set(groups[train]).isdisjoint(groups[test])


@given(st.lists(st.tuples(st.booleans(), st.integers(0, 4))))
def test_auc_agrees_with_scikit_learn_when_scores_tie(rows):
    labels, scores = zip((True, 2), (False, 2), *rows)
    assert auc(labels, scores) == pytest.approx(roc_auc_score(labels, scores))


def test_the_label_that_sorts_last_is_positive():
    assert auc(["yes", "no", "yes", "no"], [np.inf, 1, 1, 0]) == 3.5 / 4


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: split(10, 3), "fraction"),
        (lambda: split(np.eye(3)), r"len\(X\)"),
        (lambda: split(3, groups=[1, 1, 1]), "2 groups"),
        (lambda: split(3, groups=[1, 2]), "each of the 3 rows"),
        (lambda: folds(3, 5), "5 rows"),
        (lambda: folds(3, 2, groups=["a", None, "b"]), "Row 1"),
        (lambda: auc([1, 1], [0, 1]), "two classes"),
        (lambda: auc([0, 1], [0, np.nan]), "Row 1"),
        (lambda: auc([0, 1], np.eye(2)), "one score per row"),
    ],
)
def test_bad_input_is_refused(call, message):
    with pytest.raises(ValueError, match=message):
        call()


@pytest.mark.parametrize("container", [pd.Categorical, pd.Series, pd.Index, np.asarray, list])
@pytest.mark.parametrize("names", [["low", "high"], ["a", "b"], [1, 0], [True, False]])
def test_auc_and_the_model_use_the_same_class_order(container, names):
    x = np.arange(10.0)
    labels = container(pd.cut(x, 2, labels=names))
    model = LogisticRegression().fit(x[:, None], labels)
    scores = model.predict_proba(x[:, None])[:, 1]
    assert list(model.classes_) == sorted(names)
    assert auc(labels, scores) == roc_auc_score(labels, scores) == 1
