"""Decide which student in a roster handed in each upload. A doubtful upload matches nobody."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import combinations

from mlcourse.roster import Roster, Student, fold_text, split_words


@dataclass(frozen=True)
class Sender:
    """What is known about who handed in an upload."""

    name: str
    platform: str
    platform_id: str
    lesson_numbers: Collection[str]
    owner_ids: Collection[str] = ()  # the students for whom its homework notebooks were made

    @property
    def label(self) -> str:
        return f"{self.name} {self.platform_id}".strip()


@dataclass(frozen=True)
class Match:
    student: Student | None
    reason: str = ""  # why `student` is None


class RosterIndex:
    def __init__(self, roster: Roster) -> None:
        self._is_canvas = roster.is_canvas
        self._students_by_id = {student.id: student for student in roster.students}
        self._students: dict[tuple[str, str], list[Student]] = defaultdict(list)
        id_columns = roster.id_columns
        for student in roster.students:
            keys = {("id", student.id.casefold()), ("name", student.name.casefold())}
            keys |= {("cell", student.cells.get(column, "").casefold()) for column in id_columns}
            keys |= {("spelling", spelling) for spelling in _list_spellings(student)}
            for kind, text in keys:
                if text:
                    self._students[kind, text].append(student)

    def find_candidates(self, sender: Sender) -> list[Student]:
        name = sender.name.casefold()
        if sender.platform == "Canvas" and self._is_canvas:
            keys = [("id", sender.platform_id)]
        elif sender.platform == "Canvas":  # it writes "kingada" for Ada King
            keys = [("spelling", fold_text(name))]
        else:
            keys = [("id", name), ("name", name), ("cell", name), ("spelling", fold_text(name))]
        candidates = next((self._students[key] for key in keys if key in self._students), [])
        return candidates or self._find_similar_owners(sender)

    def _find_similar_owners(self, sender: Sender) -> list[Student]:
        """A platform can omit or add a middle name. The homework code must then agree."""
        owners = filter(None, map(self._students_by_id.get, sender.owner_ids))
        return [owner for owner in owners if _is_partial_name(sender.name, owner.name)]


def _is_partial_name(first_name: str, second_name: str) -> bool:
    shorter, longer = sorted((set(split_words(n)) for n in (first_name, second_name)), key=len)
    return len(shorter) >= 2 and shorter <= longer


def _list_spellings(student: Student) -> set[str]:
    """Join the name's words in each rotation, alone and beside the id. Add the id alone."""
    words, folded_id = split_words(student.name), fold_text(student.id)
    names = {"".join(words[index:] + words[:index]) for index in range(len(words))}
    spellings = {text for name in names for text in (name, folded_id + name, name + folded_id)}
    return spellings | {folded_id}


def match_senders(senders: Sequence[Sender], roster: Roster) -> list[Match]:
    index = RosterIndex(roster)
    matches = [_select_candidate(sender, index.find_candidates(sender)) for sender in senders]
    indexes_by_id = defaultdict(list)
    for sender_index, match in enumerate(matches):
        if match.student:
            indexes_by_id[match.student.id].append(sender_index)
    for student_id, indexes in indexes_by_id.items():
        if any(_are_different_people(senders[a], senders[b]) for a, b in combinations(indexes, 2)):
            owners = [i for i in indexes if student_id in senders[i].owner_ids]
            for sender_index in indexes:
                if owners != [sender_index]:
                    reason = f"several people handed in work under the name of {student_id}"
                    matches[sender_index] = Match(None, reason)
    return matches


def _select_candidate(sender: Sender, candidates: list[Student]) -> Match:
    if not candidates:
        return Match(None, "the roster has no such name or id")
    if len(candidates) == 1:
        return Match(candidates[0])
    platform_ids = {"Moodle": f"Participant {sender.platform_id}", "Canvas": sender.platform_id}
    platform_id = fold_text(platform_ids.get(sender.platform, ""))
    for selected in (
        [item for item in candidates if platform_id in _fold_cells(item)],
        [student for student in candidates if student.id in sender.owner_ids],
    ):
        if len(selected) == 1:
            return Match(selected[0])
    return Match(None, f"it can be {' or '.join(student.id for student in candidates)}")


def _fold_cells(student: Student) -> set[str]:
    """Leave out empty cells, which match no id."""
    return set(map(fold_text, student.cells.values())) - {""}


def _are_different_people(first: Sender, second: Sender) -> bool:
    if not first.platform or first.platform != second.platform:
        return False
    if first.platform == "Moodle" and set(first.lesson_numbers).isdisjoint(second.lesson_numbers):
        return False  # Moodle numbers a student anew in each assignment
    return first.platform_id != second.platform_id
