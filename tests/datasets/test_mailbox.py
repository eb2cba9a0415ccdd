import hashlib
import mailbox
import re

import pytest
from sklearn.cluster import KMeans
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import normalized_mutual_info_score, roc_auc_score

from course_lib import mail
from course_lib.datasets import practice_mailbox
from course_lib.mail import influence
from course_lib.topics import find_topics


@pytest.fixture(scope="module")
def practice(tmp_path_factory):
    return practice_mailbox(tmp_path_factory.mktemp("mailbox"))


@pytest.fixture(scope="module")
def messages(practice):
    return mail.read_mail(practice.path)


@pytest.fixture(scope="module")
def entries(practice):
    file = mailbox.mbox(practice.path)
    yield list(file)
    file.close()


def test_a_seed_gives_the_same_bytes_everywhere(practice, tmp_path):
    # If this changes, so do the stored outputs of the lessons that use the mailbox.
    assert hashlib.sha256(practice.path.read_bytes()).hexdigest()[:16] == "183873f3b27fa8cd"
    assert practice_mailbox(tmp_path, seed=1).path.read_bytes() != practice.path.read_bytes()


def test_the_file_is_reused_but_never_replaced(tmp_path, monkeypatch):
    monkeypatch.setenv("MLCOURSE_CACHE", str(tmp_path))
    path = practice_mailbox().path
    assert path.is_relative_to(tmp_path)
    assert practice_mailbox().path == path
    with pytest.raises(ValueError, match="another folder"):
        practice_mailbox(path.parent, seed=1)
    assert list(path.parent.iterdir()) == [path]
    assert practice_mailbox(path.parent).path == path
    with pytest.raises(ValueError, match="seed"):
        practice_mailbox(seed=None)


def test_every_message_says_that_it_is_generated(practice, entries):
    assert len(entries) == len(practice.truth)
    assert all("fictional" in entry["X-Generated"] for entry in entries)
    domains = set(re.findall(rb"(?:@|https://)([\w.-]+\w)(?![\w.-]*=)", practice.path.read_bytes()))
    assert {domain.rpartition(b".")[2] for domain in domains} == {b"example"}


def test_the_truth_names_documents_as_the_reader_does(practice, messages):
    originals = practice.truth[practice.truth["copy_of"].isna()]
    assert messages["document"].tolist() == originals.index.tolist()
    assert messages["damaged"].tolist() == (originals["form"] == "damaged").tolist()
    by_machine = messages["sender"] == "timesheet.robot@tarnwick.example"
    assert by_machine.tolist() == (originals["kind"] == "notice").tolist()
    assert not messages["body"].str.contains("[{}]|unread attachment").any()


def test_topic_frequency_varies_by_quarter(practice, messages):
    topic = messages["document"].map(practice.truth["topic"])
    recall = (topic == "battery recall").groupby(messages["date"].dt.quarter).mean()
    assert topic.nunique() == 7
    assert recall[2] > 2 * max(recall[1], recall[4])


def test_the_naive_recipe_fails_and_cleaning_nearly_succeeds(practice, messages, entries):
    def compute_nmi(documents, labels):
        topic = practice.truth.loc[documents, "topic"]
        return normalized_mutual_info_score(topic.dropna(), labels[topic.notna().to_numpy()])

    raw = [entry.as_bytes().partition(b"\n\n")[2].decode("latin-1") for entry in entries]
    weights = TfidfVectorizer(stop_words="english").fit_transform(raw)
    naive = compute_nmi(practice.truth.index, KMeans(10, random_state=0).fit_predict(weights))
    documents, stop_words = mail.clean_mail(messages)
    cleaned = compute_nmi(messages["document"], find_topics(documents, 10, 0, stop_words).labels)
    print(naive, cleaned)
    assert naive < 0.2
    assert 0.75 < cleaned < 0.97


def test_the_hierarchy_shows_imperfectly_and_misleads_pagerank(practice, messages):
    table = influence(mail.deliveries(messages)).join(practice.people)
    people = table[table["rank"] > 0]
    auc = {c: roc_auc_score(people["rank"] > 1, people[c]) for c in ("influence", "pagerank")}
    print(auc, table.head(6), table.nlargest(4, "pagerank"))
    assert 0.7 < auc["pagerank"] < auc["influence"] < 1
    assert table["pagerank"].idxmax() == "help.desk@tarnwick.example"
    assert table.loc[table["sent"].idxmax(), ["title", "influence"]].tolist() == ["Mass mailer", 0]
    managed = practice.people.dropna(subset="boss")
    assert (managed["boss"].map(practice.people["rank"]) > managed["rank"]).all()
