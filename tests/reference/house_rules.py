"""House rules that do random things, and say in the transcript what they do."""

from uno_sim import Card, HouseRule

# The last two come only after a card.
ACTIONS = ("draw", "give", "swap_hands", "reverse", "skip", "again")
METHODS = ("allows", "before_turn", "after_lay", "also_playable", "cards_to_take")


def scripted(transcript, number, methods, chance):
    """A rule with those methods. `chance` is that of changing an answer, and of each action."""

    def allows(rule, table, card):
        answer = table.random() >= chance
        transcript.hear_from_rule(table, "allows", (number, transcript.cards[int(card)], answer))
        return answer

    def also_playable(rule, table, card):
        answer = table.random() < chance
        said = number, transcript.cards[int(card)], answer
        transcript.hear_from_rule(table, "also_playable", said)
        return answer

    def cards_to_take(rule, table, cards):
        answer = table.below(5) if table.random() < chance else cards
        transcript.hear_from_rule(table, "cards_to_take", (number, cards, answer))
        return answer

    def before_turn(rule, table):
        said = number, None, table.chair(table.target)
        transcript.hear_from_rule(table, "before_turn", said, with_state=True)
        act(table, ACTIONS[:-2])

    def after_lay(rule, table, card):
        said = number, transcript.cards[int(card)], table.chair(table.target)
        transcript.hear_from_rule(table, "after_lay", said, with_state=True)
        act(table, ACTIONS)

    def act(table, actions):
        while table.random() < chance:
            action = actions[table.below(len(actions))]
            one, other = (table.below(2 * table.seats) - table.seats for _ in range(2))
            count = table.below(5)
            if action == "give":
                cards = (None, None, table.top, table.matching, *table.hand, None)[count]
                listed = [cards] if isinstance(cards, Card) else cards
                named = None if cards is None else {transcript.cards[int(c)] for c in listed}
                transcript.hear_from_rule(table, "acts", (action, one, other, named))
                table.give(one, other, cards)
                continue
            arguments = {"draw": (one, count), "swap_hands": (one, other), "skip": (count,)}
            transcript.hear_from_rule(table, "acts", (action, *arguments.get(action, ())))
            getattr(table, action)(*arguments.get(action, ()))

    hooks = allows, before_turn, after_lay, also_playable, cards_to_take
    bodies = dict(zip(METHODS, hooks, strict=True))
    members = {method: bodies[method] for method in methods}
    return type("Scripted", (HouseRule,), {"__module__": __name__, **members})()
