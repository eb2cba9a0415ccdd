"""A generated archive several times the size of a real one, in which no copy repeats another."""

import io
import re
import tarfile
from pathlib import Path

LAST_DIGIT_OF_TIME = re.compile(rb"(?m)(?<=^Date: )(.*:\d\d:\d)\d")


def write_variations(archive: Path, copy_count: int, target: Path) -> None:
    """Write each message of `archive` and `copy_count` - 1 variations to the .tar.gz `target`."""
    with tarfile.open(target, "w:gz", compresslevel=1) as varied:
        for copy_index in range(copy_count):
            with tarfile.open(archive, "r|*") as original:
                for member in original:
                    if member.isfile() and (file := original.extractfile(member)):
                        message = (
                            _create_variation(file.read(), copy_index)
                            if copy_index
                            else file.read()
                        )
                        entry = tarfile.TarInfo(f"{copy_index}/{member.name}")
                        entry.size = len(message)
                        varied.addfile(entry, io.BytesIO(message))


def _create_variation(message: bytes, copy_index: int) -> bytes:
    """Change the date's seconds, reverse the order of every tenth word, and alter every 200th."""
    head, separator, body = message.replace(b"\r\n", b"\n").partition(b"\n\n")
    words = body.split(b" ")
    words[copy_index::10] = words[copy_index::10][::-1]
    words[20 * copy_index :: 200] = [
        word + b"q" * word.isalpha() for word in words[20 * copy_index :: 200]
    ]
    return (
        LAST_DIGIT_OF_TIME.sub(rb"\g<1>%d" % copy_index, head, count=1)
        + separator
        + b" ".join(words)
    )
