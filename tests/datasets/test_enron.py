import hashlib
import tarfile
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from course_lib import datasets
from course_lib.datasets import enron_archive

CONTENT = b"stands in for the archive" * 500


class ArchiveHandler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        status, body = self.server.responses.pop(0) if self.server.responses else (200, CONTENT)
        self.send_response(status)
        self.send_header("Content-Length", str(len(CONTENT)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass


@pytest.fixture(autouse=True)
def server(monkeypatch, tmp_path):
    """Point both downloads at a server on loopback, for every test in this file."""
    monkeypatch.delenv("MLCOURSE_ENRON", raising=False)
    monkeypatch.setenv("MLCOURSE_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(enron_archive, "RETRY_DELAYS_SECONDS", (0, 0, 0))
    with HTTPServer(("127.0.0.1", 0), ArchiveHandler) as server:
        server.responses, server.requests = [], []
        for name in ("BERKELEY", "FULL"):
            url = f"http://127.0.0.1:{server.server_port}/{name}.tar.gz"
            archive = enron_archive.Archive(url, hashlib.sha256(CONTENT).hexdigest(), "12 kB")
            monkeypatch.setattr(enron_archive, name, archive)
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


def test_each_archive_is_downloaded_once_and_only_on_request(server, capsys):
    assert not datasets.enron_is_available()
    assert server.requests == []
    assert datasets.enron().read_bytes() == datasets.enron().read_bytes() == CONTENT
    assert "100%" in capsys.readouterr().err
    assert datasets.enron_is_available()
    assert not datasets.enron_is_available(full=True)
    datasets.enron(full=True)
    assert server.requests == ["/BERKELEY.tar.gz", "/FULL.tar.gz"]


@pytest.mark.parametrize(
    ("response", "cause", "request_count"),
    [
        ((200, CONTENT[:5000]), "interrupted", 4),
        ((200, CONTENT[::-1]), "checksum", 1),
        ((404, CONTENT), "HTTP status 404", 1),
        ((503, CONTENT), "HTTP status 503", 4),
    ],
    ids=["truncated", "corrupt", "404", "503"],
)
def test_a_failed_download_leaves_nothing_and_names_the_cause(
    server, tmp_path, response, cause, request_count
):
    server.responses = [response] * 10
    with pytest.raises(ValueError, match=f"{cause}.*Try again.*MLCOURSE_ENRON"):
        datasets.enron()
    assert list((tmp_path / "cache").iterdir()) == []
    assert len(server.requests) == request_count


def test_transient_failures_are_retried(server):
    server.responses = [(503, CONTENT), (200, CONTENT[:5000])]
    assert datasets.enron().read_bytes() == CONTENT
    assert len(server.requests) == 3


def test_a_corrupt_cached_file_is_replaced():
    datasets.enron().write_bytes(b"oops")
    assert not datasets.enron_is_available()
    assert datasets.enron().read_bytes() == CONTENT


def test_a_local_copy_is_used_and_a_wrong_path_is_an_error(server, monkeypatch, tmp_path):
    monkeypatch.setenv("MLCOURSE_ENRON", str(tmp_path))
    assert datasets.enron_is_available()
    assert datasets.enron() == datasets.enron(full=True) == tmp_path
    monkeypatch.setenv("MLCOURSE_ENRON", str(tmp_path / "typo"))
    assert not datasets.enron_is_available()
    with pytest.raises(ValueError, match="typo, which does not exist"):
        datasets.enron()
    assert server.requests == []


def test_labels_are_the_same_from_a_directory_and_its_archive(tmp_path):
    root = tmp_path / "unpacked" / "mail"
    (root / "1").mkdir(parents=True)
    (root / "categories.txt").write_bytes(b"3 Topics (if any) \r\n3.1 rules\r\n3.10 law\r\n")
    (root / "1" / "7.cats").write_bytes(b"3,1,2\r\n3,10,1\r\n")
    archive = tmp_path / "mail.tar.gz"
    with tarfile.open(archive, "w:gz") as packed:
        packed.add(root, "mail")
    for path in (root.parent, archive):
        assert datasets.enron_labels(path).to_numpy().tolist() == [
            ["mail/1/7.txt", "3.1", "Topics", "rules", 2],
            ["mail/1/7.txt", "3.10", "Topics", "law", 1],
        ]
    archive.write_bytes(archive.read_bytes()[:150])
    with pytest.raises(ValueError, match="truncated"):
        datasets.enron_labels(archive)
    with pytest.raises(ValueError, match="no category labels"):
        datasets.enron_labels(root / "1")


def test_berkeleys_labels(outside_data):
    labels = datasets.enron_labels(outside_data / "enron/enron_with_categories.tar.gz")
    assert labels["document"].nunique() == 1702
    assert labels.notna().all(axis=None)
    assert round(labels["category"].str.contains("california").sum() / 1702, 1) == 0.1
