"""The course's data sets, and readers for your own files. Only `enron` needs the internet."""

lazy from course_lib.datasets.bundled import (
    digits,
    iris,
    paragraphs,
    penguins,
    photograph,
    speeches,
    split_paragraphs,
    wine,
)
lazy from course_lib.datasets.enron_archive import enron, enron_is_available, enron_labels
lazy from course_lib.datasets.mailbox import PracticeMailbox, practice_mailbox
lazy from course_lib.datasets.new_york_flights import find_flight_directory, flights
lazy from course_lib.datasets.readers import read_table, read_text

__all__ = [
    "PracticeMailbox",
    "digits",
    "enron",
    "enron_is_available",
    "enron_labels",
    "find_flight_directory",
    "flights",
    "iris",
    "paragraphs",
    "penguins",
    "photograph",
    "practice_mailbox",
    "read_table",
    "read_text",
    "speeches",
    "split_paragraphs",
    "wine",
]
