"""The versions that a manifest records, so that a run can be cited and repeated."""

import json
import platform
import subprocess
from contextlib import suppress
from functools import cache
from importlib import metadata
from pathlib import Path

import numpy as np

import uno_sim
from uno_sim import engine


def versions() -> dict[str, str | int]:
    """Of uno-sim, its engine, Python, NumPy and Numba, and uno-sim's commit where it is known."""
    commit = _commit()
    return {
        "uno_sim": uno_sim.__version__,
        **({"commit": commit} if commit else {}),
        "engine": engine.ENGINE_VERSION,
        "python": platform.python_version(),
        "numpy": np.__version__,
        "numba": metadata.version("numba"),
    }


@cache
def _commit() -> str | None:
    return commit_of_checkout(Path(uno_sim.__file__).parents[1]) or _commit_installed()


def commit_of_checkout(root: Path) -> str | None:
    """It ends in `-dirty` if the package has been edited since."""
    if not ((root / ".git").exists() and (root / "pyproject.toml").exists()):
        return None
    status = ["status", "--porcelain=v2", "--branch", "--", "uno_sim", "strategies"]
    with suppress(OSError, subprocess.SubprocessError, ValueError):
        done = subprocess.run(
            ["git", "--no-optional-locks", *status],
            cwd=root,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=5,
            check=True,
        )
        first, *lines = done.stdout.decode(errors="replace").splitlines()
        commit = first.removeprefix("# branch.oid ")
        if commit.isalnum():  # a repository with no commit says "(initial)"
            return commit + "-dirty" * any(not line.startswith("#") for line in lines)
    return None


def _commit_installed() -> str | None:
    """pip records it when it installs from a repository's address."""
    with suppress(metadata.PackageNotFoundError, ValueError, LookupError):
        origin = json.loads(metadata.distribution("uno-sim").read_text("direct_url.json") or "{}")
        return str(origin["vcs_info"]["commit_id"])
    return None
