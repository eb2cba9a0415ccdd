"""Problem generators for lesson 39: word vectors."""

import numpy as np

from mlcourse.problems import (
    Kind,
    Problem,
    compute_cosine,
    create_bug_problem,
    create_number_problem,
    format_table,
    format_vector,
    redraw_unless,
    register_generator,
)

WORDS = ["wheat", "navy", "gold"]
CONTEXT_WORDS = ["price", "ships", "new"]

# Each line of the method: its variable, its valid expression, and (bug, cause) pairs.
METHOD_LINES = [
    (
        "row_totals",
        "counts.sum(axis=1)",
        [("counts.mean(axis=1)", "An expected count needs the total of the row, not its mean.")],
    ),
    (
        "expected",
        "np.outer(row_totals, counts.sum(axis=0)) / counts.sum()",
        [
            (
                "np.outer(row_totals, counts.sum(axis=0))",
                "The product of the totals must be divided by the total of all the cells.",
            ),
            (
                "np.outer(row_totals, counts.sum(axis=0)) / counts.size",
                "The divisor is the total of all the cells, not the number of cells.",
            ),
        ],
    ),
    (
        "ratios",
        "counts / expected",
        [
            ("expected / counts", "The observed count is the numerator."),
            ("counts - expected", "PMI uses the ratio of the two counts, not their difference."),
        ],
    ),
    (
        "ppmi",
        "np.log(np.maximum(ratios, 1))",
        [
            ("np.maximum(np.log(ratios), 1)", "The lower limit 1 applies before the logarithm."),
            ("np.log(np.minimum(ratios, 1))", "PPMI keeps the ratios above 1, not those below."),
        ],
    ),
]
EQUIVALENT_LINES = {
    "row_totals": "np.sum(counts, axis=-1)",
    "expected": "row_totals[:, None] * counts.sum(axis=0) / row_totals.sum()",
    "ppmi": "np.maximum(np.log(ratios), 0)",
}


@register_generator(Kind.BY_HAND, "The PPMI of one cell")
def generate_ppmi(rng: np.random.Generator) -> Problem:
    counts = rng.integers(1, 40, size=(3, 3))
    row, column = rng.integers(3, size=2)
    observed, total = counts[row, column], counts.sum()
    row_total, column_total = counts[row].sum(), counts[:, column].sum()
    expected = row_total * column_total / total
    ratio = observed / expected
    redraw_unless(ratio > 1)
    return create_number_problem(
        "This table holds all the co-occurrence counts of a generated corpus."
        + format_table(["word", *CONTEXT_WORDS], [[w, *r] for w, r in zip(WORDS, counts)])
        + f'What is the PPMI of the word "{WORDS[row]}" with the context word '
        f'"{CONTEXT_WORDS[column]}"? Use the natural logarithm.',
        np.log(ratio),
        decimals=2,
        mistakes=[
            (ratio, "This is the ratio. Take its logarithm."),
            (np.log2(ratio), "This uses the base 2. Use the natural logarithm."),
            (np.log10(ratio), "This uses the base 10. Use the natural logarithm."),
            (-np.log(ratio), "The ratio is inverted. Divide observed by expected."),
            (np.log(observed), "Divide the count by its expected count first."),
        ],
        explanation=f"The expected count is {row_total} × {column_total} / {total} = "
        f"{expected:.3f}. The ratio is {observed} / {expected:.3f} = {ratio:.3f}. It is above 1, "
        f"so the PPMI is its logarithm, {np.log(ratio):.2f}.",
    )


@register_generator(Kind.BY_HAND, "An association gap")
def generate_gap(rng: np.random.Generator) -> Problem:
    similarities = rng.integers(5, 80, size=(2, 4)) / 100
    science, art = similarities[:, :2].mean(axis=1), similarities[:, 2:].mean(axis=1)
    differences = science - art
    gap = differences[0] - differences[1]
    return create_number_problem(
        "The table gives generated cosine similarities between two names and four words."
        + format_table(
            ["name", "physics", "algebra", "poetry", "dance"],
            [[name, *row] for name, row in zip("AB", similarities)],
        )
        + "For each name, subtract its mean similarity with the two art words from its mean "
        "similarity with the two science words. The association gap is the result for A minus "
        "the result for B. What is it?",
        gap,
        decimals=3,
        mistakes=[
            (-gap, "The sign is wrong. Use science minus art, and A minus B."),
            (2 * gap, "Use the mean of each pair of similarities, not the sum."),
            (differences[0], "This is the result for A. Subtract the result for B."),
            (science[0] - science[1], "This uses only the science words."),
        ],
        explanation=f"For A, the difference is {science[0]:.3f} − {art[0]:.3f}. For B, it is "
        f"{science[1]:.3f} − {art[1]:.3f}. The first minus the second is {gap:.3f}.",
    )


@register_generator(Kind.DATA, "The similarity of two words in a text")
def generate_similarity(rng: np.random.Generator) -> Problem:
    indices, window = rng.integers(8, size=40), int(rng.integers(1, 4))
    first, second = rng.choice(8, size=2, replace=False)
    forward_counts = np.zeros((8, 8))
    for distance in range(1, window + 1):
        np.add.at(forward_counts, (indices[:-distance], indices[distance:]), 1)
    counts = forward_counts + forward_counts.T
    rows = counts[[first, second]]
    answer = compute_cosine(*rows)
    return create_number_problem(
        "`indices` is a generated text, in which each word is a number from 0 to 7. Count the "
        f"co-occurrences with a window of {window}, on both sides. A word is not in its own "
        "context, but another occurrence of the same word can be. What is the cosine similarity "
        f"between the rows of the words {first} and {second}? Use the counts, without PPMI.",
        answer,
        decimals=3,
        mistakes=[
            (rows[0] @ rows[1], "This is the dot product. Divide by both lengths."),
            (
                compute_cosine(*forward_counts[[first, second]]),
                "You count only the words after each word. Count both sides.",
            ),
            (1 - answer, "This is the cosine distance. Give the similarity."),
        ],
        explanation=f"The two rows are {format_vector(rows[0])} and {format_vector(rows[1])}. "
        f"Their cosine similarity is {answer:.3f}.",
        data={"indices": indices},
        solution_code="from course_lib.features import normalize\n\n"
        "positions = np.arange(len(indices))\n"
        "distances = np.abs(positions[:, None] - positions)\n"
        f"is_near = (distances > 0) & (distances <= {window})\n"
        "encoded = np.eye(8)[indices]\n"
        "rows = normalize(encoded.T @ is_near @ encoded)\n"
        f"answer = rows[{first}] @ rows[{second}]",
    )


@register_generator(Kind.BUG, "A wrong PPMI matrix")
def generate_ppmi_bug(rng: np.random.Generator) -> Problem:
    return create_bug_problem(
        rng,
        "`counts` is a co-occurrence matrix with one row for each word, and no zeros. This code "
        "should compute its PPMI.",
        METHOD_LINES,
        EQUIVALENT_LINES,
    )
