"""House rules that do random things, and say in the transcript what they do."""

from uno_sim import HouseRule

ACTIONS = ("draw", "swap_hands", "reverse", "skip", "again")  # the last two only after a card
METHODS = ("allows", "before_turn", "after_lay")


def scripted(transcript, number, methods, chance):
    """A rule with those methods. `chance` is that of barring a card, and of each further action."""

    def allows(rule, table, card):
        answer = table.random() >= chance
        transcript.hear_from_rule(table, "allows", (number, transcript.cards[int(card)], answer))
        return answer

    def before_turn(rule, table):
        transcript.hear_from_rule(table, "before_turn", (number, None), with_state=True)
        act(table, ACTIONS[:-2])

    def after_lay(rule, table, card):
        laid = transcript.cards[int(card)]
        transcript.hear_from_rule(table, "after_lay", (number, laid), with_state=True)
        act(table, ACTIONS)

    def act(table, actions):
        while table.random() < chance:
            action = actions[table.below(len(actions))]
            one, other = (table.below(2 * table.seats) - table.seats for _ in range(2))
            count = table.below(5)
            arguments = {"draw": (one, count), "swap_hands": (one, other), "skip": (count,)}
            transcript.hear_from_rule(table, "acts", (action, *arguments.get(action, ())))
            getattr(table, action)(*arguments.get(action, ()))

    bodies = dict(zip(METHODS, (allows, before_turn, after_lay), strict=True))
    members = {method: bodies[method] for method in methods}
    return type("Scripted", (HouseRule,), {"__module__": __name__, **members})()
