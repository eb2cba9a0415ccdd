"""Topics by meaning. Tests that need the model skip unless it has been downloaded."""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import normalized_mutual_info_score

from course_lib.cluster import adjusted_rand_index
from course_lib.text import tokenize
from course_lib.topics import find_topics, meaning, model
from mlcourse.__main__ import main

SUBJECT_LABELS = np.repeat([0, 1, 2], 6)
MIN_AGREEMENT = 0.8  # allows one misplaced headline of the 18


@pytest.fixture
def run_topics(tmp_path):
    def run_command(texts, *options):
        pd.DataFrame({"id": range(len(texts)), "text": texts}).to_csv(
            tmp_path / "in.csv", index=False
        )
        arguments = [str(tmp_path / "in.csv"), "--text", "text", "--out", str(tmp_path / "out")]
        return main(["topics", *arguments, *options])

    return run_command


@pytest.mark.parametrize("convert", [list, iter, pd.Series, lambda texts: map(tokenize, texts)])
def test_headlines_are_grouped_without_shared_words(headlines, convert):
    topics = find_topics(convert(headlines), 3, meaning=True)
    assert adjusted_rand_index(SUBJECT_LABELS, topics.labels) > MIN_AGREEMENT


def test_predict_needs_no_known_term_and_survives_pickling(headlines):
    data = pickle.dumps(find_topics(headlines, 3, meaning=True))
    assert len(data) < 1e6  # the model is not included
    topics = pickle.loads(data)
    assert topics.predict(headlines).tolist() == topics.labels.tolist()
    actual = topics.predict(["Goalkeeper saves a penalty", "Snowstorm is coming", "", "?!"])
    assert actual.tolist() == [topics.labels[0], topics.labels[6], -1, -1]
    assert topics.predict([]).tolist() == []


def test_the_command_places_every_row_that_has_a_word(run_topics, headlines, tmp_path, capsys):
    assert run_topics(["", *headlines], "--meaning", "--topics", "3") == 0
    output = capsys.readouterr().out
    assert "English only" in output and "try --meaning" not in output
    labels = pd.read_csv(tmp_path / "out" / "documents.csv")["topic"]
    assert labels.isna().tolist() == [True] + [False] * len(headlines)
    assert adjusted_rand_index(SUBJECT_LABELS, labels[1:]) > MIN_AGREEMENT
    page = (tmp_path / "out" / "report.html").read_text()
    assert "a similar meaning" in page and "similar words" not in page


def test_meaning_is_suggested_only_for_short_texts(run_topics, articles, capsys):
    assert run_topics(["printer paper jam", "forgot login password"] * 5) == 0
    assert "in English, try --meaning, which downloads a model of 91 MB" in capsys.readouterr().out
    assert run_topics(list(articles.values())) == 0
    assert "--meaning" not in capsys.readouterr().out


def test_a_missing_model_gives_one_line(run_topics, articles, tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("MLCOURSE_MODELS", str(tmp_path / "models"))
    meaning._load_model.cache_clear()
    assert run_topics(list(articles.values()), "--meaning") == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert "does not exist" in line and not (tmp_path / "out").exists()


@pytest.mark.usefixtures("headlines")
def test_question_titles_are_grouped_by_their_tags(outside_data, monkeypatch):
    table = pd.read_csv(outside_data / "short_texts" / "stackoverflow_titles.csv")
    embeddings = meaning.embed_in_chunks(table["title"].tolist())
    monkeypatch.setattr(model, "embed_in_chunks", lambda *arguments: embeddings)
    runs = [find_topics(table["title"], 20, seed, meaning=True).labels for seed in range(5)]
    scores = [normalized_mutual_info_score(table["tag"], labels) for labels in runs]
    print(f"NMI: mean {np.mean(scores):.3f}, lowest {min(scores):.3f}")
    assert np.min(runs) == 1 and np.mean(scores) >= 0.75
