"""Read a pretrained model's weights, tokenizer and configuration."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import ml_dtypes  # noqa: F401  Registers bfloat16, the type of SmolLM2's weights, with NumPy.
import numpy as np
from safetensors import safe_open
from tokenizers import CompiledTokenizer, Tokenizer

from course_lib.language.model_files import Directory, fetch_model


@dataclass(frozen=True)
class PretrainedModel:
    weights: dict[str, np.ndarray] = field(repr=False)
    tokenizer: CompiledTokenizer = field(repr=False)
    config: dict[str, Any]


def load_model(name: str, directory: Directory = None) -> PretrainedModel:
    """Load "minilm" (91 MB) or "smollm2" (271 MB). The first call downloads it.

    If `directory` or the environment variable MLCOURSE_MODELS is set, the files are read from
    there and nothing is downloaded.

    `weights` maps the publisher's names to float32 arrays. A layer's matrix has the shape
    (input width, output width), for `x @ weight`. An embedding table has one row per token.
    The tokenizer neither pads nor truncates.
    """
    path = fetch_model(name, directory)
    tokenizer = Tokenizer.from_file(str(path / "tokenizer.json"))
    tokenizer.padding = tokenizer.truncation = None
    config = json.loads((path / "config.json").read_bytes())
    return PretrainedModel(_read_weights(path / "model.safetensors"), tokenizer.compile(), config)


def _read_weights(path: Path) -> dict[str, np.ndarray]:
    weights = {}
    with safe_open(path, framework="numpy") as file:
        for name in file.keys():  # noqa: SIM118  safe_open is not iterable.
            if name.endswith("position_ids"):  # 0, 1, 2…: not a parameter
                continue
            array = file.get_tensor(name).astype(np.float32, copy=False)
            weights[name] = array if "embed" in name else array.T
    return weights
