"""MiniLM's encoder, optimised for many texts. Lesson 43 has the plain version."""

from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import groupby

import numpy as np
from threadpoolctl import ThreadpoolController
from tokenizers import CompiledTokenizer, Truncation
from tqdm import tqdm

from course_lib.language.loading import PretrainedModel, load_model
from course_lib.language.model_files import Directory

MAX_TOKENS = 256  # sentence-transformers' limit for this model, with [CLS] and [SEP]
BATCH_TOKENS = 1024
CHUNK_TEXTS = 1024  # texts that are tokenized and sorted together
MAX_THREADS = 8
PROGRESS_CHARACTERS = 200_000
GELU_ROWS = 32  # few enough for the temporary arrays to stay in the processor's cache
# GELU(x) = x / (1 + exp(x * polynomial(x²))) to within 1e-5. A minimax fit, highest power first.
GELU_COEFFICIENTS = (-2.2381642e-06, 6.116201e-05, 0.00024972329, -0.072937582, -1.5956563)


def embed_texts(
    texts: Iterable[str],
    model: PretrainedModel | None = None,
    *,
    directory: Directory = None,
    progress: bool | None = None,
) -> np.ndarray:
    """Return MiniLM's unit vector for each text, as float32 rows of 384 numbers.

    Only a text's first 254 tokens count. Pass `model=load_model("minilm")` to save the loading
    time of repeated calls; otherwise `directory` is passed to `load_model`. A progress bar is shown
    on stderr for long work, unless `progress` is True or False.
    """
    texts = _validate_texts(texts)
    model = model or load_model("minilm", directory)
    if model.config["model_type"] != "bert":
        raise ValueError('model is not an encoder. Pass model=load_model("minilm").')
    if progress is None:  # Decided by size and not by time, so that a notebook's output reproduces.
        progress = sum(min(len(text), 5 * MAX_TOKENS) for text in texts) > PROGRESS_CHARACTERS
    vectors = np.empty((len(texts), model.config["hidden_size"]), dtype=np.float32)

    def embed_batch(batch: dict[int, list[int]]) -> int:
        vectors[list(batch)] = _encode_batch(list(batch.values()), model)
        return len(batch)

    # BLAS would run only the matrix products in parallel, so each of its threads takes a batch.
    blas = ThreadpoolController().select(user_api="blas")
    thread_counts = [library["num_threads"] for library in blas.info()]
    thread_count = min(min(thread_counts, default=1), MAX_THREADS)
    with (
        blas.limit(limits=1),
        ThreadPoolExecutor(thread_count) as executor,
        tqdm(desc="Embedding", total=len(texts), unit=" texts", disable=not progress) as bar,
    ):
        batches = _create_batches(texts, model.tokenizer)
        for text_count in executor.map(embed_batch, batches, buffersize=thread_count + 1):
            bar.update(text_count)
    return vectors


def _validate_texts(texts: Iterable[str]) -> list[str]:
    if isinstance(texts, str | bytes) or getattr(texts, "ndim", 1) != 1:
        raise ValueError(
            f"texts is a {type(texts).__name__}. Pass a list of strings, such as [text], "
            "or one column of a table."
        )
    texts = list(texts)
    for index, text in enumerate(texts):
        if not isinstance(text, str):
            raise ValueError(f"texts[{index}] is {text!r:.40}, not a string. Drop or convert it.")
    return texts


def _create_batches(
    texts: list[str], tokenizer: CompiledTokenizer
) -> Iterator[dict[int, list[int]]]:
    """Yield {index of a text: its token ids}, shortest first, with about BATCH_TOKENS tokens."""
    truncation = Truncation(MAX_TOKENS)
    for start in range(0, len(texts), CHUNK_TEXTS):
        # "ignore" drops lone surrogates, which the tokenizer refuses.
        ids = [
            tokenizer.encode(text.encode(errors="ignore").decode(), truncation=truncation).ids
            for text in texts[start : start + CHUNK_TEXTS]
        ]
        batch: dict[int, list[int]] = {}
        token_count = 0
        for index in np.argsort([len(text_ids) for text_ids in ids], kind="stable"):
            if token_count >= BATCH_TOKENS:
                yield batch
                batch, token_count = {}, 0
            batch[start + int(index)] = ids[index]
            token_count += len(ids[index])
        yield batch


def _encode_batch(ids: list[list[int]], model: PretrainedModel) -> np.ndarray:
    """The tokens of all texts are the rows of one matrix, so there is no padding."""
    weights, lengths = model.weights, [len(text_ids) for text_ids in ids]

    def apply_linear(x: np.ndarray, name: str) -> np.ndarray:
        output = x @ weights[f"{name}.weight"]
        output += weights[f"{name}.bias"]
        return output

    def normalize_sum(x: np.ndarray, residual: np.ndarray, name: str) -> np.ndarray:
        x += residual
        x -= x.mean(axis=1, keepdims=True)
        x /= np.sqrt(np.vecdot(x, x)[:, None] / x.shape[1] + model.config["layer_norm_eps"])
        x *= weights[f"{name}.LayerNorm.weight"]
        x += weights[f"{name}.LayerNorm.bias"]
        return x

    positions = np.concatenate([np.arange(length) for length in lengths])
    x = weights["embeddings.word_embeddings.weight"][np.concatenate(ids)]
    x += weights["embeddings.token_type_embeddings.weight"][0]
    x = normalize_sum(x, weights["embeddings.position_embeddings.weight"][positions], "embeddings")
    for index in range(model.config["num_hidden_layers"]):
        layer = f"encoder.layer.{index}"
        parts = [apply_linear(x, f"{layer}.attention.self.{p}") for p in ("query", "key", "value")]
        mixed = _attend_within_texts(parts, lengths, model.config["num_attention_heads"])
        name = f"{layer}.attention.output"
        x = normalize_sum(apply_linear(mixed, f"{name}.dense"), x, name)
        hidden = _apply_gelu(apply_linear(x, f"{layer}.intermediate.dense"))
        x = normalize_sum(apply_linear(hidden, f"{layer}.output.dense"), x, f"{layer}.output")
    sums = np.add.reduceat(x, np.flatnonzero(positions == 0))
    return sums / np.linalg.norm(sums, axis=1, keepdims=True)


def _attend_within_texts(
    parts: list[np.ndarray], lengths: list[int], head_count: int
) -> np.ndarray:
    """`parts` holds the queries, keys and values. Texts of equal length are computed together."""
    output = np.empty_like(parts[0])
    head_width, start = output.shape[1] // head_count, 0
    for length, group in groupby(lengths):
        rows = slice(start, start := start + length * len(list(group)))
        queries, keys, values, result = (
            array[rows].reshape(-1, length, head_count, head_width).swapaxes(1, 2)
            for array in (*parts, output)
        )
        # One column for each query: NumPy reduces over rows faster than along them.
        scores = keys @ (queries * head_width**-0.5).mT
        scores -= scores.max(axis=-2, keepdims=True)
        np.exp(scores, out=scores)
        np.divide(scores.mT @ values, scores.sum(axis=-2)[..., None], out=result)
    return output


def _apply_gelu(x: np.ndarray) -> np.ndarray:
    """Apply GELU in place. SciPy's erf would take longer than the matrix products."""
    with np.errstate(over="ignore"):  # x / inf is the right limit, 0.
        for start in range(0, len(x), GELU_ROWS):
            rows = x[start : start + GELU_ROWS]
            squares = rows * rows
            exponent = squares * GELU_COEFFICIENTS[0]
            for coefficient in GELU_COEFFICIENTS[1:-1]:
                exponent += coefficient
                exponent *= squares
            exponent += GELU_COEFFICIENTS[-1]
            exponent *= rows
            np.exp(exponent, out=exponent)
            exponent += 1
            rows /= exponent
    return x
