"""The course's side of `language.py`: lesson 44's own code, and `embed_texts`."""

import ast
import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from course_lib.language import embed_texts, load_model

LESSON = Path(__file__).parent.parent / "notebooks" / "44_a_chat_model.ipynb"


def load_lesson_definitions() -> dict[str, Any]:
    """Run only the lesson's function definitions and its assignments to upper-case constants."""
    namespace: dict[str, Any] = {"np": np}
    for cell in json.loads(LESSON.read_bytes())["cells"]:
        if cell["cell_type"] == "code":
            module = ast.parse("".join(cell["source"]))
            module.body = [statement for statement in module.body if _is_definition(statement)]
            exec(compile(module, LESSON.name, "exec"), namespace)
    return namespace


def _is_definition(statement: ast.stmt) -> bool:
    match statement:
        case ast.Assign(targets=[ast.Name(id=name)]):
            return name.isupper()
    return isinstance(statement, ast.FunctionDef)


def prepare_generation(prompt: str, token_count: int) -> Callable[[], list[int]]:
    lesson, pretrained = load_lesson_definitions(), load_model("smollm2")
    model, tokenizer = lesson["arrange_weights"](pretrained), pretrained.tokenizer
    return lambda: list(lesson["generate"](tokenizer.encode(prompt).ids, model, token_count))


def prepare_embedding(texts: list[str]) -> Callable[[], np.ndarray]:
    model = load_model("minilm")
    return lambda: embed_texts(texts, model, progress=False)
