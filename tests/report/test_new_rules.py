"""What a report says of other decks, house rules, handicaps, partners and places."""

from report.runs import PLAYERS

import uno_sim
from uno_sim.report.model import ReportData
from uno_sim.report.text.findings import findings

NAMES = ["Ann", "Bob", "Cy", "Di"]
FOUR = [{"name": name, "strategy": PLAYERS[at % 2]} for at, name in enumerate(NAMES)]
KIND = """\
from uno_sim import ATTACKS, HouseRule


class Kind(HouseRule):
    limit: int = 7

    def allows(self, table, card):
        return card not in ATTACKS or table.hand_sizes[1] < self.limit
"""


def printed(results):
    return " ".join(repr(results).split())


def opening(results):
    return findings(ReportData(results)).main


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
        "The deck is the Shuffle Hands edition.",
        "Cards added or changed: draw_three (draw 3) and wild (25 points).",
        "A hand of 20 cards is knocked out.",
        "House rules in Python: kind (limit 7).",
        "Ann (hold_wilds, dealt 2 cards more) and Bob (random, dealt 1 card fewer).",
    ):
        assert words in text


def test_a_handicap_that_is_varied_is_in_words():
    results = uno_sim.simulate(FOUR, games=400, vary={"Bob.extra_cards": [0, -4]}, jobs=1)
    assert opening(results)[0].startswith("At the baseline (no handicap for Bob), ")
    assert opening(results)[1].startswith("With 4 cards fewer for Bob, Bob ")


def test_presets_that_every_variant_names_replace_the_default():
    boxes = {"old": {"preset": "official"}, "new": {"preset": "no_mercy"}}
    text = printed(uno_sim.simulate(PLAYERS, games=4, vary={"box": boxes}, jobs=1))
    assert "the official or no_mercy preset (by variant)" in text
    assert "baratov" not in text


def test_the_change_that_shortens_is_told_beside_those_that_drag():
    drags = {"play_on": True, "draw": "until_playable"}
    ways = {"usual": {"sets": False}, "sets": {"sets": True}}
    ways |= {f"{size} cards": drags | {"hand_size": size} for size in (7, 8, 9, 10)}
    results = uno_sim.simulate(["random"], seats=6, games=600, vary={"way": ways}, jobs=1)
    _, sets, *others = results.summary.turns_mean - results.summary.turns_mean[0]
    assert 0 < -sets < max(others) / 10
    assert 'fewer with "sets"' in opening(results)[0]


def test_knock_outs_that_start_from_none_are_counted():
    results = uno_sim.simulate(PLAYERS, seats=4, games=1000, vary={"mercy": [0, 10]}, jobs=1)
    assert f" {results.summary.knock_outs_mean[1]:.1f} more knock-outs" in opening(results)[0]


def test_partners_win_as_a_pair_and_a_doubled_share_is_no_gain(tmp_path):
    results = uno_sim.simulate(FOUR, games=2000, vary={"partners": [False, True]}, jobs=1)
    alone, paired, *rest = opening(results)
    rate = results.players.query("partners and player == 'Ann'").win_rate.item()
    assert "Equal players would win 25.0% each" in alone
    assert paired.startswith(f"With partners, Ann + Cy wins the most games: Ann + Cy {rate:.1%}")
    assert "Equal players would win 50.0% each" in paired
    assert "higher" not in " ".join(rest)
    assert "Partners double a fair share of the wins." in printed(results)
    page = uno_sim.write_report(results, tmp_path).read_text(encoding="utf-8")
    assert "percentage points higher" not in page


def test_a_lower_place_is_called_better():
    keys = {"rules": {"play_on": True}, "vary": {"Bob.extra_cards": [0, -5]}}
    results = uno_sim.simulate(FOUR, games=600, headline=["Bob.place"], jobs=1, **keys)
    assert " better with 5 cards fewer for Bob" in opening(results)[1]


def test_playing_on_tells_who_comes_last():
    results = uno_sim.simulate(PLAYERS, seats=3, games=2000, rules={"play_on": True}, jobs=1)
    best, other = results.players.itertuples()
    last = f"random comes last most often: random {other.last_rate:.1%} and hold_wilds"
    assert any(each.startswith(last) for each in opening(results))
    assert f" {best.place_mean:.2f} ±" in printed(results)
    assert "Play goes on until one seat is left." in printed(results)
