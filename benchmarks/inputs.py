"""Seeded data of any size. Larger inputs are varied, since repeats inflate cache hit rates."""

from functools import cache
from itertools import pairwise

import numpy as np
from scipy import sparse
from sklearn.datasets import make_blobs

from course_lib import datasets
from course_lib.text import TfidfVectorizer, tokenize
from course_lib.validation import Matrix

SWAPPED_FRACTION = 0.15
MAX_RARE_COUNT = 5


@cache
def load_speech_paragraphs() -> tuple[list[str], np.ndarray]:
    """The paragraphs in a fixed random order, so that any part spans the years; and the years."""
    table = datasets.paragraphs().sample(frac=1, random_state=0)
    return table["text"].tolist(), table["year"].to_numpy()


@cache
def generate_paragraphs(scale: float) -> list[str]:
    """Some of the paragraphs, all of them, or all and then generated variations on them."""
    texts = load_speech_paragraphs()[0]
    variations = [
        text
        for copy_index in range(1, int(np.ceil(scale)))
        for text in _generate_variation(copy_index)
    ]
    return (texts + variations)[: round(scale * len(texts))]


@cache
def _generate_variation(copy_index: int) -> list[str]:
    """Words swapped at random make new n-grams, and half the rare words get a new ending."""
    rng = np.random.default_rng(copy_index)
    ids, offsets, words = _encode_words()
    is_new = (np.bincount(ids) <= MAX_RARE_COUNT) & (rng.random(len(words)) < 0.5)
    words = np.where(is_new, words + "q" + chr(ord("a") + copy_index), words)
    ids = np.where(rng.random(len(ids)) < SWAPPED_FRACTION, rng.permutation(ids), ids)
    return [" ".join(words[ids[start:stop]]) for start, stop in pairwise(offsets)]


@cache
def _encode_words() -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    word_lists = [text.split() for text in load_speech_paragraphs()[0]]
    ids_by_word: dict[str, int] = {}
    ids = [ids_by_word.setdefault(word, len(ids_by_word)) for words in word_lists for word in words]
    return (
        np.array(ids),
        np.cumsum([0, *map(len, word_lists)]),
        np.array(list(ids_by_word), dtype=object),
    )


@cache
def generate_token_lists(scale: float) -> list[list[str]]:
    return [tokenize(text) for text in generate_paragraphs(scale)]


@cache
def generate_term_weights(scale: float) -> sparse.csr_array:
    """TF-IDF of about 9,000 paragraphs, times `scale`."""
    return TfidfVectorizer(min_df=5, stop_words="english").fit_transform(
        generate_paragraphs(0.4 * scale)
    )


def generate_pixels(scale: float) -> np.ndarray:
    """Colours drawn from the photograph."""
    return _sample_with_noise(
        datasets.photograph().reshape(-1, 3) / 255, round(100_000 * scale), 1 / 255
    )[0]


def generate_digits(scale: float) -> tuple[np.ndarray, np.ndarray]:
    X, y = datasets.digits()
    samples, rows = _sample_with_noise(X / 16, round(len(X) * scale), 1 / 16)
    return samples, y[rows]


def generate_blobs(scale: float) -> np.ndarray:
    """Twenty generated groups that overlap."""
    return make_blobs(round(20_000 * scale), 50, centers=20, cluster_std=8, random_state=0)[0]


def format_shape(X: Matrix) -> str:
    return f"{X.shape[0]:,} × {X.shape[1]:,}"


def _sample_with_noise(
    X: np.ndarray, row_count: int, noise: float
) -> tuple[np.ndarray, np.ndarray]:
    """Rows of X with a little noise, so that no two are equal; and which rows they were."""
    rng = np.random.default_rng(0)
    rows = np.resize(rng.permutation(len(X)), row_count)
    return X[rows] + rng.normal(scale=noise, size=(row_count, X.shape[1])), rows
