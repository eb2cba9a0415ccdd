"""Install the course in .venv, if needed, and start it.

python start.py         open your workspace, ml-from-scratch, in JupyterLab
python start.py test    run every test, the notebooks included

Further options go to `mlcourse lab` or to pytest, as in: python start.py --no-browser
"""

# This file uses Python 3.7 syntax, so that an old interpreter reaches the version check.
from __future__ import annotations

import ast
import hashlib
import importlib.util
import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path
from typing import IO

MIN_PYTHON_VERSION = (3, 15)
ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
# Holds the digest of the requirements, and the extra that was installed.
STAMP_PATH = VENV / "course-installed"
# Exists only during an install. If it is found, .venv may hold partly written packages.
UNFINISHED_MARKER = ROOT / ".venv-unfinished"
LOCK_PATH = ROOT / ".venv-lock"
LEARNER_EXTRA, TEST_EXTRA = "scale", "dev"

# uv does not read pip's configuration. These are its environment variables for pip's settings.
UV_VARIABLES = {
    "index-url": ["UV_INDEX_URL"],
    "extra-index-url": ["UV_EXTRA_INDEX_URL"],
    "trusted-host": ["UV_INSECURE_HOST"],
    "constraint": ["UV_CONSTRAINT"],
    "keyring-provider": ["UV_KEYRING_PROVIDER"],
    "timeout": ["UV_HTTP_TIMEOUT"],
    "default-timeout": ["UV_HTTP_TIMEOUT"],
    "proxy": ["HTTP_PROXY", "HTTPS_PROXY"],
    "cert": ["SSL_CERT_FILE"],
    "client-cert": ["SSL_CLIENT_CERT"],
}
# As pip does, trust the system's certificates, and choose the best version among all indexes.
UV_DEFAULTS = {"UV_SYSTEM_CERTS": "1", "UV_INDEX_STRATEGY": "unsafe-best-match"}
# jsonschema imports this optional package if it is present, which delays every start by a second.
# It validates the format "iri", which Jupyter does not use.
EXCLUDED_PACKAGE = "rfc3987-syntax"


def run_command(command: list[str | Path], environment: dict[str, str] | None = None) -> bool:
    """Return whether the command succeeded. Raise KeyboardInterrupt if a signal ended it."""
    status = subprocess.call(command, cwd=ROOT, env=environment)
    if status < 0:
        raise KeyboardInterrupt
    return status == 0


def parse_pip_settings(config_list: str) -> dict[str, str]:
    """Parse the output of `pip config list` into the settings that `pip install` would use."""
    settings = {}
    for section in ("global.", "install.", ":env:."):  # in increasing precedence
        for line in config_list.splitlines():
            if line.startswith(section):
                name, _, value = line[len(section) :].partition("=")
                settings[name] = ast.literal_eval(value).strip()
    return {name: value for name, value in settings.items() if value}


def translate_pip_settings(settings: dict[str, str]) -> tuple[list[str], dict[str, str]]:
    """The options and environment for uv. The user's own UV_ variables take precedence."""
    options = [f"--find-links={link}" for link in settings.get("find-links", "").split()]
    if settings.get("no-index", "").lower() in ("1", "true", "yes", "on", "y", "t"):
        options.append("--no-index")
    environment = {**UV_DEFAULTS, **os.environ}
    ca_bundle = os.environ.get("REQUESTS_CA_BUNDLE") or os.environ.get("CURL_CA_BUNDLE")
    if ca_bundle:  # pip reads these two variables, and uv does not
        environment["SSL_CERT_FILE"] = ca_bundle
    for name, value in settings.items():
        for variable in UV_VARIABLES.get(name, []):
            if not (variable.startswith("UV_") and variable in os.environ):
                environment[variable] = value.replace("\n", " ")
    return options, environment


def install_pip() -> list[str | Path]:
    """Install pip in .venv, and return its command."""
    if not run_command([PYTHON, "-P", "-m", "ensurepip", "--default-pip"]):
        sys.exit("Could not install pip. On Debian and Ubuntu: sudo apt install python3-venv")
    return [PYTHON, "-P", "-m", "pip"]


def obtain_uv(pip: list[str | Path]) -> list[str | Path] | None:
    """Return the command of the user's own uv, or else of one that `pip` installs in .venv."""
    uv_path = shutil.which("uv")
    if uv_path and subprocess.run([uv_path, "--version"], capture_output=True).returncode == 0:
        print(f"Step 1 of 2: found the installer, {uv_path}.", flush=True)
        return [uv_path]
    print("Step 1 of 2: downloading the installer, uv.", flush=True)
    if run_command([*pip, "install", "--no-user", "--disable-pip-version-check", "uv"]):
        return [PYTHON, "-P", "-m", "uv"]
    return None


def install_with_uv(requirement: str) -> bool:
    pip: list[str | Path] = [sys.executable, "-P", "-m", "pip", "--python", PYTHON]
    if importlib.util.find_spec("pip") is None:
        pip = install_pip()
    # Both commands run at once, as pip is slow to start.
    with subprocess.Popen([*pip, "config", "list"], stdout=subprocess.PIPE, text=True) as config:
        uv = obtain_uv(pip)
        config_list = config.communicate()[0]
    # Without the settings, uv could contact an index that the user has excluded.
    if uv is None or config.returncode != 0:
        return False
    options, environment = translate_pip_settings(parse_pip_settings(config_list))
    (VENV / "excluded.txt").write_text(EXCLUDED_PACKAGE)
    environment.setdefault("UV_EXCLUDE", ".venv/excluded.txt")  # relative: uv splits it at spaces
    print("Step 2 of 2: installing the course and its libraries.", flush=True)
    # pip is included for `%pip install` in a notebook.
    options += ["--python", str(PYTHON), "--editable", requirement, "pip"]
    return run_command([*uv, "pip", "install", *options], environment)


def install_with_pip(requirement: str) -> bool:
    print("uv did not complete the install. Trying pip, which is slower.", flush=True)
    return run_command([*install_pip(), "install", "--no-user", "--editable", requirement])


def try_lock(file: IO[str]) -> bool:
    """Return False if another process holds the lock. It is released when `file` is closed."""
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(file.fileno(), msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError as error:  # any other error means that the file system has no locks
        return not isinstance(error, (BlockingIOError, PermissionError))
    return True


def inspect_environment(extra: str) -> tuple[bool, bool]:
    """Return whether .venv is usable, and whether it also holds the current requirements."""
    stamp = STAMP_PATH.read_text().split() if STAMP_PATH.exists() else []
    is_usable = PYTHON.exists() and not UNFINISHED_MARKER.exists()
    is_usable = is_usable and stamp[:1] == compute_stamp(extra)[:1]
    return is_usable, is_usable and stamp in (compute_stamp(extra), compute_stamp(TEST_EXTRA))


def compute_stamp(extra: str) -> list[str]:
    # A virtual environment stops working when it is moved, and is tied to one Python version.
    location = hashlib.sha256(bytes(ROOT) + repr(sys.version_info[:2]).encode()).hexdigest()
    requirements = hashlib.sha256((ROOT / "pyproject.toml").read_bytes()).hexdigest()
    return [location, requirements, extra]


def install_course(extra: str, is_usable: bool) -> None:
    print("Installing the course in .venv. Later starts skip this.", flush=True)
    stamp = compute_stamp(extra)
    UNFINISHED_MARKER.touch()
    if not is_usable:
        if not run_command([sys.executable, "-P", "-m", "venv", "--clear", "--without-pip", VENV]):
            sys.exit("Could not create .venv. Read the message above, then run this again.")
        STAMP_PATH.write_text(stamp[0])
    is_installed = install_with_uv(f".[{extra}]") or install_with_pip(f".[{extra}]")
    if is_installed:
        STAMP_PATH.write_text(" ".join(stamp))
    UNFINISHED_MARKER.unlink()
    if not is_installed:
        sys.exit("The install failed: see above. Check your connection, then run this again.")
    # This runs beside JupyterLab. If it is stopped, Python compiles each module at its first use.
    null = subprocess.DEVNULL
    command = [str(PYTHON), "-P", "-m", "mlcourse.precompile"]
    subprocess.Popen(command, stdin=null, stdout=null, stderr=null)


def ensure_installed(extra: str) -> None:
    if inspect_environment(extra)[1]:
        return
    with LOCK_PATH.open("a") as lock_file:
        if not try_lock(lock_file):
            print("Waiting for the install that another terminal has started.", flush=True)
            while not try_lock(lock_file):
                time.sleep(0.2)
        is_usable, is_current = inspect_environment(extra)
        if not is_current:
            install_course(extra, is_usable)


def build_command(arguments: list[str]) -> list[str]:
    if arguments[:1] == ["test"]:
        options = ["--nbval", "--nbval-current-env", "-n", "2", "--dist", "loadfile"]
        return [str(PYTHON), "-m", "pytest", *options, *arguments[1:]]
    # -P keeps a file such as random.py from shadowing a standard module.
    return [str(PYTHON), "-P", "-m", "mlcourse", "lab", *arguments]


def main(arguments: list[str]) -> int:
    if sys.version_info < MIN_PYTHON_VERSION:
        required = ".".join(map(str, MIN_PYTHON_VERSION))
        sys.exit(
            f"The course needs Python {required} or newer, and this is {sys.version.split()[0]}. "
            f"Install it from python.org, then run: python{required} start.py"
        )
    if arguments and arguments[0] != "test" and not arguments[0].startswith("-"):
        sys.exit(f"Unknown command {arguments[0]!r}.\n\n{__doc__}")
    if arguments in (["-h"], ["--help"]):
        print(__doc__)
        return 0
    try:
        ensure_installed(TEST_EXTRA if arguments[:1] == ["test"] else LEARNER_EXTRA)
    except KeyboardInterrupt:
        sys.exit("\nStopped. Run the same command again to finish the install.")
    except OSError as error:
        sys.exit(f"Cannot install in {ROOT}: {error}. Copy the course to a writable directory.")
    os.chdir(ROOT)
    os.environ["PATH"] = f"{PYTHON.parent}{os.pathsep}{os.environ.get('PATH', '')}"
    command = build_command(arguments)
    if os.name != "nt":
        os.execv(PYTHON, command)
    signal.signal(signal.SIGINT, lambda *_: None)  # the child process handles Ctrl+C
    return subprocess.call(command)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
