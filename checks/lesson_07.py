"""Checks for lesson 07: the log-likelihood ratio."""

from collections import Counter
from collections.abc import Callable
from functools import partial
from itertools import chain

import numpy as np
from scipy.special import rel_entr

from course_lib.practice.exercises import (
    ChoiceExercise,
    Exercise,
    FunctionExercise,
    MethodExercise,
    Mistake,
    Stage,
    ValueExercise,
)
from course_lib.practice.matching import match_any_case
from course_lib.text import join_collocations, ngrams

LIBRARY_SCORES = [
    "llr",
    "root_llr",
    "bigram_tables",
    "collocations",
    "chi2_contingency",
    "power_divergence",
    "expected_freq",
    "rel_entr",
]
MISSING_FACTOR = "The factor 2 is missing. Multiply the sum by 2."
ZERO_COUNT = "A count of 0 gives 0 × log(0), which is NaN. Exclude those entries from the sum."


def compute_expected_counts(table: np.ndarray) -> np.ndarray:
    return np.outer(np.sum(table, axis=1), np.sum(table, axis=0)) / np.sum(table)


def join_without_skipping(tokens: list[str], first: str, second: str) -> list[str]:
    return [
        f"{first}_{second}" if tokens[i : i + 2] == [first, second] else token
        for i, token in enumerate(tokens)
    ]


def join_without_last_token(tokens: list[str], first: str, second: str) -> list[str]:
    joined = join_collocations([tokens], [(first, second)])[0]
    return joined if joined[-1] == f"{first}_{second}" else joined[:-1]


def join_with_index_error(tokens: list[str], first: str, second: str) -> list[str]:
    joined = join_collocations([tokens], [(first, second)])[0]
    if joined[-1] == first:
        raise IndexError
    return joined


def create_joiner(format_phrase: Callable[[str, str], str]) -> Callable[..., list[str]]:
    """Return a function that replaces each pair with `format_phrase(first, second)`."""
    return lambda tokens, first, second: [
        format_phrase(first, second) if "_" in token else token
        for token in join_collocations([tokens], [(first, second)])[0]
    ]


def count_cells(tokens: list[str], first: str, second: str) -> list[int]:
    answers = [(a == first, b == second) for a, b in ngrams(tokens, 2)]
    return [answers.count((row, column)) for row in (True, False) for column in (True, False)]


def create_slice_mistake(firsts: slice, seconds: slice, message: str) -> Mistake:
    """The mistake of counting the totals in the slices `firsts` and `seconds` of the tokens."""

    def count_in_slices(tokens: list[str], first: str, second: str) -> list[int]:
        k11 = count_cells(tokens, first, second)[0]
        k12, k21 = tokens[firsts].count(first) - k11, tokens[seconds].count(second) - k11
        return [k11, k12, k21, len(tokens) - 1 - k11 - k12 - k21]

    return Mistake(count_in_slices, message)


ALL, BUT_LAST, BUT_FIRST = slice(None), slice(None, -1), slice(1, None)


def compute_g_squared(observed: np.ndarray, expected: np.ndarray) -> float:
    return 2 * rel_entr(observed, expected).sum()


def score_without_mask(observed: np.ndarray, expected: np.ndarray) -> float:
    return 2 * np.sum(observed * np.log(observed / expected))


def score_positive_cells(observed: np.ndarray, expected: np.ndarray) -> float:
    """As `compute_g_squared`, but defined for a wrong table that has a negative count."""
    return score_without_mask(observed[observed > 0], expected[observed > 0])


def complete_table(k11: int, k12: int, k21: int, bigrams: list) -> list[int]:
    return [k11, k12, k21, len(bigrams) - k11 - k12 - k21]


def find_collocations(
    token_lists: list[list[str]],
    min_llr: float,
    compute_score: Callable = compute_g_squared,
    checks_direction: bool = True,
    counts_words: bool = False,
    list_cells: Callable[..., list[int]] = complete_table,
) -> dict[tuple[str, ...], float]:
    """The reference for 07.10. Each of the last four parameters can introduce one mistake."""
    bigrams = [pair for tokens in token_lists for pair in ngrams(tokens, 2)]
    firsts, seconds = (Counter(words) for words in zip(*bigrams))
    if counts_words:
        firsts = seconds = Counter(chain.from_iterable(token_lists))
    scores = {}
    for pair, k11 in Counter(bigrams).items():
        totals = np.array([firsts[pair[0]], seconds[pair[1]]])
        k12, k21 = totals - k11
        table = np.reshape(list_cells(k11, k12, k21, bigrams), (2, 2))
        expected = np.outer(table.sum(axis=1), table.sum(axis=0)) / table.sum()
        score = compute_score(table, expected)
        if score >= min_llr and (k11 > expected[0, 0] or not checks_direction):
            scores[pair] = score
    return scores


def make_collocation_finder(list_cells: Callable[..., list[int]]) -> Callable[..., dict]:
    """Return a version of 07.10 whose table is `list_cells(k11, k12, k21, bigrams)`."""
    return partial(find_collocations, compute_score=score_positive_cells, list_cells=list_cells)


def make_case(*texts: str, min_llr: float = 0) -> tuple:
    return [text.split() for text in texts], min_llr


TURNS: dict[str, Exercise] = {
    "07.T1": FunctionExercise(
        reference=lambda p, heads, tails: p**heads * (1 - p) ** tails,
        cases=[(0.8, 2, 1), (0.3, 1, 4), (0.5, 3, 0), (0.9, 8, 2)],
        forbidden=["compute_likelihood", "pmf"],
        mistakes=[
            Mistake(
                lambda p, heads, tails: p**heads + (1 - p) ** tails,
                "You add the two parts. The probabilities of independent tosses multiply.",
            ),
            Mistake(
                lambda p, heads, tails: p * heads * (1 - p) * tails,
                "Each toss is one factor, so you need a power: `p**heads`, not `p * heads`.",
            ),
            Mistake(
                lambda p, heads, tails: p**tails * (1 - p) ** heads,
                "Heads and tails are swapped. `p` is the probability of heads.",
            ),
            Mistake(
                lambda p, heads, tails: p**heads * (1 - p**tails),
                "Subtract first, then take the power: `(1 - p) ** tails`.",
            ),
            Mistake(
                lambda p, heads, tails: p**heads * 1 - p**tails, "Put brackets around `1 - p`."
            ),
            Mistake(
                lambda p, heads, tails: p**heads,
                "The tails are missing. Each adds a factor `1 - p`.",
            ),
            Mistake(
                lambda p, heads, tails: p ** (heads + tails),
                "A tail has the probability `1 - p`, not `p`.",
            ),
            Mistake(
                lambda p, heads, tails: p**8 * (1 - p) ** 2,
                "Use the parameters `heads` and `tails`, not 8 and 2.",
            ),
            Mistake(
                lambda p, heads, tails: heads * np.log(p) + tails * np.log(1 - p),
                "This is the log-likelihood. Return the product itself.",
            ),
            Mistake(
                lambda p, heads, tails: p ^ heads,
                "Check the operators. In Python, a power is `**`, not `^`.",
            ),
        ],
        hints=[
            "Start from the formula for 8 heads and 2 tails. Replace the two numbers.",
            "Multiply `p**heads` by the same kind of power of `(1 - p)`.",
        ],
        success_message="A likelihood has one factor for each independent observation.",
    ),
    "07.T2": FunctionExercise(
        reference=compute_g_squared,
        cases=[
            (np.array([8, 2]), np.array([5.0, 5.0])),
            (np.array([10, 0]), np.array([7.5, 2.5])),
            (np.array([[3, 1], [0, 6]]), np.array([[1.2, 2.8], [1.8, 4.2]])),
        ],
        forbidden=[*LIBRARY_SCORES, "compute_g_squared"],
        allow_loops=False,
        mistakes=[
            Mistake(lambda observed, expected: rel_entr(observed, expected).sum(), MISSING_FACTOR),
            Mistake(score_without_mask, ZERO_COUNT),
            Mistake(
                lambda observed, expected: -compute_g_squared(observed, expected),
                "The fraction is inverted. Divide the observed count by the expected count.",
            ),
            Mistake(
                lambda observed, expected: 2 * np.log((observed / expected)[observed > 0]).sum(),
                "Multiply each logarithm by its observed count before you add.",
            ),
            Mistake(
                lambda observed, expected: (
                    2 * (expected * np.log(observed / expected))[observed > 0].sum()
                ),
                "Multiply each logarithm by the observed count, not by the expected count.",
            ),
            Mistake(
                lambda observed, expected: 2 * rel_entr(observed, expected)[observed > 0],
                "These are the separate terms. Add them with `np.sum`.",
            ),
            Mistake(
                lambda observed, expected: (
                    2 * np.sum(observed[observed > 0] * np.log(observed[observed > 0] / expected))
                ),
                "Apply the mask to `expected` too, so that both arrays have the same shape.",
            ),
            Mistake(
                lambda observed, expected: (
                    2 * (observed * np.log(observed) / expected)[observed > 0].sum()
                ),
                "The division must be inside the logarithm. Check your brackets.",
            ),
        ],
        hints=[
            "First select `observed[is_seen]` and `expected[is_seen]`. Use only those two arrays.",
            "Divide them, apply `np.log`, and multiply by the observed counts. Add the results "
            "with `np.sum`, and multiply by 2.",
        ],
        success_message="The same function works for a coin and for a table.",
    ),
    "07.T3": FunctionExercise(
        reference=compute_expected_counts,
        cases=[
            (np.array([[8, 2], [12, 78]]),),
            (np.array([[1, 4], [0, 2]]),),
            (np.array([[5, 1], [9, 3]]),),
        ],
        forbidden=[*LIBRARY_SCORES, "compute_expected"],
        allow_loops=False,
        mistakes=[
            Mistake(
                lambda table: compute_expected_counts(table).T,
                "The rows and the columns are swapped. `axis=1` gives the row totals.",
            ),
            Mistake(
                lambda table: compute_expected_counts(table).diagonal(),
                "You have only two products. Use `row_totals[:, None]` to get all four.",
            ),
            Mistake(
                lambda table: compute_expected_counts(table) * table.sum(),
                "Divide the products by the total of the table.",
            ),
            Mistake(
                lambda table: compute_expected_counts(table) / table.sum(),
                "These are the probabilities. Divide by the total only once.",
            ),
            Mistake(
                lambda table: compute_expected_counts(table) * table.sum() / 100,
                "The total is not always 100. Use `table.sum()`.",
            ),
            Mistake(
                lambda table: compute_expected_counts(table) / 2,
                "You divide by twice the total. The row totals alone add up to the total of the "
                "table.",
            ),
            Mistake(
                lambda table: compute_expected_counts(table) * table.sum() / table.size,
                "You divide by the number of entries. Divide by the sum of the counts, "
                "`table.sum()`.",
            ),
        ],
        hints=[
            "`table.sum(axis=1)` gives the row totals, and `axis=0` gives the column totals.",
            "Multiply `row_totals[:, None]` by `column_totals`. Divide by `table.sum()`.",
        ],
        success_message="The expected counts have the same totals as the observed counts.",
    ),
}

EXERCISES: dict[str, Exercise] = {
    "07.1": ValueExercise(
        expected=1.6875,
        mistakes=[
            Mistake(
                16 / 27,
                "The ratio is inverted. The likelihood of the biased coin is the numerator.",
            ),
            Mistake(
                27 / 256,
                "That is the likelihood of the biased coin. Divide it by that of the fair coin.",
            ),
            Mistake(3.375, "The tail is evidence too. What probability does each coin give it?"),
            Mistake(
                5.0625, "With the biased coin, a tail does not have the same probability as a head."
            ),
            Mistake(1.25, "You added the probabilities. For independent tosses, multiply them."),
            Mistake(0.5232, "That is the logarithm of the ratio. Give the ratio itself."),
            Mistake(1.0465, "That is G². Give the ratio itself, without a logarithm."),
            Mistake(1.5, "That is the ratio for one head. All four tosses are evidence."),
        ],
        tolerance=0.008,
        decimals=2,
        hints=[
            "For each coin, write down the probability of each of the four tosses.",
            "Multiply the four probabilities of the biased coin. A tail has 1 − 0.75. Do the same"
            " for the fair coin. Divide the first product by the second.",
        ],
        success_message="A likelihood ratio compares two explanations of the same data.",
    ),
    "07.2": ValueExercise(
        expected=np.array([[3.0, 17], [27, 153]]),
        item_names=["the row for `green`", "the row for the other words"],
        mistakes=[
            Mistake(
                [[12, 8], [18, 162]],
                "Those are the observed counts. Compute the expected counts from the totals.",
            ),
            Mistake([[3, 27], [17, 153]], "Rows and columns are swapped: the top row is `green`."),
            Mistake(
                [[0.015, 0.085], [0.135, 0.765]],
                "Those are the probabilities. Multiply each one by the number of bigrams.",
            ),
            Mistake(
                [[50, 50], [50, 50]],
                "Independent does not mean equally frequent. Use the row and column totals.",
            ),
            Mistake(
                [[3, 8], [18, 162]],
                "The first entry is right. The other three are still the observed counts.",
            ),
            Mistake(
                [[3, 20], [30, 147]],
                "The first entry is right, but 20 and 30 are totals, which include that entry.",
            ),
        ],
        hints=[
            "Write the two row totals and the two column totals. Each pair adds up to 200.",
            "For each entry, multiply its row total by its column total, and divide by 200.",
        ],
        success_message="The expected counts depend only on the totals.",
    ),
    "07.3": FunctionExercise(
        reference=lambda tokens, first, second: join_collocations([tokens], [(first, second)])[0],
        cases=[
            (["in", "new", "york", "today"], "new", "york"),
            (["new", "york", "is", "new", "new", "york"], "new", "york"),
            (["york", "is", "new"], "new", "york"),
            (["renew", "york", "and", "new", "yorkers"], "new", "york"),
            (["ha", "ha", "ha", "ha", "ha"], "ha", "ha"),
            (["tea"], "green", "tea"),
        ],
        forbidden=["join_collocations"],
        mistakes=[
            Mistake(
                join_without_skipping,
                "The second word appears again after the phrase. Skip it after you join it.",
            ),
            Mistake(
                join_without_last_token,
                "The last token is missing. It starts no pair, but it must stay in the list.",
            ),
            Mistake(
                lambda tokens, first, second: (
                    " ".join(tokens).replace(f"{first} {second}", f"{first}_{second}").split()
                ),
                "`replace` also matches the end or the start of a longer word. Compare tokens.",
            ),
            Mistake(
                create_joiner(lambda first, second: f"{first} {second}"),
                "Join the two words with an underscore, not a space.",
            ),
            Mistake(
                create_joiner(lambda first, second: "first_second"),
                "Build the new token from the values of `first` and `second`, not their names.",
            ),
            Mistake(
                join_with_index_error,
                "If the last token equals `first`, you read the token after it, which does not "
                "exist.",
            ),
            Mistake(
                lambda tokens, first, second: (
                    join_without_last_token(tokens, first, second) + tokens[-1:]
                ),
                "You always add the last token, even when it is already part of a phrase.",
            ),
        ],
        hints=[
            "Build a new list, one token at a time. When should a token not be added as it is?",
            "If the last item of your new list is `first` and this token is `second`, replace "
            "that item with the phrase. Otherwise append the token. Remember that the new list is"
            " empty at the start.",
        ],
        success_message="After joining, a phrase is an ordinary token.",
    ),
    "07.4": FunctionExercise(
        reference=count_cells,
        cases=[
            (["war", "on", "war"], "war", "on"),
            (["peace", "we", "want", "peace", "we", "want", "it"], "want", "peace"),
            (["a", "a", "a"], "a", "a"),
            (["b", "a", "c", "a", "d", "a", "b", "e", "b", "a"], "a", "b"),
            (["no", "such", "pair"], "hot", "dog"),
        ],
        forbidden=["bigram_tables"],
        mistakes=[
            create_slice_mistake(
                ALL, ALL, "This still counts words. The table must count bigrams."
            ),
            create_slice_mistake(
                BUT_LAST,
                ALL,
                "One of the two totals is right. Can the first token of a text be the second word"
                " of a bigram?",
            ),
            create_slice_mistake(
                ALL,
                BUT_FIRST,
                "One of the two totals is right. Can the last token of a text be the first word "
                "of a bigram?",
            ),
            create_slice_mistake(
                BUT_FIRST,
                BUT_LAST,
                "In each total, you exclude the token at the wrong end of the text.",
            ),
            Mistake(
                lambda *arguments: np.add(count_cells(*arguments), [0, 0, 0, 1]),
                "Only k22 is wrong. The four counts add up to the number of bigrams, not tokens.",
            ),
            Mistake(
                lambda *arguments: np.take(count_cells(*arguments), [0, 2, 1, 3]),
                "k12 and k21 are swapped: k12 counts `first` followed by another word.",
            ),
        ],
        hints=[
            "`war` occurs twice in the text. How many bigrams does it begin?",
            "Count `first` only among the tokens that begin a bigram, and `second` only among "
            "those that end one. A slice of `tokens` gives each.",
        ],
        success_message="Each bigram belongs to exactly one entry of the table.",
    ),
    "07.5": ValueExercise(
        expected="based",
        mistakes=[
            Mistake(
                "and",
                "That word has the highest count before `on`, but it is frequent everywhere. Use "
                "the signed root.",
            ),
            Mistake(
                "the",
                "That word has a very large G² next to `on`. Does it come before `on` more often "
                "than expected, or less often?",
            ),
            Mistake("based on", "Give only the word that comes before `on`."),
        ],
        hints=[
            "First keep only the rows of `tables` whose second word is `on`.",
            "Pass the four count columns of those rows to `root_llr`. Find the index of the "
            "largest result with `argmax`. Read the column `first` at that index with `.iloc`.",
        ],
        success_message="The count is not enough, and G² is not enough. You also need the "
        "direction.",
    ),
    "07.6": ValueExercise(
        expected=["emancipation", "our"],
        match=match_any_case,
        mistakes=[
            Mistake(
                ["our", "emancipation"],
                "The signs are reversed. k11 should count this word in Lincoln's speeches.",
            ),
            Mistake(
                ["emancipation", "economic"],
                "The first word is right. For the second, keep the stop words, and include the "
                "words that he used at least once.",
            ),
            Mistake(
                ["emancipation", "reduced"],
                "The first is right. A G² near 0 is no evidence: the second needs the sign.",
            ),
            Mistake(
                ["emancipation", "slavery"],
                "He used both of those more. The second word has the most negative signed root.",
            ),
            Mistake(
                ["it", "our"],
                "A difference between fractions prefers frequent words. Use the signed root.",
            ),
        ],
        hints=[
            "Draw the table for one word. The rows are Lincoln and the others; the columns are "
            "this word and every other word.",
            "The top row is `lincoln[word]`, and `lincoln.total()` minus that count. The bottom "
            "row is the same for `others`. Compute the two totals once, outside any loop. Then "
            "take the words with the largest and the smallest `root_llr`.",
        ],
        success_message="The same table tests any two yes-or-no questions.",
    ),
    "07.7": ChoiceExercise(
        correct="d",
        wrong={
            "a": "Think of `has been`. Is meaning the only thing that connects two words?",
            "b": "Which pair came third in the lesson's ranking, and how often did it occur?",
            "c": "Repeating the `hot dog` text increased G². Did it increase that ratio?",
        },
        hints=[
            "Look again at the ten pairs with the highest G² in the lesson.",
            "For each option, search for a pair that has a very large G² and makes the option "
            "false.",
        ],
        success_message="G² gives the amount of evidence, but not the direction, size or cause of"
        " the effect.",
    ),
    "07.8": ChoiceExercise(
        correct="a",
        wrong={
            "b": "The fractions stay the same, but one of the formulas also multiplies by a count.",
            "c": "The expected counts double too. What happens to observed / expected?",
            "d": "Calculate the expected count when the row total, the column total and the total"
            " of the table all double.",
        },
        hints=[
            "Double all four counts of a table. What happens to the expected counts?",
            "Put 2 × observed and 2 × expected into each formula. Which factors of 2 cancel?",
        ],
        success_message="G² treats copies as evidence, so remove duplicate documents first.",
    ),
    "07.9": ChoiceExercise(
        correct="c",
        wrong={
            "a": "The calculation assumes that p is 0.7. So which event does it give the "
            "probability of?",
            "b": "Try other values of p in p⁷(1 − p)³. Does any give a higher result?",
            "d": "That is the most frequent result for such a coin. How many different orders "
            "does the product p⁷(1 − p)³ include?",
        },
        hints=[
            "The number is a product with one factor for each toss.",
            "What does that product assume? What does it give a probability to?",
        ],
        success_message="A likelihood is the probability of the data, if the explanation is true.",
    ),
    "07.10": MethodExercise(
        reference=lambda token_lists, min_llr: find_collocations(token_lists, min_llr),
        stages=[
            Stage(
                "the score of each pair",
                [make_case("a b c d"), make_case("a b c d e f")],
                "Build each 2×2 table. Its four counts add up to the number of bigrams. Exclude "
                "the entries that are 0 from the sum.",
            ),
            Stage(
                "repeated words",
                [make_case("a b c a b d e f g a")],
                "k12 counts the other bigrams that start with the first word. k21 counts the "
                "other bigrams that end with the second word.",
            ),
            Stage(
                "several documents",
                [make_case("a b c", "d a b", "e", "f g")],
                "Make the bigrams of each document separately. Then count them all together.",
            ),
            Stage(
                "the direction",
                [make_case("a a a a b b b b a a a b b b")],
                "Keep a pair only if k11 is above its expected count.",
            ),
            Stage(
                "the threshold",
                [make_case("a b c a b d e f g a b", min_llr=6)],
                "Keep a pair only if its score is at least `min_llr`.",
            ),
        ],
        forbidden=LIBRARY_SCORES,
        mistakes=[
            Mistake(
                partial(find_collocations, checks_direction=False),
                "You also keep pairs that are rarer than expected. Compare k11 with its expected "
                "count.",
            ),
            Mistake(
                partial(find_collocations, counts_words=True),
                "Your totals count words. Count how often each word is first, or second, in a "
                "bigram.",
            ),
            Mistake(partial(find_collocations, compute_score=score_without_mask), ZERO_COUNT),
            Mistake(
                partial(find_collocations, compute_score=lambda *tables: rel_entr(*tables).sum()),
                MISSING_FACTOR,
            ),
            Mistake(
                partial(
                    find_collocations, compute_score=lambda *tables: 2 * rel_entr(*tables)[0, 0]
                ),
                "You use only the top left entry. Add the parts for all four entries.",
            ),
            Mistake(
                lambda documents, min_llr: find_collocations(
                    [list(chain.from_iterable(documents))], min_llr
                ),
                "A bigram joins the end of one document to the start of the next.",
            ),
            Mistake(
                lambda documents, min_llr: find_collocations(documents, 0),
                "You keep pairs with a low score. Use `min_llr`.",
            ),
            Mistake(
                make_collocation_finder(
                    lambda k11, k12, k21, bigrams: complete_table(k11, k12, k21, list(set(bigrams)))
                ),
                "Your total is the number of different bigrams. Count every occurrence.",
            ),
            Mistake(
                make_collocation_finder(
                    lambda k11, k12, k21, bigrams: [k11, k12, k21, len(bigrams) - k11]
                ),
                "Your k22 includes k12 and k21. Subtract all three other counts from the number "
                "of bigrams.",
            ),
            Mistake(
                make_collocation_finder(
                    lambda k11, k12, k21, bigrams: complete_table(
                        k11, k12 + k11, k21 + k11, bigrams
                    )
                ),
                "Your k12 and k21 include the pair itself. Subtract k11 from each.",
            ),
        ],
        hints=[
            "Make three `Counter` objects first: for the bigrams, for their first words, and for "
            "their second words. Then loop over the different bigrams.",
            "For each bigram, k12 is the count of its first word minus k11, and k21 is similar. "
            "k22 is the rest of the bigrams. Then follow the second and third turns of the "
            "lesson.",
        ],
        success_message="You have written Dunning's method for finding collocations.",
    ),
}
