"""Checks for lesson 30: map and reduce."""

import math
from collections import Counter
from collections.abc import Callable

import numpy as np

from course_lib.cluster import nearest_centre
from course_lib.distance import pairwise
from course_lib.practice.exercises import (
    ChoiceExercise,
    Exercise,
    FunctionExercise,
    MethodExercise,
    Mistake,
    Stage,
    ValueExercise,
)

type PartialResults = list[tuple[int, dict[str, int]]]
type Summary = tuple[float, float, float]

WORDS = ["we", "the", "people", "of", "these", "united", "states", "in", "order", "to", "form"]


def compute_idf(
    reports: PartialResults, log: Callable[[float], float] = math.log
) -> dict[str, float]:
    total = sum(size for size, _ in reports)
    df = sum((Counter(frequencies) for _, frequencies in reports), Counter[str]())
    return {term: log(total / count) for term, count in df.items()}


def compute_idf_with_overwritten_df(reports: PartialResults) -> dict[str, float]:
    latest = {term: count for _, frequencies in reports for term, count in frequencies.items()}
    return compute_idf([(sum(size for size, _ in reports), latest)])


def compute_idf_with_partial_n(reports: PartialResults) -> dict[str, float]:
    return {
        term: compute_idf([r for r in reports if term in r[1]])[term]
        for term in compute_idf(reports)
    }


def compute_mean_idf(reports: PartialResults) -> dict[str, float]:
    own = {
        term: [compute_idf([r])[term] for r in reports if term in r[1]]
        for term in compute_idf(reports)
    }
    return {term: sum(values) / len(values) for term, values in own.items()}


def merge_summaries(first: Summary, second: Summary) -> Summary:
    count = first[0] + second[0]
    mean = (first[0] * first[1] + second[0] * second[1]) / count
    return count, mean, sum(spread + n * (own - mean) ** 2 for n, own, spread in (first, second))


def merge_without_counts(first: Summary, second: Summary) -> Summary:
    count, mean, _ = merge_summaries(first, second)
    return count, mean, sum(spread + (own - mean) ** 2 for _, own, spread in (first, second))


def merge_with_difference_of_means(first: Summary, second: Summary) -> Summary:
    count, mean, _ = merge_summaries(first, second)
    return count, mean, first[2] + second[2] + count * (first[1] - second[1]) ** 2


def merge_at_midpoint(first: Summary, second: Summary) -> Summary:
    mean = (first[1] + second[1]) / 2
    spread = sum(spread + n * (own - mean) ** 2 for n, own, spread in (first, second))
    return first[0] + second[0], mean, spread


def summarize_chunk(
    chunk: np.ndarray, centres: np.ndarray, metric: str = "euclidean"
) -> tuple[np.ndarray, np.ndarray]:
    membership = np.eye(len(centres))[pairwise(chunk, centres, metric).argmin(axis=1)]
    return membership.T @ chunk, membership.sum(axis=0)


def summarize_with(compute_sum: Callable, compute_count: Callable) -> Callable:
    """Return turn 2 with other functions of a cluster's members in its two blanks."""

    def summarize(chunk: np.ndarray, centres: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        labels = nearest_centre(chunk, centres)
        sums, counts = np.zeros(centres.shape), np.zeros(len(centres))
        for cluster in range(len(centres)):
            members = chunk[labels == cluster]
            sums[cluster], counts[cluster] = compute_sum(members), compute_count(members)
        return sums, counts

    return summarize


def update_centres(chunk: np.ndarray, centres: np.ndarray, metric: str = "euclidean") -> np.ndarray:
    sums, counts = summarize_chunk(chunk, centres, metric)
    return np.divide(sums, counts[:, None], out=centres.copy(), where=counts[:, None] > 0)


def fit_kmeans(chunks: list[np.ndarray], centres: np.ndarray, max_iterations: int) -> np.ndarray:
    for _ in range(max_iterations):
        centres = update_centres(np.vstack(chunks), centres)
    return centres


def fit_with_mean_of_means(chunks: list, centres: np.ndarray, max_iterations: int) -> np.ndarray:
    for _ in range(max_iterations):
        centres = np.mean([update_centres(chunk, centres) for chunk in chunks], axis=0)
    return centres


def fit_with_zero_for_empty(chunks: list, centres: np.ndarray, max_iterations: int) -> np.ndarray:
    for _ in range(max_iterations):
        sums, counts = summarize_chunk(np.vstack(chunks), centres)
        centres = sums / np.maximum(counts, 1)[:, None]
    return centres


def fit_with_manhattan(chunks: list, centres: np.ndarray, max_iterations: int) -> np.ndarray:
    for _ in range(max_iterations):
        centres = update_centres(np.vstack(chunks), centres, "manhattan")
    return centres


def fit_until_any_equal(chunks: list, centres: np.ndarray, max_iterations: int) -> np.ndarray:
    for _ in range(max_iterations):
        new_centres = update_centres(np.vstack(chunks), centres)
        if np.any(new_centres == centres):
            break
        centres = new_centres
    return centres


def fit_without_reset(chunks: list, centres: np.ndarray, max_iterations: int) -> np.ndarray:
    sums, counts = np.zeros(centres.shape), np.zeros((len(centres), 1))
    for _ in range(max_iterations):
        new_sums, new_counts = summarize_chunk(np.vstack(chunks), centres)
        sums, counts = sums + new_sums, counts + new_counts[:, None]
        centres = np.divide(sums, counts, out=centres.copy(), where=counts > 0)
    return centres


POINTS = np.array([[1, 2], [20, 5], [3, 1], [12, 4], [5, 4], [10, 0], [2, 3]], dtype=float)
CENTRES = np.array([[1.0, 1.0], [16.0, 3.0]])
NEARBY_CENTRES = POINTS[[0, 2]]
# The Euclidean and Manhattan distances assign the origin to different centres.
METRIC_CASE = ([np.array([[0.0, 0], [2, 4], [7, 1]])], np.array([[3.0, 3], [5, 0]]), 1)
WITH_DISTANT_CENTRE = np.array([[1.0, 1.0], [90.0, 70.0], [16.0, 3.0]])

TURNS: dict[str, Exercise] = {
    "30.T1": FunctionExercise(
        reference=lambda partial_results: np.divide(*np.sum(partial_results, axis=0)),
        cases=[([(19, 4), (32, 2)],), ([(7, 1), (9, 3), (2, 4)],), ([(0, 0), (15, 2)],)],
        forbidden=["compute_mean"],
        mistakes=[
            Mistake(
                lambda pairs: sum(total / count for total, count in pairs) / len(pairs),
                "This is the mean of the means. Add the sums, add the counts, and divide last.",
            ),
            Mistake(
                lambda pairs: sum(total for total, _ in pairs) / len(pairs),
                "You divide by the number of chunks. Divide by the sum of the counts.",
            ),
            Mistake(
                lambda pairs: (pairs[0][0] + pairs[1][0]) / (pairs[0][1] + pairs[1][1]),
                "You use only two chunks. There can be any number of them.",
            ),
            Mistake(
                lambda pairs: sum(pairs[0]) / sum(pairs[1]),
                "`partial_results[0]` is the first pair. The sums are the first item of every "
                "pair.",
            ),
            Mistake(
                lambda pairs: np.divide(*np.sum(pairs, axis=0)[::-1]),
                "You divide the count by the sum. In each pair, the sum comes first.",
            ),
        ],
        hints=[
            "For the houses, the result is (19 + 32) / (4 + 2).",
            "`sum(pair[0] for pair in partial_results)` adds the first item of every pair.",
        ],
        success_message="Sums and counts can be added. Divide last.",
    ),
    "30.T2": FunctionExercise(
        reference=summarize_chunk,
        cases=[(POINTS, CENTRES), (POINTS, WITH_DISTANT_CENTRE)],
        forbidden=["sums_and_counts", "summarise_chunk"],
        mistakes=[
            Mistake(
                summarize_with(np.sum, len),
                "You add all the features together. Use `axis=0` to get one sum for each feature.",
            ),
            Mistake(
                summarize_with(lambda members: members.sum(axis=1), len),
                "`axis=1` gives one sum for each point. Use `axis=0` for one sum for each feature.",
            ),
            Mistake(
                summarize_with(lambda members: members.sum(axis=0) / len(members), len),
                "This is the mean. Return the sum: the reduce step does the division.",
            ),
            Mistake(
                summarize_with(lambda members: members.sum(axis=0), np.size),
                "`size` counts every coordinate. `len(members)` counts the points.",
            ),
            Mistake(
                summarize_with(lambda members: members.sum(axis=0), lambda members: len(POINTS)),
                "You count all the points of the chunk. Count only `members`.",
            ),
        ],
        hints=[
            "`members` has one row for each point of this cluster.",
            "Add the rows with `.sum(axis=0)`, and count them with `len`.",
        ],
        success_message="The partial result has the same size for any number of points.",
    ),
    "30.T3": FunctionExercise(
        reference=lambda serial_ms, worker_count: (
            serial_ms / (serial_ms / worker_count + 10 + worker_count)
        ),
        cases=[(20, 2), (600, 30), (50, 1)],
        forbidden=["compute_speed_up"],
        mistakes=[
            Mistake(
                lambda serial, count: serial / count + 10 + count,
                "This is the parallel time. Divide the serial time by it.",
            ),
            Mistake(
                lambda serial, count: (serial / count + 10 + count) / serial,
                "The ratio is inverted. Divide the serial time by the parallel time.",
            ),
            Mistake(
                lambda serial, count: serial / (serial / count + 11),
                "The scheduler needs 1 ms for each worker's task. Multiply by `worker_count`.",
            ),
            Mistake(
                lambda serial, count: serial / (serial / count + count),
                "The latency of 10 ms is missing.",
            ),
            Mistake(
                lambda serial, count: serial / (serial / count + 0.01 + 0.001 * count),
                "Your overhead is in seconds. `serial_ms` is in milliseconds, so use 10 and 1.",
            ),
            Mistake(
                lambda serial, count: serial / (serial / count + 12),
                "You always schedule two tasks. Use `worker_count`.",
            ),
        ],
        hints=[
            "In the worked example, replace 20 with `serial_ms` and 2 with `worker_count`.",
            "The parallel time has three terms. Divide `serial_ms` by their sum.",
        ],
        success_message="More workers make the first term smaller, and the last term larger.",
    ),
}

EXERCISES: dict[str, Exercise] = {
    "30.1": ValueExercise(
        expected=[[3, 2], [9, 6]],
        mistakes=[
            Mistake(
                [[30, 20], [45, 30]],
                "These are the added sums. Divide each by its cluster's count.",
            ),
            Mistake(
                [[10, 6.67], [15, 10]],
                "You divided by the number of workers. A centre is the mean of its points.",
            ),
            Mistake(
                [[2.56, 2.22], [7.5, 7.5]],
                "This is the mean of the workers' means, which gives each worker the same weight."
                " Add the sums and the counts, and divide last.",
            ),
            Mistake(
                [[2.56, 2.22], [5, 5]],
                "This is the mean of the workers' means, with an empty cluster as a point at (0, "
                "0). Add the sums and the counts, and divide last.",
            ),
            Mistake(
                [[2, 1.33], [3, 2]], "You divided by all 15 points. Each cluster has its own count."
            ),
            Mistake([[9, 6], [3, 2]], "The centres are right, but cluster 0 must come first."),
        ],
        tolerance=0.05,
        hints=[
            "Which sums and counts would one worker return, if it held all the points?",
            "Add each column of the table. Then divide each cluster's sum by its count.",
        ],
        success_message="Add the sums, add the counts, and divide last.",
    ),
    "30.2": FunctionExercise(
        reference=lambda reports: compute_idf(reports),
        cases=[
            ([(3, {"tarte": 2, "citron": 1}), (5, {"tarte": 1, "sorbet": 4})],),
            ([(4, {"au": 4, "miel": 1})],),
            ([(2, {"au": 2}), (1, {}), (7, {"au": 7, "noix": 3}), (2, {"noix": 1, "au": 1})],),
        ],
        mistakes=[
            Mistake(
                compute_idf_with_overwritten_df,
                "A later worker's df replaces an earlier one. Add them instead.",
            ),
            Mistake(
                compute_idf_with_partial_n,
                "Your N omits the workers that do not have the term. Their documents count too.",
            ),
            Mistake(
                compute_mean_idf,
                "This is the mean of the workers' own IDFs. Merge the counts first.",
            ),
            Mistake(
                lambda reports: compute_idf([(len(reports), {}), *[(0, df) for _, df in reports]]),
                "Your N is the number of workers. It should be the number of documents.",
            ),
            Mistake(
                lambda reports: compute_idf(reports, math.log10),
                "Use the natural logarithm, `np.log`.",
            ),
            Mistake(
                lambda reports: compute_idf(reports, float), "This is N / df. Take its logarithm."
            ),
            Mistake(
                lambda reports: {
                    term: value for term, value in compute_idf(reports).items() if value
                },
                "A term in every document has an IDF of 0, and still belongs in the result.",
            ),
        ],
        hints=[
            "Which of N, df and IDF can be added across the workers?",
            "Add the numbers of documents. Add the dictionaries in a new `Counter`. Then apply "
            "the formula to each term.",
        ],
        success_message="Merge the counts first, and apply the formula once.",
    ),
    "30.3": FunctionExercise(
        reference=lambda tokens, start, size, n: tokens[start : start + size + n - 1],
        cases=[
            (WORDS, 0, 4, 2),
            (WORDS, 4, 4, 1),
            (WORDS, 3, 3, 3),
            (WORDS, 8, 4, 2),
            (WORDS, 2, 2, 4),
        ],
        mistakes=[
            Mistake(
                lambda tokens, start, size, n: tokens[start : start + size],
                "The bug is still there. No worker gets an n-gram that crosses the boundary "
                "between two chunks.",
            ),
            Mistake(
                lambda tokens, start, size, n: tokens[start : start + size + n],
                "You return one token too many. The next worker's first n-gram would be counted "
                "twice.",
            ),
            Mistake(
                lambda tokens, start, size, n: tokens[start : start + size + 1],
                "This is right only for bigrams. How many more tokens does a worker need when `n`"
                " is 1, or 3?",
            ),
            Mistake(
                lambda tokens, start, size, n: tokens[max(start - n + 1, 0) : start + size],
                "The totals would be right, but this worker gets the n-grams that end in its "
                "range. It must get those that begin there.",
            ),
            Mistake(
                lambda tokens, start, size, n: [
                    tuple(tokens[i : i + n])
                    for i in range(start, min(start + size, len(tokens) - n + 1))
                ],
                "These are the worker's n-grams. Return the tokens from which it makes them.",
            ),
        ],
        hints=[
            "Write all the bigrams of `vow`. Which one does neither worker find, and why?",
            "Take the n-gram that begins at the worker's last index. How many more tokens does it"
            " have? The slice must include them.",
        ],
        success_message="For n-grams, the chunks must overlap by n − 1 tokens.",
    ),
    "30.4": ValueExercise(
        expected=[3031, 4389],
        mistakes=[
            Mistake([4389, 3031], "Swap the two numbers. The true count comes second."),
            Mistake(
                [4389, 4389],
                "You selected the ten terms after adding. Each worker selects its own ten terms "
                "first.",
            ),
            Mistake(
                [0, 4389],
                "`Counter(pairs)` counts the pairs themselves. Turn them into a `dict` first.",
            ),
            Mistake([3031, 3031], "Compute the true count from the complete counts in `tallies`."),
        ],
        hints=[
            "In which of the four chunks is `year` among the ten most frequent terms?",
            "`Counter(dict(tally.most_common(10)))` is one shortened result. Add the counts of "
            "`year` in the four shortened results, and then in the four complete ones.",
        ],
        success_message="The reduce step cannot recover information that a partial result omits.",
    ),
    "30.5": ValueExercise(
        expected=1_600_016_000,
        mistakes=[
            Mistake(
                1_600_000_000,
                "The counts are missing. Each chunk returns them together with its sums.",
            ),
            Mistake(
                800_016_000,
                "These are only the partial results. The centres must also be sent to every chunk.",
            ),
            Mistake(808_016_000, "You send the centres only once. Every chunk needs its own copy."),
            Mistake(
                800_000_000,
                "This is one direction only. The centres are sent, and the partial results are "
                "returned.",
            ),
            Mistake(
                200_002_000, "This is the count of numbers. Multiply it by the bytes in one number."
            ),
            Mistake(16_000_160, "This is the result for one chunk. There are 100 chunks."),
            Mistake(2_400_000_000, "A cluster has one count, and not one for each feature."),
        ],
        hints=[
            "Write down the shapes of the three arrays: centres, sums and counts.",
            "Count their entries for one chunk. Multiply by the number of chunks, and by the "
            "bytes in one number.",
        ],
        success_message="The number of bytes depends on the numbers of centres, features and "
        "chunks.",
    ),
    "30.6": FunctionExercise(
        reference=merge_summaries,
        cases=[
            ((2, 2.0, 2.0), (2, 6.0, 2.0)),
            ((4, 4.75, 44.75), (2, 16.0, 32.0)),
            ((1, -3.0, 0.0), (5, 2.5, 7.0)),
            ((3, 1.0, 6.0), (7, 1.0, 0.5)),
        ],
        mistakes=[
            Mistake(
                lambda first, second: (*merge_summaries(first, second)[:2], first[2] + second[2]),
                "Each `spread` was measured from its own chunk's mean. From the mean of all the "
                "values, it is larger. Apply the rule.",
            ),
            Mistake(
                merge_without_counts,
                "You add s² once. The rule adds n s², where n is the chunk's count.",
            ),
            Mistake(
                merge_at_midpoint, "This is the mean of the means. Weight each mean by its count."
            ),
            Mistake(
                merge_with_difference_of_means,
                "Measure s from each chunk's mean to the mean of all the values, and not to the "
                "other chunk's mean.",
            ),
            Mistake(
                lambda first, second: (
                    first[0] + second[0],
                    (first[1] + second[1]) / 2,
                    merge_summaries(first, second)[2],
                ),
                "`spread` is right, but you return the mean of the means. Weight each mean by its"
                " count.",
            ),
        ],
        tolerance=1e-6,
        hints=[
            "Find the mean of all the values first. A count times a mean gives a sum.",
            "For each chunk, s is the difference between its mean and the mean of all the values."
            " Apply the rule to each chunk, and add the two results.",
        ],
        success_message="The total is the sum of squares within the chunks plus the sum of "
        "squares between them.",
    ),
    "30.7": ChoiceExercise(
        correct="d",
        wrong={
            "a": "Try the chunks (1, 2, 9) and (3, 4, 5). Then try (1, 2, 2) and (3, 4, 5). The "
            "workers return the same numbers. Is the median of all six the same?",
            "b": "Two workers each have 10 customers. Can some of them be the same people?",
            "c": "One worker has 2 orders and returns 0.5. Another has 1,000 orders and returns "
            "0. Can you merge these without knowing the 2 and the 1,000?",
        },
        hints=[
            "For each question, look for two different shops whose workers would return the same "
            "numbers.",
            "A reduce step does not have to add. How else can you combine two numbers?",
        ],
        success_message="Maxima can be merged exactly. Medians, fractions and counts of distinct "
        "values need more information.",
    ),
    "30.8": ChoiceExercise(
        correct="b",
        wrong={
            "a": "This divides all 40 minutes by ten. Do the new workers help with every step?",
            "c": "This is the limit for infinitely many workers. With 40 workers, the parallel "
            "part still takes some time.",
            "d": "This divides all 100 minutes and then adds 20. So the serial step is counted "
            "twice.",
        },
        hints=[
            "Divide the job into its serial part and its parallel part.",
            "Write the calculation that gives 40 minutes with 4 workers. Then change the 4.",
        ],
        success_message="With many workers, the serial part takes almost all the time.",
    ),
    "30.9": ChoiceExercise(
        correct="a",
        wrong={
            "b": "Compare the centres of the two runs after one iteration. Can they differ?",
            "c": "That would happen with a mean of the workers' means. What do the workers return?",
            "d": "A point's label depends on the point and the centres. Does it depend on the "
            "chunk?",
        },
        hints=[
            "Remember the photograph, whose strips were very different from each other.",
            "Do different chunks change the merged sums and counts? Do they change the amount of "
            "work for a worker?",
        ],
        success_message="The choice of chunks changes the time, but not the result.",
    ),
    "30.10": MethodExercise(
        reference=fit_kmeans,
        stages=[
            Stage(
                "one chunk and one iteration",
                [([POINTS], CENTRES, 1), ([POINTS], NEARBY_CENTRES, 1), METRIC_CASE],
                "Assign each point to its nearest centre. Divide each cluster's sum, with one "
                "value for each feature, by its count.",
            ),
            Stage(
                "several chunks",
                [(np.split(POINTS, [2]), CENTRES, 1)],
                "Add the sums and the counts of all the chunks. Move the centres only after the "
                "last chunk.",
            ),
            Stage(
                "several iterations",
                [(np.split(POINTS, [4]), NEARBY_CENTRES, count) for count in (2, 10)],
                "Start each iteration with the new centres, and with sums and counts of 0.",
            ),
            Stage(
                "a cluster that is empty in one chunk",
                [(np.split(POINTS, [1, 2]), CENTRES, 5)],
                "Such a chunk adds the sum 0 and the count 0. Do not compute a mean for one chunk.",
            ),
            Stage(
                "a cluster that is empty in every chunk",
                [(np.split(POINTS, [4]), WITH_DISTANT_CENTRE, 5)],
                "Where the total count is 0, keep the previous centre.",
            ),
        ],
        forbidden=[
            "KMeans",
            "nearest_centre",
            "sums_and_counts",
            "concatenate",
            "concat",
            "vstack",
        ],
        mistakes=[
            Mistake(
                fit_with_mean_of_means,
                "You take the mean of the chunks' means. Add the sums and the counts, and divide "
                "last.",
            ),
            Mistake(
                lambda chunks, centres, count: fit_kmeans(chunks[-1:], centres, count),
                "Only the last chunk counts. Add each chunk's sums and counts with `+=`.",
            ),
            Mistake(
                lambda chunks, centres, count: fit_kmeans(chunks, centres, 1),
                "You do only one iteration. Is your `return` inside the loop, or do you compare "
                "an array with itself?",
            ),
            Mistake(
                lambda chunks, centres, count: fit_kmeans(chunks, centres, 10),
                "You do too many iterations. Do at most `max_iterations`.",
            ),
            Mistake(
                fit_without_reset,
                "You keep the sums and counts of earlier iterations. Set them to 0 in each "
                "iteration.",
            ),
            Mistake(
                fit_with_zero_for_empty,
                "The centre of an empty cluster moves to 0. It must stay where it is.",
            ),
            Mistake(
                fit_with_manhattan,
                "You use the Manhattan distance. Square the differences before you add them.",
            ),
            Mistake(
                fit_until_any_equal,
                "You stop when any coordinate is unchanged. Stop only when all are unchanged.",
            ),
        ],
        hints=[
            "Write one iteration first: a loop over the chunks that adds to `sums` and `counts`, "
            "and then one division.",
            "`chunk[:, None] - centres` gives the differences between every point and every "
            "centre. Square them, sum over `axis=2`, and take `argmin(axis=1)`.",
        ],
        success_message="Your k-means never needs all the points at once.",
    ),
}
