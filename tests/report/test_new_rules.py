"""What a report says of other decks, house rules, handicaps, partners and places."""

import re

from report.runs import PLAYERS, printed, told, verdict

import uno_sim

NAMES = ["Ann", "Bob", "Cy", "Di"]
FOUR = [{"name": name, "strategy": PLAYERS[at % 2]} for at, name in enumerate(NAMES)]
KIND = """\
from uno_sim import ATTACKS, HouseRule


class Kind(HouseRule):
    limit: int = 7

    def allows(self, table, card):
        return card not in ATTACKS or table.hand_sizes[1] < self.limit
"""


def test_the_assumptions_are_in_words(tmp_path):
    (tmp_path / "kind.py").write_text(KIND)
    rules = {
        "edition": "shuffle_hands",
        "cards": {"draw_three": {"copies": 1, "draw": 3}, "wild": {"points": 25}},
        "house_rules": [str(tmp_path / "kind.py")],
        "mercy": 20,
    }
    players = [FOUR[0] | {"extra_cards": 2}, FOUR[1] | {"extra_cards": -1}]
    vary = {"cards.draw_three.copies": [1, 2]}
    text = printed(uno_sim.simulate(players, rules=rules, vary=vary, games=4, jobs=1))
    for words in (
        "The baseline has Baratov rules, with stacking like on like, jump-ins on numbers, ",
        "the Shuffle Hands deck and a knock-out at 20 cards.",
        "Cards added or changed: draw_three (draw 3) and wild (points 25).",
        "House rules in Python: kind (limit 7).",
        "Ann (hold_wilds, 2 cards more) and Bob (random, 1 card fewer).",
    ):
        assert words in text


def test_a_house_rule_that_never_acted_opens_the_verdict(tmp_path):
    (tmp_path / "kind.py").write_text(KIND.replace("= 7", "= 999"))
    vary = {
        "rule": {"off": {"house_rules": []}, "on": {"house_rules": [str(tmp_path / "kind.py")]}}
    }
    results = uno_sim.simulate(PLAYERS, games=40, vary=vary, jobs=1)
    assert verdict(results)[0] == "The house rule kind never acted, so it changed no game."


def test_a_handicap_that_is_varied_is_in_words():
    results = uno_sim.simulate(FOUR, games=400, vary={"Bob.extra_cards": [0, -4]}, jobs=1)
    assert any(s.startswith("Bob wins more often with 4 cards fewer (") for s in verdict(results))
    assert "the baseline (no handicap for Bob)" in printed(results)


def test_nothing_is_said_of_jump_ins_at_a_table_that_has_none(tmp_path):
    keys = {"rules": "official", "fun_figures": True, "vary": {"hand_size": [7, 5]}}
    results = uno_sim.simulate([FOUR[0] | {"reflex": 0.5}, FOUR[1]], games=40, jobs=1, **keys)
    page = uno_sim.write_report(results, tmp_path).read_text(encoding="utf-8")
    shown = re.sub(r'src="[^"]*"', "", page.partition('<section id="repeat">')[0])
    assert not re.search("jump|reflex", (shown + repr(results)).lower())


def test_presets_that_every_variant_names_replace_the_default():
    boxes = {"old": {"preset": "official"}, "new": {"preset": "no_mercy"}}
    text = printed(uno_sim.simulate(PLAYERS, games=4, vary={"box": boxes}, jobs=1))
    assert 'The baseline (box "old") has the official rules.' in text
    assert "baratov" not in text.lower()


def test_the_change_that_shortens_is_told_beside_those_that_drag():
    drags = {"play_on": True, "draw": "until_playable"}
    ways = {"usual": {"sets": False}, "sets": {"sets": True}}
    ways |= {f"{size} cards": drags | {"hand_size": size} for size in (7, 8, 9, 10)}
    results = uno_sim.simulate(["random"], seats=6, games=600, vary={"way": ways}, jobs=1)
    _, sets, *others = results.summary.turns_mean - results.summary.turns_mean[0]
    assert 0 < -sets < max(others) / 10
    assert verdict(results)[1].startswith('A game is shorter with way "sets" (')


def test_knock_outs_that_start_from_none_are_counted():
    results = uno_sim.simulate(PLAYERS, seats=4, games=1000, vary={"mercy": [0, 10]}, jobs=1)
    counts = f"({results.summary.knock_outs_mean[1]:.1f} in place of 0.0)"
    assert f"A game has more knock-outs with a knock-out at 10 cards {counts}." in told(results)


def test_partners_win_as_a_pair_and_a_doubled_share_is_no_gain(tmp_path):
    results = uno_sim.simulate(FOUR, games=2000, vary={"partners": [False, True]}, jobs=1)
    rate = results.players.query("partners and player == 'Ann'").win_rate.item()
    paired = f"With partners, Ann + Cy wins the most games: {rate:.0%}, where a fair share is 50%."
    assert paired in verdict(results)
    assert "Partners double a fair share of the wins." in printed(results)
    page = uno_sim.write_report(results, tmp_path).read_text(encoding="utf-8")
    assert "more often" not in page


def test_a_lower_place_is_called_higher():
    keys = {"rules": {"play_on": True}, "vary": {"Bob.extra_cards": [0, -5]}}
    results = uno_sim.simulate(FOUR, games=600, headline=["Bob.place"], jobs=1, **keys)
    assert verdict(results)[0].startswith("Bob finishes higher with 5 cards fewer (")


def test_playing_on_tells_who_comes_last():
    results = uno_sim.simulate(PLAYERS, seats=3, games=2000, rules={"play_on": True}, jobs=1)
    rate = results.players.set_index("player").last_rate["random"]
    assert f"random comes last most often, in {rate:.0%} of games." in verdict(results)
    assert "playing on until one seat is left" in printed(results)


def test_flip_is_told_in_its_own_words():
    rules = {"preset": "flip", "draw_four": "restricted"}
    vary = {"draw_four": ["restricted", "free"]}
    results = uno_sim.simulate(PLAYERS, rules=rules, vary=vary, games=40, jobs=1)
    text = printed(results)
    assert "The baseline has UNO Flip rules, with honest wild draws only." in text
    assert "Draw Four" not in text
