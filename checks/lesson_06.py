"""Checks for lesson 06: n-grams."""

from collections import Counter
from collections.abc import Callable
from itertools import chain

import numpy as np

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
from course_lib.practice.feedback import AnswerError
from course_lib.practice.forms import convert_to_plain
from course_lib.practice.matching import match_any_order, match_values
from course_lib.text import ENGLISH_STOP_WORDS, ngrams, tokenize

type Documents = list[list[str]]

VECTORIZERS = ["CountVectorizer", "TfidfVectorizer", "count_terms", "Corpus"]
PAST_THE_END = "Your last windows go past the end, so those slices are too short."
SAME_TOKENS = "The two texts have the same tokens in the same order. Change the order of the words."
NOT_TUPLES = "The windows are right, but they are lists. Convert each one with `tuple(...)`."
OTHER_WORDS = "The two texts must use the same words, each the same number of times."
OTHER_BIGRAMS = "The words have the same counts, but the bigrams do not."


def list_terms(tokens: list[str], shortest: int, longest: int) -> list[str]:
    return [" ".join(ngram) for n in range(shortest, longest + 1) for ngram in ngrams(tokens, n)]


def count_pairs(token_lists: Documents, stop_words: set[str]) -> Counter[tuple[str, ...]]:
    pairs = chain.from_iterable(ngrams(tokens, 2) for tokens in token_lists)
    return Counter(filter(stop_words.isdisjoint, pairs))


def concatenate_documents(token_lists: Documents) -> Documents:
    return [list(chain.from_iterable(token_lists))]


def remove_stop_words(token_lists: Documents, stop_words: set[str]) -> Documents:
    return [[token for token in tokens if token not in stop_words] for tokens in token_lists]


def validate_texts(texts: list[str]) -> str | None:
    first, second = map(tokenize, texts)
    if first == second:
        return SAME_TOKENS
    if Counter(first) != Counter(second):
        return OTHER_WORDS
    extra_bigrams = Counter(ngrams(first, 2)) - Counter(ngrams(second, 2))
    if extra_bigrams:
        return f"{OTHER_BIGRAMS} The first has more of `{' '.join(next(iter(extra_bigrams)))}`."
    return None


def run_requiring_tuples(answer: Callable, tokens: list[str], n: int) -> object:
    """Call `answer`, and refuse lists as n-grams: the matchers treat a list like a tuple."""
    expected = convert_to_plain(ngrams(tokens, n))
    result = answer(tokens, n)
    has_lists = isinstance(result, list) and any(isinstance(ngram, list) for ngram in result)
    if has_lists and match_values(result, expected, 0):
        raise AnswerError(NOT_TUPLES)
    return result


def slice_trigrams(text: str) -> list[str]:
    return ["".join(characters) for characters in ngrams(list(text), 3)]


def vectorize_ngrams(
    token_lists: Documents,
    n: int,
    min_df: int,
    *,
    select_occurrences: Callable = set,
    order_terms: Callable = sorted,
) -> tuple[list[str], np.ndarray]:
    """The reference for 06.8. Each of the last two parameters can replace one step."""
    documents = [list_terms(tokens, n, n) for tokens in token_lists]
    frequencies = Counter(term for terms in documents for term in select_occurrences(terms))
    distinct_terms = dict.fromkeys(chain.from_iterable(documents))
    vocabulary = order_terms(term for term in distinct_terms if frequencies[term] >= min_df)
    return vocabulary, np.array([[terms.count(term) for term in vocabulary] for terms in documents])


def make_case(texts: list[str], n: int, min_df: int = 1) -> tuple:
    return [text.split() for text in texts], n, min_df


TURNS: dict[str, Exercise] = {
    "06.T1": FunctionExercise(
        reference=lambda tokens, n: ngrams(tokens, n),
        cases=[
            (["we", "the", "people"], 2),
            (["to", "be", "or", "not", "to", "be"], 2),
            (["la", "vie", "en", "rose"], 3),
            (["green", "tea"], 1),
            (["merci"], 3),
        ],
        run=run_requiring_tuples,
        forbidden=[*VECTORIZERS, "ngrams", "make_ngrams"],
        mistakes=[
            Mistake(
                lambda tokens, n: ngrams(tokens, n)[:-1],
                "The last n-gram is missing. `range` stops before its end, so add 1.",
            ),
            Mistake(
                lambda tokens, n: [tuple(tokens[i : i + n]) for i in range(len(tokens))],
                PAST_THE_END,
            ),
            Mistake(
                lambda tokens, n: [tuple(tokens[i : i + n]) for i in range(len(tokens) - 1)],
                "That number of windows is right only for n = 2. It must depend on `n`.",
            ),
            Mistake(
                lambda tokens, n: [tuple(tokens[i : i + n]) for i in range(0, len(tokens), n)],
                "Your windows do not overlap. Move the window by one token at a time.",
            ),
            Mistake(
                lambda tokens, n: ngrams(tokens, n)[::n],
                "Your windows do not overlap. Increase `start` by 1, not by `n`.",
            ),
            Mistake(
                lambda tokens, n: ngrams(tokens, n)[1:],
                "The first n-gram is missing. The first index is 0.",
            ),
            Mistake(
                lambda tokens, n: ngrams(tokens, 2),
                "You always make bigrams. Use the parameter `n`.",
            ),
            Mistake(
                lambda tokens, n: list_terms(tokens, n, n),
                "Return each n-gram as a tuple of tokens, not as one string.",
            ),
            Mistake(
                lambda tokens, n: [tuple(tokens[i:n]) for i in range(len(tokens) - n + 1)],
                "A slice needs its end index, not its length. The end is `start + n`.",
            ),
            Mistake(
                lambda tokens, n: ngrams(tokens, n)[:-2],
                "Two n-grams are missing. Add 1 to `len(tokens) - n`; do not subtract it.",
            ),
            Mistake(
                lambda tokens, n: [tuple(tokens[i : i + n]) for i in range(n)],
                "`n` is the size of a window. The number of windows depends on `len(tokens)` too.",
            ),
            Mistake(
                lambda tokens, n: [list(ngram) for ngram in ngrams(tokens, n)],
                NOT_TUPLES,
            ),
        ],
        hints=[
            "With 7 tokens and n = 2, `start` goes from 0 to 5. With n = 3, it goes from 0 to 4.",
            "Use `range(len(tokens) - n + 1)` for the starts. Put each slice inside `tuple(...)`.",
        ],
        success_message="The window moves by one token, and stops at the end of the text.",
    ),
    "06.T2": FunctionExercise(
        reference=lambda new_ngrams, seen: np.mean([ngram not in seen for ngram in new_ngrams]),
        cases=[
            ([("a", "b"), ("b", "c"), ("c", "d")], {("a", "b"), ("x", "y")}),
            ([("a", "b"), ("b", "a"), ("a", "b"), ("b", "c"), ("c", "d")], {("b", "a")}),
            ([("a",), ("a",), ("b",)], {("a",), ("c",), ("d",), ("e",)}),
        ],
        forbidden=["compute_unseen_fraction"],
        mistakes=[
            Mistake(
                lambda new, seen: np.mean([ngram in seen for ngram in new]),
                "This is the fraction that is in `seen`. Use `not in`.",
            ),
            Mistake(
                lambda new, seen: sum(ngram not in seen for ngram in new),
                "This is the number of unseen n-grams. Divide it by the length of the list.",
            ),
            Mistake(
                lambda new, seen: sum(ngram not in seen for ngram in new) / len(seen),
                "Divide by the length of `new_ngrams`, not by the size of `seen`.",
            ),
            Mistake(
                lambda new, seen: len(set(new) - seen) / len(set(new)),
                "A set removes the repeated n-grams. Each occurrence must count.",
            ),
            Mistake(
                lambda new, seen: len(set(new) - seen) / len(new),
                "Your numerator counts a repeated n-gram only once. Each occurrence must count.",
            ),
            Mistake(
                lambda new, seen: np.mean([ngram not in new for ngram in seen]),
                "The two collections are swapped. Loop over `new_ngrams`, and search in `seen`.",
            ),
            Mistake(
                lambda new, seen: [ngram not in seen for ngram in new],
                "This is one result for each n-gram. Take their mean with `np.mean`.",
            ),
        ],
        hints=[
            "Make a list with one `True` or `False` for each item of `new_ngrams`.",
            "The test is `ngram not in seen`. `np.mean` of such a list is the fraction of `True`.",
        ],
        success_message="An unseen n-gram cannot match any earlier document.",
    ),
    "06.T3": FunctionExercise(
        reference=lambda word: slice_trigrams(f"_{word}_"),
        cases=[("tree",), ("banana",), ("a",)],
        forbidden=[*VECTORIZERS, "make_character_trigrams"],
        mistakes=[
            Mistake(slice_trigrams, "Add the underscores first, and slice the padded word."),
            Mistake(
                lambda word: slice_trigrams(f"_{word}_")[:-1],
                "The last trigram is missing. A string of length T has T − 2 trigrams.",
            ),
            Mistake(
                lambda word: slice_trigrams(f"_{word}_")[:-2],
                "Two trigrams are missing. Use the length of `padded`, not that of `word`.",
            ),
            Mistake(
                lambda word: ngrams(list(f"_{word}_"), 3),
                'These are tuples. Make each one a string with `"".join(...)`.',
            ),
            Mistake(
                lambda word: [f"_{word}_"[i : i + 3] for i in range(len(word) + 2)], PAST_THE_END
            ),
            Mistake(
                lambda word: slice_trigrams("_word_"),
                "Use the value of `word`, not its name. An f-string needs `{word}`.",
            ),
        ],
        hints=[
            'The padded word is `"_" + word + "_"`. Move a window of 3 characters over it.',
            "Collect `padded[start : start + 3]` for each `start` in `range(len(padded) - 2)`.",
        ],
        success_message="The same window works for characters and for words.",
    ),
}

EXERCISES: dict[str, Exercise] = {
    "06.1": ValueExercise(
        expected=[8, 4, 7, 4],
        item_names=[
            "the number of bigrams",
            "the number of different bigrams",
            "the number of trigrams",
            "the number of different trigrams",
        ],
        mistakes=[
            Mistake(
                [4, 3, 3, 2], "Your windows do not overlap. Move the window by one token at a time."
            ),
            Mistake(
                [7, 4, 6, 4],
                "Each total is too small by 1. Does your last window reach the end of the text?",
            ),
            Mistake([7, 3, 6, 3], "The last token, `stop`, belongs to a window too."),
            Mistake([9, 4, 9, 4], "A window cannot go past the end of the text."),
            Mistake(
                [8, 3, 7, 4],
                "One bigram is missing. Look at the tokens where the teacher starts to count "
                "again.",
            ),
            Mistake([8, 7, 4, 4], "Check the order: both numbers for bigrams come first."),
            Mistake(
                [8, 3, 7, 3],
                "The totals are right. Is the last window equal to any earlier window?",
            ),
            Mistake(
                [4, 4, 3, 2], "Your windows do not overlap. Move the window by one token at a time."
            ),
            Mistake(
                [8, 1, 7, 1],
                "A repeated n-gram is also one of the different n-grams. Count it once.",
            ),
        ],
        hints=[
            "Write the tokens in a row. Move a window along them, one token at a time.",
            "List all the bigrams and count them. Remove the repeats and count again. Then do the"
            " same for trigrams.",
        ],
        success_message="Windows overlap, and they ignore punctuation.",
    ),
    "06.2": FunctionExercise(
        reference=list_terms,
        cases=[
            (["new", "york"], 1, 2),
            (["to", "be", "or", "not", "to", "be"], 2, 2),
            (["la", "vie", "en", "rose"], 1, 3),
            (["bon", "appétit"], 2, 4),
            (["merci"], 2, 3),
        ],
        match=match_any_order,
        forbidden=VECTORIZERS,
        mistakes=[
            Mistake(
                lambda tokens, shortest, longest: list_terms(tokens, shortest, longest - 1),
                "The longest n-grams are missing. Python's `range` stops before its end.",
            ),
            Mistake(
                lambda tokens, shortest, longest: list_terms(tokens, 1, longest),
                "You always start from single words. Start from `shortest`.",
            ),
            Mistake(
                lambda *arguments: sorted(set(list_terms(*arguments))),
                "Keep the repeated n-grams. The next step must count them.",
            ),
            Mistake(
                lambda *arguments: [tuple(term.split()) for term in list_terms(*arguments)],
                'Those are tuples. Make each one a string with `" ".join(...)`.',
            ),
            Mistake(
                lambda tokens, shortest, longest: [
                    term for n in {shortest, longest} for term in list_terms(tokens, n, n)
                ],
                "The sizes between `shortest` and `longest` are missing.",
            ),
            Mistake(
                lambda tokens, shortest, longest: [
                    " ".join(tokens[start : start + n])
                    for n in range(shortest, longest + 1)
                    for start in range(len(tokens))
                ],
                PAST_THE_END,
            ),
            Mistake(
                lambda tokens, shortest, longest: list_terms(tokens[:-1], shortest, longest),
                "The last n-gram of each size is missing. There are `len(tokens) - n + 1` windows.",
            ),
        ],
        hints=[
            "You need one loop over the sizes, and inside it one over the n-grams of that size.",
            'For each `n`, go through `ngrams(tokens, n)` and collect `" ".join(ngram)`. '
            "Make sure that `n` reaches `longest`.",
        ],
        success_message="An n-gram is a term, like a word.",
    ),
    "06.3": FunctionExercise(
        reference=count_pairs,
        cases=[
            ([["war", "on", "rural", "poverty"], ["tax", "reform"]], {"on"}),
            ([["new", "deal", "new", "deal"], ["deal"], [], ["the", "new", "deal"]], {"the"}),
            ([["of", "the"], ["peace"]], {"of", "the"}),
            ([["the", "prix", "du", "pain"], ["the", "prix"]], {"du"}),
            ([["a", "fair", "deal"]], {"a"}),
        ],
        mistakes=[
            Mistake(
                lambda documents, stop_words: count_pairs(
                    remove_stop_words(concatenate_documents(documents), stop_words), stop_words
                ),
                "Both bugs are still there. For each wrong pair, find its two words in the input.",
            ),
            Mistake(
                lambda documents, stop_words: count_pairs(
                    remove_stop_words(documents, stop_words), stop_words
                ),
                "The documents are now separate. But if you remove a stop word first, the words "
                "before and after it become a pair.",
            ),
            Mistake(
                lambda documents, stop_words: count_pairs(
                    concatenate_documents(documents), stop_words
                ),
                "The stop words are handled correctly. But a window still joins the end of one "
                "document to the start of the next.",
            ),
            Mistake(
                lambda documents, stop_words: {
                    pair: count
                    for pair, count in count_pairs(documents, set()).items()
                    if not stop_words.issuperset(pair)
                },
                "You drop a pair only if both its words are stop words. One is enough.",
            ),
            Mistake(
                lambda documents, stop_words: {
                    pair: count
                    for pair, count in count_pairs(documents, set()).items()
                    if pair[0] not in stop_words
                },
                "You test only the first word. The second may be a stop word too.",
            ),
            Mistake(
                lambda documents, stop_words: count_pairs(documents, set(ENGLISH_STOP_WORDS)),
                "Use the `stop_words` that your function is given, not the English list.",
            ),
            Mistake(
                lambda documents, stop_words: Counter(
                    pair for tokens in documents for pair in count_pairs([tokens], stop_words)
                ),
                "That counts the documents that contain a pair. Count every occurrence.",
            ),
            Mistake(
                lambda documents, stop_words: {
                    pair: count
                    for tokens in documents
                    for pair, count in count_pairs([tokens], stop_words).items()
                },
                "The count of each document replaces the previous count. Add the counts.",
            ),
            Mistake(
                lambda documents, stop_words: {
                    " ".join(pair): count
                    for pair, count in count_pairs(documents, stop_words).items()
                },
                "The counts are right. Keep each key as a tuple of two words.",
            ),
            Mistake(
                lambda documents, stop_words: {
                    pair: count
                    for pair, count in count_pairs(documents, set()).items()
                    if not any(word in " ".join(pair) for word in stop_words)
                },
                "`in` on a string also finds a stop word inside a longer word. Compare tokens.",
            ),
        ],
        hints=[
            "Print `kept`. Which of its neighbours were not neighbours in the input?",
            "Call `ngrams` on each complete document. Then remove the pairs in which either word "
            "is a stop word.",
        ],
        success_message="Make the bigrams of each document first, and filter them afterwards.",
    ),
    "06.4": ValueExercise(
        expected={"social": 167, "national": 68, "collective": 20},
        mistakes=[
            Mistake(
                {"social": 167, "the": 161, "and": 96},
                "Ignore the words in `ENGLISH_STOP_WORDS`.",
            ),
            Mistake(
                {"social": 167, "national": 69, "collective": 20},
                "One count is too high. If you remove the stop words first, you create pairs that"
                " are not in the text.",
            ),
            Mistake(
                {"social security": 167, "national security": 68, "collective security": 20},
                "Give only the first word of each pair.",
            ),
            Mistake(
                {"system": 33, "program": 14, "assistance": 11},
                "Those come after `security`. Look before it.",
            ),
            Mistake(
                [("social", 167), ("national", 68), ("collective", 20)],
                "The words and counts are right. `dict` turns such a list into a dictionary.",
            ),
        ],
        hints=[
            "Go through the bigrams of each speech. Keep those whose second word is `security`.",
            "Count their first words with a `Counter`, without the stop words. Then use "
            "`most_common(3)`, and convert its result with `dict`.",
        ],
        success_message="The neighbours of a word show its meanings.",
    ),
    "06.5": OpenExercise(
        example=["a b a c a", "a c a b a"],
        validator=validate_texts,
        mistakes=[
            Mistake(["Dog bites man!", "dog bites man"], SAME_TOKENS),
            Mistake(["tick tock tick", "tock tick tock"], OTHER_WORDS),
            Mistake(["dog bites man", "man bites dog"], OTHER_BIGRAMS),
        ],
        hints=[
            "If no word is repeated, the bigrams can be joined in only one order. So repeat a "
            "word.",
            "Use the same word three times, with different words between its occurrences. Which "
            "parts can you swap?",
        ],
        success_message="N-grams record the order of neighbouring tokens, not the order of the "
        "whole text.",
    ),
    "06.6": ChoiceExercise(
        correct="b",
        wrong={
            "a": "Two 8-grams share a column only if all eight words agree, in order.",
            "c": "Each term has more meaning, but a cosine needs terms that both articles "
            "contain. How many trigrams of the last speech were unseen?",
            "d": "The number of windows is about the same. Is the number that two articles share?",
        },
        hints=[
            "Only terms that occur in both articles add to a dot product.",
            "In the lesson, the fraction of unseen n-grams grew quickly from n = 1 to n = 3. What"
            " happens at n = 8?",
        ],
        success_message="The longer the n-gram, the less often it is shared.",
    ),
    "06.7": ChoiceExercise(
        correct="d",
        wrong={
            "a": "It has the largest count. But how often does the second word follow the first? "
            "Compare that with the second word's fraction of the whole corpus.",
            "b": "The second word follows the first in 100% of the cases. How many cases are "
            "there?",
            "c": "Another pair has the same count. Compare how often their words occur apart.",
        },
        hints=[
            "Ask two questions. Is the pair more frequent than by chance? Is there enough data to"
            " be sure?",
            "For each row, divide the count of the pair by the count of the first word. Compare "
            "that with the count of the second word divided by 1,000,000. Then look at the number"
            " of occurrences.",
        ],
        success_message="Good evidence needs a count that is far above chance, and many "
        "occurrences.",
    ),
    "06.8": MethodExercise(
        reference=lambda token_lists, n, min_df: vectorize_ngrams(token_lists, n, min_df),
        stages=[
            Stage(
                "the n-grams of one document",
                [make_case(["a b c d"], 2), make_case(["a b c d e"], 3)],
                "Return `vocabulary, counts`. Make each window of `n` tokens into one string. "
                "`counts` is a matrix, even with one row.",
            ),
            Stage(
                "sorted columns and repeated n-grams",
                [make_case(["to be or not to be"], 2), make_case(["c a c b c"], 1)],
                "List each n-gram once, in sorted order. Count all its occurrences.",
            ),
            Stage(
                "several documents",
                [
                    make_case(["new york city", "in new york"], 2),
                    make_case(["a b c", "d", "b c a b c"], 3),
                ],
                "Make the n-grams of each document separately. A document that is shorter than "
                "`n` has a row of zeros.",
            ),
            Stage(
                "min_df",
                [
                    make_case(["a b a b a", "b c d", "c d a b", "c d"], 2, 2),
                    make_case(["x x x y", "y z", "y z z"], 1, 3),
                ],
                "Count the documents that contain each n-gram. Keep it if that number is at least"
                " `min_df`.",
            ),
        ],
        forbidden=[*VECTORIZERS, "ngrams"],
        mistakes=[
            Mistake(
                lambda *case: vectorize_ngrams(*case, select_occurrences=list),
                "You compare `min_df` with the total count. Count each document only once.",
            ),
            Mistake(
                lambda *case: vectorize_ngrams(*case, order_terms=list),
                "The vocabulary is in order of first occurrence. Sort it before you count.",
            ),
            Mistake(
                lambda documents, n, min_df: vectorize_ngrams(documents, n, 1),
                "You keep every n-gram. Use `min_df`.",
            ),
            Mistake(
                lambda documents, n, min_df: vectorize_ngrams(documents, n, min_df + 1),
                "An n-gram in exactly `min_df` documents must stay. Compare with `>=`.",
            ),
            Mistake(
                lambda documents, n, min_df: vectorize_ngrams(documents, 2, min_df),
                "You always make bigrams. Use the parameter `n`.",
            ),
            Mistake(
                lambda documents, n, min_df: vectorize_ngrams(
                    [tokens[:-1] for tokens in documents], n, min_df
                ),
                "The last n-gram of each document is missing. `range` stops before its end.",
            ),
            Mistake(
                lambda *case: vectorize_ngrams(*case)[::-1],
                "Return the vocabulary first and the counts second.",
            ),
            Mistake(
                lambda *case: vectorize_ngrams(*case)[1],
                "Return the vocabulary too: `return vocabulary, counts`.",
            ),
        ],
        hints=[
            "First make one `Counter` of n-grams for each document. Choose the vocabulary from "
            "those. Fill the matrix last.",
            "For the document frequencies, update one more `Counter` with the keys of each "
            "document's `Counter`. Each cell of the matrix is then `counter[term]`.",
        ],
        success_message="You have written a complete n-gram vectoriser.",
    ),
}
