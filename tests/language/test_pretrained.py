"""The real models against outside values. Nothing is downloaded."""

import numpy as np
import pytest

from course_lib.language import embed_texts, load_model, model_is_available

# The first three columns from sentence-transformers 6.4.0, at the pinned revision.
UNUSUAL_TEXTS = [
    ("", [-0.11884, 0.0483, -0.00255]),
    ("   ", [-0.11884, 0.0483, -0.00255]),
    ("word " * 1000, [-0.00812, -0.09559, -0.03867]),
    ("x" * 5000, [-0.0416, -0.02468, 0.07789]),
    ("Élève à Zürich, naïve", [0.03628, 0.07041, 0.06239]),
    ("月面着陸に成功した。", [-0.01402, 0.08034, 0.05453]),
    ("Высадка на Луну", [0.02316, 0.03793, -0.01232]),
    ("🚀🌕 moon", [-0.03484, 0.03822, 0.06931]),
    ("a\x00b\u200bc�", [-0.00783, 0.00735, -0.03094]),
    ("[CLS] [SEP] [MASK] [PAD] [sep]", [-0.08003, -0.0247, 0.03092]),
    (" " * 3000 + "moon", [9e-05, 0.03493, 0.04134]),
]


def load_or_skip(name):
    if not model_is_available(name):
        pytest.skip(f"needs the model {name}: run python -m course_lib.language")
    return load_model(name)


@pytest.fixture(scope="module")
def minilm():
    return load_or_skip("minilm")


def test_embeddings_equal_sentence_transformers(minilm):
    """The expected values are from sentence-transformers 6.3.0."""
    texts = ["A lunar landing", "We choose to go to the moon.", "The price of wheat fell."]
    expected = [
        [0.03873, 0.02463, 0.04752, 0.03525, -0.01644],
        [0.04628, -0.00374, 0.06305, 0.08272, -0.01307],
        [-0.02063, 0.08864, 0.08623, 0.11005, 0.04071],
    ]
    vectors = embed_texts(texts, minilm)
    assert vectors.shape == (3, 384)
    np.testing.assert_allclose(vectors[:, :5], expected, atol=2e-5)
    cosines = (vectors @ vectors.T)[np.triu_indices(3, 1)]
    np.testing.assert_allclose(cosines, [0.49523, 0.17386, 0.13294], atol=2e-5)


def test_unusual_texts_equal_sentence_transformers_alone_and_together(minilm):
    texts, expected = zip(*UNUSUAL_TEXTS)
    together = embed_texts(texts, minilm)
    np.testing.assert_allclose(together[:, :3], expected, atol=2e-5)
    alone = np.vstack([embed_texts([text], minilm) for text in texts])
    np.testing.assert_allclose(alone, together, atol=2e-6)


def test_smollm2_has_the_token_ids_of_transformers_and_transposed_matrices():
    model = load_or_skip("smollm2")
    prompt = "<|im_start|>user\nWhat is the capital of France?<|im_end|>\n<|im_start|>assistant\n"
    expected = [1, 4093, 198, 1780, 314, 260, 3575, 282, 4649, 47, 2, 198, 1, 520, 9531, 198]
    assert model.tokenizer.encode(prompt).ids == expected
    assert model.weights["model.embed_tokens.weight"].shape == (49152, 576)
    assert model.weights["model.layers.29.self_attn.k_proj.weight"].shape == (576, 192)
    assert {array.dtype.name for array in model.weights.values()} == {"float32"}
