"""Checks for lesson 26: Markov chains."""

from collections import Counter
from functools import partial

import numpy as np
from numpy.linalg import matrix_power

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
from course_lib.text import ngrams

type Sentences = list[list[str]]

WEATHER_MATRIX = np.array([[0.8, 0.2], [0.4, 0.6]])
THREE_STATE_MATRIX = np.array([[0.1, 0.9, 0], [0, 0.5, 0.5], [0.7, 0.1, 0.2]])
COUNT_TABLE = {("va",): Counter(mal=8, bien=1, voter=1), ("le",): Counter(chat=1, chien=3)}
TRAINING_TEXT = "we want peace. we want jobs. we want peace now. peace"
TARGET_DISTRIBUTION = np.array([0.45, 0.35, 0.2])


def normalize_counts(counts: list[float]) -> np.ndarray:
    return np.array(counts) / sum(counts)


def validate_tour(P: np.ndarray) -> str | None:
    P = np.asarray(P)
    if (P < 0).any():
        return "A probability cannot be negative."
    if not np.allclose(P.sum(axis=1), 1, rtol=0, atol=0.0025):
        return "Each row must sum to 1. It gives the probabilities of the next town."
    if np.diag(P).any():
        return "The group never stays in a town, so the diagonal must be zero."
    after = TARGET_DISTRIBUTION @ P
    if not np.allclose(after, TARGET_DISTRIBUTION, rtol=0, atol=0.0025):
        return (
            f"The target fractions are not stationary. One step changes them to {after.round(3)}."
        )
    return None


def compute_perplexity(probabilities: list[float]) -> float:
    return np.exp(-np.log(probabilities).mean())


def count_repeated_words(sentences: Sentences) -> int:
    all_words = [word for words in sentences for word in words]
    return len(all_words) - len(set(all_words))


def evaluate_language_model(
    train: Sentences,
    test: Sentences,
    order: int,
    weight: float,
    marker_count: int = 2,
    end_markers: tuple[str, ...] = ("</s>",),
    skips_unseen_context: bool = True,
) -> float:
    """The reference for 26.8. Each of the last three parameters can introduce one mistake."""

    def list_ngrams(sentences: Sentences) -> list[tuple[str, ...]]:
        padded = [[*["<s>"] * order, *words, *end_markers] for words in sentences]
        return [ngram for words in padded for ngram in ngrams(words, order + 1)]

    suffixes = [ngram[start:] for ngram in list_ngrams(train) for start in range(order + 1)]
    counts, totals = Counter(suffixes), Counter(suffix[:-1] for suffix in suffixes)
    vocabulary_size = len({word for words in train for word in words}) + marker_count

    def estimate_probability(ngram: tuple[str, ...]) -> float:
        total = totals[ngram[:-1]]
        if len(ngram) == 1:
            return (counts[ngram] + 1) / (total + vocabulary_size)
        shorter = estimate_probability(ngram[1:])
        if total == 0 and skips_unseen_context:
            return shorter
        return (1 - weight) * counts[ngram] / max(total, 1) + weight * shorter

    return compute_perplexity([estimate_probability(ngram) for ngram in list_ngrams(test)])


def make_case(test_text: str, order: int, weight: float = 0.25) -> tuple:
    train, test = (
        [part.split() for part in text.split(".")] for text in (TRAINING_TEXT, test_text)
    )
    return train, test, order, weight


TURNS: dict[str, Exercise] = {
    "26.T1": FunctionExercise(
        reference=lambda table, context, word: table[context][word] / table[context].total(),
        cases=[
            (COUNT_TABLE, ("va",), "mal"),
            (COUNT_TABLE, ("le",), "chat"),
            (COUNT_TABLE, ("le",), "mal"),
        ],
        forbidden=["MarkovChain", "estimate_probability"],
        mistakes=[
            Mistake(
                lambda table, context, word: table[context][word],
                "This is the count. Divide it by the total for this context.",
            ),
            Mistake(
                lambda table, context, word: table[context][word] / len(table[context]),
                "`len` counts the different words. Use `total()`, which adds their counts.",
            ),
            Mistake(
                lambda table, context, word: table[context][word] / len(table),
                "`len(table)` counts the contexts. Divide by the total for this context.",
            ),
            Mistake(
                lambda table, context, word: (
                    table[context][word] / sum(row.total() for row in table.values())
                ),
                "You divide by the total of all the contexts. Use only this context.",
            ),
            Mistake(
                lambda table, context, word: table[word] / table[context].total(),
                "The keys of `table` are contexts. The count is `table[context][word]`.",
            ),
            Mistake(
                lambda table, context, word: table[context][word] / table[context].total,
                "Check how you call `total`. It is a method, so it needs brackets: `total()`.",
            ),
        ],
        hints=[
            "`table[context]` is a `Counter`. You need one of its counts, and the sum of all of "
            "them.",
            "Divide `table[context][word]` by `table[context].total()`.",
        ],
        success_message="This is the maximum likelihood estimate.",
    ),
    "26.T2": FunctionExercise(
        reference=compute_perplexity,
        cases=[([0.2, 1, 0.1, 1],), ([0.5, 0.125],), ([0.001] * 200,)],
        forbidden=["MarkovChain", "compute_perplexity", "gmean"],
        allow_loops=False,
        mistakes=[
            Mistake(
                lambda values: -np.log(values).mean(), "This is the log-loss. Apply `np.exp` to it."
            ),
            Mistake(
                lambda values: np.exp(np.log(values).mean()),
                "The minus sign is missing before the logarithm.",
            ),
            Mistake(
                lambda values: np.exp(-np.log(values).sum()),
                "You add the logarithms. Take their mean.",
            ),
            Mistake(
                lambda values: 1 / np.mean(values),
                "You take the mean of the probabilities. Take the logarithms first.",
            ),
            Mistake(
                lambda values: np.mean(1 / np.array(values)),
                "You apply `np.exp` before the mean. Take the mean first.",
            ),
            Mistake(
                lambda values: np.exp(-np.log2(values).mean()),
                "`np.exp` needs the natural logarithm, `np.log`.",
            ),
            Mistake(
                lambda values: np.prod(values) ** (-1 / len(values)),
                "The product of many probabilities is too small to store. Use logarithms.",
            ),
            Mistake(
                lambda values: -np.exp(np.log(values).mean()),
                "The minus sign must be inside `np.exp`.",
            ),
            Mistake(
                lambda values: np.exp(-np.log10(values).mean()),
                "Use the natural logarithm, `np.log`, not `np.log10`.",
            ),
        ],
        hints=[
            "There are four steps: logarithm, mean, change of sign, power of e.",
            "Put `np.log(probabilities)` inside `np.mean`. Put minus that inside `np.exp`.",
        ],
        success_message="Perplexity is e to the power of the log-loss.",
    ),
    "26.T3": FunctionExercise(
        reference=lambda count, total, shorter, weight: (
            (1 - weight) * count / total + weight * shorter if total else shorter
        ),
        cases=[(13, 20, 0.005, 0.3), (0, 20, 0.02, 0.5), (0, 0, 0.04, 0.3), (1, 4, 0.1, 0.9)],
        forbidden=["MarkovChain", "interpolate_probability"],
        mistakes=[
            Mistake(
                lambda count, total, shorter, weight: (
                    weight * count / total + (1 - weight) * shorter if total else shorter
                ),
                "The two weights are swapped. `weight` multiplies the shorter context.",
            ),
            Mistake(
                lambda count, total, shorter, weight: (
                    (1 - weight) * count / max(total, 1) + weight * shorter
                ),
                "If `total` is 0, the shorter context gets all the weight. Return `shorter` "
                "itself.",
            ),
            Mistake(
                lambda count, total, shorter, weight: (
                    (1 - weight) * count / total + weight * shorter if total else 0
                ),
                "If `total` is 0, return the probability after the shorter context, not 0.",
            ),
            Mistake(
                lambda count, total, shorter, weight: (
                    count / total + weight * shorter if total else shorter
                ),
                "Multiply `count / total` by `1 - weight`, so that the weights add up to 1.",
            ),
            Mistake(
                lambda count, total, shorter, weight: (
                    1 - weight * count / total + weight * shorter if total else shorter
                ),
                "Put brackets around `1 - weight`.",
            ),
            Mistake(
                lambda count, total, shorter, weight: (
                    (1 - weight) * count + weight * shorter if total else shorter
                ),
                "Divide `count` by `total`, to make it a probability.",
            ),
        ],
        hints=[
            "The result is a weighted mean of `count / total` and `shorter`.",
            "The weights are `(1 - weight)` and `weight`. If `total` is 0, return `shorter`.",
        ],
        success_message="An unseen word now gets its probability from the shorter context.",
    ),
}

EXERCISES: dict[str, Exercise] = {
    "26.1": ValueExercise(
        expected=[1 / 3, 1.3161],
        mistakes=[
            Mistake([1 / 3, 1.4422], "There are four predictions: the end marker is one of them."),
            Mistake(
                [1 / 3, 3.0],
                "That is 1 divided by the whole probability. Perplexity uses the mean over the "
                "predictions.",
            ),
            Mistake([1 / 3, 0.2747], "That is the mean of −ln P. Now apply `np.exp`."),
            Mistake([0.5, 1.2599], "The sentence must also end. What can follow `peace`?"),
            Mistake(
                [0.5, 1.1892], "The sentence must also end. Does `peace` always end a sentence?"
            ),
            Mistake(
                [4 / 9, 1.2247],
                "The first word has a probability too. Count the words that follow the start "
                "marker.",
            ),
            Mistake([1 / 3, 1.2457], "The start marker is not predicted. Count the transitions."),
            Mistake(
                [0.25, 1.4142],
                "That is the fraction of whole sentences. A chain multiplies the probabilities of"
                " transitions.",
            ),
        ],
        tolerance=0.0051,
        decimals=3,
        item_names=["the probability", "the perplexity"],
        hints=[
            "Add a start marker and an end marker to every sentence. The new sentence then has "
            "four transitions.",
            "Divide the count of each transition by the count of all transitions from the same "
            "word. Multiply the four results. For the perplexity, take the mean of their −ln, and"
            " apply `np.exp`.",
        ],
        success_message="The first word and the end marker are predictions too.",
    ),
    "26.2": MethodExercise(
        reference=lambda P, state, steps: matrix_power(P, steps)[state],
        stages=[
            Stage(
                "one step",
                [(WEATHER_MATRIX, 0, 1)],
                "Multiply the distribution by `P`, with the distribution on the left.",
            ),
            Stage(
                "several steps",
                [(WEATHER_MATRIX, 1, 2), (THREE_STATE_MATRIX, 2, 5)],
                "Repeat the matrix product `steps` times, each time on the latest distribution.",
            ),
            Stage(
                "no steps",
                [(THREE_STATE_MATRIX, 1, 0)],
                "Start with probability 1 at the index `state`, and 0 elsewhere.",
            ),
        ],
        mistakes=[
            Mistake(
                lambda P, state, steps: matrix_power(P, steps)[:, state],
                "A row is the present state, so the distribution goes on the left: `distribution "
                "@ P`.",
            ),
            Mistake(
                lambda P, state, steps: (P**steps)[state],
                "`P ** steps` takes the power of each value separately. A step is a matrix "
                "product.",
            ),
            Mistake(
                lambda P, state, steps: matrix_power(P, steps + 1)[state],
                "That is one step too many. A row of `P` is already the result of one step.",
            ),
            Mistake(
                lambda P, state, steps: matrix_power(P, max(steps, 1))[state],
                "After 0 steps, the chain is certain to be where it started.",
            ),
            Mistake(
                lambda P, state, steps: P[state],
                "That is the forecast after one step. Use `steps`.",
            ),
            Mistake(
                lambda P, state, steps: matrix_power(P, 2**steps)[state],
                "`P = P @ P` doubles the number of steps each time. Multiply by the original `P`.",
            ),
            Mistake(
                lambda P, state, steps: matrix_power(P, steps)[0],
                "You always start in state 0. Use `state`.",
            ),
        ],
        hints=[
            "Before the first step, one state has probability 1. Write that distribution as an "
            "array.",
            "Start from zeros with a 1 at `state`, and multiply by P once for each step.",
        ],
        success_message="One matrix product adds the probabilities of all the ways to reach each "
        "state.",
    ),
    "26.3": FunctionExercise(
        reference=lambda followers, vocabulary, alpha: [
            (followers[word] + alpha) / (followers.total() + alpha * len(vocabulary))
            for word in vocabulary
        ],
        cases=[
            (Counter(tax=3, cut=1), ["tax", "cut", "jobs", "war"], 1),
            (Counter(war=2, jobs=5), ["jobs", "tax", "war"], 0.5),
            (Counter(), ["yes", "no"], 0.1),
        ],
        mistakes=[
            Mistake(
                lambda counts, words, alpha: [
                    (counts[word] + alpha) / (counts.total() + alpha * len(counts))
                    for word in words
                ],
                "The bug is still there. How many words are given an extra alpha?",
            ),
            Mistake(
                lambda counts, words, alpha: [
                    (counts[word] + alpha) / (counts.total() + len(words)) for word in words
                ],
                "That sums to 1 only when `alpha` is 1. How much is added to all the counts "
                "together?",
            ),
            Mistake(
                lambda counts, words, alpha: [
                    (counts[word] + alpha) / (counts.total() + alpha) for word in words
                ],
                "Alpha was added once for each word, but only once to the total.",
            ),
            Mistake(
                lambda counts, words, alpha: normalize_counts(
                    [counts[word] or alpha for word in words]
                ),
                "The words that were seen get the extra alpha too.",
            ),
            Mistake(
                lambda counts, words, alpha: normalize_counts([counts[word] + 1 for word in words]),
                "That always adds 1. Use `alpha`.",
            ),
            Mistake(
                lambda counts, words, alpha: normalize_counts(
                    [counts[word] + alpha for word in sorted(words)]
                ),
                "Keep the words in the order of `vocabulary`.",
            ),
            Mistake(
                lambda counts, words, alpha: [
                    (counts[word] + alpha) / (len(counts) + alpha * len(words)) for word in words
                ],
                "`len(followers)` counts different words. The total must count every occurrence.",
            ),
        ],
        hints=[
            "Add up the numerators by hand for the example, and compare with the denominator.",
            "`len(followers)` counts only the words that were seen after this context.",
        ],
        success_message="If the probabilities add up to more than 1, the perplexity is too low.",
    ),
    "26.4": ValueExercise(
        expected=[51.12, 166.87, 233.86],
        mistakes=[
            Mistake(
                [49.70, 296.26, 1141.17],
                "That chain keeps the words that occur once. Set `min_count`.",
            ),
            Mistake(
                [6.54, 164.32, 276.88], "That chain has two words of context. Set `order` to 1."
            ),
            Mistake([374.10, 563.91, 683.55], "That is additive smoothing. Use `interpolation`."),
            Mistake(
                [51.12, 37.75, 31.60], "You fitted a new chain to each text. Fit only to `fifties`."
            ),
        ],
        decimals=0,
        item_names=["`fifties`", "`just_after`", "`nineties`"],
        hints=[
            "Fit one chain, on `fifties` only. Then compute its perplexity on all three texts.",
            "`MarkovChain` takes `order`, `interpolation` and `min_count`. After `fit`, call "
            "its `perplexity` on each list of paragraphs.",
        ],
        success_message="A perplexity describes a model and a text together.",
    ),
    "26.5": OpenExercise(
        example=[[0, 2 / 3, 1 / 3], [6 / 7, 0, 1 / 7], [0.75, 0.25, 0]],
        validator=validate_tour,
        mistakes=[
            Mistake([[0.45, 0.35, 0.2]] * 3, "the diagonal must be zero"),
            Mistake([[0, 0.3, 0.15], [0.3, 0, 0.05], [0.15, 0.05, 0]], "Each row must sum to 1"),
            Mistake([[0, 0.636, 0.364], [0.692, 0, 0.308], [0.5625, 0.4375, 0]], "not stationary"),
        ],
        hints=[
            "Imagine 100 groups, with 45, 35 and 20 in the three towns. All must move, and each "
            "town must keep its total.",
            "Let each pair of towns exchange equal numbers: x between A and B, y between A and C,"
            " z between B and C. Then x + y = 45. Write the other two equations and solve them. "
            "Divide each row by its total.",
        ],
        success_message="In a stationary distribution, the probability that enters each state "
        "equals the probability that leaves it.",
    ),
    "26.6": ChoiceExercise(
        correct="d",
        wrong={
            "a": "The sentences are the same. But do the two chains have to predict the same "
            "tokens?",
            "b": "Small vocabularies can be useful. But does this score show that?",
            "c": "Both scores come from the test sentences. To detect overfitting, you also need "
            "the training score.",
        },
        hints=[
            "What does each chain have to predict when the next word is 'inflation'?",
            "What would the perplexity be if every word were `UNKNOWN`?",
        ],
        success_message="Compare two perplexities only if they use the same vocabulary.",
    ),
    "26.7": ChoiceExercise(
        correct="a",
        wrong={
            "b": "The probabilities stop changing. Does the chain itself stop moving?",
            "c": "The next step always depends on the row of the present state, even after many "
            "steps.",
            "d": "Every transition is possible here. What happened with the three different "
            "starts in the lesson?",
        },
        hints=[
            "The distribution over the states is one thing. One sequence of days is another.",
            "In the lesson, what was the stationary distribution of the characters equal to?",
        ],
        success_message="The probabilities converge, but the chain continues to move.",
    ),
    "26.8": MethodExercise(
        reference=lambda train, test, order, weight: evaluate_language_model(
            train, test, order, weight
        ),
        stages=[
            Stage(
                "order 0",
                [make_case("we want peace", 0)],
                "Count the words and the end markers. Use (count + 1) / (total + V). Include the "
                "end marker in the perplexity.",
            ),
            Stage(
                "several test sentences",
                [make_case("we want peace now. jobs", 0)],
                "Collect the probabilities of all the sentences in one list. Compute one "
                "perplexity.",
            ),
            Stage(
                "order 1",
                [make_case("we want peace", 1), make_case("jobs now", 1, 0.6)],
                "Mix count / total with the order 0 probability, which gets `weight`. Never count"
                " the start marker as a predicted word.",
            ),
            Stage(
                "higher orders",
                [make_case("we want peace", 2), make_case("we want jobs", 3)],
                "Use `order` start markers. Each shorter context lacks the oldest word, and is "
                "itself interpolated.",
            ),
            Stage(
                "unseen contexts and words",
                [make_case("now we want tea", 2)],
                "If a context has a total of 0, use the probability after the shorter context, "
                "with no weight.",
            ),
        ],
        forbidden=["MarkovChain"],
        mistakes=[
            Mistake(
                partial(evaluate_language_model, marker_count=0),
                "V is too small by 2. Add the end marker and the unknown word.",
            ),
            Mistake(
                partial(evaluate_language_model, marker_count=1),
                "V is too small by 1. It includes both the end marker and the unknown word.",
            ),
            Mistake(
                partial(evaluate_language_model, marker_count=3),
                "V is too large by 1. Count the different words before you add any marker.",
            ),
            Mistake(
                partial(evaluate_language_model, end_markers=()),
                "The end marker is missing. Add it to the training and the test sentences.",
            ),
            Mistake(
                partial(evaluate_language_model, skips_unseen_context=False),
                "After an unseen context, the shorter context must get all the weight.",
            ),
            Mistake(
                lambda train, test, order, weight: evaluate_language_model(
                    train, test, order, 1 - weight
                ),
                "The two weights are swapped. `weight` multiplies the shorter context.",
            ),
            Mistake(
                lambda *case: np.log(evaluate_language_model(*case)),
                "This is the log-loss. Apply `np.exp` to it.",
            ),
            Mistake(
                lambda train, test, *settings: np.mean(
                    [evaluate_language_model(train, [words], *settings) for words in test]
                ),
                "You take the mean of one perplexity for each sentence. Use all the predictions "
                "together.",
            ),
            Mistake(
                lambda train, test, order, weight: evaluate_language_model(
                    train, test, order, weight, marker_count=2 + count_repeated_words(train)
                ),
                "Your V counts every occurrence of a word. Count each different word once, with a"
                " `set`.",
            ),
        ],
        hints=[
            "Make order 0 work first. Then write an inner function that gives the probability of "
            "one word after one context, and calls itself.",
            "For each padded n-gram of `train` and each `start` from 0 to `order`, count "
            "`ngram[start:]` in one `Counter`, and `ngram[start:-1]` in another. These are the "
            "counts and the totals.",
        ],
        success_message="You have written a complete language model.",
    ),
}
