"""Generate a year of messages: senders, recipients, dates and bodies."""

import textwrap
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from course_lib.datasets.mailbox.company import Company, Person
from course_lib.datasets.mailbox.templates import (
    RandomSource,
    fill_template,
    get_entries,
    load_templates,
)

FIRST_MONDAY = datetime(2024, 1, 1, 8, tzinfo=UTC)
WEEK_COUNT = 52
THREADS_PER_WEEK = 19
HELP_DESK_TOPIC = "new software"


class Message(NamedTuple):
    sender: Person
    recipients: list[Person]
    date: datetime
    subject: str
    body: str
    kind: str
    topic: str | None = None
    second_topic: str | None = None


class MessageGenerator:
    def __init__(self, company: Company, rng: RandomSource) -> None:
        self.company, self.rng = company, rng
        self.signatures = {person: self._create_signature(person) for person in company.people}

    def generate_messages(self) -> Iterator[Message]:
        company, rng = self.company, self.rng
        for week in range(WEEK_COUNT):
            for _ in range(THREADS_PER_WEEK):
                yield from self._generate_thread(self._create_first_message(self._draw_date(week)))
            yield from self._generate_ticket(self._draw_date(week))
            yield from self._generate_ticket(self._draw_date(week))
            yield self._create_newsletter(self._draw_date(week))
            for _ in range(2):
                subject, body = fill_template(rng, "notice_subject"), fill_template(rng, "notice")
                recipient, date = rng.choose(company.employees), self._draw_date(week)
                yield Message(company.notifier, [recipient], date, subject, body, "notice")

    def _create_first_message(self, date: datetime) -> Message:
        company, rng = self.company, self.rng
        sender = rng.choose(company.writers)
        recipient_count = rng.choose([1, 1, 1, 2, 3])
        recipients = [rng.choose(company.contacts[sender]) for _ in range(recipient_count)]
        kind = "chat" if rng.draw_boolean(0.08) else "new"
        if sender.rank > 1 and rng.draw_boolean(0.12):
            kind, recipients = "diary", [company.assistant]
        recipients = list(dict.fromkeys(recipients))
        if kind != "new":
            body = self._format_body(sender, recipients[0], self._create_sentences(kind, None))
            subject = fill_template(rng, f"{kind}_subject")
            return Message(sender, recipients, date, subject, body, kind)
        topic = self._draw_topic(sender, date)
        subject = fill_template(rng, "subject", topic)
        text = self._create_sentences("sentence", topic)
        second = self._draw_topic(sender, date) if rng.draw_boolean(0.12) else topic
        if second != topic:
            text += "\n\n" + fill_template(rng, "new_matter")
            for _ in range(2):
                text += " " + fill_template(rng, "sentence", second)
        if rng.draw_boolean(0.1):
            # From outside the company, so this text is found nowhere else in the mailbox.
            outsider = fill_template(rng, "outsider")
            header = _format_header(outsider, sender.name, date - timedelta(hours=3), subject)
            body = self._format_body(sender, recipients[0], fill_template(rng, "passing_on"))
            body += f"\n\n---------- Forwarded message ----------\n{header}\n\n{_wrap_text(text)}"
            kind, subject = "forward", f"Fwd: {subject}"
        else:
            body = self._format_body(sender, recipients[0], text)
        other = None if second == topic else second
        return Message(sender, recipients, date, subject, body, kind, topic, other)

    def _generate_thread(self, message: Message) -> Iterator[Message]:
        yield message
        for _ in range(4):
            sender = self.rng.choose(message.recipients)
            # A senior person's mail is likelier to be answered.
            if not sender.rank or not self.rng.draw_boolean(0.3 + 0.07 * message.sender.rank):
                return
            if message.topic and self.rng.draw_boolean(0.15):
                recipient = self.rng.choose(self.company.contacts[sender])
                message = self._create_forward(message, sender, recipient)
            else:
                message = self._create_reply(message, sender)
            yield message

    def _create_reply(self, parent: Message, sender: Person) -> Message:
        rng, date = self.rng, self._draw_reply_date(parent.date)
        kind, topic, first_sentence = "reply", parent.topic, fill_template(rng, "answer")
        if rng.draw_boolean(0.3):
            # People answer an old message to start on something else, and leave its subject.
            topic = self._draw_topic(sender, date)
            first_sentence = (
                first_sentence if topic == parent.topic else fill_template(rng, "new_matter")
            )
        elif topic is None:
            kind = parent.kind
        text = f"{first_sentence} {self._create_sentences('sentence' if topic else kind, topic)}"
        body = self._format_body(sender, parent.sender, text)
        # Each person's mail program quotes in one of the two usual ways.
        if len(sender.name) % 2:
            body += f"\n\n-----Original Message-----\n{_format_included(parent)}"
        else:
            quoted = textwrap.indent(parent.body, "> ", lambda line: True)
            body += f"\n\nOn {parent.date:%d/%m/%Y at %H:%M}, {parent.sender.name} wrote:\n{quoted}"
        subject = "Re: " + parent.subject.removeprefix("Re: ")
        return Message(sender, [parent.sender], date, subject, body, kind, topic)

    def _create_forward(self, parent: Message, sender: Person, recipient: Person) -> Message:
        text = fill_template(self.rng, "passing_on")
        text += " " + fill_template(self.rng, "sentence", parent.topic)
        body = self._format_body(sender, recipient, text)
        body += f"\n\n---------- Forwarded message ----------\n{_format_included(parent)}"
        date, subject = self._draw_reply_date(parent.date), f"Fwd: {parent.subject}"
        return Message(sender, [recipient], date, subject, body, "forward", *parent[-2:])

    def _generate_ticket(self, date: datetime) -> Iterator[Message]:
        """Yield a message to the help desk, which may forward it to one junior technician."""
        caller, desk = self.rng.choose(self.company.callers), self.company.help_desk
        body = self._format_body(caller, desk, self._create_sentences("sentence", HELP_DESK_TOPIC))
        subject = fill_template(self.rng, "subject", HELP_DESK_TOPIC)
        ticket = Message(caller, [desk], date, subject, body, "new", HELP_DESK_TOPIC)
        yield ticket
        if self.rng.draw_boolean(0.5):
            yield self._create_forward(ticket, desk, self.company.technician)

    def _create_newsletter(self, date: datetime) -> Message:
        items = [fill_template(self.rng, "newsletter") for _ in range(4)]
        body = _wrap_text("\n\n".join([*items, fill_template(self.rng, "newsletter_footer")]))
        subject = fill_template(self.rng, "newsletter_subject")
        sender, recipients = self.company.newsletter, self.company.employees
        return Message(sender, recipients, date, subject, body, "newsletter")

    def _draw_topic(self, sender: Person, date: datetime) -> str:
        """A topic is likelier near its peak, and in the departments that it concerns."""
        month = (date - FIRST_MONDAY).days / 30.5
        weighted_topics = []
        for name, topic in load_templates()["topics"].items():
            peak = topic["peak"]
            weight = 1 + peak["height"] * max(0, 1 - abs(month - peak["month"]) / peak["width"])
            weight *= 12 if sender.department in topic["departments"] else 4
            weighted_topics += [name] * int(weight)
        return self.rng.choose(weighted_topics)

    def _create_sentences(self, name: str, topic: str | None) -> str:
        count = 2 + self.rng.draw_integer(5 if topic else 2)
        return " ".join(fill_template(self.rng, name, topic) for _ in range(count))

    def _format_body(self, sender: Person, recipient: Person, text: str) -> str:
        name = recipient.first_name if recipient.rank else "all"
        greeting = fill_template(self.rng, "greeting", recipient=name)
        closing = fill_template(self.rng, "farewell")
        return f"{greeting}\n\n{_wrap_text(text)}\n\n{closing}\n{self.signatures[sender]}"

    def _create_signature(self, person: Person) -> str:
        lines = [person.first_name, "", f"{person.name} | {person.title}", person.address]
        for name, probability in (("motto", 0.2), ("disclaimer", 0.2)):
            if self.rng.draw_boolean(probability):
                lines += ["", _wrap_text(self.rng.choose(get_entries("words", name)))]
        return "\n".join(lines)

    def _draw_date(self, week: int) -> datetime:
        day, second = self.rng.draw_integer(5), self.rng.draw_integer(9 * 3600)
        return FIRST_MONDAY + timedelta(weeks=week, days=day, seconds=second)

    def _draw_reply_date(self, date: datetime) -> datetime:
        days, seconds = self.rng.draw_integer(2), 120 + self.rng.draw_integer(5400)
        return date + timedelta(days=days, seconds=seconds)


def _format_included(message: Message) -> str:
    sender = f"{message.sender.name} <{message.sender.address}>"
    recipients = "; ".join(person.name for person in message.recipients)
    return f"{_format_header(sender, recipients, message.date, message.subject)}\n\n{message.body}"


def _format_header(sender: str, recipients: str, date: datetime, subject: str) -> str:
    return f"From: {sender}\nSent: {date:%d/%m/%Y %H:%M}\nTo: {recipients}\nSubject: {subject}"


def _wrap_text(text: str) -> str:
    return "\n".join(textwrap.fill(line, 72, break_on_hyphens=False) for line in text.split("\n"))
