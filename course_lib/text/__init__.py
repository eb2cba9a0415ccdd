"""From text to vectors (lessons 04 to 08)."""

lazy from course_lib.text.corpus import Corpus, count_terms
lazy from course_lib.text.packing import count_rows, find_rows
lazy from course_lib.text.phrases import (
    bigram_tables,
    collocations,
    join_collocations,
    llr,
    root_llr,
)
lazy from course_lib.text.stop_words import (
    ENGLISH_STOP_WORDS,
    FRENCH_STOP_WORDS,
    StopWords,
    resolve_stop_words,
)
lazy from course_lib.text.tokenizer import ngrams, tokenize
lazy from course_lib.text.vectorizers import SCHEMES, CountVectorizer, TfidfVectorizer, top_terms

__all__ = [name for name in dir() if not name.startswith("_")]
