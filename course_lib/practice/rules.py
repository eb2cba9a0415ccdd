"""Enforce a task's rules on the bytecode of an answer, which exists even without its source."""

import dis
import functools
import inspect
import itertools
from collections.abc import Collection, Iterator
from types import CodeType
from typing import Any

from course_lib.practice.feedback import AnswerError

_LIBRARY_PACKAGES = {"course_lib", "checks", "sklearn", "scipy", "numpy", "pandas"}
_CHECKER_FUNCTIONS = {"find_exercise", "load_exercises"}
_LOOP_INSTRUCTIONS = {"FOR_ITER", "JUMP_BACKWARD"}
_LOOP_FUNCTIONS = {"map", "vectorize", "apply_along_axis", "frompyfunc"}


class AnswerCode:
    """The code of a function or class, and of the learner's helpers that it refers to."""

    def __init__(self, answer: Any) -> None:
        answer = _unwrap_function(answer)
        self.module_name = getattr(answer, "__module__", None) or type(answer).__module__
        self.code_objects: set[CodeType] = set()
        self.external_names: set[str] = set()
        self._visited_ids: set[int] = set()
        self._visit_value(answer)

    @property
    def has_placeholder(self) -> bool:
        return any(instruction.argrepr == "Ellipsis" for instruction in self._list_instructions())

    def validate(self, forbidden: Collection[str], allow_loops: bool, is_turn: bool) -> None:
        if self.module_name.partition(".")[0] in _LIBRARY_PACKAGES:
            raise AnswerError("This is a library's own function. Write the steps yourself.")
        # In an exercise, a helper with a forbidden name is the learner's. In a turn, the lesson's.
        own_names = {code.co_name for code in self.code_objects} if is_turn else set()
        if used := sorted((self.external_names | own_names) & {*forbidden, *_CHECKER_FUNCTIONS}):
            raise AnswerError(
                f"The results are right, but your code uses `{used[0]}`. "
                "This task asks you to write that part yourself."
            )
        if not allow_loops and self._has_loop():
            raise AnswerError(
                "The results are right, but your code has a loop (a comprehension and `map` are "
                "loops too). This task asks for operations on whole arrays."
            )

    def diagnose_syntax(self) -> str | None:
        """Name a construct that is valid Python, but is a likely cause of a wrong result."""
        for code in self.code_objects:
            instructions = list(dis.get_instructions(code))
            if _has_xor_as_power(instructions):
                return "In Python, `^` is not a power. Write `** 2`."
            if _has_loop_without_repetition(instructions):
                return (
                    "A `for` loop in your code always stops at its first item. "
                    "Is a `return` or a `break` indented too far?"
                )
        return None

    def _has_loop(self) -> bool:
        operations = {instruction.opname for instruction in self._list_instructions()}
        return bool(operations & _LOOP_INSTRUCTIONS or self.external_names & _LOOP_FUNCTIONS)

    def _list_instructions(self) -> list[dis.Instruction]:
        return [item for code in self.code_objects for item in dis.get_instructions(code)]

    def _visit_value(self, value: Any) -> None:
        value = _unwrap_function(value)
        if not callable(value) or id(value) in self._visited_ids:
            return
        self._visited_ids.add(id(value))
        if getattr(value, "__module__", None) != self.module_name:
            # The real name, in case the function was imported under another one.
            self.external_names.add(getattr(value, "__name__", type(value).__name__))
        elif inspect.isclass(value):
            for member in [*vars(value).values(), *value.__bases__]:
                self._visit_value(member)
        elif inspect.isfunction(value):
            self._visit_function(value)

    def _visit_function(self, function: Any) -> None:
        for code in _walk_code(function.__code__):
            self.code_objects.add(code)
            for instruction in dis.get_instructions(code):
                name = instruction.argval
                if instruction.opname == "LOAD_GLOBAL" and name in function.__globals__:
                    self._visit_value(function.__globals__[name])
                elif instruction.opname in ("LOAD_GLOBAL", "LOAD_ATTR", "IMPORT_FROM"):
                    self.external_names.add(name)
        for value in inspect.getclosurevars(function).nonlocals.values():
            self._visit_value(value)
        for value in function.__defaults__ or ():
            self._visit_value(value)


def _unwrap_function(value: Any) -> Any:
    while isinstance(value, functools.partial):
        value = value.func
    return inspect.unwrap(value.__func__ if inspect.ismethod(value) else value)


def _walk_code(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _walk_code(constant)


def _has_xor_as_power(instructions: list[dis.Instruction]) -> bool:
    return any(
        operand.opname == "LOAD_SMALL_INT" and operand.argval == 2
        for operand, operation in itertools.pairwise(instructions)
        if operation.opname == "BINARY_OP" and operation.argrepr == "^"
    )


def _has_loop_without_repetition(instructions: list[dis.Instruction]) -> bool:
    # The compiler omits the jump back to the start if every path leaves the loop's body.
    loop_starts = {item.start_offset for item in instructions if item.opname == "FOR_ITER"}
    return bool(loop_starts - {item.jump_target for item in instructions})
