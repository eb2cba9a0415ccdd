"""Find the topics of a collection of documents, and report them (lessons 27, 29 and 31)."""

lazy from course_lib.topics.analysis import Analysis, analyse
lazy from course_lib.topics.charts import timeline
lazy from course_lib.topics.clustering import choose_number, group, score_numbers
lazy from course_lib.topics.model import Topics, find_topics
lazy from course_lib.topics.naming import name_topics, typicality
lazy from course_lib.topics.report import report_page, write_report
lazy from course_lib.topics.spreadsheet import read_rows
lazy from course_lib.topics.vectors import (
    embed,
    find_phrases,
    fit_svd,
    fit_vectorizer,
    join_phrases,
    split_unspaced_scripts,
    weigh_terms,
)

__all__ = [name for name in dir() if not name.startswith("_")]
