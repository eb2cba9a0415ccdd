"""Convert documents to unit vectors by their meaning, with a pretrained encoder (lesson 43)."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from threadpoolctl import threadpool_limits

from course_lib import language
from course_lib.embedding import PCA
from course_lib.features import normalize
from course_lib.mail.chunks import map_chunks
from course_lib.topics.vectors import SAMPLE_SIZE, sample_indices

MAX_DIMENSIONS, TERM_WEIGHT = 64, 0.5
FULL_WEIGHT_COUNT = 200  # among fewer documents, a shared term is often a coincidence
MAX_TEXT_LENGTH = 2500  # the model reads 254 tokens, which are rarely more characters than this
COST_PER_CHARACTER = 200  # relative to parsing, so that a chunk takes a few seconds


@dataclass(frozen=True, eq=False)
class MeaningProjection:
    """PCA removes what all embeddings share. Terms keep apart what the model finds similar."""

    pca: PCA
    term_weight: float

    @staticmethod
    def fit(embeddings: np.ndarray) -> MeaningProjection:
        sample = embeddings[sample_indices(len(embeddings), SAMPLE_SIZE)]
        pca = PCA(min(MAX_DIMENSIONS, len(sample) - 1)).fit(sample)
        return MeaningProjection(pca, TERM_WEIGHT * min(len(sample) / FULL_WEIGHT_COUNT, 1))

    def transform(self, embeddings: np.ndarray, term_points: np.ndarray) -> np.ndarray:
        """Concatenate each projected embedding with the same document's point by terms."""
        points = normalize(self.pca.transform(embeddings))
        return normalize(np.hstack([points, self.term_weight * term_points]))


def embed_in_chunks(texts: list[str], progress: bool = False) -> np.ndarray:
    """Return `language.embed_texts(texts)`, computed on the backend that joblib has selected."""
    _load_model()  # any download happens here, and not in each local worker
    prefixes = [text.strip()[:MAX_TEXT_LENGTH] for text in texts]
    label = "Embedding" if progress else None
    chunks = map_chunks(_embed_chunk, prefixes, lambda text: COST_PER_CHARACTER * len(text), label)
    return np.concatenate(list(chunks))


@cache
def _load_model() -> language.PretrainedModel:
    return language.load_model("minilm")


def _embed_chunk(texts: list[str]) -> np.ndarray:
    with threadpool_limits(1):  # rounding then does not depend on the number of cores
        return language.embed_texts(texts, _load_model(), progress=False)
