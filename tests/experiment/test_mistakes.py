"""What is wrong or ambiguous gets its line, its key and the likely fix."""

import re

import pytest
from experiment.typed import PLAYERS, read, refusal

from uno_sim.errors import InputError
from uno_sim.experiment.config.read import read_experiment

MISTAKES = {
    "rules:\n  draw_to_match: true": "line 2: rules.draw_to_match: .*`draw: until_playable`",
    "force_play: true": "line 1: force_play: .*`play_drawn: must`.*go under rules",
    "vary:\n  7-0: [on, off]": "line 2: vary.7-0: .*`seven_zero: true`",
    "seconds:\n  game: 1\n  trun: 5": "line 3: seconds.trun: .*Did you mean 'turn'",
    "seconds: 5": "line 1: seconds: this takes true, or seconds",
    "seconds: {scale_at: {seats: 2}}": "line 1: seconds: scale_at needs scale_to_minutes",
    "precision:\n  turns: 0": "line 2: precision.turns: .*above 0",
    "precision: {minutes: 1}": "line 1: precision: .*only with seconds",
    "headline: [turns, wins]": "line 1: headline: there is no figure 'wins'",
    "headline: bolt.win_rate": "line 1: headline: .*Did you mean 'bold'",
    "goal:\n  fair: true\n  at_most:\n    turns: few": "line 4: goal.at_most.turns: .*a number",
    "gmaes: 10": "line 1: gmaes: .*Did you mean 'games'",
    "rules:\n  stackng: same": "line 2: rules.stackng: .*Did you mean 'stacking'",
    "rules:\n  stacking: sane": "line 2: rules.stacking: .*Did you mean 'same'",
    "rules: oficial": "line 1: rules: .*Did you mean 'official'",
    "stacking: same": "line 1: stacking: .*Put it under rules",
    "rules:\n  seats: 4": "line 2: rules.seats: .*top level",
    "rules: [official]": "line 1: rules: .*`key: value`",
    "rules:\n  decks: [1, 4]": "line 2: rules.decks: .*use vary or across",
    "rules:\n  decks: 9": "line 2: rules.decks: .*from 1 to 8",
    "rules:\n  doubles: maybe": "line 2: rules.doubles: .*true or false",
    "rules:\n  decks:": "line 2: rules.decks: .*empty",
    "seed: 1\nseed: 1": "line 2: seed: .*twice, first on line 1",
    "rules:\n  jump_in: all\n  Jump-In: all": "line 3: rules.Jump-In: .*twice, first on line 2",
    "rules:\n\tdecks: 2": "line 2: .*tab. Use spaces",
    "games: true": "line 1: games: .*number, not 'true'",
    "games: 0": "line 1: games: .*out of range",
    "games: 10.5": "line 1: games: .*not a whole number",
    "games: 200.000": "line 1: games: .*ambiguous.*200_000",
    "games: 10\nmatches: 10": "line 2: matches: .*never both",
    "seed: -1": "line 1: seed: .*out of range",
    "time_limit: 0": "line 1: time_limit: .*above 0",
    "time_limit: 1,500": "line 1: time_limit: .*ambiguous",
    "reflex: 0,5": r"line 1: reflex: .*decimal comma. Write 0\.5",
    "reflex: 50": r"line 1: reflex: .*For 50%, write 0\.5",
    "reflex: .nan": "line 1: reflex: .*takes a number",
    "players:\n- {strategy: random, reflex: 0,5}\n- random": "line 2: .*reflex: .*decimal comma",
    "vary:\n  reflex: [0,5, 1]": "line 2: vary.reflex: .*comma inside a number",
    "vary:\n  target: [1,000]": "line 2: vary.target: .*comma inside a number",
    "vary:\n  stacking: none, same": "line 2: vary.stacking: .*list goes in brackets",
    "vary:\n  stacking: [on, same]": "line 2: vary.stacking: 'on' and 'same' both mean same",
    "vary:\n  stacking: []": "line 2: vary.stacking: .*no values",
    "vary:\n  seats: [2, 3]": "line 2: vary.seats: .*under across",
    "vary:\n  seed: [1, 2]": "line 2: vary.seed: .*same for every variant",
    "vary:\n  bolt.reflex: [1, 0]": "line 2: vary.bolt.reflex: .*Did you mean 'bold'",
    "vary:\n  bold.chalenge: [1, 0]": "line 2: .*Did you mean 'challenge'",
    "vary:\n  challenge: [1, 0]": "line 2: .*Did you mean 'bold.challenge'",
    "vary:\n  mine: [{decks: 1}, {decks: 2}]": "line 2: vary.mine: .*takes a label",
    "vary:\n  mine:\n    a: 1": "line 3: vary.mine.a: .*keys that it sets",
    "vary:\n  kind: {a: {}, b: {decks: 2}}": "line 2: vary.kind: .*already have a column",
    "vary:\n  decks: [1, 2]\nacross:\n  big: {a: {decks: 4}}": "line 2: .*also set by across.big",
    "vary:\n  penalties: [{}, {a: 1}]\n  penalties.b: [1, 2]": "line 3: .*also set by",
    "seats: 11": "line 1: seats: .*from 2 to 10",
    "seats: 10\nrules:\n  hand_size: 10": "line 3: rules.hand_size: .*Set decks to 2",
    "seats: [2, 10]\nvary:\n  hand_size: [7, 12]": "line 3: .*10 seats .* 12 can't be dealt",
    "seats: 2\nplayers: [random, random, random]": "line 2: players: 3 players don't fit",
    "players: random": "line 1: players: one player is not a table",
    "players: []": "line 1: players: list at least one",
    "players: random, random": "line 1: players: .*list goes in brackets",
    "players:\n- random\n- heuristik": "line 3: players: .*Did you mean 'heuristic'",
    "players:\n- random\n- gone.py": "line 3: players: there is no file .*gone.py",
    "players:\n- random\n- {name: me}": "line 3: players: .*needs a strategy",
    "players:\n- random\n- {strategy: random, challenge: 1}": "line 3: .*under params",
    "players:\n- random\n- {strategy: random, params: {chalenge: 1}}": "line 3: .*'challenge'",
    "players:\n- random\n- {strategy: random, params: {challenge: 2}}": "line 3: .*out of range",
    "entrants: [random]": "line 1: entrants: .*two entrants",
    "entrants: [random, random]\nplayers: [random]": "line 2: players: .*not players",
    "on_error: disqualify": "line 1: on_error: only a tournament",
    "slips: {hiden_hand: 0.1}": "line 1: slips: .*Did you mean 'hidden_hand'",
    "name: ../up": "line 1: name: .*can't name a folder",
    "name: /etc": "line 1: name: .*can't name a folder",
    "name: NUL": "line 1: name: .*can't name a folder",
    "vary:\n  decks: [1, 2\nseed: 1": "line 2: .*Close the bracket",
    "seed:1\ngames: 5": "line 2: .*space after each colon",
    "description: 'open": "line 1: .*Close the quote",
    "seed: 1\n---\nseed: 2": "line 2: .*one experiment",
    "seed: 1\ngames: 5\x00": ".*control character .0x00. at position 17",
    "seed: !!python/name:os.getpid 1": "line 1: seed: .*tag",
}


@pytest.mark.parametrize("text", MISTAKES)
def test_a_mistake_is_placed_and_explained_once(tmp_path, text):
    assert re.fullmatch(f"{MISTAKES[text]}.*", refusal(tmp_path, text))


def test_all_mistakes_are_listed_at_once_in_the_order_of_the_file(tmp_path):
    text = """
        players: [randon, random]
        games: true
        rules:
          stackng: same
          decks: 0
        reflex: 50
        seed: 1
        seed: 2
        vary:
          jump_in: [on, numbers]
    """
    heading, *lines = refusal(tmp_path, text).splitlines()
    assert heading == "7 mistakes."
    assert [int(line.split()[1][:-1]) for line in lines] == [1, 2, 4, 5, 6, 8, 10]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "lines of `key: value`"),
        (b"- random\n- random\n", "lines of `key: value`"),
        (b"seed: 1\n", "players is missing"),
        (f"{PLAYERS}name: Ёж\n".encode("cp1251"), "Save the file as UTF-8"),
        (b'{\n"seed": 1, // mine\n"games": 5\n}', ".*not //"),
    ],
)
def test_what_is_no_experiment_is_explained(tmp_path, content, message):
    assert re.search(message, refusal(tmp_path, content))


def test_a_strategy_is_not_blamed_for_being_bad_yaml(tmp_path):
    with pytest.raises(InputError, match=r"is no experiment.*uno-sim tournament"):
        read(tmp_path, "class Mine(Strategy):\n    limit: int = 2", name="mine.py")


def test_a_missing_file_gets_the_nearest(tmp_path):
    read(tmp_path, "seed: 1", name="stacking.yaml")
    with pytest.raises(InputError, match=r"Did you mean .*stacking\.yaml"):
        read_experiment(tmp_path / "stacking.yml")
    with pytest.raises(InputError, match="is a folder"):
        read_experiment(tmp_path)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"games": True}, "games: this takes a number"),
        ({"games": float("inf")}, "games: this takes a number"),
        ({"vary": {"decks": {1, 2}}}, "vary.decks: a set has no order"),
        ({"players": [object, "random"]}, "players: a strategy is"),
    ],
)
def test_a_mistake_in_a_mapping_gets_its_key(keys, message):
    with pytest.raises(InputError, match=message):
        read_experiment({"players": ["random", "random"]} | keys)


@pytest.mark.parametrize("text", [b"", b"\xef\xbb\xbf\r\n", b"# players: [a]\n"])
def test_an_empty_file_is_called_empty(tmp_path, text):
    assert "the file is empty" in refusal(tmp_path, text)
