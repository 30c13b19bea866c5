"""Flip is played with version 2, and what only it has to show is under a key of its own."""

import copy
import random
import zlib

import numpy as np
import pytest
from envs.agents import Fickle, by_every_feature

import uno_sim
from uno_sim import InputError
from uno_sim.engine.pairs import add_pair, pairs_in, turn_hand_over
from uno_sim.envs import (
    ACTION_NAMES_V2,
    FEATURES_FLIP,
    FEATURES_V2,
    Policy,
    UnoEnv,
    UnoVectorEnv,
    iter_decisions,
)

TO_LAY = [action for action, name in enumerate(ACTION_NAMES_V2) if name.startswith("lay ")]
BUSY = {"preset": "flip", "seven_zero": True, "jump_in": "all", "mercy": 20, "play_on": True}


def by_the_backs(observations):
    """A legal action that depends on every key."""
    features = np.concatenate([observations["observation"], observations["flip"]], axis=-1)
    return by_every_feature({"observation": features, "action_mask": observations["action_mask"]})


class Watcher(Policy):
    observation_version = 2

    def act(self, observations, luck):
        return by_the_backs(observations)


def played(rules, count, steps):
    env = UnoVectorEnv(count, None, seats=4, rules=rules)
    observations, _ = env.reset(seed=1)
    for _ in range(steps):
        observations, *_, info = env.step(by_the_backs(observations))
        assert not info["illegal"].any()
    return env, observations


def test_only_flip_has_the_further_key_and_each_face_keeps_its_action():
    env = UnoEnv("random", rules="flip")
    assert env.observation_version == 2
    assert env.reset(seed=1)[0]["flip"].shape == env.observation_space["flip"].shape == (1201,)
    assert set(UnoEnv("random", observation_version=2).reset()[0]) == {"observation", "action_mask"}
    assert {
        "dark": slice(0, 1),
        "pile_back": slice(1, 121),
        "backs": slice(121, 1201),
    } == FEATURES_FLIP
    assert env.action_names[5] == "lay red 5"
    assert zlib.crc32(",".join(env.action_names).encode()) == 2483397946
    with pytest.raises(InputError, match=r"Fickle cannot play.*edition.*observation_version=2"):
        uno_sim.simulate([Fickle, "random"], rules="flip", games=2, jobs=1)


@pytest.mark.parametrize("rules", ["flip", BUSY])
def test_each_feature_is_what_the_view_says(rules):
    env, observations = played(rules, 40, 45)
    cards, sides = [env.action_names[action][4:] for action in TO_LAY], set()
    for slot in range(40):
        data = env._episodes.view(slot).to_dict(history=False)
        others = data["seats"][1:] + [{"backs": [], "shown": []}] * (10 - len(data["seats"]))
        expected = {
            "dark": [data["dark"]],
            "pile_back": [card == data["pile_back"] for card in cards],
            "hand": [data["hand"].count(card) for card in cards],
            "playable": [card in data["legal"] for card in cards],
            "top": [card == data["top"] for card in cards],
            "discards": [data["discards"].get(card, 0) for card in cards],
            **{
                key: [seat[key].count(card) for seat in others for card in cards]
                for key in ("backs", "shown")
            },
        }
        for key, features in (("flip", FEATURES_FLIP), ("observation", FEATURES_V2)):
            for name in features.keys() & expected.keys():
                assert observations[key][slot, features[name]].tolist() == expected[name], name
        assert sum(expected["backs"]) == sum(seat["hand_size"] for seat in data["seats"][1:])
        sides.add(data["dark"])
    assert sides == {False, True}


def alike(book, side, pair):
    """The cards that have this one's face on that side."""
    faces = book.faces[side]
    return members(faces.pairs_with[faces.of_pair[pair]].bits)


def members(bits):
    return [each for each in range(128) if bits >> each & 1]


@pytest.mark.parametrize("rules", ["flip", BUSY])
def test_faces_that_a_seat_cannot_see_never_change_its_observation(rules):
    env, before = played(rules, 60, 30)
    slots, pick, changed = env._episodes._games.slots, random.Random(1).choice, 0
    for game in slots.games:
        book, front, back = slots.book, game.side, 1 - game.side
        for seat in range(4):
            hand, is_own = game.seats[seat].hand, seat == game.asked
            held = pairs_in(game, hand)
            pairs, held.pairs = members(held.pairs), 0
            for pair in pairs:
                add_pair(held, pick(alike(book, front if is_own else back, pair)))
            turn_hand_over(book, game, hand)
        for place in range(game.pile_size):
            is_top = place == game.pile_size - 1
            game.pile[place] = pick(alike(book, back, game.pile[place]) if is_top else range(60))
        for each in game.flip.discards[: game.flip.discard_count]:
            if each.unseen_by >> game.asked & 1:
                old, each.pair = each.pair, pick(alike(book, each.laid_on, each.pair))
                game.discards[book.faces[front].of_pair[old]] -= 1
                game.discards[book.faces[front].of_pair[each.pair]] += 1
                changed += each.laid_on != front and old != each.pair
    assert changed > 20
    after = env._episodes.observe()
    assert all((after[key] == before[key]).all() for key in before)


def test_a_copy_plays_on_alike():
    env, observations = played("flip", 4, 20)
    twin = copy.deepcopy(env)
    for _ in range(30):
        actions = by_the_backs(observations)
        observations, again = env.step(actions)[0], twin.step(actions)[0]
        assert all((again[key] == observations[key]).all() for key in again)


def test_an_export_has_what_a_policy_saw_and_zeros_for_a_classic_variant():
    experiment = {"players": [Watcher, "random"], "seats": 3, "games": 24, "rules": "flip"}
    rows = np.concatenate(list(iter_decisions(experiment, player="Watcher")))
    assert len(rows) > 100
    assert (by_the_backs(rows) == rows["action"]).all()
    both = {"players": ["random"], "seats": 2, "games": 4, "vary": {"preset": ["official", "flip"]}}
    rows = np.concatenate(list(iter_decisions(both)))
    is_classic = rows["observation"][:, FEATURES_V2["rules.edition"]].any(axis=1)
    assert set(is_classic) == {False, True}
    assert (rows["flip"].any(axis=1) != is_classic).all()
