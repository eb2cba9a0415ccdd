"""`mlcourse topics --scheduler`, against clusters that the tests start on loopback."""

import logging
import os
import socket
import sys
import time

import numpy as np
import pytest

from course_lib import datasets
from course_lib.mail import chunks
from course_lib.topics import meaning
from mlcourse import dask_backend
from mlcourse.__main__ import main

TABLES = ["topics.csv", "documents.csv", "people.csv"]


def start_cluster(worker_count, **options):
    return pytest.importorskip("distributed").LocalCluster(
        n_workers=worker_count,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
        silence_logs=logging.CRITICAL,
        **options,
    )


@pytest.fixture(scope="module")
def cluster():
    with start_cluster(2) as running:
        yield running


@pytest.fixture(scope="module")
def mailbox(tmp_path_factory):
    return datasets.practice_mailbox(tmp_path_factory.mktemp("mail")).path


@pytest.fixture
def get_error_line(mailbox, tmp_path, capsys):
    def run_command(address):
        out = tmp_path / "out"
        assert main(["topics", str(mailbox), "--out", str(out), "--scheduler", address]) == 1
        assert not out.exists()
        (line,) = capsys.readouterr().err.splitlines()
        return line

    return run_command


def test_a_cluster_writes_the_same_tables(cluster, mailbox, tmp_path, monkeypatch):
    def write_tables(name, *options):
        out = tmp_path / name
        assert main(["topics", str(mailbox), "--out", str(out), "--topics", "8", *options]) == 0
        return [(out / table).read_bytes() for table in TABLES]

    expected = write_tables("local")
    # So small a mailbox would otherwise be one chunk, which is never sent anywhere.
    monkeypatch.setattr(chunks, "MAX_CHUNK_LENGTH", 200)
    assert write_tables("remote", "--scheduler", cluster.scheduler_address) == expected
    tasks_run = " ".join(cluster.scheduler.task_prefixes)
    assert "parse_items" in tasks_run and "tokenize_bodies" in tasks_run


def test_a_cluster_computes_the_same_embeddings(cluster, headlines, monkeypatch):
    monkeypatch.setattr(chunks, "MAX_CHUNK_LENGTH", 5)
    with dask_backend.use_scheduler(cluster.scheduler_address):
        actual = meaning.embed_in_chunks(headlines)
    assert "embed_chunk" in " ".join(cluster.scheduler.task_prefixes)
    np.testing.assert_array_equal(actual, meaning.embed_in_chunks(headlines))


def test_tls_needs_the_certificates_in_the_dask_configuration(
    get_error_line, tmp_path, monkeypatch
):
    dask = pytest.importorskip("dask")
    from course_lib.dask_security import LocalSecurity

    monkeypatch.setattr(chunks, "MAX_CHUNK_LENGTH", 1)
    security = LocalSecurity.temporary()
    settings = {}
    for name, text in [
        ("ca-file", security.tls_ca_file),
        ("client.cert", security.tls_client_cert),
        ("client.key", security.tls_client_key),
    ]:
        (tmp_path / name).write_text(text)
        settings[f"distributed.comm.tls.{name}"] = str(tmp_path / name)
    with start_cluster(2, security=security) as cluster:
        assert cluster.scheduler_address.startswith("tls://127.0.0.1")
        assert "distributed.comm.tls" in get_error_line(cluster.scheduler_address)
        with dask.config.set(settings), dask_backend.use_scheduler(cluster.scheduler_address):
            assert list(chunks.map_chunks(sorted, "abc", len)) == [["a"], ["b"], ["c"]]
        assert "sorted" in cluster.scheduler.task_prefixes


def test_without_dask_it_says_what_to_install(get_error_line, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    assert 'pip install "dask[distributed]"' in get_error_line("")


@pytest.mark.parametrize("address", ["", "8786", "127.0.0.1", "tcp://127.0.0.1:99999"])
def test_a_malformed_address(get_error_line, address):
    pytest.importorskip("distributed")
    assert "tcp://HOST:PORT" in get_error_line(address)


@pytest.mark.parametrize("listens", [False, True], ids=["refuses", "stays silent"])
def test_a_port_where_nothing_answers(get_error_line, monkeypatch, listens):
    pytest.importorskip("distributed")
    monkeypatch.setattr(dask_backend, "TIMEOUT_SECONDS", 0.3)
    with socket.socket() as server:
        server.bind(("127.0.0.1", 0))
        if listens:
            server.listen()
        assert "No Dask scheduler answered" in get_error_line(
            f"tcp://127.0.0.1:{server.getsockname()[1]}"
        )


def test_a_worker_that_lacks_the_course(get_error_line):
    hide_source = "import sys; sys.modules['course_lib'] = None"
    with start_cluster(2) as cluster:
        with cluster.get_client() as client:
            client.run(exec, hide_source, {})
        assert "Install the course" in get_error_line(cluster.scheduler_address)


def test_a_scheduler_without_workers(get_error_line):
    with start_cluster(0) as empty:
        assert "two or more worker threads, and has 0" in get_error_line(empty.scheduler_address)


def test_a_task_that_kills_its_workers_ends_in_an_error(monkeypatch):
    dask = pytest.importorskip("dask")
    monkeypatch.setattr(chunks, "MAX_CHUNK_LENGTH", 1)
    with (
        dask.config.set({"distributed.scheduler.allowed-failures": 0}),
        start_cluster(2) as cluster,
        pytest.raises(ValueError, match=r"lost its workers.*KilledWorker"),
        dask_backend.use_scheduler(cluster.scheduler_address),
    ):
        list(chunks.map_chunks(lambda chunk: os._exit(1), "abc", len))


def test_losing_every_worker_ends_in_an_error(monkeypatch):
    monkeypatch.setattr(chunks, "MAX_CHUNK_LENGTH", 1)
    with (
        start_cluster(2) as cluster,
        pytest.raises(ValueError, match="lost its workers"),
        dask_backend.use_scheduler(cluster.scheduler_address),
    ):
        monkeypatch.setattr(dask_backend, "TIMEOUT_SECONDS", 1)
        cluster.scale(0)
        list(chunks.map_chunks(lambda chunk: time.sleep(3), "abcdef", len))
