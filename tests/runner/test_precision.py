"""A run that stops at the `precision` asked for."""

import pytest
from runner.helpers import files_in, run, tables_in

import uno_sim
from uno_sim.results.aggregate.precision import looks
from uno_sim.results.storage.chunks import FolderStore
from uno_sim.runner import run as runner

PLAIN = {"players": ["random"], "vary": {"stacking": ["none", "same"]}, "across": {"seats": [2, 5]}}
PRECISE = PLAIN | {"precision": {"turns": 1}}


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    return run(tmp_path_factory.mktemp("precise"), PRECISE)


def test_each_setting_stops_at_its_first_precise_look(whole):
    experiment, blocks = whole.experiment, whole.manifest["blocks"]
    assert whole.precision.met.all()
    assert blocks[0] != blocks[1]
    for index, setting in enumerate(experiment.settings):
        counts = list(looks(experiment, setting))
        before = max(count for count in counts if count < blocks[index])
        games = int(whole.precision.games[index]) * before // blocks[index]
        keys = PRECISE | {"across": {"seats": [setting.seats]}, "games": games}
        assert not uno_sim.simulate(**keys, jobs=1).precision.met.item()


def test_workers_do_not_move_the_stop(whole, tmp_path, monkeypatch):
    monkeypatch.setattr(runner, "_HEAD_START_SECONDS", 0)
    assert tables_in(run(tmp_path, PRECISE, jobs=2).folder) == tables_in(whole.folder)


@pytest.mark.parametrize("chunks_before_the_end", [0, 3])
def test_an_interruption_does_not_move_it(whole, tmp_path, monkeypatch, chunks_before_the_end):
    add, left = FolderStore.add, len(files_in(whole.folder, "chunks/*")) - chunks_before_the_end

    def add_and_stop(store, played):
        add(store, played)
        if len(store.chunks()) == left:
            raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(FolderStore, "add", add_and_stop)
        run(tmp_path, PRECISE)
    min(tmp_path.glob("chunks/*")).unlink()
    assert tables_in(run(tmp_path, PRECISE).folder) == tables_in(whole.folder)


def test_a_tighter_one_adds_games_and_a_looser_one_loses_none(whole, tmp_path, capsys):
    run(tmp_path, PLAIN | {"precision": {"turns": 1.5}})
    assert tables_in(run(tmp_path, PRECISE).folder) == tables_in(whole.folder)
    chunks = files_in(tmp_path, "chunks/*")
    assert run(tmp_path, PLAIN | {"precision": {"turns": 9}}).summary.equals(whole.summary)
    assert files_in(tmp_path, "chunks/*") == chunks
    assert "000,000" not in capsys.readouterr().err


def test_it_goes_on_from_a_plain_run_to_the_next_look(tmp_path):
    before = run(tmp_path, PLAIN | {"games": 5000}).manifest["blocks"]
    after = run(tmp_path, PLAIN | {"precision": {"turns": 9}})
    ends = [looks(after.experiment, setting) for setting in after.experiment.settings]
    wanted = [next(n for n in own if n >= had) for own, had in zip(ends, before, strict=True)]
    assert after.manifest["blocks"] == wanted


def test_compare_refuses_it():
    with pytest.raises(uno_sim.InputError, match="compare has no use for `precision`"):
        uno_sim.compare("random", "high_first", precision={"turns": 1})
