"""Feedback and hints, rendered as HTML in a notebook and as plain text elsewhere."""

import html
import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

# Labelled values, such as ("expected", "5.0").
type Evidence = Sequence[tuple[str, str]]


class State(StrEnum):
    NOT_ATTEMPTED = "not attempted"
    NOT_YET = "not yet"
    CORRECT = "correct"


_SYMBOLS_AND_COLOURS = {
    State.NOT_ATTEMPTED: ("○", "#808080"),
    State.NOT_YET: ("✗", "#d55e00"),
    State.CORRECT: ("✓", "#009e73"),
}


class AnswerError(Exception):
    """Raised for an answer that is blank or incorrect. `message` is shown to the learner."""

    def __init__(
        self,
        message: str,
        evidence: Evidence = (),
        state: State = State.NOT_YET,
        is_known_mistake: bool = False,
    ) -> None:
        self.message, self.evidence, self.state = message, evidence, state
        self.is_known_mistake = is_known_mistake


@dataclass(frozen=True, repr=False)
class Feedback:
    """The result of `check`. It is true only if the answer is correct."""

    exercise_id: str
    state: State
    message: str
    evidence: Evidence = ()
    is_known_mistake: bool = False

    def __bool__(self) -> bool:
        return self.state is State.CORRECT

    def __repr__(self) -> str:
        lines = [f"{self._heading} {self.message}", self._evidence_text, self._hint_prompt]
        return "\n".join(line for line in lines if line)

    def _repr_html_(self) -> str:
        parts = [f"<strong>{self._heading}</strong> {_render_inline_code(self.message)}"]
        if self.evidence:
            parts.append(f'<pre style="margin:0.5em 0">{html.escape(self._evidence_text)}</pre>')
        if self._hint_prompt:
            parts.append(f"<div>{_render_inline_code(self._hint_prompt)}</div>")
        return _render_box("".join(parts), _SYMBOLS_AND_COLOURS[self.state][1])

    @property
    def _heading(self) -> str:
        return f"{_SYMBOLS_AND_COLOURS[self.state][0]} {self.exercise_id}: {self.state}."

    @property
    def _evidence_text(self) -> str:
        width = max((len(label) for label, _ in self.evidence), default=0) + 2
        return "\n".join(
            f"{label}:".ljust(width) + value.replace("\n", "\n" + " " * width)
            for label, value in self.evidence
        )

    @property
    def _hint_prompt(self) -> str:
        return "" if self else f'For a hint, run `hint("{self.exercise_id}")` in a new cell.'


@dataclass(frozen=True, repr=False)
class Hints:
    """The result of `hint`: the hints asked for so far."""

    exercise_id: str
    texts: Sequence[str]
    total_count: int

    def __repr__(self) -> str:
        lines = [
            f"Hint {number} of {self.total_count} for {self.exercise_id}: {text}"
            for number, text in enumerate(self.texts, start=1)
        ]
        if len(self.texts) < self.total_count:
            lines.append("Run this cell again for the next hint.")
        return "\n".join(lines)

    def _repr_html_(self) -> str:
        return _render_box(_render_inline_code(repr(self)).replace("\n", "<br>"), "#0072b2")


def _render_inline_code(text: str) -> str:
    return re.sub(r"`([^`]+)`", r"<code>\1</code>", html.escape(text))


def _render_box(content: str, colour: str) -> str:
    # The two classes keep MathJax from reading a pair of dollar signs as a formula.
    return (
        '<div class="tex2jax_ignore mathjax_ignore" '
        f'style="border-left:4px solid {colour};padding:0.4em 0.8em">{content}</div>'
    )
