import pytest

from course_lib.topics.excerpts import extract_own_text, mask_numbers

QUESTION = "Has anyone tested the new pump under load this week?"


@pytest.mark.parametrize(
    "introduction",
    [
        "-----Original Message-----\nFrom: Ben\n\n",
        "From: Ben Roy\nSent: Monday\n\n",
        "------ Forwarded by Ada Okafor/LON/Firm on 03/03/2001 09:30 AM ------\n",
        "Ben Roy\n03/03/2001 09:30 AM\nTo: Ada\n\n",
        "On Mon, 3 Mar 2025, Ben Roy\n<ben@example.org> wrote:\n\n> ",
        "On Monday, Ben Roy wrote:\n",
        "    Ben> ",
        "-- \n",
        "Ben Roy 03/03/2001 09:30 AM To: Ada cc: Subject: Pump ",
        "On Mon, 3 Mar 2025 at 9:30, Ben Roy <ben@example.org\n> wrote:\n> ",
    ],
)
def test_text_after_the_reply_is_cut_and_marked(introduction):
    assert extract_own_text(f"Not yet.\n\n{introduction}{QUESTION}", []) == "Not yet.\n[…]"


def test_interleaved_replies_are_kept():
    body = "Ben wrote:\n> Is the pump\nstill\n> leaking?\n\nYes.\n\n> Badly?\nNo."
    assert extract_own_text(body, []) == "[…]\nYes.\n[…]\nNo."


def test_an_unmarked_quotation_is_found_in_earlier_mail():
    assert extract_own_text(f"{QUESTION}\n\nNot yet.", [f"Hi.\n{QUESTION}"]) == "[…]\nNot yet."


def test_long_numbers_are_masked_and_dates_are_not():
    text = "Card 4111 1111 1111 1111, phone 713-555-0100, on 2025-03-03 10:30, for 1,250.00"
    expected = "Card [number], phone [number], on 2025-03-03 10:30, for 1,250.00"
    assert mask_numbers(text) == expected
