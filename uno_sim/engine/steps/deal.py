"""The start of an episode, the deal and the opening card."""

from uno_sim.cards.deck import FIRST_EXTRA
from uno_sim.cards.editions import LIGHT, NO_COLOUR, REVERSE, SKIP
from uno_sim.engine.batch import Batch
from uno_sim.engine.decisions import next_effect
from uno_sim.engine.enums import NO_DECISION, NOBODY, Event, Step
from uno_sim.engine.events import announce, observe
from uno_sim.engine.fun import start_counting
from uno_sim.engine.knowledge import note_received, note_turned_up
from uno_sim.engine.pairs import EVERY_SEAT, discard, front_of, shuffle_pile, tell_back
from uno_sim.engine.piles import pick_from_pile, receive, return_to_pile
from uno_sim.engine.rng import derive
from uno_sim.engine.rulebook import Rulebook
from uno_sim.engine.seats import seat_after
from uno_sim.engine.state import ClassicHand, Game
from uno_sim.jit.intrinsics import (
    address_of,
    at,
    call,
    clear,
    copy_bytes,
    has_bit,
    size_of,
    unlikely,
)
from uno_sim.rules.options import MAX_SEATS, Opening

_NOT_AT_THE_OPENING = sum(
    1 << step
    for step in (Step.SHED, Step.ASK_SWAP, Step.PASS_HANDS, Step.SHUFFLE_HANDS, Step.AFTER_LAY)
)
_CLASSIC_HAND = size_of(ClassicHand)


def start_episode(batch: Batch, game: Game) -> int:
    """Takes the next lone game or match from the schedule."""
    if batch.run.next_episode == batch.episodes:
        return Step.IDLE
    game.episode = batch.run.next_episode
    batch.run.next_episode += 1
    game.number, game.dealer = 0, batch.book.seats - 1
    clear(game.totals)
    return Step.DEAL


def deal(batch: Batch, game: Game) -> int:
    if unlikely(batch.opener):
        step = call(batch.opener, address_of(batch), address_of(game))
        if step != Step.DEAL:
            return step
    if _is_dealt_as_the_last(batch, game):
        _copy_deal(batch, game, at(Game, batch.run.just_dealt))
    else:
        game.pile_rng.state = derive(_deal_key(batch, game), 0)
        has_opened = False
        while not has_opened:
            _deal_hands(batch, game)
            has_opened = _turn_up(batch, game)
    batch.run.just_dealt = address_of(game)
    take_seats(batch, game)
    if batch.book.flips:
        shuffle_pile(game)  # which gives it its order, from this rotation's stream
    start_counting(batch, game)
    announce(batch, game, Event.OPENED, game.dealer, game.top)
    _follow_opening(batch.book, game)
    return next_effect(batch, game)


def _is_dealt_as_the_last(batch: Batch, game: Game) -> bool:
    """The rotations of a block get the same cards, unless those depend on who sits where."""
    is_watched = batch.observer or batch.keeps_history
    if not batch.run.just_dealt or is_watched or batch.book.flips or batch.anyone_is_handicapped:
        return False
    last = at(Game, batch.run.just_dealt)
    is_same_block = batch.block[last.episode] == batch.block[game.episode]
    return is_same_block & (last.number == game.number) & (last.dealer == game.dealer)


def _copy_deal(batch: Batch, game: Game, dealt: Game) -> None:
    book = batch.book
    _start_afresh(book, game)
    game.top, game.colour, game.pile_size = dealt.top, dealt.colour, dealt.pile_size
    copy_bytes(game.pile, dealt.pile, book.deck.size)
    if batch.keeps_knowledge:
        copy_bytes(game.discards, dealt.discards, size_of(game.discards))
    for number in range(book.seats):
        seat = game.seats[number]
        if _uses_whole_seats(book, batch.keeps_knowledge):
            copy_bytes(seat, dealt.seats[number], size_of(seat))
        else:
            copy_bytes(seat, dealt.seats[number], _CLASSIC_HAND)


def take_seats(batch: Batch, game: Game) -> None:
    """Gives the game its players, and the streams that differ between the rotations of a deal."""
    batch.run.games_begun += 1
    game.serial = batch.run.games_begun
    key = derive(_deal_key(batch, game), 1 + batch.rotation[game.episode])
    game.pile_rng.state, game.trait_rng.state = derive(key, 0), derive(key, 1)
    for seat in range(batch.book.seats):
        game.players[seat] = _player_at(batch, game, seat)
        game.rngs[seat].state = derive(key, 2 + seat)
    for rule in range(batch.book.house_rule_count):
        game.rule_rngs[rule].state = derive(key, 2 + MAX_SEATS + rule)


def clear_table(book: Rulebook, game: Game) -> None:
    """All the cards are in the pile, and nothing has happened."""
    _gather_cards(book, game, True)


def _start_afresh(book: Rulebook, game: Game) -> None:
    clear(game.counters)
    clear(game.places)
    game.direction, game.owed, game.winner, game.challengeable = 1, 0, NOBODY, False
    game.decision, game.colour_before, game.honest = NO_DECISION, NO_COLOUR, True
    game.in_game, game.knocked_out, game.over = (1 << book.seats) - 1, 0, False
    game.events = game.extra_skips = game.kept_in_view = 0


def _uses_whole_seats(book: Rulebook, keeps_knowledge: bool) -> bool:
    """What a game cannot use is left alone, as it would crowd the processor's cache."""
    return keeps_knowledge or book.deck.codes > FIRST_EXTRA


def _gather_cards(book: Rulebook, game: Game, keeps_knowledge: bool) -> None:
    _start_afresh(book, game)
    copy_bytes(game.pile, book.pile, book.deck.size)
    game.pile_size = book.deck.size
    if keeps_knowledge:
        clear(game.discards)
    for number in range(book.seats):
        seat = game.seats[number]
        if _uses_whole_seats(book, keeps_knowledge):
            clear(seat)
            seat.hand.dealt_to, seat.last_laid, seat.last_named = number, NOBODY, NO_COLOUR
        else:
            clear(at(ClassicHand, address_of(seat.hand)))
        if book.flips:
            clear(game.flip.held[number])
            clear(game.flip.on_other_side[number])
            game.flip.on_other_side[number].last_named = NO_COLOUR
    if book.flips:
        game.side, game.flip.discard_count = LIGHT, 0


def _player_at(batch: Batch, game: Game, seat: int) -> int:
    return batch.seating[game.episode * batch.book.seats + seat]


def _deal_key(batch: Batch, game: Game) -> int:
    return derive(derive(derive(batch.seed, 0), batch.block[game.episode]), game.number)


def _deal_hands(batch: Batch, game: Game) -> None:
    book = batch.book
    _gather_cards(book, game, batch.keeps_knowledge)
    observe(batch, game, Event.DEALING, game.dealer, 0)
    dealer_plays = book.options.opening == Opening.DEALER_PLAYS
    for place in range(1, book.seats + 1):
        seat = seat_after(book, game.dealer, place)
        size = book.options.hand_size + batch.people[_player_at(batch, game, seat)].extra_cards
        for _ in range(size - (dealer_plays and place == book.seats)):
            receive(batch, game, seat, pick_from_pile(game, game.pile_rng))
        note_received(batch, game.seats[seat].hand, game.seats[seat].hand.size)


def _turn_up(batch: Batch, game: Game) -> bool:
    """False if the pile holds no card that may open."""
    book = batch.book
    pair = pick_from_pile(game, game.pile_rng)
    while not has_bit(book.openers, front_of(book, game, pair)):
        if not _pile_holds(book, game, book.openers):
            return False
        if book.options.opening == Opening.FIRST_NUMBER:
            announce(batch, game, Event.TURNED_PAST, game.dealer, _put_down(batch, game, pair))
        else:
            return_to_pile(game, pair)
        pair = pick_from_pile(game, game.pile_rng)
    game.top = _put_down(batch, game, pair)
    game.colour = book.cards[game.top].colour
    return True


def _put_down(batch: Batch, game: Game, pair: int) -> int:
    """Adds it to the discards, and returns its front."""
    card = front_of(batch.book, game, pair)
    note_turned_up(batch, game, card)
    if batch.book.flips:
        discard(game, pair, EVERY_SEAT)
        game.flip.laid = card
        tell_back(batch, game, game.dealer, pair)
    return card


def _pile_holds(book: Rulebook, game: Game, cards: int) -> bool:
    place = 0
    while place < game.pile_size and not has_bit(cards, front_of(book, game, game.pile[place])):
        place += 1
    return place < game.pile_size


def _follow_opening(book: Rulebook, game: Game) -> None:
    """The card acts as if the dealer had laid it, but for the `official` opening's exceptions."""
    game.mover = game.asked = game.layer = game.dealer
    game.pending_effects = book.cards[game.top].effects & ~_NOT_AT_THE_OPENING
    rank = book.deck.rank[game.top]
    if book.options.opening == Opening.OFFICIAL and rank >= SKIP:
        left = seat_after(book, game.dealer, 1)
        game.pending_effects &= ~(1 << Step.OPEN_RACE)
        if game.colour == NO_COLOUR or (book.flips and book.deck.flips[game.top]):
            game.asked = left  # to name any colour
        elif rank == REVERSE:
            game.mover = left  # so that the dealer is next, anticlockwise
            game.pending_effects &= ~(1 << Step.SKIP)
