"""The peers of `language.py`. Their Python needs PyTorch, but not the course."""

from collections.abc import Callable
from typing import Any

import torch
from sentence_transformers import SentenceTransformer
from transformers import AutoModelForCausalLM, AutoTokenizer


def prepare_generation(
    repository: str, revision: str, prompt: str, token_count: int
) -> Callable[[], list[int]]:
    tokenizer = AutoTokenizer.from_pretrained(repository, revision=revision)
    model = AutoModelForCausalLM.from_pretrained(repository, revision=revision, dtype=torch.float32)

    def generate_ids() -> list[int]:
        inputs = tokenizer(prompt, return_tensors="pt")
        with torch.inference_mode():
            output = model.generate(
                **inputs, max_new_tokens=token_count, do_sample=False, use_cache=True
            )
        new_ids = output[0, inputs["input_ids"].shape[1] :].tolist()
        return [token_id for token_id in new_ids if token_id != tokenizer.eos_token_id]

    return generate_ids


def prepare_embedding(repository: str, revision: str, texts: list[str]) -> Callable[[], Any]:
    model = SentenceTransformer(repository, revision=revision, device="cpu")
    return lambda: model.encode(texts, show_progress_bar=False)
