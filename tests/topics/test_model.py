import pickle

import numpy as np
import pandas as pd
import pytest

from course_lib import topics
from course_lib.cluster import adjusted_rand_index
from course_lib.distance import pairwise
from course_lib.topics.charts import compute_map


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("n_topics", [5, None])
def test_articles_are_sorted_by_subject(articles, n_topics, seed):
    model = topics.find_topics(articles.values(), n_topics, seed)
    assert adjusted_rand_index([name.split("-")[0] for name in articles], model.labels) == 1
    assert model.table["size"].tolist() == [12] * 5
    assert {"flour", "yeast"} <= set(model.table.loc[model.labels[0], "terms"])


def test_the_steps_give_what_find_topics_gives(articles):
    matrix, terms = topics.weigh_terms(topics.join_phrases(articles.values()))
    labels = topics.group(topics.embed(matrix), 5)
    model = topics.find_topics(articles.values(), 5)
    assert labels.tolist() == model.labels.tolist()
    assert topics.name_topics(matrix, terms, labels).equals(model.table)


def test_phrases_are_found_and_short_documents_are_left_out(articles):
    texts = [f"{text} rye starter" if "baking" in name else text for name, text in articles.items()]
    model = topics.find_topics([*texts, "", "flour yeast"], 5)
    assert "rye starter" in model.table.loc[model.labels[0], "phrases"]
    assert model.labels[-2:].tolist() == [-1, -1] and model.assigned.sum() == 60


def test_the_fewest_topics_that_are_nearly_as_good_win():
    assert topics.choose_number(pd.Series({2: 0.1, 3: 0.39, 4: 0.4, 5: 0.3})) == 3


@pytest.mark.parametrize(
    ("documents", "n_topics", "reason"),
    [
        (["flour yeast oven"] * 3, None, "Too few documents: found 3"),
        (["flour yeast oven"] * 9, 10, "for 10 topics"),
        (["flour yeast oven"] * 9, 2, "no words that some share"),
        (["flour yeast oven", "mast keel hull"] * 5, 3, "Only 2 of the documents differ"),
        (["flour", "mast"] * 3 + ["the"] * 4, 2, "with enough words"),
        (["flour"] * 9, 0, "n_topics"),
        (["flour"] * 9, 10**6, "too many"),
        ("flour yeast oven", 2, "not one string"),
    ],
)
def test_refusals(documents, n_topics, reason):
    with pytest.raises(ValueError, match=reason):
        topics.find_topics(documents, n_topics)


def test_repeated_four_word_tickets_are_all_placed():
    tickets = [" ".join(first + second for second in "wxyz") for first in "abcdefghi"]
    model = topics.find_topics(tickets * 30)
    assert model.table["size"].tolist() == [30] * 9


@pytest.mark.parametrize("n_topics", [3, None])
def test_a_subject_that_fills_most_documents_is_topic_1(n_topics):
    rng = np.random.default_rng(0)
    filler = ["product", "service", "team", "account", "customer", "support", "issue", "order"]
    subjects = {
        "refund": (80, "money back charged card return payment twice cancel"),
        "login": (10, "password reset locked code email sign"),
        "delivery": (10, "parcel late courier tracking address arrived"),
    }
    tickets = [
        " ".join(rng.permutation([name, *rng.choice(words.split(), 3), *rng.choice(filler, 3)]))
        for name, (count, words) in subjects.items()
        for _ in range(count)
    ]
    table = topics.find_topics(tickets, n_topics).table
    assert (table["size"][1], table["title"][1][0]) == (80, "refund")


def test_abbreviations_are_terms_but_ordinals_times_and_codes_are_not():
    texts = [f"news on {name} at 9am, 30th, x a8f3k2" for name in ["AI", "EU", "5G", "CO2"] * 5]
    assert topics.weigh_terms(texts).terms.tolist() == ["5g", "ai", "co2", "eu", "news"]
    assert topics.find_topics(texts).table["title"].tolist() == [["ai"], ["eu"], ["5g"], ["co2"]]


def test_a_language_without_spaces():
    rng = np.random.default_rng(0)
    subjects = ["退款 支付 订单 金额 银行", "登录 密码 账号 验证 重置", "快递 包裹 地址 延迟 配送"]
    texts = [
        "".join(rng.permutation([*rng.choice(words.split(), 5), "我们", "问题"])) + "。"
        for words in subjects
        for _ in range(20)
    ]
    model = topics.find_topics(texts, 3)
    assert adjusted_rand_index(np.repeat([0, 1, 2], 20), model.labels) == 1
    assert model.predict(["我的密码不能登录"]).tolist() == [model.labels[20]]


def test_coverage_counts_title_words_alone_and_within_phrases():
    matrix = np.array([[1, 0, 0], [0, 1, 0], [1, 0, 0], [0, 0, 0], [0, 0, 1]])
    table = topics.name_topics(matrix, ["gas", "natural_gas", "oil"], [1, 1, 1, 1, 2])
    assert table.loc[1, ["title", "coverage"]].tolist() == [["gas"], 0.75]


def test_predict_agrees_with_the_labels_and_survives_pickling(articles):
    model = pickle.loads(pickle.dumps(topics.find_topics(articles.values(), 5)))
    assert model.predict(articles.values()).tolist() == model.labels.tolist()
    new_texts = ["Knead the dough.", "zebra", ""]
    assert model.predict(new_texts).tolist() == [model.labels[0], -1, -1]
    assert model.predict(["zebra"]).tolist() == [-1]
    assert model.predict([]).tolist() == []


def test_the_timeline_starts_at_the_first_date_and_omits_a_sparse_tail():
    dates = pd.Series(pd.date_range("2017-01-08", "2017-03-31", tz="UTC"))
    counts, unit = topics.timeline(dates, np.ones(len(dates), int))
    assert (unit, counts.index[0], counts[1].sum()) == ("week", "8 Jan 2017", len(dates))
    dates = pd.concat([dates - pd.Timedelta(days=1000), *[dates] * 12])
    assert topics.timeline(dates, np.ones(len(dates), int)).counts.index[0] == "8 Jan 2017"


def test_a_wrong_clock_does_not_stretch_the_timeline():
    dates = ["2001-01-15"] * 150 + ["2002-03-15"] * 150 + ["2044-01-01", None]
    labels = np.array([1] * 150 + [2] * 152)
    counts, unit = topics.timeline(pd.Series(pd.to_datetime(dates, utc=True)), labels)
    assert (unit, len(counts)) == ("month", 15)
    assert counts.loc[["Jan 2001", "Mar 2002"]].to_numpy().tolist() == [[150, 0], [0, 150]]


def test_the_map_keeps_like_topics_close_and_circles_apart():
    centres = np.repeat(np.eye(2, 12), 6, axis=0) + 0.3 * np.eye(12)[::-1]
    circles = compute_map(centres, np.arange(1, 13))
    distances = pairwise(circles[:, :2])
    assert (distances + np.eye(12) >= circles[:, 2:] + circles[:, 2]).all()
    assert distances[:6, :6].mean() < distances[:6, 6:].mean() / 2
