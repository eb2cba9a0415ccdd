"""environment.yml and the GitHub workflow must agree with pyproject.toml."""

import tomllib

import yaml

from tools.files import ROOT

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
PYTHON_VERSION = PROJECT["requires-python"].removeprefix(">=")


def test_conda_environment_lists_the_runtime_and_test_requirements():
    environment = yaml.safe_load((ROOT / "environment.yml").read_text())
    *conda_requirements, pip_section = environment["dependencies"]
    extras = PROJECT["optional-dependencies"]
    expected = {
        requirement
        for requirement in [*PROJECT["dependencies"], *extras["dev"], *extras["scale"]]
        if not requirement.startswith(("mlcourse", "mypy", "ruff"))
    }
    expected |= {f"python={PYTHON_VERSION}", "pip", "-e ."}
    assert sorted([*conda_requirements, *pip_section["pip"]]) == sorted(expected)


def test_workflow_uses_the_required_python_version():
    workflow = yaml.safe_load((ROOT / ".github" / "workflows" / "ci.yml").read_text())
    inputs = [step.get("with", {}) for job in workflow["jobs"].values() for step in job["steps"]]
    versions = {values["python-version"] for values in inputs if "python-version" in values}
    assert versions == {PYTHON_VERSION}
