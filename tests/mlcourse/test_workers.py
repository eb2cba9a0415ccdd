"""How the worker processes start and end."""

import dataclasses
import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from mlcourse import launcher
from mlcourse.__main__ import main
from mlcourse.content import load_lessons

needs_posix = pytest.mark.skipif(os.name != "posix", reason="sends POSIX signals")


def wait_until(condition, timeout_seconds=120):
    deadline = time.monotonic() + timeout_seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def is_running(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_start_up_is_not_charged_where_workers_are_spawned(student, grade_notebook, monkeypatch):
    monkeypatch.setattr(launcher, "USE_FORK_SERVER", False)
    notebook = student().set_answer("01.2", "print('é')\nSOLUTION")
    assert grade_notebook(notebook, timeout_seconds=0.5) == ([], "")


@pytest.mark.skipif(sys.platform != "linux", reason="sets the CPU affinity")
def test_load_does_not_change_a_mark(student, tmp_path, run_grade, monkeypatch):
    source = """import os, time
os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
def compute_slowly():
    end = time.process_time() + 0.3
    while time.process_time() < end:
        pass
    return [11, 7, 6]
three_distances = compute_slowly()"""
    for index in range(8):
        student().set_answer("01.1", source).save(tmp_path / "class" / f"student{index}")
    monkeypatch.setattr(os, "process_cpu_count", lambda: 8)
    scores = run_grade(tmp_path / "class", "--timeout", "1")
    assert list(scores.values()) == [len(student().lesson.marked_tasks)] * 8


def test_grading_works_outside_the_main_thread(student, grade_notebook):
    with ThreadPoolExecutor() as pool:
        assert pool.submit(grade_notebook, student()).result() == ([], "")


def test_a_failure_of_the_courses_own_cell_stops_the_run(student, tmp_path, monkeypatch, capsys):
    notebook = student()
    failing_cell = notebook.set_imports("raise OSError('Read-only file system')").given_cells[0]
    solutions = notebook.lesson.solutions.copy()
    solutions["cells"] = [*solutions["cells"], failing_cell]
    broken_lesson = dataclasses.replace(notebook.lesson, solutions=solutions)
    notebook.save(tmp_path / "class" / "ada")
    # The template is loaded first, so that only the reference run sees the broken lesson.
    assert main(["grade", str(tmp_path / "class"), "--out", str(tmp_path / "first")]) == 0
    monkeypatch.setitem(load_lessons(), "01", broken_lesson)

    assert main(["grade", str(tmp_path / "class"), "--out", str(tmp_path / "out")]) == 1
    assert "OSError: Read-only file system" in capsys.readouterr().err
    assert not (tmp_path / "out").exists()


def test_a_worker_that_cannot_start_gives_the_cause(student, grade_notebook, monkeypatch):
    monkeypatch.setattr(launcher, "USE_FORK_SERVER", False)
    monkeypatch.setitem(launcher.FIXED_VARIABLES, "MPLBACKEND", "no such backend")
    with pytest.raises(OSError, match=r"did not start.*no such backend"):
        grade_notebook(student())


@needs_posix
@pytest.mark.parametrize(
    ("signal_name", "use_fork_server"), [("SIGHUP", True), ("SIGKILL", True), ("SIGKILL", False)]
)
def test_workers_end_with_the_command(student, tmp_path, signal_name, use_fork_server):
    source = "open('started', 'w').close()\nwhile True: pass"
    student().set_answer("01.1", source).save(tmp_path / "class" / "ada")
    scratch_root = tmp_path / "temporary"
    scratch_root.mkdir()
    program = f"""import signal, sys, mlcourse.__main__, mlcourse.launcher
signal.signal(signal.SIGHUP, signal.SIG_DFL)
mlcourse.launcher.USE_FORK_SERVER &= {use_fork_server}
sys.exit(mlcourse.__main__.main())"""
    arguments = ["grade", tmp_path / "class", "--out", tmp_path / "out", "--timeout", "100"]
    with psutil.Popen(
        [sys.executable, "-c", program, *arguments],
        env=os.environ | {"TMPDIR": str(scratch_root)},
        stderr=subprocess.PIPE,
    ) as command:
        wait_until(lambda: any(scratch_root.rglob("started")))
        workers = command.children(recursive=True)
        command.send_signal(getattr(signal, signal_name))
        _, error_output = command.communicate(timeout=30)
    assert workers
    wait_until(lambda: not any(map(is_running, workers)), timeout_seconds=10)
    if signal_name == "SIGHUP":
        assert error_output == b"mlcourse: stopped.\n"
        assert list(scratch_root.iterdir()) == []


@pytest.mark.parametrize("module_name", ["argparse", "mlcourse.commands", "mlcourse.grading"])
def test_an_interrupt_during_start_up_prints_one_line(tmp_path, module_name):
    program = f"""import runpy, sys
class InterruptingFinder:
    def find_spec(name, *details):
        if name == {module_name!r}:
            raise KeyboardInterrupt
sys.meta_path.insert(0, InterruptingFinder)
runpy.run_module("mlcourse", run_name="__main__")"""
    command = [sys.executable, "-c", program, "grade", tmp_path, "--out", tmp_path / "out"]
    result = subprocess.run(command, capture_output=True, text=True)
    assert (result.returncode, result.stderr) == (130, "mlcourse: stopped.\n")


def test_grade_and_progress_do_not_import_nbformat(student, tmp_path):
    student().save(tmp_path / "class" / "ada")
    script = (
        "import sys; from mlcourse.__main__ import main;"
        "statuses = main(['grade', 'class', '--out', 'out']), main(['progress', 'class/ada']);"
        "print(statuses, 'nbformat' in sys.modules)"
    )
    output = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True)
    assert output.splitlines()[-1] == "(0, 0) False"
