"""The environments play the engine's own games, and show a seat no more than its view."""

import re
from pathlib import Path

import numpy as np
import pytest
from envs.agents import Fickle, by_every_feature

import uno_sim
from uno_sim import ALL_CARDS, COLOURS, NO_COLOUR, InputError, StrategyError
from uno_sim.envs import ACTION_NAMES, FEATURES, Policy, UnoAECEnv, UnoVectorEnv
from uno_sim.players.simulator.play import play
from uno_sim.players.simulator.schedule import Player, Schedule
from uno_sim.rules.options import read_rules
from uno_sim.workers.loading.find import instance_of

EVERYTHING = {
    "jump_in": "all",
    "stacking": "any",
    "seven_zero": True,
    "draw_four": "challenge",
    "voluntary_draw": True,
    "decks": 2,
    "target": 150,
    "max_turns": 150,
}
VERSION_1 = """
decision:7 hand:54 playable:54 top:54 discards:54 colour:4 colour_before:4 owed:1 pile_size:1
turns:1 hand_sizes:10 mover:10 dealer:10 totals:10 named:40 drew_on:40 could_hold:40 laid:50
shown:50 seats:10 in_match:1 rules.decks:1 rules.hand_size:1 rules.doubles:1
rules.voluntary_draw:1 rules.seven_zero:1 rules.last_card_effect:1 rules.uno_penalty:1
rules.opening:3 rules.stacking:5 rules.jump_in:3 rules.draw:2 rules.play_drawn:3 rules.draw_four:3
rules.two_player_reverse:2 rules.scoring:2
"""
PASS = ACTION_NAMES.index("draw or pass")
MANUAL = Path(__file__).parents[2] / "docs/reference/environments.md"


@pytest.mark.parametrize("matches", [False, True])
@pytest.mark.parametrize("opponents", ["high_first", None])
def test_a_policy_plays_the_same_games_at_a_table_as_in_a_batch(opponents, matches):
    env = UnoVectorEnv(70, opponents, seats=3, rules=EVERYTHING, matches=matches)
    observations, info = env.reset(seed=1)
    live = env._episodes._games.schedule
    blocks, seating, rewarded, decisions = [], [], [], 0
    while len(blocks) < 200:
        decisions |= observations["observation"][:, FEATURES["decision"]].any(axis=0)
        observations, rewards, terminated, truncated, info = env.step(
            by_every_feature(observations)
        )
        assert not rewards[~terminated].any()
        for slot in (terminated | truncated).nonzero()[0]:
            blocks.append(live.block[slot])
            seating.append(live.seating[slot].copy())
            rewarded.append((rewards[slot], info["seat"][slot], truncated[slot]))
    assert decisions.all()

    players = [Player("agent", Fickle()), Player("other", instance_of("high_first"))]
    schedule = Schedule(0, np.array(blocks), np.zeros(len(blocks), int), np.array(seating), matches)
    winners = play(read_rules(EVERYTHING), players, schedule).episode_winner
    for winner, places, (reward, seat, truncated) in zip(winners, seating, rewarded, strict=True):
        assert truncated == (winner == -1)
        assert places[seat] == 0
        assert (reward == (winner == (seat if opponents else np.arange(3)))).all()
    assert set(winners) == ({0, 1, 2} if matches else {-1, 0, 1, 2})


def test_the_mean_return_is_the_win_rate_though_some_games_offer_no_choice():
    games, rules = 4000, {"hand_size": 2}
    env = UnoVectorEnv(games, "random", seats=6, seat=4, rules=rules)
    observations, _ = env.reset(seed=1)
    assert (observations["action_mask"].sum(axis=1) == 1).mean() > 0.1
    returns, playing = np.zeros(games), np.ones(games, bool)
    while playing.any():
        observations, rewards, terminated, _, _ = env.step(by_every_feature(observations))
        returns += rewards * playing
        playing &= ~terminated
    players = [*["random"] * 4, Fickle, "random"]
    results = uno_sim.simulate(players, seating="fixed", games=games, rules=rules, jobs=1)
    rate = results.seats.win_rate[4]
    assert returns.mean() == pytest.approx(rate, abs=4 * (2 * rate * (1 - rate) / games) ** 0.5)


def expected_features(view):
    seats, kinds = range(view.seats), [*COLOURS, NO_COLOUR]
    return {
        "hand": [view.count(card) for card in ALL_CARDS],
        "playable": [card in view.playable for card in ALL_CARDS],
        "top": [card == view.top for card in ALL_CARDS],
        "discards": [view.discarded(card) for card in ALL_CARDS],
        "colour": [colour == view.colour for colour in COLOURS],
        "colour_before": [colour == view.colour_before for colour in COLOURS],
        "owed": [view.owed],
        "pile_size": [view.pile_size],
        "turns": [view.turns],
        "seats": [1] * view.seats,
        "hand_sizes": list(view.hand_sizes),
        "mover": [seat == view.mover for seat in seats],
        "dealer": [seat == view.dealer for seat in seats],
        "totals": [100 * total // view.rules.target for total in view.totals],
        "named": [view.named(seat) == colour for seat in seats for colour in COLOURS],
        "drew_on": [view.drew_on(seat, colour) for seat in seats for colour in COLOURS],
        "could_hold": [view.could_hold(seat, colour) for seat in seats for colour in COLOURS],
        "laid": [view.laid(seat, kind) for seat in seats for kind in kinds],
        "shown": [view.shown(seat, ALL_CARDS.of_colour(kind)) for seat in seats for kind in kinds],
        "in_match": [1],
        "rules.decks": [4],
        "rules.stacking": [0, 0, 0, 0, 1],
        "rules.seven_zero": [1],
    }


def test_each_feature_is_what_the_view_says():
    env = UnoVectorEnv(4, None, seats=5, rules=EVERYTHING | {"decks": 4}, matches=True)
    observations, _ = env.reset(seed=1)
    ever = 0
    for _ in range(250):
        observations = env.step(by_every_feature(observations))[0]
        features = observations["observation"][0]
        expected = expected_features(env._episodes._games.slots.view(0))
        for name, values in expected.items():
            padded = np.pad(values, (0, len(features[FEATURES[name]]) - len(values)))
            assert features[FEATURES[name]].tolist() == np.minimum(padded, 255).tolist(), name
        ever |= features
    assert all(ever[FEATURES[name]].any() for name in expected)


def test_agents_are_asked_out_of_turn_and_onlookers_see_their_own_hands():
    env = UnoAECEnv(seats=4, rules={"decks": 4})
    env.reset(seed=1)
    races, returns = 0, {}
    for agent in env.agent_iter():
        observation, returns[agent], terminated, _, _ = env.last()
        for seat, other in enumerate(env.possible_agents):
            features, mask = env.observe(other).values()
            hand = env._episodes._games.slots.games[0].seats[seat].hand
            assert features[FEATURES["hand"]].tolist() == hand.counts[:54]
            if other != agent or terminated:
                assert not features[FEATURES["decision"]].any()
                assert mask.nonzero()[0].tolist() == [PASS]
        races += observation["observation"][FEATURES["decision"]][4]
        if terminated:
            assert returns[agent] == (not observation["observation"][FEATURES["hand"]].any())
        env.step(None if terminated else observation["action_mask"].argmax())
    assert races
    assert sorted(returns.values()) == [0, 0, 0, 1]


def test_version_1_keeps_its_layout():
    sizes = [f"{name}:{place.stop - place.start}" for name, place in FEATURES.items()]
    assert sizes == VERSION_1.split()
    assert ACTION_NAMES[53:57] == ("lay wild draw four", "draw or pass", "challenge", "name red")
    assert ACTION_NAMES[60::8] == ("swap with seat 1", "swap with seat 9")
    assert f"uint8[{max(place.stop for place in FEATURES.values())}]" in MANUAL.read_text()


def test_a_policy_for_another_version_is_refused():
    with pytest.raises(InputError, match="takes version 0"):
        type("Old", (Fickle,), {"observation_version": 0})


def test_a_policy_that_breaks_the_mask_fails():
    class Rash(Policy):
        def act(self, observations, rng):
            return np.full(len(rng), ACTION_NAMES.index("challenge"))

    with pytest.raises(StrategyError, match="act chose to challenge"):
        uno_sim.simulate([Rash, "random"], games=10, jobs=1)


def test_the_manual_trains_a_policy_that_beats_random(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    blocks = re.findall(r"```python\n(.*?)```", MANUAL.read_text(), re.DOTALL)
    exec(next(block for block in blocks if "np.save(" in block), {})
    Path("mine.py").write_text(next(block for block in blocks if block.startswith("# mine.py")))
    results = uno_sim.simulate(["mine.py", "random"], rules="official", games=6000, jobs=1)
    assert results.players.set_index("player").low["mine"] > 0.5
