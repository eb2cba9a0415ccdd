"""Checks for lesson 27: cleaning mail and naming its topics."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable
from itertools import compress
from operator import itemgetter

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
from course_lib.practice.matching import match_any_case

type Record = tuple[str, ...]
type Tokens = list[str]
type Message = tuple[int, str, Tokens]
type Ngram = tuple[str, ...]

RECORDS = [
    ("<1>", "kim", "3 May", "Lease", "Thanks!"),
    ("<2>", "kim", "3 May", "Lease", "Thanks!"),
    ("<3>", "lou", "3 May", "Lease", "Thanks!"),
    ("<4>", "kim", "9 May", "Lease", "Thanks!"),
    ("<5>", "kim", "3 May", "Audit", "Thanks!"),
    ("<6>", "kim", "3 May", "Lease", "Signed."),
    ("<7>", "lou", "3 May", "Lease", "Thanks!"),
]
QUESTION = ["is", "the", "lease", "signed"]
REPLY = ["not", "yet", *QUESTION]


def make_copy_finder(*fields: int) -> Callable[[list[Record]], list[int]]:
    """Return a `first_copies` whose fingerprint has the items at the indices `fields`."""

    def find_first_copies(records: list[Record]) -> list[int]:
        keys = list(map(itemgetter(*fields), records))
        return sorted({keys.index(key) for key in keys})

    return find_first_copies


def list_ngrams(tokens: Tokens, n: int) -> list[tuple[str, ...]]:
    return list(zip(*(tokens[start:] for start in range(n))))


def count_new_words(token_lists: list[Tokens], dates: Iterable[int]) -> list[int]:
    dated = list(zip(token_lists, dates))
    counts = []
    for tokens, date in dated:
        earlier = {run for other, when in dated if when < date for run in list_ngrams(other, 3)}
        starts = [start for start, run in enumerate(list_ngrams(tokens, 3)) if run in earlier]
        counts.append(len(tokens) - len({start + step for start in starts for step in range(3)}))
    return counts


def count_in_date_order(token_lists: list[Tokens], dates: list[int]) -> list[int]:
    return [count for _, count in sorted(zip(dates, count_new_words(token_lists, dates)))]


def compute_resemblance(a: Tokens, b: Tokens, n: int) -> float:
    return count_shared(a, b, n) / max(len({*list_ngrams(a, n), *list_ngrams(b, n)}), 1)


def count_shared(a: Tokens, b: Tokens, n: int) -> int:
    return len(set(list_ngrams(a, n)) & set(list_ngrams(b, n)))


def find_boilerplate(
    token_lists: list[Tokens], subjects: Iterable, n: int, max_subjects: int
) -> set[Ngram]:
    pairs = {
        (ngram, subject)
        for tokens, subject in zip(token_lists, subjects)
        for ngram in list_ngrams(tokens, n)
    }
    subject_counts = Counter(ngram for ngram, _ in pairs)
    return {ngram for ngram, count in subject_counts.items() if count > max_subjects}


def mark_slices(
    tokens: Tokens, ngram_set: Collection[Ngram], n: int, get_stop: Callable[[int], int]
) -> np.ndarray:
    is_covered = np.zeros(len(tokens), dtype=bool)
    for start, ngram in enumerate(list_ngrams(tokens, n)):
        if ngram in ngram_set:
            is_covered[start : get_stop(start)] = True
    return is_covered


def mark_tokens(tokens: Tokens, ngram_set: Collection[Ngram], n: int) -> np.ndarray:
    return mark_slices(tokens, ngram_set, n, lambda start: start + n)


def remove_ngrams(tokens: Tokens, ngram_set: Collection[Ngram], n: int) -> Tokens:
    return list(compress(tokens, ~mark_tokens(tokens, ngram_set, n)))


def remove_boilerplate(records: list[Message], n: int, max_subjects: int) -> list[Message]:
    token_lists, subjects = [record[2] for record in records], [record[1] for record in records]
    boilerplate = find_boilerplate(token_lists, subjects, n, max_subjects)
    return [
        (date, subject, remove_ngrams(tokens, boilerplate, n)) for date, subject, tokens in records
    ]


def remove_quotes(records: list[Message], n: int, record_remaining: bool = False) -> list[Message]:
    results, seen = list(records), set[Ngram]()
    for index in np.argsort([record[0] for record in records], kind="stable"):
        date, subject, tokens = records[index]
        remaining = remove_ngrams(tokens, seen, n)
        results[index] = date, subject, remaining
        seen.update(list_ngrams(remaining if record_remaining else tokens, n))
    return results


def get_token_lists(records: Iterable[Message]) -> list[Tokens]:
    return [tokens for _, _, tokens in records]


def clean_records(records: list[Message], n: int, max_subjects: int) -> list[Tokens]:
    return get_token_lists(remove_quotes(remove_boilerplate(records, n, max_subjects), n))


def make_case(messages: list[tuple[int, str, str]], n: int = 2, max_subjects: int = 2) -> tuple:
    return [(date, subject, text.split()) for date, subject, text in messages], n, max_subjects


SIGNED_TEXTS = [["ok", "best", "wishes"], ["best", "wishes", "kim"], ["best", "wishes", "kim"]]
SIGNED_MESSAGES = [
    (1, "rent", "paid best wishes"),
    (2, "lunch", "noon best wishes"),
    (3, "audit", "best wishes kim"),
]
TERM_WEIGHTS = np.array(
    [[0.5, 0.0, 0.2], [0.3, 0.4, 0.0], [0.1, 0.9, 0.6], [0.7, 0.2, 0.0], [0.0, 0.5, 0.3]]
)
NOT_MORE_THAN = "An n-gram with exactly `max_subjects` subjects is not boilerplate. Use `>`."
COUNTS_MESSAGES = "You count messages. Count the different subjects, with a set."

TURNS: dict[str, Exercise] = {
    "27.T1": FunctionExercise(
        reference=find_boilerplate,
        cases=[
            (SIGNED_TEXTS, ["rent", "lunch", "audit"], 2, 1),
            (SIGNED_TEXTS, ["rent", "lunch", "audit"], 2, 2),
            (SIGNED_TEXTS, ["rent", "lunch", "lunch"], 2, 1),
        ],
        forbidden=["find_boilerplate", "drop_boilerplate"],
        mistakes=[
            Mistake(
                lambda texts, subjects, n, limit: (
                    find_boilerplate(texts, subjects, n, 0) if n > limit else set()
                ),
                "You test the length of the n-gram. Test the length of its set of subjects.",
            ),
            Mistake(
                lambda texts, subjects, n, limit: find_boilerplate(texts, subjects, n, limit - 1),
                NOT_MORE_THAN,
            ),
            Mistake(
                lambda texts, subjects, n, limit: find_boilerplate(
                    texts, range(len(texts)), n, limit
                ),
                COUNTS_MESSAGES,
            ),
            Mistake(
                lambda texts, subjects, n, limit: set(),
                "No n-gram passes your test. Compare the `len` of each set with `max_subjects`.",
            ),
            Mistake(
                lambda texts, subjects, n, limit: find_boilerplate(texts, subjects, n, 0),
                "You return every n-gram. Keep only those with more than `max_subjects` subjects.",
            ),
            Mistake(
                lambda texts, subjects, n, limit: (
                    find_boilerplate(texts, subjects, n, 0)
                    - find_boilerplate(texts, subjects, n, limit)
                ),
                "These are the n-grams with few subjects. Boilerplate has more than "
                "`max_subjects`.",
            ),
            Mistake(
                lambda texts, subjects, n, limit: (
                    find_boilerplate(texts, subjects, n, 0)
                    - find_boilerplate(texts, subjects, n, limit - 1)
                ),
                "The comparison is reversed. Boilerplate has more than `max_subjects` subjects.",
            ),
        ],
        hints=[
            "The `len` of an n-gram's set is its number of different subjects.",
            "Use a set comprehension: `{ngram for ngram, found in subjects_by_ngram.items() if "
            "...}`.",
        ],
        success_message="The rule needs no list of signatures or legal phrases.",
    ),
    "27.T2": FunctionExercise(
        reference=mark_tokens,
        cases=[
            (["see", "you", "soon", "best", "wishes", "ann"], {("best", "wishes", "ann")}, 3),
            (REPLY, {("yet", "is"), ("is", "the")}, 2),
            (QUESTION, {("the", "rent")}, 2),
            (REPLY, {("not", "yet", "is")}, 3),
        ],
        forbidden=["mark_tokens"],
        mistakes=[
            Mistake(
                lambda tokens, found, n: mark_slices(tokens, found, n, lambda start: start + n - 1),
                "The last token of each n-gram is not marked. A slice excludes its end, so use "
                "`start + n`.",
            ),
            Mistake(
                lambda tokens, found, n: mark_slices(tokens, found, n, lambda start: start + n + 1),
                "You mark one token too many. An n-gram covers `n` tokens.",
            ),
            Mistake(
                lambda tokens, found, n: mark_slices(tokens, found, n, lambda start: start + 1),
                "You mark only the first token of each n-gram. Mark all `n` tokens.",
            ),
            Mistake(
                lambda tokens, found, n: mark_slices(tokens, found, n, lambda start: n),
                "The end of a slice is an index, and not a length. Add `start`.",
            ),
            Mistake(
                lambda tokens, found, n: mark_slices(tokens, found, n, lambda start: start + 3),
                "You mark a fixed number of tokens. Use the parameter `n`.",
            ),
            Mistake(
                lambda tokens, found, n: mark_tokens(
                    tokens, set(list_ngrams(tokens, n)) - found, n
                ),
                "You mark the n-grams that are not in `ngram_set`. Mark those that are in it.",
            ),
        ],
        hints=[
            "`value in some_set` tests whether a set contains a value.",
            "In the example, `start` is 3 and `n` is 3. The slice must be `3:6`.",
        ],
        success_message="Overlapping n-grams cover a repeated passage of any length.",
    ),
    "27.T3": FunctionExercise(
        reference=lambda weights, is_member: (
            weights[is_member].mean(0) - weights[~is_member].mean(0)
        ),
        cases=[(TERM_WEIGHTS, np.isin(range(5), rows)) for rows in ([0, 3], [1, 2, 3, 4])],
        forbidden=["score_terms", "name_topics"],
        allow_loops=False,
        mistakes=[
            Mistake(
                lambda weights, mask: weights[mask].mean(0),
                "This is the mean inside the cluster. Subtract the mean outside it.",
            ),
            Mistake(
                lambda weights, mask: weights[mask].mean(0) - weights.mean(0),
                "You subtract the mean of all rows. Use only the rows outside the cluster: "
                "`~is_member`.",
            ),
            Mistake(
                lambda weights, mask: weights[~mask].mean(0) - weights[mask].mean(0),
                "The signs are reversed. Compute inside minus outside.",
            ),
            Mistake(
                lambda weights, mask: weights[mask].sum(0) - weights[~mask].sum(0),
                "You use sums, which depend on the size of the cluster. Use means.",
            ),
            Mistake(
                lambda weights, mask: weights[mask].mean() - weights[~mask].mean(),
                "This is one number for all the terms. Use `axis=0` to get one for each column.",
            ),
            Mistake(
                lambda weights, mask: weights[mask].mean(1) - weights[~mask].mean(1),
                "`axis=1` gives one mean for each message. Use `axis=0` for one mean for each "
                "term.",
            ),
        ],
        hints=[
            "`weights[is_member]` selects the rows of the cluster.",
            "Take `.mean(axis=0)` of those rows. Subtract the same for `~is_member`.",
        ],
        success_message="A term has a high score only if it distinguishes this cluster from the "
        "others.",
    ),
}

EXERCISES: dict[str, Exercise] = {
    "27.1": ValueExercise(
        expected=["today", "i", "will", "bank", "and", "call"],
        match=match_any_case,
        mistakes=[
            Mistake(
                ["i", "will", "bank", "and", "call"],
                "A shared word is not enough. It must be part of a shared 3-gram.",
            ),
            Mistake(
                ["today", "i", "will", "the", "bank", "and", "call"],
                "The 3-grams overlap. Test the one that starts at “folder”.",
            ),
            Mistake(
                ["today", "i", "will", "to", "the", "bank", "and", "call", "main", "office"],
                "You removed only the first word of each shared 3-gram. Remove all three words.",
            ),
            Mistake(
                ["today", "i", "will", "bank", "and", "call", "the", "main", "office"],
                "There is another shared 3-gram. Continue to the end of the message.",
            ),
            Mistake(
                ["today", "i", "will", "to", "the", "bank", "and", "call"],
                "The shared text continues after “folder”. Test the next 3-grams too.",
            ),
        ],
        hints=[
            "Write every 3-gram of Tuesday's message: one starts at each word.",
            "If a 3-gram also occurs in Monday's message, mark all three of its words.",
        ],
        success_message="A word is removed only as a part of a shared n-gram.",
    ),
    "27.2": FunctionExercise(
        reference=make_copy_finder(1, 2, 3, 4),
        cases=[(RECORDS[:3],), (RECORDS,), (RECORDS[::-1],)],
        mistakes=[
            Mistake(
                make_copy_finder(0),
                "Each copy has its own ID. Exclude the ID from the fingerprint.",
            ),
            Mistake(
                make_copy_finder(4),
                "Different messages can have the same body. Compare the sender, date and subject "
                "too.",
            ),
            Mistake(
                make_copy_finder(3, 4),
                "The same text from another sender, or on another date, is not a copy.",
            ),
            Mistake(
                make_copy_finder(1, 3, 4), "The same text on another date is a different message."
            ),
            Mistake(
                make_copy_finder(2, 3, 4),
                "The same text from another sender is a different message.",
            ),
            Mistake(
                make_copy_finder(1, 2, 4),
                "The same text with another subject is a different message.",
            ),
            Mistake(
                make_copy_finder(1, 2, 3),
                "Two messages can differ only in their bodies. Include the body.",
            ),
            Mistake(
                lambda records: sorted({row[1:]: i for i, row in enumerate(records)}.values()),
                "These are the last copies. When a fingerprint has an index, do not replace it.",
            ),
            Mistake(
                lambda records: [
                    i for i, row in enumerate(records) if i == 0 or row[1:] != records[i - 1][1:]
                ],
                "A copy is not always next to the original. Remember every fingerprint.",
            ),
        ],
        hints=[
            "Which of the five fields are the same in every copy of a message?",
            "Loop over `enumerate(records)`, and remember the fingerprints that you have seen.",
        ],
        success_message="The content identifies a message. The ID does not.",
    ),
    "27.3": FunctionExercise(
        reference=count_new_words,
        cases=[
            ([REPLY, QUESTION], [9, 8]),
            ([REPLY, ["why", *REPLY], QUESTION], [5, 7, 2]),
            ([["no"] * 5, ["thanks"]], [1, 2]),
            ([QUESTION, ["lunch", "at", "one"], REPLY], [1, 2, 3]),  # quotes an older message
        ],
        mistakes=[
            Mistake(
                count_in_date_order,
                "The bug is still there. Which message's count comes first in your result?",
            ),
            Mistake(
                lambda token_lists, dates: count_new_words(token_lists, range(len(dates))),
                "You now ignore the dates, so a question can seem to quote its own answer.",
            ),
            Mistake(
                lambda token_lists, dates: count_in_date_order(token_lists, dates)[::-1],
                "Reversing the list works only for the example. Messages can be in any order.",
            ),
            Mistake(
                lambda token_lists, dates: np.array(count_in_date_order(token_lists, dates))[
                    np.argsort(dates)
                ],
                "Applying the order a second time does not undo it. Store each count at the index"
                " `row`.",
            ),
            Mistake(
                lambda token_lists, dates: count_new_words(token_lists, [-date for date in dates]),
                "You start from the newest message. Only earlier messages can be quoted.",
            ),
        ],
        hints=[
            "Both numbers are right. What is wrong with the list?",
            "Create the whole list first. Then store each count at the index of its message.",
        ],
        success_message="Process the messages by date, but store each result at its original "
        "index.",
    ),
    "27.4": ValueExercise(
        expected=[397, 0],
        mistakes=[
            Mistake([483, 0], "This counts every occurrence of the word. Count each message once."),
            Mistake(
                [397, 1],
                "This is the result of `drop_repeats`, which keeps the first occurrence. Use "
                "`drop_boilerplate`.",
            ),
            Mistake([0, 397], "Check the order: the count before cleaning comes first."),
            Mistake([397, 397], "`drop_boilerplate` returns new documents. Search in those."),
        ],
        hints=[
            '`"confidential" in tokens` says whether one message holds the word.',
            "Sum that over `bodies`, and then over `mail.drop_boilerplate(bodies, subjects)`.",
        ],
        success_message="A frequent word can come from one repeated sentence.",
    ),
    "27.5": FunctionExercise(
        reference=compute_resemblance,
        cases=[
            (QUESTION, REPLY, 3),
            (QUESTION, QUESTION[::-1], 2),
            (QUESTION * 2, REPLY, 2),
            (QUESTION, QUESTION, 4),
            (["thanks"], ["thanks"], 3),
        ],
        mistakes=[
            Mistake(
                lambda a, b, n: compute_resemblance(a, b, 1),
                "You compare single words. Use n-grams.",
            ),
            Mistake(
                lambda a, b, n: (
                    count_shared(a, b, n)
                    / max(len({*list_ngrams(a, n)}) + len({*list_ngrams(b, n)}), 1)
                ),
                "Adding the two sizes counts the shared n-grams twice. Use the union, `|`.",
            ),
            Mistake(
                lambda a, b, n: (
                    count_shared(a, b, n)
                    / max(len({*list_ngrams(a, n)}), len({*list_ngrams(b, n)}), 1)
                ),
                "You divide by the size of the larger set. Divide by the size of the union.",
            ),
            Mistake(
                lambda a, b, n: compute_resemblance(a, b, 3),
                "Your n-grams always have 3 words. Use the parameter `n`.",
            ),
            Mistake(
                lambda a, b, n: (
                    count_shared(a, b, n) / len({*list_ngrams(a, n), *list_ngrams(b, n)})
                ),
                "If neither text has an n-gram, you divide by 0. Return 0 in that case.",
            ),
            Mistake(
                lambda a, b, n: compute_resemblance(a[:-1], b[:-1], n),
                "The last n-gram of each text is missing. Count the n-grams of a short text by "
                "hand.",
            ),
            Mistake(
                lambda a, b, n: (
                    compute_resemblance(a, b, n) if list_ngrams(a, n) or list_ngrams(b, n) else 1
                ),
                "If neither text has an n-gram, the task asks for 0.",
            ),
        ],
        hints=[
            "`set(ngrams(a, n))` holds the n-grams of one text.",
            "For sets, `&` gives the items that are in both, and `|` those in at least one.",
        ],
        success_message="Long shared n-grams show that text was copied.",
    ),
    "27.6": ChoiceExercise(
        correct="a",
        wrong={
            "b": "The quote step alone would do that. Which step comes before it?",
            "c": "Do the rules for boilerplate and quotes use the `>` marks?",
            "d": "Which parts does a fingerprint have? Are all of them the same in the ten "
            "messages?",
        },
        hints=[
            "Take the steps in the lesson's order, and ask what each one tests.",
            "How many different subjects does each 6-gram of the warning have?",
        ],
        success_message="A rule about repetition cannot distinguish a warning from a signature.",
    ),
    "27.7": ChoiceExercise(
        correct="c",
        wrong={
            "a": "Each step was omitted while the other was present. Can one step replace the "
            "other?",
            "b": "That is possible. But what would the three scores be if both steps were useless?",
            "d": "The three scores do not show that. Which combination has not been measured?",
        },
        hints=[
            "Suppose that A and B remove exactly the same text. What are the three scores?",
            "Now suppose that A and B both do nothing. What are the three scores? Compare the two"
            " cases.",
        ],
        success_message="The effect of a step depends on which other steps are present.",
    ),
    "27.8": MethodExercise(
        reference=clean_records,
        stages=[
            Stage(
                "boilerplate",
                [make_case(SIGNED_MESSAGES), make_case(SIGNED_MESSAGES, 3, 1)],
                "Collect the subjects of every n-gram first. Then remove all `n` tokens of each "
                "boilerplate n-gram, also from the first message.",
            ),
            Stage(
                "quotes",
                [
                    make_case(
                        [
                            (day, "rent", f"{word} rent is due")
                            for day, word in enumerate(["the", "yes", "no"])
                        ]
                    ),
                    make_case(
                        [(1, "rent", "no no no"), (2, "tax", "all done"), (3, "lunch", "yes no no")]
                    ),
                ],
                "Count different subjects, and not messages. Compare with all the earlier "
                "messages, and add a message's n-grams to them only after you have cleaned it.",
            ),
            Stage(
                "the order of the dates",
                [
                    make_case(
                        [
                            (5, "rent", "yes is it paid"),
                            (9, "rent", "good yes is it"),
                            (2, "rent", "is it paid"),
                        ]
                    ),
                    make_case([(4, "rent", "rent is due"), (4, "rent", "as rent is due")]),
                ],
                "Sort the indices by date only. Store each result at its original index.",
            ),
            Stage(
                "a quote of a quote",
                [
                    make_case(
                        [
                            (1, "rent", "it is paid"),
                            (2, "rent", "yes it is paid"),
                            (3, "rent", "good yes it is paid"),
                        ]
                    )
                ],
                "Remember the n-grams that a message had before you removed its quotes.",
            ),
            Stage(
                "both rules together",
                [
                    make_case(
                        [
                            *SIGNED_MESSAGES,
                            (4, "tax", "send best wishes today"),
                            (5, "tax", "ok send today"),
                        ]
                    )
                ],
                "Make the n-grams of step 2 from the tokens that remain after step 1.",
            ),
        ],
        forbidden=["drop_boilerplate", "drop_repeats", "clean_mail"],
        mistakes=[
            Mistake(
                lambda records, n, limit: get_token_lists(remove_boilerplate(records, n, limit)),
                "You remove only the boilerplate. Step 2 is missing.",
            ),
            Mistake(
                lambda records, n, limit: get_token_lists(remove_quotes(records, n)),
                "The boilerplate stays in its first message. Remove it from all messages, before "
                "you look for quotes.",
            ),
            Mistake(lambda records, n, limit: clean_records(records, n, limit - 1), NOT_MORE_THAN),
            Mistake(
                lambda records, n, limit: clean_records(
                    [(date, str(index), tokens) for index, (date, _, tokens) in enumerate(records)],
                    n,
                    limit,
                ),
                COUNTS_MESSAGES,
            ),
            Mistake(
                lambda records, n, limit: clean_records(
                    [(0, subject, tokens) for _, subject, tokens in records], n, limit
                ),
                "You process the messages in the order of `records`. Use the order of their dates.",
            ),
            Mistake(
                lambda records, n, limit: clean_records(
                    sorted(records, key=itemgetter(0)), n, limit
                ),
                "Your results are in the order of the dates. Return them in the order of "
                "`records`.",
            ),
            Mistake(
                lambda records, n, limit: get_token_lists(
                    remove_quotes(remove_boilerplate(records, n, limit), n, record_remaining=True)
                ),
                "You remember a message's n-grams after removing its quotes. Remember those that "
                "it had after step 1.",
            ),
        ],
        hints=[
            "First write a function that removes a set of n-grams from one token list. Both rules"
            " use it.",
            "For step 2, loop over `sorted(range(len(records)), key=lambda index: "
            "records[index][0])`, and keep a set of the n-grams seen so far.",
        ],
        success_message="You have written the two main steps of cleaning mail.",
    ),
}
