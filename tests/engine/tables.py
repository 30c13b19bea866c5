"""Tables of every kind, drawn from the options' declarations, and ways to play at them."""

from random import Random

import numpy as np
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st

from uno_sim.cards.deck import MAX_KINDS
from uno_sim.cards.editions import CARD_FIELDS, CLASSIC_NAMES, COLOURS, KNOWN
from uno_sim.engine.enums import ANY_CARD, LAYING, Decision
from uno_sim.errors import RulesError
from uno_sim.players.api.gathering import as_sets
from uno_sim.players.simulator.schedule import Schedule
from uno_sim.rules.options import (
    MAX_HAND,
    MAX_SEATS,
    OPTIONS,
    TRAITS,
    Traits,
    check_table,
    read_rules,
    read_traits,
)

DECKS = ("sampled", "narrow", "wide", "widest")
_NUMBERS = CLASSIC_NAMES[:10]
_AMOUNTS = {"draw": (1, 2, 2, 3, 4, 9), "skip": (1, 2, 3, 11), "points": (0, 7, 300)}
_FLIP_CARDS = (
    *({}, {}, {"reverse": {"points": 3}, "wild": {"points": 0}, "draw_five": {"points": 99}}),
    {"1": {"shuffle": True}, "2": {"pass": True}, "7": {"points": 70}},
    {name: {"targeted": True} for name in ("3", "flip", "draw_five", "wild_draw_colour")},
    {name: {"targeted": True} for name in ("reverse", "wild", "draw_one", "wild_draw_two")},
)


def seeded(examples):
    return settings(
        max_examples=examples,
        derandomize=True,
        database=None,
        deadline=None,
        report_multiple_bugs=False,
        suppress_health_check=list(HealthCheck),
    )


def tables(**arguments):
    """`random_table`, for Hypothesis."""
    return st.integers(0, 2**32).map(lambda seed: random_table(Random(seed), **arguments))


def rules_and_seats(**arguments):
    """The same with only the number of seats, for players who have no handicap."""
    return tables(handicaps=False, **arguments).map(lambda table: (table[0], len(table[1])))


def _random_traits(rng, handicaps):
    keys = _sample(rng, TRAITS)
    return read_traits(keys if handicaps else keys | {"extra_cards": 0})


traits = st.integers(0, 2**32).map(lambda seed: _random_traits(Random(seed), handicaps=False))


def random_table(rng, deck="sampled", handicaps=True, **fixed):
    """Rules, and each seat's traits, that can be played.

    `deck` is one of the samples of `cards` ("sampled"), or is made up: its sets fit one word
    ("narrow") or do not ("wide"), or it has as many kinds as there can be ("widest").
    Only "flip" gives Flip. `fixed` has the rule keys that are not to be drawn.
    """
    while True:
        keys = _sample(rng, OPTIONS)
        if deck == "flip":
            keys |= {"edition": "flip", "cards": rng.choice(_FLIP_CARDS)}
        elif deck != "sampled":
            keys |= _own_deck(rng, deck)
        seats = rng.choice([2, 2, 3, 4, 4, rng.randint(2, MAX_SEATS)])
        try:
            rules = read_rules(keys | fixed)
            if rng.random() < 0.15:  # a small pile, which soon runs out
                largest = min(MAX_HAND, max(2, (rules.deck.size - 12) // seats))
                keys |= {"hand_size": largest, "mercy": keys["mercy"] and largest + 3}
            rules = read_rules(keys | fixed)
            seated = [rng.choice([Traits(), _random_traits(rng, handicaps)]) for _ in range(seats)]
            check_table(rules, seats, [each.extra_cards for each in seated])
        except RulesError:
            continue
        if deck in ("sampled", "flip") or rules.deck.fits_one_word == (deck == "narrow"):
            return rules, seated


def _sample(rng, options):
    samples = {key: [s for s in each.samples if s != "flip"] for key, each in options.items()}
    return {key: rng.choice(values) for key, values in samples.items() if values}


def _own_deck(rng, deck):
    """Few numbers and many effects, so that the effects meet each other."""
    cards = {name: {"copies": rng.choice([0, 0, 1, 2, 4])} for name in CLASSIC_NAMES}
    cards[rng.choice(_NUMBERS)]["copies"] = 3
    if rng.random() < 0.15:
        cards |= {name: {"copies": 0} for name in _NUMBERS}
    for name in rng.sample(CLASSIC_NAMES[8:], rng.choice([0, 0, 3])):
        cards[name]["targeted"] = True
    for name in rng.sample(_NUMBERS, 2):
        cards[name][rng.choice(["swap", "pass", "shuffle"])] = rng.random() < 0.6
    if deck == "wide":
        for name in rng.sample(list(KNOWN), 6):
            cards.setdefault(name, {"copies": rng.randint(1, 4), "points": rng.randint(0, 60)})
    held = (KNOWN[name] for name, each in cards.items() if each["copies"])
    most = MAX_KINDS - sum(len(each.colours) for each in held)
    kinds = {"narrow": 6, "wide": rng.randint(7, 30), "widest": most}[deck]
    while kinds:
        wild = kinds < len(COLOURS) or rng.random() < 0.4
        cards[f"own_{len(cards)}"] = _own_rank(rng, wild)
        kinds -= 1 if wild else len(COLOURS)
    return {"cards": cards, "edition": "classic", "decks": rng.choice([1, 1, 2])}


def _own_rank(rng, wild):
    on_hands = ["swap", "pass", "shuffle", *["shed"] * 2 * (not wild)]
    groups = (["draw", "draw", "skip", "again", "roulette"], on_hands, ["reverse"], ["points"])
    assert {"wild", "copies", "shed", "targeted"}.union(*groups) == CARD_FIELDS.keys(), (
        "a field is not tried"
    )
    chosen = [rng.choice(group) for group in groups if rng.random() < 0.55]
    fields = {field: rng.choice(_AMOUNTS.get(field, [True])) for field in chosen}
    return {"wild": wild, "copies": rng.choice([1, 2, 5]), "targeted": rng.random() < 0.2, **fields}


def schedule(seating, episodes, seed=0, matches=False):
    """The same players in the same seats, on a new deal each time."""
    seats = np.tile(np.array(seating, np.int16), (episodes, 1))
    return Schedule(seed, np.arange(episodes), np.zeros(episodes, np.int64), seats, matches)


def play_out(simulator, choose):
    """Plays for the players without a strategy. `choose(game)` gives a set of legal choices."""
    slots = simulator.slots
    simulator.advance()
    while pending := simulator.pending():
        for each in pending:
            choices = [choose(slots.games[slot]) for slot in each.slots]
            slots.answer(each.slots, as_sets(choices))
        simulator.advance()
    if raised := getattr(simulator.recorder, "raised", None):
        raise raised
    return simulator.games()


def play_anyhow(simulator, seed):
    """Makes any legal choice, but mostly lays a card, so that games end.

    A choice follows from the seed and its own game, whichever order the games are played in.
    """

    def choose(game):
        eagerness = 85 if game.decision == Decision.LAY else 30
        moment = (seed, game.episode, game.number, game.counters.turns, game.pile_size, game.asked)
        is_eager = game.decision in LAYING and hash(moment) % 100 < eagerness
        return (is_eager and game.legal & ANY_CARD) or game.legal

    return play_out(simulator, choose)


def as_lists(games):
    columns = {**vars(games), **games.figures}
    return {name: np.array(each).tolist() for name, each in columns.items() if name != "figures"}
