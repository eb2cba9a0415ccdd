"""The decisions of start.py, with recorded subprocesses. integration/ runs the real install."""

import ast
import importlib.util
import shutil
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import nullcontext
from types import SimpleNamespace

import pytest

from tools.files import ROOT

PIP_CONFIG_LIST = r"""
:env:.index-url='https://mirror.example/simple'
:env:.no-index='1'
global.index-url='https://overridden.example/simple'
global.proxy='http://proxy.example:3128'
global.cert='C:\\My Certificates\\ca.pem'
global.find-links='\n/wheels\n/more-wheels'
install.extra-index-url='\nhttps://a.example\nhttps://b.example'
download.trusted-host='unrelated.example'
"""


def identify_step(command):
    for module in ("venv", "ensurepip"):
        if module in command:
            return module
    if "--editable" not in command:
        return "get uv"
    installer = "uv" if "uv" in command else "pip"
    return f"{installer} {command[command.index('--editable') + 1]}"


@pytest.fixture
def start(tmp_path):
    """start.py as a module. `statuses` sets the exit status of a step; `steps` lists those run."""
    directory = tmp_path / "my course"
    directory.mkdir()
    for name in ("start.py", "pyproject.toml"):
        shutil.copy(ROOT / name, directory)
    spec = importlib.util.spec_from_file_location("start", directory / "start.py")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    module.steps, module.statuses, module.background_commands = [], {}, []

    def call(command, **_):
        step = identify_step(command)
        module.steps.append(step)
        if step == "venv":
            shutil.rmtree(module.VENV, ignore_errors=True)
            module.PYTHON.parent.mkdir(parents=True)
            module.PYTHON.touch()
        if module.statuses.get(step) == "Ctrl+C":
            raise KeyboardInterrupt
        return module.statuses.get(step, 0)

    def start_process(command, **_):
        module.background_commands.append(command)
        return nullcontext(SimpleNamespace(returncode=0, communicate=lambda: ("", None)))

    module.subprocess = SimpleNamespace(call=call, Popen=start_process, PIPE=None, DEVNULL=None)
    module.shutil = SimpleNamespace(which=lambda name: None)
    module.importlib = SimpleNamespace(util=SimpleNamespace(find_spec=lambda name: name))
    return module


def test_the_second_start_installs_nothing(start):
    start.ensure_installed("scale")
    start.ensure_installed("scale")
    assert start.steps == ["venv", "get uv", "uv .[scale]"]


def test_bytecode_is_compiled_once_after_the_install(start):
    start.ensure_installed("scale")
    start.ensure_installed("scale")
    assert [command[-1] for command in start.background_commands] == ["list", "mlcourse.precompile"]


@pytest.mark.parametrize(("version_status", "expected_steps"), [(0, []), (127, ["get uv"])])
def test_a_working_uv_on_the_path_is_used(start, version_status, expected_steps):
    start.shutil.which = lambda name: name
    start.subprocess.run = lambda *_, **__: SimpleNamespace(returncode=version_status)
    start.ensure_installed("scale")
    assert start.steps == ["venv", *expected_steps, "uv .[scale]"]


def test_a_second_start_waits_for_the_running_install(start):
    with ThreadPoolExecutor(1) as pool:
        with start.LOCK_PATH.open("a") as lock_file:
            assert start.try_lock(lock_file)
            second_start = pool.submit(start.ensure_installed, "scale")
            assert not wait([second_start], timeout=0.3).done
            start.install_course("scale", is_usable=False)
        second_start.result()
    assert start.steps == ["venv", "get uv", "uv .[scale]"]


def test_development_tools_are_added_once_and_only_for_the_tests(start):
    for extra in ("scale", "dev", "scale", "dev"):
        start.ensure_installed(extra)
    assert start.steps == ["venv", "get uv", "uv .[scale]", "get uv", "uv .[dev]"]


def test_new_requirements_go_into_the_same_environment(start):
    start.ensure_installed("scale")
    (start.ROOT / "pyproject.toml").write_text("changed")
    start.ensure_installed("scale")
    assert start.steps[3:] == ["get uv", "uv .[scale]"]


def test_the_environment_of_version_0_1_is_replaced(start):
    start.ensure_installed("scale")
    start.STAMP_PATH.write_text("0" * 64)
    start.ensure_installed("scale")
    assert start.steps.count("venv") == 2


@pytest.mark.parametrize("failing_step", ["get uv", "uv .[scale]"])
def test_pip_installs_when_uv_cannot(start, failing_step):
    start.statuses = {failing_step: 1}
    start.ensure_installed("scale")
    assert start.steps[-3:] == [failing_step, "ensurepip", "pip .[scale]"]


@pytest.mark.parametrize(
    ("statuses", "expected_steps"),
    [
        ({"uv .[dev]": "Ctrl+C"}, ["venv", "get uv", "uv .[dev]"]),
        ({"uv .[dev]": -9}, ["venv", "get uv", "uv .[dev]"]),
        ({"get uv": 1, "pip .[dev]": 1}, ["get uv", "uv .[dev]"]),
    ],
    ids=["interrupted", "killed", "offline"],
)
def test_an_unfinished_install_is_resumed(start, statuses, expected_steps):
    start.statuses = statuses
    with pytest.raises(SystemExit, match="again"):
        start.main(["test"])
    start.steps, start.statuses = [], {}
    start.ensure_installed("dev")
    assert start.steps == expected_steps


def test_uv_receives_the_settings_of_pip(start, monkeypatch):
    monkeypatch.setattr(start.os, "environ", {"UV_INDEX_STRATEGY": "first-index"})
    options, environment = start.translate_pip_settings(start.parse_pip_settings(PIP_CONFIG_LIST))
    assert options == ["--find-links=/wheels", "--find-links=/more-wheels", "--no-index"]
    assert environment == {
        "UV_INDEX_URL": "https://mirror.example/simple",
        "UV_EXTRA_INDEX_URL": "https://a.example https://b.example",
        "UV_INDEX_STRATEGY": "first-index",
        "UV_SYSTEM_CERTS": "1",
        "HTTP_PROXY": "http://proxy.example:3128",
        "HTTPS_PROXY": "http://proxy.example:3128",
        "SSL_CERT_FILE": r"C:\My Certificates\ca.pem",
    }


def test_an_unwritable_directory_is_named(start):
    start.LOCK_PATH.mkdir()
    with pytest.raises(SystemExit, match=r"Cannot install in .*my course.*writable directory"):
        start.main([])


def test_a_mistyped_command_installs_nothing(start):
    with pytest.raises(SystemExit, match="Unknown command 'tset'"):
        start.main(["tset"])
    assert start.steps == []


def test_an_old_python_is_told_the_required_version(start, monkeypatch):
    ast.parse((ROOT / "start.py").read_text(), feature_version=(3, 7))
    monkeypatch.setattr(start, "MIN_PYTHON_VERSION", (3, 99))
    with pytest.raises(SystemExit, match=r"needs Python 3\.99"):
        start.main([])
    assert start.steps == []
