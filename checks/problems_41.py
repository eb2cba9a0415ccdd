"""Problem generators for lesson 41: predicting the next token."""

from collections import Counter
from itertools import pairwise

import numpy as np
from scipy.special import softmax

from mlcourse.problems import (
    Kind,
    Problem,
    create_choice_problem,
    create_number_problem,
    format_table,
    format_vector,
    redraw_unless,
    register_generator,
)

WORDS = ["the", "then", "hen", "ten", "net", "her", "here", "tree", "rent", "three"]
BASE_MESSAGE = "This uses the natural logarithm. Bits need the base 2."


def count_pairs(splits: list[list[str]], counts: np.ndarray) -> Counter[tuple[str, str]]:
    pair_counts: Counter[tuple[str, str]] = Counter()
    for tokens, count in zip(splits, counts):
        for pair in pairwise(tokens):
            pair_counts[pair] += int(count)
    return pair_counts


@register_generator(Kind.BY_HAND, "The score of a language model")
def generate_bits_per_character(rng: np.random.Generator) -> Problem:
    token_count = int(rng.integers(3, 6))
    bits, lengths = rng.integers(1, 10, size=token_count), rng.integers(1, 7, size=token_count)
    answer = bits.sum() / lengths.sum()
    rows = [[length, f"1/{2**cost}"] for length, cost in zip(lengths, bits)]
    return create_number_problem(
        "A model reads a text. The table has one row for each token of the text."
        + format_table(["characters in the token", "probability of the token"], rows)
        + "How many bits per character does the model need?",
        answer,
        decimals=2,
        mistakes=[
            (bits.mean(), "You divide by the number of tokens. Divide by that of the characters."),
            (bits.sum(), "This is the total. Divide it by the number of characters."),
            (answer * np.log(2), BASE_MESSAGE),
            (np.mean(bits / lengths), "Add all the bits first, and divide only once."),
        ],
        explanation=f"The tokens cost {format_vector(bits)} bits, which add up to {bits.sum()}. "
        f"The text has {lengths.sum()} characters, so the score is {answer:.2f}.",
    )


@register_generator(Kind.BY_HAND, "A probability at a temperature")
def generate_temperature(rng: np.random.Generator) -> Problem:
    logits = rng.choice(np.arange(-2, 5), size=3, replace=False)
    temperature, index = rng.choice([0.5, 0.8, 2, 4]), int(rng.integers(3))
    powers = np.exp(logits / temperature)
    answer = powers[index] / powers.sum()
    return create_number_problem(
        f"A model gives the tokens A, B and C the logits {format_vector(logits)}. What is the "
        f"probability of sampling {'ABC'[index]} at the temperature {temperature:g}?",
        answer,
        decimals=3,
        mistakes=[
            (softmax(logits)[index], "Divide the logits by the temperature first."),
            (softmax(logits * temperature)[index], "Divide by the temperature. Do not multiply."),
            (softmax(logits)[index] / temperature, "Divide the logits, not the probabilities."),
        ],
        explanation=f"The divided logits are {format_vector(logits / temperature)}. Raising $e$ "
        f"to each gives {format_vector(powers)}. The value for {'ABC'[index]}, divided by their "
        f"sum, is {answer:.3f}.",
    )


@register_generator(Kind.CONCEPT, "The second merge of byte-pair encoding")
def generate_second_merge(rng: np.random.Generator) -> Problem:
    words = [str(word) for word in rng.choice(WORDS, size=4, replace=False)]
    counts = rng.integers(1, 10, size=4)
    before = count_pairs([list(word) for word in words], counts)
    (first, first_count), (_, next_count) = before.most_common(2)
    redraw_unless(first_count > next_count)
    # Every token is one letter, so the replacement cannot match a part of a token.
    splits = [" ".join(word).replace(" ".join(first), "".join(first)).split() for word in words]
    after = count_pairs(splits, counts)
    (second, second_count), (_, next_count) = after.most_common(2)
    redraw_unless(second_count > next_count)
    alternatives = [pair for pair, _ in (before | after).most_common() if pair != second][:4]
    redraw_unless(len(alternatives) == 4)
    merged = f"({', '.join(first)})"
    return create_choice_problem(
        rng,
        "Byte-pair encoding starts from the letters of these words."
        + format_table(["word", "count"], zip(words, counts))
        + "Which pair of tokens does the second merge join?",
        f"({', '.join(second)})",
        wrong=[
            (
                f"({', '.join(pair)})",
                f"The first merge joins {merged}. After it, this pair has the count "
                f"{after[pair]}, which is not the highest.",
            )
            for pair in alternatives
        ],
        explanation=f"The first merge joins {merged}, with the count {first_count}. Then we count "
        f"again. The most frequent pair is now ({', '.join(second)}), with the count "
        f"{second_count}.",
    )


@register_generator(Kind.DATA, "The cost of a token in a small network")
def generate_token_cost(rng: np.random.Generator) -> Problem:
    shapes = {"table": (5, 2), "W": (4, 3), "b": (3,), "V": (3, 5), "c": (5,)}
    data = {name: rng.uniform(-1.5, 1.5, size=shape).round(1) for name, shape in shapes.items()}
    table, W, b, V, c = data.values()
    context, target = rng.choice(5, size=2, replace=False), int(rng.integers(5))

    def compute_cost(indices: np.ndarray, minimum: float = 0) -> float:
        hidden = np.maximum(table[indices].ravel() @ W + b, minimum)
        return float(-np.log2(softmax(hidden @ V + c)[target]))

    answer = compute_cost(context)
    return create_number_problem(
        f"A network has generated parameters. The context is the tokens {context.tolist()}. Their "
        "rows of `table`, side by side in this order, are the input `x`. The logits are "
        f"`relu(x @ W + b) @ V + c`. How many bits does the token {target} cost?",
        answer,
        decimals=3,
        mistakes=[
            (answer * np.log(2), BASE_MESSAGE),
            (2**-answer, "This is the probability. The cost is minus its base-2 logarithm."),
            (compute_cost(context, -np.inf), "The ReLU is missing."),
            (compute_cost(context[::-1]), "The two rows are in the wrong order."),
        ],
        explanation=f"The input is {format_vector(table[context].ravel())}. The softmax gives "
        f"the token the probability {2**-answer:.5f}, which costs {answer:.3f} bits.",
        data=data,
        solution_code="from course_lib.autograd import Tensor, cross_entropy\n\n"
        f"x = Tensor(table)[np.array({context.tolist()})].reshape(1, -1)\n"
        f"loss = cross_entropy((x @ W + b).relu() @ V + c, [{target}])\n"
        "answer = float(loss.value) / np.log(2)",
    )
