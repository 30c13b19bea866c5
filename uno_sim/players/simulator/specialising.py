"""Code for exactly one set of rules and one table size, which plays about a tenth faster.

It takes seconds to compile, so only a long run makes it. Later runs use it from the cache. It is
the same source, and plays the same games.
"""

from uno_sim.engine.batch import RULES_WITH, Batch
from uno_sim.jit.cache import EntryPoint, is_specialising
from uno_sim.jit.known import ONE_WORD, Known, fields_of, numbers_of
from uno_sim.rules.options import Rules

# The games of one variant that each worker must play, for the time saved to exceed the compile's.
GAMES_TO_REPAY = 30_000_000
FEWEST_EPISODES = 3000  # to repay a look in the cache
# The rest of a batch is addresses, or differs from one chunk of a run to the next.
_SAME_ALL_RUN = ("stride", "quorum", "anyone_forgets", "anyone_slips", *RULES_WITH.values())
_RECORDS = ("keeps_knowledge", "keeps_shown", "keeps_history")


def games_to_repay(rules: Rules) -> float:
    """Fewer where a game takes longer, and has more in it that constants would settle."""
    is_slow = rules.house_rules or not rules.deck.fits_one_word
    return GAMES_TO_REPAY / 6 if is_slow else GAMES_TO_REPAY


def more_known(batch: Batch, engine: EntryPoint, known: Known) -> Known:
    """What specialised code takes for granted; nothing unless there is, or is to be, such code."""
    if batch.observer or batch.opener:  # roll-outs change `max_turns` as they go
        return {}
    if batch.episodes < FEWEST_EPISODES and not is_specialising():
        return {}
    book, own = batch.book, fields_of(batch, "observer", *_SAME_ALL_RUN, *_RECORDS)
    more = own | numbers_of(book) | numbers_of(book.options) | numbers_of(book.deck)
    more |= numbers_of(book.in_force)
    more[ONE_WORD] = known[ONE_WORD]  # which a view does not always take for granted
    return more if is_specialising() or engine.is_cached({**known, **more}) else {}
