"""Checks for lesson 05: document frequency, TF-IDF and search."""

from collections import Counter
from collections.abc import Callable, Iterable

import numpy as np

from course_lib.distance import pairwise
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
from course_lib.text import SCHEMES, tokenize

VECTORIZERS = ["CountVectorizer", "TfidfVectorizer", "TfidfTransformer"]
OCCURRENCES = "You count occurrences. The document frequency counts each document once."
UNROUNDED = "The formula is right. Return the numbers without rounding them."
NO_LOGARITHM = "This is N/df. The logarithm is missing."
INVERTED = "You divide df by N. Divide N by df: an idf is never negative."
BASE_2 = "This is the logarithm to base 2. Use `np.log`, which is ln."
BASE_10 = "This is the logarithm to base 10. Use `np.log`, which is ln."
INTEGER_DIVISION = "N/df has lost its decimals. Divide with `/`, not `//`."
ZERO_VECTOR = "A vector of zeros has the norm 0, and 0 / 0 is NaN. Its similarity must be 0."
NOT_INTEGERS = "Every tf and df must be an integer, 1 or more. No df can be above 100."
NOT_RARER = "A comes first, and it must be in fewer documents than B."
TEXTBOOK_ORDER = "With the textbook formula, A must have a higher weight than B."
SKLEARN_ORDER = (
    "The textbook weights are in the right order. "
    "With scikit-learn's formula, B must have a higher weight than A."
)


def make_idf_learner(
    select_tokens: Callable[[list[str]], Iterable[str]] = set,
    formula: Callable[[float], float] = np.log,
) -> Callable[[list[list[str]]], dict[str, float]]:
    """Return the reference for 05.2, or a wrong version with one step replaced."""

    def learn_idf(token_lists: list[list[str]]) -> dict[str, float]:
        df = Counter(term for tokens in token_lists for term in select_tokens(tokens))
        return {term: float(formula(len(token_lists) / df[term])) for term in df}

    return learn_idf


learn_idf = make_idf_learner()


def learn_idf_by_substring(token_lists: list[list[str]]) -> dict[str, float]:
    texts = [" ".join(tokens) for tokens in token_lists]
    terms = " ".join(texts).split()
    return {term: np.log(len(texts) / sum(term in text for text in texts)) for term in terms}


def compute_weights(counts: np.ndarray, document_count: int) -> np.ndarray:
    return counts * np.log(document_count / np.count_nonzero(counts, axis=0))


def select_highest(terms: np.ndarray, weights: np.ndarray, count: int) -> np.ndarray:
    return terms[np.argsort(-weights)[:count]]


def compute_cosines(weights: np.ndarray, query_weights: np.ndarray) -> np.ndarray:
    return 1 - pairwise([query_weights], weights, "cosine")[0]


def compute_unguarded_cosines(weights: np.ndarray, query_weights: np.ndarray) -> np.ndarray:
    norm_products = np.linalg.norm(weights, axis=1) * np.linalg.norm(query_weights)
    return weights @ query_weights / norm_products


def make_scorer(
    learn: Callable[[list[list[str]]], dict[str, float]] = learn_idf,
    compare: Callable[[np.ndarray, np.ndarray], np.ndarray] = compute_cosines,
    split: Callable[[str], list[str]] = tokenize,
    is_query_weighted: bool = True,
) -> Callable[[list[str], str], np.ndarray]:
    """Return the reference for 05.8, or a wrong version with one step replaced."""

    def score_documents(texts: list[str], query: str) -> np.ndarray:
        token_lists = [split(text) for text in [*texts, query]]
        idf = learn(token_lists[:-1])
        counts = np.array([[tokens.count(term) for term in idf] for tokens in token_lists])
        weights = counts * np.array([*idf.values()])
        return compare(weights[:-1], weights[-1] if is_query_weighted else counts[-1])

    return score_documents


score_documents = make_scorer()


def score_with_substring_counts(texts: list[str], query: str) -> np.ndarray:
    vocabulary = {term for text in texts for term in tokenize(text)}
    matches = [term for term in vocabulary for _ in range(query.lower().count(term))]
    return score_documents(texts, " ".join(matches))


def keep_clean_words(query: str) -> str:
    """Return the words of `query.split()` that can match a token."""
    return " ".join(word for word in query.split() if tokenize(word) == [word])


def validate_frequencies(frequencies: np.ndarray) -> str | None:
    tf, df = frequencies.T
    if np.any(frequencies % 1) or frequencies.min() < 1 or df.max() > 100:
        return NOT_INTEGERS
    if df[0] >= df[1]:
        return NOT_RARER
    # Rounded, so that a tie such as ln 4 against 2 ln 2 is a tie on every machine.
    textbook, sklearn = (
        np.round(tf * SCHEMES[name].idf(df, 100), 9) for name in ["textbook", "sklearn"]
    )
    details = (
        f" Textbook: {textbook[0]:.2f} for A and {textbook[1]:.2f} for B."
        f" scikit-learn: {sklearn[0]:.2f} for A and {sklearn[1]:.2f} for B."
    )
    if textbook[0] <= textbook[1]:
        return TEXTBOOK_ORDER + details
    return None if sklearn[1] > sklearn[0] else SKLEARN_ORDER + details


TURNS: dict[str, Exercise] = {
    "05.T1": FunctionExercise(
        reference=lambda counts: np.count_nonzero(counts, axis=0),
        cases=[
            (np.array([[3, 0, 1], [1, 0, 1], [0, 2, 5], [0, 0, 1]]),),
            (np.array([[1, 4], [0, 2]]),),
        ],
        forbidden=[*VECTORIZERS, "compute_df"],
        allow_loops=False,
        mistakes=[
            Mistake(lambda counts: counts.sum(axis=0), OCCURRENCES),
            Mistake(
                lambda counts: (counts > 0).sum(axis=1),
                "This gives one number for each document. You need one for each term: use "
                "`axis=0`.",
            ),
            Mistake(
                lambda counts: (counts > 0).sum(),
                "This is one number for the whole matrix. Give an `axis`.",
            ),
            Mistake(
                lambda counts: (counts > 0).mean(axis=0),
                "This is the fraction of the documents. Return their number.",
            ),
            Mistake(
                lambda counts: (counts > 1).sum(axis=0),
                "A count of 1 also means that the document contains the term.",
            ),
            Mistake(
                lambda counts: (counts >= 0).sum(axis=0),
                "A count of 0 means that the term is absent. Compare with `> 0`.",
            ),
            Mistake(lambda counts: counts > 0, "This is the mask. Now add up each column."),
            Mistake(
                lambda counts: counts[counts > 0].sum(axis=0),
                "You add the values that the mask selects. Add up the mask itself.",
            ),
            Mistake(
                lambda counts: (counts == 0).sum(axis=0),
                "You count the documents without the term. Count those that contain it.",
            ),
            Mistake(
                lambda counts: (counts == 1).sum(axis=0),
                "A count above 1 also means that the document contains the term.",
            ),
            Mistake(
                lambda counts: counts.sum(axis=0) > 0,
                "You add first and compare afterwards. Make the mask first, and then add it up.",
            ),
        ],
        hints=[
            "`counts > 0` says whether each document contains each term.",
            "Add up the mask, so that you get one sum for each column.",
        ],
        success_message="Each document counts once for each term that it contains.",
    ),
    "05.T2": FunctionExercise(
        reference=lambda df, N: np.log(N / df),
        cases=[(np.array([1, 2, 8]), 8), (np.array([10, 3, 7, 1]), 10)],
        forbidden=[*VECTORIZERS, "compute_idf"],
        allow_loops=False,
        mistakes=[
            Mistake(lambda df, N: N / df, NO_LOGARITHM),
            Mistake(lambda df, N: np.log(df / N), INVERTED),
            Mistake(lambda df, N: np.log2(N / df), BASE_2),
            Mistake(lambda df, N: np.log10(N / df), BASE_10),
            Mistake(lambda df, N: np.log(N // df), INTEGER_DIVISION),
            Mistake(lambda df, N: np.log(N) / df, "Divide first, inside the brackets of `np.log`."),
            Mistake(
                lambda df, N: np.log(N) / np.log(df),
                "Take one logarithm of the whole fraction. ln(N/df) is not ln N divided by ln df.",
            ),
            Mistake(
                lambda df, N: np.log(len(df) / df),
                "`len(df)` is the number of terms. Use `N`, the number of documents.",
            ),
            Mistake(
                lambda df, N: np.log(N / (df + 1)),
                "This formula adds nothing to df. Remove the `+ 1`.",
            ),
            Mistake(
                lambda df, N: np.exp(N / df),
                "`np.exp` is the opposite of the logarithm. Use `np.log`.",
            ),
        ],
        hints=[
            "`N / df` divides `N` by every entry of the array.",
            "The natural logarithm is `np.log`. It works on a whole array.",
        ],
        success_message="A term that is in every document gets an idf of 0.",
    ),
    "05.T3": FunctionExercise(
        reference=lambda tf, idf, terms, keyword_count: select_highest(
            terms, tf * idf, keyword_count
        ),
        cases=[
            (
                np.array([9, 3, 1, 4]),
                np.array([0, 1.5, 3.2, 0.5]),
                np.array(["the", "gold", "nugget", "river"]),
                3,
            ),
            (np.array([0, 2, 5]), np.array([4, 2, 1.1]), np.array(["moon", "navy", "war"]), 2),
            (np.array([6, 4, 1]), np.array([3, 1, 0.1]), np.array(["navy", "war", "year"]), 2),
        ],
        forbidden=["top_terms", "find_keywords"],
        mistakes=[
            Mistake(
                lambda tf, idf, terms, count: select_highest(terms, -tf * idf, count),
                "These are the lowest weights. `argsort` puts the smallest value first.",
            ),
            Mistake(
                lambda tf, idf, terms, count: select_highest(terms, tf, count),
                "You sort by tf alone. Multiply it by the idf.",
            ),
            Mistake(
                lambda tf, idf, terms, count: select_highest(terms, idf, count),
                "You sort by idf alone. Multiply it by the tf.",
            ),
            Mistake(
                lambda tf, idf, terms, count: select_highest(terms, tf + idf, count),
                "You add tf and idf. Multiply them.",
            ),
            Mistake(
                lambda tf, idf, terms, count: select_highest(terms, tf @ idf, count),
                "`@` gives one number. Use `*`, which gives one weight for each term.",
            ),
            Mistake(
                lambda tf, idf, terms, count: terms[np.sort(tf * idf)[:count]],
                "`order` must hold indices, not weights. Use `np.argsort`.",
            ),
            Mistake(
                lambda tf, idf, terms, count: terms[-np.argsort(tf * idf)[:count]],
                "The minus sign changes the indices. Put it on the weights, inside `np.argsort`.",
            ),
            Mistake(
                lambda tf, idf, terms, count: select_highest(terms, tf * np.log(idf), count),
                "`idf` already includes the logarithm. Do not apply `np.log` again.",
            ),
            Mistake(
                lambda tf, idf, terms, count: select_highest(terms, tf / idf, count),
                "You divide tf by the idf. Multiply them.",
            ),
        ],
        hints=[
            "The weights are the products of `tf` and `idf`. Which function gives sorted indices?",
            "`np.argsort` puts the smallest value first. Sort the negative weights, or reverse "
            "the result.",
        ],
        success_message="Keywords are frequent in the document and rare in the corpus.",
    ),
}

EXERCISES: dict[str, Exercise] = {
    "05.1": ValueExercise(
        expected=[0, 4.159, 5.545],
        item_names=["salt", "butter", "saffron"],
        decimals=2,
        mistakes=[
            Mistake([0, 1.386, 2.773], "These are the idfs. Multiply each one by its tf."),
            Mistake([4, 12, 32], "This is tf × N/df. The logarithm is missing."),
            Mistake([0, 6, 8], "This uses the logarithm to base 2. Multiply by ln 2 to get ln."),
            Mistake([0, 1.806, 2.408], "This uses the logarithm to base 10. Use the natural one."),
            Mistake([-2.773, 2.079, 4.159], OCCURRENCES),
            Mistake([0, -4.159, -5.545], INVERTED),
            Mistake(
                [0, 55.44, 27.72], "The tf is the count in this recipe, not in the whole book."
            ),
            Mistake([4, 4.159, 5.545], "Look at salt again. What is the logarithm of 1?"),
        ],
        tolerance=0.02,
        hints=[
            "Which column is the tf, and which is the df? One of the three columns is not needed.",
            "Write each N/df as a power of 2. Its ln is that power times 0.693. Then multiply by "
            "the tf.",
        ],
        success_message="The term with the lowest count can have the highest weight.",
    ),
    "05.2": FunctionExercise(
        reference=learn_idf,
        cases=[
            ([["the", "war"], ["the", "navy"]],),
            ([["gold", "gold", "gold"], ["gold", "ships"], ["war", "ships", "war"]],),
            ([["paix"], [], ["paix", "guerre"], ["mer"]],),
            ([["war"], ["war"], ["toward", "peace"]],),
        ],
        forbidden=VECTORIZERS,
        mistakes=[
            Mistake(make_idf_learner(select_tokens=list), OCCURRENCES),
            Mistake(make_idf_learner(formula=float), NO_LOGARITHM),
            Mistake(make_idf_learner(formula=np.log2), BASE_2),
            Mistake(make_idf_learner(formula=np.log10), BASE_10),
            Mistake(
                lambda token_lists: learn_idf([tokens for tokens in token_lists if tokens]),
                "N includes the empty documents.",
            ),
            Mistake(
                lambda token_lists: learn_idf([*map(list, set(map(tuple, token_lists)))]),
                "Two documents with the same tokens are still two documents.",
            ),
            Mistake(
                learn_idf_by_substring,
                "On a string, `in` also finds a term inside a longer word. Search the list of "
                "tokens.",
            ),
            Mistake(make_idf_learner(formula=lambda ratio: np.log(int(ratio))), INTEGER_DIVISION),
            Mistake(make_idf_learner(formula=lambda ratio: round(np.log(ratio), 2)), UNROUNDED),
            Mistake(
                lambda token_lists: {
                    term: idf for term, idf in learn_idf(token_lists).items() if idf
                },
                "Keep every term, even one whose idf is 0.",
            ),
            Mistake(make_idf_learner(formula=lambda ratio: -np.log(ratio)), INVERTED),
        ],
        hints=[
            "Find every df first. How can you count a repeated term only once for each document?",
            "Update a `Counter` with `set(tokens)` for each document. N is `len(token_lists)`.",
        ],
        success_message="Each document counts once for each term that it contains.",
    ),
    "05.3": FunctionExercise(
        reference=lambda counts: compute_weights(counts, len(counts)),
        cases=[
            (np.array([[2, 1], [1, 0]]),),
            (np.array([[2, 1], [1, 0], [1, 0]]),),
            (np.array([[3, 0, 1, 0], [1, 5, 0, 2]]),),
            (np.array([[1, 0], [0, 0], [4, 2], [0, 0]]),),
            (np.array([[2, 0], [0, 3], [1, 0]]),),
        ],
        forbidden=VECTORIZERS,
        mistakes=[
            Mistake(
                lambda counts: compute_weights(counts, counts.shape[1]),
                "The bug is still there. Your N is the number of terms.",
            ),
            Mistake(lambda counts: counts * np.log(len(counts) / counts.sum(axis=0)), OCCURRENCES),
            Mistake(
                lambda counts: np.abs(compute_weights(counts, counts.shape[1])),
                "Removing the sign does not remove the cause. Why was the fraction below 1?",
            ),
            Mistake(
                lambda counts: compute_weights(counts, int(np.count_nonzero(counts, axis=0).max())),
                "The largest df equals N only if some term is in every document.",
            ),
            Mistake(
                lambda counts: compute_weights(counts, counts.any(axis=1).sum()),
                "A row of zeros is a document too, so N includes it.",
            ),
            Mistake(
                lambda counts: compute_weights(counts, len(counts)).astype(int),
                "The decimals are cut off. Do you store the weights in an array of integers?",
            ),
            Mistake(lambda counts: compute_weights(counts, len(counts)).round(2), UNROUNDED),
        ],
        hints=[
            "For the second matrix, find N and each df by hand. Which one is wrong in the code?",
            "`df` has one entry for each column. N must count the rows.",
        ],
        success_message="N counts the documents. A square matrix cannot show this bug.",
    ),
    "05.4": ValueExercise(
        expected="profits",
        mistakes=[
            Mistake(
                "hull",
                "This is the keyword when all the speeches are the corpus. Fit on only the five.",
            ),
            Mistake(
                "the",
                "This term is in all five speeches. What is its idf with the textbook formula?",
            ),
            Mistake(
                "war", "This is the most frequent term after the stop words. What is its idf here?"
            ),
            Mistake("nurses", "This is the keyword of 1945. The first row has the index 0."),
            Mistake("axis", "This is the keyword of 1943. Check which row is 1944."),
            Mistake(
                "prices", "This term has the second highest weight. The first has the index 0."
            ),
        ],
        hints=[
            "The corpus is the list of texts that you pass to `fit`.",
            'Call `fit_transform` of a `TfidfVectorizer` on `wartime["text"]`. Pass the row for '
            "1944 to `top_terms`, with the vectoriser's `get_feature_names_out()`.",
        ],
        success_message="The keywords of a document depend on the corpus.",
    ),
    "05.5": OpenExercise(
        example=np.array([[2, 5], [9, 90]]),
        validator=validate_frequencies,
        mistakes=[
            Mistake([[1, 10], [9, 200]], NOT_INTEGERS),
            Mistake([[1, 0], [9, 100]], NOT_INTEGERS),
            Mistake([[9, 100], [1, 10]], NOT_RARER),
            Mistake([[1, 25], [2, 50]], TEXTBOOK_ORDER),
            Mistake([[1, 1], [2, 100]], SKLEARN_ORDER),
        ],
        hints=[
            "For which kind of term do the two formulas differ most?",
            "Choose a df for B that makes its textbook weight 0. Then increase its tf.",
        ],
        success_message="Two TF-IDF formulas can put the same terms in a different order.",
    ),
    "05.6": ChoiceExercise(
        correct="b",
        wrong={
            "a": "N does double. What happens to the number of documents that contain the term?",
            "c": "The df does double. What happens to N?",
            "d": "Try a term that is in 1 of 4 documents. What are its df and N afterwards?",
        },
        hints=[
            "Copy the four headlines of the lesson, so that there are eight.",
            "Calculate N/df for `gold` and for `the`, before and after.",
        ],
        success_message="An idf depends only on the fraction of documents that contain the term.",
    ),
    "05.7": ChoiceExercise(
        correct="c",
        wrong={
            "a": "`fit_transform` fits first. From which documents does it learn this time?",
            "b": "`fit` does not add to the stored values. It replaces them.",
            "d": "After this `fit`, what is the vocabulary? And what is ln(N/df) when N is 1?",
        },
        hints=[
            "`fit` uses only the documents that you pass to it.",
            "The corpus is now one document. Calculate N, df and idf for one of its terms.",
        ],
        success_message="Fit once, on the corpus. Only transform the queries.",
    ),
    "05.8": MethodExercise(
        reference=score_documents,
        stages=[
            Stage(
                "tokens and cosine similarity",
                [
                    (["Gold river.", "Ships at sea", "war"], query)
                    for query in ["gold ships", "Gold ships?"]
                ],
                "Split the texts and the query with `tokenize`, and use the same columns for all "
                "the vectors. Divide each"
                " dot product by both norms.",
            ),
            Stage(
                "idf weights",
                [
                    (
                        ["the gold river", "the ships river", "the war", "ships sail"],
                        "the gold ships",
                    )
                ],
                "Multiply the counts of the documents and of the query by ln(N/df). N is the "
                "number of texts.",
            ),
            Stage(
                "repeated terms",
                [(["gold gold gold river", "river ships", "war ships ships"], "gold ships ships")],
                "The tf counts every occurrence, also in the query. The df counts each document "
                "once.",
            ),
            Stage(
                "a query term outside the vocabulary",
                [
                    (["moon landing", "landing of troops", "war"], query)
                    for query in ["lunar landing", "toward landing"]
                ],
                "A term that is in no document gets no column. It must not change the norm of the"
                " query.",
            ),
            Stage(
                "vectors of zeros",
                [(["the moon", "the", "the war"], "moon"), (["the moon", "the war"], "lunar")],
                ZERO_VECTOR,
            ),
        ],
        forbidden=[*VECTORIZERS, "pairwise", "cdist", "cosine_similarity"],
        mistakes=[
            Mistake(
                make_scorer(compare=np.dot),
                "These are the dot products. Divide each one by both norms.",
            ),
            Mistake(
                make_scorer(learn=make_idf_learner(formula=np.sign)),
                "You compare the plain counts. Multiply them by the idfs.",
            ),
            Mistake(
                make_scorer(learn=make_idf_learner(formula=float)),
                "Your weight is N/df. The logarithm is missing.",
            ),
            Mistake(make_scorer(learn=make_idf_learner(select_tokens=list)), OCCURRENCES),
            Mistake(
                make_scorer(is_query_weighted=False),
                "You multiply only the documents by the idfs. The query needs them too.",
            ),
            Mistake(
                make_scorer(split=str.split),
                "`split` keeps capitals and punctuation. Use `tokenize`.",
            ),
            Mistake(make_scorer(compare=compute_unguarded_cosines), ZERO_VECTOR),
            Mistake(
                lambda texts, query: score_documents([*texts, query], query)[:-1],
                "You count the query as a document. Take N, df and the vocabulary from `texts` "
                "only.",
            ),
            Mistake(
                lambda texts, query: 1 - score_documents(texts, query),
                "These are the cosine distances. Return the similarities.",
            ),
            Mistake(
                lambda texts, query: score_documents(texts, keep_clean_words(query)),
                "You split the query with `split`, which keeps capitals and punctuation. Use "
                "`tokenize` for the query too.",
            ),
            Mistake(
                lambda texts, query: score_documents(texts, keep_clean_words(query.lower())),
                "You split the query with `split`, which keeps punctuation. Use `tokenize` for "
                "the query too.",
            ),
            Mistake(
                score_with_substring_counts,
                "`count` on a string also finds a term inside a longer word. Count in the list of"
                " tokens.",
            ),
        ],
        hints=[
            "First compute the vocabulary and the idfs. Then write one function that turns tokens"
            " into a TF-IDF vector, and use it for the documents and for the query.",
            "Build each vector by going through the vocabulary, so that unknown terms are "
            "ignored. Test for a norm of 0 before you divide.",
        ],
        success_message="You have written a complete search engine.",
    ),
}
