"""Checks for lesson 04: tokens, term frequency and the document-term matrix."""

import math
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable
from itertools import chain

import numpy as np

from course_lib.practice.exercises import (
    ChoiceExercise,
    Exercise,
    FunctionExercise,
    MethodExercise,
    Mistake,
    Stage,
    ValueExercise,
)
from course_lib.text import ENGLISH_STOP_WORDS, tokenize

type TermCounts = dict[str, int]

VECTORIZERS = ["CountVectorizer", "TfidfVectorizer", "DictVectorizer"]
DISTANCE_NOT_COSINE = "This is the cosine distance. Return the cosine similarity."


def count_remaining(tokens: list[str], stop_words: Collection[str]) -> Counter[str]:
    return Counter(token for token in tokens if token not in stop_words)


def divide_counts(counts: TermCounts, total: int) -> dict[str, float]:
    return {term: tf / total for term, tf in counts.items()}


def compute_fractions(tokens: list[str], stop_words: Collection[str]) -> dict[str, float]:
    counts = count_remaining(tokens, stop_words)
    return divide_counts(counts, counts.total())


def compute_fractions_with_removal(tokens: list[str], stop_words: Collection[str]) -> object:
    for token in tokens:
        if token in stop_words:
            tokens.remove(token)
    return divide_counts(Counter(tokens), len(tokens))


def make_page_tokenizer(pattern: str, replacement: str) -> Callable[[str], list[str]]:
    return lambda page: tokenize(re.sub(pattern, replacement, page))


def compute_dot(a: TermCounts, b: TermCounts) -> int:
    return sum(tf * b.get(term, 0) for term, tf in a.items())


def multiply_norms(a: TermCounts, b: TermCounts) -> float:
    return math.sqrt(compute_dot(a, a) * compute_dot(b, b))


def compute_cosine(a: TermCounts, b: TermCounts) -> float:
    return compute_dot(a, b) / (multiply_norms(a, b) or 1)


def select_shared_terms(a: TermCounts, b: TermCounts) -> TermCounts:
    return {term: tf for term, tf in a.items() if term in b}


def make_vectorizer(
    split: Callable[[str], list[str]] = tokenize,
    order: Callable[[Iterable[str]], list[str]] = sorted,
    compute_total: Callable[[list[int]], int] = sum,
) -> Callable[..., np.ndarray]:
    """Return the reference for 04.8, or a wrong version with one step replaced."""

    def build_count_matrix(texts: list[str], stop_words: set[str], min_count: int) -> np.ndarray:
        documents = [count_remaining(split(text), stop_words) for text in texts]
        terms = order(dict.fromkeys(chain(*documents)))
        columns = [[document[term] for document in documents] for term in terms]
        return np.array([column for column in columns if compute_total(column) >= min_count]).T

    return build_count_matrix


build_count_matrix = make_vectorizer()


def drop_empty_rows(counts: np.ndarray) -> np.ndarray:
    return counts[counts.any(axis=1)]


TURNS: dict[str, Exercise] = {
    "04.T1": FunctionExercise(
        reference=lambda token_lists: sorted(set(chain(*token_lists))),
        cases=[
            ([["war", "and", "peace"], ["peace", "at", "last"]],),
            ([["to", "be", "or", "not", "to", "be"], [], ["sea", "air", "sea"]],),
        ],
        forbidden=[*VECTORIZERS, "build_vocabulary"],
        mistakes=[
            Mistake(
                lambda token_lists: sorted(chain(*token_lists)),
                "Some terms occur more than once. Collect them in a set.",
            ),
            Mistake(
                lambda token_lists: sorted(set(token_lists[-1])),
                "You keep only the last document. Add to the set with `update`, and do not "
                "replace it.",
            ),
            Mistake(
                lambda token_lists: sorted(set(token_lists[0])),
                "You use only the first document. Is your `return` inside the loop?",
            ),
            Mistake(
                lambda token_lists: set(chain(*token_lists)),
                "The terms are right, but a set has no order. Use `sorted`.",
            ),
            Mistake(
                lambda token_lists: sorted(set("".join(chain(*token_lists)))),
                "These are single letters. Give `update` a whole list of tokens, not one token.",
            ),
            Mistake(
                lambda token_lists: sorted(set(token_lists)),
                "A set cannot hold a list. `add` inserts one item, and `update` inserts all the "
                "items of a list.",
            ),
            Mistake(
                lambda token_lists: [],
                "The set is still empty. Add the tokens of each document inside the loop.",
            ),
            Mistake(
                lambda token_lists: [sorted(set(tokens)) for tokens in token_lists],
                "This is one vocabulary for each document. Collect all the terms in one set.",
            ),
        ],
        hints=[
            "Write a loop that starts with `for tokens in token_lists:`.",
            "Write `terms.update(tokens)` inside the loop. After the loop, return the sorted "
            "terms.",
        ],
        success_message="The vocabulary belongs to the whole corpus.",
    ),
    "04.T2": FunctionExercise(
        reference=lambda tokens, vocabulary: [tokens.count(term) for term in vocabulary],
        cases=[
            (["war", "and", "war"], ["and", "peace", "war"]),
            (["sea", "to", "sea", "air", "sea"], ["air", "land", "sea", "sky", "to"]),
        ],
        forbidden=[*VECTORIZERS, "count_terms"],
        mistakes=[
            Mistake(
                lambda tokens, vocabulary: [*Counter(tokens).values()],
                "These are only the terms of this document. Go through `vocabulary`, so that the "
                "zeros are included.",
            ),
            Mistake(
                lambda tokens, vocabulary: [tokens.count(token) for token in tokens],
                "You go through `tokens`. The columns are the terms of `vocabulary`.",
            ),
            Mistake(
                lambda tokens, vocabulary: [
                    tokens.count(term) for term in vocabulary if term in tokens
                ],
                "A term that this document does not use still needs its 0.",
            ),
            Mistake(
                lambda tokens, vocabulary: [int(term in tokens) for term in vocabulary],
                "This says whether each term occurs. Return how often it occurs.",
            ),
            Mistake(
                lambda tokens, vocabulary: [
                    tokens.count(term) / len(tokens) for term in vocabulary
                ],
                "A term frequency is a count. Do not divide it.",
            ),
            Mistake(
                lambda tokens, vocabulary: Counter(tokens),
                "This is the `Counter`. Read one count from it for each term of `vocabulary`.",
            ),
            Mistake(
                lambda tokens, vocabulary: {term: tokens.count(term) for term in vocabulary},
                "The counts are right. Return them as a list, without the terms.",
            ),
        ],
        hints=[
            "`token_counts[term]` gives the count of one term. It gives 0 if the term is absent.",
            "Write a comprehension that ends with `for term in vocabulary`.",
        ],
        success_message="Every document gets a vector of the same length.",
    ),
    "04.T3": FunctionExercise(
        reference=lambda a, b: a * b / (a @ b),
        cases=[
            (np.array([3, 1, 0, 2]), np.array([4, 2, 5, 1])),
            (np.array([1, 0, 7]), np.array([2, 3, 1])),
        ],
        forbidden=["compute_contributions"],
        allow_loops=False,
        mistakes=[
            Mistake(lambda a, b: a * b, "These are the products. Divide them by their sum."),
            Mistake(
                lambda a, b: 1.0,
                "`a @ b` has already added the products. Use `a * b` to keep one for each term.",
            ),
            Mistake(
                lambda a, b: a * b / (np.linalg.norm(a) * np.linalg.norm(b)),
                "These values add up to the cosine. Divide by the dot product, so that they add "
                "up to 1.",
            ),
            Mistake(
                lambda a, b: (a + b) / (a + b).sum(),
                "You add the counts. A dot product multiplies them.",
            ),
            Mistake(
                lambda a, b: a * b / len(a),
                "Divide by the sum of the products, not by their number.",
            ),
        ],
        hints=[
            "Which operator multiplies two arrays entry by entry, without adding?",
            "The products are `a * b`. Divide them by their sum.",
        ],
        success_message="You can now see which terms make two documents similar.",
    ),
}

EXERCISES: dict[str, Exercise] = {
    "04.1": ValueExercise(
        expected=[2, 0, 1, 1, 2, 1, 2, 2],
        item_names=[f"the count of `{term}`" for term in tokenize("aime café eau et j l le thé")],
        mistakes=[
            Mistake(
                [2, 1, 1, 2, 1, 2, 2],
                "A term that this document does not use still has its column.",
            ),
            Mistake(
                [1, 0, 1, 1, 1, 1, 1, 1],
                "This says whether each term occurs. Count how often it occurs.",
            ),
            Mistake([2, 0, 1, 1, 2, 1, 1, 2], "Change capitals to lower case before you count."),
            Mistake([0, 0, 0, 1, 0, 0, 2, 2], "Split after an elision: j’aime is two tokens."),
            Mistake([2, 0, 1, 1, 2, 0, 3, 2], "For a tokeniser, `l` and `le` are different terms."),
            Mistake(
                [2, 0, 1, 1, 0, 0, 2, 2],
                "The word before the apostrophe is a token too. Count `j` and `l`.",
            ),
            Mistake(
                [tf / 11 for tf in [2, 0, 1, 1, 2, 1, 2, 2]],
                "A term frequency is a count. Do not divide it.",
            ),
        ],
        hints=[
            "Write the tokens first. Use lower case, remove the punctuation, and split after j’ "
            "and l’.",
            "Go through the vocabulary in order, and count each term among your tokens. The "
            "counts must add up to the number of tokens.",
        ],
        success_message="There is one count for each term of the vocabulary, including the zeros.",
    ),
    "04.2": FunctionExercise(
        reference=compute_fractions,
        cases=[
            (["the", "war", "the", "peace"], {"the"}),
            (["war", "of", "the", "war", "and", "peace", "war"], {"the", "of", "and"}),
            (["thé", "café", "thé"], set()),
            (["to", "be"], {"to", "be", "or"}),
            (["war", "toward", "a", "warm", "peace"], {"a"}),
        ],
        mistakes=[
            Mistake(
                lambda tokens, stop_words: divide_counts(
                    count_remaining(tokens, stop_words), len(tokens)
                ),
                "Your total still includes the stop words. Divide by the number of remaining "
                "tokens.",
            ),
            Mistake(
                lambda tokens, stop_words: divide_counts(
                    count_remaining(tokens, stop_words), len(set(tokens) - stop_words)
                ),
                "You divide by the number of different terms. A repeated token counts each time.",
            ),
            Mistake(count_remaining, "These are the counts. Divide them by their total."),
            Mistake(
                lambda tokens, _: compute_fractions(tokens, set()),
                "The stop words are still there. Remove them before you count.",
            ),
            Mistake(
                lambda tokens, stop_words: {
                    term: round(fraction, 2)
                    for term, fraction in compute_fractions(tokens, stop_words).items()
                },
                "Do not round the fractions.",
            ),
            Mistake(
                compute_fractions_with_removal,
                "When you remove items from a list inside a loop over it, the loop skips items. "
                "Build a new list.",
            ),
            Mistake(
                lambda tokens, _: compute_fractions(tokens, ENGLISH_STOP_WORDS),
                "Use the parameter `stop_words`, not the English list.",
            ),
        ],
        hints=[
            "There are three steps: remove, count, divide. Which total makes the fractions add up"
            " to 1?",
            "Make a list of the tokens that are not stop words. Pass it to `Counter`, and divide "
            "each count by the length of that list.",
        ],
        success_message="The fractions add up to 1, for a document of any length.",
    ),
    "04.3": FunctionExercise(
        reference=make_page_tokenizer(r"<[^>]*>", " "),
        cases=[
            ("<p>Lemon tart",),
            ("A <b>warm</b> chocolate <i>cake</i> today",),
            ("salt<br>pepper",),
            ('Un <a href="menu.html">café</a> noir',),
            ("No tags here",),
            ("<p>Salt, pepper.</p>",),
            ("Hot <img\nsrc=tea.png> tea",),
            ("<p>Tea > coffee</p>",),
        ],
        mistakes=[
            *[
                Mistake(
                    make_page_tokenizer(r"<.*>", replacement),
                    "The pattern still matches from the first `<` to the last `>`.",
                )
                for replacement in ["", " "]
            ],
            *[
                Mistake(
                    make_page_tokenizer(pattern, ""),
                    "The words before and after a tag are joined. What must replace the tag?",
                )
                for pattern in [r"<[^>]*>", r"<.*?>"]
            ],
            Mistake(
                make_page_tokenizer(r"</?\w+>", " "),
                "A tag can contain more than letters, for example spaces and quotes.",
            ),
            Mistake(
                make_page_tokenizer(r"<.*?>", " "),
                "The dot does not match a line break, but a tag can contain one. Match every "
                "character except the one that ends a tag.",
            ),
            Mistake(tokenize, "The names of the tags become tokens. Remove the tags first."),
            Mistake(
                lambda page: re.sub(r"<[^>]*>", " ", page).split(),
                "The tags are removed. Now use `tokenize`, which handles capitals and punctuation.",
            ),
            Mistake(
                lambda page: re.sub(r"<[^>]*>", " ", page).lower().split(),
                "`split` keeps the punctuation in the tokens. Use `tokenize`.",
            ),
            Mistake(
                make_page_tokenizer(r"<[^<]*>", " "),
                "Your pattern can continue to a later `>`. It must end at the first one.",
            ),
        ],
        hints=[
            'Try `re.findall(r"<.*>", page)` on the second page. How many tags does it find?',
            "Inside a tag, allow any character except `>`. The lesson did the same for square "
            "brackets. Then decide what must replace the tag.",
        ],
        success_message="A pattern matches as much as it can, so tell it where to stop.",
    ),
    "04.4": ValueExercise(
        expected=1863,
        mistakes=[
            Mistake(
                1907,
                "This speech has the largest count, but it is very long. Find the largest "
                "fraction.",
            ),
            Mistake(1901, "Divide by the number of tokens, not by the number of different terms."),
            Mistake(1800, "Count in the tokens. In the raw text, `Navy` does not match `navy`."),
            Mistake(74, "This is the row index of the speech. Give its year."),
            Mistake(
                1864, "Some years have two speeches or none. Read the year from the column `year`."
            ),
            Mistake(0.002303768, "This is the fraction. Give the year of that speech."),
        ],
        hints=[
            "You need two numbers for each speech: its count of `navy`, and its number of tokens.",
            'Compute `tokens.count("navy") / len(tokens)` for each list, and take `np.argmax`. '
            'Use that index in `speeches["year"]`.',
        ],
        success_message="The largest count and the largest fraction can be in different documents.",
    ),
    "04.5": FunctionExercise(
        reference=compute_cosine,
        cases=[
            ({"tarte": 3, "citron": 4}, {"tarte": 4, "citron": 3}),
            ({"tarte": 1, "citron": 2}, {"citron": 3, "sorbet": 1, "vert": 2}),
            ({"thé": 2}, {"café": 5}),
            ({"thé": 2}, {}),
            ({}, {"café": 1}),
        ],
        forbidden=[*VECTORIZERS, "pairwise", "cdist", "cosine", "cosine_similarity"],
        mistakes=[
            Mistake(compute_dot, "This is the dot product. Divide it by the two norms."),
            Mistake(lambda a, b: 1 - compute_cosine(a, b), DISTANCE_NOT_COSINE),
            Mistake(lambda a, b: 1 - compute_cosine(a, b) if a and b else 0, DISTANCE_NOT_COSINE),
            Mistake(
                lambda a, b: compute_cosine(select_shared_terms(a, b), select_shared_terms(b, a)),
                "Your norms use only the terms that are in both documents. Each norm needs all "
                "the terms of its own document.",
            ),
            Mistake(
                lambda a, b: compute_dot(a, b) / (multiply_norms(a, b) ** 2 or 1),
                "You divide by the squared norms. Take their square roots.",
            ),
            Mistake(
                lambda a, b: compute_dot(a, b) / multiply_norms(a, b),
                "An empty document has the norm 0. Test for it before you divide.",
            ),
            Mistake(
                lambda a, b: compute_cosine(a, {term: b[term] for term in a} | b) if b else 0,
                "A term of `a` can be missing from `b`. Test with `in`, or use `b.get(term, 0)`.",
            ),
            Mistake(
                lambda a, b: (
                    sum(x * y for x, y in zip(a.values(), b.values())) / (multiply_norms(a, b) or 1)
                ),
                "You multiply counts that have the same position. Multiply counts of the same "
                "term.",
            ),
            Mistake(
                lambda a, b: compute_cosine(a, b) * compute_dot(b, b),
                "`x / y * z` multiplies by `z`. Put brackets around the product of the norms.",
            ),
            Mistake(
                lambda a, b: compute_dot(a, b) / (sum(a.values()) * sum(b.values()) or 1),
                "A norm is the square root of the sum of the squares, not the number of tokens.",
            ),
            Mistake(
                lambda a, b: compute_dot(a, b) / multiply_norms(a, b) if a else 0,
                "You test only `a`. Either document can be empty.",
            ),
            Mistake(
                lambda a, b: compute_dot(a, b) / multiply_norms(a, b) if b else 0,
                "You test only `b`. Either document can be empty.",
            ),
        ],
        hints=[
            "Which terms contribute to the dot product? Which contribute to the norm of `a`?",
            "Add `a[term] * b[term]` for the terms that are in both. Each norm is the square root"
            " of the sum of the squares of that dictionary's `.values()`.",
        ],
        success_message="Zeros contribute nothing, so they need no memory and no time.",
    ),
    "04.6": ChoiceExercise(
        correct="d",
        wrong={
            "a": "Then the old vectors would be shorter than the new one. Could you compare them?",
            "b": "How many of the 50 terms already have a column?",
            "c": "What do the old rows hold in the new columns? What does that add to a norm?",
        },
        hints=[
            'Add "sorbet au citron" to the menu of the lesson, and write the new matrix.',
            "Count the new columns. Then calculate the cosine of the two cakes again.",
        ],
        success_message="The corpus decides the columns. Zeros in both vectors change no cosine.",
    ),
    "04.7": ChoiceExercise(
        correct="a",
        wrong={
            "b": "A cosine is not a fraction of the terms. In the lesson, how many terms "
            "contributed most of the dot product?",
            "c": "The cosine does not depend on length. What was the cosine of two typical "
            "speeches?",
            "d": "There are many rare words, but their counts are small, and a dot product "
            "multiplies counts. Which words contributed most in the lesson?",
        },
        hints=[
            "Which words have the largest counts in every long English text?",
            "Look at the grey histogram in the lesson. Where is 0.93 in it?",
        ],
        success_message="Compare a similarity with the similarity of unrelated documents.",
    ),
    "04.8": MethodExercise(
        reference=build_count_matrix,
        stages=[
            Stage(
                "one sorted column for each term",
                [(["war war peace", "peace at sea"], set(), 1)],
                "Collect the terms of all the texts, and sort them. Then count each term in each "
                "text.",
            ),
            Stage(
                "capitals and punctuation",
                [(["War, war!", "Peace? No: war."], set(), 1)],
                "Split each text with `tokenize`, and count in the list of tokens.",
            ),
            Stage(
                "stop words",
                [
                    (
                        ["the war of the sea", "of the", "toward a warm sea"],
                        {"the", "of", "a", "or"},
                        1,
                    )
                ],
                "A stop word gets no column. Count whole tokens, and keep a row for every text.",
            ),
            Stage(
                "the minimum count",
                [(["gold gold ship", "ship sea war", "war war the the"], {"the"}, 2)],
                "Add the counts of a term over all the texts. Keep it if the total is at least "
                "`min_count`.",
            ),
        ],
        forbidden=VECTORIZERS,
        mistakes=[
            Mistake(
                make_vectorizer(order=list),
                "Your columns are in order of first occurrence. Sort the terms.",
            ),
            Mistake(
                make_vectorizer(split=str.split),
                "`split` keeps capitals and punctuation. Use `tokenize`.",
            ),
            Mistake(
                make_vectorizer(compute_total=max),
                "You compare `min_count` with the count in one text. Use the total of all the "
                "texts.",
            ),
            Mistake(
                make_vectorizer(compute_total=lambda column: sum(map(bool, column))),
                "You count the texts that contain a term. Count all its occurrences.",
            ),
            Mistake(
                lambda texts, _, min_count: build_count_matrix(texts, set(), min_count),
                "The stop words still have columns. Remove them from the vocabulary.",
            ),
            Mistake(
                lambda texts, stop_words, _: build_count_matrix(texts, stop_words, 1),
                "You keep the rare terms. Use the parameter `min_count`.",
            ),
            Mistake(
                lambda texts, stop_words, min_count: build_count_matrix(
                    texts, stop_words, min_count + 1
                ),
                "A term that occurs exactly `min_count` times must stay. Compare with `>=`.",
            ),
            Mistake(
                lambda *case: drop_empty_rows(build_count_matrix(*case)),
                "A text with no remaining term still needs its row of zeros.",
            ),
            Mistake(
                lambda *case: np.sign(build_count_matrix(*case)),
                "This says whether each term occurs. Return how often it occurs.",
            ),
        ],
        hints=[
            "Decide the vocabulary first, from all the texts. Then build one row for each text.",
            "Make one `Counter` for each text, and one for the whole corpus. Use the corpus "
            "totals and `stop_words` to filter the sorted terms.",
        ],
        success_message="You have written a complete vectoriser.",
    ),
}
