"""Download both pretrained models: python -m course_lib.language [DIRECTORY]."""

import argparse
import shutil
import sys
from collections.abc import Iterable
from pathlib import Path

from course_lib.language.model_files import MODELS, fetch_model


def main() -> None:
    parser = argparse.ArgumentParser("python -m course_lib.language", description=__doc__)
    parser.add_argument(
        "directory", nargs="?", type=Path, help="also copy them here, for MLCOURSE_MODELS"
    )
    output_directory = parser.parse_args().directory
    try:
        for name, source in MODELS.items():
            path = fetch_model(name)
            if output_directory:
                copy_missing_files(path, source.checksums, output_directory / name)
                path = fetch_model(name, output_directory)
            print(f"{name}: {path}")
    except (OSError, ValueError) as error:
        sys.exit(str(error))


def copy_missing_files(directory: Path, names: Iterable[str], output_directory: Path) -> None:
    output_directory.mkdir(parents=True, exist_ok=True)
    for name in names:
        if not (output_directory / name).exists():
            shutil.copyfile(directory / name, output_directory / name)


if __name__ == "__main__":
    main()
