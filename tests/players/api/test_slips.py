"""The slips of a first bot. Each does what its writer meant, or the error shows the fix."""

import copy
import json
import re
import warnings
from collections import Counter, namedtuple

import numpy as np
import pytest

import uno_sim
from uno_sim import (
    DRAW,
    DRAW_FOUR,
    GREEN,
    RED,
    WILD,
    BatchStrategy,
    Card,
    Position,
    Stacking,
    Strategy,
    StrategyError,
    memory,
)
from uno_sim.jit.cache import compiler_is_off
from uno_sim.players.simulator.play import play
from uno_sim.players.simulator.schedule import Player, Schedule
from uno_sim.rules.options import read_rules

SCOPE = {name: getattr(uno_sim, name) for name in dir(uno_sim) if name.isupper()} | {
    "Card": Card,
    "Stacking": Stacking,
    "uno_sim": uno_sim,
    "np": np,
    "Counter": Counter,
    "SAVED": [WILD, DRAW_FOUR],
    "BY_NAME": {"red": 3, "blue": 1},
}
needs_the_compiler = pytest.mark.skipif(compiler_is_off(), reason="nothing is compiled")


def bot(body, method="score(self, view, card)", base=Strategy, **members):
    scope = dict(SCOPE)
    exec(f"def {method}:\n    {body}", scope)
    name = method.partition("(")[0]
    return type("Bot", (base,), {name: scope[name], **members})


def games_of(strategy, compiled=False, rules=None, games=24):
    seating = np.zeros((games, 3), np.int16)
    schedule = Schedule(1, np.arange(games), np.zeros(games, np.int64), seating)
    played = play(read_rules(rules), [Player("bot", strategy(), compiled=compiled)], schedule)
    return played.points.tolist(), played.figures["turns"].tolist()


def refusal(strategy, **how):
    with pytest.raises(StrategyError) as caught:
        games_of(strategy, **how)
    return str(caught.value)


# Comparisons.

MEANT = {
    'card.colour == "red"': "card.colour == RED",
    'card.color != "Red"': "card.colour != RED",
    'card.colour in ("red", "b")': "card.colour in (RED, BLUE)",
    'card.colour == "wild"': "card in WILDS",
    '(view.colour == "green") * card.points': "(view.colour == GREEN) * card.points",
    'card.rank == "skip"': "card.rank == SKIP",
    'card.rank == "7"': "card.rank == 7",
    'card.rank == "wild_draw_4"': "card.rank == DRAW_FOUR",
    'card == "wild"': "card.rank == WILD",
    'view.held("red") * card.points % 7': "view.held(RED) * card.points % 7",
    '(view.rules.stacking == "same") * card.points': "card.points",
    "(view.hand & SKIPS == []) * card.points": "(not view.hand & SKIPS) * card.points",
    "view.playable & WILDS != {card}": "view.playable & WILDS != card",
}


@pytest.mark.parametrize(("typed", "meant"), MEANT.items())
def test_a_name_stands_for_its_colour_rank_or_card(typed, meant):
    wanted = games_of(bot(f"return {meant}"))
    assert wanted != games_of(bot("return 0"))
    assert games_of(bot(f"return {typed}")) == wanted
    if "[]" not in typed and "{" not in typed:
        assert games_of(bot(f"return {typed}"), compiled=True) == wanted


NONSENSE = {
    "card == WILD": "card.rank == WILD",
    "DRAW_FOUR != card": "card.rank == WILD",
    "card in (WILD, DRAW_FOUR)": "card.rank == WILD",
    "card in SAVED": "card.rank == WILD",
    "card in self.saved": "card.rank == WILD",
    "card >= uno_sim.SKIP": "card.rank == WILD",
    "card == view.top.rank": "card.rank == WILD",
    "view.top == RED": "card.colour == RED",
    "card == view.colour": "card.colour == RED",
    "card.colour == WILD": "NO_COLOUR",
    "SKIP in view.hand": "of_rank(SKIP)",
    "view.count(RED)": "of_colour(RED)",
    "card == WILDS": "card in WILDS",
    "(card in WILDS, card.points)": "100 * first + second",
}


@pytest.mark.parametrize("compiled", [False, pytest.param(True, marks=needs_the_compiler)])
@pytest.mark.parametrize(("typed", "fix"), NONSENSE.items())
def test_what_could_only_match_by_accident_shows_the_fix(typed, fix, compiled):
    assert fix in refusal(bot(f"return {typed}", saved=(WILD, DRAW_FOUR)), compiled=compiled)


@needs_the_compiler
def test_a_loop_over_ranks_is_followed():
    loop = "for rank in SAVED:\n        if card == rank: return 1\n    return 0"
    assert "card.rank == WILD" in refusal(bot(loop), compiled=True)


def is_(card, what=WILD):
    return card == what


def top_of(view):
    return view.top.rank, view.colour


def is_either(card, what, by_rank):
    return card.rank == what if by_rank else card == what


SCOPE |= {"is_": is_, "top_of": top_of, "is_either": is_either, "WORTH": {WILD: 3}}
HELPERS = {
    "passes_on": lambda self, card, what: is_(card, what=what),
    "static": staticmethod(is_),
    "best": property(lambda self: WILD),
}


@needs_the_compiler
@pytest.mark.parametrize(
    ("typed", "fix"),
    [
        ("is_(card)", "card.rank == WILD"),
        ("self.passes_on(card, self.best)", "card.rank == WILD"),
        ("self.static(card, RED if view.turns else view.colour)", "card.colour == RED"),
        ("card == top_of(view)[1]", "card.colour == RED"),
        ("any(card == rank for rank, _ in WORTH.items())", "card.rank == WILD"),
        ("card in [WILDS, SKIPS]", "card in WILDS"),
    ],
)
def test_a_slip_is_followed_through_helpers(typed, fix):
    assert fix in refusal(bot(f"return {typed}", **HELPERS), compiled=True)


@pytest.mark.parametrize(
    ("typed", "fix"), [('card == "skip"', "card.rank =="), ('view.top == "red"', "card.colour ==")]
)
def test_a_card_is_not_the_name_of_its_rank_or_colour(typed, fix):
    assert fix in refusal(bot(f"return {typed}"))


@pytest.mark.parametrize("typed", ["card.rank == DRAW_FOURS", "card.colour in [WILDS, SKIPS]"])
def test_a_rank_or_a_colour_is_no_set(typed):
    assert "card in WILDS" in refusal(bot(f"return {typed}"))


@pytest.mark.parametrize(
    ("typed", "fix"),
    [
        ("card.colour is None", "NO_COLOUR"),
        ("1 if view.top.color is not None else 0", "NO_COLOUR"),
        ("[c for c in view.hand if c.colour == None]", "NO_COLOUR"),
        ("1 if card.colour else 0", "only RED is false"),
        ('card.colour in ("red", "gren")', "Write RED"),
        ('card.rank == "revers"', "Did you mean 'reverse'"),
        ('card.rank != "action"', "card in ACTIONS"),
        ('view.history[-1].event == "laid"', "Event.LAID"),
    ],
)
def test_a_comparison_that_never_holds_is_an_error(typed, fix):
    assert re.search(f"(?s)has a mistake: .*{fix}.*line 2", refusal(bot(f"return {typed}")))


def test_a_bot_with_cards_of_its_own_may_give_them_any_colour():
    strategy = bot("return (lambda card: card.color is None)(Own(None))")
    strategy.score.__globals__["Own"] = namedtuple("Own", "color")
    assert games_of(strategy) == games_of(bot("return 0"))


@needs_the_compiler
def test_ranks_and_cards_keep_their_numbers():
    sound = bot(
        "return (card == 52) + (card.rank == 13) + 2 * (card == self.rank) + (card.colour == 0)"
        ' + (card.rank in (7, SKIP)) + (self.mood == "calm")'
        " + (card % 13 == SKIP) + (card // 13 == view.colour)"
        " + is_(card.rank) + is_(card, view.top) + is_either(card, SKIP, view.turns >= 0)",
        rank=5,
        mood="calm",
    )
    assert games_of(sound, compiled=True) == games_of(sound)
    assert (WILD, RED, int(Card("wild")), Card(13)) == (13, 0, 52, Card("yellow 0"))


@pytest.mark.parametrize(
    "typed",
    [
        'card.colour in {"red", "blue"}',
        "view.top.color not in BY_NAME",
        "BY_NAME.get(card.colour, 0)",
        "self.worth.get(card.rank, 0)",
        '{"red": 1, "blue": 2}.get(card.colour, 0)',
        'Counter(each.colour for each in view.hand)["red"]',
        'any(each in {"red"} for each in [card.colour])',
        "len(str(card)) * (card.colour in BY_NAME)",
        'card in {"red 5"}',
    ],
)
def test_a_lookup_among_names_is_an_error(typed):
    message = refusal(bot(f"return {typed}", worth={"skip": 3}))
    assert re.search("(?s)never finds a colour.*line 2", message)


def test_names_may_be_keys_beside_colours():
    line = 'return Counter("wild" if c in WILDS else c.colour for c in view.hand)[card.colour]'
    assert games_of(bot(line), compiled=True) == games_of(bot(line))


@pytest.mark.parametrize("compiled", [False, pytest.param(True, marks=needs_the_compiler)])
def test_a_number_that_is_no_card_stops_the_game(compiled):
    assert "is not a card" in refusal(bot("return Card(card + 60).points"), compiled=compiled)


def test_in_a_position_the_slip_is_one_of_our_errors():
    with pytest.raises(uno_sim.UnoSimError, match="a card was compared with a rank"):
        Position(["Y0 W G5", 5], top="Y8").choice_of(bot("return card == WILD"))


# The same over arrays.


def batch(expression, method="score(self, views, cards)"):
    return bot(f"return {expression}", method, BatchStrategy)


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ('cards.colour == "red"', "card.colour == RED"),
        ('cards.rank != "skip"', "card.rank != SKIP"),
        ('cards == "wild"', "card.rank == WILD"),
        ('np.isin(cards.color, ["red", "blue"])', "card.colour in (RED, BLUE)"),
        ("np.isin(cards, WILDS)", "card in WILDS"),
        ("cards.rank >= SKIP", "card.rank >= SKIP"),
        ("(cards % 13)[:] == SKIP", "card % 13 == SKIP"),
        ("views.colour == cards // 13", "view.colour == card // 13"),
        ("views.held(cards // 13) + (cards + 0).points", "view.held(card.colour) + card.points"),
    ],
)
def test_a_batch_reads_names_too(typed, meant):
    assert games_of(batch(typed)) == games_of(bot(f"return {meant}"))


def test_so_do_the_colours_that_a_batch_scores():
    typed = batch('colours == "red"', "score_color(self, views, colours)")
    assert games_of(typed) == games_of(bot("return RED", "name_colour(self, view)"))


@pytest.mark.parametrize(
    ("typed", "fix"),
    [
        ("cards == WILD", "card.rank == WILD"),
        ("WILD != cards", "card.rank == WILD"),
        ("cards >= SKIP", "card.rank == WILD"),
        ("np.isin(cards, SAVED)", "card.rank == WILD"),
        ("cards == cards.rank", "card.rank == WILD"),
        ("cards.colour == cards", "card.colour == RED"),
        ("cards.colour == WILD", "NO_COLOUR"),
        ("cards == WILDS", "cards.isin(WILDS)"),
        ("cards.rank == SKIPS", "cards.isin(WILDS)"),
        ("cards.isin(SKIP)", "of_rank(SKIP)"),
        ("views.held(cards)", "cards.colour"),
    ],
)
def test_a_batch_shows_the_fix_too(typed, fix):
    assert fix in refusal(batch(typed))


# Answers.


@pytest.mark.parametrize(
    "typed",
    [
        "[card for card in view.playable if card.points > 4] or list(view.playable)",
        "{card for card in view.playable if card.points > 4} or set(view.playable)",
        "tuple(view.playable.best(lambda card: card.points > 4))",
        "(card for card in view.playable.best(lambda card: card.points > 4))",
        "[str(card) for card in view.playable.best(lambda card: card.points > 4)]",
        "self.best_scored(view, list(view.playable.best(lambda card: card.points > 4)))",
    ],
)
def test_any_collection_of_cards_is_an_answer(typed):
    wanted = games_of(bot("return card.points > 4"), rules={"stacking": "none"})
    assert games_of(bot(f"return {typed}", "lay(self, view)"), rules={"stacking": "none"}) == wanted


@pytest.mark.parametrize("typed", ['"green"', '"G"', "np.int8(2)"])
def test_a_colour_is_an_answer_in_any_form(typed):
    wanted = games_of(bot("return GREEN", "name_colour(self, view)"))
    assert games_of(bot(f"return {typed}", "name_colour(self, view)")) == wanted


@pytest.mark.parametrize(
    ("method", "typed", "fix"),
    [
        ("lay(self, view)", "0", "not a Card or Cards"),
        ("lay(self, view)", "WILD", "a rank was used as a card"),
        ("lay(self, view)", "view.playable[0]", "list(cards)"),
        ("lay(self, view)", "[]", "chose nothing"),
        ("name_colour(self, view)", '"purple"', "choose red, yellow"),
        ("name_colour(self, view)", "view.top", "is not a colour"),
        ("lay_drawn(self, view, card)", '"no"', "True or False"),
        ("score(self, view, card)", '"5"', "one number"),
    ],
)
def test_any_other_answer_shows_the_fix(method, typed, fix):
    assert fix in refusal(bot(f"return {typed}", method))


@pytest.mark.parametrize("compiled", [False, pytest.param(True, marks=needs_the_compiler)])
def test_text_is_neither_yes_nor_no(compiled):
    strategy = bot('return "no"', "lay_drawn(self, view, card)")
    assert "True or False" in refusal(strategy, compiled=compiled)
    rule = bot('return "no"', "allows(self, table, card)", uno_sim.HouseRule, compiled=compiled)
    with pytest.raises(StrategyError, match="True or False"):
        uno_sim.simulate(["random"], seats=2, games=2, jobs=1, rules={"house_rules": [rule]})


# The view.


@pytest.mark.parametrize("compiled", [False, pytest.param(True, marks=needs_the_compiler)])
@pytest.mark.parametrize(
    "statement",
    [
        "view.rules.max_turns = 20",
        "view.hand_sizes[1] = 9",
        "view.owed = 0",
        "card.rank = 3",
        "view.playable.bits = 0",
    ],
)
def test_nothing_of_the_game_can_be_assigned_to(statement, compiled):
    assert refusal(bot(f"{statement}; return 0"), compiled=compiled).startswith("bot ")
    assert Card("red 5").rank == 5


def test_what_a_view_gives_keeps_its_value():
    kept = []

    class Keeper(Strategy):
        def lay(self, view):
            parts = view.hand_sizes, view.totals, view.history, view.history[-2:], view.hand
            kept.append((parts, repr(parts), view, copy.copy(view.to_dict())))
            assert json.loads(view.to_json()) == kept[-1][-1]
            return view.playable

    games_of(Keeper, games=3)
    assert len(kept) > 20
    for parts, then, view, _ in kept:
        assert repr(parts) == then
        assert "has returned" in repr(view)
    for member in ("hand_sizes", "top", "turns", "history"):
        with pytest.raises(RuntimeError, match="after its call had returned"):
            getattr(kept[0][2], member)


def test_a_view_that_score_keeps_never_shows_a_later_position():
    kept = []

    class Keeper(Strategy):
        def score(self, view, card):
            if card.points == 7:
                kept.append(view)
            return card.points

    assert games_of(Keeper) == games_of(bot("return card.points"))
    assert len(kept) > 20
    assert all("has returned" in repr(view) for view in kept)


def test_what_a_batch_is_given_keeps_its_value():
    kept = []

    class Keeper(BatchStrategy):
        def score(self, views, cards):
            parts = views.hand_sizes, views.top, views.slot, cards
            kept.append((parts, repr(parts), views, views[0]))
            return 0

    games_of(Keeper, games=3)
    assert all(repr(parts) == then for parts, then, *_ in kept)
    for stale in kept[0][2:]:
        with pytest.raises(RuntimeError, match="after its call had returned"):
            stale.pile_size  # noqa: B018


# The names of methods.


def named_by(strategy):
    return Position(["G1 G5 G7", 5], top="W", decision="name_colour").choice_of(strategy)


@pytest.mark.parametrize("compiled", [False, pytest.param(True, marks=needs_the_compiler)])
def test_the_american_spelling_is_ours_too(compiled):
    wanted = games_of(bot("return RED", "name_colour(self, view)"))
    assert games_of(bot("return RED", "name_color(self, view)"), compiled) == wanted
    scores = bot("return color == RED + 0 * view.color", "score_color(self, view, color)")
    assert games_of(scores, compiled) == wanted


def test_a_helper_with_one_of_our_later_names_stays_a_helper():
    class CallsIt(Strategy):
        def name_color(self, view):
            return RED

        def extend_set(self, view):
            return DRAW

        def score(self, view, card):
            return card.colour == self.name_color(view) and bool(self.extend_set(view))

    assert named_by(CallsIt) == GREEN
    assert named_by(bot("return RED", "name_color(self, hand)")) == GREEN
    assert named_by(bot("return RED", "name_color(self, view, more)")) == GREEN
    plain = bot("return card.colour == RED")
    assert games_of(CallsIt, rules={"sets": True}) == games_of(plain, rules={"sets": True})


@pytest.mark.parametrize(
    ("method", "meant"),
    [
        ("jumpin(self, view, card)", "jump_in"),
        ("JumpIn(self, view, card)", "jump_in"),
        ("lay_drawm(self, view, card)", "lay_drawn"),
        ("choose_color(self, view)", "name_colour"),
        ("play_card(self, view)", "lay"),
    ],
)
def test_a_near_miss_only_warns(method, meant):
    with pytest.warns(UserWarning, match=f"never called. Did you mean {meant}"):
        strategy = bot("return False", method)
    assert games_of(strategy) == games_of(bot("return 0"))


def test_so_does_one_in_a_house_rule():
    with pytest.warns(UserWarning, match="never called. Did you mean after_lay"):
        bot("table.reverse()", "after_play(self, table, card)", uno_sim.HouseRule)


def test_an_action_without_its_brackets_is_an_error():
    rule = bot("table.reverse", "after_lay(self, table, card)", uno_sim.HouseRule)
    with pytest.raises(StrategyError, match=r"does nothing. Call it: `reverse\(\)`"):
        uno_sim.simulate(["random"], seats=2, games=2, jobs=1, rules={"house_rules": [rule]})


def test_sound_code_gets_no_warning_and_no_error():
    with warnings.catch_warnings(action="error"):

        class Sound(Strategy):
            seen = memory(0)

            def scores(self, view, card):
                return SCOPE["BY_NAME"].get("red") + (card.rank in {7, 0})

            def score(self, view, card):
                if self.colour is None or card.rank in ("draw_three", "+2") or card.color == "wild":
                    return card.colour
                return self.scores(view, card)

    Sound.colour = RED
    assert games_of(Sound) != games_of(bot("return 0"))
