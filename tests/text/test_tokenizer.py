import re
import subprocess
import sys
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from course_lib import datasets
from course_lib.text import ENGLISH_STOP_WORDS, FRENCH_STOP_WORDS, Corpus, ngrams, tokenize
from course_lib.text.stop_words import resolve_stop_words

EDGE_CASE_CHARACTERS = (
    "lLqusdΣİﬁŉé½²™≠´_-'’1 \n\x1c\x85\xa0\xad\u0301\u0327\u0338\u093f\u200b\u2009\ufe0f"
)
texts = st.text(st.sampled_from(EDGE_CASE_CHARACTERS) | st.characters(), max_size=60)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("L’eau qu'il boit", "l eau qu il boit"),
        ("L'eau qu’il boit", "l eau qu il boit"),
        ("Jusqu’aujourd’hui, lorsqu'on", "jusqu aujourd'hui lorsqu on"),
        ("Don’t, I'd, rock'n'roll, o'clock", "don't i'd rock'n'roll o'clock"),
        ("the nation's and the states' rights", "the nation's and the states rights"),
        ("'one' ‘two’ «\u202ftrois\u202f» \"four\"", "one two trois four"),
        ("ÉTÉ résumé cœur Straße", "été résumé cœur straße"),
        ("e\u0301te\u0301 re\u0301sume\u0301", "été résumé"),
        ("ﬁnal ＷＩＤＥ 𝐁𝐨𝐥𝐝", "final wide bold"),
        ("\ufeffgov\xadern\u2060ment", "government"),
        ("a\xa0b\u2009c\u200bd—e\u2011f_g-h", "a b c d e f g h"),
        ("1790 $1,000.50 3½ 30th mp3 Acme™", "30th mp3 acme"),
        ("हिन्दी भाषा, كَتَبَ שָׁלוֹם", unicodedata.normalize("NFC", "हिन्दी भाषा كَتَبَ שָׁלוֹם")),
        ("ΟΔΟΣ.ΟΔΟΣ Москва 한국어 東京", "οδος οδος москва 한국어 東京"),
        ("❤\ufe0f 1\ufe0f\u20e3 ... ", ""),
    ],
)
def test_tokens(text, expected):
    assert tokenize(text) == expected.split()


@given(texts)
def test_composed_and_decomposed_text_give_the_same_tokens(text):
    for form in ("NFC", "NFD"):
        assert tokenize(unicodedata.normalize(form, text)) == tokenize(text)


@given(texts)
def test_tokenize_is_idempotent(text):
    assert tokenize(" ".join(tokenize(text))) == tokenize(text)


def test_no_letter_of_any_script_is_lost():
    letters = filter(str.isalpha, map(chr, range(sys.maxunicode + 1)))
    plain = [letter for letter in letters if unicodedata.is_normalized("NFKC", letter)]
    expected = [unicodedata.normalize("NFC", letter.lower()) for letter in plain]
    assert tokenize(" ".join(plain)) == expected


@given(st.lists(texts, max_size=10))
def test_a_corpus_has_the_tokens_of_tokenize(documents):
    assert list(Corpus.from_texts(documents)) == [tokenize(text) for text in documents]


def test_a_corpus_agrees_with_tokenize_at_every_separator():
    separators = [*map(chr, range(256)), "\u2009", "\u2028", "\udc80"]
    documents = [
        separator.join(["AΣ", "Σ", "\u0301L'", "'E", "\u0338", "qu", "1"])
        for separator in separators
    ]
    assert list(Corpus.from_texts(documents)) == [tokenize(text) for text in documents]


def test_a_corpus_has_no_rule_of_its_own(monkeypatch):
    monkeypatch.setattr("course_lib.text.corpus.tokenize", lambda word: [word[::-1]])
    assert list(Corpus.from_texts(["l'eau 12"])) == [["uae'l", "21"]]


def test_a_plain_regular_expression_gives_the_same_tokens_on_the_speeches():
    rule = re.compile(r"(?:[cdjlmnst]|qu|jusqu|lorsqu|puisqu|quoiqu)(?=')|[^\W_]+(?:'[^\W_]+)*")
    speeches = datasets.speeches(until=None, clean=False)["text"]
    for text, tokens in zip(speeches, Corpus.from_texts(speeches), strict=True):
        words = rule.findall(text.lower().replace("’", "'"))
        assert [word for word in words if any(map(str.isalpha, word))] == tokens


@pytest.mark.parametrize("text", [None, float("nan"), b"bytes", ["a list"]])
def test_tokenize_takes_only_a_string(text):
    with pytest.raises(ValueError, match="one string"):
        tokenize(text)


def test_ngrams():
    bigrams = ngrams(tokenize("pour le meilleur et pour le pire"), 2)
    assert (len(bigrams), bigrams.count(("pour", "le")), bigrams[-1]) == (6, 2, ("le", "pire"))
    assert ngrams(iter("ab"), 1) == [("a",), ("b",)]
    assert ngrams(["a"], 10**12) == []
    with pytest.raises(ValueError, match="not one string"):
        ngrams("pour le", 2)
    with pytest.raises(ValueError, match="at least 1"):
        ngrams(["a"], 0)


def test_stop_lists_contain_tokens_and_no_content_words():
    both = ENGLISH_STOP_WORDS | FRENCH_STOP_WORDS
    assert [word for word in both if tokenize(word) != [word]] == []
    assert both.isdisjoint(["state", "world", "research", "interest", "bill", "été", "état"])


def test_custom_stop_words_are_tokenized():
    stop = resolve_stop_words(["The", "E\u0301TE\u0301", "don’t", "l’", "United_States"])
    assert stop >= {"the", "été", "don't", "l", "united_states"}
    assert "united" not in stop


@pytest.mark.parametrize("stop_words", ["german", "the", True, ["the", None], iter(["the"])])
def test_bad_stop_words(stop_words):
    with pytest.raises(ValueError, match="stop_words"):
        resolve_stop_words(stop_words)


def test_a_word_has_the_same_tokens_alone_and_in_a_text():
    letters = filter(str.isalpha, map(chr, range(0x20000)))
    words = [f"a{letter}" for letter in letters]
    assert [token for word in words for token in tokenize(word)] == tokenize(" ".join(words))


def test_tokenize_imports_neither_scikit_learn_nor_pandas():
    code = "import sys; from course_lib.text import tokenize; tokenize('a'); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "course_lib.text.tokenizer" in modules
    assert {"sklearn", "pandas", "scipy"}.isdisjoint(modules)
