"""Remove text that recurs across a mailbox: quotations, signatures, disclaimers (lesson 27).

Mail clients quote and wrap lines in many ways, but never reorder words. So both steps search
for runs of six words that occur more than once.
"""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from course_lib.text import Corpus

RUN_LENGTH = 6
HASH_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)  # odd, so multiplying modulo 2**64 is invertible


def drop_repeats(documents: Any, dates: Iterable[Any] | None = None) -> Corpus:
    """Remove each run of six words that an earlier document contains.

    A reply loses its quotation, while forwarded text that occurs nowhere else stays.
    `documents` are texts, token lists or a `Corpus`. Without `dates`, their order is used.
    """
    corpus = Corpus.from_documents(documents)
    ranks = np.arange(len(corpus), dtype=np.int32)
    if dates is not None:
        ranks[_validate_column(dates, corpus, "dates").sort_values(kind="stable").index] = (
            ranks.copy()
        )
    positions, group_starts, group_sizes = _find_repeated_runs(corpus, min_count=2)
    run_ranks = np.repeat(ranks, corpus.lengths)[positions]
    first_ranks = np.repeat(np.minimum.reduceat(run_ranks, group_starts), group_sizes)
    return _drop_runs(corpus, positions[run_ranks > first_ranks])


def drop_boilerplate(documents: Any, subjects: Iterable[str], most_subjects: int = 4) -> Corpus:
    """Remove each run of six words that occurs under more than `most_subjects` subjects.

    A thread repeats its text under one subject, whereas a signature occurs under many.
    """
    corpus = Corpus.from_documents(documents)
    subject_ids, _ = pd.factorize(
        _validate_column(subjects, corpus, "subjects"), use_na_sentinel=False
    )
    positions, group_starts, group_sizes = _find_repeated_runs(corpus, max(most_subjects + 1, 2))
    # One integer for each (run, subject). Sorting keeps each run within its own slice.
    pairs = np.repeat(np.arange(len(group_sizes)) * len(corpus), group_sizes)
    pairs += np.repeat(subject_ids.astype(np.int32), corpus.lengths)[positions]
    pairs.sort()
    subject_counts = np.add.reduceat(_mask_changes(pairs), group_starts, dtype=np.int32)
    return _drop_runs(corpus, positions[np.repeat(subject_counts > most_subjects, group_sizes)])


def _find_repeated_runs(corpus: Corpus, min_count: int) -> tuple[np.ndarray, ...]:
    """Return the positions of runs that occur `min_count` times, and each group's start and size.

    A key holds a run's hash in its high bits and its position in its low bits, so sorting groups
    equal runs. Among ten million runs, about 1 in 100,000 has a hash collision.
    """
    position_bits = len(corpus.ids).bit_length()
    position_mask = np.uint64(2**position_bits - 1)
    keys = np.zeros(max(len(corpus.ids) - RUN_LENGTH + 1, 0), np.uint64)
    for offset in range(RUN_LENGTH):
        np.add(
            keys, corpus.ids[offset : offset + len(keys)], keys, dtype=np.uint64, casting="unsafe"
        )
        keys *= HASH_MULTIPLIER
    keys &= ~position_mask
    keys |= np.arange(len(keys), dtype=np.uint32)
    keys = keys[corpus.mask_ngram_starts(RUN_LENGTH)[: len(keys)]]
    keys.sort()
    positions = keys.astype(np.uint32) & np.uint32(position_mask)
    keys >>= position_bits
    is_first = _mask_changes(keys)
    del keys
    is_repeated = ~(is_first & np.roll(is_first, -1))
    positions, is_first = positions[is_repeated], is_first[is_repeated]
    sizes = np.diff(np.flatnonzero(is_first), append=len(positions))
    positions, sizes = positions[np.repeat(sizes >= min_count, sizes)], sizes[sizes >= min_count]
    return positions, sizes.cumsum() - sizes, sizes


def _mask_changes(values: np.ndarray) -> np.ndarray:
    """Return, for each value, whether it differs from the previous one."""
    return np.append(True, values[1:] != values[:-1])[: len(values)]


def _drop_runs(corpus: Corpus, positions: np.ndarray) -> Corpus:
    is_start = np.zeros(len(corpus.ids), dtype=bool)
    is_start[positions] = True
    mask = is_start.copy()
    for offset in range(1, RUN_LENGTH):
        mask[offset:] |= is_start[:-offset]
    return corpus.drop(mask)


def _validate_column(values: Iterable[Any], corpus: Corpus, name: str) -> pd.Series:
    column = pd.Series(values).reset_index(drop=True)
    if len(column) != len(corpus):
        raise ValueError(f"Got {len(corpus)} documents but {len(column)} {name}. Pass one each.")
    return column
