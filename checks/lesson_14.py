"""Checks for lesson 14: applications of k-means."""

from collections.abc import Callable
from functools import partial

import numpy as np

from course_lib.cluster import KMeans
from course_lib.distance import pairwise
from course_lib.features import standardize
from course_lib.practice.exercises import (
    ChoiceExercise,
    Exercise,
    FunctionExercise,
    MethodExercise,
    Mistake,
    Stage,
    ValueExercise,
)

PAST = np.array([[4, 10], [6, 8], [5, 12], [40, 300], [60, 500], [50, 450]])
TWO_CENTRES = np.array([[-1, -1], [1, 1]])
FOUR_CENTRES = np.array([[1.0, 1], [-1, -1], [1, -1], [0, 0.2]])


def compute_relative_scores(
    points: np.ndarray, centres: np.ndarray, radii: np.ndarray
) -> np.ndarray:
    distances = pairwise(points, centres)
    return distances.min(axis=1) / radii[distances.argmin(axis=1)]


def make_segmenter(scale: Callable[..., np.ndarray]) -> Callable[..., np.ndarray]:
    """Return a function that gives the nearest centres to `scale(new, past)`."""
    return lambda new, past, centres: pairwise(scale(new, past), centres).argmin(axis=1)


def quantise_image(
    image: np.ndarray,
    start: np.ndarray,
    round_colours: Callable = np.round,
    count_label_bits: Callable = lambda k: np.ceil(np.log2(k)),
    colour_bits: int = 24,
) -> tuple:
    """The reference for 14.9. Each keyword, when changed, introduces one known mistake."""
    model = KMeans(init=start).fit(image.reshape(-1, 3))
    palette = round_colours(model.cluster_centers_)
    bit_count = len(model.labels_) * count_label_bits(len(start)) + colour_bits * len(start)
    return palette[model.labels_].reshape(image.shape), float(bit_count)


def quantise_without_reshape(image: np.ndarray, start: np.ndarray) -> tuple:
    decoded_image, bit_count = quantise_image(image, start)
    return decoded_image.reshape(-1, 3), bit_count


def make_few_label_classifier(predict: Callable[..., np.ndarray]) -> Callable[..., tuple]:
    """Return a 14.10 answer whose last step is `predict(model, rows, X_pool, classes, X_new)`."""

    def classify(
        X_pool: np.ndarray, classes: np.ndarray, X_new: np.ndarray, start: np.ndarray
    ) -> tuple:
        model = KMeans(init=start).fit(X_pool)
        rows = model.transform(X_pool).argmin(axis=0)
        return rows, predict(model, rows, X_pool, classes, X_new)

    return classify


def predict_majority(
    model: KMeans, rows: np.ndarray, X_pool: np.ndarray, classes: np.ndarray, X_new: np.ndarray
) -> np.ndarray:
    counts = [np.bincount(classes[model.labels_ == label]) for label in model.predict(X_new)]
    return np.array([count.argmax() for count in counts])


def classify_without_fit(
    X_pool: np.ndarray, classes: np.ndarray, X_new: np.ndarray, start: np.ndarray
) -> tuple:
    rows = pairwise(X_pool, start).argmin(axis=0)
    return rows, classes[rows][pairwise(X_new, start).argmin(axis=1)]


TWO_COLOURS = np.array([[200, 0, 0], [0, 10, 90]])
FIVE_COLOURS = np.array([[0, 0, 0], [250, 0, 0], [0, 250, 0], [0, 0, 250], [90, 90, 90]])
SEVEN_COLOURS = 10 * np.arange(21).reshape(7, 3)
NOISY_IMAGE = np.array(
    [[[200, 0, 3], [0, 10, 90], [201, 4, 3]], [[3, 12, 91], [201, 4, 0], [5, 10, 91]]],
    dtype=np.uint8,
)
POOL = np.array([[0], [4], [5], [20], [21], [28]])
POINTS = np.array([[0, 0], [3, 4], [9, 1], [6, 8], [10, 3]])
DISTANCE_CASES = [
    (np.array([[4], [9], [40]]), np.array([[3], [14]])),
    (POINTS, np.array([[9, 0], [1, 1], [5, 8]])),
]

TURNS: dict[str, Exercise] = {
    "14.T1": FunctionExercise(
        reference=lambda X, centres: pairwise(X, centres).min(axis=1),
        cases=DISTANCE_CASES,
        forbidden=["compute_anomaly_scores", "pairwise_distances_argmin_min", "vq"],
        allow_loops=False,
        mistakes=[
            Mistake(
                lambda X, centres: pairwise(X, centres).sum(axis=1),
                "You add the distances to all the centres. Use only the smallest.",
            ),
            Mistake(
                lambda X, centres: pairwise(X, centres),
                "This is the whole matrix. Take the minimum of each row.",
            ),
            Mistake(
                lambda X, centres: pairwise(X, centres).min(axis=0),
                "This is one score for each centre. Take the minimum of each row, with `axis=1`.",
            ),
            Mistake(
                lambda X, centres: pairwise(X, centres).argmin(axis=1),
                "These are the labels. The score is the distance itself: use `min`.",
            ),
            Mistake(
                lambda X, centres: pairwise(X, centres).max(axis=1),
                "This is the distance to the farthest centre. Use the nearest one.",
            ),
            Mistake(
                lambda X, centres: pairwise(X, centres).mean(axis=1),
                "This is the mean distance to all the centres. Use only the nearest one.",
            ),
            Mistake(
                lambda X, centres: pairwise(X, centres).min(),
                "This is one number for the whole matrix. Give `min` an `axis`.",
            ),
        ],
        hints=[
            "Each row of the distance matrix holds the distances from one point to all centres.",
            "Compute `pairwise(X, centres)`, and apply `min` with `axis=1`.",
        ],
        success_message="A point has a high score only if it is far from every centre.",
    ),
    "14.T2": FunctionExercise(
        reference=lambda palette, labels, shape: palette[labels].reshape(shape),
        cases=[
            (TWO_COLOURS, np.array([0, 1, 1, 1]), (2, 2, 3)),
            (FIVE_COLOURS, np.array([4, 0, 1, 1, 3, 2]), (2, 3, 3)),
        ],
        forbidden=["decode_image"],
        allow_loops=False,
        mistakes=[
            Mistake(
                lambda palette, labels, shape: palette[labels],
                "The colours are right, but they form one long list. Apply `reshape(shape)`.",
            ),
            Mistake(
                lambda palette, labels, shape: labels.reshape(shape[:2]),
                "These are the labels. Replace each label by its row of `palette`.",
            ),
            Mistake(
                lambda palette, labels, shape: labels[palette].reshape(shape),
                "The two arrays are swapped. The labels are the indices into `palette`.",
            ),
        ],
        hints=[
            "An array of indices inside square brackets selects one row for each index.",
            "`palette[labels]` has one row for each pixel. Then call its `reshape` method.",
        ],
        success_message="A label is an index into the palette.",
    ),
    "14.T3": FunctionExercise(
        reference=lambda X, centres: pairwise(X, centres).argmin(axis=0),
        cases=DISTANCE_CASES[::-1],
        forbidden=["find_representatives", "pairwise_distances_argmin", "nearest_centre", "vq"],
        allow_loops=False,
        mistakes=[
            Mistake(
                lambda X, centres: pairwise(X, centres).argmin(axis=1),
                "This is the nearest centre of each point. You need one result for each centre.",
            ),
            Mistake(
                lambda X, centres: pairwise(X, centres).min(axis=0),
                "These are the smallest distances. Return their indices, with `argmin`.",
            ),
            Mistake(
                lambda X, centres: X[pairwise(X, centres).argmin(axis=0)],
                "These are the right points. Return their indices.",
            ),
            Mistake(
                lambda X, centres: pairwise(X, centres).argmax(axis=0),
                "These are the farthest points. You need the smallest distances.",
            ),
        ],
        hints=[
            "In `pairwise(X, centres)`, each column holds the distances to one centre.",
            "`argmin` with `axis=0` gives one row index for each column.",
        ],
        success_message="A representative is a real sample, so a person can label it.",
    ),
}

EXERCISES: dict[str, Exercise] = {
    "14.1": ValueExercise(
        expected=2768,
        mistakes=[
            Mistake(2000, "Those are the labels. What else do you need to draw the icon again?"),
            Mistake(2256, "A palette colour has three numbers, of 8 bits each."),
            Mistake(13568, "A label does not need a bit for each colour: b bits give 2^b values."),
            Mistake(
                12800, "b bits give 2^b values, so a label needs fewer bits. Also add the palette."
            ),
            Mistake(2368, "Four bits give only 16 values, and there are 32 colours."),
            Mistake(346, "That is the size in bytes. Give it in bits."),
            Mistake(9600, "That is the icon before it is compressed."),
            Mistake(2096, "The palette holds 96 numbers. How many bits does each take?"),
            Mistake(2160, "The labels take 5 bits each, but a palette colour is a full colour."),
            Mistake(3968, "A label does not need 8 bits. How many bits give 32 values?"),
        ],
        hints=[
            "Two things must be stored: a label for each pixel, and the palette.",
            "Find b with 2^b = 32. Each pixel takes b bits, and each palette colour takes 24.",
        ],
        success_message="The compressed form is the labels and the palette together.",
    ),
    "14.2": FunctionExercise(
        reference=compute_relative_scores,
        cases=[
            (np.array([[1], [4], [16]]), np.array([[0], [10]]), np.array([2, 4])),
            (np.array([[3, 4], [9, 0]]), np.array([[20, 20], [0, 0], [9, 2]]), np.array([9, 1, 4])),
            (
                np.array([[0.5, 0, 1], [4, 4, 4], [1, 1, 1], [6, 3, 5]]),
                np.array([[5.0, 4, 4], [1, 1, 1]]),
                np.array([0.5, 3]),
            ),
            (np.array([[0, 0]]), np.array([[5, 0], [3, 3]]), np.array([1, 2])),
        ],
        mistakes=[
            Mistake(
                lambda points, centres, radii: (pairwise(points, centres) / radii).min(axis=1),
                "You divide before choosing, so a wide cluster can take a point that is nearer "
                "to another. Find the nearest centre first.",
            ),
            Mistake(
                lambda points, centres, radii: pairwise(points, centres).min(axis=1),
                "Those are the plain distances. Divide each by its own cluster's radius.",
            ),
            Mistake(
                lambda points, centres, radii: pairwise(points, centres).min(axis=0) / radii,
                "That gives a score for each centre. Take the smallest along each point's row.",
            ),
            Mistake(
                lambda points, centres, radii: pairwise(points, centres).min(axis=1) / radii,
                "`radii` has an entry for each centre, not for each point. Select by label.",
            ),
            Mistake(
                lambda points, centres, radii: pairwise(points, centres).min(axis=1) / radii.mean(),
                "Every point has the same divisor. Use the radius of its own cluster.",
            ),
        ],
        hints=[
            "For each point you need two things: which centre is nearest, and how far it is.",
            "Take `min` and `argmin` along the rows of `pairwise(points, centres)`. "
            "Index `radii` with the second, and divide.",
        ],
        success_message="The score now depends on the width of the cluster.",
    ),
    "14.3": FunctionExercise(
        reference=make_segmenter(lambda new, past: standardize(np.log(new), like=np.log(past))),
        cases=[
            (np.array([[50, 400], [70, 600]]), PAST, TWO_CENTRES),
            (np.array([[5, 10], [45, 9], [17, 80], [30, 200], [7, 15]]), PAST, FOUR_CENTRES),
            (np.array([[27, 190]]), PAST, FOUR_CENTRES),
            (np.array([[900, 9000], [800, 8000], [40, 300], [15, 70]]), PAST, FOUR_CENTRES),
            (
                np.array([[19, 363], [46, 174], [73, 59]]),
                PAST,
                FOUR_CENTRES,
            ),
        ],
        mistakes=[
            Mistake(
                make_segmenter(lambda new, past: standardize(np.log(new))),
                "The bug is still there: `new` is scaled by its own mean and standard deviation.",
            ),
            Mistake(
                make_segmenter(lambda new, past: standardize(np.log(new), like=past)),
                "The scale must come from the logarithms of the past customers.",
            ),
            Mistake(
                make_segmenter(lambda new, past: standardize(new, like=past)),
                "The logarithm is missing. New points need every step that the past ones had.",
            ),
            Mistake(
                make_segmenter(lambda new, past: np.log(new)),
                "The z-scores are missing, but the centres use that scale.",
            ),
            Mistake(
                make_segmenter(
                    lambda new, past: standardize(np.log(new), like=np.log(np.vstack([past, new])))
                ),
                "The new customers still change the scale. Take it from `past` only.",
            ),
            Mistake(
                make_segmenter(
                    lambda new, past: (
                        standardize(np.log(new), like=np.log(past)) * np.sqrt(1 - 1 / len(past))
                    )
                ),
                "Check your standard deviation. The shop used `standardize`, which divides each "
                "column by its own standard deviation, found with n (pandas uses n − 1).",
            ),
            Mistake(
                make_segmenter(lambda new, past: np.log(new) - np.log(past).mean(axis=0)),
                "You subtract the mean. A z-score also divides by the standard deviation.",
            ),
            Mistake(
                make_segmenter(
                    lambda new, past: (
                        (np.log(new) - np.log(past.mean(axis=0))) / np.log(past.std(axis=0))
                    )
                ),
                "Take the logarithms first, and then their mean and standard deviation.",
            ),
            Mistake(
                make_segmenter(
                    lambda new, past: (
                        (np.log(new) - np.log(past.mean(axis=0))) / np.log(past).std(axis=0)
                    )
                ),
                "You subtract the logarithm of the mean. Use the mean of the logarithms.",
            ),
            Mistake(
                make_segmenter(
                    lambda new, past: (np.log(new) - np.log(past).mean()) / np.log(past).std()
                ),
                "That is one mean and one standard deviation for the whole matrix. Each column "
                "has its own.",
            ),
        ],
        hints=[
            "One of the three arguments is never used. Why is it needed?",
            "`standardize(A, like=B)` scales A by the mean and standard deviation of B. "
            "Both must be logarithms here.",
        ],
        success_message="New points must be prepared exactly as the fitted ones were.",
    ),
    "14.4": ValueExercise(
        expected=np.array([67.78, 17.75]),
        tolerance=0.4,
        item_names=["the error of the grid", "the error of k-means"],
        mistakes=[
            Mistake([17.75, 67.78], "Give the grid's error first."),
            Mistake([68.84, 20.92], "That is the root of the mean square. Average the distances."),
            Mistake(
                [180.9, 144.89], "That averages over the whole palette. Keep only the nearest."
            ),
            Mistake([4738.72, 437.67], "Those are mean squared distances. Average the distances."),
        ],
        hints=[
            "Use the same calculation for both palettes. Each is a matrix with 8 rows.",
            "`pairwise(pixels, palette)` has a row for each pixel. Take the smallest in each row, "
            "and then the mean.",
        ],
        success_message="A fitted palette has its colours where the pixels are.",
    ),
    "14.5": ValueExercise(
        expected=[83, 138],
        item_names=["the count of 4s", "the count of other digits"],
        mistakes=[
            Mistake([138, 83], "Give the count of 4s first."),
            Mistake(
                [35, 5], "Take the threshold from the scores of `usual`, not from the new pictures."
            ),
            Mistake([81, 59], "That is the 99th percentile. This task asks for the 95th."),
            Mistake([83, 712], "`np.percentile` counts from 0 to 100: pass 95, not 0.95."),
            Mistake([22, 136], "Your model has seen 4s. Fit it to `usual` only."),
            Mistake([83, 221], "Your second count includes the 4s."),
            Mistake(
                [0, 576], "You flagged the pictures below the threshold. Anomalies are above it."
            ),
        ],
        hints=[
            "Fit once. Then score two matrices with that model: `usual` for the threshold, and "
            "`new`.",
            "The scores are `model.transform(...).min(axis=1)`. Compare those of `new` with the "
            "threshold, and count within `is_four` and within `~is_four`.",
        ],
        success_message="A threshold set on the fitted points gives more false alarms on new "
        "points.",
    ),
    "14.6": ChoiceExercise(
        correct="b",
        wrong={
            "a": "What is the logarithm of −12? And is 2 °C really twice 1 °C?",
            "c": "The numbers are large, but how many times the smallest is the largest?",
            "d": "A postal code is a name. Does the ratio of two codes have a meaning?",
        },
        hints=[
            "A logarithm turns equal ratios into equal differences.",
            "Look for a positive amount whose values differ by large factors.",
        ],
        success_message="Take logarithms of positive amounts that vary by factors.",
    ),
    "14.7": ChoiceExercise(
        correct="d",
        wrong={
            "a": "How many of 1,000 good parts would you expect to exceed this threshold?",
            "b": "The 99% describes good parts. No faulty part was used to set the threshold.",
            "c": "Must every fault put a part far from the centres?",
        },
        hints=[
            "Recall the six ordinary customers outside the lesson's circles.",
            "Calculate how many flags to expect if all 1,000 parts are good.",
        ],
        success_message="The percentile chooses how many false alarms you get.",
    ),
    "14.8": ChoiceExercise(
        correct="a",
        wrong={
            "b": "Each pixel still has its old colour. Has its nearest palette colour changed?",
            "c": "Does k-means know which pixels are neighbours?",
            "d": "Shuffling only moves the colours. Does it make any new ones?",
        },
        hints=[
            "What exactly is in one row of the matrix that k-means is given?",
            "Shuffling reorders the rows. Does the inertia of a palette depend on their order?",
        ],
        success_message="k-means knows only the features that you give it.",
    ),
    "14.9": MethodExercise(
        reference=lambda image, start: quantise_image(image, start),
        stages=[
            Stage(
                "encoding, decoding and size",
                [(TWO_COLOURS[[[0, 1], [1, 1]]].astype(np.uint8), TWO_COLOURS)],
                "This image has only the two starting colours, so it must not change. Count 1 bit"
                " for each pixel, and 24 bits for each palette colour.",
            ),
            Stage(
                "a fitted palette",
                [(NOISY_IMAGE, TWO_COLOURS)],
                "The palette is `cluster_centers_` after the fit, rounded to the nearest integers.",
            ),
            Stage(
                "whole bits for each label",
                [
                    (FIVE_COLOURS[[[0, 1, 2], [3, 4, 4]]].astype(np.uint8), FIVE_COLOURS),
                    (FIVE_COLOURS[None, :3].astype(np.uint8), FIVE_COLOURS[:3]),
                    (SEVEN_COLOURS[None].astype(np.uint8), SEVEN_COLOURS),
                ],
                "Round `np.log2(k)` up, before you multiply it by the number of pixels.",
            ),
        ],
        forbidden=["quantize"],
        mistakes=[
            Mistake(
                partial(quantise_image, count_label_bits=lambda k: k),
                "A label does not need `k` bits: b bits give 2^b values.",
            ),
            Mistake(
                partial(quantise_image, count_label_bits=lambda k: 8),
                "A label does not need 8 bits. Use the fewest bits that give `k` values.",
            ),
            Mistake(
                partial(quantise_image, count_label_bits=lambda k: 3 * np.ceil(np.log2(k))),
                "You count three labels for each pixel. A pixel has one label.",
            ),
            Mistake(quantise_without_reshape, "Give the decoded image the shape of `image`."),
            Mistake(
                partial(quantise_image, round_colours=np.floor),
                "The decimals of the centres are cut off. Round before you use `astype`.",
            ),
            Mistake(
                partial(quantise_image, round_colours=np.asarray),
                "The palette has decimals. Round the centres to integers.",
            ),
            Mistake(
                partial(quantise_image, count_label_bits=np.log2),
                "A label needs a whole number of bits. Round `np.log2(k)` up.",
            ),
            Mistake(
                partial(quantise_image, count_label_bits=lambda k: round(np.log2(k))),
                "You round the bits of a label to the nearest integer. Round up, with `np.ceil`.",
            ),
            Mistake(partial(quantise_image, colour_bits=0), "Add the bits of the palette."),
            Mistake(
                partial(quantise_image, colour_bits=8),
                "A palette colour has three numbers, of 8 bits each.",
            ),
            Mistake(
                partial(quantise_image, count_label_bits=lambda k: int(np.log2(k))),
                "You round the bits of a label down. Use `np.ceil`.",
            ),
            Mistake(
                partial(quantise_image, count_label_bits=lambda k: np.ceil(np.log(k))),
                "`np.log` is the natural logarithm. Count the bits with `np.log2`.",
            ),
        ],
        hints=[
            "Reshape the image to one row for each pixel. Fit, round, select by label, and "
            "reshape.",
            "A label needs `np.ceil(np.log2(len(start)))` bits. A palette colour needs 24.",
        ],
        success_message="You have written a complete method of image compression.",
    ),
    "14.10": MethodExercise(
        reference=make_few_label_classifier(
            lambda model, rows, X_pool, classes, X_new: classes[rows][model.predict(X_new)]
        ),
        stages=[
            Stage(
                "the representatives",
                [(POOL, np.full(6, 7), np.array([[1], [30]]), np.array([[0], [28]]))],
                "Fit to `X_pool`. For each fitted centre, find the index of the nearest row of "
                "`X_pool`. Every class is 7 here, so every prediction must be 7.",
            ),
            Stage(
                "the class of each cluster",
                [
                    (
                        POOL,
                        np.array([7, 7, 7, 3, 3, 3]),
                        np.array([[1], [30], [2]]),
                        np.array([[28], [0]]),
                    )
                ],
                "`classes[representatives]` has one class for each cluster. Select from it with "
                "the cluster of each new sample.",
            ),
            Stage(
                "mixed clusters and boundaries",
                [
                    (
                        POOL,
                        np.array([5, 7, 5, 2, 3, 2]),
                        np.array([[12.8], [25]]),
                        np.array([[0], [28]]),
                    ),
                    (
                        POINTS,
                        np.array([1, 2, 3, 4, 5]),
                        np.array([[1, 2], [9, 9], [8, 0]]),
                        POINTS[[0, 2, 3]],
                    ),
                ],
                "Use only the classes of the representatives. Measure from each new sample to the"
                " centres.",
            ),
        ],
        forbidden=["KNeighborsClassifier", "NearestCentroid", "LabelPropagation", "LabelSpreading"],
        mistakes=[
            Mistake(
                make_few_label_classifier(
                    lambda model, rows, X_pool, classes, X_new: model.predict(X_new)
                ),
                "Your predictions are numbers of clusters. Convert each into its cluster's class.",
            ),
            Mistake(
                make_few_label_classifier(
                    lambda model, rows, X_pool, classes, X_new: classes[model.predict(X_new)]
                ),
                "You use the number of a cluster as a row of the pool. Select the classes of the "
                "representatives first.",
            ),
            Mistake(
                make_few_label_classifier(
                    lambda model, rows, X_pool, classes, X_new: classes[rows][
                        pairwise(X_new, X_pool[rows]).argmin(axis=1)
                    ]
                ),
                "You use the nearest representative of each new sample. Use the nearest centre.",
            ),
            Mistake(
                make_few_label_classifier(predict_majority),
                "You use the most frequent class of each cluster, which needs all the labels. "
                "Read only the class of the representative.",
            ),
            Mistake(classify_without_fit, "You use the starting centres. Fit k-means first."),
        ],
        hints=[
            "There are four steps: fit, find the representatives, read their classes, and predict.",
            "`model.transform(X_pool)` has one column for each centre. `model.predict(X_new)` "
            "gives indices into `classes[representatives]`.",
        ],
        success_message="You have written a complete semi-supervised classifier.",
    ),
}
