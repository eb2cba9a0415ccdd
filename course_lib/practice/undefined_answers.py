"""Replace the traceback of `check(id, name)` with one line when `name` is undefined.

Python evaluates `name` before it calls `check`, so only IPython can handle this error.
"""

import linecache
import re
import sys
from typing import Any


def register_name_error_handler() -> None:
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    if shell and not shell.custom_exceptions:
        shell.set_custom_exc((NameError,), _show_name_error)


def _show_name_error(shell: Any, kind: type, error: Any, traceback: Any, **options: Any) -> None:
    last = traceback
    while last.tb_next:
        last = last.tb_next
    line = linecache.getline(last.tb_frame.f_code.co_filename, last.tb_lineno)
    if re.match(rf"""\s*check\(["'][\w.]+["'],\s*{error.name}\)""", line):
        message = f"{error.name} is not defined yet. Run the cell with your answer, then this cell."
        error._render_traceback_ = lambda: [message]
    shell.showtraceback((kind, error, traceback), running_compiled_code=True)
