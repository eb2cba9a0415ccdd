import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from course_lib.mail import clean_mail, drop_boilerplate, drop_repeats, personal_names, read_mail

QUESTION = "has anyone tested the new pump under load"
FOOTER = "this note is meant for its addressee alone"


def join_tokens(corpus):
    return [" ".join(tokens) for tokens in corpus]


def test_a_quotation_goes_however_it_is_wrapped_and_unique_text_stays():
    reply = "Not yet.\n> Has anyone tested the\n> new pump under load?"
    forward = "FYI\n> the supplier will raise all prices in spring"
    kept = drop_repeats([reply, QUESTION, forward], pd.to_datetime([None, "2025-01-01", None]))
    assert join_tokens(kept) == [
        "not yet",
        QUESTION,
        "fyi the supplier will raise all prices in spring",
    ]


def test_boilerplate_crosses_subjects_and_a_long_thread_does_not():
    documents = [f"{word} {FOOTER}" for word in "abcde"] + [QUESTION] * 9
    kept = drop_boilerplate(documents, [*"abcde", *["pump"] * 9])
    assert join_tokens(kept) == [*"abcde", *[QUESTION] * 9]


@given(st.lists(st.lists(st.sampled_from("ab"), max_size=14), min_size=1, max_size=8))
def test_both_steps_agree_with_plain_loops(documents):
    runs = [[tuple(d[i : i + 6]) for i in range(len(d) - 5)] for d in documents]

    def drop_runs(should_drop):
        for row, document in enumerate(documents):
            starts = [i for i, run in enumerate(runs[row]) if should_drop(run, row)]
            yield [t for i, t in enumerate(document) if not any(0 <= i - s < 6 for s in starts)]

    earlier = drop_runs(lambda run, row: any(run in other for other in runs[:row]))
    widespread = drop_runs(lambda run, row: sum(run in other for other in runs) > 1)
    assert list(drop_repeats(documents)) == list(earlier)
    assert list(drop_boilerplate(documents, range(len(documents)), 1)) == list(widespread)


def test_one_subject_is_needed_for_each_document():
    with pytest.raises(ValueError, match="2 documents but 1 subjects"):
        drop_boilerplate(["a", "b"], ["pump"])


def test_names_are_told_from_words_that_are_also_addresses(create_message, write_directory):
    body = "Jim ,\nask Rose about the payroll in Leeds before day {}"
    files = {
        f"{n}": create_message(body.format(n), To="rose@x.org, payroll@x.org") for n in range(5)
    }
    messages = read_mail(write_directory(files))
    names = personal_names(messages["body"], messages)
    assert {"rose", "rose's", "jim", "example"} <= names
    assert not {"payroll", "leeds", "day"} & names


def test_short_codes_are_stop_words_unless_written_in_capitals(create_message, write_directory):
    body = "please ask jd whether foo1 meets the EU rule on CO2 by the day {}"
    files = {str(index): create_message(body.format(index)) for index in range(5)}
    stop_words = clean_mail(read_mail(write_directory(files))).stop_words
    assert stop_words & {"jd", "foo1", "eu", "co2"} == {"jd", "foo1"}


def test_a_reply_keeps_its_quotation_only_if_it_says_little_itself(create_message, write_directory):
    answer = " ".join(f"word{n}" for n in range(30))
    files = {
        "1": create_message(QUESTION, Subject="Pump"),
        "2": create_message(f"No.\n> {QUESTION}", Subject="Re: Pump"),
        "3": create_message(f"{answer}\n> {QUESTION}", Subject="Re: Pump"),
    }
    documents, stop_words = clean_mail(read_mail(write_directory(files)))
    assert join_tokens(documents) == [f"pump {QUESTION}", f"pump no {QUESTION}", f"pump {answer}"]
    assert "the" in stop_words and "car" not in stop_words


@pytest.mark.parametrize(
    ("text", "expected"),
    [("AI rules in EU", {"the"}), ("Les règles que nous avons pour eux", {"ai", "eu"})],
)
def test_the_stop_list_follows_the_language(write_directory, text, expected):
    texts = read_mail(write_directory({"a.txt": text.encode()}))
    assert clean_mail(texts).stop_words & {"the", "ai", "eu"} == expected
