"""Checks for lesson 29: conclusions from a biased sample. None needs Enron's mail."""

from collections import Counter
from collections.abc import Iterable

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


def compute_row_fractions(counts: np.ndarray) -> np.ndarray:
    return counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)


def find_peak_periods(counts: np.ndarray, fewest: int) -> np.ndarray:
    is_busy = counts.sum(axis=1, keepdims=True) >= fewest
    return np.where(is_busy, compute_row_fractions(counts), -1).argmax(axis=0)


def select_documents(marks: list[tuple[str, str]], wanted: list[str]) -> list[str]:
    return [document for document, label in marks if label in wanted]


def compute_labelled_fraction(
    members: list[str], marks: list[tuple[str, str]], wanted: list[str]
) -> float:
    return len(set(members) & set(select_documents(marks, wanted))) / len(members)


def count_by_sender(senders: np.ndarray, labels: np.ndarray, k: int) -> np.ndarray:
    return np.array([np.bincount(labels[senders == name], minlength=k) for name in set(senders)])


def compute_weighted_fractions(senders: np.ndarray, labels: np.ndarray, k: int) -> np.ndarray:
    return compute_row_fractions(count_by_sender(senders, labels, k)).mean(axis=0)


def compute_sender_fractions(senders: np.ndarray, labels: np.ndarray, k: int) -> np.ndarray:
    writers = (count_by_sender(senders, labels, k) > 0).sum(axis=0)
    return writers / writers.sum()


def compute_enrichments(
    topic_by_document: dict[str, int], annotations: list[tuple[str, str]], label: str
) -> dict[int, float]:
    assigned = {document: topic for document, topic in topic_by_document.items() if topic != -1}
    return divide_fractions(assigned, set(select_documents(annotations, [label])))


def divide_fractions(
    topic_by_document: dict[str, int], labelled: Iterable[str]
) -> dict[int, float]:
    """Return each topic's enrichment. A document counts once for each occurrence in `labelled`."""
    sizes = Counter(topic_by_document.values())
    counts = Counter(topic_by_document[name] for name in labelled if name in topic_by_document)
    overall = counts.total() / sizes.total()
    return {topic: counts[topic] / size / overall for topic, size in sizes.items()}


def drop_unassigned(values: dict[int, float]) -> dict[int, float]:
    return {topic: value for topic, value in values.items() if topic != -1}


TOPICS = {"a": 1, "b": 1, "c": 2, "d": 2, "e": 2}
ANNOTATIONS = [("a", "law"), ("b", "jobs"), ("c", "law"), ("d", "jobs"), ("e", "jobs")]
HAS_LABEL = np.array([1, 1, 0, 0, 1, 0, 0, 0, 0, 1], dtype=bool)

TURNS: dict[str, Exercise] = {
    "29.T1": FunctionExercise(
        reference=lambda has_label, is_member: has_label[is_member].mean() / has_label.mean(),
        cases=[(HAS_LABEL, np.isin(range(10), rows)) for rows in ([0, 1, 2], [2, 3, 4, 5, 6])],
        forbidden=["compute_enrichment"],
        mistakes=[
            Mistake(
                lambda has, member: has[member].mean(),
                "This is the fraction within the topic. Divide it by the fraction in all messages.",
            ),
            Mistake(
                lambda has, member: has[member].mean() / has[~member].mean(),
                "You compare with the messages outside the topic. Compare with all messages.",
            ),
            Mistake(
                lambda has, member: has.mean() / has[member].mean(),
                "The ratio is inverted. Divide by the fraction in all messages.",
            ),
            Mistake(
                lambda has, member: has[member].sum() / has.sum(),
                "You divide two counts. Both must be fractions: take the `mean` of "
                "`has_label[is_member]`, and of `has_label`.",
            ),
            Mistake(
                lambda has, member: member.mean() / has.mean(),
                "`is_member.mean()` is the relative size of the topic. Use `is_member` to select "
                "values of `has_label`.",
            ),
            Mistake(
                lambda has, member: member[has].mean() / has.mean(),
                "The masks are exchanged in the numerator. Select the topic's messages: "
                "`has_label[is_member]`.",
            ),
        ],
        hints=[
            "`has_label[is_member]` keeps only the values for the topic's messages.",
            "The mean of a mask is a fraction. You need two means.",
        ],
        success_message="An enrichment above 1 means that the label is more frequent in the topic.",
    ),
    "29.T2": FunctionExercise(
        reference=compute_row_fractions,
        cases=[(np.array([[10, 30], [6, 2]]),), (np.array([[5, 0, 15], [20, 20, 40]]),)],
        forbidden=["compute_fractions", "normalize"],
        allow_loops=False,
        mistakes=[
            Mistake(
                lambda counts: counts / counts.sum(axis=0),
                "You divide by the total of each topic. Divide by the total of each quarter: "
                "`axis=1`.",
            ),
            Mistake(
                lambda counts: counts / counts.sum(axis=1),
                "Broadcasting treats your totals as a row. Add `keepdims=True` to make them a "
                "column.",
            ),
            Mistake(
                lambda counts: counts / counts.sum(),
                "You divide by the total of all quarters. Each row needs its own total.",
            ),
            Mistake(
                lambda counts: 100 * compute_row_fractions(counts),
                "These are percentages. Return fractions, with the sum 1 in each row.",
            ),
        ],
        hints=[
            "Each row must be divided by its own sum, as for a transition matrix.",
            "`counts.sum(axis=1, keepdims=True)` is a column with the total of each row.",
        ],
        success_message="Now quarters with different amounts of mail can be compared.",
    ),
}

EXERCISES: dict[str, Exercise] = {
    "29.1": ValueExercise(
        expected=[4.0, 1.2],
        mistakes=[
            Mistake(
                [0.3, 0.09],
                "These are the fractions within the topics. Divide each by the overall fraction.",
            ),
            Mistake(
                [30, 9],
                "These are the fractions within the topics. Divide each by the overall fraction.",
            ),
            Mistake(
                [24 / 90, 0.4],
                "This is the fraction of the labelled messages that is in each topic. Start from "
                "the fraction of the topic that has the label.",
            ),
            Mistake([0.25, 1 / 1.2], "The ratio is inverted. Divide by the overall fraction."),
            Mistake(
                [5.09, 1.33],
                "You compare with the messages outside the topic. Compare with all of them.",
            ),
            Mistake([1.2, 4.0], "Check the order: A first."),
        ],
        tolerance=0.02,
        item_names=["the enrichment of A", "the enrichment of B"],
        hints=[
            "You need three fractions: one for A, one for B and one for all the messages.",
            "The overall fraction is 90 / 1,200. Divide each topic's fraction by it.",
        ],
        success_message="Enrichment does not depend on the size of the topic.",
    ),
    "29.2": FunctionExercise(
        reference=find_peak_periods,
        cases=[
            (np.array([[30, 70], [20, 20], [1, 0]]), 10),
            (np.array([[0, 2, 0], [5, 3, 2], [40, 20, 40], [6, 20, 4]]), 10),
            (np.array([[0, 0], [3, 9], [8, 8], [4, 4], [2, 1]]), 5),
            (np.array([[1, 1], [9, 0], [7, 0]]), 5),  # a topic that only a thin period has
        ],
        mistakes=[
            Mistake(
                lambda counts, fewest: counts.argmax(axis=0),
                "This is the period with the most messages on the topic. Compare fractions of "
                "each period's total.",
            ),
            Mistake(
                lambda counts, fewest: compute_row_fractions(counts).argmax(axis=0),
                "You chose a period with too few messages. Exclude those periods.",
            ),
            Mistake(
                lambda counts, fewest: find_peak_periods(counts[counts.sum(axis=1) >= fewest], 0),
                "Removing the small periods changes the indices of the others. Return indices of "
                "the original array.",
            ),
            Mistake(
                lambda counts, fewest: find_peak_periods(counts, fewest + 1),
                "A period with exactly `fewest` messages counts.",
            ),
            Mistake(
                lambda counts, fewest: np.argmax(
                    compute_row_fractions(counts) * (counts.sum(axis=1, keepdims=True) >= fewest),
                    axis=0,
                ),
                "A small period with the value 0 can still be first in a tie at 0. Give it a "
                "negative value.",
            ),
            Mistake(
                lambda counts, fewest: len(counts) - 1 - find_peak_periods(counts[::-1], fewest),
                "In a tie you take the latest period. Take the earliest.",
            ),
            Mistake(
                lambda counts, fewest: np.argmax(
                    np.where(counts.sum(axis=1, keepdims=True) >= fewest, counts, -1), axis=0
                ),
                "You exclude the small periods, but you compare counts. Compare fractions.",
            ),
            Mistake(
                lambda counts, fewest: np.where(
                    counts >= fewest, compute_row_fractions(counts), -1
                ).argmax(axis=0),
                "`fewest` applies to a period's total, not to one topic's count.",
            ),
        ],
        hints=[
            "Divide each row by its total. Then make sure that a row with a small total can never"
            " be the maximum.",
            "Keep the small periods, but give them the value −1. Then use `argmax(axis=0)`. "
            "`np.maximum(totals, 1)` avoids a division by 0.",
        ],
        success_message="Counts depend on the size of the sample, and fractions of very few "
        "messages are unreliable.",
    ),
    "29.3": FunctionExercise(
        reference=compute_labelled_fraction,
        cases=[
            (["a", "b"], [("a", "law"), ("a", "politics"), ("b", "travel")], ["law", "politics"]),
            (
                ["a", "b", "c", "d", "e"],
                [("a", "law"), ("b", "jobs"), ("b", "law"), ("a", "travel"), ("z", "law")],
                ["law", "jobs"],
            ),
            (["p", "q", "r"], [("p", "jobs"), ("q", "law"), ("q", "law"), ("r", "law")], ["law"]),
            (["p"], [("q", "law"), ("p", "jobs")], ["law"]),
        ],
        mistakes=[
            Mistake(
                lambda members, marks, wanted: (
                    sum(name in members for name in select_documents(marks, wanted)) / len(members)
                ),
                "The bug is still there. A message with two labels from `wanted` counts twice.",
            ),
            Mistake(
                lambda members, marks, wanted: (
                    len(set(select_documents(marks, wanted)) & set(members)) / len(marks)
                ),
                "You divide by the number of pairs in `marks`. Divide by the number of `members`.",
            ),
            Mistake(
                lambda members, marks, wanted: (
                    len(set(select_documents(marks, wanted))) / len(members)
                ),
                "Each message now counts once, but you also count messages that are not in "
                "`members`.",
            ),
            Mistake(
                lambda members, marks, wanted: (
                    sum(dict(marks).get(name) in wanted for name in members) / len(members)
                ),
                "A dictionary keeps only the last label of each message. An earlier label can be "
                "in `wanted`.",
            ),
            Mistake(
                lambda members, marks, wanted: (
                    sum(name in members for name in select_documents(list(set(marks)), wanted))
                    / len(members)
                ),
                "A set of pairs still holds a message once for each label. Collect documents.",
            ),
            Mistake(
                lambda members, marks, wanted: (
                    len(set(members) & set(select_documents(marks, wanted)))
                    / len(set(members) & set(dict(marks)))
                ),
                "A member with no label at all is still a member. Divide by all of them.",
            ),
        ],
        hints=[
            "What does one item of `marks` represent? What must you count?",
            "Make a set of the documents that have a label from `wanted`. Then count the members "
            "that are in it.",
        ],
        success_message="Before you count rows, check what one row represents.",
    ),
    "29.4": ValueExercise(
        expected=[9, 3],
        item_names=["the count for the coordinator", "the count for the chief executive"],
        mistakes=[
            Mistake(
                [9, 24], "The second count comes from all the company's mail. Use only his mailbox."
            ),
            Mistake(
                [9, 1],
                "You kept only the deliveries to or from him. A message in his mailbox also shows"
                " its other recipients. Keep all its deliveries.",
            ),
            Mistake([3, 9], "Check the order: the owner of the mailbox first."),
            Mistake(
                [0, 1],
                "This is only the mail that he sent. His mailbox also holds the mail that he "
                "received.",
            ),
            Mistake(
                [9, 2],
                "This is only the mail that he received. His mailbox also holds the mail that he "
                "sent.",
            ),
            Mistake([85, 59], "These are numbers of deliveries. Count the different senders."),
        ],
        hints=[
            "First find the documents that he sent or received. Then keep every delivery of those.",
            "Select the documents whose sender or recipient is the coordinator. Keep their rows "
            "with `edges['document'].isin(...)`. Then read the column `senders` of `influence`.",
        ],
        success_message="The owner of a collected mailbox seems more important than other people.",
    ),
    "29.5": FunctionExercise(
        reference=compute_weighted_fractions,
        cases=[
            (np.array(["ann", "ann", "ann", "bo"]), np.array([0, 0, 0, 1]), 2),
            (np.array(["bo", "ann", "bo", "cy", "bo", "bo"]), np.array([0, 1, 0, 1, 2, 0]), 3),
            (np.array(["ann", "bo", "ann"]), np.array([0, 2, 2]), 4),
        ],
        mistakes=[
            Mistake(
                lambda senders, labels, k: np.bincount(labels, minlength=k) / len(labels),
                "This gives each message the same weight. Give each sender the same total weight.",
            ),
            Mistake(
                lambda senders, labels, k: (
                    compute_weighted_fractions(senders, labels, k) * len(set(senders))
                ),
                "These are the total weights. Divide them so that their sum is 1.",
            ),
            Mistake(
                compute_sender_fractions,
                "This gives a sender the weight 1 in each of their topics. Each sender has a "
                "total weight of 1.",
            ),
            Mistake(
                lambda senders, labels, k: compute_weighted_fractions(
                    senders, labels, labels.max() + 1
                ),
                "A topic with no message still needs the value 0. Return `k` fractions.",
            ),
            Mistake(
                lambda senders, labels, k: compute_weighted_fractions(senders, labels, k)[
                    np.unique(labels)
                ],
                "Your result omits the topics that have no message. Each needs the value 0.",
            ),
        ],
        hints=[
            "Compute the fraction of each topic in one sender's mail. How do you combine the "
            "results of all senders?",
            "For each name in `np.unique(senders)`, apply `np.bincount(..., minlength=k)` to "
            "their labels, and divide by their number of messages. Take the mean of the results.",
        ],
        success_message="Weights reduce the effect of a frequent sender. They cannot add a "
        "missing one.",
    ),
    "29.6": ChoiceExercise(
        correct="c",
        wrong={
            "a": "That follows only if the amount of other mail stayed the same. Did it?",
            "b": "The fraction did fall by half. But do the two months contain mail from the same"
            " people?",
            "d": "The clustering did not use the dates. These counts say nothing about the "
            "quality of the topic.",
        },
        hints=[
            "Compute the topic's fraction in each month.",
            "Then ask what else changed between the months, and whose mail the new messages are.",
        ],
        success_message="A change over time is meaningful only if the sample is always collected "
        "in the same way.",
    ),
    "29.7": ChoiceExercise(
        correct="a",
        wrong={
            "b": "Suppose that there are five such messages among 50,000. Would k-means give them"
            " their own centre?",
            "c": "With 200 topics, the mean size is still 250 messages. Would so many messages "
            "discuss illegal payments?",
            "d": "Cleaning removes text that is repeated in many messages, not text that is rare.",
        },
        hints=[
            "What must be true of a subject for it to become a cluster?",
            "Imagine the mailbox with a few such messages, and without them. Would the topics "
            "differ?",
        ],
        success_message="If a test gives the same result in both cases, it is not evidence for "
        "either.",
    ),
    "29.8": ChoiceExercise(
        correct="d",
        wrong={
            "a": "A colleague can often identify the sender from the words and the date.",
            "b": "Why did the lesson filter the terms before it printed them?",
            "c": "If only one person has a job title, the title identifies that person.",
        },
        hints=[
            "For each option, ask whether a colleague could identify a person from it.",
            "A message, a list of terms and a job title can each identify one person.",
        ],
        success_message="Publish results that describe many people together, and read them first.",
    ),
    "29.9": MethodExercise(
        reference=compute_enrichments,
        stages=[
            Stage(
                "one label for each document",
                [(TOPICS, ANNOTATIONS, "law"), (TOPICS, ANNOTATIONS, "jobs")],
                "Divide the fraction of each topic that has `label` by the fraction of all "
                "documents that have it.",
            ),
            Stage(
                "several labels, and repeated pairs",
                [(TOPICS, [*ANNOTATIONS, ("a", "law"), ("c", "jobs")], "law")],
                "Make a set of the documents that have `label`, so that each counts once. Divide "
                "by numbers of documents, and not of annotations.",
            ),
            Stage(
                "documents and topics without a label",
                [(TOPICS | {"f": 1, "g": 3}, ANNOTATIONS, "law")],
                "Take the documents and the topics from `topic_by_document`. A topic can have the"
                " enrichment 0.",
            ),
            Stage(
                "unknown documents",
                [(TOPICS, [*ANNOTATIONS, ("z", "law")], "law")],
                "Count only the documents that are keys of `topic_by_document`.",
            ),
            Stage(
                "documents without a topic",
                [(TOPICS | {"f": -1, "g": -1}, [*ANNOTATIONS, ("f", "law")], "law")],
                "Remove the documents with the topic −1 before you compute any fraction.",
            ),
        ],
        mistakes=[
            Mistake(
                lambda topics, pairs, label: divide_fractions(
                    topics, set(select_documents(pairs, [label]))
                ),
                "You treat −1 as a topic. Remove those documents first.",
            ),
            Mistake(
                lambda topics, pairs, label: drop_unassigned(
                    divide_fractions(topics, set(select_documents(pairs, [label])))
                ),
                "Your overall fraction includes the documents with the topic −1. Exclude them.",
            ),
            Mistake(
                lambda topics, pairs, label: drop_unassigned(
                    divide_fractions(
                        {name: topic for name, topic in topics.items() if topic != -1},
                        select_documents(pairs, [label]),
                    )
                ),
                "A repeated pair counts twice. Count each document once.",
            ),
            Mistake(
                lambda topics, pairs, label: compute_enrichments(
                    topics, list(dict(pairs).items()), label
                ),
                "A dictionary keeps only the last label of each document. Use a set of the "
                "documents that have `label`.",
            ),
        ],
        hints=[
            "First make the set of the documents that have `label`. Then remove the documents "
            "with the topic −1.",
            "Make two arrays with one value for each remaining document: its topic, and whether "
            "it has the label. Then use the lesson's formula for each topic.",
        ],
        success_message="You can now compare any clustering with any table of labels.",
    ),
}
