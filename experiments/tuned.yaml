# uno-sim run experiments/tuned.yaml
#
# `uno-sim tune experiments/tuned.yaml --games 4000` would tune the first player for all of these.
name: tuned
description: How often does the tuned strategy win?
seed: 1
games: 200_000            # for each of the 18 variants
keep_games: false

across:
  seats: [2, 4, 6]
  against:
    random: {players: [tuned, random]}
    heuristic: {players: [tuned, heuristic]}
  rule_set:
    baratov: {preset: baratov}
    official: {preset: official}
    plain: {preset: official, opening: number, draw_four: free}
