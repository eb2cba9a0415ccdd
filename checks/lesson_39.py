"""Checks for lesson 39: word vectors."""

from collections.abc import Callable
from functools import partial

import numpy as np

from course_lib.features import normalize
from course_lib.practice.exercises import (
    ChoiceExercise,
    Exercise,
    FunctionExercise,
    MethodExercise,
    Mistake,
    Stage,
    ValueExercise,
)

NO_LOGARITHM = "These are the ratios. Take their natural logarithm."
NEGATIVE_PMI = "Some values are negative. Replace each ratio below 1 with 1, before the logarithm."
NEGATIVE_START = (
    "Near the start of the list, `index - window` is negative, so the slice counts from the end. "
    "Use `max` to keep it at 0 or above."
)


def get_context(words: list, index: int, window: int) -> list:
    return words[max(index - window, 0) : index] + words[index + 1 : index + 1 + window]


def scale_rows(vectors: np.ndarray) -> np.ndarray:
    return np.asarray(normalize(vectors))


def compute_ratios(counts: np.ndarray) -> np.ndarray:
    return counts * counts.sum() / np.outer(counts.sum(axis=1), counts.sum(axis=0))


def clip_logarithm(ratios: np.ndarray) -> np.ndarray:
    return np.log(np.maximum(ratios, 1))


def compute_ppmi(counts: np.ndarray) -> np.ndarray:
    return clip_logarithm(compute_ratios(counts))


def embed_words(
    words: list[str],
    vocabulary: list[str],
    embeddings: np.ndarray,
    combine: Callable = lambda rows: scale_rows(rows.mean(axis=0)),
) -> np.ndarray:
    indices = [vocabulary.index(word) for word in words if word in vocabulary]
    return combine(embeddings[indices]) if indices else np.zeros(embeddings.shape[1])


def compute_similarities(vectors: np.ndarray, index: int) -> np.ndarray:
    return scale_rows(vectors) @ scale_rows(vectors)[index]


def select_other(similarities: np.ndarray, index: int, own_value: float = -np.inf) -> np.intp:
    return np.argmax(np.where(np.arange(len(similarities)) == index, own_value, similarities))


def select_positive(vectors: np.ndarray, index: int, default: int) -> np.intp | int:
    similarities = compute_similarities(vectors, index)
    nearest = select_other(similarities, index)
    return nearest if similarities[nearest] > 0 else default


def project_rows(matrix: np.ndarray, dimension: int) -> np.ndarray:
    return matrix @ np.linalg.svd(matrix)[2][:dimension].T


def compare_words(
    sentences: list[list[str]],
    window: int,
    dimension: int,
    context: Callable = get_context,
    weight: Callable = compute_ppmi,
    project: Callable = project_rows,
    scale: Callable = scale_rows,
    order: Callable = sorted,
) -> np.ndarray:
    vocabulary = order(dict.fromkeys(word for sentence in sentences for word in sentence))
    counts = np.zeros((len(vocabulary), len(vocabulary)))
    for sentence in sentences:
        for index, word in enumerate(sentence):
            for other in context(sentence, index, window):
                counts[vocabulary.index(word), vocabulary.index(other)] += 1
    vectors = scale(project(weight(counts), dimension))
    return vectors @ vectors.T


WORDS = ["we", "harvested", "the", "teff", "in", "the", "rain"]
VECTORS = np.array([[3.0, 4.0], [1.0, 0.0], [-2.0, 2.0]])
VOCABULARY = ["cat", "dog", "car"]
SENTENCES = [list("cabdaebbc"), list("deac"), list("ebdd")]

TURNS: dict[str, Exercise] = {
    "39.T1": FunctionExercise(
        reference=get_context,
        cases=[
            (WORDS, 3, 1),
            (WORDS, 3, 2),
            (WORDS, 1, 2),
            (WORDS, 0, 3),
            (WORDS, 6, 2),
            (WORDS, 5, 2),
        ],
        forbidden=["get_context"],
        mistakes=[
            Mistake(lambda w, i, n: w[i - n : i] + w[i + 1 : i + 1 + n], NEGATIVE_START),
            Mistake(
                lambda w, i, n: w[max(i - n, 0) : i] + w[i + 1 : i + n],
                "`after` is one word too short. A slice stops before its second index.",
            ),
            Mistake(
                lambda w, i, n: w[i - n : i] + w[i + 1 : i + n],
                "`after` is one word too short. Also, `index - window` can be negative.",
            ),
            *[
                Mistake(
                    function, "The word itself is in your result. `after` starts at `index + 1`."
                )
                for function in [
                    lambda w, i, n: w[max(i - n, 0) : i + n],
                    lambda w, i, n: w[max(i - n, 0) : i + n + 1],
                    lambda w, i, n: w[i - n : i] + w[i : i + n],
                ]
            ],
            Mistake(
                lambda w, i, n: w[:i] + w[i + 1 :],
                "You return all the other words. Keep only `window` words on each side.",
            ),
            Mistake(
                lambda w, i, n: w[min(i - n, 0) : i] + w[i + 1 : i + 1 + n],
                "The start must be at least 0. That needs `max`, not `min`.",
            ),
            Mistake(
                lambda w, i, n: w[max(i - n, 0) : i] + w[i + 1 : min(i + 1 + n, len(w) - 1)],
                "The last word of the list is missing. A slice may stop at `len(words)`.",
            ),
        ],
        hints=[
            "`words[a:b]` starts at index `a`, and stops before index `b`.",
            "`before` starts at `max(index - window, 0)`. `after` starts at `index + 1`, and has "
            "up to `window` words.",
        ],
        success_message="A slice can end beyond the list, but it must not start below 0.",
    ),
    "39.T2": FunctionExercise(
        reference=compute_similarities,
        cases=[(VECTORS, 0), (np.array([[1.0, 1, 0], [2, 2, 0], [1, 0, 3], [0, 0, 4]]), 2)],
        forbidden=["compute_similarities", "cosine_similarity"],
        allow_loops=False,
        mistakes=[
            Mistake(lambda v, i: v @ v[i], "These are dot products. Normalise the rows first."),
            *[
                Mistake(function, "Only one side has length 1. Use the unit vectors on both sides.")
                for function in [
                    lambda v, i: scale_rows(v) @ v[i],
                    lambda v, i: v @ scale_rows(v)[i],
                ]
            ],
            Mistake(
                lambda v, i: scale_rows(v) * scale_rows(v)[i],
                "`*` multiplies element by element. Use `@` for the dot products.",
            ),
            Mistake(
                lambda v, i: scale_rows(v) @ scale_rows(v).T,
                "This compares all the pairs. Return only the similarities of row `index`.",
            ),
            Mistake(
                lambda v, i: v @ v[i] / np.sum(v**2),
                "You divide by the length of the whole matrix. Each row needs its own length.",
            ),
            Mistake(
                lambda v, i: 1 - compute_similarities(v, i),
                "This is the cosine distance. Return the similarity.",
            ),
        ],
        hints=[
            "The cosine similarity of two unit vectors is their dot product.",
            "Apply `normalize` to the matrix. Multiply the result by its own row `index`, with "
            "`@`.",
        ],
        success_message="One matrix product compares a word with the whole vocabulary.",
    ),
    "39.T3": FunctionExercise(
        reference=compute_ppmi,
        cases=[
            (np.array([[16.0, 4, 0], [64, 0, 16]]),),
            (np.array([[1.0, 9, 2], [5, 1, 0], [2, 3, 7]]),),
        ],
        forbidden=["compute_ppmi", "expected_freq"],
        allow_loops=False,
        mistakes=[
            Mistake(lambda c: np.maximum(compute_ratios(c), 1), NO_LOGARITHM),
            Mistake(lambda c: np.log(compute_ratios(c)), NEGATIVE_PMI),
            Mistake(
                lambda c: np.maximum(np.log(compute_ratios(c)), 1),
                "Apply `np.maximum(..., 1)` to the ratios, before the logarithm.",
            ),
            Mistake(
                lambda c: clip_logarithm(compute_ratios(c) / c.sum()),
                "The expected counts are too large. Divide the products by `counts.sum()`.",
            ),
            Mistake(
                lambda c: clip_logarithm(c * c.sum() / np.outer(c.sum(axis=0), c.sum(axis=1))),
                "The two totals are swapped. The row totals come first, and they need `axis=1`.",
            ),
            Mistake(
                lambda c: clip_logarithm(1 / compute_ratios(c)),
                "The ratio is inverted. Divide the observed counts by the expected counts.",
            ),
            Mistake(lambda c: compute_ppmi(c) / np.log(2), "Use the natural logarithm, `np.log`."),
            Mistake(
                lambda c: np.log(np.minimum(compute_ratios(c), 1)),
                "You keep the ratios below 1. Use `np.maximum`, not `np.minimum`.",
            ),
        ],
        hints=[
            "The row totals are `counts.sum(axis=1)`. The column totals use `axis=0`.",
            "`expected` is `np.outer` of the row totals and the column totals, divided by "
            "`counts.sum()`. Then apply `np.maximum` and `np.log` to `counts / expected`.",
        ],
        success_message="Only counts that are above their expected counts remain.",
    ),
}

EXERCISES: dict[str, Exercise] = {
    "39.1": ValueExercise(
        expected=[0.0, 1.1632, 0.0],
        decimals=2,
        item_names=["the value for `of`", "the value for `hot`", "the value for `iron`"],
        mistakes=[
            Mistake([-0.2231, 1.1632, -1.8326], NEGATIVE_PMI),
            Mistake([0.8, 3.2, 0.16], NO_LOGARITHM),
            Mistake([1, 3.2, 1], NO_LOGARITHM),
            Mistake([0, 3.2, 0], NO_LOGARITHM),
            Mistake([0, 1.6781, 0], "This uses the base 2. Use the natural logarithm."),
            Mistake([0, 0.5051, 0], "This uses the base 10. Use the natural logarithm."),
            Mistake([15, 3.75, 6.25], "These are the expected counts. Continue with the ratios."),
            Mistake([0.2231, 0, 1.8326], "The ratio is inverted. Divide observed by expected."),
            Mistake([1, 1.1632, 1], "A ratio below 1 becomes 1. Then take its logarithm too."),
            Mistake([0, 0, 0], "Divide each product of totals by the total of all the cells."),
        ],
        hints=[
            "First compute the total of each row, of each column, and of all the cells.",
            "Divide each count by its expected count. A ratio below 1 gives 0. For any other "
            "ratio, take the logarithm.",
        ],
        success_message="Two equal counts can have very different PPMI values.",
    ),
    "39.2": FunctionExercise(
        reference=lambda words, vocabulary, embeddings: embed_words(words, vocabulary, embeddings),
        cases=[
            (words, VOCABULARY, VECTORS)
            for words in [["cat", "dog"], ["car", "a", "dog"], ["dog", "cat", "dog"], ["a"], []]
        ],
        mistakes=[
            Mistake(
                partial(embed_words, combine=lambda rows: rows.mean(axis=0)),
                "This is the mean. Divide it by its length.",
            ),
            Mistake(
                partial(embed_words, combine=lambda rows: scale_rows(rows.mean(axis=1))),
                "You take the mean of each word's coordinates. Take it over the words: `axis=0`.",
            ),
            Mistake(
                partial(embed_words, combine=lambda rows: scale_rows(rows).mean(axis=0)),
                "You normalise each word. Take the mean first, and normalise the result.",
            ),
            Mistake(
                partial(embed_words, combine=lambda rows: scale_rows(scale_rows(rows).sum(axis=0))),
                "Do not normalise the embeddings of the words. Normalise only their mean.",
            ),
            Mistake(
                partial(embed_words, combine=lambda rows: rows.mean(axis=0) / rows.shape[1]),
                "`len` counts the coordinates. The length of a vector is `np.linalg.norm`.",
            ),
            Mistake(
                lambda words, *rest: embed_words(list(set(words)), *rest),
                "You count each distinct word once. A repeated word counts each time.",
            ),
            Mistake(
                lambda words, vocabulary, embeddings: embed_words(
                    [vocabulary[vocabulary.index(word)] for word in words], vocabulary, embeddings
                ),
                "A word that is not in the vocabulary causes an error. Skip such words.",
            ),
            Mistake(
                lambda w, v, e: scale_rows(e[[v.index(x) for x in w if x in v]].mean(axis=0)),
                "With no known word, the mean is undefined. Return zeros in that case.",
            ),
            Mistake(
                lambda *case: embed_words(*case) / np.linalg.norm(embed_words(*case)),
                "With no known word, you divide 0 by 0. Return zeros in that case.",
            ),
        ],
        hints=[
            "`vocabulary.index(word)` is the row of a word. First list the rows of the known "
            "words.",
            "If the list is empty, return `np.zeros` with one value for each column. Otherwise "
            "take the mean of those rows with `axis=0`, and normalise it.",
        ],
        success_message="You can now compare two texts that have no word in common.",
    ),
    "39.3": FunctionExercise(
        reference=lambda vectors, index: select_other(compute_similarities(vectors, index), index),
        cases=[
            (np.array([[1, 0], [0.9, 0.1], [5, 5]]), 0),
            (np.array([[1.0, 2], [-4, 1], [1, 1], [9, 8]]), 2),
            (np.array([[-1.0, 0.1], [2, 0], [-1, 3]]), 1),
            (np.array([[6.0, 1], [0, 2], [1, 3]]), 2),
        ],
        mistakes=[
            Mistake(
                lambda v, i: np.argmax(v @ v[i]),
                "Both bugs are still there. What is the effect of a long vector? And which row is "
                "most similar to row `index`?",
            ),
            Mistake(
                lambda v, i: i,
                "The cosines are right now. But each word is most similar to itself: exclude it.",
            ),
            Mistake(
                lambda v, i: select_other(v @ v[i], i),
                "The word itself is excluded now. But a dot product favours long vectors.",
            ),
            Mistake(
                lambda v, i: select_other(v @ v[i], i, 0),
                "A dot product favours long vectors. Also, 0 is not the lowest similarity.",
            ),
            Mistake(
                lambda v, i: select_other(compute_similarities(v, i), i, 0),
                "All the other similarities can be negative. Exclude the word with `-np.inf`.",
            ),
            Mistake(
                lambda v, i: np.argmax(np.delete(compute_similarities(v, i), i)),
                "Deleting a row changes the indices of the rows after it.",
            ),
            Mistake(
                lambda v, i: np.argsort(compute_similarities(v, i))[1],
                "`np.argsort` puts the lowest similarity first. Count from the other end.",
            ),
            Mistake(
                lambda v, i: np.argsort(v @ v[i])[-2],
                "A dot product favours long vectors. Normalise the rows first.",
            ),
            Mistake(
                lambda v, i: np.argmin(compute_similarities(v, i)),
                "This is the least similar word. The nearest has the highest similarity.",
            ),
            Mistake(
                partial(select_positive, default=-1),
                "All the other similarities can be negative. Start your search from `-np.inf`, "
                "not from 0.",
            ),
        ],
        hints=[
            "Compute the three dot products of the example by hand, and then the three cosines.",
            "Normalise the rows. Then set the similarity at `index` to `-np.inf`.",
        ],
        success_message="One bug hid the other.",
    ),
    "39.4": ValueExercise(
        expected=[0.9734, 0.45],
        decimals=2,
        item_names=["the similarity with a window of 1", "the similarity with a window of 4"],
        mistakes=[
            Mistake(
                [0.9447, 0.2451], "The words before the profession are missing. Count both sides."
            ),
            Mistake(
                [0.9734, 0.2451],
                "With a window of 4, your slice starts at a negative index. Keep it at 0 or above.",
            ),
            Mistake(
                [0.451, 0.2931], "You count each word in its own context. Skip its own position."
            ),
            Mistake([0.9931, 0.45], "Your window is one word too short on the right."),
            Mistake(
                [1.0, 0.5556], "You record only whether a word occurs. Count how often it occurs."
            ),
            Mistake(
                [2101.0, 2101.0], "These are dot products. Divide by the lengths of both rows."
            ),
            Mistake([0.0266, 0.55], "These are cosine distances. Give the similarities."),
        ],
        hints=[
            "You need only two rows of the co-occurrence matrix.",
            "For each sentence, add the context words of its profession to that profession's "
            "row. Normalise the two rows, and take their dot product.",
        ],
        success_message="The window decides which kind of similarity the vectors record.",
    ),
    "39.5": ChoiceExercise(
        correct="c",
        wrong={
            "a": "The method never sees a meaning. What does it count?",
            "b": "A negative similarity would need very different contexts. Which words occur "
            "near each of the two?",
            "d": "That would be one cell of the matrix. The similarity compares two whole rows.",
        },
        hints=[
            "Write one sentence with each word. How much of the sentence must change?",
            "Each vector is made from one row of the co-occurrence matrix.",
        ],
        success_message="Opposites have similar contexts, so they have similar vectors.",
    ),
    "39.6": ChoiceExercise(
        correct="b",
        wrong={
            "a": "You do not yet know which similarity a rare word has when nothing changes.",
            "c": "That word is far more frequent, so its rows have far less noise.",
            "d": "Two separate SVDs have different components, so their coordinates cannot be "
            "compared.",
        },
        hints=[
            "What would the similarity be if the word had not changed at all?",
            "A good control differs from the measurement in only one way.",
        ],
        success_message="A control shows how much difference comes from chance alone.",
    ),
    "39.7": MethodExercise(
        reference=lambda sentences, window, dimension: compare_words(sentences, window, dimension),
        tolerance=1e-6,
        stages=[
            Stage(
                "one sentence, a window of 1, and all the components",
                [([list("abcad")], 1, 4), ([list("abacabdced")], 1, 5)],
                "With all the components, the SVD does not change the cosines. Check the sorted "
                "vocabulary, the counts on both sides, and the PPMI.",
            ),
            Stage(
                "a wider window",
                [([list("abcdefgab")], 3, 7), (SENTENCES[:1], 2, 5)],
                "Count every distance from 1 to `window`. Check both ends of the sentence.",
            ),
            Stage(
                "several sentences",
                [(SENTENCES, 1, 5)],
                "Add the counts of all the sentences. No window crosses into another sentence.",
            ),
            Stage(
                "fewer components",
                [(SENTENCES, 1, 3), ([list("abcdefgab"), list("gcca")], 2, 4)],
                "Keep the first `dimension` coordinates, and normalise the rows after that.",
            ),
        ],
        mistakes=[
            Mistake(
                partial(compare_words, order=list),
                "Your words are in the order of their first occurrence. Sort the vocabulary.",
            ),
            Mistake(
                partial(compare_words, context=lambda w, i, n: w[i + 1 : i + 1 + n]),
                "You count only the words after each word. Count both sides.",
            ),
            Mistake(
                partial(compare_words, context=lambda w, i, n: w[max(i - n, 0) : i + n + 1]),
                "You count each word in its own context. Skip its own position.",
            ),
            Mistake(
                partial(compare_words, context=lambda w, i, n: w[i - n : i] + w[i + 1 : i + 1 + n]),
                NEGATIVE_START,
            ),
            Mistake(
                partial(
                    compare_words,
                    context=lambda w, i, n: [x for x in get_context(w, i, n) if x != w[i]],
                ),
                "You skip other occurrences of the same word. Skip only the word's own position.",
            ),
            Mistake(
                lambda sentences, window, dimension: compare_words(sentences, 1, dimension),
                "You count only direct neighbours. Count every distance up to `window`.",
            ),
            Mistake(
                lambda sentences, *rest: compare_words([[w for s in sentences for w in s]], *rest),
                "Your windows cross from one sentence into the next.",
            ),
            Mistake(
                partial(compare_words, weight=lambda counts: compute_ppmi(np.minimum(counts, 1))),
                "You record only whether a pair occurs. Add 1 for each occurrence.",
            ),
            Mistake(
                partial(compare_words, weight=lambda counts: counts),
                "You use the counts directly. Convert them to PPMI first.",
            ),
            Mistake(
                partial(compare_words, weight=lambda counts: np.maximum(compute_ratios(counts), 1)),
                "The logarithm of the PPMI is missing.",
            ),
            Mistake(
                partial(compare_words, project=lambda matrix, k: matrix),
                "You use all the PPMI columns. Keep only `dimension` components of the SVD.",
            ),
            Mistake(
                partial(compare_words, project=lambda matrix, k: np.linalg.svd(matrix)[0][:, :k]),
                "You use the unit vectors of the SVD. For the coordinates, multiply each by its "
                "singular value, or use `fit_transform`.",
            ),
            Mistake(
                partial(
                    compare_words,
                    project=lambda matrix, k: project_rows(matrix - matrix.mean(axis=0), k),
                ),
                "You centre the matrix, as PCA does. Use the SVD without centring.",
            ),
            Mistake(
                partial(compare_words, scale=lambda vectors: vectors),
                "These are dot products. Normalise each embedding first.",
            ),
            Mistake(
                partial(
                    compare_words,
                    context=lambda w, i, n: [
                        w[j] for j in range(i - n, min(i + n + 1, len(w))) if j != i
                    ],
                ),
                "Near the start of a sentence, your index is negative, so it counts from the end."
                " Use `max` to keep it at 0 or above.",
            ),
        ],
        hints=[
            "Write the five steps one after another. Print the counts for the sentence a, b, c, "
            "and compare them with a calculation by hand.",
            "`TruncatedSVD(dimension).fit_transform(ppmi)` gives the coordinates. Normalise "
            "their rows, and multiply the result by its transpose.",
        ],
        success_message="You have built word vectors from nothing but text.",
    ),
}
