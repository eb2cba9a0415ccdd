"""Problem generators for lesson 29: enrichment, and topics over time."""

import numpy as np

from mlcourse.problems import (
    Kind,
    Problem,
    create_choice_problem,
    create_number_problem,
    format_table,
    register_generator,
)

# Keyed by whether the topic's count rises, and whether its fraction rises.
TREND_OPTIONS = {
    (True, True): "Its count rises, and its fraction of the mail rises.",
    (True, False): "Its count rises, and its fraction of the mail falls.",
    (False, True): "Its count falls, and its fraction of the mail rises.",
    (False, False): "Its count falls, and its fraction of the mail falls.",
}


@register_generator(Kind.BY_HAND, "The enrichment of a label")
def generate_enrichment(rng: np.random.Generator) -> Problem:
    with_label, without_label = rng.integers(5, 60, size=3), rng.integers(20, 250, size=3)
    sizes, index = with_label + without_label, rng.integers(3)
    count, size, label_total, total = with_label[index], sizes[index], with_label.sum(), sizes.sum()
    inside, overall = count / size, label_total / total
    return create_number_problem(
        "An invented mailbox has three topics. People gave some of its messages a label."
        + format_table(
            ["Topic", "With the label", "Without the label"],
            zip([1, 2, 3], with_label, without_label),
        )
        + f"What is the enrichment of the label in topic **{index + 1}**?",
        inside / overall,
        decimals=2,
        mistakes=[
            (
                inside,
                "This is the fraction in the topic. Divide it by the fraction in all messages.",
            ),
            (overall / inside, "The ratio is reversed. The topic's fraction is the numerator."),
            (
                inside * (total - size) / (label_total - count),
                "You compare with the other topics. Compare with all the messages, including "
                "this topic.",
            ),
            (
                count / label_total,
                "This is the fraction of the labelled messages that are in the topic. Compare "
                "how frequent the label is in the topic and in all messages.",
            ),
        ],
        explanation=f"In the topic, {count} / {size} = {inside:.4f} of the messages have the "
        f"label. In all the messages, the fraction is {label_total} / {total} = {overall:.4f}. "
        f"The enrichment is their ratio, {inside / overall:.2f}.",
    )


@register_generator(Kind.DATA, "A topic in one sender's mail")
def generate_sender_fraction(rng: np.random.Generator) -> Problem:
    senders, quarters = rng.integers(1, 4, size=150), rng.integers(1, 4, size=150)
    topics = 1 + rng.binomial(3, senders / 4)  # each sender has other frequent topics
    sender, quarter, topic = rng.integers(1, 4), rng.integers(1, 4), rng.integers(1, 5)
    is_sender, is_quarter, is_topic = senders == sender, quarters == quarter, topics == topic
    count, total = np.sum(is_sender & is_quarter & is_topic), np.sum(is_sender & is_quarter)
    return create_number_problem(
        f"`senders`, `quarters` and `topics` have one value for each generated message. A change "
        "of senders can change a topic's fraction. To exclude this cause, use only the mail of "
        f"sender {sender}. In quarter {quarter}, what fraction of this mail belongs to topic "
        f"{topic}? Give a number between 0 and 1.",
        count / total,
        decimals=3,
        mistakes=[
            (is_topic[is_quarter].mean(), f"This uses every sender. Keep only sender {sender}."),
            (
                count / is_quarter.sum(),
                "You divide by the messages of all the senders in this quarter. Divide by those "
                "of this sender.",
            ),
            (
                count / np.sum(is_sender & is_topic),
                "You divide by the total of the topic. Divide by the total of the quarter.",
            ),
        ],
        explanation=f"Sender {sender} wrote {total} messages in quarter {quarter}. Topic {topic} "
        f"has {count} of them, so the fraction is {count / total:.3f}.",
        data={"senders": senders, "quarters": quarters, "topics": topics},
        solution_code="import pandas as pd\n\n"
        f"is_sender = senders == {sender}\n"
        'fractions = pd.crosstab(quarters[is_sender], topics[is_sender], normalize="index")\n'
        f"answer = fractions.loc[{quarter}, {topic}]",
    )


@register_generator(Kind.CONCEPT, "A topic in two quarters")
def generate_trend(rng: np.random.Generator) -> Problem:
    count_rises, fraction_rises = trend = list(TREND_OPTIONS)[rng.integers(len(TREND_OPTIONS))]
    counts = np.array([rng.integers(20, 40), rng.integers(45, 90)])[:: 1 if count_rises else -1]
    fractions = np.array([rng.uniform(0.1, 0.2), rng.uniform(0.25, 0.4)])
    totals = np.round(counts / fractions[:: 1 if fraction_rises else -1]).astype(int)
    before, after = counts / totals
    count_message = f"The count goes from {counts[0]} to {counts[1]}."
    fraction_message = (
        f"The fraction goes from {counts[0]} / {totals[0]} = {before:.0%} to {counts[1]} / "
        f"{totals[1]} = {after:.0%}."
    )
    return create_choice_problem(
        rng,
        "The table counts the messages in an invented sample of mail."
        + format_table(
            ["Quarter", "Hiring", "All other topics"], zip(["Q1", "Q2"], counts, totals - counts)
        )
        + 'What happens to the topic "Hiring" from Q1 to Q2?',
        TREND_OPTIONS[trend],
        wrong=[
            (option, count_message if other[0] != count_rises else fraction_message)
            for other, option in TREND_OPTIONS.items()
            if other != trend
        ],
        explanation=f"{count_message} {fraction_message} Only the fraction corrects for how much "
        f"mail was collected in each quarter.",
    )
