import csv
import io
import random
import tarfile
import zipfile

import pytest
from joblib import parallel_config
from pandas.testing import assert_frame_equal

from course_lib.files import EncodingGuessWarning
from course_lib.mail import chunks, deliveries, read_mail, sources

SEPARATOR = b"From ada at example.org  Mon Mar  3 09:30:00 2025\n"


@pytest.fixture
def files(create_message):
    return {
        "ada/sent/2": create_message("Second.", Message_ID="<1@x>"),
        "ada/all/7": create_message("Second.", Message_ID="<2@x>"),
        "ben/inbox/1": create_message('First,\nwith a "quote".', Subject="Pump"),
    }


def format_kaggle_csv(files):
    text = io.StringIO()
    csv.writer(text).writerows([("file", "message"), *((n, d.decode()) for n, d in files.items())])
    return text.getvalue().encode()


def test_copies_merge_under_their_smallest_name(files, write_directory):
    messages = read_mail(write_directory(files))
    assert messages["document"].tolist() == ["ada/all/7", "ben/inbox/1"]
    assert messages["copies"].tolist() == [2, 1]
    assert str(messages["date"][0]) == "2025-03-03 08:30:00+00:00"
    assert [messages.attrs["counts"][name] for name in ("read", "distinct", "copies")] == [3, 2, 1]


def test_form_order_and_line_endings_change_nothing(
    files, write_directory, write_archive, tmp_path
):
    expected = read_mail(write_directory(files))
    backwards = {f"./{name}": files[name].replace(b"\n", b"\r\n") for name in reversed(files)}
    (tmp_path / "emails.csv").write_bytes(b"\xef\xbb\xbf" + format_kaggle_csv(files))
    assert_frame_equal(read_mail(write_archive(backwards)), expected)
    assert_frame_equal(read_mail(write_archive(files, "box.tar")), expected)
    assert_frame_equal(read_mail(tmp_path / "emails.csv"), expected)


def test_worker_processes_give_the_same_table(files, write_archive, monkeypatch):
    path = write_archive(files)
    expected = read_mail(path)
    monkeypatch.setattr(chunks, "MAX_CHUNK_LENGTH", 1)
    with parallel_config(n_jobs=2):
        assert_frame_equal(read_mail(path), expected)


def test_an_mbox_is_cut_only_at_its_separators(create_message, write_directory):
    bodies = ["One.\n\nFrom here on it leaks.\n>From there too.", *(f"No. {n}" for n in range(10))]
    mbox = b"".join(SEPARATOR + create_message(body) + b"\n\n" for body in bodies)
    messages = read_mail(write_directory({"list.txt": mbox}) / "list.txt")
    assert messages["document"].tolist() == [f"list.txt#{n}" for n in range(1, 12)]
    assert messages["body"][0] == "One.\n\nFrom here on it leaks.\nFrom there too."


def test_a_maildir_with_its_hidden_directories(create_message, write_directory):
    names = [".Sent/cur/17.host,S=9", "new/18.M1.host"]
    files = {name: create_message(name) for name in names} | {
        "dovecot-uidlist": b"3 V1 N2",
        ".lock": b"",
    }
    messages = read_mail(write_directory(files))
    assert messages["document"].tolist() == names
    assert messages.attrs["counts"]["other"] == 2


def test_everything_is_counted(files, create_message, write_archive, monkeypatch):
    monkeypatch.setattr(sources, "MAX_ITEM_BYTES", 50_000)
    files |= {"1.cats": b"1,1,1", "categories.txt": b"Genres", "empty.eml": b""}
    files |= {
        "big.eml": create_message("word " * 20_000),
        "big.mbox": SEPARATOR + create_message("word\n" * 20_000),
    }
    counts = read_mail(write_archive(files)).attrs["counts"]
    assert counts.pop("read") == 8
    assert counts.pop("discarded") == 0
    assert counts == {"distinct": 2, "copies": 1, "unreadable": 1, "oversized": 2, "other": 2}


def test_plain_texts(write_directory):
    text = "Title: Le thé\nDate: hier\n\nUn été à boire du thé."
    files = {"a.txt": text.encode("cp1252"), "b.md": text.encode("utf-16"), "c.png": b"\x89PNG"}
    with pytest.warns(EncodingGuessWarning, match="a.txt"):
        texts = read_mail(write_directory(files))
    assert texts.attrs["kind"] == "text"
    assert texts[["document", "body"]].to_numpy().tolist() == [["a.txt", text], ["b.md", text]]
    assert deliveries(texts).empty


@pytest.mark.parametrize("name", ["box.tar.gz", "box.tar"])
def test_an_archive_cut_anywhere_is_refused(files, write_archive, name):
    path = write_archive(files, name)
    whole = path.read_bytes()
    cuts = range(0, len(whole), 23) if name.endswith("gz") else range(0, 6 * 512 + 1, 256)
    for cut in cuts:
        path.write_bytes(whole[:cut])
        with pytest.raises(ValueError, match="cut short or damaged"):
            read_mail(path)


def test_a_table_saved_by_a_spreadsheet(write_directory):
    table = b';Message;File\r\n0;"From: a@x.org\n\nIt leaks; badly.";a/1.\r\n \r\n;;\r\n'
    messages = read_mail(write_directory({"emails.csv": table}))
    assert messages[["document", "body"]].to_numpy().tolist() == [["a/1.", "It leaks; badly."]]


def test_a_cut_table_is_refused(files, write_directory):
    with pytest.raises(ValueError, match=r"emails\.csv is cut short"):
        read_mail(write_directory({"emails.csv": format_kaggle_csv(files)[:-20]}))


def test_paths_with_nothing_to_read(tmp_path, write_directory):
    with pytest.raises(ValueError, match="is empty"):
        read_mail(tmp_path)
    with pytest.raises(ValueError, match="no file or directory"):
        read_mail(tmp_path / "missing")
    with pytest.raises(ValueError, match="1 of another kind"):
        read_mail(write_directory({"mail.zip": b"PK\x03\x04"}))


def test_deliveries_and_the_mailing_list_rule(create_message, write_directory):
    files = {
        "1": create_message(To="ben@x.org, ada@example.org", Cc="cy@x.org", Message_ID="<1@x>"),
        "2": create_message(From="di at x.org (Di)", To=None, In_Reply_To="<1@x> (Ada's message)"),
        "3": create_message(From="ed@x.org", To=None, In_Reply_To="<lost@x>"),
        "4": create_message(From="flo@x.org", To=None),
        "5": create_message(From="gus@x.org", To="cy@x.org", In_Reply_To="<1@x>"),
    }
    assert deliveries(read_mail(write_directory(files))).to_numpy().tolist() == [
        ["1", "ada@example.org", "ben@x.org"],
        ["1", "ada@example.org", "cy@x.org"],
        ["2", "di@x.org", "ada@example.org"],
        ["5", "gus@x.org", "cy@x.org"],
    ]


@pytest.mark.parametrize("size", [sources.PREFIX_BYTES + step for step in (-1, 0, 1)])
def test_archive_members_are_read_whole_on_either_side_of_the_prefix(tmp_path, size):
    texts = {"a.txt": "a" * size, "b.txt": "The next member."}
    with tarfile.open(tmp_path / "texts.tar.gz", "w:gz") as archive:
        for name, text in texts.items():
            (tmp_path / name).write_text(text)
            archive.add(tmp_path / name, name)
    table = read_mail(tmp_path / "texts.tar.gz")
    assert dict(zip(table["document"], table["body"])) == texts


def test_hidden_directories_are_skipped_and_listed(write_directory):
    hidden = [".git/HEAD", ".ipynb_checkpoints/a.txt", "notes/.trash/b.txt"]
    texts = read_mail(write_directory(dict.fromkeys(["a.txt", "c.png", *hidden], b"Text")))
    assert texts["document"].tolist() == ["a.txt"]
    assert texts.attrs["skipped"]["other"] == sorted([*hidden, "c.png"])


def test_names_with_dots_and_memos_are_read_as_texts(write_directory):
    memo = "To: All staff\nFrom: Ada\nDate: 3 March\nSubject: Valve\n\nIt leaks."
    files = {"Dr. Smith letter 1": b"Dear", "notes v1.2": b"Pump", "memo.txt": memo.encode()}
    files["saved.txt"] = b"To: ben@x.org\nFrom: ada@x.org\n\nIt still leaks."
    texts = read_mail(write_directory(files))
    assert texts["body"].tolist() == ["Dear", memo, "Pump", "It still leaks."]


def test_linked_directories_are_read_once(write_directory, tmp_path):
    directory = write_directory({"real/a.txt": b"One"})
    (tmp_path / "outside").mkdir()
    (tmp_path / "outside/b.txt").write_text("Two")
    targets = {"linked": tmp_path / "outside", "alias": directory / "real", "loop": tmp_path}
    try:
        for name, target in targets.items():
            (directory / name).symlink_to(target, target_is_directory=True)
    except OSError:
        pytest.skip("this account cannot create symbolic links")
    assert read_mail(directory)["document"].tolist() == ["linked/b.txt", "real/a.txt"]


@pytest.mark.parametrize(
    "separators", [[b"From \n"], [b"From \n", SEPARATOR], [b"From MAILER-DAEMON\r\n", SEPARATOR]]
)
def test_an_mbox_with_undated_separators(create_message, write_directory, separators):
    prose = "From Monday 9:00 until the end of 2018\nLocation: room"
    bodies = [f"Closed.\n\n{prose} {index}" for index in range(10)]
    mbox = b"".join(
        separators[index % len(separators)] + create_message(body) + b"\n\n"
        for index, body in enumerate(bodies)
    )
    assert read_mail(write_directory({"inbox": mbox}))["body"].tolist() == bodies


def test_deleted_mail_and_spam_are_skipped_and_counted(create_message, write_directory):
    files = {
        "read": create_message("One", X_Mozilla_Status="0001", X_Gmail_Labels="Inbox,Spam talk"),
        "deleted": create_message("Two", X_Mozilla_Status="0009"),
        "spam": create_message("Three", X_Gmail_Labels="Unread,Spam"),
        "cur/1.host!2,ST": create_message("Four"),
        ".Junk/cur/2.host": create_message("Five"),
    }
    messages = read_mail(write_directory(files))
    assert messages["document"].tolist() == ["read"]
    assert messages.attrs["counts"]["discarded"] == 4


def test_copies_keep_all_their_recipients(create_message, write_directory):
    files = {str(index): create_message(To=f"p{index}@x.org") for index in range(5)}
    messages = read_mail(write_directory(files))
    assert len(messages) == 1
    assert deliveries(messages)["recipient"].tolist() == [f"p{index}@x.org" for index in range(5)]


@pytest.mark.parametrize("name", ["box.tar.zst", "box.tar.xz", "box.tar.bz2", "box.zip"])
def test_other_archives_are_read_and_refused_if_corrupt(files, write_directory, tmp_path, name):
    directory, path = (
        write_directory(files | {"z.bin": random.Random(0).randbytes(10**6)}),
        tmp_path / name,
    )
    if name.endswith("zip"):
        with zipfile.ZipFile(path, "w") as archive:
            for member, data in files.items():
                archive.writestr(member, data)
    else:
        with tarfile.open(path, f"w:{path.suffix[1:]}") as archive:
            archive.add(directory, ".")
    assert_frame_equal(read_mail(path), read_mail(directory))
    data = path.read_bytes()
    path.write_bytes(data[: len(data) // 3] + b"\xff" * (len(data) - len(data) // 3))
    with pytest.raises(ValueError, match="cut short or damaged"):
        read_mail(path)


def test_an_assumed_encoding_is_reported_once_and_can_be_overridden(write_directory):
    directory = write_directory({f"{index}.txt": "Łódź".encode("cp1250") for index in range(3)})
    with pytest.warns(EncodingGuessWarning, match=r"0\.txt.*£ódŸ.*--encoding") as log:
        read_mail(directory)
    assert len(log) == 1
    assert read_mail(directory, encoding="cp1250")["body"].tolist() == ["Łódź"] * 3
    with pytest.raises(ValueError, match="encoding='nonsense'"):
        read_mail(directory, encoding="nonsense")


@pytest.mark.parametrize(
    "tar_format", [tarfile.USTAR_FORMAT, tarfile.GNU_FORMAT, tarfile.PAX_FORMAT]
)
def test_tar_members_of_any_name_and_size_are_read(tmp_path, tar_format):
    stems = ["a", "./b", "été", "c" * 93, "d" * 94, f"{'e' * 90}/{'f' * 40}", "g"]
    sizes = [1, 511, 512, 513, 40_000]
    texts = {
        f"{stem}{n}{m}.txt": "x" * size
        for n, size in enumerate(sizes)
        for m in "ab"
        for stem in stems
    }
    with tarfile.open(tmp_path / "texts.tar", "w", format=tar_format) as archive:
        for name, text in texts.items():
            member = tarfile.TarInfo(name[-135:] if "/" in name else name[-100:])
            member.size = len(text)
            archive.addfile(member, io.BytesIO(text.encode()))
        names = [name.removeprefix("./") for name in archive.getnames()]
    table = read_mail(tmp_path / "texts.tar")
    assert dict(zip(table["document"], table["body"])) == dict(zip(names, texts.values()))


def test_a_damaged_tar_header_is_refused(write_archive):
    path = write_archive({"a.txt": b"one", "b.txt": b"two", "c.txt": b"three"}, "box.tar")
    path.write_bytes(path.read_bytes().replace(b"b.txt", b"x.txt"))
    with pytest.raises(ValueError, match="cut short or damaged"):
        read_mail(path)
