# uno-sim run experiments/stacking.yaml
#
# Ten million games: 2 x 2 rule sets, at 5 table sizes, with 1 deck and with 4.
name: stacking
description: >
  What do stacking (answering a draw card with another) and jump-ins (laying an identical card out of
  turn) do to a game's length, and to the wins of a good player (heuristic) among ordinary ones?
seed: 1
games: 250_000            # for each of the 40 variants
rules: {preset: baratov}

# One good player among ordinary ones: the last entry fills the seats that are left.
# Everybody has the default reflex of 1, so a jump-in is always in time.
players:
  - heuristic
  - hold_wilds

# What is compared, on the same deals. Each first value is the baseline.
vary:
  stacking: [none, same]
  jump_ins:               # Baratov's rule has two halves: out of turn, and a pair on one's own turn
    without: {jump_in: none, doubles: false}
    with: {jump_in: numbers, doubles: true}

# The tables at which the comparison is made. Baratov's authors mix four decks.
across:
  seats: [2, 3, 4, 6, 10]
  decks: [1, 4]
