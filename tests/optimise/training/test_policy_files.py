"""Policy files, which must keep playing as they did. Nothing here compiles a strategy."""

import io
import pickle
import shutil
import zipfile
from copy import deepcopy
from pathlib import Path

import numpy as np
import pytest

from uno_sim import InputError, Position
from uno_sim.strategies._policy.files import first_inputs, policy_file
from uno_sim.strategies.champion import Champion
from uno_sim.strategies.learned import Learned
from uno_sim.workers.loading.find import find

KEPT = Path(__file__).with_name("features_1.npz")
HAND = "R5 R5 RS R+2 G5 GR G7 B0 Y9 W W+4"
WILD_RULES = {"seven_zero": True, "stacking": "any", "jump_in": "all", "decks": 2}


def played(position, *choices):
    for choice in choices:
        position = position.step(choice)
    return position


POSITIONS = {
    "lay": lambda: Position([HAND, 2], "R7", rules="official", discards="B1 B2 W G+2"),
    "lay at five seats": lambda: Position(
        [HAND, 4, 1, 6, 2],
        "G0",
        rules=WILD_RULES | {"draw": "until_playable", "play_drawn": "never"},
        lacks={1: ["green"], 4: ["red"]},
        shown={1: "R3 W"},
    ),
    "lay in a match": lambda: Position(["R5 RS B5", 3, 1], "R1", totals=[120, 40, 250]),
    "lay after others": lambda: played(
        Position(["G1 R5 B5 Y3 BS", "W R2 R3", "B8 Y1 Y2"], "G4", rules={"play_drawn": "must"}),
        *("G1", "W", "blue", "B8"),
    ),
    "lay after a draw": lambda: played(
        Position(["G1 R1 G4 B5 Y2", "R9 B3"], "G9", pile="Y7 Y7"), "G1", "draw"
    ),
    "lay_drawn": lambda: Position(["B2 W", 1], "R7", drawn="W"),
    "answer_draw": lambda: Position(
        [HAND, 3, 5],
        "W+4",
        colour="red",
        colour_before="blue",
        owed=4,
        rules={"preset": "official", "stacking": "same"},
    ),
    "double": lambda: Position([HAND, 3], "R7").step("R5"),
    "jump_in": lambda: Position([HAND, 3, 4, 2], "G7", laid_by=1),
    "name_colour": lambda: Position([HAND, 3, 1], "Y2", lacks={2: ["red"]}).step("W+4"),
    "swap": lambda: Position([HAND, 3, 1, 8], "G2", rules=WILD_RULES).step("G7"),
}
# The choice, and each option's score. If these change, so does the play of users' files.
PINNED = {
    "lay": ("wild draw four", [384, 408, 433, 362, 431, 440, 268]),
    "lay at five seats": ("wild", [434, 445, 406, 350, 493, 483]),
    "lay in a match": ("red skip", [399, 424]),
    "lay after others": ("blue 5", [305, 288]),
    "lay after a draw": ("green 4", [341, 385]),
    "lay_drawn": ("True", [431, 219]),
    "answer_draw": ("CHALLENGE", [425, 299, 432]),
    "double": ("True", [377, 261]),
    "jump_in": ("True", [345, 269]),
    "name_colour": ("0", [516, 338, 423, 403]),
    "swap": ("3", [381, 363, 412]),
}


def choice_and_scores(name):
    scores = []

    class Watched(find(KEPT).load()):
        compiled = False

        def appraise(self, *given):
            scores.append(super().appraise(*given))
            return scores[-1]

    return str(POSITIONS[name]().choice_of(Watched())), scores


@pytest.mark.parametrize("name", POSITIONS)
def test_a_kept_file_plays_as_it_did(name):
    assert POSITIONS[name]().decision == name.split()[0]
    assert choice_and_scores(name) == PINNED[name]


def test_a_policy_travels_without_its_file(tmp_path):
    path = Path(shutil.copy(KEPT, tmp_path / "mine.npz"))
    packed = pickle.dumps(find(path))
    path.unlink()
    source = pickle.loads(packed)
    assert source.name == "mine"
    assert np.array_equal(source.load().policies()[0]["move"], np.load(KEPT)["move"])


def test_a_file_that_is_replaced_is_another_strategy(tmp_path):
    path = Path(shutil.copy(KEPT, tmp_path / "mine.npz"))
    before = find(path)
    path.write_bytes(changed(score=np.ones((16, 1), np.int16)))
    assert find(path).fingerprint != before.fingerprint
    assert find(path).load().policies()[0]["score"].tolist() == [[1]] * 16


@pytest.mark.parametrize("player", [Learned, Champion])
def test_no_released_input_is_gone(player):
    for key, names in player.inputs().items():
        assert len(set(names)) == len(names) == player.shapes()[key][0]
        assert set(first_inputs(player.features)[key]) <= set(names)


def test_a_file_gives_no_weight_to_an_input_that_it_does_not_name(tmp_path):
    """As a file does that was written before the features grew."""
    weights = deepcopy(find("champion_1").load().policies()[0])
    arrays = dict(np.load(io.BytesIO(policy_file(Champion, weights, ""))))
    for key in ("situation", "move"):
        kept = np.random.default_rng(1).permutation(len(weights[key]))
        arrays |= {name: arrays[name][kept[5:]] for name in (key, f"{key}_inputs")}
        weights[key][kept[:5]] = 0
        if key == "situation":  # which the critic reads too
            privileged = arrays["critic_0"][len(kept) :]
            arrays["critic_0"] = np.vstack([arrays["critic_0"][kept[5:]], privileged])
            weights["critic_0"][kept[:5]] = 0
    np.savez(tmp_path / "earlier.npz", **arrays)
    np.testing.assert_equal(find(tmp_path / "earlier.npz").load().policies()[0], weights)


def test_the_shipped_policy_is_small_and_plain():
    path = Learned.data_path("learned.npz")
    assert path.stat().st_size < 1_000_000
    with np.load(path, allow_pickle=False) as arrays:
        assert {arrays[key].dtype.kind for key in arrays} == {"i", "U"}


def changed(**arrays):
    file = io.BytesIO()
    kept = {**np.load(KEPT), **arrays}
    np.savez(file, **{key: value for key, value in kept.items() if value is not None})
    return file.getvalue()


def flipped(content, at):
    return content[:at] + bytes([content[at] ^ 1]) + content[at + 1 :]


def swollen():
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("move.npy", bytes(2**25))
    return file.getvalue()


DAMAGE = {
    "empty": (bytes, "damaged, or is not a policy"),
    "cut short": (lambda: KEPT.read_bytes()[:5000], "damaged, or is not a policy"),
    "one bit wrong": (lambda: flipped(changed(), 5000), "damaged, or is not a policy"),
    "huge": (swollen, "far too large"),
    "pickled": (lambda: changed(move=np.array([{}])), "damaged, or is not a policy"),
    "other arrays": (lambda: changed(format=None), "not a policy from `uno-sim train`"),
    "newer format": (lambda: changed(format=3), "has format 3.*Upgrade"),
    "newer features": (lambda: changed(features=9), "has features 9.*Upgrade"),
    "a layer missing": (lambda: changed(hidden=None), "hidden must be 48 by 16 int16"),
    "another shape": (lambda: changed(move=np.zeros((4, 48), np.int16)), "move must be"),
    "a newer input": (lambda: changed(move_inputs=["basics.luck"]), "'basics.luck'.*Upgrade"),
    "an input twice": (lambda: changed(move_inputs=["basics.zero"] * 2), "move twice"),
    "no patience": (lambda: changed(patience=np.int16([-1, 0])), "patience must be"),
    "floats": (lambda: changed(score=np.zeros((16, 1))), "score must be"),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_file_is_refused_by_name(tmp_path, damage):
    content, reason = DAMAGE[damage]
    (tmp_path / "bad.npz").write_bytes(content())
    with pytest.raises(InputError, match=rf"bad\.npz .*{reason}"):
        find(tmp_path / "bad.npz")
