"""Machine code means what Python does: it is exact, hands over to Python, or is refused."""

import pickle
import textwrap

import pytest
from players.compiler.differential import games_of, load
from players.compiler.grammar import HEAD

from uno_sim import Card, HouseRule, Position, Strategy, StrategyError
from uno_sim.envs import UnoVectorEnv
from uno_sim.jit import cache
from uno_sim.players.simulator.choosing import CHOSEN, refusal_of
from uno_sim.players.simulator.compiled import compiled
from uno_sim.players.simulator.dispatch import runs_compiled
from uno_sim.players.simulator.schedule import Player
from uno_sim.strategies.heuristic import Heuristic

pytestmark = pytest.mark.skipif(cache.compiler_is_off(), reason="nothing is compiled")


def subject(body, init="pass", method="lay_drawn(self, view, card)", base="Strategy"):
    """The body's last line is the file's last line."""
    body, init = (textwrap.indent(textwrap.dedent(each).strip(), " " * 8) for each in (body, init))
    start = f"import random\n{HEAD}\nclass Subject({base}):\n"
    return load(f"{start}    def __init__(self):\n{init}\n    def {method}:\n{body}")


def noting(*expressions, init="pass"):
    return subject("".join(f"note(view, {each})\n" for each in expressions) + "return True", init)


EXACT = {
    "a list that began with ints": subject("""
        weight = [0] * 5
        for each in view.hand:
            weight[each.colour] += 0.5
        note(view, weight[card.colour])
        return True"""),
    "numbers": noting(
        "2 ** -view.turns",
        "~(view.turns > 9)",
        "math.gcd(-view.points, 12) + math.factorial(card.colour) + math.expm1(view.random())",
        "-view.points // 7 + -view.points % 7",
        "view.points / 2 in {1, 2, 3, 10}",
        "round(view.points / 40, 2) + round(view.points / 2)",
        "(view.points - 30.5) // 0.7",
    ),
    "NumPy's numbers": noting(
        "(SINGLES[card.colour] > 0) + (GRID[card.colour, 0] > 0)",
        "SINGLES[card.colour] * 0.1",
        "np.sqrt(view.points) + np.abs(GRID[card.colour] - 9).mean() + np.abs(-view.turns)",
        "(np.full(11, 0.1) * view.random()).sum()",
    ),
    "the red 0 is true": noting("not Card(view.turns % 2)", "isinstance(card, int)"),
    "names": noting("card.colour == 'red'", "card.rank in ('skip', '+2')", "card == 'wild'"),
    "a large dict": noting("SQUARES.get(view.points, -1)", "SQUARES[view.turns % 5, True]"),
    "a closure sees the latest value": subject("""
        near = lambda k: abs(k - target)
        target = 1
        waiting = (near(k) for k in range(5))
        target = view.turns % 5
        note(view, sum(waiting) + 100 * sum(waiting))
        return True"""),
    "two names for one list": subject(
        """
        self.rows[view.turns % 2].append(card.points)
        note(view, sum(self.first) + len(self.rows[1]))
        return True""",
        "self.first = []\nself.rows = [self.first] * 2",
    ),
    "a Counter, None and text as memory": subject(
        """
        self.seen[view.top.colour] += 1
        note(view, self.seen.most_common(1)[0][0] + (self.last == card.colour))
        self.last, self.mood = view.colour, "keen" if self.mood == "calm" else "calm"
        return self.mood == 'keen'""",
        "self.seen, self.last, self.mood = Counter(), None, 'calm'",
    ),
    "kept hand sizes": subject(
        """
        before = table.hand_sizes
        table.swap_hands(0, 1)
        table.draw(0, before[0] > before[1])""",
        method="after_lay(self, table, card)",
        base="HouseRule",
    ),
}


@pytest.mark.parametrize("owner", EXACT.values(), ids=EXACT)
def test_it_plays_pythons_games(owner):
    assert games_of(owner, True, games=20) == games_of(owner, False, games=20)


TRAPS = {
    "more than 64 bits": "return (view.turns + 2) ** 40 % 3",
    "a float cannot hold": "return 2**53 + view.turns % 2 > 2.0**53",
    "does not fit uint8": "return BYTES[0] + BYTES[view.turns % 5] > 100",
    "order of a set": "return list({view.points, 3})[0] == 3",
    "NaN": "return math.inf * (view.turns % 2) > 0",
}


@pytest.mark.filterwarnings("ignore:overflow")
@pytest.mark.parametrize(("reason", "line"), TRAPS.items())
def test_a_trap_is_pythons_to_play_or_else_an_error_with_its_line(reason, line):
    owner = subject(f"view.random()\n{line}")
    assert games_of(owner, CHOSEN, games=20) == games_of(owner, False, games=20)
    with pytest.raises(StrategyError, match=f"cannot be compiled: .*{reason}") as caught:
        games_of(owner, True, games=20)
    assert line in str(caught.value)


def test_an_exception_that_is_caught_is_pythons_to_play():
    owner = subject(
        """
        try:
            self.calls += 1
            share = 12 / (view.turns % 7) + {0: 1, 1: 2, 2: 3}[card.colour]
        except ZeroDivisionError:
            share = -1
        except KeyError:
            return False
        else:
            share += 0.5
        finally:
            self.calls += 10
        note(view, share + self.calls)
        return True""",
        "self.calls = 0",
    )
    assert refusal_of(Player("it", owner)) is None
    assert games_of(owner, CHOSEN, games=20) == games_of(owner, False, games=20)


def test_python_takes_over_the_memory_as_it_was_before_the_call():
    owner = subject(
        """
        self.seen.append((view.top, view.colour, view.hand))
        self.tally[view.top.rank] += 0.5
        self.row[view.colour] += 1
        self.key = self.key * 2**20 + view.turns
        top, colour, hand = self.seen[self.key % len(self.seen)]
        note(view, top.points + (colour == "red") + len(hand) + self.grid.sum())
        note(view, self.tally[top.rank] + len(self.same))
        return view.playable""",
        """
        self.seen = self.same = []
        self.tally, self.key, self.grid = defaultdict(float), 1, np.zeros((2, 5))
        self.row = np.zeros(5)""",
        "lay(self, view)",
    )
    assert games_of(owner, CHOSEN, games=20) == games_of(owner, False, games=20)
    with pytest.raises(StrategyError, match="64 bits"):
        games_of(owner, True)


def test_a_rules_actions_before_a_trap_are_undone():
    owner = subject(
        """
        table.draw(table.below(2), 1)
        self.key = self.key * 2**8 + table.hand_sizes[0]
        table.skip(self.key % 2)""",
        "self.key = 1",
        "after_lay(self, table, card)",
        "HouseRule",
    )
    rules = {"max_turns": 30}
    assert games_of(owner, CHOSEN, rules) == games_of(owner, False, rules)
    with pytest.raises(StrategyError, match="64 bits"):
        games_of(owner, True, rules)


@pytest.mark.parametrize(
    ("body", "is_copied"),
    [
        ("if card.rank == 5:\n    table.draw(-1, 1)", False),
        ("table.draw(1, 2 ** (70 * (card.rank == 5)) % 3)", False),
        (
            "for s in (0, 1):\n    table.draw(s, 2 ** (70 * s * (card.rank == 5)) % 3)",
            True,
        ),
    ],
)
def test_the_game_is_copied_only_where_a_trap_can_follow_an_action(body, is_copied):
    owner = subject(body, method="after_lay(self, table, card)", base="HouseRule")
    assert compiled(owner).undoes_actions == is_copied
    assert games_of(owner, CHOSEN, {"max_turns": 30}) == games_of(owner, False, {"max_turns": 30})


def test_a_memory_that_outgrows_its_room_goes_on_in_python_even_if_one_insists():
    owner = subject("self.seen += [card] * 3000\nreturn len(self.seen) % 9000", "self.seen = []")
    assert games_of(owner, True) == games_of(owner, False)


def test_code_that_keeps_meeting_traps_is_left_to_python():
    player = Player("it", subject("return 3**view.points % 7", method="score(self, view, card)"))
    chosen = Player("it", player.strategy, compiled=CHOSEN)
    assert runs_compiled(chosen)
    games_of(player.strategy, CHOSEN, games=100)
    assert not runs_compiled(chosen)
    assert "64 bits" in refusal_of(player).reason


class Hasher(Strategy):
    """Meets a trap late in some games."""

    def __init__(self):
        self.key, self.seen = 1, []

    def score(self, view, card):
        self.seen.append(card)
        self.key = self.key * 3 + card.points
        return (self.key + len(self.seen)) % 7


class PlainHasher(Hasher):
    compiled = False


def test_an_environment_plays_on_after_traps_and_after_being_pickled():
    def masks(opponent):
        env, seen = UnoVectorEnv(num_envs=64, opponents=[opponent], seats=2), []
        mask = env.reset(seed=1)[0]["action_mask"]
        for step in range(90):
            env = pickle.loads(pickle.dumps(env)) if step == 60 else env
            mask = env.step(mask.argmax(axis=1))[0]["action_mask"]
            seen.append(mask.tolist())
        return seen

    assert masks(Hasher) == masks(PlainHasher)


REFUSED = {
    "print(card)": "`print` does not compile",
    "return random.random() < 0.5": "view.random()",
    "return np.random.rand() < 0.5": "view.random()",
    "WORTH[SKIP] += 1": "a global that changes",
    "return len(f'{card}') > 5": "making text",
    "return next(iter({each for each in view.hand})) == card": "order of a set",
    "return np.exp(card.points) > 9": "`exp` does not compile",
    "return self.lay_drawn(view, card)": "calls itself",
    "self.kept = view.history": "cannot keep",
    "self.kept = (self.kept, card)": "keeps growing",
    "return WORTH.get(card, 0)": "Look up `card.rank`",
}


@pytest.mark.parametrize(("line", "reason"), REFUSED.items())
def test_a_refusal_has_its_line_and_stays_plain_unless_one_insists(line, reason):
    owner = subject(line, "self.kept = ()")
    refusal = refusal_of(Player("it", owner))
    assert reason in refusal.reason
    assert str(refusal).endswith(f"line {refusal.line}: {line}")
    assert not runs_compiled(Player("it", owner, compiled=CHOSEN))
    with pytest.raises(StrategyError, match="remove `compiled = True`") as caught:
        games_of(owner, True)
    assert str(refusal) in str(caught.value)


def test_a_global_that_another_class_changes_is_not_taken_for_a_constant():
    other = "\nclass Other(HouseRule):\n    def before_turn(self, table):\n        ROW.append(1)"
    source = "class Subject(Strategy):\n    def score(self, view, card):\n        return ROW[-1]"
    assert refusal_of(Player("it", load(HEAD + source))) is None
    assert "changes" in refusal_of(Player("it", load(HEAD + source + other))).reason


def test_an_error_is_the_one_that_python_raises():
    owner = subject("if view.turns < 9:\n    late = 1\nreturn late")
    for how in (True, CHOSEN):
        with pytest.raises(StrategyError, match=r"(?s)raised UnboundLocalError.*return late"):
            games_of(owner, how)


class Weighted(Strategy):
    weight: float = 1.0

    def prepare(self):
        self.worth = {rank: rank * self.weight for rank in range(15)}

    def score(self, view, card):
        return self.worth.get(card.rank, 0) + self.weight * (card == Card("wild swap hands"))


def test_other_values_and_another_deck_compile_nothing_anew():
    other_deck = {"cards": {"swap_hands": {"copies": 4}}}
    first = games_of(Weighted(), True)
    games_of(Weighted(), True, other_deck)  # its engine, and the decisions that it adds
    with cache.only_from_cache():
        turned = [games_of(Weighted(weight=-2), True, rules) for rules in (None, other_deck)]
    assert turned == [games_of(Weighted(weight=-2), False, rules) for rules in (None, other_deck)]
    assert turned[0] != first


class Snipe(HouseRule):
    def after_lay(self, table, card):
        is_held = table.hand.of_rank("snipe") or Card("snipe") in table.hand
        if card == Card("snipe") or (card.rank == Card("snipe").rank) or is_held:
            table.draw(-1, 1)


@pytest.mark.parametrize("copies", [0, 4])
def test_a_card_of_ones_own_can_be_named_whatever_its_copies(copies):
    rules = {"cards": {"snipe": {"wild": True, "copies": copies}}, "max_turns": 60}
    _, acts = played = games_of(Snipe(), True, rules)
    assert played == games_of(Snipe(), False, rules)
    assert any(acts.values()) == bool(copies)


@pytest.mark.parametrize("rules", [{"preset": "flip"}, {}], ids=["its own", "another"])
def test_a_set_of_flips_faces_keeps_them_in_any_deck(rules):
    method = "def score(self, view, card):\n        return card.points * len(DARK) - (card in DARK)"
    owner = load(f"{HEAD}DARK = Cards('teal 5, pink 2')\nclass Subject(Strategy):\n    {method}")
    assert games_of(owner, True if rules else CHOSEN, rules) == games_of(owner, False, rules)


def test_a_subclass_of_a_built_in_is_compiled_if_it_can_be_and_does_not_insist():
    class Meek(Heuristic):
        def jump_in(self, view, card):
            return card.points > 4 and super().jump_in(view, card)

    class Talker(Heuristic):
        def jump_in(self, view, card):
            return len(str(card)) > 0 and card.points > 4

    assert [runs_compiled(Player("it", each())) for each in (Meek, Talker)] == [True, False]
    assert games_of(Meek(), None) == games_of(Talker(), None) != games_of(Heuristic(), None)


class Tally(HouseRule):
    def __init__(self):
        self.laid = []

    def after_lay(self, table, card):
        self.laid.append(card)
        table.draw(1, 3 * (len(self.laid) == 3))


@pytest.mark.filterwarnings("ignore:The house rule Tally has a memory")
def test_a_rule_takes_its_list_from_a_position_into_a_roll_out():
    def outcome(how):
        rules = {"house_rules": [{"rule": Tally, "compiled": how}]}
        position = Position(["R1 R2 R5 G7", "R3 R4 B8"], top="R9", rules=rules)
        return position.step("R1").roll_out("random", games=40, seed=1).points.tolist()

    assert outcome(True) == outcome(False)
