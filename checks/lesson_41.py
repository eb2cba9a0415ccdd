"""Checks for lesson 41: predicting the next token."""

from collections import Counter
from collections.abc import Callable
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np

from course_lib.autograd import Tensor, sort_graph
from course_lib.models import softmax
from course_lib.practice.exercises import (
    ChoiceExercise,
    Exercise,
    FunctionExercise,
    MethodExercise,
    Mistake,
    Stage,
    ValueExercise,
)
from course_lib.practice.feedback import AnswerError

type Pair = tuple[str, str]

NATURAL_LOGARITHM = "This uses the natural logarithm. Bits need the base 2: use `np.log2`."
PER_TOKEN = "You divide by the number of tokens. Divide by the number of characters."
UNRECORDED = (
    "The logits are right, but a parameter would get no gradient. A calculation on `.value` is "
    "not recorded: use the tensors themselves."
)
JOINED_COMPARISON = (
    "You compare the joined strings, so a different split of the same letters also matches. "
    "Compare each of the two tokens with its part of the pair."
)


def merge_pair(
    tokens: list[str],
    pair: Pair,
    matches: Callable[[str, str, Pair], Any] = lambda left, right, pair: (left, right) == pair,
    join: Callable[[str, str], Any] = lambda left, right: left + right,
    max_count: float = np.inf,
) -> list[str]:
    merged: list[str] = []
    for index, token in enumerate(tokens):
        if merged and index - len(merged) < max_count and matches(merged[-1], token, pair):
            merged[-1] = join(merged[-1], token)
        else:
            merged.append(token)
    return merged


def run_with_tensors(
    function: Callable, contexts: np.ndarray, table: Any, W: Any, b: Any, V: Any, c: Any
) -> Any:
    parameters: list[Any] = [Tensor(array) for array in [table, W, b, V, c]]
    logits = function(contexts, *parameters)
    if not isinstance(logits, Tensor | np.ndarray):
        return logits
    values, graph = (
        (logits.value, sort_graph(logits)) if isinstance(logits, Tensor) else (logits, [])
    )
    # A wrong value, such as a missing bias, keeps its own message.
    expected = compute_logits(contexts, *parameters).value
    is_right = values.shape == expected.shape and np.allclose(values, expected)
    if is_right and not set(parameters) <= set(graph):
        raise AnswerError(UNRECORDED)
    return values


def compute_logits(
    contexts: np.ndarray,
    table: Tensor,
    W: Tensor,
    b: Any,
    V: Tensor,
    c: Any,
    activation: Callable = Tensor.relu,
) -> Tensor:
    return activation(table[contexts].reshape(len(contexts), -1) @ W + b) @ V + c


def create_network_case(contexts: list[list[int]]) -> tuple[np.ndarray, ...]:
    rng = np.random.default_rng(3)
    shapes = [(5, 2), (2 * len(contexts[0]), 3), (3,), (3, 5), (5,)]
    return np.array(contexts), *(rng.uniform(-1, 1, shape).round(1) for shape in shapes)


def select_index(probabilities: np.ndarray, random_number: float) -> np.intp:
    return np.argmax(np.cumsum(probabilities) > random_number)


def select_index_or_last(sums: np.ndarray, random_number: float) -> np.intp:
    """The result of a loop that returns the last index if no sum is above `random_number`."""
    return np.argmax([*(sums[:-1] > random_number), True])


def keep_top_tokens(logits: np.ndarray, k: int, temperature: float = 1) -> np.ndarray:
    threshold = np.sort(logits)[-min(k, len(logits))]
    return softmax(np.where(logits >= threshold, logits / temperature, -np.inf))


def create_samples(indices: list[int], context_length: int, shift: int = 0) -> tuple[list, list]:
    padded = [0] * context_length + list(indices)
    starts = range(shift, len(indices) + shift)
    return [padded[start : start + context_length] for start in starts], list(indices)


def count_pairs(splits: list[list[str]]) -> Counter[Pair]:
    return Counter(pair for tokens in splits for pair in pairwise(tokens))


def select_pair(counts: Counter[Pair]) -> Pair:
    return max(sorted(counts), key=counts.__getitem__)


def learn_and_split(
    words: list[str],
    merge_count: int,
    new_word: str,
    count: Callable = count_pairs,
    select: Callable = select_pair,
    merge: Callable = merge_pair,
    min_count: int = 2,
) -> list[str]:
    splits, tokens = [list(word) for word in words], list(new_word)
    for _ in range(merge_count):
        counts = count(splits)
        if max(counts.values(), default=0) < min_count:
            break
        pair = select(counts)
        splits = [merge(split, pair) for split in splits]
        tokens = merge(tokens, pair)
    return tokens


def learn_without_recounting(words: list[str], merge_count: int, new_word: str) -> list[str]:
    counts, tokens = count_pairs([list(word) for word in words]), list(new_word)
    for pair in sorted(counts, key=lambda pair: (-counts[pair], pair))[:merge_count]:
        if counts[pair] >= 2:
            tokens = merge_pair(tokens, pair)
    return tokens


SAMPLING_CASES = [
    (np.array(logits, dtype=float), temperature, random_number)
    for logits in [[2, 1, 0], [0.5, 3, -1, 2, 1]]
    for temperature in [1, 0.5, 2]
    for random_number in [0.85, 0.1, 0.6, 0.95]
]

TURNS: dict[str, Exercise] = {
    "41.T1": FunctionExercise(
        reference=lambda tokens, pair: merge_pair(tokens, pair),
        cases=[
            (list("then"), ("h", "e")),
            (["t", "he", "n"], ("t", "he")),
            (list("banana"), ("a", "n")),
            (list("aaah"), ("a", "a")),
            (list("ten"), ("t", "n")),
            (list("hat"), ("h", "e")),
            (["th", "e", "t", "he"], ("t", "he")),
        ],
        forbidden=["merge_pair"],
        mistakes=[
            Mistake(
                partial(
                    merge_pair, matches=lambda left, right, pair: left + right == "".join(pair)
                ),
                JOINED_COMPARISON,
            ),
            Mistake(
                lambda tokens, pair: list(tokens),
                "Nothing is merged. `pair` is a tuple, so it never equals a list or a string. "
                "Compare it with a tuple: the last item of `merged`, and then `token`.",
            ),
            Mistake(
                partial(merge_pair, matches=lambda left, right, pair: (right, left) == pair),
                "The two tokens are swapped. The last item of `merged` comes first.",
            ),
            Mistake(
                partial(merge_pair, matches=lambda left, right, pair: right == pair[1]),
                "You test only `token`. The last item of `merged` must also equal `pair[0]`.",
            ),
            Mistake(
                partial(merge_pair, matches=lambda left, right, pair: left == pair[0]),
                "You test only the last item of `merged`. `token` must also equal `pair[1]`.",
            ),
            Mistake(
                partial(merge_pair, matches=lambda left, right, pair: right in pair),
                "`in` ignores the order and the neighbour. Compare both tokens with `pair`.",
            ),
            Mistake(
                partial(merge_pair, join=lambda left, right: (left, right)),
                "You store the tuple. Join its two strings with `+`.",
            ),
            Mistake(
                partial(merge_pair, join=lambda left, right: right),
                "The first token of the pair is lost. Join both tokens with `+`.",
            ),
            Mistake(
                partial(merge_pair, join=lambda left, right: right + left),
                "You join the tokens in the wrong order. The earlier token comes first.",
            ),
        ],
        hints=[
            "`merged[-1]` is the token before `token`. Which two strings must equal `pair`?",
            "Compare the tuple `(merged[-1], token)` with `pair`. Strings are joined with `+`.",
        ],
        success_message="The list is shorter, and it still spells the same text.",
    ),
    "41.T2": FunctionExercise(
        reference=lambda probabilities, character_count: (
            -np.log2(probabilities).sum() / character_count
        ),
        cases=[(np.array([1 / 8, 1 / 64, 1 / 2]), 8), (np.array([0.2, 0.9, 0.05, 0.3]), 11)],
        forbidden=["compute_bits_per_character"],
        allow_loops=False,
        mistakes=[
            Mistake(lambda p, count: -np.log(p).sum() / count, NATURAL_LOGARITHM),
            Mistake(lambda p, count: -np.log10(p).sum() / count, "Bits need `np.log2`."),
            Mistake(lambda p, count: -np.log2(p).mean(), PER_TOKEN),
            Mistake(
                lambda p, count: -np.log2(p).mean() / count,
                "The mean already divides by the number of tokens. Use the sum.",
            ),
            Mistake(
                lambda p, count: np.log2(p).sum() / count,
                "The logarithm of a probability is negative. The minus sign is missing.",
            ),
            Mistake(
                lambda p, count: -np.log2(p).sum(),
                "This is the total number of bits. Divide it by `character_count`.",
            ),
            Mistake(
                lambda p, count: -np.log2(p) / count,
                "You return one number for each token. Add them with `np.sum`.",
            ),
            Mistake(
                lambda p, count: -np.log2(p.sum()) / count,
                "Take the logarithm of each probability first, and then add.",
            ),
            Mistake(
                lambda p, count: -(p * np.log2(p)).sum() / count,
                "Do not multiply by the probabilities. Each token of the text counts once.",
            ),
        ],
        hints=[
            "First compute the bits of each token. Then compute their total.",
            "Apply `np.log2` and `np.sum`, change the sign, and divide by `character_count`.",
        ],
        success_message="The divisor depends only on the text, and not on the tokens.",
    ),
    "41.T3": FunctionExercise(
        reference=compute_logits,
        run=run_with_tensors,
        cases=[create_network_case([[2, 0]]), create_network_case([[0, 4, 1], [3, 3, 2]])],
        forbidden=["compute_logits"],
        allow_loops=False,
        mistakes=[
            Mistake(
                partial(compute_logits, activation=lambda x: x),
                "The activation function is missing. Apply `.relu()` to the hidden layer.",
            ),
            *[
                Mistake(
                    partial(compute_logits, activation=activation),
                    "This network uses ReLU as its activation function: `.relu()`.",
                )
                for activation in [Tensor.sigmoid, Tensor.tanh]
            ],
            Mistake(
                lambda *arguments: compute_logits(*arguments).softmax(),
                "These are the probabilities. Return the logits, before the softmax.",
            ),
            Mistake(
                lambda *arguments: compute_logits(*arguments).relu(),
                "Apply ReLU only to the hidden layer. A logit can be negative.",
            ),
            Mistake(
                lambda x, table, W, b, V, c: compute_logits(x, table, W, b, V, 0),
                "The bias `c` of the output layer is missing.",
            ),
            Mistake(
                lambda x, table, W, b, V, c: compute_logits(x, table, W, 0, V, c),
                "The bias `b` of the hidden layer is missing.",
            ),
            Mistake(
                lambda x, table, W, b, V, c: compute_logits(
                    x, table, W, b.relu(), V, c, lambda h: h
                ),
                "ReLU is applied only to `b`. Put brackets around the whole pre-activation.",
            ),
            Mistake(
                lambda x, table, W, b, V, c: compute_logits(
                    x, table, W, 0, V, c, lambda h: h.relu() + b
                ),
                "Add the bias `b` before you apply ReLU.",
            ),
            Mistake(
                lambda x, table, W, b, V, c: (table[x] @ W + b).relu() @ V + c,
                "The shapes do not fit. Reshape `table[contexts]` to `len(contexts)` rows. Then "
                "multiply with the weights on the right of `@`.",
            ),
            Mistake(
                lambda x, table, *rest: np.maximum(table, 0),
                "A NumPy function cannot take a tensor. Use the tensor's methods `.reshape` and "
                "`.relu()`.",
            ),
            Mistake(
                lambda x, table, W, b, V, c: (table[x].reshape(1, -1) @ W + b).relu() @ V + c,
                "You put all the contexts in one row. `inputs` needs `len(contexts)` rows.",
            ),
            Mistake(lambda x, table, *rest: compute_logits(x, table.value, *rest), UNRECORDED),
        ],
        hints=[
            "Follow the figure: look up, reshape, hidden layer, output layer. `n` is "
            "`len(contexts)`.",
            "`inputs` is `table[contexts]`, reshaped to one row for each context. A layer is "
            "`x @ weight + bias`. Only the hidden layer has `.relu()`.",
        ],
        success_message="The tensors record these steps, so you need no backward pass.",
    ),
    "41.T4": FunctionExercise(
        reference=lambda logits, temperature, random_number: select_index(
            softmax(logits / temperature), random_number
        ),
        cases=SAMPLING_CASES,
        forbidden=["sample_token"],
        mistakes=[
            Mistake(
                lambda logits, t, number: select_index(softmax(logits), number),
                "The temperature has no effect. Divide the logits by it, before the softmax.",
            ),
            Mistake(
                lambda logits, t, number: select_index(softmax(logits * t), number),
                "You multiply the logits by the temperature. Divide them by it.",
            ),
            Mistake(
                lambda logits, t, number: select_index(softmax(logits) / t, number),
                "You divide the probabilities, so their sum is not 1. Divide the logits.",
            ),
            Mistake(
                lambda logits, t, number: select_index(logits / t, number),
                "The softmax is missing. The cumulative sums must be sums of probabilities.",
            ),
            Mistake(
                lambda logits, t, number: np.argmax(logits),
                "You always take the most probable token. Use `random_number`.",
            ),
            Mistake(
                lambda logits, t, number: np.argmax(softmax(logits / t) > number),
                "Compare `random_number` with the cumulative sums, not with the probabilities.",
            ),
            Mistake(
                lambda logits, t, number: np.argmax(np.cumsum(softmax(logits / t)) < number),
                "The comparison is reversed, or your probabilities do not add up to 1. Find the "
                "first cumulative sum that is above `random_number`.",
            ),
            Mistake(
                lambda logits, t, number: len(logits) - 1,
                "You always take the last token. Apply `np.argmax` to the mask of the sums that "
                "are above `random_number`.",
            ),
            Mistake(
                lambda logits, t, number: select_index_or_last(
                    np.cumsum(softmax(logits) / t), number
                ),
                "You divide the probabilities, so their sum is not 1. Divide the logits.",
            ),
            Mistake(
                lambda logits, t, number: select_index_or_last(softmax(logits / t), number),
                "Compare `random_number` with the cumulative sums, not with the probabilities.",
            ),
        ],
        hints=[
            "Compute the three columns of the table, from left to right.",
            "Apply `softmax` to the divided logits. Then make the mask "
            "`np.cumsum(probabilities) > random_number`, and find its first `True`.",
        ],
        success_message="Each token gets a part of the range from 0 to 1 that equals its "
        "probability.",
    ),
}

EXERCISES: dict[str, Exercise] = {
    "41.1": ValueExercise(
        expected=[1.2, 1.0],
        decimals=2,
        item_names=["the score of model A", "the score of model B"],
        mistakes=[
            Mistake([3.0, 5.0], PER_TOKEN),
            Mistake([12, 10], "These are the total bits. Divide by the number of characters."),
            Mistake([0.8318, 0.6931], NATURAL_LOGARITHM),
            Mistake([0.3612, 0.3010], "This uses the base 10. Bits need the base 2."),
            Mistake([1.3333, 1.1111], "Each of the two spaces is a character too."),
            Mistake([1.5, 1.25], "Each of the two spaces is a character too."),
            Mistake([-1.2, -1.0], "The cost is minus the logarithm, so it is positive."),
            Mistake([0.3, 0.5], "Add the bits of the tokens. Do not take their mean."),
            Mistake([8, 32], "These are the perplexities, which are scores for each token."),
            Mistake([1.0, 1.2], "The order is reversed. Give model A first."),
        ],
        hints=[
            "A probability of 1/16 costs 4 bits, because 2 to the power 4 is 16.",
            "Add the bits of each model. Divide both totals by the length of the text.",
        ],
        success_message="Model B has lower probabilities for its tokens, and it is still better.",
    ),
    "41.2": FunctionExercise(
        reference=lambda logits, k: keep_top_tokens(logits, k),
        cases=[
            (np.array([2.0, 1.0, 0.0]), 2),
            (np.array([0.5, 3.0, -1.0, 2.0, 1.0]), 3),
            (np.array([-3.0, -1.0, -2.0, -0.5]), 1),
            (np.array([1.0, -2.0, 4.0]), 3),
        ],
        mistakes=[
            Mistake(
                lambda logits, k: softmax(logits) * (keep_top_tokens(logits, k) > 0),
                "The remaining probabilities do not add up to 1. Divide them by their sum.",
            ),
            Mistake(
                lambda logits, k: softmax(logits * (keep_top_tokens(logits, k) > 0)),
                "A logit of 0 does not give a probability of 0. Use `-np.inf`, or set the "
                "probability to 0.",
            ),
            Mistake(
                lambda logits, k: softmax(
                    np.where(keep_top_tokens(-logits, k) > 0, logits, -np.inf)
                ),
                "You keep the lowest logits. Sorting puts the lowest first.",
            ),
            Mistake(
                lambda logits, k: softmax(np.sort(logits)[-k:]),
                "You return only `k` numbers. Return one for each token, at its own index.",
            ),
            Mistake(
                lambda logits, k: softmax(np.sort(logits)[::-1][:k]),
                "You return only `k` numbers, sorted. Return one for each token, at its own index.",
            ),
            Mistake(
                lambda logits, k: keep_top_tokens(np.sort(logits)[::-1], k),
                "Your result is sorted. Each probability must stay at the index of its token.",
            ),
            Mistake(
                lambda logits, k: softmax(np.where(logits > np.sort(logits)[-k], logits, -np.inf)),
                "You keep one token too few. Keep the token that equals the threshold too.",
            ),
            Mistake(
                lambda logits, k: keep_top_tokens(logits, k + 1), "You keep one token too many."
            ),
            Mistake(
                lambda logits, k: softmax(logits),
                "Every token is kept. All but `k` of them must get the probability 0.",
            ),
            Mistake(
                lambda logits, k: (keep_top_tokens(logits, k) > 0) / k,
                "The kept tokens must not be equally probable. Use the softmax of their logits.",
            ),
        ],
        hints=[
            "`np.argsort(logits)` lists the indices from the lowest logit to the highest.",
            "Start with an array of zeros. At the last `k` indices of `np.argsort(logits)`, "
            "store the softmax of the logits at those indices.",
        ],
        success_message="An improbable token can now never be chosen.",
    ),
    "41.3": FunctionExercise(
        reference=lambda indices, context_length: create_samples(indices, context_length),
        cases=[([5, 7, 9], 2), ([4, 8, 4, 6], 1), ([3, 2], 3)],
        mistakes=[
            Mistake(
                partial(create_samples, shift=1),
                "Each context still ends with its own target. It must end one token earlier.",
            ),
            Mistake(
                lambda indices, length: tuple(part[1:] for part in create_samples(indices, length)),
                "The first token has no sample. Its context consists only of start markers.",
            ),
            Mistake(
                lambda indices, length: tuple(
                    part[:-1] for part in create_samples(indices, length)
                ),
                "The last token has no sample. Make one sample for each token.",
            ),
            Mistake(
                lambda indices, length: (create_samples(indices, length, 1)[0], indices[1:]),
                "You moved the targets, so there is one target too few. Move the contexts.",
            ),
            Mistake(
                lambda indices, length: (create_samples([*indices, 0], length)[0], indices),
                "There is one context too many. The last one has no target.",
            ),
            Mistake(
                lambda indices, length: create_samples(indices, length - 1),
                "Each context is one token too short. Move both ends of the slice.",
            ),
            Mistake(
                lambda indices, length: (
                    [
                        [*context, target]
                        for context, target in zip(*create_samples(indices, length))
                    ],
                    indices,
                ),
                "Each context is one token too long. Move both ends of the slice.",
            ),
            Mistake(
                lambda indices, length: (create_samples([0, *indices[:-1]], length)[0], indices),
                "Each context ends one token too early. Its last token is the one just before the"
                " target.",
            ),
            Mistake(
                lambda indices, length: (
                    [[indices[j] for j in range(i - length, i)] for i in range(len(indices))],
                    indices,
                ),
                "A negative index counts from the end. Before the first token, use the start "
                "marker 0.",
            ),
        ],
        hints=[
            "Compare the last item of each context with its target.",
            "The token `indices[i]` is at `padded[i + context_length]`. Its context is the "
            "`context_length` items before that index.",
        ],
        success_message="A model must never see the token that it has to predict.",
    ),
    "41.4": ValueExercise(
        expected=[4.0243, 3.4817, 3.789],
        decimals=2,
        item_names=["temperature 0.5", "temperature 1", "temperature 2"],
        mistakes=[
            Mistake(
                [3.789, 3.4817, 4.0243],
                "You multiply the logits by the temperature, or your list is reversed. Divide.",
            ),
            Mistake([2.7894, 2.4134, 2.6264], NATURAL_LOGARITHM),
            Mistake(
                [2.4817, 3.4817, 4.4817],
                "You divide the probabilities by the temperature. Divide the logits.",
            ),
            Mistake(
                [3.4817, 3.4817, 3.4817],
                "The temperature has no effect. Divide the logits by it, before the softmax.",
            ),
            Mistake(
                [-4.0243, -3.4817, -3.789], "The minus sign is missing. A cost in bits is positive."
            ),
            Mistake(
                [1.01, 1.9746, 3.0354],
                "You use the highest probability of each row. Use that of the true character.",
            ),
            Mistake(
                [30.1608, 16.55, 10.3232],
                "You use all the columns. Select only the true character in each row.",
            ),
            Mistake(
                [2.1649, 2.6661, 3.4055],
                "Take the logarithm of each probability first, and then the mean.",
            ),
            Mistake(
                [35289.1102, 30531.3081, 33225.9695],
                "These are the total bits. Divide by `character_count`.",
            ),
        ],
        hints=[
            "For each temperature, apply `softmax` to the divided logits. Then select one "
            "probability from each row.",
            "`probabilities[np.arange(len(targets)), targets]` selects the probability of each "
            "true token. Add their bits, and divide by `character_count`.",
        ],
        success_message="The temperature that gives the most regular text does not give the best "
        "predictions.",
    ),
    "41.5": ChoiceExercise(
        correct="b",
        wrong={
            "a": "Perplexity is a score for each token. Do the two models predict the same "
            "number of tokens?",
            "c": "A larger vocabulary does not by itself make a model better. Compute the total "
            "bits of each model.",
            "d": "Both models give a probability to the same text, so their total bits can be "
            "compared.",
        },
        hints=[
            "A perplexity of 4 means 2 bits for each token.",
            "Divide the bits for each token by the number of characters in a token.",
        ],
        success_message="Convert both scores to bits per character before you compare them.",
    ),
    "41.6": ChoiceExercise(
        correct="d",
        wrong={
            "a": "Dividing all the logits by one positive number does not change their order.",
            "b": "The temperature is used after the forward pass. It changes no parameter.",
            "c": "Equal probabilities come from a very high temperature, which makes all the "
            "divided logits almost 0.",
        },
        hints=[
            "Divide the logits (2, 1, 0) by 0.1. Which one is the highest now?",
            "A low temperature increases the differences between the logits.",
        ],
        success_message="A low temperature makes an answer repeatable. It does not make it true.",
    ),
    "41.7": MethodExercise(
        reference=lambda words, merge_count, new_word: learn_and_split(
            words, merge_count, new_word
        ),
        stages=[
            Stage(
                "one merge",
                [(["the", "he", "she"], 1, "then"), (["an", "and"], 1, "banana")],
                "Count the pairs inside each word. Join every occurrence of the most frequent "
                "pair in `new_word`.",
            ),
            Stage(
                "repeated words",
                [
                    (["to", "to", "to", "in", "ink"], 1, "into"),
                    (["aha", "ah", "b", "ab"], 1, "bah"),
                ],
                "A word that occurs three times adds its pairs three times.",
            ),
            Stage(
                "several merges",
                [
                    (["the", "the", "the", "he", "in", "in"], 2, "thein"),
                    (["bc"] * 5 + ["ab"] * 3, 2, "abcab"),
                    (["x", "y"] * 4 + ["no", "no"], 1, "xyno"),
                ],
                "After each merge, update the training words and count again. Apply the merges to "
                "`new_word` in the order in which you learnt them.",
            ),
            Stage(
                "ties",
                [(["so", "so", "at", "at", "to", "to"], 1, "atoso")],
                "Among the pairs with the highest count, take the first in sorted order.",
            ),
            Stage(
                "stopping early",
                [(["ab", "ab", "cd"], 2, "abcd"), (["ab", "ab"], 5, "abab")],
                "Stop if no pair occurs at least twice. There may be no pair at all.",
            ),
        ],
        forbidden=["tokenizers", "Tokenizer", "BPE"],
        mistakes=[
            Mistake(
                partial(
                    learn_and_split,
                    count=lambda splits: count_pairs([list(s) for s in set(map(tuple, splits))]),
                ),
                "You count each distinct word once. Count it as often as it occurs.",
            ),
            Mistake(
                partial(
                    learn_and_split,
                    count=lambda splits: count_pairs([[t for split in splits for t in split]]),
                ),
                "You count pairs that cross from one word into the next. Count inside each word.",
            ),
            Mistake(
                learn_without_recounting,
                "You count only once. A merge creates new pairs, so count again after each merge.",
            ),
            Mistake(
                partial(learn_and_split, select=lambda counts: counts.most_common(1)[0][0]),
                "In a tie, you take the pair that was counted first. Take the first in sorted "
                "order.",
            ),
            Mistake(
                partial(
                    learn_and_split,
                    select=lambda counts: max(counts, key=lambda pair: (counts[pair], pair)),
                ),
                "In a tie, you take the last pair in sorted order. Take the first.",
            ),
            Mistake(
                partial(learn_and_split, merge=partial(merge_pair, max_count=1)),
                "You merge only the first occurrence of the pair in a word. Merge all of them.",
            ),
            Mistake(
                partial(learn_and_split, min_count=1),
                "You merge a pair that occurs only once. Stop when the highest count is below 2.",
            ),
            Mistake(
                partial(learn_and_split, min_count=0),
                "Your function never stops early. Stop if there is no pair, or if the highest "
                "count is below 2.",
            ),
            Mistake(
                partial(learn_and_split, min_count=3),
                "You stop too early. A pair that occurs exactly twice is still merged.",
            ),
            Mistake(
                lambda words, merge_count, new_word: list(new_word),
                "`new_word` is still split into characters. Apply each merge to it, and keep the "
                "result.",
            ),
        ],
        hints=[
            "Keep a list of tokens for each training word, and one for `new_word`. Write a "
            "helper function that applies one merge to one list.",
            "In each round, fill a new `Counter` from `zip(tokens, tokens[1:])` of every word. "
            "Use `break` if its highest count is below 2. Otherwise apply the best pair to all "
            "the lists.",
        ],
        success_message="You have written a tokeniser that learns its vocabulary from text.",
    ),
}
