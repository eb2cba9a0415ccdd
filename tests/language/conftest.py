import hashlib
import json

import ml_dtypes
import numpy as np
import pytest
from safetensors.numpy import save_file
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors

from course_lib.language import model_files

VOCABULARY = ["[UNK]", "[CLS]", "[SEP]", "moon", "wheat", "price", "the", "##s", "ete"]
CONFIG = {
    "model_type": "bert",
    "hidden_size": 12,
    "num_attention_heads": 3,
    "num_hidden_layers": 2,
    "layer_norm_eps": 1e-12,
}


def generate_weights():
    """BERT's arrays, in the publisher's layout: a matrix is (output width, input width)."""
    shapes = {
        "embeddings.word_embeddings.weight": (len(VOCABULARY), 12),
        "embeddings.position_embeddings.weight": (256, 12),
        "embeddings.token_type_embeddings.weight": (2, 12),
    }
    layers = {"embeddings.LayerNorm": (12,)}
    for index in range(CONFIG["num_hidden_layers"]):
        for name, shape in {
            "attention.self.query": (12, 12),
            "attention.self.key": (12, 12),
            "attention.self.value": (12, 12),
            "attention.output.dense": (12, 12),
            "attention.output.LayerNorm": (12,),
            "intermediate.dense": (20, 12),
            "output.dense": (12, 20),
            "output.LayerNorm": (12,),
        }.items():
            layers[f"encoder.layer.{index}.{name}"] = shape
    for name, shape in layers.items():
        shapes |= {f"{name}.weight": shape, f"{name}.bias": shape[:1]}
    rng = np.random.default_rng(0)
    return {
        name: rng.normal(size=shape).astype(ml_dtypes.bfloat16) for name, shape in shapes.items()
    }


@pytest.fixture
def stored_weights():
    return generate_weights()


@pytest.fixture
def model_directory(tmp_path, monkeypatch, stored_weights):
    """The files of a tiny generated encoder, whose checksums replace those of MiniLM."""
    directory = tmp_path / "models" / "minilm"
    directory.mkdir(parents=True)
    vocabulary = {token: index for index, token in enumerate(VOCABULARY)}
    tokenizer = Tokenizer(models.WordPiece(vocabulary))
    tokenizer.normalizer = normalizers.BertNormalizer()
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    tokenizer.post_processor = processors.TemplateProcessing(
        single=[{"ids": [1]}, {"seq": "A"}, {"ids": [2]}]
    )
    tokenizer.save(str(directory / "tokenizer.json"))
    (directory / "config.json").write_text(json.dumps(CONFIG, indent=1), newline="\n")
    save_file(stored_weights, directory / "model.safetensors")
    checksums = {
        path.name: hashlib.sha256(path.read_bytes()).hexdigest() for path in directory.iterdir()
    }
    source = model_files.MODELS["minilm"]._replace(checksums=checksums)
    monkeypatch.setitem(model_files.MODELS, "minilm", source)
    monkeypatch.setattr(model_files, "_download_model", lambda *_: pytest.fail("a download"))
    monkeypatch.delenv("MLCOURSE_MODELS", raising=False)
    return directory
