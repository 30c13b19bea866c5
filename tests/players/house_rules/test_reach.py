"""Rules that know the players, change a draw, move cards and aim at a seat, wherever one plays."""

import warnings
from collections import Counter
from importlib.resources import files

import numpy as np
import pytest
from click.testing import CliRunner

import uno_sim
from uno_sim import BatchStrategy, Event, HouseRule, InputError, Position, Strategy, StrategyError
from uno_sim.advice.records.read import read_record
from uno_sim.cli import cli
from uno_sim.envs.layouts import LAYOUTS
from uno_sim.rules.options import read_rules

SHIPPED = files("uno_sim.shipped_experiments") / "house_rules"
SPARE, SIX, LAUNCHER, STEAL = (
    str(SHIPPED / f"{name}.py")
    for name in ("spare_the_youngest", "six_on_nine", "launcher", "steal")
)
DART = {"dart": {"wild": True, "copies": 4, "draw": 2, "targeted": True}}
QUICK = {"jobs": 1, "quiet": True}
FAMILY = [{"strategy": "random", "name": name} for name in ("mum", "youngest", "dad")]
pytestmark = pytest.mark.filterwarnings("ignore:.*he house rule")


class NeverDraws(HouseRule):
    player: str = "youngest"

    def cards_to_take(self, table, cards):
        return 0 if table.is_player(0, self.player) else cards


class Gifts(HouseRule):
    def after_lay(self, table, card):
        if table.random() < 0.3:
            table.give(table.below(table.seats), table.target or -1)


def test_a_protected_player_gains_the_same_however_the_seats_turn():
    def gain(seating, players=FAMILY):
        vary = {"house_rules": [[], [{"rule": SPARE, "compiled": True}]]}
        keys = {"games": 60_000, "seating": seating, "vary": vary, "keep_games": False}
        rates = uno_sim.simulate(players, **keys, **QUICK).players
        return np.diff(rates[rates["player"] == "youngest"]["win_rate"]).item()

    by_seat = [gain("fixed", FAMILY[shift:] + FAMILY[:shift]) for shift in range(3)]
    assert min(by_seat) > 0.03
    for seating in ("circle", "rotate"):
        assert gain(seating) == pytest.approx(np.mean(by_seat), abs=0.01)


@pytest.mark.parametrize("compiled", [False, True])
def test_a_name_follows_its_player_and_a_wrong_one_is_an_error(compiled):
    def play(name, **keys):
        rule = {"rule": NeverDraws, "params": {"player": name}, "compiled": compiled}
        return uno_sim.simulate(FAMILY, rules={"house_rules": [rule]}, games=12, **keys, **QUICK)

    events = play("youngest").events(range(12))
    assert set(events[events["event"] == "received"]["player"]) == {"mum", "dad"}
    with pytest.raises(StrategyError, match=r"no player is named 'yungest'.*'youngest'"):
        play("yungest")
    play("gran", vary={"players": [FAMILY, [*FAMILY[:2], {"strategy": "random", "name": "gran"}]]})


def test_seats_have_no_names_in_a_check_or_a_position():
    assert "it changed none of these games" in repr(uno_sim.check(NeverDraws, games=40))
    position = Position(["R1 R2", 3], top="B5", rules={"house_rules": [NeverDraws]})
    assert len(position.step("draw").hands[0]) == 3


def test_a_six_goes_on_a_nine_unless_it_is_barred():
    class NoBlue(HouseRule):
        def allows(self, table, card):
            return card.colour != uno_sim.BLUE

    def choices(top, *rules):
        position = Position(["G6 B6 Y2 R1", 3], top=top, rules={"house_rules": [SIX, *rules]})
        return set(map(repr, position.choices))

    assert choices("R9") == {"green 6", "blue 6", "red 1"}
    assert choices("R9", NoBlue) == {"green 6", "red 1"}
    assert choices("R8") == {"red 1"}


@pytest.mark.parametrize(
    ("method", "answer", "reason"),
    [
        ("also_playable", lambda table: None, "`also_playable` returned None"),
        ("also_playable", lambda table: table.give(0, 1), "only answers"),
        ("cards_to_take", lambda table: None, "no number of cards"),
        ("cards_to_take", lambda table: -1, "a whole number from 0"),
        ("cards_to_take", lambda table: table.draw(0, 1), "only answers"),
        ("cards_to_take", lambda table: table.is_player(0, 1), "name is text"),
    ],
)
def test_a_bad_answer_is_explained(method, answer, reason):
    rule = type("Bad", (HouseRule,), {method: lambda self, table, given: answer(table)})
    with pytest.raises(StrategyError, match=reason):
        uno_sim.simulate(FAMILY, rules={"house_rules": [rule()]}, games=3, **QUICK)


def test_a_seat_that_gives_its_last_card_goes_out():
    class Generous(HouseRule):
        def after_lay(self, table, card):
            table.give(0, 1, "green 9")  # which it does not hold
            table.give(0, -1, "blue 2")

    def after(**keys):
        rules = {"house_rules": [Generous], "jump_in": "none", **keys}
        return Position(["R1 B2", "R3 R4", "Y3 Y4"], top="R5", rules=rules).step("R1")

    assert after().winner == 0
    assert list(map(len, after(play_on=True).hands)) == [0, 2, 3]
    assert after(play_on=True).seat == 1


def test_a_target_takes_the_draw_at_once_and_keeps_its_turn():
    rules = {"cards": DART, "stacking": "any", "jump_in": "none"}
    position = Position(["dart R1 R2", "R+2 B1 B2", 2, 5], top="R5", rules=rules).step("red dart")
    assert (position.decision, list(position.choices)) == ("name_target", [1, 2, 3])
    assert position.choice_of("heuristic") == 2
    after = position.step(1)
    assert (after.seat, after.decision, len(after.hands[1]), after.view.owed) == (1, "lay", 5, 0)
    assert repr(after.view.history[-2]) == "TARGETED(seat 3, 0)"
    assert "target seat 2" in str(uno_sim.advise(position, games=60))
    posed = Position(["R1", 3, 2], top="dart", colour="red", decision="name_target", rules=rules)
    assert len(posed.step(2).hands[2]) == 4


def test_the_default_target_is_never_the_partner():
    rules = {"cards": DART, "partners": True}
    keys = {"top": "red dart", "decision": "name_target", "rules": rules}
    assert Position(["R1", 4, 1, 3], **keys).choice_of("heuristic") == 3


class Bully(Strategy):
    def lay(self, view):
        return view.playable

    def score_target(self, view, seat):
        return view.hand_sizes[seat] + seat / 10


class BullyByName(Bully):
    def name_target(self, view):
        return max(range(1, view.seats), key=lambda seat: view.hand_sizes[seat] + seat / 10)


class BatchBully(BatchStrategy):
    def score(self, views, cards):
        return np.zeros(len(views))

    def score_target(self, views, seats):
        return views.hand_sizes[np.arange(len(views)), seats] + seats / 10


class HasAHelper(Strategy):
    name_target: int = 1

    def lay(self, view):
        return self.score_target(view, 1)

    def score_target(self, view, seat):
        return view.playable


class Plain(Strategy):
    def lay(self, view):
        return view.playable


def test_every_kind_of_strategy_names_targets_and_a_helper_does_not():
    def games(strategy, **how):
        player = {"strategy": strategy, "name": "one", **how}
        return uno_sim.simulate([player], seats=4, rules={"cards": DART}, games=40, **QUICK).games

    assert games(HasAHelper).equals(games(Plain))
    assert not games(Bully).equals(games(Plain))
    assert games(Bully, compiled=True).equals(games(Bully))
    assert games(BatchBully).equals(games(Bully))
    assert games(BullyByName, compiled=True).equals(games(BullyByName))


def test_a_rules_helper_is_not_taken_for_a_hook():
    class Old(HouseRule):
        def before_turn(self, table):
            table.draw(0, self.cards_to_take(table, 0))

        def cards_to_take(self, table, cards):
            return 0

        def also_playable(self, card):
            return True

    def games(*rules):
        return uno_sim.simulate(FAMILY, rules={"house_rules": rules}, games=9, **QUICK).games

    assert games(Old).equals(games())


def test_a_run_tells_what_the_rules_did_and_which_never_acted(tmp_path):
    rules = {"cards": DART, "house_rules": [SIX, LAUNCHER, STEAL]}
    experiment = {"players": [Bully, "random"], "seats": 3, "rules": rules, "games": 30}
    uno_sim.run(experiment, out=tmp_path / "a", **QUICK)
    results = uno_sim.load(tmp_path / "a")
    events = results.events(range(30))
    by_rule = events.dropna(subset="house_rule").groupby("event", observed=True)["house_rule"]
    assert by_rule.agg(lambda names: "".join(set(names))).to_dict() == {
        **{"allowed": "six_on_nine", "ordered_draw": "launcher"},
        **{"received": "steal", "gave": "steal"},
    }
    text = "".join(str(results.replay(game)) for game in range(30))
    for words in ("targets seat", "may also lay", "is to take no card", "(rule steal)"):
        assert words in text
    page = (tmp_path / "a/report.html").read_text(encoding="utf-8")
    assert "A 6 goes on a 9, whatever their colours." in page
    assert "idle_house_rules" not in results.manifest
    no_nines = {"cards": {"9": {"copies": 0}}, "house_rules": [SIX, STEAL]}
    idle = uno_sim.simulate(FAMILY, rules=no_nines, games=9, **QUICK).manifest["idle_house_rules"]
    assert idle.keys() == {"six_on_nine", "steal"}


@pytest.mark.parametrize("keys", [{}, {"preset": "official"}, {"draw": "until_playable"}])
def test_what_a_seat_infers_still_holds(keys):
    class Checks(Strategy):
        def lay(self, view):
            for seat in range(1, view.seats):
                counts = view._seat(seat).hand.counts
                held = Counter({view._card(code): n for code, n in enumerate(counts) if n})
                assert all(view.shown(seat, card) <= held[card] for card in uno_sim.ALL_CARDS)
                for colour in uno_sim.COLOURS:
                    most = view.could_hold(seat, colour)
                    assert sum(n for card, n in held.items() if card.colour == colour) <= most
            assert view.history[-1].event != Event.GAVE or view.history[-1].value < view.seats
            dealt = Position.from_view(view).hands
            assert [len(dealt[view.chair(s)]) for s in range(view.seats)] == list(view.hand_sizes)
            return view.playable

    rules = {**keys, "cards": DART, "house_rules": [SIX, LAUNCHER, Gifts], "max_turns": 60}
    with warnings.catch_warnings(action="ignore"):
        uno_sim.simulate([Checks], seats=3, rules=rules, games=9, **QUICK)


def test_play_names_each_rule_and_seats_you_as_the_player(tmp_path):
    (tmp_path / "home.yaml").write_text(
        f"players: {FAMILY}\nrules:\n  house_rules: ['{SPARE}']\n"
        "  cards: {wild_draw_four: {copies: 40}}\n"
    )
    arguments = ["play", str(tmp_path / "home.yaml"), "--instead-of", "youngest", "--seed", "1"]
    arguments += ["--set", "open_hands=all", "--out", str(tmp_path)]
    shown = CliRunner().invoke(cli, arguments, input="auto\n").output
    assert read_record(tmp_path / "game.yaml").is_over
    assert "Nobody may lay a Draw Four on the youngest." in " ".join(shown.split())
    assert "may not lay" in shown


def test_the_environments_refuse_targets_by_name():
    assert "name_target" in LAYOUTS[2].refusal(read_rules({"cards": DART}))


def test_a_deck_needs_no_numbers_but_a_card_to_open_with():
    cards = {str(number): {"copies": 0} for number in range(10)}
    players = ["heuristic", "champion", "tuned", "child"]
    played = uno_sim.simulate(players, rules={"cards": cards, "decks": 2}, games=24, **QUICK)
    assert played.games["winner"].notna().all()
    with pytest.raises(InputError, match="no card of this deck may open a game"):
        read_rules({"cards": cards, "opening": "number"})
