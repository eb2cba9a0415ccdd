"""`.mlcourse.json`: a workspace's settings, and the files that the course has written to it."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

from course_lib.files import write_atomically

RECORD_NAME = ".mlcourse.json"
FORMAT_VERSION = 2


class RecordFormatError(ValueError):
    pass


@dataclass
class WorkspaceRecord:
    # SHA-256 by relative path. Notebooks are merged by cell, so their digests are empty.
    files: dict[str, str] = field(default_factory=dict)
    solutions: bool = True
    withheld: list[str] = field(default_factory=list)  # removed notebooks that are not restored
    route: str | None = None

    @property
    def is_handout(self) -> bool:
        return not self.solutions


def read_record(directory: Path) -> WorkspaceRecord | None:
    """Read format 1 or 2. Return None if the file does not exist."""
    path = directory / RECORD_NAME
    try:
        data = json.loads(path.read_bytes())
    except FileNotFoundError:
        return None
    except ValueError, RecursionError:
        raise RecordFormatError(f"{RECORD_NAME} is not valid JSON") from None
    match data:
        case {"format": int(version)} if version > FORMAT_VERSION:
            raise ValueError(
                f"{path} has format {version}, and this version of the course reads formats up "
                f"to {FORMAT_VERSION}. Upgrade the course."
            )
        case {"format": 1, "files": dict(files)}:
            return WorkspaceRecord(
                files, solutions=any(name.startswith("solutions/") for name in files)
            )
        case {
            "files": dict(files),
            "solutions": bool(solutions),
            "withheld": list(withheld),
            "route": str() | None as route,
        } if all(isinstance(name, str) for name in withheld):
            return WorkspaceRecord(files, solutions, withheld, route)
    raise RecordFormatError(f"{RECORD_NAME} lacks a field, or has one of the wrong type")


def write_record(directory: Path, record: WorkspaceRecord) -> None:
    content = json.dumps({"format": FORMAT_VERSION, **asdict(record)}, indent=1).encode()
    path = directory / RECORD_NAME
    if not path.is_file() or path.read_bytes() != content:
        write_atomically(directory, {RECORD_NAME: content})
