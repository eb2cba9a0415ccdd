"""Seeded sampling, and sentences sampled from templates.toml."""

import random
import re
import tomllib
from collections.abc import Callable, Sequence
from functools import cache
from importlib.resources import files
from typing import Any

SLOT = re.compile(r"\{([^{}]*)\}")
# How often a slot holds a word that any topic might use, or one that belongs to another topic.
GENERIC_WORD_PROBABILITY, OTHER_TOPIC_PROBABILITY = 0.25, 0.2


class RandomSource:
    """Uses only `random()`, the one method whose output is stable across Python versions."""

    def __init__(self, seed: int) -> None:
        self.uniform: Callable[[], float] = random.Random(seed).random

    def draw_boolean(self, probability: float) -> bool:
        return self.uniform() < probability

    def draw_integer(self, limit: int) -> int:
        return int(self.uniform() * limit)

    def choose[T](self, options: Sequence[T]) -> T:
        return options[self.draw_integer(len(options))]

    def choose_skewed[T](self, options: Sequence[T]) -> T:
        """Like `choose`, but earlier options are more probable, as word frequencies are skewed."""
        return options[
            min(self.draw_integer(len(options)), self.draw_integer(len(options) * 3 // 2))
        ]


@cache
def load_templates() -> dict[str, Any]:
    return tomllib.loads(files(__package__).joinpath("templates.toml").read_text("utf-8"))


@cache
def get_entries(section: str, name: str) -> list[str]:
    """Return the list `name` of a topic, or of the section "firm" or "words"."""
    value = (load_templates()["topics"].get(section) or load_templates()[section])[name]
    return value if isinstance(value, list) else [entry.strip() for entry in value.split(",")]


def fill_template(
    rng: RandomSource, name: str, topic: str | None = None, recipient: str = ""
) -> str:
    """Return an entry of the list `name`, with its slots filled from the vocabulary of `topic`."""

    def fill_slot(slot: re.Match[str]) -> str:
        key = slot[1]
        if "|" in key:
            return rng.choose(key.split("|"))
        if key == "reader":
            return recipient
        if key == "colleague":
            return rng.choose(get_entries("firm", "names")).split()[0]
        if key in load_templates()["words"]:
            return SLOT.sub(fill_slot, rng.choose(get_entries("words", key)))
        if key == "thing" and rng.draw_boolean(GENERIC_WORD_PROBABILITY):
            return rng.choose(get_entries("words", "office"))
        source_topic = None if rng.draw_boolean(OTHER_TOPIC_PROBABILITY) else topic
        return rng.choose_skewed(
            get_entries(source_topic or rng.choose(list(load_templates()["topics"])), key)
        )

    text = SLOT.sub(fill_slot, rng.choose(get_entries("words", name)))
    return text[0].upper() + text[1:]
