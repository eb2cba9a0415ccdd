"""Download Enron's mail, and read the labels of Berkeley's subset (lesson 29)."""

import os
import re
import tarfile
import time
import zlib
from os import PathLike
from pathlib import Path
from typing import NamedTuple

lazy import pandas as pd
lazy import pooch

from course_lib.datasets.cache import get_cache_directory

RETRY_DELAYS_SECONDS = (1, 3, 9)
TRANSIENT_STATUSES = {408, 429, 500, 502, 503, 504}
# categories.txt has lines such as "3 Primary topics (if ...)" and "3.10 legal advice".
CATEGORY_PATTERN = re.compile(r"^(\d+(?:\.\d+)?) +([^(\r\n]+)", re.MULTILINE)
# A message's .cats file has a line "3,10,2" if it was given category 3.10 twice.
LABEL_PATTERN = re.compile(r"(\d+),(\d+),(\d+)")
LABEL_SUFFIXES = (".cats", "categories.txt")


class Archive(NamedTuple):
    url: str
    sha256: str
    size: str

    @property
    def cache_path(self) -> Path:
        return get_cache_directory() / self.url.rpartition("/")[2]


BERKELEY = Archive(
    "https://bailando.berkeley.edu/enron/enron_with_categories.tar.gz",
    "08625500ab4c032f99acfc1f8eed125b2cd5e9c4280c7ce2d7ce0bd28a190625",
    "4.5 MB",
)
FULL = Archive(
    "https://www.cs.cmu.edu/~enron/enron_mail_20150507.tar.gz",
    "b3da1b3fe0369ec3140bb4fbce94702c33b7da810ec15d718b3fadf5cd748ca7",
    "443 MB",
)


def enron(full: bool = False) -> Path:
    """Return the path of Berkeley's 1,702 labelled messages or, with `full=True`, of all 517,401.

    The first call downloads the archive and verifies its checksum. If the environment variable
    MLCOURSE_ENRON names an archive or a directory, that is returned, whatever `full` is.
    These are real people's messages: CMU asks users to respect their privacy.
    """
    if local_path := _get_local_path():
        if not local_path.exists():
            raise ValueError(
                f"MLCOURSE_ENRON names {local_path}, which does not exist. "
                "Correct it, or unset it to download the archive."
            )
        return local_path
    archive = FULL if full else BERKELEY
    path, delays = archive.cache_path, list(RETRY_DELAYS_SECONDS)
    while True:
        try:
            # pooch downloads to a temporary name, and renames the file if its checksum matches.
            pooch.retrieve(archive.url, archive.sha256, path.name, path.parent, progressbar=True)
            return path
        except (OSError, ValueError) as error:
            cause, is_transient = _classify_error(error)
            if not (is_transient and delays):
                raise ValueError(
                    f"The Enron download failed: {cause}. Nothing was kept. Try again, or download "
                    f"{archive.url} ({archive.size}) in a browser and set the environment "
                    "variable MLCOURSE_ENRON to the path of that file."
                ) from error
            time.sleep(delays.pop(0))


def _classify_error(error: Exception) -> tuple[str, bool]:
    """Return the cause of a failed download, and whether a retry may succeed."""
    if (response := getattr(error, "response", None)) is not None:
        status = response.status_code
        return f"HTTP status {status} {response.reason}", status in TRANSIENT_STATUSES
    if hasattr(error, "request"):  # the HTTP client's errors, unlike the file system's
        return f"the connection failed or was interrupted ({type(error).__name__})", True
    return str(error) if isinstance(error, OSError) else "the checksum does not match", False


def enron_is_available(full: bool = False) -> bool:
    """Return whether `enron(full)` works offline. Nothing is downloaded."""
    if local_path := _get_local_path():
        return local_path.exists()
    archive = FULL if full else BERKELEY
    path = archive.cache_path
    return path.is_file() and pooch.file_hash(str(path)) == archive.sha256


def _get_local_path() -> Path | None:
    value = os.environ.get("MLCOURSE_ENRON")
    return Path(value).expanduser() if value else None


def enron_labels(path: str | PathLike[str] | None = None) -> pd.DataFrame:
    """Return one row per label of each message: document, code, group, category, votes.

    `path` is Berkeley's archive or the directory unpacked from it; the default is `enron()`.
    `document` is the message's path within it. `code` is text such as "3.10", `group` and
    `category` are its names, and `votes` is how often the message was given that label.
    """
    path = enron() if path is None else Path(path).expanduser()
    files = _read_label_files(path)
    legend = "".join(text for name, text in files.items() if name.endswith("categories.txt"))
    names = {code: name.strip() for code, name in CATEGORY_PATTERN.findall(legend)}
    rows = [
        (name.removesuffix(".cats") + ".txt", f"{group}.{category}", group, int(votes))
        for name in sorted(files)
        if name.endswith(".cats")
        for group, category, votes in LABEL_PATTERN.findall(files[name])
    ]
    if not rows or not names:
        raise ValueError(
            f"{path} has no category labels. Only Berkeley's enron_with_categories.tar.gz has them."
        )
    table = pd.DataFrame(rows, columns=["document", "code", "group", "votes"])
    table.insert(3, "category", table["code"].map(names))
    return table.assign(group=table["group"].map(names))


def _read_label_files(path: Path) -> dict[str, str]:
    if path.is_dir():
        paths = (file for file in path.rglob("*") if file.name.endswith(LABEL_SUFFIXES))
        return {file.relative_to(path).as_posix(): file.read_text("latin-1") for file in paths}
    try:
        with tarfile.open(path) as archive:
            return {
                member.name.removeprefix("./"): file.read().decode("latin-1")
                for member in archive
                if member.isfile()
                and member.name.endswith(LABEL_SUFFIXES)
                and (file := archive.extractfile(member))
            }
    except (OSError, EOFError, tarfile.TarError, zlib.error) as error:
        raise ValueError(
            f"{path} is missing, truncated or not an archive. Check the path, or download it again."
        ) from error
