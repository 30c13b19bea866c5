"""A command that keeps files of its own beside the results of its last run."""

import pytest
from runner.helpers import EXPERIMENT, files_in

import uno_sim
from uno_sim.experiment.config.read import read_experiment
from uno_sim.results.storage.folder import clear_results, in_the_way_of_results
from uno_sim.results.storage.output import OutputFolder
from uno_sim.runner.api import play_experiment
from uno_sim.runner.options import RunOptions


class SearchFolder(OutputFolder):
    work, saved = "search", "steps"

    def obstacle(self, folder):
        return "" if (folder / "steps").exists() else "holds other files"

    in_the_way, clear = staticmethod(in_the_way_of_results), staticmethod(clear_results)


def search(out, **keys):
    with (output := SearchFolder("search", out, False)).claimed() as folder:
        (folder / "steps").touch()
        final = read_experiment(EXPERIMENT | {"games": 6} | keys)
        return play_experiment(final, RunOptions(jobs=1, report=False), within=output)


def test_the_last_run_goes_on_or_is_replaced(tmp_path):
    assert search(tmp_path).folder == tmp_path
    chunks = files_in(tmp_path, "chunks/*")
    search(tmp_path, games=12)
    assert chunks.items() < files_in(tmp_path, "chunks/*").items()
    search(tmp_path, seed=9)
    assert uno_sim.load(tmp_path).summary.games.tolist() == [6] * 4
    assert (tmp_path / "steps").exists()


def test_an_interruption_says_how_to_go_on_and_keeps_its_own_words(tmp_path):
    with pytest.raises(KeyboardInterrupt) as stop, SearchFolder("x", tmp_path, True).claimed():
        raise KeyboardInterrupt("It had reached 3.")
    assert str(stop.value).endswith(
        f"without --overwrite goes on from the steps saved in {tmp_path}. It had reached 3."
    )
