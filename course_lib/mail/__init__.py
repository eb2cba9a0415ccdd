"""Read a mailbox, clean its text and rank its addresses (lessons 27 to 29).

Imports are lazy, so that a worker process loads only the submodule that it runs.
"""

lazy from course_lib.mail.cleaning import (
    clean_text,
    strip_addresses,
    strip_forwarding,
    strip_markup,
    strip_quote_marks,
    strip_signature,
    strip_subject,
)
lazy from course_lib.mail.documents import clean_mail
lazy from course_lib.mail.names import SMALL_TALK, personal_names
lazy from course_lib.mail.network import deliveries, influence
lazy from course_lib.mail.parser import parse_message
lazy from course_lib.mail.reader import read_mail
lazy from course_lib.mail.repeats import drop_boilerplate, drop_repeats

__all__ = [name for name in dir() if not name.startswith("_")]
