"""Problem generators for lesson 06: n-grams."""

import numpy as np

from mlcourse.problems import (
    Kind,
    Problem,
    create_number_problem,
    format_vector,
    redraw_unless,
    register_generator,
)

STEMS = ["play", "paint", "print", "plant", "work", "walk", "talk", "farm", "hunt", "count"]
SUFFIXES = ["", "s", "ed", "er", "ers", "ing"]
TOKENS = ["the", "of", "war", "tax", "law", "new", "our"]


def list_character_ngrams(text: str, n: int) -> list[str]:
    return [text[start : start + n] for start in range(len(text) - n + 1)]


def compute_cosine(first: list[str], second: list[str]) -> float:
    """The cosine similarity of two lists that each hold no repeated n-gram."""
    return len(set(first) & set(second)) / np.sqrt(len(first) * len(second))


@register_generator(Kind.BY_HAND, "The similarity of two spellings")
def generate_character_cosine(rng: np.random.Generator) -> Problem:
    n = int(rng.integers(2, 4))
    stems = rng.choice(STEMS, size=2).tolist()
    if rng.integers(2):
        stems[1] = stems[0]
    words = [stem + str(rng.choice(SUFFIXES)) for stem in stems]
    first, second = (list_character_ngrams(f"_{word}_", n) for word in words)
    redraw_unless(
        first != second and all(len(set(grams)) == len(grams) for grams in (first, second))
    )
    shared = [ngram for ngram in first if ngram in second]
    answer = compute_cosine(first, second)
    return create_number_problem(
        f"Add one underscore at each end of the words *{words[0]}* and *{words[1]}*. Turn each "
        f"word into a vector that counts its character **{'bigrams' if n == 2 else 'trigrams'}**. "
        "What is the cosine similarity of the two vectors?",
        answer,
        decimals=2,
        mistakes=[
            (
                compute_cosine(*(list_character_ngrams(word, n) for word in words)),
                "You omitted the underscores. They give the start and the end their own n-grams.",
            ),
            (len(shared), "This is the dot product. Divide it by both norms."),
            (
                len(shared) / (len(first) * len(second)),
                "You divide by the squared norms. Take their square roots.",
            ),
        ],
        explanation=f"The words have {len(first)} and {len(second)} n-grams, and each count is 1. "
        f"They share `{' '.join(shared)}`, so the dot product is {len(shared)}. "
        f"The cosine similarity is {len(shared)} / √({len(first)} × {len(second)}) = {answer:.2f}.",
    )


@register_generator(Kind.DATA, "Unseen n-grams")
def generate_unseen_fraction(rng: np.random.Generator) -> Problem:
    n = rng.integers(2, 4)
    document_length = 12 if n == 2 else 40
    documents = [rng.choice(TOKENS, size=document_length).tolist() for _ in range(4)]
    new_tokens = rng.choice(TOKENS, size=rng.integers(30, 50)).tolist()
    # The surrounding spaces restrict a substring match to whole tokens.
    texts = [f" {' '.join(tokens)} " for tokens in documents]
    windows = [" ".join(new_tokens[end - n : end]) for end in range(n, len(new_tokens) + 1)]
    unseen = [window for window in windows if not any(f" {window} " in text for text in texts)]
    answer = len(unseen) / len(windows)
    return create_number_problem(
        "`documents` holds four generated texts, and `new_document` is one more. Split each text "
        f"at its spaces. What fraction of the **{'bigrams' if n == 2 else 'trigrams'}** of "
        "`new_document` occur in none of the four texts? An n-gram that occurs twice in "
        "`new_document` counts twice. No n-gram joins two texts.",
        answer,
        decimals=3,
        mistakes=[
            (1 - answer, "This is the fraction of seen n-grams. Count the unseen ones."),
            (
                len(set(unseen)) / len(set(windows)),
                "You count each different n-gram once. Keep the repeated n-grams of the new "
                "document.",
            ),
            (
                len(unseen) / len(new_tokens),
                "You divide by the number of tokens. Divide by the number of n-grams.",
            ),
        ],
        explanation=f"The new document has {len(new_tokens)} tokens, so it has {len(windows)} "
        f"n-grams. Of these, {len(unseen)} are unseen. The fraction is {len(unseen)} / "
        f"{len(windows)} = {answer:.3f}.",
        data={"documents": [text.strip() for text in texts], "new_document": " ".join(new_tokens)},
        solution_code="from course_lib.text import ngrams\n\n"
        f"seen = {{ngram for text in documents for ngram in ngrams(text.split(), {n})}}\n"
        f"answer = np.mean([ngram not in seen for ngram in ngrams(new_document.split(), {n})])",
    )


@register_generator(Kind.CONCEPT, "Counting the windows")
def generate_window_count(rng: np.random.Generator) -> Problem:
    lengths = rng.permutation([rng.integers(1, 4), *rng.integers(4, 16, size=2)])
    shortest = int(rng.integers(1, 4))
    longest = rng.integers(max(shortest, 2), 5)
    sizes = np.arange(shortest, longest + 1)
    differences = lengths - sizes[:, None] + 1
    window_counts = np.maximum(differences, 0)
    mistakes = [
        (
            (lengths // sizes[:, None]).sum(),
            "Your windows do not overlap. Move the window by one token.",
        ),
        (
            np.maximum(differences - 1, 0).sum(),
            "You omit the last window. A text of T tokens has T − n + 1 n-grams.",
        ),
        (
            (lengths.sum() - sizes + 1).sum(),
            "You join the documents. Count the n-grams of each document separately.",
        ),
    ]
    if differences.min() < 0:
        mistakes.append(
            (
                differences.sum(),
                "A document that is shorter than the window has 0 n-grams, not a negative number.",
            )
        )
    return create_number_problem(
        f"The numbers of tokens in three documents are {format_vector(lengths)}. A vectoriser "
        f"counts their n-grams with `ngram_range=({shortest}, {longest})`, and removes no term. "
        "What is the sum of all the entries of the document-term matrix?",
        window_counts.sum(),
        decimals=0,
        mistakes=mistakes,
        explanation="Each window adds 1 to one entry. A document of T tokens has T − n + 1 "
        "windows, or none if T is below n. "
        + " ".join(
            f"For n = {n}, the documents have {format_vector(row)} windows."
            for n, row in zip(sizes, window_counts)
        )
        + f" The sum is {window_counts.sum()}.",
    )
