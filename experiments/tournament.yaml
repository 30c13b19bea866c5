# uno-sim tournament experiments/tournament.yaml
#
# To enter a strategy of your own, add its file to the entrants, as in `- starter.py`.
name: tournament
description: Which way of playing is best, and does that change when stacking and jump-ins come on?
seed: 1
games: 500_000            # in all, for each of the 4 variants
seats: 4
rules: {preset: baratov}

entrants:
  - champion
  - learned
  - tuned
  - heuristic
  - attacker
  - bluffer
  - colour_keeper
  - counter
  - defender
  - detective
  - dumper
  - match_player
  - casual
  - child
  - high_first
  - hold_wilds
  - random

# A ranking for each, on the same line-ups and deals. Each first value is the baseline.
vary:
  stacking: [none, same]
  jump_ins:
    without: {jump_in: none, doubles: false}
    with: {jump_in: numbers, doubles: true}
