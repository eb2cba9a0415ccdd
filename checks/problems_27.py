"""Problem generators for lesson 27: cleaning mail and naming its clusters."""

import numpy as np

from mlcourse.problems import (
    Kind,
    Problem,
    create_choice_problem,
    create_number_problem,
    format_table,
    format_vector,
    register_generator,
)

SUBJECTS = ["Budget", "Travel", "Hiring", "Battery", "Invoice", "Warehouse", "Software", "Lunch"]
WORDS = ["bike", "cost", "date", "file", "list", "news", "note", "plan", "room", "sale", "team"]


def count_remaining_tokens(bodies: list[list[str]], n: int) -> list[int]:
    """For each body, the number of tokens outside every n-gram of the bodies before it."""
    seen: set[tuple[str, ...]] = set()
    counts = []
    for tokens in bodies:
        ngrams = [tuple(tokens[start : start + n]) for start in range(len(tokens) - n + 1)]
        covered: set[int] = set()
        for start, ngram in enumerate(ngrams):
            if ngram in seen:
                covered.update(range(start, start + n))
        counts.append(len(tokens) - len(covered))
        seen.update(ngrams)
    return counts


@register_generator(Kind.BY_HAND, "The score of a term for a cluster")
def generate_term_score(rng: np.random.Generator) -> Problem:
    labels = rng.permutation([1, 1, 1, 1, 2, 2, 2, 3, 3])
    cluster = rng.integers(1, 4)
    weights = rng.integers(0, 10, size=9) / 10
    inside, outside = weights[labels == cluster], weights[labels != cluster]
    score = inside.mean() - outside.mean()
    return create_number_problem(
        "The table shows the weight of one term in each of nine messages."
        + format_table(["Cluster", "Weight"], zip(labels, weights))
        + f"To name a cluster, we compare a term's mean weight inside the cluster with its mean "
        f"weight outside. What is this term's score for cluster **{cluster}**?",
        score,
        decimals=3,
        mistakes=[
            (inside.mean(), "This is the mean inside the cluster. Subtract the mean outside."),
            (
                inside.mean() - weights.mean(),
                "You subtract the mean of all the messages. Use only the messages outside the "
                "cluster.",
            ),
            (-score, "The sign is wrong. The score is the mean inside minus the mean outside."),
            (
                inside.mean() / outside.mean(),
                "This is the ratio of the two means. The score is their difference.",
            ),
        ],
        explanation=f"The {len(inside)} messages inside have the mean {inside.mean():.4f}. The "
        f"{len(outside)} messages outside have the mean {outside.mean():.4f}. The score is the "
        f"difference, {score:.3f}.",
    )


@register_generator(Kind.DATA, "Remove the text of earlier messages")
def generate_remaining_tokens(rng: np.random.Generator) -> Problem:
    n = int(rng.integers(3, 7))
    bodies: list[list[str]] = []
    for index in range(7):
        tokens = rng.choice(WORDS, size=rng.integers(8, 16)).tolist()
        if index:
            tokens += bodies[rng.integers(index)][-rng.integers(2, 13) :]
        bodies.append(tokens)
    order = rng.permutation(7)
    days = np.sort(rng.choice(np.arange(1, 29), size=7, replace=False))
    stored = [bodies[index] for index in order]
    counts = count_remaining_tokens(bodies, n)
    # The total hardly depends on the order, so the question is about the later messages.
    answer, token_count = sum(counts[3:]), sum(map(len, bodies[3:]))
    in_stored_order = np.array(count_remaining_tokens(stored, n))[order >= 3].sum()
    return create_number_problem(
        f"`bodies` holds seven generated messages, and `days` holds the day of the month on which "
        f"each was sent. Spaces separate the tokens. From each message, remove every token that "
        f"is part of a {n}-gram that occurs in an earlier message. Always compare with the "
        f"complete text of the earlier messages. How many tokens remain in the **four newest** "
        f"messages together?",
        answer,
        decimals=0,
        mistakes=[
            (in_stored_order, "The messages are not stored in order of time. Sort them by `days`."),
            (
                token_count - answer,
                "This is the number of removed tokens. Count those that remain.",
            ),
            (sum(counts), "This counts all seven messages. Count only the four newest."),
        ],
        explanation=f"Go from the oldest message to the newest. Mark the tokens of each {n}-gram "
        f"that you have seen, and then remember this message's {n}-grams. The numbers of "
        f"remaining tokens are {format_vector(counts)}. The last four add up to {answer}.",
        data={"bodies": [" ".join(tokens) for tokens in stored], "days": days[order]},
        solution_code='texts = [f" {bodies[index]} " for index in np.argsort(days)]\n'
        "answer = 0\n"
        "for index in range(3, 7):\n"
        "    tokens = texts[index].split()\n"
        "    is_kept = np.ones(len(tokens), dtype=bool)\n"
        f"    for start in range(len(tokens) - {n - 1}):\n"
        f'        ngram = " ".join(tokens[start : start + {n}])\n'
        '        if any(f" {ngram} " in earlier for earlier in texts[:index]):\n'
        f"            is_kept[start : start + {n}] = False\n"
        "    answer += is_kept.sum()",
    )


@register_generator(Kind.CONCEPT, "Which 6-gram is boilerplate?")
def generate_boilerplate_choice(rng: np.random.Generator) -> Problem:
    max_subjects = rng.integers(2, 5)
    subject_counts = rng.permutation([max_subjects + 1, max_subjects, max_subjects - 1, 1])
    rows, options = [], []
    for number, subject_count in enumerate(subject_counts, start=1):
        subjects = rng.choice(SUBJECTS, size=subject_count, replace=False).tolist()
        reply_count = max_subjects + rng.integers(1, 4) - subject_count
        replies = [rng.choice(["Re: ", "Fwd: "]) + rng.choice(subjects) for _ in range(reply_count)]
        rows.append([number, ", ".join(rng.permutation(subjects + replies))])
        options.append(
            (
                f"6-gram {number}",
                f'Without "Re:" and "Fwd:", its number of different subjects is {subject_count}. '
                f"Boilerplate needs more than {max_subjects}.",
            )
        )
    correct, _ = options.pop(subject_counts.argmax())
    return create_choice_problem(
        rng,
        "For each of four 6-grams, the table lists the subject line of every message that "
        "contains it."
        + format_table(["6-gram", "Subject lines"], rows)
        + f"Apply the lesson's rule with `max_subjects = {max_subjects}`. Which 6-gram is "
        f"boilerplate?",
        correct,
        wrong=options,
        explanation=f'Remove "Re:" and "Fwd:", because a conversation has only one subject. The '
        f"numbers of different subjects are then {format_vector(subject_counts)}. Only {correct} "
        f"has more than {max_subjects}. The number of messages does not matter.",
    )
