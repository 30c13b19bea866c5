"""Each built-in habit does what its sentence says, and a player follows habits in their order."""

import pytest

import uno_sim
from uno_sim import CHALLENGE, DRAW, WILDS, Card, Cards, Position, Strategy
from uno_sim.experiment import seating
from uno_sim.experiment.config.read import read_experiment
from uno_sim.players.simulator.compiled import compiled
from uno_sim.players.simulator.play import play
from uno_sim.players.simulator.schedule import Player
from uno_sim.strategies._habits.catalogue import BUILT_IN
from uno_sim.strategies._habits.following import PARAMETER, coached, switched
from uno_sim.strategies.casual import Casual
from uno_sim.strategies.hold_wilds import HoldWilds

HABITS = {each.__name__: each() for each in BUILT_IN}
SEVENS, SETS, LAST = {"seven_zero": True}, {"sets": True}, {"finish_on": "number"}
MANY = "G1 G2 G4 G5 G6 G8 G9"


class Anything(Strategy):
    """Leaves all that a habit leaves."""

    def lay(self, view):
        return view.playable


def choices(names, position):
    """All that a player with these habits would choose there."""
    player = coached(Anything, [HABITS[name] for name in names.split()])()
    return {position.resample(seed=seed).choice_of(player) for seed in range(16)}


@pytest.mark.parametrize(
    ("habit", "rules", "hands", "wanted"),
    [
        ("ShedPoints", "baratov", ["R5 RS W", 3], "W"),
        ("ShedPoints", "baratov", ["R5 RS W", 4], "R5, RS, W"),
        ("MindTheLastCard", LAST, ["R5 RS W", 4], "RS, W"),
        ("WildsLast", "baratov", ["R5 W", 2], "R5"),
        ("WildsLast", "baratov", ["R5 W", 1], "R5, W"),
        ("DrawForWilds", "official", ["W G1 G2 G4", 3], DRAW),
        ("DrawForWilds", "official", ["W G1 G2 G4", 2], "W"),
        ("DrawForWilds", "official", ["W G1 G2", 3], "W"),
        ("SwapDown", SEVENS, ["R7 R5 G1 G2", 2], "R7"),
        ("SwapDown", SEVENS, ["R7 R5 G1 G2", 3], "R5"),
        ("SwapLate", SEVENS, [f"R7 R5 {MANY}", 3], "R7"),
        ("SwapLate", SEVENS, [f"R7 R5 {MANY}", 4], "R5"),
        ("SwapUnlessArmed", "no_mercy", ["R7 R5 G1 G2 G4 G5 G6 G8", 20], "R7"),
        ("SwapUnlessArmed", "no_mercy", ["R7 R5 G1 G2 G4 G5 G6", 7], "R5"),
        ("SwapUnlessArmed", "no_mercy", ["R7 R5 G1 G2 G4 W+6", 4], "R5, W+6"),
        ("SwapUnlessArmed", "no_mercy", ["R7 R5 G1 G2 G4 W+6", 3], "R7"),
        ("KnockOut", "no_mercy", ["R5, W+10, colour roulette", 15], "colour roulette"),
        ("KnockOut", "no_mercy", ["R5 W+6 W+10", 15], "W+10"),
        ("KnockOut", "no_mercy", ["R5 W+6 W+10", 19], "W+6"),
        ("KnockOut", "no_mercy", ["R5 W+10", 14], "R5, W+10"),
        ("LastWord", "no_mercy", ["R5 R+2 R+4 W+10", 7], "R+2"),
        ("LastWord", "no_mercy", ["R5 W+10", 7], "R5"),
        ("LastWord", "no_mercy", ["R5 W+6 W+10", 7], "W+6"),
        ("LastWord", "no_mercy", ["R5 R+2", 7], "R5, R+2"),
        ("FreeMovesFirst", "no_mercy", ["R5, RS, red discard all", 7], "RS"),
        ("FreeMovesFirst", "no_mercy", ["R5, RS, red discard all", 7, 7], "red discard all"),
        ("TimeFlips", "flip", ["R5, red flip, W", 7], "R5"),
        ("HitLate", "baratov", ["R5 RS R+2 RR W+4", 3], "RS, R+2"),
        ("HitLate", "official", ["R5 RS RR", 3], "RS, RR"),
        ("SkipAndFollow", "baratov", ["G3 RS BS", 7], "RS"),
        ("SkipAndFollow", "baratov", ["G3 RS", 7], "G3, RS"),
        ("SkipBeforeTheLast", "baratov", ["R5 RS", 7], "RS"),
        ("SkipBeforeTheLast", "baratov", ["R5 R5 RS", 7], "R5"),
        ("SkipBeforeTheLast", "baratov", ["R5 RS BS", 7], "R5"),
        ("ReverseAway", "baratov", ["R5 RR", 2, 7], "RR"),
        ("ReverseAway", "baratov", ["R5 RR", 7, 2], "R5, RR"),
        ("KeepReplies", "baratov", ["R5 R+2", 3], "R5"),
        ("KeepReplies", "baratov", ["R+2 W", 3], "R+2, W"),
        ("SetsFirst", "baratov", ["R5 R5 R6 G6", 7], "R5"),
        ("SetsFirst", SETS, ["R5 R5 R6 G6 B6", 7], "R6"),
        ("KeepBridges", "baratov", ["R5 R6 G6", 7], "R5"),
        ("CountCards", "baratov", ["R5 R6 G6", 7], "R6"),
        ("LongColour", "baratov", ["R5 G3 G6 W", 7], "G3, W"),
        ("HighFirst", "baratov", ["R5 R9 W", 7], "R9, W"),
        # The earlier counts, and the later picks among what is left.
        ("ShedPoints WildsLast", "baratov", ["R5 RS W", 3], "W"),
        ("WildsLast ShedPoints", "baratov", ["R5 RS W", 3], "RS"),
    ],
)
def test_what_it_lays(habit, rules, hands, wanted):
    wanted = {wanted} if wanted is DRAW else set(Cards(wanted)) if "," in wanted else {Card(wanted)}
    assert set(map(str, choices(habit, Position(hands, "R3", rules=rules)))) == set(
        map(str, wanted)
    )


def facing(card, hand, rules, others="B1 B2 B4 B5 B6 B8"):
    position = Position([f"{card} {others}", hand], "R3", rules=rules).step(card)
    return position.step("blue") if position.decision == "name_colour" else position


@pytest.mark.parametrize(
    ("habit", "rules", "card", "hand", "wanted"),
    [
        ("LastWord", "no_mercy", "R+2", "G+2 G+4 W+10", "green draw two"),
        ("TakeSmallDraws", "no_mercy", "R+2", f"W+10 {MANY}", DRAW),
        ("TakeSmallDraws", "no_mercy", "R+2", f"W+10 W+10 {MANY}", "wild draw ten"),
        ("ChallengeLate", "official", "W+4", "G1 G2", CHALLENGE),
        ("ChallengeLate", "official", "W+4", "G1 G2 G4", DRAW),
        ("ChallengeLargeHands", "official", "W+4", "G1 G2 G4", CHALLENGE),
        ("NeverChallenge ChallengeLate", "official", "W+4", "G1 G2", DRAW),
        ("ChallengeWhatYouKnow", "official", "W+4", "G1 G2", DRAW),
    ],
)
def test_how_it_answers_a_draw(habit, rules, card, hand, wanted):
    player = coached(Anything, [HABITS[name] for name in habit.split()])()
    assert str(facing(card, hand, rules).choice_of(player)) == str(wanted)


def test_it_uses_the_cards_that_it_knows():
    rules = {"draw_four": "challenge", "open_hands": "all"}
    challenging = coached(Anything, [HABITS["ChallengeWhatYouKnow"]])()
    assert facing("W+4", "G1 G2", rules, "R1 B2").choice_of(challenging) is CHALLENGE
    assert facing("W+4", "G1 G2", rules, "Y1 B2").choice_of(challenging) is DRAW
    avoiding = coached(Anything, [HABITS["AvoidKnownCards"]])()
    position = Position(["R5 G3 B3 Y1 Y2 Y4 W", "R1 B1 Y9"], "R3", rules=rules)
    assert position.step("W").choice_of(avoiding) == uno_sim.GREEN


def games_of(strategy, rules, as_code, seats=3):
    experiment = read_experiment({"players": ["casual", "casual"], "rules": rules, "seats": seats})
    setting = experiment.settings[0]
    (variant,) = setting.variants
    players = [Player("pupil", strategy, compiled=as_code), Player("other", Casual())]
    return play(variant.rules, players, seating.schedule(experiment, setting, variant, range(8)))


def test_without_an_opinion_the_player_plays_as_it_did():
    habits = [HABITS[name] for name in ("WildsLast", "AlwaysAnswer", "AlwaysJumpIn")]
    idle = coached(Casual, habits)(**{PARAMETER: ""})
    assert games_of(idle, "baratov", False).are_same(games_of(Casual(), "baratov", True))


def test_a_habit_for_turns_leaves_alone_a_player_that_answers_by_its_lay():
    player = coached(HoldWilds, [HABITS["ShedPoints"]])()
    position = facing("R+2", "G+2 W+4", {"stacking": "any"}, "B1")
    assert position.choice_of(player) not in WILDS


@pytest.mark.parametrize("rules", ["baratov", pytest.param("no_mercy", marks=pytest.mark.slow)])
def test_every_habit_compiles_once_and_plays_as_its_python(rules):
    every = coached(Casual, list(HABITS.values()))(attention=0.5)
    assert compiled(every).refusal is None
    played = []
    for first in range(0, len(HABITS), 5):
        places = range(first, min(first + 5, len(HABITS)))
        plain = coached(Casual, list(HABITS.values()))(
            attention=0.5, **{PARAMETER: " ".join(map(str, places))}
        )
        played.append(games_of(switched(every, places), rules, True))
        assert played[-1].are_same(games_of(plain, rules, False))
    assert not played[0].are_same(played[-1])
