import os
import random
import subprocess
import sys
import time
from contextlib import suppress

import joblib
import pandas as pd
import psutil
import pytest

from course_lib import datasets
from course_lib.cluster import adjusted_rand_index
from course_lib.mail import read_mail
from course_lib.topics import analyse
from mlcourse import local_backend
from mlcourse.__main__ import main


@pytest.fixture
def run_topics(tmp_path):
    def run_command(files, *options):
        (tmp_path / "in").mkdir(exist_ok=True)
        for name, text in files.items():
            (tmp_path / "in" / name).write_text(text, encoding="utf-8")
        return main(["topics", str(tmp_path / "in"), "--out", str(tmp_path / "out"), *options])

    return run_command


@pytest.fixture
def read_results(tmp_path):
    return lambda: {path.name: path.read_text("utf-8-sig") for path in tmp_path.glob("out/[a-z]*")}


def convert_to_mail(articles, headers):
    return {
        name: f"From: p{n}@example.org\nDate: {n % 28 + 1} Mar 2025 09:00\n{headers}\n\n{text}"
        for n, (name, text) in enumerate(articles.items())
    }


def test_a_directory_of_texts(run_topics, read_results, articles, tmp_path, capsys):
    assert run_topics(articles | {"short.txt": "Hm.", "z.txt": articles["chess-0.txt"]}) == 0
    assert set(read_results()) == {"report.html", "topics.csv", "documents.csv"}
    table = pd.read_csv(tmp_path / "out/topics.csv")
    assert table.columns.tolist() == ["topic", "size", "terms", "title", "coverage"]
    assert (
        table["size"].tolist() == [13, 12, 12, 12, 12]
        and (table["terms"].str.count("; ") >= 7).all()
    )
    rows = read_results()["documents.csv"].splitlines()
    assert (rows[0], rows[-2], len(rows)) == ("document,topic", "short.txt,", 63)
    printed = capsys.readouterr().out
    assert "Read 62: 61 assigned, 1 too short." in printed
    assert "5 is the fewest" in printed and "5 is the fewest" in read_results()["report.html"]


@pytest.mark.parametrize("n_topics", ["1", "2", "60"])
def test_extreme_numbers_of_topics(run_topics, read_results, articles, n_topics):
    assert run_topics(convert_to_mail(articles, "To: boss@example.org"), "--topics", n_topics) == 0
    assert read_results()["report.html"].count('class="card"') == int(n_topics)
    assert '"nan"' not in read_results()["report.html"]


def test_what_people_wrote_stays_text(run_topics, read_results, articles):
    files = convert_to_mail(articles, "To: =1+1@example.org\nSubject: <script>alert(1)</script>")
    assert run_topics({f"={name}": text for name, text in files.items()}) == 0
    page = read_results()["report.html"]
    assert "<script" not in page and "&lt;script&gt;alert(1)" in page
    assert read_results()["people.csv"].splitlines()[1].startswith("'=1+1@example.org,")
    assert all(row.startswith("'=") for row in read_results()["documents.csv"].splitlines()[1:])


def test_without_deliveries_the_ranking_is_left_out_with_the_reason(
    run_topics, read_results, articles
):
    assert run_topics(convert_to_mail(articles, "To: boss@example.org")) == 0
    assert "people.csv" in read_results()
    assert run_topics(convert_to_mail(articles, "Subject: Notes")) == 0
    assert "people.csv" not in read_results()
    assert "no message names a recipient" in read_results()["report.html"]


def test_a_failed_run_gives_one_line_and_spares_earlier_results(
    run_topics, read_results, articles, capsys
):
    run_topics(articles)
    before = read_results()
    capsys.readouterr()
    assert run_topics({}, "--topics", "100") == 1
    assert capsys.readouterr().err.splitlines() == [
        "mlcourse: Too few documents for 100 topics: found 60. Ask for fewer topics."
    ]
    assert read_results() == before


def test_the_practice_mailbox_yields_its_true_topics(tmp_path):
    mailbox = datasets.practice_mailbox(tmp_path)
    analysis = analyse(read_mail(mailbox.path))
    truth = mailbox.truth
    assert analysis.messages["document"].tolist() == truth.index[truth["copy_of"].isna()].tolist()
    assert sum(analysis.counts.values()) == len(truth)
    known = truth["topic"][analysis.messages["document"]].to_numpy(object)
    has_topic = pd.notna(known)
    assert adjusted_rand_index(known[has_topic], analysis.topics.labels[has_topic]) > 0.8


def test_files_that_the_user_wrote_or_changed_are_kept(
    run_topics, read_results, articles, tmp_path, capsys
):
    (tmp_path / "out").mkdir()
    (tmp_path / "out/people.csv").write_text("address,influence\nmine,1\n")
    assert run_topics(convert_to_mail(articles, "To: boss@example.org")) == 0
    (tmp_path / "out/topics.csv").write_text("edited")
    assert run_topics({}) == 0
    results = read_results()
    assert (results["people.csv"], results["topics.csv"]) == (
        "address,influence\nmine,1\n",
        "edited",
    )
    assert (
        "boss@example.org" in results["people-2.csv"] and "topics-2.csv" in capsys.readouterr().out
    )
    assert (tmp_path / "out/documents.csv").read_bytes().startswith(b"\xef\xbb\xbf")


def test_markdown_links_and_front_matter_are_no_terms(run_topics, read_results, articles):
    template = (
        "---\nlayout: post{0}\n---\n[{1}](https://www.site{0}.org/a.html?utm=x) www.host{0}.org"
    )
    notes = {name: template.format(name[0], text) for name, text in articles.items()}
    assert run_topics(notes | {"photo.png": "x"}, "--topics", "5") == 0
    results = read_results()
    assert not any(word in results["topics.csv"] for word in ["postb", "site", "host", "utm"])
    assert "<li>photo.png</li>" in results["report.html"]


def test_examples_show_no_control_characters(run_topics, read_results, articles):
    assert run_topics({name: f"it\x01's {text}" for name, text in articles.items()}) == 0
    page = read_results()["report.html"]
    assert "it&#39;s " in page and "\x01" not in page


def test_tied_people_share_a_rank(run_topics, read_results, articles):
    files = convert_to_mail(articles, "To: reader@example.org")
    for index, name in enumerate(files):
        files[name] = files[name].replace("To: reader@", f"To: reader{index % 10}@")
    assert run_topics(files, "--topics", "1") == 0
    page = read_results()["report.html"]
    assert page.count(">1 (tied)<") == 10 and "10 people are tied, with 6 writers each" in page


def test_without_structure_no_number_of_topics_stands_out(run_topics, articles, capsys):
    words = sorted({word for text in articles.values() for word in text.split()})
    rng = random.Random(0)
    texts = {f"{index}.txt": " ".join(rng.sample(words, 8)) for index in range(200)}
    assert run_topics(texts) == 0
    assert "No number of topics from 2 to 12 stands out" in capsys.readouterr().out


def test_an_assumed_encoding_is_one_line(run_topics, articles, tmp_path, capsys):
    run_topics(articles)
    (tmp_path / "in/city.txt").write_bytes("Łódź".encode("cp1250"))
    capsys.readouterr()
    assert run_topics({}) == 0
    assert "mlcourse: city.txt is not Unicode" in capsys.readouterr().err
    assert run_topics({}, "--encoding", "cp1250") == 0
    assert "Unicode" not in capsys.readouterr().err


def test_workers_exit_when_the_command_is_killed():
    source = (
        "import os, time, joblib\n"
        "from mlcourse import local_backend\n"
        "local_backend.cpu_count = lambda: 2\n"
        "with local_backend.use_local_workers():\n"
        "    print(*joblib.Parallel()([joblib.delayed(os.getpid)()] * 4), flush=True)\n"
        "    time.sleep(60)"
    )
    with subprocess.Popen([sys.executable, "-c", source], stdout=subprocess.PIPE) as command:
        workers = [psutil.Process(int(pid)) for pid in command.stdout.readline().split()]
        command.kill()
    assert workers
    deadline = time.monotonic() + 20
    for worker in workers:
        with suppress(psutil.NoSuchProcess):
            while worker.status() != psutil.STATUS_ZOMBIE:
                assert time.monotonic() < deadline
                time.sleep(0.05)


@pytest.mark.parametrize("thread_count", [1, 2], ids=["fork on Linux", "spawn"])
def test_a_killed_worker_gives_one_line(monkeypatch, thread_count):
    monkeypatch.setattr(local_backend.threading, "active_count", lambda: thread_count)
    monkeypatch.setattr(local_backend, "cpu_count", lambda: 2)
    with (
        pytest.raises(ValueError, match="worker process was killed"),
        local_backend.use_local_workers(),
    ):
        joblib.Parallel()([joblib.delayed(os._exit)(1)] * 2)
