"""The fictional company's hierarchy, and each person's contacts."""

import unicodedata
from typing import NamedTuple

from course_lib.datasets.mailbox.templates import RandomSource, get_entries, load_templates

NOT_A_PERSON, STAFF, MANAGER, DIRECTOR, CHIEF = range(5)


class Person(NamedTuple):
    address: str
    name: str
    title: str
    rank: int
    department: str
    boss: str | None

    @property
    def first_name(self) -> str:
        return self.name.split()[0]


class Company:
    """A chief executive and six departments, and three addresses that are not people."""

    def __init__(self, rng: RandomSource) -> None:
        self.people: list[Person] = []
        names = iter(get_entries("firm", "names"))
        self.chief = self._add_person(next(names), "Chief Executive", CHIEF, "Head Office")
        self.assistant = self._add_person(
            next(names), "Assistant", STAFF, "Head Office", self.chief
        )
        for unit in get_entries("firm", "departments"):
            director = self._add_person(
                next(names), f"Director of {unit}", DIRECTOR, unit, self.chief
            )
            for _ in range(2):
                manager = self._add_person(next(names), f"{unit} Manager", MANAGER, unit, director)
                for title in ("Specialist", "Analyst", "Coordinator"):
                    self._add_person(next(names), f"{unit} {title}", STAFF, unit, manager)
        self.employees = self.people.copy()
        self.technician = self.employees[-1]
        self.help_desk = self._add_person("Help Desk", "Shared mailbox", NOT_A_PERSON, "Systems")
        self.newsletter = self._add_person("Staff News", "Mass mailer", NOT_A_PERSON, "People")
        self.notifier = self._add_person(
            "Timesheet Robot", "Automatic notifier", NOT_A_PERSON, "Finance"
        )
        self.contacts = {person: self._draw_contacts(person, rng) for person in self.employees}
        # Each employee's weight as a sender is their rank plus a random term.
        self.writers = [p for p in self.employees for _ in range(p.rank + rng.choose([1, 1, 2, 5]))]
        # The technician's work comes from the help desk and goes back to it.
        self.contacts[self.technician] = [self.help_desk] * 6 + self._find_supervisors(
            self.technician
        )
        self.contacts[self.chief] += [self.assistant] * 12
        self.callers = [person for person in self.employees if rng.draw_boolean(0.35)]

    def _add_person(
        self, name: str, title: str, rank: int, department: str, boss: Person | None = None
    ) -> Person:
        plain = unicodedata.normalize("NFD", name).encode("ascii", "ignore").decode()
        address = f"{plain.lower().replace(' ', '.')}@{load_templates()['firm']['domain']}"
        self.people.append(Person(address, name, title, rank, department, boss and boss.address))
        return self.people[-1]

    def _find_supervisors(self, person: Person) -> list[Person]:
        return [other for other in self.employees if other.address == person.boss]

    def _draw_contacts(self, person: Person, rng: RandomSource) -> list[Person]:
        """Return the recipients of `person`'s mail, each repeated in proportion to its weight."""
        others = [other for other in self.employees if other not in (person, self.technician)]
        contacts = self._find_supervisors(person) * 3
        contacts += [other for other in others if other.boss == person.address] * 2
        contacts += [
            other for other in others if other.boss == person.boss and rng.draw_boolean(0.7)
        ]
        # Three more contacts, drawn from all departments with the weight rank².
        weighted_others = [other for other in others for _ in range(other.rank * other.rank)]
        contacts += [rng.choose(weighted_others) for _ in range(3)]
        # One uniformly drawn contact, so that the graph is not only the hierarchy.
        return contacts + [rng.choose(others)] * rng.choose([0, 3, 8])
