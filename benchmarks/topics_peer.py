"""Topics and a ranking of people as one would script them with the usual tools.

python -m benchmarks.topics_peer ARCHIVE_OR_MBOX N_TOPICS OUT
"""

import csv
import email
import mailbox
import sys
import tarfile
from collections.abc import Iterable, Iterator
from email.message import Message
from email.utils import getaddresses, parseaddr
from pathlib import Path
from typing import Any

import networkx
from sklearn.cluster import KMeans
from sklearn.feature_extraction.text import TfidfVectorizer


def iterate_messages(path: Path) -> Iterator[tuple[str, Message]]:
    if path.suffix == ".mbox":
        for number, message in enumerate(mailbox.mbox(path, create=False), start=1):
            yield f"{path.name}#{number}", message
        return
    with tarfile.open(path, "r|*") as archive:
        for member in archive:
            if member.isfile() and (file := archive.extractfile(member)):
                yield member.name, email.message_from_bytes(file.read())


def extract_body(message: Message) -> str:
    parts = [part for part in message.walk() if part.get_content_maintype() == "text"]
    content = parts[0].get_payload(decode=True) if parts else b""
    return content.decode(errors="replace") if isinstance(content, bytes) else ""


def write_csv(path: Path, header: list[str], rows: Iterable[Iterable[Any]]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([header, *rows])


def main(path: Path, n_topics: int, output_directory: Path) -> None:
    texts, seen, graph = {}, set(), networkx.DiGraph()
    for name, message in iterate_messages(path):
        sender = parseaddr(str(message["From"]))[1].lower()
        text = f"{message['Subject']}\n{extract_body(message)}"
        if (key := (sender, str(message["Date"]), text)) in seen:
            continue
        seen.add(key)
        texts[name] = text
        recipients = getaddresses([str(message.get(header, "")) for header in ("To", "Cc")])
        graph.add_edges_from((sender, address.lower()) for _, address in recipients if address)

    vectorizer = TfidfVectorizer(stop_words="english", min_df=5, max_df=0.5, sublinear_tf=True)
    model = KMeans(n_topics, random_state=0).fit(vectorizer.fit_transform(texts.values()))
    terms = vectorizer.get_feature_names_out()[(-model.cluster_centers_).argsort()[:, :10]]
    ranks = networkx.pagerank(graph)

    output_directory.mkdir(exist_ok=True)
    write_csv(output_directory / "topics.csv", ["topic", "terms"], enumerate(map("; ".join, terms)))
    write_csv(output_directory / "documents.csv", ["document", "topic"], zip(texts, model.labels_))
    people = sorted(ranks.items(), key=lambda person: -person[1])
    write_csv(output_directory / "people.csv", ["address", "influence"], people)


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]), Path(sys.argv[3]))
