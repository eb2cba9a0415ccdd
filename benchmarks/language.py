"""Generation and text embeddings, against transformers and sentence-transformers."""

import subprocess
import sys
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from threadpoolctl import threadpool_info

from benchmarks import inputs
from benchmarks.case import Benchmark, BenchmarkCase
from benchmarks.language_course import load_lesson_definitions
from benchmarks.measurement import Cost, read_peak_megabytes, time_call
from benchmarks.worker import Worker
from course_lib.language.model_files import MODELS

NAMES = ["generate-short", "generate-long", "embed-short", "embed-long"]
NEW_TOKEN_COUNT = 32
LONG_PROMPT_WORDS = 250
VECTOR_TOLERANCE = 1e-4


def create_benchmarks(peer_python: Path) -> list[Benchmark]:
    """The peers run in `peer_python`. Generation has one size, since an answer ends by itself."""
    return [
        Benchmark(NAMES[0], 2, partial(_prepare_generation, peer_python, False), ("usual",)),
        Benchmark(NAMES[1], 2, partial(_prepare_generation, peer_python, True), ("usual",)),
        Benchmark(NAMES[2], 1, partial(_prepare_embedding, peer_python, 250, 5, 20)),
        Benchmark(NAMES[3], 1, partial(_prepare_embedding, peer_python, 24, 120, 300)),
    ]


def _select_paragraphs(count: int, min_words: int, max_words: int) -> list[str]:
    texts = inputs.load_speech_paragraphs()[0]
    return [text for text in texts if min_words <= len(text.split()) <= max_words][:count]


def _prepare_generation(peer_python: Path, is_long: bool, scale: float) -> BenchmarkCase:
    message = "Why is the sky blue?"
    if is_long:
        (passage,) = _select_paragraphs(1, LONG_PROMPT_WORDS, LONG_PROMPT_WORDS + 10)
        message = f"{passage}\n\nExplain this text in detail."
    prompt = load_lesson_definitions()["format_chat"](message)
    course_worker, peer_worker = _start_workers(
        peer_python, "generation", "smollm2", prompt, NEW_TOKEN_COUNT
    )
    return BenchmarkCase(
        f"{NEW_TOKEN_COUNT} tokens after {len(message.split())} words",
        course_worker,
        {_describe_package(peer_python, "transformers"): peer_worker},
        lambda actual, expected: actual == expected and len(actual) == NEW_TOKEN_COUNT,
        _measure_worker,
    )


def _prepare_embedding(
    peer_python: Path, usual_count: int, min_words: int, max_words: int, scale: float
) -> BenchmarkCase:
    texts = _select_paragraphs(round(usual_count * scale), min_words, max_words)
    course_worker, peer_worker = _start_workers(peer_python, "embedding", "minilm", texts)
    return BenchmarkCase(
        f"{len(texts):,} texts of {min_words} to {max_words} words",
        course_worker,
        {_describe_package(peer_python, "sentence-transformers"): peer_worker},
        lambda actual, expected: np.abs(actual - expected).max() < VECTOR_TOLERANCE,
        _measure_worker,
    )


def _start_workers(
    peer_python: Path, task: str, model_name: str, *arguments: Any
) -> tuple[Worker, Worker]:
    """Start the course's process and the peer's, each with this process's BLAS thread count."""
    pools = [pool for pool in threadpool_info() if pool["user_api"] == "blas"]
    thread_count, source = pools[0]["num_threads"], MODELS[model_name]
    course_factory = f"benchmarks.language_course:prepare_{task}"
    peer_factory = f"benchmarks.language_peer:prepare_{task}"
    return (
        Worker(Path(sys.executable), thread_count, course_factory, *arguments),
        Worker(
            peer_python, thread_count, peer_factory, source.repository, source.revision, *arguments
        ),
    )


def _describe_package(python: Path, name: str) -> str:
    code = f"from importlib.metadata import version; print(version({name!r}))"
    return f"{name} {subprocess.check_output([python, '-c', code], text=True).strip()}"


def _measure_worker(worker: Any) -> tuple[Any, Cost]:
    """The result, its time, and the peak memory of the worker's process, with its model."""
    result, seconds = time_call(worker)
    return result, Cost(seconds, read_peak_megabytes(worker.process.pid))
