"""Analyse a whole collection: clean it, find its topics and rank its addresses."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import pandas as pd

from course_lib.topics.clustering import has_peak
from course_lib.topics.model import Topics, find_topics, validate_topic_count
from course_lib.topics.naming import MAX_MIXED_COVERAGE
lazy from course_lib.mail import clean_mail, deliveries, influence
lazy from course_lib.mail.cleaning import strip_markdown


@dataclass(frozen=True, eq=False)
class Analysis:
    """The result of `analyse`.

    messages         the table from `read_mail`, with a column `topic` (missing if unassigned)
    topics           the result of `find_topics`
    people           `influence` over all the mail, highest first; None without deliveries
    people_by_topic  the same over each topic's mail, for the topics that have deliveries
    edges            the result of `deliveries`
    """

    messages: pd.DataFrame
    topics: Topics
    people: pd.DataFrame | None
    people_by_topic: dict[int, pd.DataFrame]
    seed: int
    edges: pd.DataFrame

    @property
    def is_mail(self) -> bool:
        return self.messages.attrs["kind"] == "mail"

    @property
    def counts(self) -> dict[str, int]:
        """The number of input items with each outcome. The counts add up to the input."""
        assigned_count = int(self.topics.assigned.sum())
        counts = {"assigned": assigned_count, "too short": len(self.messages) - assigned_count}
        for reason in ("copies", "unreadable", "oversized", "discarded", "other"):
            counts[reason] = self.messages.attrs["counts"].get(reason, 0)
        return counts

    def format_title(self, topic: int) -> str:
        """Return the topic's title terms or, if they cover too little of it, call it mixed."""
        row = self.topics.table.loc[topic]
        if row["coverage"] > MAX_MIXED_COVERAGE:
            return ", ".join(row["title"])
        return f"mixed ({', '.join([*row['terms'][:3], '…'])})"

    def describe_topic_count(self) -> str:
        count, scores = len(self.topics.table), self.topics.scores
        if scores is None:
            return f"The number of topics, {count}, was asked for."
        tried = f"from {scores.index[0]} to {scores.index[-1]}"
        if has_peak(scores):
            return (
                f"Of the numbers of topics {tried}, {count} is the fewest that separates them "
                f"within 5% of the best (silhouette {scores[count]:.2f}). Use --topics for another."
            )
        return (
            f"No number of topics {tried} stands out, so {count} is only one way to divide the "
            f"documents (silhouette {scores[count]:.2f}). Use --topics for another."
        )

    def describe_method(self) -> str:
        """Return a caution about the method, if one applies to these documents."""
        if self.topics.by_meaning:
            return "The topics were found by meaning, with a model that is for English only."
        if self.topics.is_sparse:
            return (
                "Most documents are very short, so their words alone may group them poorly. If "
                "they are in English, try --meaning, which downloads a model of 91 MB once."
            )
        return ""

    def summary(self) -> str:
        """Return the counts and the topics' titles as lines of text."""
        counts = ", ".join(f"{count:,} {name}" for name, count in self.counts.items() if count)
        lines = [f"Read {sum(self.counts.values()):,}: {counts}.", self.describe_topic_count()]
        for topic, size in self.topics.table["size"].items():
            lines.append(f"{topic:>3} {size:>7,}  {self.format_title(topic)}")
        if self.is_mail and self.people is None:
            lines.append("People are not ranked: no message names a recipient or answers another.")
        return "\n".join(filter(None, [*lines, self.describe_method()]))


def analyse(
    messages: pd.DataFrame,
    n_topics: int | None = None,
    seed: int = 0,
    progress: bool = False,
    *,
    meaning: bool = False,
) -> Analysis:
    """Clean the table from `read_mail` or `read_rows`, find its topics and rank its addresses."""
    if not isinstance(messages, pd.DataFrame) or "counts" not in messages.attrs:
        raise ValueError("messages must be the table from read_mail. For texts, use find_topics.")
    validate_topic_count(n_topics)
    documents, stop_words = clean_mail(messages, progress)
    if progress:
        print(f"Finding the topics of {len(messages):,} documents...", flush=True)
    # The encoder also reads numbers and punctuation. Cleaned mail exists only as tokens.
    is_plain = meaning and messages.attrs["kind"] == "text"
    texts = list(map(strip_markdown, messages["body"])) if is_plain else documents
    edges = deliveries(messages)
    with ThreadPoolExecutor(1) as pool:  # much of `find_topics` releases the GIL
        ranking = pool.submit(influence, edges)
        topics = find_topics(texts, n_topics, seed, stop_words, meaning=meaning, progress=progress)
    messages = messages.assign(topic=pd.array(topics.labels, "Int64"))
    messages["topic"] = messages["topic"].where(topics.assigned)
    labels = dict(zip(messages["document"].tolist(), topics.labels.tolist()))
    groups = edges.groupby(edges["document"].map(labels))
    people_by_topic = {int(topic): influence(part) for topic, part in groups if topic > 0}
    people = ranking.result() if len(edges) else None
    return Analysis(messages, topics, people, people_by_topic, seed, edges)
