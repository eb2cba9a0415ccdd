"""Problem generators for lesson 05: inverse document frequency."""

import numpy as np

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

TERMS = ["gold", "river", "tax", "war"]
FORMULA = "Use the textbook formula, with the natural logarithm."
TOTAL_MESSAGE = "You use the total count of a term as its df. Count the documents that contain it."
INCREASE = "It increases."
DECREASE = "It decreases, but stays above 0."
UNCHANGED = "It does not change."
ZERO = "It becomes 0."


def compute_cosines(rows: np.ndarray, query: np.ndarray) -> np.ndarray:
    return rows @ query / (np.linalg.norm(rows, axis=1) * np.linalg.norm(query))


@register_generator(Kind.BY_HAND, "One TF-IDF weight")
def generate_tfidf_weight(rng: np.random.Generator) -> Problem:
    document_count = rng.integers(4, 8)
    shape = (document_count, len(TERMS))
    counts = rng.integers(1, 8, size=shape) * (rng.random(shape) < 0.55)
    redraw_unless(counts.any(axis=0).all())
    row, column = rng.choice(np.argwhere(counts))
    tf, df = counts[row, column], np.count_nonzero(counts[:, column])
    ratio = document_count / df
    return create_number_problem(
        "This document-term matrix holds the counts of a whole corpus."
        + format_table(["Document", *TERMS], ([i + 1, *values] for i, values in enumerate(counts)))
        + f"What is the TF-IDF weight of *{TERMS[column]}* in document {row + 1}? {FORMULA} Do "
        "not normalise.",
        tf * np.log(ratio),
        decimals=2,
        tolerance=0.04,  # accepts an idf that is rounded to 2 decimals
        mistakes=[
            (tf * np.log(document_count / counts[:, column].sum()), TOTAL_MESSAGE),
            (tf * ratio, "You multiply by N / df. Take its logarithm first."),
            (tf * np.log10(ratio), "You use the logarithm to base 10. Use ln."),
            (np.log(ratio), "This is the idf. Multiply it by the term frequency."),
        ],
        explanation=f"The term occurs in {df} of the {document_count} documents, so its idf is "
        f"ln({document_count} / {df}) = {np.log(ratio):.4f}. Its tf in document {row + 1} is {tf}. "
        f"The weight is their product, {tf * np.log(ratio):.2f}.",
    )


@register_generator(Kind.DATA, "The best match for a query")
def generate_search_score(rng: np.random.Generator) -> Problem:
    counts = rng.integers(1, 6, size=(10, 8)) * (
        rng.random((10, 8)) < rng.uniform(0.2, 0.9, size=8)
    )
    redraw_unless(counts.any(axis=0).all())
    query = rng.permutation([2, 1, 1, 0, 0, 0, 0, 0])
    df = np.count_nonzero(counts, axis=0)
    idf, total_idf = np.log(len(counts) / df), np.log(len(counts) / counts.sum(axis=0))
    cosines = compute_cosines(counts * idf, query * idf)
    return create_number_problem(
        "`counts` is the document-term matrix of a generated corpus. `query` holds the counts of "
        "a query, in the same columns. Turn the documents and the query into TF-IDF vectors, "
        f"with the idfs of the corpus. {FORMULA} What is the highest cosine similarity between "
        "the query and a document?",
        cosines.max(),
        decimals=3,
        mistakes=[
            (
                compute_cosines(counts, query).max(),
                "You compare the counts. Multiply them by the idfs first.",
            ),
            (
                compute_cosines(counts * idf, query).max(),
                "You did not weight the query. Multiply it by the same idfs.",
            ),
            (compute_cosines(counts * total_idf, query * total_idf).max(), TOTAL_MESSAGE),
        ],
        explanation=f"The document frequencies are {format_vector(df)}, so the idfs are "
        f"{format_vector(idf.round(2))}. The query becomes "
        f"{format_vector((query * idf).round(2))}. The best match is the row with index "
        f"{cosines.argmax()}, with a cosine similarity of {cosines.max():.3f}.",
        data={"counts": counts, "query": query},
        solution_code="from course_lib.distance import pairwise\n\n"
        "idf = np.log(len(counts) / (counts > 0).sum(axis=0))\n"
        'answer = 1 - pairwise([query * idf], counts * idf, metric="cosine").min()',
    )


@register_generator(Kind.CONCEPT, "A change to the corpus")
def generate_corpus_change(rng: np.random.Generator) -> Problem:
    tf, df, change = rng.integers(2, 7), rng.integers(6, 20), rng.integers(2, 6)
    size = df + rng.integers(6, 40)
    description, new_tf, new_df, new_size = [
        (f"We add {change} documents that contain *gold*.", tf, df + change, size + change),
        (f"We add {change} documents that do not contain *gold*.", tf, df, size + change),
        (f"We remove {change} documents that do not contain *gold*.", tf, df, size - change),
        (
            f"We remove {change} documents, other than A, that contain *gold*.",
            tf,
            df - change,
            size - change,
        ),
        (f"We remove {size - df} documents that do not contain *gold*.", tf, df, df),
        ("We add *gold* once to every document except A.", tf, size, size),
        ("We add one copy of every document to the corpus.", tf, 2 * df, 2 * size),
        (
            f"We add *gold* {change} times to another document that already contains it.",
            tf,
            df,
            size,
        ),
        (f"We add *gold* {change} times to document A.", tf + change, df, size),
        (
            f"We add *gold* {change} times to one document that did not contain it.",
            tf,
            df + 1,
            size,
        ),
        (f"We add *river* {change} times to document A.", tf, df, size),
    ][rng.integers(11)]
    before, after = tf * np.log(size / df), new_tf * np.log(new_size / new_df)
    if np.isclose(after, before):
        correct = UNCHANGED
    elif after > before:
        correct = INCREASE
    else:
        correct = DECREASE if after > 0 else ZERO
    message = (
        f"After the change, tf is {new_tf}, N is {new_size} and df is {new_df}. "
        f"The weight was {tf} × ln({size} / {df}) = {before:.2f}. "
        f"It is now {new_tf} × ln({new_size} / {new_df}) = {after:.2f}."
    )
    return create_choice_problem(
        rng,
        f"A corpus has {size} documents, and {df} of them contain *gold*. Document A contains it "
        f"{tf} times. {description} Then we compute the idfs again. What happens to the TF-IDF "
        f"weight of *gold* in A? {FORMULA} Do not normalise.",
        correct,
        wrong=[
            (option, message)
            for option in (INCREASE, DECREASE, UNCHANGED, ZERO)
            if option != correct
        ],
        explanation=message,
    )
