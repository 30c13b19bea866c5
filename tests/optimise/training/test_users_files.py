"""`train`, `adapt` and `tune` replace only what they wrote, and keep whatever a user has edited."""

import pytest

import uno_sim

QUICK = {"jobs": 1, "quiet": True, "report": False}
HOME = {"players": ["learned", "random"], "games": 20}
TUNE = {"against": "random", "search": "bearable", "games": 10, "population": 4, "final_games": 10}


def train(out, **keys):
    uno_sim.train(**QUICK | {"against": "random", "games": 4, "out": out} | keys)


def adapt(out, **keys):
    uno_sim.adapt(HOME, **QUICK | {"training": 4, "out": out} | keys)


def tune(out, **keys):
    uno_sim.tune("defender", **QUICK | TUNE | {"generations": 1, "out": out} | keys)


TRAINED = ["policy.npz", "curve.csv"]
ADAPTED = ["gains.csv", "summary.csv", *(f"policies/1/{name}" for name in TRAINED)]
OVERWRITE = {"overwrite": True, "seed": 1}


@pytest.mark.parametrize(
    ("command", "names", "again"),
    [
        (train, TRAINED, {}),
        (train, TRAINED, {"games": 8}),
        (train, TRAINED, OVERWRITE | {"name": "other"}),
        (adapt, ADAPTED, {}),
        (adapt, ADAPTED, OVERWRITE),
        (tune, ["summary.csv"], {"generations": 2}),
        (tune, ["summary.csv"], OVERWRITE),
    ],
)
def test_every_edit_is_kept(tmp_path, command, names, again):
    command(tmp_path)
    edits = {name: f"my own {name}".encode() for name in [*names, "notes.txt"]}
    for name, content in edits.items():
        (tmp_path / name).write_bytes(content)
    command(tmp_path, **again)
    found = {path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}
    assert set(edits.values()) <= found


@pytest.mark.parametrize("command", [train, adapt, tune])
def test_what_nobody_edited_is_replaced_and_not_set_aside(tmp_path, command):
    command(tmp_path)
    command(tmp_path, **OVERWRITE)
    assert not list(tmp_path.rglob("*kept*"))


def test_a_training_without_a_report_keeps_a_picture_that_it_did_not_draw(tmp_path):
    train(tmp_path)
    (tmp_path / "curve.png").write_bytes(b"mine")
    train(tmp_path, games=8)
    assert (tmp_path / "curve.png").read_bytes() == b"mine"
