# uno-sim run experiments/stacking_strong.yaml
#
# The comparison of stacking.yaml, put to `learned`, which is strong in lone games.
name: stacking_strong
description: Do stacking and jump-ins do the same among strong players, and do they reward skill?
seed: 1
games: 150_000            # for each of the 24 variants
keep_games: false
rules: {preset: baratov}

vary:
  stacking: [none, same]
  jump_ins:
    without: {jump_in: none, doubles: false}
    with: {jump_in: numbers, doubles: true}

across:
  table:
    all strong: {players: [learned]}
    one strong: {players: [learned, heuristic]}
  seats: [2, 4, 6]
