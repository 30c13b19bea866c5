# uno-sim run experiments/reflexes.yaml
#
# A jump-in is a race, and `reflex` is the chance of being in time. One player, `subject`, gets
# slower and slower at a table of three who are always in time.
name: reflexes
description: What are quick hands worth, and how much slowness cancels the better strategy?
seed: 1
games: 500_000            # for each of the 24 variants
keep_games: false
rules: {preset: baratov}
seats: 4                  # with more seats there are more races: try --seats 6

vary:
  subject.reflex: [1, 0.8, 0.6, 0.4, 0.2, 0]

across:
  skill:
    # Among equals, all that the subject loses is the worth of quick hands.
    equal:
      players:
        - {name: subject, strategy: hold_wilds}
        - {name: others, strategy: hold_wilds}
    # The better strategy is cancelled where its win rate falls to the fair share of 25%, which is
    # the zero line of the figure under "Who wins" in the report.
    better:
      players:
        - {name: subject, strategy: heuristic}
        - {name: others, strategy: hold_wilds}
  decks: [1, 4]           # a card has one twin in one deck, and seven in four
