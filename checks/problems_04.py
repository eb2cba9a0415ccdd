"""Problem generators for lesson 04: term frequency."""

import numpy as np

from mlcourse.problems import (
    Kind,
    Problem,
    compute_cosine,
    create_number_problem,
    format_table,
    format_vector,
    redraw_unless,
    register_generator,
)

STOP_WORDS = ["the", "and", "of"]
TERMS = np.array(
    [*STOP_WORDS, "war", "peace", "tax", "trade", "law", "land", "gold", "navy", "oil"]
)


def format_corpus(counts: np.ndarray, rng: np.random.Generator) -> str:
    """A table of shuffled tokens. The columns of `counts` are the first entries of `TERMS`."""
    texts = [" ".join(rng.permutation(np.repeat(TERMS[: len(row)], row))) for row in counts]
    return format_table(["Document", "Tokens"], enumerate(texts, start=1))


@register_generator(Kind.BY_HAND, "The similarity of two documents")
def generate_document_cosine(rng: np.random.Generator) -> Problem:
    counts = rng.integers(0, 4, size=(2, 6))
    redraw_unless(counts.any(axis=0).all())
    removed_count = rng.integers(len(STOP_WORDS) + 1)
    kept = counts[:, removed_count:]
    first, second = kept
    answer = compute_cosine(*kept)
    mistakes = [
        (first @ second, "This is the dot product. Divide it by both norms."),
        (
            compute_cosine(*kept > 0),
            "You use only 0 and 1. A term frequency counts every occurrence.",
        ),
    ]
    instruction = "Keep all the terms."
    if removed_count:
        instruction = f"Remove only these stop words: *{', '.join(STOP_WORDS[:removed_count])}*."
        mistakes.append((compute_cosine(*counts), "You kept the stop words. Remove their columns."))
    return create_number_problem(
        "Here are two generated documents."
        + format_corpus(counts, rng)
        + f"{instruction} What is the cosine similarity of the two vectors of term frequencies?",
        answer,
        decimals=2,
        mistakes=mistakes,
        explanation=f"With the columns *{', '.join(TERMS[removed_count:6])}*, the vectors are "
        f"{format_vector(first)} and {format_vector(second)}. Their dot product is "
        f"{first @ second}, and their squared norms are {first @ first} and {second @ second}. "
        f"The cosine similarity is {first @ second} / √({first @ first} × {second @ second}) = "
        f"{answer:.2f}.",
    )


@register_generator(Kind.DATA, "The contribution of the common terms")
def generate_common_term_fraction(rng: np.random.Generator) -> Problem:
    counts = rng.poisson(30 / rng.permutation(np.arange(1, 16)), size=(8, 15))  # Zipf's law
    term_count = rng.integers(1, 5)
    first, second = np.sort(rng.choice(len(counts), size=2, replace=False))
    totals = counts.sum(axis=0)
    ranking = np.argsort(-totals)
    redraw_unless(totals[ranking[term_count - 1]] > totals[ranking[term_count]])
    columns = np.sort(ranking[:term_count])
    products = counts[first] * counts[second]
    answer = products[columns].sum() / products.sum()
    selection = (
        "term with the highest total"
        if term_count == 1
        else f"{term_count} terms with the highest totals"
    )
    return create_number_problem(
        f"`counts` is a generated document-term matrix. Find the **{selection}** in the whole "
        f"corpus. What fraction of the dot product of `counts[{first}]` and `counts[{second}]` "
        f"comes from {'this term' if term_count == 1 else 'these terms'}?",
        answer,
        decimals=3,
        mistakes=[
            (
                products[columns].sum(),
                "This is the sum of the selected products. Divide it by the whole dot product.",
            ),
            (
                totals[columns].sum() / totals.sum(),
                "This is a fraction of all the tokens. Multiply the two rows, term by term.",
            ),
            (1 - answer, "This is the fraction from the other terms. Select the highest totals."),
        ],
        explanation=f"The selected column indices are {columns.tolist()}, and their products are "
        f"{products[columns].tolist()}. The whole dot product is {products.sum()}. "
        f"The fraction is {products[columns].sum()} / {products.sum()} = {answer:.3f}.",
        data={"counts": counts},
        solution_code=f"columns = np.argsort(counts.sum(axis=0))[-{term_count}:]\n"
        f"a, b = counts[{first}], counts[{second}]\n"
        "answer = (a[columns] @ b[columns]) / (a @ b)",
    )


@register_generator(Kind.CONCEPT, "The size of a document-term matrix")
def generate_matrix_size(rng: np.random.Generator) -> Problem:
    token_counts = rng.integers(4, 9, size=rng.integers(3, 6))
    counts = rng.multinomial(token_counts, np.full(len(TERMS), 1 / len(TERMS)))
    vocabulary_size = counts.any(axis=0).sum()
    terms_per_document = np.count_nonzero(counts, axis=1)
    stored_count, entry_count = terms_per_document.sum(), len(counts) * vocabulary_size
    quantities = [
        ("the number of columns", vocabulary_size),
        ("the number of entries that a sparse array stores", stored_count),
        ("the number of entries that a dense array stores", entry_count),
        ("the number of entries that are 0", entry_count - stored_count),
        ("the sum of all the entries", token_counts.sum()),
    ]
    name, answer = quantities.pop(rng.integers(len(quantities)))
    return create_number_problem(
        "Make the document-term matrix of this generated corpus. Keep all the terms."
        + format_corpus(counts, rng)
        + f"What is {name}?",
        answer,
        decimals=0,
        mistakes=[
            (value, f"This is {other}. The question asks for {name}.")
            for other, value in quantities
        ],
        explanation=f"The vocabulary has {vocabulary_size} terms, and each term has one column. "
        f"So a dense array stores {len(counts)} × {vocabulary_size} = {entry_count} entries. The "
        f"documents have {format_vector(terms_per_document)} different terms, so a sparse array "
        f"stores {stored_count} entries. The other {entry_count - stored_count} are 0. The "
        f"entries add up to the number of tokens, {token_counts.sum()}.",
    )
