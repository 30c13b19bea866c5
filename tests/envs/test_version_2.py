"""Version 2 plays every kind of table, and shows a seat what it knows and no more."""

from dataclasses import replace

import numpy as np
import pytest
from envs.agents import LEAVING, OWN_CARDS, PARTNERS, EveryFifth, Fickle, Fickle2, by_every_feature
from manual.pages import DOCS

import uno_sim
from uno_sim import InputError
from uno_sim.envs import (
    ACTION_NAMES,
    ACTION_NAMES_V2,
    FEATURES_V2,
    UnoAECEnv,
    UnoEnv,
    UnoVectorEnv,
)
from uno_sim.players.api.view_formats import as_dict
from uno_sim.players.simulator.play import play
from uno_sim.players.simulator.schedule import Player, Schedule
from uno_sim.rules.options import read_rules
from uno_sim.workers.loading.find import instance_of

LAYOUT = """
decision:9 hand:120 playable:120 top:120 discards:120 colour:4 colour_before:4 owed:1 last_draw:1
pile_size:1 turns:1 game_number:1 hand_sizes:10 mover:10 dealer:10 partner:10 in_game:10
knocked_out:10 place:10 totals:10 named:40 drew_on:40 could_hold:40 laid:50 shown:1080 seats:10
in_match:1 rules.decks:1 rules.hand_size:1 rules.doubles:1 rules.voluntary_draw:1 rules.seven_zero:1
rules.last_card_effect:1 rules.uno_penalty:1 rules.opening:4 rules.stacking:5 rules.jump_in:3
rules.draw:2 rules.play_drawn:3 rules.draw_four:3 rules.two_player_reverse:2 rules.scoring:2
rules.edition:4 rules.deflect:3 rules.deflect_with:3 rules.stack_must_match:1 rules.jump_in_stack:3
rules.draw_skips:1 rules.sets:1 rules.finish_on:3 rules.mercy:1 rules.play_on:1 rules.partners:1
rules.open_hands:3 rules.knock_out_points:1 rules.target:1 rules.max_turns:1 rules.penalties:16
rules.house_rules:1 deck.copies:120 deck.colour:120 deck.points:120 deck.draw:120 deck.skip:120
deck.effects:120
"""
DECISIONS = "lay lay_drawn answer_draw double jump_in name_colour swap extend_set name_roulette"
COLOURS = ["red", "yellow", "green", "blue"]
TO_LAY = [action for action, name in enumerate(ACTION_NAMES_V2) if name.startswith("lay ")]
LATER_RULES = {
    "edition": "swap_hands",
    "cards": OWN_CARDS,
    "opening": "first_number",
    "deflect": "any",
    "deflect_with": "skip",
    "stack_must_match": True,
    "jump_in_stack": "add",
    "draw_skips": False,
    "sets": True,
    "finish_on": "number",
    "mercy": 20,
    "knock_out_points": 30,
    "play_on": True,
    "partners": True,
    "open_hands": "all",
    "house_rules": [EveryFifth],
}


def batch(count, opponents=None, seats=4, **keys):
    return UnoVectorEnv(count, opponents, seats=seats, observation_version=2, **keys)


def test_it_keeps_its_layout():
    assert [f"{name}:{at.stop - at.start}" for name, at in FEATURES_V2.items()] == LAYOUT.split()
    assert ACTION_NAMES_V2[:69] == ACTION_NAMES
    assert ACTION_NAMES_V2[69:82:4] == (
        "lay red draw four",
        "lay red skip everyone",
        "lay red discard all",
        "lay wild reverse draw four",
    )
    assert ACTION_NAMES_V2[87:89] == ("lay shuffle hands", "lay own card 1")
    assert len(ACTION_NAMES_V2) == 135
    page = (DOCS / "reference/environments.md").read_text(encoding="utf-8")
    assert f"uint8[{FEATURES_V2['deck.effects'].stop}]" in page
    assert not [name for name in FEATURES_V2 if f"`{name}`" not in page and "rules." not in name]


@pytest.mark.parametrize("edition", ["classic", "swap_hands", "shuffle_hands", "no_mercy"])
def test_a_known_card_has_one_action_in_every_deck(edition):
    names = batch(1, rules={"edition": edition, "mercy": 25, "cards": OWN_CARDS}).action_names
    assert names[:88] == ACTION_NAMES_V2[:88]
    assert names[88:94] == (
        *(f"lay {colour} draw three" for colour in COLOURS),
        "lay leapfrog",
        "lay own card 6",
    )


def test_the_largest_deck_has_an_action_for_each_kind():
    cards = {f"own{n}": {"copies": 1, "skip": 1} for n in range(28)}
    cards |= {f"joker{n}": {"copies": 1, "wild": True} for n in range(4)}
    cards |= {rank: {"copies": 0} for rank in (*"123456789", "skip", "reverse", "draw_two")}
    cards |= {rank: {"copies": 0} for rank in ("wild", "wild_draw_four")}
    env = batch(8, rules={"cards": cards})
    observations, _ = env.reset(seed=1)
    assert observations["observation"][0, FEATURES_V2["deck.copies"]].tolist() == [1] * 120
    kinds = [
        kind.name for kind in read_rules({"cards": cards}).deck.kinds.values() if kind[0].copies
    ]
    assert sorted(env.action_names[action][4:] for action in TO_LAY) == sorted(kinds)
    for _ in range(40):
        observations, *_, info = env.step(by_every_feature(observations))
        assert not info["illegal"].any()


@pytest.mark.parametrize(("key", "value"), LATER_RULES.items())
def test_version_1_refuses_a_later_rule_and_version_2_shows_it(key, value):
    message = f"version 1 of the observations cannot express {key}.*observation_version=2"
    with pytest.raises(InputError, match=message):
        UnoEnv("random", seats=4, rules={key: value}, observation_version=1)
    assert UnoEnv("random", seats=4, rules={key: value}).observation_version == 2
    fixed = slice(FEATURES_V2["seats"].start, None)
    usual, changed = (batch(1, rules=each).reset(seed=1)[0] for each in ({}, {key: value}))
    assert (usual["observation"][0, fixed] != changed["observation"][0, fixed]).any()


def test_a_new_option_changes_neither_version():
    """It stands in for one that is declared later, at its default and then at another value."""
    from uno_sim.envs.layouts import LAYOUTS

    usual = read_rules()
    later = replace(usual, stacking="sideways")
    assert "cannot express stacking" in LAYOUTS[1].refusal(later)
    features = LAYOUTS[2].blank(later, 2, False)
    assert len(features) == len(LAYOUTS[2].blank(usual, 2, False))
    assert not features[FEATURES_V2["rules.stacking"]].any()


def test_a_policy_of_version_1_is_refused_before_any_game():
    with pytest.raises(InputError, match=r"Fickle cannot play.*cannot express.*edition"):
        uno_sim.simulate([Fickle, "random"], rules="no_mercy", games=2, jobs=1)
    with pytest.raises(InputError, match="Fickle cannot play"):
        UnoEnv(Fickle, rules="no_mercy", observation_version=2)


@pytest.mark.parametrize(
    ("rules", "opponents", "matches"),
    [
        (LEAVING, None, False),
        (LEAVING, "random", True),
        (PARTNERS, "random", False),
        (PARTNERS | {"house_rules": [EveryFifth]}, None, True),
    ],
)
def test_the_rewards_and_results_are_those_of_a_policy_at_a_table(rules, opponents, matches):
    env = batch(40, opponents, rules=rules, matches=matches)
    observations, _ = env.reset(seed=1)
    live, so_far, episodes = env._episodes._games.schedule, [()] * 40, []
    while len(episodes) < 80:
        observations, rewards, terminated, truncated, info = env.step(
            by_every_feature(observations)
        )
        assert not rewards[~terminated].any()
        if "games" in info:
            assert info["_games"].tolist() == list(map(bool, info["games"]))
            so_far = [before + now for before, now in zip(so_far, info["games"], strict=True)]
        for slot in (terminated | truncated).nonzero()[0]:
            seats = info["seat"][slot] if opponents else slice(None)
            outcome = seats, rewards[slot], truncated[slot], so_far[slot]
            episodes.append((live.block[slot], live.seating[slot].copy(), outcome))
            so_far[slot] = ()

    blocks, seating, outcomes = zip(*episodes, strict=True)
    players = [Player("agent", Fickle2()), Player("other", instance_of("random"))]
    schedule = Schedule(0, np.array(blocks), np.zeros(len(blocks), int), np.array(seating), matches)
    games = play(read_rules(rules), players, schedule)
    by_place = rules is LEAVING and not matches
    worth = np.array([0, 1, 2 / 3, 1 / 3, 0])[games.place] if by_place else games.episode_won
    for episode, (seats, reward, truncated, results) in enumerate(outcomes):
        assert reward == pytest.approx(worth[seats, episode].astype(float))
        assert truncated == (games.episode_winner[episode] == -1)
        expected = [
            {
                "number": games.number[game],
                "winner": games.winner[game] if games.winner[game] >= 0 else None,
                "won": games.won[:, game].tolist(),
                "points": games.points[:, game].tolist(),
                "turns": games.figures["turns"][game],
            }
            | ({"places": games.place[:, game].tolist()} if rules is LEAVING else {})
            for game in np.flatnonzero(games.episode == episode)
        ]
        assert list(results) == (expected if matches or by_place else [])
    assert worth.sum(axis=0).max() == pytest.approx(1 if rules is LEAVING and matches else 2)


def expected_features(view, names):
    """From the view as JSON has it, and from the game only for the seats that have left."""
    data, game = as_dict(view, history=False), view._game
    cards, seats = [names[action][4:] for action in TO_LAY], data["seats"]
    chairs = [seat["chair"] for seat in seats]
    around = [(chairs[0] + step * game.direction) % view.chairs for step in range(view.chairs)]
    chairs += [chair for chair in around if chair not in chairs]
    deck = [data["deck"].get(card, {}) for card in cards]
    effects = ["again", "roulette", "reverses", "swaps", "passes", "shuffles", "sheds"]
    return {
        "decision": [data["decision"] == each for each in DECISIONS.split()],
        "hand": [data["hand"].count(card) for card in cards],
        "playable": [card in data["legal"] for card in cards],
        "top": [card == data["top"] for card in cards],
        "discards": [data["discards"].get(card, 0) for card in cards],
        "shown": [seat["shown"].count(card) for seat in seats[1:] for card in cards],
        **{key: [data[key] == each for each in COLOURS] for key in ("colour", "colour_before")},
        **{key: [data[key]] for key in ("owed", "pile_size", "turns", "game_number", "in_match")},
        "last_draw": [view._card(game.draw_card).draws if data["owed"] else 0],
        "hand_sizes": [seat["hand_size"] for seat in seats],
        "named": [seat["named"] == colour for seat in seats for colour in COLOURS],
        **{
            key: [count for seat in seats for count in seat[key].values()]
            for key in ("drew_on", "could_hold", "laid")
        },
        "seats": [1] * view.chairs,
        "mover": [chair == game.mover for chair in chairs],
        "dealer": [chair == game.dealer for chair in chairs],
        "partner": [view.rules.partners and (chair - chairs[0]) % 4 == 2 for chair in chairs],
        "in_game": [chair not in data["left"] for chair in chairs],
        "knocked_out": [game.knocked_out >> chair & 1 for chair in chairs],
        "place": [game.places[chair] * view.rules.play_on for chair in chairs],
        "totals": [100 * game.totals[chair] // view.rules.target for chair in chairs],
        "deck.copies": [each.get("copies", 0) for each in deck],
        "deck.colour": [[*COLOURS, None].index(each["colour"]) + 1 if each else 0 for each in deck],
        "deck.points": [each.get("points", 0) for each in deck],
        "deck.draw": [each.get("draws", 0) for each in deck],
        "deck.skip": [each.get("skips", 0) for each in deck],
        "deck.effects": [sum(2**n for n, e in enumerate(effects) if e in each) for each in deck],
    }


def test_each_feature_and_action_is_what_the_view_says():
    ever, words = 0, {"DRAW": "draw or pass", "CHALLENGE": "challenge"}
    for rules in (LEAVING, PARTNERS):
        env = batch(1, rules=rules, matches=True)
        observations, _ = env.reset(seed=1)
        for _ in range(350):
            observations = env.step(by_every_feature(observations))[0]
            features, view = observations["observation"][0], env._episodes.view(0)
            expected = expected_features(view, env.action_names)
            for name, values in expected.items():
                found = features[FEATURES_V2[name]].tolist()
                assert found == [min(n, 255) for n in values] + [0] * (len(found) - len(values)), (
                    name
                )
            legal = as_dict(view, history=False)["legal"] or ["DRAW"]
            named = [env.action_names[each] for each in observations["action_mask"][0].nonzero()[0]]
            spoken = {name.removeprefix("swap with seat ") for name in named}
            spoken = {name.removeprefix("lay ").removeprefix("name ") for name in spoken}
            assert spoken == {words.get(each, str(each)) for each in legal}
            ever |= features
    assert [name for name in expected if not ever[FEATURES_V2[name]].any()] == []
    assert ever[FEATURES_V2["decision"]].all()


@pytest.mark.parametrize(
    ("version", "rules"),
    [
        (1, {"jump_in": "all", "seven_zero": True, "draw_four": "challenge"}),
        (2, LEAVING),
        (2, PARTNERS),
    ],
)
def test_hidden_cards_never_change_an_observation(version, rules):
    env = UnoVectorEnv(100, None, seats=4, rules=rules, observation_version=version)
    observations, _ = env.reset(seed=1)
    for _ in range(20):
        observations = env.step(by_every_feature(observations))[0]
    slots = env._episodes._games.slots
    before = [as_dict(slots.view(slot)) for slot in range(100)]
    for game in slots.games:
        game.honest, game.in_time, game.racers = not game.honest, 15, 15
        game.pile[:] = [0] * len(game.pile)
        for seat in set(range(4)) - {game.asked, game.asked ^ 2 * (rules is PARTNERS)}:
            hand = game.seats[seat].hand
            hand.counts[:], hand.kinds = [hand.size] + [0] * 127, 1
    after = env._episodes.observe()
    assert all((after[key] == observations[key]).all() for key in after)
    assert [as_dict(slots.view(slot)) for slot in range(100)] == before


def test_partners_share_the_reward_and_each_agent_hears_of_every_game_once():
    env = UnoAECEnv(seats=4, rules=PARTNERS | {"target": 600}, matches=True, observation_version=2)
    env.reset(seed=3)
    heard, returns = dict.fromkeys(env.agents, ()), {}
    for agent in env.agent_iter():
        observation, returns[agent], terminated, _, info = env.last()
        heard[agent] += info.get("games", ())
        env.step(None if terminated else by_every_feature(observation))
    games = heard["player_0"]
    assert len(games) > 1
    assert [game["number"] for game in games] == list(range(len(games)))
    assert all(each == games for each in heard.values())
    totals = np.sum([game["points"] for game in games], axis=0)
    totals += np.roll(totals, 2)
    assert info["totals"].tolist() == totals.tolist()
    assert [returns[agent] for agent in env.possible_agents] == (totals == totals.min()).tolist()
