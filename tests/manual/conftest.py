import sys

import matplotlib
import pytest


@pytest.fixture
def empty_folder(tmp_path, monkeypatch):
    matplotlib.use("Agg")
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    yield
    for file in tmp_path.glob("*.py"):
        sys.modules.pop(file.stem, None)
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        pyplot.close("all")
