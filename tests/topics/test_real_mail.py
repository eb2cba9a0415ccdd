"""The quality figures of docs/topics.md. Run with -s to see them."""

import html
import re
from functools import cache
from itertools import combinations

import pandas as pd
import pytest

from course_lib.cluster import adjusted_rand_index
from course_lib.mail import SMALL_TALK, clean_mail, deliveries, influence, read_mail
from course_lib.text import ngrams, tokenize
from course_lib.topics import analyse, find_topics, write_report
from course_lib.topics.excerpts import CUT_MARK, select_examples

pytestmark = pytest.mark.filterwarnings("ignore::course_lib.files.EncodingGuessWarning")

SAMPLE, BERKELEY = "enron/maildir_sample.tar.gz", "enron/enron_with_categories.tar.gz"
LIST, KAGGLE = "mbox", "enron/kaggle_sample.csv"

# A word list, so it is independent of the cleaning, which uses line patterns and repetition.
_NOISE_TERMS = """
    subject sent cc bcc re fw fwd forwarded original message date wrote mailto importance received
    mime content charset smtp esmtp am pm
    html font td tr br div span href img src nbsp table width height align color size face arial
    gif jpg image cid
    http https www com org net edu gov htm asp enron ect hou ees corp na enronxgate gmail aol
"""
NOISE_TERMS = set(_NOISE_TERMS.split())


def find_noise_terms(model):
    """Return each topic's first eight terms that hold a word of NOISE_TERMS, a digit or a sign."""
    terms = [term for terms in model.table["terms"] for term in terms[:8]]
    assert len(terms) == 160
    return [
        term for term in terms if NOISE_TERMS & {*term.split()} or re.search(r"[\d@/<>=]", term)
    ]


@pytest.fixture(scope="module")
def read_cached(outside_data):
    return cache(lambda name: read_mail(outside_data / name))


@pytest.fixture(scope="module")
def fit_models(read_cached):
    @cache
    def fit_with_five_seeds(name):
        documents, stop_words = clean_mail(read_cached(name))
        return [find_topics(documents, 20, seed, stop_words) for seed in range(5)]

    return fit_with_five_seeds


@pytest.mark.parametrize(
    ("name", "message_count"), [(SAMPLE, 55_708), (BERKELEY, 1702), (LIST, 173), (KAGGLE, 103)]
)
def test_every_message_is_read(read_cached, name, message_count):
    assert read_cached(name)["copies"].sum() == message_count


@pytest.mark.parametrize("name", [SAMPLE, BERKELEY, LIST])
def test_topics_are_balanced_and_free_of_noise_terms(fit_models, name):
    for model in fit_models(name):
        sizes = model.table["size"]
        noise_terms = find_noise_terms(model)
        print(name, f"{sizes.max() / sizes.sum():.1%} {model.assigned.mean():.1%}", noise_terms)
        assert sizes.max() <= 0.2 * sizes.sum()
        assert model.assigned.mean() >= 0.8
        assert len(noise_terms) <= 0.03 * 160


@pytest.mark.parametrize("name", [SAMPLE, BERKELEY, LIST])
def test_it_is_not_a_stop_list_that_hides_the_noise_terms(read_cached, name):
    documents, stop_words = clean_mail(read_cached(name))
    noise_terms = find_noise_terms(
        find_topics(documents, 20, 0, stop_words - (SMALL_TALK & NOISE_TERMS))
    )
    print(name, noise_terms)
    assert len(noise_terms) <= 0.03 * 160


@pytest.mark.parametrize("name", [SAMPLE, BERKELEY, LIST])
def test_topics_are_stable_from_seed_to_seed(fit_models, name):
    labels = [model.labels[model.assigned] for model in fit_models(name)]
    agreements = [adjusted_rand_index(*pair) for pair in combinations(labels, 2)]
    print(name, f"mean {sum(agreements) / 10:.2f}, lowest {min(agreements):.2f}")
    assert sum(agreements) / 10 >= 0.75


def test_mass_mailers_do_not_lead(read_cached):
    edges = deliveries(read_cached(SAMPLE))
    busiest = set(edges["sender"].value_counts().index[:10])
    top_addresses = influence(edges).index
    assert top_addresses[:2].tolist() == ["kenneth.lay@enron.com", "jeff.skilling@enron.com"]
    assert not busiest & set(top_addresses[:20])


def test_replies_rank_the_people_of_a_list(read_cached):
    edges = deliveries(read_cached(LIST))
    assert len(edges) > 100 and edges["recipient"].str.fullmatch(r"\S+@\S+").all()


def find_runs(texts):
    return {run for text in texts for run in ngrams(tokenize(text[:10_000]), 12)}


@pytest.fixture(scope="module")
def analyse_cached(read_cached):
    return cache(lambda name: analyse(read_cached(name)))


@pytest.mark.parametrize("name", [SAMPLE, BERKELEY, LIST])
def test_title_terms_occur_in_most_raw_messages_of_their_topic(analyse_cached, name):
    analysis = analyse_cached(name)
    fractions = []
    for topic, messages in analysis.messages.groupby("topic"):
        if not analysis.format_title(topic).startswith("mixed ("):
            terms = analysis.topics.table["title"][topic]
            sample = messages.iloc[:: len(messages) // 300 + 1]
            texts = (
                " ".join(tokenize(text[:20_000]))
                for text in sample["subject"] + " " + sample["body"]
            )
            fractions.append(
                sum(any(f" {term} " in f" {text} " for term in terms) for text in texts)
                / len(sample)
            )
    print(name, f"{len(fractions)} of {len(analysis.topics.table)} titled, {min(fractions):.0%}")
    assert min(fractions) > 0.5


def test_california_is_in_a_title_of_the_berkeley_archive(analyse_cached):
    titles = analyse_cached(BERKELEY).topics.table["title"].explode().tolist()
    assert "california" in titles and "india" not in titles


@pytest.mark.parametrize("name", [SAMPLE, BERKELEY, LIST])
def test_no_example_repeats_an_earlier_message_of_another_sender(analyse_cached, name):
    """Compare runs of 12 words with every message that has the example's subject in its own."""
    analysis = analyse_cached(name)
    messages = analysis.messages
    examples = [example for group in select_examples(analysis).values() for example in group]
    subjects = messages["subject"].str.lower()
    for example in examples:
        is_earlier = (messages["date"] < example["date"]) & (
            messages["sender"] != example["sender"]
        )
        is_related = subjects.str.contains(example["thread"], regex=False) & bool(example["thread"])
        runs = find_runs(example["text"].split(CUT_MARK))
        related_bodies = messages["body"][is_earlier & is_related]
        if shared_runs := runs & find_runs(related_bodies):
            # Others may have quoted the sender's own earlier words, such as a signature.
            is_own = messages["sender"] == example["sender"]
            own_bodies = messages["body"][is_own & (messages["date"] < example["date"])]
            assert shared_runs <= find_runs(own_bodies), example["document"]
    print(name, len(examples), "examples")
    assert len(examples) >= 2 * len(analysis.topics.table)


@pytest.mark.parametrize("name", [SAMPLE, BERKELEY, LIST])
def test_the_page_can_be_recomputed_from_documents_csv(analyse_cached, name, tmp_path):
    page = write_report(analyse_cached(name), tmp_path).read_text()
    documents = pd.read_csv(tmp_path / "documents.csv", parse_dates=["date"])
    edges = documents.assign(recipient=documents["recipients"].str.split("; ")).explode("recipient")
    people = pd.read_csv(tmp_path / "people.csv", index_col="address").head(20)
    sender_counts = edges.groupby("recipient")["sender"].nunique()
    assert sender_counts[people.index].tolist() == people["senders"].tolist()
    first, last = documents.dropna(subset="topic")["date"].agg(["min", "max"])
    assert f"from {first.day} {first:%b %Y} to {last.day} {last:%b %Y}" in page
    cards = page.split('class="card"')[1:]
    for card, (_, topic_edges) in zip(cards, edges.groupby("topic"), strict=True):
        assert f"{topic_edges.index.nunique():,} messages, " in card
        counts = topic_edges.groupby("recipient")["sender"].nunique()
        for address, count in re.findall(r'<li>(\S+) <span class="quiet">\((\d+) writer', card):
            assert counts[html.unescape(address.replace("<wbr>", ""))] == int(count)
