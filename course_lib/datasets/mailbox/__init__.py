"""A generated mailbox whose topics and hierarchy are known (lessons 27 and 28)."""

import hashlib
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

lazy import pandas as pd

from course_lib.datasets.cache import get_cache_directory
from course_lib.datasets.mailbox.company import Company
from course_lib.datasets.mailbox.generator import Message, MessageGenerator
from course_lib.datasets.mailbox.mime import FORMS, format_mbox_entry
from course_lib.datasets.mailbox.templates import RandomSource
from course_lib.files import write_atomically
from course_lib.validation import validate_integer

FILE_NAME = "generated.mbox"


@dataclass(frozen=True, repr=False, eq=False)
class PracticeMailbox:
    """`path` is an mbox file, and the two tables hold its ground truth.

    `truth` has a row for each message in the file, indexed by document ("generated.mbox#1"):

        topic         one of seven; missing unless the kind is new, reply or forward
        second_topic  for a message that also touches on another
        kind          new, reply, forward, chat, diary, newsletter or notice
        form          plain, html, quoted-printable, base64, attachment or damaged
        copy_of       for a copy, the document that it repeats

    `people` is indexed by address: name, title, rank, department, boss. The rank is 4 for the
    chief executive, 3 for directors, 2 for managers, 1 for staff and 0 for what is not a person.
    """

    path: Path
    truth: pd.DataFrame
    people: pd.DataFrame

    def __repr__(self) -> str:
        return f"<Generated mail of a fictional company: {len(self.truth):,} messages>"


def practice_mailbox(folder: str | PathLike[str] | None = None, seed: int = 0) -> PracticeMailbox:
    """Generate a year's mail of Tarnwick Cycles, a fictional maker of electric bicycles.

    A seed gives the same bytes on every machine. The file goes into `folder`, by default one in
    the course's cache, and never replaces a file that holds anything else.
    """
    validate_integer("seed", seed, at_least=0)
    rng = RandomSource(int(seed))
    company = Company(rng)
    generator = MessageGenerator(company, rng)
    messages = sorted(generator.generate_messages(), key=lambda message: message.date)
    data, truth = _build_mbox(messages, rng)
    if folder is None:
        folder = get_cache_directory() / f"practice-{hashlib.sha256(data).hexdigest()[:12]}"
    path = Path(folder).expanduser() / FILE_NAME
    _save_mbox(data, path)
    return PracticeMailbox(path, truth, pd.DataFrame(company.people).set_index("address"))


def _build_mbox(messages: list[Message], rng: RandomSource) -> tuple[bytes, pd.DataFrame]:
    """Return the mbox and its ground truth. Some messages recur, with a new Message-ID."""
    entries: list[bytes] = []
    rows = []
    for index, message in enumerate(messages):
        form = "html" if message.kind == "newsletter" else rng.choose(FORMS)
        # Copies are likelier with more recipients. 20 copies simulate a mail loop.
        has_copies = rng.draw_boolean(0.05 * min(len(message.recipients), 4))
        copies = rng.choose([1, 1, 1, 2, 2, 20]) if has_copies else 0
        if index == len(messages) // 2:
            form, copies = "damaged", 0
        original = f"{FILE_NAME}#{len(entries) + 1}"
        for copy_of in [None] + [original] * copies:
            number = len(entries) + 1
            entries.append(format_mbox_entry(message, form, number))
            labels = (message.topic, message.second_topic, message.kind)
            rows.append((f"{FILE_NAME}#{number}", *labels, form, copy_of))
    columns = ["document", "topic", "second_topic", "kind", "form", "copy_of"]
    return b"".join(entries), pd.DataFrame(rows, columns=columns).set_index("document")


def _save_mbox(data: bytes, path: Path) -> None:
    try:
        if not path.exists():
            write_atomically(path.parent, {path.name: data})
    except OSError as error:
        raise ValueError(f"Cannot write {path}: {error.strerror}. Pass another folder=.") from error
    if not path.is_file() or path.read_bytes() != data:
        raise ValueError(f"{path} exists with other content. Move it, or pass another folder=.")
