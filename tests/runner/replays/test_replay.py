import pdb
import re
import shutil
import subprocess
import sys
import traceback

import pytest
from click.testing import CliRunner
from runner.helpers import run, write_strategy
from runner.replays.tables import EXPERIMENT

import uno_sim
from uno_sim import Card, InputError, StrategyError, engine
from uno_sim.cli import cli

FILE = {key: value for key, value in EXPERIMENT.items() if key not in ("jobs", "quiet")}
ROW = re.compile(r"^.{4}  (\d) \S+ +(.{32}) +(\d+)(?:  (.+))?$", re.MULTILINE)


def rows_of(replay):
    """Each line that has a hand: its seat, move, number of cards, and the cards shown."""
    rows = ROW.findall(re.sub(r"\n {50,}", " ", str(replay)))
    return [(int(seat), move.strip(), int(n), hand.split()) for seat, move, n, hand in rows]


def replay_command(*arguments, **options):
    return CliRunner().invoke(cli, ["replay", *map(str, arguments)], **options)


@pytest.fixture(scope="module")
def results():
    return uno_sim.simulate(**EXPERIMENT, games=5)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return run(tmp_path_factory.mktemp("replays") / "run", FILE | {"matches": 2}).folder


def test_the_hands_shown_end_with_the_points_that_the_engine_counted(results):
    for game in results.games.to_dict("records"):
        replay = results.replay(game["game"])
        assert replay.same is True
        assert all(size == len(hand) for *_, size, hand in rows_of(replay))
        for seat, _, _, hand in rows_of(replay)[-game["seats"] :]:
            assert sum(Card(card).points for card in hand) == game[f"points_{seat}"]
        assert max(map(len, str(replay).splitlines())) <= 100


def test_a_seat_sees_its_own_cards_and_a_hand_that_it_challenges(results):
    shown, challenged = (
        0,
        results.events(results.games).query("event == 'challenged' and seat == 1"),
    )
    for game in results.games.game:
        whole, own = (rows_of(results.replay(game, seat=seat)) for seat in (None, 1))
        assert [row for row in own if row[0] == 1] == [row for row in whole if row[0] == 1]
        others = [(move, hand) for seat, move, _, hand in own if seat != 1]
        assert not any(":" in move for move, _ in others)
        challenges = (challenged.game == game).sum()
        seen = [move for move, hand in others if hand]
        assert seen == ["shows its hand"] * challenges
        shown += challenges
    assert shown


@pytest.mark.parametrize("count", [{"games": 700}, {"matches": 6}])
def test_the_longest_game_is_found_with_or_without_rows(count, tmp_path):
    kept = uno_sim.simulate(**EXPERIMENT, **count)
    longest = kept.games.game[kept.games.turns.idxmax()]
    assert kept.replay("longest").game == longest
    run(tmp_path, FILE | count | {"keep_games": False})
    for bare in (uno_sim.load(tmp_path), uno_sim.simulate(**EXPERIMENT, **count, keep_games=False)):
        replay = bare.replay("longest")
        assert (replay.game, replay.same) == (longest, None)
        assert rows_of(replay) == rows_of(kept.replay(longest))


def test_a_game_inside_a_match_starts_from_the_totals_so_far(folder):
    first, second = uno_sim.load(folder).games.head(2).to_dict("records")
    text = " ".join(replay_command(folder, second["game"]).stdout.split())
    assert f"deal 2 of match 0; the seats' totals so far are {first['points_0']}, " in text
    assert f"{second['turns']} turns" in text
    assert text.endswith("That agrees with the stored row.")


def test_a_tournaments_game_has_its_line_up():
    results = uno_sim.tournament(["random", "hold_wilds", "high_first"], seats=2, games=12, jobs=1)
    for game in results.games.itertuples():
        replay = results.replay(game.game)
        assert replay.same
        assert f"0 {game.player_0} " in str(replay)


def test_a_seat_can_be_given_by_its_players_name(folder):
    for game in uno_sim.load(folder).games.query("game % 1000 == 0").iloc[::5].itertuples():
        seat = [game.player_0, game.player_1, game.player_2].index("hold_wilds")
        by_name = replay_command(folder, game.game, "--seat", "Hold-Wilds").stdout
        assert f"as seat {seat} saw it" in by_name
        assert by_name == replay_command(folder, game.game, "--seat", seat).stdout


def test_colour_is_for_terminals(folder):
    plain = replay_command(folder, 0).stdout
    coloured = replay_command(folder, 0, color=True, env={"NO_COLOR": None}).stdout
    assert "\x1b[31m" in coloured
    assert re.sub(r"\x1b\[\d+m", "", coloured) == plain
    assert replay_command(folder, 0, color=True, env={"NO_COLOR": "1"}).stdout == plain


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["first"], "a number from 0, or longest"),
        (["999"], "that match has games 0 to"),
        (["123456789"], "no game 123456789"),
        (["0", "--seat", "2"], "no seat '2'"),
        (["0", "--seat", "Ann"], "its players are careless, hold_wilds"),
    ],
)
def test_bad_input_is_named(folder, arguments, message):
    done = replay_command(folder, *arguments)
    assert (done.exit_code, done.stdout) == (2, "")
    assert message in done.stderr


def test_a_game_needs_no_stored_row(folder, tmp_path):
    copy = shutil.copytree(folder, tmp_path / "copy", ignore=shutil.ignore_patterns("*.parquet"))
    assert uno_sim.load(copy).replay(0).same is None


def test_a_new_engine_is_mentioned(folder, monkeypatch):
    monkeypatch.setattr(engine, "ENGINE_VERSION", engine.ENGINE_VERSION + 1)
    assert "Warning: Since the run, the engine version was" in replay_command(folder, 0).stderr


def test_a_game_that_an_edited_compiled_strategy_plays_otherwise_is_refused(tmp_path):
    mine = write_strategy(tmp_path / "mine.py", "pass", compiled=True)
    run(tmp_path / "run", {"players": [mine, "random"], "games": 20})
    write_strategy(tmp_path / "mine.py", "pass  # a comment")
    with pytest.warns(UserWarning, match="mine has changed"):
        assert uno_sim.load(tmp_path / "run").replay(0).same
    write_strategy(tmp_path / "mine.py", "return min(view.playable)")
    with pytest.raises(InputError, match=r"Game \d+ comes out differently.* mine has changed"):
        uno_sim.load(tmp_path / "run").events(range(20))
    (tmp_path / "mine.py").unlink()
    with pytest.raises(InputError, match=r"mine\.py"):
        uno_sim.load(tmp_path / "run").replay(0)


@pytest.mark.parametrize(
    ("body", "stands"),
    [
        ("raise ValueError('too many')", "where that was raised"),
        ("return view.hand", "at the start of that decision"),
        ("while True: pass", "at the start of that decision"),
    ],
)
def test_the_debugger_opens_at_the_failing_decision(tmp_path, body, stands):
    body = f"if view.turns > 20 and view.hand != view.playable:\n    {body}"
    mine = write_strategy(tmp_path / "mine.py", body)
    with pytest.raises(StrategyError) as caught:
        run(tmp_path / "run", {"players": [mine, "random"], "games": 20, "time_limit": 0.5})
    command = ["-m", "uno_sim", "replay", tmp_path / "run", str(caught.value.game), "--debug"]
    done = subprocess.run(
        [sys.executable, *command],
        input="p 'late', view.turns > 20, view.hand != view.playable\nq\n",
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert done.returncode == 1
    assert "is dealt" in done.stdout
    assert stands in done.stdout
    assert "('late', True, True)" in done.stdout
    assert "Traceback" not in done.stderr


def test_the_debugger_opens_in_a_house_rule_that_fails(tmp_path, monkeypatch):
    (tmp_path / "late.py").write_text(
        "from uno_sim import HouseRule\n"
        "class Late(HouseRule):\n"
        "    def after_lay(self, table, card):\n"
        "        table.draw(1, 1)\n"
        "        turns = table.turns\n"
        "        assert turns < 5\n"
    )
    rules = {"house_rules": [str(tmp_path / "late.py")]}
    with pytest.raises(StrategyError) as caught:
        run(tmp_path / "run", {"players": ["random", "hold_wilds"], "rules": rules, "games": 4})
    traces = []
    monkeypatch.setattr(pdb, "post_mortem", traces.append)
    done = replay_command(tmp_path / "run", caught.value.game, "--debug")
    assert done.exit_code == 1
    assert "(rule late)" in done.stdout
    *_, (frame, _) = traceback.walk_tb(traces[0])
    assert frame.f_locals["table"].turns == frame.f_locals["turns"] >= 5
