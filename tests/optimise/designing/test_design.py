from importlib.resources import files

import pandas as pd
import pytest
from click.testing import CliRunner
from matplotlib.figure import Figure
from workers.loading.submitted import submission

import uno_sim
from uno_sim import InputError
from uno_sim.cli import cli
from uno_sim.optimise.designing import search

QUICK = {"jobs": 1, "quiet": True, "report": False}
# Games last longer with every card dealt, and 30 cards each can't be dealt to four seats.
LONGEST = {
    "players": ["random"],
    "seats": 4,
    "games": 20_000,
    "goal": {"maximise": "cards_played", "at_most": {"turns": 1000}},
    "vary": {"hand_size": [7, 2, 3, 4, 5, 12, 30], "stacking": ["none", "same"]},
}


def design(out, **keys):
    return uno_sim.design(LONGEST | keys, out=out, **QUICK)


def test_it_finds_the_best_within_a_limit_and_writes_it_as_a_file(tmp_path):
    whole = {"players": ["random"], "seats": 4, "games": 4000, "jobs": 1, "seed": 99}
    turns = uno_sim.simulate(vary={"hand_size": [5, 7]}, **whole).summary.turns_mean
    goal = {"maximize": "cards_played", "at_most": {"turns": float(turns.mean())}}
    vary = {"hand_size": [7, 2, 3, 4, 5, 12, 30], "uno_penalty": [2, 4]}
    found = uno_sim.design(
        LONGEST | {"goal": goal, "vary": vary}, out=tmp_path, **QUICK | {"report": True}
    )
    assert (found.best["hand_size"], found.met) == (5, True)
    table = pd.read_csv(tmp_path / "candidates.csv")
    pd.testing.assert_frame_equal(table, found.candidates)
    assert list(table) == ["hand_size", "uno_penalty", "objective", "low", "high", "turns"]
    assert 30 not in set(table.hand_size)
    assert "passed over 2 that the rules refuse" in " ".join(repr(found).split())
    assert "The best found is" in (tmp_path / "report.html").read_text()
    assert (tmp_path / "plots/trade_off.png").exists()
    assert not found.plot(Figure().subplots(), title=False).get_title("left")
    assert "uno-sim design" in CliRunner().invoke(cli, ["report", str(tmp_path)]).stderr
    assert "The best found is" in (tmp_path / "report.html").read_text()

    again = uno_sim.run(found.file, out=tmp_path / "again", **QUICK).summary.iloc[0]
    assert (again.cards_played_mean, again.turns_mean) == pytest.approx(
        (table.objective[0], table.turns[0])
    )
    assert again.cards_played_low == pytest.approx(table.low[0], abs=0.02)


def test_it_keeps_to_its_budget_and_never_searches_on_the_final_deals(tmp_path, monkeypatch):
    played, play = [], search._play_chunk
    monkeypatch.setattr(search, "_play_chunk", lambda task: played.append(task) or play(task))
    found = design(tmp_path, seed=3)
    searched = sum(len(chunk.blocks) * 4 * len(e.settings[0].variants) for e, chunk in played)
    assert 19_000 < searched + found.results.summary.games.sum() <= 20_000
    assert found.results.experiment.seed == 3
    assert 3 not in {experiment.seed for experiment, _ in played}


def test_after_an_interruption_it_comes_to_the_same_answer(tmp_path, monkeypatch):
    vary = {"hand_size": [7, 3, 4, 5], "decks": [1, 2, 3], "draw": ["one", "until_playable"]}
    keys = {"vary": vary | {"doubles": [True, False]}, "games": 8000}
    played, play = [], search._play_chunk
    stop_at = None

    def counting(task):
        played.append(task)
        if len(played) == stop_at:
            raise KeyboardInterrupt
        return play(task)

    monkeypatch.setattr(search, "_play_chunk", counting)
    whole, tasks = design(tmp_path / "whole", **keys), len(played)
    stop_at = 2 * tasks - 1
    with pytest.raises(KeyboardInterrupt, match="the same command goes on"):
        design(tmp_path / "parts", **keys)
    parts = design(tmp_path / "parts", **keys)
    assert len(played) < 2 * tasks + 3
    pd.testing.assert_frame_equal(parts.candidates, whole.candidates)
    with pytest.raises(InputError, match=r"holds another search \(the goal"):
        design(tmp_path / "parts", **keys, goal={"minimise": "turns"})


def test_it_says_when_none_meets_the_limits(tmp_path):
    found = design(tmp_path, goal={"maximise": "turns", "at_most": {"turns_p95": 3}})
    assert (found.met, found.best["hand_size"]) == (False, 2)
    assert repr(found).startswith("* No candidate meets the limits;")


def test_it_says_when_candidates_cannot_be_told_apart(tmp_path):
    alike = design(tmp_path / "alike", vary={"max_turns": [9000, 10_000]})
    assert "can't be told apart" in " ".join(repr(alike).split())
    assert "clearly better" in repr(design(tmp_path / "unlike", vary={"hand_size": [3, 9]}))


def test_a_fair_table_undoes_an_advantage(tmp_path):
    players = [{"strategy": "random", "name": name, "reflex": 0.5} for name in ("ann", "bob")]
    vary = {"ann.forget_uno": [1, 0.8, 0], "bob.slips.hidden_hand": [0, 0.3, 0.6]}
    found = design(tmp_path, players=players, seats=2, vary=vary, goal={"fair": True})
    assert found.best == {"ann.forget_uno": 0, "bob.slips.hidden_hand": 0}
    best, worst = found.candidates.iloc[0], found.candidates.iloc[-1]
    assert best.low == 0 < worst.low


@pytest.mark.parametrize(
    "vary", [{"partners": [False, True]}, {"teams": {"alone": {}, "pairs": {"partners": True}}}]
)
def test_partners_gain_nothing_by_doubling_a_win_rate(tmp_path, vary):
    goal = {"maximise": "heuristic.win_rate", "at_most": {"heuristic.win_rate": "90%"}}
    found = design(tmp_path, players=["heuristic", "random"], games=80_000, goal=goal, vary=vary)
    assert found.best in ({"partners": False}, {"teams": "alone"})
    rates = found.candidates["heuristic.win_rate"]
    assert rates[0] < 0.4 < rates[1]
    assert list(found.candidates.objective) == pytest.approx(list(rates - [0.25, 0.5]))
    assert "edge of heuristic over a fair share" in " ".join(repr(found).split())


def test_win_rates_at_tables_of_several_sizes_count_by_their_edge(tmp_path):
    keys = {"players": ["heuristic", "random"], "seats": [2, 4], "vary": {"hand_size": [7]}}
    found = design(tmp_path, goal={"minimise": "random.win_rate"}, **keys)
    rates = found.results.players.query("player == 'random'").win_rate
    best = found.candidates.iloc[0]
    assert best.objective == pytest.approx((rates - [0.5, 0.25]).mean())
    assert best.low < best.objective < best.high < 0


@pytest.mark.parametrize(("least", "met"), [(0.1, True), (0.3, False)])
def test_a_limit_on_every_player_counts_those_who_sit(tmp_path, least, met):
    line_ups = {"players": [["high_first", "random"], ["hold_wilds", "random"]]}
    goal = {"minimise": "turns", "at_least": {"win_rate": least}}
    found = design(tmp_path, games=4000, goal=goal, vary=line_ups)
    assert found.met == met
    lowest = found.results.players.groupby("candidate").win_rate.min()
    assert sorted(found.candidates.win_rate) == pytest.approx(sorted(lowest))


def test_a_player_counts_in_the_settings_that_seat_it(tmp_path):
    across = {"players": [["heuristic", "random"], ["high_first", "random"]]}
    goal = {"maximise": "heuristic.win_rate", "at_least": {"high_first.win_rate": "10%"}}
    found = design(tmp_path, games=4000, goal=goal, across=across, vary={"hand_size": [7, 3]})
    assert found.met
    rates = found.results.players.query("player == 'heuristic'").win_rate
    assert found.candidates.objective[0] == pytest.approx(rates.max())


def test_a_limit_holds_in_every_setting_and_minutes_can_be_scaled(tmp_path):
    seconds = {"scale_to_minutes": 12, "scale_at": {"seats": 4}}
    goal = {"maximise": "turns", "at_most": {"minutes": 100}}
    keys = {"seats": [2, 4], "vary": {"hand_size": [7, 3]}, "games": 100_000}
    found = design(tmp_path, seconds=seconds, goal=goal, **keys)
    own = found.results.summary.query("candidate == 'A'")
    assert found.candidates.objective[0] == pytest.approx(own.turns_mean.mean())
    assert found.candidates.minutes[0] == pytest.approx(own.minutes_mean.max())
    error = own.minutes_sd.iloc[1] / 1000**0.5  # the scale is measured in 2% of the games
    assert own.minutes_mean.iloc[1] == pytest.approx(12, abs=4 * error)


def test_it_searches_cards_and_house_rules_and_the_winner_plays_the_same(tmp_path):
    rule = "import uno_sim\nclass Gift(uno_sim.HouseRule):\n    size: int = 0\n"
    rule += "    def after_lay(self, table, card): table.draw(1, self.size * (card.rank == 5))\n"
    (tmp_path / "gift.py").write_text(rule)
    vary = {"gift.size": [0, 3], "cards.draw_two.copies": [0, 4]}
    rules = {"house_rules": [str(tmp_path / "gift.py")], "partners": True}
    goal = {"maximise": "cards_drawn"}
    found = design(tmp_path / "out", rules=rules, vary=vary, goal=goal, games=600)
    assert found.best == {"gift.size": 3, "cards.draw_two.copies": 4}
    assert "../gift.py" in found.file.read_text()
    again = uno_sim.run(found.file, out=tmp_path / "again", **QUICK).summary
    assert again.cards_drawn_mean[0] == pytest.approx(found.candidates.objective[0])


def test_the_command_reads_a_file_and_check_does_not_expand_it(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    submission(tmp_path, 0)
    sizes = list(range(2, 30))
    huge = f"hand_size: {sizes}, uno_penalty: {sizes}, max_turns: {sizes}, target: {sizes}"
    text = "players: [mine.py, random]\ngoal: {minimise: turns}\nvary: {%s}"
    (tmp_path / "huge.yaml").write_text(text % huge)
    assert "to search 614,656 combinations" in repr(uno_sim.check("huge.yaml"))
    assert "uno-sim design" in CliRunner().invoke(cli, ["run", "huge.yaml"]).stderr

    (tmp_path / "small.yaml").write_text(text % "hand_size: [4, 2]")
    ran = CliRunner().invoke(cli, "design small.yaml --games 300 --jobs 1 --no-report")
    assert ran.stdout.startswith("* The best found is B, with 2 cards dealt."), ran.output
    assert "strategy: ../../mine.py" in (tmp_path / "results/small/best.yaml").read_text()


@pytest.mark.parametrize(
    ("keys", "reason"),
    [
        ({"goal": None}, "goal is missing"),
        ({"vary": None}, "vary is missing"),
        ({"goal": {"at_most": {"turns": 4}}}, "no aim"),
        ({"goal": {"maximise": "turns", "fair": True}}, "one aim"),
        ({"goal": {"maximise": "trns"}}, "Did you mean 'turns'"),
        ({"goal": {"maximise": "win_rate"}}, "say whose win_rate"),
        ({"goal": {"maximise": "randon.win_rate"}}, "no player 'randon'"),
        ({"goal": {"maximise": "random.turns"}}, "whole table's"),
        ({"goal": {"minimise": "minutes"}}, "only with seconds"),
        ({"goal": {"minimise": "turns", "at_least": {"win_rate": 20}}}, "write 0.2"),
        ({"goal": {"fair": True}}, "two players or more"),
        ({"games": 50}, "needs at least 512"),
        ({"vary": {"hand_size": [29, 30]}}, "refuse all 2 combinations"),
    ],
)
def test_bad_input_is_refused_before_anything_is_written(tmp_path, keys, reason):
    with pytest.raises(InputError, match=reason):
        design(tmp_path / "out", **keys)
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("name", ["most_skill", "fair_table"])
def test_a_shipped_search_passes_its_check_with_no_warning(name):
    checked = uno_sim.check(str(files("uno_sim.shipped_experiments") / f"{name}.yaml"))
    assert checked
    assert "warning" not in repr(checked)


@pytest.mark.filterwarnings("error")
def test_a_limit_of_next_to_nothing_still_finds_the_nearest(tmp_path):
    found = design(tmp_path, games=4000, goal={"maximise": "turns", "at_most": {"turns": 1e-320}})
    assert (found.met, found.best["hand_size"]) == (False, 2)
