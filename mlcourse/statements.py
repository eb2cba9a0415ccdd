"""Split a cell into its top-level statements, and analyse them without running them."""

import ast
import re
import symtable
import threading
import warnings
from dataclasses import dataclass
from functools import lru_cache

lazy from IPython.core.inputtransformer2 import TransformerManager

CHECK_FUNCTIONS = ("check", "assert_correct")  # the second is in the nbgrader assignments
# These cell magics run their body as ordinary code.
TRANSPARENT_MAGIC = re.compile(r"\A\s*%%(time|capture|prun)\b.*")
# Code that can define names which the source does not show.
DYNAMIC_BINDING = re.compile(r"import\s+\*|\b(get_ipython|exec|globals|vars|setattr)\(")
PARSE_ERRORS = (SyntaxError, ValueError, RecursionError, MemoryError)

_warnings_lock = threading.Lock()  # `catch_warnings` changes global state


@dataclass(frozen=True)
class Statement:
    source: str
    bound_names: frozenset[str] = frozenset()  # global names
    used_names: frozenset[str] = frozenset()
    # The task id and the source of the answer, for each call of `check`.
    check_calls: tuple[tuple[str, str], ...] = ()
    is_check_only: bool = False
    is_placeholder: bool = False  # `name = ...`, or a function that only returns `...`
    is_import: bool = False
    is_opaque: bool = False  # `bound_names` may be incomplete


@lru_cache(maxsize=4096)
def split_statements(cell_source: str) -> tuple[Statement, ...]:
    """Return the cell's statements as plain Python. A cell with invalid syntax is one statement."""
    try:
        with _warnings_lock, warnings.catch_warnings(action="ignore"):
            return _parse_cell(TRANSPARENT_MAGIC.sub("", cell_source))
    except PARSE_ERRORS:
        return (Statement(cell_source, is_opaque=True),)


def _parse_cell(source: str) -> tuple[Statement, ...]:
    try:
        module = ast.parse(source)
    except SyntaxError:
        source = TransformerManager().transform_cell(source)
        module = ast.parse(source)
    lines = [line.encode() for line in source.split("\n")]
    return tuple(_analyse_statement(node, _extract_source(node, lines)) for node in module.body)


def _extract_source(node: ast.stmt, lines: list[bytes]) -> str:
    """Like `ast.get_source_segment`, but with decorators, and in time linear in the statement."""
    first_line = min(item.lineno for item in [node, *getattr(node, "decorator_list", [])])
    selected = lines[first_line - 1 : node.end_lineno]
    selected[-1] = selected[-1][: node.end_col_offset]
    return b"\n".join(selected)[node.col_offset :].decode()


def _analyse_statement(node: ast.stmt, source: str) -> Statement:
    table = symtable.symtable(source, "<cell>", "exec")
    check_calls = tuple(filter(None, map(_match_check_call, ast.walk(node))))
    return Statement(
        source,
        bound_names=frozenset(
            symbol.get_name()
            for symbol in table.get_symbols()
            if symbol.is_assigned() or symbol.is_imported() or symbol.is_declared_global()
        ),
        used_names=frozenset(find_used_globals(table)),
        check_calls=check_calls,
        is_check_only=isinstance(node, ast.Expr) and bool(_match_check_call(node.value)),
        is_placeholder=_is_placeholder(node),
        is_import=isinstance(node, ast.Import | ast.ImportFrom),
        is_opaque=bool(DYNAMIC_BINDING.search(source)),
    )


def find_used_globals(table: symtable.SymbolTable) -> set[str]:
    names = {s.get_name() for s in table.get_symbols() if s.is_referenced() and s.is_global()}
    return names.union(*map(find_used_globals, table.get_children()))


def _match_check_call(node: ast.AST) -> tuple[str, str] | None:
    match node:
        case ast.Call(
            func=ast.Name(id=name) | ast.Attribute(attr=name),
            args=[ast.Constant(value=str(task_id)), *others],
        ) if name in CHECK_FUNCTIONS:
            answers = [*others, *(keyword.value for keyword in node.keywords)]
            return (task_id, ast.unparse(answers[0])) if answers else None
    return None


def _is_placeholder(node: ast.stmt) -> bool:
    match node:
        case (
            ast.Assign(value=ast.Constant(value=value))
            | ast.Return(value=ast.Constant(value=value))
        ):
            return value is ...
        case ast.Raise(exc=ast.Call(func=ast.Name(id="NotImplementedError"))):
            return True
        case ast.FunctionDef(body=[last] | [ast.Expr(value=ast.Constant()), last]):
            return _is_placeholder(last)
    return False
