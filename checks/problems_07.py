"""Problem generators for lesson 07: the log-likelihood ratio."""

from itertools import pairwise

import numpy as np

from mlcourse.problems import (
    Kind,
    Problem,
    create_number_problem,
    format_vector,
    redraw_unless,
    register_generator,
)

PAIRS = [("hot", "dog"), ("civil", "war"), ("new", "year"), ("free", "trade")]


def compute_expected_counts(table: np.ndarray) -> np.ndarray:
    return np.outer(table.sum(axis=1), table.sum(axis=0)) / table.sum()


def compute_llr(table: np.ndarray) -> float:
    """Redraws if an entry is not positive."""
    redraw_unless(table.min() > 0)
    return 2 * np.sum(table * np.log(table / compute_expected_counts(table)))


def describe_table(table: np.ndarray) -> str:
    return (
        f"The counts $k_{{11}}, k_{{12}}, k_{{21}}, k_{{22}}$ are {format_vector(table.flat)}. "
        "Each expected count is row total × column total / table total, which gives "
        f"{format_vector(compute_expected_counts(table).flat)}."
    )


@register_generator(Kind.BY_HAND, "The score of a word pair")
def generate_pair_score(rng: np.random.Generator) -> Problem:
    first, second = PAIRS[rng.integers(len(PAIRS))]
    total = rng.choice([100, 200])
    first_count, second_count = 10 * rng.integers(1, 6, size=2)
    pair_count = rng.integers(1, min(first_count, second_count))
    k12, k21 = first_count - pair_count, second_count - pair_count
    table = np.array([[pair_count, k12], [k21, total - pair_count - k12 - k21]])
    llr, expected = compute_llr(table), compute_expected_counts(table)
    ratio = pair_count / expected[0, 0]
    base_message = "You use the logarithm to base 10. Use ln."
    if rng.integers(3):
        name, answer, tolerance = "log-likelihood ratio $G^2$", llr, 0.05
        mistakes = [
            (llr / 2, "This is the sum of the four terms. Multiply it by 2."),
            (llr / np.log(10), base_message),
            (
                compute_llr(np.array([[pair_count, first_count], [second_count, total]])),
                "You put the totals in the entries. Subtract, so that each bigram is in exactly "
                "one entry.",
            ),
            (
                2 * pair_count * np.log(ratio),
                "You use only the top left entry. Add the parts for all four entries.",
            ),
        ]
        terms = table * np.log(table / expected)
        working = (
            f"The terms observed × ln(observed / expected) are {format_vector(terms.flat)}. Twice "
            f"their sum is {llr:.2f}."
        )
    else:
        name, answer, tolerance = "pointwise mutual information (PMI)", np.log(ratio), 0.01
        mistakes = [
            (ratio, "This is observed / expected. Take its logarithm."),
            (np.log10(ratio), base_message),
            (-answer, "You divide expected by observed. Divide observed by expected."),
        ]
        working = (
            f"The PMI uses only the first entry: ln({pair_count} / {expected[0, 0]:g}) = "
            f"{answer:.2f}."
        )
    return create_number_problem(
        f"A text has {total} bigrams. *{first.capitalize()}* is the first word in {first_count} "
        f"of them, and *{second}* is the second word in {second_count}. The count of the bigram "
        f"*{first} {second}* is {pair_count}. What is its {name}? Use the natural logarithm, and "
        "keep 4 decimals in the intermediate steps.",
        answer,
        decimals=2,
        tolerance=tolerance,
        mistakes=mistakes,
        explanation=f"{describe_table(table)} {working}",
    )


@register_generator(Kind.DATA, "The signed root of a word pair")
def generate_signed_root(rng: np.random.Generator) -> Problem:
    first, second = PAIRS[rng.integers(len(PAIRS))]
    vocabulary = [first, second, "the", "of"]
    transitions = rng.dirichlet([2, 2, 2, 2], size=4).cumsum(axis=1)
    indices = [2]
    for value in rng.random(150):
        indices.append(int(transitions[indices[-1], :-1].searchsorted(value)))
    table = np.zeros((2, 2), dtype=int)
    for left, right in pairwise(indices):
        table[int(left != 0), int(right != 1)] += 1
    llr = compute_llr(table)
    is_rarer = table[0, 0] < compute_expected_counts(table)[0, 0]
    sign = -1 if is_rarer else 1
    answer = sign * np.sqrt(llr)
    return create_number_problem(
        "Split the generated `text` at its spaces, and make the contingency table of the bigram "
        f"*{first} {second}*. What is the signed root of its $G^2$? Use the natural logarithm.",
        answer,
        decimals=2,
        mistakes=[
            (-answer, "The sign is wrong. It is negative only if the pair is rarer than expected."),
            (llr, "This is $G^2$. Take its square root, and give that a sign."),
            (answer / np.sqrt(2), "You omitted the factor 2 in $G^2$."),
        ],
        explanation=f"{describe_table(table)} So $G^2$ is {llr:.3f}. The pair is "
        f"{'rarer' if is_rarer else 'more frequent'} than expected, so the signed root is "
        f"{answer:.2f}.",
        data={"text": " ".join(vocabulary[index] for index in indices)},
        solution_code="from course_lib.text import root_llr\n\n"
        "tokens = np.array(text.split())\n"
        f'is_first, is_second = tokens[:-1] == "{first}", tokens[1:] == "{second}"\n'
        "k11, k12 = np.sum(is_first & is_second), np.sum(is_first & ~is_second)\n"
        "k21, k22 = np.sum(~is_first & is_second), np.sum(~is_first & ~is_second)\n"
        "answer = root_llr(k11, k12, k21, k22)",
    )


@register_generator(Kind.CONCEPT, "Duplicate documents")
def generate_duplicated_score(rng: np.random.Generator) -> Problem:
    copy_count = rng.integers(2, 10)
    old_value = rng.integers(11, 60) / 10
    name, exponent, reason = [
        (
            "$G^2$",
            1,
            "Each logarithm is multiplied by an observed count, so $G^2$ is multiplied by "
            f"{copy_count}.",
        ),
        ("PMI", 0, "The PMI is the logarithm of one such ratio, so it does not change."),
        (
            "signed root",
            0.5,
            f"$G^2$ is multiplied by {copy_count}, so its root is multiplied by √{copy_count}.",
        ),
    ][rng.integers(3)]
    reason = (
        f"Every observed count and every expected count is multiplied by {copy_count}. "
        f"So each ratio observed / expected stays the same. {reason}"
    )
    errors = {
        0: "You left the score unchanged.",
        0.5: f"You multiplied the score by √{copy_count}.",
        1: f"You multiplied the score by {copy_count}.",
        2: f"You multiplied the score by {copy_count}².",
    }
    answer = old_value * copy_count**exponent
    return create_number_problem(
        f"In a corpus, the {name} of a word pair is {old_value:g}. A second corpus consists of "
        f"exactly {copy_count} copies of each document of the first. No bigram joins two "
        f"documents. What is the {name} of the pair in the second corpus?",
        answer,
        decimals=2,
        mistakes=[
            (old_value * copy_count**power, f"{error} {reason}")
            for power, error in errors.items()
            if power != exponent
        ],
        explanation=f"{reason} The result is {answer:.2f}.",
    )
