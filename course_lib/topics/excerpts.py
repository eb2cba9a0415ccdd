"""Select each topic's typical documents, and quote only what their senders wrote."""

import re
from itertools import groupby
from typing import Any

from course_lib.mail import cleaning
from course_lib.text import ngrams, tokenize
from course_lib.topics.analysis import Analysis

EXAMPLE_COUNT, CANDIDATE_COUNT, MIN_WORD_COUNT = 3, 50, 15
MAX_COMPARED_LENGTH, MAX_THREAD_LENGTH, RUN_LENGTH = 10_000, 30, 8
CUT_MARK = "[…]"
CONTROL_CHARACTER = re.compile(r"[\0-\x08\x0e-\x1f\x7f-\x9f]")  # a browser draws each as a box
# The number of a card, an account or a telephone, but not an ISO date.
LONG_NUMBER = re.compile(r"[(+]?(?<!\d)(?!\d{4}-\d\d-\d\d\b)\d(?:[ .()-]{0,2}\d){8,}")
MARKED_QUOTATION = re.compile(
    r"""^(?:(?:On|Le|Am)[ ].*\b\d{4}\b.*\n\s*+)?             # the attribution, perhaps wrapped
    (?:.*(?:wrote|writes|écrit|schrieb).*:[ \t]*\n\s*+)?
    (?:[ \t]*+(?:\w{0,4}>|\|).*\n(?:\S.{0,30}\n(?=[ \t]*>))?)+  # quoted lines, perhaps wrapped
    """,
    re.M | re.X,
)
# From such a line to the end, the text is a signature, or is quoted or forwarded without marks.
UNMARKED_QUOTATION = re.compile(
    r"""^[ \t*]*+(?:
        --[ ]?$ | begin[ ]forwarded | (?:from|sent|sent[ ]by|to|cc|subject|de|von)[ ]?:
      | .*?(?: [-_=][ ]?(?:original|forwarded|message[ ]d|reply[ ]sep|ursprüng)
             | \bto:.{0,400}\b(?:cc|subject): | \d[ ][ap]m[ ]+(?:to:|please[ ]respond)
             | (?:wrote|écrit|schrieb.{0,80})[ ]?: )
    )""",
    re.I | re.M | re.X,
)


def mask_numbers(text: str) -> str:
    return LONG_NUMBER.sub("[number]", text)


def extract_own_text(body: str, earlier_bodies: list[str]) -> str:
    """Return the start of `body`, with `CUT_MARK` in place of each quotation and signature."""
    text = cleaning.strip_markup(body[: cleaning.MAX_MARKUP_LENGTH]) + "\n"
    text = MARKED_QUOTATION.sub(f"\n{CUT_MARK}\n\n", text)
    text, *remainders = UNMARKED_QUOTATION.split(text, maxsplit=1)
    text, *later_parts = cleaning.TIMESTAMP.split(text, maxsplit=1)
    text = cleaning.strip_author(text) if later_parts else text
    # Some clients quote without any mark, so paragraphs are also compared with earlier mail.
    earlier_runs = set().union(*map(_find_runs, earlier_bodies))
    paragraphs = [
        CUT_MARK if _find_runs(paragraph) & earlier_runs else " ".join(paragraph.split())
        for paragraph in re.split(r"\n\s*\n", text)
    ]
    paragraphs += [CUT_MARK] if remainders or later_parts else []
    return "\n".join(paragraph for paragraph, _ in groupby(filter(None, paragraphs)))


def select_examples(analysis: Analysis) -> dict[int, list[dict[str, Any]]]:
    """Return each topic's typical documents, preferring readable ones from distinct threads."""
    messages = analysis.messages.reset_index(drop=True).assign(score=analysis.topics.typicality)
    messages.attrs = {}
    messages["thread"] = messages["subject"].map(cleaning.strip_subject).str.lower()
    thread_rows = messages.groupby("thread").indices
    dates = messages["date"].dt.tz_localize(None).to_numpy()
    senders, bodies = messages["sender"].to_numpy(object), messages["body"].to_numpy(object)
    ranked = messages.sort_values("score", ascending=False, kind="stable")
    examples = {}
    for topic, members in ranked.groupby("topic"):
        candidates = members.head(CANDIDATE_COUNT)
        is_repeat = candidates["thread" if analysis.is_mail else "body"].duplicated()
        penalties = 2 * is_repeat + candidates["sender"].duplicated()
        readable, unreadable = list[Any](), list[Any]()
        for row in candidates.loc[penalties.sort_values(kind="stable").index].itertuples():
            if analysis.is_mail:
                rows = thread_rows[row.thread]
                earlier = rows[~(dates[rows] >= dates[row.Index]) & (senders[rows] != row.sender)]
                text = extract_own_text(row.body, bodies[earlier[:MAX_THREAD_LENGTH]].tolist())
            else:
                text = cleaning.strip_markdown(row.body[: cleaning.MAX_MARKUP_LENGTH]).strip()
            words = text[:400].split()
            is_prose = sum(map(str.isalpha, words)) >= max(MIN_WORD_COUNT, 0.6 * len(words))
            if tokenize(text):
                example = row._asdict() | {"text": mask_numbers(CONTROL_CHARACTER.sub("", text))}
                (readable if is_prose or not analysis.is_mail else unreadable).append(example)
            if len(readable) == EXAMPLE_COUNT:
                break
        examples[topic] = (readable or unreadable)[:EXAMPLE_COUNT]
    return examples


def _find_runs(text: str) -> set[tuple[str, ...]]:
    return set(ngrams(tokenize(text[:MAX_COMPARED_LENGTH]), RUN_LENGTH))
