"""Pack n-grams and words into 64-bit integers, which NumPy sorts and hashes quickly.

The row of ids (3, 0, 7) is read as the digits of one number, as 307 would be in base ten.
Sorting these keys sorts the rows lexicographically.
"""

import numpy as np
import pandas as pd

# Pads a row that contains a shorter n-gram. It sorts before every id.
PADDING = -1
MAX_KEY = 2**63 - 1
BYTE_MASKS = np.array([256**length - 1 for length in range(9)], np.uint64)


def count_rows(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the sorted distinct rows and their counts, like `np.unique(rows, axis=0)`."""
    keys, bases, ranked = _pack_rows(rows)
    keys.sort()
    bounds = find_run_bounds(keys[:, None])
    keys = keys[bounds[:-1]]
    distinct = np.empty((len(keys), len(bases)), rows.dtype, order="F")
    for column, base in reversed(list(enumerate(bases))):
        prefixes = keys // base
        keys -= prefixes * base
        distinct[:, column] = keys
        keys = ranked[column][prefixes] if column in ranked else prefixes
    distinct += PADDING
    return distinct, np.diff(bounds)


def find_rows(known: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Return the index in `known` of each row, or -1. `known` is sorted, as by `count_rows`."""
    if len(known) == 0:
        return np.full(len(rows), -1)
    known_keys, keys = np.split(_pack_rows(np.concatenate([known, rows]))[0], [len(known)])
    indices = np.searchsorted(known_keys[:-1], keys)
    return np.where(known_keys[indices] == keys, indices, -1)


def find_run_bounds(rows: np.ndarray) -> np.ndarray:
    """Return the start of each run of equal rows, followed by `len(rows)`."""
    is_bound = np.ones(len(rows) + 1, dtype=bool)
    is_bound[1:-1] = (rows[1:] != rows[:-1]).any(axis=1)
    return np.flatnonzero(is_bound)


def factorize_words(text: bytes) -> tuple[np.ndarray, np.ndarray, list[bytes]]:
    """Split text without null bytes at spaces. Return word offsets, ids and the distinct words.

    A word of up to 8 bytes is its own integer key, so it never becomes a Python object.
    """

    def slice_words(indices: np.ndarray) -> list[bytes]:
        bounds = zip(starts[indices].tolist(), stops[indices].tolist())
        return [text[start:stop] for start, stop in bounds]

    padded = b"".join([b" ", text, b" " * 8])
    is_space = np.frombuffer(padded, np.uint8) == ord(" ")
    starts, stops = np.flatnonzero(is_space[1:] != is_space[:-1]).reshape(-1, 2).T
    lengths = stops - starts
    windows = np.ndarray(len(text), "<u8", padded, offset=1, strides=(1,))  # text[i : i + 8]
    keys = windows[starts] & BYTE_MASKS.take(lengths, mode="clip")
    # A longer word's key has a null low byte. Up to 16 bytes, head, tail and length identify it.
    medium, long = np.flatnonzero((lengths > 8) & (lengths <= 16)), np.flatnonzero(lengths > 16)
    heads, tails = pd.factorize(keys[medium])[0], pd.factorize(windows[stops[medium] - 8])[0]
    keys[medium] = (heads * len(medium) + tails) << 16 | lengths[medium] << 8
    keys[long] = pd.factorize(np.array(slice_words(long), object))[0] << 16
    ids, distinct_keys = pd.factorize(keys, size_hint=2**14)
    examples = np.empty(len(distinct_keys), int)
    examples[ids] = np.arange(len(ids))
    return starts, ids, slice_words(examples)


def _pack_rows(rows: np.ndarray) -> tuple[np.ndarray, list[int], dict[int, np.ndarray]]:
    """Return each row's key, and for unpacking each column's base and the ranked prefixes."""
    keys, key_count = np.zeros(len(rows), np.int64), 1
    bases = [int(column.max(initial=PADDING)) - PADDING + 1 for column in rows.T]
    ranked = {}
    for column, base in enumerate(bases):
        if key_count * base > MAX_KEY:  # Ranks have the same order, and do not overflow.
            ranked[column], keys = np.unique(keys, return_inverse=True)
            key_count = len(ranked[column])
        keys *= base
        keys += rows[:, column]
        keys -= PADDING
        key_count *= base
    return keys, bases, ranked
