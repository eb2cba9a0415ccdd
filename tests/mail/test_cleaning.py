import pytest

from course_lib import mail
from course_lib.mail.cleaning import MAX_TEXT_LENGTH

HEADERS = [
    " -----Original Message-----\nFrom: \tRoy, Ben\nSent:\tMonday\nTo:\tAda\nSubject:\tPump",
    "---------- Forwarded by Ada Okafor/LON/Firm on 03/03/2001 \n09:30 AM ----------",
    "Ben Roy\n03/03/2001 09:30 AM\nTo: Ada Okafor/LON/Firm@Firm, Cy \nLee/LON/Firm@Firm\ncc:  ",
    '"Ben Roy" <ben@example.org> on 03/03/2001 08:14:35 AM\nPlease respond to ben@example.org',
    "On Mon, 3 Mar 2025 at 09:30, Ben Roy\n<ben@example.org> wrote:",
    "Received: from a.example.org by \nb.example.org with ESMTP; Fri, 04 May 2001 \n-0400",
    "Le 3 mars 2025, Ben Roy a écrit :",
    "Begin forwarded message:\nDate: 3 March 2025",
]


@pytest.mark.parametrize("header", HEADERS)
def test_forwarding_headers_go_and_the_forwarded_text_stays(header):
    cleaned = mail.strip_forwarding(f"See below.\n\n{header}\n\nThe pump failed.")
    assert cleaned.split() == ["See", "below.", "The", "pump", "failed."]


@pytest.mark.parametrize(
    ("step", "raw", "expected"),
    [
        (mail.strip_markup, "<html><!-- x --><td><font size=2>A &amp; B</font></td>", "A & B"),
        (mail.strip_markup, "[IMAGE] The pu=\nmp=20failed", "The pump failed"),
        (mail.strip_quote_marks, "> > It leaks.\n| Badly.", "It leaks. Badly."),
        (mail.strip_signature, "It leaks.\n-- \nAda\nPumps Ltd\n\nWhy?", "It leaks. Why?"),
        (mail.strip_addresses, "Ask <a.b@x.org> or b at x.org now", "Ask or now"),
        (mail.strip_addresses, "See https://x.org/a?b=c, www.x.org and plan.xls", "See and"),
        (mail.strip_addresses, "From Ada Okafor/LON/Firm today", "From Ada today"),
        (mail.strip_subject, "RE: [pumps] Fwd: Re : Leak [urgent]", "Leak [urgent]"),
    ],
)
def test_each_step(step, raw, expected):
    assert step(raw).split() == expected.split()


def test_prose_passes_through_untouched():
    prose = (
        "To be frank, 3 < x and y > 2, and/or so.\nOn Monday we meet at 9.30 at home.\nÉté: oui."
    )
    assert mail.clean_text(prose) == prose


def test_only_the_prefix_is_kept_and_no_word_is_cut():
    cleaned = mail.clean_text("turbine " * 10_000)
    assert MAX_TEXT_LENGTH - 8 <= len(cleaned) <= MAX_TEXT_LENGTH
    assert set(cleaned.split()) == {"turbine"}
