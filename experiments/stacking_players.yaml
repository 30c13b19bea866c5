# uno-sim run experiments/stacking_players.yaml
#
# stacking.yaml seats one good player among ordinary ones, and nobody is ever too slow to jump in.
# This makes the same comparison at four seats with other players.
name: stacking_players
description: Does what stacking and jump-ins do depend on who is playing?
seed: 1
games: 500_000            # for each of the 12 variants
keep_games: false
rules: {preset: baratov}
seats: 4

players:
  - heuristic
  - hold_wilds

vary:
  stacking: [none, same]
  jump_ins:
    without: {jump_in: none, doubles: false}
    with: {jump_in: numbers, doubles: true}

across:
  table:
    random rivals: {players: [heuristic, random]}
    all slow: {reflex: 0.3}
    slow rivals: {hold_wilds.reflex: 0.3}
