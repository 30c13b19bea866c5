"""On any machine, installing works or says what is needed."""

import os
import runpy
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement

ROOT = Path(__file__).parents[1]
needs_a_shell = pytest.mark.skipif(os.name == "nt", reason="the stand-ins are shell scripts")


def required(name, system, machine):
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    there = {"sys_platform": system, "platform_machine": machine}
    named = (each for each in map(Requirement, listed) if each.name == name)
    return [each.specifier for each in named if not each.marker or each.marker.evaluate(there)]


def test_an_intel_mac_gets_a_numba_that_has_wheels_for_it():
    def allows(version, machine):
        return all(version in each for each in required("numba", "darwin", machine))

    assert allows("0.62.1", "x86_64") and not allows("0.63.0", "x86_64")
    assert allows("0.63.0", "arm64")


def test_windows_on_arm_installs_and_is_told_which_python_to_use(monkeypatch):
    assert not required("pyarrow", "win32", "ARM64")
    assert required("pyarrow", "win32", "AMD64") and required("pyarrow", "linux", "aarch64")
    monkeypatch.setattr("importlib.util.find_spec", lambda name: None)
    monkeypatch.setattr(sys, "platform", "win32")
    with pytest.raises(ImportError, match="x64 Python"):
        runpy.run_path(ROOT / "uno_sim/__init__.py")


def add_python(path, version):
    """A Python that claims that version, and whose `-m venv` only copies it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    claim = f"import sys; sys.version_info = {version}; sys.modules['pip'] = sys"
    path.write_text(f"""#!/bin/sh
[ "$1" = -c ] && exec "{sys.executable}" -c "{claim}
$2"
mkdir -p .venv/bin && cp "$0" .venv/bin/python && : >.venv/pyvenv.cfg
""")
    path.chmod(0o755)


@pytest.fixture
def make_venv(tmp_path):
    """Runs the script on a machine whose `python3` is 3.9."""
    add_python(tmp_path / "bin/python3", (3, 9))
    for tool in ("cat", "cp", "mkdir", "rm", "rmdir"):
        (tmp_path / "bin" / tool).symlink_to(shutil.which(tool))
    command = [shutil.which("sh"), ROOT / "scripts/make-venv"]
    machine = {"PATH": str(tmp_path / "bin"), "HOME": str(tmp_path)}
    return lambda **more: subprocess.run(
        command, cwd=tmp_path, env=machine | more, capture_output=True, text=True
    )


@needs_a_shell
def test_with_only_an_old_python_it_says_what_is_needed(make_venv, tmp_path):
    done = make_venv()
    assert done.returncode == 1 and not (tmp_path / ".venv").exists()
    assert "needs Python 3.11 or newer" in done.stderr
    assert "python3: it is Python 3.9" in done.stderr


@needs_a_shell
def test_it_finds_a_newer_python_and_replaces_a_venv_of_the_old(make_venv, tmp_path):
    add_python(tmp_path / ".venv/bin/python", (3, 9))
    (tmp_path / ".venv/pyvenv.cfg").touch()
    add_python(tmp_path / "bin/python3.12", (3, 12))
    assert "Made .venv with python3.12" in make_venv().stdout
    again = make_venv()
    assert (again.returncode, again.stdout) == (0, "")


@needs_a_shell
def test_the_python_that_is_named_is_the_only_one_tried(make_venv, tmp_path):
    add_python(tmp_path / "bin/python3.12", (3, 12))
    assert "it is Python 3.9" in make_venv(PYTHON="python3").stderr
    assert "no such program" in make_venv(PYTHON="python3.13").stderr


@needs_a_shell
def test_a_folder_that_is_no_venv_is_left_alone(make_venv, tmp_path):
    (tmp_path / ".venv").mkdir()
    (tmp_path / ".venv/notes").touch()
    assert make_venv().returncode == 1 and (tmp_path / ".venv/notes").exists()
