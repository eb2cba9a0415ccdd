import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from course_lib.text import count_rows, find_rows
from course_lib.text.packing import factorize_words

# Three ids this large already overflow 64 bits.
tables = arrays(
    np.int32,
    st.tuples(st.integers(0, 30), st.integers(1, 8)),
    elements=st.sampled_from([-1, 0, 1, 2**16 - 2, 2**31 - 1]),
    fill=st.nothing(),
)


@given(tables)
def test_count_rows_matches_numpy(rows):
    distinct, counts = count_rows(rows)
    expected, expected_counts = np.unique(rows, axis=0, return_counts=True)
    assert distinct.tolist() == expected.tolist()
    assert counts.tolist() == expected_counts.tolist()


@given(tables)
def test_find_rows_matches_a_list_search(rows):
    known = count_rows(rows[::2])[0]
    listed = known.tolist()
    expected = [listed.index(row) if row in listed else -1 for row in rows.tolist()]
    assert find_rows(known, rows).tolist() == expected


def test_nothing_is_found_in_an_empty_table():
    assert find_rows(np.empty((0, 2), int), np.array([[0, 0]])).tolist() == [-1]


@given(st.lists(st.text("ab é", max_size=24)))
def test_factorize_words_matches_split(parts):
    text = " ".join(parts).encode()
    starts, ids, words = factorize_words(text)
    assert [words[word_id] for word_id in ids] == text.split()
    assert len(set(words)) == len(words)
    assert all(text.startswith(word, start) for word, start in zip(text.split(), starts))


def test_words_that_differ_in_one_byte_or_in_length_get_different_ids():
    words = [b"a" * length for length in range(1, 30)]
    words += [
        word[:index] + b"b" + word[index + 1 :] for word in words for index in range(len(word))
    ]
    _, ids, distinct = factorize_words(b" ".join(words * 2))
    assert distinct == words
    assert ids.tolist() == list(range(len(words))) * 2
