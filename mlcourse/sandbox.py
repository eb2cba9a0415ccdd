"""Confine a worker process to its scratch directory and to the files that Python needs.

One policy is applied twice. An audit hook works on every platform and records each attempt, but
compiled code bypasses it. On Linux, Landlock makes the kernel enforce the policy too.
"""

import mimetypes
import os
import site
import sys
import sysconfig
import zoneinfo
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NoReturn

import course_lib
from course_lib.practice.catalog import CHECKS_DIRECTORY, COURSE_DIRECTORY
from mlcourse import landlock

SOLUTIONS_DIRECTORY = (COURSE_DIRECTORY / "solutions").resolve()
# Shared libraries, and what libraries read about the machine.
SYSTEM_PATHS = [
    *("/lib", "/lib64", "/usr/lib", "/usr/lib64", "/etc/ld.so.cache"),
    *("/usr/share/fonts", "/etc/localtime", "/dev/urandom"),
    *("/proc/self", "/proc/cpuinfo", "/proc/meminfo", "/sys/devices/system/cpu", "/sys/fs/cgroup"),
    "/System/Library",
    *mimetypes.knownfiles,
    *zoneinfo.TZPATH,
]
WRITE_FLAGS = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC | os.O_APPEND
MAX_VIOLATION_COUNT = 20

READ_EVENTS = {"os.listdir", "os.scandir"}
# Audit event -> how many of its leading arguments are paths that it changes.
WRITE_EVENTS = {
    **dict.fromkeys(["os.chflags", "os.chmod", "os.chown", "os.utime", "os.truncate"], 1),
    **dict.fromkeys(["os.setxattr", "os.removexattr", "os.mkdir", "os.remove", "os.rmdir"], 1),
    **dict.fromkeys(["shutil.rmtree", "sqlite3.connect", "_winapi.CreateFile"], 1),
    **dict.fromkeys(["os.link", "os.rename", "os.symlink", "_winapi.CreateJunction"], 2),
}
FORBIDDEN_EVENTS = {
    **dict.fromkeys(
        [
            *("os.exec", "os.fork", "os.forkpty", "os.posix_spawn", "os.spawn", "os.startfile"),
            *("os.system", "subprocess.Popen", "webbrowser.open"),
            *("_posixsubprocess.fork_exec", "_winapi.CreateProcess"),
        ],
        "start a program",
    ),
    **dict.fromkeys(
        [
            *("socket.bind", "socket.connect", "socket.sendmsg", "socket.sendto"),
            *("socket.getaddrinfo", "socket.gethostbyaddr", "socket.gethostbyname"),
        ],
        "use the network",
    ),
    **dict.fromkeys(["os.kill", "os.killpg", "_winapi.TerminateProcess"], "signal a process"),
    **dict.fromkeys(
        ["winreg.CreateKey", "winreg.DeleteKey", "winreg.DeleteValue", "winreg.SetValue"],
        "change the registry",
    ),
}


class Sandbox:
    """The policy for one process. `violations` describes what the process tried against it."""

    def __init__(self, scratch_directory: Path) -> None:
        self.scratch_directory = scratch_directory.resolve()
        self.home_directory = self.scratch_directory / "home"
        self.readable_paths = list_readable_paths()
        self.violations: list[str] = []

    def activate(self) -> None:
        """Apply the policy to this process, irreversibly. Call it before starting any thread."""
        self._redirect_user_directories()
        sys.dont_write_bytecode = True
        sys.path[:] = [entry for entry in sys.path if self._is_readable(Path(entry).resolve())]
        if landlock.get_abi_version():
            rules = [rule for path in self.readable_paths for rule in _create_read_rules(path)]
            for path in (self.scratch_directory, Path(os.devnull)):
                rules.append((path, landlock.ALL_EXCEPT_EXECUTE))
            landlock.restrict_self(rules)
        sys.addaudithook(self._handle_audit_event)

    def record_violation(self, description: str) -> None:
        if description not in self.violations and len(self.violations) < MAX_VIOLATION_COUNT:
            self.violations.append(description)

    def _redirect_user_directories(self) -> None:
        temporary_directory = self.scratch_directory / "temporary"
        for directory, variables in [
            (self.home_directory, ["HOME", "USERPROFILE"]),
            (temporary_directory, ["TMPDIR", "TEMP", "TMP", "XDG_CACHE_HOME", "MLCOURSE_CACHE"]),
        ]:
            directory.mkdir(exist_ok=True)
            os.environ.update(dict.fromkeys(variables, str(directory)))

    def _handle_audit_event(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open":
            self._check_access(arguments[0], is_write=bool(arguments[2] & WRITE_FLAGS))
        elif event in READ_EVENTS:
            self._check_access(arguments[0] or ".", is_write=False)
        elif event in WRITE_EVENTS:
            for path in arguments[: WRITE_EVENTS[event]]:
                self._check_access(path, is_write=True)
        elif event == "_winapi.CopyFile2":
            self._check_access(arguments[0], is_write=False)
            self._check_access(arguments[1], is_write=True)
        elif event in FORBIDDEN_EVENTS:
            self._deny_action(FORBIDDEN_EVENTS[event])

    def _check_access(self, target: int | str | bytes | Path, is_write: bool) -> None:
        if isinstance(target, int) or os.fsdecode(target) in (os.devnull, ":memory:"):
            return
        name = os.fsdecode(target)
        path = Path(name).resolve()
        action = "change" if is_write else "read"
        if path.is_relative_to(self.home_directory):
            relative_name = path.relative_to(self.home_directory).as_posix()
            self.record_violation(
                f"tried to {action} ~/{relative_name[:200]}. During grading, the home directory "
                "is an empty temporary one"
            )
        elif not (
            path.is_relative_to(self.scratch_directory) if is_write else self._is_readable(path)
        ):
            self._deny_action(f"{action} {name[:200]}")

    def _is_readable(self, path: Path) -> bool:
        roots = [self.scratch_directory, *self.readable_paths]
        return not path.is_relative_to(SOLUTIONS_DIRECTORY) and any(map(path.is_relative_to, roots))

    def _deny_action(self, action: str) -> NoReturn:
        self.record_violation(f"tried to {action}, which is not allowed during grading")
        raise PermissionError(f"a notebook may not {action} during grading")


def list_readable_paths() -> list[Path]:
    """Return the paths of Python, its installed packages and the course's code."""
    python_paths: list[str | Path] = [
        *(sysconfig.get_path(name) for name in ("stdlib", "platstdlib")),
        *(
            Path(prefix, name)
            for prefix in (sys.prefix, sys.base_prefix)
            for name in ("lib", "DLLs")
        ),
        # On Windows this list includes the prefix itself, which may hold the user's files.
        *(path for path in site.getsitepackages() if path != sys.prefix),
        site.getusersitepackages(),
    ]
    course_paths = [Path(course_lib.__file__).parent, Path(__file__).parent, CHECKS_DIRECTORY]
    system_paths = [] if sys.platform == "win32" else SYSTEM_PATHS
    paths: list[str | os.PathLike[str]] = [*python_paths, *course_paths, *system_paths]
    return list(dict.fromkeys(Path(path).resolve() for path in paths))


def _create_read_rules(path: Path) -> Iterator[tuple[Path, int]]:
    """Yield rules that cover `path` without the solutions, which a wheel puts in site-packages.

    Landlock can only allow, so each ancestor of the solutions is replaced by its other children.
    """
    if path in SOLUTIONS_DIRECTORY.parents:
        yield path, landlock.READ_DIRECTORY
        for child in path.iterdir():
            if not child.is_symlink():
                yield from _create_read_rules(child)
    elif path != SOLUTIONS_DIRECTORY:
        yield path, landlock.READ
