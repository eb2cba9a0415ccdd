import base64
from datetime import UTC, datetime
from email import message_from_bytes
from email.message import EmailMessage
from email.parser import HeaderParser
from email.policy import default

import pytest
from hypothesis import given
from hypothesis import strategies as st

from course_lib.mail import parse_message
from course_lib.mail.parser import USED_FIELDS, _parse_headers


def test_an_ordinary_message(create_message):
    message = parse_message(
        create_message(To='"Roy, Ben" <Ben@Example.org>,\n\tcy@x.org', Bcc="cy@x.org")
    )
    assert (message.sender, message.sender_name) == ("ada@example.org", "Ada Okafor")
    assert message.recipients == ("ben@example.org", "cy@x.org")
    assert message.date == datetime(2025, 3, 3, 8, 30, tzinfo=UTC).timestamp()
    assert (message.subject, message.body) == ("Valve", "The valve is leaking.")
    assert not message.damaged and message.bad_addresses == 0


def test_an_unindented_line_after_subject_loses_no_header(create_message):
    message = parse_message(create_message(Subject="Valve\nand pump", Cc="cy@example.org"))
    assert (message.subject, message.body) == ("Valve and pump", "The valve is leaking.")
    assert message.recipients == ("ben@example.org", "cy@example.org")
    assert message.damaged


def test_a_body_with_no_blank_line_before_it_is_kept():
    message = parse_message(b"From: a@example.org\nSubject: Valve\nIt leaks.\n\nBadly.")
    assert (message.subject, message.body, message.damaged) == (
        "Valve",
        "It leaks.\n\nBadly.",
        True,
    )


@pytest.mark.parametrize(
    ("header", "recipients", "bad_count"),
    [
        ("a:b:c;;", (), 1),
        ('"', (), 1),
        ('ben@x.org, ", cy@x.org', ("ben@x.org", "cy@x.org"), 1),
        ("undisclosed-recipients:;", (), 0),
        ("team: ben@x.org, cy@x.org;", ("ben@x.org", "cy@x.org"), 0),
        ('"old@x.org" <new@x.org>', ("new@x.org",), 0),
        ("ben at x.org (Roy, Ben)", ("ben@x.org",), 0),
        ("rené.dupont@x.org, jo~x@x.org", ("rené.dupont@x.org", "jo~x@x.org"), 0),
        ("jo@x.org (Jo <old@y.org>)", ("jo@x.org",), 0),
        (r'"Doe \"Jo" <k@x.org>, l@x.org', ("k@x.org", "l@x.org"), 0),
        ("=?utf-8?q?Roy=2C_=28Ben?= <ben@x.org>, cy@x.org", ("ben@x.org", "cy@x.org"), 0),
        ("ben@x.org cy@x.org; di@x.org", ("ben@x.org", "cy@x.org", "di@x.org"), 0),
        ("'pat.o'neil@x.org'", ("pat.o'neil@x.org",), 0),
    ],
)
def test_bad_addresses_are_skipped_and_counted(create_message, header, recipients, bad_count):
    message = parse_message(create_message(To=header))
    assert (message.recipients, message.bad_addresses) == (recipients, bad_count)


@pytest.mark.parametrize(
    ("kind", "encoding", "body"),
    [
        ("text/html; charset=utf-8", None, "<style>p {}</style><p>Un <b>caf&eacute;</b> noir</p>"),
        ("text/plain; charset=utf-8", "base64", base64.b64encode("Un café noir".encode())),
        ("text/plain; charset=utf-8", "BASE64 ", base64.b64encode("Un café noir".encode())),
        ("text/plain; charset=iso-8859-1", "quoted-printable", "Un caf=E9 no=\nir"),
        ("text/plain; charset=no-such-charset", None, "Un café noir"),
        ("text/plain; charset=hex", None, "Un café noir"),
        ("text/plain; charset=us-ascii", None, "Un café noir".encode("latin-1")),
        ("text/plain; charset=iso-8859-1", None, "Un café noir"),
        ("text/plain", "base64 (comment)", base64.b64encode("Un café noir".encode())),
        ("text/html", None, "<html><head><title>Menu</title><body>Un café noir"),
        (None, None, "Un café noir"),
    ],
)
def test_bodies_are_decoded(create_message, kind, encoding, body):
    raw = create_message(body, Content_Type=kind, Content_Transfer_Encoding=encoding)
    assert parse_message(raw).body == "Un café noir"


@pytest.mark.parametrize(
    "subject",
    ["=?utf-8?b?VW4gY2Fmw6k=?=", "Un =?iso-8859-1?q?caf=E9?=", "=?odd?q?Un_caf=C3=A9?=", "Un café"],
)
def test_subjects_are_decoded(create_message, subject):
    assert parse_message(create_message(Subject=subject)).subject == "Un café"


@pytest.mark.parametrize(
    ("label", "codec", "text"),
    [
        ("ISO-8859-1", "cp1252", "Didn’t"),
        ("gb2312", "gbk", "朱镕基"),
        ("windows-874", "cp874", "สวัสดี"),
        ("iso-2022-jp", "iso2022_jp", "会議"),
    ],
)
def test_charset_labels_mean_what_they_do_in_a_browser(create_message, label, codec, text):
    data = text.encode(codec)
    subject = f"=?{label}?b?{base64.b64encode(data).decode()}?="
    raw = create_message(data, Subject=subject, Content_Type=f"text/plain; charset={label}")
    message = parse_message(raw)
    assert (message.subject, message.body) == (text, text)


@pytest.mark.parametrize(
    ("headers", "expected"),
    [
        ({"From": "cy @end|ng |rom ex@mp|e@net (Cy Dunn)"}, "cy @end|ng |rom ex@mp|e@net"),
        ({"From": "Cy Dunn via Pumps <list@x.org>", "Reply_To": "Cy Dunn <cy@y.org>"}, "cy@y.org"),
        ({"From": "\"'Cy Dunn' via Pumps\" <list@x.org>", "Cc": "Cy Dunn <cy@y.org>"}, "cy@y.org"),
        ({"From": "Pumps <list@x.org>", "X_Original_From": "Cy Dunn <cy@y.org>"}, "cy@y.org"),
        ({"From": "list at x.org (Cy Dunn via Pumps)"}, "cy dunn via list@x.org"),
        (
            {"From": "Cy Dunn <list@x.org>", "List_Post": "<mailto:list@x.org>"},
            "cy dunn via list@x.org",
        ),
        ({"From": "Cy Dunn <cy@y.org>", "List_Post": "<mailto:list@x.org>"}, "cy@y.org"),
    ],
)
def test_authors_stay_distinct_when_a_list_rewrites_from(create_message, headers, expected):
    message = parse_message(create_message(**headers))
    assert (message.sender_name, message.sender) == ("Cy Dunn", expected)


def test_an_attached_message_is_left_out_and_a_named_inline_body_is_read(create_message):
    source = EmailMessage()
    source["From"] = "ada@example.org"
    source.set_content("The plain words.", disposition="inline", filename="body.txt")
    assert parse_message(source.as_bytes()).body == "The plain words."
    source.add_attachment(message_from_bytes(create_message(), policy=default), filename="a.eml")
    assert parse_message(source.as_bytes()).body == "The plain words."


def test_html_quotations_get_quote_marks(create_message):
    html = "Yes.<blockquote>Is it<br>leaking?<blockquote>Old.</blockquote></blockquote>Badly."
    message = parse_message(create_message(html, Content_Type="text/html"))
    assert message.body == "Yes.\n> Is it\n> leaking?\n> Old.\nBadly."


def test_attachments_and_second_alternatives_are_left_out():
    source = EmailMessage()
    source["From"] = "ada@example.org"
    source.set_content("The plain words.")
    source.add_alternative("<p>The same in HTML.</p>", subtype="html")
    source.add_attachment("Notes in a file.", filename="notes.txt")
    source.add_attachment(b"\x89PNG", maintype="image", subtype="png")
    message = parse_message(source.as_bytes())
    assert (message.body, message.damaged) == ("The plain words.", False)
    assert parse_message(source.as_bytes()[:-60]).damaged


@pytest.mark.parametrize(
    "date",
    [
        None,
        "soon",
        "Sun, 4 Feb 0001 03:06:00 -0800",
        "Mon, 31 Dec 1979 16:00:00 -0800",
        "1 Jan 2001",
        "Sun, 4 Jan 2094 03:06:00 -0800",
    ],
)
def test_an_impossible_date_is_missing(create_message, date):
    assert parse_message(create_message(Date=date)).date is None


def test_endless_nesting_is_refused(create_message):
    raw = create_message(b"Content-Type: message/rfc822\n\n" * 2000, Content_Type="message/rfc822")
    with pytest.raises(ValueError, match="nested too deeply"):
        parse_message(raw)


FIELDS = ["From", "To", "Date", "Subject", "Content-Type", "Content-Transfer-Encoding"]
FRAGMENTS = ["=?", "?=", "?b?", "utf-8", '"', "(", "<", "@", ";", "é", "\\u", "\0", "charset=", "a"]
FRAGMENTS += ["text/plain", "multipart/mixed", "boundary*=", "base64", " "]
header_values = st.lists(st.sampled_from(FRAGMENTS)).map("".join)


@pytest.mark.filterwarnings("ignore::course_lib.files.EncodingGuessWarning")
@given(st.dictionaries(st.sampled_from(FIELDS), header_values, min_size=1), st.binary())
def test_any_message_gives_text_whatever_its_line_endings(headers, body):
    head = "".join(f"{name}: {value}\n" for name, value in headers.items())
    raw = f"{head}\n".encode() + body.replace(b"\r", b"")
    for ending in (b"\r\n", b"\r"):
        assert parse_message(raw) == parse_message(raw.replace(b"\n", ending))


@given(st.dictionaries(st.sampled_from(FIELDS), header_values, min_size=1))
def test_header_values_equal_those_of_the_standard_library(headers):
    head = "".join(f"{name}: {value}\n" for name, value in headers.items())
    fields = HeaderParser().parsestr(head).items()
    expected = {name.lower(): " ".join(value.split()) for name, value in fields}
    assert _parse_headers(head) == {k: v for k, v in expected.items() if k in USED_FIELDS}


def test_encoding_applies_to_an_encoded_word_with_an_unknown_charset(create_message):
    raw = create_message(Subject="=?unknown-8bit?q?=A3=F3d=9F?=")
    assert parse_message(raw, encoding="cp1250").subject == "Łódź"
