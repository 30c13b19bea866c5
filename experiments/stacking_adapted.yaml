# uno-sim adapt experiments/stacking_adapted.yaml --training 40000
#
# The comparison of stacking.yaml, after `champion` has trained on under each variant's rules.
name: stacking_adapted
description: What do stacking and jump-ins do once the players have learned them?
seed: 1
games: 40_000             # for each of the 16 variants
keep_games: false
rules: {preset: baratov}

vary:
  stacking: [none, same]
  jump_ins:
    without: {jump_in: none, doubles: false}
    with: {jump_in: numbers, doubles: true}

across:
  table:
    all adapted: {players: [champion]}
    one adapted: {players: [champion, heuristic]}
  seats: [2, 4]
