"""Checks for lesson 00: Jupyter and NumPy."""

import numpy as np

from course_lib.practice.exercises import (
    ChoiceExercise,
    Exercise,
    FunctionExercise,
    MethodExercise,
    Mistake,
    Stage,
    ValueExercise,
)

YEARS = np.array([1801, 1802, 1803, 1804, 1805])
LENGTHS = np.array([900, 100, 200, 600, 50])


def find_largest_members(values: np.ndarray, labels: np.ndarray, k: int) -> list[int]:
    return [int(np.where(labels == label, values, -np.inf).argmax()) for label in range(k)]


TURNS: dict[str, Exercise] = {
    "00.T1": FunctionExercise(
        reference=lambda years, lengths, first, last: lengths[
            (years >= first) & (years <= last)
        ].mean(),
        cases=[(YEARS, LENGTHS, 1802, 1804), (YEARS[::-1].copy(), LENGTHS, 1803, 1900)],
        forbidden=["compute_mean_length"],
        allow_loops=False,
        mistakes=[
            Mistake(
                lambda years, lengths, a, b: lengths[(years > a) & (years < b)].mean(),
                "The years `first` and `last` must be included. Use `>=` and `<=`.",
            ),
            Mistake(
                lambda years, lengths, a, b: lengths[(years >= a) & (years < b)].mean(),
                "The year `last` must be included. Use `<=`.",
            ),
            Mistake(
                lambda years, lengths, a, b: years[(years >= a) & (years <= b)].mean(),
                "This is the mean year. Use the mask to select from `lengths`.",
            ),
            Mistake(
                lambda years, lengths, a, b: lengths[(years >= a) & (years <= b)].sum(),
                "This is the sum of the lengths. Return their mean.",
            ),
            Mistake(
                lambda years, lengths, a, b: lengths.mean(),
                "This is the mean of all the speeches. Select with both comparisons and `&`.",
            ),
            Mistake(
                lambda years, lengths, a, b: lengths[a <= years <= b].mean(),
                "Join two comparisons with `&`, and put each one in round brackets.",
            ),
            Mistake(
                lambda years, lengths, a, b: (lengths * ((years >= a) & (years <= b))).mean(),
                "Multiplying by the mask gives zeros, and the mean includes them. Select with "
                "`lengths[mask]`.",
            ),
            Mistake(
                lambda years, lengths, a, b: ((years >= a) & (years <= b)).mean(),
                "This is the mean of the mask. Use the mask to select from `lengths`.",
            ),
            Mistake(
                lambda years, lengths, a, b: lengths[(years > a) & (years <= b)].mean(),
                "The year `first` must be included. Use `>=`.",
            ),
        ],
        hints=[
            "You need two comparisons: one with `first`, and one with `last`.",
            "Join `(years >= first)` and `(years <= last)` with `&`. Select from `lengths` with "
            "that mask, and call `.mean()`.",
        ],
        success_message="A mask made from one array can select from another array.",
    ),
    "00.T2": FunctionExercise(
        reference=lambda counts: (counts > 0).mean(axis=0),
        cases=[
            (np.array([[3, 0, 1], [5, 0, 0]]),),
            (np.array([[0, 1], [2, 4], [0, 7], [0, 0]]),),
        ],
        forbidden=["compute_usage"],
        allow_loops=False,
        mistakes=[
            Mistake(
                lambda counts: (counts > 0).mean(axis=1),
                "You have one result for each speech. You need one for each word: use `axis=0`.",
            ),
            Mistake(
                lambda counts: (counts > 0).sum(axis=0),
                "These are numbers of speeches. Use `mean` to get fractions.",
            ),
            Mistake(
                lambda counts: counts.mean(axis=0),
                "These are the mean counts. Take the mean of the mask `counts > 0`.",
            ),
            Mistake(
                lambda counts: (counts > 1).mean(axis=0),
                "A word that occurs exactly once is also used. Compare with `> 0`.",
            ),
            Mistake(
                lambda counts: (counts > 0).mean(),
                "This is one fraction for the whole array. Give `mean` an `axis`.",
            ),
        ],
        hints=[
            "A speech uses a word if its count is larger than 0.",
            "Take the mean of `counts > 0`. The speeches must disappear, and they are axis 0.",
        ],
        success_message="`axis=0` gives one result for each column.",
    ),
}

EXERCISES: dict[str, Exercise] = {
    "00.1": ValueExercise(
        expected=211,
        mistakes=[
            Mistake(210, "That counts the steps between the years. It does not count both ends."),
            Mistake(209, "That counts neither end. The question counts both."),
            Mistake(216, "That is the number of speeches, and some years have two."),
            Mistake(212, "Subtracting already counts one of the ends. Only the other is missing."),
        ],
        hints=[
            "Count a small case first: the years from 1790 to 1792.",
            "Subtract the first year from the last, and compare with your small case.",
        ],
        success_message="When you are not sure, try a case that is small enough to count.",
    ),
    "00.2": ValueExercise(
        expected=np.array([[6, 0, 5], [3, 8, 4]]),
        mistakes=[
            Mistake(
                np.array([[6, 0], [3, 8]]), "A column is missing: a slice stops before its end."
            ),
            Mistake(
                np.array([[0, 5, 1], [8, 4, 9]]),
                "The columns are one too far to the right. Indices count from 0.",
            ),
            Mistake(
                np.array([[0, 7, 2], [1, 4, 9]]), "Those are the first two rows, not the last."
            ),
            Mistake(
                np.array([[6, 0, 5]]),
                "The last row is missing. A slice stops before its end, so write no end.",
            ),
            Mistake(
                np.array([[7, 3, 8, 4, 9]]),
                "A second pair of brackets selects rows again. Use one pair, with a comma.",
            ),
            Mistake(
                np.array([[3, 8, 4], [6, 0, 5]]),
                "These are the right rows, but their order is reversed.",
            ),
            Mistake(
                np.array([[4, 9, 6], [0, 5, 1], [8, 4, 9]]),
                "Rows come before the comma, and columns after it.",
            ),
            Mistake(
                np.array([6, 0, 5]),
                "That is one row. A colon after its index also takes the following rows.",
            ),
            Mistake(np.array([[8, 4]]), "Indices count from 0, and a slice stops before its end."),
        ],
        hints=[
            "Number the rows and the columns from 0, and write down the ones that you want.",
            "The form is `table[a:b, c:d]`, rows first. Each slice starts at the first index that"
            " you want, and ends one after the last.",
        ],
        success_message="Rows first, then columns, and a slice stops before its end.",
    ),
    "00.3": FunctionExercise(
        reference=lambda values: int((values > values.mean()).sum()),
        cases=[
            (np.array([1, 2, 3, 10]),),
            (np.array([2, 4, 6]),),
            (np.array([9.5, -20.0, 7.0, 8.0, 0.0]),),
            (np.array([5, 5, 5]),),
            (np.array([0.2, 0.9, 0.9]),),
        ],
        mistakes=[
            Mistake(
                lambda values: (values >= values.mean()).sum(),
                "A value that equals the mean is not larger than it.",
            ),
            Mistake(
                lambda values: values[values > values.mean()].sum(),
                "That adds up the large values themselves. Count them instead.",
            ),
            Mistake(
                lambda values: values > values.mean(),
                "That is the mask, which is the first step. Now count how many of its values are "
                "`True`.",
            ),
            Mistake(
                lambda values: values[values > values.mean()],
                "Those are the right values. Now count them.",
            ),
            Mistake(len, "A mask is as long as the whole array. Count only its `True` values."),
            Mistake(
                lambda values: (values > np.median(values)).sum(),
                "That compares with the middle value. The mean is `values.mean()`.",
            ),
            Mistake(
                lambda values: (values > 4).sum(),
                "4 is the mean of the example only. Compute it from `values`.",
            ),
            Mistake(
                lambda values: (values < values.mean()).sum(),
                "That counts those below the mean.",
            ),
            Mistake(
                lambda values: (values > values.sum() // len(values)).sum(),
                "`//` rounds the mean down. Divide with `/`.",
            ),
            Mistake(
                lambda values: int(values[0] > values.mean()),
                "You test only the first value. Is your `return` indented inside the loop?",
            ),
        ],
        hints=[
            "Comparing an array with one number gives a `True` or `False` for each value.",
            "Compare `values` with `values.mean()`, sum the mask, and `return` the total.",
        ],
        success_message="To count something, make a mask and sum it.",
    ),
    "00.4": FunctionExercise(
        reference=lambda counts: counts.argmax(axis=1),
        cases=[
            (np.array([[1, 9, 2], [2, 0, 1]]),),
            (np.array([[0, 3], [4, 4], [7, 1], [2, 5]]),),
            (np.array([[1, 0, 6], [5, 2, 0], [8, 3, 1]]),),
        ],
        mistakes=[
            Mistake(lambda counts: counts.max(axis=0), "Both mistakes are still there."),
            Mistake(
                lambda counts: counts.max(axis=1),
                "One mistake is corrected: there is now a result for each speech. But it is a "
                "count, and you want an index.",
            ),
            Mistake(
                lambda counts: counts.argmax(axis=0),
                "One mistake is corrected: these are indices. But there is one for each word, and"
                " you want one for each speech.",
            ),
            Mistake(
                lambda counts: counts.argmax(),
                "With no axis, NumPy searches the whole array as one long list. Name an axis.",
            ),
            Mistake(lambda counts: counts.argmin(axis=1), "That is each speech's rarest word."),
            Mistake(lambda counts: counts.argmax(axis=1) + 1, "Indices count from 0."),
            Mistake(
                lambda counts: counts.argsort(axis=1, kind="stable")[:, -1],
                "When counts are equal, this takes the last word. Take the first.",
            ),
        ],
        hints=[
            "Look at the output. Is each number a count or an index? Is there one number for each"
            " row, or for each column?",
            "The functions that start with `arg` give indices. The axis that you name disappears,"
            " and you want the rows to remain.",
        ],
        success_message="`argmax` gives an index, and the axis that you name disappears.",
    ),
    "00.5": ValueExercise(
        expected=[1973, 1916, 1934],
        mistakes=[
            Mistake(
                [1863, 1804, 1821],
                "You found indices in the masked lengths, and used them on all the years. Mask "
                "`years` in the same way first.",
            ),
            Mistake([1790, 1800, 1790], "Those are the shortest of all. Keep only 1901 to 2000."),
            Mistake(
                [1981, 1980, 1946], "Those are the longest. `argsort` puts the smallest first."
            ),
            Mistake([1657, 2118, 2223], "Those are the lengths. Give the years of those speeches."),
            Mistake([74, 15, 32], "Those are indices. Use them to select from `years`."),
            Mistake(
                [1916, 1934, 1973], "These are the right years. Order them by length, not by date."
            ),
            Mistake([1934, 1916, 1973], "These are the right years. Put the shortest first."),
            Mistake([1946, 1980, 1981], "Those are the longest. The smallest come at the start."),
            Mistake([186, 127, 144], "Those are the rows' names. Give their years."),
            Mistake(
                [1901, 1912, 1902],
                "You found indices in all the lengths, and used them on the masked years.",
            ),
        ],
        hints=[
            "Start with a mask for the century, and make shorter copies of both arrays with it.",
            "`argsort` the masked lengths, keep the first three indices, and use them on the "
            "masked years.",
        ],
        success_message="An index is valid only for arrays that are in the same order.",
    ),
    "00.6": ChoiceExercise(
        correct="c",
        wrong={
            "a": "The word is not about whether anyone is watching. Did the examples come with "
            "right answers?",
            "b": "These are the lesson's speeches, but does the program see something here that "
            "we hid from it?",
            "d": "This task also makes groups. But who decided what the groups are, and when?",
        },
        hints=[
            "Look at what the program is given while it learns.",
            "In three of these tasks, every example arrives with a label. Find each label.",
        ],
        success_message="Unsupervised means that no right answers are given to learn from.",
    ),
    "00.7": ChoiceExercise(
        correct="d",
        wrong={
            "a": "That is what a restart and Run All would give. Which lines has the kernel "
            "really run?",
            "b": "You counted both doublings. But does typing in a cell change anything by itself?",
            "c": "How many times was the second cell run, and what was `x` before each?",
        },
        hints=[
            "The kernel cannot see the page. It knows only what has been run.",
            "List the lines in the order in which they were run, and follow `x`. Or try it.",
        ],
        success_message="The kernel remembers what you ran, even if the page has changed.",
    ),
    "00.8": MethodExercise(
        reference=find_largest_members,
        stages=[
            Stage(
                "one cluster",
                [(np.array([4, 9, 7]), np.array([0, 0, 0]), 1)],
                "Return a list with one index for each cluster. `argmax` finds an index.",
            ),
            Stage(
                "several clusters",
                [
                    (np.array([4, 9, 7]), np.array([0, 1, 0]), 2),
                    (np.array([8, 3, 5, 1, 6, 2]), np.array([2, 0, 1, 2, 0, 1]), 3),
                ],
                "Go through the clusters from 0 to `k - 1`. Each index refers to the whole array.",
            ),
            Stage(
                "equal and negative values",
                [
                    (np.array([5, 2, 5, 5]), np.array([0, 1, 1, 1]), 2),
                    (np.array([3, -4, -1]), np.array([0, 1, 1]), 2),
                ],
                "Compare only values inside the cluster, and use the first of equal values.",
            ),
        ],
        mistakes=[
            Mistake(
                lambda values, labels, k: [values[labels == c].argmax() for c in range(k)],
                "Your indices refer to the shorter, selected arrays. Select from "
                "`np.arange(len(values))` with the same mask to convert them.",
            ),
            Mistake(
                lambda values, labels, k: [values[labels == c].max() for c in range(k)],
                "These are the largest values. Return their indices.",
            ),
            Mistake(
                lambda values, labels, k: [
                    list(values).index(values[labels == c].max()) for c in range(k)
                ],
                "You search the whole array for the value, but another cluster can hold it too.",
            ),
            Mistake(
                lambda values, labels, k: [(values * (labels == c)).argmax() for c in range(k)],
                "You replace the other values with 0, but 0 is larger than a negative value.",
            ),
        ],
        hints=[
            "Loop over `range(k)`. For each cluster, make the mask `labels == cluster`.",
            "`np.arange(len(values))[mask]` holds the indices of the cluster's values. "
            "`values[mask].argmax()` says which of those indices you need.",
        ],
        success_message="The same mask keeps the values and their indices in the same order.",
    ),
}
