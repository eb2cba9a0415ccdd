"""Checks for lesson 03: encoding, scaling and the nearest-centroid classifier."""

from collections.abc import Callable

import numpy as np

from course_lib.distance import pairwise
from course_lib.features import min_max, one_hot, standardize
from course_lib.practice.exercises import (
    ChoiceExercise,
    Exercise,
    FunctionExercise,
    MethodExercise,
    Mistake,
    OpenExercise,
    Stage,
    ValueExercise,
)
from course_lib.practice.matching import match_any_case

LIBRARY_SCALERS = [
    "standardize",
    "min_max",
    "StandardScaler",
    "MinMaxScaler",
    "minmax_scale",
    "scale",
    "zscore",
]
COINCIDE = "Two neighbouring directions have the same numbers, so their distance is 0."
UNEQUAL = "The four pairs of neighbours do not have the same distance."
OPPOSITES_TOO_NEAR = (
    "The neighbours are right, but two opposite directions are not farther apart than neighbours."
)
CONSTANT_COLUMN = "A constant column has a standard deviation of 0. Divide that column by 1."
PARCELS = [[1, 100], [2, 900], [8, 200], [9, 700], [5, 2000], [4, 1200]]
# The first column has a standard deviation far below 1.
RESCALED_PARCELS = [[first / 100, second] for first, second in PARCELS]
NEW_PARCELS = [[13, 2300], [13, 1500], [9, 2500], [12, 2800]]


def validate_compass(codes: np.ndarray) -> str | None:
    codes = codes.astype(float)
    neighbours = np.hypot(*(codes - np.roll(codes, -1, axis=0)).T)
    opposites = np.hypot(*(codes[:2] - codes[2:]).T)
    if neighbours.min() == 0:
        return COINCIDE
    # Coordinates such as 0.87 for √3 / 2 are rounded, and should still pass.
    if not np.allclose(neighbours / neighbours.max(), 1, atol=0.01):
        distances = ", ".join(f"{distance:.3g}" for distance in neighbours)
        return f"{UNEQUAL} Starting with north and east, the distances are {distances}."
    return None if opposites.min() > neighbours.max() else OPPOSITES_TOO_NEAR


def fill_missing(X: np.ndarray, values: np.ndarray | float) -> np.ndarray:
    return np.where(np.isnan(X), values, X)


def aggregate_classes(
    X: np.ndarray, labels: np.ndarray, aggregate: Callable = np.mean, axis: int | None = 0
) -> np.ndarray:
    return np.array([aggregate(X[labels == label], axis=axis) for label in np.unique(labels)])


def predict_unscaled(
    X_known: np.ndarray, labels: np.ndarray, X_new: np.ndarray, metric: str = "euclidean"
) -> list:
    distances = pairwise(X_new, aggregate_classes(X_known, labels), metric)
    return list(np.unique(labels)[distances.argmin(axis=1)])


def predict_by_centroid(X_known: np.ndarray, labels: np.ndarray, X_new: np.ndarray) -> list:
    return predict_unscaled(standardize(X_known), labels, standardize(X_new, like=X_known))


def predict_by_neighbour(X_known: np.ndarray, labels: np.ndarray, X_new: np.ndarray) -> list:
    distances = pairwise(standardize(X_new, like=X_known), standardize(X_known))
    return list(labels[distances.argmin(axis=1)])


def predict_without_zero_guard(X_known: np.ndarray, labels: np.ndarray, X_new: np.ndarray) -> list:
    if X_known.std(axis=0).all():
        return predict_by_centroid(X_known, labels, X_new)
    # Every distance is NaN, and `argmin` then returns the first class.
    return [np.unique(labels)[0]] * len(X_new)


def make_divisor_mistake(compute_divisors: Callable[[np.ndarray], np.ndarray]) -> Mistake:
    """Return a mistake that divides the columns by `compute_divisors(standard_deviations)`."""

    def predict_labels(X_known: np.ndarray, labels: np.ndarray, X_new: np.ndarray) -> list:
        divisors = compute_divisors(X_known.std(axis=0))
        return predict_unscaled(X_known / divisors, labels, X_new / divisors)

    return Mistake(
        predict_labels,
        "You change standard deviations that are not 0. Use 1 only where the value is exactly 0.",
    )


def predict_with_sample_index(X_known: np.ndarray, labels: np.ndarray, X_new: np.ndarray) -> list:
    class_indices = np.unique(labels, return_inverse=True)[1]
    return list(labels[predict_by_centroid(X_known, class_indices, X_new)])


def make_case(X_known: list, labels: list, X_new: list) -> tuple:
    return np.array(X_known, dtype=float), np.array(labels), np.array(X_new, dtype=float)


TURNS: dict[str, Exercise] = {
    "03.T1": FunctionExercise(
        reference=lambda value, categories: one_hot([value], categories)[0],
        cases=[
            ("tea", ["water", "tea", "coffee", "milk"]),
            ("north", ["north", "north-east", "east"]),
            ("north-east", ["north", "north-east", "east"]),
            ("no", ["yes", "no"]),
        ],
        forbidden=["one_hot", "encode_one_hot", "get_dummies", "OneHotEncoder", "label_binarize"],
        mistakes=[
            Mistake(
                lambda value, categories: categories.index(value),
                "This is the index of the category. Return one number for each category.",
            ),
            Mistake(
                lambda value, categories: float(value == categories),
                "You compare `value` with the whole list. Compare it with each category in turn.",
            ),
            Mistake(
                lambda value, categories: [float(value != name) for name in categories],
                "The 0s and the 1 are swapped. The matching category gets the 1.",
            ),
            Mistake(
                lambda value, categories: [1.0],
                "The categories that do not match are missing. Each of them needs a 0.",
            ),
            Mistake(
                lambda value, categories: [float(value in name) for name in categories],
                "`in` also finds a part of a longer name. Compare with `==`.",
            ),
            Mistake(
                lambda value, categories: [float(value == name) for name in sorted(categories)],
                "Keep the order of `categories`. Do not sort them.",
            ),
            Mistake(
                lambda value, categories: [1.0] * len(categories),
                "Every entry is 1. Compare `value` with one category at a time, using `==`.",
            ),
        ],
        hints=[
            "Use a comprehension with one item for each category.",
            "Each item is `float(value == category)`.",
        ],
        success_message="Each category has its own column.",
    ),
    "03.T2": FunctionExercise(
        reference=aggregate_classes,
        cases=[
            (np.array([[0, 2], [9, 9], [4, 4], [7, 5]]), np.array(["elm", "ash", "elm", "ash"])),
            (
                np.array([[1, 0], [2, 1], [9, 5], [4, 4], [0, 7], [3, 8]]),
                np.array([5, 5, 5, 2, 2, 2]),
            ),
        ],
        forbidden=["compute_centroids", "NearestCentroid"],
        mistakes=[
            Mistake(
                lambda X, labels: aggregate_classes(X, labels, axis=None),
                "`mean()` with no axis gives one number. A centroid needs `axis=0`.",
            ),
            Mistake(
                lambda X, labels: aggregate_classes(X, labels, axis=1),
                "`axis=1` gives the mean of each row. A centroid needs `axis=0`.",
            ),
            Mistake(
                lambda X, labels: aggregate_classes(X, labels, np.sum),
                "These are the sums of each class. Take the means.",
            ),
            Mistake(
                lambda X, labels: [X.mean(axis=0) for _ in np.unique(labels)],
                "This is the mean of all the rows. First select the rows where `labels == label`.",
            ),
            Mistake(
                lambda X, labels: np.array([X[labels == label] for label in np.unique(labels)]),
                "You select the right rows. Now take their mean.",
            ),
            Mistake(
                lambda X, labels: [X[label].mean(axis=0) for label in np.unique(labels)],
                "A label is not a row index. Select the rows with the mask `labels == label`.",
            ),
            Mistake(
                lambda X, labels: [X[labels == label].mean(axis=0) for label in labels],
                "You compute one centroid for each sample. Go through `classes`, not `labels`.",
            ),
            Mistake(
                lambda X, labels: aggregate_classes(X, labels, np.sum) / len(X),
                "You divide by the number of all the rows. Divide by the number of rows in the "
                "class.",
            ),
            Mistake(
                lambda X, labels: aggregate_classes(X, labels, np.sum) / len(np.unique(labels)),
                "You divide by the number of classes. Divide by the number of rows in the class.",
            ),
        ],
        hints=[
            "For each `label` in `classes`, the mask `labels == label` selects rows of `X`.",
            "Put the mask in square brackets after `X`. Then take the mean of each column.",
        ],
        success_message="A mask selects one class, and its mean is the centroid.",
    ),
    "03.T3": FunctionExercise(
        reference=lambda X: standardize(X),
        cases=[
            (np.array([[1, 100], [2, 500], [6, 300]]),),
            (np.array([[0.5, -2, 7], [1.5, 4, 9], [4.0, 0, 2]]),),
        ],
        forbidden=[*LIBRARY_SCALERS, "compute_z_scores"],
        allow_loops=False,
        mistakes=[
            Mistake(
                lambda X: (X - X.mean()) / X.std(),
                "You use one mean and one standard deviation for the whole matrix. Add `axis=0`.",
            ),
            Mistake(lambda X: (X - X.mean(axis=0)) / X.std(), "`std` needs `axis=0` too."),
            Mistake(lambda X: (X - X.mean()) / X.std(axis=0), "`mean` needs `axis=0` too."),
            Mistake(
                lambda X: (X - X.mean(axis=1)) / X.std(axis=1),
                "`axis=1` gives one value for each row. Each column needs its own: use `axis=0`.",
            ),
            Mistake(
                lambda X: standardize(X.T).T, "You standardise each row. Standardise each column."
            ),
            Mistake(
                lambda X: X - X.mean(axis=0) / X.std(axis=0),
                "Python divides before it subtracts. Put brackets around the subtraction.",
            ),
            Mistake(
                lambda X: (X - X.mean(axis=0)) / X.var(axis=0),
                "You divide by the variance. Divide by the standard deviation.",
            ),
            Mistake(
                lambda X: (X - X.mean(axis=0)) / X.std(axis=0, ddof=1),
                "Your standard deviation divides by n − 1. Divide by n, as `X.std(axis=0)` does.",
            ),
            Mistake(lambda X: X / X.std(axis=0), "Subtract the mean of each column first."),
            Mistake(
                lambda X: X - X.mean(axis=0),
                "These are the deviations. Divide them by the standard deviations.",
            ),
            Mistake(
                lambda X: min_max(X),
                "This is min-max scaling. Use the mean and the standard deviation.",
            ),
            Mistake(
                lambda X: np.abs(standardize(X)),
                "Keep the signs. A value below the mean has a negative z-score.",
            ),
        ],
        hints=[
            "`X.mean(axis=0)` has one value for each column. Broadcasting subtracts it from every"
            " row.",
            "Subtract the means, inside brackets. Then divide by `X.std(axis=0)`.",
        ],
        success_message="Every column now has a mean of 0 and a standard deviation of 1.",
    ),
}

EXERCISES: dict[str, Exercise] = {
    "03.1": ValueExercise(
        expected=[10, 4, -0.25, 0.5],
        item_names=["the mean", "the standard deviation", "the z-score", "the min-max value"],
        decimals=2,
        mistakes=[
            Mistake(
                [10, 16, -1 / 16, 0.5], "The second number is the variance. Take its square root."
            ),
            Mistake([10, 4.472, -0.224, 0.5], "You divide the squares by n − 1. Divide by n."),
            Mistake([10, 4, 0.25, 0.5], "A z-score has a sign. Is 9 above or below the mean?"),
            Mistake([10, 4, -0.25, 0.6], "For min-max, subtract the minimum before you divide."),
            Mistake([10, 4, -0.25, 0.4], "For min-max, divide by the maximum minus the minimum."),
            Mistake(
                [10, 3.2, -1 / 3.2, 0.5],
                "You take the mean of the absolute deviations. Take the mean of their squares, "
                "and then the square root.",
            ),
            Mistake(
                [11, 4, -0.5, 0.5], "11 is the middle value. The mean is the sum divided by 5."
            ),
            Mistake(
                [10, 8.944, -0.112, 0.5], "Take the mean of the squares before the square root."
            ),
            Mistake(
                [10, 4, -0.25, 0.75], "For min-max, subtract the minimum in the numerator too."
            ),
            Mistake(
                [10, 4, -1 / 16, 0.5],
                "For the z-score, divide by the standard deviation, not by the variance.",
            ),
        ],
        tolerance=0.006,
        hints=[
            "Write the five deviations from the mean. They must add up to 0.",
            "The standard deviation is the square root of the mean squared deviation. The z-score"
            " is (9 − mean) / standard deviation. The min-max value is (9 − minimum) / (maximum −"
            " minimum).",
        ],
        success_message="Both scalings subtract one number, and divide by a measure of spread.",
    ),
    "03.2": FunctionExercise(
        reference=lambda X: fill_missing(X, np.nanmean(X, axis=0)),
        cases=[
            (np.array([[1, 10], [np.nan, 20], [5, np.nan]]),),
            (np.array([[0, np.nan, 7], [1, 4, 7], [np.nan, np.nan, 7], [8, -1, 3]]),),
            (np.array([[1.5, 2.0, 0.0]]),),
            (np.array([[1], [np.nan], [0], [0]]),),
        ],
        forbidden=["SimpleImputer"],
        mistakes=[
            Mistake(
                lambda X: fill_missing(X, float(np.nanmean(X))),
                "You use the mean of the whole matrix. Each column has its own mean.",
            ),
            Mistake(
                lambda X: fill_missing(X, np.nanmean(X, axis=1)[:, None]),
                "You use the mean of the row, which mixes different features. Use the column.",
            ),
            Mistake(
                lambda X: fill_missing(X, np.nanmean(X, axis=1)),
                "`axis=1` gives one mean for each row. Use `axis=0`.",
            ),
            Mistake(
                lambda X: fill_missing(X, 0),
                "You replace each NaN with 0. Use the mean of its column.",
            ),
            Mistake(
                lambda X: fill_missing(X, fill_missing(X, 0).mean(axis=0)),
                "Your means count each NaN as 0. Use only the known values.",
            ),
            Mistake(
                lambda X: X.copy(),
                "The NaNs are still there. `== np.nan` never finds one. Also, the plain `mean` of"
                " a column with a NaN is NaN.",
            ),
            Mistake(
                lambda X: fill_missing(X, np.nanmedian(X, axis=0)),
                "This is the median of each column. Use the mean.",
            ),
            Mistake(
                lambda X: np.where(np.isnan(X), X, np.nanmean(X, axis=0)),
                "This keeps the NaNs and replaces the known values. Swap the last two arguments "
                "of `np.where`.",
            ),
            Mistake(
                lambda X: np.where(fill_missing(X, 0) == 0, np.nanmean(X, axis=0), X),
                "A real 0 is a known value, and it must stay.",
            ),
            Mistake(
                lambda X: fill_missing(X, np.nanmean(X, axis=0).round(2)), "Do not round the means."
            ),
        ],
        hints=[
            "You need two things: one mean for each column, and a mask of the missing values.",
            "Get the means from `np.nanmean` with an axis, and the mask from `np.isnan`. Then let"
            " `np.where` choose between the means and `X`.",
        ],
        success_message="Imputation keeps the row, but makes it look more typical.",
    ),
    "03.3": FunctionExercise(
        reference=lambda new, old: min_max(new, like=old),
        cases=[
            (np.array([[45, 4500], [46, 4530]]), np.array([[35, 3000], [55, 4200], [47, 6000]])),
            (np.array([[12, 2, 3], [-2, 5, 4]]), np.array([[0, 1, 2], [10, 3, 6]])),
            (np.array([[0.5, 2.0]]), np.array([[0.0, 1.0], [2.0, 5.0], [1.0, -3.0]])),
        ],
        forbidden=LIBRARY_SCALERS,
        mistakes=[
            Mistake(
                lambda new, old: (new - new.min(axis=0)) / np.ptp(new, axis=0),
                "The bug is still there. The minimum and the maximum come from `new`.",
            ),
            Mistake(
                lambda new, old: min_max(new, like=np.vstack([new, old])),
                "You join the old and the new rows, so a new row can change the scale. Use only "
                "`old`.",
            ),
            Mistake(
                lambda new, old: (new - old.min()) / np.ptp(old),
                "You take one minimum and one maximum for the whole matrix. Give an `axis`.",
            ),
            Mistake(
                lambda new, old: min_max(new, like=old).clip(0, 1),
                "Do not limit the results to 0 and 1. A value outside the old range must stay "
                "outside.",
            ),
            Mistake(
                lambda new, old: standardize(new, like=old),
                "The scale now comes from `old`, but these are z-scores. Use min-max scaling.",
            ),
            Mistake(
                lambda new, old: (new - old.min(axis=0)) / old.max(axis=0),
                "Divide by the maximum minus the minimum.",
            ),
            Mistake(
                lambda new, old: (new - new.min(axis=0)) / np.ptp(old, axis=0),
                "The range now comes from `old`. The minimum that you subtract must come from "
                "`old` too.",
            ),
            Mistake(
                lambda new, old: (new - old.min(axis=0)) / (new.max(axis=0) - old.min(axis=0)),
                "The minimum now comes from `old`. The maximum must come from `old` too.",
            ),
            Mistake(lambda new, old: min_max(old), "You scale the old rows. Scale the new rows."),
            Mistake(
                lambda new, old: (new - old.min(axis=0)) / old.max(axis=0) - old.min(axis=0),
                "Python divides before it subtracts. Put `high - low` in round brackets.",
            ),
        ],
        hints=[
            "The function has two parameters. Where does it use the second one?",
            "The minimum and the maximum of each column must both come from `old`.",
        ],
        success_message="Compute the scale once, and use it for all later samples.",
    ),
    "03.4": ValueExercise(
        expected=["proline", 49, 4],
        match=match_any_case,
        mistakes=[
            Mistake(["proline", 129, 174], "These are the right predictions. Count the errors."),
            Mistake(["proline", 4, 49], "Check the order: raw measurements first, then z-scores."),
            Mistake(["proline", 49, 5], "The last count comes from min-max scaling. Use z-scores."),
            Mistake(
                ["proline", 49, 49],
                "Your scaling had no effect. Does each column get its own mean and standard "
                "deviation? Does the classifier use the scaled matrix?",
            ),
            Mistake(
                ["proline", 49, 107],
                "You compare z-scores with the raw centroids. Compute new centroids from the "
                "z-scores.",
            ),
            Mistake(["magnesium", 49, 4], "The counts are right, but one column varies more."),
            Mistake(
                ["nonflavanoid_phenols", 49, 4],
                "This column has the smallest standard deviation. Use `argmax`.",
            ),
        ],
        hints=[
            "`W.std(axis=0)` has one entry for each item of `names`. For the counts, write one "
            "function that takes a matrix, and call it twice.",
            "Compute a centroid from the rows where `cultivar` is 0, then 1, then 2. Compare "
            "`pairwise(X, centroids).argmin(axis=1)` with `cultivar`. Compute new centroids for "
            "the scaled matrix.",
        ],
        success_message="Without scaling, the column with the largest spread decides the distance.",
    ),
    "03.5": OpenExercise(
        example=np.array([[0, 0], [3, 0], [3, 3], [0, 3]]),
        validator=validate_compass,
        mistakes=[
            Mistake([[0, 0], [1, 0], [2, 0], [3, 0]], UNEQUAL),
            Mistake([[0, 0], [0, 1], [1, 0], [1, 1]], UNEQUAL),
            Mistake([[1, 0], [0, 1], [1, 0], [0, 1]], OPPOSITES_TOO_NEAR),
            Mistake([[0, 0], [0, 0], [0, 0], [0, 0]], COINCIDE),
        ],
        hints=[
            "Two numbers make a point. Draw four points that have the required distances.",
            "Move one step from the origin in each direction. How far east are you, and how far "
            "north?",
        ],
        success_message="Design an encoding from the distances that it must have.",
    ),
    "03.6": ChoiceExercise(
        correct="c",
        wrong={
            "a": "An apartment with 2 bedrooms is more similar to one with 3 than to one with 5. "
            "Would one-hot encoding keep this information?",
            "b": "Ratings are categories, but they have an order. Which encoding keeps the order?",
            "d": "The numbers are large, so they need scaling. But a difference of 2 years does "
            "mean less than a difference of 100 years.",
        },
        hints=[
            "A value that is stored as a number is not always a quantity.",
            "For each column, ask whether two near values mean two similar apartments.",
        ],
        success_message="If the difference between two values means nothing, they are categories.",
    ),
    "03.7": ChoiceExercise(
        correct="a",
        wrong={
            "b": "The formula has no limit. Try `features.standardize` on a column of 99 zeros "
            "and a single 1.",
            "c": "Each column is divided by a different number. In the lesson, did the "
            "nearest-neighbour classifier make the same errors after scaling?",
            "d": "Look at the formula of the z-score. Does it use the species?",
        },
        hints=[
            "A z-score uses only the values of one column.",
            "Calculate the z-scores of 1 and 3. Then calculate those of 1,000 and 3,000.",
        ],
        success_message="Standardising removes the units. It does not find the useful features.",
    ),
    "03.8": MethodExercise(
        reference=predict_by_centroid,
        stages=[
            Stage(
                "centroids and labels, with one feature",
                [
                    make_case(
                        [[0], [10], [1], [6], [5], [14]],
                        ["oak", "ash", "oak", "ash", "oak", "ash"],
                        [[12], [0], [5.8], [6.4], [5.7], [12]],
                    )
                ],
                "Compute one mean for each class. Return the label of the nearest mean, not its "
                "index.",
            ),
            Stage(
                "features with different units",
                [
                    make_case(PARCELS, [7, 7, 4, 4, 9, 9], PARCELS),
                    make_case(PARCELS, [7, 7, 4, 4, 9, 9], PARCELS[::-1]),
                    make_case(RESCALED_PARCELS, [7, 7, 4, 4, 9, 9], RESCALED_PARCELS),
                ],
                "Standardise each column with its own mean and standard deviation. Compute the "
                "centroids from the z-scores.",
            ),
            Stage(
                "new samples that differ from the known ones",
                [make_case(PARCELS, [7, 7, 4, 4, 9, 9], NEW_PARCELS)],
                "Scale `X_new` with the means and standard deviations of `X_known`. Then use the "
                "Euclidean distance.",
            ),
            Stage(
                "a constant column",
                [
                    make_case(
                        [[0, 5], [2, 5], [8, 5], [10, 5]], [4, 4, 7, 7], [[9, 5], [1, 6], [7, 3]]
                    )
                ],
                CONSTANT_COLUMN,
            ),
        ],
        forbidden=[*LIBRARY_SCALERS, "pairwise", "cdist", "pairwise_distances", "NearestCentroid"],
        mistakes=[
            Mistake(
                lambda X, labels, X_new: predict_by_centroid(
                    X, np.unique(labels, return_inverse=True)[1], X_new
                ),
                "You return the index of each centroid. Use it to select the label.",
            ),
            Mistake(
                predict_by_neighbour, "You use the nearest known sample. Use the nearest centroid."
            ),
            Mistake(predict_unscaled, "You use the raw features. Standardise each column first."),
            Mistake(
                lambda X, labels, X_new: predict_unscaled(standardize(X), labels, X_new),
                "You standardise `X_known`, but not `X_new`. Standardise both.",
            ),
            Mistake(
                lambda X, labels, X_new: predict_unscaled(
                    standardize(X), labels, standardize(X_new)
                ),
                "You scale `X_new` with its own means and standard deviations. Use those of "
                "`X_known`.",
            ),
            Mistake(
                lambda X, labels, X_new: predict_unscaled(
                    min_max(X), labels, min_max(X_new, like=X)
                ),
                "You use min-max scaling. Use z-scores.",
            ),
            Mistake(
                lambda X, labels, X_new: predict_unscaled(
                    standardize(X), labels, standardize(X_new, like=X), "manhattan"
                ),
                "You use the Manhattan distance. Use the Euclidean distance.",
            ),
            Mistake(predict_without_zero_guard, CONSTANT_COLUMN),
            Mistake(
                lambda X, labels, X_new: predict_unscaled(X, labels, standardize(X_new, like=X)),
                "You compare z-scores with raw centroids. Compute the centroids after you "
                "standardise.",
            ),
            Mistake(
                predict_with_sample_index,
                "You use the index of a centroid in `labels`, which has one item for each sample."
                " Use it in `np.unique(labels)`.",
            ),
            make_divisor_mistake(lambda sd: sd + 1),
            make_divisor_mistake(lambda sd: np.maximum(sd, 1)),
        ],
        hints=[
            "Compute the means and the standard deviations once, from `X_known`. Use them for "
            "both matrices.",
            "`np.unique(labels)` gives the classes. Build the centroids in that order. For each "
            "new sample, `argmin` of the distances is an index into the classes.",
        ],
        success_message="You have written a complete method: scaling, centroids and prediction.",
    ),
}
