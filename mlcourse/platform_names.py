"""Parse the names that learning platforms and people give to submitted files."""

import re
import unicodedata
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path

from mlcourse.content import load_lessons
from mlcourse.file_tree import Tree

MOODLE_NAME = re.compile(r"(?P<student>.+?)_(?P<id>\d+)_assignsubmission_[^_]*_?(?P<file>.*)")
# The word before the time is "attempt" in the teacher's language.
BLACKBOARD_NAME = re.compile(
    r"(?P<upload>(?P<prefix>.+?_.+?)_[^_\d]+_\d{4}(-\d\d){5})(_(?P<file>.+)|(?P<receipt>\.txt))"
)
CANVAS_NAMES = [
    re.compile(r"(?P<student>anon_(?!(?i:late)_)\w{5})_(?i:late_)?(?P<id>)\d+_(?P<file>.+)"),
    re.compile(r"(?P<student>.+?)_(?i:late_)?(?P<id>[1-9]\d*)_[1-9]\d*_(?P<file>.+)"),
]
# Names of assignments and of files, which many students share.
GENERIC_NAME = re.compile(
    r"(?i)(assignment|ex|exercises?|homework|hw|lab|lesson|notebook|ps|sheet|solutions?"
    r"|submission|task|untitled|week|work)[ _-]?\d*"
)


@dataclass(frozen=True)
class ParsedName:
    platform: str
    student: str
    platform_id: str  # distinguishes namesakes
    file_name: str  # as the student named it; empty for Moodle's directories
    upload: str = ""  # the same for the files that were handed in together


def normalize_name(name: str) -> str:
    """Return the form in which two spellings of one name are equal."""
    return unicodedata.normalize("NFC", name).casefold()


def is_receipt(name: str) -> bool:
    match = BLACKBOARD_NAME.fullmatch(name)
    return bool(match and match["receipt"])


def parse_platform_names(tree: Tree) -> dict[str, ParsedName]:
    """Parse those of the names in one directory that a platform generated."""
    parsed = {}
    blackboard_matches = [match for name in tree if (match := BLACKBOARD_NAME.fullmatch(name))]
    usernames = _find_blackboard_usernames(blackboard_matches, tree)
    for name in tree:
        if match := MOODLE_NAME.fullmatch(name):
            parsed[name] = ParsedName("Moodle", match["student"], match["id"], match["file"])
        elif match := BLACKBOARD_NAME.fullmatch(name):
            if not match["receipt"]:
                username = usernames[match["prefix"]]
                parsed[name] = ParsedName(
                    "Blackboard", username, "", match["file"], match["upload"]
                )
        elif match := _match_canvas_name(name):
            parsed[name] = ParsedName("Canvas", match["student"], match["id"], match["file"])
    return parsed


def _match_canvas_name(name: str) -> re.Match[str] | None:
    match = next(filter(None, (pattern.fullmatch(name) for pattern in CANVAS_NAMES)), None)
    return match if match and not GENERIC_NAME.fullmatch(match["student"]) else None


def _find_blackboard_usernames(matches: list[re.Match[str]], tree: Tree) -> dict[str, str]:
    """Split each "title_username". Both parts can contain underscores."""
    usernames = {}
    for match in matches:
        path = tree[match.string]
        if match["receipt"] and isinstance(path, Path) and path.is_file():
            with path.open(errors="replace") as receipt:
                first_line = receipt.readline(1000)  # "Name: Ada King (a_king)"
            for username in re.findall(r"\(([^()]+)\)", first_line):
                if match["prefix"].endswith(f"_{username}"):
                    usernames[match["prefix"]] = username
    # A number after the first word belongs to the title, as in "Lab_1".
    words_by_prefix = {m["prefix"]: re.split(r"_(?!\d{1,2}_)", m["prefix"]) for m in matches}
    for prefix in {match["prefix"] for match in matches if match["file"]} - usernames.keys():
        words = words_by_prefix[prefix]
        peers = [other for other in words_by_prefix.values() if other[0] == words[0]]
        if len(words) > 2 and len(peers) == 1:
            raise ValueError(
                f"The student in {prefix!r} can be {words[-1]!r} or {'_'.join(words[1:])!r}. Keep "
                "Blackboard's .txt receipts beside the files, or move each student's files into "
                "a directory named after the student."
            )
        # The title is the words that all of this assignment's names start with.
        columns = zip(*(other[:-1] for other in peers))
        title_length = len(list(takewhile(lambda column: len(set(column)) == 1, columns)))
        usernames[prefix] = "_".join(words[max(title_length, 1) :]) or prefix
    return usernames


def extract_student_name(file_name: str) -> str:
    """Return a file's name without its type, its lesson and its copy number. It can be empty."""
    lesson_stems = "|".join(lesson.stem for lesson in load_lessons().values())
    pattern = rf"(?i)({lesson_stems})(-\d$)?|-Copy\d+$| ?\(\d+\)$"
    name = re.sub(pattern, "", remove_suffixes(file_name)).strip(" _-.")
    return "" if GENERIC_NAME.fullmatch(name) else name


def remove_suffixes(file_name: str) -> str:
    return re.sub(r"(?i)(\.(ipynb|json|txt|zip))+$", "", file_name)
