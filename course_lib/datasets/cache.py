"""The directory for downloaded and generated data."""

import os
from pathlib import Path

lazy import pooch


def get_cache_directory() -> Path:
    """Return the directory that MLCOURSE_CACHE names, or else the platform's cache directory."""
    return Path(os.environ.get("MLCOURSE_CACHE") or pooch.os_cache("mlcourse")).expanduser()
