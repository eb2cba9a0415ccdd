import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal
from sklearn.metrics import roc_auc_score

from course_lib.graph import pagerank
from course_lib.mail import influence


def create_edges(pairs):
    return pd.DataFrame(map(tuple, pairs), columns=["sender", "recipient"])


def test_counts_and_pagerank_of_a_small_graph():
    table = influence(create_edges(["ab", "ab", "ab", "ac", "bc"]))
    assert table.index.tolist() == ["c", "b", "a"]
    assert table.drop(columns="pagerank").to_dict("list") == {
        "influence": [1, 0.5, 0],
        "sent": [0, 1, 4],
        "received": [2, 3, 0],
        "senders": [2, 1, 0],
        "recipients": [0, 1, 2],
    }
    expected = pagerank([[0, 3, 1], [0, 0, 1], [0, 0, 0]])
    assert table["pagerank"].sort_index().tolist() == pytest.approx(expected)


def test_sending_to_everyone_earns_nothing():
    bulk_mail = [("news", f"reader{i}") for i in range(50)] * 20
    table = influence(create_edges([*bulk_mail, ("reader1", "boss"), ("reader2", "boss")]))
    assert (table.index[0], table.index[-1]) == ("boss", "news")


def test_case_self_loops_and_gaps_change_nothing():
    raw = [("Ann", " BO"), ("ann", "bo"), ("cy", "CY"), (None, "bo"), ("di", "")]
    assert_frame_equal(influence(create_edges(raw)), influence(create_edges([("ann", "bo")] * 2)))


def test_numbered_people_keep_their_numbers():
    assert influence(create_edges([(1, 7), (2, 7)])).index.tolist() == [7, 1, 2]


@pytest.mark.parametrize("pairs", [[], ["aa"]])
def test_no_deliveries_give_an_empty_table(pairs):
    table = influence(create_edges(pairs))
    assert table.empty
    assert table.columns.equals(influence(create_edges(["ab"])).columns)


@given(st.lists(st.text("abcde", min_size=2, max_size=2)))
def test_the_order_of_the_deliveries_does_not_matter(pairs):
    assert_frame_equal(influence(create_edges(pairs)), influence(create_edges(pairs[::-1])))


def test_the_wrong_table_is_refused():
    with pytest.raises(ValueError, match="'sender' and 'recipient'"):
        influence(pd.DataFrame({"from": ["a"], "to": ["b"]}))
    with pytest.raises(ValueError, match="explode"):
        influence(create_edges([("a", ["b", "c"])]))


def test_enrons_executives_stand_out(outside_data):
    people = pd.read_csv(outside_data / "enron/people.csv", index_col="id")
    mail = pd.read_csv(outside_data / "enron/people_edges.csv.gz")
    mail = mail.drop_duplicates(["from", "to", "Time"])
    ranking = influence(
        create_edges(zip(mail["from"].map(people.Email), mail["to"].map(people.Email)))
    )
    titled = people.dropna(subset="Note")
    executive = titled["Note"].str.contains("President|CEO|Managing Director")
    scores = ranking.reindex(titled["Email"], fill_value=0)
    auc = {name: roc_auc_score(executive, scores[name]) for name in scores}
    print(auc)
    assert auc["influence"] >= 0.76
    assert auc["influence"] == max(auc.values())
