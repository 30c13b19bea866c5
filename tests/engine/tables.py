"""Tables of every kind, and ways to play at them."""

import numpy as np
from hypothesis import HealthCheck, assume, settings
from hypothesis import strategies as st

from uno_sim.engine.enums import ANY_CARD, Decision
from uno_sim.rules import MIN_CARDS_AFTER_DEAL, OPTIONS, Rules, Traits
from uno_sim.simulator.schedule import Schedule

PENALTIES = ("hidden_hand", "talking")
chances = st.sampled_from([0.0, 1.0, 0.3])
traits = st.builds(
    Traits,
    reflex=st.sampled_from([1.0, 0.5, 0.0]),
    forget_uno=chances,
    vigilance=chances,
    slips=st.dictionaries(st.sampled_from(PENALTIES), st.sampled_from([0.02, 0.02, 0.1, 1.0])),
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


@st.composite
def rules_and_seats(draw):
    seats, decks = draw(st.integers(2, 10)), draw(st.sampled_from([1, 1, 1, 2, 4, 8]))
    largest = min(30, (decks * 108 - MIN_CARDS_AFTER_DEAL) // seats)
    hand_size = draw(st.sampled_from([2, 3, 4, 7, largest]))
    assume(hand_size <= largest)
    words = {
        key: OPTIONS[key].samples
        for key in (
            "stacking",
            "jump_in",
            "draw",
            "play_drawn",
            "draw_four",
            "two_player_reverse",
            "scoring",
        )
    }
    words["opening"] = OPTIONS["opening"].samples[:3]
    flags = ("doubles", "voluntary_draw", "seven_zero", "last_card_effect")
    rules = Rules(
        decks=decks,
        hand_size=hand_size,
        uno_penalty=draw(st.sampled_from([2, 0, 7])),
        penalties={name: draw(st.integers(0, 5)) for name in PENALTIES[: draw(st.integers(0, 2))]},
        target=draw(st.sampled_from([40, 1, 120])),
        max_turns=draw(st.sampled_from([150, 150, 150, 20, 3])),
        **{key: draw(st.sampled_from(choices)) for key, choices in words.items()},
        **{key: draw(st.booleans()) for key in flags},
    )
    return rules, seats


def schedule(seating, episodes, seed=0, matches=False):
    """The same players in the same seats, on a new deal each time."""
    seats = np.tile(np.array(seating, np.int16), (episodes, 1))
    return Schedule(seed, np.arange(episodes), np.zeros(episodes, np.int64), seats, matches)


def play_anyhow(table, seed):
    """Makes any legal choice, but mostly lays a card, so that games end."""
    rng = np.random.default_rng(seed)
    table.advance()
    while questions := table.pending():
        for question in questions:
            legal = table.slots.legal(question.slots)
            cards = legal & [ANY_CARD, -1]
            eagerness = 0.85 if question.decision == Decision.LAY else 0.3
            eager = (rng.random(len(legal)) < eagerness) & cards.any(axis=1)
            table.slots.answer(question.slots, np.where(eager[:, None], cards, legal))
        table.advance()
    return table.games()


def as_lists(games):
    columns = {**vars(games), **games.figures}
    return {name: column.tolist() for name, column in columns.items() if hasattr(column, "tolist")}
