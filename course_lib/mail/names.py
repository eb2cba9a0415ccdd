"""Stop words for mail: personal names, greetings and dates (lesson 27)."""

import re
from collections import Counter
from functools import cache
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd

from course_lib.text import Corpus, tokenize

_SMALL_TALK = """
    hi hello hey dear thanks thank thx regards sincerely cheers best kind wishes please pls fyi
    mr mrs ms dr ok okay yes yeah sorry hope let know get got go going see think want like
    need needs look take make give said say tell sure well good great really also anyway
    attached attachment enclosed find following questions question call back guys
    email emails mail message messages send sent received forwarded file files doc info click link
    thought thing things looks done inc corp ltd
    today tomorrow yesterday tonight morning afternoon next last week day
    monday tuesday wednesday thursday friday saturday sunday mon tue wed thu fri
    january february march april june july august september october november december
    jan feb mar apr jun jul aug sep sept oct nov dec
    bonjour bonsoir salut cher chère merci cordialement amicalement madame monsieur
    lundi mardi mercredi jeudi vendredi samedi dimanche
"""
SMALL_TALK = frozenset(_SMALL_TALK.split())

SHORT_CODE = re.compile(r"[a-z]{2}|(?=.*\d).{2,4}")
MIN_NAME_FRACTION = 0.15  # of the messages that contain a word, those that use it as a name
MAX_SAMPLE_SIZE, MAX_SPELLING_SAMPLE_SIZE = 15_000, 4000


def personal_names(documents: Any, messages: pd.DataFrame) -> set[str]:
    """Return the words that `documents`, one body for each of `messages`, use as personal names.

    "Mark" occurs in mail to or from a Mark, while "gas" is rare in mail from gas.desk@.
    "Jim" may be james@, but is often the first or last word of a body. Both are capitalised.
    The mailbox's own domain also counts as a name, and so do identifiers such as jd and foo1,
    unless they are written in capitals, as AI and CO2 are.
    """
    corpus = Corpus.from_documents(documents)
    if len(corpus) != len(messages):
        raise ValueError(
            f"Got {len(corpus)} documents but {len(messages)} messages. Pass one each."
        )
    rows = np.arange(0, len(corpus), len(corpus) // MAX_SAMPLE_SIZE + 1)
    sample, senders = messages.iloc[rows], messages["sender"].iloc[rows].tolist()
    tokenize_name = cache(lambda name: tokenize(name.partition("@")[0]))
    document_counts, name_counts, header_words = Counter[str](), Counter[str](), set[str]()
    for tokens, *author, recipients in zip(
        corpus.take(rows), senders, sample["sender_name"].tolist(), sample["recipients"]
    ):
        # Among hundreds of recipients, some name would match by chance.
        words = set().union(*map(tokenize_name, (*author, *recipients[:10])))
        header_words |= words
        document_counts.update(distinct_tokens := set(tokens))
        name_counts.update((words & distinct_tokens).union(tokens[:1], tokens[-1:]))
    bodies = sample["body"].iloc[:: len(sample) // MAX_SPELLING_SAMPLE_SIZE + 1]
    spellings = Counter(chain.from_iterable(body[:1000].split() for body in bodies))
    names = set()
    for word, count in name_counts.items():
        title_count, other_count = (
            spellings[word.title()],
            spellings[word] + spellings[word.upper()],
        )
        if word in header_words:
            is_capitalised = other_count <= title_count + 1
        else:
            is_capitalised = count >= 3 and 10 * other_count < title_count
        if is_capitalised and count >= MIN_NAME_FRACTION * document_counts[word]:
            names.add(word)
    domains = Counter(sender.partition("@")[2] for sender in senders)
    names.update(*(tokenize(domain) for domain in domains if 3 * domains[domain] >= len(sample)))
    codes = filter(SHORT_CODE.fullmatch, corpus.vocabulary)
    identifiers = {code for code in codes if spellings[code.upper()] <= 2 + spellings[code]}
    return names | {f"{name}'s" for name in names} | identifiers
