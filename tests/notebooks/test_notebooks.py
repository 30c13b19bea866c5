"""Runs the notebooks at a small size. To run them at full size and keep their outputs:

python tests/notebooks/test_notebooks.py
"""

import re
import tempfile
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

import uno_sim

NOTEBOOKS = sorted((Path(__file__).parents[2] / "notebooks").glob("*.ipynb"))
SHOWN = ("text/plain", "text/html", "image/png")
each_notebook = pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)


def execute(notebook, folder):
    """In a new user's copy of the shipped files."""
    uno_sim.init(folder)
    resources = {"metadata": {"path": Path(folder) / "notebooks"}}
    NotebookClient(notebook, timeout=900, record_timing=False, resources=resources).execute()


def code_cells(notebook):
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def kinds_of_output(notebook):
    return [
        {kind for output in lasting(cell.outputs) for kind in output.get("data", ())}
        for cell in code_cells(notebook)
    ]


def lasting(outputs):
    """Without progress bars and notes of compiling."""
    return [
        output
        for output in outputs
        if output.get("name") != "stderr" and set(output.get("data", ())) <= set(SHOWN)
    ]


@pytest.mark.slow
@each_notebook
def test_a_notebook_runs_and_shows_what_its_saved_outputs_show(path, tmp_path):
    saved, notebook = (nbformat.read(path, as_version=4) for _ in range(2))
    (size,) = (cell for cell in notebook.cells if "parameters" in cell.metadata.get("tags", ()))
    size.source = "GAMES = 200"
    execute(notebook, tmp_path)
    assert kinds_of_output(notebook) == kinds_of_output(saved)


@each_notebook
def test_saved_outputs_are_modest_and_name_no_machine(path):
    assert path.stat().st_size < 300_000
    outputs = [cell.outputs for cell in code_cells(nbformat.read(path, as_version=4))]
    texts = (str(each.get("text") or each.data["text/plain"]) for cell in outputs for each in cell)
    assert not any(re.search(r"(^|\s)/\w+/", text) for text in texts)


if __name__ == "__main__":
    for file in NOTEBOOKS:
        whole = nbformat.read(file, as_version=4)
        with tempfile.TemporaryDirectory() as scratch:
            execute(whole, scratch)
        whole.metadata.pop("widgets", None)
        for code in code_cells(whole):
            code.outputs = lasting(code.outputs)
        nbformat.write(whole, file)
