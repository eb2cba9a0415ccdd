"""Find, download and verify the files of the two pretrained models."""

import hashlib
import os
import sys
from os import PathLike
from pathlib import Path
from typing import NamedTuple

lazy from huggingface_hub import hf_hub_download, try_to_load_from_cache
lazy from tqdm import tqdm

type Directory = str | PathLike[str] | None


class ModelSource(NamedTuple):
    repository: str
    revision: str
    size: str
    checksums: dict[str, str]  # file name to SHA-256


MODELS = {
    "minilm": ModelSource(
        "sentence-transformers/all-MiniLM-L6-v2",
        "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
        "91 MB",
        {
            "config.json": "953f9c0d463486b10a6871cc2fd59f223b2c70184f49815e7efbcab5d8908b41",
            "tokenizer.json": "be50c3628f2bf5bb5e3a7f17b1f74611b2561a3a27eeab05e5aa30f411572037",
            "model.safetensors": "53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db",
        },
    ),
    "smollm2": ModelSource(
        "HuggingFaceTB/SmolLM2-135M-Instruct",
        "12fd25f77366fa6b3b4b768ec3050bf629380bac",
        "271 MB",
        {
            "config.json": "8eb740e8bbe4cff95ea7b4588d17a2432deb16e8075bc5828ff7ba9be94d982a",
            "tokenizer.json": "9ca9acddb6525a194ec8ac7a87f24fbba7232a9a15ffa1af0c1224fcd888e47c",
            "model.safetensors": "5af571cbf074e6d21a03528d2330792e532ca608f24ac70a143f6b369968ab8c",
        },
    ),
}


def model_is_available(name: str, directory: Directory = None) -> bool:
    """Return whether all files of the model are on this computer. Nothing is downloaded."""
    source = _get_source(name)
    path = _find_named_directory(name, directory) or _find_cached_directory(source)
    return path is not None and all((path / file).is_file() for file in source.checksums)


def fetch_model(name: str, directory: Directory = None) -> Path:
    """Return the directory of the model's verified files. Download them only if none is named."""
    source = _get_source(name)
    if path := _find_named_directory(name, directory):
        remedy = f"{_describe_manual_download(source)} into {path}."
    else:
        path = _find_cached_directory(source) or _download_model(name, source)
        remedy = f"Delete the directory {path.parents[1]}, and the model is downloaded again."
    for file, checksum in source.checksums.items():
        if not (path / file).is_file():
            raise ValueError(f"{path / file} does not exist. {remedy}")
        if _compute_checksum(path / file) != checksum:
            raise ValueError(
                f"{path / file} is damaged, or is not the file of {source.repository}: "
                f"its checksum does not match. {remedy}"
            )
    return path


def _get_source(name: str) -> ModelSource:
    if name not in MODELS:
        raise ValueError(f"name must be {' or '.join(map(repr, MODELS))}, not {name!r}.")
    return MODELS[name]


def _find_named_directory(name: str, directory: Directory) -> Path | None:
    """The named directory holds one model's files, or a subdirectory for each model."""
    if not (directory := directory or os.environ.get("MLCOURSE_MODELS")):
        return None
    path = Path(directory).expanduser()
    holds_files = not (path / name).is_dir() and any(
        (path / file).is_file() for file in MODELS[name].checksums
    )
    return path if holds_files else path / name


def _find_cached_directory(source: ModelSource) -> Path | None:
    paths = [
        try_to_load_from_cache(source.repository, file, revision=source.revision)
        for file in source.checksums
    ]
    return Path(str(paths[0])).parent if all(isinstance(path, str) for path in paths) else None


def _download_model(name: str, source: ModelSource) -> Path:
    # On stderr, like the progress bar, so that a program's output does not depend on the cache.
    print(f"Downloading {source.repository} ({source.size}). This happens once.", file=sys.stderr)
    try:
        for file in source.checksums:
            # The client's own bar is hidden in a pipe, and is a widget in a notebook.
            path = hf_hub_download(
                source.repository, file, revision=source.revision, token=False, tqdm_class=tqdm
            )
    except Exception as error:  # The HTTP and Xet clients' errors share no narrower base class.
        cause = error.__cause__ or error
        summary = str(cause).strip().partition("\n")[0].rstrip(".")
        raise ValueError(
            f"The download of {source.repository} failed ({type(cause).__name__}: {summary}). "
            f"Check the connection and try again. Or use another computer: "
            f"{_describe_manual_download(source)} into a directory named {name}, and set the "
            "environment variable MLCOURSE_MODELS to the directory that contains it."
        ) from error
    return Path(path).parent


def _describe_manual_download(source: ModelSource) -> str:
    address = f"https://huggingface.co/{source.repository}/tree/{source.revision}"
    return f"Save {', '.join(source.checksums)} from {address}"


def _compute_checksum(path: Path) -> str:
    if path.suffix == ".json":  # Git on Windows converts line endings.
        return hashlib.sha256(path.read_bytes().replace(b"\r\n", b"\n")).hexdigest()
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
