import io
import tarfile

import pytest


@pytest.fixture
def create_message():
    """Return the bytes of a small message. A header given as None is left out."""

    def write(body="The valve is leaking.", **overrides):
        headers = {
            "From": "Ada Okafor <ada@example.org>",
            "To": "ben@example.org",
            "Date": "Mon, 3 Mar 2025 09:30:00 +0100",
            "Subject": "Valve",
        } | {name.replace("_", "-"): value for name, value in overrides.items()}
        lines = [f"{name}: {value}\n" for name, value in headers.items() if value is not None]
        return "".join([*lines, "\n"]).encode() + (body.encode() if isinstance(body, str) else body)

    return write


@pytest.fixture
def write_directory(tmp_path):
    def write(files):
        for name, data in files.items():
            (tmp_path / "box" / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / "box" / name).write_bytes(data)
        return tmp_path / "box"

    return write


@pytest.fixture
def write_archive(tmp_path):
    def write(files, name="box.tar.gz"):
        with tarfile.open(tmp_path / name, "w:gz" if name.endswith("gz") else "w") as archive:
            for member_name, data in files.items():
                member = tarfile.TarInfo(member_name)
                member.size = len(data)
                archive.addfile(member, io.BytesIO(data))
        return tmp_path / name

    return write
