"""embed_texts on a tiny generated model."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
from scipy.special import ndtr, softmax
from threadpoolctl import threadpool_info, threadpool_limits

from course_lib.language import PretrainedModel, embed_texts, encoder, load_model

WORDS = ["moon", "wheat", "prices", "the", "été", "月"]


@pytest.fixture
def model(model_directory):
    return load_model("minilm", model_directory)


def generate_texts(text_count):
    rng = np.random.default_rng(0)
    return [" ".join(rng.choice(WORDS, rng.integers(12))) for _ in range(text_count)]


def embed_in_float64(ids, stored_weights):
    """BERT for one text, one head at a time, with the exact GELU."""
    weights = {name: array.astype(float) for name, array in stored_weights.items()}

    def apply_linear(x, name):
        return x @ weights[f"{name}.weight"].T + weights[f"{name}.bias"]

    def normalize(x, name):
        x = (x - x.mean(axis=1, keepdims=True)) / x.std(axis=1, keepdims=True)
        return x * weights[f"{name}.LayerNorm.weight"] + weights[f"{name}.LayerNorm.bias"]

    tables = {"word": ids, "position": list(range(len(ids))), "token_type": 0}
    x = sum(weights[f"embeddings.{name}_embeddings.weight"][rows] for name, rows in tables.items())
    x = normalize(x, "embeddings")
    for layer in ["encoder.layer.0", "encoder.layer.1"]:
        parts = [
            np.hsplit(apply_linear(x, f"{layer}.attention.self.{name}"), 3)
            for name in ["query", "key", "value"]
        ]
        mixed = np.hstack([softmax(q @ k.T / 2, axis=1) @ v for q, k, v in zip(*parts)])
        name = f"{layer}.attention.output"
        x = normalize(x + apply_linear(mixed, f"{name}.dense"), name)
        hidden = apply_linear(x, f"{layer}.intermediate.dense")
        output = apply_linear(hidden * ndtr(hidden), f"{layer}.output.dense")
        x = normalize(x + output, f"{layer}.output")
    return x.mean(axis=0) / np.linalg.norm(x.mean(axis=0))


@pytest.mark.parametrize(
    ("batch_tokens", "chunk_texts", "thread_count"), [(1, 99, 1), (40, 7, 2), (9999, 99, 1)]
)
def test_vectors_equal_plain_bert_in_any_batches(
    model, stored_weights, monkeypatch, batch_tokens, chunk_texts, thread_count
):
    monkeypatch.setattr(encoder, "BATCH_TOKENS", batch_tokens)
    monkeypatch.setattr(encoder, "CHUNK_TEXTS", chunk_texts)
    texts = ["", *generate_texts(40), " \n"]
    expected = [embed_in_float64(model.tokenizer.encode(t).ids, stored_weights) for t in texts]
    with threadpool_limits(thread_count):
        settings = threadpool_info()
        actual = embed_texts(texts, model)
        assert threadpool_info() == settings
    assert actual.dtype == np.float32
    np.testing.assert_allclose(actual, expected, atol=2e-5)


def test_gelu_is_accurate_at_every_scale():
    x = np.concatenate([np.linspace(-12, 12, 9001), [-1e6, -300, 300, 1e6]]).astype(np.float32)
    actual = encoder._apply_gelu(x[:, None].copy())[:, 0]
    np.testing.assert_allclose(actual, x * ndtr(x.astype(float)), atol=5e-6, rtol=0)


def test_only_the_first_254_tokens_count(model):
    start = "the " * 253
    long, exact, other = embed_texts([start + "moon wheat" * 999, start + "moon", start], model)
    np.testing.assert_allclose(long, exact, atol=1e-6)
    assert np.abs(long - other).max() > 1e-5


@pytest.mark.parametrize("convert", [tuple, iter, np.array, lambda t: pd.Series(t, index=[5, 0])])
def test_any_sequence_of_strings_is_accepted(model, convert):
    texts = ["the moon", "wheat"]
    assert np.array_equal(embed_texts(convert(texts), model), embed_texts(texts, model))


def test_no_texts_give_no_rows(model_directory):
    assert embed_texts([], directory=model_directory).shape == (0, 12)


def test_a_lone_surrogate_is_dropped(model):
    np.testing.assert_allclose(*embed_texts(["moon\udc80", "moon"], model), atol=1e-6)


@pytest.mark.parametrize(
    ("texts", "message"),
    [
        ("moon", r"texts is a str\. Pass a list"),
        (pd.DataFrame({"text": ["moon"]}), "texts is a DataFrame"),
        (pd.Series(["moon", None]), r"texts\[1\] is nan, not a string"),
        ([["moon"]], r"texts\[0\] is \['moon'\]"),
    ],
)
def test_other_input_is_refused(model, texts, message):
    with pytest.raises(ValueError, match=message):
        embed_texts(texts, model)


def test_a_decoder_is_refused(model):
    decoder = PretrainedModel({}, model.tokenizer, {"model_type": "llama"})
    with pytest.raises(ValueError, match="not an encoder"):
        embed_texts(["moon"], decoder)


@pytest.mark.parametrize(
    ("text_count", "progress", "is_shown"),
    [(2, None, False), (2, True, True), (30, None, True), (30, False, False)],
)
def test_long_work_shows_progress(model, monkeypatch, capsys, text_count, progress, is_shown):
    monkeypatch.setattr(encoder, "PROGRESS_CHARACTERS", 100)
    embed_texts(["moon"] * text_count, model, progress=progress)
    output = capsys.readouterr()
    assert (output.out, f"{text_count}/{text_count}" in output.err) == ("", is_shown)


def test_working_memory_does_not_grow_with_the_text_count(model, monkeypatch):
    monkeypatch.setattr(encoder, "CHUNK_TEXTS", 50)
    peaks = []
    for text_count in [100, 1000]:
        with threadpool_limits(1):
            tracemalloc.start()
            embed_texts(["moon " * 40] * text_count, model)
            peaks.append(tracemalloc.get_traced_memory()[1])
            tracemalloc.stop()
    assert peaks[1] < 1.3 * peaks[0]
