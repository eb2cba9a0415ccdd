"""Write an analysis as an HTML page and as CSV files."""

import os
import re
from collections import UserString, defaultdict
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from course_lib.distance import pairwise
from course_lib.files import format_csv, write_outputs
from course_lib.rendering import render_page
from course_lib.topics.analysis import Analysis
from course_lib.topics.charts import compute_map, find_main_span, timeline
from course_lib.topics.excerpts import mask_numbers, select_examples
from course_lib.topics.naming import MAX_MIXED_COVERAGE

PEOPLE_COUNT, PEOPLE_PER_TOPIC = 20, 3
SIGNED_NUMBER = re.compile(r"[-+][\d.,]+(?:[eE][-+]?\d+|%)?")


def write_report(
    analysis: Analysis, folder: str | os.PathLike[str], name: str = "the mail"
) -> Path:
    """Write report.html and the CSV files to the directory `folder`, and return the page's path.

    `name` describes the input in the title. If a file there is not an unchanged earlier result,
    it is kept, the new file gets a numbered name, and a line is printed.
    """
    table = analysis.topics.table
    tables = {
        "topics.csv": table[["size"]]
        .assign(
            terms=table["terms"].map("; ".join),
            title=table.index.map(analysis.format_title),
            coverage=table["coverage"].round(3),
        )
        .reset_index(),
        "documents.csv": _tabulate_documents(analysis),
    }
    if analysis.people is not None:
        tables["people.csv"] = analysis.people.reset_index()
    files = {"report.html": report_page(analysis, name)}
    for file_name, rows in tables.items():
        files[file_name] = format_csv(rows.columns, rows.to_numpy(object, na_value=None).tolist())
    outputs = write_outputs(Path(folder), files, "topics")
    for message in outputs.messages:
        print(message)
    return outputs.paths["report.html"]


def report_page(analysis: Analysis, name: str = "the mail") -> str:
    """Return the report as one self-contained HTML page."""
    messages, topics = analysis.messages, analysis.topics
    dates = messages["date"].where(topics.assigned)
    circles = compute_map(topics.centres, topics.table["size"].to_numpy())
    margins = np.maximum(circles[:, 2:], 0.05) + 0.01
    corner = (circles[:, :2] - margins).min(axis=0)
    distances = pairwise(topics.centres, metric="cosine") + np.diag([np.inf] * len(circles))
    examples = select_examples(analysis)
    cards = {
        topic: row.to_dict()
        | {
            "number": topic,
            "name": analysis.format_title(topic),
            "is_mixed": row["coverage"] <= MAX_MIXED_COVERAGE,
            "nearest": distances[topic - 1].argmin() + 1,
            "examples": examples[topic],
            "people": _rank_people(analysis, topic),
        }
        for topic, row in topics.table.iterrows()
    }
    return render_page(
        "topics.html",
        name=name,
        analysis=analysis,
        noun="message" if analysis.is_mail else "text",
        topics=cards,
        dates=dates.dropna(),
        main_span=find_main_span(dates) if dates.count() else None,
        timeline=timeline(dates, topics.labels),
        circles=(1000 * circles).round(1).tolist(),
        view_box=(1000 * np.r_[corner, (circles[:, :2] + margins).max(axis=0) - corner]).round(),
        people=_rank_people(analysis, None),
        display_names=dict(zip(messages["sender"].tolist(), messages["sender_name"].tolist())),
        sender_counts={topic: part["senders"] for topic, part in analysis.people_by_topic.items()},
        mask_numbers=mask_numbers,
    )


def _tabulate_documents(analysis: Analysis) -> pd.DataFrame:
    """Return the rows of documents.csv, which suffice to recompute counts and ranks."""
    messages = analysis.messages
    if columns := messages.attrs.get("columns"):
        table = pd.DataFrame(messages["row"].tolist(), messages.index, columns)
        # `format_csv` would escape the string "-1.5" as a formula, but it ignores other types.
        table = table.map(lambda cell: UserString(cell) if SIGNED_NUMBER.fullmatch(cell) else cell)
        name = "topic"
        while name in columns:
            name = f"found_{name}"
        return table.assign(**{name: messages["topic"]})
    table = messages[["document", "topic"]]
    if not analysis.is_mail:
        return table
    recipients = defaultdict(list)
    for document, recipient in analysis.edges[["document", "recipient"]].to_numpy().tolist():
        recipients[document].append(recipient)
    return table.assign(
        date=messages["date"].dt.tz_localize(None).dt.as_unit("s").astype(str),
        sender=messages["sender"],
        recipients=["; ".join(recipients[document]) for document in table["document"].tolist()],
    ).join(messages[["copies", "damaged", "bad_addresses"]])


def _rank_people(analysis: Analysis, topic: int | None) -> dict[str, Any]:
    """Rank recipients by their senders, or authors by their texts, overall or within `topic`."""
    if analysis.is_mail:
        people = analysis.people_by_topic.get(topic) if topic else analysis.people
        counts = pd.Series(dtype=int) if people is None else people["senders"]
    else:
        authors = analysis.messages["sender"]
        counts = (authors[analysis.topics.labels == topic] if topic else authors).value_counts()
    counts = counts[(counts > 0) & (counts.index != "")]
    limit = PEOPLE_PER_TOPIC if topic else PEOPLE_COUNT
    # A tie that extends past `limit` is only counted, because any selection from it is arbitrary.
    cutoff = counts.iloc[limit] if len(counts) > limit else 0
    top_counts = counts[counts > cutoff].to_dict()
    tie_size = (counts == cutoff).sum() if len(top_counts) < limit else 0
    return {"counts": top_counts, "tie_size": tie_size, "tie_count": cutoff}
