"""The last commit, installed as a user would, passes the main scenarios away from the checkout."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).parents[2]
COMPANIONS = (
    "jupyterlab",
    "pandas",
    "matplotlib",
    "nbclient",
    "nbconvert",
    "playwright",
    "pexpect",
)
RUNNER = ("pytest", "pytest-asyncio", "pytest-timeout")
SCENARIOS = (
    "tests/browser/test_main_job.py",
    "tests/jupyter/test_embedded.py::test_a_notebook_runs_under_nbclient_and_converts",
)

pytestmark = pytest.mark.timeout(1200)


@pytest.fixture
def run(tmp_path):
    """Runs a program in a new environment, with every program on PATH except Node's."""
    programs = tmp_path / "programs"
    programs.mkdir()
    for folder in os.get_exec_path():
        if Path(folder).is_dir() and not Path(folder).is_relative_to(CHECKOUT):
            for program in Path(folder).iterdir():
                hidden = program.name in ("node", "nodejs", "npm", "npx", "yarn", "corepack")
                if not hidden and not (programs / program.name).is_symlink():
                    (programs / program.name).symlink_to(program)
    subprocess.run([sys.executable, "-m", "venv", tmp_path / "env"], check=True)
    env = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    env["PATH"] = os.pathsep.join(map(str, (tmp_path / "env/bin", programs)))
    assert shutil.which("node", path=env["PATH"]) is None

    def run(*command):
        done = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout[-4000:] + done.stderr[-4000:]
        return done.stdout + done.stderr

    return run


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_copy_does_the_main_job(tmp_path, run, source):
    run("git", "clone", "--quiet", str(CHECKOUT), "clone")
    requirement = f"git+{(tmp_path / 'clone').as_uri()}"
    if source == "wheel":
        run("pip", "wheel", "--no-deps", "./clone")
        [requirement] = map(str, tmp_path.glob("wuu_jupyter-*.whl"))
    run("pip", "install", requirement, *COMPANIONS, *RUNNER)
    for kept in ("tests", "pyproject.toml"):
        shutil.move(tmp_path / "clone" / kept, tmp_path)
    shutil.rmtree(tmp_path / "clone")

    assert "wuu_jupyter \x1b[32menabled" in run("jupyter", "server", "extension", "list")
    assert "wuu-jupyter v" in run("jupyter", "labextension", "list")
    assert " 6 passed" in run("pytest", *SCENARIOS)
